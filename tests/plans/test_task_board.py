import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fake_host import PRD
from parley import files
from parley.plans import board, build_state
from sandbox import ROOT

BOARD = ".parley/state/board.json"


def together(box, commands):
    writers = [box.start(ROOT / "bin/parley", "task-board", *words, "--json") for words in commands]
    return [json.loads(output) for writer in writers if (output := writer.communicate()[0])]


def test_fifty_parallel_writers_lose_nothing_and_quotes_stay_text(box):
    titles = [f'Say "it\'s" {n}: 你好' for n in range(50)]
    together(box, [("add", title) for title in titles])
    tasks = box.json("task-board", "list")
    assert sorted(task["title"] for task in tasks) == sorted(titles) and len({task["id"] for task in tasks}) == 50
    assert box.git("status", "--porcelain") == ""


def test_no_task_is_claimed_twice(box):
    together(box, [("add", str(n)) for n in range(4)])
    assert len(together(box, [("claim", "T1")] * 4)) == 1
    assert sorted(task["id"] for task in together(box, [("claim",)] * 8)) == ["T2", "T3", "T4"]


def test_a_writer_waits_for_a_held_lock(box):
    box.run("task-board", "add", "First")
    with files.locked(box.path(BOARD).parent):
        writer = box.start(ROOT / "bin/parley", "task-board", "add", "Second")
        assert len(box.json("task-board", "list")) == 1 and writer.poll() is None
    assert writer.communicate()[0].startswith("T2 [ready] Second")


def test_a_task_is_ready_when_its_dependencies_are_done(box):
    box.run("task-board", "add", "Low", "--priority", "low")
    box.run("task-board", "add", "Schema")
    box.run("task-board", "add", "Reads", "--after", "t2", "--priority", "high")
    assert "waiting for T2" in box.run("task-board", "claim", "T3", code=1).stderr
    assert "waits for T2" in box.run("task-board", "done", "T3", code=1).stderr
    assert box.json("task-board", "claim", "--owner", "me")["id"] == "T2"
    box.run("task-board", "claim", "T2", "--owner", "me")
    box.run("task-board", "done", "2")
    assert box.json("task-board", "claim")["id"] == "T3"
    box.run("task-board", "release", "T3")
    assert [task["id"] for task in box.json("task-board", "list", "--ready")] == ["T1", "T3"]
    assert "no task 'T9'" in box.run("task-board", "add", "More", "--after", "T9", code=1).stderr


def test_worktrees_share_a_board_and_projects_do_not(box):
    box.commit()
    box.git("worktree", "add", "-q", "--detach", box.home / "other tree")
    box.run("task-board", "add", "Shared", cwd=box.home / "other tree")
    assert [task["title"] for task in box.json("task-board")] == ["Shared"]
    assert box.json("task-board", cwd=box.write("~/elsewhere/file", "").parent) == []


@pytest.mark.parametrize("damage", ['{"tasks": [', "[]", '{"tasks": [{"id": "T1", "title": 5}]}'])
def test_a_damaged_board_is_named_and_kept(box, damage):
    box.write(BOARD, damage)
    assert "board.json" in box.run("task-board", "add", "More", code=1).stderr
    assert box.read(BOARD) == damage


def test_a_link_cannot_lead_the_board_out_of_the_project(box):
    box.path(".parley").symlink_to(box.write("~/outside/file", "").parent)
    assert "leads outside" in box.run("task-board", "add", "More", code=1).stderr


def test_stories_are_imported_once_and_only_gates_finish_them(box):
    box.write("prd.md", PRD.replace("\n", "\r\n").encode("utf-16"))
    box.run("task-board", "import", "prd.md")
    box.write("prd.md", PRD.replace("[ ]", "[x]"))
    tasks = box.json("task-board", "import", "prd.md")
    shown = [(task["story"], task["status"], task["dependencies"]) for task in tasks]
    assert shown == [("US-001", "pending", []), ("US-002", "pending", ["T1"])]
    assert "only passing gates" in box.run("task-board", "done", "T1", code=1).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Notes\n", "has no story"),
        (PRD.replace("on: US-001", "on: US-007"), "US-007, which is missing"),
        (PRD.replace("Skills: architect/api-design", "Depends on: US-002"), "break the cycle"),
        (PRD + "### US-001: Again\n", "renumber"),
    ],
)
def test_a_plan_that_cannot_be_built_is_refused(box, text, message):
    box.write("prd.md", text)
    assert message in box.run("task-board", "import", "prd.md", code=1).stderr


def test_the_earlier_board_file_can_be_taken_in(box):
    old = "---\ntasks:\n- {id: a, title: One, status: completed}\n- {id: b, title: Two, dependencies: [a]}\n---\n"
    for _ in range(2):
        box.run("task-board", "import", "-", stdin=old)
    assert [(task["status"], task["dependencies"]) for task in box.json("task-board")] == [
        ("done", []),
        ("pending", ["T1"]),
    ]


@settings(max_examples=20)
@given(st.text(), st.text())
def test_the_board_and_the_build_state_read_back_any_text(title, note):
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        with board.editing(project) as written:
            written.add(title).note = note
        assert board.read(project).tasks == written.tasks
        state = build_state.State(title, 3, failures=[note], before={title: note})
        build_state.write(project, state)
        assert build_state.read(project) == state
