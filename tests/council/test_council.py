"""The council's engine: its modes, its order, and what makes the deliberation trustworthy."""

import json
import re
import shutil

import pytest

from council_script import BRIEF, DESIGN, FIVE, IDEA, MEMBERS, PRD, Council, answer, in_process, mark, position, ratings
from sandbox import ROOT

INTERVIEW = "questions-1 answers-1 questions-2 answers-2 questions-3"
SEATING = "assembly review-assembly"
DEBATE = "position review-position challenge review-challenge converge review-converge"
PLAN = "design review-design prd review-prd observations action"
MODES = {
    "brainstorm": ("ideas synthesis observations", "brainstorm.md", 3),
    "quick": (f"brief {SEATING} position sketch prd observations action", "design-sketch.md prd.md", 3),
    "standard": (f"{INTERVIEW} brief {SEATING} {DEBATE} design prd observations action", "design.md prd.md", 5),
    "deep": (
        f"{INTERVIEW} brief review-brief {SEATING} {DEBATE} audit review-audit {PLAN}",
        "design.md report.md prd.md",
        5,
    ),
    "auto": (
        f"gates {INTERVIEW} brief assembly position challenge converge design prd observations team",
        "design.md prd.md",
        3,
    ),
    "guided": (f"review-intake {INTERVIEW} brief review-brief {SEATING} {DEBATE} {PLAN}", "design.md prd.md", 5),
    "meeting": (f"{INTERVIEW} brief {SEATING} {DEBATE} notes observations", "meeting-notes.md", 5),
    "audit": (f"{SEATING} audit observations", "report.md", 5),
}


def everything(box):
    return b"".join(path.read_bytes() for path in box.home.rglob("*") if path.is_file()).decode(errors="replace")


@pytest.mark.parametrize("mode", MODES)
def test_each_mode_runs_to_its_end_within_the_calls_it_planned(box, mode):
    order, documents, seats = MODES[mode]
    council = Council(box, "--mode", mode)
    planned = council.step["plan"]
    end = council.until().step
    assert council.seen == order.split()
    assert [path.rpartition("/")[2] for path in end["documents"]] == documents.split()
    assert len(end["seats"]) == seats
    assert planned["least"] <= end["plan"]["made"] <= planned["most"]
    assert council.status()["status"] == "completed"


@pytest.mark.parametrize("mode", ["deep", "auto", "quick", "brainstorm"])
def test_every_step_has_instructions_for_a_chat(box, mode):
    council = Council(box, f"--{mode}", answers={"action": "ralf"})
    for step in MODES[mode][0].split() + ["ralf"] * (mode == "quick"):
        text = in_process(box, "council-next", council.until(step).id)
        assert f": {step}\n" in text and "\nNext" in text and not re.search(r"\{\w+\}", text)
    assert "complete" in in_process(box, "council-next", council.until().id)


def test_without_an_idea_the_theme_asks_for_one(box):
    assert "What's the big idea?" in box.run("council-start").stdout
    assert "no idea" in box.run("council-start", "--auto", code=1).stderr
    assert "no source files" in box.run("council-start", "--audit", code=1).stderr
    assert not box.path(".council").exists()


def test_a_step_cannot_be_skipped_or_taken_twice(box):
    council = Council(box, "--quick")
    assert "cannot be handed in now" in council.submit("prd", PRD, code=1).stderr
    council.choose("approve", code=1)
    council.until("review-assembly")
    council.submit("position-skeptic", position("skeptic"), code=1)
    assert "already recorded" in council.submit("brief", BRIEF, code=1).stderr
    assert "takes --choice approve" in council.choose("skip", code=1).stderr
    assert council.next()["step"] == "review-assembly"


@pytest.mark.parametrize(("step", "text"), [("questions-2", "None."), ("questions-2", ""), ("answers-2", "")])
def test_the_interview_may_end_after_its_first_round(box, step, text):
    council = Council(box)
    council.submit("questions-1", "None", code=1)
    assert "takes no --choice" in council.choose("enough", code=1).stderr
    council.until(step)
    council.submit(step, text) if text else council.choose("enough")
    assert council.next()["step"] == "brief"
    assert "Two people, for a day (round 1)" in council.read("interview-transcript.md")


def test_the_folder_for_drafts_exists_before_the_conductor_is_sent_there(box):
    assert ".parley/drafts/questions-1" in box.run("council-start", IDEA).stdout
    assert box.path(".parley/drafts").is_dir() and ".parley" not in box.git("status", "--short")


def test_a_chat_is_told_of_the_members_calls_at_the_review_before_each_round(box):
    council = Council(box)
    for step, count in {
        "review-assembly": "5 to 18 planned",
        "position": "",
        "review-position": "5 made, 9 more planned",
        "review-challenge": "9 made, 5 more planned",
        "review-converge": "",
    }.items():
        text = in_process(box, "council-next", council.until(step).id)
        assert "".join(re.findall(r"Model calls by the members: (.*?)\.", text)) == count


def test_auto_mode_labels_what_it_assumed_and_builds_nothing_without_gates(box):
    council = Council(box, "--auto", answers={"gates": "declined"}).until()
    assert "the user was not asked" in council.read("interview-transcript.md")
    assert "team" not in council.seen


def test_all_twenty_are_scored_from_keywords_relevance_and_modifiers(box):
    rated = ratings(["skeptic", "prover"]).replace("guardian: 0", "guardian: 3 personal data")
    idea = "Check login with TLA+ invariants, for GDPR"
    council = Council(box, "--quick", idea=idea, answers={"assembly": rated}).until("assembly")
    assert "no rating for" in council.submit("assembly", "nobody: 4 risk", code=1).stderr
    assert "0 to 4" in council.submit("assembly", rated.replace("3", "9"), code=1).stderr
    council.until("review-assembly")
    scores = {each["id"]: each for each in box.json("council-assemble")["scores"]}
    assert sorted(scores) == MEMBERS
    assert {"tla+", "invariant"} <= set(scores["prover"]["keywords"])
    assert scores["prover"]["total"] == len(scores["prover"]["keywords"]) + 4 + 2
    assert scores["guardian"]["modifiers"] == {"for gdpr": 2, "overlaps Skeptic": -2}
    assert "needed as prover" in council.step["text"] and "more planned" in council.step["text"]


@pytest.mark.parametrize(
    ("high", "words", "seats"), [([], "", 3), (FIVE[:4], "", 4), (MEMBERS, "", 5), (MEMBERS, "x", 7)]
)
def test_three_to_seven_are_seated(box, high, words, seats):
    idea = (
        "A new API: GDPR, latency, iOS, pricing, firmware, LLM, kernel, encryption, TLA+ proofs, invariants"
        if words
        else "Hm"
    )
    council = Council(box, "--audit", idea=idea, answers={"assembly": ratings(high)}).until("review-assembly")
    assert len(council.step["seats"]) == seats


def test_the_user_swaps_seats_until_a_member_has_answered(box):
    council = Council(box, "--quick").until("review-assembly")
    assert "3 to 7" in box.run("council-assemble", "--drop", "skeptic", code=1).stderr
    assert "not on the roster" in box.run("council-assemble", "--add", "steward", code=1).stderr
    box.run("council-assemble", "--drop", "Skeptic", "--add", "guardian,tuner")
    assert council.until("position").step["seats"] == ["architect", "advocate", "guardian", "tuner"]
    council.submit("position-tuner", position("tuner"))
    assert "already answered" in box.run("council-assemble", "--add", "scout", code=1).stderr


def test_members_get_one_brief_with_their_own_persona_and_skills(box):
    box.write("~/.parley/workspaces/project/CONTEXT.md", "We deploy on Fridays.")
    box.write(
        "docs/adr/0001-offline-sync.md",
        "# 1. Offline sync uses a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nQueue notes.\n",
    )
    assert "Offline sync uses a queue" in box.run("council-start", IDEA + " with pagination for the webhooks").stdout
    council = Council(box, idea=IDEA + " with pagination for the webhooks").until("review-assembly")
    council.choose("approve", "--note", "No new servers")
    briefs = council.briefs()
    (shared,) = {text[text.index("## The idea") :] for text in briefs.values()}
    for fact in ("Two people, for a day", "six weeks", "No new servers", "on Fridays", "Offline sync uses a queue"):
        assert fact in shared
    assert all(part in briefs["position-architect"] for part in ("Blue Lens", "Codebase Context", "API Design"))
    assert "Blue Lens" not in briefs["position-skeptic"]


@pytest.mark.parametrize("sandboxed", [False, True])
def test_first_positions_are_sealed_until_all_are_in(box, sandboxed):
    if sandboxed:
        box.write("~/.parley", "a file, so that nothing can be written below it")
    council = Council(box, "--quick").until("position")
    box.write(".parley/drafts/mine.md", position("architect"))
    said = box.run(
        "council-submit", "--step", "position-architect", "--from", ".parley/drafts/mine.md", "--voice", "subagent"
    )
    council.submit("position-advocate", f"No vote, only {mark('advocate')}", code=1)
    shown = said.stdout + box.run("council-next").stdout + json.dumps([council.next(), council.status()])
    assert mark("architect") not in shown + everything(box) and mark("advocate") not in shown + everything(box)
    assert council.status()["votes_before"] == {}
    assert box.path(f"{council.folder}/sealed").exists() == sandboxed
    council.until()
    assert mark("architect") in council.read("deliberation/round1/architect.md")
    assert mark("advocate") in council.read("deliberation/rejected/position-advocate-1.md")


def test_answers_handed_in_at_once_are_all_kept(box):
    council = Council(box).until("position")
    command = [ROOT / "bin/parley", "council-submit", "--voice", "subagent", "--step"]
    drafts = {name: box.write(f"{name}.md", position(name)) for name in FIVE}
    running = [box.start(*command, f"position-{name}", "--from", draft) for name, draft in drafts.items()]
    assert [each.communicate()[1] for each in running] == [""] * 5
    assert council.status()["votes_before"] == {"A": 5}


def test_a_resume_repeats_only_what_is_missing(box):
    council = Council(box, "--quick").until("position")
    council.submit("position-architect", position("architect"))
    shutil.rmtree(box.path(f"{council.folder}/briefs"))
    assert list(council.briefs()) == ["position-advocate", "position-skeptic"]
    shutil.rmtree(box.path("~/.parley"))  # As on another machine, where the sealed answer is not.
    assert council.until("sketch").seen[-2:] == ["position", "position"]
    assert council.status()["votes_before"] == {"A": 1, "B": 2}


def test_challenges_pair_real_opponents_and_hide_names_in_a_fresh_order(box):
    signed = position("skeptic", "B") + "As the Skeptic I doubt it. The Architect will not.\n\n— Skeptic"
    council = Council(box, answers={"position-skeptic": signed}).until("challenge")
    briefs = council.briefs()
    for call, text in briefs.items():
        _, author, _, target = call.split("-")
        assert (author in ("skeptic", "advocate")) != (target in ("skeptic", "advocate"))
        positions = text[text.index("\n## Position 1") : text.index("## Your task")]
        assert not re.search("|".join(FIVE), positions, re.IGNORECASE)
        number = int(re.search(r"Position (\d) disagrees", text)[1])
        assert re.findall(r"mark\w+", positions)[number - 1] == mark(target)
    assert len({tuple(re.findall(r"mark[0-9a-f]{6,}", text)) for text in briefs.values()}) == len(briefs) == 4
    assert council.briefs() == briefs


def test_unanimity_skips_the_challenge_and_the_record_says_so(box):
    agreed = {f"{step}-{name}": position(name) for name in FIVE for step in ("position", "converge")}
    council = Council(box, "--auto", answers=agreed).until()
    assert "challenge" not in council.seen and "no challenge round" in council.read("design.md")


def test_a_changed_vote_needs_its_cause_and_dissent_reaches_the_design(box):
    council = Council(box).until("converge")
    unexplained = position("advocate", "A", "Changed by: nothing")
    assert "Changed by:" in council.submit("converge-advocate", unexplained, code=1).stderr
    split = council.until("review-converge").step["text"]
    assert "The case for A." in split and "The case for B." in split and f"final case is {mark('skeptic')}" in split
    council.choose("b")
    assert "the script adds it" in council.submit("design", DESIGN + "## Dissent\nNone at all.", code=1).stderr
    design, status = council.until().read("design.md"), council.status()
    assert "Advocate moved from B to A: the clock is the server's" in design
    assert "B. Merge field by field (by the user, against the vote)" in design
    assert f"> My final case is {mark('tuner')}." in design.partition("## Dissent")[2]
    assert (status["votes_before"], status["votes_after"]) == ({"A": 3, "B": 2}, {"A": 4, "B": 1})
    assert [each["id"] for each in status["members"] if not each["dissent"]] == ["skeptic"]
    assert status["decisions"][0]["choice"] == "A local queue"


def test_a_member_may_add_an_option_and_a_tie_is_broken_openly(box):
    council = Council(box, "--quick", answers={"position-skeptic": position("skeptic", "new: Stay online | always")})
    assert "Decision: X" in council.until("sketch").submit("sketch", DESIGN, code=1).stderr
    council.submit("sketch", f"Decision: D\n{DESIGN}")
    assert "D. Stay online | always (by the conductor, on a tied vote)" in council.read("design-sketch.md")


def test_citations_that_lead_nowhere_are_marked(box):
    box.write("my src/[id].py", "one\n")
    box.write("~/outside.txt", "one\n")
    fine = "app.py:1-2, `my src/[id].py:1`, 见app.py:2, http://localhost:3000/a.js:9, example.com:443, 10:30, node:18"
    text = position("skeptic") + f"{fine}\n`app.py:3` lib/gone.py:1 ../outside.txt:1"
    council = Council(box, "--quick", answers={"position-skeptic": text}).until()
    record = council.read("deliberation/round1/skeptic.md")
    assert fine in record
    assert re.findall(r"\[unverified: (.*?)\]", record) == [
        "the file has 2 lines",
        "no such file",
        "outside the project",
    ]
    assert "Skeptic has 3 unverified citations" in council.read("design-sketch.md")


def test_a_bad_or_missing_answer_is_asked_for_once_more_and_then_absent(box):
    council = Council(box, "--auto").until("position")
    first = council.submit("position-skeptic", position("skeptic", "A or B"), "--host", "x", "--json", code=1)
    assert json.loads(first.stdout)["absent"] is False
    assert "not accepted, because the answer needs a line `Vote: X`" in council.briefs()["position-skeptic"]
    assert box.json("council-submit", "--call", "position-skeptic", "--missing", "--note", "timed out")["absent"]
    assert list(council.until("converge").briefs()) == ["converge-architect", "converge-advocate"]
    council.answers["converge-advocate"] = position("advocate", "A", "Changed by: the clock")
    assert "Skeptic was absent from the position round: timed out" in council.until().read("design.md")


def test_a_round_without_a_quorum_waits_for_the_user(box):
    council = Council(box, "--quick").until("position")
    for call in ["position-skeptic", "position-advocate"] * 2:
        box.run("council-submit", "--call", call, "--missing")
    council.submit("position-architect", position("architect"))
    assert (council.next()["step"], council.step["default"]) == ("no-quorum", "")
    council.choose("retry")
    assert list(council.briefs()) == ["position-advocate", "position-skeptic"]


def test_the_record_says_who_spoke_and_what_it_cost(box):
    played = Council(box, "--brainstorm")
    assert "say who answered" in played.submit("ideas-skeptic", answer("ideas"), "--model", "m", code=1).stderr
    for call in played.step["calls"]:
        played.submit(call["id"], answer("ideas"), "--voice", "played")
    assert "One model played every member" in played.until().read("brainstorm.md")


def test_a_vote_is_shown_with_its_voices_and_the_design_step_names_the_decision(box):
    council = Council(box).until("review-converge")
    assert "separate context" in box.run("council-next").stdout
    council.until("design")
    assert "Decision: " in box.run("council-next").stdout
    seated = Council(box, "--brainstorm")
    seated.submit("ideas-skeptic", answer("ideas"), "--host", "codex", "--model", "m1", "--input-tokens", "70")
    assert "separate context. Seats: Skeptic on codex m1." in seated.until().read("brainstorm.md")
    assert seated.status()["calls"][0]["input_tokens"] == 70


def test_a_prd_must_be_checkable_and_can_be_revised(box):
    council = Council(box, "--guided").until("prd")
    draft = box.write(".parley/drafts/prd.md", PRD.replace("- [ ] The queue", "The queue"))
    assert (
        "US-002 has no acceptance criterion"
        in box.run("council-submit", "--step", "prd", "--from", draft, code=1).stderr
    )
    assert draft.exists()
    council.until("review-prd").choose("revise", "--note", "Split the first story")
    assert all(part in council.briefs()["prd"] for part in ("Split the first story", "US-001: Queue edits"))


def test_an_audit_covers_every_zone_and_reports_places(box):
    for name in ("api/a.py", "web/b.js", "db/c.sql", "node_modules/x/d.js", "logo.png"):
        box.write(name, "one\n")
    table = answer("audit") + "\n| critical | gone.py:9 | Invented | |\n| Critical | api/a.py:1 | Open door | Shut it |"
    council = Council(box, "--audit", answers={"audit-1-architect": table}).until("audit")
    listed = {name for text in council.briefs().values() for name in re.findall(r"(?m)^- (\S+\.\w+)$", text)}
    assert listed == {"api/a.py", "web/b.js", "db/c.sql", "app.py"}
    assert "a Place" in council.submit("audit-1-architect", table.replace("app.py:2", "somewhere"), code=1).stderr
    places = re.findall(r"(?m)^\| (?:critical|high) \| (.*?) \|", council.until().read("audit/report.md"))
    assert places == ["api/a.py:1", "app.py:2", "gone.py:9 [unverified: no such file]"]


def test_observations_are_kept_inlined_and_offered_once_they_recur(box):
    note = "- skeptic/threat-model: Ask who can read the backups"
    for idea in ("One", "Two"):
        council = Council(box, "--quick", idea=idea, answers={"observations": note}).until()
        assert "evolve" not in council.seen
    third = Council(box, "--quick", idea="Three", answers={"observations": note + " too"}).until("position")
    assert "read the backups" in third.briefs()["position-skeptic"].partition("Evolution Notes")[2]
    assert "read the backups" in third.until("evolve").step["text"]
    third.choose("adopt")
    box.run("council-sessions", "cleanup")
    registry = json.loads(box.read("~/.parley/skills/council/registry.json"))
    assert registry["departments"]["skeptic"]["skills"]["threat-model"]["uses"] == 3
    fourth = Council(box, "--quick", idea="Four", answers={"observations": note}).until("position")
    assert re.search(r"(?s)# Process.*Also: Ask who can read.*# Output Format", fourth.briefs()["position-skeptic"])
    assert "evolve" not in fourth.until().seen
