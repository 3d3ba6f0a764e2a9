"""The decision page as a whole: the filters, the timeline, and what its scripts need to know."""

from __future__ import annotations

import calendar
import json
from collections import Counter
from collections.abc import Sequence
from html import escape
from itertools import groupby

from parley import files, places
from parley.decisions import words
from parley.decisions.entries import Problem, Reading
from parley.decisions.sources import Discovery
from parley.decisions.staleness import Survey
from parley.site import cards, folders, safe_html

MARK = "<!-- Written by parley build-site -->"
ASSETS = places.CODE / "lib/parley/site"
STYLES = ("base.css", "page.css")
SCRIPTS = ("search.js", "folders.js", "views.js", "page.js")
FILTERS = {
    "current": "In force",
    "superseded": "Superseded",
    "deprecated": "Deprecated",
    "proposed": "Proposed",
    "deferred": "Deferred",
    "rejected": "Rejected",
    "stale": "Stale",
    "due": "Due for a revisit",
    "unknown": "Status unknown",
    "open": "Open questions",
}
VIEWS = """<nav class="views" aria-label="View" hidden>
<a href="#" id="by-date">Timeline</a> <a href="#folder=" id="by-folder">By folder</a></nav>
<section id="folders" hidden>
<input type="text" aria-label="File or folder" placeholder="Type a file or folder"
spellcheck="false" autocomplete="off">
<nav id="trail" aria-label="Path"></nav><nav id="inside" aria-label="In this folder"></nav></section>"""


def _choices(name: str, legend: str, names: dict[str, str]) -> str:
    """The page's script fills in the counts."""
    labels = ""
    for value, text in {"": "Everything", **names}.items():
        checked = "" if value else " checked"
        labels += f'<label><input type="radio" name="{name}" value="{value}"{checked}>'
        labels += f"<span>{text} <small></small></span></label>"
    hidden = " hidden" if len(names) < 2 else ""  # One choice filters nothing.
    return f"<fieldset{hidden}><legend>{legend}</legend>{labels}</fieldset>"


def _month_name(month: str) -> str:
    year, _, number = month.partition("-")
    return f"{calendar.month_name[int(number)]} {year}" if number.isdigit() and 0 < int(number) < 13 else "Undated"


def _assets(names: Sequence[str]) -> str:
    return "".join(files.read_text(ASSETS / name) for name in names)


class Page:
    def __init__(self, discovery: Discovery, readings: Sequence[Reading], survey: Survey) -> None:
        self.cards = cards.Cards(discovery, readings, survey.signs)
        self._discovery = discovery
        self._readings = readings
        self._survey = survey
        self._entries = [entry for reading in readings for entry in reading.entries]

    def html(self, title: str, problems: Sequence[Problem]) -> str:
        count = len(self._entries)
        body = f"""{MARK}
<a class="skip" href="#log">Skip to the decisions</a>
<header class="side">
<p class="kind">Decision log</p>
<h1>{escape(title)}</h1>
<form role="search" autocomplete="off" hidden>
<input type="search" name="words" aria-label="Search" aria-keyshortcuts="/" placeholder="Search or ask, or press /">
{self._filters()}
</form>
<p id="count" role="status">{count} {"decision" if count == 1 else "decisions"}</p>
</header>
<main id="log" tabindex="-1">
{VIEWS}
<p id="hint" hidden></p>
<div id="results" hidden></div>
<button type="button" id="more" hidden></button>
<div id="timeline">{self._timeline() or '<p class="empty">Nothing has been decided in this project yet.</p>'}</div>
<p class="empty" id="none" hidden>Nothing matches. <button type="button">Clear the search and filters</button></p>
{self._unread(problems)}
</main>
<p id="notice" role="status"></p>
<template id="data">{escape(self._data(), quote=False)}</template>"""
        return safe_html.page(f"{title}: decision log", body, _assets(STYLES), _assets(SCRIPTS))

    def _filters(self) -> str:
        signs = self._survey.signs
        used = Counter(name for entry in self._entries for name in cards.filters(entry, signs.get(entry.key, ())))
        used["open"] = sum(len(reading.open_questions) for reading in self._readings)
        sources = {reading.source for reading in self._readings}
        show = _choices("show", "Show", {name: text for name, text in FILTERS.items() if used[name]})
        source = _choices(
            "source", "From", {name: text for name, text in cards.SOURCE_NAMES.items() if name in sources}
        )
        return f"{show}\n{source}"

    def _timeline(self) -> str:
        return "\n".join(
            f'<section class="month"><h2>{_month_name(month)}</h2>\n{"".join(map(self.cards.card, within))}</section>'
            for month, within in groupby(self._readings, key=lambda reading: reading.date[:7])
        )

    def _unread(self, problems: Sequence[Problem]) -> str:
        lines = [str(problem._replace(path=self.cards.shown(problem.path))) for problem in problems]
        lines += [f"Stale decisions may be unmarked: {gap}" for gap in self._survey.gaps]
        items = "".join(f"<li>{escape(self._without_own_folders(line))}</li>" for line in lines)
        return f'<section class="unread"><h2>Could not be read</h2><ul>{items}</ul></section>' if items else ""

    def _without_own_folders(self, message: str) -> str:
        names = {str(self._discovery.project): "the project", **self._discovery.scan.checkouts}
        for folder in sorted((each for each in names if each.startswith("/")), key=len, reverse=True):
            message = message.replace(folder, names[folder])
        return message

    def _data(self) -> str:
        """The page drops the same words from a question as find-decisions does."""
        areas = [
            {
                "decisions": [self.cards.anchor(decision.key) for decision in area.decisions],
                "covers": area.covers,
                "excepts": area.excepts,
                "reaches": area.reaches,
            }
            for area in folders.areas(self._discovery.project, self._entries)
        ]
        data = {
            "filler": sorted(words.FILLER),
            "fillerPhrases": f"{words.FILLER_PHRASES.removeprefix('(?i)')}|{words.CHINESE_FILLER}",
            "unspaced": words.UNSPACED,
            "areas": areas,
        }
        return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
