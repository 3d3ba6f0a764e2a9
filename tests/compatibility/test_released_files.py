"""A project and a ~/.parley that the released version wrote open whole, and the work in them goes on."""

import json
from types import SimpleNamespace

import pytest
import released

from council_script import in_process, mark

CONTENTS = released.load("contents")
SESSIONS, ANSWERS = CONTENTS["sessions"], CONTENTS["answers"]
SETTINGS = "~/.claude/settings.json"


@pytest.fixture
def old(box):
    released.restore(box)
    return box


def log(box):
    return box.json("find-decisions", "--limit", "500")


def test_the_log_holds_the_same_decisions_and_reading_it_changes_no_record(old):
    today = {each["key"]: each for each in log(old)}
    for saved in CONTENTS["decisions"]:
        nobody_was_asked = SESSIONS["quick"] in saved["key"]  # Its state says that the vote alone decided.
        expected = {**saved, "status": "proposed"} if nobody_was_asked else saved
        assert {name: today[saved["key"]][name] for name in saved} == expected
    assert old.json("check-decisions") == []
    old.run("check-document")
    assert old.git("status", "--porcelain") == ""


def test_an_export_knows_the_adrs_that_it_wrote_before(old):
    old.run("export-adr")
    titles = [path.read_text().partition("\n# ")[2].partition("\n")[0] for path in old.path("docs/adr").glob("0*.md")]
    assert sum("Postgres outbox" in title for title in titles) == 1


def test_a_discussion_keeps_its_count_and_goes_on(old):
    [queue] = [each for each in old.json("check-precipitation") if each["title"] == "Mail queue"]
    assert queue["change_count"] == 2
    written = old.run("record-decision", "Retry hourly", "--item", "Q2", "--choice", "Hourly", "--reason", "Enough")
    assert f"{queue['path']}/decisions/D03-retry-hourly.md" in written.stdout


def test_a_session_starts_with_its_progress_handover_and_workspace(old):
    context = old.run("session-context", "--session", "writing").stdout
    for part in ("3 of 6", "Ask on tax", "HANDOVER-", "CONTEXT.md"):
        assert part in context


def test_the_open_room_goes_on_and_closes(old):
    assert "Bella" in old.run("room", "show", "--session", "talking").stdout
    closed = old.run("room", "close", "--session", "talking", "Decision: Cache for an hour. Replaces: Q1")
    record = closed.stdout.splitlines()[0]
    assert record == "docs/discussions/02-discussion-caching.md"
    assert {each["title"] for each in log(old) if each["path"] == record} == {"Cache at the edge", "Cache for an hour"}


def test_the_council_resumes_mid_round_with_its_sealed_answers_and_skill_notes(old):
    session = SESSIONS["unfinished"]
    step = old.json("council-sessions", "resume", session)
    briefs = {call["member"]: old.read(call["brief"]) for call in step["calls"]}
    assert set(briefs) == {"skeptic", "craftsman", "tuner"}
    assert "Ask who can read the backups" in briefs["skeptic"]
    assert not any(mark("architect") in brief for brief in briefs.values())

    def run(script, *args, stdin=""):
        draft = str(old.write(".parley/drafts/answer.md", stdin))
        return SimpleNamespace(stdout=in_process(old, script, *(draft if each == "-" else each for each in args)))

    steps = released.finish_council(run, session, ANSWERS)
    assert {"position", "challenge", "converge", "design", "prd"} <= set(steps)
    assert mark("architect") in old.read(f"{step['folder']}/deliberation/round1/architect.md")
    assert f"{step['folder']}/design.md" in {each["path"] for each in log(old)}


def test_the_finished_councils_stay_finished(old):
    for name in ("decided", "unattended", "quick"):
        assert old.json("council-next", SESSIONS[name])["step"] == "done"


def test_the_build_resumes_under_its_approved_gates(old):
    resumed = old.run("ralf", "start").stdout
    for part in ("1 of 2 stories done", "US-002", "Plain text only", "Forgot the file"):
        assert part in resumed
    old.write("tests/test_bye.sh", "grep -q goodbye bye.txt\n")
    old.run("ralf", "check", code=1)
    old.write("bye.txt", "goodbye\n")
    old.run("ralf", "check")
    assert old.json("ralf", "status")["complete"]
    assert old.git("show", "HEAD:bye.txt") == "goodbye\n"


def test_the_board_and_the_agents_runs_open(old):
    assert "waiting for T1" in old.run("task-board", "claim", "T2", code=1).stderr
    assert old.json("task-board", "claim", "T1")["title"] == "Write the migration"
    [name] = [run["id"] for run in old.json("agent-status", "--all") if not run["council"]]
    run = old.json("agent-status", name)
    assert (run["state"], run["task"], run["answer"]) == ("done", "Find the risks", "the answer")


def test_an_upgrade_replaces_the_install_and_an_uninstall_restores_the_settings(old):
    notes = old.read("~/.parley/workspaces/project/CONTEXT.md")
    assert "Kept" not in old.run("install-platform").stdout
    assert len(json.loads(old.read(SETTINGS))["hooks"]["Stop"]) == 1
    old.run("doctor")
    old.run("uninstall-platform")
    assert_uninstalled(old)
    assert old.read("~/.parley/workspaces/project/CONTEXT.md") == notes


def test_the_old_install_can_be_uninstalled_as_it_is(old):
    old.run("uninstall-platform")
    assert_uninstalled(old)


def assert_uninstalled(box):
    assert box.read(SETTINGS) == '{\n  "model": "opus"\n}\n'
    assert [path.name for path in box.path("~/.claude").rglob("*")] == ["settings.json"]
    assert box.path("~/.parley/config.yaml").exists()
