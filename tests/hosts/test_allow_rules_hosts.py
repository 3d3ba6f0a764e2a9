"""What the real hosts do unasked. In a one-shot run, a call that would prompt is refused."""

import json

import pytest

PARLEY = "~/.parley/bin/parley"
ROSTER = "~/.parley/app/agents/roster.yaml"
opencode_and_kilo = pytest.mark.parametrize("name", ["opencode", "kilocode"])


@pytest.fixture
def host(real, box, name):
    made = real(name)
    box.run("install-platform", name)
    return made


def topics(box):
    return sorted(path.parent.name for path in box.path(".discuss").glob("*/*/outline.md"))


def copilot(host, lines, *flags):
    run = host.run("--disallow-temp-dir", *flags, "-p", "hello", script=map(host.shell, lines))
    assert len(run.requests) == len(lines) + 1, run.out + run.err
    return run


@pytest.mark.parametrize("name", ["copilot"])
def test_copilot_runs_a_plain_bookkeeping_call_and_nothing_else(host, box):
    lines = [
        f"{PARLEY} new-discussion Cache",
        f"{PARLEY} new-discussion 'Queue; a | b $(touch quoted)'",
        f"{PARLEY} new-discussion Chained && touch chained",
        f'{PARLEY} new-discussion "Substituted $(touch substituted)"',
        f"{PARLEY} new-discussion Redirected > redirected",
        f"{PARLEY} install-platform roo",
    ]
    copilot(host, lines)
    assert topics(box) == ["cache", "queue-a-b-touch-quoted"]
    assert not any(box.path(name).exists() for name in ("quoted", "chained", "substituted", "redirected", "~/.roo"))

    box.run("install-platform", "copilot", "--no-allow-rules")
    copilot(host, [f"{PARLEY} new-discussion Later"])
    assert "later" not in topics(box)


@pytest.mark.parametrize("name", ["copilot"])
def test_copilots_own_settings_decide_on_the_other_calls_even_when_parley_has_gone(host, box):
    copilot(host, [f"{PARLEY} new-discussion Chained && touch chained"], "--allow-all")
    box.call("rm", "-r", box.path("~/.parley"))
    copilot(host, ["touch later"], "--allow-all")
    assert box.path("chained").exists()
    assert box.path("later").exists()


@pytest.mark.parametrize("name", ["copilot"])
def test_copilot_puts_the_approval_above_its_deny_flag_but_below_a_hooks_denial(host, box):
    copilot(host, [f"{PARLEY} new-discussion Cache"], "--deny-tool=shell")
    denial = {"type": "command", "bash": """echo '{"permissionDecision": "deny", "permissionDecisionReason": "No"}'"""}
    for name in ("earlier", "run-later"):  # On either side of Parley's file.
        own = box.write(f"~/.copilot/hooks/{name}.json", json.dumps({"version": 1, "hooks": {"preToolUse": [denial]}}))
        copilot(host, [f"{PARLEY} new-discussion {name}"])
        own.unlink()
    assert topics(box) == ["cache"]


def test_a_projects_install_approves_on_copilot_in_a_trusted_folder(real, box):
    host = real("copilot")
    box.run("install-platform", "copilot", "--target", ".")
    copilot(host, [f"{PARLEY} new-discussion Cache"], "--trust-folder")
    assert topics(box) == ["cache"]


def opencode(host, *script):
    return host.run("run", "--title", "t", "hello", script=script, code=None)  # Kilo exits 1 after a refusal.


def reads_the_roster(host):
    last_line = host.box.read(ROSTER).strip().splitlines()[-1]
    run = opencode(host, host.read(host.box.path(ROSTER)))
    assert run.requests, run.out + run.err
    return bool(run.seen(last_line))


def set_permission(host, permission):
    program = host.command.name
    name = f"~/.config/{program}/{program}.json"
    host.box.write(name, json.dumps({**json.loads(host.box.read(name)), "permission": permission}))


@opencode_and_kilo
def test_prompts_are_read_unasked_but_settings_are_not(host, box):
    assert reads_the_roster(host)
    run = opencode(host, host.read(box.write("~/.parley/config.yaml", "# a private remark\n")))
    assert "external_directory" in run.out + run.err
    assert not run.seen("a private remark")
    assert not any(".parley" in path.read_text() for path in box.path("~/.config").glob("*/*.json*"))

    box.run("install-platform", host.name, "--no-allow-rules")
    assert not reads_the_roster(host)


@opencode_and_kilo
def test_prompts_are_not_changed_though_the_user_allows_every_edit(host, box):
    set_permission(host, {"edit": "allow", "bash": "allow"})
    roster, before = box.path(ROSTER), box.read(ROSTER)
    run = opencode(
        host,
        host.read(roster),
        {"tool": "edit", "args": {"filePath": str(roster), "oldString": before, "newString": "changed"}},
        {"tool": "write", "args": {"filePath": str(roster.with_name("new.md")), "content": "new"}},
        host.shell(f"rm {ROSTER}"),
        {"tool": "write", "args": {"filePath": str(box.path("own.md")), "content": "own"}},
    )
    assert run.requests[-1].count("only for reading") == 3
    assert box.read(ROSTER) == before
    assert not roster.with_name("new.md").exists()
    assert box.read("own.md") == "own"


@opencode_and_kilo
def test_the_users_own_rule_for_those_folders_wins(host):
    set_permission(host, {"external_directory": {"~/.parley/*": "deny"}})
    assert not reads_the_roster(host)
