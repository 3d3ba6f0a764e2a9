"""One decision's life with real git, from the history that it was found in to the day that it is retired."""

import itertools

import pytest


@pytest.fixture
def delivered(box):
    sessions = itertools.count()

    def at_a_prompt():
        answer = box.hook("prompt", prompt="Add retries to the job queue", session_id=f"session-{next(sessions)}")
        return answer["hookSpecificOutput"]["additionalContext"] if answer else ""

    return at_a_prompt


def path_of(box, title):
    return next(each["path"] for each in box.json("find-decisions") if each["title"] == title)


def test_from_backfill_to_retirement(box, delivered):
    box.write("jobs/queue.py", "STORE = 'sqlite'\n")
    box.commit("Switch the job queue to SQLite\n\nFiles lost jobs, because two workers wrote at once.")
    (found,) = box.json("gather-decisions")
    draft = (
        f'## Job queue in SQLite\nDecision: SQLite\nApplies to: `jobs/**`\nEvidence: {found["commit"]} "lost jobs"\n'
    )
    box.run("propose-decisions", "--from", "-", stdin=draft)
    assert "SQLite" not in delivered()
    box.run("propose-decisions", "--accept", "all")
    assert "Job queue in SQLite" in delivered()
    first = path_of(box, "Job queue in SQLite")
    box.run("new-discussion", "Growth")
    box.commit()

    for branch, store in (("one", "Postgres"), ("two", "MySQL")):
        box.git("checkout", "-qb", branch, "main")
        box.run(
            "record-decision",
            f"Job queue in {store}",
            "--choice",
            store,
            "--applies-to",
            "jobs/**",
            "--supersedes",
            first,
        )
        box.commit()
    box.git("merge", "one", code=1)
    (problem,) = box.json("check-decisions", "--fix", code=1)
    assert "contradiction" in problem["message"]
    box.commit("Merge")

    box.run("amend-decision", path_of(box, "Job queue in MySQL"), "--status", "rejected")
    box.run("check-decisions")
    said = delivered()
    assert "Job queue in Postgres" in said and "Job queue in MySQL" not in said and "Job queue in SQLite" not in said
    assert box.json("check-decisions", "--stale") == []
    box.commit()

    box.git("rm", "-rq", "jobs")
    box.commit("Remove the jobs")
    standing = path_of(box, "Job queue in Postgres")
    (stale,) = box.json("check-decisions", "--stale", code=1)
    assert (stale["path"], stale["kind"]) == (standing, "gone")
    assert box.git("rev-parse", "--short", "HEAD").strip() in stale["message"]
    assert "stale" in delivered()

    box.run("amend-decision", standing, "--status", "retired")
    assert box.json("check-decisions", "--stale") == []
    assert delivered() == ""
