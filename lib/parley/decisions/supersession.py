"""Finding and marking the decision that a new one replaces."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from parley import Refusal, files, markdown, places
from parley.decisions import readers
from parley.decisions.discussions import Discussion
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import Discovery
from parley.formats import adr, decision, outline, outline_edits

REMEDY = "give one path as `parley find-decisions` prints it (an outline's item needs its document first)"


def at(project: Path, place: str, bases: Iterable[Path] = ()) -> LoggedDecision | None:
    """The one decision at a place as find-decisions prints it. The path may also start at one of the bases."""
    top = places.repository(project)
    records = Discovery(top).holders
    for base in (top, project, Path(), *bases):
        name = os.path.relpath(os.path.realpath(base / place), top)
        holding = (record for record in records if name.startswith(record.path))
        entries = (entry for record in holding for entry in readers.read(top, record).entries)
        # An item that only an outline holds has no lasting name.
        lasting = (entry for entry in entries if not entry.only_in_outline)
        if found := [entry for entry in lasting if name in (entry.key, entry.place, entry.path)]:
            return found[0] if len(found) == 1 else None
    return None


def find(project: Path, discussion: Discussion, name: str) -> Path:
    """The file of the decision at a place, or with a label such as D01. A #fragment picks it out of a shared file."""
    if name.lstrip("Dd").isdecimal():
        found = [path for path in discussion.documents if decision.number(path.name) == decision.number(name)]
        if len(found) == 1:
            return found[0]
    elif entry := at(project, name, (discussion.folder, discussion.folder / "decisions")):
        fragment = "" if entry.key == entry.path else f"#{entry.key.rpartition('#')[2]}"
        return places.repository(project) / f"{entry.path}{fragment}"
    raise Refusal(f"--supersedes {name} names no single decision", REMEDY)


def mark(old: Path, new: Path) -> None:
    """Change the old record's status and link it to the new one. Its text stays."""
    if not old.is_file():
        return  # One of several in a file, which has no status to change. The log follows the new record's link.
    text, target = files.read_text(old), os.path.relpath(new, old.parent)
    outline_path = old.parent.parent / "outline.md"
    if outline_path.is_file() and old.suffix.lower() == ".md":
        marked = _marked_document(text, new.name, target)
    else:
        marked = with_status(old.name, text, "superseded", (target,))
    if marked != text:
        files.edit(old, marked)
    if outline_path.is_file() and not outline_path.is_symlink():
        _mark_in_outline(outline_path, old, new)


def _marked_document(text: str, name: str, target: str) -> str:
    if target in decision.read(text).superseded_by:
        return text
    return decision.superseded(text, decision.link(name, target))


def with_status(name: str, text: str, status: str, successors: tuple[str, ...]) -> str:
    """An ADR's text with this status and these successors, given as links from its folder."""
    if not name.lower().endswith(".md"):
        return text
    record = adr.read(text)
    missing = [target for target in successors if target not in record.superseded_by]
    if record.status == status and not missing:
        return text
    if not record.status:
        for target in missing:
            text = _marked_document(text, posixpath.basename(target), target)
        return text
    return adr.with_status(text, status, (*record.superseded_by, *missing))


def relinked(text: str, old_target: str, new_target: str) -> str:
    """An ADR's text, in which the link to its successor leads to that decision's own ADR."""
    if old_target not in (target.partition("#")[0] for target in adr.read(text).superseded_by):
        return text

    def replaced(found: re.Match[str]) -> str:
        return decision.link(_label(new_target), new_target) if markdown.links(found[0]) == [old_target] else found[0]

    # The first such link is the status's. A later one may be the ADR's way back to its original.
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if old_target in markdown.links(line):
            lines[index] = markdown.LINK.sub(replaced, line)
            break
    return "\n".join(lines)


def _label(target: str) -> str:
    name = posixpath.basename(target)
    numbered = adr.NAME.match(name)
    return f"ADR-{numbered['number']}" if numbered else name.removesuffix(".md")


def _mark_in_outline(path: Path, old: Path, new: Path) -> None:
    text = before = files.read_text(path)
    lines, note = text.split("\n"), f"superseded by {new.stem}"
    for item in outline.read(text).having("confirmed"):
        links_to_old = any(link.endswith(f"decisions/{old.name}") for link in item.links)
        if links_to_old and note not in "\n".join(lines[item.start : item.end]):
            text = outline_edits.with_note(text, item, note)
    if text != before:
        files.edit(path, text)
