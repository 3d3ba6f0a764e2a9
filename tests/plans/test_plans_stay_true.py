"""Dependencies, changed requirements, and the agreement of a plan with the board."""

import os
import subprocess
from pathlib import Path

import pytest

import fake_host
from fake_host import BUILD, PRD, calls, planned
from parley import processes
from parley.formats import epic, ordering
from parley.plans import dependencies

SPEC = "docs/specifications/01-spec-keys.md"
FIRST = "docs/epics/01-epic-setup.md"
SECOND = "docs/epics/02-epic-login.md"
MUSTS = """# Spec: Keys

## Must Have
1. **Expired error** — an old key gets 401.
2. **Revoked error** — a withdrawn key gets 403.
"""


def story(number, blocked="—", satisfies="", status="Pending", criterion="It works"):
    return (
        f"## Slice {number}\n**Story**: {number}\n**Status**: {status}\n**Blocked by**: {blocked}\n"
        f"**Satisfies**: {satisfies}\n\n**Acceptance Criteria**:\n- {criterion} [unit]\n\n"
    )


def epic_of(title, *stories, blocked="—", source="None"):
    return (
        f"# {title}\n\n**Source spec**: {source}\n**Status**: Pending\n**Blocked by**: {blocked}\n\n{''.join(stories)}"
    )


def findings(box, *paths):
    return [each["message"] for each in box.json("check-document", *paths, code=None) if "epic" in each["path"]]


def statuses(box):
    return [task["status"] for task in box.json("task-board")]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Epic 01", "1.1 1.2"),
        ("epic #1", "1.1 1.2"),
        ("Epic 01: Setup", "1.1 1.2"),
        ("Setup", "1.1 1.2"),
        ("[Epic 01](01-epic-setup.md)", "1.1 1.2"),
        ("`docs/epics/01-epic-setup.md`", "1.1 1.2"),
        ("all of 01-epic-setup first", "1.1 1.2"),
        ("Epics 01 and 03", "1.1 1.2 3.1"),
        ("Epic 01, 03", "1.1 1.2 3.1"),
        ("Epic 03, 1", "3.1 2.1"),
        ("Epic 01 Story 2", "1.2"),
        ("Epic 01, Story 2", "1.2"),
        ("Story 2 of Epic 01", "1.2"),
        ("Story 2 (Epic 01)", "1.2"),
        ("Epic 01 Stories 1-2", "1.1 1.2"),
        ("Story 1, Epic 03", "2.1 3.1"),
        ("Story 1: Setup", "2.1"),
        ("Epic 02 Story 1", "2.1"),
        ("\n- Story 1\n- Epic 03\n", "2.1 3.1"),
        ("Story 1 | **Size**: 3", "2.1"),
        ("Epic 09", ""),
        ("Story 1 of Epic 09", ""),
        ("the vendor's key", ""),
    ],
)
def test_every_form_of_a_dependency_is_resolved(written, meant):
    epics = {
        Path(FIRST): epic.parse(epic_of("Setup", story(1), story(2))),
        Path(SECOND): epic.parse(epic_of("Login", story(1), story(2, written))),
        Path("docs/epics/03-epic-more.md"): epic.parse(epic_of("More", story(1))),
    }
    blockers = epics[Path(SECOND)].stories[1].blocked_by
    nodes = [node for blocker in blockers for node in dependencies.resolve(blocker, Path(SECOND), epics)]
    assert [f"{path.name[1]}.{number}" for path, number in nodes] == meant.split()


def test_each_cycle_is_found_once_in_the_order_of_need():
    needs = {"a": "c", "b": "c", "c": "d", "d": "b", "e": "e", "f": "z"}
    assert sorted(ordering.cycles(needs)) == [["b", "c", "d"], ["e"]]


def test_a_build_tells_what_the_check_found_and_refuses_only_dependencies(box):
    box.run("approve-gates", "--gate", "true", "--yes")
    box.write(FIRST, epic_of("Setup", story(1, status="Complete"), story(2)))
    for blocked, refusal in (("Epic 01", "blocked by 01-epic-setup.md"), ("Epic 09", "fits no"), ("02", "circular")):
        box.write(SECOND, epic_of("Login", story(1), blocked=blocked))
        assert refusal in box.run("ralf", "start", SECOND, code=1).stderr
    assert "circular" in box.run("team-run", SECOND, code=1).stderr
    box.write(SECOND, epic_of("Login", story(1, "Epic 01 Story 1, the vendor's key")).replace(" [unit]", ""))
    told, _, brief = box.run("ralf", "start", SECOND).stdout.partition("stories done")
    assert "no test tag" in told and "vendor's key" in told and "Slice 1" in brief


def test_a_name_under_satisfies_must_fit_its_number(box):
    box.write(SPEC, MUSTS)
    fitting = ("1 (Expired error), 2 (revoked)", "2 (withdrawn keys); NFR1 (Latency)", "1 (partial)")
    wrong = ("1 (Revoked error)", "2 (Unknown error)", "7 (Audit)", "2: Expired error")
    stories = [story(number, satisfies=each) for number, each in enumerate(fitting + wrong, 1)]
    box.write(FIRST, epic_of("Setup", *stories, source=SPEC))
    assert [each.partition(";")[0] for each in findings(box, FIRST)] == [
        "story 4 satisfies 1 (Revoked error), but 'Revoked error' is must-have 2",
        "story 5 satisfies 2 (Unknown error), but must-have 2 is 'Revoked error'",
        "story 6 satisfies 7 (Audit), but the spec has no must-have 7",
        "story 7 satisfies 2 (Expired error), but 'Expired error' is must-have 1",
    ]


def test_a_changed_requirement_names_its_stories_and_their_epic_is_updated(box):
    box.write(SPEC, MUSTS)
    box.write(FIRST, epic_of("Setup", story(1, satisfies="1"), story(2, satisfies="2"), source=SPEC))
    box.commit()
    box.write(SPEC, MUSTS.replace("key gets 401", "key\n   gets *401*").replace("403", "410"))
    box.write(FIRST, box.read(FIRST).replace("Pending", "Complete"))
    box.commit()
    (found,) = findings(box, SPEC)
    assert found.startswith("story 2,") and "'Revoked error', changed" in found

    assert box.run("new-document", "epics", "Keys again", "--source", SPEC).stdout.startswith(f"{FIRST}\n")
    assert "story 2," in box.run("track-document", "--finish", code=1).stdout
    box.run("track-document", "--finish", "--unaffected")
    assert findings(box, FIRST) == []

    box.write(SPEC, box.read(SPEC).replace("401", "400"))
    assert [found[:8] for found in findings(box, FIRST)] == ["story 1,"]
    box.write(FIRST, box.read(FIRST).replace("It works", "It gives 400", 1))
    assert box.run("new-document", "epics", "Setup", "--source", SPEC).stdout.startswith(f"{FIRST}\n")
    box.run("track-document", "--finish")
    assert os.listdir(box.path("docs/epics")) == ["01-epic-setup.md"]


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_merge_ticks_the_plan_and_unticking_reopens_the_story(box, how):
    fake_host.install(box, BUILD)
    planned(box)
    [branch] = box.json("team-run", "prd.md")["merge"]
    assert statuses(box) == ["done", "done"] and box.read("prd.md") == PRD
    box.git("merge", "-q", how, "--no-commit", branch)
    box.commit()
    box.run("team-run", "prd.md", "--report")
    ticked = PRD.replace("[ ]", "[x]")
    assert box.read("prd.md") == ticked
    box.write("prd.md", ticked.replace("[x] bye", "[ ] bye"))
    assert statuses(box) == ["done", "pending"]
    if how == "--squash":
        box.write("prd.md", ticked)
        assert statuses(box) == ["done", "done"]
        return
    fake_host.install(box, "Path('bye.txt').write_text('better')")
    [branch] = box.json("team-run", "prd.md")["merge"]
    assert "'bye.txt is good' is unticked" in calls(box)[-1]["prompt"]
    box.git("merge", "-q", branch)
    assert statuses(box) == ["done", "done"] and box.read("prd.md") == ticked


def test_a_merged_epic_is_complete_and_unblocks_the_next(box):
    fake_host.install(box, BUILD)
    box.write(FIRST, epic_of("Setup", story(1, criterion="[ ] It works") + "No test: it is plain text.\n"))
    box.write(SECOND, epic_of("Login", story(1), blocked="Epic 01"))
    planned(box)
    [branch] = box.json("team-run", FIRST)["merge"]
    assert "build and merge that first" in box.run("ralf", "start", SECOND, code=1).stderr
    box.git("merge", "-q", branch)
    assert f"now ticked in {FIRST}" in box.run("ralf", "start", SECOND).stdout
    assert box.read(FIRST).count("**Status**: Complete") == 2 and "[x] It works" in box.read(FIRST)


def test_ralf_builds_an_unticked_story_again_and_another_clone_learns_of_its_work(box):
    planned(box)
    clone = box.home / "clone"
    box.git("clone", "-q", ".", clone)
    box.run("task-board", "import", "prd.md", cwd=clone)
    box.run("ralf", "start", "prd.md")
    box.write("hello.txt", "good")
    box.run("ralf", "check")
    box.git("-C", clone, "pull", "-q")
    assert [task["status"] for task in box.json("task-board", cwd=clone)] == ["done", "pending"]
    box.run("ralf", "stop")
    box.write("prd.md", PRD)
    assert "## US-001" in box.run("ralf", "start", "prd.md").stdout
    box.write("hello.txt", "broken")
    box.run("ralf", "check", code=1)
    assert box.read("prd.md") == PRD


def test_unticking_in_an_epic_takes_back_its_status(box):
    stories = [
        story(1, status="Complete", criterion="[x] A"),
        story(2, status="Complete", criterion="[ ] Never ticked"),
    ]
    box.write(FIRST, epic_of("Setup", *stories))
    box.run("task-board", "import", FIRST)
    box.write(FIRST, box.read(FIRST).replace("[x]", "[ ]"))
    assert statuses(box) == ["pending", "done"]
    assert [each.status for each in epic.parse(box.read(FIRST)).stories] == ["In Progress", "Complete"]


def test_an_old_git_is_named(box):
    box.write("prd.md", PRD)
    box.fake("git", "#!/bin/sh\ncase \"$*\" in *--version) echo 'git version 2.20.1' ;; *) exit 1 ;; esac\n")
    for command in (["team-run"], ["ralf", "start"]):
        assert "needs git 2.25 or later, and this is git 2.20" in box.run(*command, "prd.md", code=1).stderr


@pytest.mark.parametrize("ps", ["missing", "forbidden", "failing"])
def test_programs_run_and_end_where_ps_cannot_start(tmp_path, monkeypatch, ps):
    if ps != "missing":
        (tmp_path / "ps").write_text("#!/bin/sh\nexit 1\n")
        (tmp_path / "ps").chmod(0o755 if ps == "failing" else 0o644)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(processes, "PROC", tmp_path / "none")
    monkeypatch.setattr(processes, "GRACE_SECONDS", 0.1)
    assert processes.run(["/bin/sh", "-c", "exit 0"], tmp_path, 60, env={}, mark="gate") == 0
    seen = {}

    def started(pid):
        seen.update(pid=pid, stamp=processes.start_stamp(pid))
        assert processes.is_alive(**seen)

    assert processes.run(["/bin/sleep", "60"], tmp_path, 0.1, env={}, started=started, stdin=subprocess.DEVNULL) is None
    assert not processes.is_alive(**seen)
