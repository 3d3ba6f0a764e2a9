"""How each host tells of a compaction, and how the state gets back afterwards. See compaction.sh."""

from __future__ import annotations

from parley import files, places
from parley.hosts import transcripts
from parley.hosts.hook import Call

# No event follows their compactions, so the state waits in the inbox.
SILENT_AFTERWARDS = ("cursor", "gemini", "copilot", "windsurf")
# Their shells know the session id. Elsewhere a skill may have saved its state without one.
ID_IN_SHELL = ("claude-code", "codex")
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
        return transcripts.tail(call.transcript, MOST_LINES) if call.transcript else []
    except OSError:
        return []
