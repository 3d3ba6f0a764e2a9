"""Gates, the team run and /ralf."""

import json
import os
import shlex
import signal

import pytest

import fake_host
from fake_host import BUILD, PRD, calls, is_running, planned, until
from sandbox import ROOT

THREE = (
    PRD.replace("Depends on: US-001\n", "")
    + "\n### US-003: Both\nDepends on: US-001, US-002\nNo test: text\n- [ ] Both work\n"
)
EPIC = """# Login

**Status**: Pending
**Blocked by**: {blocker}

## Sign in
**Story**: 1
**Status**: Pending

**Acceptance Criteria**:
- A known user gets in [unit]
"""


def test_gates_are_only_proposed_until_the_user_spells_them_out(box):
    box.write("prd.md", PRD.replace("sh check.sh", 'touch "it\'s run"'))
    box.write("package-lock.json", "{}")
    shown = box.run("approve-gates", "--from", "prd.md", code=1).stdout
    assert "set-up: npm ci" in shown
    box.run("approve-gates", "--from", "prd.md", "--yes", code=2)
    assert "no quality gates are approved" in box.run("run-gates", code=1).stderr
    line = shlex.split(shown.splitlines()[-1])[1:]
    assert "an agent cannot" in box.run(*line, env={"PARLEY_CHILD": "1"}, code=1).stderr
    box.run(*line)
    assert not box.path("it's run").exists() and not box.path(".parley").exists()
    box.run("run-gates")
    assert box.path("it's run").exists()
    box.run("approve-gates", "--from", "prd.md")
    box.run("approve-gates", "--check", cwd=box.write("~/clone/prd.md", PRD).parent, code=1)
    box.run("approve-gates", "--revoke")
    box.run("approve-gates", "--check", code=1)


@pytest.mark.parametrize(("typed", "code"), [("y\n", 0), ("\n", 1)])
def test_at_a_terminal_the_user_is_asked_about_detected_gates(box, typed, code):
    box.write("package.json", json.dumps({"scripts": {"test": "jest", "deploy": "ship"}}))
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed.encode())
    with box.start(ROOT / "bin/parley", "approve-gates", stdin=terminal) as asking:
        shown = asking.communicate()[0]
    os.close(keyboard)
    os.close(terminal)
    assert "gate:   npm run test" in shown and "deploy" not in shown
    box.run("approve-gates", "--check", code=code)


def test_a_plan_with_a_new_gate_needs_the_user_again(box):
    fake_host.install(box, BUILD)
    planned(box, PRD.replace("- `sh check.sh`", "- `sh check.sh`\n- `touch ~/ran`"))
    for command in (["team-run"], ["ralf", "start"]):
        assert "'touch ~/ran', which is not approved" in box.run(*command, "prd.md", code=1).stderr
    assert "Not approved, so not run" in box.run("team-run", "prd.md", "--unattended").stdout
    box.run("approve-gates", "--from", "prd.md", "--gate", "sh check.sh", "--yes")
    box.run("team-run", "prd.md")
    assert not box.path("~/ran").exists()


def test_a_gate_that_hangs_fails(box):
    box.write("~/.parley/config.yaml", "gates:\n  timeout: 1\n")
    box.run("approve-gates", "--gate", "sleep 300", "--yes")
    assert "ran past gates.timeout" in box.run("run-gates", code=1).stdout


def test_a_team_builds_dependent_stories_and_mends_a_failed_gate(box):
    fake_host.install(box, BUILD + "if calls == 0: Path(name).write_text('broken')\nassert Path('hello.txt').exists()")
    planned(box, PRD, "--setup", "echo secret >.env", "--gate", "touch coverage.out")
    box.write("prd.md", PRD + "\n")
    box.write("draft.txt", "mine")
    report = box.json("team-run", "prd.md")
    first, second = report["stories"]
    assert report["complete"] and report["merge"] == [second["branch"]] and report["conflicts"] == []
    assert box.git("diff", "--name-only", "main", first["branch"]) == "hello.txt\n"
    assert box.git("diff", "--name-only", "main", second["branch"]) == "bye.txt\nhello.txt\n"
    prompts = [call["prompt"] for call in calls(box)]
    assert ["a file is broken" in prompt for prompt in prompts] == [False, True, False]
    assert "Method: architect/api-design" in prompts[0] and "No translations" in prompts[0]
    assert "bye.txt" not in prompts[0]
    assert box.git("status", "--porcelain") == " M prd.md\n?? draft.txt\n"
    assert f"git merge {second['branch']}" in box.run("team-run", "prd.md").stdout and len(calls(box)) == 3


def test_a_story_that_keeps_failing_keeps_its_files_and_holds_back_the_next(box):
    fake_host.install(box, "Path('hello.txt').write_text('broken')")
    planned(box)
    shown = box.run("team-run", "prd.md", "--attempts", "2", code=1).stdout
    assert "US-001 [failed]" in shown and "US-002 [waits for US-001]" in shown and len(calls(box)) == 2
    box.run("team-run", "prd.md", "--clean")
    assert box.path(calls(box)[0]["cwd"]).joinpath("hello.txt").read_text() == "broken"
    fake_host.install(box, BUILD)
    assert "budget of 1 calls" in box.run("team-run", "prd.md", "--max-calls", "1", code=1).stdout
    box.run("team-run", "prd.md")
    box.write(calls(box)[0]["cwd"] + "/mine.md", "unsaved")
    shown = box.run("team-run", "prd.md", "--clean").stdout
    assert shown.count("Kept") == shown.count("Removed") == 1


@pytest.mark.parametrize(
    ("behaviour", "setup", "status", "note", "made"),
    [
        ("answer = 'All done, honestly'", "", "failed", "changed no file", 2),
        ("fail('429 Too Many Requests')", "", "pending", "rate limit", 1),
        (BUILD, "echo no network; false", "pending", "no network", 0),
    ],
)
def test_only_an_agents_own_failure_is_tried_again(box, behaviour, setup, status, note, made):
    fake_host.install(box, behaviour)
    planned(box, PRD, "--setup", setup)
    story = box.json("team-run", "prd.md", "--attempts", "2", code=1)["stories"][0]
    assert (story["status"], len(calls(box))) == (status, made) and note in story["note"]


def test_conflicts_are_reported_and_left_for_the_user(box):
    fake_host.install(box, "Path('both.txt' if '# US-003' in prompt else 'same.txt').write_text(run['id'])")
    planned(box, THREE)
    report = box.json("team-run", "prd.md", code=1)
    one, two, three = report["stories"]
    assert report["conflicts"] == [{"between": [one["branch"], two["branch"]], "files": ["same.txt"]}]
    assert "conflict in same.txt" in three["note"] and len(calls(box)) == 2
    [worktree] = box.path(".parley/worktrees").glob("*us-003")
    (worktree / "same.txt").write_text("settled")
    box.git("commit", "-qam", "Settle", cwd=worktree)
    assert box.json("team-run", "prd.md")["merge"] == [three["branch"]]


def test_an_interrupted_team_leaves_no_process_and_goes_on_from_its_files(box):
    fake_host.install(box, "Path('half.txt').write_text('half'); hold()")
    planned(box)
    with box.start(ROOT / "bin/parley", "team-run", "prd.md") as team:
        until(lambda: list(box.path(".parley/worktrees").glob("*/half.txt")))
        team.send_signal(signal.SIGINT)
        assert team.wait() == 130
    assert not is_running(calls(box)[0]["pid"])
    fake_host.install(box, BUILD)
    assert box.git("show", box.json("team-run", "prd.md")["merge"][0] + ":half.txt") == "half"


def test_a_detached_team_is_alone_on_its_plan_and_can_be_stopped(box):
    fake_host.install(box, "hold()")
    planned(box, THREE)
    box.run("team-run", "prd.md", "--detach")
    until(lambda: len(calls(box)) == 2)
    second, running = box.run("team-run", "prd.md", code=None), box.json("team-run", "prd.md", "--report")["running"]
    stopped = box.json("team-run", "prd.md", "--stop")
    assert "a team is at work" in second.stderr and running and not stopped["running"]
    assert {story["status"] for story in stopped["stories"]} == {"pending"}
    assert not any(is_running(call["pid"]) for call in calls(box))


def test_ralf_finishes_a_story_only_when_the_gates_pass_and_commits_only_its_files(box):
    planned(box, PRD, "--gate", "touch coverage.out")
    box.write("mine.md", "staged work")
    box.git("add", "mine.md")
    assert "US-001: Say hello" in box.run("ralf", "start", "prd.md", "--constraints", "No new tools").stdout
    assert "no file has changed" in box.run("ralf", "check", code=1).stderr
    box.write("hello.txt", "broken")
    assert "a file is broken" in box.run("ralf", "check", "--note", "Guessed", code=1).stdout
    resumed = box.run("ralf", "start").stdout
    assert "Guessed" in resumed and "No new tools" in resumed and "iteration 1 of" in resumed
    box.write("hello.txt", "good")
    assert "US-002: Say goodbye" in box.run("ralf", "check").stdout
    assert box.git("show", "--name-only", "--format=%s") == "US-001: Say hello\n\nhello.txt\nprd.md\n"
    assert box.read("prd.md") == PRD.replace("[ ] hello", "[x] hello")
    box.git("mv", "hello.txt", "bye [1].txt")
    box.write("mine.md", "staged work, and more")
    assert "before this story: mine.md" in box.run("ralf", "check").stdout
    assert box.json("ralf", "status")["complete"]
    assert box.git("status", "--porcelain") == "AM mine.md\n?? coverage.out\n"


def test_ralf_stops_at_its_cap_until_the_user_raises_it(box):
    planned(box)
    box.run("ralf", "start", "prd.md", "--max-iterations", "1", "--no-commit")
    box.write("hello.txt", "broken")
    assert "cap is reached" in box.run("ralf", "check", code=1).stdout
    box.write("hello.txt", "good")
    for verb in ("check", "start"):
        assert "0 of 2 stories done" in box.run("ralf", verb, code=1).stdout
    box.run("ralf", "start", "--max-iterations", "2")
    box.run("ralf", "check")
    box.run("ralf", "stop")
    assert [task["status"] for task in box.json("task-board")] == ["done", "pending"]
    assert "?? hello.txt" in box.git("status", "--porcelain")


def test_ralf_builds_epics_in_their_order(box):
    box.write("docs/epics/01-epic-base.md", EPIC.format(blocker="—"))
    box.write("docs/epics/02-epic-login.md", EPIC.format(blocker="Epic 01-epic-base"))
    box.write("tests/test_login.sh", "grep -q known users\n")
    planned(box)
    assert "blocked by 01-epic-base.md" in box.run("ralf", "start", "docs/epics/02-epic-login.md", code=1).stderr
    assert "A known user gets in" in box.run("ralf", "start", "01-epic-base.md", cwd=box.path("docs/epics")).stdout
    assert "no evidence for 1." in box.run("ralf", "check", "--already-built", code=1).stdout
    box.run("ralf", "check", "--already-built", "--evidence", "1: tests/test_login.sh")
    assert box.read("docs/epics/01-epic-base.md").count("**Status**: Complete") == 2
    box.run("ralf", "start", "docs/epics/02-epic-login.md")


def test_ralf_waits_for_a_teams_branch_to_be_merged(box):
    fake_host.install(box, BUILD)
    planned(box)
    [branch] = box.json("team-run", "prd.md", "--max-calls", "1", code=1)["merge"]
    assert f"built on {branch}" in box.run("ralf", "start", "prd.md", code=1).stderr
    box.git("merge", "-q", branch)
    box.write(".claude/ralf-state.md", "---\nactive: true\nprd_file: prd.md\n---\n")
    assert "US-002: Say goodbye" in box.run("ralf", "start").stdout


def test_an_approval_that_a_sandbox_forbids_names_the_command_to_run_outside_it(box):
    inside, approval = {"CODEX_SANDBOX": "seatbelt"}, ("approve-gates", "--gate", "make test")
    assert "outside the host's sandbox" in box.run(*approval, env=inside, code=1).stdout
    obstacle = box.write("~/.parley/state/gates", "")
    assert "sandbox" not in box.run(*approval, "--yes", code=1).stderr
    refusal = box.run(*approval, "--yes", env=inside, code=1).stderr
    assert "outside the sandbox: ~/.parley/bin/parley approve-gates --gate 'make test'" in refusal
    assert "outside the sandbox" in box.run("approve-gates", "--revoke", env=inside, code=1).stderr
    obstacle.unlink()
    box.run(*approval, "--yes", env=inside)  # A sandbox may allow Parley's folder.
