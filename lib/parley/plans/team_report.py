"""Where a team stands: its stories, the branches to merge, and the conflicts to expect."""

from __future__ import annotations

import itertools
import shlex
from collections.abc import Iterator
from pathlib import Path

from parley import cli, markdown, places
from parley.agents import runs, worktrees
from parley.plans import board, build_plans, evidence

NEEDS_USER = {"built": "waiting for a manual check", "held": "held for review", "blocked": "blocked"}


class Report:
    def __init__(self, project: Path, plan: build_plans.Plan, running: bool) -> None:
        self.project, self.plan = project, plan
        self.board = board.read(project)
        self.board.take_in(plan)  # Only in memory, for a plan that no team has started.
        self.tasks = list(self.board.stories(plan).values())
        self.running = running or any(task.pid for task in self.tasks)  # A builder may outlive a killed team.
        done = [task for task in self.tasks if task.status == "done"]
        self.complete = len(done) == len(self.tasks)
        self.headline = f"{len(done)} of {len(self.tasks)} stories are done"
        for status, words in NEEDS_USER.items():
            if count := sum(task.status == status for task in self.tasks):
                self.headline += f", {count} {words}"
        if self.running:
            self.headline += "; the team is at work"
        self.to_merge = self._tips([plan.branch(task.story) for task in self.tasks if task.is_built and task.branch])
        self.conflicts = []
        for one, other in itertools.combinations(["HEAD", *self.to_merge], 2):
            if names := worktrees.conflicts(project, one, other):
                self.conflicts.append((one, other, names))
        self.usages = [run.usage for run in self._runs()]

    def _worktree(self, task: board.Task) -> Path:
        return worktrees.path_for(self.project, self.plan.branch(task.story))

    def _runs(self) -> Iterator[runs.Run]:
        """The runs that worked in this plan's worktrees."""
        folders = [self._worktree(task) for task in self.tasks if task.branch]
        for run in runs.find(self.project):
            if any(Path(run.folder).is_relative_to(folder) for folder in folders):
                yield run

    def _tips(self, branches: list[str]) -> list[str]:
        """The branches that neither HEAD nor another of them holds already."""
        tips = [branch for branch in branches if worktrees.commit_of(self.project, branch)]
        for branch in list(tips):
            if any(worktrees.includes(self.project, branch, other) for other in ("HEAD", *tips) if other != branch):
                tips.remove(branch)
        return tips

    def _is_lost(self, task: board.Task) -> bool:
        """The story is done, but its branch is gone and nothing that is left holds its commit."""
        if not task.is_built or not task.branch:
            return False
        if worktrees.commit_of(self.project, self.plan.branch(task.story)):
            return False
        commit = worktrees.commit_of(self.project, task.commit)
        return not commit or not any(worktrees.includes(self.project, commit, tip) for tip in ("HEAD", *self.to_merge))

    def _line(self, task: board.Task) -> str:
        waiting = ", ".join(self.board.tasks[other].story for other in self.board.waits_for(task))
        state = f"waits for {waiting}" if waiting and task.status == "pending" else task.status
        lines = [markdown.one_line(f"{task.story} [{state}] {task.title}")]
        if task.branch:
            lines.append(f"  branch: {self.plan.branch(task.story)}")
        if task.status == "claimed" and not task.pid:
            remedy = f"`parley task-board release {task.id}` gives it to the team"
            lines.append(f"  held by: {markdown.one_line(task.owner)}; {remedy}")
        if self._is_lost(task):
            remedy = f"unless you squashed it in, `parley task-board release {task.id}` has it built again"
            lines.append(f"  warning: that branch is gone and HEAD lacks its commit; {remedy}")
        if task.note and task.status != "done":
            lines.append("  last: " + markdown.one_line(task.note, 400))
            lines.append(f"  files: {places.shown(self._worktree(task))}")
        lines += [f"  {line}" for line in evidence.report(task)]
        if task.status == "held":
            lines.append(f"  If not, `parley task-board release {task.id}` has the builder try again.")
        return "\n".join(lines)

    def as_json(self) -> dict[str, object]:
        return {
            "plan": self.plan.name,
            "running": self.running,
            "complete": self.complete,
            "stories": [task.as_json() for task in self.tasks],
            "merge": self.to_merge,
            "conflicts": [{"between": [one, other], "files": names} for one, other, names in self.conflicts],
        }

    def _next_step(self) -> str:
        again = f"parley team-run {shlex.quote(self.plan.name)}"
        if self.running:
            return f"{again} --report, later"
        if any(task.status in NEEDS_USER for task in self.tasks):
            return f"show the user this report; once they have settled what waits for them, {again}"
        return f"{again} --clean, once merged; that also ticks the plan" if self.complete else again

    def show(self, as_json: bool) -> None:
        if as_json:
            cli.print_json(self.as_json())
            return
        print(f"{self.plan.title}: {self.headline}.", *map(self._line, self.tasks), sep="\n")
        for one, other, names in self.conflicts:
            print(f"Conflict between {one} and {other}: {', '.join(names)}")
        print(f"Tokens: {runs.tokens(self.usages)}, in {len(self.usages)} calls. Nothing was pushed.")
        if self.to_merge:
            print("For the user to review and merge:", *(f"  git merge {name}" for name in self.to_merge), sep="\n")
        print(f"Next: {self._next_step()}")
