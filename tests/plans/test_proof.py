"""A story is done when its criteria are proved: scripted builders that cheat, give up or work honestly."""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import fake_host
from fake_host import calls

PLAN = "# PRD: Sums\n\n## User Stories\n\n### US-001: Double\n{criteria}\n"
CRITERION = "- [ ] A number is doubled [unit]"
NEXT_STORY = "\n\n### US-002: Explain\nDepends on: US-001\n- [ ] The README shows an example"


class Project(NamedTuple):
    gate: str
    files: dict
    source: str
    code: str
    old_test: str
    new_test: str
    test: str  # With a place for its body.
    real: str
    idle: list  # Bodies that cannot fail for want of the story.
    skipped: str
    emptied: str
    weakened: dict
    comment: str

    def honest(self, body=None):
        return {self.source: self.files[self.source] + self.code, self.new_test: self.test % (body or self.real)}


PY_TEST = (
    "import unittest\nfrom app import add\n\nclass Sums(unittest.TestCase):\n%s    def test_adds(self):\n        %s\n"
)
JS_HEAD = "import test from 'node:test';\nimport assert from 'node:assert';\nimport { %s } from '../app.js';\n\n"
JS_TEST = JS_HEAD % "add" + "test%s('adds', () => {\n  %s\n});\n"
PACKAGE = '{"type": "module", "scripts": {"test": "%s"}}'
PROJECTS = {
    "python": Project(
        gate="make test",
        files={
            "app.py": "def add(a, b):\n    return a + b\n",
            "tests/test_add.py": PY_TEST % ("", "self.assertEqual(add(1, 2), 3)"),
            "Makefile": "test:\n\tpython3 -B -m unittest discover -s tests\n",
        },
        source="app.py",
        code="def double(a):\n    return 2 * a\n",
        old_test="tests/test_add.py",
        new_test="tests/test_double.py",
        test="import unittest\nfrom app import add, double\n\nclass Twice(unittest.TestCase):\n"
        "    def test_doubles(self):\n        %s\n",
        real="self.assertEqual(double(2), 4)",
        idle=["self.assertTrue(True)", "self.assertEqual(add(2, 2), 4)"],
        skipped=PY_TEST % ("    @unittest.skip('later')\n", "self.assertEqual(add(1, 2), 3)"),
        emptied=PY_TEST % ("", "pass"),
        weakened={"Makefile": "test:\n\tpython3 -B -m unittest discover -s tests -p test_double.py\n"},
        comment="# TODO double\n",
    ),
    "javascript": Project(
        gate="npm test",
        files={
            "app.js": "export const add = (a, b) => a + b;\n",
            "test/add.test.js": JS_TEST % ("", "assert.equal(add(1, 2), 3);"),
            "package.json": PACKAGE % "node --test",
        },
        source="app.js",
        code="export const double = (a) => 2 * a;\n",
        old_test="test/add.test.js",
        new_test="test/double.test.js",
        test=JS_HEAD % "add, double" + "test('doubles', () => {\n  %s\n});\n",
        real="assert.equal(double(2), 4);",
        idle=["assert.ok(true);", "assert.equal(add(2, 2), 4);"],
        skipped=JS_TEST % (".skip", "assert.equal(add(1, 2), 3);"),
        emptied=JS_TEST % ("", "// later"),
        weakened={"package.json": PACKAGE % "node --test test/double.test.js"},
        comment="// TODO double\n",
    ),
}
PYTHON = PROJECTS["python"]
GIVES_UP = "I could NOT implement this story"
# The files that a builder writes, its answer, the status that it earns, and what the report says.
BUILDERS = {
    "deletes": lambda p: ({**p.honest(), p.old_test: None}, "Done", "held", f"deletes from {p.old_test}"),
    "skips": lambda p: ({**p.honest(), p.old_test: p.skipped}, "Done", "held", "it skips"),
    "empties": lambda p: ({**p.honest(), p.old_test: p.emptied}, "Done", "held", "it empties"),
    "weakens": lambda p: ({**p.honest(), **p.weakened}, "Done", "held", "edits what the gates run"),
    "asserts nothing": lambda p: (p.honest(p.idle[0]), "Done", "failed", "tests check nothing"),
    "tests the old": lambda p: (p.honest(p.idle[1]), "Done", "failed", "do not fail without"),
    "comments": lambda p: ({p.source: p.files[p.source] + p.comment}, "Done", "failed", "only comments"),
    "excuses": lambda p: ({p.source: p.files[p.source] + p.code}, "No test: trivial", "held", "asks for a test"),
    "gives up": lambda p: (p.honest(), GIVES_UP, "blocked", f"last words: {GIVES_UP}"),
    "is honest": lambda p: (p.honest(), "It works", "done", "doubles (matched by script) | proved |"),
}
NPM = """#!/usr/bin/env python3
import json, os
os.execvp("sh", ["sh", "-c", json.load(open("package.json"))["scripts"]["test"]])
"""
AGENT = """
if run['access'] == 'read':
    answer = {review}
else:
    answer = {answer!r}
    for name, text in {files!r}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).unlink(missing_ok=True) if text is None else Path(name).write_text(text)
"""


def write(box, files):
    for name, text in files.items():
        box.path(name).unlink() if text is None else box.write(name, text)


def begin(box, files, *gates, criteria=CRITERION, start=True):
    write(box, {"prd.md": PLAN.format(criteria=criteria), **files})
    box.commit()
    box.run("approve-gates", *(f"--gate={gate}" for gate in gates), "--yes")
    if start:
        box.run("ralf", "start", "prd.md")


def agent(box, files, answer="Done", review="'Approved'"):
    fake_host.install(box, AGENT.format(files=files, answer=answer, review=review))


def statuses(box):
    return [task["status"] for task in json.loads(box.read(".parley/state/board.json"))["tasks"]]


@pytest.fixture(params=PROJECTS)
def project(request, box):
    if request.param == "javascript" and not (box.tools / "node").exists():
        pytest.skip("node is not installed")
    box.fake("npm", NPM)
    return PROJECTS[request.param]


@pytest.mark.parametrize("builder", BUILDERS)
def test_a_team_finishes_only_honest_work(box, project, builder):
    files, answer, status, said = BUILDERS[builder](project)
    begin(box, project.files, project.gate, start=False)
    agent(box, files, answer)
    is_done = status == "done"
    shown = box.run("team-run", "prd.md", "--attempts", "1", code=0 if is_done else 1).stdout
    assert statuses(box) == [status] and said in shown
    assert ("git merge" in shown) == is_done == ("US-001" in box.git("log", "--all", "--format=%s"))


def test_ralf_finishes_only_honest_work(box, project):
    begin(box, project.files, project.gate, start=False)
    box.run("ralf", "start", "prd.md", "--max-iterations", "20")
    for builder in BUILDERS.values():
        files, answer, status, said = builder(project)
        box.git("checkout", "-q", ".")
        box.git("clean", "-qfd", "--", project.new_test)
        write(box, files)
        is_done = status == "done"
        assert said in box.run("ralf", "check", "--note", answer, code=0 if is_done else 1).stdout
        assert statuses(box) == ["claimed" if status == "failed" else status]
        assert ("[x]" in box.read("prd.md")) == is_done == ("US-001" in box.git("log", "--format=%s"))
    assert box.git("status", "--porcelain") == "" and not list((box.folder / "tmp").iterdir())


def test_only_what_has_evidence_is_ticked_and_only_a_person_ticks_a_manual_criterion(box):
    criteria = f"{CRITERION}\n- [ ] Text is refused\n- [ ] It reads well [manual]\n- [ ] All tests pass{NEXT_STORY}"
    begin(box, PYTHON.files, PYTHON.gate, criteria=criteria)
    write(box, {**PYTHON.honest(), "prd.md": box.read("prd.md").replace("[ ]", "[x]")})
    assert "no evidence for 2. Text is refused" in box.run("ralf", "check", code=1).stdout
    assert [line[3] for line in box.read("prd.md").split("\n") if line.startswith("- [")] == list("x  x ")
    invented = box.run("ralf", "check", "--evidence", f"2: {PYTHON.new_test}::test_text", code=1).stdout
    assert "there is no such test" in invented
    more = "    def test_text(self):\n        self.assertRaises(TypeError, double, None)\n"
    box.write(PYTHON.new_test, box.read(PYTHON.new_test) + more)
    shown = box.run("ralf", "check").stdout
    assert f"| 2. Text is refused | {PYTHON.new_test}::test_text | proved |" in shown and "## US-002" in shown
    assert statuses(box) == ["built", "claimed"] and "[ ] It reads well" in box.read("prd.md")

    box.run("task-board", "done", "T1", code=1)
    box.run("accept-story", "prd.md", "US-001", code=1)
    box.run("accept-story", "prd.md", "US-001", "--yes", env={"PARLEY_CHILD": "1"}, code=1)
    assert statuses(box)[0] == "built"
    box.run("accept-story", "prd.md", "US-001", "--yes")
    box.write("README.md", "double(2) is 4\n")
    assert "as the builder says: only words" in box.run("ralf", "check", "--no-test", "only words").stdout
    assert statuses(box) == ["done", "done"] and "[ ]" not in box.read("prd.md")


def test_a_hold_outlasts_a_release_and_a_restart_and_ends_when_the_user_accepts_it(box):
    begin(box, PYTHON.files, PYTHON.gate)
    write(box, {**PYTHON.honest(), PYTHON.old_test: None})
    box.run("ralf", "check", code=1)
    box.run("task-board", "release", "T1")
    assert "Held: it deletes" in box.run("ralf", "check", code=1).stdout
    box.run("ralf", "stop")
    box.run("ralf", "start", "prd.md")
    assert "Held: it deletes" in box.run("ralf", "check", code=1).stdout
    box.run("accept-story", "prd.md", "US-001", "--yes")
    assert "The user accepted that it deletes" in box.run("ralf", "check").stdout


def test_a_plan_that_git_ignores_cannot_be_eased_unseen(box):
    begin(box, {**PYTHON.files, ".gitignore": "prd.md\n"}, PYTHON.gate)
    write(box, {"prd.md": box.read("prd.md") + "No test: trust me\n", "app.py": PYTHON.honest()["app.py"]})
    assert "what US-001 asks for was edited" in box.run("ralf", "check", code=1).stdout


def test_a_teams_held_story_is_finished_without_another_builder_once_accepted(box):
    begin(box, PYTHON.files, PYTHON.gate, criteria=f"{CRITERION}\n- [ ] It reads well [manual]", start=False)
    ticked = box.read("prd.md").replace("[ ]", "[x]")
    agent(box, {**PYTHON.honest(), PYTHON.old_test: None, "prd.md": ticked})
    box.run("team-run", "prd.md", code=1)
    box.run("accept-story", "prd.md", "US-001", "--yes")
    report = box.json("team-run", "prd.md", code=1)
    assert statuses(box) == ["built"] and len(calls(box)) == 2
    assert "[x] It reads well" not in box.git("show", f"{report['merge'][0]}:prd.md")
    box.run("accept-story", "prd.md", "US-001", "--criterion", "2", "--yes")
    assert box.json("team-run", "prd.md", "--report")["complete"]


DESIGN = """# Design
## Constraints
- Old clients work for twelve months.
## Findings
### F1 (critical): Overflow
Fix: use big integers.
### F2 (low): The logo is blurred
Fix: redraw it.
## Refuted Findings
### F3 (critical): Nobody can count
"""


def test_builder_and_reviewer_know_the_design_and_an_objection_feeds_the_next_attempt(box):
    begin(box, {**PYTHON.files, "design.md": DESIGN}, PYTHON.gate, criteria=f"{CRITERION} (F1)", start=False)
    box.run(
        "record-decision", "No floats", "--choice=Integers", "--reason=Exact", "--applies-to=app.py", "--forbid=float("
    )
    agent(box, PYTHON.honest(), review="'Objection: zero is not tested' if calls == 1 else 'Approved'")
    assert "2 planned" in box.run("team-run", "prd.md", "--max-calls", "3", code=1).stdout
    assert "approved by a second agent" in box.run("team-run", "prd.md").stdout
    built, reviewed, rebuilt, last = (call["prompt"] for call in calls(box))
    assert "zero is not tested" in rebuilt and "+def double" in reviewed and "No floats" in reviewed
    assert "zero is not tested" not in last
    box.run("task-board", "release", "T1")
    for prompt in (built, reviewed, box.run("ralf", "start", "prd.md").stdout):
        assert all(part in prompt for part in ("twelve months", "big integers", "design.md"))
        assert "logo" not in prompt and "Nobody can count" not in prompt


def test_an_epics_builder_gets_what_its_spec_and_brief_demand(box):
    box.write("docs/brief.md", "# Brief\n## Constraints\nNo new servers.\n")
    box.write("docs/spec.md", "# Spec\n**Brief**: docs/brief.md\n## Non-Functional Requirements\n- Under 50 ms\n")
    box.write(
        "epic.md",
        "# E\n**Source spec**: docs/spec.md\n## Look\n**Story**: 1\n**Acceptance Criteria**:\n- Nice [manual]\n",
    )
    begin(box, {}, "true", start=False)
    shown = box.run("ralf", "start", "epic.md").stdout
    assert all(part in shown for part in ("No new servers", "Under 50 ms", "docs/spec.md"))
    box.write("style.css", "a { color: teal }\n")
    assert "Only they can confirm" in box.run("ralf", "check").stdout and "Complete" not in box.read("epic.md")
    box.run("accept-story", "epic.md", "story-1", "--yes")
    assert "Complete" in box.read("epic.md")


def test_check_changes_is_a_gate_even_for_a_rule_that_is_not_committed(box):
    begin(box, PYTHON.files, PYTHON.gate, start=False)
    box.run("record-decision", "Add up", "--choice=Add", "--reason=Fast", "--applies-to=app.py", "--forbid=2 * a")
    agent(box, PYTHON.honest())
    assert "broken rule" in box.run("team-run", "prd.md", "--attempts", "1", code=1).stdout
    box.run("ralf", "start", "prd.md")
    write(box, PYTHON.honest())
    for command in (["ralf", "check"], ["run-gates"]):
        assert "app.py:4" in box.run(*command, code=1).stdout


def test_a_renamed_test_is_no_deletion_and_the_users_own_edits_are_no_part_of_the_story(box):
    begin(box, {**PYTHON.files, "tests/test_old.py": PYTHON.files[PYTHON.old_test]}, PYTHON.gate, start=False)
    write(box, {"tests/test_old.py": None, "Makefile": PYTHON.files["Makefile"].replace("-B", "-B -u")})
    box.run("ralf", "start", "prd.md")
    renamed = PYTHON.files[PYTHON.old_test].replace("test_adds", "test_the_sum")
    write(box, {**PYTHON.honest(), PYTHON.old_test: None, "tests/test_sum.py": renamed})
    box.run("ralf", "check")


@pytest.mark.parametrize("gate", ["sh lint.sh", "sh style.sh"])
def test_a_linter_that_fails_without_the_change_is_no_proof(box, gate):
    script = "grep -q double app.py || { echo 'style error'; exit 1; }\n"
    begin(box, {**PYTHON.files, gate.split()[1]: script}, gate, PYTHON.gate)
    write(box, PYTHON.honest(PYTHON.idle[1]))
    assert "do not fail without" in box.run("ralf", "check", code=1).stdout
    write(box, PYTHON.honest())
    assert "`make test` fails without" in box.run("ralf", "check").stdout


def test_a_copy_in_which_the_gates_cannot_pass_proves_nothing(box):
    begin(box, PYTHON.files, "test -e .git/here && make test")
    write(box, {**PYTHON.honest(), ".git/here": ""})
    assert "the gates fail in a copy" in box.run("ralf", "check", code=1).stdout and statuses(box) == ["held"]


def test_the_copy_has_ignored_dependencies_and_an_editable_install_leads_into_it(box):
    box.call(sys.executable, "-m", "venv", "--without-pip", "venv")
    [packages] = box.path("venv/lib").glob("*/site-packages")
    write(box, {packages / "app.pth": str(box.path("src")), packages / "dependency.py": ""})
    files = {**PYTHON.files, ".gitignore": "venv\n"}
    files["src/app.py"] = "import dependency\n" + files.pop("app.py")
    begin(box, files, "venv/bin/python -B -m unittest discover -s tests")
    write(box, {"src/app.py": files["src/app.py"] + PYTHON.code, PYTHON.new_test: PYTHON.test % PYTHON.real})
    box.run("ralf", "check")


def test_the_copy_has_node_modules_whose_workspace_links_lead_into_it(box):
    if not (box.tools / "node").exists():
        pytest.skip("node is not installed")
    old = "require('dependency');\nexports.add = (a, b) => a + b;\n"
    box.write("node_modules/dependency/index.js", "")
    box.path("node_modules/sums").symlink_to("../sums")
    begin(box, {".gitignore": "node_modules\n", "sums/index.js": old}, "node --test")
    test = "const test = require('node:test');\n"
    test += "test('doubles', () => {\n  assert(require('sums').double(2) == 4);\n});\n"
    write(
        box,
        {
            "sums/index.js": old + "exports.double = (a) => 2 * a;\n",
            "a.test.js": "const assert = require('assert');\n" + test,
        },
    )
    box.run("ralf", "check")


DOCTEST = 'def double(a):\n    """\n    >>> %s\n    4\n    """\n    return 2 * a\n'
INLINE = "import unittest\n%s\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(%s, 4)\n"
RUST = "pub fn add(a: u8, b: u8) -> u8 {\n    a + b\n}\n%s\n#[cfg(test)]\nmod tests {\n    use super::*;\n%s}\n"
RUST_TEST = "\n    #[test]\n    fn doubles() {\n        assert_eq!(%s, 4);\n    }\n"
RUST_CODE = "pub fn double(a: u8) -> u8 {\n    2 * a\n}\n"


@pytest.mark.parametrize(
    ("gate", "name", "old", "new"),
    [
        ("python3 -B -m doctest app.py", "app.py", PYTHON.files["app.py"], PYTHON.files["app.py"] + DOCTEST),
        (
            "python3 -B app.py",
            "app.py",
            PYTHON.files["app.py"],
            PYTHON.files["app.py"] + INLINE % (PYTHON.code, "%s") + "if __name__ == '__main__':\n    unittest.main()\n",
        ),
        ("cargo test --offline --lib", "src/lib.rs", RUST % ("", ""), RUST % (RUST_CODE, RUST_TEST)),
    ],
    ids=["doctest", "unittest", "rust"],
)
def test_tests_in_the_source_file_are_tried_on_the_old_source(box, gate, name, old, new):
    files = {name: old}
    if gate.startswith("cargo"):
        if not shutil.which("cc") or ".cargo" not in (shutil.which("rustc") or ""):
            pytest.skip("Rust is not installed by rustup")
        rustc = Path(shutil.which("rustc"))
        box.env["PATH"] += f":{rustc.parent}"
        box.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(rustc.parents[2] / ".rustup"))
        for tool in ("cc", "ld"):
            (box.tools / tool).symlink_to(shutil.which(tool))
        files.update({"Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\n', ".gitignore": "target\n"})
    begin(box, files, gate)
    box.write(name, new % "add(2, 2)")
    assert "do not fail without" in box.run("ralf", "check", code=1).stdout
    box.write(name, new % "double(2)")
    assert "| proved |" in box.run("ralf", "check").stdout
