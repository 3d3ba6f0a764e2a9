"""What a person at a terminal gets: the list of scripts, completion, plain text, and a word about an old Python."""

import shutil

import pytest

from sandbox import ROOT

HOSTILE = "a \x1b]0;TITLE\x07 \x9d \x7f b"


def test_help_lists_every_script_once_with_the_daily_ones_first(box):
    listing = box.run("--help").stdout
    names = box.run("list-scripts", "--names").stdout.split()
    daily, plumbing = listing.split("Called by hooks and prompts")
    listed = [line.split()[0] for line in daily.splitlines() if line.startswith("  ")]
    assert listed[:2] == ["record-decision", "find-decisions"]
    assert sorted(listed + plumbing.partition("Next:")[0].replace(",", "").split()) == names


def test_control_characters_are_shown_and_json_keeps_them(box):
    box.run("task-board", "add", "Job", "--description", HOSTILE)
    assert box.json("task-board", "list")[0]["description"] == HOSTILE
    box.run("new-discussion", HOSTILE)
    printed = [
        box.run("task-board", "list", "--json").stdout,
        box.run("task-board", "claim").stdout,
        box.run("list-discussions").stdout,
        box.run("check-decisions", HOSTILE, code=1).stderr,
    ]
    assert "TITLE" in printed[1]
    assert not set("".join(printed)) & set("\x1b\x07\x9d\x7f")


def shell(box, name):
    if not (found := shutil.which(name)):
        pytest.skip(f"{name} is not installed")
    (box.tools / "parley").symlink_to(ROOT / "bin/parley")
    return found


def test_zsh_completion_loads_without_compinit(box):
    script = 'eval "$(parley list-scripts --completion zsh)"; print $_comps[parley]'
    done = box.call(shell(box, "zsh"), "-fc", script)
    assert "_parley" in done.stdout and done.stderr == ""


def test_fish_completes_scripts_and_flags(box):
    script = "parley list-scripts --completion fish | source; complete -C'parley find-d'; complete -C'parley room --js'"
    assert box.call(shell(box, "fish"), "--no-config", "-c", script).stdout.split() == ["find-decisions", "--json"]


def test_an_old_python_gets_one_line(box):
    box.run("install-platform", "cursor")
    box.write("~/.parley/app/lib/python-path", "/gone/python3\n")
    box.fake("python3", "exit 1")
    (line,) = box.call(box.path("~/.parley/bin/parley"), "doctor", code=1).stderr.splitlines()
    assert "Python 3.9 or newer" in line
