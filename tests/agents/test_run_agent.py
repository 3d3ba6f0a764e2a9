import json
import os
import signal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fake_host
from fake_host import calls, is_running, until
from parley.agents import runs
from sandbox import PAYLOADS, ROOT

SPAWN = """
import subprocess
children = [subprocess.Popen(["sleep", "300"], start_new_session=own) for own in (False, True)]
(home / "children.tmp").write_text(" ".join(str(child.pid) for child in children))
(home / "children.tmp").rename(home / "children")
"""


def test_an_agent_gets_its_persona_task_and_context_and_can_only_read(box):
    fake_host.install(box)
    box.write("notes.md", "Use $HOME and `ticks`".encode("utf-16"))
    options = ("--context", "notes.md", "--skill", "threat-model")
    parent = dict.fromkeys(("CLAUDECODE", "CURSOR_CONVERSATION_ID", "COPILOT_AGENT_SESSION_ID"), "1")
    done = box.run("run-agent", "Skeptic", "Find the risks", *options, env=parent)
    assert done.stdout == "the answer\n" and "100 in, 20 out" in done.stderr
    [call] = calls(box)
    for part in ("Known Blind Spots", "Find the risks", "Use $HOME and `ticks`", "Method: threat-model"):
        assert part in call["prompt"]
    assert call["argv"][call["argv"].index("--tools") + 1] == "Read,Grep,Glob"
    assert call["env"]["PARLEY_CHILD"] == "1" and not parent.keys() & call["env"]


@pytest.mark.parametrize(
    ("program", "capture", "answer", "usage"),
    [
        ("claude", "claude/headless-output.json", "done", [300, 60, 90, 30]),
        ("codex", "codex/headless-output.jsonl", "done", [210, 60, 90, 0]),
        ("opencode", "opencode/run-format-json.ndjson", "Done.", [100, 5, 0, 0]),
        ("kilo", "kilo/run-format-json.ndjson", "Done.", [200, 10, 0, 0]),
        ("cline", "cline/run_result.json", "Done.", [100, 5, 0, 0]),
        ("cursor-agent", "claude/headless-output.json", "done", [300, 60, 90, 30]),
    ],
)
def test_captured_output_gives_the_answer_and_no_permission_check_is_switched_off(box, program, capture, answer, usage):
    text = (PAYLOADS / capture).read_text()
    box.write("~/capture", json.dumps(json.loads(text)) if capture.endswith(".json") else text)
    box.fake(program, 'printf "%s\\n" "$@" >"$HOME/argv"; echo start-up chatter; cat "$HOME/capture"')
    run = box.json("run-agent", "none", "Work", "--write")
    assert (run["answer"], list(run["usage"].values())) == (answer, usage)
    argv = box.read("~/argv").split("\n")
    assert not {"--auto", "--force", "--yolo", "-y", "--trust", "bypassPermissions"} & set(argv)
    assert not any("danger" in each for each in argv)


def test_cursors_answer_is_its_last_message_and_never_its_words_before_a_tool_call(box):
    def message(text):
        return {"type": "assistant", "message": {"role": "assistant", "content": [{"type": "text", "text": text}]}}

    def run(*events, code):
        result = {"type": "result", "subtype": "success", "result": "I'll read the file## Position\nYes"}
        box.write("~/capture", "\n".join(map(json.dumps, [*events, result])))
        return box.run("run-agent", "none", "Work", code=code)

    box.fake("cursor-agent", 'cat "$HOME/capture"')
    reading = {"type": "tool_call", "subtype": "started", "tool_call": {"readToolCall": {"args": {"path": "a.py"}}}}
    opening = [message("I'll read the file"), reading]
    assert run(*opening, message("## Position\nYes"), code=0).stdout == "## Position\nYes\n"
    assert "without an answer" in run(*opening, code=1).stderr


def test_a_program_named_agent_is_taken_for_cursors_only_if_it_links_to_it(box):
    def is_detected():
        return next(host["detected"] for host in box.json("list-platforms") if host["name"] == "cursor")

    box.fake("agent", 'touch "$HOME/started"')
    assert "not on the PATH" in box.run("run-agent", "none", "Work", "--host", "cursor", code=1).stderr
    assert not is_detected() and not box.path("~/started").exists()

    own = box.write(
        "~/.local/share/cursor-agent/versions/1/cursor-agent", "#!/bin/sh\necho Not logged in >&2; exit 1\n"
    )
    own.chmod(0o755)
    box.path("~/bin").mkdir()
    box.path("~/bin/agent").symlink_to(own)
    box.env["PATH"] += f":{box.path('~/bin')}"
    assert "run `agent login`" in box.run("run-agent", "none", "Work", code=1).stderr
    assert is_detected() and not box.path("~/started").exists()


@pytest.mark.parametrize(
    ("behaviour", "kind", "message"),
    [
        ("fail('Not logged in · Please run /login')", "login", "claude auth login"),
        ("fail('API Error: 429 rate_limit_error')", "rate-limit", "hit a rate limit"),
        ("say(type='result', is_error=True, result='Overloaded'); sys.exit(0)", "error", "failed: Overloaded"),
        ("print('Segmentation fault'); sys.exit(0)", "error", "without an answer"),
        ("answer = ' '", "error", "without an answer"),
        ("say(type='result', result='half'); sys.exit('disk full')", "error", "exit code 1: disk full"),
    ],
)
def test_each_failure_has_its_own_message_and_is_never_an_answer(box, behaviour, kind, message):
    fake_host.install(box, behaviour)
    done = box.run("run-agent", "none", "Work", code=1)
    assert done.stdout == "" and message in done.stderr and done.stderr.count("\n") == 1
    assert [(run["state"], run["failure"]) for run in box.json("agent-status")] == [("failed", kind)]


def test_an_answer_about_rate_limits_is_an_answer(box):
    fake_host.install(box, "answer = 'Return 429 when the user is not logged in'")
    assert box.json("run-agent", "none", "Work")["state"] == "done"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["none", "Work", "--host", "codex"], "`codex` is not on the PATH"),
        (["none", "Work", "--host", "trae"], "cannot run agents"),
        (["nobody", "Work"], "no persona is named"),
        (["none", " "], "the task is empty"),
        (["none", "Work", "--allow", "make"], "add --write"),
        (["none", "Work", "--write", "--allow", ""], "is empty"),
        (["none", "Work", "--context", "absent.md"], "absent.md"),
    ],
)
def test_bad_input_is_refused_before_any_call(box, args, message):
    fake_host.install(box)
    assert message in box.run("run-agent", *args, code=1).stderr
    assert calls(box) == [] and box.json("agent-status") == []


def test_only_the_users_own_settings_add_arguments(box):
    fake_host.install(box)
    box.write(".parley.yaml", "agents:\n  arguments:\n    claude-code: --from-project\n")
    box.write("~/.parley/config.yaml", "agents:\n  arguments:\n    claude-code: --effort 'very high'\n")
    box.run("run-agent", "none", "/clear")
    [call] = calls(box)
    assert call["argv"][:2] == ["--effort", "very high"] and "--from-project" not in call["argv"]
    assert call["prompt"] == "Task:\n/clear"


def test_the_time_limit_ends_every_process_even_one_that_ignores_the_first_signal(box):
    box.fake("claude", 'trap "" TERM; sleep 300 & echo $$ $! >"$HOME/children"; wait')
    for seconds in (1, 20):  # On a busy machine the first limit may pass before the host has started.
        assert f"time limit of {seconds} s" in box.run("run-agent", "none", "Work", "--timeout", seconds, code=1).stderr
        if box.path("~/children").exists() and box.read("~/children"):
            break
    assert not any(map(is_running, box.read("~/children").split()))


def test_an_interrupt_ends_the_hosts_children_in_other_groups_too(box):
    fake_host.install(box, SPAWN + "hold()")
    with box.start(ROOT / "bin/parley", "run-agent", "none", "Work") as agent:
        until(box.path("~/children").exists)
        agent.send_signal(signal.SIGINT)
        assert agent.wait() == 130
    assert not any(map(is_running, [calls(box)[0]["pid"], *box.read("~/children").split()]))


@pytest.mark.parametrize("ending", ["", "fail('Boom')"])
def test_what_a_host_leaves_in_the_background_ends_with_it(box, ending):
    fake_host.install(box, SPAWN + ending)
    box.run("run-agent", "none", "Work", code=int(bool(ending)))
    assert not any(map(is_running, box.read("~/children").split()))


def test_a_context_file_arrives_as_it_is(box):
    fake_host.install(box)
    source = "# a comment #\nprint('```')\n```\n# another"
    box.write("tool.py", source)
    box.run("run-agent", "none", "Work", "--context", "tool.py")
    assert f"\n{source}\n" in calls(box)[0]["prompt"]


def test_a_chain_is_allowed_by_its_parts_but_quoted_text_is_no_command(box):
    fake_host.install(box)
    box.run("run-agent", "none", "Work", "--write", "--allow", "make&&grep 'a && rm x && b' log")
    argv = calls(box)[0]["argv"]
    allowed = json.loads(argv[argv.index("--settings") + 1])["permissions"]["allow"]
    assert allowed[1:] == ["Bash(make)", "Bash(grep 'a && rm x && b' log)"]


@pytest.mark.parametrize("damage", [{"pid": "1", "state": "running"}, {"started": None}, {"usage": {"input": "many"}}])
def test_a_damaged_record_is_named_and_hides_no_other(box, damage):
    fake_host.install(box)
    damaged, sound = (box.json("run-agent", "none", "Work")["id"] for _ in range(2))
    record = box.path(f"~/.parley/state/agents/{damaged}/run.json")
    record.write_text(json.dumps({**json.loads(record.read_text()), **damage}))
    assert [run["id"] for run in box.json("agent-status")] == [sound]
    assert "run.json is not the record" in box.run("agent-status", damaged, code=1).stderr


@settings(max_examples=20)
@given(st.text(), st.floats(0, 1e10), st.integers(0))
def test_a_record_reads_back_any_text(text, moment, tokens):
    run = runs.Run(runs.new_id(text), text, text, text, text, "codex", commands=[text], state="done", ended=moment)
    run.usage = {"input": tokens}
    run.save()
    assert runs.load(run.id) == run


def test_a_background_agent_shows_its_progress_and_then_its_answer(box):
    message = {"id": "m", "usage": {"input_tokens": 7}, "content": [{"type": "text", "text": "Reading"}]}
    fake_host.install(box, f"say(type='assistant', message={message})\n" * 2 + "hold()")
    box.fake("notify-send", 'echo "$@" >"$HOME/notified"')
    name = box.json("launch-agent", "scout", "Look around")["id"]
    until(lambda: box.json("agent-status", name)["last_output"] == "Reading")
    assert all(word in box.run("agent-status").stdout for word in ("running", "tokens 7 in"))
    box.write("~/go", "")
    shown = box.run("agent-status", name[:-2], "--wait").stdout
    assert "done" in shown and "100 in, 20 out" in shown and shown.endswith("\nthe answer\n")
    until(lambda: box.path("~/notified").exists() and name in box.read("~/notified"))


def test_a_writing_agent_works_on_its_own_branch_and_leaves_the_checkout_alone(box):
    fake_host.install(box, "Path('new.txt').write_text(Path('.env').read_text())")
    fake_host.planned(box, fake_host.PRD, "--setup", "echo prepared >.env")
    box.write("check.sh", "mine")
    run = box.json("launch-agent", "craftsman", "Add a file", "--write")
    box.run("agent-status", run["id"], "--wait")
    assert box.git("diff", "--name-only", "main", run["branch"]) == "new.txt\n"
    assert box.git("status", "--porcelain") == " M check.sh\n"
    assert "Bash(sh check.sh)" in " ".join(calls(box)[0]["argv"])
    assert [each["id"] for each in box.json("agent-status", cwd=run["folder"])] == [run["id"]]


def test_a_writing_agent_needs_a_commit_to_start_from(box):
    fake_host.install(box)
    assert "no git commit" in box.run("launch-agent", "none", "Work", "--write", code=1).stderr


def test_an_agent_can_be_stopped(box):
    fake_host.install(box, "hold()")
    name = box.json("launch-agent", "none", "Work")["id"]
    [call] = until(lambda: calls(box))
    assert box.json("agent-status", name, "--stop")["state"] == "stopped"
    assert not is_running(call["pid"])


def test_a_killed_agent_shows_as_died_and_its_host_can_still_be_stopped(box):
    fake_host.install(box, "hold()")
    name = box.json("launch-agent", "none", "Work")["id"]
    until(lambda: calls(box) and box.json("agent-status", name)["host_pid"])
    os.kill(box.json("agent-status", name)["pid"], signal.SIGKILL)
    until(lambda: box.json("agent-status", name)["state"] == "died")
    assert "its host still runs" in box.run("agent-status").stdout
    box.run("agent-status", name, "--stop")
    assert not is_running(calls(box)[0]["pid"])


def test_a_reused_process_id_is_neither_shown_as_running_nor_signalled(box):
    fake_host.install(box)
    name = box.json("run-agent", "none", "Work")["id"]
    record = box.path(f"~/.parley/state/agents/{name}/run.json")
    with box.start("sleep", "300", start_new_session=True) as bystander:
        reused = {"state": "running", "pid": bystander.pid, "host_pid": bystander.pid}
        record.write_text(json.dumps({**json.loads(record.read_text()), **reused}))
        state, survived = box.json("agent-status", name, "--stop")["state"], bystander.poll() is None
        bystander.kill()
    assert (state, survived) == ("died", True)


def test_five_quick_broadcasts_reach_each_agent_once(box):
    fake_host.install(box, "hold()")
    names = [box.json("launch-agent", "none", "Work")["id"] for _ in range(2)]
    senders = [box.start(ROOT / "bin/parley", "agent-broadcast", f'news "{n}"') for n in range(5)]
    assert [(sender.communicate()[1], sender.returncode) for sender in senders] == [("", 0)] * 5
    for name in names:
        env = {"PARLEY_CHILD": "1", "PARLEY_AGENT": f"agent-{name}"}
        heard = box.hook("after-tool", env=env)["hookSpecificOutput"]["additionalContext"]
        assert [heard.count(f'news "{n}"') for n in range(5)] == [1] * 5
        assert box.hook("broadcast", env=env) is None
    box.run("agent-broadcast", "too late", "--to", names[0])
    box.write("~/go", "")
    assert ["too late" in box.json("agent-status", name, "--wait")["unheard"] for name in names] == [True, False]


def test_a_broadcast_says_whom_it_cannot_reach(box):
    assert "no agent is running" in box.run("agent-broadcast", "news", code=1).stderr
    box.fake("cursor-agent", "sleep 300")
    name = box.json("launch-agent", "none", "Work")["id"]
    shown = box.run("agent-broadcast", "news", code=None)
    box.run("agent-status", name, "--stop")
    assert shown.returncode == 1 and "not reached: cursor has no hook" in shown.stdout


def test_a_notification_takes_the_users_command_then_the_desktop_then_the_terminal(box):
    words = '-x "$(touch oops)"'
    box.write(".parley.yaml", "notify:\n  command: touch oops\n")
    box.fake("notify-send", "exit 1")
    assert box.run("notify-complete", "--", words).stdout == f"Parley: {words}\n"
    box.fake("notify-send", 'printf "%s|" "$@" >"$HOME/desktop"')
    assert box.run("notify-complete", "--", words).stdout == ""
    assert box.read("~/desktop") == f"--|Parley|{words}|"
    box.write("~/.parley/config.yaml", 'notify:\n  command: printf %s "$PARLEY_MESSAGE" >~/own\n')
    box.run("notify-complete", "--", words)
    assert box.read("~/own") == words and not box.path("oops").exists()


@pytest.mark.parametrize(
    ("tool", "shown", "reply"),
    [
        ("editor", '{"path":"src/a.py","new_text":"cut sho...', "y"),
        ("editor", '{"path":"../outside.py","new_text":"x"}', "n"),
        ("editor", '{"path":".git/config","new_text":"x"}', "n"),
        ("editor", '{"new_text":"the path is cut off...', "n"),
        ("apply_patch", r'{"input":"*** Begin Patch\n*** Add File: a.py\n+x"}', "y"),
        ("apply_patch", r'{"input":"*** Begin Patch\n*** Add File: a.py\n+the rest is cut o...', "n"),
        ("apply_patch", r'{"input":"*** Update File: a.py\n*** Move to: ../a.py\n"}', "n"),
        ("run_commands", '{"commands":["make test"]}', "y"),
        ("run_commands", '{"commands":["make test","make deploy"]}', "n"),
        ("spawn_agent", "{}", "n"),
    ],
)
def test_clines_questions_are_answered_from_what_the_job_grants(box, tool, shown, reply):
    box.write("~/question", f'Approve "{tool}" {shown} [y/N] ')
    result = '{"type":"run_result","finishReason":"completed","text":"%s"}'
    box.fake("cline", f'cat "$HOME/question"; read -r reply; printf \'\\n{result}\\n\' "$reply"')
    assert box.json("run-agent", "none", "Work", "--write", "--allow", "make test")["answer"] == reply
