"""What a brief, a spec or a set of epics still lacks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places
from parley.formats import epic, record, spec
from parley.plans import documents, requirement_changes, stories
from parley.plans.documents import EPICS, SPEC, Kind

PLACEHOLDER = "<!-- todo"
Findings = Iterator[tuple[int, str]]  # Lines and messages.


class Problem(NamedTuple):
    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return markdown.one_line(f"{self.path}:{self.line}: {self.message}")

    def as_json(self) -> dict[str, object]:
        return {"path": self.path, "line": self.line, "message": self.message}


def check(project: Path, paths: list[Path], known_kind: Kind | None = None) -> list[Problem]:
    found: list[tuple[Path, int, str]] = []
    epics = []
    for path in paths:
        try:
            text = files.read_text(path)
        except Refusal as refusal:
            found.append((path, refusal.line or 1, refusal.message))
            continue
        kind = known_kind or documents.kind_of(path, text)
        own = list(_placeholders(text))
        if kind is EPICS:
            own += _epic(text)
            epics.append(path)
        else:
            own += _sections(kind, text)
        if kind is SPEC:
            own += _spec(text)
        found += [(path, line, message) for line, message in sorted(own)]
    if epics:
        found += stories.problems(project, epics)
    return [Problem(places.relative(project, path), line, message) for path, line, message in dict.fromkeys(found)]


def outdated(project: Path, paths: list[Path]) -> list[Problem]:
    """The stories whose requirements have changed, in these epics and in the epics of these specs."""
    found = []
    for path in dict.fromkeys([*paths, *epics_from(project, paths)]):
        with suppress(Refusal):  # `check` tells of a file that cannot be read.
            name = places.relative(project, path)
            found += [Problem(name, line, message) for line, message in requirement_changes.affected(project, path)]
    return found


def epics_from(project: Path, sources: list[Path]) -> list[Path]:
    """The epics outside the archive that were written from one of these sources."""
    found = []
    for path in documents.existing(project, EPICS):
        with suppress(Refusal):
            is_archived = path.is_relative_to(project / "docs/archive")
            if not is_archived and stories.source_of(project, path, epic.read(path)) in sources:
                found.append(path)
    return found


def filled_sections(kind: Kind, text: str) -> dict[str, bool]:
    """Each main section of a brief or spec, and whether it is written."""
    return {title: _is_written(_find(text, title)) for title in _headings(kind, most_level=2)}


def _is_written(part: markdown.Section | None) -> bool:
    return part is not None and PLACEHOLDER not in part.body and _has_words(part.body)


def _headings(kind: Kind, most_level: int) -> list[str]:
    return [part.title for part in markdown.sections(kind.template) if 1 < part.level <= most_level]


def _find(text: str, title: str) -> markdown.Section | None:
    """The section with this heading; else one whose heading goes on, as in "Won't Have (this time)"."""
    parts = [(spec.heading_key(part.title), part) for part in markdown.sections(text) if part.level > 1]
    wanted = markdown.key(title)
    exact = [part for name, part in parts if name == wanted]
    longer = [part for name, part in parts if name.startswith(f"{wanted} ")]
    return next(iter(exact or longer), None)


def _has_words(body: str) -> bool:
    if "```" in body:
        return True
    lines = markdown.prose(markdown.uniform(body))
    return any(markdown.key(line) for _, line in lines if not markdown.HEADING.match(line))


def _placeholders(text: str) -> Findings:
    heading = "the head"
    for number, line in enumerate(markdown.uniform(text).split("\n"), 1):
        if (found := markdown.HEADING.match(line)) and PLACEHOLDER not in line:
            heading = f"'{found[2].strip()}'"
        if PLACEHOLDER in line:
            yield number, f"{heading} still has a todo comment; replace it"


def _sections(kind: Kind, text: str) -> Findings:
    for title in _headings(kind, most_level=3):
        part = _find(text, title)
        if part is None:
            yield 1, f"the section '{title}' is missing; add it, with that heading in English"
        elif PLACEHOLDER not in part.body and not _has_words(part.body):
            yield part.start + 1, f"'{title}' is empty; fill it in, or write None"


def _spec(text: str) -> Findings:
    found, musts = spec.parse(text), _find(text, "Must Have")
    if musts and not found.must_haves and PLACEHOLDER not in musts.body:
        yield musts.start + 1, "there is no must-have; list each as `1. **Name** — what it does`"
    choices = _find(text, "Architecture Decisions")
    if choices and not found.decisions and _lists_decisions(choices.body):
        yield choices.start + 1, "these decisions would not reach the log; give each a ### heading and a Choice line"
    for decision in found.decisions:
        if not (decision.choice and decision.rationale and decision.alternatives):
            yield decision.line, f"'{decision.title}' needs a Choice, a Rationale and Alternatives considered"
    table = _find(text, "Acceptance Criteria Coverage")
    if table and PLACEHOLDER not in table.body:
        tested = [named for named, rest in found.coverage if _has_level(epic.TAG.findall(rest))]
        covered = {each for named in tested for each in stories.named_in(named, found)}
        for must in found.must_haves:
            if must not in covered:
                yield must.line, f"'{must.name}' has no criterion with a test tag under {table.title}; add a row"


def _lists_decisions(body: str) -> bool:
    lines = [line for _, line in markdown.prose(body) if line.strip()]
    shaped = any(markdown.bullets(line) or markdown.cells(line) or spec.PART.match(line) for line in lines)
    return shaped and markdown.key(lines[0]).partition(" ")[0] not in record.NOTHING


def _epic(text: str) -> Findings:
    found = epic.parse(text)
    if not found.stories:
        yield 1, "there is no story; start each with `## Title` and `**Story**: 1`"
    uses = Counter(story.number for story in found.stories)
    for story in found.stories:
        if not story.number:
            yield story.line, f"'{story.title}' has no number; add `**Story**: N`"
        elif uses[story.number] > 1:
            yield story.line, f"story number {story.number} is used {uses[story.number]} times; renumber"
        if not story.criteria:
            yield story.line, f"story {story.number} has no criteria; list them under `**Acceptance Criteria**:`"
        for criterion in story.criteria:
            if not _has_level(criterion.tags):
                yield criterion.line, "this criterion has no test tag; add [unit], [integration], [feature] or [manual]"
            elif not re.search(r"\w", epic.TAG.sub("", criterion.text)):
                yield criterion.line, "this criterion is only a tag; say what must be true"


def _has_level(tags: list[str]) -> bool:
    return any(tag.lower() in epic.LEVEL_TAGS for tag in tags)
