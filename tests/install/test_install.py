"""Installing and uninstalling, as seen on the disk."""

import json
import os
import shutil
import stat

import pytest

from parley.hosts import jsonc
from parley.hosts.table import HOSTS
from sandbox import ROOT

SETTINGS = "~/.claude/settings.json"
SKILL = "~/.claude/skills/discuss-for-specs/SKILL.md"
THEIRS = {"hooks": [{"type": "command", "command": "~/bin/discuss-notify.sh"}]}


def disk(box, times=False):
    """Everything in HOME but git's files and Python's caches."""
    found = {}
    for path in box.home.rglob("*"):
        if not {".git", "__pycache__"} & set(path.parts):
            content = os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
            found[str(path.relative_to(box.home))] = (
                content,
                path.lstat().st_mode,
                times and content and path.lstat().st_mtime_ns,
            )
    return found


def settings(box, name=SETTINGS):
    return jsonc.load(box.read(name))


@pytest.fixture
def checkout(box):
    """A copy of the code that a test may change or delete."""
    folder = box.folder / "check out"
    for part in ("bin", "lib", "hooks", "skills", "agents", "commands"):
        shutil.copytree(ROOT / part, folder / part)
    return folder


def test_every_host_installs_and_leaves_no_trace(box):
    before = disk(box)
    box.run("install-platform", ",".join(HOSTS), "--agents")
    for folder in (
        ".claude",
        ".cursor",
        ".cline",
        ".gemini",
        ".config/kilo",
        ".config/opencode",
        ".codex",
        ".roo",
        ".trae",
        ".codeium/windsurf",
        ".copilot",
    ):
        for source in ROOT.glob("skills/*/SKILL.md"):
            assert box.read(f"~/{folder}/skills/{source.parent.name}/SKILL.md") == source.read_text()
        assert not box.path(f"~/{folder}/skills/council/registry.json").exists()
    assert box.path("~/.claude/commands/council.md").exists()
    assert "parley 0" in box.call(box.path("~/.local/bin/parley"), "--version").stdout
    box.run("uninstall-platform")
    assert disk(box) == before


def test_a_second_install_changes_nothing(box):
    box.run("install-platform", "all", "--agents")
    before = disk(box, times=True)
    assert box.run("install-platform", "all").stdout.count("up to date") == len(HOSTS) + 1
    assert disk(box, times=True) == before


def test_a_dry_run_lists_the_changes_and_makes_none(box):
    before = disk(box)
    assert f"would write {SKILL}" in box.run("install-platform", "claude-code", "--dry-run").stdout
    assert disk(box) == before
    box.run("install-platform", "claude-code")
    before = disk(box)
    assert f"would remove {SKILL}" in box.run("uninstall-platform", "--dry-run").stdout
    assert disk(box) == before


def test_make_passes_its_variables_on(box):
    def make(*arguments):
        return box.call("make", "-s", "-C", ROOT, "-o", "lib/vendor", *arguments).stdout

    make("install", "PLATFORM=cursor roo", f"TARGET={box.project}", "AGENTS=1")
    assert box.path(".cursor/agents/council-architect.md").exists()
    for word in ("1", "yes", "true"):
        assert "would remove" in make("uninstall", "PLATFORM=roo", f"TARGET={box.project}", f"DRY_RUN={word}")
    assert box.path(".roo/skills").exists()
    make("install", "PLATFORM=cursor", f"TARGET={box.project}", "AGENTS=0", "DRY_RUN=0")
    assert not box.path(".cursor/agents").exists()


def test_without_a_name_the_hosts_on_the_machine_are_chosen_and_none_is_started(box):
    assert "found no host" in box.run("install-platform", code=1).stderr
    box.fake("codex", "touch started")
    box.path("~/.cursor").mkdir()
    box.run("install-platform")
    assert [host["name"] for host in box.json("list-platforms") if host["installed"]] == ["cursor", "codex"]
    assert not box.path("started").exists()


def test_an_unknown_host_is_refused_with_the_choices(box):
    assert "'vim'; choose from claude-code" in box.run("install-platform", "cursor,vim", code=1).stderr
    assert not box.path("~/.parley").exists()


@pytest.mark.parametrize(
    ("host", "name", "content", "reason"),
    [
        ("claude-code", SETTINGS, '{\n// mine\n"model": "opus"}', "has comments"),
        ("claude-code", SETTINGS, '{\n"model": "opus",\n}', ": invalid JSON (a comma before"),
        ("claude-code", SETTINGS, '{"model": NaN}', "NaN"),
        ("claude-code", SETTINGS, "[]", "JSON object"),
        ("claude-code", SETTINGS, '{"hooks": {"Stop": "x"}}', "'hooks.Stop' should be a list"),
        ("claude-code", SETTINGS, '{"permissions": null}', "'permissions' should be an object"),
        ("claude-code", SETTINGS, "{}".encode("utf-16"), "UTF-16"),
        ("claude-code", SETTINGS, b'{"a": "\xe9"}', "not UTF-8"),
        ("claude-code", "~/.claude/skills", "a file", "in the way"),
        ("codex", "~/.codex/hooks.json", '{"version": 1}', "the key 'version'"),
        ("codex", "~/.codex/hooks.json", "{/* mine */}", "has comments"),
        ("gemini", "~/.gemini/settings.json", "\ufeff{}", "byte-order mark"),
        ("roo", "~/.parley/skills/mine/SKILL.md", "No front matter", "`name: mine`"),
        ("roo", "~/.parley/commands/My Command.md", "Text", "lower-case"),
    ],
)
def test_a_file_that_cannot_work_is_refused_before_anything_changes(box, host, name, content, reason):
    box.write(name, content)
    before = disk(box)
    error = box.run("install-platform", "cursor", host, code=1).stderr
    assert reason in error
    assert name[1:] in error
    assert error.count("\n") == 1
    assert disk(box) == before


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("claude-code", SETTINGS, '\ufeff{\r\n\t"z": 1.50,\r\n\t"permissions": {"deny": ["Read(.env)"]}\r\n}'),
        ("claude-code", SETTINGS, ""),
        ("claude-code", SETTINGS, '{ "hooks": { "Stop": [ ] }, "名": "\\u00e9" }\n\n'),
        ("gemini", "~/.gemini/settings.json", '// top\n{\n    "ui": {"theme": "a//b"} // why\n    /* end */\n}\n'),
    ],
)
def test_a_settings_file_keeps_its_bytes_mode_and_link(box, host, name, content):
    real = box.write("~/dotfiles/settings.json", content)
    real.chmod(0o640)
    box.path(name).parent.mkdir()
    box.path(name).symlink_to(real)
    before = disk(box)

    box.run("install-platform", host)
    installed = iter(real.read_bytes().decode())
    assert all(character in installed for character in content)  # Text was only added.
    assert settings(box, name)["hooks"]["SessionStart"]
    assert box.path(name).is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640

    box.run("uninstall-platform", host)
    assert disk(box) == before


def test_other_peoples_hooks_and_rules_survive_even_with_discuss_in_their_name(box):
    mine = {"hooks": {"Stop": [THEIRS]}, "permissions": {"allow": ["Edit(.discuss/**)"]}}
    box.write(SETTINGS, json.dumps(mine, indent=2))
    box.write("~/.cursor/hooks.json", '{"version": 1, "hooks": {"stop": [{"command": "discuss.sh"}]}}')
    box.run("install-platform", "claude-code", "cursor", "--replace")
    assert len(settings(box, "~/.cursor/hooks.json")["hooks"]["stop"]) == 2
    changed = settings(box)
    assert changed["hooks"]["Stop"][0] == THEIRS

    changed["hooks"]["Stop"][1]["hooks"].append(THEIRS["hooks"][0])
    box.write(SETTINGS, json.dumps({**changed, "model": "opus"}, indent=2))
    box.run("install-platform", "claude-code", "--no-allow-rules")
    box.run("uninstall-platform")
    assert box.read(SETTINGS) == json.dumps({**mine, "hooks": {"Stop": [THEIRS, THEIRS]}, "model": "opus"}, indent=2)


def test_a_settings_file_broken_since_stops_the_uninstall_whole(box):
    box.run("install-platform", "cursor", "claude-code")
    box.write(SETTINGS, box.read(SETTINGS) + "}")
    before = disk(box)
    assert "invalid JSON" in box.run("uninstall-platform", code=1).stderr
    assert disk(box) == before


def test_edited_files_and_hooks_are_kept_and_reported_until_replaced(box):
    box.run("install-platform", "claude-code")
    box.write(SKILL, "mine")
    box.write(SETTINGS, box.read(SETTINGS).replace('"timeout": 30', '"timeout": 99', 1))
    said = box.run("install-platform", "claude-code").stdout
    assert f"Kept your edit of {SKILL}" in said
    assert "Kept your edit of Parley's Stop hook" in said
    assert [group["hooks"][0]["timeout"] for group in settings(box)["hooks"]["Stop"]] == [99]

    box.run("install-platform", "claude-code", "--replace")
    assert [group["hooks"][0]["timeout"] for group in settings(box)["hooks"]["Stop"]] == [30]
    assert [path.read_text() for path in box.path("~/.parley/backups").glob("*/SKILL.md")] == ["mine"]

    box.write(SKILL, "mine again")
    assert f"Kept {SKILL}" in box.run("uninstall-platform").stdout
    assert box.read(SKILL) == "mine again"


def test_earlier_tools_are_reported_replaced_on_request_and_brought_back(box):
    old = {"hooks": [{"type": "command", "command": "python3 /x/.discuss-for-specs/hooks/stop/check_precipitation.py"}]}
    box.write(SETTINGS, json.dumps({"hooks": {"Stop": [old, THEIRS]}, "enabledPlugins": {"cpm@market": True}}))
    box.write(SKILL, "the earlier skill")
    box.path("~/.claude/commands").mkdir()
    box.path("~/.claude/commands/handover.md").symlink_to(box.write("~/setup/handover.md", "the earlier command"))
    before = disk(box)

    said = box.run("install-platform", "claude-code").stdout
    assert "hooks of discuss-for-specs; install with --replace" in said
    assert "hooks of CPM" in said
    assert os.listdir(box.path(SKILL).parent) == ["SKILL.md"]
    assert old in settings(box)["hooks"]["Stop"]

    box.run("install-platform", "claude-code", "--replace")
    assert settings(box)["hooks"]["Stop"][0] == THEIRS
    assert settings(box)["enabledPlugins"] == {"cpm@market": False}
    assert "record-decision" in box.read(SKILL)
    assert box.read("~/setup/handover.md") == "the earlier command"

    box.run("uninstall-platform")
    assert disk(box) == before


def test_uninstalling_one_host_leaves_the_others_and_the_users_data(box):
    data = [box.write(name, "# mine\n") for name in ("~/.parley/config.yaml", "~/.parley/logs/a", ".discuss/a/b.md")]
    box.run("install-platform", "claude-code", "cursor")
    assert "Codex CLI: not installed" in box.run("uninstall-platform", "codex").stdout
    box.run("uninstall-platform", "cursor")
    assert not box.path("~/.cursor").exists()
    assert "hooks fired: stop" in box.run("doctor").stdout
    box.call(box.path("~/.parley/bin/parley"), "uninstall-platform", "claude-code")
    assert sorted(os.listdir(box.path("~/.parley"))) == ["config.yaml", "logs"]
    assert all(path.read_text() == "# mine\n" for path in data)


def test_skill_folders_linked_to_each_other_stay_until_their_last_host_goes(box):
    for host in ("claude", "roo"):
        box.path(f"~/.{host}").mkdir()
        box.path("~/shared").mkdir(exist_ok=True)
        box.path(f"~/.{host}/skills").symlink_to(box.path("~/shared"))
    box.run("install-platform", "claude-code", "roo")
    box.run("uninstall-platform", "roo")
    assert box.path(SKILL).exists()
    box.run("uninstall-platform")
    assert os.listdir(box.path("~/shared")) == []


def test_choices_are_remembered_and_withdrawing_one_leaves_no_orphans(box):
    box.run("install-platform", "claude-code", "--agents", "--no-allow-rules")
    box.run("install-platform", "claude-code")
    assert len(os.listdir(box.path("~/.claude/agents"))) == len(list(ROOT.glob("agents/*.md")))
    assert "permissions" not in settings(box)
    assert "allow rules" in box.run("install-platform", "claude-code", "--no-agents", "--allow-rules").stdout
    assert not box.path("~/.claude/agents").exists()


def test_only_bookkeeping_scripts_get_allow_rules(box):
    box.run("install-platform", "claude-code")
    approved = {rule.split()[1] for rule in settings(box)["permissions"]["allow"] if rule.startswith("Bash(")}
    assert approved == {script["name"] for script in box.json("list-scripts") if script["bookkeeping"]}
    assert not approved & {"*", "install-platform", "uninstall-platform", "doctor", "run-agent", "export-trace"}


def test_an_upgrade_follows_the_checkout_and_outlives_it(box, checkout):
    box.call(checkout / "bin/parley", "install-platform", "codex")
    hooks = box.read("~/.codex/hooks.json")
    box.write("~/.parley/app/commands/note.md", "put in the wrong place")
    shutil.rmtree(checkout / "skills/why")
    (checkout / "skills/fresh").mkdir()
    (checkout / "skills/fresh/SKILL.md").write_text("---\nname: fresh\ndescription: New\n---\nText\n")

    assert "Saved your changes" in box.call(checkout / "bin/parley", "install-platform").stdout
    assert list(box.path("~/.parley/backups").glob("*/app/commands/note.md"))
    assert box.path("~/.codex/skills/fresh/SKILL.md").exists()
    assert not box.path("~/.codex/skills/why").exists()
    assert box.read("~/.codex/hooks.json") == hooks  # Any change would void the user's approval.

    shutil.rmtree(checkout)
    (box.tools / "python3").unlink()
    assert "hooks fired: stop" in box.call(box.path("~/.parley/bin/parley"), "doctor", code=None).stdout


@pytest.mark.parametrize(
    ("host", "variable", "below"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ""),
        ("gemini", "GEMINI_CLI_HOME", ".gemini"),
        ("codex", "CODEX_HOME", ""),
        ("opencode", "XDG_CONFIG_HOME", "opencode"),
        ("kilocode", "XDG_CONFIG_HOME", "kilo"),
        ("cline", "CLINE_DIR", ""),
        ("copilot", "COPILOT_HOME", ""),
    ],
)
def test_a_hosts_home_variable_is_honoured(box, host, variable, below):
    moved = box.folder / "other place"
    box.run("install-platform", host, env={variable: moved})
    assert (moved / below / "skills/discuss-for-specs/SKILL.md").exists()
    assert not box.path(f"~/{HOSTS[host].homes[0]}").exists()
    box.run("uninstall-platform", host)
    assert not moved.exists()


def test_two_homes_of_one_host_are_installed_side_by_side(box):
    work = {"CLAUDE_CONFIG_DIR": box.path("~/work")}
    box.run("install-platform", "claude-code")
    box.run("install-platform", "claude-code", env=work)
    box.run("uninstall-platform", "claude-code", env=work)
    assert box.path(SKILL).exists()
    assert not box.path("~/work").exists()


def test_a_project_install_is_portable_and_a_teammate_can_undo_it(box):
    box.write("~/.parley/commands/private.md", "Personal")
    box.write(".parley/commands/shared.md", "For the team")
    box.commit()
    box.run("install-platform", "all", "--agents", "--target", box.project)
    assert sorted(os.listdir(box.home)) == [".local", ".parley", "project"]
    assert box.path(".claude/commands/shared.md").exists()
    assert not box.path(".claude/commands/private.md").exists()
    box.commit()
    box.git("grep", "-F", str(box.folder), code=1)

    box.git("clone", "-q", ".", box.folder / "clone")
    (box.folder / "teammate").mkdir()
    box.run("uninstall-platform", "--target", box.folder / "clone", env={"HOME": box.folder / "teammate"})
    assert sorted(os.listdir(box.folder / "clone")) == [".git", ".parley"]
    assert os.listdir(box.folder / "clone/.parley") == ["commands"]


def test_the_code_stays_while_a_project_needs_it(box):
    before = disk(box)
    box.run("install-platform", "cursor", "--target", ".")
    box.run("install-platform", "roo")
    assert "The code stays for ~/project" in box.run("uninstall-platform").stdout
    box.run("uninstall-platform", "--target", ".")
    assert disk(box) == before


def test_a_project_cannot_lead_the_installer_outside_itself(box):
    outside = box.write("~/outside/file", "")
    box.path(".cursor").symlink_to(outside.parent)
    assert "leads outside" in box.run("install-platform", "cursor", "--target", ".", code=1).stderr
    box.write(".parley/installs/roo.json", json.dumps({".roo": {"files": {"../outside/file": "e3b0c44298fc1c14"}}}))
    assert "leads outside" in box.run("uninstall-platform", "--target", ".", code=1).stderr
    box.write(".parley/installs/roo.json", json.dumps({".roo": {"files": {"README.md": "0"}}}))
    assert "outside .roo" in box.run("uninstall-platform", "--target", ".", code=1).stderr
    box.write(".parley/installs/roo.json", '{".roo": {"files": 3}}')
    assert "not an install receipt" in box.run("uninstall-platform", "--target", ".", code=1).stderr
    assert os.listdir(outside.parent) == ["file"]


def test_an_uninstall_works_after_parleys_own_folder_was_deleted(box):
    box.write(SETTINGS, '{\n  "model": "opus"\n}\n')
    box.run("install-platform", "claude-code", "opencode")
    shutil.rmtree(box.path("~/.parley"))
    box.run("uninstall-platform")
    assert os.listdir(box.path("~/.claude")) == ["settings.json"]
    assert os.listdir(box.path("~/.config/opencode")) == []
    assert "parley" not in box.read(SETTINGS)
    assert "hooks" not in settings(box)


def test_an_install_takes_over_the_entries_of_one_whose_receipt_was_lost(box):
    box.write(SETTINGS, '{\n  "model": "opus"\n}\n')
    box.run("install-platform", "claude-code")
    shutil.rmtree(box.path("~/.parley"))
    box.run("install-platform", "claude-code")
    box.run("uninstall-platform")
    assert box.read(SETTINGS) == '{\n  "model": "opus"\n}\n'


def test_a_host_that_was_never_set_up_keeps_the_users_own_copy_of_a_skill(box):
    for folder in (".parley", ".claude"):
        box.write(f"~/{folder}/skills/mine/SKILL.md", "---\nname: mine\ndescription: Mine\n---\n")
    box.run("install-platform", "cursor")
    box.run("uninstall-platform")
    assert box.path("~/.claude/skills/mine/SKILL.md").exists()


def test_installing_beside_the_plugin_is_pointed_out(box):
    box.write(SETTINGS, '{"enabledPlugins": {"parley@parley": true}}')
    assert "listed twice" in box.run("install-platform").stdout


def test_overlapping_installs_all_take_effect(box):
    children = [box.start(ROOT / "bin/parley", "install-platform", host) for host in ("cursor", "cursor", "gemini")]
    assert [child.communicate()[1] for child in children] == ["", "", ""]
    assert len(settings(box, "~/.cursor/hooks.json")["hooks"]["stop"]) == 1
    assert [host["name"] for host in box.json("list-platforms") if host["installed"]] == ["cursor", "gemini"]


@pytest.mark.parametrize("changed_since", [False, True])
def test_a_settings_file_linked_into_two_homes_serves_each_until_the_last_goes(box, changed_since):
    original, work = '{\n  "model": "opus"\n}\n', {"CLAUDE_CONFIG_DIR": box.path("~/work")}
    box.path("~/work").mkdir()
    box.path("~/work/settings.json").symlink_to(box.write(SETTINGS, original))
    box.run("install-platform", "claude-code")
    alone = box.read(SETTINGS)
    box.run("install-platform", "claude-code", env=work)
    box.run("uninstall-platform", "claude-code", env=work)
    assert box.read(SETTINGS) == alone

    box.run("install-platform", "claude-code", env=work)
    if changed_since:
        box.write(SETTINGS, box.read(SETTINGS).replace("opus", "haiku"))
    box.run("uninstall-platform")
    assert box.read(SETTINGS) == (original.replace("opus", "haiku") if changed_since else original)


def test_hooks_that_were_switched_off_are_not_lost_when_the_file_cannot_be_restored(box):
    original = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "x/stop/check_precipitation.py"}]}]}})
    box.write(SETTINGS, original)
    box.run("install-platform", "claude-code", "--replace")
    box.write(SETTINGS, box.read(SETTINGS) + "\n")
    assert "Saved the earlier text" in box.run("uninstall-platform").stdout
    assert [path.read_text() for path in box.path("~/.parley/backups").glob("*/settings.json")] == [original]


def test_withdrawn_rules_leave_no_empty_list(box):
    box.run("install-platform", "claude-code")
    box.run("install-platform", "claude-code", "--no-allow-rules")
    assert list(settings(box)) == ["hooks"]


def test_no_rule_opens_a_file_that_may_hold_keys(box):
    box.write(SETTINGS, '{"env": {"API_KEY": "dummy"}}')
    box.run("install-platform", "claude-code")
    readable = [box.path(rule[5:-4]) for rule in settings(box)["permissions"]["allow"] if rule.startswith("Read(")]
    assert box.path("~/.parley/app") in readable
    for private in (box.path("~/.parley/config.yaml"), next(box.path("~/.parley/backups").iterdir())):
        assert not any(map(private.is_relative_to, readable))


def test_an_upgrade_beside_the_plugin_adds_only_rules_and_takes_nothing_from_other_hosts(box):
    box.run("install-platform", "cursor")
    box.run("install-platform", "--only", "rules", code=2)
    box.run("install-platform", "claude-code", "--only", "rules")
    before = disk(box)
    box.run("install-platform")
    assert disk(box) == before


@pytest.mark.parametrize("name", [SETTINGS, "~/.claude/skills", "~/.codex/skills"])
def test_a_link_that_leads_to_itself_is_refused(box, name):
    box.path(name).parent.mkdir()
    box.path(name).symlink_to(box.path(name))
    assert name[1:] in box.run("install-platform", code=1).stderr


@pytest.mark.parametrize("values", [{"rules_only": None}, {"folders": "docs"}, {"files": {".roo/\ud800": "0"}}])
def test_a_damaged_receipt_is_named(box, values):
    box.write(".parley/installs/roo.json", json.dumps({".roo": values}))
    assert "roo.json: it is not an install receipt" in box.run("doctor", code=1).stdout


def test_a_project_cannot_lead_the_installer_into_gits_own_folder(box):
    box.path(".roo").symlink_to(".git")
    assert "leads outside" in box.run("install-platform", "roo", "--target", ".", code=1).stderr


def test_an_alias_points_to_the_files_of_the_skill_that_it_holds(box):
    box.write("~/.parley/skills/spec/SKILL.md", "---\nname: spec\ndescription: Mine\n---\nFill in form.md.\n")
    box.run("install-platform", "claude-code")
    assert "`~/.parley/skills/spec`" in box.read("~/.claude/commands/cpm/spec.md")
    assert "`~/.parley/app/skills/epics`" in box.read("~/.claude/commands/cpm/epics.md")
