"""What a session is told at its start and after compaction."""

import os
import shutil
import time

import pytest

from conversation import KEY, compact, heard, start, user
from sandbox import PAYLOADS, ROOT

OUTLINE = (
    "# Discussion: Caching\n\n## ⚪ Pending\n\n- Q2: How long do entries live?\n\n## ✅ Confirmed\n\n- D1: Use Redis\n"
)


def plant(box, session, notes="", action=None):
    text = f"# CPM Session State\n\n**Skill**: cpm:consult\n**Lead**: Margot\n\n## Discussion Highlights\n\n{notes}\n"
    action = action or f"ACTION OF {session}"
    return box.write(f"docs/plans/.cpm-progress-{session}.md", f"{text}\n## Next Action\n\n{action}\n")


@pytest.mark.parametrize("source", ["startup", "resume", "clear", "compact"])
def test_with_nothing_to_say_it_says_and_writes_nothing(box, source):
    assert box.hook("session-start", source=source) is None
    assert box.run("session-context", "--session", "one").stdout == ""
    assert [path.name for path in box.project.iterdir()] == [".git"]


@pytest.mark.parametrize("source", ["startup", "resume", "clear", "compact", "fork"])
def test_own_state_comes_back_whole_without_stat_or_jq(box, source):
    payload = box.payload(f"claude/hook-SessionStart-{source}.json")
    file = plant(box, payload["session_id"])
    assert not {"stat", "jq"} & {path.name for path in box.tools.iterdir()}
    text = heard(box.hook("session-start", payload=payload))
    assert text.startswith(f"CPM_SESSION_ID: {payload['session_id']}\n")
    assert file.read_text().strip() in text
    assert box.run("session-context", "--session", payload["session_id"]).stdout == text + "\n"


def test_a_project_with_records_is_told_the_session_id(box):
    box.write("docs/discussions/01-discussion-x.md", "# Discussion: X\n")
    assert start(box, "startup") == "CPM_SESSION_ID: session-1"


@pytest.mark.parametrize("source", ["startup", "compact"])
def test_other_sessions_files_are_only_named(box, source):
    plant(box, "two"), plant(box, "three")
    text = start(box, source)
    assert ".cpm-progress-two.md" in text
    assert ".cpm-progress-three.md" in text
    assert "ACTION OF" not in text


def test_a_hundred_other_files_cost_a_few_lines(box):
    for number in range(100):
        plant(box, f"other-{number}")
    text = start(box)
    assert "and 97 older" in text
    assert len(text) < 600


def test_spaces_and_chinese_in_the_path(box):
    box.project = box.project.rename(box.home / "我的 项目")
    plant(box, "session-1", action="继续讨论缓存"), plant(box, "two")
    text = start(box, env={"LANG": "C"})
    assert "继续讨论缓存" in text
    assert "ACTION OF two" not in text


def test_an_old_file_is_still_the_sessions_own(box):
    os.utime(plant(box, "session-1"), (time.time() - 49 * 3600,) * 2)
    assert "ACTION OF session-1" in start(box, "resume")


@pytest.mark.parametrize("lines", [1000, 200_000])
def test_a_huge_file_is_cut_to_the_cap_and_keeps_its_fields_and_next_action(box, lines):
    plant(box, "session-1", "- a point that was discussed\n" * lines)
    text = start(box)
    assert len(text) < 6000
    for part in (".cpm-progress-session-1.md", "**Lead**: Margot", "[…]", "ACTION OF session-1"):
        assert part in text


def test_every_part_is_heard_when_all_are_long(box):
    plant(box, "session-1", "- a point\n" * 2000), plant(box, "two")
    box.write(".discuss/2026-01-01/caching/outline.md", OUTLINE)
    box.write("~/.parley/workspaces/project/CONTEXT.md", "# Context\n\nWORKSPACE\n" + "more\n" * 3000)
    box.write(".parley.yaml", "handover:\n  summary: never\n")
    compact(
        box, user("THE GOAL"), *(user(f"We decided on option {number}, " + "as said " * 25) for number in range(40))
    )
    text = start(box)
    places = [
        text.index(part) for part in ("SESSION_ID", "ACTION OF", "THE GOAL", "Open discu", "-two.md", "WORKSPACE")
    ]
    assert places == sorted(places)
    assert len(text) < 6000
    assert "[cut to fit]" not in text


def test_the_project_is_found_without_a_variable_and_from_a_subfolder(box):
    plant(box, "session-1")
    subfolder = box.write("src/deep/x", "").parent
    assert "ACTION OF" in heard(box.hook("session-start", payload={"session_id": "session-1"}))
    assert "ACTION OF" in heard(box.hook("session-start", payload={"session_id": "session-1", "cwd": str(subfolder)}))


def test_parley_may_lie_in_a_folder_with_a_space(box):
    copy = box.home / "my plugins"
    for name in ("bin", "hooks", "lib"):
        shutil.copytree(ROOT / name, copy / name)
    plant(box, "one")
    assert "ACTION OF one" in box.call(copy / "hooks/session-start", "claude-code", stdin='{"session_id":"one"}').stdout


def test_a_secret_in_a_file_that_the_model_wrote_itself_is_not_passed_on(box):
    plant(box, "session-1", f"- the key is {KEY}")
    assert "the key is [REDACTED]" in start(box)


def test_a_session_gets_its_own_handover_and_a_new_one_gets_a_pointer(box):
    compact(box, user("MY GOAL"))
    newest = compact(box, user("THEIR GOAL"), session_id="two")
    own, new = start(box), start(box, "startup", session_id="three")
    assert "MY GOAL" in own
    assert "THEIR GOAL" not in own
    assert f"memory/{newest.name}" in new
    assert "GOAL" not in new


def test_unwritten_decisions_are_raised_even_days_later_unless_the_discussion_is_closed(box):
    outline = box.write(".discuss/2026-01-01/caching/outline.md", OUTLINE)
    os.utime(outline, (time.time() - 5 * 86400,) * 2)
    assert "1 confirmed but unwritten: D1: Use Redis" in start(box, "startup")
    outline.write_text(OUTLINE.replace("\n\n", "\n\n> Status: Concluded\n\n", 1))
    assert "Redis" not in start(box, "startup")


def test_an_unfinished_council_is_named_with_the_command_that_carries_it_on(box):
    session = box.json("council-start", "Offline sync")["session"]
    assert f"council: Offline sync (`~/.parley/bin/parley council-next {session}`)" in start(box)


def test_state_saved_without_an_id_returns_only_where_the_shell_has_no_id(box):
    box.run("save-progress", "--skill", "spec", "--next", "NAMELESS")
    assert "NAMELESS" in start(box, host="opencode")
    assert "NAMELESS" not in start(box, "startup", host="opencode")
    assert "NAMELESS" not in start(box)


@pytest.mark.parametrize("event", ["prompt", "stop"])
def test_cursor_hears_its_state_once_at_the_next_prompt_or_stop(box, event):
    payload = box.payload("cursor/preCompact.documented.json")
    plant(box, payload["conversation_id"])
    line = '{"role":"user","message":{"content":[{"type":"text","text":"<user_query>CURSOR GOAL</user_query>"}]}}\n'
    box.write(payload["transcript_path"], line)
    assert box.hook("pre-compact", "cursor", payload, cwd=box.home) is None
    later = box.payload("cursor/stop.documented.json")
    text = heard(box.hook(event, "cursor", later, cwd=box.home))
    assert "Goal: CURSOR GOAL" in text
    assert "ACTION OF" in text
    assert box.hook(event, "cursor", later, generation_id="next") is None


def test_cursor_is_told_at_its_start_in_its_own_dialect(box):
    payload = box.payload("cursor/sessionStart.documented.json")
    plant(box, payload["conversation_id"])
    assert "ACTION OF" in box.hook("session-start", "cursor", payload, cwd=box.home)["additional_context"]


def gemini(box, event, sample, **fields):
    transcript = box.write("~/chat.jsonl", (PAYLOADS / "gemini" / sample).read_bytes())
    return heard(box.hook(event, "gemini", transcript_path=str(transcript), **fields))


def test_geminis_announcement_before_every_request_starts_no_python(box):
    assert gemini(box, "pre-compact", "transcript.jsonl", trigger="auto") == ""
    assert box.log() == ""


@pytest.mark.parametrize("noticed_at", ["pre-compact", "prompt"])
def test_a_real_compaction_in_gemini_is_handled_once(box, noticed_at):
    events = (noticed_at, "pre-compact", "prompt", "prompt")
    texts = [gemini(box, event, "transcript-compacted.jsonl", prompt="long " * 999) for event in events]
    assert "".join(texts).count("Goal: hello") == 1
    assert len(list(box.project.glob("memory/HANDOVER-*"))) == 1
    assert box.log().count("Hook Started: pre_compact_handover") == 1


def test_a_manual_compaction_in_gemini_restores_the_state_without_a_handover(box):
    plant(box, "session-1")
    gemini(box, "pre-compact", "transcript.jsonl", trigger="manual")
    assert "ACTION OF" in gemini(box, "prompt", "transcript-compacted.jsonl")
    assert not box.path("memory").exists()


@pytest.mark.parametrize("event", ["session-start", "pre-compact"])
@pytest.mark.parametrize("stdin", ["", "[1]", '{"session_id": 5, "messages": [1, null, {"parts": 3}], "cwd": ['])
def test_a_malformed_payload_harms_no_turn(box, event, stdin):
    assert box.call(ROOT / "hooks" / event, "claude-code", stdin=stdin).stdout == ""
    assert "FAILED" not in box.log()


def test_state_saved_in_a_worktree_comes_back_although_the_host_names_the_main_folder(box):
    box.commit()
    tree = box.path(".claude/worktrees/feature")
    box.git("worktree", "add", "-q", tree)
    box.run("save-progress", "--session", "session-1", "--skill", "spec", "--next", "ASK ABOUT TAX", cwd=tree)
    where = {"payload": {"session_id": "session-1", "cwd": str(tree)}, "env": {"CLAUDE_PROJECT_DIR": box.project}}
    compact(box, user("MY GOAL"), **where)
    told = start(box, **where)
    assert "ASK ABOUT TAX" in told
    assert "MY GOAL" in told


def test_a_checkout_does_not_make_an_old_handover_the_most_recent(box):
    newest = compact(box, user("Hello"))
    box.write("memory/HANDOVER-2025-01-01-0900.md", "# Old\n")
    assert f"memory/{newest.name} (0 min ago)" in start(box, "startup", session_id="new")
