"""Transcripts in Claude Code's format, and the hook calls around a compaction."""

import json
from itertools import count

KEY = "sk-ant-api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0" * 2
_ids = count(1)


def _line(role, content):
    return json.dumps({"type": role, "uuid": f"u{next(_ids)}", "message": {"role": role, "content": content}}) + "\n"


def user(text):
    return _line("user", text)


def assistant(text):
    return _line("assistant", [{"type": "text", "text": text}])


def tool(name, output="ok", failed=False, **arguments):
    call = f"call{next(_ids)}"
    use = _line("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
    return use + _line("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}])


def compact(box, *lines, host="claude-code", trigger="auto", **fields):
    """Fire the pre-compact hook on a transcript of these lines. Returns the handover it made, if any."""
    before = set(handovers(box))
    transcript = box.write("~/transcript.jsonl", "".join(lines))
    assert box.hook("pre-compact", host, transcript_path=str(transcript), trigger=trigger, **fields) is None
    return next(iter(set(handovers(box)) - before), None)


def handovers(box):
    return sorted(box.project.glob("memory/HANDOVER-*"), key=lambda path: path.stat().st_mtime_ns)


def heard(answer):
    """The text of a hook's answer that reaches the model."""
    answer = (answer or {}).get("hookSpecificOutput", answer or {})
    names = ("additionalContext", "additional_context", "followup_message", "reason", "text")
    return next(filter(None, map(answer.get, names)), "")


def start(box, source="compact", host="claude-code", **fields):
    return heard(box.hook("session-start", host, source=source, **fields))
