"""The page as a team uses it, on one log that has a case of each kind."""

import base64
import os

import pytest

from browser import ENTER, ESCAPE
from parley.site import images, safe_html
from records import NYGARD, OLD_COUNCIL, decision, outline
from sandbox import Sandbox

IDEA = "Decide which of the regions should hold the orders, " + "given what each one costs, " * 4 + "and who runs it"
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"><script>alert(2)</script>
<a href="javascript:alert(3)"><rect width="9" height="9"/></a><image href="https://example.invalid/x.png"/></svg>"""
PICTURES = """![plan](floor%20plan.svg) ![top](/art/dot.png?raw=1) <img src="../../art/dot.png" width="5" alt="tag">
![out](../../../secret.png) ![linked](linked.png) ![text](/.env) ![large](large.png) ![web](https://example.invalid/a.png)"""
FILES = ("src/db/pool.py", "src/db/legacy/old.py", "src/db/schema.sql", "src/web/app.py", "jobs/night.sql")


def adr(title, text="As the title says.", status="Accepted"):
    return f"# {title}\n\nDate: 2025-01-01\n\n## Status\n\n{status}\n\n## Decision\n\n{text}\n"


def lay_out(box):
    outline(box, "## Pending\n- Who empties the outbox?\n\n## Rejected\n- Carrier pigeons\n")
    records = [
        ("Redirect old links", "Redirects are permanent. A redirect is cached.", "**Applies To**: `src/web/**`"),
        ("Queue mail in Postgres", "An outbox.\n\n## Rejected\n\n- Redis: a second store", "**Decided By**: Mail team"),
        ("采用页面模板生成表单", "减少重复代码。", ""),
        ("Pool connections", "Ten.", "**Applies To**: `src/db/**`, `!src/db/legacy`\n**Forbids**: `connect(`"),
        ("Lower-case keywords", "Always.", "**Applies To**: `*.sql`\n**Revisit**: 2020-01-01"),
        ("Fax the invoices", "Nightly.", "**Applies To**: `fax/**`"),
        ("Redistribute the load", "By hand, in `src/web/app.py`.", ""),
    ]
    for number, (title, body, head) in enumerate(records, 1):
        decision(box, f"D{number:02}-x", title, body, head)
    decision(box, "D08-x", "Batch mail", status="Proposed", head="**Proposed By**: Ops team")
    for number in range(10, 50):
        decision(box, f"D{number}-x", f"Filler {number}", folder=f".discuss/2025-06-{number // 2:02}/filler")
    decision(box, "D01-x", "One server", folder=".discuss/2024-01-01/servers")
    for name, title in (("D01-x", "Web server"), ("D02-x", "Job server")):
        replaced = "**Supersedes**: [D01](../../../2024-01-01/servers/decisions/D01-x.md)"
        decision(box, name, title, head=replaced, folder=".discuss/2025-03-01/split")
    box.write("doc/adr/0001-host.md", adr("1. Serve from one host", status="Partially superseded"))
    box.write("doc/adr/0002-floor.md", adr("2. Put the till by the door", PICTURES))
    box.write("doc/adr/floor plan.svg", SVG)
    box.write("doc/adr/large.png", PNG + bytes(images.LARGEST))
    box.write("art/dot.png", PNG)
    box.write(".env", "TOKEN=private")
    (box.project.parent / "secret.png").write_bytes(PNG)
    os.symlink(box.project.parent / "secret.png", box.path("doc/adr/linked.png"))

    session = ".claude/council/sessions/hosting-20260220-0900"
    box.write(f"{session}/session.md", f"{OLD_COUNCIL['session.md']}Idea: {IDEA}\n")
    box.write(f"{session}/deliberation/round1/skeptic.md", "# Skeptic\n\n## Core Recommendation\n\nVirginia.")
    box.write(f"{session}/deliberation/round3/skeptic.md", "# Skeptic\n\n## Revised Recommendation\n\nFrankfurt.")
    box.write(f"{session}/deliberation/round1/scout.md", "# Scout\n\n## Core Recommendation\n\nDublin.")

    other = box.folder / "elsewhere/doc/adr"
    other.mkdir(parents=True)
    (other / "0007-invoices.md").write_text(NYGARD + "\n![theirs](dot.png)\n")
    (other / "dot.png").write_bytes(PNG)
    (other / "0008-bad.md").write_bytes(b"\xe9\xe9\xe9")
    (box.home / ".parley").mkdir(exist_ok=True)
    (box.home / ".parley/config.yaml").write_text(f"decisions:\n  checkouts:\n    org: {other.parents[1]}\n")

    for path in (*FILES, "fax/send.py"):
        box.write(path, "connect()\n")
    box.commit()
    box.path("fax/send.py").unlink()


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("team"))
    lay_out(box)
    box.built = box.run("build-site")
    box.page = box.path(box.built.stdout.splitlines()[0])
    return box


@pytest.fixture
def page(browser, team):
    browser.open(team.page.as_uri())
    yield browser
    assert browser.complaints() == []


def go(page, fragment):
    page.value("location.hash = arguments[0]", fragment)
    page.settle()


def titles(page):
    return [title.removeprefix("ADR ").partition(" ")[2] or title for title in page.visible(".title")]


def find(page, title):
    """A selector for the decision in the timeline."""
    found = "[...document.querySelectorAll('#timeline .title')].find(each => each.textContent.endsWith(arguments[0]))"
    return "#" + page.value(f"{found}.closest('.item').id", title)


def top(page, selector):
    return page.value("Math.round(document.querySelector(arguments[0]).getBoundingClientRect().top)", selector)


def scroll_to(page, selector):
    for _ in range(2):
        page.value("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector)
        page.settle()


def test_the_address_holds_the_search_the_filters_and_a_decision(page):
    page.press("/mail")
    page.click('label:has([value="proposed"])')
    assert page.value("location.hash") == "#q=mail&show=proposed"
    page.open(page.value("location.href"))
    assert titles(page) == ["Batch mail"]
    assert page.value("[document.forms[0].words.value, document.forms[0].show.value]") == ["mail", "proposed"]

    page.value("navigator.clipboard.writeText = async text => { window.copied = text }")
    page.click("#results .share")
    assert page.visible("#notice") == ["Link copied"]
    page.open(page.value("window.copied"))
    assert page.visible("details[open] .title") == ["D08 Batch mail"]
    assert 0 <= top(page, ".reached") < 100
    go(page, "show=nonsense&from=%22]&q=%E0&at=log")
    assert page.visible(".title")


def test_back_returns_from_a_chain_to_the_same_place_and_filter(page):
    page.click('label:has([value="current"])')
    start = find(page, "Job server")
    scroll_to(page, start)
    before = top(page, start)
    page.click(f"{start} .chain a")
    assert page.visible("details[open] .title") == ["D01 One server"]
    page.back()
    assert page.value("[location.hash, document.forms[0].show.value]") == ["#show=current", "current"]
    assert "One server" not in titles(page)
    assert abs(top(page, start) - before) <= 1


def test_search_ranks_highlights_and_takes_questions(page):
    scroll_to(page, find(page, "Filler 20"))
    page.press("/why didn't we use Redis?")
    assert titles(page) == ["Queue mail in Postgres", "Redistribute the load"]
    assert page.visible("mark") == ["Redis", "Redistribute"]
    assert 0 < top(page, "#results .title") < 300
    page.press(ENTER)
    assert page.visible("details[open] .title") == ["D02 Queue mail in Postgres"]
    go(page, "q=为什么用页面模板")
    assert page.visible(".title mark") == ["用页面模板"]
    go(page, "q=postgresql+for+zebras")
    assert titles(page) == ["Queue mail in Postgres"]
    assert "No record has “zebras”" in page.visible("#hint")[0]
    go(page, "q=permanent+pooling")
    assert titles(page)[0] == "Pool connections"
    go(page, "q=filler")
    for _ in range(3):
        page.value("scrollTo(0, document.body.scrollHeight)")
        page.settle()
    assert len(titles(page)) == 40


def test_escape_keeps_your_place(page):
    place = find(page, "Filler 20")
    scroll_to(page, place)
    before = top(page, place)
    page.press("/till" + ESCAPE)
    page.settle()
    assert abs(top(page, place) - before) <= 1

    page.press("/till" + ENTER)
    page.settle()
    before = top(page, "#results .item")
    page.press(ESCAPE)
    page.settle()
    assert abs(top(page, find(page, "by the door")) - before) <= 1
    assert page.visible("details[open] .title") == ["ADR 2 Put the till by the door"]


def test_counts_follow_the_search_and_are_what_each_filter_shows(page):
    counts = """Object.fromEntries([...document.querySelectorAll('label')].map(label =>
        [label.control.name + '=' + label.control.value, label.querySelector('small').textContent]))"""
    whole = page.value(counts)
    assert (whole["show="], whole["source=discuss"], whole["source=adr"]) == ("55", "52", "3")
    assert whole["show=open"] == "1 question"
    go(page, "show=superseded")
    assert titles(page) == ["Serve from one host", "One server"]
    assert (whole["show=superseded"], page.value(counts)["source=adr"]) == ("2", "1")
    go(page, "show=rejected")
    assert page.visible(".title") == ["D02 Queue mail in Postgres", "Carrier pigeons"]
    assert page.visible(".passed li") == ["Redis: a second store"]
    go(page, "q=redis")
    searched = page.value(counts)
    assert (searched["show="], searched["show=rejected"], searched["source=adr"]) == ("2", "1", "0")
    for fragment in ("show=open", "q=empties"):
        go(page, fragment)
        assert page.visible(".asked") == ["Raised in Mail queue .discuss/2026-03-02/mail-queue/outline.md"]


def test_two_successors_stand_side_by_side(page):
    assert page.visible(f"{find(page, 'One server')} .chain li") == [
        "This one",
        "Replaced by both Web server Job server",
    ]
    assert page.visible(f"{find(page, 'Web server')} .chain li") == ["One server", "This one"]


def test_an_earlier_tools_council_shows_its_question_and_final_positions(page):
    assert page.visible('[data-source="council"] > header h3') == [IDEA]
    assert page.visible(".stance") == ["First position Dublin.", "Final position Frankfurt."]
    assert page.visible(".uncounted") == ["No votes were counted in this session."]


def test_what_is_proposed_stale_or_due_is_marked(page):
    go(page, "show=stale")
    assert titles(page) == ["Pool connections", "Lower-case keywords", "Fax the invoices"]
    assert page.visible(".mark") == ["stale", "due", "stale"]
    broken, due, gone = page.visible(".sign")
    assert "src/db/pool.py:1" in broken and "2020-01-01" in due and "fax/send.py" in gone
    assert page.visible(".terms")[0] == "Applies to src/db/** except src/db/legacy Forbids connect("
    go(page, "show=due")
    assert titles(page) == ["Lower-case keywords"]
    go(page, "show=proposed")
    assert page.visible(".status, .terms") == ["proposed", "Proposed by Ops team"]


def test_the_view_by_folder_agrees_with_find_decisions(page, team):
    page.click("#by-folder")
    assert page.visible("#inside a") == ["fax/ 1", "jobs/ 1", "src/ 4", ".env 1"]
    page.click('#inside a[href$="=src"]')
    page.click('#inside a[href$="=src/db"]')
    assert page.visible("#inside a") == ["legacy/ 0", "schema.sql 2"]
    page.back()
    assert page.visible("#trail a")[-1] == "src"
    for path in (*FILES[:3], "src/web/app.py", "fax", "src/db/still-to-come.py"):
        go(page, f"folder={path}")
        assert sorted(titles(page)) == sorted(each["title"] for each in team.json("find-decisions", "--file", path))
    go(page, "folder=src/web")
    assert page.visible("#results h2") == ["Governing src/web", "Governing part of src/web"]


def test_only_the_projects_own_images_are_shown_and_none_can_run(page, team):
    go(page, find(page, "by the door"))
    assert page.value("[...document.images].map(each => [each.alt, each.naturalWidth])") == [
        ["plan", 9],
        ["top", 1],
        ["tag", 1],
    ]
    svg = base64.b64decode(page.value("document.images[0].src").partition(",")[2]).decode()
    assert "rect" in svg and "alert" not in svg and "example.invalid" not in svg
    assert "[image: out] [image: linked] [image: text] [image: large] [image: web]" in page.visible(".reached")[0]
    assert "doc/adr/large.png: it is over 2 MB" in team.built.stderr
    assert page.value("performance.getEntriesByType('resource').length") == 0


def test_another_checkout_is_labelled_and_its_folder_is_not_told(page, team):
    go(page, find(page, "ten years"))
    assert page.visible(".checkout") == ["from org"]
    assert page.visible(".reached .path")[0].startswith("org: doc/adr/0007-invoices.md")
    assert str(team.folder) not in team.page.read_text()


def test_the_first_result_is_on_a_phones_screen(browser, team):
    browser.open(f"{team.page.as_uri()}#q=redis", width=360, height=640)
    assert 0 < top(browser, "#results .title") < 450
    assert browser.value("document.documentElement.scrollWidth") == 360


def test_the_images_of_a_page_are_bounded_together(box):
    box.write("a.png", PNG.ljust(images.LARGEST, b"\0"))
    store = images.Images(box.project)
    embedded = [bool(store.embed("record.md", "a.png")) for _ in range(9)]
    assert embedded == [True] * 7 + [False] * 2


@pytest.mark.parametrize(
    "tangle",
    ["*a _b " * 16_000, "~~a <b " * 9000, "![a" * 9000, "|a" * 900 + "\n" + "|-" * 900 + "\n" + "x\n" * 900],
    ids=["emphasis", "strikethrough", "images", "table"],
)
def test_markdown_that_would_exhaust_the_parser_is_shown_as_typed(tangle):
    html = safe_html.render(tangle)
    assert tangle.strip().replace("<", "&lt;") in html
    assert len(html) < 2 * len(tangle)


def test_a_link_outlives_a_new_title_and_says_when_its_decision_is_gone(browser, box):
    path = box.json("record-decision", "Outbox", "--choice", "A table")["path"]
    address = box.path(box.run("build-site").stdout.splitlines()[0]).as_uri()
    browser.open(address)
    link = browser.value("document.querySelector('.share').href")
    browser.open(link)
    assert browser.visible("#hint") == []

    amended = box.json("amend-decision", path, "--title", "Mail outbox", "--status", "retired")["amended"]
    box.run("build-site")
    browser.open(link)
    assert browser.visible(".reached details[open] :is(.title, .status)") == ["D01 Mail outbox", "deprecated"]

    box.path(amended[0]["path"]).unlink()
    box.run("record-decision", "Queue", "--choice", "SQS")
    box.run("build-site")
    browser.open(link)
    assert "renamed or removed" in browser.visible("#hint")[0]
