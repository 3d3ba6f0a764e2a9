"""Finding the transcripts that hosts keep, and whose they are. Only hosts that record tokens are here."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from parley import Refusal, files, places
from parley.hosts import session_database, table, transcripts
from parley.hosts.transcripts import TranscriptEntry

HEAD_LINES = 200
CLOSING_TOOLS = ("submit_and_exit", "complete_task")  # Cline and Gemini's subagents give their answer through these.


class Log(NamedTuple):
    """One conversation: a session's own, or that of one of its subagents."""

    host: str
    session: str
    subagent: bool
    folder: str  # Where the host ran; empty if unknown.
    created: str  # Sorts a session before its forks, which repeat its lines.
    changed: float
    path: Path
    read: Callable[[], Iterator[TranscriptEntry]]


def find(project: Path | None, warn: Callable[[str], None]) -> list[Log]:
    """The conversations held in a project's folder or below it, or anywhere, oldest first."""
    found: list[Log] = []
    for path in _files(project):
        try:
            found.append(at(path))
        except (Refusal, OSError) as error:
            warn(str(error))
    for host, name in (("opencode", "opencode"), ("kilocode", "kilo")):
        for path in Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", name).glob(f"{name}*.db"):
            try:
                found.extend(_in_database(host, path))
            except Refusal as error:
                warn(str(error))
    if project:
        # A subagent belongs to its session's project, wherever it ran.
        own = {log.session for log in found if log.folder and places.contains(project, Path(log.folder))}
        found = [log for log in found if log.session in own]
    for log in list(found):
        try:
            found.extend(subagents_within(log))
        except OSError as error:
            warn(str(error))
    return sorted(found, key=lambda log: (log.created, log.changed))


def at(path: Path) -> Log:
    """The conversation in one transcript file, whose first lines tell its host."""
    if b"\0" in files.read_bytes(path, 4):
        raise Refusal("it is not UTF-8 text", "name a transcript as its host wrote it", path=path)
    if path.suffix == ".json":
        return _cline(path)
    head = _head(path)
    if "payload" in head:
        return _codex(path, head)
    if "data" in head and "." in str(head.get("type")):
        return _copilot(path, head)
    return _gemini(path, head) if "projectHash" in head else _claude(path, head)


def subagents_within(log: Log) -> list[Log]:
    """Copilot writes the lines of a session's subagents into the session's own file."""
    if log.host != "copilot":
        return []
    with open(log.path, "rb") as source:
        lines = (line for line in source if b'"agentId"' in line)
        conversations: dict[str, list[TranscriptEntry]] = {}
        for entry in transcripts.of_lines(lines):
            if entry.agent:
                conversations.setdefault(entry.agent, []).append(entry)
    return [log._replace(subagent=True, read=each.__iter__) for each in conversations.values()]


def _files(project: Path | None) -> Iterator[Path]:
    # Claude Code names a folder after its path, with dashes for the punctuation, and cuts a long name.
    start = _letters(str(project or ""))[:60]
    for folder in table.home("claude-code").glob("projects/*"):
        if _letters(folder.name).startswith(start):
            yield from folder.glob("*.jsonl")
            yield from folder.glob("*/subagents/**/agent-*.jsonl")
    yield from table.home("codex").glob("sessions/*/*/*/rollout-*.jsonl")
    yield from table.home("codex").glob("archived_sessions/rollout-*.jsonl")
    yield from table.home("gemini").glob("tmp/*/chats/**/*.jsonl")
    yield from table.home("cline").glob("data/sessions/*/*.messages.json")
    yield from table.home("copilot").glob("session-state/*/events.jsonl")


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _head(path: Path) -> dict[str, Any]:
    """The first value of each field in the opening lines, up to the one that says where the host ran."""
    head: dict[str, Any] = {}
    with open(path, "rb") as source:
        for line in islice(source, HEAD_LINES):
            with suppress(ValueError, TypeError, RecursionError):
                head = {**json.loads(line.decode("utf-8-sig", errors="replace")), **head}
            if head.keys() & {"cwd", "payload", "projectHash"} or head.get("type") == "session.start":
                break
    return head


def _log(host: str, path: Path, session: object, subagent: object, folder: object, created: object) -> Log:
    read = partial(transcripts.stream, path)
    name, changed = str(session or path.stem), path.stat().st_mtime
    return Log(host, name, bool(subagent), str(folder or ""), str(created or ""), changed, path, read)


def _claude(path: Path, head: dict[str, Any]) -> Log:
    # A fork's first lines may still carry the id of the session that they came from.
    session = path.stem if re.fullmatch(r"[0-9a-f-]{36}", path.stem) else head.get("sessionId")
    return _log("claude-code", path, session, head.get("isSidechain"), head.get("cwd"), head.get("timestamp"))


def _codex(path: Path, head: dict[str, Any]) -> Log:
    meta = head["payload"] if isinstance(head["payload"], dict) else {}
    parent = meta.get("parent_thread_id")
    session = meta.get("session_id") or parent or meta.get("id")
    return _log("codex", path, session, parent, meta.get("cwd"), head.get("timestamp"))


def _gemini(path: Path, head: dict[str, Any]) -> Log:
    subagent = head.get("kind") == "subagent"
    chats = next((folder for folder in path.parents if folder.name == "chats"), path.parent)
    mark = chats.parent / ".project_root"
    folder = files.read_text(mark).strip() if mark.is_file() else ""
    session = path.parent.name if subagent else head.get("sessionId")
    return _log("gemini", path, session, subagent, folder, head.get("startTime"))


def _copilot(path: Path, head: dict[str, Any]) -> Log:
    def read() -> Iterator[TranscriptEntry]:
        return (entry for entry in transcripts.stream(path) if not entry.agent)

    start = head["data"] if isinstance(head["data"], dict) else {}
    context = start.get("context")
    folder = context.get("cwd") if isinstance(context, dict) else ""
    session = start.get("sessionId") or path.absolute().parent.name
    return _log("copilot", path, session, False, folder, head.get("timestamp"))._replace(read=read)


def _cline(path: Path) -> Log:
    manifest = path.with_name(f"{path.parent.name}.json")
    if not manifest.is_file() or not isinstance(about := files.read_json(manifest), dict):
        return _log("cline", path, path.stem.removesuffix(".messages"), False, "", "")
    subagent = path.name != f"{manifest.stem}.messages.json"
    return _log("cline", path, manifest.stem, subagent, about.get("cwd"), about.get("started_at"))


def _in_database(host: str, path: Path) -> Iterator[Log]:
    def read(session: str) -> Iterator[TranscriptEntry]:
        return transcripts.of_records(session_database.messages(path, session))

    for row in session_database.sessions(path):
        yield Log(host, row.root, row.id != row.root, row.folder, row.created, row.changed, path, partial(read, row.id))
