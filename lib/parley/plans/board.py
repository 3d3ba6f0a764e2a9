"""The task board: .parley/state/board.json in the main checkout, shared by all its worktrees.

It lies in the project, so it is data: it never names a command.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from parley import Refusal, files, git, places, processes, shapes
from parley.agents import worktrees
from parley.plans import build_plans

STATE = ".parley/state"
STATUSES = ("pending", "claimed", "done", "failed")
PRIORITIES = ("high", "medium", "low")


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
    born: str = ""
    plan: str = ""  # For a story: its plan's path, and its id there.
    story: str = ""
    branch: str = ""
    commit: str = ""  # The commit on which its gates passed.
    note: str = ""  # What went wrong last.

    def release(self, status: str = "pending") -> None:
        self.status, self.owner, self.pid, self.born = status, "", 0, ""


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
            raise Refusal(f"the board has no task '{name}'; `parley task-board list` shows the ids")
        return task

    def waits_for(self, task: Task) -> list[str]:
        return [other for other in task.dependencies if self.tasks[other].status != "done"]

    def is_ready(self, task: Task) -> bool:
        return task.status == "pending" and not self.waits_for(task)

    def may_build(self, task: Task) -> bool:
        return task.status in ("pending", "failed") and not self.waits_for(task)

    def stories(self, plan: build_plans.Plan) -> dict[str, Task]:
        """The plan's tasks by story id, in its order."""
        found = {task.story: task for task in self.tasks.values() if task.plan == plan.name}
        return {story.id: found[story.id] for story in plan.stories if story.id in found}

    def take_in(self, plan: build_plans.Plan) -> dict[str, Task]:
        """Add or update a plan's stories. Ticks count only the first time: after that, only the gates finish one."""
        known = self.stories(plan)
        for story in plan.stories:
            task = known.get(story.id) or self.add(story.title)
            if story.id not in known or (task.title != story.title and task.status == "done"):
                task.release("done" if story.done else "pending")
            task.title, task.plan, task.story = story.title, plan.name, story.id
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


def _load(path: Path) -> Board:
    try:
        saved = files.read_json(path)["tasks"] if path.exists() else []
        tasks = [shapes.restore(Task, each) for each in saved]
        board = Board(tasks)
        sound = len(board.tasks) == len(tasks) and all(
            task.priority in PRIORITIES and task.status in STATUSES and set(task.dependencies) <= set(board.tasks)
            for task in tasks
        )
    except (TypeError, LookupError):
        sound = False
    if not sound:
        raise Refusal(f"{path} is not a task board; mend it or move it away")
    for task in tasks:
        if task.status == "claimed" and task.pid and not processes.is_alive(task.pid, task.born):
            task.release()
    return board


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
        files.write_json(path, {"tasks": [vars(task) for task in board.tasks.values()]})
