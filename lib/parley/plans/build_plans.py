"""A plan to build from, be it a PRD or an epic."""

from __future__ import annotations

import os
import re
import zlib
from collections import Counter
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places
from parley.formats import epic, ordering, prd
from parley.personas import catalogue
from parley.plans import dependencies


class Criterion(NamedTuple):
    text: str
    line: int  # In the plan, counted from 1.
    box: bool | None = None  # Whether it is ticked; None if it has no box.

    @property
    def tags(self) -> set[str]:
        return {tag.lower() for tag in epic.TAG.findall(self.text)}

    @property
    def is_manual(self) -> bool:
        return "manual" in self.tags


class Story(NamedTuple):
    id: str
    title: str
    text: str
    depends: list[str]
    skills: list[str]
    done: bool  # As the plan says.
    criteria: list[Criterion]
    blocked_by: tuple[str, ...] = ()  # As written, for itself or its whole epic. `depends` has those within the plan.

    @property
    def is_ticked(self) -> bool:
        """Done, and no box among ticked ones says otherwise."""
        return self.done and not {True, False} <= {criterion.box for criterion in self.criteria}


class Plan(NamedTuple):
    path: Path
    name: str  # The path, relative to the project.
    title: str
    background: str  # All that is no story.
    gates: list[str]  # Proposals only.
    stories: list[Story]
    is_epic: bool

    def story(self, story_id: str) -> Story:
        for story in self.stories:
            if story.id.lower() == story_id.lower():
                return story
        ids = ", ".join(story.id for story in self.stories)
        raise Refusal(f"it has no story {story_id}", f"use one of {ids}", path=self.name)

    def branch(self, story_id: str) -> str:
        stem = self.path.parent.name if self.path.stem.lower() == "prd" else self.path.stem
        mark = zlib.crc32(os.fsencode(self.name)) % 0x10000  # Two plans may share a name.
        return f"parley/{markdown.slug(stem, 'plan', 30)}-{mark:04x}/{markdown.slug(story_id)}"


def read(project: Path, name: str) -> Plan:
    """`name` is a file, or a council session's folder."""
    path = Path(name).absolute() if Path(name).exists() else project / name
    if path.is_dir():
        path /= "prd.md"
    path = Path(os.path.realpath(places.inside(project, path)))
    text = files.read_text(path)
    as_prd, as_epic = prd.parse(text), epic.parse(text)
    is_epic = not as_prd.stories
    if is_epic:
        stories = _from_epic(as_epic, path)
        heading_lines = {story.line for story in as_epic.stories}
    else:
        stories = [_from_prd(story, text) for story in as_prd.stories]
        heading_lines = {story.line for story in as_prd.stories}
    plan = Plan(
        path=path,
        name=places.relative(project, path),
        title=as_prd.title or path.stem,
        background=_without_sections(text, heading_lines),
        gates=as_prd.gates,
        stories=stories,
        is_epic=is_epic,
    )
    _check(plan)
    return plan


def _without_sections(text: str, heading_lines: set[int]) -> str:
    dropped: set[int] = set()
    for part in markdown.sections(text):
        if part.start + 1 in heading_lines:
            dropped.update(range(part.start, part.end))
    lines = ["" if index in dropped else line for index, line in enumerate(text.split("\n"))]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _in_full(criterion: prd.Criterion, text: str) -> str:
    """With the lines that it wraps onto, the last of which has its tags."""
    below = text.split("\n")[criterion.line :]
    wrapped = takewhile(lambda line: re.match(r"\s+[^\s`~]|\s+`[^`]", line) and not markdown.BULLET.match(line), below)
    return " ".join([criterion.text, *map(str.strip, wrapped)])


def _from_prd(story: prd.Story, text: str) -> Story:
    done = bool(story.criteria) and all(criterion.done for criterion in story.criteria)
    criteria = [Criterion(_in_full(each, text), each.line, each.done) for each in story.criteria]
    return Story(story.id, story.title, story.body, story.depends, story.skills, done, criteria, tuple(story.epics))


def _from_epic(found: epic.Epic, path: Path) -> list[Story]:
    return [
        Story(
            id=f"story-{story.number}",
            title=story.title,
            text=markdown.sections(story.text)[0].body.strip(),
            depends=[f"story-{number}" for number in _own_blockers(story, found, path)],
            skills=[],
            done=story.status == "Complete",
            criteria=[Criterion(each.text, each.line, _box(story, each)) for each in story.criteria],
            blocked_by=tuple(blocker for _, blocker in dependencies.blockers_of(found, story)),
        )
        for story in found.stories
    ]


def _own_blockers(story: epic.Story, found: epic.Epic, path: Path) -> list[str]:
    """The stories of its own epic that a story waits for. A number that is missing stays, to be refused."""
    numbers = []
    for blocker in story.blocked_by:
        if blocker.isdecimal():
            numbers.append(blocker)
        elif dependencies.STORY.search(blocker):
            numbers += [number for _, number in dependencies.resolve(blocker, path, {path: found})]
    return list(dict.fromkeys(numbers))


def _box(story: epic.Story, criterion: epic.Criterion) -> bool | None:
    box = prd.CHECKBOX.match(story.text.split("\n")[criterion.line - story.line])
    return box[1].lower() == "x" if box else None


def stories_in(text: str) -> list[Story]:
    """The stories of any version of a plan, unchecked."""
    return [_from_prd(story, text) for story in prd.parse(text).stories] or _from_epic(epic.parse(text), Path())


def _check(plan: Plan) -> None:
    counts = Counter(story.id for story in plan.stories)
    if not counts:
        raise Refusal(
            "it has no story", "name an epic, or a PRD with headings such as `### US-001: Title`", path=plan.name
        )
    for story in plan.stories:
        if counts[story.id] > 1 or story.id == "story-":
            raise Refusal(f"'{story.title}' has no number of its own", "renumber the stories", path=plan.name)
        if missing := [other for other in story.depends if other not in counts]:
            raise Refusal(f"{story.id} depends on {missing[0]}, which is missing", "mend that line", path=plan.name)
    for cycle in ordering.cycles({story.id: story.depends for story in plan.stories}):
        raise Refusal(f"{' -> '.join([*cycle, cycle[0]])} wait for each other", "break the cycle", path=plan.name)


def skills_for(project: Path, story: Story) -> list[catalogue.Skill]:
    """The department skills that the story names, else those that its words call for."""
    known = catalogue.skills(project)
    named = [skill for skill in known if skill.id in story.skills]
    return named or catalogue.matching(known, f"{story.title}\n{story.text}")


def mark(plan: Plan, story: Story, ticked: list[bool], status: str = "") -> bool:
    """Set each criterion's box, and in an epic the story's status if one is given. True if the file changed."""
    text = files.read_text(plan.path)
    lines = text.split("\n")
    current = next((each for each in stories_in(text) if each.id == story.id), None)  # Its lines may have moved.
    if not current:
        raise Refusal(f"it has lost the story {story.id}", "put it back", path=plan.name)
    wanted = {criterion.text: is_ticked for criterion, is_ticked in zip(story.criteria, ticked)}
    for criterion in current.criteria:
        line = lines[criterion.line - 1]
        box = prd.CHECKBOX.match(line)
        if box and criterion.text in wanted and wanted[criterion.text] != (box[1].lower() == "x"):
            sign = "x" if wanted[criterion.text] else " "
            lines[criterion.line - 1] = line[: box.start(1)] + sign + line[box.end(1) :]
    marked = "\n".join(lines)
    if plan.is_epic and status:
        marked = epic.set_status(marked, story.id.removeprefix("story-"), status)
    if marked != text:
        files.edit(plan.path, marked)
    return marked != text


def mark_done(plan: Plan, story: Story) -> None:
    mark(plan, story, [True] * len(story.criteria), "Complete")
