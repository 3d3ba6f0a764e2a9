"""Several questions, the user's hand on the wheel, and a record that says who decided what."""

import json

import pytest

from council_script import BRIEF, DESIGN, FIVE, Council, in_process, mark, position
from parley import Refusal
from parley.council import ballots

SECOND = "## Question\nHow long do edits wait?\n## Options\n- A day\n- A week\n"
ROW = "| How are concurrent edits merged? | The last one | It is simple | Merging | `sync/**` |\n"
SCOPED = DESIGN.replace("Rejected |\n|---|", "Rejected | Applies To |\n|---|---|").replace("| Where", f"{ROW}| Where")
OUTLINE = """# Discussion: Offline notes
## Pending
- [ ] Q1: How are concurrent edits merged?
- [ ] Q2: How long do edits wait?
- [ ] Q3: Who pays?
## Rejected
- Locking notes: phones vanish
"""


def log(box):
    return {each["title"]: each for each in json.loads(in_process(box, "find-decisions", "--json", "--limit", "50"))}


def choose(council, choice, *args):
    step = council.step["step"]
    return in_process(council.box, "council-submit", council.id, "--step", step, "--choice", choice, *args)


def two_votes(*steps):
    """All agree on the first question. On the second, the Skeptic stands alone."""
    return {
        f"{step}-{name}": position(name, "A", f"Vote 2: {'A' if name == 'skeptic' else 'B'}")
        for step in steps
        for name in FIVE
    }


def test_a_decision_is_logged_in_the_users_words_and_follows_a_corrected_design(box):
    council = Council(box, answers={"design": SCOPED}).until("review-converge")
    assert log(box)["Last write wins"]["proposed_by"] == "the council's vote"
    choose(council, "A", "--note", "A, but WITHOUT the replay store")
    shown = council.until("action").step["text"]
    assert "Edits wait in a queue." in shown and "A local queue" in shown
    entries = log(box)
    row = entries.pop("Where edits wait")
    (outcome,) = entries.values()
    assert outcome["choice"] == "Last write wins. The user said: A, but WITHOUT the replay store"
    assert (outcome["status"], outcome["applies_to"], outcome["reason"]) == ("confirmed", ["sync/**"], "It is simple")
    assert outcome["question"] == "How are concurrent edits merged?" and outcome["decided_by"]
    assert (row["status"], row["proposed_by"], row["decided_by"]) == ("proposed", "the council's conductor", "")

    path, design = f"{council.folder}/design.md", council.read("design.md")
    for old, new, choice in [
        (
            "WITHOUT the replay",
            "with a small replay",
            "Last write wins. The user said: A, but with a small replay store",
        ),
        (f"A. {outcome['choice']}", "C", "Keep both copies"),
        (f"- Decision: A. {outcome['choice']}", "-\u00a0**Decision:**\u00a0B", "Merge field by field"),
        ("| The last one |", "| Ask the author |", "Ask the author"),
    ]:
        box.write(path, design.replace(old, new))
        assert set(log(box)) == {choice, "Where edits wait"} and council.status()["decision"] == choice
    assert "Last write wins" in log(box)["Ask the author"]["rejected"]
    choose(council, "approve")
    assert {title: each["status"] for title, each in log(box).items()} == dict.fromkeys(
        ["Ask the author", "Where edits wait"], "confirmed"
    )
    assert "D. Ask the author (by the user" in council.read("design.md") and "not yet" not in council.read("design.md")


def test_a_labelled_row_is_the_questions_own_and_may_not_contradict_the_decision(box):
    design = SCOPED.replace("| How are", "| **Question 1:** How are")
    council = Council(box).until("design")
    assert "gives B for" in council.submit("design", design.replace("The last one", "B — Merging"), code=1).stderr
    council.submit("design", design.replace("The last one", "**A** — the last one"))
    assert set(log(box)) == {"Last write wins", "Where edits wait"}
    assert log(box)["Last write wins"]["applies_to"] == ["sync/**"]

    written = council.read("design.md")
    for correction, choice, chosen in [
        ("C — Both copies", "Both copies", "Keep both copies"),
        ("A, but by the server's clock", "Last write wins, but by the server's clock", "Last write wins"),
        ("B (text only)", "Merge field by field (text only)", "Merge field by field"),
    ]:
        box.write(
            f"{council.folder}/design.md", written.replace("Decision: A. Last write wins", f"Decision: {correction}")
        )
        assert chosen not in log(box)[choice]["rejected"]


def test_nothing_is_confirmed_that_nobody_was_asked(box):
    council = Council(box).until("review-converge")
    choose(council, "approve", "--unasked")
    choose(council.until("action"), "ralf", "--unasked")
    assert "by the user" not in council.until().read("design.md") and "amend-decision" in council.step["text"]
    assert {(each["status"], each["decided_by"]) for each in log(box).values()} == {("proposed", "")}
    assert log(box)["Last write wins"]["named_paths"] == ["app.py"]


def test_a_quick_council_shows_its_choice_and_the_user_may_overrule_it(box):
    council = Council(box, "--quick").until("review-assembly")
    assert "How are concurrent edits merged?" in council.step["text"] and "C. Keep both copies" in council.step["text"]
    assert "The case for A." in council.until("action").step["text"]
    assert log(box)["Merge field by field"]["status"] == "proposed"
    in_process(box, "council-assemble", "--add", "guardian")
    in_process(box, "council-steer", "--constraint", "No new servers")
    assert len(council.briefs()) == 4
    council.answers["position-guardian"] = position("guardian", "B")
    choose(council.until("action"), "new: Ask the author")
    council.seen.clear()
    assert council.until().seen == ["sketch", "prd", "action"]
    assert "D. Ask the author (by the user, against the vote)" in council.read("design-sketch.md")
    assert [log(box)[title]["status"] for title in ("Ask the author", "Where edits wait")] == ["confirmed", "proposed"]


@pytest.mark.parametrize(
    "asked",
    [
        "## Question\nOne?\n## Options\n- a\n- b\n## Question\nTwo?\n## Options\n- c\n- d",
        "## Question 1\nOne?\n### Options\n- a\n- b\n## Question 2: Two?\n## Options for question 2\nA. c\nB. d",
        "## Core Intent\n### Q1: Who?\nMe\n"
        "## Question\nOne?\n## Options\n- a\n- b\n## Second question\nTwo?\n## Options\n- c\n- d",
        "## Questions\n### 1. One?\n- a\n- b\n### Two?\nOptions:\n1. c\n2. d",
    ],
)
def test_several_questions_are_read_as_conductors_write_them(asked):
    found = [(each.question, each.options) for each in ballots.read(asked)]
    assert found == [("One?", {"A": "a", "B": "b"}), ("Two?", {"A": "c", "B": "d"})]


@pytest.mark.parametrize("asked", ["## Question\n1. One?\n2. Two?", "## Question\nOne?\n## Question\nTwo?"])
def test_a_question_without_options_of_its_own_is_refused(asked):
    with pytest.raises(Refusal, match="its own `## Options`"):
        ballots.read(f"{asked}\n## Options\n- a\n- b")


def test_each_question_has_its_own_ballot_and_its_own_decision(box):
    answers = {"brief": BRIEF + SECOND, **two_votes("position", "converge")}
    answers["converge-tuner"] = position("tuner", "1A, 2B")
    answers["converge-advocate"] = position("advocate", "A", "**Vote 2 (waiting):** B")
    council = Council(box, answers=answers).until("position")
    assert "Vote 2: a letter" in council.briefs()["position-tuner"]
    assert "`Vote 2: X`" in council.submit("position-tuner", position("tuner"), code=1).stderr
    assert all("skeptic" in call for call in council.until("challenge").briefs())
    assert "The case for 2A. A day" in council.until("review-converge").step["text"]
    for unclear in ("B", "3A", "2C", "2A,2B"):
        with pytest.raises(Refusal):
            choose(council, unclear)
    choose(council, "2A", "--note", "Q2: weekends too")
    assert "Decision 2: A. A day. The user said: weekends too (by the user, against" in council.until().read(
        "design.md"
    )
    first, second = log(box)["Last write wins"], log(box)["A day. The user said: weekends too"]
    assert (first["dissent"], len(second["dissent"]), second["rejected"]) == ([], 4, ["A week"])
    assert (second["question"], second["status"]) == ("How long do edits wait?", "confirmed")
    assert [each["votes_after"] for each in council.status()["ballots"]] == [{"A": 5}, {"A": 1, "B": 4}]
    for asking in (["find-decisions", "wait"], ["deliver-decisions", "--prompt", "keep the edits for a week"]):
        assert "weekends too (How long do edits wait?)" in box.run(*asking).stdout


def test_the_user_steers_at_each_review(box):
    def steer(*args):
        return in_process(box, "council-steer", *args)

    answers = {"ask-1-skeptic": "Clocks drift by hours.", "converge-guardian": position("guardian")}
    council = Council(box, answers=answers).until("review-assembly")
    steer("--option", "Lock the note", "--constraint", "No new servers", "--reframe", "Whose edit survives?")
    in_process(box, "council-assemble", "--skills", "skeptic=architect/api-design")
    brief = council.until("position").briefs()["position-skeptic"]
    assert all(part in brief for part in ("D. Lock the note", "No new servers", "Whose edit survives?", "API Design"))
    assert "concurrent edits merged" not in brief and "Threat Model" not in brief

    council.until("review-position")
    steer("--ask", "Skeptic", "What about clocks?")
    (asking,) = council.briefs().values()
    assert "What about clocks?" in asking and mark("skeptic") in asking and mark("tuner") not in asking
    assert "Clocks drift by hours." in council.until("review-position").step["text"]
    assert "hours" not in council.until("review-converge").step["text"]

    with pytest.raises(Refusal, match="already answered"):
        in_process(box, "council-assemble", "--drop", "tuner")
    in_process(box, "council-assemble", "--add", "guardian")
    assert list(council.briefs()) == ["position-guardian"]
    assert mark("guardian") in council.until("converge").briefs()["converge-tuner"]
    council.until("action")
    steer("--option", "Stay online")
    assert {each["status"] for each in log(box).values()} == {"proposed"}
    assert "E. Stay online" in council.briefs()["converge-tuner"]
    council.seen.clear()
    assert council.until().seen == ["converge", "review-converge", "design", "prd", "action"]
    design = council.read("design.md")
    assert "From the user: No new servers" in design and "Clocks drift by hours." in design
    assert mark("tuner") in council.read("deliberation/round3/tuner.earlier-2.md")
    with pytest.raises(Refusal, match="has ended"):
        steer("--constraint", "Too late")


@pytest.mark.parametrize(("action", "status"), [("approve", "confirmed"), ("manual", "proposed")])
def test_a_council_takes_up_a_discussion_and_settles_its_questions_there(box, action, status):
    folder = ".discuss/2026-03-02/offline"
    box.write(f"{folder}/outline.md", OUTLINE)
    brief = BRIEF + SECOND.replace("How long do", "Q2: For how long may")
    answers = {"brief": brief, "sketch": SCOPED, "action": action, **two_votes("position")}
    council = Council(box, "--quick", idea=folder, answers=answers)
    assert all(part in council.briefs()["brief"] for part in ("Offline notes", "Q2: How long", "phones vanish"))
    council.until()
    found = json.loads(in_process(box, "find-decisions", "--json"))
    filed = [each for each in found if each["title"] in ("Last write wins", "A week")]
    assert [(each["source"], each["status"]) for each in filed] == [("discuss", status)] * 2
    assert log(box)["Last write wins"]["applies_to"] == ["sync/**"] and "filed as" in council.read("design-sketch.md")
    if status == "proposed":
        assert "[ ] Q1" in box.read(f"{folder}/outline.md")
        in_process(box, "amend-decision", *(each["path"] for each in filed), "--status", "accepted")
    assert [line[6:8] for line in box.read(f"{folder}/outline.md").split("\n") if "[ ]" in line] == ["Q3"]


def test_an_offered_skill_note_costs_a_quick_council_no_call(box):
    note = {"observations": "- skeptic/threat-model: Ask who can read the backups"}
    for idea in ("One", "Two"):
        Council(box, "--quick", idea=idea, answers=note).until("action")
    council = Council(box, "--quick", idea="Three", answers=note).until("evolve")
    shown = in_process(box, "council-next", council.id)
    assert all(part in shown for part in ("read the backups", "--evolve", "--step action", "A local queue"))
    in_process(box, "council-submit", council.id, "--step", "action", "--choice", "approve", "--evolve", "adopt")
    assert council.next()["step"] == "done"
    assert (
        "backups" in json.dumps(json.loads(box.read("~/.parley/skills/council/registry.json"))).partition("adopted")[2]
    )


@pytest.mark.parametrize(("target", "seen"), [("lib", "lib/pay.py"), ("HEAD~1..HEAD", "+fee = 2")])
def test_a_folder_or_a_range_is_reviewed_to_its_report(box, target, seen):
    box.write("lib/pay.py", "fee = 1\n")
    box.commit()
    box.write("lib/pay.py", "fee = 2\n")
    box.commit()
    finding = "## Findings\n### high: The fee doubles\n- At: lib/pay.py:7 `fee = 2`"
    answers = {"assembly": "skeptic: 4 risk", "inspect-skeptic": finding, "report": "## Dispositions\n- mend: F1"}
    council = Council(box, "--review", idea=target, answers=answers).until("inspect")
    assert seen in council.briefs()["inspect-skeptic"]
    assert council.until().status()["findings"][0]["places"] == ["lib/pay.py:1"]


def test_the_last_member_can_mend_a_quotation_that_was_not_found(box):
    finding = "## Findings\n### low: Odd\n- At: app.py:1 `{}`\n"
    box.write("plan.md", "# Plan\n\nChange app.py.\n")
    council = Council(box, "--review", idea="plan.md", answers={"assembly": "skeptic: 4 risk"}).until("inspect")
    assert "submit the whole answer again" in council.submit("inspect-skeptic", finding.format("no such words")).stdout
    assert not box.path(f"{council.folder}/report.md").exists()
    council.submit("inspect-skeptic", finding.format("still not there"))
    assert council.next()["step"] == "report" and "still not there" in council.read("report.md")


def test_the_page_shows_each_ballot_and_calls_no_proposal_decided(box):
    answers = {"brief": BRIEF + SECOND, **two_votes("position", "converge")}
    Council(box, answers=answers).until("review-converge")
    page = box.read(box.run("build-site").stdout.splitlines()[0])
    assert page.count('<table class="votes">') == 2
    assert page.count("<small>Proposed by") == 2
    assert "<small>Decided by" not in page


def with_two_questions(box, step):
    return Council(box, answers={"brief": BRIEF + SECOND, **two_votes("position", "converge")}).until(step)


@pytest.mark.parametrize("choice", ["1C, 2 new: A month, on 4G, 5G", "2 new: A month, on 4G, 5G; 1C"])
def test_an_option_of_the_users_own_goes_with_picks_on_other_questions(box, choice):
    council = with_two_questions(box, "review-converge")
    assert "'1 new: TEXT'" in council.choose("new: A month", code=1).stderr
    choose(council, choice)
    assert set(log(box)) == {"Keep both copies", "A month, on 4G, 5G"}


def test_words_about_one_question_amend_no_other_decision(box):
    choose(with_two_questions(box, "action"), "approve", "--note", "Ship in May. Q2: but only at night")
    choices = [each["choice"] for each in log(box).values()]
    assert [each for each in choices if "at night" in each] == [
        "A week. The user said: Ship in May.; but only at night"
    ]
    assert len(choices) == 3 and all("Ship in May" in each for each in choices)


@pytest.mark.parametrize(("again", "is_kept"), [("approve", True), ("B", False)])
def test_a_condition_outlasts_a_repeated_vote_if_its_option_does(box, again, is_kept):
    council = Council(box).until("review-converge")
    choose(council, "A", "--note", "without the replay store")
    council.until("action")
    assert "Added the constraint: No servers" in in_process(box, "council-steer", "--constraint", "No servers")
    choose(council.until("review-converge"), again)
    council.until()
    assert any("without the replay store" in each["choice"] for each in log(box).values()) == is_kept


def test_steering_after_a_unanimous_vote_goes_straight_to_the_new_vote(box):
    finding = "## Findings\n### high: Edits are lost\nAt: app.py:1"
    answers = {f"position-{name}": position(name) + finding * (name == "skeptic") for name in FIVE}
    answers["refute-architect"] = "## Verdicts\n### F1: stands"
    council = Council(box, answers=answers).until("review-position")
    assert "will be spent" in council.step["text"]
    council.until("review-converge")
    in_process(box, "council-steer", "--option", "Lock the note")
    assert council.next()["step"] == "converge"


@pytest.mark.parametrize(("mode", "seats"), [("--quick", 3), ("--meet", 7)])
def test_the_conductor_is_told_how_many_members_it_can_seat(box, mode, seats):
    assert f"give at most {seats} of them" in Council(box, mode).until("assembly").briefs()["assembly"]
