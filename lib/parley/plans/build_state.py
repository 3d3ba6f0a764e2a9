"""Where /ralf stands in one checkout: .parley/state/ralf.json. Which stories are done is on the board."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from parley import Refusal, files, places, yamltext
from parley.agents import worktrees
from parley.formats import shapes
from parley.plans import board


@dataclass
class State:
    """The fields' names are the keys of ralf.json, so they must stay."""

    plan: str
    cap: int
    iteration: int = 0
    constraints: str = ""
    commits: bool = True
    story: str = ""  # The one in hand.
    base: str = ""  # HEAD when it was taken up.
    before: dict[str, str] = field(default_factory=dict)  # The files that were uncommitted then, with their stamps.
    by_products: list[str] = field(default_factory=list)  # Files that the gates made.
    failures: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "plan": self.plan,
            "cap": self.cap,
            "iteration": self.iteration,
            "constraints": self.constraints,
            "commits": self.commits,
            "story": self.story,
            "base": self.base,
            "before": self.before,
            "by_products": self.by_products,
            "failures": self.failures,
        }


def path(project: Path) -> Path:
    return places.inside(project, f"{board.STATE}/ralf.json")


def read(project: Path) -> State | None:
    if not path(project).exists():
        return None
    try:
        return shapes.restore(State, files.read_json(path(project)))
    except TypeError:
        raise Refusal("it is not the state of a build", "move it away and start again", path=path(project)) from None


def write(project: Path, state: State) -> None:
    files.write_json(board.state_folder(project) / path(project).name, asdict(state))


@contextmanager
def held(project: Path) -> Iterator[None]:
    """One command at a time. A host may move a long check to the background, and its model then starts another."""
    lock = places.inside(project, board.state_folder(project) / "ralf.lock")
    lock.mkdir(exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(files.locked(lock, 2))
        except Refusal:
            raise Refusal("another `ralf check` is at work here", "let it end, then run `parley ralf next`") from None
        yield


def stamps(project: Path) -> dict[str, str]:
    """Each uncommitted file, with something that changes when it does. Without git, one stamp stands for all."""
    if not worktrees.ask(project, "rev-parse", "--git-dir"):
        total = 0
        for folder, subfolders, names in os.walk(project):
            for skipped in [name for name in subfolders if name.startswith(".") or name == "node_modules"]:
                subfolders.remove(skipped)  # os.walk then stays out of it.
            total += sum(zlib.crc32(_stamp(Path(folder, name)).encode()) for name in names)
        return {".": str(total)}
    top = worktrees.top(project)
    return {name: _stamp(top / name) for name in worktrees.uncommitted(project)}


def _stamp(path: Path) -> str:
    try:
        facts = path.lstat()
    except OSError:
        return "gone"
    return f"{facts.st_mtime_ns}/{facts.st_size}"


def earlier_plan(project: Path) -> str:
    """The PRD named by the earlier /ralf's state file, if there is one."""
    old = places.inside(project, ".claude/ralf-state.md")
    if not old.exists():
        return ""
    head, _ = yamltext.front_matter(files.read_text(old), old)
    return str(head.get("prd_file") or "")
