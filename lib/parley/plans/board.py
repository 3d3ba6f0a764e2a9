"""The task board: .parley/state/board.json in the main checkout, shared by all its worktrees.

It lies in the project, so it is data: it never names a command.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from parley import Refusal, files, git, places, processes
from parley.agents import worktrees
from parley.formats import shapes
from parley.plans import build_plans

STATE = ".parley/state"
# Only stories have the last three. A built one is proved and committed, but a person must check its manual criteria.
STATUSES = ("pending", "claimed", "done", "failed", "built", "held", "blocked")
PRIORITIES = ("high", "medium", "low")
STORED_AS = {"start_stamp": "born"}  # A task's fields that have another name in board.json.


@dataclass
class Row:
    """A line of a story's report."""

    criterion: str
    evidence: str
    state: str


@dataclass
class Claims:
    """What a builder says of its work. None of it is believed unchecked."""

    words: str = ""
    evidence: dict[str, str] = field(default_factory=dict)  # By the criterion's number.
    no_test: str = ""
    blocked: str = ""
    already_built: bool = False


@dataclass
class Task:
    id: str
    title: str
    description: str = ""
    priority: str = "medium"
    status: str = "pending"
    dependencies: list[str] = field(default_factory=list)
    owner: str = ""
    pid: int = 0  # A claim made for a process ends with that process.
    start_stamp: str = ""  # That process's; "born" in JSON.
    plan: str = ""  # For a story: its plan's path, and its id there.
    story: str = ""
    branch: str = ""
    commit: str = ""  # The commit on which its gates passed.
    note: str = ""  # What went wrong last.
    claims: Claims = field(default_factory=Claims)
    criteria: list[Row] = field(default_factory=list)
    proof: str = ""  # How its tests were seen to fail, or why it has none.
    review: str = ""  # What the second agent said.
    holds: dict[str, str] = field(default_factory=dict)  # What the user must review, by a fingerprint of the edit.
    accepted: list[str] = field(default_factory=list)  # The fingerprints that the user has accepted.
    base: str = ""  # The commit at which its branch began.
    skips_builder: bool = False  # The work is there, so the next attempt only judges it.
    calls: int = 0  # The model calls of its last attempt.
    ticked_in: list[str] = field(default_factory=list)  # The checkouts whose plan has shown it as built.
    had_ticks: bool = False  # An epic's boxes count only once one has been ticked.
    reopened_from: str = ""  # Its status when it was unticked in the plan.

    @property
    def is_built(self) -> bool:
        """Whether others can build on its code."""
        return self.status in ("done", "built")

    def release(self, status: str = "pending") -> None:
        self.status = status
        self.owner = ""
        self.pid = 0
        self.start_stamp = ""
        self.reopened_from = ""
        if self.is_built:
            self.ticked_in = []

    def is_claimed_by(self, owner: str) -> bool:
        return self.status == "claimed" and self.owner == owner

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title,
            "description": self.description,
            "priority": self.priority,
            "status": self.status,
            "dependencies": self.dependencies,
            "owner": self.owner,
            "pid": self.pid,
            "born": self.start_stamp,
            "plan": self.plan,
            "story": self.story,
            "branch": self.branch,
            "commit": self.commit,
            "note": self.note,
            "criteria": [
                {"criterion": row.criterion, "evidence": row.evidence, "state": row.state} for row in self.criteria
            ],
            "proof": self.proof,
            "review": self.review,
            "holds": list(self.holds.values()),
            "last_words": self.claims.words,
        }


class Board:
    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = {task.id: task for task in tasks}

    def add(self, title: str) -> Task:
        number = len(self.tasks) + 1
        while f"T{number}" in self.tasks:
            number += 1
        return self.tasks.setdefault(f"T{number}", Task(f"T{number}", title))

    def get(self, name: str) -> Task:
        task = self.tasks.get("T" + name.strip().upper().removeprefix("T"))
        if not task:
            raise Refusal(f"the board has no task '{name}'", "`parley task-board list` shows the ids")
        return task

    def waits_for(self, task: Task) -> list[str]:
        return [other for other in task.dependencies if not self.tasks[other].is_built]

    def is_ready(self, task: Task) -> bool:
        return task.status == "pending" and not self.waits_for(task)

    def may_build(self, task: Task) -> bool:
        is_free = task.status in ("pending", "failed") or (task.status == "blocked" and not task.owner)
        return is_free and not self.waits_for(task)

    def stories(self, plan: build_plans.Plan) -> dict[str, Task]:
        """The plan's tasks by story id, in its order."""
        found = {task.story: task for task in self.tasks.values() if task.plan == plan.name}
        return {story.id: found[story.id] for story in plan.stories if story.id in found}

    def take_in(self, plan: build_plans.Plan) -> dict[str, Task]:
        """Add or update a plan's stories. Ticks count only the first time: after that, only the gates finish one."""
        known = self.stories(plan)
        for story in plan.stories:
            task = known.get(story.id) or self.add(story.title)
            is_new = story.id not in known
            was_rewritten = task.is_built and task.title != story.title
            if is_new or was_rewritten:
                task.release("done" if story.is_ticked else "pending")
            task.title = story.title
            task.plan = plan.name
            task.story = story.id
        known = self.stories(plan)
        for story in plan.stories:
            known[story.id].dependencies = [known[other].id for other in story.depends]
        return known


def state_folder(project: Path) -> Path:
    """The project's folder for state that git does not see."""
    folder = places.inside(project, STATE)
    folder.mkdir(parents=True, exist_ok=True)
    git.ignore(project, folder, "*")
    return folder


def _restore(saved: dict[str, Any]) -> Task:
    renamed = {name: saved[key] for name, key in STORED_AS.items() if key in saved}
    return shapes.restore(Task, {**saved, **renamed})


def _stored(task: Task) -> dict[str, Any]:
    return {STORED_AS.get(name, name): value for name, value in asdict(task).items()}


def _are_sound(tasks: list[Task]) -> bool:
    ids = {task.id for task in tasks}
    if len(ids) != len(tasks):
        return False
    return all(
        task.priority in PRIORITIES and task.status in STATUSES and ids.issuperset(task.dependencies) for task in tasks
    )


def _load(path: Path) -> Board:
    damaged = Refusal("it is not a task board", "mend it or move it away", path=path)
    try:
        saved = files.read_json(path)["tasks"] if path.exists() else []
        tasks = [_restore(each) for each in saved]
    except (TypeError, LookupError):
        raise damaged from None
    if not _are_sound(tasks):
        raise damaged
    for task in tasks:
        if task.status == "claimed" and task.pid and not processes.is_alive(task.pid, task.start_stamp):
            task.release()
    return Board(tasks)


def read(project: Path) -> Board:
    return _load(places.inside(worktrees.main_checkout(project), f"{STATE}/board.json"))


@contextmanager
def editing(project: Path) -> Iterator[Board]:
    """The board, held against other writers, and saved unless the block raises."""
    home = worktrees.main_checkout(project)
    with files.locked(state_folder(home)):
        path = places.inside(home, f"{STATE}/board.json")
        board = _load(path)
        yield board
        files.write_json(path, {"tasks": [_stored(task) for task in board.tasks.values()]})
