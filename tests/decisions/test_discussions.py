"""Starting, recording, listing and closing, on every outline layout."""

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import editors
from parley import markdown
from parley.formats import decision, decision_drafts, outline, outline_edits, snapshot
from sandbox import ROOT
from talk import Talk, age

FOLDER = ".discuss/2025-03-01/shop"
LAYOUTS = {
    "table": """# Discussion: Shop

> Status: In Progress | Round: R2 | Date: 2025-03-01

## 🔵 Current Focus
- Q1: Which queue?
  - Redis
  - Postgres

## ⚪ Pending
- [x] ~~Q2: Which region?~~ → Europe
- [ ] Q3: Who is paged?

## ✅ Confirmed
| Decision | Description | Document |
|---|---|---|
| D1: Flat prices | No tiers | [D01](./decisions/D01-prices.md) |
| D2: No coupons | Later | - |

## ✅ Fixed Issues
- P1: Not a decision

## ❌ Rejected
- ~~Auctions~~ (too slow)
""",
    "bullets": """# Shop

> **Discussion Date**: 2025-03-01 ~ 2025-03-02
> **Status**: In Progress

## 🔵 Current Focus
* Q1: Which queue?

## ⚪ Pending (Implementation Tasks)
### Later
1. Q3: Who is paged?

## ✅ Confirmed Decisions
- **D7**: Flat prices → [details](decisions/D01-prices.md)
- **D1**: No coupons

```
- not an item
```

## ❌ Rejected / Superseded
| Original Idea | Final Decision | Reason |
|---|---|---|
| Auctions | Flat prices | Too slow |
""",
    "headings": """# Shop

## Current Focus

### Q1: Which queue?
- Redis
- Postgres

### Q3: Who is paged?

## Confirmed

### D1: Flat prices
- No tiers
- [Details](./decisions/D01-prices.md)

### D2: No coupons
| Option | Cost |
|---|---|
| Coupons | High |

## Rejected
- Auctions
""",
    "chinese": """# 讨论：Shop

> 状态：进行中 | 轮次：R2 | 日期：2025-03-01

## 🔵 当前焦点
- Q1：Which queue?

## ⚪ 待讨论
- [ ] Q3：Who is paged?

## ✅ 已确认
| ID | 决策 | 摘要 |
|---|---|---|
| D01 | Flat prices | 无 |
| D02 | No coupons | 以后 |

## ❌ 已否决
- Auctions
""",
    "oldest": """# 🎯 Shop

| 📅 Date | Round | Status |
|---|---|---|
| 2025-03-01 | R2 | Ongoing |

## 🔄 Discussing (2)
- Q1: Which queue?
- Q3: Who is paged?

## ⏸️ Deferred (0)
> (None)

## Below: Completed Content

### ✅ Confirmed (2)

**📌 Flat prices** `#R1` → [See Details](./decisions/D01-prices.md)
- No tiers

**📌 No coupons** `#R2`
- Later

### ❌ Rejected (1)

**╳ Auctions** `#R1`
- Reason: too slow
""",
}
SAVED_AS = {
    "plain": lambda text: text.encode(),
    **editors.SAVED_AS,
    "shouting": lambda text: re.sub(r"(?m)^##[^:\n]*", lambda found: found[0].upper(), text).encode(),
}


def lay_out(box, content):
    box.write(
        f"{FOLDER}/decisions/D01-prices.md", "# Flat prices\n\n**Status**: ✅ Confirmed\n\n## Decision\n\nOne price.\n"
    )
    return box.write(f"{FOLDER}/outline.md", content)


def bare(names):
    return [re.sub(r"^\w+: | \(.*", "", name) for name in names]


@pytest.mark.parametrize(
    ("topic", "slug"),
    [
        ("Mail queue", "mail-queue"),
        ("缓存 策略", "缓存-策略"),
        ("../../etc", "etc"),
        ("🎉", "topic"),
        ("Café; $(id)", "café-id"),
        ("长" * 300, "长" * 48),
    ],
)
def test_any_topic_gives_a_folder(box, topic, slug):
    folder = box.run("new-discussion", topic).stdout.splitlines()[0]
    assert folder == f".discuss/{time.strftime('%Y-%m-%d')}/{slug}"
    assert sorted(path.name for path in box.path(folder).iterdir()) == ["decisions", "notes", "outline.md"]


def test_the_same_topic_resumes_and_a_like_one_does_not(box):
    first = box.json("new-discussion", "C++")
    assert box.json("new-discussion", "c++") == {**first, "resumed": True}
    assert box.json("new-discussion", "C#")["path"] == first["path"] + "-2"


def test_starting_recalls_earlier_decisions(box):
    path = Talk(box).record("Queue mail in an outbox").stdout.splitlines()[0]
    assert path in box.run("new-discussion", "Retries for queued mail").stdout


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_is_read(box, layout, saved):
    lay_out(box, SAVED_AS[saved](LAYOUTS[layout]))
    (found,) = box.json("list-discussions")
    assert (found["title"], found["closed"]) == ("Shop", False)
    assert found["open_questions"] == ["Q1: Which queue?", "Q3: Who is paged?"]
    assert bare(found["confirmed"]) == ["Flat prices", "No coupons"]
    assert bare(found["unwritten"]) == ["No coupons"]
    assert bare(found["rejected"]) == ["Auctions"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_is_edited_in_place(box, layout):
    path = lay_out(box, SAVED_AS["utf-16"](LAYOUTS[layout]))
    box.run("record-decision", "Use an outbox", "--item", "q1", "--choice", "A table")
    box.run("record-decision", "No coupons", "--choice", "None at launch")
    box.run("close-discussion")
    (found,) = box.json("list-discussions")
    assert bare(found["confirmed"]) == ["Flat prices", "No coupons", "Use an outbox"]
    assert (found["open_questions"], found["unwritten"], found["closed"]) == (["Q3: Who is paged?"], [], True)
    after = path.read_bytes().decode("utf-16").split("\r\n")
    gone = [line for line in LAYOUTS[layout].split("\n") if line not in after]
    assert all(re.search("Q1|Redis|Postgres|No coupons|In Progress|进行中|Ongoing", line) for line in gone)


def test_a_decision_is_written_whole_and_only_once(box):
    talk = Talk(box)
    talk.edit()
    options = [
        "--item",
        "Q1",
        "--context",
        "Mail is lost",
        "--option",
        "Redis",
        "--option",
        "Outbox",
        "--reason",
        "One commit",
        "--rejected",
        "Redis: one more store",
    ]
    path = talk.record("Use an outbox", *options).stdout.splitlines()[0]
    assert path == f"{talk.folder}/decisions/D01-use-an-outbox.md"
    assert box.read(path).endswith(
        "## Context\n\nMail is lost\n\n## Options\n\n- Redis\n- Outbox\n\n## Decision\n\nA table\n\n"
        "## Reasons\n\nOne commit\n\n## Rejected\n\n- Redis: one more store\n"
    )
    before = talk.outline.read_text()
    assert "| D1: Use an outbox | A table | [D01](./decisions/D01-use-an-outbox.md) |" in before
    assert "Q1" not in before
    assert "already recorded" in talk.record("Use an outbox", *options).stdout
    assert "--supersedes D01" in talk.record("Use an outbox", "--reason", "Other", code=1).stderr
    assert talk.outline.read_text() == before


def test_one_decision_settles_several_items_and_keeps_their_notes(box):
    lay_out(box, LAYOUTS["table"])
    output = box.run(
        "record-decision", "Outbox", "--choice", "x", "--item", "Q3", "--item", "Q1", "--item", "D2"
    ).stdout
    assert "has Q1, Q3, D2 under Confirmed" in output
    assert box.read(output.splitlines()[0]).endswith("- Q1: Which queue?\n  - Redis\n  - Postgres\n")
    (found,) = box.json("list-discussions")
    assert (found["open_questions"], found["unwritten"], len(found["confirmed"])) == ([], [], 2)


def test_a_draft_keeps_all_that_it_holds(box):
    Talk(box)
    box.write(
        ".parley/drafts/d.md",
        "# Use an outbox\n\nA preface.\n\n## 背景\n\nLost mail\n\n## Decision\n\nA table\n\n## Risks\n\nBloat\n",
    )
    text = box.read(box.json("record-decision", "--from", ".parley/drafts/d.md")["path"])
    assert all(
        part in text for part in ("# D01: Use an outbox", "A preface.", "## Context\n\nLost mail", "## Risks\n\nBloat")
    )
    assert ".parley" not in box.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["T"], "--choice"),
        (["T", "--choice", "x", "--item", "Q9"], "open: Q1"),
        (["T", "--choice", "x", "--discussion", "../.."], "no discussion is named"),
        (["T", "--choice", "x", "--supersedes", "D05"], "names no single decision"),
        (["T", "--from", "../secret.md"], "outside the project"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(box, args, message):
    Talk(box).edit()
    box.write("~/secret.md", "private")
    box.commit()
    error = box.run("record-decision", *args, code=1).stderr
    assert message in error
    assert error.count("\n") == 1
    assert box.git("status", "--porcelain") == ""


def test_two_open_discussions_need_a_name(box):
    Talk(box, "One"), Talk(box, "Two")
    assert "2 discussions could be meant" in box.run("record-decision", "T", "--choice", "x", code=1).stderr
    assert "/two/" in box.json("record-decision", "T", "--choice", "x", "--discussion", "Two")["path"]


def test_parallel_decisions_take_different_numbers(box):
    Talk(box)
    children = [box.start(ROOT / "bin/parley", "record-decision", f"Choice {n}", "--choice", "x") for n in range(8)]
    assert [child.communicate()[1] for child in children] == [""] * 8
    (found,) = box.json("list-discussions")
    assert [path.rpartition("/")[2][:3] for path in found["documents"]] == [f"D0{n}" for n in range(1, 9)]
    assert len(found["confirmed"]) == 8


@pytest.mark.parametrize(
    "old",
    [
        "# Old\n\n**Status**: ✅ Confirmed\n\n## Decision\n\nKept words\n",
        "# D01: Old\n\n## Status\n✅ Confirmed\n\n## Decision\nKept words\n",
        "# Old\n\nKept words\n",
    ],
)
def test_superseding_links_both_ways_and_keeps_the_text(box, old):
    lay_out(box, LAYOUTS["table"])
    path = box.write(f"{FOLDER}/decisions/D01-prices.md", old)
    talk = Talk(box, "Pricing again")
    for _ in range(2):
        new = box.path(talk.record("Tiered prices", "--supersedes", path).stdout.splitlines()[0])
    earlier, later = decision.read(path.read_text()), decision.read(new.read_text())
    assert earlier.status == "superseded"
    assert [(path.parent / link).resolve() for link in earlier.superseded_by] == [new]
    assert [(new.parent / link).resolve() for link in later.supersedes] == [path]
    assert "Kept words" in path.read_text()
    assert box.read(f"{FOLDER}/outline.md").count("superseded by D01-tiered-prices") == 1


def test_closing_waits_for_unwritten_decisions(box):
    Talk(box).confirm("Use an outbox")
    assert "Use an outbox" in box.run("close-discussion", code=1).stderr
    box.run("close-discussion", "--force")
    assert box.json("list-discussions", "--open") == []
    box.run("close-discussion", "--reopen")
    assert "no document: Use an outbox" in box.run("list-discussions", "--open").stdout


def test_a_link_below_a_table_covers_the_rows_above_it(box):
    lay_out(
        box, LAYOUTS["table"].replace("| Later | - |\n", "| Later | - |\n\nAll in [D01](decisions/D01-prices.md)\n")
    )
    assert box.json("list-discussions")[0]["unwritten"] == []


def test_an_oversized_outline_is_named(box):
    lay_out(box, "x" * 3_000_000)
    assert "larger than the limit of 2048 KB" in box.run("list-discussions", code=1).stderr


awkward = st.lists(
    st.sampled_from([*"|[]()<>*#\\-→:： \n~", "a", "b", "中", "```", "<!--", "## Decision\n", "D1"]), max_size=12
).map("".join)


def as_read(words):
    """Only the backticks around a code span are markup."""
    return markdown.one_line(re.sub(r"(?<!`)(`{1,8})(?!`)(.+?)(?<!`)\1(?!`)", r"\2", markdown.one_line(words)))


@given(title=awkward, summary=awkward)
def test_any_words_make_exactly_one_confirmed_row(title, summary):
    text = outline_edits.with_confirmed(
        outline_edits.new(title, "2025-01-01"), "D1", f"x{title}", summary, "[D01](decisions/D01-x.md)"
    )
    (item,) = outline.read(text).items
    assert (item.state, item.label, item.links) == ("confirmed", "D1", ["decisions/D01-x.md"])
    assert item.title == as_read(f"x{title}")


@given(title=awkward, context=awkward)
def test_any_words_stay_in_their_part_of_a_decision(title, context):
    back = decision.read(
        decision_drafts.write(
            "D01",
            decision_drafts.Draft(f"x{title}x", {"date": "2025-01-01"}, {"context": context, "choice": "Chosen"}, ""),
        )
    )
    assert (back.title, back.choice, back.status) == (
        as_read(f"x{title}x"),
        "Chosen",
        "confirmed",
    )


@given(
    st.dictionaries(st.text(min_size=1, max_size=20), st.tuples(st.integers(0, 99), st.text(max_size=20)), max_size=4)
)
def test_a_snapshot_reads_back(values):
    entries = {key: snapshot.DiscussionState(1.5, count, {name: 2.25}, {}) for key, (count, name) in values.items()}
    text = snapshot.write(snapshot.write("", 4, entries), 9, entries)
    assert snapshot.read(text, "snapshot") == snapshot.Snapshot(4, entries)


@pytest.mark.parametrize(
    "old",
    [
        "# 1. Use Redis\n\n## Status\n\nAccepted\n\n## Decision\n\nKept words\n",
        "---\nstatus: accepted\n---\n# Use Redis\n\nKept words\n",
    ],
)
def test_a_decision_can_supersede_an_adr(box, old):
    box.write("doc/adr/0001-use-redis.md", old)
    talk = Talk(box)
    for _ in range(2):
        talk.record("Drop Redis", "--supersedes", "doc/adr/0001-use-redis.md")
    found = [(each["title"], each["status"]) for each in box.json("find-decisions", "redis")]
    assert found == [("Drop Redis", "confirmed"), ("Use Redis", "superseded")]
    assert "Kept words" in box.read("doc/adr/0001-use-redis.md")
    box.run("check-decisions")


def test_a_call_without_a_name_never_falls_to_an_older_discussion(box):
    lay_out(box, LAYOUTS["table"].replace("| D2: No coupons | Later | - |\n", ""))
    age(box.path(FOLDER), 72)
    Talk(box)
    box.run("close-discussion")
    for args in (["close-discussion"], ["record-decision", "Late", "--choice", "Yes"]):
        assert "2 discussions could be meant" in box.run(*args, code=1).stderr
    assert [each["closed"] for each in box.json("list-discussions")] == [False, True]
    box.run("close-discussion", "--reopen")
    assert [each["closed"] for each in box.json("list-discussions")] == [False, False]


def test_a_title_that_brings_its_own_number_gets_only_the_real_one(box):
    document = box.read(Talk(box).record("D7: Use an outbox").stdout.splitlines()[0])
    assert document.startswith("# D01: Use an outbox\n")
    assert box.json("list-discussions")[0]["confirmed"] == ["D1: Use an outbox"]


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("✅ Confirmed (rollout pending)", "confirmed"),
        ("Accepted; Redis was rejected", "confirmed"),
        ("已确认（取代 D1）", "confirmed"),
        ("Confirmed, later superseded by D3", "superseded"),
        ("⚠️ Partially Superseded", "partially superseded"),
        ("Draft", "proposed"),
    ],
)
def test_a_remark_does_not_change_a_decisions_status(written, status):
    assert decision.read(f"# Title\n\n**Status**: {written}\n").status == status


@pytest.mark.parametrize("status", ["Part 1 done, discussing part 2", "Partially complete", "Reopened (was closed)"])
def test_a_discussion_that_is_done_in_part_is_open(status):
    assert not outline.read(f"# Shop\n\n> Status: {status}\n").closed


def test_an_outline_that_would_hide_the_new_row_is_left_as_it_is(box):
    talk = Talk(box)
    talk.add("⚪ Pending", "- [ ] Q1: Which queue?\n```")
    before = talk.outline.read_text()
    assert "unclosed" in talk.record("Use an outbox", "--item", "Q1", code=1).stderr
    assert talk.outline.read_text() == before
    talk.outline.write_text(before.replace("```", ""))
    talk.record("Use an outbox", "--item", "Q1")
    (listed,) = box.json("list-discussions")
    assert (listed["confirmed"], listed["open_questions"], len(listed["documents"])) == (["D1: Use an outbox"], [], 1)


def test_an_outline_with_no_title_at_its_top_can_be_closed(box):
    lay_out(box, "## Pending\n\n# Appendix\n")
    box.run("close-discussion")
    assert box.json("list-discussions")[0]["closed"]
