import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from parley import markdown
from parley.formats import adr
from records import CONSULT, LOG4BRAINS, MADR, NYGARD, QUEUE, decision, one_of_each, outline
from sandbox import ROOT


def export(box, *args):
    return [each["path"] for each in box.json("export-adr", *args)["exported"]]


def test_a_new_folder_gets_madr(box):
    outline(box)
    body = (
        "An outbox table.\n\n## Reasons\n\nSee [the outline](../outline.md).\n\n## Rejected\n\n- Redis: a second store"
    )
    source = decision(box, "D01-outbox", "Queue mail in Postgres", body)
    assert export(box) == ["docs/decisions/0001-queue-mail-in-postgres.md"]
    assert box.read("docs/decisions/0001-queue-mail-in-postgres.md").partition("<!--")[0] == (
        "---\nstatus: accepted\ndate: 2026-03-02\n---\n\n# Queue mail in Postgres\n\n"
        "## Context and Problem Statement\n\nThis came up in: Mail queue\n\n"
        f"## Decision Drivers\n\nSee [the outline](../../{QUEUE}/outline.md).\n\n"
        "## Considered Options\n\n- An outbox table\n- Redis\n\n"
        '## Decision Outcome\n\nChosen option: "An outbox table", because see the outline.\n\n'
        "## Rejected Options\n\n- Redis: a second store\n\n"
        f"## More Information\n\n- See [the original record](../../{source})\n\n"
    )


@pytest.mark.parametrize(
    ("existing", "text", "expected", "opening"),
    [
        (
            "doc/adr/0007-x.md",
            NYGARD,
            "doc/adr/0008-fonts.md",
            "# 8. Fonts\n\nDate: 2026-03-02\n\n## Status\n\nAccepted\n",
        ),
        ("docs/adr/ADR-099-x.md", MADR, "docs/adr/ADR-100-fonts.md", "---\nstatus: accepted\n"),
        ("docs/architecture/03-adr-x.md", MADR, "docs/architecture/04-adr-fonts.md", "---\n"),
        ("docs/adr/20260105-x.md", LOG4BRAINS, "docs/adr/20260302-fonts.md", "# Fonts\n\n- Status: accepted\n"),
        (".adr-dir", "notes/why\n", "notes/why/0001-fonts.md", "# 1. Fonts\n"),
    ],
    ids=["adr-tools", "prefixed", "pipeline", "log4brains", "configured"],
)
def test_continues_the_projects_numbering_and_manner(box, existing, text, expected, opening):
    box.write(existing, text)
    decision(box, "D01-fonts", "Fonts")
    assert export(box) == [expected]
    assert box.read(expected).startswith(opening)
    assert export(box) == []


def test_every_source_is_exported_once_whatever_the_format_or_folder(box):
    one_of_each(box)
    box.commit()
    planned = export(box, "--dry-run")
    assert box.git("status", "--porcelain") == ""
    assert export(box) == planned
    assert len(planned) == 6
    assert export(box, "--format", "nygard", "--to", "elsewhere") == []
    assert box.json("check-decisions") == []
    assert len(box.json("find-decisions", "outbox")) == 1


def test_an_edited_or_moved_original_is_not_exported_again(box):
    decision(box, "D01-a", "Fonts")
    record = box.write("docs/discussions/01-discussion-refunds.md", CONSULT)
    assert len(export(box)) == 3
    decision(box, "D01-a", "Fonts, retitled")
    record.write_text(CONSULT.replace("store credit", "credit"))
    assert export(box) == []
    box.write("docs/archive/discussions/01-discussion-refunds.md", CONSULT)
    record.unlink()
    assert export(box) == []


def test_parallel_exports_do_not_repeat(box):
    decision(box, "D01-a", "Fonts")
    for each in [box.start(ROOT / "bin/parley", "export-adr") for _ in range(3)]:
        each.communicate()
    assert [path.name for path in box.path("docs/decisions").iterdir()] == ["0001-fonts.md"]


@pytest.mark.parametrize("form", adr.FORMS)
def test_a_later_supersession_changes_one_line_of_the_earlier_export(box, form):
    decision(box, "D01-a", "Poll")
    (first,) = export(box, "--format", form)
    before = box.write(first, box.read(first) + "\nOur own remark.\n").read_text()
    decision(box, "D02-b", "Push", head="**Supersedes**: D01")
    (second,) = export(box)
    changed = [new for old, new in zip(before.split("\n"), box.read(first).split("\n")) if old != new]
    assert len(changed) == 1
    assert "uperseded by [ADR-0002](0002-push.md)" in changed[0]
    assert "Supersedes [ADR-0001](0001-poll.md)" in box.read(second)
    assert box.json("export-adr") == {"exported": [], "updated": []}


def test_what_befalls_an_export_befalls_its_original(box):
    decision(box, "D01-a", "Poll")
    decision(box, "D02-b", "Fax")
    _, fax = export(box)
    box.write(fax, box.read(fax).replace("accepted", "deprecated"))
    box.write("docs/decisions/0003-push.md", "# Push\n\n## Status\n\nAccepted\n\nSupersedes ADR-1\n")
    assert [(each["title"], each["status"]) for each in box.json("find-decisions", "--source", "discuss")] == [
        ("Fax", "deprecated"),
        ("Poll", "superseded"),
    ]


def test_naming_what_to_export(box):
    one_of_each(box)
    assert export(box, "docs/discussions/01-discussion-refunds.md:10", "--to", "out") == [
        "out/0001-refund-to-the-original-card.md"
    ]
    assert export(box, QUEUE, "--to", "out") == ["out/0002-queue-mail-in-postgres.md"]
    assert "holds no decision" in box.run("export-adr", "doc/adr", code=1).stderr
    assert "leads outside" in box.run("export-adr", "--to", "..", code=1).stderr


@pytest.mark.parametrize(
    ("head", "status", "supersedes", "superseded_by"),
    [
        ("## Status\n\nSuperceded by [9. B](0009-b.md)", "superseded", (), ("0009-b.md",)),
        ("## Status\n\nAccepted\n\nSupersedes [2. Drop deprecated calls](0002-a.md)", "accepted", ("0002-a.md",), ()),
        ("## Status\n\nAccepted\n\nAmended by [9. B](0009-b.md)", "accepted", (), ()),
        ("## Status\n\nAccepted, supersedes ADR-2\n\nSuperseded by ADR-0009", "superseded", ("ADR-2",), ("ADR-0009",)),
        ("* Status: Deprecated\n* Date: 2020-01-01", "deprecated", (), ()),
        ("- Status: accepted <!-- or superseded by [x](y.md) -->", "accepted", (), ()),
        ("- Status: draft\n\n## Links\n\n- Supersedes [a](20200101-a.md)", "proposed", ("20200101-a.md",), ()),
        ("| Field | Value |\n|---|---|\n| **Status** | REJECTED |", "rejected", (), ()),
        ("**状态**：已被 ADR-3 取代", "superseded", (), ("ADR-3",)),
    ],
)
def test_reads_the_status_in_each_dialect(head, status, supersedes, superseded_by):
    found = adr.read(f"# ADR-0005: Title\n\n{head}\n\n## Decision\n\nThe old way is deprecated.\n")
    assert (found.title, found.status) == ("Title", status)
    assert (found.supersedes, found.superseded_by) == (supersedes, superseded_by)


WORDS = st.text("abc XYZ:\"'#[]<>*|-é缓存", min_size=1, max_size=30).map(lambda text: markdown.one_line(f"a{text}z"))


@given(WORDS, WORDS, st.sampled_from(adr.FORMS), st.sampled_from([None, 3]), st.booleans())
def test_what_is_written_reads_back(title, key, form, number, replaced):
    record = adr.Adr(title, "accepted", "2026-03-02", "Why.", "This.", "So.", "", "- That", ("0001-é b.md",))
    record = record._replace(origin=(key, "abc123"), form=form, dissent="- Ren")
    text = adr.write(record, number, "the source")
    if replaced:
        record = record._replace(status="superseded", superseded_by=("0009-c.md",))
        text = adr.with_status(text, record.status, record.superseded_by)
        assert text == adr.write(record, number, "the source")
    assert adr.read(text) == record
    if text.startswith("---"):
        assert yaml.safe_load(text.split("---\n")[1])["status"].startswith(record.status)


@pytest.mark.parametrize("form", adr.FORMS)
def test_dissent_is_shown_and_exported(box, form):
    box.write("docs/discussions/01-discussion-refunds.md", CONSULT.replace("Rejected: vouchers", "Dissent: Ren, fees"))
    assert "  Dissent: Ren, fees\n" in box.run("find-decisions", "card").stdout
    assert "## Dissent\n\n- Ren, fees\n" in box.read(export(box, "--format", form)[-1])
    assert box.json("find-decisions", "card", "--source", "adr")[0]["dissent"] == ["Ren, fees"]
