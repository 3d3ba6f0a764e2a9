"""Handovers by request, and those that the hook writes without a model."""

import json
import os
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversation import KEY, assistant, compact, handovers, start, tool, user
from parley.formats import handover
from sandbox import PAYLOADS, ROOT

DRAFT = "".join(f"## {name}\n\n- Words on {name.lower()}\n\n" for name in handover.SECTIONS)
OUTLINE = "# Discussion: Caching\n\n## Pending\n\n- Q2: How long?\n\n## Confirmed\n\n- D1: Use Redis\n"


def section(path, name):
    return handover.read(path).items(name)


def test_the_script_supplies_the_facts_and_saves_the_models_sections(box):
    box.write(".discuss/2026-01-01/caching/outline.md", OUTLINE)
    box.run("record-decision", "Evict by age", "--choice", "LRU", "--reason", "Simple")
    box.commit("Start the cache")
    box.write("cache.py", "")
    facts = box.run("write-handover").stdout
    box.write(".parley/drafts/handover.md", DRAFT + f"## Important Files\n\n- .env holds {KEY}\n")
    done = box.run("write-handover", "--from", ".parley/drafts/handover.md", "--tag", "cache", "--session", "session-1")
    name = done.stdout.split("\n")[0]
    text = box.read(name)
    assert re.fullmatch(r"memory/HANDOVER-\d{4}-\d\d-\d\d-\d{6}\.md", name)
    for fact in ("Branch: main", "?? cache.py", "Start the cache", "Caching", "Evict by age: LRU", "Q2: How long?"):
        assert fact in facts
        assert fact in text
    assert DRAFT in text
    assert "**Tag**: cache" in text
    assert KEY not in text
    assert "memory/" in box.git("status", "--porcelain")
    assert "Words on next steps" in start(box)


def test_a_draft_that_lacks_a_section_is_refused(box):
    draft = DRAFT.replace("Open Questions", "Musings")
    assert "Open Questions" in box.run("write-handover", "--from", "-", stdin=draft, code=1).stderr
    assert not handovers(box)


def test_saving_the_same_draft_twice_makes_one_file_and_a_new_draft_another(box):
    for draft in (DRAFT, DRAFT, DRAFT.replace("Words", "News")):
        box.run("write-handover", "--from", "-", stdin=draft)
    assert len(handovers(box)) == 2


def test_a_drafts_headings_may_differ_in_level_case_and_decoration(box):
    draft = DRAFT.upper().replace("## ", "### 📌 ").replace("&", "and").replace("\n", "\r\n")
    box.write("draft.md", draft.encode("utf-16"))
    box.run("write-handover", "--from", "draft.md")
    assert section(handovers(box)[0], handover.NEXT) == ["WORDS ON NEXT STEPS"]


def test_the_automatic_handover_holds_the_sessions_facts_with_no_model_installed(box):
    box.write(".discuss/2026-01-01/caching/outline.md", OUTLINE)
    box.write("~/.parley/config.yaml", "handover:\n  summary: never\n")
    box.run("save-progress", "--session", "session-1", "--skill", "spec", "--next", "Ask about scope")
    todos = [{"content": "Add the cache", "status": "completed"}, {"content": "Document it", "status": "pending"}]
    path = compact(
        box,
        user("<system-reminder>Not typed</system-reminder>\nSpeed up the search page"),
        tool("Edit", file_path=str(box.project / "src/search.py")),
        tool("Read", file_path="README.md"),
        tool("Write", "denied", failed=True, file_path="secret.py"),
        tool("Bash", "Exit code 1\nImportError: no redis\n1 test ran", failed=True, command="pytest"),
        tool("Bash", "Exit code 2", failed=True, command="make lint"),
        tool("Bash", command="make lint"),
        tool("TodoWrite", todos=todos),
        user("Let's go with a five minute expiry. Have we decided on a port?"),
        assistant("Done. Should guests be cached too?"),
    )
    assert re.fullmatch(r"HANDOVER-\d{4}-\d\d-\d\d-\d{6}-auto\.md", path.name)
    assert {name: section(path, name) for name in handover.SECTIONS} == {
        handover.SUMMARY: [
            "Goal: Speed up the search page",
            "Request: Let's go with a five minute expiry. Have we decided on a port?",
            "Last reply: Done. Should guests be cached too?",
        ],
        handover.DONE: ["Changed: src/search.py"],
        handover.DECISIONS: [
            "Said: Let's go with a five minute expiry. (user)",
            "Recorded: D1: Use Redis (no document yet)",
        ],
        handover.PITFALLS: ["Failed: `pytest` → ImportError: no redis"],
        handover.QUESTIONS: ["Asked: Should guests be cached too?", "Open: Q2: How long? (caching)"],
        handover.NEXT: ["To do: Document it", "Saved: Ask about scope"],
    }


@pytest.mark.parametrize(
    ("host", "sample", "fact"),
    [
        ("claude-code", "claude/transcript-compacted.jsonl", "Changed: /home/user/project/2.txt"),
        ("codex", "codex/transcript-compacted.jsonl", "Last reply: done"),
        ("cline", "cline/transcript.messages.json", "Last reply: Done."),
        ("copilot", "copilot-cli/events.jsonl", "Failed: `ls missing` → ls: cannot access"),
    ],
)
def test_real_transcripts_give_a_handover(box, host, sample, fact):
    box.hook("pre-compact", host, transcript_path=str(PAYLOADS / sample))
    text = handovers(box)[0].read_text()
    assert "Goal: hello" in text
    assert fact in text


def test_a_bridge_may_pass_the_messages_themselves(box):
    state = {"status": "completed", "input": {"command": "make"}, "output": "no rule", "metadata": {"exit": 2}}
    messages = [
        {"info": {"id": "1", "role": "user"}, "parts": [{"type": "text", "text": "Build it"}]},
        {
            "info": {"id": "2", "role": "assistant"},
            "parts": [{"type": "tool", "callID": "c", "tool": "bash", "state": state}],
        },
    ]
    box.hook("pre-compact", "opencode", messages=messages)
    text = start(box, host="opencode")
    assert "Goal: Build it" in text
    assert "Failed: `make` → no rule" in text


def test_what_lies_beyond_the_last_500_lines_comes_from_the_previous_handover(box):
    early = [
        user("THE GOAL"),
        user("We decided on SQLite."),
        tool("Write", file_path="db.py"),
        tool("Bash", "boom", failed=True, command="make db"),
        tool("Bash", "boom", failed=True, command="make docs"),
        tool("TaskCreate", "Task #1 created", subject="Write the schema"),
        tool("TaskCreate", "Task #2 created", subject="Migrate"),
    ]
    later = [
        *(assistant(f"Step {number}") for number in range(500)),
        tool("Bash", command="make docs"),
        tool("TaskUpdate", taskId="1", status="completed"),
    ]
    compact(box, *early)
    compact(box, *early, *later)
    third = compact(box, *early, *later)
    assert section(third, handover.SUMMARY)[0] == "Goal: THE GOAL"
    assert section(third, handover.DECISIONS) == ["Said: We decided on SQLite. (user)"]
    assert section(third, handover.DONE) == ["Changed: db.py"]
    assert section(third, handover.PITFALLS) == ["Failed: `make db` → boom"]
    assert section(third, handover.NEXT) == ["To do: #2 Migrate"]
    stranger = compact(box, *early, *later, session_id="two").read_text()
    assert "THE GOAL" in stranger
    assert "SQLite" not in stranger


def test_a_manual_handover_is_carried_on_too(box):
    box.write(".parley.yaml", "handover:\n  summary: never\n")
    box.run("write-handover", "--session", "session-1", "--from", "-", stdin=DRAFT)
    compact(box, user("Go on"))
    assert section(compact(box, user("Go on")), handover.DECISIONS) == ["Earlier: Words on key decisions made"]


def test_it_is_redacted_private_and_hidden_from_git_in_a_project_that_never_used_parley(box):
    path = compact(box, user(f"Use {KEY}"), tool("Bash", f"bad {KEY}", failed=True, command=f"API_KEY={KEY} deploy"))
    assert path.read_text().count("[REDACTED]") == 3
    assert KEY[-12:] not in path.read_text() + box.log()
    assert path.stat().st_mode & 0o777 == 0o600
    assert box.git("status", "--porcelain") == ""
    assert not box.path("docs").exists()


def test_a_tracked_gitignore_is_not_edited(box):
    box.write("memory/.gitignore", "*.tmp\n")
    box.commit()
    assert compact(box, user("Hello"))
    assert box.git("status", "--porcelain") == ""


def test_handovers_in_the_same_moment_all_survive(box):
    children = []
    for number in range(5):
        transcript = box.write(f"~/{number}.jsonl", user(f"Goal number {number}"))
        children.append(box.start(ROOT / "bin/parley", "pre-compact-handover", "--transcript", transcript))
    for child in children:
        child.communicate()
    compact(box, user("Again")), compact(box, user("Again"))
    assert len(handovers(box)) == 7
    assert len({section(path, handover.SUMMARY)[0] for path in handovers(box)}) == 6


def test_pruning_spares_manual_foreign_and_resumable_handovers(box):
    box.write("~/.parley/config.yaml", "handover:\n  keep: 2\n  summary: never\n")
    box.run("write-handover", "--from", "-", stdin=DRAFT)
    box.write("memory/HANDOVER-2025-01-01-0900-auto.md", "Error: an older tool's stub")
    spared = handovers(box)
    abandoned = compact(box, user("Old"), session_id="abandoned")
    for path in (*spared, abandoned):
        os.utime(path, (time.time() - 30 * 86400,) * 2)
    spared.append(compact(box, user("Paused"), session_id="paused"))
    for number in range(4):
        compact(box, user(f"Round {number}"))
    assert set(spared) < set(handovers(box))
    assert [section(path, handover.SUMMARY)[-1] for path in handovers(box)[3:]] == [
        "Request: Round 2",
        "Request: Round 3",
    ]


def test_manual_compaction_saves_one_only_when_a_setting_asks(box):
    assert compact(box, user("Hello"), trigger="manual") is None
    box.write(".parley.yaml", "handover:\n  manual: true\n  auto: false\n")
    assert compact(box, user("Hello"), trigger="manual")
    assert compact(box, user("Hello")) is None


def test_a_mistyped_setting_is_logged_and_costs_no_handover(box):
    box.write("~/.parley/config.yaml", "handover: [\n")
    assert compact(box, user("Hello"))
    assert "config.yaml" in box.log()


def test_a_folder_name_in_json_escapes_is_decoded(box):
    box.project = box.project.rename(box.home / "我的 项目")
    box.call(ROOT / "hooks/pre-compact", "claude-code", stdin=json.dumps({"cwd": str(box.project)}), cwd=box.home)
    assert len(handovers(box)) == 1
    assert {path.name for path in box.home.iterdir()} == {"我的 项目", ".parley"}


@pytest.mark.parametrize("obstacle", ["file", "link"])
def test_a_project_that_cannot_take_the_file_still_gets_its_handover(box, obstacle):
    outside = box.write("~/outside/x", "").parent
    if obstacle == "file":
        box.write("memory", "")
    else:
        box.path("memory").symlink_to(outside)
    assert compact(box, user("THE GOAL")) is None
    assert "Goal: THE GOAL" in start(box)
    assert os.listdir(outside) == ["x"]


def test_a_session_in_the_home_folder_leaves_no_litter_there(box):
    compact(box, user("THE GOAL"), cwd=box.home, payload={"session_id": "one"})
    assert not box.path("~/memory").exists()
    assert "THE GOAL" in box.run("session-context", "--session", "one", cwd=box.home).stdout


def test_without_a_transcript_the_file_says_so(box):
    box.hook("pre-compact", transcript_path="/no/such/file")
    assert "none could be read" in handovers(box)[0].read_text()
    box.write("notes.txt", "hello")
    assert "holds no conversation" in box.run("pre-compact-handover", "--transcript", "notes.txt", code=1).stderr


@given(st.lists(st.text("ab #`-~<!>\n", max_size=30), min_size=6, max_size=6))
def test_no_text_can_break_the_six_sections(bodies):
    made = handover.Handover("Title", {"session": "one"}, dict(zip(handover.SECTIONS, bodies)))
    read = handover.parse(handover.render(made))
    assert (read.title, read.fields, tuple(read.sections)) == ("Title", {"session": "one"}, handover.SECTIONS)
    assert handover.parse(handover.render(read)) == read


def test_a_drafts_opening_words_and_appendix_are_kept(box):
    draft = f"# Handover\n\nNever deploy on Friday.\n\n{DRAFT}# Appendix\n\n### Ports\n\n8080\n"
    for _ in range(2):
        box.run("write-handover", "--from", "-", stdin=draft)
    (saved,) = handovers(box)
    assert section(saved, handover.SUMMARY)[0] == "Never deploy on Friday."
    assert section(saved, "Appendix") == ["8080"]


def test_a_fresh_clone_does_not_make_old_decisions_recent(box):
    box.write(".discuss/2025-01-01/old/outline.md", "# Old\n\n> Status: Concluded\n")
    box.write(".discuss/2025-01-01/old/decisions/D01-old.md", "# Long ago\n")
    box.write(".discuss/2025-01-01/old/decisions/D02-new.md", time.strftime("# Today\n\n**Date**: %Y-%m-%d\n"))
    assert [text.split()[0] for text in box.json("write-handover")["decision"]] == ["Today"]
