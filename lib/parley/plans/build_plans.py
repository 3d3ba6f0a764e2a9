"""A plan to build from, be it a PRD or an epic."""

from __future__ import annotations

import os
import re
import zlib
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places
from parley.formats import epic, prd
from parley.personas import catalogue


class Story(NamedTuple):
    id: str
    title: str
    text: str
    depends: list[str]
    skills: list[str]
    done: bool  # As the plan says.


class Plan(NamedTuple):
    path: Path
    name: str  # The path, relative to the project.
    title: str
    background: str  # All that is no story.
    gates: list[str]  # Proposals only.
    stories: list[Story]
    blocked_by: list[str]  # Other epics, as written.
    is_epic: bool

    def story(self, story_id: str) -> Story:
        for story in self.stories:
            if story.id.lower() == story_id.lower():
                return story
        raise Refusal(f"{self.name} has no story {story_id}; use one of {', '.join(each.id for each in self.stories)}")

    def branch(self, story_id: str) -> str:
        stem = self.path.parent.name if self.path.stem.lower() == "prd" else self.path.stem
        mark = zlib.crc32(os.fsencode(self.name)) % 0x10000  # Two plans may share a name.
        return f"parley/{markdown.slug(stem, 'plan', 30)}-{mark:04x}/{markdown.slug(story_id)}"


def read(project: Path, name: str) -> Plan:
    """`name` is a file, or a council session's folder."""
    path = Path(name).absolute() if Path(name).exists() else project / name
    path = Path(os.path.realpath(places.inside(project, path / "prd.md" if path.is_dir() else path)))
    text = files.read_text(path)
    as_prd, as_epic = prd.parse(text), epic.parse(text)
    is_epic = not as_prd.stories
    stories = [_from_epic(story) for story in as_epic.stories] if is_epic else [*map(_from_prd, as_prd.stories)]
    elsewhere = [*as_epic.blocked_by, *(other for story in as_epic.stories for other in story.blocked_by)]
    starts = {story.line - 1 for story in as_epic.stories} if is_epic else {story.line - 1 for story in as_prd.stories}
    lines = text.split("\n")
    for part in markdown.sections(text):
        if part.start in starts:
            lines[part.start : part.end] = [""] * (part.end - part.start)
    plan = Plan(
        path=path,
        name=places.relative(project, path),
        title=as_prd.title or path.stem,
        background=re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip(),
        gates=as_prd.gates,
        stories=stories,
        blocked_by=[other for other in dict.fromkeys(elsewhere) if is_epic and not other.isdecimal()],
        is_epic=is_epic,
    )
    _check(plan)
    return plan


def _from_prd(story: prd.Story) -> Story:
    done = bool(story.criteria) and all(criterion.done for criterion in story.criteria)
    return Story(story.id, story.title, story.body, story.depends, story.skills, done)


def _from_epic(story: epic.Story) -> Story:
    depends = [f"story-{number}" for number in story.blocked_by if number.isdecimal()]
    body = story.text.partition("\n")[2].strip()
    return Story(f"story-{story.number}", story.title, body, depends, [], story.status == "Complete")


def _check(plan: Plan) -> None:
    counts = Counter(story.id for story in plan.stories)
    if not counts:
        raise Refusal(f"{plan.name} has no story; name an epic, or a PRD with headings such as `### US-001: Title`")
    for story in plan.stories:
        if counts[story.id] > 1 or story.id == "story-":
            raise Refusal(f"{plan.name}: '{story.title}' has no number of its own; renumber the stories")
        if missing := [other for other in story.depends if other not in counts]:
            raise Refusal(f"{plan.name}: {story.id} depends on {missing[0]}, which is missing; mend that line")
    try:
        TopologicalSorter({story.id: story.depends for story in plan.stories}).prepare()
    except CycleError as cycle:
        raise Refusal(f"{plan.name}: {' -> '.join(cycle.args[1])} wait for each other; break the cycle") from None


def require_unblocked(project: Path, plan: Plan) -> None:
    """Refuse an epic that waits for an unfinished one beside it."""
    for path in sorted(plan.path.parent.glob("*.md")) if plan.blocked_by else ():
        named = any(f" {markdown.key(path.stem)} " in f" {markdown.key(other)} " for other in plan.blocked_by)
        if named and path != plan.path:
            other = epic.read(places.inside(project, path))
            if other.status != "Complete" and any(story.status != "Complete" for story in other.stories):
                raise Refusal(f"{plan.name} is blocked by {path.name}; build that first, or pass --anyway")


def skills_for(project: Path, story: Story) -> list[catalogue.Skill]:
    """The department skills that the story names, else those that its words call for."""
    known = catalogue.skills(project)
    named = [skill for skill in known if skill.id in story.skills]
    return named or catalogue.matching(known, f"{story.title}\n{story.text}")


def mark_done(plan: Plan, story: Story) -> None:
    text = files.read_text(plan.path)
    number = story.id.removeprefix("story-")
    files.edit(plan.path, epic.set_status(text, number, "Complete") if plan.is_epic else prd.tick(text, story.id))
