"""One hook call, whatever the host: read its payload, run the script's handler, answer, exit 0."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from parley import Refusal, places
from parley.hosts.dialects import NOTES_WAIT_FOR_PROMPT, POST_COMPACTION, PROJECT_VARIABLES, REPLIES, SESSION_VARIABLES
from parley.hosts.hooklog import log

if TYPE_CHECKING:
    import argparse

MOST_CHARACTERS = 5900


class Call(NamedTuple):
    host: str
    event: str  # stop, session-start, prompt, pre-compact, after-tool or session-end
    session: str  # Safe in a file name; empty if the host gives none.
    projects: list[Path]  # Never empty. The first is the session's own.
    transcript: Path | None
    aborted: bool
    continued: bool  # This turn was started by a hook's own message.
    payload: dict[str, Any]

    @property
    def prompt(self) -> str:
        return _first_text(self.payload, "prompt")

    @property
    def agent(self) -> str:
        """A subagent's id. Empty in the session's own conversation."""
        is_clines_own = self.payload.get("parent_agent_id", "") is None  # Cline gives every agent an id.
        return "" if is_clines_own else _first_text(self.payload, "agent_id")

    @property
    def paths(self) -> list[Path]:
        """The files that the tool call read or edited."""
        from parley.hosts import tool_paths

        return tool_paths.of_payload(self.payload, Path(_first_text(self.payload, "cwd") or self.projects[0]))


class Message(NamedTuple):
    text: str
    soft: bool = False  # At the end of a turn: use the host's gentler way, if it has one.


def add_option(parser: argparse.ArgumentParser) -> None:
    """`--hook EVENT HOST`, with the payload on stdin. Only hooks/ can pass it, since the launcher refuses it."""
    from argparse import SUPPRESS

    parser.add_argument("--hook", nargs=2, help=SUPPRESS)


def current_session() -> str:
    """The session id that the host gives the model's shell, if any."""
    return places.session_name(next(filter(None, map(os.environ.get, SESSION_VARIABLES)), ""))


def add_session_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session", default=current_session(), help="the id after CPM_SESSION_ID:")


def takes_notes_now(call: Call) -> bool:
    """Whether waiting notes should go out with the end-of-turn check, because no prompt may come in time."""
    return call.event == "after-tool" or call.host not in NOTES_WAIT_FOR_PROMPT


def _first_text(payload: dict[str, Any], *names: str) -> str:
    return next((value for name in names if isinstance(value := payload.get(name), str) and value), "")


def _projects(payload: dict[str, Any]) -> list[Path]:
    roots = payload.get("workspace_roots") or payload.get("workspaceRoots")
    starts = [*(roots if isinstance(roots, list) else []), *map(os.environ.get, PROJECT_VARIABLES), payload.get("cwd")]
    found = [places.project(Path(start)) for start in starts if isinstance(start, str) and os.path.isdir(start)]
    return list(dict.fromkeys(found)) or [places.project()]


def _read_call(event: str, host: str) -> Call:
    try:
        payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        payload = None
    payload = payload if isinstance(payload, dict) else {}
    if payload.get("hook_event_name") == POST_COMPACTION:
        payload["source"] = "compact"
    transcript = _first_text(payload, "transcript_path", "transcriptPath")
    return Call(
        host="cursor" if "cursor_version" in payload else host,  # Cursor also runs Claude Code's hooks.
        event=event,
        session=places.session_name(_first_text(payload, "conversation_id", "session_id", "sessionId", "taskId")),
        projects=_projects(payload),
        transcript=Path(transcript) if os.path.isfile(transcript) else None,
        aborted=payload.get("status", "completed") != "completed",
        continued=bool(payload.get("stop_hook_active") or payload.get("loop_count")),
        payload=payload,
    )


def _answer(call: Call, message: Message) -> None:
    text = message.text
    if len(text) > MOST_CHARACTERS:
        text = text[: MOST_CHARACTERS - 20] + "\n[cut to fit]"
    reply = REPLIES.get(call.host, {}).get("stop-softly" if call.event == "stop" and message.soft else call.event)
    if reply and call.payload.get("hook_event_name") != POST_COMPACTION:
        print(json.dumps(reply(text)))
        if call.event == "session-start":  # A session resumed after a compaction must not get its state twice.
            from parley.hosts import inbox

            inbox.withdraw(call.session, call.event)
    else:
        from parley.hosts import inbox

        inbox.post(call.session, call.event, text)


def serve(hook: list[str], handler: Callable[[Call], Message | None]) -> int:
    """Run a handler for `--hook EVENT HOST`. Failures go to the log, where doctor finds them."""
    name = Path(sys.argv[0]).name.replace("-", "_")
    log("INFO", f"Hook Started: {name}")
    try:
        call = _read_call(*hook)
        message = handler(call)
        if message and message.text and not (call.event == "stop" and (call.aborted or call.continued)):
            _answer(call, message)
    except Exception as error:
        # Other exceptions may quote the payload, so only their kind is logged.
        log("ERROR", f"{name}: {error if isinstance(error, (Refusal, OSError)) else _describe(error)}")
        log("INFO", f"Hook Ended: {name} [FAILED]")
    else:
        log("INFO", f"Hook Ended: {name} [SUCCESS]")
    return 0


def _describe(error: Exception) -> str:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
