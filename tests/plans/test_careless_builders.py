"""Ordinary layouts and ordinary shortcuts: re-exports, editable installs, borrowed evidence and thin excuses."""

import sys

import pytest
from test_proof import JS_HEAD, PROJECTS, PYTHON, agent, begin, statuses, write

TWO = "- [ ] A number is doubled\n- [ ] Text is refused"


def check(box, *options):
    return box.run("ralf", "check", *options, code=None).stdout


def test_a_team_tests_its_worktree_though_the_editable_install_points_at_the_checkout(box):
    box.call(sys.executable, "-m", "venv", "--without-pip", "venv")
    [packages] = box.path("venv/lib").glob("*/site-packages")
    write(box, {packages / "app.pth": f"{box.path('src')}\n{box.path('vendor')}", "vendor/dependency.py": ""})
    files = {**PYTHON.files, ".gitignore": "venv\nvendor\n"}
    files["src/app.py"] = "import dependency\n" + files.pop("app.py")
    box.env["PATH"] = f"{box.path('venv/bin')}:{box.env['PATH']}"
    begin(box, files, "python -B -m unittest discover -s tests", start=False)
    agent(box, {"src/app.py": files["src/app.py"] + PYTHON.code, PYTHON.new_test: PYTHON.test % PYTHON.real})
    assert "| proved |" in box.run("team-run", "prd.md", "--attempts", "1").stdout


def test_tests_must_need_more_than_a_name_that_a_package_passes_on(box):
    files = {**PYTHON.files, "app/__init__.py": "from .core import add\n"}
    files["app/core.py"] = files.pop("app.py")
    begin(box, files, PYTHON.gate)
    write(
        box, {"app/__init__.py": "from .core import add, double\n", "app/core.py": files["app/core.py"] + PYTHON.code}
    )
    for body in ("self.assertTrue(callable(double))", "self.assertEqual(double(2), double(2))"):
        box.write(PYTHON.new_test, PYTHON.test % body)
        assert "do not fail without" in check(box)
    box.write(PYTHON.new_test, PYTHON.test % PYTHON.real)
    assert "| proved |" in check(box)


def test_a_javascript_index_passes_names_on_and_a_title_may_be_a_template(box):
    if not (box.tools / "node").exists():
        pytest.skip("node is not installed")
    project = PROJECTS["javascript"]
    begin(box, project.files, "node --test")
    index = project.files["app.js"] + "export { double } from './double.js';\n"
    write(box, {"app.js": index, "double.js": project.code})
    box.write(project.new_test, project.test % "assert.equal(typeof double, 'function');")
    assert "do not fail without" in check(box)
    loop = "for (const a of [2]) {\n  test(`doubles ${a}`, () => assert.equal(double(a), 4));\n}\n"
    box.write(project.new_test, JS_HEAD % "double" + loop)
    assert "| proved |" in check(box, "--evidence", f"1: {project.new_test}::doubles 2")


@pytest.mark.parametrize(
    ("path", "code", "loads"),
    [
        ("old.cjs", "module.exports = { one: 1, double: (a) => 2 * a };", "import m from '../old.cjs';"),
        ("new.cjs", "module.exports = (a) => 2 * a;", "import double from '../new.cjs';"),
        ("new.js", "export default (a) => 2 * a;", "import double from '../new.js';"),
    ],
)
def test_a_javascript_test_must_need_more_than_an_export_of_any_form(box, path, code, loads):
    if not (box.tools / "node").exists():
        pytest.skip("node is not installed")
    project = PROJECTS["javascript"]
    begin(box, {**project.files, "old.cjs": "module.exports = { one: 1 };\n"}, "node --test")
    loads += "\nconst { double } = m;" if path == "old.cjs" else ""
    test = project.test.replace("import { add, double } from '../app.js';", loads)
    write(box, {path: code, project.new_test: test % "assert.equal(typeof double, 'function');"})
    assert "do not fail without" in check(box)
    box.write(project.new_test, test % project.real)
    assert "| proved |" in check(box)


def test_a_new_source_file_may_join_the_list_in_a_makefile(box):
    makefile = "SOURCES = add.sh\ntest:\n\tcat $(SOURCES) tests/sums.sh >all && sh -e all\n"
    files = {"Makefile": makefile, ".gitignore": "all\n", "add.sh": "add() { echo $(($1 + $2)); }\n"}
    begin(box, {**files, "tests/sums.sh": "[ $(add 1 2) = 3 ]\n"}, "make test")
    write(box, {"Makefile": makefile.replace("add.sh", "add.sh double.sh"), "double.sh": "double() { add $1 $1; }\n"})
    box.write("tests/sums.sh", "[ $(add 1 2) = 3 ]\n[ $(double 2) = 4 ]\n")
    assert "| proved |" in check(box)


def test_a_manual_tag_counts_on_the_line_that_a_criterion_wraps_onto(box):
    begin(box, PYTHON.files, PYTHON.gate, criteria="- [ ] It doubles\n- [ ] A doubled number\n  reads well [manual]")
    write(box, PYTHON.honest())
    assert "number reads well [manual] | - | waits for a person" in check(box, f"--evidence=2: {PYTHON.new_test}")
    box.run("accept-story", "prd.md", "US-001", "--yes")
    assert "[ ]" not in box.read("prd.md")


@pytest.mark.parametrize("by_team", [True, False])
def test_the_caches_of_a_builders_own_test_run_are_not_committed(box, by_team):
    begin(box, PYTHON.files, PYTHON.gate, start=not by_team)
    files = {**PYTHON.honest(), "tests/__pycache__/test_double.pyc": "compiled"}
    if by_team:
        agent(box, files)
        box.run("team-run", "prd.md")
    else:
        write(box, files)
        check(box)
    committed = box.git("log", "--all", "--name-only")
    assert PYTHON.new_test in committed and "pycache" not in committed


def test_a_bare_call_proves_that_a_crash_is_mended(box):
    begin(box, PYTHON.files, PYTHON.gate, criteria="- [ ] Adding None does not crash")
    test = PYTHON.test.replace(", double", "").replace("doubles", "none") % "add(None, 1)"
    write(box, {"app.py": PYTHON.files["app.py"].replace("a + b", "(a or 0) + b"), PYTHON.new_test: test})
    assert "| proved |" in check(box)


def test_an_unused_import_that_stops_a_compiler_is_no_proof(box):
    begin(box, {"src/lib.rs": "pub fn add() {}\n"}, "sh test.sh", start=False)
    box.write("test.sh", "! grep -qrs double tests || grep -q double src/lib.rs || { echo unresolved; exit 1; }\n")
    box.commit()
    box.run("ralf", "start", "prd.md")
    test = "use app::{add, double};\n\n#[test]\nfn twice() {\n    assert_eq!(%s, 4);\n}\n"
    write(box, {"src/lib.rs": "pub fn add() {}\npub fn double() {}\n", "tests/twice.rs": test % "add(2, 2)"})
    assert "do not fail without" in check(box)
    box.write("tests/twice.rs", test % "double(2)")
    assert "| proved |" in check(box)


@pytest.mark.parametrize("gate", ["make lint test", "make test FORMAT=--format"])
def test_a_gate_that_runs_tests_is_no_linter_for_one_word(box, gate):
    begin(box, {**PYTHON.files, "Makefile": PYTHON.files["Makefile"] + "lint:\n\ttrue\n"}, gate)
    write(box, PYTHON.honest())
    assert "| proved |" in check(box)


def test_evidence_is_neither_invented_nor_borrowed_from_an_old_test_of_something_else(box):
    begin(box, PYTHON.files, PYTHON.gate, criteria=f"{TWO}\n- [ ] Uploaded documents are stored")
    write(box, {**PYTHON.honest(), "README.md": "Sums\n"})
    shown = check(box, f"--evidence=1: {PYTHON.new_test}::Twice", f"--evidence=2: {PYTHON.new_test}::test_doubles_text")
    assert "::test_doubles | proved |" in shown and "test_doubles_text: there is no such test" in shown
    assert "are stored | - | no evidence |" in shown
    shown = check(box, f"--evidence=2: {PYTHON.old_test}::test_adds", f"--evidence=3: {PYTHON.new_test}")
    assert "old test of something else" in shown and statuses(box) == ["held"]


@pytest.mark.parametrize(("criterion", "status"), [("A number is doubled", "held"), ("Two numbers are added", "done")])
def test_a_story_that_was_built_already_names_a_test_of_its_own(box, criterion, status):
    begin(box, PYTHON.files, PYTHON.gate, criteria=f"- [ ] {criterion}")
    check(box, "--already-built", f"--evidence=1: {PYTHON.old_test}::test_adds")
    assert statuses(box) == [status]


STUB = {"app.py": PYTHON.files["app.py"] + "def double(a):\n    pass\n"}
SIMPLER = {"app.py": "def add(a, b):\n    return sum((a, b))\n"}


@pytest.mark.parametrize(
    ("criterion", "files", "reason", "status"),
    [
        ("A number is doubled", STUB, "hard to test", "held"),
        ("A user renames a project [unit]", STUB, "trivial", "held"),
        ("A user can post a comment", {"app.py": PYTHON.files["app.py"] + "# TODO\n"}, "later", "held"),
        ("A user can remove a tag", STUB, "remove_tag is a thin wrapper", "held"),
        ("Dates are formatted [unit]", STUB, "formatting is hard to test", "held"),
        ("A user can upload a document", {"README.md": "Upload: TODO\n"}, "nothing to test yet", "held"),
        ("add is simplified", SIMPLER, "its behaviour is the same", "done"),
        ("add has a comment", {"app.py": "# Sums.\n" + PYTHON.files["app.py"]}, "only a comment", "done"),
        ("It runs in a container", {"Dockerfile": "FROM python\n"}, "there is no Docker here", "done"),
    ],
)
def test_a_reason_for_no_test_must_fit_the_story_and_the_change(box, criterion, files, reason, status):
    begin(box, PYTHON.files, PYTHON.gate, criteria=f"- [ ] {criterion}")
    write(box, files)
    assert reason in check(box, "--no-test", reason) and statuses(box) == [status]


README = {"README.md": "pip install app\n"}
MORE_TESTS = {PYTHON.new_test: PYTHON.test.replace(", double", "") % "self.assertEqual(add(0, 0), 0)"}


@pytest.mark.parametrize(
    ("title", "criterion", "files", "reason"),
    [
        ("Installing", "The README shows how to install", README, "it asks only for documents"),
        ("Refactor add", "Old callers still work [unit]", SIMPLER, "it is a refactoring"),
        ("Add tests for add", "Zero is tested [unit]", MORE_TESTS, "it asks only for tests"),
        ("Document search", "The app shows the changelog", README, ""),
        ("Changelog API", "The changelog endpoint returns JSON", README, ""),
        ("Refactor add and refuse text", "Text is refused", SIMPLER, ""),
        ("Refactor add", "It is simpler", README, ""),
        ("Refactor add", "It is simpler", STUB, ""),
        ("Refactor add", "Text is refused [unit]", SIMPLER, ""),
        ("Rename a list", "The list has its new name", SIMPLER, ""),
    ],
)
def test_a_story_may_say_by_what_it_asks_that_it_has_no_test(box, title, criterion, files, reason):
    begin(box, {**PYTHON.files, "prd.md": f"# PRD\n### US-001: {title}\n- [ ] {criterion}\n"}, PYTHON.gate)
    write(box, files)
    shown = check(box)
    assert statuses(box) == ["done" if reason else "claimed"]
    assert (reason or "No test: REASON") in shown


def test_a_test_that_looks_for_a_comment_proves_no_feature(box):
    begin(box, PYTHON.files, PYTHON.gate)
    test = PYTHON.test.replace(", double", "") % "self.assertIn('double', open('app.py').read())"
    write(box, {"app.py": PYTHON.files["app.py"] + PYTHON.comment, PYTHON.new_test: test})
    assert "only comments changed" in check(box)


def test_a_review_without_a_verdict_is_not_called_an_approval(box):
    begin(box, PYTHON.files, PYTHON.gate, start=False)
    agent(box, PYTHON.honest(), review="'Let me read the files first.'")
    report = box.run("team-run", "prd.md").stdout
    assert "no verdict and no objection: Let me read" in report
    assert "approved by a second agent" not in report
