"""Finding and marking the decision that a new one replaces."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from parley import Refusal, cli, files, markdown, places
from parley.decisions import readers
from parley.decisions.discussions import Discussion
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import Discovery
from parley.formats import adr, decision, outline, outline_edits

REMEDY = "give one path as `parley find-decisions` prints it (an outline's item needs its document first)"


def at(project: Path, place: str, bases: Iterable[Path] = ()) -> LoggedDecision | None:
    """The one decision at a place as find-decisions prints it. The path may also start at one of the bases."""
    top = places.repository(project)
    records = Discovery(top).records
    for base in (top, project, Path(), *bases):
        name = places.relative(top, Path(os.path.realpath(base / place)))
        holding = (record for record in records if name.startswith(record.path))
        entries = (entry for record in holding for entry in readers.read(top, record).entries)
        # An item that only an outline holds has no lasting name.
        lasting = (entry for entry in entries if not entry.only_in_outline)
        if found := [entry for entry in lasting if name in (entry.key, entry.place, entry.path)]:
            if checkout := found[0].checkout:
                problem = f"{place} belongs to the checkout '{checkout}', which is read-only here"
                raise Refusal(problem, "supersede it in that repository, or only mention it")
            return found[0] if len(found) == 1 else None
    return None


def is_label(name: str) -> bool:
    return name.lstrip("Dd").isdecimal()


def find(project: Path, discussion: Discussion, name: str) -> Path:
    """The file of the decision at a place, or with a label such as D01. A #fragment picks it out of a shared file."""
    if is_label(name):
        found = [path for path in discussion.documents if decision.number(path.name) == decision.number(name)]
        if len(found) == 1:
            return found[0]
    elif entry := at(project, name, (discussion.folder, discussion.folder / "decisions")):
        fragment = "" if entry.key == entry.path else f"#{entry.key.rpartition('#')[2]}"
        return places.repository(project) / f"{entry.path}{fragment}"
    raise Refusal(f"{name}, which this is to supersede, names no single decision", REMEDY)


def mark(old: Path, new: Path) -> None:
    """Change the old record's status and link it to the new one. Its text stays."""
    if not old.is_file():
        return  # One of several in a file, which has no status to change. The log follows the new record's link.
    text, target = files.read_text(old), os.path.relpath(new, old.parent)
    outline_path = old.parent.parent / "outline.md"
    in_discussion = outline_path.is_file() and old.suffix.lower() == ".md"
    if not in_discussion:
        marked = with_status(old, text, "superseded", (target,))
    elif target in decision.read(text).superseded_by:
        marked = text
    else:
        marked = decision.superseded(text, decision.link(new.name, target))
    if marked != text:
        files.edit(old, marked)
    if in_discussion and not outline_path.is_symlink():
        _mark_in_outline(outline_path, old, new)


def with_status(path: Path, text: str, status: str, successors: tuple[str, ...]) -> str:
    """An ADR's text with this status. One that cannot be edited safely stays: the log follows the successor's link."""
    try:
        return adr.with_status(text, status, successors, path.name)
    except Refusal as refusal:
        cli.warn(f"{places.shown(path)} is {status} in the log, but its file is unchanged: {refusal.message}")
        return text


def relinked(path: Path, text: str, old_target: str, new_target: str) -> str:
    """An ADR's text, in which the link to its successor leads to that decision's own ADR."""
    if old_target not in (target.partition("#")[0] for target in adr.read(text, path.name).superseded_by):
        return text
    # Only the first link is the status's. A later one may be the ADR's way back to its original.
    written = (found[0] for found in markdown.LINK.finditer(text) if markdown.links(found[0]) == [old_target])
    old_link = next(written, adr.link(old_target, path.name))
    return text.replace(old_link, adr.link(new_target, path.name), 1)


def _mark_in_outline(path: Path, old: Path, new: Path) -> None:
    text = before = files.read_text(path)
    lines, note = text.split("\n"), f"superseded by {new.stem}"
    for item in outline.read(text).having("confirmed"):
        links_to_old = any(link.endswith(f"decisions/{old.name}") for link in item.links)
        if links_to_old and note not in "\n".join(lines[item.start : item.end]):
            text = outline_edits.with_note(text, item, note)
    if text != before:
        files.edit(path, text)
