import re

import pytest

import showcase
from browser import DOWN, ENTER, ESCAPE, TAB
from parley.site import safe_html
from records import NYGARD, decision, one_of_each, outline
from sandbox import Sandbox

MINUTE, HOUR = "D01 Charge by the minute, capped by the day", "D01 Charge by the hour"
MARKUP = """<script>window.ran = 1</script> <img src=x onerror="window.ran = 1"> </details></main>"""
LINKS = "[one](javascript:window.ran=1) [two](JaVa&#115;cript:x) <vbscript:x> [3](data:text/html,x) ![pic](a.png)"


def build(box, *args):
    return box.path(box.run("build-site", *args).stdout.splitlines()[0])


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("showcase"))
    showcase.build(box)
    return box


@pytest.fixture(scope="module")
def url(shown):
    return build(shown).as_uri()


@pytest.fixture
def page(browser, url):
    browser.open(url)
    yield browser
    assert browser.complaints() == []


def test_one_file_that_git_ignores_and_that_is_the_same_each_time(box):
    one_of_each(box)
    box.commit()
    first = build(box).read_text()
    assert build(box).read_text() == first
    assert box.git("status", "--porcelain") == ""
    assert first.count('class="item decision"') == 10
    assert str(box.project) not in first


def test_an_exported_adr_is_not_shown_twice_and_unreadable_files_are_named(box):
    decision(box, "D01-a", "Fonts")
    box.run("export-adr")
    box.write("doc/adr/0001-bad.md", b"\xe9\xe9\xe9")
    html = build(box, "--output", "public/").read_text()
    assert html.count('class="item decision"') == 1
    assert "doc/adr/0001-bad.md:1: the encoding is not UTF-8" in html


def test_another_file_is_never_overwritten(box):
    box.write("index.html", "mine")
    assert "not written by build-site" in box.run("build-site", "--output", "index.html", code=1).stderr
    assert box.read("index.html") == "mine"
    assert "Nothing has been decided" in build(box).read_text()


def test_a_councils_outcome_is_in_the_log(shown):
    (found,) = shown.json("find-decisions", "modem")
    assert (found["title"], found["status"]) == ("Short-lived signed passes, checked by the lock", "confirmed")
    assert (found["reason"], found["rejected"]) == ("It needs no new hardware", ["A modem in every dock"])


def test_rendering_for_other_pages():
    text = "## Set up\n[a](b.md) [gone](c.md) ![shot](d.png)\n\n| x |\n|--:|\n| 1 |"
    html = safe_html.render(text, {"b.md": "#b"}.get, 1, "p-", {"d.png": "data:image/png;base64,"}.get)
    assert '<h3 id="p-set-up">Set up</h3>' in html
    assert '<a href="#b">a</a> <a>gone</a> <img src="data:image/png;base64," alt="shot"' in html
    assert '<td class="right">' in html


def test_the_timeline_runs_newest_first_and_loads_nothing(page):
    assert page.visible("h2") == ["April 2026", "March 2026", "February 2026", "January 2026"]
    assert page.value("performance.getEntriesByType('resource').length") == 0


def test_search_by_keyboard(page):
    page.press("/why did we choose charging")
    assert page.visible(".title") == [MINUTE, HOUR]
    assert page.visible("#count") == ["2 of 6 decisions"]
    page.press(ESCAPE + "retry")
    assert page.visible(".title") == ["ADR 1 Keep rides in Postgres"]
    page.press(ESCAPE + "为什么缓存")
    assert page.visible(".title") == ["D1 在手机上缓存地图"]
    page.press(ESCAPE + "zebra")
    assert page.visible(".card") == []
    page.click("#none button")
    assert len(page.visible(".title")) == 6


def test_filters_and_records_by_keyboard(page):
    page.press(TAB * 3 + DOWN * 2)
    assert page.visible(".title") == [HOUR]
    page.press(TAB * 4 + ENTER)
    assert "D01-hourly.md" in page.visible(".path")[0]
    page.click('label:has([value="open"])')
    assert page.visible(".item") == ["Who pays when a dock fails to register a return?"]
    page.press(ESCAPE)
    page.click('label:has([value="adr"])')
    assert page.visible("h2") == ["January 2026"]


def test_a_chain_leads_to_a_decision_that_the_filter_hid(page, url):
    page.click('label:has([value="current"])')
    assert page.visible(".chain li") == ["Charge by the hour", "This one"]
    page.click(".chain a")
    assert page.visible("details[open] .title") == [HOUR]
    page.open(url + page.value("location.hash"))
    assert page.visible("details[open] .title") == [HOUR]


def test_a_council_shows_its_findings(page):
    claim = "F1 A lock with a flat battery forgets the time"
    assert page.visible(".finding summary") == [f"high {claim} to mend"]
    page.press("/battery" + ENTER)
    assert page.visible(".claim") == [claim]
    assert page.visible(".finding .fact") == ["Raised by Skeptic"]


def test_a_council_shows_votes_positions_and_dissent(page):
    assert page.visible(".uncounted") == []
    assert page.visible(".votes td") == ["1", "2", "2", "1"]
    assert page.visible(".seat > h4") == ["Architect A", "Advocate B → A", "Skeptic B"]
    assert page.visible(".moved") == ["Changed by Passes can be fetched in advance."]
    assert page.visible(".dissent p") == [showcase.DISSENT]
    assert page.value("new Set([...document.querySelectorAll('.seat')].map(seat => seat.offsetTop)).size") == 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_has_contrast(browser, url, scheme):
    browser.open(url, width=360, height=700, scheme=scheme)
    browser.value("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert browser.value("document.documentElement.scrollWidth") == 360

    def luminance(name):
        colour = browser.value("getComputedStyle(document.body).getPropertyValue(arguments[0])", f"--{name}")
        parts = [((int(pair, 16) / 255 + 0.055) / 1.055) ** 2.4 for pair in re.findall(r"\w\w", colour)]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    grounds = [luminance(name) for name in ("page", "card", "well")]
    assert all((ground > 0.5) == (scheme == "light") for ground in grounds)
    for ink in map(luminance, ("ink", "soft", "accent", "good", "warn", "bad", "plum")):
        assert all(max(ink, ground) / min(ink, ground) >= 4.5 for ground in grounds)


def test_html_and_script_links_in_a_record_stay_text(browser, box):
    outline(box, f"## Pending\n- {MARKUP}\n", title=MARKUP)
    decision(box, 'D01-"><b>', MARKUP, f"{MARKUP}\n\n{LINKS} [web](https://example.com/)", head="**Supersedes**: D02")
    decision(box, "D02-old", MARKUP)
    box.write("doc/adr/0001-x.md", NYGARD.replace("2025-11-04", MARKUP))
    box.write(".claude/council/sessions/x/session.md", f"# Council Session: {MARKUP}\n")
    box.write(".claude/council/sessions/x/deliberation/round1/skeptic.md", f"{MARKUP}\n\n{LINKS}")
    browser.open(build(box, "--title", MARKUP).as_uri())
    assert browser.value("[window.ran, document.scripts.length, document.images.length]") == [None, 1, 0]
    assert browser.value("[...document.links].map(each => each.href).filter(each => !each.startsWith('file:'))") == [
        "https://example.com/"
    ]
    assert browser.visible("h1") == browser.visible(".questions li") == [MARKUP]
    assert "[one](javascript:window.ran=1)" in browser.value("document.body.textContent")
    assert browser.complaints() == []
