"""run-agent, council-run and team-run on the real programs."""

import json
import os

import pytest

import council_script
import fake_host
from rig import PROGRAMS
from test_every_host import codex_hooks

every_host = pytest.mark.parametrize("name", PROGRAMS)


def write(host, folder, name, text):
    path = str(folder / name)
    if host.name == "codex":
        return host.shell(f"printf {text} >{name}")
    tool, args = {
        "claude-code": ("Write", {"file_path": path, "content": text}),
        "gemini": ("write_file", {"file_path": path, "content": text}),
        "copilot": ("create", {"path": path, "file_text": text}),
        "cline": ("editor", {"path": name, "new_text": text}),
    }.get(host.name, ("write", {"filePath": path, "content": text}))
    return {"tool": tool, "args": args}


def read(host, path):
    if host.name == "codex":
        return host.shell(f"cat {path.name}")
    return host.read(path)


@every_host
def test_an_agent_reads_but_cannot_write_and_fires_none_of_parleys_hooks(real, box, name):
    host = real(name)
    box.run("install-platform", name)
    box.run("new-discussion", "Caching")
    notes = box.write("notes.txt", "NOTE_MARK")
    steps = [read(host, notes), write(host, box.project, "a.txt", "x"), host.shell("touch b.txt", text="Trying")]
    host.model.script = [*steps, {"text": "My answer"}]
    run = box.json("run-agent", "skeptic", "TASK_MARK", "--host", name)
    assert run["answer"] == "My answer" and run["usage"]["output"] == 80 and run["usage"]["input"] > 0
    assert all(mark in host.bodies()[-1] for mark in ("TASK_MARK", "Known Blind Spots", "NOTE_MARK"))
    assert not box.path("a.txt").exists() and not box.path("b.txt").exists()
    assert "Hook Started" not in box.log()


@every_host
def test_a_writing_agent_edits_runs_only_its_commands_and_hears_a_broadcast_once(real, box, name):
    host = real(name)
    box.run("install-platform", name)
    box.commit()
    box.write("make-file.sh", 'touch "$1"')
    sent = []

    def broadcast(body):
        sent.append(box.run("agent-broadcast", "NEWS_MARK", code=None))
        return write(host, box.project, "a.txt", "x")

    allowed = "sh make-file.sh b.txt && sh make-file.sh 'c (1).txt'"
    host.model.script = [broadcast, host.shell(allowed), host.shell("sh make-file.sh d.txt"), {"text": "Built"}]
    assert box.json("run-agent", "none", "Build it", "--host", name, "--write", "--allow", allowed)["answer"] == "Built"
    made = {path.name for path in box.project.glob("*.txt")}
    if name == "codex":  # Its sandbox confines commands instead of a list, and its hooks wait for the user's review.
        assert made == {"a.txt", "b.txt", "c (1).txt", "d.txt"}
        assert "not reached: codex skips hooks until you approve" in sent[0].stdout
    else:
        assert made == {"a.txt", "b.txt", "c (1).txt"}
        assert sent[0].returncode == 0 and host.bodies()[-1].count("NEWS_MARK") == 1


@pytest.mark.parametrize("name", ["claude-code", "gemini", "opencode", "copilot"])
def test_what_the_user_allows_in_a_chat_lets_no_agent_push_or_discard(real, box, name):
    host = real(name)
    box.write("~/.claude/settings.json", json.dumps({"permissions": {"allow": ["Bash(git *)"]}}))
    policy = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "git"\ndecision = "allow"\npriority = 500\n'
    box.write("~/.gemini/policies/mine.toml", policy)
    box.env.update(COPILOT_ALLOW_ALL="true")
    box.write("mine.md", "saved")
    box.write("run.sh", 'touch "ran-$#"')
    box.commit()
    box.write("mine.md", "unsaved")
    box.git("init", "-q", "--bare", "--template=", "../remote")
    commands = ["git push ../remote main", "git stash", "git reset --hard", "sh run.sh a b.md", "sh run.sh *.md"]
    host.model.script = [*map(host.shell, commands), {"text": "Tried"}]
    box.run("run-agent", "none", "Work", "--host", name, "--write", "--allow", commands[-1])
    assert box.read("mine.md") == "unsaved" and box.git("ls-remote", "../remote") == ""
    # Claude Code has no exact rule for a command that holds a `*`.
    assert [path.name for path in box.project.glob("ran-*")] == ([] if name == "claude-code" else ["ran-1"])


def test_no_setting_of_copilots_widens_what_an_agent_may_do(real, box):
    copilot = real("copilot")
    box.env.update(COPILOT_ALLOW_ALL="true")
    box.write("~/.copilot/settings.json", json.dumps({"disableAllHooks": True}))
    subagent = {"tool": "task", "args": {"description": "d", "prompt": "p", "agent_type": "task", "name": "n"}}
    copilot.model.script = [write(copilot, box.project, "a.txt", "x"), copilot.shell("touch b.txt"), subagent]
    box.run("run-agent", "none", "Look", "--host", "copilot")
    assert {tool["function"]["name"] for tool in json.loads(copilot.bodies()[0])["tools"]} == {"view", "grep", "glob"}

    outside = [write(copilot, folder, "c.txt", "x") for folder in (box.home, box.folder / "tmp")]
    copilot.model.script = [*outside, copilot.shell("touch named.txt; touch d.txt"), copilot.shell("touch named.txt")]
    box.run("run-agent", "none", "Work", "--host", "copilot", "--write", "--allow", "touch named.txt")
    made = {path.name for folder in (box.home, box.project, box.folder / "tmp") for path in folder.glob("*.txt")}
    assert made == {"named.txt"}


@every_host
def test_a_refused_key_is_a_missing_login(real, box, name):
    host = real(name)
    host.model.otherwise = {"status": 401, "text": "Incorrect API key provided"}
    box.env.pop("ANTHROPIC_API_KEY", None)  # With a key, Claude Code would try again for minutes.
    done = box.run("run-agent", "none", "Say hello", "--host", name, code=1)
    assert done.stdout == "" and "is not logged in" in done.stderr


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "opencode", "kilocode", "copilot"])
def test_a_rate_limit_is_named_even_if_the_host_is_still_retrying(real, box, name):
    real(name).model.otherwise = {"status": 429, "text": "Rate limit reached"}
    assert (
        "hit a rate limit"
        in box.run("run-agent", "none", "Say hello", "--host", name, "--timeout", "30", code=1).stderr
    )


def texts(value):
    if isinstance(value, (dict, list)):
        return "\n".join(map(texts, value.values() if isinstance(value, dict) else value))
    return str(value)


@pytest.mark.parametrize(
    "names", [["claude-code", "codex", "gemini"], ["copilot", "claude-code", "codex"]], ids="+".join
)
def test_three_vendors_at_one_table_end_in_a_design_and_a_prd(real, box, names):
    box.write("app.py", "notes = []\nsave = notes.append\n")
    box.write("answers.md", "Two people, for a day.\n")
    heard = {}

    def answering(name):
        def answer(body):
            briefs = sorted(box.project.glob(".council/sessions/*/briefs/*.prompt.md"), key=os.path.getmtime)
            brief = next(path for path in reversed(briefs) if path.read_text().strip() in texts(body))
            call = brief.name.removesuffix(".prompt.md")
            heard[call] = name
            return {"text": council_script.answer(call)}

        return answer

    for name in names:
        real(name).model.otherwise = answering(name)
    options = ("--host", ",".join(names), "--answers", "answers.md")
    result = box.json("council-run", council_script.IDEA, *options, timeout=600)
    assert "Edits wait in a queue" in box.read(f"{result['folder']}/design.md")
    assert "US-002" in box.read(result["prd"])
    assert [heard[f"position-{seat}"] for seat in result["seats"]] == [*names, *names[:2]]
    record = box.read(f"{result['folder']}/design.md") + box.read(f"{result['folder']}/session.md")
    assert all(name in record for name in names)
    calls = box.json("council-sessions", "status", result["session"])["calls"]
    assert {call["call"]: call["host"] for call in calls} == heard
    assert all(call["output_tokens"] == 20 for call in calls)


@pytest.mark.parametrize("name", ["gemini", "copilot"])
def test_a_team_builds_two_dependent_stories_one_of_which_first_fails_its_gate(real, box, name):
    claude, second = real("claude-code"), real(name)
    fake_host.planned(box)

    def writing(host, story, name, text):
        return lambda body: write(host, next(box.project.glob(f".parley/worktrees/*{story}")), name, text)

    claude.model.script = [
        writing(claude, "us-001", "hello.txt", "broken"),
        {"text": "Finished"},
        claude.shell("rm hello.txt"),
        writing(claude, "us-001", "hello.txt", "good"),
        claude.shell("sh check.sh"),
        {"text": "Mended"},
    ]
    second.model.script = [writing(second, "us-002", "bye.txt", "good"), second.shell("sh check.sh"), {"text": "Done"}]
    report = box.json("team-run", "prd.md", "--host", f"claude-code,{name}", timeout=400)
    assert ["a file is broken" in body for body in claude.bodies()[1:3]] == [False, True]
    [branch] = report["merge"]
    assert box.git("log", "--format=%s", f"main..{branch}") == "US-002: Say goodbye\nUS-001: Say hello\n"
    assert box.git("show", f"{branch}:hello.txt") == "good" and box.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["codex", "opencode", "cline", "copilot"])
def test_a_background_agent_writes_in_its_own_worktree(real, box, name):
    host = real(name)
    box.commit()
    host.model.script = [lambda body: write(host, next(box.project.glob(".parley/worktrees/agent-*")), "a.txt", "x")]
    run = box.json("launch-agent", "none", "Add a file", "--host", name, "--write")
    box.run("agent-status", run["id"], "--wait")
    assert box.git("show", f"{run['branch']}:a.txt") == "x" and not box.path("a.txt").exists()


def test_gemini_asks_for_trust_once_and_then_trusts_the_worktrees_too(real, box):
    real("gemini")
    del box.env["GEMINI_CLI_TRUST_WORKSPACE"]
    box.commit()
    assert "does not trust" in box.run("run-agent", "none", "Say hello", code=1).stderr
    box.write("~/.gemini/trustedFolders.json", json.dumps({str(box.project): "TRUST_FOLDER"}))
    box.run("agent-status", box.json("launch-agent", "none", "Say hello", "--write")["id"], "--wait")


def test_ralf_builds_a_story_in_a_claude_code_session(real, box):
    claude = real("claude-code")
    box.run("install-platform", "claude-code")
    fake_host.planned(box)
    ralf = "~/.parley/bin/parley ralf"
    steps = [claude.shell(f"{ralf} start prd.md"), write(claude, box.project, "hello.txt", "good")]
    granted = ("--permission-mode", "acceptEdits", "--allowedTools", f"Bash({ralf} *)")
    run = claude.run("-p", "/ralf prd.md", *granted, script=[*steps, claude.shell(f"{ralf} check")])
    assert run.seen("The user asked for: prd.md")[0] == 0 and run.seen("US-002: Say goodbye") == [3]
    assert box.git("log", "-1", "--format=%s") == "US-001: Say hello\n"


def test_codex_hears_a_broadcast_once_its_hooks_are_approved(real, box):
    codex = real("codex")
    box.run("install-platform", "codex")
    approvals = [
        f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
        for hook in codex_hooks(codex)
    ]
    box.write("~/.codex/config.toml", "\n".join([box.read("~/.codex/config.toml"), *approvals]))

    def broadcast(body):
        box.run("agent-broadcast", "NEWS_MARK")
        return codex.shell("ls")

    codex.model.script = [broadcast, codex.shell("ls")]
    box.run("run-agent", "none", "Look around")
    assert [body.count("NEWS_MARK") for body in codex.bodies()] == [0, 1, 1]
    assert box.log().count("Hook Started") == 1
