"""How each host is told about Parley's hooks."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from parley import Refusal, files, places
from parley.hosts import jsonc
from parley.hosts.prompts import Units
from parley.hosts.table import Hooks, Site

HOOKS = "~/.parley/app/hooks"
SECONDS = 30
BRIDGED_EVENTS = ("stop", "session-start", "prompt", "pre-compact", "after-tool")
CLINE_HOOK_FILES = {"TaskStart": "session-start", "PostToolUse": "after-tool"}


class SettingsEntry(NamedTuple):
    """An item of a list in a host's settings file."""

    keys: list[str]
    value: Any


class Call(NamedTuple):
    event: str
    dialect: str
    command: str
    edited: bool = False  # By the user, since the install.
    by_here_document: bool = False  # The payload is appended to the line, as Cursor's CLI may do.


def guarded_call(event: str, host: str, scope: str = "") -> str:
    """The same text on every machine and in every version: Codex asks for approval again when it changes.

    It succeeds when Parley is missing, since a failing stop hook makes some hosts loop.
    """
    return f"test -x {HOOKS}/{event} && exec {HOOKS}/{event} {f'{host} {scope}'.strip()} || true"


def command(event: str, site: Site) -> str:
    """A line that Cursor runs is one simple command, or an appended here-document would go to `true`."""
    line = guarded_call(event, site.host.name, _scope(site))
    return f"sh -c '{line}'" if site.host.hooks and site.host.hooks.run_by_cursor else line


def _scope(site: Site) -> str:
    return "project" if site.project else ""


def hook_entry(hooks: Hooks, event: str, line: str) -> dict[str, Any]:
    seconds = 3 if event == "session-end" else SECONDS  # Codex allows no more at the end.
    matcher = {"matcher": hooks.tools} if event == "after-tool" and hooks.tools else {}
    if hooks.shape == "cursor":
        return {"command": line, "timeout": seconds, **matcher, **({"loop_limit": 1} if event == "stop" else {})}
    if hooks.shape == "copilot":
        return {"type": "command", "bash": line, "timeoutSec": seconds, **matcher}
    timeout = seconds * 1000 if hooks.shape == "milliseconds" else seconds
    return {**matcher, "hooks": [{"type": "command", "command": line, "timeout": timeout}]}


def approval_hook(site: Site) -> bytes:
    """Copilot's hook file for approving bookkeeping. A failure would deny the call, so the line has no `exec`."""
    line = guarded_call("before-tool", site.host.name, _scope(site)).replace(" exec ", " ")
    entry = {"type": "command", "bash": line, "timeoutSec": SECONDS, "matcher": "bash"}
    return (json.dumps({"version": 1, "hooks": {"preToolUse": [entry]}}, indent=2) + "\n").encode()


def settings_file(site: Site) -> Path | None:
    if not site.host.hooks:
        return None
    return site.settings_root / (site.host.hooks.file if hooks_key(site) else "hooks.v1.json")


def hooks_key(site: Site) -> list[str]:
    """Where the events are in the settings file. Devin's project file holds nothing else."""
    return [] if site.host.name == "windsurf" and site.project else ["hooks"]


def _entries(site: Site, line_for: Callable[[str], str]) -> list[SettingsEntry]:
    hooks = site.host.hooks or Hooks({}, "")
    return [
        SettingsEntry([*hooks_key(site), name], hook_entry(hooks, event, line_for(event)))
        for name, event in hooks.events.items()
    ]


def hook_entries(site: Site) -> list[SettingsEntry]:
    return _entries(site, lambda event: command(event, site))


def earlier_entries(site: Site) -> list[SettingsEntry]:
    """As earlier versions wrote them. They are Parley's own, and not a user's edit."""
    return _entries(site, lambda event: guarded_call(event, site.host.name, _scope(site)))


def registered(site: Site, text: str) -> Iterator[tuple[list[str | int], str]]:
    """Every hook command in a settings file, whoever put it there, with the keys that lead to it."""

    def walk(value: object, keys: list[str | int]) -> Iterator[tuple[list[str | int], str]]:
        if isinstance(value, dict) and isinstance(line := value.get("command") or value.get("bash"), str):
            yield keys, line
        elif isinstance(value, (dict, list)):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(item, [*keys, key])

    return walk(jsonc.get(text, hooks_key(site)), [*hooks_key(site)])


def is_parleys(line: str) -> bool:
    return f"{HOOKS}/" in line


def check_settings(site: Site, text: str) -> None:
    """Refuse a settings file that the host would reject or ignore, and our hooks with it."""
    path, title, hooks = settings_file(site), site.host.title, site.host.hooks or Hooks({}, "")
    value = jsonc.load(text, path)
    if not isinstance(value, dict):
        raise Refusal("it does not hold a JSON object", "mend it or move it away", path=path)
    if hooks.comments is False and jsonc.has_comments(text):
        raise Refusal(f"it has comments, which make {title} ignore the file", "remove them", path=path)
    if not hooks.byte_order_mark and text.startswith("\ufeff"):
        problem = f"it starts with a byte-order mark, which {title} cannot parse"
        raise Refusal(problem, "save it as plain UTF-8", path=path)
    for key in value:
        if hooks.only_keys and key not in hooks.only_keys:
            raise Refusal(f"it has the key '{key}', which makes {title} reject the file", "remove it", path=path)


def _bridge(site: Site) -> bytes:
    """One file that imports nothing of ours, since hosts load every file in their plugin folder."""
    folder = places.CODE / "hooks" / "bridges"
    caller = files.read_text(folder / "call.js").replace("export ", "")
    caller = caller.replace('["HOST"]', json.dumps([site.host.name, _scope(site)]))
    bridge = files.read_text(folder / site.host.bridge)
    return re.sub(r'import .* from "./call.js"\n', lambda _: f"\n{caller}", bridge).encode()


def hook_files(site: Site) -> Units:
    """The bridge, and the hook files for Cline's editor extension, which loads no plugins."""
    contents = {site.root / "plugins" / "parley.js": _bridge(site)} if site.host.bridge else {}
    if site.host.name == "cline":
        folder = site.project / ".clinerules/hooks" if site.project else Path.home() / "Documents/Cline/Hooks"
        for name, event in CLINE_HOOK_FILES.items():
            contents[folder / name] = f"#!/bin/sh\n{guarded_call(event, 'cline-extension', _scope(site))}\n".encode()
    return {path: {path: content} for path, content in contents.items()}


def calls(site: Site, settings: str) -> Iterator[Call]:
    """Each way in which the host calls Parley. A project's edited hook is left out: it could run anything."""
    name, scope = site.host.name, _scope(site)
    if site.host.bridge:
        for event in BRIDGED_EVENTS:
            yield Call(event, name, guarded_call(event, name, scope))
    if name == "cline":
        for event in CLINE_HOOK_FILES.values():
            yield Call(event, "cline-extension", guarded_call(event, "cline-extension", scope))

    events = site.host.hooks.events if site.host.hooks else {}
    found = []
    for keys, line in registered(site, settings):
        event = next((events[str(key)] for key in keys if key in events), "")
        if event and is_parleys(line):
            is_intact = line in (command(event, site), guarded_call(event, name, scope))
            found.append(Call(event, name, line, edited=not is_intact))
    yield from (call for call in dict.fromkeys(found) if not (call.edited and site.project))
