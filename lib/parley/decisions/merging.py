"""Joining what two branches wrote into one outline, or into the record that both replaced."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from parley import Refusal, files, markdown, places
from parley.decisions import adr_folder
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import Discovery
from parley.formats import conflicts, outline, outline_edits


def joined_files(discovery: Discovery, entries: Sequence[LoggedDecision]) -> Iterator[tuple[str, str]]:
    """The path and new text of each record whose conflicts need nobody's judgement."""
    for record in discovery.records:
        for path in record.files if record.source in ("discuss", "adr") and not record.checkout else ():
            text = _conflicted_text(discovery.project, path)
            if not text:
                continue
            if posixpath.basename(path).lower() == "outline.md":
                documents = [entry for entry in entries if entry.path.startswith(f"{record.path}/")]
                joined = _joined_outline(text, documents)
            else:
                joined = conflicts.with_both_successors(text)
            if joined != text:
                yield path, joined


def _conflicted_text(root: Path, path: str) -> str:
    with suppress(Refusal):  # The check reports a file that cannot be read.
        text = files.read_text(places.inside(root, path))
        is_conflicted = any(line.startswith("<<<<<<< ") for _, line in markdown.prose(text))
        if is_conflicted and not adr_folder.is_in_other_repository(root, path):
            return text
    return ""


def _joined_outline(text: str, documents: list[LoggedDecision]) -> str:
    """Both sides, less a question that only one branch still had open. Its words are in the other's document."""
    joined = conflicts.with_both_sides(text)
    text = joined.text
    for item in reversed(outline.read(text).having("discussing", "pending", "deferred")):
        own_lines = text.split("\n")[item.start : item.end]
        if item.start in joined.one_sided and any(_settles(each, item.title, own_lines[1:]) for each in documents):
            text = outline_edits.without(text, item)
    return text


def _settles(document: LoggedDecision, question: str, notes: list[str]) -> bool:
    """Whether the document answers the question, and holds every note that stands below it."""
    if document.status not in ("confirmed", "superseded", "partially superseded"):
        return False
    answered = map(markdown.key, document.question.split("\n"))
    held = markdown.key(document.text)
    return markdown.key(question) in filter(None, answered) and all(markdown.key(note) in held for note in notes)
