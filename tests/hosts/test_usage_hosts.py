"""Token counts and traces from sessions of the real hosts, checked against what the host itself reports."""

import json
import re

import pytest

from collector import Collector, wait_until

BUCKETS = ("input", "output", "cache_read", "cache_write")


@pytest.fixture
def collector(box):
    with Collector().start() as made:
        box.write("~/.parley/config.yaml", f"tracing:\n  endpoint: {made.url}\n")
        yield made


def shown(box, *options):
    total = box.json("show-usage", *options)["total"]
    return [total[name] for name in BUCKETS]


def claude_totals(result):
    names = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
    return [sum(model[name] for model in result["modelUsage"].values()) for name in names]


def wait_for_exports(box, count):
    wait_until(lambda: box.log().count("INFO     | discuss-hooks | export_trace: ") >= count)
    assert "ERROR" not in box.log()


def test_claude_code_exports_at_the_sessions_end_and_the_totals_match(box, real, collector):
    claude = real("claude-code")
    box.run("install-platform", "claude-code")
    task = {"description": "look", "prompt": "Look around", "subagent_type": "general-purpose"}
    script = [
        claude.shell("ls", text="Two blocks, so two lines.", tokens=111),
        {"tool": "Agent", "args": {**task, "run_in_background": False}, "tokens": 222},
        {"text": "The subagent's answer.", "tokens": 333},
        {"text": "Done.", "tokens": 444},
    ]
    first = json.loads(claude.run("-p", "a private prompt", "--output-format", "json", script=script).out)
    wait_for_exports(box, 1)
    assert claude_totals(first) == shown(box) == collector.tokens() == [1110, 80, 120, 40]
    assert {span.attributes["session.id"] for span in collector.spans} == {first["session_id"]}
    assert [span.name for span in collector.of_type("tool")] == ["Bash", "Agent"]
    assert "private" not in collector.requests[0].body

    claude.run("-p", "more", "--resume", first["session_id"], script=[{"text": "More.", "tokens": 5}])
    wait_for_exports(box, 2)
    fork = ("--resume", first["session_id"], "--fork-session", "--output-format", "json")
    forked = json.loads(claude.run("-p", "another way", *fork, script=[{"text": "Forked.", "tokens": 7}]).out)
    wait_for_exports(box, 3)
    assert shown(box) == collector.tokens() == [1122, 120, 180, 60]
    assert shown(box, "--session", forked["session_id"]) == [7, 20, 30, 10]
    assert box.run("export-trace").stdout.startswith("Nothing new")
    assert len({span.id for span in collector.spans}) == len(collector.spans)


def test_claude_code_subagents_count_for_their_council_seats(box, real):
    claude = real("claude-code")
    box.run("council-start", "--mode", "brainstorm", "--", "offline sync")
    seats = box.json("council-next")["seats"]
    briefs = re.findall(r"\S+/briefs/\S+\.md", box.run("council-next").stdout)
    script = []
    for number, brief in enumerate(briefs, 1):
        task = {"description": "seat", "prompt": f"Read {brief} and do what it says.", "run_in_background": False}
        script += [{"tool": "Agent", "args": task}, {"text": "Handed in.", "tokens": 1000 * number}]
    claude.run("-p", "convene", script=script)
    assert {row["seat"]: row["input"] for row in box.json("show-usage")["seats"]} == dict(
        zip(seats, (1000, 2000, 3000))
    )


def test_gemini_exports_at_the_sessions_end_and_the_totals_match(box, real, collector):
    gemini = real("gemini")
    box.run("install-platform", "gemini")
    script = [
        {"tool": "invoke_agent", "args": {"agent_name": "generalist", "prompt": "Look around"}},
        {"tool": "complete_task", "args": {"result": {"response": "Looked."}}},
    ]
    (model,) = json.loads(gemini.run("-p", "hello", "-y", "-o", "json", script=script).out)["stats"]["models"].values()
    wait_for_exports(box, 1)
    reported = [model["tokens"][name] for name in ("input", "candidates", "cached")]
    assert shown(box) == collector.tokens() == [*reported, 0]
    assert {span.name for span in collector.of_type("agent")} == {"gemini session", "gemini subagent"}


def test_codex_exports_at_the_sessions_end_and_the_totals_match(box, real, collector):
    codex = real("codex")
    box.run("install-platform", "codex")
    run = codex.run("exec", "--json", "--dangerously-bypass-hook-trust", "hello", script=[codex.shell("ls")])
    wait_for_exports(box, 1)
    used = json.loads(run.out.splitlines()[-1])["usage"]
    cached = used["cached_input_tokens"]
    assert shown(box) == collector.tokens() == [used["input_tokens"] - cached, used["output_tokens"], cached, 0]


def test_a_codex_subagent_counts_for_its_session(box, real):
    codex = real("codex")
    spawn = {"tool": "spawn_agent", "namespace": "multi_agent_v1", "args": {"message": "Look around"}}

    def answer(body):
        """The parent, whose last item is the tool's result, must not exit before its subagent has answered."""
        if body["input"][-1]["type"] == "function_call_output":
            wait_until(lambda: box.json("show-usage")["total"]["calls"] == 2)
        return {"text": "Done."}

    run = codex.run("exec", "--json", "hello", script=[spawn, answer, answer])
    (session,) = box.json("show-usage")["sessions"]
    assert session["calls"] == len(run.requests) >= 3


@pytest.mark.parametrize("name", ["opencode", "kilocode"])
def test_sessions_in_a_hosts_database_are_counted_and_exported(box, real, collector, name):
    host = real(name)
    task = {"tool": "task", "args": {"description": "look", "prompt": "Look around", "subagent_type": "general"}}
    run = host.run("run", "--auto", "hello", script=[host.shell("ls"), task])
    box.run("export-trace")
    assert len(run.requests) == 4
    assert shown(box) == collector.tokens() == [400, 80, 0, 0]
    assert [row["host"] for row in box.json("show-usage")["sessions"]] == [name]
    assert all(span.end > span.start for span in collector.spans)


def test_copilot_sessions_match_its_own_totals_and_its_subagents_count_for_their_seats(box, real, collector):
    copilot = real("copilot")
    box.run("council-start", "--mode", "brainstorm", "--", "offline sync")
    seats = box.json("council-next")["seats"]
    script = []
    for number, brief in enumerate(re.findall(r"\S+/briefs/\S+\.md", box.run("council-next").stdout), 1):
        task = {"description": "seat", "prompt": f"Read {brief} and do what it says.", "agent_type": "explore"}
        script += [
            {"tool": "task", "args": {**task, "name": f"seat-{number}"}},
            {"text": "In.", "tokens": 1000 * number},
        ]
    copilot.run("--allow-all", "-p", "convene", script=script)
    copilot.run("--continue", "--usage-output-file", box.path("~/usage.json"), "-p", "go on")
    used = json.loads(box.read("~/usage.json"))["modelMetrics"]["mock"]["usage"]
    box.run("export-trace")
    assert shown(box) == collector.tokens() == [used["inputTokens"], used["outputTokens"], 0, 0] == [6500, 160, 0, 0]
    assert [row["input"] for seat in seats for row in box.json("show-usage")["seats"] if row["seat"] == seat] == [
        1000,
        2000,
        3000,
    ]


def test_cline_sessions_are_counted_and_exported(box, real, collector):
    cline = real("cline")
    finish = {"tool": "submit_and_exit", "args": {"summary": "Listed the folder.", "verified": True}}
    run = cline.run("--json", "list the folder", script=[cline.shell("ls"), finish])
    used = json.loads(run.out.splitlines()[-1])["usage"]
    box.run("export-trace")
    assert shown(box) == collector.tokens() == [used["inputTokens"], used["outputTokens"], 0, 0]


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "opencode", "cline", "copilot"])
def test_an_agent_run_counts_once_whether_or_not_the_host_keeps_a_transcript(box, real, name):
    host = real(name)
    box.run("run-agent", "skeptic", "What could go wrong?", "--host", name)
    total = box.json("show-usage")["total"]
    assert 0 < total["output"] == 20 * len(host.bodies())
