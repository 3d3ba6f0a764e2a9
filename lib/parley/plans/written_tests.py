"""Finding the tests in a file, whether it is a test file or source that holds its own."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from parley.plans import source_text
from parley.plans.source_text import blanked, suffix

TEST_NAME = re.compile(
    r"(?i:^tests?(?:[-_.]|$)|^spec_helper|[-_.](?:tests?|spec|unittest|cy|e2e)\.\w+$|\.(?:bats|feature|t)$)"
    r"|[a-z\d](?:Tests?|Spec|IT)\.\w+$|^Test[A-Z]"
)
TEST_FOLDER = re.compile(
    r"(?i:(?:.*[-_.])?tests?|specs?|t|e2e|cypress|test[-_]?(?:data|utils?|helpers?|support|suite|fixtures)"
    r"|__(?:tests|mocks|snapshots|fixtures)__|step_definitions)|\w+[a-z]Tests?"
)
HELPER_NAME = re.compile(r"(?i)conftest\.py|.*\.(?:snap|golden)|(?:setup-?tests?|(?:jest|vitest)\.setup)\.\w+")
TITLE = r"""(?P<quote>["'`])(?P<title>.+?)(?<!\\)(?P=quote)"""
# The line that opens a test, in the frameworks that name tests and in those that give them a title.
OPENING = re.compile(
    r"\s*(?:(?:async |public |static |override )*(?:def|func|function|void) (?P<name>(?:[Tt]est|Fuzz|Example)\w*)\s*\("
    r"|(?P<shell>test\w+)\s*\(\)\s*\{"
    r"|(?:TEST|TEST_[FP])\(\w+,\s*(?P<macro>\w+)"
    r"|Scenario(?: Outline)?:\s*(?P<scenario>.+)"
    r"|(?:await )?(?:[xf]?it|x?test|specify|scenario|@test|TEST_CASE|test_that|testWidgets|t\.test|Deno\.test"
    r"|\]\)(?=\()|`(?=\())"  # The end of the table in `test.each`.
    rf"(?:\.\w+(?:\(.*?\))?)*(?:\s*\(\s*|\s+)(?:{TITLE}|$)"
    r"|(?P<unnamed>unittest)\s*(?:\{|$))"
)
# An attribute that makes the function below it a test.
ATTRIBUTE = re.compile(
    r"\s*(?:#\[(?:\w+::)*(?:test|rstest|test_case|Test)\b|@(?:Parameterized|Repeated)?Test\b"
    r"|\[(?:Fact|Theory|Test|TestMethod|TestCase)\b)"
)
DECORATION = re.compile(r"\s*(?:@(?!test\b)\w|#\[|\[[A-Z])")
TABLE = re.compile(r"(?i)[@#\[]+[\w.]*(?:paramet|case|InlineData|(?:Value|Csv)Source)")
FUNCTION = re.compile(r"(?:\b(?:fn|fun|func|function|void|Task|def)\s+)(`[^`]+`|\w+)")
# In a source file: the blocks that are there only for its tests.
TEST_BLOCK = re.compile(
    r"\s*#\[cfg\((?:all\()?test\b|if\s*\(.*(?:import\.meta\.vitest|NODE_TEST_CONTEXT)"
    r"|class \w+\(.*TestCase\)|class Test[A-Z_]|describe\s*\("
)
MAIN_BLOCK = re.compile(r"if __name__|if \(require\.main")
PYTHON_EXAMPLE = re.compile(r"(?m)^[ \t]*>>> .*(?:\n(?![ \t]*(?:\"\"\"|'''|```|$)).*)*")
RUST_EXAMPLE = re.compile(r"(?m)^[ \t]*//[/!] ?```(.*)\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!] ?```")

ASSERTION = re.compile(
    r"(?i)assert|expect|should|\bmust|verify|\bcheck|\brequire[.(_]|raises|throws|refute|snapshot|\bfail|\bpanic"
    r"|\bt\.(?:error|fatal|is|ok|true|false|deep|equal)|\b(?:ok|(?:deep)?(?:strict)?equal)\(|\b(?:throw|raise|then)\b|>>>"
)
CONSTANT = r"""(?:true|false|none|null|-?\d+|"[^"{$]*"|'[^'{$]*')"""
# An assertion that holds whatever the code does.
TAUTOLOGY = re.compile(
    rf"""(?ix) (?<!\w)(?:\w+\.)*(?:assert(?!_(?!eq|ne|that|true))\w*!?|expect)(?:\.\w+)*\s*(?:
        (?:[\s(),+*=!<>]|\b(?:not|is)\b|\.(?:to|not)\w*|{CONSTANT})+ (?=[;}}]|$)
      | \(?(?P<same>[\w.]+)\s*(?:===?|,|\)\.to\w+\()\s*(?P=same)[\s)]*(?=[;}}]|$)
      | .*(?:\bor|\|\|)\s+true\b.*
    )"""
)
SWALLOWED = re.compile(
    r"except(?: (?:Base)?Exception| AssertionError)?(?: as \w+)?:\s*(?:pass|return|(?:print|log\w*\.\w+)\(.*)\s*$"
    r"|catch\s*(?:\(\w*\))?\s*\{\s*(?:console\.\w+\(.*\s*)?\}[\s});]*$"
)
CALL = re.compile(r"(\w+)!?\s*\(")
IDLE = re.compile(r"[\s(){};]*(?:pass|\.\.\.|end|true|:|exit 0|return|echo\b.*|set -\w+|\"[\s\"]*)?[\s(){};]*")
NO_CHECKS = {
    "print",
    "println",
    "log",
    "Log",
    "Logf",
    "Println",
    "Printf",
    "dbg",
    "if",
    "for",
    "function",
    "async",
    "catch",
}


class Case(NamedTuple):
    path: str
    name: str  # Empty where the whole file is the test.
    start: int  # The index of its first line, decorators included.
    end: int
    text: str
    body: tuple[str, ...]  # Its lines below the name, without comments or indentation.

    def __str__(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path

    @property
    def is_example(self) -> bool:
        return self.name.startswith("doctest")

    @property
    def rows(self) -> tuple[str, ...]:
        """The values in the table that its decorators run it on, however that is wrapped."""
        above = re.split(rf"(?m)^.*\b(?:def|fn|fun|void) {re.escape(self.name)}\b", self.text)
        tables = [part for part in re.split(r"(?m)^\s*(?=@|#\[|\[[A-Z])", above[0]) if TABLE.match(part)]
        code = source_text.blanked(self.path, "".join(tables), strings=False) if tables and above[1:] else ""
        return tuple(re.findall(r"""[^\s,()\[\]"']+""", code))


def _is_only_named_so(path: str) -> bool:
    """Source such as `app/api_spec.py` or `src/main/java/LoadTest.java`, where no runner looks for tests."""
    if re.search(r"(?:^|/)src/main/(?:java|kotlin|scala)/", path):
        return not TEST_FOLDER.fullmatch(path.partition("/")[0])
    is_about_a_spec = "spec" in path and not path.startswith(("spec/", "specs/", "e2e/")) and "test" not in path.lower()
    return is_about_a_spec and suffix(path) in (".py", ".rs", ".go")


def has_test_name(path: str) -> bool:
    name = PurePosixPath(path).name
    return not _is_only_named_so(path) and bool(TEST_NAME.search(name)) and suffix(name) not in source_text.DOCUMENTS


def is_test_file(path: str) -> bool:
    """Tests, and the helpers and fixtures that go with them."""
    if _is_only_named_so(path):
        return False
    *folders, name = PurePosixPath(path).parts
    if suffix(name) in source_text.DOCUMENTS:
        folders = [folder for folder in folders if not folder.startswith("spec")]
    return has_test_name(path) or bool(HELPER_NAME.fullmatch(name)) or any(map(TEST_FOLDER.fullmatch, folders))


def whole_file(path: str, text: str) -> Case:
    body = tuple(line.strip() for line in source_text.code_lines(path, text))
    return Case(path, "", 0, text.count("\n") + 1, text, body)


@lru_cache(maxsize=256)
def cases(path: str, text: str) -> list[Case]:
    if not source_text.is_code(path):
        return list(_examples(path, text)) if suffix(path) in (".txt", *source_text.DOCUMENTS) else []
    lines = text.split("\n")
    shapes = blanked(path, text).split("\n")
    code = blanked(path, text, strings=False).split("\n")
    found: list[Case] = []
    for index, name in _openings(shapes, code):
        if suffix(path) == ".py" and found and index < found[-1].end:
            continue  # A function within a test.
        if suffix(path) == ".go" and name.startswith("test"):
            continue  # Go runs only those with a capital.
        start = _with_decorations(shapes, index)
        end = source_text.block_end(shapes, index)
        body = [_after_name(code[index], name), *code[index + 1 : end]]
        kept = tuple(line.strip() for line in body if line.strip())
        found.append(Case(path, name, start, end, "\n".join(lines[start:end]), kept))
    if not is_test_file(path):  # `def test_connection` in a program is no test.
        found = [case for case in found if assertions(case) or _is_marked(case) or not _does_something(case)]
    return [*found, *_examples(path, text)]


def enclosing(case: Case, text: str) -> list[str]:
    """The lines that open the classes and groups around a test, innermost first. `text` is that of its file."""
    lines = blanked(case.path, text, strings=False).split("\n")
    shapes = blanked(case.path, text).split("\n")
    level = source_text.indent(lines[case.start])
    found = []
    for index in reversed(range(case.start)):
        if shapes[index].strip()[:1] not in ("", ")") and source_text.indent(shapes[index]) < level:
            level = source_text.indent(shapes[index])
            found.append(lines[index].strip())
    return found


def _is_marked(case: Case) -> bool:
    return any(map(ATTRIBUTE.match, case.text.split("\n")))


def _openings(shapes: list[str], code: list[str]) -> Iterator[tuple[int, str]]:
    is_marked = False
    for index, shape in enumerate(shapes):
        if not shape.strip():
            continue
        is_marked = is_marked or bool(ATTRIBUTE.match(shape))
        if is_marked and (function := FUNCTION.search(code[index])):
            is_marked = False
            yield index, function[1].strip("`")
        elif not is_marked and (opening := OPENING.match(code[index])):
            names = [opening[part] for part in ("name", "shell", "macro", "scenario", "title", "unnamed")]
            title_below = re.search(TITLE, "".join(code[index + 1 : index + 2]))
            if name := next(filter(None, names), title_below["title"] if title_below else ""):
                yield index, name.strip()


def _after_name(line: str, name: str) -> str:
    """What a test's first line holds of its body."""
    rest = line.partition(name)[2]
    return re.sub(r"^.*?(?:=>\s*\{?|\)\s*(?:->.*?)?[:{]|\{\s*$|$)", "", rest, count=1)


def _with_decorations(shapes: list[str], index: int) -> int:
    start = index
    for above in range(index - 1, max(index - 200, -1), -1):
        line = shapes[above]
        level = source_text.indent(line) - source_text.indent(shapes[index])
        if level == 0 and DECORATION.match(line):
            start = above
        elif not line.strip() or not (level > 0 or line.lstrip()[0] in ")]"):
            break
    return start


def _examples(path: str, text: str) -> Iterator[Case]:
    """Doctests, each named after the function that it describes."""
    is_rust = suffix(path) == ".rs"
    for found in (RUST_EXAMPLE if is_rust else PYTHON_EXAMPLE).finditer(text):
        if is_rust and not re.fullmatch(r"(?:rust|should_panic|compile_fail|edition\d+|[, ])*", found[1]):
            continue
        if is_rust:
            owners = re.findall(r"\b(?:fn|struct|enum|trait) (\w+)", text[found.end() :])[:1]
        else:
            owners = re.findall(r"(?m)^\s*(?:async )?(?:def|class) (\w+)", text[: found.start()])[-1:]
        example = re.sub(r"(?:\"\"\"|''')\s*$", "", found[0])
        body = tuple(line.strip().lstrip("/!").strip() for line in example.split("\n"))
        start = text.count("\n", 0, found.start())
        yield Case(path, " ".join(["doctest", *owners]), start, start + len(body), example, body)


def blocks(path: str, text: str) -> list[range]:
    """The lines of a source file that are tests or serve only them, doctests aside."""
    lines = text.split("\n")
    shapes = blanked(path, text).split("\n")
    spans = [range(case.start, case.end) for case in cases(path, text) if not case.is_example]
    for index, shape in enumerate(shapes if source_text.is_code(path) else []):
        if not TEST_BLOCK.match(shape) and not MAIN_BLOCK.match(shape):
            continue
        item = index
        while item + 1 < len(shapes) and re.fullmatch(r"\s*(?:#\[.*\]\s*)?", shapes[item]):
            item += 1
        span = range(index, source_text.block_end(shapes, item))
        runs_tests = re.search(r"unittest|doctest|pytest|assert|\btest", "\n".join(lines[index : span.stop]))
        if runs_tests or not MAIN_BLOCK.match(shape):
            spans.append(span)
    outermost: list[range] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.stop)):
        if not outermost or span.start >= outermost[-1].stop:
            outermost.append(span)
    return outermost


def _without_tautologies(line: str) -> str:
    def unless_unfinished(found: re.Match[str]) -> str:
        goes_on_below = found[0].count("(") > found[0].count(")")
        return found[0] if goes_on_below else ""

    return TAUTOLOGY.sub(unless_unfinished, line)


def _live_lines(case: Case) -> list[str]:
    """The body without tautologies, and without all that follows an opening `return`."""
    if case.body and re.fullmatch(r"return;?|exit 0", case.body[0]):
        return []
    return list(map(_without_tautologies, case.body))


def assertions(case: Case) -> int:
    if SWALLOWED.search("\n".join(case.body)) and not ASSERTION.search(re.split(r"\btry\b", " ".join(case.body))[0]):
        return 0
    return sum(1 for line in _live_lines(case) if ASSERTION.search(line))


def calls(case: Case) -> set[str]:
    return {name for line in _live_lines(case) for name in CALL.findall(line)} - NO_CHECKS


def _does_something(case: Case) -> bool:
    return not all(map(IDLE.fullmatch, _live_lines(case)))


def checks_nothing(case: Case, under_test: Collection[str] = ()) -> bool:
    """It is empty, asserts what is always true, or only calls the functions under test. A helper may assert."""
    if assertions(case) or case.is_example:
        return False
    if not _does_something(case):
        return True
    if not case.name or suffix(case.path) in source_text.SHELL:
        return False  # Any command may fail.
    if re.search(r"#\[should_panic|@Test\(expected", case.text):
        return False
    pretends = _live_lines(case) != list(case.body) or bool(SWALLOWED.search("\n".join(case.body)))
    return pretends or (bool(calls(case)) and calls(case).issubset(under_test))
