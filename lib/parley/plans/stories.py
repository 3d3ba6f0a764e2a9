"""How stories relate to their spec and to each other, across all of a project's epics."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from parley import Refusal, files, markdown, places
from parley.formats import epic, spec
from parley.formats.epic import Epic
from parley.formats.spec import Requirement, Spec
from parley.plans import dependencies, documents, source_text

Found = Iterator[tuple[Path, int, str]]
NUMBERS = re.compile(
    r"(?i)(?:must(?:[ -]haves?)?|req(?:uirements?)?\.?|FR|MH?|R)?[ :#-]{0,3}"
    r"(\d{1,4})(?:[-–](\d{1,4}))?(?=\s*$|\s*[(:.—–-])"
)
CAPTIONED = re.compile(r"(?<!\d)(\d{1,4}) ?[(（]([^()（）]*)[)）]")  # As in "3 (Export to CSV)".
NUMBER_AND_NAME = re.compile(
    r"(?<![\d.–-])(\d{1,4})(?: ?[(（]([^()（）]*)[)）]|(?:[:：.]| [—–-]) ([^\d,，(（][^,，(（]*))"
)
OTHER_LIST = re.compile(r"(?i)\b(?:should|could|nfr|non-functional)")
REMARKS = source_text.words("partial partly part only first second half rest")


def problems(project: Path, checked: list[Path]) -> Found:
    epics = {path: epic.read(path) for path in checked}
    for path in documents.existing(project, documents.EPICS):
        try:
            epics.setdefault(path, epic.read(path))
        except Refusal as refusal:
            yield path, refusal.line or 1, f"its stories could not be counted: {refusal.message}"
    yield from _coverage(project, epics, checked)
    for fault in dependencies.faults(epics, checked):
        yield fault.path, fault.line, fault.message


def named_in(text: str, within: Spec) -> set[Requirement]:
    """The must-haves that a text such as "1, 3-4" or "Invite command; FR7" names."""
    # The lesser requirements compete for the words, so that "Export to PDF" does not cover the must-have "Export".
    requirements = within.must_haves + within.optional
    text = CAPTIONED.sub(lambda each: "" if _bearer_elsewhere(int(each[1]), each[2], within) else each[1], text)
    found = _named_in_full(text, requirements)
    for part in _list_items(text):
        found |= _named_by_opening(part, requirements)
        found |= _named_by_number(part, requirements)
    return found & set(within.must_haves)


def lesser_named_in(text: str, within: Spec) -> set[Requirement]:
    """The should-haves and could-haves, which count by name alone since each list has its own numbers."""
    return _named_in_full(text, within.must_haves + within.optional) & set(within.optional)


def _bearer_elsewhere(number: int, name: str, within: Spec) -> Requirement | None:
    """The requirement with this name, unless the must-have with this number has it."""
    bearers = [each for each in within.must_haves + within.optional if markdown.key(each.name) == markdown.key(name)]
    if any(each.number == number and each in within.must_haves for each in bearers):
        return None
    return next(iter(bearers), None)


def _misnamed(satisfies: str, within: Spec, lines: list[str]) -> Iterator[str]:
    """Where the number and the name in "2 (Revoked error)" do not mean the same requirement."""
    for clause in re.split(r"[;；](?![^()]*\))", satisfies):
        for found in NUMBER_AND_NAME.finditer(clause):
            if OTHER_LIST.search(re.sub(r"\([^()]*\)", "", clause[: found.start()])):
                break
            number, name = int(found[1]), (found[2] or found[3] or "").strip()
            must = next((each for each in within.must_haves if each.number == number), None)
            bearer = _bearer_elsewhere(number, name, within)
            if bearer in within.optional:
                continue
            if bearer:
                yield f"satisfies {number} ({name}), but '{bearer.name}' is must-have {bearer.number}"
            elif must and not _describes(name, must, lines[must.line - 1]):
                yield f"satisfies {number} ({name}), but must-have {number} is '{must.name}'"
            elif not must and not any(_describes(name, each, lines[each.line - 1]) for each in within.optional):
                yield f"satisfies {number} ({name}), but the spec has no must-have {number}"


def _describes(name: str, requirement: Requirement, line: str) -> bool:
    """A name may be shortened, or go on; most of its words must be the requirement's."""
    given, own = source_text.words(name) - REMARKS, source_text.words(requirement.name)
    if not given or (own and own <= given):
        return True
    return 2 * len(given & source_text.words(line)) > len(given)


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


def source_of(project: Path, path: Path, found: Epic) -> Path | None:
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
    sources = {path: source_of(project, path, found) for path, found in epics.items()}
    for path in checked:
        if not sources[path] and markdown.key(epics[path].source) not in epic.NOTHING:
            yield path, 1, f"its source {epics[path].source} is not in the project; correct `**Source spec**`"
    for source in dict.fromkeys(sources[path] for path in checked):
        if not source or not source.is_file():
            continue
        text = markdown.uniform(files.read_text(source))
        wanted = spec.parse(text)
        covered = set()
        for path, found in epics.items():
            if sources[path] == source:
                covered |= _covered(found, wanted)
        for path in checked:
            if sources[path] == source and wanted.must_haves:
                for story in epics[path].stories:
                    for problem in _misnamed(story.satisfies, wanted, text.split("\n")):
                        yield path, story.line, f"story {story.number} {problem}; correct Satisfies"
        remedy = "name it under Satisfies in a story with tagged criteria"
        for must in wanted.must_haves:
            if must not in covered:
                yield source, must.line, f"must-have {must.number}, '{must.name}', is not covered; {remedy}"
