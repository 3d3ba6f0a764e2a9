"""A PRD: quality gates, and stories under `### US-001: Title` with checkbox criteria."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from parley import files, markdown
from parley.formats import epic, ordering

STORY_ID = re.compile(r"\bUS[-‐–_ ]?(\d{1,6})", re.IGNORECASE)
# "US-001", "US-001 to US-003" or "US-001, 002 and 003".
STORY_RUN = re.compile(
    STORY_ID.pattern + r"(?:(?: to | through | ?\.\. ?|[-–])(?:US-?)?(\d{1,3})\b)?((?:(?:, ?| and |/)0\d\d\b)*)",
    re.IGNORECASE,
)
DEPENDS = (*epic.DEPENDS, "dependencies")
CHECKBOX = re.compile(r"\s*(?:[-*+•]|\d{1,4}[.)])\s+\[([ xX]?)\]\s+(\S.*)")
REQUIRED = ("Overview", "Goals", "Non-Goals", "Quality Gates", "User Stories")


class Criterion(NamedTuple):
    text: str
    done: bool
    line: int


class Story(NamedTuple):
    id: str
    title: str
    body: str  # All the Markdown under the heading.
    criteria: list[Criterion]
    depends: list[str]
    skills: list[str]
    line: int
    epics: list[str]  # Those that it waits for, as written.


class Prd(NamedTuple):
    title: str
    gates: list[str]  # Proposals. A PRD is data, so nothing here may run until the user approves it.
    stories: list[Story]


def read(path: Path) -> Prd:
    return parse(files.read_text(path))


def parse(text: str) -> Prd:
    lines = text.split("\n")
    stories = [
        _story(part, lines)
        for part in markdown.sections(text)
        if part.level > 1 and STORY_ID.match(markdown.plain(part.title))
    ]
    title = re.sub(r"(?i)^PRD\s*[:：]\s*", "", markdown.title(text))
    return Prd(title, _gates(text), stories)


def _gates(text: str) -> list[str]:
    """The first code span of each list item under Quality Gates."""
    section = markdown.section(text, "Quality Gates")
    if not section:
        return []
    spans = (re.search("`(.+?)`", item) for item in markdown.bullets(section.body))
    return [span[1] for span in spans if span]


def _story_numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for first, last, further in STORY_RUN.findall(markdown.plain(text)):
        numbers.append(int(first))
        if last:
            numbers += range(int(first) + 1, int(last) + 1)
        numbers += map(int, re.findall(r"\d+", further))
    return numbers


def _depends(written: list[str]) -> list[str]:
    """The stories that they name: one by one or as a range, by id or as "Story 2"."""
    numbers: list[int] = []
    for value in (each for each in written if not markdown.key(each).startswith("none")):
        numbers += _story_numbers(value)
        if re.match(r"(?i)stor(y|ies) ?#?\d", markdown.plain(value)):
            numbers += (int(each) for each in epic.blockers(value) if each.isdecimal())
    return list(dict.fromkeys(f"US-{number:03}" for number in numbers))


def _story(part: markdown.Section, lines: list[str]) -> Story:
    heading, fields = markdown.plain(part.title), markdown.fields(part.body)
    # A description often starts on the next line, so only a comma or "and" carries a value over.
    body = re.sub(r"(,|\band) *\n *(?=US-?\d|Story \d|Epic \d)", r"\1 ", part.body)
    waits_for = epic.waits_for([line for _, line in markdown.prose(body)], DEPENDS)
    criteria = [
        Criterion(found[2].strip(), found[1].lower() == "x", part.start + index + 1)
        for index, line in markdown.prose("\n".join(lines[part.start : part.end]))
        if (found := CHECKBOX.match(line))
    ]
    return Story(
        id=f"US-{int(STORY_ID.findall(heading)[0]):03}",
        title=STORY_ID.sub("", heading, count=1).strip(" :：.–—-"),
        body=part.body,
        criteria=criteria,
        depends=_depends(waits_for),
        skills=re.findall(r"[\w-]+/[\w-]+", fields.get("skills", "").lower()),
        line=part.start + 1,
        epics=[each for each in epic.blockers(", ".join(waits_for)) if "epic" in each.lower()],
    )


def problems(prd: Prd) -> list[str]:
    """What keeps the stories from being built and checked."""
    counts = Counter(story.id for story in prd.stories)
    found = [] if counts else ["there is no story; start each with a heading such as `### US-001: Title`"]
    found += [f"{story_id} is used {count} times; renumber" for story_id, count in counts.items() if count > 1]
    for story in prd.stories:
        if not story.criteria:
            found.append(f"{story.id} has no acceptance criterion; add `- [ ] ...` lines")
        found += [f"{story.id} depends on {other}, which is missing" for other in story.depends if other not in counts]
    for cycle in ordering.cycles({story.id: story.depends for story in prd.stories}):
        found.append(f"{', '.join(cycle)} can never start, because their dependencies form a cycle; break it")
    return found


def tick(text: str, story_id: str) -> str:
    """The PRD with one story's criteria checked, and no other line changed."""
    lines = text.split("\n")
    for story in parse(text).stories:
        if story.id != story_id:
            continue
        for criterion in story.criteria:
            if not criterion.done:
                lines[criterion.line - 1] = re.sub(r"\[ ?\]", "[x]", lines[criterion.line - 1], count=1)
    return "\n".join(lines)
