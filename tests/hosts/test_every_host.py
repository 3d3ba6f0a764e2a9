"""The installed Parley in each real program: what the model is shown, and what it is told."""

import fcntl
import json
import os
import re
import socket
import struct
import sys
import termios
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest

from parley.hosts import registration
from parley.hosts.table import HOSTS, Site
from rig import PROGRAMS
from sandbox import ROOT

REMINDER = "Parley: this turn confirmed items"
OUTLINE = "# Discussion: Cache\n\n## ✅ Confirmed\n| Decision | Description | Document |\n|---|---|---|\n"
HEADLESS = {
    "claude-code": ["--allowedTools=Bash", "-p"],
    "gemini": ["-y", "-p"],
    "codex": ["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust"],  # Stands for the review screen.
    "opencode": ["run", "--auto", "--title", "t"],
    "kilocode": ["run", "--auto", "--title", "t"],
    "cline": ["--json"],
    "copilot": ["--allow-all", "-p"],
}
FINISH = {"tool": "submit_and_exit", "args": {"summary": "The work is finished now.", "verified": True}}
every_host = pytest.mark.parametrize("name", PROGRAMS)


@pytest.fixture
def host(real, box, name):
    made = real(name)
    if name == "cline":
        made.model.otherwise = FINISH
    box.write("~/.parley/config.yaml", "handover:\n  summary: never\n")  # It would take steps from the script.
    box.run("install-platform", name)
    return made


def ask(host, prompt="hello there", script=()):
    return host.run(*HEADLESS[host.name], prompt, script=script)


def confirming(host):
    """The step in which the model confirms an item and writes no document for it."""
    outline = host.box.run("new-discussion", "Cache").stdout.splitlines()[0].rstrip("/") + "/outline.md"
    host.box.write(outline, OUTLINE)
    host.box.hook("stop", session_id="earlier")
    return host.shell(f"echo '| D1: Use Redis | fast | |' >> {outline}")


def reminders(host, run):
    """Claude Code itself quotes a blocking hook's text twice."""
    return run.requests[-1].count(REMINDER) / (2 if host.name == "claude-code" else 1)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@every_host
def test_with_every_host_installed_each_skill_is_listed_once_and_personas_are_offered(host, box, name):
    box.run("install-platform", "all", "--agents")
    first = (
        host.run("--json", "--act", "hello there", script=[{"text": "hi"}]) if name == "cline" else ask(host)
    ).requests[0]
    listing = {
        "claude-code": r"- {}: ",
        "codex": r"- {}\b",
        "cline": r"[:,] {}[,.\"]",
    }.get(name, r"<name>{}</name>")
    for skill in box.path("~/.parley/app/skills").glob("*/SKILL.md"):
        assert len(re.findall(listing.format(skill.parent.name), first)) == 1, skill.parent.name
    assert re.search("council[-_]architect", first)
    assert "cpm:consult" not in first
    assert "_council-engine" not in first
    if name in ("claude-code", "codex", "gemini"):
        assert not re.search(listing.format("handover"), first)


@every_host
def test_the_reminder_reaches_the_model_once(host, box):
    run = ask(host, script=[confirming(host)])
    assert reminders(host, run) == 1
    assert "Use Redis" in run.requests[-1].partition(REMINDER)[2]
    assert len(run.requests) <= 3
    assert "ERROR" not in box.log()


@pytest.mark.parametrize("name", ["claude-code", "gemini"])
def test_a_project_install_beside_the_users_fires_each_hook_once(host, box):
    box.run("install-platform", host.name, "--target", box.project)
    run = ask(host, script=[confirming(host)])
    assert reminders(host, run) == 1
    assert box.log().count("Hook Started: session_context") == 1


@every_host
def test_state_comes_back_after_compaction(host, box, name):
    save = "~/.parley/bin/parley save-progress --skill spec --next \"$(printf 'Ask about %s' quotas)\""
    script = [host.shell(save), host.shell("true"), host.shell("true"), host.shell("true")]
    script[-1]["tokens"] = {"claude-code": 990_000, "gemini": 100}.get(name, 99_000)
    if name == "cline":
        settings = box.path("~/.cline/data/settings/providers.json")
        providers = json.loads(settings.read_text())
        providers["providers"]["openai-compatible"]["settings"]["contextWindow"] = 60_000
        settings.write_text(json.dumps(providers))
        script[1:] = [host.shell("true", text="filler words " * 5000, tokens=58_000)] * 3
    if name == "copilot":
        box.env.update(COPILOT_PROVIDER_MAX_PROMPT_TOKENS="40000")
        script[1:] = [host.shell("true", text="filler words " * 5000, tokens=39_000)] * 3
    if name == "gemini":
        # Gemini cuts its history only at a user's message, which the reminder supplies, and says nothing afterwards.
        ask(host, "plan the quota service", [*script, confirming(host), {"text": "done", "tokens": 600_000}])
        run = host.run("--resume", "latest", *HEADLESS[name], "go on")
    else:
        run = ask(host, "plan the quota service", script)
    if name == "copilot":  # No event follows its compaction, and the state is not worth a turn of its own.
        assert not run.seen("HANDOVER-")
        run = host.run("--continue", *HEADLESS[name], "go on")

    handovers = list(box.path("memory").glob("HANDOVER-*-auto.md"))
    assert handovers
    assert any("plan the quota service" in handover.read_text() for handover in handovers)
    assert "Ask about quotas" in run.requests[-1]
    assert "HANDOVER-" in run.requests[-1]
    assert "ERROR" not in box.log()


@pytest.mark.parametrize("name", ["gemini"])
def test_an_announced_compaction_that_never_happens_leaves_no_handover(host, box):
    ask(host, script=[host.shell("true"), host.shell("true")])
    assert not box.path("memory").exists()
    assert "pre_compact" not in box.log()


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name != "copilot"])  # It expands none under -p.
def test_a_command_gets_its_arguments(host, box, name):
    box.write("~/.parley/commands/greet.md", "---\ndescription: Greet\n---\nSay hello to [$ARGUMENTS].\n")
    box.run("install-platform", name)
    box.run("new-discussion", "Cache")  # Gives the start hook something to say, which must not break the command.
    if name in ("opencode", "kilocode"):
        run = host.run(*HEADLESS[name], "--command", "greet", "Ada")
    else:
        run = ask(host, "$greet Ada" if name == "codex" else "/greet Ada")
    if name in ("codex", "cline"):
        assert 0 in run.seen("stands for whatever the user typed")
        assert 0 in run.seen("Ada")
    else:
        assert 0 in run.seen("Say hello to [Ada].")


@pytest.mark.parametrize("name", ["claude-code", "gemini"])
def test_the_namespaced_alias_loads_the_skill(host):
    first = ask(host, "/cpm:consult about queues").requests[0]
    assert "room open --skill consult" in first
    assert "The user's request: about queues" in first


@pytest.mark.parametrize("name", ["claude-code", "gemini"])
def test_bookkeeping_runs_unasked_but_installing_does_not(host, box):
    calls = ("new-discussion Cache", "list-discussions", "install-platform roo")
    script = [host.shell(f"~/.parley/bin/parley {call}") for call in calls]
    mode = ["--permission-mode", "default"] if host.name == "claude-code" else []
    run = host.run(*mode, "-p", "hello", script=script)
    assert list(box.path(".discuss").glob("*/cache/outline.md"))
    assert run.requests[2].count("/cache") > run.requests[1].count("/cache")
    assert not box.path("~/.roo").exists()


@pytest.mark.parametrize("name", ["claude-code"])
def test_parleys_prompts_are_read_unasked_but_its_settings_are_not(host, box):
    names = ("app/agents/roster.yaml", "config.yaml")
    script = [{"tool": "Read", "args": {"file_path": str(box.path(f"~/.parley/{each}"))}} for each in names]
    run = host.run("--permission-mode", "default", "--output-format", "json", "-p", "hello", script=script)
    assert [denial["tool_input"] for denial in json.loads(run.out)["permission_denials"]] == [script[1]["args"]]


@pytest.mark.parametrize("name", ["claude-code", "gemini", "codex"])
def test_a_deleted_parley_folder_neither_loops_nor_blocks(host, box):
    box.call("rm", "-r", box.path("~/.parley"))
    assert len(ask(host).requests) == 1


def on_a_terminal(host, *arguments, requests):
    """Run the host's own screen until the model has had that many requests."""
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    os.set_blocking(screen, False)

    def after_requests(count):
        with suppress(BlockingIOError):
            os.read(screen, 1 << 16)
        return len(host.bodies()) >= count

    env = {"TERM": "xterm-256color", "CLINE_DISABLE_CLINE_PASS_NOTICE": 1}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with host.box.start(host.command, *arguments, env=env, start_new_session=True, **streams) as program:
        try:
            wait_for(lambda: after_requests(requests))
        finally:
            os.killpg(program.pid, 9)
            os.close(screen)
            os.close(terminal)


@pytest.mark.parametrize("name", ["copilot"])
def test_copilots_screen_fills_in_a_commands_arguments_and_leaves_the_note_whole(host, box):
    box.write("~/.parley/commands/greet.md", "---\ndescription: Greet\n---\nSay hello to [$ARGUMENTS].\n")
    box.run("install-platform", "copilot")
    box.env.update(COPILOT_ALLOW_ALL="true")  # Stands for the question about trusting the folder.
    on_a_terminal(host, "-i", "/greet Ada", requests=1)
    assert "Say hello to [Ada]." in host.bodies()[0]
    assert "A placeholder named ARGUMENTS stands for whatever the user typed" in host.bodies()[0]


@pytest.mark.parametrize("name", ["cline"])
def test_clines_terminal_screen_gets_the_reminder_as_a_new_turn(host, box):
    host.model.script, host.model.otherwise = [confirming(host)], {"text": "done"}
    on_a_terminal(host, "--tui", "hello there", requests=3)
    assert [body.count(REMINDER) for body in host.bodies()] == [0, 0, 1]
    assert "pre_compact" not in box.log()


@contextmanager
def serving(host):
    """The host as a server, as its terminal screen and its editor extension use it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def post(path, body):
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", json.dumps(body).encode(), headers)
        return json.loads(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read() or "{}")

    with host.box.start(host.command, "serve", "--hostname", "127.0.0.1", "--port", port) as server:
        try:
            next(line for line in server.stdout if "listening" in line)
            yield post
        finally:
            server.kill()


@pytest.mark.parametrize("name", ["opencode", "kilocode"])
def test_a_served_session_is_reminded_at_the_end_of_its_turn_but_not_after_an_abort(host, box):
    prompt = {"parts": [{"type": "text", "text": "hello"}]}
    step = confirming(host)
    with serving(host) as post:
        host.model.script = [step]
        post(f"/session/{post('/session', {'title': 't'})['id']}/message", prompt)
        wait_for(lambda: len(host.bodies()) == 3)
        assert [body.count(REMINDER) for body in host.bodies()] == [0, 0, 1]

        session = post("/session", {"title": "t"})["id"]
        host.model.script = [host.shell(step["args"]["command"].replace("D1: Use Redis", "D2: Expire")), {"sleep": 60}]
        post(f"/session/{session}/prompt_async", prompt)
        wait_for(lambda: len(host.bodies()) == 5)
        checks = box.log().count("Hook Ended: check_precipitation")
        post(f"/session/{session}/abort", {})
        wait_for(lambda: box.log().count("Hook Ended: check_precipitation") > checks)
        post(f"/session/{session}/message", prompt)
        assert [body.count(REMINDER) for body in host.bodies()[3:]] == [0, 0, 0]


def test_the_plugin_installs_from_its_marketplace_and_reminds_with_no_other_step(real, box):
    host = real("claude-code")
    box.call(sys.executable, ROOT / "scripts/build-dist", box.folder / "dist")
    marketplace = box.folder / "dist/marketplace"
    for folder in (marketplace, marketplace / "parley"):
        host.run("plugin", "validate", folder, "--strict")
    host.run("plugin", "marketplace", "add", marketplace)
    host.run("plugin", "install", "parley@parley")

    run = ask(host, script=[confirming(host), host.shell("~/.parley/bin/parley --version")])
    assert run.requests[0].count("- parley:discuss-for-specs") == 1
    assert "parley:council" not in run.requests[0]
    assert 2 in run.seen(box.run("--version").stdout.strip())
    assert reminders(host, run) == 1


@pytest.mark.parametrize(("name", "accepted"), [("claude-code", True), ("gemini", False), ("codex", False)])
def test_a_byte_order_mark_is_refused_only_where_the_host_cannot_read_it(host, box, name, accepted):
    path = registration.settings_file(Site(HOSTS[name], box.home / HOSTS[name].homes[0], None))
    path.write_text("\ufeff" + path.read_text())
    host.run(*HEADLESS[name], "hello there", code=None)
    assert ("session_context" in box.log()) == accepted
    box.run("install-platform", name, code=0 if accepted else 1)


def codex_hooks(host):
    """The hooks as Codex's review screen gets them."""
    calls = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(host.box.project)]}},
    ]
    with host.box.start(host.command, "app-server") as server:
        print(*map(json.dumps, calls), sep="\n", file=server.stdin, flush=True)
        return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)["result"]["data"][0][
            "hooks"
        ]


@pytest.mark.parametrize("name", ["codex"])
def test_codex_skips_the_hooks_until_they_are_approved_and_an_upgrade_keeps_the_approval(host, box):
    host.run("exec", "hello there")
    assert box.log() == ""
    assert "not approved yet" in box.run("doctor", code=1).stdout

    approvals = [
        f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
        for hook in codex_hooks(host)
    ]
    box.write("~/.codex/config.toml", "\n".join([box.read("~/.codex/config.toml"), *approvals]))
    box.run("install-platform", "codex", "--agents", "--replace")
    assert "not approved yet" not in box.run("doctor", code=None).stdout
    assert reminders(host, host.run("exec", "-s", "workspace-write", "hello there", script=[confirming(host)])) == 1


@pytest.mark.parametrize("network", ["false", "true"])  # With the network on, no variable tells of the sandbox.
@pytest.mark.parametrize("name", ["codex"])
def test_inside_codexs_sandbox_approve_gates_and_doctor_say_to_run_them_outside_it(host, box, network):
    settings = ("exclude_slash_tmp=true", f"network_access={network}")  # The box's HOME may lie in /tmp.
    options = [f"--config=sandbox_workspace_write.{setting}" for setting in settings]
    script = [host.shell(f"~/.parley/bin/parley {call}") for call in ("approve-gates --gate true --yes", "doctor")]
    run = host.run(*HEADLESS["codex"], *options, "hello there", script=script)
    assert run.seen("outside the sandbox: ~/.parley/bin/parley approve-gates --gate true") == [1, 2]
    assert run.seen("run `parley doctor` in your own terminal, outside the sandbox") == [2]
    assert not run.seen("its permissions")
