"""One prompt, run to its end by a host's own CLI."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from parley import Refusal, files, markdown, places, processes, settings
from parley.hosts import answers, cline_approvals, launches, table
from parley.hosts.answers import Outcome as Outcome
from parley.hosts.dialects import SESSION_VARIABLES
from parley.hosts.launches import Job as Job


class Cli(NamedTuple):
    program: str
    package: str  # How to install it.
    login: str
    launch: Callable[[Job, Path], launches.Launch]
    reader: Callable[[answers.Event, Outcome], None]


CLIS = {
    "claude-code": Cli(
        "claude",
        "npm package @anthropic-ai/claude-code",
        "claude auth login",
        launches.claude_code,
        answers.claude_like,
    ),
    "codex": Cli("codex", "npm package @openai/codex", "codex login", launches.codex, answers.codex),
    "gemini": Cli("gemini", "npm package @google/gemini-cli", "gemini", launches.gemini, answers.gemini),
    "opencode": Cli("opencode", "npm package opencode-ai", "opencode auth login", launches.opencode, answers.opencode),
    "kilocode": Cli("kilo", "npm package @kilocode/cli", "kilo auth login", launches.kilocode, answers.opencode),
    "cline": Cli("cline", "npm package cline", "cline auth", launches.cline, answers.cline),
    "cursor": Cli("cursor-agent", "Cursor CLI", "cursor-agent login", launches.cursor, answers.cursor),
    "copilot": Cli("copilot", "npm package @github/copilot", "copilot login", launches.copilot, answers.copilot),
}
SYMPTOMS = {
    "rate-limit": r"\b429\b|rate.?limit|too many requests|quota|usage limit|hit your .{0,20}limit|resource.?exhausted",
    "login": r"\b401\b|unauthori[sz]ed|authenticat|auth method|ProviderAuth|api.?key|\b(?:log|sign)(?:ged|ed)?.?in\b",
    "trust": r"trusted (?:directory|folder)|workspace trust",
}
# A host that Parley starts from inside another must not take that session for its own.
PARENT_VARIABLES = re.compile(
    r"CLAUDECODE|CLAUDE_CODE_(SESSION_\w+|ENTRYPOINT)|(CODEX|GEMINI)_(SESSION|THREAD)_ID|[A-Z]+_PROJECT_DIR"
    f"|{'|'.join(SESSION_VARIABLES)}"
)
OUTPUT, ERRORS = "output.jsonl", "errors.log"


class Failure(Refusal):
    """Its kind is missing, login, rate-limit, trust, time-limit or error."""

    def __init__(self, kind: str, problem: str, remedy: str = "") -> None:
        super().__init__(problem, remedy)
        self.kind = kind


def is_installed(host: str) -> bool:
    return host in CLIS and table.find_program(CLIS[host].program) is not None


def pick(name: str = "") -> str:
    """The host asked for, else the one in the settings, else the first whose CLI is on the PATH."""
    name = name.strip().lower() or settings.text("agents.host").strip().lower()
    host = next((host for host, cli in CLIS.items() if name in (host, cli.program)), None)
    if name and not host:
        raise Refusal(f"'{name}' cannot run agents", f"use one of {', '.join(CLIS)}")
    if host and not is_installed(host):
        cli = CLIS[host]
        remedy = f"install the {cli.package} or use another --host"
        raise Failure("missing", f"`{cli.program}` is not on the PATH", remedy)
    host = host or next(filter(is_installed, CLIS), None)
    if not host:
        programs = ", ".join(cli.program for cli in CLIS.values())
        raise Failure("missing", "no host's CLI is on the PATH", f"install one of {programs}")
    return host


def pick_several(wishes: str) -> list[tuple[str, str]]:
    """The hosts and models in a list such as "claude-code:opus,codex"."""
    return [(pick(host), model.strip()) for host, _, model in (each.partition(":") for each in wishes.split(","))]


def persona_model(host: str, model: str) -> str:
    """A persona's `model` is one of Claude's names, which mean nothing to the other hosts."""
    return model if host == "claude-code" and model != "inherit" else ""


def why_unreachable(host: str) -> str:
    """Why a broadcast cannot reach this host's agents while they work; empty if it can."""
    installed = {
        "gemini": table.home("gemini") / "settings.json",
        "codex": table.home("codex") / "hooks.json",
        "cline": Path.home() / "Documents/Cline/Hooks/PostToolUse",
    }
    if host in installed and "after-tool" not in _tail(installed[host]):
        return f"{host} needs Parley's hooks; run `parley install-platform {host}`"
    if host == "codex" and ":post_tool_use:" not in _tail(table.home("codex") / "config.toml"):
        return "codex skips hooks until you approve them; start `codex` and review Parley's hooks"
    return "cursor has no hook for it in a headless run" if host == "cursor" else ""


def _tail(path: Path, most: int = 16 * files.SIZE_LIMIT) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - most))
        return stream.read().decode(errors="replace")


def progress(host: str, logs: Path) -> Outcome:
    """What a run has printed so far."""
    return answers.read(_tail(logs / OUTPUT), CLIS[host].reader) if host in CLIS else Outcome()


def run(host: str, job: Job, logs: Path | None = None, started: Callable[[int], object] | None = None) -> Outcome:
    """The finished answer, or a Failure. `started` is told the host's process id.

    The host's output is kept in `logs`, whose name also marks every process of this run.
    """
    host = pick(host)
    with tempfile.TemporaryDirectory(prefix="parley-") as temporary:
        scratch = Path(temporary)
        logs, folder = logs or scratch, job.folder or scratch / "empty"
        (scratch / "empty").mkdir()
        launch = CLIS[host].launch(job, scratch)
        files.write(scratch / "prompt", job.prompt if launch.reads_stdin else "")
        env = {name: value for name, value in os.environ.items() if not PARENT_VARIABLES.fullmatch(name)}
        env.update(launch.env, PARLEY_CHILD="1", PARLEY_AGENT=job.mailbox, PWD=str(folder))

        with ExitStack() as stack:
            stdin = stack.enter_context(open(scratch / "prompt", "rb"))
            out, err = (stack.enter_context(open(logs / name, "wb", buffering=0)) for name in (OUTPUT, ERRORS))
            streams: dict[str, Any] = {"stdin": stdin, "stdout": out, "stderr": err}
            if launch.approve:
                streams["stdin"] = streams["stdout"] = stack.enter_context(
                    cline_approvals.terminal(launch.approve, out)
                )
            command = _command(host, launch)
            code = processes.run(command, folder, job.seconds, env=env, started=started, mark=logs.name, **streams)
        if launch.usage_file:
            with open(logs / OUTPUT, "a", encoding="utf-8") as output:  # As one more line, for progress() to read.
                print("\n" + _tail(launch.usage_file).replace("\n", ""), file=output)
        outcome = progress(host, logs)
        if code == 0 and outcome.finished and outcome.text.strip() and not outcome.error:
            return outcome
        raise _diagnose(host, job, code, outcome, _tail(logs / ERRORS, 20_000))


def _command(host: str, launch: launches.Launch) -> list[str]:
    """The user's own extra arguments go after a subcommand and before the rest."""
    setting = f"agents.arguments.{host.replace('-', '_')}"
    try:
        extra = shlex.split(settings.text(setting))
    except ValueError as error:
        problem = f"{setting} cannot be split ({error})"
        raise Refusal(problem, "mend its quotes", path=places.data() / "config.yaml") from None
    program = os.path.abspath(table.find_program(CLIS[host].program) or "")
    cut = 0 if launch.arguments[0].startswith("-") else 1
    return [program, *launch.arguments[:cut], *extra, *launch.arguments[cut:]]


def _diagnose(host: str, job: Job, code: int | None, outcome: Outcome, errors: str) -> Failure:
    cli = CLIS[host]
    program = os.path.basename(table.find_program(cli.program) or cli.program)
    lines = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", errors).split("\n")
    lines = [line for line in lines if line.strip() and not line.lstrip().startswith("at ")]  # No stack frames.
    if outcome.error and code is not None:  # At the time limit, the error is only that the host was stopped.
        clues = [" ".join([outcome.error, *re.findall(r"status: \d{3}", errors)[-1:]])]
    else:
        clues = [outcome.warning, *reversed(lines[-20:])]
    for kind, pattern in SYMPTOMS.items():
        clue = next((clue for clue in clues if re.search(pattern, clue, re.IGNORECASE)), None)
        # Start-up chatter about keys says nothing about why a run was slow or silent.
        if clue and (code or kind == "rate-limit" or clue == clues[0]):
            problem, remedy = {
                "rate-limit": ("hit a rate limit", "wait, or use another --host"),
                "login": ("is not logged in", f"run `{cli.login.replace(cli.program, program)}` and sign in"),
                "trust": (f"does not trust {job.folder}", f"run `{program}` there once and trust the folder"),
            }[kind]
            return Failure(kind, f"{host} {problem}", f"{remedy} ({markdown.one_line(clue, 200)})")
    if code is None:
        return Failure("time-limit", f"{host} was stopped at the time limit of {job.seconds:g} s", "raise --timeout")
    detail = markdown.one_line(next(filter(None, clues), "it printed no reason"), 300)
    if code:
        what = f"failed with exit code {code}"
    elif outcome.error:
        what = "failed"
    else:
        what = "ended without an answer"
    return Failure("error", f"{host} {what}: {detail}")
