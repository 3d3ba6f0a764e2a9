"""A program written against the released version keeps working. Additions are fine."""

import json
import re
import shlex

import pytest
import released

from sandbox import ROOT

INTERFACE = released.load("interface")


def test_every_script_flag_and_make_target_is_still_there(box):
    today = released.flags(box, ROOT)
    lost = [(name, flag) for name, flags in INTERFACE["flags"].items() for flag in flags if flag not in today[name]]
    assert lost == []
    assert set(INTERFACE["make"]) <= set(re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text()))


def test_every_script_that_takes_json_has_its_fields_saved():
    saved = {call["command"].split()[0] for group in INTERFACE["json"].values() for call in group["calls"]}
    assert saved == {name for name, flags in INTERFACE["flags"].items() if "--json" in flags}


@pytest.mark.parametrize("group", INTERFACE["json"])
def test_every_json_field_is_still_there_with_its_type(box, group):
    saved = INTERFACE["json"][group]
    released.prepare(box, saved["files"], released.load("contents")["answers"])
    lost = {}
    for call in saved["calls"]:
        done = box.run(*shlex.split(call["command"]), "--json", code=None)
        assert done.stdout, f"{call['command']}: {done.stderr}"
        if missing := set(call["fields"]) - released.fields(json.loads(done.stdout)):
            lost[call["command"]] = sorted(missing)
    assert lost == {}


def test_the_hook_lines_in_hosts_settings_still_work(box):
    released.restore(box)
    box.path("~/.parley/app").symlink_to(ROOT)
    payload = json.dumps({"session_id": "talking", "cwd": str(box.project), "source": "startup", "trigger": "manual"})
    for line in INTERFACE["hooks"]:
        event = re.search(r"app/hooks/([a-z-]+)", line)[1]
        assert (ROOT / "hooks" / event).exists(), line
        done = box.call("sh", "-c", line, stdin=payload)
        assert done.stderr == "", line
        if event == "session-start":
            waiting = "" if done.stdout else box.run("deliver-notes", "--session", "talking").stdout
            assert "Cache at the edge" in done.stdout + waiting, line
    assert "| ERROR" not in box.log()
