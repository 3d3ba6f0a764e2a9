"""An outline reads and edits alike in all ordinary Markdown, and its notes on the work stay out of the log."""

import pytest

from parley.formats import outline, outline_edits

LINK = "[D03](./decisions/D03-new.md)"
PENDING = "- [ ] Q1: Which queue for the mail?\n- [ ] Q2: Who is paged?"
CONFIRMED = "- D1: Flat prices → [D01](decisions/D01-a.md)\n- D2: No coupons this year"
PLAIN = f"# Shop\n\n> Status: In Progress (not before May)\n\n## Pending\n\n{PENDING}\n\n## Confirmed\n\n{CONFIRMED}\n"
BARE_TABLE = "Decision | Document\n--- | ---\nD1: Flat prices | [D01](decisions/D01-a.md)\nD2: No coupons this year | -"
LAYOUTS = {
    "underlined": PLAIN.replace("# Shop", "Shop\n====")
    .replace("## Pending\n", "Pending\n---")
    .replace("## Confirmed\n", "Confirmed\n---------"),
    "level one": PLAIN.replace("## ", "# "),
    "emoji codes": PLAIN.replace("## P", "## :white_circle: P").replace("## C", "## :white_check_mark: C"),
    "another language": PLAIN.replace("## Confirmed", "## 2. Bestätigt"),
    "no outer pipes": PLAIN.replace(CONFIRMED, BARE_TABLE),
    "wrapped": PLAIN.replace(" the mail", "\n  the mail").replace(" this", "\n  this").replace(" May", "\n> May"),
    "lazy": PLAIN.replace(" the mail", "\nthe mail").replace(" this", "\nthis"),
    "loose": PLAIN.replace("mail?\n", "mail?\n\n  A note.\n\n  ```\n  code\n  ```\n\n").replace("\n- D2", "\n\n- D2"),
    "numbered": PLAIN.replace("- D1", "  1. D1").replace("- D2", "  2. D2"),
    "references": PLAIN.replace("(decisions/D01-a.md)", "[a]") + "\n[a]: decisions/D01-a.md\n",
    "groups": PLAIN.replace("- D1", "**Money**\n\n- D1"),
}


def summary(text):
    return [(item.state, item.name, item.links) for item in outline.read(text).items]


def edited(text):
    text = outline_edits.with_link(text, outline.read(text).having("confirmed")[1], "[D02](decisions/D02-b.md)")
    text = outline_edits.without(text, outline.read(text).open_questions[0])
    text = outline_edits.with_confirmed(text, "D3", "Use `Vec<T>`", "Short", LINK)
    return outline_edits.with_status(text, "Concluded")


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_reads_and_edits_like_the_plain_one(name):
    assert summary(LAYOUTS[name]) == summary(PLAIN)
    after = edited(LAYOUTS[name])
    assert summary(after) == [
        ("pending", "Q2: Who is paged?", []),
        ("confirmed", "D1: Flat prices", ["decisions/D01-a.md"]),
        ("confirmed", "D2: No coupons this year", ["decisions/D02-b.md"]),
        ("confirmed", "D3: Use Vec<T>", ["./decisions/D03-new.md"]),
    ]
    read = outline.read(after)
    assert (read.title, read.status, read.closed) == ("Shop", "Concluded (not before May)", True)
    assert "mail" not in after and "code" not in after and "`Vec<T>`" in after


def test_edits_below_an_underlined_heading_leave_it_whole():
    text = "Shop\n====\nConfirmed\n---------\n(None)\n\n(ask legal first)\n"
    text = outline_edits.with_status(outline_edits.with_confirmed(text, "D3", "New", "Short", LINK), "Concluded")
    assert text.startswith("Shop\n====\n\n> Status: Concluded\n\nConfirmed\n---------\n\n| Decision")
    assert "(ask legal first)" in text and "(None)" not in text


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("- [Use Redis](decisions/gone.md)", "- [Use Redis](./decisions/D03-new.md)"),
        ("- Redis → [D09](decisions/gone.md)", f"- Redis → {LINK}"),
        ("- [Redis][r]\n\n[r]: decisions/gone.md", "- [Redis][r]\n\n[r]: ./decisions/D03-new.md"),
        ("| Redis | (ask legal) |", f"| Redis | (ask legal) → {LINK} |"),
    ],
)
def test_a_new_link_takes_none_of_the_users_words(item, expected):
    text = f"## Confirmed\n\n{item}"
    assert outline_edits.with_link(text, outline.read(text).items[0], LINK) == f"## Confirmed\n\n{expected}"


def test_notes_on_the_work_are_neither_questions_nor_decisions(box):
    box.write(
        ".discuss/2025-03-01/shop/outline.md",
        "# Shop\n\n## Current Focus\n- **Design phase completed, plan confirmed**\n- Which queue? Ask Ops\n\n"
        "## Pending\n- [ ] Retention of invoices\n- [ ] Add header files\n- TODO: mail the bank\n- [ ] Add a cache?\n\n"
        "## Implementation Tasks (For Next Session)\n- [ ] Snapshot scheme\n- [ ] Q3: Who is paged\n\n"
        "## Confirmed\n- Add a retry to each call\n- All decisions documented\n\n### Next steps\n- Tell the team\n\n"
        "### Background tasks\n- Implementation is done in Rust\n- Todo lists are private\n\n"
        "## Parked\n- Gift cards\n\n## Done\n- Wrote the tests\n",
    )
    (found,) = box.json("list-discussions")
    asked = ["Which queue? Ask Ops", "Retention of invoices", "Add a cache?", "Q3: Who is paged"]
    assert found["open_questions"] == asked
    decided = ["Add a retry to each call", "Implementation is done in Rust", "Todo lists are private"]
    assert (found["confirmed"], found["deferred"]) == (decided, ["Gift cards"])


def test_a_linked_document_counts_only_inside_the_project(box):
    folder = ".discuss/shop"
    box.write(f"{folder}/outline.md", "## Confirmed\n- D1: In\n- D2: Out\n- [Root](/common/in.md)\n")
    box.path(f"{folder}/decisions").mkdir()
    for name, target in (("D01-a.md", "common/in.md"), ("D02-b.md", "~/out.md")):
        box.path(f"{folder}/decisions/{name}").symlink_to(box.write(target, "# Words\n"))
    (found,) = box.json("list-discussions")
    assert (found["unwritten"], found["documents"]) == (["D2: Out"], [f"{folder}/decisions/D01-a.md"])
