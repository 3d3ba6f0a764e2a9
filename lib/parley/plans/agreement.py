"""Keeping a plan file and the board in agreement: merged work is ticked, and an unticked story is open again."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from parley import Refusal, markdown, places
from parley.agents import worktrees
from parley.plans import board, build_plans, evidence
from parley.plans.board import Task
from parley.plans.build_plans import Plan, Story


def settle(project: Path, name: str = "") -> list[str]:
    """Bring the plan of this name, or every plan on the board, into agreement. Returns what changed."""
    if os.environ.get("PARLEY_CHILD"):  # An agent's copy of the plan says nothing about the user's.
        return []
    names = {task.plan for task in board.read(project).tasks.values() if task.story and name in ("", task.plan)}
    if not names:
        return []
    news = []
    with board.editing(project) as shared:
        for each in sorted(names):
            with suppress(Refusal):  # A plan may have been archived, or be half written.
                plan = build_plans.read(project, str(places.inside(project, each)))
                news += _settle_plan(project, plan, shared.stories(plan))
    return list(map(markdown.one_line, news))


def _settle_plan(project: Path, plan: Plan, tasks: dict[str, Task]) -> list[str]:
    # Worktrees share the board, but each has its own copy of the plan.
    checkout = os.path.relpath(project, worktrees.main_checkout(project))
    news = []
    for story_id, task in tasks.items():
        story = plan.story(story_id)
        if task.title != story.title:
            continue
        if task.status == "pending":
            _take_up_ticks(project, plan, story, task, checkout)
        elif not task.is_built:
            continue
        elif _was_ticked_here(project, task, checkout):
            if reason := _unticked(plan, story, task):
                _reopen(plan, story, task, reason)
                news.append(f"{story.id} of {plan.name} is open again: {reason}.")
            task.had_ticks = task.had_ticks or any(each.box for each in story.criteria)
            task.ticked_in = sorted({*task.ticked_in, checkout})
        elif task.branch and _is_merged(project, task, list(tasks.values())):
            if _tick(plan, story, task):
                news.append(f"{story.id} is merged, and now ticked in {plan.name}. Commit that file.")
            task.ticked_in.append(checkout)
        elif story.done and not _unticked(plan, story, task):
            task.ticked_in.append(checkout)
    return news


def _was_ticked_here(project: Path, task: Task, checkout: str) -> bool:
    """/ralf ticks as it commits, and a story that came onto the board as done was ticked before."""
    if task.ticked_in or task.branch:
        return checkout in task.ticked_in
    return not task.commit or _head_includes(project, task.commit)


def _head_includes(project: Path, name: str) -> bool:
    commit = worktrees.commit_of(project, name)
    return bool(commit) and worktrees.includes(project, commit)


def _is_merged(project: Path, task: Task, tasks: list[Task]) -> bool:
    """HEAD holds its commit, or what a squash or a rebase made of it or of a story built on it."""
    commit = worktrees.commit_of(project, task.commit)
    if not commit:
        return False
    if worktrees.includes(project, commit):
        return True
    later = [worktrees.commit_of(project, other.commit) for other in tasks if other.is_built and other.branch]
    return any(worktrees.includes(project, commit, tip) and _head_has_work_of(project, tip) for tip in later if tip)


def _head_has_work_of(project: Path, commit: str) -> bool:
    own = _differing(project, f"HEAD...{commit}")
    if own and own.isdisjoint(_differing(project, f"HEAD..{commit}")):
        return True
    return worktrees.ask(project, "cherry", "HEAD", commit, f"{commit}^").startswith("-")


def _differing(project: Path, commits: str) -> set[str]:
    return set(worktrees.ask(project, "diff", "--name-only", "--no-renames", "-z", commits, "--").split("\0")) - {""}


def _unticked(plan: Plan, story: Story, task: Task) -> str:
    """What the plan shows as open although the board has it as proved; else nothing."""
    awaited = {row.criterion for row in task.criteria if row.state not in evidence.TICKED}
    open_boxes = [each.text for each in story.criteria if each.box is False and each.text not in awaited]
    # An epic may be finished by its Status alone, with boxes that nobody ever ticked.
    boxes_count = not plan.is_epic or task.criteria or task.had_ticks or any(each.box for each in story.criteria)
    if open_boxes and boxes_count:
        return f"'{open_boxes[0]}' is unticked"
    if plan.is_epic and task.status == "done" and not story.done:
        return "its Status is no longer Complete"
    return ""


def _tick(plan: Plan, story: Story, task: Task) -> bool:
    """Tick what was proved. A criterion that was added or reworded since was not."""
    proved = {row.criterion for row in task.criteria if row.state in evidence.TICKED}
    if not task.criteria:  # An earlier version kept no rows.
        proved = {each.text for each in story.criteria}
    ticked = [each.text in proved or bool(each.box) for each in story.criteria]
    is_complete = task.status == "done" and all(ticked)
    return build_plans.mark(plan, story, ticked, "Complete" if is_complete else "In Progress")


def _reopen(plan: Plan, story: Story, task: Task, reason: str) -> None:
    if plan.is_epic and story.done:
        build_plans.mark(plan, story, [], "In Progress")
    status = task.status
    task.release()
    task.reopened_from = status
    task.note = f"it was built, and then reopened in the plan: {reason}"


def _take_up_ticks(project: Path, plan: Plan, story: Story, task: Task, checkout: str) -> None:
    """Ticks finish a pending story only if it has been proved: here before, or in another clone."""
    if task.reopened_from:
        # The ticks may only have been away with a stash or another branch.
        as_before = board.Task(task.id, task.title, status=task.reopened_from, criteria=task.criteria)
        as_before.had_ticks = task.had_ticks
        if checkout in task.ticked_in and not _unticked(plan, story, as_before):
            task.status = task.reopened_from
            task.reopened_from = ""
            task.note = ""
    elif story.is_ticked and not task.commit and not task.ticked_in:
        subject = f"--grep={story.id}: {story.title}"
        commit = worktrees.ask(project, "log", "-1", "--format=%H", "--fixed-strings", subject, "--", plan.name)
        if commit:
            task.release("done")
            task.commit = commit
            task.criteria = []
            task.ticked_in = [checkout]
