"""The hosts: where each keeps its files, which hooks it has, and what works there."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from parley import Refusal


class Hooks(NamedTuple):
    """A JSON file in which a host lists its hooks."""

    events: dict[str, str]  # The host's name for an event, and the file in hooks/ that serves it.
    file: str  # Below the host's folder.
    shape: str = "nested"  # Of an entry; see registration.py.
    comments: bool | None = None  # Whether the host accepts them; None if that is not known.
    byte_order_mark: bool = True
    version: bool = False  # The file needs "version": 1.
    only_keys: tuple[str, ...] = ()  # If set, any other top-level key makes the host reject the file.
    tools: str = ""  # The matcher for tools that read or edit files. Empty where broadcasts follow every tool.
    run_by_cursor: bool = False  # Which may append the payload to a line as a here-document.


class Host(NamedTuple):
    name: str
    title: str
    programs: tuple[str, ...]
    homes: tuple[str, ...]  # Below HOME. Those that exist are used, else the first.
    folder: str  # In a project.
    commands: str  # The form that commands take; see prompts.py.
    agents: str  # The form that subagents take; empty if Parley cannot register any.
    reminder: str
    start_context: str
    after_compaction: str
    basis: str  # "run" on the real program, or only "documented".
    variable: tuple[str, str] = ("", "")  # The variable that moves the home, and the way from there.
    hooks: Hooks | None = None
    bridge: str = ""  # In hooks/bridges, for a host that has plugins instead of hooks.
    advice: str = ""  # What is left to do after an install.
    limits: str = ""


_TURN_EVENTS = {"Stop": "stop", "SessionStart": "session-start", "UserPromptSubmit": "prompt"}
_AFTER_TOOL = {"PostToolUse": "after-tool"}
_CLAUDE_EVENTS = {**_TURN_EVENTS, "PreCompact": "pre-compact", "SessionEnd": "session-end", **_AFTER_TOOL}
_GEMINI_EVENTS = {
    "AfterAgent": "stop",
    "SessionStart": "session-start",
    "BeforeAgent": "prompt",
    "AfterTool": "after-tool",
    "PreCompress": "pre-compact",
    "SessionEnd": "session-end",
}
# One event name that Cursor does not know can void its whole file.
_CURSOR_EVENTS = {
    "stop": "stop",
    "sessionStart": "session-start",
    "beforeSubmitPrompt": "prompt",
    "preCompact": "pre-compact",
    "postToolUse": "after-tool",
}
_COPILOT_EVENTS = {
    "agentStop": "stop",
    "sessionStart": "session-start",
    "userPromptSubmitted": "prompt",
    "preCompact": "pre-compact",
    "postToolUse": "after-tool",
}

# fmt: off
_ROWS = (
    Host(
        "claude-code", "Claude Code", ("claude",), (".claude",), ".claude", commands="claude", agents="claude",
        reminder="end of turn", start_context="at start", after_compaction="at once", basis="run",
        variable=("CLAUDE_CONFIG_DIR", ""),
        hooks=Hooks(
            _CLAUDE_EVENTS, "settings.json", comments=False, run_by_cursor=True,
            tools="Read|Edit|MultiEdit|Write|NotebookEdit|Bash",
        ),
    ),
    Host(
        "cursor", "Cursor", ("cursor", "cursor-agent"), (".cursor",), ".cursor", commands="skill", agents="plain",
        reminder="end of turn", start_context="at start", after_compaction="next prompt", basis="documented",
        hooks=Hooks(
            _CURSOR_EVENTS, "hooks.json", "cursor", version=True, run_by_cursor=True, tools="Read|Write|Delete|Shell",
        ),
        limits="Its CLI fires no prompt or end-of-turn hook under -p; the skill checks there.",
    ),
    Host(
        "cline", "Cline", ("cline",), (".cline",), ".cline", commands="workflow", agents="yml",
        reminder="end of turn", start_context="at start", after_compaction="at once", basis="run",
        variable=("CLINE_DIR", ""), bridge="cline.js",
        advice="In Cline's editor extension, switch hooks on in its settings.",
        limits="A one-shot run with --act ends before the reminder; the skill checks there. "
        "The editor extension was not run; it hears Parley after a tool call, and nothing of a compaction.",
    ),
    Host(
        "gemini", "Gemini CLI", ("gemini",), (".gemini",), ".gemini", commands="toml", agents="plain",
        reminder="end of turn", start_context="first prompt", after_compaction="next prompt", basis="run",
        variable=("GEMINI_CLI_HOME", ".gemini"),
        hooks=Hooks(_GEMINI_EVENTS, "settings.json", "milliseconds", comments=True, byte_order_mark=False),
    ),
    Host(
        "kilocode", "Kilo Code", ("kilo", "kilocode"), (".config/kilo",), ".kilo", commands="markdown",
        agents="opencode", reminder="end of turn", start_context="at start", after_compaction="at once", basis="run",
        variable=("XDG_CONFIG_HOME", "kilo"), bridge="opencode.js",
        limits="In a one-shot `kilo run` the reminder follows the tool call. The editor extension was not run.",
    ),
    Host(
        "opencode", "OpenCode", ("opencode",), (".config/opencode",), ".opencode", commands="markdown",
        agents="opencode", reminder="end of turn", start_context="at start", after_compaction="at once", basis="run",
        variable=("XDG_CONFIG_HOME", "opencode"), bridge="opencode.js",
        advice="OpenCode fetches its plugin library from npm once, so its next start may be slow.",
        limits="In a one-shot `opencode run` the reminder follows the tool call.",
    ),
    Host(
        "codex", "Codex CLI", ("codex",), (".codex",), ".codex", commands="skill", agents="toml",
        reminder="end of turn", start_context="at start", after_compaction="at once", basis="run",
        variable=("CODEX_HOME", ""),
        hooks=Hooks(
            _CLAUDE_EVENTS, "hooks.json",
            comments=False, byte_order_mark=False, only_keys=("hooks", "description"),
        ),
        advice="Start `codex` and approve Parley's hooks on its review screen; until then it skips them silently.",
        limits="Hooks run only once you have approved them. Commands are skills: type $council.",
    ),
    Host(
        "windsurf", "Windsurf", ("windsurf", "devin"), (".codeium/windsurf",), ".windsurf", commands="skill",
        agents="plain", reminder="end of turn", start_context="at start", after_compaction="next prompt",
        basis="documented",
        hooks=Hooks(
            {**_TURN_EVENTS, "PostCompaction": "session-start", **_AFTER_TOOL}, "config.json",
            tools="^(read|write|edit|apply_patch|exec)$",
        ),
        limits="The hooks serve Devin Local. In Cascade, whose hooks cannot speak, the skill checks each round.",
    ),
    Host(
        "roo", "Roo Code", ("roo",), (".roo",), ".roo", commands="appended", agents="",
        reminder="by the skill", start_context="by the skill", after_compaction="no", basis="documented",
    ),
    Host(
        "trae", "Trae", ("trae", "trae-cn"), (".trae", ".trae-cn"), ".trae", commands="appended", agents="",
        reminder="end of turn", start_context="at start", after_compaction="no", basis="documented",
        hooks=Hooks({**_TURN_EVENTS, **_AFTER_TOOL}, "hooks.json", version=True, tools="Read|Write|Edit|RunCommand"),
        advice="In Trae, switch the hooks on under Settings > Hooks. Global and project hooks each have a switch, "
        "and a project must also be trusted.",
    ),
    Host(
        "copilot", "Copilot CLI", ("copilot",), (".copilot",), ".github", commands="skill", agents="agent.md",
        reminder="end of turn", start_context="at start", after_compaction="next prompt", basis="run",
        variable=("COPILOT_HOME", ""),
        hooks=Hooks(
            _COPILOT_EVENTS, "hooks/parley.json", "copilot", version=True, tools="view|edit|create|apply_patch|bash",
        ),
    ),
)
# fmt: on
HOSTS = {host.name: host for host in _ROWS}
OTHER_NAMES = {"claude": "claude-code", "kilo": "kilocode", "gemini-cli": "gemini", "devin": "windsurf"}


class Site(NamedTuple):
    """One place to install: a host's folder, for the user or in a project."""

    host: Host
    root: Path
    project: Path | None

    @property
    def settings_root(self) -> Path:
        """The folder for hooks and subagents. Windsurf's newer agent, Devin Local, has its own."""
        if self.host.name != "windsurf":
            return self.root
        return self.project / ".devin" if self.project else Path.home() / ".config" / "devin"


def named(names: list[str]) -> list[Host]:
    """The hosts in a list such as ["cursor,codex", "roo"]."""
    words = [OTHER_NAMES.get(word, word) for word in re.findall(r"[^\s,]+", " ".join(names).lower())]
    for word in words:
        if word not in HOSTS and word != "all":
            raise Refusal(f"no host is named '{word}'", f"choose from {', '.join(HOSTS)}, or all")
    return list(_ROWS) if "all" in words else [HOSTS[word] for word in dict.fromkeys(words)]


def moved_home(host: Host) -> Path | None:
    variable, rest = host.variable
    value = os.environ.get(variable)
    return Path(os.path.abspath(os.path.expanduser(value))) / rest if value else None


def sites(host: Host, project: Path | None) -> list[Site]:
    if project:
        return [Site(host, project / host.folder, project)]
    moved = moved_home(host)
    roots = [moved] if moved else [Path.home() / folder for folder in host.homes]
    existing = [root for root in roots if root.is_dir()]
    return [Site(host, root, None) for root in existing or roots[:1]]


def home(name: str) -> Path:
    """The named host's folder for this user, wherever its variable has moved it."""
    return sites(HOSTS[name], None)[0].root


def find_program(name: str) -> str | None:
    """A host's program on the PATH.

    Cursor's is also called `agent`, as other programs are. That name counts only as a link to Cursor's own file.
    """
    found = shutil.which(name)
    if not found and name == "cursor-agent":
        links = (shutil.which("agent", path=folder) for folder in os.get_exec_path())
        found = next((link for link in links if link and name in Path(link).resolve().parts), None)
    return found


def detected(host: Host) -> bool:
    """Whether the host's program is on the PATH or its folder exists. Nothing is started."""
    folders = (folder for site in sites(host, None) for folder in (site.root, site.settings_root))
    return any(map(find_program, host.programs)) or any(folder.is_dir() for folder in folders)
