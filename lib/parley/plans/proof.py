"""Seeing a story's tests fail without the rest of its change, in a copy of the project."""

from __future__ import annotations

import re
import time
from typing import NamedTuple

from parley import markdown
from parley.plans import gate_files, gates, scratch_copy, source_text, undoing
from parley.plans.story_change import Change
from parley.plans.written_tests import Case

LINTER = re.compile(
    r"lint|ruff|flake8|mypy|pyright|prettier|black|isort|fmt|format|clippy|\bvet\b|\btsc\b|type-?check|--check"
)
TESTER = re.compile(r"test|spec|jest|mocha")
# A step that runs tests whatever its options say, as in `go test -vet=off` or `make lint test`.
RUNNER = re.compile(r"(?:^|[\s/])(?:(?:py|unit|vi|nex|c|--)?test|jest|mocha|rspec|phpunit)(?!\S)")
TASKS = re.compile(r"\s*(?:make|just|task|run-[sp]|npm-run-all|\S*gradlew?|mvn)\s")
IMPORT = re.compile(r"(?m)^\s*(?:use|using|import|from)\s(?:[^\n{(]*[{(][^})]*[})])?.*")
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


def _only_lints(step: str) -> bool:
    linter = LINTER.search(step)
    runner = RUNNER.search(step)
    if linter and runner:  # In `eslint src test` it is a folder.
        return linter.start() < runner.start() and not TASKS.match(step)
    return bool(linter)


def _runs_tests(command: str, commands: list[str]) -> bool:
    """A linter's complaint proves nothing, nor does a build's where another gate runs the tests."""
    steps = [step for step in re.split(r"&&|;", command) if not _only_lints(step)]
    if any(map(TESTER.search, steps)):
        return True
    only_builds = BUILDER.search(command) and any(map(TESTER.search, commands))
    return bool(steps) and not only_builds


def _gist(failure: str) -> str:
    return re.sub(r"[\d.]+", "", failure)


def _only_imports_the_new(change: Change) -> bool:
    """An import that nothing uses stops a compiler too, though no test touches the story's work."""
    known = source_text.identifiers("\n".join(edit.old for edit in change.edits.values()))
    new = change.defined - known
    code = "\n".join(source_text.blanked(edit.path, edit.new, False) for edit in change.edits.values() if edit.is_test)
    used = "\n".join([IMPORT.sub("", code), *(case.text for case in change.changed_tests if case.name)])
    imported = source_text.identifiers("\n".join(line for line in IMPORT.findall(code) if " as " not in line))
    return bool(new & imported) and new.isdisjoint(source_text.identifiers(used))


class _Experiment:
    def __init__(self, change: Change, approved: gates.Gates, copy: scratch_copy.Copy, setup: str) -> None:
        self.change = change
        self.commands = approved.commands
        self.copy = copy
        self.setup = setup

    def failures(self, contents: undoing.Files, last: str = "", seconds: int = 0) -> dict[str, str]:
        """Run the gates in order, as one may build what the next tests: up to `last`, else until tests fail."""
        self.copy.put(contents)
        if self.setup:
            self.copy.failure(self.setup)
        found = {}
        for command in self.commands:
            if LINTER.search(command) and not _runs_tests(command, self.commands):
                continue
            failure = self.copy.failure(command, seconds)
            if failure and _runs_tests(command, self.commands):
                found[command] = failure
            if command == last or (found and not last):
                break
        return found

    def result(self, variants: list[undoing.Files], kept: set[str]) -> Result:
        raising, *idle = variants
        began = time.monotonic()
        failures = self.failures(raising)
        if idle:
            # Tests that are content with new functions that do nothing prove nothing. Others may wait on them for ever.
            without_work = self.failures(idle[0], seconds=60 + int(10 * (time.monotonic() - began)))
            failures = without_work and (failures or without_work)
        if not failures:
            return Result()
        [(gate, failure)] = failures.items()
        tests = self.change.changed_tests
        is_unexplained = tests and not any(map(Result(gate, failure).names, tests))
        if is_unexplained:
            if _only_imports_the_new(self.change):
                return Result()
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
