"""A conversation as turns: each a prompt with the model calls and tool runs that followed it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from parley.hosts.history import CLOSING_TOOLS
from parley.hosts.transcripts import ASSISTANT, TOOL_CALL, TOOL_RESULT, USAGE, USER, TranscriptEntry, Usage

UNIQUE_LENGTH = 20
MOST_CHARACTERS = 8000  # Of one text. One more is kept, to show that it was cut.


@dataclass
class Step:
    """A model call or a tool run. Its key is the same in every transcript that repeats it."""

    key: str
    name: str  # The model or the tool.
    start: float
    end: float
    usage: Usage = Usage()  # noqa: RUF009 (a tuple)
    input: str = ""
    output: str = ""
    failed: bool = False
    open: bool = False  # More of it may yet be written.


@dataclass
class Turn:
    key: str
    start: float
    end: float
    prompt: str = ""
    answer: str = ""
    calls: list[Step] = field(default_factory=list)
    tools: list[Step] = field(default_factory=list)
    over: bool = False  # It ends with an answer, or another prompt follows.
    council: str = ""
    seat: str = ""


def seconds(stamp: str) -> float:
    """An ISO time in seconds since 1970; 0 if it is none."""
    with suppress(ValueError, OverflowError, OSError):
        return max(0, datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp())
    return 0


def total(usages: Iterable[Usage]) -> Usage:
    return Usage(*map(sum, zip(*usages)))


def split(entries: Iterable[TranscriptEntry]) -> Iterator[Turn]:
    """The turns in which a model or a tool ran."""
    builder: _Builder | None = None
    now = 0.0
    for entry in entries:
        now = seconds(entry.time) or now
        if builder is None or (entry.kind == USER and (builder.has_work() or now != builder.turn.start)):
            if builder and builder.has_work():
                yield builder.finish(followed=True)
            builder = _Builder(Turn(_key(entry), now, now))
        builder.add(entry, now)
    if builder and builder.has_work():
        yield builder.finish(followed=False)


def _cut(text: str) -> str:
    return text[: MOST_CHARACTERS + 1]


def _key(entry: TranscriptEntry) -> str:
    # Local model servers hand out short ids, which recur.
    return entry.id if len(entry.id) >= UNIQUE_LENGTH else f"{entry.id}@{entry.time}"


class _Builder:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self._ready = [turn.start]  # The times at which a model call may have begun.
        self._replies: list[tuple[float, str]] = []
        self._running: dict[str, Step] = {}
        self._answered = False

    def has_work(self) -> bool:
        return bool(self.turn.calls or self.turn.tools or self._replies)

    def add(self, entry: TranscriptEntry, now: float) -> None:
        turn = self.turn
        if entry.kind == USER:
            turn.prompt = f"{turn.prompt}\n{_cut(entry.text)}".strip()
        elif entry.kind == ASSISTANT:
            turn.answer, turn.end = _cut(entry.text), max(turn.end, now)
            self._replies.append((now, turn.answer))
        elif entry.kind == USAGE and any(entry.usage):  # A host's own notices count no tokens.
            start = next((time for time in reversed(self._ready) if time <= now), now)
            turn.calls.append(Step(_key(entry), entry.model, start, now, entry.usage, open=entry.partial))
            self._ready.append(now)
        elif entry.kind == TOOL_CALL:
            arguments = _cut(json.dumps(entry.arguments, ensure_ascii=False))
            turn.tools.append(Step(_key(entry), entry.tool, now, now, input=arguments, open=True))
            self._running[entry.id] = turn.tools[-1]
        elif entry.kind == TOOL_RESULT and (tool := self._running.pop(entry.id, None)):
            tool.end, tool.failed, tool.open = max(tool.start, now), entry.failed, False
            tool.output = _cut(entry.text)
            self._ready.append(now)
        if entry.kind != USAGE:
            self._answered = entry.kind == ASSISTANT or (entry.tool in CLOSING_TOOLS and not entry.failed)

    def finish(self, followed: bool) -> Turn:
        turn, replies = self.turn, self._replies[::-1]
        for call in turn.calls:
            while replies and replies[-1][0] <= call.end:
                call.output = f"{call.output}\n{replies.pop()[1]}".strip()
        for call in turn.calls[:-1]:
            call.open = False
        steps = turn.calls + turn.tools
        turn.start = min([turn.start, *(step.start for step in steps)])
        turn.end = max([turn.end, *(step.end for step in steps)])
        turn.over = followed or (self._answered and not any(step.open for step in steps))
        return turn
