"""From a record to a brief, a spec and epics."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parley.formats import epic, progress, spec
from parley.plans import stories
from sandbox import ROOT

PROGRESS = "docs/plans/.cpm-progress.md"
SPEC = "docs/specifications/01-spec-orders.md"
EPIC = "docs/epics/01-epic-checkout.md"
MUSTS = "1. **Export** — as JSON.\n2. **Export to CSV** — for sheets."
DECISION = "### Store\n**Choice**: Postgres\n**Rationale**: Joins\n**Alternatives considered**: Files"
ROWS = "| Export | a file appears | `[unit]` |\n| Export to CSV | it opens | [tdd] [feature] |"


def filled(text):
    for hint, content in (("1. **Short", MUSTS), ("a ### heading", DECISION), ("| Short", ROWS)):
        text = re.sub(rf"<!-- todo: {re.escape(hint)}.*-->", content, text)
    return re.sub(r"<!-- todo.*-->", "None.", text)


GOOD_SPEC = filled((ROOT / "skills/spec/template.md").read_text()).replace("$title", "Orders")


def story(number, satisfies="1, 2", blocked="—", criteria="- It works [unit]"):
    return (
        f"## Slice {number}\n**Story**: {number}\n**Status**: Pending\n**Blocked by**: {blocked}\n"
        f"**Satisfies**: {satisfies}\n\n**Acceptance Criteria**:\n{criteria}\n\n"
        f"### Build it\n**Task**: {number}.1\n**Status**: Pending\n\n"
    )


def epic_of(*parts, blocked="—", source=SPEC):
    return (
        f"# Checkout\n\n**Source spec**: {source}\n**Status**: Pending\n**Blocked by**: {blocked}\n\n{''.join(parts)}"
    )


def settled(box, path):
    return [item["text"] for item in box.json("show-settled", path)["settled"]]


def problems(box, *paths):
    return box.run("check-document", *paths, code=1).stdout.splitlines()[:-1]


def test_a_conversation_leads_through_brief_and_spec_to_epics(box):
    box.run("room", "open", "--topic", "Orders", "Margot")
    source = box.run("room", "close", "Decision: Use Postgres.").stdout.splitlines()[0]
    for kind, expected in (("discover", "docs/plans/01-plan-orders.md"), ("spec", SPEC)):
        path = box.run("new-document", kind, "Orders", "--source", source).stdout.splitlines()[0]
        assert path == expected and f": {source}\n" in box.read(path)
        assert "todo comment" in box.run("track-document", "--finish", code=1).stdout
        box.write(path, filled(box.read(path)))
        assert "Ask the user to approve" in box.run("track-document").stdout
        source = box.run("track-document", "--finish").stdout.splitlines()[0]
        assert not box.path(PROGRESS).exists()
    paths = [box.run("new-document", "epics", name, "--source", source).stdout.split()[0] for name in ("Checkout", "B")]
    box.write(EPIC, re.sub(r"(?s)<!--.*-->", story(1, "1 (Export)"), box.read(EPIC)))
    assert box.run("track-document").stdout.endswith("Next: docs/epics/02-epic-b.md\n")
    box.write(paths[1], epic_of(story(1, "1")))
    assert "must-have 2, 'Export to CSV', is not covered" in box.run("track-document", "--finish", code=1).stdout
    box.write(paths[1], epic_of(story(1, "2"), blocked="Epic 01-epic-checkout"))
    assert "/ralf" in box.run("track-document", "--finish").stdout
    assert box.run("check-document").stdout == "Checked 4 documents; nothing is lacking.\n"


@pytest.mark.parametrize("kind", ["discover", "spec", "epics"])
def test_each_step_can_start_alone_and_comes_back_after_compaction(box, kind):
    path = box.run("new-document", kind, "Orders", "--session", "s1").stdout.splitlines()[0]
    assert box.run("new-document", kind, "Orders", "--session", "s1").stdout.splitlines()[0] == path
    box.run("track-document", "--session", "s1", "--note", "Offline use came up")
    restored = str(box.hook("session-start", session_id="s1", source="compact"))
    assert all(part in restored for part in (f"cpm:{kind}", path, "Offline use came up", "track-document --session s1"))


def test_progress_follows_what_is_written(box):
    path = box.run("new-document", "discover", "Orders").stdout.splitlines()[0]
    box.write(path, re.sub(r"<!--.*-->", "Agreed.", box.read(path), count=2))
    for _ in range(2):
        assert box.run("track-document", "--note", "Later").stdout.endswith("Next: Current State\n")
    saved = progress.parse(box.read(PROGRESS))
    assert (saved.field("Phase"), saved.section("Completed Phases")) == ("Current State", "- Why\n- Who")
    assert saved.section("Notes") == "- Later"
    assert "unfinished" in box.run("new-document", "spec", "Orders", code=1).stderr


def test_work_saved_by_an_earlier_tool_is_kept_as_notes(box):
    box.write(
        PROGRESS, "# CPM Session State\n**Skill**: cpm:spec\n\n## Completed Sections\n### One\nOrders get lost.\n"
    )
    box.run("new-document", "spec", "Orders")
    box.run("track-document")
    assert box.read(PROGRESS).count("Orders get lost.") == 1


def test_an_open_room_is_not_overwritten_and_a_source_must_be_in_the_project(box):
    outside = box.write("~/secret.md", "Decision: hidden")
    assert "outside the project" in box.run("new-document", "spec", "T", "--source", outside, code=1).stderr
    assert "outside the project" in box.run("show-settled", outside, code=1).stderr
    assert "does not exist" in box.run("show-settled", "docs/none.md", code=1).stderr
    box.run("room", "open", "Margot")
    assert "belongs to cpm:consult" in box.run("new-document", "spec", "T", code=1).stderr


def test_each_step_is_offered_its_own_part_of_the_library(box):
    for scope in ("stories", "spec", "all"):
        box.write(f"docs/library/for-{scope}.md", f"---\nscope: {scope}\n---\n")
    assert re.findall(r"for-(\w+)", box.run("new-document", "epics", "T").stdout) == ["all", "stories"]


def test_a_room_record_gives_what_stands_and_what_is_open(box):
    box.run("room", "open", "Margot")
    note = "Decision: Use files. Decision: Use Postgres. Rejected: Mongo. Replaces: D1. Open: Who refunds?"
    path = box.run("room", "close", note).stdout.splitlines()[0]
    found = box.json("show-settled", path)
    assert (found["settled"], found["open"]) == ([{"text": "Use Postgres", "rejected": ["Mongo."]}], ["Who refunds?"])
    assert "- Use Postgres\n  Rejected: Mongo.\nOpen:" in box.run("show-settled", path).stdout


def test_rejected_options_give_way_before_any_decision_does(box):
    box.run("room", "open", "Margot")
    note = "\n".join(f"- Decision: Rule {number}. Rejected: {'a long way round ' * 9}" for number in range(40))
    output = box.run("show-settled", box.run("room", "close", "--from", "-", stdin=note).stdout.splitlines()[0]).stdout
    assert (output.count("- Rule"), output.count("Rejected")) == (40, 0)


@pytest.mark.parametrize("inner", ["", "/outline.md"])
def test_a_discussion_gives_its_documents_and_its_outline(box, inner):
    folder = ".discuss/2026-01-02/orders"
    box.write(
        f"{folder}/outline.md",
        "# Orders\n## Pending\n- Who refunds?\n## Confirmed\n- Keep a year\n## Deferred\n- Tax\n",
    )
    box.write(f"{folder}/decisions/D01-store.md", "# Store\n\n## Decision\n\nPostgres\n")
    output = box.run("show-settled", folder + inner).stdout
    assert "Settled:\n- Store: Postgres\n- Keep a year\nOpen:\n- Who refunds?\n- Deferred: Tax\n" in output
    assert f"read {folder}/outline.md, {folder}/decisions" in output


def test_a_council_session_gives_its_decision_log(box):
    folder = ".claude/council/sessions/orders-20260102-0900"
    box.write(f"{folder}/session.md", "# Council Session: Orders\nDate: 2026-01-02\nPhase: planning\n")
    log = "| Decision | Chosen | Reasoning |\n|---|---|---|\n| Store | Postgres | Joins |"
    box.write(f"{folder}/design.md", f"# Design\n\n## Decision Log\n\n{log}\n\n## Open Questions\n\n- Who refunds?\n")
    found = box.json("show-settled", folder)
    assert (settled(box, folder), found["open"]) == (["Store: Postgres"], ["Who refunds?"])
    assert found["read"][0] == f"{folder}/design.md"


def test_a_brief_and_a_spec_give_their_agreed_parts(box):
    box.write("docs/plans/01-plan-a.md", "# Problem Brief: A\n## Why\nOrders get lost.\n## Who\n<!-- todo -->\n")
    assert settled(box, "docs/plans/01-plan-a.md") == ["Why: Orders get lost."]
    box.write(SPEC, GOOD_SPEC)
    assert settled(box, SPEC) == ["Must have 1: Export", "Must have 2: Export to CSV", "Store: Postgres"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("## Problem Summary", "## 问题", "the section 'Problem Summary' is missing"),
        ("### Deferred\n\nNone.", "### Deferred", "'Deferred' is empty"),
        (DECISION, "- Store: Postgres, for the joins", "these decisions would not reach the log"),
        (MUSTS, "None.", "there is no must-have"),
        ("**Rationale**: Joins\n", "", "'Store' needs a Choice, a Rationale"),
        ("| Export | a file appears | `[unit]` |\n", "", "'Export' has no criterion with a test tag"),
        ("[tdd] [feature]", "[tdd]", "'Export to CSV' has no criterion with a test tag"),
    ],
)
def test_what_a_spec_lacks_is_reported(box, old, new, message):
    box.write(SPEC, GOOD_SPEC.replace(old, new))
    (found,) = problems(box, SPEC)
    assert re.match(rf"{SPEC}:\d+: {message}", found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (epic_of(story(1, "Export to CSV")), "must-have 1, 'Export', is not covered"),
        (epic_of(story(1), story(2, criteria="")), f"{EPIC}:20: story 2 has no criteria"),
        (epic_of(story(1, criteria="- A [unit]\n- B [tdd]")), f"{EPIC}:15: this criterion has no test tag"),
        (epic_of(story(1, criteria="- [unit]")), "only a tag"),
        (epic_of(story(1, blocked="Story 7")), "Blocked by 'Story 7' fits no single story"),
        (epic_of(story(1), story(2), blocked="Epic 09-epic-gone"), "Blocked by 'Epic 09-epic-gone' fits no"),
        (epic_of(story(1, blocked="Story 1")), "circular: Story 1 → Story 1"),
        (
            epic_of(story(1, blocked="2"), story(2, blocked="3"), story(3, blocked="2")),
            ": Story 2 → Story 3 → Story 2;",
        ),
        (epic_of(story(1), source="docs/gone.md"), "its source docs/gone.md is not in the project"),
        (epic_of(source="None"), "there is no story"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_what_an_epic_lacks_is_reported(box, text, message):
    box.write(SPEC, GOOD_SPEC)
    box.write(EPIC, text)
    (found,) = problems(box, EPIC)
    assert message in found


def test_a_requirement_may_be_named_by_its_first_words():
    found = spec.parse("## Must Have\n- Pipeline handoff on exit\n- Lead transfer\n- Lead transfer back")
    musts = found.must_haves
    assert stories.named_in("Pipeline handoff", found) == {musts[0]}
    assert stories.named_in("Lead transfer", found) == {musts[1]}
    assert stories.named_in("Pipeline", found) == set()


def test_an_unreadable_document_does_not_hide_the_others(box):
    box.write(SPEC, b"\xff\x00\x01")
    box.write(EPIC, epic_of(source="None"))
    first, second = problems(box)
    assert first.startswith(SPEC) and "UTF-8" in first and "there is no story" in second


def test_a_story_without_a_tagged_criterion_covers_nothing(box):
    box.write(SPEC, GOOD_SPEC)
    box.write(EPIC, epic_of(story(1, "1"), story(1, "2", criteria="- It works")))
    found = "\n".join(each["message"] for each in box.json("check-document", "docs/epics", code=1))
    assert "must-have 2" in found and "must-have 1" not in found and "used 2 times" in found


def test_a_cycle_through_another_epic_is_found(box):
    box.write(EPIC, epic_of(story(1), blocked="Epic 02", source="None"))
    box.write("docs/epics/02-epic-b.md", epic_of(story(1, blocked="Epic 01-epic-checkout Story 1"), source="None"))
    (found,) = problems(box)
    assert "Story 1 → Story 1 of 02-epic-b → Story 1" in found


def test_archived_work_still_counts(box):
    box.write(SPEC.replace("docs/", "docs/archive/"), GOOD_SPEC)
    box.write("docs/archive/epics/07-epic-base.md", epic_of(story(1, "1")))
    box.write(EPIC, epic_of(story(1, "2"), blocked="Epic 07-epic-base"))
    box.run("check-document", EPIC)
    assert box.run("new-document", "epics", "More").stdout.startswith("docs/epics/08-epic-more.md")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_documents_pass_as_people_save_them(box, encoding):
    for path, text in ((SPEC, GOOD_SPEC.replace("Won't Have", "WON’T HAVE (now)")), (EPIC, epic_of(story(1)))):
        box.write(path, text.replace("**:", "**：").replace("\n", "\r\n").encode(encoding))
    assert box.json("check-document") == []


@pytest.mark.parametrize(
    ("satisfies", "numbers"),
    [
        ("1-2", {1, 2}),
        ("FR2; M1", {1, 2}),
        ("Must-have #2 (sheets, 1)", {2}),
        ("export to csv", {2}),
        ("Should Have 1, 2", set()),
        ("Export to PDF", set()),
        ("1 (Export to PDF), 2 (Export to CSV)", {2}),
        ("3 (a printable export)", set()),
        ("2（表格）", {2}),
        ("12", set()),
        ("2 seconds at most", set()),
    ],
)
def test_a_story_names_requirements_by_number_or_name(satisfies, numbers):
    found = spec.parse(GOOD_SPEC.replace("### Should Have\n\nNone.", "### Should Have\n\n1. **Export to PDF**"))
    assert {each.number for each in stories.named_in(satisfies, found)} == numbers


@pytest.mark.parametrize(
    "listing",
    [
        "- Export: as JSON\n  - nested\n- Import",
        "1. **Export**\n1. **Import**",
        "- **FR1**: Export\n- **FR2: Import** — too",
        "| ID | Requirement |\n|---|---|\n| FR1 | Export |\n| FR2 | Import |",
        "#### Export\n#### Import",
    ],
)
def test_must_haves_are_read_in_any_layout(listing):
    found = spec.parse(f"## Must Have\n\n{listing}\n").must_haves
    assert [(each.number, each.name) for each in found] == [(1, "Export"), (2, "Import")]


@given(st.lists(st.tuples(st.sampled_from("123"), st.sampled_from(epic.STATUSES)), min_size=1, max_size=6))
def test_setting_a_status_reads_back_and_changes_no_other_line(changes):
    text = original = epic_of(story(1), story(2), story(3), "## Lessons\nStatus: not a story\n")
    expected = dict.fromkeys("123", "Pending")
    for number, status in changes:
        text, expected[number] = epic.set_status(text, number, status), status
    assert {each.number: each.status for each in epic.parse(text).stories} == expected
    assert (epic.parse(text).status == "Complete") == (set(expected.values()) == {"Complete"})
    assert re.sub("In Progress|Complete", "Pending", text) == original


def test_absurd_references_are_findings(box):
    box.write(EPIC, epic_of(story(1, blocked="Story " + "9" * 5000), source="x" * 500))
    found = "\n".join(problems(box, EPIC))
    assert "is not in the project" in found and "fits no single story" in found
