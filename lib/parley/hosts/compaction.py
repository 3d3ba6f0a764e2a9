"""How each host tells of a compaction, and how the state gets back afterwards. See compaction.sh."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from parley import Refusal, files, places
from parley.hosts import transcripts
from parley.hosts.hook import Call

# No event follows their compactions, so the state waits in the inbox.
SILENT_AFTERWARDS = ("cursor", "gemini", "copilot", "windsurf")
# Their shells know the session id. Elsewhere a skill may have saved its state without one.
ID_IN_SHELL = ("claude-code", "codex", "copilot")
MOST_LINES = 500


def trigger(call: Call) -> str:
    """auto or manual; empty if there is no compaction to act on."""
    given = "manual" if call.payload.get("trigger") == "manual" else "auto"
    return _gemini_trigger(call, given) if call.host == "gemini" else given


def _gemini_trigger(call: Call, given: str) -> str:
    """PreCompress fires before every request, so a compaction is known only by its trace in the transcript.

    The transcript keeps the removed messages, so nothing is lost by acting afterwards.
    """
    stamp = places.data() / "state" / "compactions" / (call.session or "unknown")
    stamp.parent.mkdir(parents=True, exist_ok=True)
    with files.locked(stamp.parent, 5):
        handled, _, announced = files.read_text(stamp).partition("\n") if stamp.exists() else ("", "", "")
        traces = [entry.id for entry in conversation(call) if entry.kind == transcripts.COMPACTION]
        newest = traces[-1] if traces else handled
        files.prune(stamp.parent, "*", 30)
        files.write(stamp, f"{newest}\n{'manual' if given == 'manual' else ''}")
    return (announced or "auto") if newest != handled else ""


def has_happened(call: Call) -> bool:
    """Whether this session start follows a compaction."""
    return call.payload.get("source") == "compact"


def conversation(call: Call) -> list[transcripts.TranscriptEntry]:
    """The last conversation lines, from the transcript or from the messages that a bridge passed."""
    if isinstance(messages := call.payload.get("messages"), list):
        return list(transcripts.of_records(messages[-MOST_LINES:]))
    try:
        return recent(call.transcript) if call.transcript else []
    except OSError:
        return []


def recent(transcript: Path) -> list[transcripts.TranscriptEntry]:
    """A transcript's last lines. Copilot edits its to-dos in SQL, so their present state is added as one more call."""
    entries = transcripts.tail(transcript, MOST_LINES)
    database = transcript.with_name("session.db")
    if entries and database.is_file():
        from parley.hosts import session_database

        with suppress(Refusal):
            todos = [{"content": title} for title in session_database.todos(database)]
            entries.append(transcripts.TranscriptEntry(transcripts.TOOL_CALL, tool="todos", arguments={"todos": todos}))
    return entries
