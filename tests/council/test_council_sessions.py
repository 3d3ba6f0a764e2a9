"""Listing, resuming and tidying sessions, those of the earlier tool included."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_script import BRIEF, Council, position
from parley.council import state, zones
from parley.formats import prd

OLD = ".claude/council/sessions/gap-analysis-20260325-2041"


def edit_state(box, council, **changes):
    box.write(f"{council.folder}/state.json", json.dumps({**json.loads(council.read("state.json")), **changes}))


def old_session(box, *answered):
    page = "# Council Session: Gaps\r\nPhase: planning (nearly)\r\nProfile: max\r\n"
    box.write(f"{OLD}/session.md", page)
    box.write(f"{OLD}/interview-summary.md", "# Summary\n## Core Intent\nFill the gaps.\n")
    box.write(f"{OLD}/assembly.md", "1. **Architect** (Blue) — shape\n2. **Scout** — precedent\n3. **Forge** — chips\n")
    for name in answered:
        box.write(f"{OLD}/deliberation/{name}.md", f"# Position\nAn old view in {name}.\n")
    lagging = {"id": "gap-analysis-20260325-2041", "phase": "interview", "status": "active", "agents": []}
    box.write(".claude/council/index.json", json.dumps({"sessions": [lagging, {"id": "gone"}]}))


@pytest.mark.parametrize(
    ("idea", "slug"), [("给笔记应用加上离线同步", "给笔记应用加上离线同步"), ("?!", "idea"), ("../$(x) | y", "x-y")]
)
def test_any_idea_gives_a_usable_name(box, idea, slug):
    council = Council(box, "--brainstorm", idea=idea)
    assert council.id.startswith(f"{slug}-20")
    assert box.json("council-sessions", "status", slug)["idea"] == idea


def test_starting_again_reuses_only_an_untouched_session(box):
    first = Council(box, "--quick")
    assert Council(box, "--quick").id == first.id
    first.submit("brief", BRIEF)
    assert Council(box, "--quick").id != first.id
    assert "give more of the id" in box.run("council-next", "add", code=1).stderr


def test_the_page_and_both_indexes_follow_the_folder(box):
    council = Council(box, "--quick")
    for step, phase in (
        ("assembly", "assembly"),
        ("position", "deliberation"),
        ("prd", "planning"),
        ("done", "action"),
    ):
        council.until(step)
        assert f"Phase: {phase}\n" in council.read("session.md")
        for index in (".council/index.json", "~/.parley/state/council/global-registry.json"):
            (entry,) = json.loads(box.read(index))["sessions"]
            assert (entry["phase"], [name.lower() for name in entry["agents"]]) == (phase, council.step["seats"])
    box.write(".council/index.json", "{ broken")
    assert box.json("council-sessions")[0]["status"] == "completed"
    assert "is kept as" in box.run("council-sessions", "--cleanup").stderr
    assert len(json.loads(box.read(".council/index.json"))["sessions"]) == 1
    untracked = box.git("status", "--short", "--untracked-files=all")
    assert "prd.md" in untracked and "briefs" not in untracked and "index.json\n" not in untracked


def test_cleanup_shelves_idle_sessions_and_resume_wakes_them(box):
    waiting, finished = Council(box, "--quick", idea="One"), Council(box, "--brainstorm", idea="Two").until()
    fresh = Council(box, "--quick", idea="Three")
    for council, days in ((waiting, 8), (finished, 15), (fresh, 6)):
        edit_state(box, council, updated=time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(time.time() - days * 86400)))
    expected = {waiting.id: "stale", finished.id: "archived"}
    assert box.json("council-sessions", "cleanup", "--dry-run") == box.json("council-sessions", "cleanup") == expected
    assert box.json("council-sessions", "cleanup") == {}
    assert "Edits wait in a queue" in finished.read("archive.md")
    resumed = box.run("council-sessions", "--resume", "one").stdout
    assert "Platinum Lens" in resumed and "Interview: brief" in resumed
    assert waiting.status()["status"] == "active"


def test_sessions_are_reached_across_workspaces(box):
    council, elsewhere = Council(box, "--quick"), box.write("~/other/.parley.yaml", "").parent
    assert box.json("council-sessions", cwd=elsewhere) == []
    assert [each["id"] for each in box.json("council-sessions", "--list", "--all", cwd=elsewhere)] == [council.id]
    assert council.id in box.run("council-sessions", "--status", "--all", cwd=elsewhere).stdout
    assert "council-workspaces" in box.run("council-sessions", "cleanup", "--all", cwd=elsewhere, code=1).stderr
    assert "Interview: brief" in box.run("council-workspaces", "resume", "add-off", cwd=elsewhere).stdout
    box.run("council-workspaces", "archive", "add-off", cwd=elsewhere)
    assert box.json("council-workspaces", cwd=elsewhere)[str(box.project)][0]["status"] == "archived"
    assert box.json("council-workspaces", "cleanup", cwd=elsewhere) == {str(box.project): {}}


@pytest.mark.parametrize(
    "damage",
    [
        {"mode": "fast"},
        {"done": 3},
        {"key": "../x"},
        {"seats": [{"id": "../a", "name": "A"}]},
        {"decision": "Z"},
        {"done": ["questions-1"]},
    ],
)
def test_a_damaged_state_is_named_and_left_alone(box, damage):
    council = Council(box, "--quick")
    edit_state(box, council, **damage)
    before = council.read("state.json")
    for command in ("council-next", "council-sessions"):
        assert "state.json is damaged" in box.run(command, code=1).stderr
    assert council.read("state.json") == before


@pytest.mark.parametrize(("mode", "step"), [("brainstorm", "ideas"), ("audit", "audit"), ("standard", "design")])
def test_without_its_state_a_session_goes_on_from_its_markdown(box, mode, step):
    council = Council(box, "--mode", mode).until(step)
    box.path(f"{council.folder}/state.json").unlink()
    council.seen.clear()
    assert step in council.until().seen and "position" not in council.seen
    assert council.status()["document"]


def test_a_link_cannot_lead_the_engine_out_of_the_project(box):
    outside = box.write("~/outside/keep", "").parent
    council = Council(box, "--quick").until("review-assembly")
    box.path(f"{council.folder}/deliberation").symlink_to(outside)
    council.until("position")
    for name in ("architect", "advocate", "skeptic"):
        council.submit(f"position-{name}", position(name))
    assert "leads outside" in box.run("council-next", code=1).stderr
    assert [path.name for path in outside.iterdir()] == ["keep"]


def test_an_old_session_is_read_from_its_files_and_not_its_index(box):
    old_session(box, *(f"round{n}/{name}" for n in (1, 3) for name in ("Architect", "scout", "forge")))
    box.write(f"{OLD}/design.md", "# Design\n")
    (entry,) = box.json("council-sessions")
    assert (entry["phase"], entry["step"], sorted(entry["agents"])) == (
        "planning",
        "prd",
        ["Architect", "Forge", "Scout"],
    )
    assert "also names 1" in box.run("council-sessions").stdout
    assert "not recorded" in box.json("council-sessions", "status")["voices"]
    assert not box.path(f"{OLD}/state.json").exists()


def test_an_old_session_resumes_in_place_and_loses_nothing(box):
    old_session(box, "round1/architect")
    council = Council(box, "--brainstorm")
    council.id, council.folder = "gap", OLD
    assert list(council.until("position").briefs()) == ["position-scout", "position-forge"]
    council.until()
    assert "An old view" in council.read("deliberation/round1/architect.md")
    assert "Fill the gaps" in council.read("interview-summary.earlier.md")
    assert b"Phase: action (nearly)\r\nProfile: max\r\n" in box.path(f"{OLD}/session.md").read_bytes()
    assert "US-001" in council.read("prd.md")


@given(st.text(), st.lists(st.text(), max_size=3), st.integers(0, 10**9))
def test_state_survives_a_round_trip(tmp_path, text, texts, tokens):
    session = state.Session("id", "slug", text, "deep", "council", "", "", "key", guidance=texts)
    session.ballots = [state.Ballot(each, {"A": text}) for each in [text, *texts]]
    session.answers["position-a"] = state.Answer("position", "a", text, "A")
    session.calls.append(state.Usage("position-a", "a", host=text, input_tokens=tokens))
    state.write(tmp_path, session)
    assert state.read(tmp_path) == session


@given(st.sets(st.from_regex(r"([abc]/){0,3}[a-z]{1,2}\.py", fullmatch=True), max_size=150), st.integers(1, 8))
def test_every_file_lands_in_exactly_one_zone(names, most):
    divided = zones.divide(sorted(names), most)
    assert sorted(name for zone in divided for name in zone.files) == sorted(names)
    assert len(divided) <= most and all(zone.size for zone in divided)


@given(
    st.lists(
        st.lists(st.from_regex(r"[a-z好][a-z \[\]|]{0,9}[a-z]", fullmatch=True), min_size=1), min_size=1, max_size=4
    )
)
def test_ticking_a_story_changes_its_criteria_alone(stories):
    text = "".join(f"### US-{n}：T\n" + "".join(f"* [ ] {each}\n" for each in own) for n, own in enumerate(stories, 1))
    ticked = prd.parse(prd.tick(text, "US-001")).stories
    assert [[each.text for each in story.criteria] for story in ticked] == stories
    assert [{each.done for each in story.criteria} for story in ticked] == [{True}, *[{False}] * (len(stories) - 1)]


def test_a_prd_names_its_broken_dependencies():
    text = "### US-1: A\n**Depends on:** US-2, US-9\n- [ ] a\n### US-2: B\nDepends on: us-001\n- [ ] b\n"
    missing, cycle = prd.problems(prd.parse(text))
    assert "US-009, which is missing" in missing and "cycle" in cycle
