"""Records as teams write them give the right status, date, choice and links."""

import shutil
from pathlib import Path

import pytest

import records
from parley import Refusal
from parley.decisions import lineage, team_records
from parley.formats import adr, dates, decision, record, statuses

SPECIMENS = Path(__file__).parent / "fixtures/records"
RIGHT = {  # The status and date of each decision, in the order of their paths.
    "asciidoc": ["rejected", "accepted 2025-04-14"],
    "choice-heading": ["accepted"] * 4,
    "date-forms": ["accepted 2025-04-25", "accepted 2025-05-20", "accepted 2025-06-18"],
    "discussion-headings": ["confirmed 2025-04-14"] * 5,
    "folder-elsewhere": ["accepted", "accepted 2025-04-14", "accepted 2025-04-14"],
    "front-matter-links": ["superseded", "accepted"],
    "german": ["superseded 2025-04-14", "proposed 2025-05-20", "accepted"],
    "japanese": ["proposed 2025-04-14", "rejected"],
    "monorepo": ["accepted 2025-04-14"] * 2,
    "openspec-design": ["accepted 2025-04-14"] * 2,
    "prefixed-table": ["accepted"],
    "rfc-folders": ["accepted", "rejected"],
    "rst": ["proposed 2025-04-14"],
    "single-log": ["accepted 2025-04-14", "accepted 2025-05-20"],
    "single-log-in-adr-folder": ["superseded", "accepted"],
    "spanish": ["superseded 2025-04-14", "accepted 2025-05-20"],
    "status-by-folder": ["rejected"],
    "status-from-prose": ["accepted 2025-04-14"] * 3 + ["proposed 2025-04-14"],
    "status-unknown-word": ["deprecated 2025-04-14", "unknown 2025-04-14", "proposed 2025-04-14"],
    "y-statement": ["accepted"],
}


def test_every_specimen_reads_right(box):
    for name in RIGHT:
        shutil.copytree(SPECIMENS / name, box.path(name))
    found = sorted(box.json("find-decisions", "--limit", "0"), key=lambda each: (each["path"], each["line"]))
    read = {name: [] for name in RIGHT}
    for each in found:
        read[each["path"].partition("/")[0]].append(f"{each['status']} {each['date']}".strip())
    assert read == RIGHT
    assert all(each["choice"] for each in found)
    assert all(len(each["superseded_by"]) == (each["status"] == "superseded") for each in found)
    assert {each["title"] for each in found if each["path"].startswith("prefixed")} == {"Use paper envelopes"}
    assert (found[-1]["choice"], found[-1]["rejected"]) == ("paper", ["foil"])


STATUS_VALUES = {
    "accepted": [
        "Accepted. Superseded ADR-3",
        "Accepted; deprecated calls are removed",
        "Accepted (the chart is superseded by ADR-9)",
        "Accepted\n\nThe chart (v2) is replaced by ADR-9.",
        "Accepted\n\nRejected by the last board, but taken up again",
        "Accepted (was proposed)",
        "Accepted. Deprecated: the stapler.",
        "Accepted\n\n- Rejected: Redis\n- Deferred: caching",
        "Accepted, pending rollout",
        "Accepted (superseded by: none)",
        "Accepted\nSuperseded by: -",
        "Proposed → Accepted",
        "- 2024-01-02 Proposed\n- 2024-02-03 Accepted",
        "- [ ] Proposed\n- [x] Accepted\n- [ ] Rejected",
        "Vorgeschlagen | **Akzeptiert** | Abgelehnt",
        "![](https://img.shields.io/badge/status-accepted-green)",
        "Partially implemented",
        "已采纳（取代 ADR-1）",
        "承認済み",
        "Acceptée",
        "Aceito",
    ],
    "superseded": [
        "~~Accepted~~ Superseded",
        "Accepted\n\nThis decision has been superseded\nby ADR-9.",
        "Accepted (superseded on 2024-03-01 by ADR-9)",
        "Durch ADR-9 ersetzt",
        "ADR-0009 により置き換え",
        "Remplacée par l'ADR-9",
        "Substituído pelo ADR-9",
    ],
    "partially superseded": ["Accepted, superseded in part by ADR-9", "Partly superseded", "部分被 ADR-9 取代"],
    "deprecated": ["Accepted\n\nDeprecated on 3 May 2024", "No longer valid", "非推奨", "Obsolète"],
    "proposed": ["Not yet accepted", "Under review (to be accepted in May)", "承認待ち", "Entwurf", "Final draft"],
    "deferred": ["On hold", "Aplazada"],
    "rejected": ["Not accepted", "Won't do", "Decided against", "Nicht akzeptiert", "未通过", "不採用"],
    "unknown": [
        "Marinating",
        "Unaccepted",
        "Marinating, though Sam accepted it",
        "Marinating\n\nAccepted by nobody yet",
        "Nobody has accepted or rejected this yet",
        "{proposed | rejected | accepted | deprecated | superseded by ADR-0123}",
        "Proposed / Accepted / Deprecated",
        "承認されていない",
        "???",
    ],
}


def test_a_status_comes_from_the_fields_own_value():
    for status, values in STATUS_VALUES.items():
        read = {value: adr.read(f"# T\n\n## Status\n\n{value}\n\n## Decision\n\nIt is obsolete.\n") for value in values}
        assert {value: found.status for value, found in read.items()} == dict.fromkeys(values, status)
        assert status != "accepted" or not any(found.superseded_by for found in read.values())


def test_a_status_is_found_wherever_it_stands():
    heads = [
        "Status\n------\n\nRejected",
        "## Status: Rejected",
        "## 1. Status\n\n> Rejected",
        "**Status**\n\nRejected",
        "**Status: Rejected**",
        "Status\n: Rejected",
        "> **Date:** 2024-01-02 | **Status:** Rejected",
        "* Statut : rejeté",
        "Field | Value\n--- | ---\nStatus | Rejected",
        "| Date | Status | Owner |\n|---|---|---|\n| 2024-01-02 | Rejected | Sam |",
        "| Status |\n|---|\n| Rejected |",
        "## Metadata\n\n- Status: rejected",
        "## Context\n\nText.\n\n## Status\n\nRejected",
        "Status: rejected\n\n## Options\n\n### Redis\n\n#### Status\n\nDeprecated",
        "```\nstatus: accepted\n```\n\nStatus: rejected",
    ]
    assert {head: adr.read(f"# T\n\n{head}\n").status for head in heads} == dict.fromkeys(heads, "rejected")
    assert adr.read('+++\nstatus = "rejected"\n+++\n# T\n').status == "rejected"


@pytest.mark.parametrize(
    ("text", "supersedes", "superseded_by"),
    [
        ("---\nsupersedes: [1, 2]\nsuperseded-by: null\n---\n# T", ("1", "2"), ()),
        ("---\nsupersedes:\n  - ADR-1\n  - '0002-b.md'\n---\n# T", ("ADR-1", "0002-b.md"), ()),
        ("---\nsupersededBy: 0009-c\n---\n# T", (), ("0009-c",)),
        ("# T\n\n## Status\n\nAccepted\n\nSupersedes:\n\n- [A](a.md)\n- [B](b.md)", ("a.md", "b.md"), ()),
        ("# T\n\n## Status\n\nSuperseded by\n[the new\nplan][new]\n\n[new]: c.md", (), ("c.md",)),
        ("# T\n\n- Status: superseded\n  by ADR-9\n- Date: 2024-01-02", (), ("ADR-9",)),
        ("# T\n\n- Supersedes:\n  - ADR-1\n  - ADR-2\n- Related: ADR-3", ("ADR-1", "ADR-2"), ()),
        ("# T\n\nStatus: accepted, supersedes ADR-1 and ADR-2, which amended ADR-3", ("ADR-1", "ADR-2"), ()),
        ("# T\n\nStatus: superseded in 2021 (see ADR-9)", (), ("ADR-9",)),
        ("# T\n\n| | |\n|-|-|\n| Supersedes | N/A |\n| Superseded by | N/A |\n| Other docs | [A](a.md) |", (), ()),
        ("# T\n\n| | |\n|-|-|\n| Superseded by | [C](c.md) |\n| Other docs | [A](a.md) |", (), ("c.md",)),
        ("# T\n\n## Supersedes\n\n- ADR-1\n\n## Links\n\n- ADR-4 supersedes ADR-3", ("ADR-1",), ()),
        ("# T\n\n**Status**: Accepted\n**Partially superseded:** ADR-9 revises it", (), ("ADR-9",)),
    ],
)
def test_supersession_is_read_in_each_form(text, supersedes, superseded_by):
    found = adr.read(text + "\n")
    assert (found.supersedes, found.superseded_by) == (supersedes, superseded_by)


def linked(texts):
    entries = [entry for path, text in texts.items() for entry in team_records.of_adr_file(path, text).entries]
    return [entry.status for entry in lineage.link(entries)]


def test_only_a_decision_in_force_replaces_another_and_only_as_far_as_it_says():
    for claim, status in {
        "Accepted. Supersedes ADR-1": "superseded",
        "Accepted. Partially supersedes ADR-1": "partially superseded",
        "Accepted. Supersedes the retry limit of ADR-1": "partially superseded",
        "Accepted. Supersedes JIRA-1": "accepted",
        "Proposed. Supersedes ADR-1": "accepted",
        "Marinating. Supersedes ADR-1": "accepted",
    }.items():
        texts = {"adr/accepted/0001-a.md": "# A\n\nText.\n", "adr/0002-b.md": f"# B\n\nStatus: {claim}\n"}
        assert (claim, linked(texts)[0]) == (claim, status)


def test_dates():
    same = ["2025-04-25", "2025/4/25", "25.04.2025", "25/04/2025", "04/25/2025", "2025年4月25日", "April 25th, 2025"]
    same += ["25 Apr 2025", "25. April 2025", "25 avril 2025", "25 de abril de 2025", "2025-Apr-25", "25/04/25"]
    assert {dates.iso(text) for text in same} == {"2025-04-25"}
    assert {dates.iso(text) for text in ("01/02/2026", "v1.2.10", "2025-13-45", "YYYY-MM-DD")} == {""}
    assert adr.read("# T\n\nFecha: 01/02/2026\n").date == "2026-02-01"


LOGS = {
    "table": "| ID | Date | Decision | Status |\n|---|---|---|---|\n"
    "| 1 | 2025-04-14 | Use paper | Superseded by 2 |\n| 2 | 2025-05-20 | Use cloth | Accepted |",
    "list": "- 2025-04-14: Use paper (superseded)\n- 2025-05-20: Use cloth. It lasts\n  longer.",
    "headings": "## How to use this log\n\nAdd below.\n\n## D-1: Use paper — SUPERSEDED\n\nDate: 2025-04-14\n\n"
    "## Packing\n\n### D-2: Use cloth (2025-05-20)\n\nIt lasts.\n\n## D-XXX: [Title]\n\nStatus: proposed",
    "days": "## 2025-04-14\n\n### Use paper\n\nStatus: superseded\n\n## 2025-05-20\n\n### Use cloth\n\nIt lasts.",
    "groups": "## Superseded\n\n- 2025-04-14 Use paper\n\n## Active\n\n- **2025-05-20**: Use cloth",
}


@pytest.mark.parametrize("form", LOGS)
def test_one_file_holds_many_decisions(form):
    entries = team_records.of_adr_file("DECISIONS.md", f"# Decisions\n\n{LOGS[form]}\n").entries
    assert [(each.title, each.status, each.date) for each in entries] == [
        ("Use paper", "superseded", "2025-04-14"),
        ("Use cloth", "accepted", "2025-05-20"),
    ]


def test_an_index_holds_no_decision_and_a_record_with_numbered_points_holds_one():
    index = "# Decisions\n\n| Title | Status |\n|---|---|\n| [Paper](0001-a.md) | Accepted |\n\n- [Cloth](0002-b.md)\n"
    assert linked({"adr/decisions.md": index}) == []
    points = "# Packing\n\nStatus: proposed\n\n## Decision\n\n### D1: Paper\n\nYes.\n\n### D2: String\n\nYes.\n"
    assert linked({"adr/packing.md": points, "adr/0001-packing.md": points}) == ["proposed", "proposed"]


def test_design_files():
    text = (
        "## Decisions\n\n- **Decision**: Keep lists\n- Alternatives considered: accounts\n- Decision: Cap at fifty\n\n"
        "## Risks\n\n- Loss\n"
    )
    entries = team_records.of_design_file("openspec/changes/add-lists/design.md", text).entries
    assert [(each.title, each.status, each.rejected) for each in entries] == [
        ("Keep lists", "proposed", ["accounts"]),
        ("Cap at fifty", "proposed", []),
    ]
    text = "# Research\n\n## 1. Storage\n\n**Decision**: SQLite\n\n**Rationale**: One file\n\n## Summary\n\nDone.\n"
    text += "\n## Gates\n\n| Principle | Status |\n|---|---|\n| Simple | Pass |\n| Tested | Pass |\n"
    (entry,) = team_records.of_design_file("specs/001-shop/research.md", text).entries
    assert (entry.title, entry.choice, entry.reason, entry.line) == ("Storage", "SQLite", "One file", 3)


def test_only_headings_that_say_decided_hold_a_rooms_decisions():
    headings = ["Decisions needed", "Decisions to make", "Decisions (still open)", "Decision criteria", "Not agreed"]
    assert not record.parse("".join(f"## {heading}\n\n- Open at nine.\n\n" for heading in headings)).decisions


@pytest.mark.parametrize(
    ("name", "before", "old", "new"),
    [
        ("a.md", "# T\n\n**Status:** {}\n**Datum:** 2025-04-14", "akzeptiert", "ersetzt durch [ADR-9](9-b.md)"),
        ("a.md", "# T\n\n| | |\n|-|-|\n| Status | {} |\n| By | Sam |", "Approved", "Superseded by [ADR-9](9-b.md)"),
        ("a.md", "# T\n\n- Status: {}Accepted (vote,\n  3 May)", "", "Superseded by [ADR-9](9-b.md); was: "),
        ("a.md", "# T\n\nStatus\n------\n\n> Pick one\n\n{}", "Accepted", "Superseded by [ADR-9](9-b.md)"),
        ("a.md", "---\nstatus: {} # ours\n---\n# T", "承認", '"[ADR-9](9-b.md) により置き換え"'),
        ("a.md", "T\n===\n{}\nText", "", "\nStatus: superseded by [ADR-9](9-b.md)\n"),
        ("a.rst", "T\n###\n\nStatus\n******\n\n{}", "**Accepted**", "Superseded by `ADR-9 <9-b.md>`__"),
        ("a.adoc", "= T\n:status: {}\n\n* Status: {{status}}", "accepted", "superseded by link:9-b.md[ADR-9]"),
    ],
)
def test_a_new_status_changes_only_the_status(name, before, old, new):
    changed = adr.with_status(before.format(old) + "\n", "superseded", ("9-b.md",), name)
    assert changed == before.format(new) + "\n"
    assert adr.read(changed, name).superseded_by == ("9-b.md",)
    assert adr.with_status(changed, "superseded", ("9-b.md",), name) == changed


def test_a_status_that_cannot_be_changed_safely_is_refused():
    grid = "T\n===\n\n+--------+----------+\n| Status | Accepted |\n+--------+----------+\n"
    with pytest.raises(Refusal) as refused:
        adr.with_status(grid, "superseded", ("9-b.md",), "a.rst")
    assert (refused.value.path, refused.value.line) == ("a.rst", 5)


def test_a_decision_document_shares_the_vocabulary_and_keeps_its_remark():
    for value in ("Withdrawn", "On hold", "Deprecated", "Marinating"):
        assert decision.read(f"# T\n\n**Status**: {value}\n").status == statuses.read(value).status != "accepted"
    changed = decision.superseded("# T\n\n**Status**: ✅ Confirmed (board vote)\n", "[D2](D02-b.md)")
    assert "(board vote)" in changed
    assert (decision.read(changed).status, decision.read(changed).superseded_by) == ("superseded", ("D02-b.md",))


def test_a_deferred_item_is_a_decision_and_a_wrapped_option_is_whole(box):
    records.outline(box, "## Deferred\n\n- Q3: Support Thai? (revisit in June)\n")
    records.decision(box, "D01-a", "Use cookies", "Cookies\n\n## Rejected\n\n- Redis: fast, but\n  one more service")
    found = {each["status"]: each for each in box.json("find-decisions")}
    assert (found["deferred"]["title"], found["deferred"]["reason"]) == ("Support Thai?", "revisit in June")
    assert found["confirmed"]["rejected"] == ["Redis: fast, but one more service"]


def test_a_decision_in_a_spec_or_a_free_form_record_may_have_its_own_status(box):
    box.write("docs/specifications/01-spec-search.md", records.SPEC + "**Status**: Withdrawn\n")
    box.write("docs/discussions/01-discussion-a.md", "# A\n\n### Decision: Open at nine\n\n**Status**: On hold\n")
    assert {(each["source"], each["status"]) for each in box.json("find-decisions")} == {
        ("spec", "rejected"),
        ("consult", "deferred"),
    }


def read_log(box, name, text):
    box.write(name, text)
    return sorted(box.json("find-decisions"), key=lambda each: each["line"])


@pytest.mark.parametrize(
    ("body", "titles"),
    [
        ("## Paper\n\nIt composts.\n\n## Vans\n\nWe also tried:\n\n- bikes\n- boats\n", ["Paper", "Vans"]),
        ("## Paper\n\n**Why:**\n- cheap\n\n## Vans\n\n**Why:**\n- dry\n", ["Paper", "Vans"]),
        ("## Paper\n\n### Gains\n\n- cheap\n\n## Vans\n\n### Gains\n\n- dry\n", ["Paper", "Vans"]),
        ("## Packing\n\n- Paper\n- Glue\n\n## Delivery\n\n- Vans\n", ["Paper", "Glue", "Vans"]),
        ("## Packing\n\nSo far:\n\n- 2025-01-02: Paper\n- 2025-01-03: Glue\n", ["Paper", "Glue"]),
    ],
)
def test_the_points_that_explain_a_decision_are_no_decisions(box, body, titles):
    text = f"# Decisions\n\n{body}".replace("## Paper", "## 1. Paper").replace("## Vans", "## 2. Vans")
    assert [each["title"] for each in read_log(box, "DECISIONS.md", text)] == titles


def test_a_numbered_log_in_a_readme_keeps_the_entry_that_has_no_label(box):
    text = "# Shop\n\n## 1. Bags\n\nDecision: Paper.\n\n## 2. Glue\n\nStarch.\n\n## 3. Vans\n\nDecision: Two.\n"
    assert [each["choice"] for each in read_log(box, "docs/decisions/README.md", text)] == ["Paper.", "Starch.", "Two."]


def test_a_remark_closes_a_heading_that_has_a_dash(box):
    text = "# Log\n\n## D1: Bags - foil (superseded by D2)\n\nShiny.\n\n## D2: Bags - paper (2025-01-02)\n\nPlain.\n"
    assert [(each["title"], each["status"], each["date"]) for each in read_log(box, "DECISIONS.md", text)] == [
        ("Bags - foil", "superseded", ""),
        ("Bags - paper", "accepted", "2025-01-02"),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "**Status.** Rejected\n\n**Context.** Damp.\n\n**Decision.** Use foil.\n\n**Consequences.** Waste.\n",
        "## ステータス Status\n\n却下\n\n## Decision 決定\n\nUse foil.\n",
        "## Status\n\n**Rejected.** Too dear.\n\n## What we decided\n\nUse foil.\n",
    ],
)
def test_labels_may_end_in_a_full_stop_or_be_in_two_languages(box, body):
    (found,) = read_log(box, "docs/adr/0001-foil.md", f"# Foil\n\n{body}")
    assert (found["status"], found["choice"]) == ("rejected", "Use foil.")


def test_a_choice_that_is_still_to_be_made_is_not_accepted(box):
    text = "# Log\n\n## D1: Bags\n\nDecision: Paper.\n\n## D2: Vans\n\nDecision: TBD\n"
    assert [each["status"] for each in read_log(box, "DECISIONS.md", text)] == ["accepted", "proposed"]
