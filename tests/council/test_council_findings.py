"""Findings are kept by code: from a member's answer, through a second look, to the report and the stories."""

import re

import pytest

from council_script import BRIEF, DESIGN, FIVE, PRD, Council, in_process, position, ratings
from parley.council import reported

CODE = "import os\n\ndef pay(order):\n    flags = a | b  # see `pay`\n    charge(order,\n           retry=True)\n"
TWICE = (
    "### critical: A retry charges twice\nNo key is sent.\n- At: pay.py:5 `charge(order, retry=True)`\n\nFix: Key it."
)
OPEN = "### high: Anyone can refund\nNobody checks the caller.\n- At: pay.py:3 `def pay(order)`\n\nFix: Check."
TYPO = "### low: An unused import\n- At: pay.py:1 `import os`\n\nFix: Remove it."


def found(*findings):
    return "## Findings\n\n" + ("\n\n".join(findings) or "None") + "\n\n## Not read\nThe templates\n"


def review(box, answers, seats="architect,skeptic,tuner"):
    box.write("pay.py", CODE)
    box.write("plan.md", "# Plan\n\nRetry each payment in pay.py.\n")
    council = Council(box, "--review", idea="plan.md", answers=answers).until("inspect")
    if seats:
        in_process(box, "council-assemble", "--seats", seats)
    return council


@pytest.mark.parametrize(
    "text",
    [
        "### high: Lost edits\nAt: a.py:1 `x | y`\nFix: Lock\n### Low: Slow\nAt: a.py:2",
        "## 1. [HIGH] Lost edits\n`a.py:1`\n\n**Fix:** Lock\n\n---\n## 2. Slow (minor)\na.py:2",
        "### F1 — Lost edits\n- **Severity:** High\nPlace: a.py:1\n**Fix:** Lock\n### Slow\nSeverity: low\na.py:2",
        "### High\n#### Lost edits\na.py:1\nFix: Lock\n### Medium\nNone\n### Low\n- Slow, a.py:2",
        "### Change 1\n#### **high** Lost edits\na.py:1\nFix: Lock\n### Change 2\n#### low - Slow\na.py:2",
        "### high: Lost edits\na.py:1\nFix: Lock\n## Smaller things\n### low: Slow\nNone, at a.py:2",
        "1. **High:** Lost edits at a.py:1\n   Fix: Lock\n2. Low: Slow at a.py:2",
        "|Severity|Place|Finding|Fix|\n|-|-|-|-|\n|High|a.py:1 `x || y`|Lost edits|Lock|\n|low|a.py:2|Slow||",
        "|#|Severity|Location|Issue|Recommended fix|\n|-|-|-|-|-|\n|1|High|a.py:1 `a long quotation`|Lost edits|Lock|\n"
        "|2|low|a.py:2|Slow||",
        "### High issues (1)\n**1. Lost edits**\n- At: a.py:1\n\nFix: Lock\n### Low severity\n**Slow**\n- At: a.py:2",
        "**Finding 1: Lost edits**\n- Severity: high\n- At: a.py:1\n- Fix: Lock\n\n**Slow**\n- Severity: low\na.py:2",
        "- High: 1\n- Medium: 0\n### high: Lost edits\na.py:1\nFix: Lock\n### low: Slow\na.py:2\n### Summary\nSound.",
        "|Severity|Title|\n|-|-|\n|high|Edits|\n|low|Speed|\n\n### high: Lost edits\na.py:1\nFix: Lock\n"
        "### low: Slow\na.py:2",
        "### high: Lost edits\na.py:1\nFix: Lock\n## Other observations\n- **Low**: Slow, at a.py:2",
    ],
)
def test_findings_are_read_as_models_write_them(text):
    first, second = reported.findings(f"## Findings\n{text}\n## Not read\nb.py:9")
    assert (first.severity, first.places, first.fix) == ("high", ["a.py:1"], "Lock")
    assert (second.severity, second.places) == ("low", ["a.py:2"])
    assert first.title.startswith("Lost edits") and second.title.startswith("Slow")


def test_quotations_are_checked_and_a_sealed_answer_can_be_corrected(box):
    council = review(
        box, {"inspect-architect": found(), "inspect-tuner": found(), "report": "## Dispositions\nmend F1"}
    )
    places = [
        ("pay.py:90 `charge(order, retry=True)`", "pay.py:5 `charge"),
        ("`pay.py:1` `flags = a | b  # see `pay``", "`pay.py:4` `flags"),
        ('pay.py:3-6 — "def pay(…): ... retry=True"', "pay.py:3-6 —"),
        ("pay.py:2\n```python\nimport os\n```", "pay.py:1\n```"),
        ("pay.py:3 `refund(order)`", "pay.py:3 [unverified: the quotation is not in the file] `refund"),
        ("`pay.py`, line 9 `def pay(order)`", "`pay.py:3` `def pay(order)`"),
        ("`pay.py` (lines 5-6) `retry=True`", "`pay.py:5-6` `retry"),
        ("gone.py:3 `x`", "gone.py:3 [unverified: no such file]"),
    ]
    council.submit("inspect-skeptic", found(TYPO))
    assert "no severity" in council.submit("inspect-skeptic", found("### Hm\nWrong."), code=1).stderr
    assert "no severity" in council.submit("inspect-skeptic", found("Hm.\nFix: It.", TYPO), code=1).stderr
    lines = "".join(f"\n- At: {written}" for written, _ in places)
    assert "not found in number 1" in council.submit("inspect-skeptic", found(f"### medium: Twice{lines}")).stdout
    report = council.until().read("report.md")
    assert all(f"At: {mended}" in report for _, mended in places) and "unused import" not in report
    assert "already recorded" in council.submit("inspect-skeptic", found(TYPO), code=1).stderr


def test_a_review_ends_in_one_ranked_report_that_can_become_stories(box):
    twin = TWICE.replace("critical: A retry charges twice", "high: Each retry charges the card twice")
    answers = {
        "inspect-architect": found(TYPO, TWICE),
        "inspect-skeptic": found(OPEN, twin),
        "inspect-tuner": found(),
        "refute-architect": "## Verdicts\n### F3: refuted\nThe router checks the caller.",
    }
    council = review(box, answers)
    assert all("3\tRetry each payment" in text and "Your part" in text for text in council.briefs().values())
    (check,) = council.until("refute").briefs().values()
    assert "Anyone can refund" in check and "charges" not in check
    council.until("report")
    assert "no disposition for F1" in council.submit("report", "## Dispositions\n- mend: F2-F4", code=1).stderr
    assert "no finding F5" in council.submit("report", "## Dispositions\n- mend: F1-F5", code=1).stderr
    assert "without a reason" in council.submit("report", "## Dispositions\nF2-F4 mend\nF1: refute", code=1).stderr
    shown = council.submit("report", "## Dispositions\n- F4 = F2\n- mend: F1-F4\n- accept F1: F2 matters more").stdout
    assert "Findings: 1 critical, 1 low. Refuted: 1." in shown and "the card twice" in shown
    standing, refuted = council.read("report.md").split("## Refuted Findings")
    assert re.findall(r"(?m)^#+ (F\d \(\w+\))", standing) == ["F4 (critical)", "F2 (critical)", "F1 (low)"]
    assert "accept (F2 matters more)" in standing and "The router checks" in refuted and "The templates" in refuted
    assert [each["disposition"] for each in council.status()["findings"]] == ["mend", "refute", "accept"]
    assert council.next()["actor"] == "none"
    council.choose("stories")
    assert "the blocker F4" in council.submit("prd", PRD, code=1).stderr
    council.submit("prd", PRD.replace("reconnecting", "reconnecting (F2)"))
    assert council.next()["prd"] and council.status()["status"] == "completed"


def test_finding_nothing_is_no_finding_and_none_hides_no_finding(box):
    council = review(box, {})
    assert "Findings read" not in council.submit("inspect-tuner", found("No defects found in my part.")).stdout
    assert "read: 1" in council.submit("inspect-skeptic", found("None.\n\n**high: Twice**\nFix: Key it.")).stdout


def test_a_position_loses_no_finding_to_its_heading(box):
    box.write("pay.py", CODE)
    council = Council(box, "--quick").until("position")
    for stray in (f"**Findings**\n\n{TWICE}", f"{found(TYPO)}\n## One more\n{TWICE}"):
        council.submit("position-skeptic", position("skeptic") + found())
        assert "outside `## Findings`" in council.submit("position-skeptic", position("skeptic") + stray, code=1).stderr
    qualified = TWICE.replace("critical:", "critical (if A):")
    council.submit(
        "position-skeptic", f"{position('skeptic')}## Findings (1 critical)\n- high: No way back\n{qualified}"
    )
    assert [each["severity"] for each in council.until("sketch").status()["findings"]] == ["critical", "high"]


@pytest.mark.parametrize(
    ("lines", "sets"),
    [
        ("- F1 = F2, F3 = F4\n- mend: F1-F5; accept F5: rare", [["F1", "F2"], ["F3", "F4"]]),
        ("- merge F1 and F2; merge F3 and F4\n- mend F1-F5. Accept F5: rare", [["F1", "F2"], ["F3", "F4"]]),
        ("- mend: F1, F2 = F3, F4\n- F5: accept, rare", [["F2", "F3"]]),
        ("- F1 = F2, F3\n- F1-F4: mend, F5: accept", [["F1", "F2", "F3"]]),
    ],
)
def test_one_line_may_hold_several_sets_of_twins_and_several_dispositions(box, lines, sets):
    five = found(*(f"### low: Failure {letter}\n- At: pay.py:1" for letter in "abcde"))
    council = review(box, {"inspect-skeptic": five, "report": f"## Dispositions\n{lines}"}, seats="skeptic").until()
    kept = council.status()["findings"]
    assert [[each["id"], *(twin["id"] for twin in each["twins"])] for each in kept if each["twins"]] == sets
    assert [each["id"] for each in kept if each["disposition"] == "accept"] == ["F5"]


@pytest.mark.parametrize(
    ("verdict", "disposition"),
    [
        ("### F1 (high): Anyone can refund\n**Verdict:** refuted\n\nThe router checks.", "refute"),
        ("### Finding F1: refuted\nThe router checks.\n## Summary\n- F1: refuted", "refute"),
        ("### F1: refuted in part\nThe router checks some callers.", "mend"),
    ],
)
def test_verdicts_are_read_as_models_write_them(box, verdict, disposition):
    answers = {"inspect-skeptic": found(OPEN), "inspect-tuner": found(TYPO), "inspect-architect": found()}
    answers["report"] = "## Dispositions\nmend F1-F2"
    council = review(box, {**answers, "refute-architect": f"## Verdicts\n{verdict}"}).until()
    assert council.status()["findings"][0]["disposition"] == disposition
    assert "> The router checks" in council.read("report.md")


def test_a_long_answer_is_kept_whole_and_takes_one_line_to_dispose_of(box):
    many = [f"### medium: Failure {number}\n{'Words. ' * 150}\n- At: pay.py:1 `import os`" for number in range(150)]
    answers = {
        "assembly": "skeptic: 4 risk",
        "inspect-skeptic": found(*many),
        "report": "## Dispositions\n- mend: F1-F150",
    }
    council = review(box, answers, seats="").until()
    assert council.read("report.md").count("Words. ") == 150 * 150
    assert len(council.step["text"]) < 5000


def test_a_large_branch_is_shared_out_and_quoted_from_its_own_commit(box):
    box.write("old.py", "def guard(): pass\n")
    box.git("add", "-A")
    box.git("commit", "-qm", "Begin")
    box.git("checkout", "-qb", "big")
    box.write("old.py", "pass\n")
    for name in "ab":
        box.write(f"{name}/code.py", "".join(f"{name}{number} = {number}\n" for number in range(1500)))
    box.git("add", "-A")
    box.git("commit", "-qm", "Grow")
    box.git("checkout", "-q", "-")
    finding = found(
        "### low: Odd\n- At: a/code.py:1 `a77 = 77`\n- At: old.py:1 `def guard()`\n- At: b/code.py:3 `+b2 = 2`"
    )
    answers = {"inspect-architect": finding, "inspect-advocate": found(), "report": "## Dispositions\nmend F1"}
    council = Council(box, "--review", idea="big", answers=answers).until("inspect")
    briefs = council.briefs().values()
    pieces = [box.path(name).read_text() for text in briefs for name in re.findall(r"`(.*/shares/.*)`", text)]
    assert len(briefs) == 2 and len(re.findall(r"\+[ab]\d+ =", "".join(pieces))) == 3000
    assert all(piece.startswith("=== ") for piece in pieces)
    assert council.until().status()["findings"][0]["places"] == ["a/code.py:78", "old.py:1", "b/code.py:3"]


def test_a_member_gets_its_own_files_by_name_and_the_others_by_folder(box):
    box.commit()
    for number in range(400):
        box.write(f"src/{'ab'[number % 2]}/module_{number}.py", "x = 1\n" * 5)
    first, _ = Council(box, "--review", idea="uncommitted").until("inspect").briefs().values()
    assert "src/a/ (1000)\nsrc/b/ (1000)" in first
    assert len(re.findall(r"module_\d+", first)) == 200


def agreeing(box, mode, verdict):
    box.write("pay.py", CODE)
    answers = {f"{step}-{name}": position(name) for name in FIVE for step in ("position", "converge")}
    answers["position-skeptic"] += found(TWICE)
    answers["refute-architect"] = f"- **F1: {verdict}.** I followed the callers."
    answers["design"] = DESIGN + "## Dispositions\n- mend: F1"
    return Council(box, mode, answers=answers)


@pytest.mark.parametrize(
    ("mode", "verdict", "converges"),
    [("--standard", "stands", False), ("--standard", "refuted", True), ("--guided", "stands", True)],
)
def test_agreement_spends_the_challenge_on_refuting(box, mode, verdict, converges):
    council = agreeing(box, mode, verdict).until("review-converge")
    assert "refute" in council.seen and ("converge" in council.seen) == converges
    assert "A retry charges twice" in council.step["text"] and council.step["default"] == "approve"


def test_the_design_holds_every_finding_and_a_blocker_needs_a_story_or_a_waiver(box):
    council = agreeing(box, "--standard", "stands").until("review-position")
    assert "A retry charges twice" in council.step["text"]
    council.choose("approve", "--note", "No new servers")
    assert "no disposition for F1" in council.until("design").submit("design", DESIGN, code=1).stderr
    assert "converge" in council.seen
    design = council.until("prd").read("design.md")
    for part in ("## Constraints\n\nTwo developers", "Notes\n\n- No new servers", "### F1 (critical)", "## Coverage"):
        assert part in design
    assert "the blocker F1" in council.submit("prd", PRD + "## Technical Notes\nSee F1.", code=1).stderr
    assert "own words" in box.run("council-submit", "--waive", "F1", code=1).stderr
    box.run("council-submit", "--waive", "F1", "--note", "Refunds are cheap")
    assert "Refunds are cheap" in council.until().read("prd.md")


def test_a_quick_council_takes_six_calls(box):
    council = Council(box, "--quick")
    assert "=== assembly ===" in in_process(box, "council-next")
    assert "in the part assembly" in council.submit("brief", f"{BRIEF}\n=== assembly ===\nHm", code=1).stderr
    assert "review-assembly" in council.submit("brief", f"{BRIEF}\n=== assembly ===\n{ratings()}").stdout
    council.until("sketch")
    assert council.seen == ["review-assembly", "position"]
    assert ": action" in council.submit("sketch", f"{DESIGN}=== prd ===\n{PRD}=== observations ===\nNone").stdout
    assert "US-001" not in council.read("design-sketch.md") and "US-001" in council.read("prd.md")


def test_working_state_is_marked_as_generated_and_documents_are_not(box):
    council = Council(box, "--quick")
    for name, marked in {"state.json": "set", "briefs/record.md": "set", "design.md": "unspecified"}.items():
        assert box.git("check-attr", "linguist-generated", f"{council.folder}/{name}").split()[-1] == marked


def test_an_audit_takes_paths(box):
    box.write("api/a.py", "one\n")
    box.write("web/b.js", "one\n")
    assert "no such file" in box.run("council-start", "--audit", "apl/", code=1).stderr
    briefs = Council(box, "--audit", idea="api").until("audit").briefs().values()
    assert {name for text in briefs for name in re.findall(r"(?m)^- (\S+\.\w+)$", text)} == {"api/a.py"}


def test_a_premortem_seats_anyone_and_ends_in_risks(box):
    answers = {"assembly": "cipher: 4 keys", "inspect-cipher": found(OPEN), "report": "## Dispositions\nF1: mend"}
    council = Council(box, "--theme", "premortem", "--mode", "review", idea="Rotate the keys", answers=answers).until()
    assert "## Risks" in council.read("report.md") and "Risks: 1 high" in council.step["text"]


def test_members_get_the_decisions_that_govern_the_target(box):
    record = "---\nstatus: accepted\napplies_to: [pay.py]\n---\n# Amounts are in pence\n\n## Decision\n\nUse pence.\n"
    box.write("docs/adr/0001-pence.md", record)
    assert all("Amounts are in pence" in text for text in review(box, {}).briefs().values())


def test_the_last_member_to_answer_can_correct_a_sound_answer(box):
    council = review(box, {}, seats="skeptic")
    council.submit("inspect-skeptic", found(TYPO))
    council.submit("inspect-skeptic", found(TWICE))
    assert council.next()["step"] == "report"
    assert "charges twice" in council.read("report.md") and "unused import" not in council.read("report.md")


def test_the_conductors_record_cuts_a_long_finding_after_a_sentence_and_points_to_the_rest(box):
    long = "### high: Twice\n" + "No key is sent, e.g. on a retry. " * 30 + "\n- At: pay.py:3"
    council = review(box, {"inspect-skeptic": found(long, TYPO)}, seats="skeptic").until("report")
    record = council.briefs()["report"]
    assert "on a retry. (More under F1 in report.md.)" in record and "More under F2" not in record


def test_a_review_plans_nothing_until_it_is_asked_for_stories_and_shows_what_will_stay(box):
    answers = {"inspect-skeptic": found(TWICE, OPEN), "report": "## Dispositions\n- mend F1\n- accept F2: rare"}
    council = review(box, answers, seats="skeptic")
    assert [council.until(step).step["label"] for step in ("report", "done")] == ["Report", "Report"]
    assert "Anyone can refund (accepted)" in council.step["text"]
    assert "Planning: prd\n\nTurn the findings to mend into stories" in council.choose("stories").stdout
    in_process(box, "council-submit", council.id, "--waive", "F1", "--note", "One shop only")
    assert "charges twice (waived by the user)" in council.until().step["text"]
