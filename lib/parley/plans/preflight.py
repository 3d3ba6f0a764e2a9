"""What a build looks at before it starts. Only the order of work can refuse it; all else is told."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from parley import Refusal, files, fitting, places
from parley.agents import worktrees
from parley.formats import epic, prd
from parley.formats.epic import Epic
from parley.plans import agreement, board, checks, dependencies, documents
from parley.plans.build_plans import Plan

FINDING_BYTES = 1500


def run(project: Path, plan: Plan, anyway: bool, say: Callable[[str], object]) -> None:
    worktrees.require_recent_git(project)
    news = agreement.settle(project)
    say("\n".join([*_findings(project, plan), *news]))
    if not anyway:
        _require_order(project, plan)


def _findings(project: Path, plan: Plan) -> list[str]:
    if plan.is_epic:
        problems = checks.check(project, [plan.path], documents.EPICS) + checks.outdated(project, [plan.path])
        found = list(map(str, problems))
    else:
        found = [f"{plan.name}: {problem}" for problem in prd.problems(prd.read(plan.path))]
    if not found:
        return ["The plan's check found nothing lacking."]
    shown = fitting.first_lines(found, FINDING_BYTES, "in `parley check-document`")
    return ["The plan's check found this, which the user should know:", *shown]


def _epics_around(project: Path, plan: Plan) -> dict[Path, Epic]:
    beside = [path for path in sorted(plan.path.parent.glob("*.md")) if places.contains(project, path)]
    epics = {}
    for path in dict.fromkeys([plan.path, *beside, *documents.existing(project, documents.EPICS)]):
        with suppress(Refusal):
            epics[path] = epic.parse(files.read_text(path))
    return {path: found for path, found in epics.items() if found.stories or "epic" in path.name.lower()}


def _require_order(project: Path, plan: Plan) -> None:
    waiting = [story for story in plan.stories if story.blocked_by and not story.done]
    if not waiting:
        return
    epics = _epics_around(project, plan)
    numbers = {story.id.removeprefix("story-") for story in waiting}
    for fault in dependencies.faults(epics, [plan.path]):
        if numbers.intersection(fault.stories):
            raise Refusal(fault.message, "or pass --anyway", path=plan.name, line=fault.line)
    for blocker in dict.fromkeys(each for story in waiting for each in story.blocked_by):
        meant = [node for node in dependencies.resolve(blocker, plan.path, epics) if node[0] != plan.path]
        for path, number in _unfinished(project, meant, epics):
            problem = f"it is blocked by {path.name}, whose story {number} is not finished here"
            raise Refusal(problem, "build and merge that first, or pass --anyway", path=plan.name)


def _unfinished(project: Path, nodes: list[dependencies.Node], epics: dict[Path, Epic]) -> Iterator[dependencies.Node]:
    # A story that only waits for a manual check can be built on, once this checkout has its code.
    built = {
        (task.plan, task.story)
        for task in board.read(project).tasks.values()
        if task.status == "built" and task.ticked_in
    }
    for path, number in nodes:
        statuses = {epics[path].status, *(story.status for story in epics[path].stories if story.number == number)}
        if "Complete" not in statuses and (places.relative(project, path), f"story-{number}") not in built:
            yield path, number
