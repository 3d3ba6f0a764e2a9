"""The summary that a host's CLI adds to an automatic handover. The CLI is a stand-in."""

import json
import time

import pytest

from conversation import KEY, assistant, compact, handovers, heard, start, user
from parley.formats import handover

ANSWER = "".join(f"## {name}\n- MODEL on {name}\n" for name in handover.SECTIONS)
RECORDING = 'printf "%s\\n" "$@" "child=$PARLEY_CHILD" >"$HOME/arguments"; cat >"$HOME/prompt"'
HELD = 'for _ in {1..600}; do [ -e "$HOME/go" ] && break; sleep 0.1; done'


def claude(box, answer=ANSWER, first=":", last=":"):
    box.write("~/answer", json.dumps({"type": "result", "subtype": "success", "result": answer}) + "\n")
    box.fake("claude", f'#!/usr/bin/env bash\n{RECORDING}\n{first}\ncat "$HOME/answer"\n{last}\n')


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def finish(box, summaries=1):
    wait_for(lambda: box.log().count("summarise_handover:") == summaries)


@pytest.fixture
def box(box):
    box.path(".discuss").mkdir()
    return box


def test_a_good_answer_joins_the_facts_also_in_a_path_with_spaces_and_chinese(box):
    box.project = box.project.rename(box.home / "我的 项目")
    claude(box)
    path = compact(box, user("加快搜索"))
    finish(box)
    assert handover.read(path).items(handover.SUMMARY) == ["MODEL on Session Summary", "Goal: 加快搜索"]
    assert path.stat().st_mode & 0o777 == 0o600
    arguments = box.read("~/arguments")
    for part in ("-p\n", "--model=sonnet\n", "--tools\n\n", '"disableAllHooks": true', "child=1"):
        assert part in arguments


def test_the_hook_does_not_wait_and_a_late_summary_is_offered_once_at_the_next_prompt(box):
    claude(box, first=HELD)
    compact(box, user("THE GOAL"))
    resumed = start(box)
    box.write("~/go", "")
    finish(box)
    assert "THE GOAL" in resumed
    assert "MODEL" not in resumed
    assert box.hook("stop") is None
    assert "MODEL on Next Steps" in heard(box.hook("prompt"))
    assert box.hook("prompt") is None


def test_a_summary_that_is_in_time_is_not_offered_again(box):
    claude(box)
    compact(box, user("Hello"))
    finish(box)
    assert "MODEL on Next Steps" in start(box)
    assert box.hook("prompt") is None


@pytest.mark.parametrize(
    "behaviour",
    [
        None,
        {"first": "echo 'Not logged in' >&2; exit 1"},
        {"first": "echo 'API Error: overloaded'; exit 1"},
        {"last": "exit 1"},
        {"first": "sleep 60"},
        {"answer": "I cannot help with that."},
        {"answer": ANSWER.partition("## Next")[0]},
        {"answer": ANSWER + "- more\n" * 5000},
    ],
    ids=["missing", "fails", "error on stdout", "bad status", "slow", "refusal", "cut short", "endless"],
)
def test_anything_but_a_good_answer_leaves_the_file_whole(box, behaviour):
    if behaviour:
        claude(box, **behaviour)
    if behaviour == {"first": "sleep 60"}:
        box.write("~/.parley/config.yaml", "handover:\n  summary_seconds: 1\n")
    path = compact(box, user("We decided on SQLite."))
    before = path.read_text()
    finish(box)
    assert path.read_text() == before
    assert "Said: We decided on SQLite." in before
    assert "without a model" in before
    assert "stays without a summary" in box.log()
    assert box.hook("prompt") is None


def test_secrets_are_neither_sent_nor_taken_from_the_answer(box):
    claude(box, ANSWER + f"- Use {KEY}\n")
    path = compact(box, user(f"The key is {KEY}"), assistant("word " * 296 + KEY))
    finish(box)
    assert "The key is [REDACTED]" in box.read("~/prompt")
    assert "sk-ant" not in box.read("~/prompt") + path.read_text() + heard(box.hook("prompt"))


def test_what_is_sent_is_bounded_in_bytes(box):
    claude(box)
    compact(box, *(user(f"Message {number} " + "长 text " * 4000) for number in range(600)))
    finish(box)
    assert "Message 599" in box.read("~/prompt")
    assert box.path("~/prompt").stat().st_size < 100_000


def test_summaries_run_one_at_a_time(box):
    claude(box, first=f'echo in >>"$HOME/order"; {HELD}', last='echo out >>"$HOME/order"')
    for session in ("one", "two", "three"):
        compact(box, user("Hello"), session_id=session)
    box.write("~/go", "")
    finish(box, 3)
    assert box.read("~/order") == "in\nout\n" * 3
    assert all("MODEL" in path.read_text() for path in handovers(box))


def test_an_earlier_decision_outlives_a_summary_that_leaves_it_out(box):
    claude(box, ANSWER.replace("MODEL", "FIRST"))
    compact(box, user("Hello"))
    finish(box)
    claude(box)
    path = compact(box, user("Hello"))
    finish(box, 2)
    assert "Earlier: FIRST on Key Decisions Made" in path.read_text()
    assert handover.read(path).items(handover.NEXT) == ["MODEL on Next Steps"]


def test_a_file_that_was_edited_meanwhile_is_left_alone(box):
    claude(box, first=HELD)
    path = compact(box, user("Hello"))
    wait_for(box.path("~/prompt").exists)
    path.write_text(edited := path.read_text() + "- my own note\n")
    box.write("~/go", "")
    finish(box)
    assert path.read_text() == edited


def test_another_host_never_falls_back_on_claude(box):
    claude(box)
    compact(box, user("Hello"), host="codex")
    finish(box)
    assert not box.path("~/prompt").exists()


@pytest.mark.parametrize(
    ("records", "users", "projects", "called"),
    [
        (False, "", "", False),
        (False, "always", "", True),
        (False, "", "always", False),
        (True, "never", "always", False),
        (True, "always", "never", False),
    ],
)
def test_tokens_are_spent_only_where_the_user_allows(box, records, users, projects, called):
    claude(box)
    if not records:
        box.path(".discuss").rmdir()
    box.write("~/.parley/config.yaml", f"handover:\n  summary: {users}\n")
    box.write(".parley.yaml", f"handover:\n  summary: {projects}\n")
    compact(box, user("Hello"), session_id="earlier"), compact(box, user("Hello"))
    assert box.log().count("asked for a summary") == 2 * called
    finish(box, 2 * called)
    assert box.path("~/prompt").exists() == called
