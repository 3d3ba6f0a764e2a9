"""Proposing, accepting, correcting and retiring a decision, and the terms that it carries."""

import pytest

import showcase

RULES = ["a, b", "`x`", " pad ", "--no-verify", "x | status: rejected", "``y`", "a  b"]


def log(box):
    return {entry["title"]: entry for entry in box.json("find-decisions")}


def record(box, title, *more):
    return box.json("record-decision", title, "--choice", f"Yes to {title}", *more)["path"]


@pytest.mark.parametrize("form", ["madr", "nygard"])
def test_terms_are_kept_exactly_and_survive_an_export(box, form):
    rules = [word for rule in RULES for word in ("--forbid", rule)]
    given = ("--applies-to", "src/**", "--revisit", "2030-01-02", "--by", "Kim", "--reason", "It is safe", *rules)
    done = box.run("record-decision", "Outbox", "--choice", "A table", "--dissent", "Lee: slow", *given)
    assert "src/** matches no file" in done.stdout
    exported = box.json("export-adr", "--format", form)["exported"][0]["path"]
    assert form == "nygard" or '"A table", because it is safe.' in box.read(exported)
    box.path(done.stdout.split("\n")[0]).unlink()
    entry = next(each for each in box.json("find-decisions") if each["path"] == exported)
    assert (entry["applies_to"], entry["forbids"], entry["status"]) == (["src/**"], RULES, "accepted")
    assert (entry["revisit"], entry["decided_by"], entry["dissent"]) == ("2030-01-02", "Kim", ["Lee: slow"])
    assert (
        "leaves the project" in box.run("record-decision", "X", "--choice", "Y", "--applies-to", "../z", code=1).stderr
    )


def test_a_proposal_settles_and_replaces_once_accepted_and_a_new_title_keeps_its_links(box):
    outline = box.json("new-discussion", "Storage")["path"] + "/outline.md"
    box.write(outline, box.read(outline).replace("Pending\n", "Pending\n\n- [ ] Q1: Which store?\n"))
    old = record(box, "Use files")
    new = record(box, "Use Postgers", "--status", "proposed", "--item", "Q1", "--supersedes", "D01", "--by", "Kim")
    assert log(box)["Use files"]["status"] == "confirmed"
    box.run("amend-decision", new, "--status", "accept", "--by", "Lee", "--title", "Use Postgres")
    entry = log(box)["Use Postgres"]
    assert (entry["status"], entry["proposed_by"], entry["decided_by"]) == ("confirmed", "Kim", "Lee")
    assert (entry["question"], entry["supersedes"]) == ("Which store?", [old])
    assert "(D02-use-postgres.md)" in box.read(old)
    assert "postgers" not in box.read(outline) + box.read(old)
    assert "Q1" not in box.read(outline)
    box.run("check-decisions")
    box.run("amend-decision", entry["path"], "--status", "retire", "--reason", "Gone")
    assert "(retired)" in box.read(outline)


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        (
            "docs/adr/0001-redis.md",
            "# 1. Redis\n\nDate: 2024-01-02\n\n## Status\n\nProposed\n\n## Decision\n\nUse it.\n",
            0,
        ),
        ("docs/adr/0001-redis.md", "---\nstatus: proposed\nfiles: *.py\n---\n# Redis\n\n## Decision\n\nUse it.\n", 0),
        ("docs/adr/0001-redis.rst", "Redis\n=====\n\nStatus\n------\n\nProposed\n\nDecision\n--------\n\nUse it.\n", 0),
        ("DECISIONS.md", "# Decisions\n\n## D1: Redis\n\nStatus: Proposed\n\nUse it.\n\n## D2: Go\n\nUse it.\n", 3),
        ("DECISIONS.md", "# Decisions\n\n- Redis\n- Go\n", 3),
        (
            "docs/discussions/01-discussion-x.md",
            "# X\n\n- **Decision D1**: Redis\n  - Why: fast\n- **Decision D2**: Go\n",
            3,
        ),
    ],
)
def test_each_layout_is_amended_in_place(box, name, text, line):
    box.write(name, text)
    place = f"{name}:{line}" if line else name
    box.run("amend-decision", place, "--status", "accepted", "--applies-to", "src/**", "--forbid", "a, b")
    entry = log(box)["Redis"]
    assert (entry["applies_to"], entry["forbids"]) == (["src/**"], ["a, b"])
    box.run("amend-decision", place, "--status", "retired", "--clear", "rules", "--title", "Valkey")
    found = log(box)
    entry = found.pop("Valkey")
    assert (entry["status"], entry["forbids"]) == ("deprecated", [])
    assert all(other["status"] in ("accepted", "confirmed") for other in found.values())
    gone = set(text.split("\n")) - set(box.read(entry["path"]).split("\n"))
    assert all(any(word in each.lower() for word in ("redis", "proposed", "files", "==")) for each in gone)


def test_a_batch_is_amended_whole_or_not_at_all(box):
    first = record(box, "One", "--status", "proposed")
    box.write("docs/adr/rejected/0001-two.md", "# Two\n\nStatus: rejected\n\n## Decision\n\nNo.\n")
    before = box.read(first)
    box.run("amend-decision", first, "docs/adr/rejected/0001-two.md", "--status", "accepted", code=1)
    assert box.read(first) == before


def test_a_fresh_clone_does_not_wake_an_idle_discussion(box):
    box.git("init")
    box.write(".discuss/2020-01-02/old/outline.md", "# Discussion: Old\n\n## Pending\n\n- [ ] Q1: Why?\n")
    box.commit()
    assert "/drop-node-14/" in record(box, "Drop Node 14")
    assert "/old/" in record(box, "Named", "--discussion", "old")


def test_a_councils_decision_can_be_retired(box):
    showcase.hold_council(box)
    first, *others = box.json("find-decisions", "--source", "council")
    box.run("amend-decision", f"{first['path']}:{first['line']}", "--status", "retired", "--applies-to", "src/**")
    after = {entry["key"]: entry for entry in box.json("find-decisions", "--source", "council")}
    assert (after[first["key"]]["status"], after[first["key"]]["applies_to"]) == ("deprecated", ["src/**"])
    assert [after[other["key"]] for other in others] == others


@pytest.mark.parametrize(("name", "renamed"), [("0002-zip.md", "0002-use-tar.md"), ("ADR-002.md", "ADR-002.md")])
def test_a_new_title_reaches_the_words_of_links_and_code_that_names_the_file_is_told(box, name, renamed):
    box.write(f"docs/adr/{name}", "# 2. Zip\n\n## Status\n\nAccepted\n\n## Decision\n\nTar\n")
    links = "[2. {0}]({1}), [{0}]({1}#decision), [why not Zip]({1}), [Zip](https://example.invalid)\n"
    box.write("docs/adr/README.md", links.format("Zip", name))
    box.write("pack.py", f"# See docs/adr/{name}\n")
    box.commit()
    said = box.run("amend-decision", f"docs/adr/{name}", "--title", "Use tar").stdout
    assert box.read("docs/adr/README.md") == links.format("Use tar", renamed)
    assert (f"pack.py still names {name}; change it to {renamed}" in said) == (name != renamed)
    assert box.read("pack.py") == f"# See docs/adr/{name}\n"


def test_a_reason_given_afterwards_is_kept_once(box):
    path = record(box, "Outbox")
    box.run("amend-decision", path, "--status", "retired")
    for _ in range(2):
        box.run("amend-decision", path, "--status", "retired", "--reason", "Mail is gone")
    assert box.read(path).count("**Why Retired**: Mail is gone") == 1
