"""How each host's CLI is started on one job. A launch only ever narrows what the user's own settings allow,
apart from the edits and the exact commands that the job names.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from parley import Refusal, files, places
from parley.hosts import cline_approvals, copilot_approvals, table

HOOKS = places.CODE / "hooks"
QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\([^()]*\)""")
# What the user allows in a chat, where they can watch, must not let an agent publish or discard work.
GUARDED = ("git push", "git reset", "git clean", "git stash", "git checkout", "git restore")
MOST_ARGUMENT_BYTES = 120_000  # Linux passes no single argument over 128 KB.


class Job(NamedTuple):
    prompt: str
    folder: Path | None = None  # None is an empty temporary folder.
    access: str = "none"  # none (no tools), read or write
    seconds: float = 600
    model: str = ""
    commands: tuple[str, ...] = ()  # What a writing agent may run.
    mailbox: str = ""  # The inbox whose notes should reach the agent while it works.


class Launch(NamedTuple):
    arguments: list[str]
    env: dict[str, str] = {}  # noqa: RUF012 (never changed)
    approve: Callable[[str, str], bool] | None = None  # Judges a tool and its input, for a host that asks.
    reads_stdin: bool = True
    usage_file: Path | None = None  # Where the host reports its tokens, if it does not print them.


def _option(flag: str, value: str) -> list[str]:
    return [f"{flag}={value}"] if value else []


def _steps(job: Job) -> list[str]:
    """The job's commands, whole and split at `&&` outside quotes, since hosts judge each part of a chain."""
    if job.access != "write":
        return []
    steps = []
    for command in job.commands:
        masked = QUOTED.sub(lambda quoted: "_" * len(quoted[0]), command)
        steps.append(command)
        start = 0
        for part in masked.split("&&"):
            steps.append(command[start : start + len(part)])
            start += len(part) + len("&&")
    return [step for step in dict.fromkeys(map(str.strip, steps)) if step]


def _guarded(job: Job) -> list[str]:
    return [start for start in GUARDED if not any(step.startswith(start) for step in _steps(job))]


def claude_code(job: Job, scratch: Path) -> Launch:
    tools = {"none": "", "read": "Read,Grep,Glob", "write": "Read,Grep,Glob,Edit,Write"}
    if job.commands:
        tools["write"] += ",Bash"
    rules = ["Bash({})".format(re.sub(r"([()*\\])", r"\\\1", step)) for step in _steps(job)]
    denied = [f"Bash({start} *)" for start in _guarded(job)]
    settings: dict[str, Any] = {"permissions": {"allow": rules, "deny": denied}}
    if job.access == "none":
        settings["disableAllHooks"] = True
    elif job.mailbox:
        command = shlex.join([str(HOOKS / "broadcast"), "claude-code"])
        settings["hooks"] = {"PostToolUse": [{"hooks": [{"type": "command", "command": command}]}]}
    arguments = ["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--strict-mcp-config"]
    arguments += ["--tools", tools[job.access], "--settings", json.dumps(settings)]
    if job.access == "write":
        arguments += ["--permission-mode", "acceptEdits"]
    return Launch(arguments + _option("--model", job.model))


def codex(job: Job, scratch: Path) -> Launch:
    """Codex has no list of commands: its sandbox confines them all to the folder."""
    arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check"]
    arguments += ["--sandbox", "workspace-write" if job.access == "write" else "read-only"]
    if job.access == "none":
        arguments += ["--disable", "hooks", "--disable", "shell_tool"]
    return Launch([*arguments, *_option("--model", job.model), "-"])


def gemini(job: Job, scratch: Path) -> Launch:
    # Leaving plan mode would switch approvals off, so no job may enter it.
    denied = ["*"] if job.access == "none" else ["enter_plan_mode", "exit_plan_mode", "mcp_*"]
    if job.access == "read":
        denied += ["write_file", "replace", "save_memory"]
    if not _steps(job):
        denied += ["run_shell_command"]
    rules = [f'toolName = {json.dumps(denied)}\ndecision = "deny"\npriority = 999']
    shell = 'toolName = "run_shell_command"'
    for start in _guarded(job):
        rules.append(f'{shell}\ncommandPrefix = "{start}"\ndecision = "deny"\npriority = 999')
    for step in _steps(job):  # At the lowest priority, so that the user's own denials win.
        exactly = json.dumps(re.escape(json.dumps(step, ensure_ascii=False)[1:]), ensure_ascii=False)
        rules.append(f'{shell}\ncommandRegex = {exactly}\ndecision = "allow"\npriority = 0')
    files.write(scratch / "policies/parley.toml", "".join(f"[[rule]]\n{rule}\n" for rule in rules))
    arguments = ["--output-format", "stream-json", "--prompt", ""]
    arguments += ["--approval-mode", "auto_edit" if job.access == "write" else "default"]
    # Naming a policy folder drops the user's own, so it is named too.
    arguments += ["--policy", str(scratch / "policies"), "--policy", str(table.home("gemini") / "policies")]
    if not job.folder:  # The empty folder is Parley's own.
        arguments += ["--skip-trust"]
    return Launch(arguments + _option("--model", job.model))


def opencode(job: Job, scratch: Path, variable: str = "OPENCODE_CONFIG_CONTENT") -> Launch:
    denied = {"none": ["*"], "read": ["edit", "bash"], "write": []}[job.access]
    permission: dict[str, Any] = dict.fromkeys([*denied, "task", "*_*"], "deny")  # MCP tools are named server_tool.
    if job.access == "write":
        # A `*` cannot be escaped there, and would match anything. `?` matches one character.
        permission["bash"] = {"*": "deny", **{step.replace("*", "?"): "allow" for step in _steps(job)}}
    try:
        config = dict(json.loads(os.environ.get(variable) or "{}"))
    except (ValueError, TypeError):
        raise Refusal(f"${variable} is not a JSON object", "mend or unset it") from None
    config.setdefault("agent", {})["parley"] = {"mode": "primary", "permission": permission}
    if job.mailbox:
        config.setdefault("plugin", []).append((HOOKS / "bridges/broadcast.js").as_uri())
    arguments = ["run", "--format", "json", "--agent", "parley", "--title", "Parley agent"]
    arguments += ["--print-logs", "--log-level", "ERROR"]  # Only the log tells of a rate limit that it waits out.
    return Launch(arguments + _option("--model", job.model), {variable: json.dumps(config)})


def kilocode(job: Job, scratch: Path) -> Launch:
    return opencode(job, scratch, "KILO_CONFIG_CONTENT")


def cline(job: Job, scratch: Path) -> Launch:
    """Unattended, Cline approves every tool or none. At a terminal it asks, so Parley answers there."""
    if len(job.prompt.encode(errors="replace")) > MOST_ARGUMENT_BYTES:
        raise Refusal(
            f"cline takes at most {MOST_ARGUMENT_BYTES // 1000} KB of prompt", "shorten it or use another --host"
        )
    prompt = f"{job.prompt}\n\n{cline_approvals.ADVICE[job.access]}"
    arguments = ["--json", "--auto-approve", "false", *_option("--model", job.model), "--", prompt]
    # In Cline's shared daemon, a run would outlive its time limit.
    env = {"CLINE_SESSION_BACKEND_MODE": "local", "TERM": "dumb"}
    approve = partial(cline_approvals.is_allowed, job.access, job.folder or scratch, job.commands)
    return Launch(arguments, env, approve, reads_stdin=False)


def cursor(job: Job, scratch: Path) -> Launch:
    """From Cursor's documentation. Without --force, its own permission settings decide on edits and commands."""
    arguments = ["--print", "--output-format", "stream-json", *_option("--model", job.model)]
    if job.access != "write":
        arguments += ["--mode", "ask"]
    if not job.folder:
        arguments += ["--trust"]
    if len(job.prompt.encode(errors="replace")) > MOST_ARGUMENT_BYTES:
        return Launch(arguments)
    return Launch([*arguments, "--", job.prompt], reads_stdin=False)


def copilot(job: Job, scratch: Path) -> Launch:
    # An empty list would offer every tool, so "none" is the name of a tool that does not exist.
    tools = ["none"] if job.access == "none" else ["view", "grep", "rg", "glob"]
    arguments = ["--output-format", "json", "--no-ask-user", "--disable-builtin-mcps", *_option("--model", job.model)]
    hooks: dict[str, Any] = {}
    if job.access == "write":
        tools += ["create", "edit", "apply_patch"]
        arguments += ["--allow-tool=write", "--disallow-temp-dir"]  # The hooks below are kept there.
    else:
        arguments += ["--deny-tool=write"]
    if steps := _steps(job):
        tools += ["bash", "read_bash", "stop_bash"]
        judge = shlex.join([sys.executable, "-I", copilot_approvals.__file__, *steps])
        hooks["preToolUse"] = [{"type": "command", "matcher": "bash", "bash": judge}]
        arguments += [f"--deny-tool=shell({start})" for start in _guarded(job)]  # In case the hook gives no answer.
    else:
        arguments += ["--deny-tool=shell"]
    if job.mailbox and job.access != "none":
        hooks["postToolUse"] = [{"type": "command", "bash": shlex.join([str(HOOKS / "broadcast"), "copilot"])}]
    if hooks:
        files.write_json(scratch / "plugin/plugin.json", {"name": "parley-agent", "hooks": "hooks.json"})
        files.write_json(scratch / "plugin/hooks.json", {"version": 1, "hooks": hooks})
        arguments += ["--plugin-dir", str(scratch / "plugin")]
    usage_file = scratch / "usage.json"
    arguments += [f"--available-tools={','.join(tools)}", "--usage-output-file", str(usage_file)]
    return Launch(arguments, {"COPILOT_ALLOW_ALL": "false"}, usage_file=usage_file)
