"""Which files a decision governs."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley.decisions import scope
from parley.decisions.entries import LoggedDecision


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
    decision = scoped(*globs.split(), named=["a.py"])
    paths = [*inside.split(), *outside.split()]
    assert [path for path in paths if scope.governs(decision, path)] == inside.split()
    assert scope.Scopes([decision]).governed(paths) == {decision.key: sorted(inside.split())}


def test_named_paths_govern_unless_every_project_has_them():
    passing = scoped(named=["README.md", "src/", ".", "/", "./", "index.js", "package.json", "**", "*.py", "src/**"])
    assert scope.patterns(passing) == []
    telling = scoped(named=["queue.py", "mail/workers/", "src/index.ts"], path="packages/web/docs/adr/0001-x.md")
    for path in ("src/queue.py", "src/mail/workers/a.py", "src/index.ts", "packages/web/src/index.ts"):
        assert scope.governs(telling, path)
    for path in ("src/old_queue.py", "packages/other/src/index.ts"):
        assert not scope.governs(telling, path)


def test_the_most_exact_declared_scope_comes_first():
    named, wide, exact = scoped(named=["src/mail/queue.py"]), scoped("src/"), scoped("src/mail/*.py")
    assert scope.governing([named, wide, exact], "src/mail/queue.py") == [exact, wide, named]


def test_globs_that_would_never_end_in_a_backtracking_matcher():
    decision = scoped("*a" * 40 + "b", "**/a/" * 40 + "b", "{a,b}" * 40 + "c")
    assert not scope.governs(decision, "/".join(["a"] * 80 + ["a" * 200]))
    assert max(pattern.count("*") for pattern in scope.shell_patterns(decision)) <= 4


GLOBS = st.lists(
    st.sampled_from(["a", "b", "/", "/", "*", "**", "?", "{a,b/a}", "[ab]", ".", "é", "$(", " "]), max_size=6
)
PATHS = st.lists(st.sampled_from(["a", "b", "ab", "a.b", "é", "[ab]"]), min_size=1, max_size=4)


@given(GLOBS.map("".join), st.lists(PATHS.map("/".join), min_size=10, max_size=20), st.booleans())
def test_one_path_many_paths_and_the_shell_agree(glob, paths, is_declared):
    decision = scoped(glob) if is_declared else scoped(named=[glob])
    governed = scope.Scopes([decision]).governed(paths).get(decision.key, [])
    assert governed == sorted(path for path in paths if scope.governs(decision, path))
    patterns = scope.shell_patterns(decision)
    assert set("".join(patterns)) <= set("ab./*")
    assert all(any(fnmatchcase(path, pattern) for pattern in patterns) for path in governed)
