"""The one transcript reader, on each host's real files and on damaged ones."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversation import assistant, user
from parley import fitting
from parley.hosts import tool_calls, transcripts
from sandbox import PAYLOADS


def texts(entries):
    return [entry.text for entry in entries]


@pytest.mark.parametrize(("host", "tool"), [("claude", "Write"), ("gemini", "write_file"), ("codex", "exec_command")])
def test_repeated_lines_count_once(host, tool):
    path = PAYLOADS / host / "transcript.jsonl"
    entries = list(transcripts.stream(path))
    assert transcripts.tail(path) == entries
    assert [entry.usage.output for entry in entries if entry.kind == "usage"] == [20, 20, 20]
    assert [(entry.kind, entry.tool) for entry in entries if entry.tool] == [("tool call", tool), ("tool result", tool)]
    assert transcripts.opening_request(path) == "hello"
    compacted = transcripts.stream(path.with_name("transcript-compacted.jsonl"))
    assert [entry.kind for entry in compacted].count("compaction") == 1


def test_copilots_subagents_lend_the_session_their_work_but_not_their_words():
    entries = transcripts.tail(PAYLOADS / "copilot-cli/events.jsonl")
    assert texts(entry for entry in entries if entry.kind in ("user", "assistant")) == ["hello", "done"]
    calls = [entry for entry in entries if entry.kind == "tool call"]
    assert [name for call in calls for name in tool_calls.written_files(call)] == ["/home/user/project/notes.md"]
    failures = [(entry.tool, entry.text) for entry in entries if entry.failed]
    assert failures == [("bash", "ls: cannot access 'missing': No such file or directory")]


def test_copilots_user_messages_count_only_if_the_user_typed_them():
    messages = [
        {"content": "Parley: what is it?", "delivery": "idle"},
        {"content": "Parley: this turn confirmed items", "delivery": "queued"},
        {"content": "A skill's text", "source": "skill-spec"},
        {"content": "Keep going", "isAutopilotContinuation": True},
        {"content": "and add tests", "delivery": "queued"},
    ]
    records = [{"type": "user.message", "data": data} for data in messages]
    assert texts(transcripts.of_records(records)) == ["Parley: what is it?", "and add tests"]


def test_only_conversation_lines_count_towards_the_limit(box):
    noise = json.dumps({"type": "api-request-blob", "message": {"role": "user", "content": "copy"}}) + "\n"
    path = box.write("t.jsonl", "".join(user(str(number)) + noise * 3 for number in range(600)))
    assert texts(transcripts.tail(path)) == [str(number) for number in range(100, 600)]


def test_the_tail_is_bounded_in_bytes(box):
    path = box.write("t.jsonl", user("x" * 10_000) * 100)
    assert len(transcripts.tail(path, most_bytes=50_000)) <= 5


def test_a_giant_line_and_a_half_written_one_hide_nothing_else(box):
    path = box.write("t.jsonl", user("before") + user("x" * 5_000_000) + assistant("after") + user("half")[:30])
    assert texts(transcripts.tail(path)) == ["before", "after"]


def test_the_end_of_a_one_object_transcript_is_read_without_its_start(box):
    messages = [{"id": str(n), "role": "user", "content": [{"type": "text", "text": f"m{n}"}]} for n in range(999)]
    path = box.write("t.messages.json", json.dumps({"messages": messages}, indent=2))
    assert texts(transcripts.tail(path, most_bytes=400)) == ["m997", "m998"]
    assert transcripts.opening_request(path) == "m0"


def test_a_slash_command_reads_as_typed(box):
    typed = (
        "<command-message>spec</command-message>\n<command-name>/spec</command-name>\n<command-args>sync</command-args>"
    )
    path = box.write("t.jsonl", user("<command-name>/clear</command-name>") + user(typed))
    assert transcripts.opening_request(path).split() == ["/spec", "sync"]


def test_a_patch_names_its_files():
    patch = "*** Begin Patch\n*** Update File: a.py\n+x\n*** Add File: b c.py\n*** End Patch"
    call = transcripts.TranscriptEntry("tool call", tool="apply_patch", arguments={"input": patch})
    assert tool_calls.written_files(call) == ["a.py", "b c.py"]


NAMES = "type role message content payload parts info id text usage tokens toolCalls $patch user assistant gemini"
NAMES += " data agentId success result user.message tool.execution_complete session.usage_record"
WORDS = st.sampled_from(NAMES.split())
JUNK = st.recursive(st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner))


@given(st.lists(JUNK, max_size=4))
def test_unknown_shapes_are_passed_over(records):
    known = json.loads(user("last"))
    assert texts(transcripts.of_records([*records, known]))[-1] == "last"


@given(st.text("#a \n", max_size=400).map(lambda text: text * 9), st.integers(-5, 2000))
def test_a_shortened_document_fits(text, room):
    assert len(fitting.document(text, room)) <= max(room, 0)
