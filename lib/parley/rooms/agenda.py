"""A room that takes up a discussion starts from its outline, and files decisions there instead of in a record."""

from __future__ import annotations

import re
from pathlib import Path

from parley import Refusal, fitting, markdown, places
from parley.agents import crew
from parley.decisions import discussions, settling
from parley.formats import record
from parley.formats.outline import Item
from parley.rooms import notes
from parley.rooms.room import Room

Entries = list[tuple[str, str]]  # Of a note, each with its heading.
LIST_BYTES = 900
SETTLES = re.compile(r"(?im)(?:^[ \t]*[-*+] +)?\**\bsettles\**\s?[:：]\**[ \t]*")
IN_BRACKETS = re.compile(r"(?i)[(\[](\**settles\**\s?[:：][^()\[\]]*)[)\]]")
LABELS = re.compile(r"(?i)(?:[A-Z]{1,2}\d+|and|[\s,，、])+")
OPTIONS = {
    "why": "--reason",
    "rejected": "--rejected",
    "dissent": "--dissent",
    "evidence": "--evidence",
    "revisit": "--revisit",
    "decided by": "--by",
    "proposed by": "--by",
}


def take_up(project: Path, room: Room, name: str) -> None:
    found = discussions.choose(project, name)
    folder = places.relative(project, found.folder)
    if room.discussion not in ("", folder) and room.highlights:
        raise Refusal(f"this session's room has notes on {room.discussion}", "run `parley room close` first")
    room.discussion = folder
    room.topic = room.topic or markdown.one_line(markdown.plain(found.title))


def briefing(project: Path, room: Room) -> list[str]:
    """What is open, and what need not be argued again."""
    try:
        found = discussions.choose(project, room.discussion)
    except Refusal as refusal:
        return [f"The room's discussion cannot be read: {refusal}"]
    lines = [f"Discussion: {places.shown(found.path)}"]
    for heading, items in (
        ("Open questions; start from these:", found.outline.open_questions),
        ("Rejected; bring one back only with a new reason:", found.outline.having("rejected")),
        ("Confirmed:", found.outline.having("confirmed")),
    ):
        if items:
            lines += [heading, *fitting.first_lines([_line(item) for item in items], LIST_BYTES, "in the outline")]
    return [*lines, "Decisions are filed there. End one with `Settles:` and the question's label or words."]


def _line(item: Item) -> str:
    return "- " + markdown.one_line(f"{item.name} ({item.detail})" if item.detail else item.name, 200)


class Filer:
    """Takes the decisions out of a note. Each leaves a pointer among the key points, so the log counts it once."""

    def __init__(self, project: Path, room: Room) -> None:
        self.project = project
        self.room = room
        self.held = {item.id for found in record.items(room.highlights) for item in found}
        self.calls: dict[str, list[str]] = {}  # The arguments of record-decision, by the decision's text.
        self.paths: dict[str, str] = {}

    def divert(self, entries: Entries) -> Entries:
        rest = []
        for heading, text in _with_settles_joined(entries):
            if heading == notes.DECISIONS and (call := self.calls.get(text) or self._arguments(text)):
                self.calls[text] = call
                if text in self.paths:
                    title = markdown.inline(call[-1])
                    rest.append((notes.POINTS, f"Filed in the discussion: {title} (`{self.paths[text]}`)"))
            else:
                rest.append((heading, text))
        return rest

    def file(self, note: str) -> list[str]:
        """Record the note's decisions, once all of it is known to be sound. Call it without the project's lock."""
        notes.add(self.room.highlights, note, divert=self.divert)
        for text, call in self.calls.items():
            self.paths[text] = crew.ask(self.project, "record-decision", *call)["path"]
        if not self.paths:
            return []
        still_open = discussions.choose(self.project, self.room.discussion).outline.open_questions
        names = markdown.one_line("; ".join(item.name for item in still_open), 300) or "none"
        return [*(f"Filed as {path}" for path in self.paths.values()), f"Still open in the discussion: {names}"]

    def _arguments(self, text: str) -> list[str]:
        """Empty for a decision that answers or replaces one of the room's own items, which stays with that item."""
        text, settled = _without_settles(text)
        statement, details = record.details(text)
        replaced = [name for label, value in details if label == "replaces" for name in _names(value)]
        if own := [name for name in replaced if name.upper() in self.held]:
            if settled:
                problem = f"a decision cannot both replace the room's {own[0]} and settle the discussion's {settled[0]}"
                raise Refusal(problem, "leave one of them out")
            return []
        if not markdown.key(statement):
            raise Refusal(f"the note 'Decision: {markdown.one_line(text, 40)}' states nothing", "complete it")
        discussion = discussions.choose(self.project, self.room.discussion)
        words = [f"--discussion={discussion.folder}", f"--choice={statement}"]
        words += [f"--item={name}" for name in settled]
        for name in replaced:
            is_question = re.fullmatch(r"(?i)Q\d+", name) or settling.find_item(discussion, name)
            words.append(f"--item={name}" if is_question else f"--supersedes={name.strip('[]')}")
        words += [f"{OPTIONS[label]}={value}" for label, value in details if label in OPTIONS]
        terms = record.terms_of(text)
        words += [f"--applies-to={glob}" for glob in terms.applies_to]
        words += [f"--forbid={rule}" for rule in terms.forbids]
        if terms.proposed_by and not terms.decided_by:
            words.append("--status=proposed")
        voices = ", ".join(self.room.participants) or "its personas"
        words.append(f"--context=Talked over in a {self.room.skill} room with {voices}, {record.VOICES}.")
        return [*words, "--", markdown.one_line(markdown.plain(statement).rstrip(".。"), 120)]


def _with_settles_joined(entries: Entries) -> Entries:
    """A `Settles:` that stands as a list item of its own belongs to the decision above it."""
    joined: Entries = []
    for heading, text in entries:
        follows_decision = bool(joined) and joined[-1][0] == notes.DECISIONS
        if follows_decision and (SETTLES.match(text) or record.DETAIL.match(text)):
            joined[-1] = (notes.DECISIONS, f"{joined[-1][1]}\n{text}")
        else:
            joined.append((heading, text))
    return joined


def _without_settles(text: str) -> tuple[str, list[str]]:
    """The decision without that part, and the questions that the part names."""
    before, *parts = SETTLES.split(IN_BRACKETS.sub(r"\1", text))
    kept, names = [before], []
    for part in parts:
        following = record.DETAIL.search(part)
        end = following.start() if following else len(part)
        names += _names(part[:end])
        kept.append(part[end:])
    return "\n".join(kept).strip(), names


def _names(value: str) -> list[str]:
    """Labels such as "Q1 and Q2", or else one question's words or one path."""
    value = markdown.plain(value).strip().rstrip(".。;")
    return re.findall(r"[A-Za-z]{1,2}\d+", value) if LABELS.fullmatch(value) else [value]
