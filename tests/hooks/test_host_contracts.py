"""Each host's files and installed hook commands, against its contract and its known traps."""

import json
import os
import re
import shutil

import pytest
import yaml

from parley.hosts import jsonc, plugin
from sandbox import ROOT, Sandbox

OUTLINE = "# Discussion: Cache\n\n## ✅ Confirmed\n| Decision | Description | Document |\n|---|---|---|\n"
REMINDER = "record-decision"
HOOK_FILES = {
    "claude-code": ("~/.claude/settings.json", ".claude/settings.json"),
    "cursor": ("~/.cursor/hooks.json", ".cursor/hooks.json"),
    "gemini": ("~/.gemini/settings.json", ".gemini/settings.json"),
    "codex": ("~/.codex/hooks.json", ".codex/hooks.json"),
    "windsurf": ("~/.config/devin/config.json", ".devin/hooks.v1.json"),
    "trae": ("~/.trae/hooks.json", ".trae/hooks.json"),
    "copilot": ("~/.copilot/hooks/parley.json", ".github/hooks/parley.json"),
}
# Host: its stop event, a payload of it, the variable that names the project, and the field of the answer.
STOPS = {
    "claude-code": ("Stop", "claude/hook-Stop.json", "CLAUDE_PROJECT_DIR", "reason"),
    "gemini": ("AfterAgent", "gemini/hook-AfterAgent.json", "GEMINI_PROJECT_DIR", "reason"),
    "codex": ("Stop", "codex/hook-Stop.json", "UNUSED", "reason"),
    "cursor": ("stop", "cursor/stop.documented.json", "UNUSED", "followup_message"),
    "windsurf": ("Stop", "windsurf/devin-local.Stop.documented.json", "DEVIN_PROJECT_DIR", "reason"),
    "trae": ("Stop", "trae/Stop.common-fields.documented.json", "TRAE_PROJECT_DIR", "reason"),
    "copilot": ("agentStop", "copilot-cli/agentStop.documented.json", "UNUSED", "reason"),
}


def handlers(box, host, event, project=False):
    config = jsonc.load(box.read(HOOK_FILES[host][project]))
    return [handler for entry in config.get("hooks", config)[event] for handler in entry.get("hooks", [entry])]


def fire(box, host, event, payload, env=None, project=False, prefix="", appended=False, **fields):
    """Run the registered command as the host does: in a shell, and not from the project's folder."""
    (handler,) = handlers(box, host, event, project)
    stdin = prefix + json.dumps({**box.payload(payload), **fields})
    line = handler.get("command") or handler["bash"]
    if appended:
        line, stdin = f"{line} <<'PAYLOAD'\n{stdin}\nPAYLOAD", ""
    done = box.call("sh", "-c", line, stdin=stdin, env=env, cwd=box.home)
    assert done.stderr == ""
    return json.loads(done.stdout) if done.stdout else None


def stop(box, host, registered_for=None, payload=None, **options):
    _, usual, variable, _ = STOPS[host]
    owner = registered_for or host
    return fire(box, owner, STOPS[owner][0], payload or usual, {variable: box.project}, **options)


def confirm(box, title="Use Redis"):
    """A turn confirms an item and writes no document for it."""
    path = box.path(".discuss/2026-01-01/cache/outline.md")
    if not path.exists():
        box.write(path, OUTLINE)
        box.hook("stop", session_id="earlier")
    box.write(path, f"{path.read_text()}| {title} | fast | |\n")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Every host with everything, for the tests that only read."""
    box = Sandbox(tmp_path_factory.mktemp("installed"))
    box.write("~/.parley/commands/odd.md", '---\ndescription: "a: \\"b\\" #c"\n---\nSay """\\n 名 $ARGUMENTS\n')
    persona = "---\nname: Odd\ndescription: 'a: b'\ntools: Read, Grep\ncolor: blue\nmodel: sonnet\n---\nUse ${HOME}.\n"
    box.write("~/.parley/agents/odd.md", persona)
    box.run("install-platform", "all", "--agents")
    return box


def head(box, name):
    return yaml.safe_load(box.read(name).split("---\n")[1])


@pytest.mark.parametrize("host", STOPS)
def test_the_reminder_comes_once_in_the_hosts_words_and_never_after_itself(box, host):
    box.run("install-platform", host)
    confirm(box)
    answer = stop(box, host)
    assert "Use Redis" in answer.pop(STOPS[host][3])
    assert answer == ({} if host == "cursor" else {"decision": "block"})  # Codex drops an answer with more keys.
    assert stop(box, host) is None
    confirm(box, "Expire hourly")
    assert stop(box, host, **({"loop_count": 1} if host == "cursor" else {"stop_hook_active": True})) is None

    shutil.rmtree(box.path("~/.parley"))  # A stop hook that fails makes Gemini and Codex loop.
    assert stop(box, host) is None


@pytest.mark.parametrize(
    ("host", "event", "payload", "keys"),
    [
        ("cursor", "sessionStart", "cursor/sessionStart", ["additional_context"]),
        ("windsurf", "SessionStart", "windsurf/devin-local.SessionStart", ["hookSpecificOutput", "additionalContext"]),
        ("trae", "SessionStart", "trae/SessionStart.common-fields", ["hookSpecificOutput", "additionalContext"]),
        ("copilot", "sessionStart", "copilot-cli/sessionStart", ["additionalContext"]),
    ],
)
def test_start_context_comes_in_the_hosts_words(box, host, event, payload, keys):
    box.run("install-platform", host)
    confirm(box)
    answer = fire(box, host, event, f"{payload}.documented.json", {STOPS[host][2]: box.project})
    for key in keys:
        answer = answer[key]
    assert ".discuss/2026-01-01/cache" in answer


def test_after_a_compaction_cursor_gets_its_state_at_the_next_stop(box):
    box.run("install-platform", "cursor")
    env = {"CURSOR_CONVERSATION_ID": box.payload("cursor/preCompact.documented.json")["conversation_id"]}
    box.run("save-progress", "--skill", "spec", "--next", "Ask about quotas", env=env)
    assert box.path(f"docs/plans/.cpm-progress-{env['CURSOR_CONVERSATION_ID']}.md").exists()
    assert fire(box, "cursor", "preCompact", "cursor/preCompact.documented.json") is None
    assert "Ask about quotas" in stop(box, "cursor")["followup_message"]
    assert stop(box, "cursor") is None


@pytest.mark.parametrize(
    ("host", "event", "payload", "prompt_event"),
    [
        ("copilot", "preCompact", "copilot-cli/preCompact.documented.json", "userPromptSubmitted"),
        ("windsurf", "PostCompaction", "windsurf/devin-local.PostCompaction.documented.json", "UserPromptSubmit"),
    ],
)
def test_after_a_compaction_the_state_comes_at_the_next_prompt_and_forces_no_turn(
    box, host, event, payload, prompt_event
):
    box.run("install-platform", host)
    env = {STOPS[host][2]: box.project}
    shell = {"COPILOT_AGENT_SESSION_ID": box.payload(payload).get("sessionId")}  # Windsurf's shell has no id.
    box.run("save-progress", "--skill", "spec", "--next", "Ask about quotas", env=shell)
    assert fire(box, host, event, payload, env) is None
    assert stop(box, host) is None
    prompt = {"hook_event_name": prompt_event, "prompt": "go on"}
    assert "Ask about quotas" in json.dumps(fire(box, host, prompt_event, payload, env, **prompt))
    assert fire(box, host, prompt_event, payload, env, **prompt) is None


def test_a_start_that_gives_the_state_leaves_no_copy_for_the_next_prompt(box):
    box.run("save-progress", "--session", "session-1", "--skill", "spec", "--next", "Ask about quotas")
    assert box.hook("session-start", "windsurf", hook_event_name="PostCompaction") is None
    assert "Ask about quotas" in json.dumps(box.hook("session-start", "windsurf", source="resume"))
    assert box.hook("prompt", "windsurf", prompt="go on") is None


@pytest.mark.parametrize("appended", [False, True])
@pytest.mark.parametrize("owner", ["cursor", "claude-code"])
def test_the_lines_that_cursor_runs_get_their_payload_in_either_form(box, owner, appended):
    box.run("install-platform", owner)
    confirm(box)
    assert stop(box, "cursor", owner, "cursor/stop-aborted.documented.json", appended=appended) is None
    confirm(box, "Expire hourly")
    assert "Expire hourly" in stop(box, "cursor", owner, appended=appended)["followup_message"]
    shutil.rmtree(box.path("~/.parley"))
    assert stop(box, "cursor", owner, appended=appended) is None


@pytest.mark.parametrize("appended", [False, True])
def test_the_plugins_lines_get_cursors_payload_in_either_form(box, appended):
    root = box.path("~/plugin")
    box.write("~/.claude/settings.json", plugin.marketplace(root, {})[root / "parley/hooks/hooks.json"])
    root.mkdir()
    (root / "app").symlink_to(ROOT)
    confirm(box)
    env = {"CLAUDE_PLUGIN_ROOT": root}
    answer = fire(box, "claude-code", "Stop", STOPS["cursor"][1], env, appended=appended)
    assert "Use Redis" in answer["followup_message"]


# Host: its prompt event, its after-tool event, and its names for reading, the shell and a tool that touches no file.
DELIVERY = {
    "claude-code": ("UserPromptSubmit", "PostToolUse", "Read", "Bash", "WebFetch"),
    "cursor": ("beforeSubmitPrompt", "postToolUse", "Read", "Shell", "Grep"),
    "windsurf": ("UserPromptSubmit", "PostToolUse", "read", "exec", "todo_write"),
    "trae": ("UserPromptSubmit", "PostToolUse", "Read", "RunCommand", "Glob"),
    "copilot": ("userPromptSubmitted", "postToolUse", "view", "bash", "skill"),
}


@pytest.mark.parametrize("host", DELIVERY)
def test_decisions_come_in_the_hosts_words_at_a_prompt_and_after_the_tools_that_touch_files(box, host):
    at_prompt, after_tool, reading, shell, other = DELIVERY[host]
    box.run("install-platform", host)
    total = box.write("src/billing/total.py", "")
    box.run("record-decision", "Queue mail in an outbox", "--choice", "A table", "--rejected", "Redis: a second store")
    box.run("record-decision", "Keep money in cents", "--choice", "Integers", "--applies-to", "src/billing/**")

    def heard(event, **fields):
        _, payload, variable, _ = STOPS[host]
        answer = fire(box, host, event, payload, {variable: box.project}, appended=host == "cursor", **fields)
        if host in ("cursor", "copilot"):
            return answer["additional_context" if host == "cursor" else "additionalContext"]
        assert answer["hookSpecificOutput"]["hookEventName"] == event
        return answer["hookSpecificOutput"]["additionalContext"]

    assert "Queue mail" in heard(at_prompt, prompt="use redis for receipts")
    call = {"toolArgs": {"path": str(total)}} if host == "copilot" else {"tool_input": {"file_path": str(total)}}
    assert "Keep money" in heard(after_tool, **call)
    (entry,) = jsonc.load(box.read(HOOK_FILES[host][0]))["hooks"][after_tool]
    assert [tool for tool in (reading, shell, other) if re.search(entry["matcher"], tool)] == [reading, shell]


@pytest.mark.parametrize("host", ["cursor", "claude-code"])
def test_lines_of_an_earlier_version_are_named_by_doctor_and_replaced_even_without_a_receipt(box, host):
    box.path("~/.cursor").mkdir()
    box.run("install-platform", host)
    name = HOOK_FILES[host][0]
    current = box.read(name)
    box.write(name, re.sub(r"sh -c '(.*?)'", r"\1", current))
    assert "the stop hook misses a payload that Cursor appends" in box.run("doctor", code=1).stdout
    shutil.rmtree(box.path("~/.parley"))
    assert "Kept your edit" not in box.run("install-platform", host).stdout
    assert box.read(name) == current


def test_cursor_is_quiet_after_an_abort_and_its_byte_order_mark_is_read(box):
    box.run("install-platform", "cursor")
    confirm(box)
    assert stop(box, "cursor", payload="cursor/stop-aborted.documented.json") is None
    confirm(box, "Expire hourly")
    assert "Expire hourly" in stop(box, "cursor", prefix="\ufeff")["followup_message"]


@pytest.mark.parametrize("host", ["cursor", "windsurf", "trae"])
def test_a_host_that_also_runs_claudes_hooks_is_answered_once_in_its_own_words(box, host):
    box.run("install-platform", "claude-code")
    confirm(box)
    assert REMINDER in stop(box, host, "claude-code")[STOPS[host][3]]
    confirm(box, "Expire hourly")
    assert stop(box, host, "claude-code", loop_count=1) is None  # Cursor sets no limit on Claude's hooks.

    for where in (["--target", "."], []):
        box.run("install-platform", host, *where)
        confirm(box, f"Shard {len(where)}")
        assert stop(box, host, "claude-code", padding="x" * 4000) is None
        assert REMINDER in stop(box, host, project=bool(where))[STOPS[host][3]]


def test_copilot_is_answered_once_although_it_reads_a_projects_claude_settings(box):
    box.run("install-platform", "claude-code", "copilot", "--target", ".")
    confirm(box)
    assert stop(box, "copilot", "claude-code", "copilot-cli/Stop.documented.json", project=True) is None
    assert REMINDER in stop(box, "copilot", project=True)["reason"]


def test_a_projects_hook_gives_way_to_the_users(box):
    box.run("install-platform", "codex", "--target", ".")
    assert "finds each skill twice" in box.run("install-platform", "codex").stdout
    confirm(box)
    assert stop(box, "codex", project=True) is None
    assert REMINDER in stop(box, "codex")["reason"]


def test_geminis_start_context_waits_for_the_prompt_so_that_commands_still_expand(box):
    box.run("install-platform", "gemini")
    confirm(box)
    assert fire(box, "gemini", "SessionStart", "gemini/hook-SessionStart-startup.json", session_id="s") is None
    answer = fire(box, "gemini", "BeforeAgent", "gemini/hook-BeforeAgent.json", session_id="s")
    assert "cache" in answer["hookSpecificOutput"]["additionalContext"]


def test_geminis_events_before_each_request_and_after_each_tool_start_no_python(box):
    box.run("install-platform", "gemini")
    confirm(box)
    log = box.log()
    assert fire(box, "gemini", "PreCompress", "gemini/hook-PreCompress-auto.json") is None
    assert fire(box, "gemini", "AfterTool", "gemini/hook-AfterTool.json") is None
    assert box.log() == log


def test_clines_extension_hears_through_its_tool_hook_which_the_cli_leaves_to_the_bridge(box):
    def hook_file(name, payload, **fields):
        path = box.path(f"~/Documents/Cline/Hooks/{name}")
        assert not path.is_symlink()  # Cline skips links.
        return box.call(path, stdin=json.dumps({**box.payload(payload), **fields}), cwd=box.home).stdout

    box.run("install-platform", "cline")
    confirm(box)
    assert hook_file("PostToolUse", "cline/PostToolUse.json") == ""
    extension = "cline/vscode.TaskComplete.documented.json"
    assert hook_file("TaskStart", extension, hookName="TaskStart") == ""
    text = json.loads(hook_file("PostToolUse", extension, hookName="PostToolUse"))["contextModification"]
    assert "this turn confirmed" in text
    assert "CPM_SESSION_ID: task-1" in text
    assert hook_file("PostToolUse", extension, hookName="PostToolUse") == ""


def test_clines_one_slot_for_an_event_is_left_to_its_owner(box):
    theirs = box.write("~/Documents/Cline/Hooks/PostToolUse", "#!/bin/sh\n")
    assert "Hooks/PostToolUse, which is not Parley's" in box.run("install-platform", "cline").stdout
    box.run("uninstall-platform")
    assert theirs.read_text() == "#!/bin/sh\n"


def test_without_hooks_the_skills_own_check_reminds(box):
    box.run("install-platform", "roo")
    assert "check-precipitation --round" in box.read("~/.roo/skills/discuss-for-specs/SKILL.md")
    confirm(box)
    assert "Use Redis" in box.call("sh", "-c", "~/.parley/bin/parley check-precipitation --round").stdout


def test_codex_never_gets_a_skill_that_it_would_find_twice(box):
    box.write("~/.agents/skills/why/SKILL.md", "Someone else's")
    assert "finds twice" in box.run("install-platform", "codex").stdout
    assert not box.path("~/.codex/skills/why").exists()
    assert box.path("~/.codex/skills/discuss-for-specs").exists()
    box.run("install-platform", "codex", "--target", ".")
    assert not box.path(".codex/skills").exists()


def test_codexs_entries_keep_their_place_when_others_follow(box):
    box.run("install-platform", "codex")
    config = json.loads(box.read("~/.codex/hooks.json"))
    config["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "later"}]})
    box.write("~/.codex/hooks.json", json.dumps(config))
    box.run("install-platform", "codex", "--replace")
    assert box.read("~/.codex/hooks.json") == json.dumps(config)
    assert config["hooks"]["Stop"][0]["hooks"] == [  # Users approved exactly this.
        {
            "type": "command",
            "command": "test -x ~/.parley/app/hooks/stop && exec ~/.parley/app/hooks/stop codex || true",
            "timeout": 30,
        }
    ]


def test_traes_china_edition_is_installed_where_it_lives(box):
    box.path("~/.trae-cn").mkdir()
    box.run("install-platform", "trae")
    assert json.loads(box.read("~/.trae-cn/hooks.json"))["version"] == 1
    assert not box.path("~/.trae").exists()


def test_hook_files_use_each_hosts_units_and_only_events_that_it_knows(installed):
    assert handlers(installed, "gemini", "AfterAgent")[0]["timeout"] == 30_000
    assert handlers(installed, "codex", "SessionEnd")[0]["timeout"] <= 3
    assert handlers(installed, "cursor", "stop")[0]["loop_limit"] == 1
    cursor = json.loads(installed.read("~/.cursor/hooks.json"))
    assert cursor["version"] == 1
    assert set(cursor["hooks"]) == {"stop", "sessionStart", "beforeSubmitPrompt", "preCompact", "postToolUse"}
    assert list(json.loads(installed.read("~/.codex/hooks.json"))) == ["hooks"]


def test_nothing_is_written_that_would_hide_or_change_the_users_own_set_up(installed):
    for name in ("kilo", "opencode"):  # Kilo rewrites a kilo.json, and an AGENTS.md hides CLAUDE.md.
        assert sorted(os.listdir(installed.path(f"~/.config/{name}"))) == ["agents", "commands", "plugins", "skills"]
    assert not installed.path("~/.agents").exists()
    assert not [path for path in installed.home.rglob("_*") if ".parley" not in path.parts]


def test_subagents_carry_only_the_keys_that_their_host_accepts(installed):
    plain = {"name": "odd", "description": "a: b"}
    assert head(installed, "~/.claude/agents/odd.md") == {**plain, "model": "sonnet"}
    for name in (
        ".gemini/agents/odd.md",
        ".cursor/agents/odd.md",
        ".cline/agents/odd.yml",
        ".copilot/agents/odd.agent.md",
        ".config/devin/agents/odd.md",
    ):
        assert head(installed, f"~/{name}") == plain
    for name in ("opencode", "kilo"):
        assert head(installed, f"~/.config/{name}/agents/odd.md") == {"description": "a: b", "mode": "subagent"}
    assert "${" not in installed.read("~/.gemini/agents/odd.md")
    keys = re.findall(r"^(\w+) = ", installed.read("~/.codex/agents/odd.toml"), re.MULTILINE)
    assert keys == ["name", "description", "developer_instructions"]


def test_commands_are_user_only_and_their_text_stays_text(installed):
    description = 'a: "b" #c'
    assert head(installed, "~/.claude/commands/odd.md") == {
        "description": description,
        "disable-model-invocation": True,
    }
    for host in (".cursor", ".codex", ".copilot", ".codeium/windsurf"):
        assert head(installed, f"~/{host}/skills/odd/SKILL.md")["disable-model-invocation"] is True
    assert "allow_implicit_invocation: false" in installed.read("~/.codex/skills/odd/agents/openai.yaml")
    for name in (".cline/workflows/odd.md", ".roo/commands/odd.md", ".trae/commands/odd.md"):
        assert "stands for whatever the user typed" in installed.read(f"~/{name}")
    assert installed.read("~/.copilot/skills/odd/SKILL.md").count("$ARGUMENTS") == 1  # Copilot fills in each one.
    toml = pytest.importorskip("tomllib").loads(installed.read("~/.gemini/commands/odd.toml"))
    assert toml == {"description": description, "prompt": 'Say """\\n 名 {{args}}\n'}


@pytest.mark.parametrize("name", ["consult", "party", "discover", "spec", "epics"])
def test_the_cpm_aliases_hold_their_skill_and_are_hidden_from_the_model(installed, name):
    alias = f"~/.claude/commands/cpm/{name}.md"
    assert head(installed, alias)["disable-model-invocation"] is True
    assert (ROOT / f"skills/{name}/SKILL.md").read_text().split("---\n", 2)[2].strip() in installed.read(alias)
    assert installed.path(f"~/.gemini/commands/cpm/{name}.toml").exists()


def test_the_manual_shows_what_list_platforms_shows(installed):
    manual = (ROOT / "docs/hosts.md").read_text()
    for host in installed.json("list-platforms"):
        cells = (host[key] for key in ("level", "reminder", "start_context", "after_compaction"))
        assert (
            f"| `{host['name']}` | {' | '.join(cells)} | {'yes' if host['subagents'] else 'no'} | {host['basis']} |"
            in manual
        )
