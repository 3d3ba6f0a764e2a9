"""When the end-of-turn hook speaks, and what it says."""

import re
import shlex
import shutil

import pytest

from talk import Talk, age, spoken

OLD = "# Discussion: Old\n\n## ⚪ Pending\n\n## ✅ Confirmed\n\n- D1: Old choice\n- D2: Never written\n"


@pytest.fixture
def talk(box):
    return Talk(box)


def old_discussion(box, name="old"):
    box.write(f".discuss/2025-01-01/{name}/decisions/D01-old.md", "# Old choice\n")
    return box.write(f".discuss/2025-01-01/{name}/outline.md", OLD)


def counts(box):
    return {each["path"].rpartition("/")[2]: each["change_count"] for each in box.json("check-precipitation")}


def test_suggests_at_three_and_insists_at_six_in_another_way(talk):
    answers = talk.turns(7)
    assert answers[:2] == [None, None]
    for answer in answers[2:5]:
        assert "decision" not in answer
        assert "a suggestion" in answer["hookSpecificOutput"]["additionalContext"]
    for answer in answers[5:]:
        assert answer["decision"] == "block"
        assert "required" in answer["reason"]
    assert all(f"record-decision --discussion {talk.folder}" in spoken(answer) for answer in answers[2:])
    assert talk.count() == 7


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_suggestion_waits_for_the_prompt_where_only_blocking_exists(talk, box, host):
    assert talk.turns(3, host=host) == [None] * 3
    assert box.hook("stop", host) is None
    assert "a suggestion" in spoken(box.hook("prompt", host))
    assert box.hook("prompt", host) is None


def test_turns_that_leave_the_outline_alone_are_left_alone(talk, box):
    talk.turns(6)
    assert [box.hook("stop") for _ in range(10)] == [None] * 10
    assert talk.count() == 6


@pytest.mark.parametrize(
    ("host", "fields"),
    [
        ("claude-code", {"stop_hook_active": True}),
        ("cursor", {"status": "completed", "loop_count": 1}),
        ("cursor", {"status": "completed", "loop_count": 5}),
        ("cursor", {"status": "aborted", "loop_count": 0}),
        ("cursor", {"status": "error", "loop_count": 0}),
    ],
)
def test_silent_after_its_own_reminder_or_an_aborted_turn(talk, box, host, fields):
    talk.confirm("Use an outbox")
    assert box.hook("stop", host, **fields) is None
    assert box.hook("stop", host) is None
    assert "Use an outbox" in spoken(talk.turns(1, host=host)[0])


@pytest.mark.parametrize(
    ("tool", "name", "value"),
    [("Read", "file_path", "{}"), ("Bash", "command", "cat '{}'"), ("Edit", "file_path", "src/mail-queue/send.py")],
)
def test_a_session_that_did_not_touch_it_is_left_alone(talk, box, tool, name, value):
    talk.confirm("Use an outbox")
    theirs = talk.transcript(tool, **{name: value.format(talk.outline)})
    assert box.hook("stop", session_id="other", transcript_path=theirs) is None
    answer = box.hook("stop", transcript_path=talk.transcript("Edit", file_path=str(talk.outline)))
    assert "Use an outbox" in spoken(answer)
    assert talk.count() == 1


def test_confirmed_items_are_named_at_once_and_only_once(talk, box):
    titles = [f"Choice {letter}" for letter in "abcdefghij"]
    for title in titles:
        talk.confirm(title)
    text = spoken(box.hook("stop"))
    assert all(f"- {title}\n" in text for title in titles)
    assert talk.turns(1) == [None]


@pytest.mark.parametrize("title", ["Use $(touch owned) `x` it's", "--force is default", "D4: 使用队列"])
def test_the_command_in_a_reminder_runs_as_given(talk, box, title):
    talk.confirm(title)
    command = spoken(box.hook("stop")).partition("~/.parley/bin/parley ")[2]
    box.run(*shlex.split(command))
    assert box.json("list-discussions")[0]["unwritten"] == []
    assert len(box.json("list-discussions")[0]["confirmed"]) == 1
    assert box.hook("stop", stop_hook_active=True) is None
    assert talk.count() == 0


def test_touching_is_no_change(talk, box):
    talk.turns(2)
    for _ in range(3):
        talk.outline.touch()
        assert box.hook("stop") is None
    assert talk.count() == 2


def test_a_checkout_is_no_change(talk, box):
    talk.turns(2)
    box.commit()
    box.git("checkout", "-qb", "other")
    talk.confirm("Theirs")
    box.commit()
    for branch in ("other", "main", "other", "main"):
        box.git("checkout", "-q", branch)
        assert box.hook("stop") is None
    assert talk.count() == 2


def test_an_edit_committed_in_the_same_turn_counts(talk, box):
    talk.confirm("Use an outbox")
    box.commit()
    assert "Use an outbox" in spoken(
        box.hook("stop", transcript_path=talk.transcript("Edit", file_path=str(talk.outline)))
    )


@pytest.mark.parametrize("how", ["clone", "copy"])
def test_a_fresh_clone_or_copy_is_no_change(box, how):
    old_discussion(box, "one"), old_discussion(box, "two")
    if how == "clone":
        box.commit()
        box.git("clone", "-q", ".", "../new")
    else:
        shutil.copytree(box.path(".discuss"), box.path("~/new/.discuss"))
    assert box.hook("stop", cwd=box.path("~/new"), payload={}) is None
    assert [each["change_count"] for each in box.json("check-precipitation", cwd=box.path("~/new"))] == [0, 0]


def test_only_new_words_in_a_decision_or_note_reset_the_count(talk, box):
    first = box.path(talk.record().stdout.splitlines()[0])
    box.hook("stop")
    talk.turns(2)
    for action in (first.touch, lambda: box.write(f"{talk.folder}/notes/empty.md", " \n"), first.unlink):
        action()
        box.hook("stop")
        assert talk.count() == 2
    box.write(f"{talk.folder}/notes/research.md", "Findings\n")
    box.hook("stop")
    assert talk.count() == 0
    assert talk.snapshot()["discussions"][talk.key]["notes"][1]["name"] == "research.md"


def test_a_dormant_debt_is_kept_and_raised_at_the_next_start(talk, box):
    talk.confirm("Use an outbox")
    talk.turns(3)
    age(box.path(".discuss"), 25)
    assert box.hook("stop") is None
    assert talk.count() == 3
    assert "Use an outbox" in spoken(box.hook("session-start", source="startup"))


def test_edits_older_than_a_day_are_not_counted_or_kept(box):
    old_discussion(box)
    age(box.path(".discuss"), 25)
    assert box.hook("stop") is None
    assert "discussions: {}" in box.read(".discuss/.snapshot.yaml")


@pytest.mark.parametrize("committed", [False, True])
def test_the_first_edit_of_a_resumed_discussion_counts(box, committed):
    outline = old_discussion(box)
    if committed:
        box.commit()
    outline.write_text(OLD + "- D3: Fresh\n")
    text = spoken(box.hook("stop"))
    assert counts(box) == {"old": 1}
    assert "Fresh" in text
    assert "Old choice" not in text
    assert ("Never written" in text) != committed


def test_a_closed_discussion_is_silent(talk, box):
    talk.turns(3)
    box.run("close-discussion")
    assert talk.turns(4) == [None] * 4


@pytest.mark.parametrize("way", ["subfolder", "variable", "roots", "second root", "no payload", "long payload"])
def test_finds_the_project(talk, box, way):
    deep, elsewhere = box.path("src/deep"), box.path("~/.cursor")
    deep.mkdir(parents=True), elsewhere.mkdir()
    options = {
        "subfolder": {"payload": {"cwd": str(deep)}, "cwd": elsewhere},
        "variable": {"payload": {"cwd": str(elsewhere)}, "cwd": elsewhere, "env": {"CLAUDE_PROJECT_DIR": box.project}},
        "roots": {"payload": {"workspace_roots": [str(box.project)]}, "cwd": elsewhere},
        "second root": {"payload": {"workspace_roots": [str(elsewhere), str(box.project)]}, "cwd": elsewhere},
        "no payload": {"payload": {}, "cwd": deep, "env": {"PROJECT_ROOT": elsewhere}},
        "long payload": {
            "payload": {"text": '"cwd": "/" ' * 20000, "workspace_roots": [str(box.project)]},
            "cwd": elsewhere,
        },
    }[way]
    talk.confirm("Use an outbox")
    assert "Use an outbox" in spoken(box.hook("stop", **options))


def test_any_language_under_the_c_locale(box):
    box.project = box.project.rename(box.home / "我的 项目")
    talk = Talk(box, "缓存 策略")
    talk.confirm("使用本地缓存")
    assert "使用本地缓存" in spoken(box.hook("stop", env={"LANG": "C", "LC_ALL": "C"}))
    assert talk.count() == 1


def test_a_discussion_outside_a_date_folder_is_seen(box):
    box.write(".discuss/loose/outline.md", OLD)
    assert "Never written" in spoken(box.hook("stop"))


def test_by_hand_it_reports_and_changes_nothing(talk, box):
    talk.turns(2)
    talk.confirm("Use an outbox")
    state = lambda: {path: path.stat().st_mtime_ns for path in box.home.rglob("*")}  # noqa: E731
    before = state()
    report = box.run("check-precipitation").stdout
    assert "3 outline change(s)" in report
    assert "no document: Use an outbox" in report
    assert state() == before


def test_without_hooks_the_skill_counts_the_rounds(talk, box):
    outputs = []
    for _ in range(3):
        talk.edit()
        outputs.append(box.run("check-precipitation", "--round").stdout)
    assert ["a suggestion" in output for output in outputs] == [False, False, True]
    assert "run this again" in outputs[-1]


def test_a_round_is_counted_once_and_the_skill_learns_of_the_hook(talk, box):
    for expected in ("run this again", "leave this check out"):
        talk.edit()
        assert expected in box.run("check-precipitation", "--round").stdout
        box.hook("stop")
    assert talk.count() == 2


def test_the_log_has_the_documented_format_and_no_payload_text(talk, box):
    stale = box.write("~/.parley/logs/discuss-hooks-2020-01-01.log", "")
    age(stale.parent, 24 * 30)
    talk.turns(3, last_assistant_message="sk-secret-value")
    lines = box.log().splitlines()
    assert all(
        re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d \| (INFO |DEBUG)    \| discuss-hooks \| ", line) for line in lines
    )
    assert [line.split(" | ")[3] for line in lines[-6:]] == [
        "Hook Started: check_precipitation",
        "Loaded snapshot with 1 discussions",
        "Found 1 active discussion(s)",
        "Outline modified, change_count: 2 -> 3",
        "Suggesting update: 1 stale item(s)",
        "Hook Ended: check_precipitation [SUCCESS]",
    ]
    assert "secret" not in box.log()
    assert [path.stat().st_mode & 0o777 for path in stale.parent.iterdir()] == [0o600]


def test_an_outline_named_in_capitals_is_watched(box):
    box.write(".discuss/loose/OUTLINE.MD", OLD)
    assert "Never written" in spoken(box.hook("stop"))


def test_items_that_did_not_fit_in_one_reminder_are_named_later(box):
    talks = [Talk(box, f"Topic {letter}") for letter in "abcd"]
    for each in talks:
        each.confirm("Use an outbox")
    first = spoken(box.hook("stop"))
    (left_out,) = [each for each in talks if each.folder not in first]
    assert "Use an outbox" in spoken(left_out.turns(1)[0])


def test_saved_state_that_does_not_fit_beside_a_reminder_waits_whole(talk, box):
    note = "State. " * 820 + "The next action."
    box.write("~/.parley/state/inbox/session-1/session-start.md", note)
    talk.confirm("Use an outbox")
    assert "State." not in spoken(box.hook("stop", "cursor"))
    assert spoken(box.hook("stop", "cursor")) == note
