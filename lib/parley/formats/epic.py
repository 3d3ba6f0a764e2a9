"""Epics, docs/epics/NN-epic-SLUG.md: one level-2 heading per story, one level-3 heading per task."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown

STATUSES = ("Pending", "In Progress", "Complete")
LEVEL_TAGS = ("unit", "integration", "feature", "manual")  # [tdd] says how to work, not how to verify.
TAG = re.compile(rf"[\[［]({'|'.join(LEVEL_TAGS)}|tdd)[\]］]", re.IGNORECASE)
NUMBERED = re.compile(r"(?i)(?:story|task)\s(\d{1,6}(?:\.\d{1,6})?)\s?[:：.—–-]?\s*(.*)")
NUMBER_RUN = re.compile(
    r"(?i)(?:(?P<epic>epic\b.*?)[ :/]+(?=stor))?(?P<word>story|stories|epics?)? ?#?"
    r"(?P<first>\d{1,4})(?: ?(?:[-–]|to) ?(?:story |epic )?(?P<last>\d{1,4}))?\.?"
)
DEPENDS = ("blocked by", "depends on")
NOTHING = {"", "none", "nothing", "n a", "无"}


class Criterion(NamedTuple):
    text: str
    tags: list[str]
    line: int


class Task(NamedTuple):
    number: str
    title: str
    description: str
    status: str


class Story(NamedTuple):
    number: str
    title: str
    status: str  # One of STATUSES.
    blocked_by: list[str]  # "2" is a story of this epic; anything else is as written, such as "Epic 01-epic-setup".
    satisfies: str
    criteria: list[Criterion]
    tasks: list[Task]
    line: int  # Counted from 1.
    text: str  # The whole story, as Markdown.


class Epic(NamedTuple):
    title: str
    source: str  # The spec's path, as written.
    status: str
    blocked_by: list[str]
    stories: list[Story]


def read(path: Path) -> Epic:
    return parse(files.read_text(path))


def parse(text: str) -> Epic:
    parts = [part for part in markdown.sections(text) if part.level == 2]
    lines = text.split("\n")
    head = "\n".join(lines[: parts[0].start if parts else None])
    fields = markdown.fields(head)
    source = fields.get("source spec") or fields.get("source", "")
    return Epic(
        title=markdown.plain(markdown.title(text)),
        source=next(iter(markdown.links(source)), markdown.plain(source)),
        status=_status(fields),
        blocked_by=blockers(_blocked_by(head), bare_numbers_are_epics=True),
        stories=[story for part in parts if (story := _story(part, lines))],
    )


def set_status(text: str, number: str, status: str) -> str:
    """The epic with a story's status changed, and its own status to match. Complete covers the story's tasks."""
    story = next((story for story in parse(text).stories if story.number == number), None)
    if story is None:
        raise Refusal(f"the epic has no story {number}", "use the number in a story's Story field")
    part = next(part for part in markdown.sections(text) if part.start == story.line - 1)
    if status == "Complete":
        for task in markdown.sections(story.text):
            if task.level == 3:
                text = _with_status(text, part.start + task.body_start, status, add=False)
    text = _with_status(text, part.body_start, status, add=True)
    statuses = {story.status for story in parse(text).stories}
    overall = statuses.pop() if len(statuses) == 1 else "In Progress"
    return _with_status(text, 0, overall, add=False)


def _with_status(text: str, start: int, status: str, add: bool) -> str:
    """Change the Status field between line `start` and the next heading. `add` writes one where there is none."""
    lines = text.split("\n")
    end = next((part.start for part in markdown.sections(text) if part.start >= start and part.level > 1), len(lines))
    for index, line in markdown.prose(text):
        found = markdown.FIELD.match(line.strip())
        if start <= index < end and found and markdown.key(found[1]) == "status":
            lines[index] = line.rstrip().removesuffix(found[2]) + f" {status}"
            return "\n".join(lines)
    if add:
        lines.insert(start, f"**Status**: {status}")
    return "\n".join(lines)


def _story(part: markdown.Section, lines: list[str]) -> Story | None:
    text = "\n".join(lines[part.start : part.end]).rstrip()
    tasks = [
        task
        for task in markdown.sections(text)
        if task.level == 3 and markdown.key(task.title) != "acceptance criteria"
    ]
    head = "\n".join(text.split("\n")[: tasks[0].start if tasks else None])
    fields = markdown.fields(head)
    number, title = _numbered(part.title, fields.get("story", ""))
    if not number and not {"satisfies", "acceptance criteria"} & fields.keys():
        return None  # Notes, lessons and the like.
    return Story(
        number=number,
        title=title,
        status=_status(fields),
        blocked_by=blockers(_blocked_by(head)),
        satisfies=markdown.plain(fields.get("satisfies", "")),
        criteria=_criteria(text, part.start + 1),
        tasks=[_task(task) for task in tasks],
        line=part.start + 1,
        text=text,
    )


def _task(part: markdown.Section) -> Task:
    fields = markdown.fields(part.body)
    return Task(*_numbered(part.title, fields.get("task", "")), fields.get("description", ""), _status(fields))


def _numbered(heading: str, field: str) -> tuple[str, str]:
    """The number, from the field or from a heading like "Story 2: Title", and the title."""
    title = markdown.plain(heading)
    number = ""
    if in_heading := NUMBERED.match(title):
        number = in_heading[1]
        title = in_heading[2] or title
    if in_field := re.match(r"\W*(\d{1,6}(?:\.\d{1,6})?)", field):
        number = in_field[1]
    return re.sub(r"^0+(?=\d)", "", number), title


def _criteria(story: str, first_line: int) -> list[Criterion]:
    found: list[tuple[str, int]] = []
    listing, depth = False, 0
    for index, line in markdown.prose(story):
        bullet = markdown.BULLET.match(line)
        label, _, rest = line.replace("：", ":").partition(":")
        if markdown.key(label) == "acceptance criteria":
            listing = True
            if on_the_same_line := rest.strip("* "):
                found.append((on_the_same_line, index))
        elif not listing or not line.strip():
            continue
        elif bullet and (not found or len(bullet[1]) < depth + 2):
            depth = len(bullet[1])
            found.append((re.sub(r"^\[[ xX]\]\s", "", bullet[2]), index))
        elif found and line[0].isspace():
            text, began = found.pop()
            found.append((f"{text} {line.strip()}", began))
        else:
            listing = False
    return [Criterion(text.strip(), _tags(text), first_line + index) for text, index in found]


def _tags(text: str) -> list[str]:
    return [tag.lower() for tag in TAG.findall(text)]


def _status(fields: dict[str, str]) -> str:
    words = markdown.key(fields.get("status", ""))
    if words.startswith(("complete", "done", "已完成")):
        return "Complete"
    return "In Progress" if words.startswith(("in progress", "进行中")) else "Pending"


def _blocked_by(head: str) -> str:
    return ", ".join(waits_for([line.text for line in markdown.unwrapped(head)], DEPENDS))


def waits_for(lines: list[str], names: tuple[str, ...]) -> list[str]:
    """The values of fields such as "Blocked by", also beside other fields on a line, or in a list right below."""
    found: list[str] = []
    list_indent = None  # The least indent of that list's items.
    for line in filter(str.strip, lines):
        fields = (markdown.fields(each) for each in re.split(r"\s[|·]\s", line))
        values = [each[name] for each in fields for name in names if name in each]
        bullet = markdown.BULLET.match(line)
        is_listed = bullet and list_indent is not None and len(bullet[1]) >= list_indent
        found += values
        if any(values):
            list_indent = None
        elif values:  # The field is empty, so a list may follow.
            list_indent = len(bullet[1]) + 1 if bullet else 0
        elif bullet and is_listed and not re.match(r"\[[ xX]?\]", bullet[2]):
            found.append(bullet[2])
        else:
            list_indent = None
    return found


def blockers(value: str, bare_numbers_are_epics: bool = False) -> list[str]:
    """One name for each thing in a list such as "Stories 1-2, Epics 01 and 02". A bare number follows the last word."""
    written = re.sub(r"(?i)\((epic [^()]*)\)", r"of \1", markdown.plain(value))
    written = re.sub(r"\([^()]*\)", "", written)
    written = re.sub(r"(?i)^(epic [\w-]+), (story \d+)(?=[\s,]*$)", r"\1 \2", written)
    found: list[str] = []
    prefix = "Epic " if bare_numbers_are_epics else ""
    for name in map(str.strip, re.split(r"[,;，、&+]|\sand\s", written)):
        run = NUMBER_RUN.fullmatch(name)
        if not run:
            if markdown.key(name) not in NOTHING:
                found.append(name)
            continue
        word = (run["word"] or "").lower()
        if word.startswith("epic"):
            prefix = "Epic "
        elif word:
            prefix = f"{run['epic']} Story " if run["epic"] else ""
        first, last = sorted((int(run["first"]), int(run["last"] or run["first"])))
        # In "Epic 01, 2" only a plural or a leading zero would make the second number an epic.
        is_own_story = prefix == "Epic " and not (word or bare_numbers_are_epics or "epics" in written.lower())
        if is_own_story and not run["first"].startswith("0"):
            prefix = ""
        found += [f"Epic {n:02}" if prefix == "Epic " else f"{prefix}{n}" for n in range(first, last + 1)]
    return found
