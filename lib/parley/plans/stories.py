"""How stories relate to their spec and to each other, across all of a project's epics."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from parley import Refusal, files, markdown, places
from parley.formats import epic, numbered, spec
from parley.formats.epic import Epic
from parley.formats.spec import Requirement, Spec
from parley.plans import documents

Found = Iterator[tuple[Path, int, str]]
Node = tuple[Path, str]  # An epic's file and a story's number.
NUMBERS = re.compile(
    r"(?i)(?:must(?:[ -]haves?)?|req(?:uirements?)?\.?|FR|MH?|R)?[ :#-]{0,3}"
    r"(\d{1,4})(?:[-–](\d{1,4}))?(?=\s*$|\s*[(:.—–-])"
)
CAPTIONED = re.compile(r"(?<!\d)(\d{1,4}) ?[(（]([^()（）]*)[)）]")  # As in "3 (Export to CSV)".


def problems(project: Path, checked: list[Path]) -> Found:
    epics = {path: epic.read(path) for path in checked}
    for path in documents.existing(project, documents.EPICS):
        try:
            epics.setdefault(path, epic.read(path))
        except Refusal as refusal:
            yield path, 1, f"its stories could not be counted: {refusal}"
    yield from _coverage(project, epics, checked)
    yield from _order(epics, checked)


def named_in(text: str, within: Spec) -> set[Requirement]:
    """The must-haves that a text such as "1, 3-4" or "Invite command; FR7" names."""
    # The lesser requirements compete for the words, so that "Export to PDF" does not cover the must-have "Export".
    requirements = within.must_haves + within.optional
    lesser = {markdown.key(each.name) for each in within.optional}
    text = CAPTIONED.sub(lambda each: "" if markdown.key(each[2]) in lesser else each[1], text)
    found, words = set(), f" {markdown.key(text)} "
    # Longest first, so that "Export to CSV" does not also count for "Export".
    for each in sorted(requirements, key=lambda each: -len(each.name)):
        name = f" {markdown.key(each.name)} " if each.name.isascii() else markdown.key(each.name)
        if name.strip() and name in words:
            found.add(each)
            words = words.replace(name, " | ")
    for clause in re.split(r"[;；]", text):
        for part in re.split(r"[,，、&]| and ", re.sub(r"\([^()]*\)", "", clause)):
            if re.match(r"(?i)\s*(should|could|nfr|non-functional)", part):
                break  # The numbers that follow count another list.
            opening = f"{markdown.key(part)} "
            shortened = [each for each in requirements if f"{markdown.key(each.name)} ".startswith(opening)]
            if len(shortened) == 1 and opening.count(" ") > 1:
                found.add(shortened[0])  # "Pipeline handoff" for "Pipeline handoff on exit".
            if span := NUMBERS.match(part.strip()):
                found |= {each for each in requirements if int(span[1]) <= each.number <= int(span[2] or span[1])}
    return found & set(within.must_haves)


def _source(project: Path, path: Path, found: Epic) -> Path | None:
    """Where an epic's source is now: as written, or moved to the archive."""
    written = found.source.replace("\\", "/")
    archived = written.replace("docs/", "docs/archive/", 1)
    options = (project / written, path.parent / written, project / archived) if markdown.key(written) else ()
    return next((each.resolve() for each in options if places.contains(project, each) and os.path.exists(each)), None)


def _coverage(project: Path, epics: dict[Path, Epic], checked: list[Path]) -> Found:
    sources = {path: _source(project, path, found) for path, found in epics.items()}
    for path in checked:
        if not sources[path] and markdown.key(epics[path].source) not in epic.NOTHING:
            yield path, 1, f"its source {epics[path].source} is not in the project; correct `**Source spec**`"
    for source in dict.fromkeys(sources[path] for path in checked):
        if not source or not source.is_file():
            continue
        wanted = spec.parse(files.read_text(source))
        stories = [story for path, found in epics.items() if sources[path] == source for story in found.stories]
        tested = [story for story in stories if any(set(each.tags) & {*epic.LEVEL_TAGS} for each in story.criteria)]
        covered = {each for story in tested for each in named_in(story.satisfies, wanted)}
        for each in (each for each in wanted.must_haves if each not in covered):
            remedy = "name it under Satisfies in a story with tagged criteria"
            yield source, each.line, f"must-have {each.number}, '{each.name}', is not covered; {remedy}"


def _order(epics: dict[Path, Epic], checked: list[Path]) -> Found:
    needs: dict[Node, set[Node]] = {}
    lines: dict[Node, int] = {}
    for path, found in epics.items():
        for story in found.stories:
            node = (path, story.number)
            needs[node], lines[node] = set(), story.line
            for line, blockers in ((1, found.blocked_by), (story.line, story.blocked_by)):
                for blocker in blockers:
                    needs[node] |= (meant := _meant(blocker, path, epics))
                    if not meant and path in checked:
                        name = f"Story {blocker}" if blocker.isdecimal() else blocker
                        yield (
                            path,
                            line,
                            f"Blocked by '{name}' fits no single story or epic; write `Story N` or `Epic NN`",
                        )
    for cycle in _cycles(needs):
        if path_of := next((node for node in cycle if node[0] in checked), None):
            names = [f"Story {number}" + ("" if at == path_of[0] else f" of {at.stem}") for at, number in cycle]
            yield path_of[0], lines[path_of], f"Blocked by is circular: {' → '.join([*names, names[0]])}; break it"


def _meant(blocker: str, own: Path, epics: dict[Path, Epic]) -> set[Node]:
    """The stories behind "2", "Epic 01", "Epic 01-epic-setup" or "Epic 01 Story 2"."""
    story = re.search(r"(?i)^(\d{1,6})$|\bstory (\d{1,6})\b(?: (?:of|in)\b)?", blocker)
    name = (blocker.replace(story[0], "") if story else blocker).strip(" :/").rpartition("/")[2]
    wanted = markdown.key(name.removesuffix(".md")).removeprefix("epic ")
    paths = [own] if story and not name else [path for path in epics if _is_called(path, epics[path], wanted)]
    number = str(int(story[1] or story[2])) if story else None
    if len(paths) != 1:
        return set()
    return {(paths[0], each.number) for each in epics[paths[0]].stories if number in (None, each.number)}


def _is_called(path: Path, found: Epic, wanted: str) -> bool:
    if wanted.isdecimal() and len(wanted) < 9:
        return int(wanted) == numbered.number(path.name, "epic")
    stem = markdown.key(path.stem)
    return bool(wanted) and wanted in (stem, *stem.split(" epic ", 1), markdown.key(found.title))


def _cycles(needs: dict[Node, set[Node]]) -> Iterator[list[Node]]:
    """Peel off what can start; whatever is left leads into a cycle."""
    waiting = dict(needs)
    while waiting:
        ready = [node for node, needed in waiting.items() if waiting.keys().isdisjoint(needed)]
        if not ready:
            trail = [next(iter(waiting))]
            while (following := min(waiting[trail[-1]] & waiting.keys())) not in trail:
                trail.append(following)
            ready = trail[trail.index(following) :]
            yield ready
        for node in ready:
            del waiting[node]
