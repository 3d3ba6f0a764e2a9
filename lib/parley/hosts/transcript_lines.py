"""One record of any host's transcript, as entries. The record's own shape tells its host."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

USER, ASSISTANT, TOOL_CALL, TOOL_RESULT = "user", "assistant", "tool call", "tool result"
USAGE, COMPACTION = "usage", "compaction"

# What hosts put into a user message although nobody typed it.
INJECTED = (
    r"<(system[-_]reminder|hook_context|hook_prompt|session_context|environment_context|environment_details|skill"
    r"|user_instructions|local-command-\w+|command-message|task-notification|state_snapshot|turn_aborted)\b"
    r".*?(?:</\1>|\Z)|\A(?:# AGENTS\.md instructions|\[Request interrupted|<summary><state_snapshot).*"
)
WRAPPER = r"</?(?:user_input|command-name|command-args)\b[^<>]*>"
EXIT_STATUS = r"(?im)^(?:process exited with code|exit code:?) (-?\d+)"
SHELL_FOOTER = r"\n?<shellId: [^<>\n]*>\Z"  # Copilot ends a command's output with it.


class Usage(NamedTuple):
    input: int = 0  # Without cached tokens.
    output: int = 0  # With reasoning tokens.
    cache_read: int = 0
    cache_write: int = 0


class TranscriptEntry(NamedTuple):
    kind: str
    id: str = ""  # A tool's call and its result share one. May be empty.
    time: str = ""  # ISO 8601, or empty.
    text: str = ""
    tool: str = ""
    arguments: dict[str, Any] = {}  # noqa: RUF012 (never changed)
    failed: bool = False
    model: str = ""
    usage: Usage = Usage()
    partial: bool = False  # The model was still answering, so the usage may yet grow.
    agent: str = ""  # A subagent's id, where its lines share the session's file.


def entries(record: Any) -> list[TranscriptEntry]:
    """Empty for a record that is not conversation, or whose shape is unknown."""
    try:
        if "payload" in record:
            return list(_codex(record))
        if "data" in record and "." in record.get("type", ""):
            return list(_copilot(record))
        if "parts" in record:
            return list(_opencode(record))
        if "$patch" in record or (record.get("type") in ("user", "gemini") and "message" not in record):
            return list(_gemini(record))
        return list(_blocks(record))
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError, RecursionError):
        return []


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        return _text([content.get(name) for name in ("text", "output", "result", "error")])
    return content if isinstance(content, str) else ""


def _time(stamp: Any) -> str:
    if isinstance(stamp, int):
        return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(stamp // 1000)) + f".{stamp % 1000:03}Z"
    return _text(stamp)


def _counts(values: dict[str, Any], *names: str) -> list[int]:
    return [int(values.get(name) or 0) for name in names]


def usage_with_cache(used: dict[str, Any]) -> Usage:
    """From Cline's and Copilot's counts, whose input includes the cached tokens."""
    total, output, read, write = _counts(used, "inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
    return Usage(max(0, total - read - write), output, read, write)


def _message(base: TranscriptEntry, role: str, text: str) -> Iterator[TranscriptEntry]:
    if role == USER and "<user_query>" in text:
        text = text.partition("<user_query>")[2].partition("</user_query>")[0]
    elif role == USER and text.lstrip().startswith(("<", "#", "[")):
        text = re.sub(WRAPPER, "", re.sub(INJECTED, "", text, flags=re.DOTALL))
    if role in (USER, ASSISTANT) and text.strip():
        yield base._replace(kind=role, text=text.strip())


def _call(base: TranscriptEntry, call_id: Any, tool: Any, arguments: Any) -> TranscriptEntry:
    arguments = arguments if isinstance(arguments, dict) else {"input": arguments}
    return base._replace(kind=TOOL_CALL, id=_text(call_id), tool=_text(tool), arguments=arguments)


def _result(base: TranscriptEntry, call_id: Any, text: str, failed: object) -> TranscriptEntry:
    return base._replace(kind=TOOL_RESULT, id=_text(call_id), text=text, failed=bool(failed))


def _exited_badly(text: str) -> bool:
    found = re.search(EXIT_STATUS, text[:300] + "\n" + text[-300:])
    return bool(found and found[1] != "0")


def _blocks(record: dict[str, Any]) -> Iterator[TranscriptEntry]:
    """Claude Code, Cursor and Cline: messages made of text, tool_use and tool_result blocks."""
    message, role = record.get("message", record), record.get("type") or record.get("role")
    base = TranscriptEntry(
        "", _text(record.get("uuid") or record.get("id")), _time(record.get("timestamp") or record.get("ts"))
    )
    if record.get("subtype") == "compact_boundary":
        yield base._replace(kind=COMPACTION)
    if role not in (USER, ASSISTANT) or record.get("isMeta") or record.get("isCompactSummary"):
        return
    base = base._replace(model=_text(message.get("model") or record.get("modelInfo", {}).get("id")))
    content = message["content"]
    for index, block in enumerate([{"type": "text", "text": content}] if isinstance(content, str) else content):
        if block["type"] == "text":
            yield from _message(base._replace(id=base.id and f"{base.id}:{index}"), role, block["text"])
        elif block["type"] == "tool_use":
            yield _call(base, block.get("id"), block["name"], block.get("input"))
        elif block["type"] == "tool_result":
            parts = block.get("content")
            failed = isinstance(parts, list) and any(isinstance(p, dict) and p.get("success") is False for p in parts)
            yield _result(base, block.get("tool_use_id"), _text(parts), failed or block.get("is_error"))
    if used := message.get("usage"):
        names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        usage, partial = Usage(*_counts(used, *names)), message.get("stop_reason", "") is None
        yield base._replace(kind=USAGE, id=_text(message.get("id")), usage=usage, partial=partial)
    elif used := record.get("metrics"):
        yield base._replace(kind=USAGE, usage=usage_with_cache(used))


def _gemini(record: dict[str, Any]) -> Iterator[TranscriptEntry]:
    if "$patch" in record:
        if removed := record["$patch"].get("removeIds"):
            yield TranscriptEntry(COMPACTION, _text(removed[0]))
        return
    base = TranscriptEntry("", _text(record["id"]), _time(record.get("timestamp")), model=_text(record.get("model")))
    yield from _message(base, USER if record["type"] == "user" else ASSISTANT, _text(record["content"]))
    for call in record.get("toolCalls", ()):
        yield _call(base, call["id"], call["name"], call.get("args"))
        if call.get("result"):
            text = _text([part.get("functionResponse", {}).get("response") for part in call["result"]])
            ended = base._replace(time=_time(call.get("timestamp")))
            yield _result(ended, call["id"], text, call.get("status") == "error" or _exited_badly(text))
    if used := record.get("tokens"):
        total, output, thoughts, read = _counts(used, "input", "output", "thoughts", "cached")
        yield base._replace(kind=USAGE, usage=Usage(max(0, total - read), output + thoughts, read))


def _codex(record: dict[str, Any]) -> Iterator[TranscriptEntry]:
    item = record["payload"]
    kind = item.get("type") if record["type"] == "response_item" else record["type"]
    base = TranscriptEntry("", _text(item.get("id") or item.get("response_id")), _time(record.get("timestamp")))
    if kind == "message" and not record.get("metadata", {}).get("compaction_output"):
        for index, part in enumerate(item["content"]):
            yield from _message(base._replace(id=base.id and f"{base.id}:{index}"), item["role"], _text(part))
    elif kind == "function_call":
        yield _call(base, item["call_id"], item["name"], json.loads(item["arguments"]))
    elif kind == "custom_tool_call":
        yield _call(base, item["call_id"], item["name"], item["input"])
    elif kind in ("function_call_output", "custom_tool_call_output"):
        yield _result(base, item["call_id"], _text(item["output"]), _exited_badly(_text(item["output"])))
    elif kind == "token_usage_record":
        names = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
        total, output, read, write = _counts(item["usage"], *names)
        usage = Usage(max(0, total - read - write), output, read, write)
        yield base._replace(kind=USAGE, model=_text(item.get("model")), usage=usage)
    elif kind == "compacted":
        yield base._replace(kind=COMPACTION)


def _copilot(record: dict[str, Any]) -> Iterator[TranscriptEntry]:
    kind, data = record["type"], record["data"]
    base = TranscriptEntry("", _text(record.get("id")), _time(record.get("timestamp")))
    base = base._replace(model=_text(data.get("model")), agent=_text(record.get("agentId")))
    if kind == "user.message":
        if base.agent or _was_typed(data):
            yield from _message(base, USER, _text(data["content"]))
    elif kind == "assistant.message":
        yield from _message(base, ASSISTANT, _text(data["content"]))
    elif kind == "tool.execution_start":
        yield _call(base, data["toolCallId"], data["toolName"], data.get("arguments"))
    elif kind == "tool.execution_complete":
        text = _text((data.get("result") or {}).get("content") or (data.get("error") or {}).get("message"))
        failed = not data["success"] or (data.get("shellExecution") or {}).get("exitCode")
        yield _result(base, data["toolCallId"], re.sub(SHELL_FOOTER, "", text), failed)
    elif kind == "session.usage_record":
        yield _copilot_usage(base, data["usage"])
    elif kind == "session.compaction_complete":
        if data.get("success"):
            yield base._replace(kind=COMPACTION)
        if used := data.get("compactionTokensUsed"):  # These calls get no usage record of their own.
            yield _copilot_usage(base, used)


def _was_typed(message: dict[str, Any]) -> bool:
    """Copilot also stores skills' texts, autopilot's nudges and a stop hook's answer as the user's messages."""
    if message.get("source") not in (None, "user") or message.get("isAutopilotContinuation"):
        return False
    return not (message.get("delivery") == "queued" and _text(message["content"]).startswith("Parley: "))


def _copilot_usage(base: TranscriptEntry, used: dict[str, Any]) -> TranscriptEntry:
    return base._replace(kind=USAGE, model=_text(used.get("model")), usage=usage_with_cache(used))


def _opencode(record: dict[str, Any]) -> Iterator[TranscriptEntry]:
    """OpenCode and Kilo: an item of the list that a plugin gets from client.session.messages()."""
    info = record["info"]
    times = info.get("time", {})
    base = TranscriptEntry("", _text(info["id"]), _time(times.get("completed") or times.get("created")))
    base = base._replace(model=_text(info.get("modelID")))
    for index, part in enumerate(record["parts"]):
        if part["type"] == "text" and not part.get("synthetic") and info.get("summary") is not True:
            yield from _message(base._replace(id=f"{base.id}:{index}"), info["role"], part["text"])
        elif part["type"] == "compaction":
            yield base._replace(kind=COMPACTION)
        elif part["type"] == "tool":
            state = part["state"]
            start, end = (_time(state.get("time", {}).get(edge)) or base.time for edge in ("start", "end"))
            yield _call(base._replace(time=start), part["callID"], part["tool"], state.get("input"))
            if state["status"] in ("completed", "error"):
                failed = state["status"] == "error" or state.get("metadata", {}).get("exit")
                yield _result(base._replace(time=end), part["callID"], _text(state), failed)
    if used := info.get("tokens"):
        fresh, output, reasoning = _counts(used, "input", "output", "reasoning")
        cached = _counts(used.get("cache", {}), "read", "write")
        yield base._replace(
            kind=USAGE, usage=Usage(fresh, output + reasoning, *cached), partial="completed" not in times
        )
