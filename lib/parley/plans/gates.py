"""Quality gates: the commands that the user approved for a project, and running them.

The approval lies in ~/.parley, where neither a cloned repository nor a plan can put one.
"""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, places, processes, settings
from parley.agents import worktrees
from parley.plans import build_plans, by_products

MOST_OUTPUT = 3000


class Gates(NamedTuple):
    commands: list[str]
    setup: str  # Prepares a new worktree; may be empty.
    declined: list[str]  # A plan's proposals that the user saw and left out.

    def as_json(self) -> dict[str, object]:
        return {"commands": self.commands, "setup": self.setup, "declined": self.declined}


def approval_path(project: Path) -> Path:
    key = hashlib.sha256(os.fsencode(worktrees.main_checkout(project))).hexdigest()[:24]
    return places.data() / "state" / "gates" / f"{key}.json"


def approved(project: Path) -> Gates | None:
    path = approval_path(project)
    if not path.exists():
        return None
    saved = files.read_json(path)
    listed = saved.get("commands") if isinstance(saved, dict) else None
    if not listed or not isinstance(listed, list):
        raise Refusal("it names no gates", "run `parley approve-gates --revoke` and approve them again", path=path)
    return Gates(
        commands=[str(command) for command in listed],
        setup=str(saved.get("setup", "")),
        declined=[str(command) for command in saved.get("declined", [])],
    )


def approve(project: Path, gates: Gates) -> None:
    approval = {"project": str(worktrees.main_checkout(project)), **gates.as_json()}
    files.write_json(approval_path(project), approval, 0o600)


def unseen(gates: Gates | None, plan: build_plans.Plan | None) -> list[str]:
    """A plan's proposals on which the user has not yet decided."""
    if not plan:
        return []
    seen = [*gates.commands, *gates.declined] if gates else []
    return [command for command in plan.gates if command not in seen]


def require(project: Path, plan: build_plans.Plan | None = None) -> Gates:
    gates = approved(project)
    option = f" --from {shlex.quote(plan.name)}" if plan else ""
    remedy = f"run `parley approve-gates{option}`"
    if not gates:
        raise Refusal(f"no quality gates are approved for {project}", remedy)
    if plan and (new := unseen(gates, plan)):
        raise Refusal(f"it proposes the gate {new[0]!r}, which is not approved", remedy, path=plan.name)
    return gates


def failure_of(
    command: str, folder: Path, env: Mapping[str, str] = os.environ, most: int = MOST_OUTPUT, seconds: int = 0
) -> str:
    """How a command failed, with the end of its output; empty if it passed."""
    allowed = settings.number("gates.timeout", 1800) or 1800
    seconds = min(seconds or allowed, allowed)
    with tempfile.TemporaryFile() as log:
        shell = ["sh", "-c", command]
        code = processes.run(shell, folder, seconds, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        log.seek(max(0, os.fstat(log.fileno()).st_size - most))
        output = re.sub(r"\x1b\[[0-9;]*[A-Za-z]|[\0\r]", "", log.read().decode(errors="replace")).strip()
    how = f"ran past gates.timeout ({seconds} s)" if code is None else f"failed with exit code {code}"
    return "" if code == 0 else f"`{command}` {how}\n{output}".strip()


def first_failure(gates: Gates, folder: Path) -> str:
    """Run the gates in order. Empty if all passed."""
    for command in gates.commands:
        if failure := failure_of(command, folder):
            return failure
    return ""


def set_up(gates: Gates, worktree: Path) -> None:
    if not gates.setup:
        return
    with by_products.noted(worktree):
        failure = failure_of(gates.setup, worktree)
    if failure:
        headline, _, output = failure.partition("\n")
        last = output.rpartition("\n")[2][:200]
        raise Refusal(f"the set-up {headline} in {worktree} ({last})", "change it with `parley approve-gates --setup`")
