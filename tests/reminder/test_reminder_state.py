"""The snapshot under hand edits, damage, races and awkward machines."""

import json
import shutil
import time

import pytest

from sandbox import ROOT
from talk import Talk, spoken

SNAPSHOT = ".discuss/.snapshot.yaml"


@pytest.fixture
def talk(box):
    return Talk(box)


def start_hook(box):
    child = box.start(ROOT / "hooks/stop", "claude-code", start_new_session=True)
    child.stdin.write(json.dumps({"cwd": str(box.project)}))
    child.stdin.close()
    child.stdin = None
    return child


def test_the_snapshot_has_the_documented_fields(talk, box):
    document = box.path(talk.record().stdout.splitlines()[0])
    box.hook("stop")
    assert talk.snapshot() == {
        "version": 1,
        "config": {"stale_threshold": 3},
        "discussions": {
            talk.key: {
                "outline": {"mtime": pytest.approx(talk.outline.stat().st_mtime, abs=1e-3), "change_count": 0},
                "decisions": [{"name": document.name, "mtime": pytest.approx(document.stat().st_mtime, abs=1e-3)}],
                "notes": [],
            }
        },
    }


def test_counts_in_an_earlier_tools_snapshot_carry_on(talk, box):
    entry = f"  {talk.key}:\n    outline:\n      mtime: {talk.outline.stat().st_mtime}\n      change_count: 2\n"
    box.write(
        SNAPSHOT, f"version: 1\nconfig:\n  stale_threshold: 3\ndiscussions:\n{entry}    decisions: []\n    notes: []\n"
    )
    assert box.hook("stop") is None
    assert "in 3 turns" in spoken(talk.turns(1)[0])


def test_overlapping_runs_count_each_edit_once(talk, box):
    talk.set_threshold(2)
    for round_number in range(1, 5):
        talk.edit()
        outputs = [child.communicate()[0] for child in [start_hook(box) for _ in range(4)]]
        assert sum(map(bool, outputs)) == (round_number >= 2)
        assert talk.count() == round_number
    assert talk.snapshot()["config"]["stale_threshold"] == 2


@pytest.mark.parametrize("survived_renames", range(5))
def test_a_kill_at_any_write_loses_nothing(talk, box, survived_renames):
    talk.set_threshold(10)
    talk.turns(2)
    talk.edit()
    dying = (
        "import os, runpy, sys\n"
        f"left, replace = [{survived_renames}], os.replace\n"
        "def counted(*paths):\n"
        "    left[0] -= 1\n"
        "    return os.kill(os.getpid(), 9) if left[0] < 0 else replace(*paths)\n"
        "os.replace = counted\n"
        f"sys.path.insert(0, {str(ROOT / 'bin')!r})\n"
        f"runpy.run_path({str(ROOT / 'bin/check-precipitation')!r}, run_name='__main__')\n"
    )
    box.call("python3", "-c", dying, "--hook", "stop", "claude-code", code=-9)
    assert talk.count() in (2, 3)
    box.hook("stop")
    assert talk.count() == 3
    assert talk.snapshot()["config"]["stale_threshold"] == 10


@pytest.mark.parametrize("damage", ["<<<<<<< HEAD\na: [\n=======\n", "- a list\n", "", "discussions: 7\n", "\0\0\0x"])
def test_a_damaged_snapshot_is_set_aside(talk, box, damage):
    talk.set_threshold(10)
    talk.turns(2)
    box.write(SNAPSHOT, damage)
    talk.turns(1)
    assert [path.read_text() for path in box.path(".discuss").glob(".snapshot.yaml.damaged-*")] == [damage]
    assert (talk.count(), talk.snapshot()["config"]["stale_threshold"]) == (3, 10)
    assert "damaged snapshot is kept" in box.log()


@pytest.mark.parametrize(("text", "first"), [('"2"', 2), ("5  # we talk a lot", 5), ("0", None), ("soon", 3)])
def test_a_threshold_edited_by_hand(talk, box, text, first):
    talk.set_threshold(text)
    spoke = [number for number, answer in enumerate(talk.turns(5), 1) if answer]
    assert next(iter(spoke), None) == first
    assert f"stale_threshold: {text}\n" in box.read(SNAPSHOT)
    assert ("stale_threshold is 'soon'" in box.log()) == (text == "soon")


def test_zero_also_silences_confirmed_items(talk, box):
    box.write(".parley.yaml", "stale_threshold: 0\n")
    talk.confirm("Use an outbox")
    assert box.hook("stop") is None


@pytest.mark.parametrize("tracked", [None, SNAPSHOT, ".discuss/.gitignore"])
def test_its_state_does_not_dirty_git(talk, box, tracked):
    if tracked:
        box.write(tracked, "version: 1\ndiscussions: {}\n" if tracked == SNAPSHOT else "*.bak\n")
    box.commit()
    assert box.hook("stop") is None
    assert box.git("status", "--porcelain") == ""
    assert "in 3 turns" in spoken(talk.turns(3)[-1])
    assert box.git("status", "--porcelain") == f" M {talk.folder}/outline.md\n"


@pytest.mark.parametrize("link", [".discuss", ".discuss/.state", SNAPSHOT])
def test_links_in_a_clone_lead_nowhere(talk, box, link):
    outside = box.path("~/outside")
    shutil.copytree(box.path(".discuss"), outside)
    box.write("~/outside/private", "keep\n")
    shutil.rmtree(box.path(link), ignore_errors=True)
    box.path(link).symlink_to(outside / "private" if link == SNAPSHOT else outside)
    before = {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()}
    box.hook("stop")
    assert {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()} == before
    assert "leads outside" in box.log()


def test_an_unreadable_outline_does_not_silence_the_others(talk, box):
    box.write(".discuss/2025-01-01/bad/outline.md", b"# caf\xe9\n")
    talk.confirm("Use an outbox")
    assert "Use an outbox" in spoken(box.hook("stop"))
    assert "bad/outline.md:1: the encoding" in box.log()


def test_python_starts_only_when_a_file_changed(talk, box):
    talk.turns(1)
    time.sleep(0.02)  # File times tick coarsely, and the stamp must be the newer one.
    box.hook("stop")
    box.fake("python3", 'touch "$HOME/started"')
    box.hook("stop")
    assert not box.path("~/started").exists()
    talk.turns(1)
    assert box.path("~/started").exists()


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ('"count":2', '"count":"2"'),
        ('"documents":{}', '"documents":{"a":1}'),
        ('"named":[]', '"named":0'),
        ("{", '{"round_at":"x",'),
    ],
)
def test_a_damaged_side_file_is_rebuilt_from_the_snapshot(talk, box, good, bad):
    talk.turns(2)
    side = box.read(".discuss/.state/seen.json")
    assert good in side
    box.write(".discuss/.state/seen.json", side.replace(good, bad, 1))
    assert "in 3 turns" in spoken(talk.turns(1)[0])


def test_a_snapshot_that_a_checkout_brings_is_not_rewritten(talk, box):
    talk.turns(1)
    talk.set_threshold(9)
    box.git("add", "-f", SNAPSHOT)
    box.commit()
    talk.turns(1, transcript_path=talk.transcript("Edit", file_path=str(talk.outline)))
    assert box.git("status", "--porcelain") == f" M {talk.folder}/outline.md\n"
