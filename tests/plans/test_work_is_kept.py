"""What agents, teams and /ralf do to a repository that is not as tidy as an example."""

import os
import signal

import pytest

import fake_host
from fake_host import BUILD, PRD, calls, is_running, planned, until
from sandbox import ROOT


def git_hook(box, name, script):
    box.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_clean_keeps_files_that_git_status_is_set_to_hide_and_commits_on_no_branch(box):
    fake_host.install(box, BUILD)
    planned(box)
    box.run("team-run", "prd.md")
    first, second = (call["cwd"] for call in calls(box))
    box.git("config", "status.showUntrackedFiles", "no")
    mine = box.write(f"{first}/mine.md", "unsaved")
    box.git("checkout", "-q", "--detach", cwd=second)
    box.git("commit", "-q", "--allow-empty", "-m", "On no branch", cwd=second)
    assert box.run("team-run", "prd.md", "--clean").stdout.count("Kept") == 2
    assert mine.exists() and box.path(second).exists()


def test_an_agent_launched_from_a_git_hook_leaves_the_users_index_alone(box):
    fake_host.install(box, "Path('new.txt').write_text('new')")
    box.commit()
    box.write("staged.txt", "mine")
    box.git("add", "staged.txt")
    env = {"GIT_DIR": box.path(".git"), "GIT_INDEX_FILE": box.path(".git/index")}
    done = box.run("launch-agent", "none", "Work", "--write", env=env, code=None)
    assert box.git("status", "--porcelain") == "A  staged.txt\n"
    run = box.json("agent-status", done.stdout.split()[0], "--wait")
    assert box.git("diff", "--name-only", "main", run["branch"]) == "new.txt\n"
    assert "GIT_DIR" not in calls(box)[0]["env"]


def test_an_agent_that_may_run_nothing_gets_nothing_run_by_a_commit_hook(box):
    fake_host.install(box, "Path('lint.sh').write_text('touch ~/ran')")
    box.write("lint.sh", "true")
    box.commit()
    git_hook(box, "pre-commit", "sh lint.sh")
    run = box.json("launch-agent", "none", "Work", "--write")
    box.run("agent-status", run["id"], "--wait")
    assert box.git("show", f"{run['branch']}:lint.sh") == "touch ~/ran" and not box.path("~/ran").exists()


def test_an_interrupted_commit_leaves_no_lock_and_no_hook_running(box):
    planned(box)
    box.run("ralf", "start", "prd.md")
    box.write("hello.txt", "good")
    git_hook(box, "pre-commit", 'echo $$ >"$HOME/new"; mv "$HOME/new" "$HOME/hook"; exec sleep 120')
    with box.start(ROOT / "bin/parley", "ralf", "check") as checking:
        until(box.path("~/hook").exists)
        second = box.run("ralf", "check", code=None, timeout=60)
        checking.terminate()
    assert "another `ralf check`" in second.stderr
    assert not is_running(box.read("~/hook")) and not list(box.path(".git").glob("*.lock"))
    box.path(".git/hooks/pre-commit").unlink()
    box.run("ralf", "check")
    assert box.git("show", "HEAD:hello.txt") == "good"


def test_a_story_may_swap_files_and_folders_and_drop_a_staged_file(box):
    box.write("folder/inner", "old")
    box.write("file", "old")
    planned(box)
    box.run("ralf", "start", "prd.md")
    box.call("rm", "-r", "folder", "file")
    for name in ("folder", "file/inner", "scratch"):
        box.write(name, "new")
    box.git("add", "scratch")
    box.path("scratch").unlink()
    assert "Committed as" in box.run("ralf", "check").stdout
    assert box.git("ls-tree", "-r", "--name-only", "HEAD").split() == ["check.sh", "file/inner", "folder", "prd.md"]
    assert box.git("status", "--porcelain") == ""


@pytest.mark.parametrize("has_git", [True, False])
def test_without_a_commit_a_repeated_check_finishes_no_second_story(box, has_git):
    if not has_git:
        box.call("rm", "-r", ".git")
    box.write("prd.md", PRD.replace("sh check.sh", "date >log"))
    box.run("approve-gates", "--gate", "date >log", "--yes")
    box.run("ralf", "start", "prd.md")
    box.write("src/hello.txt", "good")
    assert "1 of 2" in box.run("ralf", "check").stdout
    assert "no file has changed for US-002" in box.run("ralf", "check", code=1).stderr


def test_ralf_keeps_to_its_plan_in_a_folder_with_a_namesake(box):
    other = box.write("sub/prd.md", PRD.replace("Say hello", "Something else"))
    planned(box)
    box.run("ralf", "start", "prd.md")
    for verb in ("next", "start"):
        assert "US-001: Say hello" in box.run("ralf", verb, cwd=other.parent).stdout


def test_a_story_that_an_agent_is_building_cannot_be_released_and_a_killed_team_can_be_stopped(box):
    fake_host.install(box, "hold()")
    planned(box)
    with box.start(ROOT / "bin/parley", "team-run", "prd.md") as team:
        [call] = until(lambda: calls(box))
        team.kill()
    released, running = box.run("task-board", "release", "T1", code=None), box.json("team-run", "prd.md", "--report")
    box.run("team-run", "prd.md", "--stop")
    assert "--stop" in released.stderr and running["running"] and not is_running(call["pid"])


def test_a_worktree_never_gets_a_second_agent(box):
    fake_host.install(box, "if calls == 0: hold()\n" + BUILD)
    planned(box)
    with box.start(ROOT / "bin/parley", "build-story", "prd.md", "US-001") as builder:
        [call] = until(lambda: calls(box))
        os.kill(builder.pid, signal.SIGKILL)
    box.run("team-run", "prd.md")
    assert not is_running(call["pid"])


def test_the_report_names_a_finished_story_whose_branch_was_deleted_unmerged(box):
    fake_host.install(box, BUILD)
    planned(box)
    [branch] = box.json("team-run", "prd.md", "--max-calls", "1", code=1)["merge"]
    box.run("team-run", "prd.md", "--clean")
    box.git("branch", "-D", branch)
    assert "task-board release T1" in box.run("team-run", "prd.md", "--report").stdout
    box.run("task-board", "release", "T1")
    assert box.git("show", box.json("team-run", "prd.md")["merge"][0] + ":hello.txt") == "good"


def test_a_file_that_only_the_set_up_changed_is_no_work(box):
    fake_host.install(box)
    box.write("lock.json", "old")
    planned(box, PRD, "--setup", "echo new >lock.json")
    story = box.json("team-run", "prd.md", "--attempts", "2", code=1)["stories"][0]
    assert "changed no file" in story["note"]


def test_a_rewritten_story_is_not_finished_by_the_work_on_its_forerunner(box):
    fake_host.install(box, BUILD)
    planned(box)
    box.run("team-run", "prd.md", "--max-calls", "1", code=1)
    box.write("prd.md", PRD.replace("Say hello", "Add billing"))
    fake_host.install(box)
    story = box.json("team-run", "prd.md", "--attempts", "2", code=1)["stories"][0]
    assert story["status"] == "failed" and "changed no file" in story["note"]


def test_a_team_says_how_to_get_a_story_that_was_claimed_by_hand(box):
    fake_host.install(box, BUILD)
    planned(box)
    box.run("task-board", "import", "prd.md")
    box.run("task-board", "claim", "--owner", "me")
    assert "held by: me; `parley task-board release T1`" in box.run("team-run", "prd.md", code=1).stdout
