"""Each host's allow rules, as seen on the disk."""

import json
import shutil
from fnmatch import fnmatchcase

import pytest

PARLEY = "~/.parley/bin/parley"
CURSOR, WINDSURF = "~/.cursor/cli-config.json", "~/.config/devin/config.json"
OWN_FILES = (
    "~/.copilot/hooks/parley-allow.json",
    "~/.config/opencode/plugins/parley-allow.js",
    "~/.config/kilo/plugins/parley-allow.js",
)
HOSTS = "cursor,windsurf,copilot,opencode,kilocode"
REQUIRED = {"version": 1, "editor": {"vimMode": False}, "permissions": {"allow": [], "deny": []}}


def load(box, name):
    return json.loads(box.read(name))


def rules(box, name):
    return load(box, name)["permissions"]["allow"]


def host_files(box):
    """Everything in HOME but the project and Parley's own folder."""
    tops = [path for path in box.home.iterdir() if path.name not in ("project", ".parley", ".local")]
    return {path: path.is_file() and path.read_bytes() for top in tops for path in (top, *top.rglob("*"))}


def test_windsurfs_prefixes_and_cursors_patterns_fit_the_bookkeeping_scripts_alone(box):
    box.run("install-platform", "cursor,windsurf")
    for script in box.json("list-scripts"):
        for call in (script["name"], f"{script['name']} --json room"):
            on_windsurf = any(f"Exec({PARLEY} {call}".startswith(rule[:-1]) for rule in rules(box, WINDSURF))
            on_cursor = any(fnmatchcase(f"Shell({PARLEY}:{call})", rule) for rule in rules(box, CURSOR))
            assert on_windsurf == on_cursor == script["bookkeeping"], call


def test_a_new_file_has_what_cursors_cli_requires_and_the_editors_list_is_not_made(box):
    said = box.run("install-platform", "cursor").stdout
    assert f"{len(rules(box, CURSOR))} allow rules" in said
    assert load(box, CURSOR) == {**REQUIRED, "permissions": {"allow": rules(box, CURSOR), "deny": []}}
    assert sorted(path.name for path in box.path("~/.cursor").glob("*.json")) == ["cli-config.json", "hooks.json"]
    assert "terminalAllowlist" not in box.read("~/.cursor/hooks.json")


def test_codex_gets_no_rule_since_one_would_lift_its_sandbox(box):
    box.run("install-platform", "codex", "--no-allow-rules")
    without = host_files(box)
    assert "allow rules" not in box.run("install-platform", "codex", "--allow-rules").stdout
    assert host_files(box) == without
    assert sorted(path.name for path in box.path("~/.codex").iterdir()) == ["hooks.json", "skills"]
    assert not {"PreToolUse", "PermissionRequest"} & set(load(box, "~/.codex/hooks.json")["hooks"])


def test_the_switch_takes_away_all_that_it_added(box):
    box.run("install-platform", HOSTS, "--no-allow-rules")
    without = host_files(box)
    assert not any(box.path(name).exists() for name in (CURSOR, *OWN_FILES))
    box.run("install-platform", HOSTS, "--allow-rules")
    assert all(box.path(name).exists() for name in (CURSOR, *OWN_FILES))
    box.run("install-platform", HOSTS, "--no-allow-rules")
    assert host_files(box) == without


@pytest.mark.parametrize("changed_since", [False, True])
@pytest.mark.parametrize(("host", "name"), [("cursor", CURSOR), ("windsurf", WINDSURF)])
@pytest.mark.parametrize("own", [{}, {"permissions": {"allow": ["Shell(ls)"], "deny": ["Shell(rm)"]}}])
def test_the_users_own_settings_outlast_an_install(box, host, name, own, changed_since):
    original = json.dumps({"version": 1, "model": "first", **own}, indent="\t")
    box.write(name, original)
    box.run("install-platform", host)
    assert len(rules(box, name)) > 20
    if changed_since:
        box.write(name, box.read(name).replace("first", "second"))
    assert box.run("install-platform", host).stdout.count("up to date") == 2
    box.run("uninstall-platform")
    assert box.read(name) == (original.replace("first", "second") if changed_since else original)
    assert not box.path("~/.parley").exists()


@pytest.mark.parametrize("added", [{}, {"model": "mine"}, {"permissions": {"allow": ["Shell(ls)"], "deny": []}}])
def test_a_file_that_parley_made_and_cursor_rewrote_stays_only_for_what_is_new(box, added):
    box.run("install-platform", "cursor")
    rewritten = {**REQUIRED, **added}
    allowed = rules(box, CURSOR) + rewritten["permissions"]["allow"]
    box.write(CURSOR, json.dumps({**rewritten, "permissions": {"allow": allowed, "deny": []}}))
    box.run("uninstall-platform")
    assert load(box, CURSOR) == rewritten if added else not box.path("~/.cursor").exists()


@pytest.mark.parametrize("content", ["{/* mine */}", "[]", "{", '{"permissions": {"allow": "all"}}'])
def test_a_file_that_cursor_cannot_use_is_refused_unless_no_rules_are_wanted(box, content):
    box.write(CURSOR, content)
    before = host_files(box)
    assert "cli-config.json" in box.run("install-platform", "cursor", code=1).stderr
    assert host_files(box) == before
    box.run("install-platform", "cursor", "--no-allow-rules")
    box.run("uninstall-platform")
    assert host_files(box) == before


def test_cursors_file_is_followed_where_a_variable_moves_it(box):
    moved = box.folder / "other place"
    box.run("install-platform", "cursor", env={"CURSOR_CONFIG_DIR": moved, "XDG_CONFIG_HOME": box.path("~/xdg")})
    assert rules(box, moved / "cli-config.json")
    assert not box.path(CURSOR).exists()
    box.run("install-platform", "cursor")
    assert rules(box, CURSOR) == rules(box, moved / "cli-config.json")
    box.run("uninstall-platform")
    assert not moved.exists()
    assert host_files(box) == {}


@pytest.mark.parametrize("installed_again", [False, True])
def test_the_rules_go_even_after_their_receipt_was_lost(box, installed_again):
    original = json.dumps({**REQUIRED, "permissions": {"allow": ["Shell(ls)"], "deny": []}}, indent=2)
    box.write(CURSOR, original)
    box.run("install-platform", HOSTS)
    shutil.rmtree(box.path("~/.parley"))
    if installed_again:
        box.run("install-platform", HOSTS)
    box.run("uninstall-platform")
    assert box.read(CURSOR) == original
    assert "parley" not in box.read(WINDSURF)
    assert not any(box.path(name).exists() for name in OWN_FILES)


def test_an_install_from_before_these_hosts_had_rules_gains_them_and_still_goes_whole(box):
    box.write(WINDSURF, '{"theme_mode": "dark"}')
    before = host_files(box)
    box.run("install-platform", HOSTS, "--no-allow-rules")
    for receipt in box.path("~/.parley/state/installs").iterdir():
        assert "rule_files" not in receipt.read_text()
        receipt.write_text(receipt.read_text().replace('"allow_rules": false', '"allow_rules": true'))
    assert "Kept" not in box.run("install-platform").stdout
    assert all(".parley/" in box.read(name) for name in (CURSOR, WINDSURF, *OWN_FILES))
    box.run("uninstall-platform")
    assert host_files(box) == before


def test_an_upgrade_drops_the_rule_of_a_script_that_is_no_longer_approved(box):
    box.run("install-platform", "cursor")
    wanted = rules(box, CURSOR)
    for name in (CURSOR, "~/.parley/state/installs/cursor.json"):
        box.write(name, box.read(name).replace("parley:room", "parley:gone"))
    assert "cli-config.json" in box.run("doctor", code=1).stdout
    box.run("install-platform")
    assert sorted(rules(box, CURSOR)) == sorted(wanted)


def test_a_project_gets_no_rules_for_cursor_or_windsurf_and_its_receipt_can_name_none(box):
    box.run("install-platform", "cursor,windsurf", "--target", ".")
    assert not any("permissions" in path.read_text() for path in box.project.glob(".*/*.json"))
    assert host_files(box) == {}
    box.write(".parley/installs/cursor.json", json.dumps({".cursor": {"rule_files": {"../mine.json": {}}}}))
    assert "outside .cursor" in box.run("uninstall-platform", "--target", ".", code=1).stderr
