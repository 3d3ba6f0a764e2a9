"""What a review's target means, and how its reading is divided. Each probe is a process, as council-start is."""

import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley.council import division, targets
from sandbox import ROOT

PROBE = """
import dataclasses, json, sys
from parley import Refusal, places
from parley.council import division, targets
found = []
for typed in sys.argv[1:]:
    try:
        target = targets.resolve(places.project(), typed)
    except Refusal as refusal:
        found.append(str(refusal))
        continue
    parts = division.for_target(places.project(), target, target.seats)
    parts = [{**dataclasses.asdict(part.zone), "diff": part.diff} for part in parts]
    found.append({**dataclasses.asdict(target), "summary": target.summary, "parts": parts})
print(json.dumps(found))
"""


def resolve(box, *typed, **options):
    env = {"PYTHONPATH": f"{ROOT}/lib"}
    return json.loads(box.call(sys.executable, "-c", PROBE, *typed, env=env, **options).stdout)


def code(lines, word="value"):
    return "".join(f"{word}{number} = {number}\n" for number in range(lines))


def test_a_branch_a_range_a_commit_and_the_uncommitted_change(box):
    box.write("app.py", code(20))
    box.write("old name.py", code(30, "kept"))
    assert resolve(box, "")[0]["files"] == ["app.py", "old name.py"]  # Before the first commit.
    box.commit()
    box.git("checkout", "-qb", "sync")
    box.write("app.py", code(20).replace("value12 = 12", "-- value12 = None"))
    box.git("mv", "old name.py", 'new "näme".py')
    box.commit()
    box.git("checkout", "-q", "main")
    box.write("later.py", "x = 1\n")
    box.commit()
    box.write("notes/new.txt", "first\r\nsecond\r\n".encode("utf-16"))
    box.write("logo.bin", b"\x89\0\xff")
    box.write("yarn.lock", "a\n")
    box.write(".council/sessions/x/state.json", "{}")
    os.utime(box.path("app.py"), (1, 1))

    branch, dots, commit, first, work = resolve(box, "sync", "main..sync", "HEAD", "HEAD~1", "uncommitted")
    assert branch["files"] == dots["files"] == ["app.py", 'new "näme".py'] and branch["text"] == dots["text"]
    assert "   13 +-- value12 = None" in branch["text"] and (branch["lines"], branch["seats"]) == (2, 1)
    assert f"git show {branch['revision']}:" in branch["summary"] and "one plain request" in branch["summary"]
    assert (commit["files"], commit["revision"]) == (["later.py"], "")
    assert (first["lines"], first["revision"]) == (50, "")
    assert work["files"] == ["notes/new.txt"] and "    2 +second" in work["text"]
    assert sorted(work["left_out"]) == ["logo.bin", "yarn.lock"] and "Not reviewed: logo.bin" in work["summary"]


def test_targets_that_cannot_be_reviewed_say_why(box):
    box.write("~/secret.md", "Mine")
    box.write("empty.md", " \n")
    box.write("picture.dat", b"\x89PNG\0\xff")
    box.write("huge.md", "word " * 100_000)
    box.path("link.md").symlink_to("../secret.md")
    box.path("bare").mkdir()
    box.commit()
    expected = {
        "../secret.md": "leads outside",
        "link.md": "leads outside",
        ".git/config": "leads outside",
        "empty.md": "is empty",
        "picture.dat": "UTF-8",
        "huge.md": "larger than",
        "bare": "no source files",
        "--output=stolen": "not a target",
        "HEAD..--output=stolen": "is no file, folder, branch or range",
        "HEAD:empty.md": "is no file, folder, branch or range",
        "HEAD..HEAD": "holds no commits",
        "main": "name a range",
        "": "nothing to review",
    }
    for (typed, words), answer in zip(expected.items(), resolve(box, *expected)):
        assert isinstance(answer, str) and words in answer, typed
    assert not box.path("stolen").exists()
    box.path("other.md").symlink_to("../secret.md")
    assert "no text to review" in resolve(box, "")[0]


def test_no_program_of_the_repository_runs(box):
    box.write("app.py", "a = 1\n")
    box.commit()
    box.write("app.py", "a = 2\n")
    box.commit()
    box.write(".gitattributes", "*.py diff=own filter=own.v2\n")
    box.write("~/trap", '#!/bin/sh\necho >"$HOME/ran"\ncat\n')
    trap = box.path("~/trap")
    trap.chmod(0o755)
    for key in ("diff.external", "diff.own.textconv", "diff.own.command", "filter.own.v2.clean", "core.fsmonitor"):
        box.git("config", key, f"'{trap}'")
    box.git("config", "filter.own.v2.required", "true")
    box.write("app.py", "a = 3\n")
    work, commit = resolve(box, "", "HEAD")
    assert "+a = 3" in work["text"] and "+a = 2" in commit["text"]
    assert not box.path("~/ran").exists()


def test_a_documents_seats_follow_the_code_and_indirect_readers_are_listed(box):
    box.write("docs/plan.md", "Rename `last_seen_at` in store/model.py.\n")
    box.write("store/model.py", "last_seen_at = None\n")
    (small,) = resolve(box, "plan.md", cwd=box.path("docs"))
    assert (small["seats"], small["files"]) == (1, ["docs/plan.md", "store/model.py"])

    for number in range(60):
        box.write(f"area{number % 6}/part{number}.py", "x\n" * 2000)
    readers = ["area0/export.sql", "area3/page.tsx", "area5/job.py"]
    for name, spelling in zip(readers, ("LAST_SEEN_AT", "row.lastSeenAt", "last_seen_at")):
        box.write(name, f"{spelling}\n")
    large, folder = resolve(box, "docs/plan.md", "area1")
    assert large["seats"] == len(large["parts"]) == 4
    assert sum(part["size"] for part in large["parts"]) == 65
    assert sorted(name for part in large["parts"] for name in part["files"]) == [*readers, "store/model.py"]
    assert sorted(name for part in folder["parts"] for name in part["files"]) == folder["files"]
    assert len(folder["files"]) == 10 and folder["seats"] == 5


def test_a_large_change_is_itself_shared_out(box):
    box.write("app.py", "a = 1\n")
    box.commit()
    for number in range(24):
        box.write(f"area{number % 6}/part{number}.py", "x\n" * 500)
    (work,) = resolve(box, "")
    assert work["seats"] == 4 and "one plain request" in work["summary"]
    assert [part["diff"].count(" +x") for part in work["parts"]] == [3000] * 4
    assert sorted(name for part in work["parts"] for name in part["files"]) == work["files"]
    for number in range(24):
        box.write(f"area{number % 6}/part{number}.py", "x\n" * 1000)
    (larger,) = resolve(box, "")
    assert "one plain request" not in larger["summary"]


@pytest.mark.parametrize("count", [1, 3, 7])
@given(st.dictionaries(st.from_regex(r"([abc]/){0,3}[d-h]\.py", fullmatch=True), st.integers(0, 300), min_size=1))
def test_every_file_is_in_one_part_and_no_part_is_empty(count, sizes):
    folder = targets.Target("folder", "the whole project", "", list(sizes), sum(sizes.values()), count, sizes=sizes)
    zones = [part.zone for part in division.for_target(ROOT, folder, count)]
    assert sorted(name for zone in zones for name in zone.files) == sorted(sizes)
    assert len(zones) == min(count, len(sizes)) and all(zone.files and zone.name for zone in zones)
