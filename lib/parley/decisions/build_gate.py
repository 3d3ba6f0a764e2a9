"""check-changes as a gate of every build."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from parley import places
from parley.agents import worktrees
from parley.decisions import diffs, index, rules
from parley.plans.verdict import RuleCheck


def check(project: Path, folder: Path, base: str = "", paths: Collection[str] | None = None) -> RuleCheck:
    """The rules come from the user's checkout, since a worktree lacks the records that are not committed."""
    if not worktrees.ask(folder, "rev-parse", "--git-dir"):
        return RuleCheck([], [])
    decisions = index.ask(places.repository(project), lambda log: rules.binding(log.entries()))
    if not any(decision.forbids for decision in decisions):
        return RuleCheck([], [])
    root = worktrees.top(folder)
    changed = diffs.since(root, base or diffs.head(root))
    breaches = rules.Rules(root, decisions).breaches([each for each in changed if paths is None or each.path in paths])
    return RuleCheck(
        broken=[str(breach) for breach in breaches if not breach.waiver],
        waived=[str(breach) for breach in breaches if breach.waiver],
    )
