"""Answers as models really write them: read for what they mean, or refused, but never misread."""

import pytest

from council_script import BRIEF, DESIGN, PRD, Council, answer, position
from parley.council import answers, citations, state, votes, zones
from parley.formats import prd

OPTIONS = {"A": "Last write wins", "B": "Merge field by field", "C": "Keep both copies"}


@pytest.mark.parametrize(
    "line",
    [
        *("Vote: *B*", "Vote：Ｂ。", "Final vote: [B]", "Vote: B because it is safe", "Vote: B | Confidence: low"),
        *("Vote: B. Merge field by field", "Vote: B - A is lossy", "Vote: B. I'd accept little else"),
    ],
)
def test_a_clear_vote_is_counted(line):
    assert answers.vote(line, dict(OPTIONS)) == "B"


@pytest.mark.parametrize(
    "vote", ["A -> B", "B, or A", "A (or B)", "A-B hybrid", "A with B", "A. Keep both copies", "a letter", "D"]
)
def test_an_unclear_vote_is_refused(vote):
    with pytest.raises(answers.Malformed, match="just one of A, B, C"):
        answers.vote(f"Vote: {vote}", dict(OPTIONS))


def test_wrapped_options_and_questions_are_kept_whole(box):
    listed = "## Options\n**A.** Queue edits\nand never drop one\n- (B) Merge\n  - by field\n- E.g. both\n\nPick one."
    assert answers.options(listed) == {"A": "Queue edits and never drop one", "B": "Merge - by field", "C": "E.g. both"}
    with pytest.raises(answers.Malformed, match="option A is labelled B"):
        answers.options("## Options\n- B. Merge\n- A. Queue")
    council = Council(box)
    council.submit("questions-1", "1. Who edits?\n   Assume: two people.\n2. For how long?")
    assert council.next()["questions"] == ["Who edits? Assume: two people.", "For how long?"]


def test_none_may_have_a_reason_but_hides_nothing():
    assert all(map(answers.is_none, ["- None", "**None.** The answers cover it.", "None\n\nAll is clear."]))
    assert not any(map(answers.is_none, ["None of it is tested", "None, except:\n- Who edits?", "- None\n- Who?"]))


def test_the_templates_own_line_explains_no_change():
    assert not votes.changed_by("Changed by: what changed your vote; leave this line out if it is the same")


def test_hiding_names_leaves_ordinary_words():
    session = state.Session("", "", "", "", "", "", "", "", seats=[state.Seat("sentinel", "Sentinel")])
    hidden = votes.unsigned(session, "As a sentinel, I see that zero acts as a sentinel value.")
    assert hidden == "As a member, I see that zero acts as a sentinel value."


def test_citations_are_checked_in_their_usual_spellings(box):
    for name in ("shop/orders.py", "app/(auth)/[id]/page.tsx", "a/same.py", "b/same.py"):
        box.write(name, "one\ntwo\n")
    fine = r"orders.py:2 `pytest shop/orders.py:1` _shop/orders.py:1_ shop\orders.py:1,2"
    assert citations.checked(box.project, fine) == fine
    assert citations.checked(box.project, "(app/(auth)/[id]/page.tsx:1)") == "(`app/(auth)/[id]/page.tsx:1`)"
    for wrong in ("orders.py:3", "shop/orders.py:1,9", "shop/orders.py#L9", "[orders.py:9](x)", "same.py:1"):
        assert citations.checked(box.project, wrong).startswith(f"{wrong} [unverified: ")


def test_a_document_with_top_level_headings_keeps_them(box):
    council = Council(box, "--quick", answers={"prd": PRD.replace("## ", "# ").replace("## US", "### US")}).until()
    assert prd.parse(council.read("prd.md")).gates == ["make test"]


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        ("Depends on:\n\n- US-001\n- US-003: Send\n- [ ] Works with US-002", [1, 3]),
        ("**Depends on:** US-001 to US-003", [1, 2, 3]),
        ("Depends on: US-001, 002 and 003", [1, 2, 3]),
        ("Depends on: US-002 - 3 days of work\n- See US-001", [2]),
        ("Depends on: Stories 1 and 3", [1, 3]),
        ("Depends on: Story 2 of Epic 01", []),
        ("**Priority:** high | **Depends on:** US-001 | **Size:** like US-002", [1]),
        ("- Depends on:\n- Notes: like US-002", []),
        ("Depends on: US-001,\nUS-002\nIt is like US-003", [1, 2]),
        ("Depends on: none (US-005 needs this)", []),
    ],
)
def test_dependencies_are_read_from_lists_and_ranges(written, numbers):
    (story,) = prd.parse(f"### US-004: Sync\n{written}").stories
    assert story.depends == [f"US-00{number}" for number in numbers]


def test_a_tie_is_broken_among_the_tied_options_alone(box):
    council = Council(box, "--quick", answers={"position-skeptic": position("skeptic", "new: Wait")}).until("sketch")
    assert "tied between A, B, D" in council.briefs()["sketch"]
    for outsider in ("C", "new: My own plan"):
        assert "one of A, B, D" in council.submit("sketch", f"Decision: {outsider}\n{DESIGN}", code=1).stderr


def test_a_change_that_the_user_asked_for_outlasts_a_malformed_attempt(box):
    council = Council(box, "--guided").until("review-brief")
    council.choose("revise", "--note", "Add doing nothing")
    council.submit("brief", BRIEF.partition("## Options")[0], code=1)
    assert all(part in council.briefs()["brief"] for part in ("Add doing nothing", "lacks `## Options`"))


def test_a_finding_reported_twice_keeps_its_graver_severity(box):
    graver = {"audit-1-skeptic": answer("audit").replace("high", "critical")}
    assert "Findings: 1 critical." in Council(box, "--audit", answers=graver).until().read("audit/report.md")


def test_a_large_flat_folder_is_shared_out():
    divided = zones.divide([f"src/{number:03}.c" for number in range(800)], 8)
    assert [len(zone.files) for zone in divided] == [100] * 8
    assert divided[0].name == "src/000.c to src/099.c"


def test_dropping_a_member_who_has_no_seat_is_refused(box):
    Council(box, "--quick").until("review-assembly")
    assert "forge has no seat" in box.run("council-assemble", "--drop", "forge", "--add", "scout", code=1).stderr


def test_an_older_session_does_not_stand_in_for_a_damaged_one(box):
    older, latest = Council(box, "--quick", idea="Older"), Council(box, "--quick", idea="Latest")
    box.write(f"{latest.folder}/state.json", "<<<<<<< HEAD")
    assert f"{latest.id}/state.json" in box.run("council-next", code=1).stderr
    assert box.json("council-next", "older")["session"] == older.id
