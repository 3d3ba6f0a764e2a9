"""The HTML of one discussion, record, council, spec or ADR on the decision page."""

from __future__ import annotations

import hashlib
import posixpath
from collections.abc import Callable, Iterator, Sequence
from html import escape
from urllib.parse import unquote

from parley import markdown
from parley.decisions import prose
from parley.decisions.entries import LoggedDecision, Reading
from parley.site import council_card, safe_html

SOURCE_NAMES = {
    "discuss": "Discussion",
    "consult": "Consult or party",
    "council": "Council",
    "spec": "Spec",
    "adr": "ADR",
    "design": "Design",
}
SHOWN_ELSEWHERE = {"status", "date", "related outline", "supersedes", "superseded by", "状态", "日期"}
CHAIN_REACH = 4  # Generations each way, and decisions in each. The links lead on from there.


def anchor(key: str) -> str:
    """An id that stays the same from one build to the next, so links to the page keep working."""
    return "d" + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:10]


def group(entry: LoggedDecision) -> str:
    """The filter that shows this decision."""
    if entry.in_force:
        return "current"
    return {"deprecated": "superseded", "deferred": "proposed"}.get(entry.status, entry.status)


def _without_head(text: str) -> str:
    """A record less the title and the fields that its card already shows."""
    lines, sections = text.split("\n"), markdown.sections(text)
    head_end = next((part.start for part in sections if part.level > 1), 0)
    title = next((part.start for part in sections if part.level == 1), None)
    kept = (
        line
        for at, line in enumerate(lines)
        if at != title and not (at < head_end and (SHOWN_ELSEWHERE & set(markdown.fields(line)) or line == "---"))
    )
    return "\n".join(kept)


class Cards:
    def __init__(self, readings: Sequence[Reading]) -> None:
        self.entries = {entry.key: entry for reading in readings for entry in reading.entries}
        self.targets = {entry.path: anchor(f"{each.path}/") for each in readings for entry in each.entries}
        for reading in readings:
            self.targets.update(dict.fromkeys((reading.path, f"{reading.path}/outline.md"), anchor(f"{reading.path}/")))
        self.targets.update({key: anchor(key) for key in self.entries})

    def prose(self, text: str, path: str) -> str:
        """A link to another record leads to its place on this page. Other files are not here to open."""

        def link(address: str) -> str | None:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(address.partition("#")[0])))
            return f"#{self.targets[target]}" if target in self.targets else None

        return f'<div class="prose">{safe_html.render(text, link, shift=2)}</div>'

    def card(self, reading: Reading) -> str:
        kind = SOURCE_NAMES.get(reading.source, reading.source.title())
        is_one_decision = [entry.key for entry in reading.entries] == [reading.path]
        classes = "card lone" if is_one_decision else "card"
        parts = [
            f'<article class="{classes}" id="{anchor(f"{reading.path}/")}" data-source="{reading.source}">',
            f'<header><p class="kind"><b>{kind}</b> <time>{reading.date}</time></p>',
            f"<h3>{escape(reading.title)}</h3></header>",
        ]
        document = reading.council.document if reading.council else reading.path
        if reading.council:
            parts.append(council_card.render(reading.council, lambda text: self.prose(text, document)))
        parts += map(self._decision, reading.entries)
        if reading.open_questions:
            items = "".join(f'<li class="item" data-show="open">{escape(each)}</li>' for each in reading.open_questions)
            parts.append(f'<section class="questions"><h4>Open questions</h4><ul>{items}</ul></section>')
        if reading.text:
            parts.append(
                '<details class="item whole" data-show="record"><summary>The whole record</summary>'
                f'{self.prose(_without_head(reading.text), document)}<p class="path">{escape(document)}</p></details>'
            )
        if reading.voices:
            parts.append(f'<p class="voices">Voices: {escape(markdown.plain(reading.voices))}</p>')
        return "\n".join([*parts, "</article>"])

    def _decision(self, entry: LoggedDecision) -> str:
        gist = prose.after_title(entry.title, prose.gist(entry.choice, 180)) or prose.gist(entry.reason, 180)
        label = f'<span class="label">{escape(entry.label)}</span> ' if entry.label else ""
        return (
            f'<div class="item decision" id="{anchor(entry.key)}" data-show="{group(entry)}"><details><summary>'
            f'<span class="title">{label}{escape(entry.title)}</span> '
            f'<span class="status">{entry.status}</span> <span class="gist">{escape(gist)}</span></summary>'
            f"{self.prose(_without_head(entry.text), entry.path)}"
            f'<p class="path">{escape(entry.place)} <time>{entry.date}</time></p></details>{self._chain(entry)}</div>'
        )

    def _chain(self, entry: LoggedDecision) -> str:
        if not entry.supersedes and not entry.superseded_by:
            return ""
        earlier = list(self._generations(entry, lambda each: each.supersedes))
        later = self._generations(entry, lambda each: each.superseded_by)
        steps = "".join(
            f"<li>{' '.join(self._chain_link(key, entry) for key in keys)}</li>"
            for keys in (*reversed(earlier), [entry.key], *later)
        )
        return f'<ol class="chain" aria-label="Supersession, oldest first">{steps}</ol>'

    def _generations(
        self, entry: LoggedDecision, step: Callable[[LoggedDecision], Sequence[str]]
    ) -> Iterator[list[str]]:
        seen, keys = {entry.key}, [entry.key]
        for _ in range(CHAIN_REACH):
            reached = dict.fromkeys(key for at in keys for key in step(self.entries[at]) if key not in seen)
            further = {key for at in reached for key in step(self.entries[at])}
            keys = ([key for key in reached if key not in further] or list(reached))[:CHAIN_REACH]
            if not keys:
                return
            seen.update(keys)
            yield keys

    def _chain_link(self, key: str, current: LoggedDecision) -> str:
        if key == current.key:
            return '<b aria-current="true">This one</b>'
        entry = self.entries[key]
        return f'<a href="#{anchor(key)}" class="{group(entry)}">{escape(markdown.one_line(entry.title, 60))}</a>'
