"""Reading any host's transcript: its end, its beginning, or all of it.

Hosts write a message again as it grows. Each entry comes once here, in its last form.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from parley.hosts.transcript_lines import (
    ASSISTANT,
    COMPACTION,
    TOOL_CALL,
    TOOL_RESULT,
    USAGE,
    USER,
    TranscriptEntry,
    Usage,
    entries,
)

__all__ = ["ASSISTANT", "COMPACTION", "TOOL_CALL", "TOOL_RESULT", "USAGE", "USER", "TranscriptEntry", "Usage"]

MEGABYTE = 1024 * 1024
LONGEST_LINE = MEGABYTE  # A longer one holds an image or a dump.
BLOCK = 128 * 1024
MESSAGE_START = r'\{\s*(?:"id":\s*"[^"]*",\s*)?"role":|\{\s*"info":'


def tail(path: Path, lines: int = 500, most_bytes: int = 3 * MEGABYTE) -> list[TranscriptEntry]:
    """The entries of the last conversation lines, oldest first. The file's size does not matter."""
    if path.suffix == ".json":
        records: Iterable[Any] = reversed(_document(path, -most_bytes))
    else:
        records = map(_parse, _lines_backwards(path, most_bytes))
    found: list[list[TranscriptEntry]] = []
    for record in records:
        # What a subagent changed is the session's work, but its prompt is not the user's request.
        if batch := [entry for entry in entries(record) if not (entry.agent and entry.kind in (USER, ASSISTANT))]:
            found.append(batch)
            if any(entry.kind != USAGE for entry in batch):
                lines -= 1
            if lines <= 0:
                break
    return list(_once(entry for batch in reversed(found) for entry in batch))


def opening_request(path: Path) -> str:
    """The first thing that the user asked for, if it is near the start of the file."""
    if path.suffix == ".json":
        records: Iterable[Any] = _document(path, MEGABYTE)
    else:
        with open(path, "rb") as source:
            records = map(_parse, source.read(MEGABYTE).split(b"\n"))
    found = (entry for record in records for entry in entries(record))
    requests = (entry.text for entry in found if entry.kind == USER and not entry.agent)
    return next((text for text in requests if not re.fullmatch(r"/\S+", text)), "")


def stream(path: Path) -> Iterator[TranscriptEntry]:
    """Every entry, oldest first."""
    if path.suffix == ".json":
        yield from of_records(_document(path, path.stat().st_size))
    else:
        with open(path, "rb") as source:
            yield from of_lines(source)


def of_lines(lines: Iterable[bytes]) -> Iterator[TranscriptEntry]:
    return of_records(map(_parse, lines))


def of_records(records: Iterable[Any]) -> Iterator[TranscriptEntry]:
    """The entries of messages that are parsed already, as a bridge may pass them."""
    return _once(entry for record in records for entry in entries(record))


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        return None  # The host may be writing this line right now.


def _lines_backwards(path: Path, most_bytes: int) -> Iterator[bytes]:
    """Lines that are too long are passed over, and do not use up most_bytes."""
    with open(path, "rb") as source:
        position = source.seek(0, os.SEEK_END)
        floor = max(0, position - 8 * most_bytes)
        unfinished, too_long = b"", False
        while position > floor:
            size = min(BLOCK, position - floor)
            position = source.seek(position - size)
            unfinished, *whole = (source.read(size) + unfinished).split(b"\n")
            if whole and too_long:
                whole, too_long = whole[:-1], False
            for line in reversed(whole):
                yield line
                most_bytes -= len(line) + 1
                if most_bytes <= 0:
                    return
            if too_long or len(unfinished) > LONGEST_LINE:
                unfinished, too_long = b"", True
        if position == 0:
            yield unfinished


def _document(path: Path, size: int) -> list[Any]:
    """The whole messages in the first bytes of a one-object transcript, or the last if size is negative."""
    with open(path, "rb") as source:
        source.seek(max(0, path.stat().st_size + size) if size < 0 else 0)
        text = source.read(abs(size)).decode(errors="replace")
    messages, end, decoder = [], 0, json.JSONDecoder()
    for start in re.finditer(MESSAGE_START, text):
        if start.start() >= end:
            with suppress(ValueError, RecursionError):
                message, end = decoder.raw_decode(text, start.start())
                messages.append(message)
    return messages


def _once(found: Iterable[TranscriptEntry], window: int = 200) -> Iterator[TranscriptEntry]:
    """Holds entries back for a while, so that a later form can take an earlier one's place."""
    held: dict[object, TranscriptEntry] = {}
    given: set[object] = set()
    tools: dict[str, str] = {}
    for count, entry in enumerate(found):
        if entry.kind == TOOL_CALL:
            tools[entry.id] = entry.tool
        elif entry.kind == TOOL_RESULT:
            entry = entry._replace(tool=tools.get(entry.id, ""))
        key = (entry.kind, entry.id or count)
        if key not in given:
            held[key] = entry
        if len(held) > window:
            oldest = next(iter(held))
            given.add(oldest)
            yield held.pop(oldest)
    yield from held.values()
