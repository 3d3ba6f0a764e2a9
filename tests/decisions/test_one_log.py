"""Search, handover, session start, export and page give every decision the same status."""

import html
import re
import time

import pytest

from parley.decisions.entries import IN_FORCE, SOURCES, STATUSES
from records import CONSULT, NYGARD, OLD_COUNCIL, QUEUE, SPEC, decision, outline

TODAY = time.strftime("%Y-%m-%d")  # A handover lists the last day's decisions.
EXPECTED = {
    "Poll for mail": ("discuss", "superseded"),
    "Push mail": ("discuss", "confirmed"),
    "Batch mail": ("discuss", "proposed"),
    "Fax mail": ("discuss", "deprecated"),
    "Sing mail": ("discuss", "unknown"),
    "Carrier pigeons": ("discuss", "rejected"),
    "Translate mail": ("discuss", "deferred"),
    "Refund to store credit": ("consult", "superseded"),
    "Refund to the original card": ("consult", "superseded"),
    "Index products nightly": ("spec", "confirmed"),
    "Region": ("council", "confirmed"),
    "Cache in memory": ("design", "superseded"),
    "Log as JSON": ("design", "accepted"),
    "Keep invoices for ten years": ("adr", "accepted"),
    "Serve from one host": ("adr", "partially superseded"),
    "Build with make": ("adr", "superseded"),
}
PAGE_ITEM = r'<span class="title">(?:<span class="label">.*?</span> )?(.*?)</span> <span class="status">(.*?)</span>'


def write_today(box, path, text):
    box.write(path, re.sub(r"\d{4}-\d\d-\d\d", TODAY, text))


def lay_out(box):
    outline(box, "## Rejected\n\n- Carrier pigeons (too slow)\n\n## Deferred\n\n- Translate mail\n")
    decision(box, "D01-poll", "Poll for mail")
    decision(box, "D02-batch", "Batch mail", status="Proposed", head="**Supersedes**: D01")
    decision(box, "D03-fax", "Fax mail", status="Deprecated")
    decision(box, "D04-sing", "Sing mail", status="Banana")
    write_today(box, "docs/discussions/01-discussion-refunds.md", CONSULT)
    write_today(box, "docs/specifications/01-spec-search.md", SPEC)
    for name, text in OLD_COUNCIL.items():
        session = f"hosting-{TODAY.replace('-', '')}-0900"
        write_today(box, f".claude/council/sessions/{session}/{name}", text.replace("hosting-20260220-0900", session))
    write_today(
        box,
        "openspec/changes/archive/speed/design.md",
        "# Speed\n\nDate: 2026-01-01\n\n## Context\n\nIt is slow.\n\n## Decisions\n\n"
        "### Cache in memory\n\nA dictionary.\n\n### Log as JSON\n\nOne line each.\n",
    )
    write_today(box, "doc/adr/0007-invoices.md", NYGARD)
    partly = NYGARD.replace("7. Keep invoices for ten years", "8. Serve from one host")
    write_today(box, "doc/adr/0008-host.md", partly.replace("Accepted", "Partially superseded"))
    write_today(
        box,
        "doc/adr/0006-make.rst",
        "Build with make\n===============\n\nDate: 2026-01-01\n\nStatus\n------\n\nAccepted\n\n"
        "Context\n-------\n\nWe build.\n\nDecision\n--------\n\nA Makefile.\n",
    )


def named_in(lines):
    return {title for title in EXPECTED if any(line.startswith(title) for line in lines)}


def test_every_reader_gives_every_decision_the_same_status(box):
    lay_out(box)
    before = {each["title"]: each for each in box.json("find-decisions")}
    saved = box.read(box.run("pre-compact-handover", "--session", "s").stdout.splitlines()[0])
    quoted = named_in(re.findall(r"- Recorded: (.*)", saved))
    assert quoted == {title for title, each in before.items() if each["status"] in IN_FORCE}

    replaced = {"Poll for mail", "Refund to the original card", "Cache in memory", "Build with make"}
    flags = [f"--supersedes={before[title]['key']}" for title in sorted(replaced)]
    box.run("record-decision", "Push mail", "--choice", "A webhook", "--discussion", QUEUE, *flags)
    statuses = {title: status for title, (_, status) in EXPECTED.items()}
    in_force = {title for title, status in statuses.items() if status in IN_FORCE}
    assert set(statuses.values()) == set(STATUSES)
    assert {source for source, _ in EXPECTED.values()} == set(SOURCES)

    assert {each["title"]: (each["source"], each["status"]) for each in box.json("find-decisions")} == EXPECTED
    assert named_in(box.json("write-handover")["decision"]) == in_force

    start = box.hook("session-start", session_id="s", source="compact")["hookSpecificOutput"]["additionalContext"]
    assert named_in(re.findall(r"- Recorded: \[now superseded by [^\]]+\] (.*)", start)) == replaced
    assert named_in(re.findall(r"- Recorded: (.*)", start)) == in_force - {"Push mail"}

    settled = box.json("show-settled", QUEUE)
    assert [each["text"] for each in settled["settled"]] == ["Push mail: A webhook"]
    assert settled["rejected"] == ["Carrier pigeons"]
    assert settled["open"] == ["Batch mail", "Status unknown: Sing mail", "Deferred: Translate mail"]

    exported = [each["path"] for each in box.json("export-adr")["exported"]]
    copies = [each for each in box.json("find-decisions", "--source", "adr") if each["path"] in exported]
    assert {each["title"]: each["status"] for each in copies} == {
        title: status.replace("confirmed", "accepted")
        for title, (source, status) in EXPECTED.items()
        if source != "adr" and status in (*IN_FORCE, "superseded")
    }
    for path in ("doc/adr/0006-make.rst", *(each["path"] for each in copies if each["status"] == "superseded")):
        (line,) = re.findall(r"(?i)superseded by.*", box.read(path))
        assert any(name.removeprefix("doc/adr/") in line for name in exported) and ".discuss" not in line
    assert box.json("export-adr") == {"exported": [], "updated": []}

    page = box.read(box.run("build-site").stdout.splitlines()[0])
    assert sorted(re.findall(PAGE_ITEM, html.unescape(page))) == sorted(statuses.items())


@pytest.mark.parametrize("first", [[], [f"{QUEUE}/decisions/D01-poll.md"]], ids=["all", "named"])
def test_a_superseded_export_links_to_an_adr(box, first):
    decision(box, "D01-poll", "Poll")
    decision(box, "D02-push", "Push", head="**Supersedes**: D01")
    old, new = (each["path"] for each in box.json("export-adr", *first)["exported"])
    assert f"superseded by [ADR-0002]({new.rpartition('/')[2]})" in box.read(old)


def test_a_package_sees_and_replaces_the_decisions_of_the_whole_repository(box):
    write_today(box, "doc/adr/0007-invoices.md", NYGARD.replace("Accepted", "Accepted (board vote)"))
    outline(box, folder=f"shop/{QUEUE}")

    def run(*args):
        return box.run(*args, cwd=box.path("shop")).stdout

    assert "ten years. (../doc/adr/0007-invoices.md)" in run("write-handover")
    run("record-decision", "Shred invoices", "--choice", "Yearly", "--supersedes", "doc/adr/0007-invoices.md")
    assert "ten years" not in run("write-handover")
    assert "Nothing in it is marked as decided" in run("show-settled", "doc/adr/0007-invoices.md")
    run("export-adr")
    old = box.read("doc/adr/0007-invoices.md")
    assert "board vote" in old and "0008-shred-invoices.md" in old and ".discuss" not in old
