"""Specs, docs/specifications/NN-spec-SLUG.md: their must-haves and architecture decisions."""

from __future__ import annotations

import re
from typing import NamedTuple

from parley import markdown
from parley.formats import record, terms

LABEL = re.compile(r"(?i)^(?:FR|MH?|R)-?(\d{1,4})\b[.:：—–\s-]*")
PART = re.compile(r"(?im)^(?:[-*] )?\**(choice|rationale|alternatives(?: considered)?)\** ?[:：]\**")


class Requirement(NamedTuple):
    number: int
    name: str
    line: int  # Counted from 1.


class Decision(NamedTuple):
    title: str
    choice: str
    rationale: str
    alternatives: str
    line: int


class Spec(NamedTuple):
    must_haves: list[Requirement]
    optional: list[Requirement]  # Should-haves and could-haves.
    decisions: list[Decision]
    coverage: list[tuple[str, str]]  # Each row of the criteria table: its requirement, and its other cells.


def parse(text: str) -> Spec:
    text = markdown.uniform(text)
    lines, parts = text.split("\n"), markdown.sections(text)

    def named(opening: str) -> markdown.Section:
        missing = markdown.Section(0, "", 0, 0, "")
        return next((part for part in parts if part.level > 1 and heading_key(part.title).startswith(opening)), missing)

    holder = named("architecture decisions")
    choices = [part for part in parts if holder.start < part.start < holder.end and part.level == holder.level + 1]
    rows = [
        list(row.values()) for table in markdown.tables(named("acceptance criteria coverage").body) for row in table
    ]
    return Spec(
        must_haves=_requirements(named("must have"), lines),
        optional=_requirements(named("should have"), lines) + _requirements(named("could have"), lines),
        decisions=[_decision(part) for part in choices],
        coverage=[(markdown.plain(row[0]), " ".join(row[1:])) for row in rows],
    )


def heading_key(title: str) -> str:
    """A heading for comparing, without the section number that some writers add."""
    return re.sub(r"^(\d+ )+", "", markdown.key(title))


def _requirements(part: markdown.Section, lines: list[str]) -> list[Requirement]:
    """List items, else table rows, else subheadings."""
    body = "\n".join(lines[part.start + 1 : part.end])
    written = [(at, line) for at, line in markdown.prose(body) if markdown.bullets(line)]
    if not written:
        rows = [(at, line, cells) for at, line in markdown.prose(body) if (cells := markdown.cells(line))]
        named = [(at, cells) for at, line, cells in rows[1:] if not markdown.is_rule(line)]
        written = [(at, f"{cells[0]}. {' — '.join(cells[1:])}") for at, cells in named]
    written = written or [(each.start, each.title) for each in markdown.sections(body)]
    found: list[Requirement] = []
    for at, line in written:
        counted = re.match(r"\s*(\d{1,4})[.)]", line)
        words = next(iter(markdown.bullets(line)), line)
        labelled = LABEL.match(markdown.plain(words))
        number = int(labelled[1]) if labelled else int(counted[1]) if counted else 0
        if not number or (not labelled and found and number <= found[-1].number):
            number = found[-1].number + 1 if found else 1  # Markdown lets every item be "1."
        bold = re.match(r"\*\*(.+?)\*\*", words)
        names = (LABEL.sub("", markdown.plain(each)) for each in (bold[1] if bold else "", words))
        name = re.split(r" [—–-] |: |：", next(filter(None, names), ""))[0].rstrip(".:")
        if markdown.key(name) not in record.NOTHING:
            found.append(Requirement(number, name, part.start + at + 2))
    return found


def _decision(part: markdown.Section) -> Decision:
    _, *rest = PART.split(terms.without(part.body))
    said = {label.lower().split()[0]: value.strip() for label, value in zip(rest[::2], rest[1::2])}
    choice, rationale, alternatives = (said.get(name, "") for name in ("choice", "rationale", "alternatives"))
    return Decision(markdown.plain(part.title), choice, rationale, alternatives, part.start + 1)
