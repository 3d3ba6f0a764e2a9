"""What each host's CLI prints while it works: JSON lines, read into one outcome."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from parley.hosts.transcript_lines import usage_with_cache

USAGE = ("input", "output", "cache_read", "cache_write")  # Input leaves out what the cache counts.
CLAUDE_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
CURSOR_USAGE = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
Event = dict[str, Any]


class Outcome:
    def __init__(self) -> None:
        self.text = ""  # The last message. It is an answer only if the host finished without an error.
        self.finished = False
        self.error = ""
        self.warning = ""  # The latest trouble that the host was trying to get past.
        self.activity = ""  # The latest thing said or done.
        self.model = ""
        self.session = ""
        self.usage = dict.fromkeys(USAGE, 0)
        self.counted: set[str] = set()  # Messages whose tokens are in the usage.

    def say(self, text: str) -> None:
        self.text = self.activity = str(text)
        self.warning = ""

    def use(self, tool: str, given: object) -> None:
        self.text, self.warning, self.activity = "", "", f"{tool} {json.dumps(given, ensure_ascii=False)}"

    def count(self, *tokens: int | None, total: bool = False) -> None:
        """Add tokens, or with `total` replace the count so far."""
        if total:
            self.usage = dict.fromkeys(USAGE, 0)
        for name, number in zip(USAGE, tokens):
            self.usage[name] += int(number or 0)


def read(output: str, reader: Callable[[Event, Outcome], None]) -> Outcome:
    outcome = Outcome()
    for line in output.split("\n"):
        # Hosts mix in plain lines, and events of shapes that do not matter here.
        with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            reader(json.loads(line), outcome)
    for name in ("error", "warning", "model", "session"):  # A host may give null, or an object.
        setattr(outcome, name, str(getattr(outcome, name) or ""))
    return outcome


def claude_like(event: Event, outcome: Outcome) -> None:
    kind = event["type"]
    if event.get("subtype") == "init":
        outcome.model, outcome.session = event.get("model", ""), event.get("session_id", "")
    elif event.get("subtype") == "api_retry":
        outcome.warning = f"{event.get('error')} (status {event.get('error_status')})"
    elif kind == "assistant":
        message = event["message"]
        if message.get("id") not in outcome.counted:  # A message comes once for each of its blocks.
            outcome.counted.add(message.get("id"))
            outcome.count(*map(message.get("usage", {}).get, CLAUDE_USAGE))
        for block in message["content"]:
            if block["type"] == "text":
                outcome.say(block["text"])
            elif block["type"] == "tool_use":
                outcome.use(block["name"], block["input"])
    elif kind == "result":
        outcome.finished, outcome.text = True, str(event.get("result") or "")
        if event.get("is_error") or event.get("subtype", "success") != "success":
            status = f" (status {event['api_error_status']})" if event.get("api_error_status") else ""
            outcome.error = (outcome.text or str(event.get("errors") or event.get("subtype"))) + status
        usage = event.get("usage") or {}
        outcome.count(
            *(usage.get(name) or usage.get(other) for name, other in zip(CLAUDE_USAGE, CURSOR_USAGE)), total=True
        )


def cursor(event: Event, outcome: Outcome) -> None:
    """Its result runs all its messages together, so the answer is the last message."""
    last_message = outcome.text
    if event["type"] == "assistant":
        outcome.say("".join(block["text"] for block in event["message"]["content"] if block["type"] == "text"))
    elif event["type"] == "tool_call":
        [(tool, call), *_] = event["tool_call"].items()
        outcome.use(tool, call.get("args"))
    else:
        claude_like(event, outcome)
        if outcome.finished and outcome.activity:
            outcome.text = last_message


def copilot(event: Event, outcome: Outcome) -> None:
    kind, data = event.get("type"), event.get("data", {})
    if "modelMetrics" in event:  # The usage file, which headless.run adds to the output.
        for model in event["modelMetrics"].values():
            outcome.count(*usage_with_cache(model["usage"]))
    elif kind == "assistant.message":
        outcome.say(data["content"] or "")
        outcome.model, outcome.error = data.get("model", ""), ""
    elif kind == "tool.execution_start":
        outcome.use(data["toolName"], data.get("arguments"))
    elif kind == "model.call_failure":
        outcome.warning = f"{data.get('errorMessage')} (status {data.get('statusCode')})"
    elif kind == "session.error":
        status = f" (status {data['statusCode']})" if data.get("statusCode") else ""
        outcome.error = f"{data['message']}{status}"
    elif kind == "result":
        outcome.finished, outcome.session = True, event.get("sessionId", "")


def codex(event: Event, outcome: Outcome) -> None:
    kind, item = event["type"], event.get("item", {})
    if kind == "thread.started":
        outcome.session = event["thread_id"]
    elif kind == "item.completed" and item["type"] == "agent_message":
        outcome.say(item["text"])
    elif kind == "item.started" and item["type"] == "command_execution":
        outcome.use("shell", item["command"])
    elif kind == "error":
        outcome.warning = event["message"]
    elif kind == "turn.failed":
        outcome.error = event["error"]["message"]
    elif kind == "turn.completed":
        outcome.finished, usage = True, event["usage"]
        cached, stored = usage.get("cached_input_tokens", 0), usage.get("cache_write_input_tokens", 0)
        outcome.count(max(0, usage["input_tokens"] - cached - stored), usage["output_tokens"], cached, stored)


def gemini(event: Event, outcome: Outcome) -> None:
    kind = event["type"]
    if kind == "init":
        outcome.model, outcome.session = event.get("model", ""), event.get("session_id", "")
    elif kind == "message" and event["role"] == "assistant":
        outcome.say(outcome.text + event["content"])
    elif kind == "tool_use":
        outcome.use(event["tool_name"], event["parameters"])
    elif kind == "error":
        outcome.warning = event["message"]
        outcome.error = event["message"] if event.get("severity") == "error" else outcome.error
    elif kind == "result":
        outcome.finished = True
        if event["status"] != "success":
            outcome.error = event.get("error", {}).get("message") or outcome.error or event["status"]
        stats = event["stats"]
        cached = stats.get("cached", 0)
        output = max(stats["output_tokens"], stats.get("total_tokens", 0) - stats["input_tokens"])  # With thoughts.
        outcome.count(stats["input_tokens"] - cached, output, cached)


def opencode(event: Event, outcome: Outcome) -> None:
    kind, part = event["type"], event.get("part", {})
    outcome.session = event.get("sessionID", outcome.session)
    if kind == "step_start":
        outcome.text, outcome.finished = "", False
    elif kind == "text":
        outcome.say(f"{outcome.text}\n\n{part['text']}".strip())
    elif kind == "tool_use":
        outcome.use(part["tool"], part["state"]["input"])
    elif kind == "error":
        data = event["error"].get("data", {})
        status = f" (status {data['statusCode']})" if "statusCode" in data else ""
        outcome.error = f"{event['error'].get('name')}: {data.get('message', '')}{status}"
    elif kind == "step_finish":
        outcome.finished, tokens = part.get("reason") != "tool-calls", part["tokens"]
        output = tokens["output"] + tokens.get("reasoning", 0)
        outcome.count(tokens["input"], output, tokens["cache"]["read"], tokens["cache"]["write"])


def cline(event: Event, outcome: Outcome) -> None:
    kind, inner = event["type"], event.get("event", {})
    if inner.get("type") == "content_start" and inner.get("contentType") == "tool":
        outcome.use(inner["toolName"], inner.get("input"))
    elif inner.get("type") == "content_end" and inner.get("contentType") == "text":
        outcome.say(inner["text"])
    elif inner.get("type") == "usage":
        outcome.count(inner["inputTokens"], inner["outputTokens"])
    elif kind == "error":
        outcome.warning = event["message"]
    elif kind == "run_result":
        outcome.finished, outcome.text = True, str(event.get("text") or "")
        if event["finishReason"] != "completed":
            outcome.error = outcome.text or outcome.warning or event["finishReason"]
        usage = event.get("aggregateUsage") or event["usage"]
        cached, stored = usage.get("cacheReadTokens", 0), usage.get("cacheWriteTokens", 0)
        outcome.count(max(0, usage["inputTokens"] - cached - stored), usage["outputTokens"], cached, stored, total=True)
        outcome.model = event["model"]["id"]
