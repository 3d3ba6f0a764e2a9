"""What a merge leaves: conflicts to join, two decisions in one file, and links to a record's former name."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, markdown, places
from parley.decisions import adr_folder, lineage, renaming
from parley.decisions.entries import LoggedDecision, Reading
from parley.decisions.sources import Discovery
from parley.formats import conflicts, outline, outline_edits

OURS, THEIRS = 2, 3  # Git's stages of a conflicted file. The first is the common ancestor.
TIPS = ("HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")


class Namesake(NamedTuple):
    """A file that each branch added, with another decision in it."""

    path: str
    second_path: str  # For their decision. Renumbering then gives it a number of its own.
    ours: str
    theirs: str
    second: Reading  # The second file as the log will read it, but dated last, so that ours keeps the number.


def _stages(root: Path, path: str) -> dict[int, str]:
    """Only the clone that merged has these. After `git add` it keeps them until its next merge or checkout."""
    listed = (git.ask(root, "ls-files", kind, "--", f":(literal){path}") for kind in ("--unmerged", "--resolve-undo"))
    rows = map(str.split, next(filter(None, listed), "").splitlines())
    blobs = {int(stage): blob for _, blob, stage, *_ in rows}
    found = git.objects(root, list(blobs.values()))
    return {stage: found[blob].decode(errors="replace") for stage, blob in blobs.items() if blob in found}


def namesakes(root: Path, readings: Sequence[Reading]) -> Iterator[Namesake]:
    for reading in (each for each in readings if each.source in ("discuss", "adr")):
        for entry in (each for each in reading.entries if each.key == each.path and lineage.numbering(each)):
            text = conflicted_text(root, entry.path)
            if not text or set(_stages(root, entry.path)) != {OURS, THEIRS}:
                continue
            ours, theirs = conflicts.branches(text)
            # After a squash, both branches have also added one and the same decision.
            if _choice(ours) != _choice(theirs):
                stem, suffix = posixpath.splitext(entry.path)
                path = f"{stem}-2{suffix}"
                second = reading._replace(entries=[entry._replace(key=path, path=path, date="9999")])
                yield Namesake(entry.path, path, ours, theirs, second)


def _choice(text: str) -> str:
    section = markdown.section(text, "Decision", "Decision Outcome")
    return markdown.key(section.body) if section else ""


def part(root: Path, namesake: Namesake) -> None:
    """Their decision gets a file of its own, and the links that came with their branch follow it."""
    first, second = root / namesake.path, places.inside(root, namesake.second_path)
    if not files.create(second, first.read_bytes()):  # A copy, so that it has the same line ends.
        raise Refusal("it is in the way", "move it and try again", path=namesake.second_path)
    files.edit(second, namesake.theirs)
    files.edit(first, namesake.ours)
    our_commit = "HEAD"
    if conflicts.openings(_text_at(root, "HEAD", namesake.path)):  # The merge is already committed.
        our_commit = git.ask(root, "log", "-1", "--format=%H^", "--", f":(literal){namesake.path}") or "HEAD"
    for page, mended in renaming.mended_links(root, namesake.path, posixpath.basename(namesake.second_path)).items():
        our_lines = set(_text_at(root, our_commit, places.relative(root, page)).splitlines())
        pairs = zip(files.read_text(page).split("\n"), mended.split("\n"))
        files.edit(page, "\n".join(old if old in our_lines else new for old, new in pairs))


def _text_at(root: Path, commit: str, path: str) -> str:
    return git.ask(root, "cat-file", "blob", f"{commit}:./{path}") or ""


def present_name(root: Path, missing: str, entries: Sequence[LoggedDecision]) -> str:
    """The record that had this path until one branch retitled or renumbered it, which changes no choice."""
    folder = posixpath.dirname(missing)
    beside = [each.path for each in entries if each.key == each.path and posixpath.dirname(each.path) == folder]
    options = ("-1", "--format=%H", "--no-patch", "--full-history", "--diff-filter=AM", "--ignore-missing")
    commit = git.ask(root, "log", *options, *TIPS, "--", f":(literal){missing}") if beside else ""
    choice = _choice(_text_at(root, commit, missing)) if commit else ""
    same = [path for path in beside if choice and _choice(files.read_text(root / path)) == choice]
    return same[0] if len(same) == 1 else ""


def repeated_labels(text: str) -> list[str]:
    """Those that several items of an outline have. Which wording stands is for a person to say."""
    labels = Counter(item.label for item in outline.read(text).items if item.label)
    return [label for label, count in labels.items() if count > 1]


def joined_files(discovery: Discovery, entries: Sequence[LoggedDecision]) -> Iterator[tuple[str, str]]:
    """The path and new text of each record whose conflicts need nobody's judgement."""
    for record in discovery.records:
        for path in record.files if record.source in ("discuss", "adr") and not record.checkout else ():
            text = conflicted_text(discovery.project, path)
            if not text:
                continue
            if is_outline(path):
                documents = [entry for entry in entries if entry.path.startswith(f"{record.path}/")]
                joined = _joined_outline(text, _stages(discovery.project, path), documents)
            else:
                joined = conflicts.with_both_successors(text)
            if joined != text:
                yield path, joined


def is_outline(path: str) -> bool:
    return posixpath.basename(path).lower() == "outline.md"


def conflicted_text(root: Path, path: str) -> str:
    with suppress(Refusal):  # The check reports a file that cannot be read.
        text = files.read_text(places.inside(root, path))
        if conflicts.openings(text) and not adr_folder.is_in_other_repository(root, path):
            return text
    return ""


def _joined_outline(text: str, stages: dict[int, str], documents: list[LoggedDecision]) -> str:
    """Both sides, less a question that only one branch still had open. Its words are in the other's document."""
    joined = conflicts.with_both_sides(text, *(stages.values() if len(stages) == 3 else ()))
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
