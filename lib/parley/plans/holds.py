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
    | \#\[cfg\((?!test\)) | \#\[should_panic | ^\s*if[\s(]+(?:[Ff]alse|0)\s*[:){]
    | GTEST_SKIP | \bDISABLED_ | XCTSkip | @tag\ :skip
    | ^(?:exit\ 0|(?:sys|process)\.exit\(0?\)|os\._exit\(0\))(?=;?\s*$)"""
)
SKIP_IN_COMMENT = re.compile(r"doctest:\s*\+SKIP|^//\s*(?:go:build|\+build)\b")
CONDITION = re.compile(
    r"(?i)(?:\b|skip|run|disabled)(?:if|unless|on)|importorskip|skip:\s*(?!true)[\w!]|go:build (?!ignore)"
    r"|#\[cfg\((?!any\(\)|false)|should_panic"
)
SHELVED = re.compile(r"(?i)^\.|(?:^|[-_])(?:disabled|skip(?:ped)?|ignored?|archived?|broken|quarantined?|wip|bak)$")
TABLE_ROW = re.compile(r"(?:pytest\.param)?[(\[{].*[)\]}],")
SHELL_CHECK = re.compile(r"(?:^|[!&|;] ?|if )(?:\[|test |grep |diff |cmp )")
PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "conftest.py", "noxfile.py")


def _returns_early(shapes: list[str], index: int) -> bool:
    if not re.fullmatch(r"\s+return;?\s*", shapes[index]):
        return False
    above = next((shape for shape in reversed(shapes[:index]) if shape.strip()), "")
    below = next((shape for shape in shapes[index + 1 :] if shape.strip()), "")
    is_unreached = source_text.indent(below) == source_text.indent(shapes[index])
    return is_unreached and not above.rstrip().endswith("else") and not re.match(r"\s*[})]", below)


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
        if (found and not is_closing_exit) or _returns_early(shapes, index):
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
            name = next((case.name for case in cases if case.start <= index < case.end), "")
            is_on_other_item = not name and is_conditional and re.match(r"#\[cfg\((?!.*\btest\b)", line)
            if not is_on_other_item:
                yield name, re.sub(r"(?<=should_panic)\(.*\)", "", line), is_conditional

    known = Counter(skip for edit in change.edits.values() for skip in placed(edit.path, edit.old))
    old_names = {case.name for case in change.old_cases}
    for edit in change.edits.values():
        has_old_tests = any(case.path == edit.path and case.name in old_names for case in change.new_cases)
        has_old_tests = has_old_tests or (edit.path.endswith("conftest.py") and "autouse" in edit.new)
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
    left, entered = (set(PurePosixPath(path).parts[:-1]) for path in (old, new))
    was_among_tests, is_among_tests = (any(map(written_tests.TEST_FOLDER.fullmatch, each)) for each in (left, entered))
    is_in_source = source_text.suffix(new) == ".rs" or not entered.isdisjoint(("src", "lib"))
    if any(map(SHELVED.search, entered - left)) or (was_among_tests and not is_among_tests and not is_in_source):
        return False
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


def _is_thinned(old: Case, new: Case, change: Change) -> bool:
    """It only lost assertions or rows of its table, and no other test took them over."""
    others = [case for case in change.changed_tests if case != new]
    if old.body == new.body:
        lost = Counter(old.rows) - Counter(new.rows) - Counter(value for case in others for value in case.rows)
        return bool(lost) and bool(new.rows) and set(new.rows) <= set(old.rows)
    gone = set(old.body).difference(new.body, *(case.body for case in others))
    checks = [line for line in gone if TABLE_ROW.fullmatch(line) or written_tests.ASSERTION.search(line)]
    return bool(checks) and set(new.body) <= set(old.body)


def _is_collected(case: Case, text: str) -> bool:
    """Python's runners pass over a plain class, unless its name says that it holds tests."""
    around = written_tests.enclosing(case, text) if source_text.suffix(case.path) == ".py" else []
    plain = re.fullmatch(r"class (\w+)(?:\((?:object)?\))?:", around[0]) if around else None
    if not plain or re.search(rf"class \w+\([^)]*\b{plain[1]}\b", text):
        return True
    return plain[1].startswith("Test") and not re.search(r"self\.assert[A-Z]", case.text)


def _gate_texts(change: Change, commands: list[str]) -> list[str]:
    """The commands, what they lead to, and Python's test settings, as they were before the story."""
    reached = gate_files.Reach(change, commands, old=True).parts.values()
    settings = [change.text(change.from_top(name), old=True) for name in PYTHON_SETTINGS]
    return [*commands, *(part for parts in reached for part in parts), *settings]


def _runs_doctests(change: Change, commands: list[str], path: str) -> bool:
    """Otherwise an example in a README or a docstring is only prose."""
    if source_text.suffix(path) == ".rs":
        return True
    readers = [path, *filter(source_text.is_code, change.test_files)]
    texts = [*_gate_texts(change, commands), *(change.text(each, old=True) for each in readers)]
    return any(re.search(r"(?i)doctest|DocFileSuite|sybil", text) for text in texts)


def _deselected(change: Change, commands: list[str]) -> Findings:
    """An old test gains a mark that the gates leave out, as with `pytest -m "not slow"`."""
    choices = re.findall(r"-m\W+\w.*", "\n".join(_gate_texts(change, commands)))
    for mark in sorted(set(re.findall(r"\bnot (\w+)", " ".join(choices)))):
        marked = re.compile(rf"\bmark\.{mark}\b")
        running = {(case.path, case.name) for case in change.old_cases if not marked.search(case.text)}
        for case in change.new_cases:
            if (case.path, case.name) in running and marked.search(case.text):
                yield change.edits[case.path], f"it skips {case}, since the gates leave out the mark {mark}"


def _lost_modules(change: Change) -> Findings:
    """Rust compiles a file's tests only while another file declares it."""
    sources = [edit for edit in change.edits.values() if source_text.suffix(edit.path) == ".rs"]

    def declared(path: str, text: str) -> set[str]:
        return set(re.findall(r"\bmod (\w+);", source_text.blanked(path, text)))

    kept = {name for edit in sources for name in declared(edit.path, edit.new)}
    for edit in sources:
        place = PurePosixPath(edit.path)
        for name in sorted(declared(edit.path, edit.old) - kept):
            folders = (place.parent, place.with_suffix(""))
            paths = [str(folder / file) for folder in folders for file in (f"{name}.rs", f"{name}/mod.rs")]
            for path in (path for path in paths if written_tests.cases(path, change.text(path))):
                yield edit, f"it skips the tests in {path}, which {edit.path} no longer declares"


def _lost_cases(change: Change, commands: list[str]) -> Findings:
    successors = _Successors(change)
    deleted: dict[str, list[str]] = {}
    with_examples = {case.path for case in change.old_cases if case.is_example}
    as_prose = {path for path in with_examples if not _runs_doctests(change, commands, path)}
    for old in change.old_cases:
        if old.is_example and old.path in as_prose:
            continue
        new = successors.take(old)
        namesakes = [case for case in successors.free if (case.path, case.name) == (old.path, old.name)]
        hiding = [case for case in namesakes if case.text not in change.edits[old.path].old]
        if not new:
            deleted.setdefault(old.path, []).append(old.name)
        elif any(_is_emptied(old, case) for case in (new, *hiding)):
            yield change.edits[new.path], f"it empties the test {new}"
        elif _is_thinned(old, new, change):
            yield change.edits[new.path], f"it deletes checks from the test {new}"
        elif not _is_collected(new, change.text(new.path)) and _is_collected(old, change.text(old.path, old=True)):
            yield change.edits[new.path], f"it skips {new}, whose class is no longer one of tests"
    for path, names in deleted.items():
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        yield change.edits[path], f"it deletes from {path}: {', '.join(names[:5])}{more}"


def _lost_checks(edit: Edit, change: Change) -> bool:
    """A script has fewer checks, and they did not move to another."""

    def checks(text: str) -> list[str]:
        lines = written_tests.whole_file(edit.path, text).body
        return [line for line in lines if SHELL_CHECK.search(line) or written_tests.ASSERTION.search(line)]

    is_script = source_text.suffix(edit.path) in source_text.SHELL or written_tests.has_test_name(edit.path)
    gone = [line for line in checks(edit.old) if not any(line in other.new for other in change.edits.values())]
    return is_script and len(gone) > len(set(checks(edit.new)) - set(checks(edit.old)))


def _lost_files(change: Change) -> Findings:
    """Scripts, helpers and fixtures, in which no single test can be told apart."""
    arrivals = [edit for edit in change.edits.values() if edit.before is None and edit.is_test]
    for edit in change.edits.values():
        mattered = edit.before or (edit.before is not None and edit.path.endswith("__init__.py"))  # For unittest.
        if not edit.is_test or not mattered or written_tests.cases(edit.path, edit.old):
            continue
        old = written_tests.whole_file(edit.path, edit.old)
        if edit.after is not None:
            if _is_emptied(old, written_tests.whole_file(edit.path, edit.new)):
                yield edit, f"it empties {edit.path}"
            elif _lost_checks(edit, change):
                yield edit, f"it deletes checks from {edit.path}"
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
    found = [*_lost_cases(change, commands), *_lost_files(change), *_lost_modules(change), *_skipped(change)]
    found += [*_deselected(change, commands), *_eased_story(change, plan, story_id)]
    for edit, could_weaken in gate_files.edits(change, commands):
        if could_weaken:
            found.append((edit, f"it edits what the gates run, in {edit.path}"))
    return {edit.fingerprint(finding): finding for edit, finding in found}
