import shlex

import yaml

from records import MADR, NYGARD, QUEUE, decision, one_of_each, outline
from sandbox import ROOT


def report(box, *args):
    return box.run("check-decisions", *args, code=1).stdout.splitlines()


def test_a_sound_log_passes_and_stays_untouched(box):
    one_of_each(box)
    box.commit()
    assert box.run("check-decisions").stdout.splitlines() == [
        "No problems found. Decisions read: 10.",
        f"Looked in 9 folders of {box.project}.",
        "  .claude/council: 1 (council)",
        "  .discuss: 2 (discuss)",
        "  discuss: 1 (discuss)",
        "  doc/adr: 1 (adr)",
        "  docs/adr: 1 (adr)",
        "  docs/decisions: 1 (adr)",
        "  docs/discussions: 2 (consult)",
        "  docs/specifications: 1 (spec)",
    ]
    assert box.json("check-decisions") == []
    assert box.git("status", "--porcelain", "--ignored") == ""


def test_what_the_scripts_write_passes(box):
    box.run("new-discussion", "Bank feed")
    box.run("record-decision", "Poll [hourly]", "--choice", "Cron")
    box.run("record-decision", "Take webhooks", "--choice", "Push", "--supersedes", "D01")
    box.run("export-adr")
    assert box.json("check-decisions") == []


def test_a_confirmed_item_needs_a_document(box):
    decision(box, "D01-outbox", "Outbox")
    path = outline(box, "## ✅ Confirmed\n- D1: Outbox → [doc](decisions/D01-outbox.md)\n- D2: Retry five times\n")
    assert report(box) == [
        f"{path}:5: 'D2: Retry five times' is confirmed but has no document; run `parley record-decision`"
    ]


def test_broken_links(box):
    box.write("src/a b.py", "")
    sound = (
        "[a](../../../../src/a%20b.py:12) [b](https://example.com/x) [c](#top) [d](../../../../../elsewhere.md)"
        " `[e](in-code.md)` [f](mailto:a@example.com) [h](@handle)\n```\n[g](fenced.md)\n```"
    )
    path = decision(
        box,
        "D01-a",
        "A",
        f"{sound}\n[gone](D09-gone.md#why)\n\n[named]: ../lost.md\n[web]: <https://example.com/a> 'A'",
        head="**Supersedes**: D07",
    )
    box.write(f"{QUEUE}/notes/n.md", "![plot](plot.png)\n")
    assert [line.partition(";")[0] for line in report(box)] == [
        f"{path}:4: broken link: D07 names no single decision here",
        f"{path}:12: broken link to D09-gone.md",
        f"{path}:14: broken link to ../lost.md",
        f"{QUEUE}/notes/n.md:1: broken link to plot.png",
    ]


def test_numbers_taken_twice_by_two_branches(box):
    decision(box, "D01-a", "A")
    decision(box, "D01-other-discussion", "B", folder=".discuss/2026-03-03/other")
    for name in ("20260101-a.md", "20260101-b.md", "2026-01-01-c.md", "2026-01-01-d.md", "0007-a.md", "7-b.md"):
        box.write(f"docs/adr/{name}", NYGARD)
    for name in ("discussions/02-discussion-a", "discussions/02-discussion-b", "archive/discussions/02-discussion-c"):
        box.write(f"docs/{name}.md", "# Discussion: X\n")
    for name in ("0000-a.md", "0000-b.md"):
        box.write(f"rfcs/accepted/{name}", NYGARD)
    twin = decision(box, "01-b", "B")
    assert [line.partition(";")[0] for line in report(box)] == [
        f"{QUEUE}/decisions/D01-a.md:1: duplicate number 1: {twin.rpartition('/')[2]} has it too",
        "docs/adr/7-b.md:1: duplicate number 7: 0007-a.md has it too",
        "docs/discussions/02-discussion-b.md:1: duplicate number 2: 02-discussion-a.md has it too",
    ]


def test_each_supersession_cycle_is_reported_once(box):
    first = decision(box, "D01-a", "A", head="**Superseded By**: D02")
    second = decision(box, "D02-b", "B", head="**Superseded By**: [C](../../../../docs/adr/0001-c.md)")
    box.write("docs/adr/0001-c.md", MADR.replace("accepted", f"superseded by [A](../../{first})"))
    decision(box, "D03-leads-in", "Leads in", head="**Superseded By**: D01")
    alone = decision(box, "D04-d", "D", head="**Supersedes**: D04")
    assert [line.partition(";")[0] for line in report(box)] == [
        f"{first}:4: supersession cycle with {second}, docs/adr/0001-c.md",
        f"{alone}:4: supersession cycle with itself",
    ]


def test_unreadable_files_and_conflicts(box):
    box.write("docs/adr/0001-a.md", b"# A\n\xe9")
    box.write("docs/adr/0002-b.md", " \n")
    box.write("docs/adr/0003-c.md", "# C\n" + "x" * 3_000_000)
    box.write("docs/adr/0004-d.md", "# D\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    box.write(".council/sessions/x-20260101-0900/state.json", "{")
    found = box.json("check-decisions", code=1)
    assert [(each["path"].rpartition("/")[2], each["line"]) for each in found] == [
        ("state.json", 1),
        ("0001-a.md", 2),
        ("0002-b.md", 1),
        ("0003-c.md", 1),
        ("0004-d.md", 2),
    ]
    for each, cause in zip(found, ("JSON", "not UTF-8", "empty", "larger than", "merge conflict")):
        assert cause in each["message"]


def test_paths_narrow_the_report(box):
    decision(box, "D01-a", "A", "[x](gone.md)")
    box.write("doc/adr/0007-x.md", NYGARD)
    assert len(report(box, ".discuss")) == 1
    box.run("check-decisions", ".", cwd=box.path("doc"))
    assert "does not exist" in box.run("check-decisions", "typo", code=1).stderr


def test_the_pre_commit_hook_stops_a_commit(box):
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    (hook,) = (each for each in hooks if each["id"] == "check-decisions")
    script, *args = shlex.split(hook["entry"])
    assert (hook["id"], hook["language"], hook["pass_filenames"]) == ("check-decisions", "script", False)
    box.call(ROOT / script, *args)
    decision(box, "D01-a", "A", "[x](gone.md)")
    assert "broken link" in box.call(ROOT / script, *args, code=1).stdout
