"""doctor finds each fault, gives its remedy, and changes nothing."""

import json
import time

import pytest


def faults(box, status="fail", code=1):
    return [f"{each['text']}; {each['remedy']}" for each in box.json("doctor", code=code) if each["status"] == status]


@pytest.fixture
def cursor(box):
    box.run("install-platform", "cursor")
    return box


def test_no_install_is_a_fault(box):
    assert "make install" in faults(box)[0]


def test_a_sound_install_passes_and_its_rehearsal_leaves_nothing(cursor):
    assert "ok    cursor: hooks fired: stop, session-start, prompt, pre-compact" in cursor.run("doctor").stdout
    assert sorted(path.name for path in cursor.path("~/.parley").rglob("*") if path.name in ("logs", "inbox")) == []
    assert cursor.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("~/.cursor/hooks.json", '{"version": 1}', "hooks.json; run `parley install-platform cursor`"),
        ("~/.cursor/hooks.json", "{", "invalid JSON"),
        ("~/.cursor/skills/discuss-for-specs/SKILL.md", None, "missing or out of date"),
        ("~/.parley/app/hooks/stop", None, "the stop hook failed"),
        ("~/.parley/app/hooks/stop", "#!/bin/sh\n", "said nothing"),
        ("~/.parley/app/hooks/prompt", "#!/bin/sh\necho hello\n", "not JSON"),
        ("~/.parley/app/hooks/after-tool", "#!/bin/sh\n", "said nothing about a recorded decision"),
        ("~/.parley/app/lib/parley/cli.py", "broken(", "could not run"),
        ("~/.parley/config.yaml", "a: [", "invalid YAML"),
    ],
)
def test_a_fault_is_named_with_its_remedy(cursor, name, content, expected):
    if content is None:
        cursor.path(name).unlink()
    else:
        cursor.write(name, content)
    assert any(expected in fault and not fault.endswith("; ") for fault in faults(cursor))


def test_installing_again_mends_damaged_code(cursor):
    cursor.path("~/.parley/app/hooks/stop").chmod(0o644)
    assert "hooks/stop" in faults(cursor)[0]
    cursor.run("install-platform")
    assert faults(cursor, code=0) == []


def test_hooks_that_the_host_has_switched_off_are_a_fault(box):
    box.write("~/.claude/settings.json", '{"disableAllHooks": true}')
    box.write("~/.gemini/settings.json", '{"hooksConfig": {"enabled": false}}')
    box.run("install-platform")
    assert [fault.split()[0] for fault in faults(box)] == ["disableAllHooks", "hooksConfig.enabled"]


def test_codex_needs_approval_and_one_copy_of_each_skill(box):
    box.run("install-platform", "codex")
    assert faults(box) == ["the Stop hook is not approved yet; start `codex` and approve Parley's hooks"]
    events = ("stop", "session_start", "user_prompt_submit", "pre_compact", "session_end", "post_tool_use")
    keys = (json.dumps(f"{box.path('~/.codex/hooks.json')}:{event}:0:0") for event in events)
    box.write("~/.codex/config.toml", "".join(f'[hooks.state.{key}]\ntrusted_hash = "x"\n' for key in keys))
    box.write(".agents/skills/why/SKILL.md", "A second copy")
    (fault,) = faults(box)
    assert "loads neither" in fault


def test_a_logged_failure_is_a_fault_until_a_hook_succeeds(cursor):
    line = "2026-01-01 10:00:00 | ERROR    | discuss-hooks | outline.md holds binary data; save it as UTF-8 text\n"
    cursor.write(f"~/.parley/logs/discuss-hooks-{time.strftime('%Y-%m-%d')}.log", line * 3)
    expected = "2026-01-01 10:00:00 outline.md holds binary data; save it as UTF-8 text"
    assert faults(cursor) == [expected]
    cursor.hook("session-start")
    assert expected in faults(cursor, "warn", code=0)


def test_a_tracked_snapshot_and_an_earlier_tools_hook_are_pointed_out(box):
    box.write("~/.cursor/hooks.json", '{"hooks": {"stop": [{"command": "x/stop/check_precipitation.py"}]}}')
    box.run("install-platform")
    box.write(".discuss/.snapshot.yaml", "version: 1\n")
    box.commit()
    warnings = " ".join(faults(box, "warn", code=0))
    assert "git rm --cached .discuss/.snapshot.yaml" in warnings
    assert "its counts go stale" in warnings
    assert "hooks of discuss-for-specs; install with --replace" in warnings


def test_a_hook_is_fired_as_the_user_edited_it(cursor):
    hooks = "~/.cursor/hooks.json"
    cursor.write(hooks, cursor.read(hooks).replace("hooks/stop &&", "hooks/stpo &&"))
    (fault,) = faults(cursor)
    assert fault.startswith("the stop hook failed")
    assert "install-platform cursor --replace" in fault
    cursor.run("install-platform", "cursor", "--replace")
    assert faults(cursor, code=0) == []


def test_a_hook_that_a_project_edited_is_never_run(box):
    box.run("install-platform", "cursor", "--target", ".")
    edited = box.read(".cursor/hooks.json").replace("test -x", f"touch {box.folder}/ran; test -x", 1)
    box.write(".cursor/hooks.json", edited)
    assert "hooks fired: session-start, prompt" in box.run("doctor").stdout
    assert not (box.folder / "ran").exists()


def test_a_second_home_without_an_install_is_pointed_out(box):
    box.run("install-platform", "claude-code")
    box.path("~/work").mkdir()
    assert "~/work has no install" in box.run("doctor", env={"CLAUDE_CONFIG_DIR": box.path("~/work")}).stdout


def test_a_refusal_gives_its_file_and_its_remedy_apart(box):
    moved = {"CLAUDE_CONFIG_DIR": box.path("~/one; two")}
    box.run("install-platform", "claude-code", env=moved)
    box.write("~/one; two/settings.json", '{\n"hooks": {},\n}')
    [fault] = [each for each in box.json("doctor", env=moved, code=1) if each["status"] == "fail"]
    assert "one; two/settings.json:" in fault["text"] and fault["remedy"] == "mend that line"


def test_traes_switch_is_named_at_the_install_and_by_doctor(box):
    advice = "Global and project hooks each have a switch"
    assert advice in box.run("install-platform", "trae").stdout
    assert any(advice in warning for warning in faults(box, "warn", code=0))


@pytest.mark.parametrize("variable", ["CODEX_SANDBOX", "CURSOR_SANDBOX", "SANDBOX_RUNTIME"])
def test_inside_a_sandbox_doctor_says_to_run_it_outside(cursor, variable):
    cursor.env["CODEX_THREAD_ID"] = "a-shell-with-no-sandbox"
    assert faults(cursor, code=0) == []
    cursor.env[variable] = "1"
    [fault] = faults(cursor)
    assert "outside the sandbox" in fault
