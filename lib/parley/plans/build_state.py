"""Where /ralf stands in one checkout: .parley/state/ralf.json. Which stories are done is on the board."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from parley import Refusal, files, places, yamltext
from parley.agents import worktrees
from parley.formats import shapes
from parley.plans import board, story_change

START = f"{board.STATE}/ralf-start"  # What the uncommitted files held when the story was taken up.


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
    return _read(path(project))


def _read(saved: Path) -> State | None:
    if not saved.exists():
        return None
    try:
        return shapes.restore(State, files.read_json(saved))
    except TypeError:
        raise Refusal("it is not the state of a build", "move it away and start again", path=saved) from None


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
    """Each uncommitted file, with something that changes when it does. Without git, every file is uncommitted."""
    top = worktrees.top(project)
    has_git = worktrees.ask(project, "rev-parse", "--git-dir")
    names = worktrees.uncommitted(project) if has_git else story_change.listing(top)
    return {name: _stamp(top / name) for name in names}


def _kept_copy(project: Path, name: str) -> Path:
    """It is not under its own name, by which a test runner would find it."""
    return places.inside(project, f"{START}/{hashlib.sha256(os.fsencode(name)).hexdigest()[:32]}")


def _plan_name(project: Path, state: State) -> str:
    return os.path.relpath(project / state.plan, worktrees.top(project))


def note_start(project: Path, state: State) -> None:
    """Remember how the project stands as a story is taken up. One that was stopped while held keeps its start."""
    stopped = _read(_stopped_path(project))
    _stopped_path(project).unlink(missing_ok=True)
    state.failures = []
    if stopped and (stopped.plan, stopped.story) == (state.plan, state.story):
        state.base = stopped.base
        state.before = stopped.before
        return
    state.base = worktrees.commit_of(project)
    state.before = stamps(project)
    shutil.rmtree(places.inside(project, START), ignore_errors=True)
    top = worktrees.top(project)
    for name in [*state.before, _plan_name(project, state)] if state.story else []:
        with suppress(OSError):
            if (top / name).is_file() and (top / name).stat().st_size <= files.SIZE_LIMIT:
                files.write(_kept_copy(project, name), story_change.content_of(top / name) or b"", 0o600)


def _stopped_path(project: Path) -> Path:
    return path(project).with_name("ralf-held.json")


def end(project: Path, is_held: bool) -> None:
    if is_held:
        path(project).replace(_stopped_path(project))
    else:
        path(project).unlink()
        shutil.rmtree(places.inside(project, START), ignore_errors=True)


def change(project: Path, state: State) -> story_change.Change:
    """The work on the story in hand, committed or not, without what the user had changed before."""
    now = stamps(project)
    touched = {name for name in {*now, *state.before} if now.get(name) != state.before.get(name)}
    touched |= story_change.committed_since(project, state.base)
    at_start: dict[str, bytes | None] = {}
    for name in touched.intersection(state.before):
        if state.before[name] == "gone":
            at_start[name] = None
        elif _kept_copy(project, name).is_file():
            at_start[name] = _kept_copy(project, name).read_bytes()
    plan = _plan_name(project, state)
    if _kept_copy(project, plan).is_file():  # Git may ignore it.
        touched.add(plan)
        at_start[plan] = _kept_copy(project, plan).read_bytes()
    return story_change.read(project, state.base, touched.difference(state.by_products), at_start)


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
