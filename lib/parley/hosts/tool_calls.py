"""What a tool call did, whatever its host calls the tool and its arguments."""

from __future__ import annotations

import re
from typing import Any

from parley.hosts.tool_paths import PATCHED_FILE
from parley.hosts.transcript_lines import TranscriptEntry

WRITING_TOOL = r"(?i)write|edit|replace|patch|create|delete"
READING_TOOLS = ("read", "grep", "glob", "view")
READING_COMMANDS = ("cat", "head", "tail", "ls", "nl", "wc", "grep", "rg", "sed -n")
FINISHED = ("completed", "cancelled", "deleted")


def _first(values: dict[str, Any], *names: str) -> Any:
    return next(filter(None, map(values.get, names)), "")


def command(call: TranscriptEntry) -> str:
    """The shell command; empty for other tools."""
    value = _first(call.arguments, "command", "cmd")
    if several := call.arguments.get("commands"):
        return "; ".join(map(str, several)) if isinstance(several, list) else str(several)
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def only_reads(call: TranscriptEntry) -> bool:
    """True for a reading tool, and for one plain shell command that reads, which is how some hosts open files."""
    line = command(call)
    if line.startswith(tuple(f"{name} " for name in READING_COMMANDS)):
        return not any(sign in line for sign in ">|;&`(\n")
    return any(name in call.tool.lower() for name in READING_TOOLS)


def written_files(call: TranscriptEntry) -> list[str]:
    """The paths that an editing tool or a patch names, as the model spelled them."""
    texts = [value for value in call.arguments.values() if isinstance(value, str)]
    path = _first(call.arguments, "file_path", "filePath", "path", "notebook_path", "target_file")
    if path and isinstance(path, str):
        return [path] if re.search(WRITING_TOOL, call.tool) else []
    return [name.strip() for text in texts if "*** Begin Patch" in text for name in re.findall(PATCHED_FILE, text)]


def update_todos(todos: dict[str, str], call: TranscriptEntry, result: str) -> None:
    """Apply a call to the unfinished to-dos. Their keys are the host's ids, else their texts."""
    arguments, tool = call.arguments, call.tool.lower()
    items = arguments.get("todos", arguments.get("plan"))
    if isinstance(items, list):
        merges = "merge" in arguments  # Only then do ids last from one call to the next.
        if not arguments.get("merge"):
            todos.clear()
        for item in items:
            if isinstance(item, dict):
                text = str(_first(item, "content", "step", "description"))
                _set(todos, str(item.get("id", text)) if merges else text, text, item.get("status"))
    elif tool == "taskcreate":
        text, number = str(arguments.get("subject", "")), re.search(r"#(\w+)", result)
        _set(todos, number[1] if number else text, text, None)
    elif tool == "taskupdate":
        _set(todos, str(arguments.get("taskId")), str(arguments.get("subject", "")), arguments.get("status"))


def _set(todos: dict[str, str], key: str, text: str, status: object) -> None:
    if status in FINISHED:
        todos.pop(key, None)
    elif text:
        todos[key] = text
