"""Finding and marking the decision that a new one replaces."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from parley import Refusal, files
from parley.decisions import readers
from parley.decisions.discussions import Discussion
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import Discovery
from parley.formats import adr, decision, outline, outline_edits

REMEDY = "give one path as `parley find-decisions` prints it (an outline's item needs its document first)"


def at(project: Path, place: str, bases: Iterable[Path] = ()) -> LoggedDecision | None:
    """The one decision at a place as find-decisions prints it. The path may also start at one of the bases."""
    meant = {os.path.relpath(os.path.realpath(base / place), project) for base in (project, Path(), *bases)}
    holders = [each for each in Discovery(project).holders if any(name.startswith(each.path) for name in meant)]
    entries = (entry for holder in holders for entry in readers.read(project, holder).entries)
    # An item that only an outline holds has no lasting name.
    lasting = (entry for entry in entries if not entry.only_in_outline)
    found = [entry for entry in lasting if meant & {entry.key, entry.place, entry.path}]
    return found[0] if len(found) == 1 else None


def find(project: Path, discussion: Discussion, name: str) -> Path:
    """The file of the decision at a place, or with a label such as D01. A #fragment picks it out of a shared file."""
    if name.lstrip("Dd").isdecimal():
        found = [path for path in discussion.documents if decision.number(path.name) == decision.number(name)]
        if len(found) == 1:
            return found[0]
    elif entry := at(project, name, (discussion.folder, discussion.folder / "decisions")):
        return project / (entry.path if entry.key == entry.path else f"{entry.path}#{entry.key.rpartition('#')[2]}")
    raise Refusal(f"--supersedes {name} names no single decision; {REMEDY}")


def mark(old: Path, new: Path) -> None:
    """Change the old record's status and link it to the new one. Its text stays."""
    if not old.is_file():
        return  # One of several in a file, which has no status to change. The log follows the new record's link.
    text, target = files.read_text(old), os.path.relpath(new, old.parent)
    outline_path = old.parent.parent / "outline.md"
    if not outline_path.is_file() and (record := adr.read(text)).status:
        successors = dict.fromkeys((*record.superseded_by, target))
        files.edit(old, adr.with_status(text, "superseded", tuple(successors)))
    elif target not in decision.read(text).superseded_by:
        files.edit(old, decision.superseded(text, decision.link(new.name, target)))
        if outline_path.is_file() and not outline_path.is_symlink():
            _mark_in_outline(outline_path, old, new)


def _mark_in_outline(path: Path, old: Path, new: Path) -> None:
    text = files.read_text(path)
    for item in outline.read(text).having("confirmed"):
        if any(link.endswith(f"decisions/{old.name}") for link in item.links):
            text = outline_edits.with_note(text, item, f"superseded by {new.stem}")
    files.edit(path, text)
