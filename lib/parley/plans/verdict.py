"""Whether a story is done: the gates, then what the user must review, then the proof, then each criterion."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from parley.plans import evidence, excuses, gates, holds, proof, written_tests
from parley.plans.board import Claims, Row, Task
from parley.plans.build_plans import Plan, Story
from parley.plans.story_change import Change
from parley.plans.written_tests import Case

NO_PROOF = proof.Result()


class RuleCheck(NamedTuple):
    """What check-changes finds in the story's files."""

    broken: list[str]
    waived: list[str]


@dataclass
class Verdict:
    status: str  # As on the board: done, built, held, blocked or failed.
    note: str = ""
    rows: list[Row] = field(default_factory=list)
    proof: str = ""
    holds: dict[str, str] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return self.status in ("done", "built")

    def enter(self, task: Task) -> None:
        task.note = self.note
        task.criteria = self.rows
        task.proof = self.proof
        task.holds = self.holds


def unproved(story: Story, status: str, note: str) -> Verdict:
    criteria = evidence.criteria_of(story)
    rows = [Row(each.text, "", evidence.MANUAL if each.is_manual else evidence.UNPROVED) for each in criteria]
    return Verdict(status, note, rows)


def blocked(story: Story, claims: Claims) -> Verdict:
    return unproved(story, "blocked", f"the builder is blocked: {claims.blocked}")


@dataclass
class Examination:
    """Of a change that has passed the approved gates."""

    plan: Plan
    story: Story
    change: Change
    approved: gates.Gates
    claims: Claims
    accepted: list[str]

    def verdict(self, rules: RuleCheck) -> Verdict:
        if rules.broken:
            return unproved(self.story, "failed", "\n".join(["`check-changes` found a broken rule", *rules.broken]))
        findings = holds.find(self.change, self.approved.commands, self.plan, self.story.id)
        findings.update(_fingerprinted(*(f"it waives a decision's rule: {each}" for each in rules.waived)))
        if held := self._held(findings):
            return held
        edits = dict(self.change.edits)
        edits.pop(self.change.from_top(self.plan.name), None)  # Its ticks are no work.
        self.change = replace(self.change, edits=edits)
        result = self._proved()
        if result.passed and (accepted := list(findings.values())):
            result.proof += f" The user accepted that {'; '.join(accepted)}."
        return result

    def _held(self, findings: dict[str, str]) -> Verdict | None:
        waiting = {key: finding for key, finding in findings.items() if key not in self.accepted}
        if not waiting:
            return None
        held = unproved(self.story, "held", f"held for the user's review: {'; '.join(waiting.values())}")
        held.holds = waiting
        return held

    def _proved(self) -> Verdict:
        change = self.change
        if not change.edits:
            if not self.claims.already_built:
                return unproved(self.story, "failed", "it changed no file, so passing gates would prove nothing")
            tests = [case for case in evidence.existing_tests(change) if evidence.can_fail(case, change)]
            return self._with_evidence(tests, "No new test: the builder says that it was built already.")
        if all(criterion.is_manual for criterion in evidence.criteria_of(self.story)):
            return self._with_evidence([], "No test: every criterion is manual.")

        tests = [case for case in change.changed_tests if evidence.can_fail(case, change)]
        only_comments = self._changes_only_comments(tests)
        only_idle_tests = bool(change.changed_tests) and not tests
        evident = excuses.evident(self.story, change)
        excuse = holds.no_test_in_plan(self.story) or ("" if self.claims.no_test else evident)
        has_nothing_to_try = only_comments or only_idle_tests or (excuse and not tests)
        result = NO_PROOF if has_nothing_to_try else proof.attempt(change, self.approved)
        if result.gate:
            how = f"Proof: `{result.gate}` fails without the change, and passes with it."
            return self._with_evidence(tests or self._failed_tests(result), how, result)
        if excuse:
            return self._with_evidence(tests, f"No test, as the plan says: {excuse}", excused=True)
        if self.claims.no_test:
            how = f"No test, as the builder says: {self.claims.no_test}"
            doubt = "" if evident else excuses.doubt(self.story, change, self.claims.no_test)
            held = self._held(_fingerprinted(doubt)) if doubt else None
            return held or self._with_evidence(tests, how, excused=True)
        if result.broken_copy:
            finding = "its tests could not be tried without the change, since the gates fail in a copy of the project"
            held = self._held(_fingerprinted(finding))
            if held:
                held.proof = f"In the copy, {result.broken_copy}"
            return held or self._with_evidence(tests, f"No proof, and the user accepted that {finding}.")
        return unproved(self.story, "failed", self._why_unproved(tests, only_comments))

    def _changes_only_comments(self, tests: list[Case]) -> bool:
        """A test that looks for a comment proves only a story about comments."""
        if tests and excuses.is_about_prose(self.story):
            return False
        edits = [edit for edit in self.change.edits.values() if not (tests and edit.is_test)]
        return bool(edits) and all(edit.is_only_comments for edit in edits)

    def _why_unproved(self, tests: list[Case], only_comments: bool) -> str:
        excuse = "If the story can have no such test, say why as `No test: REASON`."
        if only_comments:
            return f"only comments changed\nBuild it, with a test that fails without the change. {excuse}"
        if not self.change.changed_tests:
            return f"it has no new or changed test\nWrite one that fails without the change. {excuse}"
        names = ", ".join(map(str, (tests or self.change.changed_tests)[:5]))
        if not tests:
            return f"its tests check nothing: {names}\nAssert what the criteria ask for."
        return (
            f"its tests do not fail without the rest of the change: {names}\n"
            f"Test the new behaviour, in a place where the gates run it. {excuse}"
        )

    def _failed_tests(self, result: proof.Result) -> list[Case]:
        """The tests were there before the story, and it made them pass."""
        named = [case for case in evidence.existing_tests(self.change) if result.names(case)]
        return named or [written_tests.whole_file(result.gate, "")]

    def _with_evidence(
        self, tests: list[Case], how: str, result: proof.Result = NO_PROOF, excused: bool = False
    ) -> Verdict:
        finder = evidence.Finder(self.change, self.approved.commands, tests, result, excused)
        rows = finder.rows(self.story, self.claims)
        missing = [
            f"{number}. {row.criterion}" + _reason(row)
            for number, row in enumerate(rows, 1)
            if row.state == evidence.MISSING
        ]
        if missing:
            advice = "Write a test for each, or name the one that it has as `Evidence NUMBER: FILE::TEST`."
            return Verdict("failed", f"no evidence for {'; '.join(missing)}\n{advice}", rows, how)
        if held := self._held(_fingerprinted(*finder.doubts)):
            return held
        waits = any(row.state == evidence.MANUAL for row in rows)
        return Verdict("built" if waits else "done", "", rows, how)


def _reason(row: Row) -> str:
    return f" ({row.evidence})" if row.evidence else ""


def _fingerprinted(*findings: str) -> dict[str, str]:
    return {f"{zlib.crc32(finding.encode(errors='replace')):08x}": finding for finding in findings}
