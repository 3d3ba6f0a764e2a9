"""show-usage: finding each host's transcripts, and counting every model call once."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from collector import Collector, Transcript
from sandbox import PAYLOADS

BUCKETS = ("input", "output", "cache_read", "cache_write")
COUNCIL = "offline-sync-20260301-1200"


def counts(row):
    return [row[name] for name in BUCKETS]


def inputs(box, table, label, *options, **more):
    return {row[label]: row["input"] for row in box.json("show-usage", *options, **more)[table]}


def place(box, payload, name):
    return box.write(name, (PAYLOADS / payload).read_text().replace("/home/user", str(box.home)))


def place_every_host(box, claude="~/.claude", codex="~/.codex", gemini="~/.gemini", cline="~/.cline"):
    place(box, "claude/transcript.jsonl", f"{claude}/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(box.project))}/a.jsonl")
    place(box, "codex/transcript.jsonl", f"{codex}/sessions/2026/12/25/rollout-a.jsonl")
    place(box, "gemini/transcript.jsonl", f"{gemini}/tmp/project/chats/session-a.jsonl")
    box.write(f"{gemini}/tmp/project/.project_root", str(box.project))
    place(box, "cline/transcript.messages.json", f"{cline}/data/sessions/c1/c1.messages.json")
    box.write(f"{cline}/data/sessions/c1/c1.json", json.dumps({"cwd": str(box.project)}))


def save_run(box, name, **fields):
    run = {"id": name, "project": str(box.project), "folder": str(box.project), "persona": "skeptic", "task": "private"}
    run.update(host="claude-code", model="opus", state="done", started=1772366400, ended=1772366460)
    run.update(usage={"input": 500, "output": 50, "cache_read": 5, "cache_write": 0})
    box.write(f"~/.parley/state/agents/{name}/run.json", json.dumps({**run, **fields}))


def test_every_hosts_sessions_are_found_from_any_folder_of_the_project(box):
    place_every_host(box)
    found = box.json("show-usage", cwd=box.write("src/a.py", "").parent)
    assert {row["host"]: counts(row) for row in found["sessions"]} == {
        "claude-code": [300, 60, 90, 30],
        "codex": [210, 60, 90, 0],
        "gemini": [210, 60, 90, 0],
        "cline": [200, 10, 0, 0],
    }
    assert (found["total"]["calls"], found["total"]["total"]) == (11, 1410)
    assert box.json("show-usage", cwd=box.write("~/project-two/a.py", "").parent)["sessions"] == []


def test_moved_host_folders_are_honoured(box):
    place_every_host(box, "~/a", "~/b", "~/c/.gemini", "~/d")
    names = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "CLINE_DIR")
    env = {name: box.home / folder for name, folder in zip(names, "abcd")}
    assert box.json("show-usage", env=env)["total"]["calls"] == 11


def test_a_copilot_session_holds_its_subagents_and_its_input_includes_the_cache(box):
    path = place(box, "copilot-cli/events.jsonl", "~/moved/session-state/a/events.jsonl")
    box.write(path, path.read_text().replace('"cacheReadTokens":0', '"cacheReadTokens":30'))
    moved = {"COPILOT_HOME": box.home / "moved"}
    for found in (
        box.json("show-usage", env=moved),
        box.json("show-usage", path),
        box.json("show-usage", path, env=moved),
    ):
        [row] = found["sessions"]
        assert (row["host"], row["calls"], counts(row)) == ("copilot", 5, [350, 100, 150, 0])
    assert box.json("show-usage", env=moved, cwd=box.write("~/other/a.py", "").parent)["sessions"] == []


def test_a_hosts_database_gives_sessions_with_their_subagents(box):
    tokens = {"input": 100, "output": 15, "reasoning": 5, "cache": {"read": 30, "write": 10}}
    times = {"created": 1772366400000, "completed": 1772366401000}
    reply = json.dumps({"role": "assistant", "modelID": "m", "tokens": tokens, "time": times})
    with closing(sqlite3.connect(box.write("~/.local/share/kilo/kilo.db", ""))) as database, database:
        database.execute("CREATE TABLE session (id, parent_id, directory, time_created, time_updated)")
        database.execute("CREATE TABLE message (id, session_id, time_created, data)")
        database.execute("CREATE TABLE part (id, message_id, data)")
        for name, parent, folder in (("a", None, box.project), ("b", "a", box.home), ("c", None, box.home)):
            database.execute("INSERT INTO session VALUES (?, ?, ?, 1, 1)", (name, parent, str(folder)))
            database.execute("INSERT INTO message VALUES (?, ?, 1, ?)", (f"msg_{name}", name, reply))
    damaged = box.write("~/.local/share/opencode/opencode.db", "not a database" * 100)
    done = box.run("show-usage", "--json")
    (row,) = json.loads(done.stdout)["sessions"]
    assert (row["session"], row["host"], counts(row)) == ("a", "kilocode", [200, 40, 60, 20])
    assert str(damaged) in done.stderr


def test_the_tables_go_by_session_and_model(box):
    Transcript(box).turn(tokens=1200).turn(model="haiku")
    Transcript(box, "second", day="2026-03-02").turn()
    assert box.run("show-usage", env={"TZ": "UTC"}).stdout == (
        "Session  Host         Last              Calls  Input  Output  Cache read  Cache write  Total\n"
        "second   claude-code  2026-03-02 12:00      1    100      20          30           10    160\n"
        "first    claude-code  2026-03-01 12:00      2  1,300      40          60           20  1,420\n"
        "\n"
        "Model  Calls  Input  Output  Cache read  Cache write  Total\n"
        "opus       2  1,300      40          60           20  1,420\n"
        "haiku      1    100      20          30           10    160\n"
        "\n"
        "Total: 1,580 tokens in 3 model calls.\n"
    )


def test_a_long_table_is_cut_unless_it_is_asked_for(box):
    for number in range(20):
        Transcript(box, f"s{number}").turn()
    assert "and 5 more; --by session shows all" in box.run("show-usage").stdout
    assert len(box.run("show-usage", "--by", "session").stdout.splitlines()) == 21


def test_repeated_lines_count_once_with_their_last_output(box):
    Transcript(box).prompt().reply(output=1, stop=None).reply(tool="ls", output=75, again=True)
    assert counts(box.json("show-usage")["total"]) == [100, 75, 30, 10]


def test_a_fork_counts_only_its_own_calls(box):
    original = Transcript(box, "z-original").turn()
    original.fork(box, "fork", "2026-03-02").turn(tokens=7)
    original.turn(tokens=1000)
    assert inputs(box, "sessions", "session") == {"z-original": 1100, "fork": 7}
    assert inputs(box, "sessions", "session", "--session", "fork") == {"fork": 7}


def test_short_ids_that_recur_in_other_sessions_are_other_calls(box):
    for name, day in (("a", "2026-03-01"), ("b", "2026-03-02")):
        Transcript(box, name, day=day).prompt().line("assistant", id="chat-1", content=[], usage={"input_tokens": 5})
    assert inputs(box, "sessions", "session") == {"a": 5, "b": 5}


def test_a_hosts_own_notices_are_not_model_calls(box):
    Transcript(box).turn().line("assistant", id="n", model="<synthetic>", content=[], usage={"input_tokens": 0})
    assert inputs(box, "models", "model") == {"opus": 100}


def test_only_this_project_counts_unless_all_are_asked_for(box):
    Transcript(box, "below", box.project / "deleted/子目录").turn()
    Transcript(box, "beside", f"{box.project}-two").turn()
    assert list(inputs(box, "sessions", "session")) == ["below"]
    assert set(inputs(box, "sessions", "session", "--all-projects")) == {"below", "beside"}


def test_since_counts_the_later_turns_of_a_session(box):
    Transcript(box).turn().go_to("2026-04-01").turn(tokens=7)
    assert inputs(box, "sessions", "session", "--since", "2026-03-15") == {"first": 7}
    assert "YYYY-MM-DD" in box.run("show-usage", "--since", "01/04/2026", code=2).stderr


def test_a_session_is_named_by_the_start_of_its_id(box):
    for name in ("ab", "abc1", "abc2"):
        Transcript(box, name).turn()
    assert list(inputs(box, "sessions", "session", "--session", "ab")) == ["ab"]
    assert "give more of it" in box.run("show-usage", "--session", "abc", code=1).stderr
    assert "no session here starts with 'x'" in box.run("show-usage", "--session", "x", code=1).stderr


def test_a_named_transcript_brings_its_subagents_and_counts_once(box):
    main, subagent = Transcript(box).turn(), Transcript(box, subagent="a").turn(tokens=7)
    Transcript(box, "other").turn()
    assert inputs(box, "sessions", "session", main.path) == {"first": 107}
    assert inputs(box, "sessions", "session", main.path, main.path, subagent.path) == {"first": 107}


def test_damaged_lines_are_passed_over(box):
    path = Transcript(box).turn().path
    path.write_bytes(b'[1]\n7\n"x"\n\xff\xfe\n' + path.read_bytes().replace(b"\n", b"\r\n") + b'{"type": "assi')
    assert inputs(box, "sessions", "session") == {"first": 100}


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), ("{}".encode("utf-16"), "not UTF-8"), ("# Notes\n", "holds no token counts")],
)
def test_a_file_that_is_no_transcript_is_named(box, content, message):
    if content:
        box.write("notes.jsonl", content)
    (line,) = box.run("show-usage", "notes.jsonl", code=1).stderr.splitlines()
    assert "notes.jsonl" in line
    assert message in line


def test_sessions_that_record_no_tokens_are_pointed_out(box):
    Transcript(box).turn()
    Transcript(box, "silent").prompt().line("assistant", content="An answer without a count.")
    assert "recorded no token counts for session silent" in box.run("show-usage").stderr


def test_a_project_without_sessions_says_so(box):
    assert box.run("show-usage").stdout.startswith(f"No token counts were found for {box.project}")


def test_subagents_count_for_the_seat_whose_brief_they_read(box):
    Transcript(box).turn(f"What is in .council/sessions/{COUNCIL}/briefs/position-scout.md?")
    briefs = {"position-skeptic": 1, "challenge-skeptic-to-data-lead": 20, "audit-2-data-lead": 300}
    for name, tokens in briefs.items():
        prompt = f"Read {box.project}/.council/sessions/{COUNCIL}/briefs/{name}.md and follow it."
        seat = Transcript(box, subagent=name).turn(prompt, tokens=tokens)
    seat.turn("Try again, more briefly.", tokens=4000)
    Transcript(box, subagent="no-seat").turn("Look around", tokens=50000)
    assert inputs(box, "seats", "seat") == {"skeptic": 21, "data-lead": 4300}
    assert inputs(box, "sessions", "session") == {"first": 54421}


def test_agent_runs_count_once_even_where_the_host_keeps_a_transcript(box):
    save_run(box, "skeptic-1", council=COUNCIL, seat="skeptic", session="kept")
    Transcript(box, "kept").turn(tokens=500)
    save_run(box, "skeptic-2", usage={"input": 9, "output": 20, "cache_read": 30, "cache_write": 10})
    Transcript(box, "kept-without-an-id").turn(tokens=9)
    Transcript(box, "at-the-same-time").turn(tokens=8)
    save_run(box, "scout-1", council=COUNCIL, seat="scout", session="cut-off", state="failed", usage={})
    Transcript(box, "cut-off").turn(tokens=3)
    assert inputs(box, "sessions", "session") == {COUNCIL: 500, "skeptic-2": 9, "at-the-same-time": 8, "cut-off": 3}
    assert inputs(box, "seats", "seat") == {"skeptic": 500, "scout": 3}


def test_spans_name_the_seat_but_not_the_councils_subject(box):
    save_run(box, "skeptic-1", council=COUNCIL, seat="skeptic")
    Transcript(box, subagent="a").turn(f"Read .council/sessions/{COUNCIL}/briefs/position-scout.md")
    with Collector().start() as collector:
        box.run("export-trace", env={"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url})
    assert {span.name for span in collector.of_type("agent")} == {"council seat skeptic", "council seat scout"}
    assert len({span.attributes["langfuse.trace.metadata.council"] for span in collector.spans}) == 1
    assert collector.tokens() == counts(box.json("show-usage")["total"])
    assert not re.search("offline|private", collector.requests[0].body)


def test_a_councils_record_fills_in_only_the_seats_that_have_no_count_here(box):
    step = json.loads(box.run("council-start", "--mode", "brainstorm", "--json", "--", "offline sync").stdout)
    briefs = re.findall(r"\S+/briefs/\S+\.md", box.run("council-next").stdout)
    for call in step["calls"]:
        tokens = ("--host", "codex", "--input-tokens", 900, "--output-tokens", 90)
        box.run("council-submit", "--call", call["id"], "--from", "-", *tokens, stdin="## Ideas\n- Queue the edits.")
    first, second, third = (call["member"] for call in step["calls"])
    Transcript(box, subagent="a").turn(f"Read {briefs[0]} and do what it says.", tokens=7)
    save_run(box, "run-1", council=step["session"], seat=second)
    found = box.json("show-usage")
    assert {(row["council"], row["seat"], row["source"], row["input"]) for row in found["seats"]} == {
        (step["session"], first, "this machine", 7),
        (step["session"], second, "this machine", 500),
        (step["session"], third, "record", 900),
    }
    assert found["total"]["input"] == 507


def test_a_council_run_from_the_shell_counts_each_seat_once(box):
    # One answer that suits every step: ideas, synthesis and observations.
    answer = "## Ideas\nQueue the edits.\n## Overview\n- skeptic/threat-model: Ask about queues."
    result = {"type": "result", "result": answer, "usage": {"input_tokens": 100, "output_tokens": 20}}
    box.write("~/result.json", json.dumps(result))
    box.fake("claude", 'cat >/dev/null; echo >>"$HOME/calls"; cat "$HOME/result.json"')
    box.run("council-run", "--mode", "brainstorm", "offline sync")
    found, calls = box.json("show-usage"), len(box.read("~/calls"))
    assert [row["source"] for row in found["seats"]] == ["this machine"] * 4
    assert sum(row["total"] for row in found["seats"]) == 120 * calls
    assert [row["total"] for row in found["sessions"]] == [120 * calls]
