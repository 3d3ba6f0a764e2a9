"""Seeing a story's tests fail without the rest of its change, in a copy of the project."""

from __future__ import annotations

import re
from typing import NamedTuple

from parley import markdown
from parley.plans import gate_files, gates, scratch_copy, undoing
from parley.plans.story_change import Change
from parley.plans.written_tests import Case

LINTER = re.compile(
    r"lint|ruff|flake8|mypy|pyright|prettier|black|isort|fmt|format|clippy|\bvet\b|\btsc\b|type-?check|--check"
)
TESTER = re.compile(r"test|spec|jest|mocha")
BUILDER = re.compile(r"\b(?:build|compile)\b")
FAILED = re.compile(r"(?i)fail|not ok|error|✖|✕|✗|●")


class Result(NamedTuple):
    gate: str = ""  # The one that failed without the change, and passed with it.
    output: str = ""
    broken_copy: str = ""  # Why nothing could be learnt.

    def names(self, test: Case) -> bool:
        """Whether the output tells of this test's failure."""
        lines = [line for line in self.output.split("\n")[1:] if test.name and test.name in line]
        reports = [line.replace(test.name, "") for line in lines]  # Its own name may hold "fails".
        return any(map(FAILED.search, reports))


def _runs_tests(command: str, commands: list[str]) -> bool:
    """A linter's complaint proves nothing, nor does a build's where another gate runs the tests."""
    steps = [step for step in re.split(r"&&|;", command) if not LINTER.search(step)]
    if any(map(TESTER.search, steps)):
        return True
    only_builds = BUILDER.search(command) and any(map(TESTER.search, commands))
    return bool(steps) and not only_builds


def _gist(failure: str) -> str:
    return re.sub(r"[\d.]+", "", failure)


class _Experiment:
    def __init__(self, change: Change, approved: gates.Gates, copy: scratch_copy.Copy, setup: str) -> None:
        self.change = change
        self.commands = approved.commands
        self.copy = copy
        self.setup = setup

    def failures(self, contents: undoing.Files, last: str = "") -> dict[str, str]:
        """Run the gates in order, as one may build what the next tests: up to `last`, else until tests fail."""
        self.copy.put(contents)
        if self.setup:
            self.copy.failure(self.setup)
        found = {}
        for command in self.commands:
            if LINTER.search(command) and not _runs_tests(command, self.commands):
                continue
            failure = self.copy.failure(command)
            if failure and _runs_tests(command, self.commands):
                found[command] = failure
            if command == last or (found and not last):
                break
        return found

    def result(self, variants: list[undoing.Files], kept: set[str]) -> Result:
        failures = next(filter(None, map(self.failures, variants)), {})
        if not failures:
            return Result()
        [(gate, failure)] = failures.items()
        tests = self.change.changed_tests
        is_unexplained = tests and not any(map(Result(gate, failure).names, tests))
        if is_unexplained:
            start = {path: edit.before for path, edit in self.change.edits.items() if path not in kept}
            failed_already = self.failures(start, gate).get(gate, "")
            is_silent = "\n" not in failure  # Then two failures cannot be told apart.
            if not is_silent and _gist(failed_already) == _gist(failure):
                return Result()
        if control := self.failures({}, gate).get(gate):
            headline, _, output = control.partition("\n")
            return Result(broken_copy=markdown.one_line(f"{headline}: {output[-300:]}"))
        return Result(gate, failure)


def attempt(change: Change, approved: gates.Gates) -> Result:
    kept = {edit.path for edit, _ in gate_files.edits(change, approved.commands)}
    variants = [undoing.without_the_rest(change, kept, raising) for raising in (True, False)]
    if not variants[0]:
        return Result()
    if variants[0] == variants[1]:
        variants.pop()
    # The second copy is slower and may hold stale output, so it is made only if the first cannot pass the gates.
    for is_full in (False, True):
        with scratch_copy.made(change, with_build_output=is_full) as copy:
            result = _Experiment(change, approved, copy, approved.setup if is_full else "").result(variants, kept)
        if not result.broken_copy:
            break
    return result
