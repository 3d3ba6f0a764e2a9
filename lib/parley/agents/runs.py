"""The record of each agent run: ~/.parley/state/agents/ID/, with run.json, the prompt, the logs and the answer."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from parley import Refusal, files, markdown, places, processes
from parley.agents import worktrees
from parley.formats import shapes

KEEP_DAYS = 30  # For prompts, logs and answers. run.json stays, since it holds the token counts.
AGENTS_OWN_FAILURES = ("error", "time-limit")  # Any other kind, such as a rate limit, needs the user.
# A run's fields that have another name in run.json.
STORED_AS = {"why_unreachable": "deaf", "start_stamp": "born", "host_start_stamp": "host_born"}


@dataclass
class Run:
    id: str
    project: str  # The main checkout.
    folder: str  # Where the agent works.
    persona: str
    task: str  # Its first words.
    host: str
    model: str = ""
    access: str = "read"
    commands: list[str] = field(default_factory=list)
    seconds: float = 0
    branch: str = ""
    council: str = ""
    seat: str = ""
    call: str = ""  # The council call that this run answers, until the answer is handed in.
    state: str = "running"  # Then done, failed or stopped. `load` tells when it died.
    failure: str = ""  # The kind of failure.
    error: str = ""
    started: float = field(default_factory=time.time)
    ended: float = 0
    usage: dict[str, int] = field(default_factory=dict)
    session: str = ""  # The host's own id for it.
    why_unreachable: str = ""  # Why broadcasts cannot reach it.
    unheard: str = ""  # Broadcasts that came after its last tool call.
    pid: int = 0  # Of the script that looks after the run.
    start_stamp: str = ""
    host_pid: int = 0
    host_start_stamp: str = ""

    @property
    def path(self) -> Path:
        return _root() / self.id

    @property
    def mailbox(self) -> str:
        return f"agent-{self.id}"

    def answer(self) -> str:
        path = self.path / "answer.md"
        return path.read_bytes().decode(errors="replace") if path.exists() else ""

    def entrust(self, pid: int) -> None:
        """Note which process looks after the run from now on."""
        self.pid = pid
        self.start_stamp = processes.start_stamp(pid)

    def save(self) -> None:
        stored = {STORED_AS.get(name, name): value for name, value in asdict(self).items()}
        files.write_json(self.path / "run.json", stored)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "project": self.project,
            "folder": self.folder,
            "persona": self.persona,
            "task": self.task,
            "host": self.host,
            "model": self.model,
            "access": self.access,
            "commands": self.commands,
            "seconds": self.seconds,
            "branch": self.branch,
            "council": self.council,
            "seat": self.seat,
            "call": self.call,
            "state": self.state,
            "failure": self.failure,
            "error": self.error,
            "started": self.started,
            "ended": self.ended,
            "usage": self.usage,
            "session": self.session,
            "deaf": self.why_unreachable,
            "unheard": self.unheard,
            "pid": self.pid,
            "born": self.start_stamp,
            "host_pid": self.host_pid,
            "host_born": self.host_start_stamp,
        }


def _root() -> Path:
    return places.data() / "state" / "agents"


def new_id(persona: str) -> str:
    """Take an unused id, with a folder that only the user can read."""
    _root().mkdir(parents=True, exist_ok=True, mode=0o700)
    stamp = _root() / ".pruned"
    if not stamp.exists() or stamp.stat().st_mtime < time.time() - 86400:
        stamp.touch()
        for pattern in ("*/*.md", "*/*.jsonl", "*/*.log"):
            files.prune(_root(), pattern, KEEP_DAYS)
    stem = markdown.slug(persona.encode("ascii", "ignore").decode(), "agent", 24)
    while True:
        path = _root() / f"{stem}-{os.urandom(3).hex()}"
        with suppress(FileExistsError):
            path.mkdir(mode=0o700)
            return path.name


def _read(name: str) -> Run:
    path = _root() / places.session_name(name) / "run.json"
    saved = files.read_json(path)
    try:
        renamed = {field_name: saved[key] for field_name, key in STORED_AS.items() if key in saved}
        return replace(shapes.restore(Run, {**saved, **renamed}), id=path.parent.name)
    except TypeError:
        raise Refusal("this run.json is not the record of a run", "move its folder away", path=path) from None


def _lost_its_process(run: Run) -> bool:
    return run.state == "running" and not processes.is_alive(run.pid, run.start_stamp)


def load(name: str) -> Run:
    """A run as it really is: one that claims to be running without its process has died."""
    run = _read(name)
    if _lost_its_process(run):
        run = _read(name)  # It may have finished just now.
        if _lost_its_process(run):
            run.state = "died"
            run.ended = max(path.stat().st_mtime for path in run.path.glob("[!.]*"))
    return run


def stop(run: Run) -> Run:
    """End a run, and whatever outlived the script that looked after it. Only its own processes are signalled."""
    if run.state == "running":
        processes.stop(run.pid, run.start_stamp)
        run = load(run.id)
    host = [run.host_pid] if processes.is_alive(run.host_pid, run.host_start_stamp) else []
    processes.end_groups(*host, mark=run.id)
    return load(run.id)


def stop_all_in(project: Path, folder: Path) -> None:
    """End the agents that a killed script left at work in a worktree."""
    for run in find(project):
        if run.state in ("running", "died") and run.access == "write" and Path(run.folder).is_relative_to(folder):
            stop(run)


def find(project: Path | None = None) -> list[Run]:
    """A project's runs, or everyone's, oldest first. A damaged record is left out."""
    home = str(worktrees.main_checkout(project)) if project else None
    found = []
    for path in _root().glob("*/run.json"):
        with suppress(Refusal):
            found.append(load(path.parent.name))
    return sorted((run for run in found if home in (None, run.project)), key=lambda run: run.started)


def named(name: str) -> Run:
    """The run with this id, or with the only id that starts so."""
    known = sorted(path.parent.name for path in _root().glob("*/run.json") if path.parent.name.startswith(name))
    if name not in known and len(known) != 1:
        problem = f"could be {', '.join(known[:5])}" if known else "is no agent's id"
        raise Refusal(f"'{name}' {problem}", "`parley agent-status --all` lists the ids")
    return load(name if name in known else known[0])


def tokens(usages: Iterable[dict[str, int]]) -> str:
    """Such as "1,200 in (900 cached), 80 out"."""
    total: Counter[str] = Counter()
    for usage in usages:
        total.update(usage)
    taken_in = total["input"] + total["cache_read"] + total["cache_write"]
    cached = f" ({total['cache_read']:,} cached)" if total["cache_read"] else ""
    return f"{taken_in:,} in{cached}, {total['output']:,} out"
