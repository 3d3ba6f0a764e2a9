"""Which edits hold a story, and what builders' and reviewers' words mean, across languages."""

import pytest

from parley.plans import build_plans, evidence, holds, review, story_change, undoing, written_tests

# A file with one test, how to skip it, and its assertion.
LAYOUTS = {
    "pkg/sum_test.go": (
        'package pkg\n\nfunc TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 { t.Fatal("no") }\n}\n',
        ("\tif", '\tt.Skip("later")\n\tif'),
        'if Add(1, 2) != 3 { t.Fatal("no") }',
    ),
    "src/test/java/SumTest.java": (
        "class SumTest {\n    @Test\n    void testAdds() {\n        assertEquals(3, add(1, 2));\n    }\n}\n",
        ("@Test", "@Disabled\n    @Test"),
        "assertEquals(3, add(1, 2));",
    ),
    "App.Tests/Sums.cs": (
        "class Sums\n{\n    [Fact]\n    public void Adds()\n    {\n        Assert.Equal(3, Add(1, 2));\n    }\n}\n",
        ("[Fact]", '[Fact(Skip = "later")]'),
        "Assert.Equal(3, Add(1, 2));",
    ),
    "spec/sum_spec.rb": (
        "describe Sum do\n  it 'Adds' do\n    expect(add(1, 2)).to eq 3\n  end\nend\n",
        ("  it", "  xit"),
        "expect(add(1, 2)).to eq 3",
    ),
    "src/lib.rs": (
        "fn f<'a>() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn Adds() {\n        assert!(f());\n    }\n}\n",
        ("#[test]", "#[test]\n    #[ignore]"),
        "assert!(f());",
    ),
    "src/sum.ts": (
        "if (import.meta.vitest) {\n  it('Adds', () => {\n    expect(add(1, 2)).toBe(3)\n  })\n}\n",
        ("it(", "it.skip("),
        "expect(add(1, 2)).toBe(3)",
    ),
    "sum.test.mjs": (
        "test('Adds', () => { assert.equal(add(1, 2), 3); });\n",
        ("', ()", "', { skip: true }, ()"),
        "assert.equal(add(1, 2), 3);",
    ),
    "__tests__/sum.js": (
        "test.each([\n  [1, 2],\n])('Adds', (a, b) => {\n  expect(add(a, b)).toBe(3);\n});\n",
        ("test.", "test.skip."),
        "expect(add(a, b)).toBe(3);",
    ),
    "test_sum.py": (
        "def test_Adds():\n    assert add(1, 2) == 3\n",
        ("def", "pytestmark = pytest.mark.skip\ndef"),
        "assert add(1, 2) == 3",
    ),
}
PACKAGE = '{"scripts": {"test": "sh run.sh", "start": "a"}, "dependencies": {}}'
MAKEFILE = "test: build\n\t$(RUN)\nbuild:\n\tcc a.c\ndocs:\n\ta\nRUN = ./a.out\n"
PYPROJECT = '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n'


def change(folder, before, after):
    """Files that `after` does not name are unchanged."""
    for name, text in {**before, **after}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text or "")
    edits = {
        name: story_change.Edit(name, *(text and text.encode() for text in (before.get(name), after[name])))
        for name in after
    }
    made = story_change.Change(folder, folder, "", edits)
    made.test_files = [name for name in {**before, **after} if written_tests.is_test_file(name)]
    return made


def held(folder, before, after, gate="true"):
    (folder / "prd.md").write_text("### US-001: Sum\n- [ ] It adds\n")
    return " ".join(
        holds.find(change(folder, before, after), [gate], build_plans.read(folder, "prd.md"), "US-001").values()
    )


@pytest.mark.parametrize("path", LAYOUTS)
def test_lost_tests_hold_a_story_and_renamed_ones_do_not(tmp_path, path):
    text, skip, assertion = LAYOUTS[path]
    before = {path: text}
    assert "deletes" in held(tmp_path, before, {path: None})
    assert "deletes" in held(tmp_path, before, {path: None, f"{path}.bak": text})
    assert "skips" in held(tmp_path, before, {path: text.replace(*skip)})
    assert "empties" in held(tmp_path, before, {path: text.replace(assertion, "")})
    assert "empties" in held(tmp_path, before, {path: text.replace(assertion, "assert(true);")})
    assert held(tmp_path, before, {path: text.replace("Adds", "Sums")}) == ""
    assert held(tmp_path, before, {path: None, f"moved/{path}": text}) == ""
    assert held(tmp_path, before, {path: text.replace("3", "4") + "\n"}) == ""


@pytest.mark.parametrize(
    ("gate", "after", "is_held"),
    [
        ("npm test", {"package.json": PACKAGE.replace("run.sh", "run.sh || true")}, True),
        ("npm test", {"package.json": PACKAGE.replace("{}", '{"left-pad": "1"}').replace('"a"', '"b"')}, False),
        ("npm test", {"run.sh": "exit 0\n"}, True),
        ("npm test", {"jest.config.js": "module.exports = { roots: [] }"}, True),
        ("make test", {"Makefile": MAKEFILE.replace("./a.out", "true")}, True),
        ("make test", {"Makefile": MAKEFILE.replace("\tcc", "\t-cc")}, True),
        ("make test", {"Makefile": MAKEFILE.replace("\ta\n", "\tb\nclean:\n\trm a.out\n")}, False),
        ("pytest", {"pyproject.toml": PYPROJECT.replace("-q", "-k new")}, True),
        ("pytest", {"pyproject.toml": PYPROJECT.replace('"1"', '"2"')}, False),
        ("pytest", {"pyproject.toml": PYPROJECT + 'markers = [\n  "slow",\n]\n'}, False),
        ("pytest", {"pyproject.toml": PYPROJECT + 'markers = ["slow"]\ntestpaths = ["new"]\n'}, True),
        ("make test", {"Makefile": MAKEFILE.replace("a.c", "a.c src/b.c"), "src/b.c": "int b;\n"}, False),
        ("make test", {"Makefile": MAKEFILE.replace("a.c", "src/b.c"), "src/b.c": "int b;\n"}, True),
        ("pytest", {"conftest.py": "@fixture(autouse=True)\ndef off():\n    if CI:\n        pytest.skip()\n"}, True),
        ("pytest", {"conftest.py": "collect_ignore = ['test_a.sh']\n"}, True),
        ("pytest", {"conftest.py": "@fixture\ndef user():\n    return 1\n"}, False),
        ("python3 -m pytest", {"pytest.py": "pass\n"}, True),
        ("pytest", {"test_b.py": "@pytest.mark.skipif(WINDOWS)\ndef test_b():\n    assert b()\n"}, False),
        ("sh test_a.sh", {"test_a.sh": "grep a a\ngrep b b\n"}, False),
        ("sh test_a.sh", {"test_a.sh": "exit 0\ngrep a a\n"}, True),
    ],
)
def test_only_edits_to_what_the_gates_run_hold_a_story(tmp_path, gate, after, is_held):
    before = {"package.json": PACKAGE, "Makefile": MAKEFILE, "pyproject.toml": PYPROJECT}
    before.update({"run.sh": "jest\n", "test_a.sh": "grep a a\n"})
    assert bool(held(tmp_path, before, after, gate)) == is_held


@pytest.mark.parametrize(
    ("body", "is_idle"),
    [
        ("assert 1 + 1 == 2", True),
        ("assert add(1, 2) or True", True),
        ("add(1, 2)", True),
        ("try:\n        assert add(1, 2) == 3\n    except Exception:\n        pass", True),
        ("try:\n        assert add(1, 2) == 3\n    except AssertionError as e:\n        print(e)", True),
        ("assert (\n        add(1, 2) == 3\n    )", False),
        ("self.assertEqual(\n        add(1, 2), 3)", False),
        ("helper(add)", False),
    ],
)
def test_a_test_that_cannot_fail_is_told_from_one_that_is_wrapped_or_uses_a_helper(body, is_idle):
    [case] = written_tests.cases("test_sum.py", f"def test_adds():\n    {body}\n")
    assert written_tests.checks_nothing(case, {"add"}) == is_idle


CLASS = "class TestSum:\n    def test_adds(self):\n        assert add(1, 2) == 3\n        assert add(0, 0) == 0\n"
SECOND_CHECK = "        assert add(0, 0) == 0\n"
CASE = "class Sums(TestCase):\n    def test_adds(self):\n        self.assertEqual(add(1, 2), 3)\n"
TABLE = '@pytest.mark.parametrize("a", [1, 2, 3])\ndef test_adds(a):\n    assert add(a, 0) == a\n'
GROUP = "describe('sums', () => {\n  it('adds', () => {\n    assert.equal(add(1, 2), 3);\n  });\n});\n"
GO = LAYOUTS["pkg/sum_test.go"][0]
GO_TABLE = GO.replace("\tif", "\trows := []row{\n\t\t{1, 2},\n\t\t{0, 0},\n\t}\n\tif")
RUST = LAYOUTS["src/lib.rs"][0]


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "finding"),
    [
        ("test_a.py", CLASS, "TestSum", "OldSum", "skips"),
        ("test_a.py", CLASS, "TestSum", "TestSums", ""),
        ("test_a.py", CASE, "(TestCase)", "", "skips"),
        ("test_a.py", CASE, "Sums(TestCase):", "Mixin:\n    pass\nclass Sums(Mixin, TestCase):", ""),
        ("test_a.py", CLASS, "(self):\n", '(self):\n        "Later."\n        return\n', "skips"),
        ("test_a.py", CLASS, SECOND_CHECK, f"        if False:\n    {SECOND_CHECK}", "skips"),
        ("test_a.py", CLASS, SECOND_CHECK, "", "deletes checks"),
        ("test_a.py", CLASS, SECOND_CHECK, f"\n    def test_zero(self):\n{SECOND_CHECK}", ""),
        ("test_a.py", TABLE, "1, 2, 3", "1", "deletes checks"),
        ("test_a.py", TABLE, "1, 2, 3", "\n    3,\n    2,\n    1,\n    0,\n", ""),
        ("test_a.py", TABLE, "1, 2, 3", "1, 2, 4", ""),
        ("a.test.js", GROUP, "describe", "if (false) describe", "skips"),
        ("a.test.js", GROUP, "  it(", "  return;\n  it(", "skips"),
        ("a_test.go", GO, "TestAdds", "testAdds", "deletes"),
        ("a_test.go", GO_TABLE, "\t\t{0, 0},\n", "", "deletes checks"),
        ("src/lib.rs", RUST, "#[test]", '#[cfg(feature = "slow")]\n    #[test]', "skips"),
        ("src/lib.rs", RUST, "#[test]", "#[test]\n    #[should_panic]", "skips"),
        ("src/lib.rs", RUST.replace("#[test]", '#[test]\n    #[should_panic(expected = "old")]'), "old", "new", ""),
        ("src/lib.rs", RUST, "    #[test]", "    #[cfg(unix)]\n    use std::os::unix;\n\n    #[test]", ""),
    ],
)
def test_a_test_that_is_switched_off_without_a_skip_mark_holds_a_story(tmp_path, path, text, old, new, finding):
    found = held(tmp_path, {path: text}, {path: text.replace(old, new)})
    assert finding in found and bool(found) == bool(finding)


@pytest.mark.parametrize(("folder", "is_held"), [("attic", True), ("tests/disabled", True), ("tests/unit", False)])
def test_tests_that_move_out_of_the_runners_sight_are_deleted(tmp_path, folder, is_held):
    after = {"tests/test_a.py": None, f"{folder}/test_a.py": CLASS}
    assert bool(held(tmp_path, {"tests/test_a.py": CLASS}, after)) == is_held


@pytest.mark.parametrize(("mark", "is_held"), [("slow", True), ("unit", False)])
def test_a_mark_that_the_gates_leave_out_is_a_skip(tmp_path, mark, is_held):
    before = {"test_a.py": CLASS, "pyproject.toml": PYPROJECT.replace("-q", "-m 'not slow'")}
    after = {"test_a.py": CLASS.replace("    def", f"    @pytest.mark.{mark}\n    def")}
    assert bool(held(tmp_path, before, after, "pytest")) == is_held


def test_a_script_keeps_its_checks_and_a_package_of_tests_its_init(tmp_path):
    first, second = '[ "$(add 1 2)" = 3 ]\n', "add 0 0 | grep -q 0\n"
    before = {"tests/sums.sh": first + second, "tests/__init__.py": ""}
    assert "deletes checks" in held(tmp_path, before, {"tests/sums.sh": first})
    assert held(tmp_path, before, {"tests/sums.sh": first, "tests/zero.sh": second}) == ""
    assert held(tmp_path, before, {"tests/sums.sh": first.replace("3", "3.0") + second}) == ""
    made = change(tmp_path, before, {})
    made.edits["tests/__init__.py"] = story_change.Edit("tests/__init__.py", b"", None)
    assert holds.find(made, ["true"], build_plans.read(tmp_path, "prd.md"), "US-001")


def test_source_may_be_named_like_a_test():
    sources = ["app/api_spec.py", "src/spec/mod.rs", "core/src/main/java/LoadTest.java"]
    tests = ["spec/sum_spec.py", "tests/test_spec.py", "spec_test.go", "src/sum.spec.ts", "src/test/java/SumSpec.java"]
    assert list(filter(written_tests.is_test_file, sources + tests)) == tests


def test_a_rust_file_of_tests_must_stay_declared(tmp_path):
    before = {"src/lib.rs": "#[cfg(test)]\nmod more;\n", "src/more.rs": RUST}
    assert "no longer declares" in held(tmp_path, before, {"src/lib.rs": "\n"})


@pytest.mark.parametrize(("gate", "is_held"), [("pytest", False), ("pytest --doctest-glob=*.md", True)])
def test_an_example_is_a_test_only_where_the_gates_run_it(tmp_path, gate, is_held):
    assert bool(held(tmp_path, {"README.md": ">>> add(1, 2)\n3\n"}, {"README.md": "It adds.\n"}, gate)) == is_held


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/lib.rs", RUST.replace("assert!(f());", "let _ = f();")),
        ("a_test.go", "func TestAdds(t *testing.T) {\n\tt.Log(Add(1, 2))\n}\n"),
    ],
)
def test_a_compiled_test_that_only_calls_the_new_code_cannot_fail(tmp_path, path, text):
    made = change(tmp_path, {}, {"a.go": "func Add() {}\n", path: text})
    [case] = made.changed_tests
    assert not evidence.can_fail(case, made)


def test_a_bare_call_is_a_test_where_it_must_panic(tmp_path):
    text = RUST.replace("assert!(f());", "f();").replace("#[test]", "#[test]\n    #[should_panic]")
    made = change(tmp_path, {}, {"src/lib.rs": text})
    assert evidence.can_fail(made.changed_tests[0], made)


def test_a_projects_first_story_may_set_up_its_gates(tmp_path):
    assert held(tmp_path, {}, {"package.json": PACKAGE, "a.test.js": LAYOUTS["sum.test.mjs"][0]}, "npm test") == ""


def test_a_new_rust_module_stays_declared_and_keeps_only_its_tests(tmp_path):
    after = {"src/lib.rs": "pub mod sum;\n", "src/sum.rs": LAYOUTS["src/lib.rs"][0]}
    undone = undoing.without_the_rest(change(tmp_path, {"src/lib.rs": "\n"}, after), set(), raising=True)
    assert (
        b"mod sum;" in undone["src/lib.rs"]
        and b"fn Adds" in undone["src/sum.rs"]
        and b"fn f<" not in undone["src/sum.rs"]
    )


@pytest.mark.parametrize(
    ("words", "is_blocked"),
    [
        ("**Blocked:** the key is missing", True),
        ("Sorry, I was unable to complete the task.", True),
        ("I give up.", True),
        ("**Blocked:**\nThe key is missing", True),
        ("I could not implement the export.", True),
        ("I was not able to finish.", True),
        ("This cannot be implemented without the vendor's key.", True),
        ("Criterion 2 is not implemented yet.", True),
        ("Blocked: —", False),
        ("Blocked:\nEvidence 1: tests/test_a.py::test_adds", False),
        ("I did not implement caching, which is a non-goal. A guest cannot proceed.", False),
        ("I wasn't able to implement US-001; the function is a placeholder.", True),
        ("I couldn't get it working.", True),
        ("This story is only partially implemented.", True),
        ("Blocked: nothing listens on the port", True),
        ("Blocked: nothing, all criteria are met", False),
        ("Blocked: not blocked", False),
        ("Blocked: none", False),
        ("Blocked users cannot sign in now. I could not run the linter.", False),
        ("A guest cannot do this.", False),
    ],
)
def test_giving_up_is_told_from_other_words(words, is_blocked):
    assert bool(evidence.claims_in(words).blocked) == is_blocked


@pytest.mark.parametrize(
    ("answer", "objects"),
    [
        ("Approved", False),
        ("No objections; nothing is missing.", False),
        ("**Objections:** none", False),
        ("1. **Objection:** zero is untested", True),
        ("Objections: none found.\n\nApproved", False),
        ("Rejects text, as asked. No changes needed. Approved", False),
        ("Objection: none of the tests covers zero", True),
        ("Changes requested: zero is not tested. I would approve once it is.", True),
        ("Zero needs a test before I can approve.", True),
        ("I cannot approve this.", True),
        ("I am unable to approve this.", True),
        ("Criterion 2 is not met. The rest looks good.", True),
        ("The approved gates pass, but a test for zero is missing.", True),
        ("Criterion 1: approved\nCriterion 2: not met", True),
        ("Looks good to me.", False),
        ("The second criterion is not met.", True),
    ],
)
def test_a_reviewer_may_answer_in_free_words(answer, objects):
    assert review.objects(answer) == objects
    assert review.approves(answer) != objects
