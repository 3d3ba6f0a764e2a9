"""Decisions whose files are gone, whose rules are broken already, or whose date has come."""

import shutil

import pytest

from parley.decisions import index, staleness
from records import decision


@pytest.fixture
def survey(box, monkeypatch):
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)
    return lambda **options: staleness.survey(box.project, index.decisions(box.project), **options)


def test_files_that_once_existed_and_are_gone(box, survey):
    mail = decision(box, "D01-mail", "Mail", head="**Applies To**: `src/mail/**`")
    named = decision(box, "D02-named", "Named", "It lives in `src/cron.py`.")
    decision(box, "D03-future", "Future", head="**Applies To**: `src/future/**`")
    decision(box, "D04-partly", "Partly", head="**Applies To**: `src/**`")
    decision(box, "D05-retired", "Retired", head="**Applies To**: `src/mail/**`", status="Deprecated")
    decision(box, "D06-later", "Later", "We once had `src/cron.py`.", folder=".discuss/2099-01-01/later")
    for name in ("mail/a b.py", "mail/新.py", "cron.py", "kept.py"):
        box.write(f"src/{name}", name)
    assert survey() == ({}, [])
    box.commit()
    assert survey() == ({}, [])

    shutil.rmtree(box.path("src/mail"))
    assert "src/mail/a b.py (deleted, not yet committed)" in survey().signs[mail][0].evidence
    box.commit()
    first = box.git("rev-parse", "HEAD")[:10]
    assert list(survey().signs) == [mail]
    box.path("src/cron.py").unlink()
    box.commit()
    for cache in ("as it was left", "[1]", '{"head": "--all"}'):
        signs = survey().signs
        assert set(signs) == {mail, named}, cache
        assert f"src/mail/新.py (deleted in {first} on 20" in signs[mail][0].evidence
        next(box.path("~/.parley/state/deletions").iterdir()).write_text(cache)

    box.write("src/mail/back.py", "")
    assert list(survey().signs) == [named]


def test_rules_that_the_code_breaks_and_dates_that_have_come(box, survey):
    rule = decision(
        box, "D01-log", "Log", head="**Applies To**: `src/`\n**Forbids**: `print(`\n**Revisit**: 2020-01-31"
    )
    decision(box, "D02-kept", "Kept", head="**Forbids**: `eval(`\n**Revisit**: 2099-01-01")
    decision(box, "D03-words", "Words", head="**Revisit**: when we pass 2000 users")
    box.write("src/a.py", "print(1)  # allowed by D01-log\nprint(2)\n")
    box.write("tools/b.py", "print(3)\n")
    box.commit()
    due = ("due", "it was to be revisited on 2020-01-31")
    assert survey() == ({rule: [("broken", 'the code already breaks it: src/a.py:2 has "print("'), due]}, [])
    assert survey(seconds=0).gaps

    shutil.rmtree(box.path(".git"))
    assert survey() == ({rule: [due]}, ["git could not list the files, so only revisit dates were checked"])


def test_a_folder_of_code_is_not_called_fresh(box):
    box.write("src/app.py", "import redis\n")
    box.run("record-decision", "No Redis", "--choice", "None", "--applies-to", "src/**", "--forbid", "import redis")
    assert "PATH names records, not code" in box.run("check-decisions", "--stale", "src").stdout


def test_a_revisit_may_be_a_month_or_a_quarter_and_a_date_inside_a_condition_is_not_due(box):
    due_on = {
        "March 2020": "2020-03-01",
        "in 2020-06": "2020-06-01",
        "2020-Q3": "2020-07-01",
        "Q2 2020": "2020-04-01",
        "by March 5, 2020": "2020-03-05",
        "when we pass 1,000 users, or on 2020-02-03": "2020-02-03",
        "when the contract signed on 2020-03-01 ends": None,
        "if the 2020-05 outage recurs": None,
        "after the 2020 audit": None,
        "March 2099": None,
    }
    paths = [decision(box, f"D{at:02}-x", f"X{at}", head=f"**Revisit**: {text}") for at, text in enumerate(due_on, 1)]
    stale = {each["path"]: str(each) for each in box.json("check-decisions", "--stale", code=None)}
    assert sorted(stale) == [path for path, day in zip(paths, due_on.values()) if day]
    assert all(day in stale[path] for path, day in zip(paths, due_on.values()) if day)
    told = box.hook("session-start", source="startup")["hookSpecificOutput"]["additionalContext"]
    assert "X6" in told and "X7" not in told
