"""A record that is not in force never reads as accepted, however its team spells that."""

import re

import pytest

from parley import Refusal
from parley.formats import adr

PARTS = {
    "md": "# 1. Foil\n\n{}\n\n## Context\n\nSeeds get damp.\n\n## Decision\n\nUse foil.\n",
    "rst": "1. Foil\n=======\n\n{}\n\nDecision\n--------\n\nUse foil.\n",
    "adoc": "= 1. Foil\n\n{}\n\n== Decision\n\nUse foil.\n",
}
REJECTED = {
    "md": [
        "**Status** – Rejected",
        "Status - Rejected",
        "**Status** Rejected",
        "Status = rejected",
        "## Status - Rejected",
        "## Status (Rejected)",
        "## Status\n\n### Rejected",
        "## Status and date\n\nRejected, 2024-01-02",
        "Status | Rejected\n--- | ---\nDate | 2024-01-02",
        "<table><tr><td>Status</td><td>Rejected</td></tr></table>",
        "<p><strong>Status:</strong> Rejected</p>",
        "【状态】已否决",
        '!!! note "Status: Rejected"',
        ":::info Status\nRejected\n:::",
        "```yaml\nstatus: rejected\n```",
        "Date: 2024-01-02 Status: Rejected",
        "2024-01-02 · Rejected",
        "**Rejected**",
        "Stand: abgelehnt",
        "## Estado actual\n\nRechazada",
        "> **Rejected.** It traps damp.",
        "![status](https://img.shields.io/badge/status-rejected-red)",
        "**Estado de la decisión:** rechazada",
    ],
    "rst": [".. adr::\n   :id: 1\n   :status: Rejected", "====== ========\nStatus Rejected\n====== ========"],
    "adoc": [
        "|===\n|Date |Status |Owner\n\n|2024-01-02\n|Rejected\n|Sam\n|===",
        "|===\n|Status |Rejected\n\n|Date |2024-01-02\n|===",
        "== Status\n\n[.red]#Rejected#",
        ":page-status: rejected",
        "NOTE: Status: Rejected",
    ],
}
NO_STATUS = [
    "**Status** codes are kept short.",
    "Stand: 2024-01-02",
    "## Estado actual\n\nRechazamos los sobres húmedos a mano.",
    "- **Status** – shows each parcel's last scan",
    "The feed says:\n\n```yaml\nstatus: rejected\n```",
    "**Rejected**\n\n- Paper\n- Glass",
    "**Propuesta**\n\nUsar aluminio.",
    "<!-- status: proposed, rejected or accepted -->",
]
VALUES = {
    "accepted": [
        "Accepted (Phase 2: rejected)",
        "Accepted (old scale: deprecated)",
        "Accepted (proposed | accepted | deprecated)",
        "Retroactively accepted",
        "- 2023-01-01: Rejected\n- 2024-05-01: Accepted",
        "Active since May",
        "Complete for v2",
        "已接受并实施",
    ],
    "proposed": ["Proposed (prototype: done)", "Final comment period", "決定待ち", "确认中", "Em avaliação"],
    "deferred": ["- 2024-01-01 Accepted\n- 2024-06-01 Deferred", "Accepted 2024-01-01\n\nOn hold since 2024-06-01"],
    "deprecated": [
        "Accepted, but no longer applies",
        "Accepted (edit: reverted)",
        "Akzeptiert, inzwischen veraltet",
        "Accepted\n\nDeprecated since 2024-06-01",
    ],
    "superseded": ["Supersedida por ADR-7", "Accepted (audit: superseded by ADR-7)"],
    "unknown": [
        "Accepted?",
        "Approved: no",
        "Complete rewrite needed",
        "Merged into ADR-7",
        "採用見送り",
        "完成度 50%",
    ],
}
LOGS = {
    "## [Rejected] D-1 Foil\n\nDamp.\n\n## D-2 DEFERRED: Glass\n\nHeavy.": ["rejected", "deferred"],
    "## D-1 Foil\n\nLight.\n\n## D-2 Paper (supersedes D-1)\n\nDry.": ["superseded", "accepted"],
    "## D-1 Foil\n\nLight.\n\n## D-2 Paper\n\nSupersedes: #1": ["superseded", "accepted"],
    "## Decisiones tomadas\n\n- Papel\n\n## Decisiones pendientes\n\n- Vidrio": ["accepted", "proposed"],
    "- Drop the scale (deprecated) for a new one\n- Ship on Mondays": ["accepted", "accepted"],
    "No | Decision | Status\n--|--|--\n1 | Foil | Superseded by 2\n2 | Paper | Accepted": ["superseded", "accepted"],
    "| Decision | Why |\n|---|---|\n| Paper | Dry |\n\n| Mondays | The van |": ["accepted", "accepted"],
}


def statuses_of(box, files):
    """Each file is tried in a package of its own."""
    for number, (name, text) in enumerate(files):
        box.write(f"{number}/{name}", text)
    found = [[] for _ in files]
    for entry in sorted(box.json("find-decisions", "--limit", "0"), key=lambda entry: entry["line"]):
        found[int(entry["path"].partition("/")[0])].append(entry["status"])
    return found


def records(kind, heads):
    return [(f"docs/adr/0001-foil.{kind}", PARTS[kind].format(head)) for head in heads]


@pytest.mark.parametrize("kind", REJECTED)
def test_a_status_is_read_in_each_spelling(box, kind):
    found = statuses_of(box, records(kind, REJECTED[kind]))
    assert dict(zip(REJECTED[kind], found)) == {head: ["rejected"] for head in REJECTED[kind]}


@pytest.mark.parametrize("kind", REJECTED)
def test_a_new_status_keeps_every_other_word_or_is_refused(kind):
    for name, text in records(kind, REJECTED[kind]):
        try:
            changed = adr.with_status(text, "deprecated", (), name)
        except Refusal:
            continue
        assert adr.read(changed, name).status == "deprecated"
        lost = [line for line in text.split("\n") if line not in changed.split("\n")]
        assert len(lost) <= 1 and all(re.search("ejected|否决|echazada|abgelehnt", line) for line in lost)


def test_what_only_looks_like_a_status_gives_none(box):
    assert statuses_of(box, records("md", NO_STATUS)) == [["accepted"]] * len(NO_STATUS)


def test_a_title_a_folder_a_comment_or_a_last_line_may_give_the_status(box):
    plain, name = PARTS["md"].format(""), "docs/adr/0001-foil.md"
    titles = ("[Rejected] Foil", "ADR-1: Foil (rejected)", "1. REJECTED: Foil")
    files = [(name, plain.replace("1. Foil", title)) for title in titles]
    files += [(f"docs/adr/{folder}/0001-foil.md", plain) for folder in ("cancelled", "rechazadas", "已否决")]
    files += [("docs/adr/0001-foil.rejected.md", plain)]
    files += [(name, f"<!--\nstatus: rejected\n-->\n{plain}")]
    files += [(name, f"{plain}\n## Consequences\n\nNone.\n\n**Status:** Rejected\n")]
    assert statuses_of(box, files) == [["rejected"]] * len(files)


@pytest.mark.parametrize("status", VALUES)
def test_only_the_fields_own_verdict_counts(box, status):
    found = statuses_of(box, records("md", [f"## Status\n\n{value}" for value in VALUES[status]]))
    assert dict(zip(VALUES[status], found)) == {value: [status] for value in VALUES[status]}


def test_a_log_gives_each_entry_its_status(box):
    found = statuses_of(box, [("docs/decision-log.md", f"# Log\n\n{text}\n") for text in LOGS])
    assert dict(zip(LOGS, found)) == LOGS
