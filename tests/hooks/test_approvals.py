"""Copilot's hook approves one plain bookkeeping call, and OpenCode's plugin opens the prompts for reading alone."""

import json

import pytest

from sandbox import ROOT

PARLEY = "~/.parley/bin/parley"


def decision(box, line, env=None, **fields):
    fields = {"toolName": "bash", "toolArgs": {"command": line, "description": "run"}, **fields}
    answer = box.hook("before-tool", "copilot", env=env, **fields)
    return answer and answer["permissionDecision"]


@pytest.mark.parametrize(
    "rest",
    [
        "list-discussions",
        "find-decisions --file=src/cache.py  --limit 5 缓存 ",
        "check-changes --since HEAD~1",
        "new-discussion 'a; b | c && $(d) `e` > f * \\'",
        r"""new-discussion 'It'\''s' It\'s "It's; \"so\" | \$5 (really) now!" """,
    ],
)
def test_a_plain_call_is_approved(box, rest):
    assert decision(box, f"{PARLEY} {rest}") == "allow"
    assert box.json("check-call", f"{PARLEY} {rest}") == {"approved": True, "script": rest.split()[0]}


@pytest.mark.parametrize(
    "rest",
    [
        *("a; ls", "a && ls", "a || ls", "a | sh", "a &", "a\nls", "a\n", "a\rls", "'a\nb'", "a \\\n b", "a # b"),
        *("$(ls)", "`ls`", '"$(ls)"', '"`ls`"', "$HOME", '"${HOME}"', "$'a'", "<(ls)", '"!!"', "!ls"),
        *("> a", ">> a", "2>&1", "< a", "<<< a", "<<END"),
        *("*", "a?", "[ab]", "{a,b}", "~", "a=~/b", "@(a)"),
        *("'a", '"a', "a\\", "\\'; ls; \\'", "'a\\'; ls; '\\'", '"a\\\\"; ls; "b"', '"\'"; ls; "\'"'),
    ],
)
def test_anything_that_the_shell_would_act_on_is_left_alone(box, rest):
    assert decision(box, f"{PARLEY} new-discussion {rest}") is None
    assert "ERROR" not in box.log()


@pytest.mark.parametrize(
    "line",
    [
        *(f"{front}{PARLEY} room" for front in ("A=1 ", "env ", "cd .. && ", "ls\n", "./", "\\", "(")),
        *(f"{program} room" for program in ("parley", "./parley", ".parley/bin/parley", f"'{PARLEY}'", f"{PARLEY}2")),
        *(
            f"{PARLEY} {name}"
            for name in ("", "install-platform", "run-agent room", "rooms", "room'x'", "room/../ralf")
        ),
    ],
)
def test_another_program_or_script_is_left_alone(box, line):
    assert decision(box, line) is None
    assert "Not approved" in box.run("check-call", line, code=1).stdout


def test_only_the_shell_tools_own_line_counts(box):
    line = f"{PARLEY} room"
    assert decision(box, "", toolArgs=json.dumps({"command": line})) == "allow"
    assert decision(box, line, toolName="other") is None
    for arguments in ({"command": "ls", "description": line}, {"command": line, "detach": True}, {"command": [line]}):
        assert decision(box, "", toolArgs=arguments) is None
    assert decision(box, "", toolArgs=line) is None
    assert box.call(ROOT / "hooks/before-tool", "copilot", stdin=f"{{{line}").stdout == ""
    assert "ERROR" not in box.log()


def test_an_agent_that_parley_started_gets_no_more_than_its_job_grants(box):
    assert decision(box, f"{PARLEY} room", env={"PARLEY_CHILD": 1}) is None


def test_python_starts_only_for_parleys_calls_and_its_failure_denies_nothing(box):
    broken = {"PARLEY_PYTHON": box.fake("python3", "touch started; exit 3")}
    assert decision(box, "ls parley", env=broken) is None
    assert not box.path("started").exists()
    assert decision(box, f"{PARLEY} room", env=broken) is None
    assert box.path("started").exists()


@pytest.mark.parametrize("damage", ["hooks/common.sh", "hooks/before-tool", "lib/run.sh"])
def test_the_installed_line_succeeds_when_the_code_is_damaged(box, damage):
    box.run("install-platform", "copilot")
    (entry,) = json.loads(box.read("~/.copilot/hooks/parley-allow.json"))["hooks"]["preToolUse"]
    payload = json.dumps({"toolName": "bash", "toolArgs": {"command": f"{PARLEY} room"}})
    assert '"allow"' in box.call("bash", "-c", entry["bash"], stdin=payload).stdout
    box.write(f"~/.parley/app/{damage}", "#!/bin/sh\nif (")
    assert box.call("bash", "-c", entry["bash"], stdin=payload).stdout == ""


def with_plugin(box, code):
    """Run JavaScript in which `hooks` is the loaded plugin. Returns the JSON that it prints."""
    box.write("plugin.mjs", (ROOT / "hooks/bridges/opencode-allow.js").read_text())
    load = 'const hooks = await (await import("./plugin.mjs")).ParleyAllowRules({ directory: process.cwd() })'
    return json.loads(box.call("node", box.write("main.mjs", f"{load}\n{code}")).stdout)


@pytest.mark.parametrize(
    ("own", "order"),
    [
        (None, ["external_directory"]),
        ("deny", ["external_directory", "*"]),
        ({"*": "ask", "edit": "deny"}, ["external_directory", "*", "edit"]),
        ({"*": "ask", "external_directory": "deny"}, ["*", "external_directory"]),
    ],
)
def test_the_plugins_rules_come_before_the_users_own(box, own, order):
    code = f"const config = {{ permission: {json.dumps(own)} }}\nawait hooks.config(config)\n"
    permission = with_plugin(box, f"{code}console.log(JSON.stringify(config.permission))")
    assert list(permission) == order
    prompts = [(f"{box.home}/.parley/app/{name}/*", "allow") for name in ("agents", "commands", "skills")]
    users = [("*", "deny")] if order[0] == "*" else []
    assert list(permission["external_directory"].items()) == prompts + users


@pytest.mark.parametrize(
    ("tool", "args", "refused"),
    [
        ("write", {"filePath": "../.parley/app/skills/a.md"}, True),
        ("apply_patch", {"patchText": "*** Update File: a\n*** Move to: ../.parley/app/agents/a\n"}, True),
        ("bash", {"command": 'ls && cp a "$HOME/.parley/app/commands"'}, True),
        ("bash", {"command": "rm a", "workdir": "../.parley/app/skills"}, True),
        ("read", {"filePath": "../.parley/app/skills/a.md"}, False),
        ("write", {"filePath": "../.parley/skills/a.md", "content": "~/.parley/app/skills"}, False),
        ("bash", {"command": "mkdir a; cat ~/.parley/app/agents/roster.yaml"}, False),
        ("bash", {"command": f"cd src && {PARLEY} room"}, False),
    ],
)
def test_the_plugin_refuses_only_changes_to_the_prompts(box, tool, args, refused):
    call = f'hooks["tool.execute.before"]({json.dumps({"tool": tool})}, {json.dumps({"args": args})})'
    outcome = f'await {call}.then(() => "", (error) => error.message)'
    assert with_plugin(box, f"console.log(JSON.stringify({outcome}))")[:26] == "Parley's installed prompts" * refused
