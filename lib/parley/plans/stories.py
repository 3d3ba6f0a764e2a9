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
            yield path, refusal.line or 1, f"its stories could not be counted: {refusal.message}"
    yield from _coverage(project, epics, checked)
    yield from _order(epics, checked)


def named_in(text: str, within: Spec) -> set[Requirement]:
    """The must-haves that a text such as "1, 3-4" or "Invite command; FR7" names."""
    # The lesser requirements compete for the words, so that "Export to PDF" does not cover the must-have "Export".
    requirements = within.must_haves + within.optional
    lesser = {markdown.key(each.name) for each in within.optional}
    text = CAPTIONED.sub(lambda each: "" if markdown.key(each[2]) in lesser else each[1], text)
    found = _named_in_full(text, requirements)
    for part in _list_items(text):
        found |= _named_by_opening(part, requirements)
        found |= _named_by_number(part, requirements)
    return found & set(within.must_haves)


def _named_in_full(text: str, requirements: list[Requirement]) -> set[Requirement]:
    found = set()
    words = f" {markdown.key(text)} "
    # Longest first, so that "Export to CSV" does not also count for "Export".
    for each in sorted(requirements, key=lambda each: -len(each.name)):
        name = f" {markdown.key(each.name)} " if each.name.isascii() else markdown.key(each.name)
        if name.strip() and name in words:
            found.add(each)
            words = words.replace(name, " | ")
    return found


def _list_items(text: str) -> Iterator[str]:
    for clause in re.split(r"[;；]", text):
        for part in re.split(r"[,，、&]| and ", re.sub(r"\([^()]*\)", "", clause)):
            if re.match(r"(?i)\s*(should|could|nfr|non-functional)", part):
                break  # The numbers that follow count another list.
            yield part


def _named_by_opening(part: str, requirements: list[Requirement]) -> set[Requirement]:
    """Two words or more that begin just one name: "Pipeline handoff" for "Pipeline handoff on exit"."""
    opening = markdown.key(part)
    matches = [each for each in requirements if f"{markdown.key(each.name)} ".startswith(f"{opening} ")]
    return set(matches) if len(matches) == 1 and " " in opening else set()


def _named_by_number(part: str, requirements: list[Requirement]) -> set[Requirement]:
    span = NUMBERS.match(part.strip())
    if not span:
        return set()
    first, last = int(span[1]), int(span[2] or span[1])
    return {each for each in requirements if first <= each.number <= last}


def _source(project: Path, path: Path, found: Epic) -> Path | None:
    """Where an epic's source is now: as written, or moved to the archive."""
    written = found.source.replace("\\", "/")
    if not markdown.key(written):
        return None
    archived = written.replace("docs/", "docs/archive/", 1)
    for candidate in (project / written, path.parent / written, project / archived):
        if places.contains(project, candidate) and os.path.exists(candidate):
            return candidate.resolve()
    return None


def _covered(found: Epic, wanted: Spec) -> set[Requirement]:
    """The must-haves that stories with a tagged criterion satisfy."""
    covered = set()
    for story in found.stories:
        tags = {tag for criterion in story.criteria for tag in criterion.tags}
        if tags.intersection(epic.LEVEL_TAGS):
            covered |= named_in(story.satisfies, wanted)
    return covered


def _coverage(project: Path, epics: dict[Path, Epic], checked: list[Path]) -> Found:
    sources = {path: _source(project, path, found) for path, found in epics.items()}
    for path in checked:
        if not sources[path] and markdown.key(epics[path].source) not in epic.NOTHING:
            yield path, 1, f"its source {epics[path].source} is not in the project; correct `**Source spec**`"
    for source in dict.fromkeys(sources[path] for path in checked):
        if not source or not source.is_file():
            continue
        wanted = spec.parse(files.read_text(source))
        covered = set()
        for path, found in epics.items():
            if sources[path] == source:
                covered |= _covered(found, wanted)
        remedy = "name it under Satisfies in a story with tagged criteria"
        for must in wanted.must_haves:
            if must not in covered:
                yield source, must.line, f"must-have {must.number}, '{must.name}', is not covered; {remedy}"


def _order(epics: dict[Path, Epic], checked: list[Path]) -> Found:
    needs: dict[Node, set[Node]] = {}
    lines: dict[Node, int] = {}
    for path, found in epics.items():
        for story in found.stories:
            node = (path, story.number)
            needs[node] = set()
            lines[node] = story.line
            blockers = [(1, blocker) for blocker in found.blocked_by]
            blockers += [(story.line, blocker) for blocker in story.blocked_by]
            for line, blocker in blockers:
                meant = _meant(blocker, path, epics)
                needs[node] |= meant
                if not meant and path in checked:
                    name = f"Story {blocker}" if blocker.isdecimal() else blocker
                    yield path, line, f"Blocked by '{name}' fits no single story or epic; write `Story N` or `Epic NN`"
    for cycle in _cycles(needs):
        for path, number in cycle:
            if path in checked:
                yield path, lines[path, number], f"Blocked by is circular: {_circle(cycle, path)}; break it"
                break


def _circle(cycle: list[Node], seen_from: Path) -> str:
    names = [f"Story {number}" if path == seen_from else f"Story {number} of {path.stem}" for path, number in cycle]
    return " → ".join([*names, names[0]])


def _meant(blocker: str, own: Path, epics: dict[Path, Epic]) -> set[Node]:
    """The stories behind "2", "Epic 01", "Epic 01-epic-setup" or "Epic 01 Story 2"."""
    story = re.search(r"(?i)^(\d{1,6})$|\bstory (\d{1,6})\b(?: (?:of|in)\b)?", blocker)
    name = (blocker.replace(story[0], "") if story else blocker).strip(" :/").rpartition("/")[2]
    wanted = markdown.key(name.removesuffix(".md")).removeprefix("epic ")
    paths = [own] if story and not name else [path for path in epics if _is_called(path, epics[path], wanted)]
    if len(paths) != 1:
        return set()
    numbers = [each.number for each in epics[paths[0]].stories]
    if story:
        numbers = [number for number in numbers if number == str(int(story[1] or story[2]))]
    return {(paths[0], number) for number in numbers}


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
