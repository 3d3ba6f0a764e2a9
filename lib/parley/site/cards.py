"""The HTML of one discussion, record, council, spec or ADR on the decision page."""

from __future__ import annotations

import hashlib
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from urllib.parse import quote, unquote

from parley import markdown
from parley.decisions import prose, scope
from parley.decisions.entries import LoggedDecision, Reading
from parley.decisions.sources import Discovery
from parley.decisions.staleness import Sign
from parley.formats import terms
from parley.site import council_card, folders, safe_html
from parley.site.chains import Chains
from parley.site.images import Images

SOURCE_NAMES = {
    "discuss": "Discussion",
    "consult": "Consult or party",
    "council": "Council",
    "spec": "Spec",
    "adr": "ADR",
    "design": "Design",
}
SHOWN_ELSEWHERE = {"status", "date", "related outline", "supersedes", "superseded by", "状态", "日期"}
MOST_NAMED_PATHS = 8
LONGEST_HEADING = 240


def filters(entry: LoggedDecision, signs: Sequence[Sign]) -> list[str]:
    """The filters that show this decision. The first gives its colour."""
    found = ["current" if entry.in_force else entry.status]
    if entry.status == "partially superseded":
        found.append("superseded")
    if entry.rejected and entry.status != "rejected":
        found.append("rejected")
    if signs:
        found.append("stale")
    if any(sign.kind == "due" for sign in signs):
        found.append("due")
    return found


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


def _without_terms(entry: LoggedDecision) -> str:
    """Only a line as Parley writes it goes. One written by hand may say more than its term."""
    shown = set(terms.lines(terms.Terms(*(getattr(entry, name) for name in terms.Terms._fields))))
    kept = (line for line in entry.text.split("\n") if line.strip().removeprefix("- ") not in shown)
    return "\n".join(kept)


def _heading(reading: Reading) -> str:
    """A council's title is its question, cut short."""
    if reading.council and reading.title.endswith("…"):
        return markdown.one_line(reading.council.idea, LONGEST_HEADING)
    return reading.title


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def _code(texts: Sequence[str]) -> str:
    return " ".join(f"<code>{escape(text)}</code>" for text in texts)


def _folder_link(entry: LoggedDecision, glob: str) -> str:
    if glob.startswith("!"):
        return f"except {_code([glob[1:]])}"
    starts = [folders.fixed_start(pattern) for pattern in scope.patterns(entry._replace(applies_to=[glob]))]
    return f'<a href="#folder={quote(posixpath.commonpath(starts or [""]), errors="replace")}">{_code([glob])}</a>'


def _marks(signs: Sequence[Sign]) -> str:
    names = dict.fromkeys("due" if sign.kind == "due" else "stale" for sign in signs)
    return "".join(f' <span class="mark">{name}</span>' for name in names)


def _byline(entry: LoggedDecision) -> Iterator[str]:
    if entry.proposed_by:
        yield f"Proposed by {escape(entry.proposed_by)}"
    if entry.decided_by:
        yield f"Decided by {escape(entry.decided_by)}"
    if entry.applies_to:
        yield f"Applies to {' '.join(_folder_link(entry, glob) for glob in entry.applies_to)}"
    if entry.forbids:
        yield f"Forbids {_code(entry.forbids)}"
    if entry.revisit:
        yield f"Revisit: {escape(entry.revisit)}"


def _notes(entry: LoggedDecision, signs: Sequence[Sign]) -> Iterator[str]:
    """What shows while the decision is closed."""
    if byline := " ".join(f"<span>{part}</span>" for part in _byline(entry)):
        yield f'<p class="terms">{byline}</p>'
    for sign in signs:
        yield f'<p class="sign">{escape(sign.evidence[:1].upper() + sign.evidence[1:])}</p>'
    if entry.rejected:
        options = "\n".join(f"<li>{escape(markdown.one_line(option, 300))}</li>" for option in entry.rejected)
        yield f'<ul class="passed" aria-label="Rejected options">{options}</ul>'


class Cards:
    def __init__(self, discovery: Discovery, readings: Sequence[Reading], signs: Mapping[str, Sequence[Sign]]) -> None:
        self.images = Images(discovery.project)
        self._checkouts = discovery.scan.checkouts
        self._signs = signs
        entries = {entry.key: entry for reading in readings for entry in reading.entries}
        self._chains = Chains(entries, self.anchor)
        self._targets = {entry.path: self.anchor(f"{each.path}/") for each in readings for entry in each.entries}
        for reading in readings:
            for path in (reading.path, f"{reading.path}/outline.md"):
                self._targets[path] = self.anchor(f"{reading.path}/")
        self._targets.update({key: self.anchor(key) for key in entries})

    def _checkout(self, path: str) -> tuple[str, str]:
        """The label of the other checkout that holds a path, if any, and the path from that checkout's top."""
        for folder, label in self._checkouts.items():
            if path.startswith(f"{folder}/"):
                return label, path.removeprefix(f"{folder}/")
        return "", path

    def shown(self, path: str) -> str:
        """A path that says nothing of the machine on which the page was built."""
        return ": ".join(filter(None, self._checkout(path)))

    def anchor(self, key: str) -> str:
        """An id that stays the same from one build to the next, so links to the page keep working."""
        return "d" + _digest(self.shown(key))

    def prose(self, text: str, path: str) -> str:
        """A link to another record leads to its place on this page. Other files are not here to open."""

        def link(address: str) -> str | None:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(address.partition("#")[0])))
            return f"#{self._targets[target]}" if target in self._targets else None

        html = safe_html.render(text, link, shift=2, image=lambda address: self.images.embed(path, address))
        return f'<div class="prose">{html}</div>'

    def card(self, reading: Reading) -> str:
        kind = SOURCE_NAMES.get(reading.source, reading.source.title())
        is_one_decision = [entry.key for entry in reading.entries] == [reading.path]
        classes = "card lone" if is_one_decision else "card"
        anchor = self.anchor(f"{reading.path}/")
        label, _ = self._checkout(reading.path)
        origin = f' <span class="checkout">from {escape(label)}</span>' if label else ""
        parts = [
            f'<article class="{classes}" id="{anchor}" data-source="{reading.source}">',
            f'<header><p class="kind"><b>{kind}</b> <time>{reading.date}</time>{origin}</p>',
            f"<h3>{escape(_heading(reading))}</h3></header>",
        ]
        document = reading.council.document if reading.council else reading.path
        if council := reading.council:
            parts.append(
                council_card.render(council, anchor, _heading(reading), lambda text: self.prose(text, document))
            )
        parts += map(self._decision, reading.entries)
        if reading.open_questions:
            parts.append(self._questions(reading, document))
        if reading.text:
            parts.append(
                f'<details class="item whole" id="{anchor}-record"><summary>The whole record</summary>'
                f"{self.prose(_without_head(reading.text), document)}"
                f'<p class="path">{escape(self.shown(document))}</p></details>'
            )
        if reading.voices:
            parts.append(f'<p class="voices">Voices: {escape(markdown.plain(reading.voices))}</p>')
        return "\n".join([*parts, "</article>"])

    def _questions(self, reading: Reading, document: str) -> str:
        source = f"{reading.path}/outline.md" if reading.source == "discuss" else document
        items = "".join(
            f'<li class="item" id="{self.anchor(f"{source}?{question}")}" data-show="open">{escape(question)}</li>'
            for question in dict.fromkeys(reading.open_questions)
        )
        return (
            f'<section class="questions"><h4>Open questions</h4><ul>{items}</ul><p class="asked">Raised in '
            f'<a href="#{self.anchor(f"{reading.path}/")}">{escape(markdown.one_line(reading.title, 60))}</a> '
            f'<span class="path">{escape(self.shown(source))}</span></p></section>'
        )

    def _decision(self, entry: LoggedDecision) -> str:
        anchor = self.anchor(entry.key)
        signs = self._signs.get(entry.key, ())
        gist = prose.after_title(entry.title, prose.gist(entry.choice, 180)) or prose.gist(entry.reason, 180)
        label = f'<span class="label">{escape(entry.label)}</span> ' if entry.label else ""
        attributes = f'id="{anchor}" data-show="{" ".join(filters(entry, signs))}"'
        if entry.choice:  # A new title or number changes the anchor, but not this.
            attributes += f' data-substance="{_digest(entry.date + entry.choice)}"'
        if entry.keywords:
            attributes += f' data-keywords="{escape(" ".join(entry.keywords))}"'
        if entry.superseded_by:
            attributes += f' data-successors="{" ".join(map(self.anchor, entry.superseded_by))}"'
        parts = [
            f'<div class="item decision" {attributes}><details><summary>'
            f'<span class="title">{label}{escape(entry.title)}</span> <span class="status">{entry.status}</span>'
            f'{_marks(signs)} <span class="gist">{escape(gist)}</span></summary>',
            self.prose(_without_head(_without_terms(entry)), entry.path),
            *self._facts(entry),
            f'<p class="path">{escape(self.shown(entry.place))} <time>{entry.date}</time></p></details>',
            *_notes(entry, signs),
            self._chains.render(entry),
            f'<a class="share" href="#{anchor}" aria-label="Copy a link to this decision" title="Copy link"></a></div>',
        ]
        return "\n".join(filter(None, parts))

    def _facts(self, entry: LoggedDecision) -> Iterator[str]:
        for question in filter(None, entry.question.split("\n")):
            yield f'<p class="fact"><b>Answers</b> {escape(question)}</p>'
        for evidence in entry.evidence:
            if f"**Evidence**: {evidence}" in entry.text:  # Under a heading of its own, it stays in the text.
                yield f'<div class="fact"><b>Evidence</b> {self.prose(evidence, entry.path)}</div>'
        if entry.named_paths and not entry.applies_to:
            yield f'<p class="fact names"><b>Names</b> {_code(entry.named_paths[:MOST_NAMED_PATHS])}</p>'
