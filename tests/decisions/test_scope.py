"""Which files a decision governs."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley import scripts
from parley.decisions import scope
from parley.decisions.entries import LoggedDecision
from records import decision


def scoped(*globs, named=(), path="docs/adr/0001-x.md"):
    return LoggedDecision(path, path, "Title", "accepted", "", "adr", applies_to=globs, named_paths=named)


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        *(
            (glob, "src/api/a.py src/api/v1/b.py", "src/apis/a.py lib/src/api/a.py src/a.py")
            for glob in ("src/api/**", "src/api/", "src/api", "./src/api", "/src/api/**/*", "src\\api\\", "src/api/*")
        ),
        ("src", "src/a.py", "vendor/src/a.py"),
        ("*.sql", "a.sql db/x/a.sql", "a.sqlite"),
        ("/*.sql", "a.sql", "db/a.sql"),
        ("Dockerfile", "Dockerfile web/Dockerfile", "Dockerfile.md"),
        ("src/*.py", "src/a.py", "src/x/a.py"),
        ("src/**/*.py", "src/a.py src/x/y/a.py", "a.py src/a.js"),
        ("src/**.py", "src/a.py src/x/y/a.py", "a.py"),
        ("{src,lib/{a,b}}/*.{js,ts}", "src/x.js lib/b/x.ts", "lib/x.js src/x.py"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("app/\\[id\\]/**", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("v[12]/?.py", "v1/a.py", "v3/a.py v1/ab.py"),
        ("src/** !src/old/** !*.md", "src/a.py", "src/old/a.py src/a.md"),
        ("!tests/", "src/a.py", "tests/a.py"),
        ("文档/**", "文档/甲.md", "a.md"),
        (".", "a .github/b", ""),
        ("**", "a .github/b", ""),
    ],
)
def test_globs_as_people_write_them(globs, inside, outside):
    record = scoped(*globs.split(), named=["a.py"])
    paths = [*inside.split(), *outside.split()]
    assert [path for path in paths if scope.governs(record, path)] == inside.split()
    assert scope.Scopes([record]).governed(paths) == {record.key: sorted(inside.split())}


def test_named_paths_govern_unless_every_project_has_them():
    passing = scoped(named=["README.md", "src/", ".", "/", "./", "index.js", "package.json", "**", "*.py", "src/**"])
    assert scope.patterns(passing) == []
    telling = scoped(named=["queue.py", "mail/workers/", "src/index.ts", "api/"])
    governed = ["api/a.py", "src/index.ts", "src/mail/workers/a.py", "src/queue.py"]
    others = ["src/old_queue.py", "web/src/index.ts", "web/api/a.py"]
    assert scope.Scopes([telling]).governed([*governed, *others]) == {telling.key: governed}
    assert scope.patterns(telling._replace(checkout="org")) == []
    in_package = scoped(named=["web/queue.py", "web/README.md", "web/src/", "web/"], path="web/docs/adr/0001-x.md")
    assert scope.patterns(in_package) == ["web/**/queue.py"]


def test_the_most_exact_declared_scope_comes_first():
    named, wide, exact = scoped(named=["src/mail/queue.py"]), scoped("src/"), scoped("src/mail/*.py")
    assert scope.governing([named, wide, exact], "src/mail/queue.py") == [exact, wide, named]


def test_globs_that_would_never_end_in_a_backtracking_matcher():
    record = scoped("*a" * 40 + "b", "**/a/" * 40 + "b", "{a,b}" * 40 + "c")
    assert not scope.governs(record, "/".join(["a"] * 80 + ["a" * 200]))
    assert max(pattern.count("*") for pattern in scope.shell_patterns(record)) <= 4


GLOBS = st.lists(
    st.sampled_from(["a", "b", "/", "/", "*", "**", "?", "{a,b/a}", "[ab]", ".", "é", "$(", " "]), max_size=6
)
PATHS = st.lists(st.sampled_from(["a", "b", "ab", "a.b", "é", "[ab]"]), min_size=1, max_size=4)


@given(GLOBS.map("".join), st.sets(PATHS.map("/".join), min_size=10, max_size=20), st.booleans())
def test_one_path_many_paths_and_the_shell_agree(glob, paths, is_declared):
    record = scoped(glob) if is_declared else scoped(named=[glob])
    governed = scope.Scopes([record]).governed(paths).get(record.key, [])
    assert governed == sorted(path for path in paths if scope.governs(record, path))
    literals = [scope.longest_literal(pattern) for pattern in scope.patterns(record)]
    assert all(any(literal in path for literal in literals) for path in governed)
    patterns = scope.shell_patterns(record)
    assert set("".join(patterns)) <= set("ab./*")
    assert all(any(fnmatchcase(path, pattern) for pattern in patterns) for path in governed)


def test_search_and_the_brief_for_lower_floors_use_the_scope(box, monkeypatch):
    rule = "**Applies To**: `src/mail/**`\n**Forbids**: `import redis`"
    mail = decision(box, "D01-mail", "Use an outbox", "A table.\n\n## Rejected\n\n- Redis: one more store", head=rule)
    folder = decision(box, "D02-folder", "One worker", "All of `src/mail/` runs in one process.")
    idea = decision(box, "D03-idea", "Carrier pigeons", head=rule, status="Proposed")
    decision(box, "D04-invoices", "Keep invoices for ten years")
    for number in range(5, 45):
        decision(box, f"D{number:02}-wide", f"Wide choice {number} 很长的标题", head="**Applies To**: `web/`")
    box.write("src/mail/send.py", "")
    for path in ("src/mail/send.py", "src/mail/new/deep.py", "src"):
        assert {each["path"] for each in box.json("find-decisions", "--file", path)} == {mail, folder, idea}

    everywhere = decision(box, "D50-all", "All", head="**Applies To**: `**`")
    assert [each["path"] for each in box.json("find-decisions", "--file", "LICENSE")] == [everywhere]
    box.path(everywhere).unlink()

    monkeypatch.setenv("HOME", str(box.home))
    brief = scripts.governing(box.project, ["web/a.js", "src/mail/send.py", "../outside", "-x"], "pigeons, invoices")
    for expected in (mail, folder, "Rejected: Redis", '"import redis"', "src/mail/**", "ten years", " more "):
        assert expected in brief
    assert "pigeons" not in brief
    assert len(brief.encode()) <= 3000
    assert scripts.governing(box.project, ["README.md"], "") == ""


@pytest.mark.parametrize(
    ("folder", "glob", "governed"),
    [
        (".", "./package.json", ["package.json"]),
        (".", "package.json", ["package.json", "web/package.json"]),
        ("web", "./package.json", ["web/package.json"]),
        ("web", "../package.json", ["package.json"]),
        ("web", ".", ["web/package.json", "web/page.js"]),
    ],
)
def test_a_scope_that_starts_with_a_dot_starts_at_the_current_folder(box, folder, glob, governed):
    paths = ["package.json", "web/package.json", "web/page.js"]
    for path in paths:
        box.write(path, "")
    box.run("record-decision", "Pin it", "--choice", "Exact versions", "--applies-to", glob, cwd=box.path(folder))
    assert [path for path in paths if box.json("deliver-decisions", "--file", path)["decisions"]] == governed
