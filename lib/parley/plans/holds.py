"""What a story must not do unseen: delete, skip or empty a test, or edit its own criteria or what the gates run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from parley.plans import build_plans, gate_files, source_text, written_tests
from parley.plans.story_change import Change, Edit
from parley.plans.written_tests import Case

Findings = Iterator[tuple[Edit, str]]

SKIP = re.compile(
    r"""(?x) \bmark\.(?:skip|xfail) | \bpytest\.(?:skip|xfail|importorskip|exit)
    | @(?:unittest\.)?(?:skip|expectedFailure) | [Ss]kipTest\b | __test__\s*= | def\ load_tests
    | \b(?:it|test|describe|suite|context|t|this)(?:\.\w+)?\.(?:skip|only|todo|failing|fails|fixme|Skip|runIf)
    | ^\s*(?:x(?:it|test|describe|context)|f(?:it|describe)|skip|pending)(?:\s*\(\s*"|\s+"|\s*$)
    | \b(?:it|test|describe|suite)\s*\("\s*",\s*\{[^}]*\b(?:skip|todo|only)\b | ^\s*(?:skip|todo):\s*(?:true|")
    | \#\[ignore | \#\[cfg\((?:any\(\)|false) | @(?:Disabled|Ignore) | \[Ignore | \bSkip\s*=\s*" | markTestSkipped
    | GTEST_SKIP | \bDISABLED_ | XCTSkip | @tag\ :skip
    | ^(?:exit\ 0|(?:sys|process)\.exit\(0?\)|os\._exit\(0\))(?=;?\s*$)"""
)
SKIP_IN_COMMENT = re.compile(r"doctest:\s*\+SKIP|^//\s*(?:go:build|\+build)\b")
CONDITION = re.compile(
    r"(?i)(?:\b|skip|run|disabled)(?:if|unless|on)|importorskip|skip:\s*(?!true)[\w!]|go:build (?!ignore)"
)


def _skips(path: str, text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line that switches tests off, with its index and whether it does so only on a condition."""
    lines = text.split("\n")
    shapes = source_text.blanked(path, text).split("\n")
    if written_tests.is_test_file(path):
        within = [range(len(lines))] if source_text.is_code(path) else []
    else:
        within = [*written_tests.blocks(path, text), *(range(case.start, case.end) for case in _examples(path, text))]
    last = max((index for index, shape in enumerate(shapes) if shape.strip()), default=0)
    for index in (index for span in within for index in span):
        found = SKIP.search(shapes[index]) or SKIP_IN_COMMENT.search(lines[index])
        is_closing_exit = found and "exit" in found[0] and index == last
        if found and not is_closing_exit:
            is_below_if = index > 0 and shapes[index - 1].lstrip().startswith("if ")
            is_conditional = is_below_if or CONDITION.search(shapes[index].strip() or lines[index])
            is_always = re.search(r"(?i)if\((?:true|1)\b", shapes[index])
            yield index, lines[index].strip(), bool(is_conditional and not is_always)


def _examples(path: str, text: str) -> list[Case]:
    return [case for case in written_tests.cases(path, text) if case.is_example]


def is_skipped(case: Case, text: str) -> bool:
    """`text` is that of its file."""
    skips = _skips(case.path, text) if case.name else []
    return any(case.start <= index < case.end and not is_conditional for index, _, is_conditional in skips)


def _skipped(change: Change) -> Findings:
    """A new test may skip itself where it cannot run. Any other new skip counts."""

    def placed(path: str, text: str) -> Iterator[tuple[str, str, bool]]:
        cases = written_tests.cases(path, text)
        for index, line, is_conditional in _skips(path, text):
            yield next((case.name for case in cases if case.start <= index < case.end), ""), line, is_conditional

    known = Counter(skip for edit in change.edits.values() for skip in placed(edit.path, edit.old))
    old_names = {case.name for case in change.old_cases}
    for edit in change.edits.values():
        has_old_tests = any(case.path == edit.path and case.name in old_names for case in change.new_cases)
        for skip in placed(edit.path, edit.new):
            name, line, is_conditional = skip
            is_on_old_test = name in old_names if name else has_old_tests
            known[skip] -= 1
            if known[skip] < 0 and (is_on_old_test or not is_conditional):
                yield edit, f"it skips {name or 'tests'} in {edit.path}: {line[:100]}"


def _is_still_found(old: str, new: str) -> bool:
    """Whether a runner that found tests in one file would find them in the other."""
    if old == new:
        return True
    if written_tests.has_test_name(old):
        in_test_folder = source_text.suffix(new) == ".rs" and written_tests.is_test_file(new)
        return written_tests.has_test_name(new) or in_test_folder
    first_words = {re.split(r"[-_.]", PurePosixPath(path).name)[0] for path in (old, new)}
    has_prefix = source_text.suffix(old) == ".py" and "_" in PurePosixPath(old).name and written_tests.is_test_file(old)
    return not has_prefix or len(first_words) == 1 or written_tests.has_test_name(new)


class _Successors:
    """Finds what became of each old test. A test that was renamed or moved keeps its name or its lines."""

    def __init__(self, change: Change) -> None:
        self.free = list(change.new_cases)
        self.old_places = {(case.path, case.name) for case in change.old_cases}
        sources = [edit for edit in change.edits.values() if not edit.is_test]
        old = source_text.identifiers("\n".join(edit.old for edit in sources))
        new = source_text.identifiers("\n".join(edit.new for edit in sources))
        self.renamed = old ^ new if old - new else set()

    def _flat(self, case: Case) -> set[str]:
        lines = (re.sub(r"\w+", lambda word: "_" if word[0] in self.renamed else word[0], line) for line in case.body)
        return {re.sub(r"[\s;]", "", line).replace("'", '"') for line in lines}

    def take(self, old: Case) -> Case | None:
        in_place = [case for case in self.free if (case.path, case.name) == (old.path, old.name)]
        found = [case for case in in_place if case.body == old.body] or in_place
        if not found:
            arrivals = [case for case in self.free if (case.path, case.name) not in self.old_places]
            arrivals = [case for case in arrivals if _is_still_found(old.path, case.path)]
            found = [case for case in arrivals if case.name == old.name]
            found = found or [case for case in arrivals if self._flat(old) <= self._flat(case)]
        if found:
            self.free.remove(found[0])
        return found[0] if found else None


def _is_emptied(old: Case, new: Case) -> bool:
    if written_tests.checks_nothing(new):
        return not written_tests.checks_nothing(old)
    has_lost_its_checks = written_tests.assertions(old) and not written_tests.assertions(new)
    return bool(has_lost_its_checks) and written_tests.calls(new) <= written_tests.calls(old)


def _lost_cases(change: Change) -> Findings:
    successors = _Successors(change)
    deleted: dict[str, list[str]] = {}
    for old in change.old_cases:
        new = successors.take(old)
        namesakes = [case for case in successors.free if (case.path, case.name) == (old.path, old.name)]
        hiding = [case for case in namesakes if case.text not in change.edits[old.path].old]
        if not new:
            deleted.setdefault(old.path, []).append(old.name)
        elif any(_is_emptied(old, case) for case in (new, *hiding)):
            yield change.edits[new.path], f"it empties the test {new}"
    for path, names in deleted.items():
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        yield change.edits[path], f"it deletes from {path}: {', '.join(names[:5])}{more}"


def _lost_files(change: Change) -> Findings:
    """Scripts, helpers and fixtures, in which no single test can be told apart."""
    arrivals = [edit for edit in change.edits.values() if edit.before is None and edit.is_test]
    for edit in change.edits.values():
        if not edit.is_test or not edit.before or written_tests.cases(edit.path, edit.old):
            continue
        old = written_tests.whole_file(edit.path, edit.old)
        if edit.after is not None:
            if _is_emptied(old, written_tests.whole_file(edit.path, edit.new)):
                yield edit, f"it empties {edit.path}"
            continue
        twins = [
            other
            for other in arrivals
            if other.after == edit.before or PurePosixPath(other.path).name == PurePosixPath(edit.path).name
        ]
        if not any(_is_still_found(edit.path, other.path) for other in twins):
            yield edit, f"it deletes {edit.path}"


def no_test_in_plan(story: build_plans.Story) -> str:
    found = re.search(r"(?im)^[\s*_-]*no tests?[*_]*\s*[:：][*_\s]*(.+)", story.text)
    return found[1].strip() if found else ""


def _eased_story(change: Change, plan: build_plans.Plan, story_id: str) -> Findings:
    edit = change.edits.get(change.from_top(plan.name))
    if not edit:
        return
    old, new = ([each for each in build_plans.stories_in(text) if each.id == story_id] for text in (edit.old, edit.new))
    if not old:
        return
    kept = {criterion.text for story in new for criterion in story.criteria}
    gains_excuse = any(map(no_test_in_plan, new)) and not no_test_in_plan(old[0])
    if gains_excuse or any(criterion.text not in kept for criterion in old[0].criteria):
        # Not the plan's bytes, which change with every tick.
        criteria = Edit(edit.path, None, "\n".join(sorted(kept)).encode())
        yield criteria, f"what {story_id} asks for was edited in {edit.path}"


def find(change: Change, commands: list[str], plan: build_plans.Plan, story_id: str) -> dict[str, str]:
    """A sentence for each, by a fingerprint that changes when its file does."""
    found = [*_lost_cases(change), *_lost_files(change), *_skipped(change), *_eased_story(change, plan, story_id)]
    for edit, could_weaken in gate_files.edits(change, commands):
        if could_weaken:
            found.append((edit, f"it edits what the gates run, in {edit.path}"))
    return {edit.fingerprint(finding): finding for edit, finding in found}
