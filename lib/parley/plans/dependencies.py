"""What a "Blocked by" means. The check of a document and the start of a build both ask here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parley import markdown
from parley.formats import epic, numbered, ordering
from parley.formats.epic import Epic

Node = tuple[Path, str]  # An epic's file and a story's number.
STORY = re.compile(r"(?i)^(\d{1,6})$|\bstory[ -]?#?(\d{1,6})\b(?!\.\d)(?: (?:of|in|from)\b)?")
EPIC_NUMBER = re.compile(r"\bepic ?(\d{1,6})\b")
REFERENCE = re.compile(r"(?i)^\d+$|^(?:epic|story)\W{0,2}\d|\d-epic-")


class Fault(NamedTuple):
    path: Path
    line: int
    message: str
    stories: list[str]  # Those of that epic which it keeps from starting. A remark in words keeps none.


def resolve(blocker: str, own: Path, epics: dict[Path, Epic]) -> list[Node]:
    """The stories behind "2", "Epic 01", "01-epic-setup.md", an epic's title or "Epic 01 Story 2"."""
    story = STORY.search(blocker)
    name = (blocker.replace(story[0], "") if story else blocker).strip(" :/,.")
    paths = _epics_called(name, epics)
    is_own_story = (
        story is not None
        and story.start() == 0
        and not re.search(r"(?i)\bepic|\b(?:of|in|from)$", f"{name} {story[0]}")
    )
    if is_own_story and own in epics:
        paths = [own]
    if len(paths) > 1:  # An archived epic, or one in another folder, may have the same number.
        paths = [path for path in paths if path.parent == own.parent]
    if len(paths) != 1:
        return []
    numbers = [each.number for each in epics[paths[0]].stories]
    if story:
        numbers = [number for number in numbers if number == str(int(story[1] or story[2]))]
    return [(paths[0], number) for number in numbers]


def _epics_called(name: str, epics: dict[Path, Epic]) -> list[Path]:
    """By name or title; else by a file name or a number among other words, as in "Epic 01: Setup"."""
    words = markdown.key(name)
    wanted = markdown.key(name.rpartition("/")[2].removesuffix(".md")).removeprefix("epic ")
    if not wanted:
        return []
    stems = {path: markdown.key(path.stem) for path in epics}
    titles = {path: markdown.key(found.title).removeprefix("epic ") for path, found in epics.items()}
    exact = [path for path, stem in stems.items() if wanted in (stem, *stem.split(" epic ", 1), titles[path])]
    mentioned = [path for path, stem in stems.items() if f" {stem} " in f" {words} "]
    number = EPIC_NUMBER.search(words)
    names_a_file = "-epic-" in name.lower()
    if exact or mentioned or not number or names_a_file:
        return exact or mentioned
    return [path for path in epics if numbered.number(path.name, "epic") == int(number[1])]


def blockers_of(found: Epic, story: epic.Story) -> list[tuple[int, str]]:
    """What a story waits for, as written for the whole epic or for itself, each with a line."""
    return [(1, each) for each in found.blocked_by] + [(story.line, each) for each in story.blocked_by]


def faults(epics: dict[Path, Epic], checked: list[Path]) -> Iterator[Fault]:
    """The dependencies of the checked epics that lead nowhere, or in a circle."""
    needs: dict[Node, list[Node]] = {}
    lines: dict[Node, int] = {}
    for path, found in epics.items():
        for story in found.stories:
            node = (path, story.number)
            needs[node] = []
            lines[node] = story.line
            for line, blocker in blockers_of(found, story):
                meant = resolve(blocker, path, epics)
                needs[node] += meant
                if not meant and path in checked:
                    is_broken = _is_reference(blocker) and not _names_an_epic_without_stories(blocker, epics)
                    yield Fault(path, line, _leads_nowhere(blocker), [story.number] if is_broken else [])
    for cycle in ordering.cycles(needs):
        if node_in_view := next((node for node in cycle if node[0] in checked), None):
            path = node_in_view[0]
            message = f"Blocked by is circular: {_circle(cycle, path)}; break it"
            yield Fault(path, lines[node_in_view], message, [number for other, number in cycle if other == path])


def _names_an_epic_without_stories(blocker: str, epics: dict[Path, Epic]) -> bool:
    return any(not epics[path].stories for path in _epics_called(blocker, epics))


def _is_reference(blocker: str) -> bool:
    """Whether it is meant to name a story or an epic, unlike "the vendor's key"."""
    return bool(REFERENCE.search(blocker)) and not re.match(r"(?i)story \d+\.\d", blocker)


def _leads_nowhere(blocker: str) -> str:
    name = f"Story {blocker}" if blocker.isdecimal() else blocker
    return f"Blocked by '{name}' fits no single story or epic; write `Story N` or `Epic NN`"


def _circle(cycle: list[Node], seen_from: Path) -> str:
    names = [f"Story {number}" if path == seen_from else f"Story {number} of {path.stem}" for path, number in cycle]
    return " → ".join([*names, names[0]])
