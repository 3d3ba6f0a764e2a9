"""The calls that a host may make unasked: bookkeeping scripts, and edits of Parley's records.

Each rule names one script, since approving all of `parley` would be a blank cheque.
Codex gets none: a command that its rules allow runs outside the sandbox.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from parley import places, scripts
from parley.hosts import registration
from parley.hosts.prompts import Units
from parley.hosts.registration import SettingsEntry
from parley.hosts.table import Site

ALLOW = ["permissions", "allow"]
RECORDS = (
    ".discuss/**",
    ".council/**",
    ".parley/drafts/**",
    "memory/HANDOVER-*",
    *(f"docs/{folder}/**" for folder in ("plans", "discussions", "specifications", "epics")),
)
# Not all of ~/.parley: its settings and the backups of a host's may hold keys, and its state holds sealed answers.
READABLE = ("app", "agents", "commands", "skills", "workspaces", "state/handovers")
PROMPTS_PLUGIN = places.CODE / "hooks/bridges/opencode-allow.js"
POLICY = """# Written by Parley's installer; --no-allow-rules removes it.

[[rule]]
toolName = "run_shell_command"
commandPrefix = {commands}
decision = "allow"
priority = 10
modes = ["default", "autoEdit"]
"""


class RuleFile(NamedTuple):
    """A host's settings file for permissions, apart from the one for its hooks."""

    path: Path
    required: dict[str, Any]  # What the host wants in a file that has no settings yet.
    entries: list[SettingsEntry]


def _names() -> list[str]:
    return [script.name for script in scripts.catalogue() if script.bookkeeping]


def _commands() -> list[str]:
    return [f"{places.COMMAND} {name}" for name in _names()]


def entries(site: Site, skills: list[str]) -> list[SettingsEntry]:
    """The rules that go in the same file as the hooks."""
    if site.host.name == "windsurf" and not site.project:  # A project's file holds only hooks.
        return [SettingsEntry(ALLOW, f"Exec({line})") for line in _commands()]
    if site.host.name != "claude-code":
        return []
    rules = [f"Bash({line} *)" for line in _commands()]
    rules += [f"Read(~/.parley/{folder}/**)" for folder in READABLE]
    rules += [f"Edit({pattern})" for pattern in RECORDS]
    if not site.project:  # These skills' reference files lie outside the project.
        rules += [f"Read(/{site.root}/skills/{name}/**)" for name in skills]
    return [SettingsEntry(ALLOW, rule.replace(f"(/{Path.home()}/", "(~/")) for rule in rules]


def _cursor_cli_folder(site: Site) -> Path:
    moved, config_home = os.environ.get("CURSOR_CONFIG_DIR"), os.environ.get("XDG_CONFIG_HOME")
    if not moved and config_home and sys.platform != "darwin":
        moved = f"{config_home}/cursor"
    return Path(os.path.abspath(os.path.expanduser(moved))) if moved else site.root


def rule_file(site: Site) -> RuleFile | None:
    """For Cursor's CLI. The editor's `terminalAllowlist` would replace the user's own list, and a project's may."""
    if site.host.name != "cursor" or site.project:
        return None
    required = {"version": 1, "editor": {"vimMode": False}, "permissions": {"allow": [], "deny": []}}
    rules = [f"Shell({places.COMMAND}:{name}{arguments})" for name in _names() for arguments in ("", " *")]
    path = _cursor_cli_folder(site) / "cli-config.json"
    return RuleFile(path, required, [SettingsEntry(ALLOW, rule) for rule in rules])


def _gemini_policy() -> bytes:
    """A command in Gemini's `tools.allowed` setting would forbid every other command.

    Edits are left to its approval mode, since a policy matches a path as text and cannot tell where it leads.
    """
    return POLICY.format(commands=json.dumps(_commands(), indent=2)).encode()


def files(site: Site) -> Units:
    """The rules that are files of Parley's own."""
    if site.host.name == "gemini" and not site.project:
        path, content = site.root / "policies/parley.toml", _gemini_policy()
    elif site.host.name == "copilot":  # Its patterns cannot tell one script from another.
        path, content = site.root / "hooks/parley-allow.json", registration.approval_hook(site)
    elif site.host.name in ("opencode", "kilocode"):  # A plugin, since Kilo rewrites a settings file that it finds.
        path, content = site.root / "plugins/parley-allow.js", PROMPTS_PLUGIN.read_bytes()
    else:
        return {}
    return {path: {path: content}}
