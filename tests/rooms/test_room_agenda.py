"""A room that is given a discussion's folder."""

import pytest

FOLDER = ".discuss/2026-01-05/order-storage"
OUTLINE = """\
# Discussion: Order storage

## ⚪ Pending

- [ ] Q1: Which database?
- [ ] Q2: How long do we keep orders?
- [ ] Who may issue refunds?

## ✅ Confirmed

## ❌ Rejected

- A document store (orders need joins)
"""


@pytest.fixture
def room(box):
    box.write(f"{FOLDER}/outline.md", OUTLINE)
    return lambda *args, **options: box.run("room", *args, "--session", "s1", **options)


def logged(box):
    return sorted((each["title"], each["status"], each["source"]) for each in box.json("find-decisions"))


def test_it_starts_from_the_outline_and_each_decision_is_logged_once_in_the_discussion(room, box):
    opened = room("open", "--discussion", FOLDER, "architect").stdout
    assert "Which database?" in opened and "A document store" in opened and "orders need joins" in opened
    note = "Margot: joins matter. Decision: Use Postgres. Settles: Q1. Why: joins. Rejected: files. Dissent: Bella."
    noted = room("note", note).stdout
    assert f"Filed as {FOLDER}/decisions/D01-use-postgres.md" in noted and "Which database" not in noted
    room("note", note)
    document = box.read(f"{FOLDER}/decisions/D01-use-postgres.md")
    assert all(words in document for words in ("joins", "files", "Bella", "Which database?", "one model"))
    shown = room("show").stdout
    assert "How long do we keep orders?" in shown and "Which database?" not in shown

    room("note", "- Decision: Use SQLite\n  - Replaces: D1\n- Decision: Keep orders for a year\n- Replaces: Q2")
    path = room("close", "Decision: Only support refunds (settles: Who may issue refunds?)").stdout.split("\n")[0]
    assert box.read(path).count("D01-use-postgres.md") == 1 and "joins matter" in box.read(path)
    assert "[ ]" not in box.read(f"{FOLDER}/outline.md")
    assert logged(box) == [
        ("A document store", "rejected", "discuss"),
        ("Keep orders for a year", "confirmed", "discuss"),
        ("Only support refunds", "confirmed", "discuss"),
        ("Use Postgres", "superseded", "discuss"),
        ("Use SQLite", "confirmed", "discuss"),
    ]


def test_the_rooms_own_question_is_not_taken_for_the_discussions(room, box):
    assert "Which database?" in room("open", "--skill", "party", "--topic", FOLDER).stdout
    room("note", "Open: Do we need invoices?")
    assert "cannot both" in room("note", "Decision: None. Replaces: Q1. Settles: Q2", code=1).stderr
    assert "open: Q1, Q2" in room("note", "Decision: Use Redis. Settles: Q9", code=1).stderr
    room("close", "Decision: No invoices. Replaces: Q1")
    assert box.read(f"{FOLDER}/outline.md") == OUTLINE
    assert ("No invoices", "confirmed", "consult") in logged(box)


def test_a_folder_that_is_no_discussion_of_the_project_is_refused(room, box):
    box.write("~/elsewhere/outline.md", OUTLINE)
    for folder in ("../elsewhere", ".discuss/none"):
        assert "no discussion is named" in room("open", "--discussion", folder, code=1).stderr
