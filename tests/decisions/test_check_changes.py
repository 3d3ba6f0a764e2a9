"""check-changes, with real git."""

import json
import os

import pytest
import yaml

from records import decision
from sandbox import ROOT

RULE = "**Applies To**: `src/**`\n**Forbids**: `import redis`"
BAD = "import redis\n"
BODY = "".join(f"line_{number} = {number}\n" for number in range(10))


@pytest.fixture
def record(box):
    return decision(box, "D01-outbox", "D01: Queue mail in Postgres", "Never `import redis`.", head=RULE)


def places(box, *args, kind="violations", **options):
    done = box.run("check-changes", "--json", *args, code=None, **options)
    report = json.loads(done.stdout)
    assert done.returncode == bool(report["violations"])
    return [f"{each['path']}:{each['line']}" for each in report[kind]]


def test_only_added_lines_in_scope_of_a_decision_in_force_count(box, record):
    decision(box, "D02-no", "Idea", head="**Forbids**: `line_`", status="Proposed")
    decision(box, "D03-old", "Old", head="**Forbids**: `line_`")
    decision(box, "D04-new", "New", "See `src/mail/old.py`. Never use line_1.", head="**Supersedes**: D03")
    for name in ("mail/old", "twice", "mended", "gone"):
        box.write(f"src/{name}.py", f"# {name}\n{BAD}x = 1\n")
    box.commit()
    box.write("src/mail/old.py", f"# mail/old\n{BAD}x = 2\n{BODY}")
    box.write("src/mended.py", "x = 1\n")
    box.path("src/gone.py").unlink()
    box.write("tools/free.py", BAD)
    passed = box.run("check-changes").stdout
    assert "4 changed files, 2 decisions touched, 0 broken rules." in passed
    assert "- New (" in passed
    assert "Old" not in passed

    box.write("src/twice.py", f"{BAD}y = 0\n# twice\n{BAD}x = 1\n")
    box.write("src/new.py", f"{BODY}    {BAD}")
    shown = box.run("check-changes", code=1, cwd=box.path("tools")).stdout
    assert f'\nsrc/new.py:11: "import redis" is forbidden by Queue mail in Postgres ({record})\n' in shown
    assert places(box) == ["src/new.py:11", "src/twice.py:1"]


def test_a_line_that_is_only_indented_anew_is_not_added(box, record):
    box.run("record-decision", "Shallow code", "--choice", "Three levels", "--forbid", " " * 16 + "pass")
    box.write("src/wrapped.py", BAD)
    box.write("src/deep.py", "pass\n")
    box.commit()
    box.write("src/wrapped.py", f"try:\n    {BAD}finally:\n    pass\n")
    box.write("src/deep.py", " " * 16 + "pass\n")
    assert places(box) == ["src/deep.py:1"]


def test_staged_and_base(box, record):
    box.write("src/first.py", BAD)
    assert places(box) == ["src/first.py:1"]
    assert places(box, "--staged") == []
    box.git("add", "src")
    box.write("src/first.py", "")
    assert places(box, "--staged") == ["src/first.py:1"]
    assert places(box) == []
    box.write("src/first.py", BAD)
    box.commit()
    box.git("checkout", "-qb", "work")
    box.write("src/second.py", f"\n{BAD}")
    box.commit()
    box.git("checkout", "-q", "main")
    box.write("src/first.py", "mended\n")
    box.commit()
    box.git("checkout", "-q", "work")
    assert places(box) == []
    assert places(box, "--base", "main") == ["src/second.py:2"]
    for name in ("nowhere", "--output=x", ""):
        assert "knows no commit" in box.run("check-changes", f"--base={name}", code=2).stderr


def test_a_merge_answers_only_for_lines_that_neither_side_has(box, record):
    box.commit()
    box.git("checkout", "-qb", "theirs")
    box.write("src/theirs.py", BAD)
    box.commit()
    box.git("checkout", "-q", "main")
    box.git("merge", "--no-ff", "--no-commit", "theirs")
    assert places(box) == places(box, "--staged") == []
    assert places(box, "--base", "main") == ["src/theirs.py:1"]
    box.write("src/theirs.py", f"{BAD}import redis.asyncio\n")
    box.git("add", "src")
    assert places(box) == places(box, "--staged") == ["src/theirs.py:2"]


def test_renames_encodings_and_odd_files(box, record):
    for name in ("moved", "git-moved", "ends", "touched"):
        box.write(f"src/{name}.py", BAD + BODY.replace("line", name))
    box.write(".gitattributes", "*.js -diff\n")
    box.commit()
    box.git("mv", "src/git-moved.py", "src/b.py")
    box.path("src/moved.py").unlink()
    box.write("src/a.py", BAD + BODY.replace("line", "moved") + "import redis as r\n")
    box.write("src/ends.py", box.read("src/ends.py").replace("\n", "\r\n"))
    os.utime(box.path("src/touched.py"), (1, 1))
    box.write("src/image.png", b"\x89PNG\0\0\0\rimport redis")
    box.write("src/wide.py", f"\r\n{BAD}".encode("utf-16"))
    box.write("src/latin.py", f"# é\f\n{BAD}".encode("latin-1"))
    box.write("src/x.js", "++ import redis")
    box.write('src/新 "a"\tb\n.py', BAD)
    box.path("src/link.py").symlink_to(box.write("~/outside.py", BAD))
    expected = ["src/a.py:12", "src/latin.py:2", "src/wide.py:2", "src/x.js:1", 'src/新 "a"\tb\n.py:1']
    assert places(box) == expected
    assert "src/touched.py" not in box.json("check-changes", code=1)["decisions"][0]["files"]
    box.git("add", "-A")
    assert places(box, "--staged") == expected


def test_no_program_that_git_is_told_of_runs(box, record):
    box.write("src/a.py", "before it\n")
    box.write(".gitattributes", "* diff=own filter=own\n*.md filter=long\n")
    box.commit()
    ran = box.folder / "ran"
    spy = box.fake("spy", f"touch '{ran}'")
    programs = "diff.external diff.own.command diff.own.textconv filter.own.clean filter.long.process core.fsmonitor"
    for key in programs.split():
        box.git("config", key, spy)
    for key in ("filter.own.required", "diff.noprefix", "diff.mnemonicPrefix", "diff.relative"):
        box.git("config", key, "true")
    box.git("config", "color.ui", "always")
    box.write("src/b.py", BAD)
    os.utime(box.path(".git/index"), (1, 1))  # Git now doubts every file, and would filter it to compare.
    assert places(box, env={"GIT_EXTERNAL_DIFF": spy}) == places(box, "--base", "main") == ["src/b.py:1"]
    assert places(box, "--staged") == []
    assert not ran.exists()


def test_a_comment_that_names_the_decision_waives_a_line(box, record):
    box.write("docs/adr/0007-x.md", "# 7. No eval\n\nStatus: Accepted\nForbids: `eval(`\n\n## Decision\n\nNone.\n")
    waived = [
        "import redis  # allowed by D01-outbox: the migration",
        f"import redis // {record}",
        "import redis /* mail-queue/D1 */",
        "import redis -- D01",
        "# ADR-0007 allows this\neval(x)",
        "# Allowed by D01-outbox, since the old queue\n# must be drained first.\nimport redis",
        "/*\n * Allowed by D01-outbox.\n */\nimport redis",
        "<p>Bob's import redis</p> <!-- D01-outbox: it's prose -->",
        "fn f(x: &'static str) { import redis } // D01-outbox: it's old",
    ]
    broken = [
        "import redis  # allowed",
        "import redis\rx = 1  # D01-outbox\r",
        "import redis  # D012, D01-other, billing/D01, ADR 7",
        'import redis; x = "# D01-outbox"',
        "x = 1  # D01-outbox\nimport redis",
        "# D01-outbox\n\nimport redis",
        "import redis from https://example.invalid/#D01-outbox",
    ]
    for kind, texts in (("waived", waived), ("broken", broken)):
        for number, text in enumerate(texts):
            box.write(f"src/{kind}{number}.py", text)
    assert [place[4:11] for place in places(box)] == [f"broken{number}" for number in range(len(broken))]
    assert len(places(box, kind="waived")) == len(waived)
    for form in ([], ["--markdown"]):
        assert "allowed by D01-outbox: the migration" in box.run("check-changes", *form, code=1).stdout

    decision(box, "D01-cash", "D01: Cash", head="**Forbids**: `card`", folder=".discuss/2026-03-03/billing")
    assert [place for place in places(box) if "waived" in place] == ["src/waived3.py:1"]


def test_a_rule_without_a_scope_holds_everywhere_but_in_the_records(box):
    box.run("record-decision", "No moment() calls", "--choice", "Use `src/dates.js`", "--forbid", "moment(")
    box.write("docs/adr/0001-x.md", "# 1. Dates\n\nStatus: Deprecated\n\n## Decision\n\nUse moment().\n")
    box.write("docs/adr/README.md", "- moment()\n")
    box.run("write-digest")
    assert places(box) == []
    box.write("docs/guide.md", "Call moment()\n")
    assert places(box) == ["docs/guide.md:1"]


def test_what_was_not_read_is_said_and_markdown_stays_text(box, record):
    box.write(record.replace("D01-outbox", "D02-bad"), b"# Caf\xe9\n")
    decision(box, "D03-x", "Tell @team \\<img src=x>", head="**Applies To**: `src/`")
    box.write("src/`a`.py", "pass\n")
    assert "D02-bad.md" in box.run("check-changes").stdout
    comment = box.run("check-changes", "--markdown").stdout
    assert "1 file not read, so the check is incomplete" in comment
    assert "`` src/`a`.py ``" in comment
    assert " <img" not in comment
    assert "@team" not in comment


def test_outside_a_repository(box):
    assert "no repository" in box.run("check-changes", cwd=box.folder / "tmp", code=2).stderr


def test_the_pre_commit_hook_stops_a_commit(box, record):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    hook = next(hook for hook in hooks if hook["id"] == "check-changes")
    box.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec '{ROOT}'/bin/{hook['entry']}\n").chmod(0o755)
    box.write("src/a.py", "pass\n")
    box.commit()
    box.write("src/a.py", BAD)
    assert "src/a.py:1: " in box.call("git", "commit", "-am", "Add", code=1).stderr
