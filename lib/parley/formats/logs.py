"""A file that holds many decisions, as headings, table rows or list items: a team's log, or a change's design."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from parley import markdown
from parley.formats import adr, dates, parts, status_marks, statuses, vocabulary
from parley.formats.adr import Adr
from parley.formats.fields import Fields

LABEL = re.compile(
    r"[\W_]{0,4}(?P<label>(?:[A-Z]{1,10}-)?(?:(?i:ADR)|DEC|DR|AD|DD|TD|D)[-_ ]?#?\d{1,6}[a-z]?|[A-Z]{1,6}-\d{3,6})"
    r"(?![\w-]|\.\d)[\]*_\s]*[-–—.:：·|)]?[*\s]*"
)
COUNTER = r"^(?:\d{1,3}(?:\.\d{1,3})+[.):]?\s+|\d{1,3}[.):](?!\d)\s*|#?\d{1,4}\s[-–—]\s)"
SEPARATOR = r"\s?[:：]\s*|\s[-–—]+\s"
CLOSING_REMARKS = (r"\s+[-–—|]\s([^-–—|]+(?:-\d[^–—|]*)?)$", r"\s*[(（\[]([^()（）\[\]]+)[)）\]]$")
ASIDE = re.compile(
    r"(?:how to|about|template|format|legend|index|table of contents|contents|overview|introduction|purpose|usage|"
    r"conventions?|notes?|see also|open questions?|questions|next steps|risks?|goals?|non goals|appendix|"
    r"constitution check|"
    r"(?:option|alt|alternative)s?)(?: .*)?|.* template"
)
PLACEHOLDER = re.compile(r"(?i)\b(?:ADR|D|DEC)-?(?:X{2,}|N{3,})\b|YYYY|^[\[<{].*[\]>}]$")


class Entry(NamedTuple):
    record: Adr  # Its status is empty unless the entry, or a heading above it, gives one.
    label: str
    line: int  # Counted from 1.
    text: str
    is_marked: bool = False  # By a label or a status of its own, so that it is a decision wherever it stands.
    is_set_apart: bool = False  # As a table's row, or by a lead such as a date, so that it is no mere point.


class Heading(NamedTuple):
    """What a heading, or the opening of a list item, says."""

    title: str
    label: str
    date: str
    status: str  # As written.
    says_decision: bool
    replaces: str = ""  # A remark such as "supersedes D-1".


def read(text: str, is_log: bool) -> list[Entry]:
    """The decisions in uniform Markdown. In a file that is known to be a log, they need no marks."""
    outline = _Outline(text)
    found = outline.by_heading(is_log)
    if sum(bool(entry.label) for entry in found) > 1:
        found = [entry for entry in found if entry.is_marked]
    if is_log:
        return found or outline.unmarked()
    return found or outline.in_bodies(anywhere=False)


def heading_of(written: str) -> Heading:
    text = re.sub(r"\s*\{#[^{}]*\}|<a [^<>]*>|</a>", "", written[:1000])
    status = "deprecated" if re.match(r"[^~]{0,20}~~.+~~", text) else ""
    text, date = markdown.plain(text), ""
    before, after = dates.around(text)
    if after is not None and re.fullmatch(r"[\W_]{0,3}", before):
        date, text = dates.iso(text), re.sub(r"^[\])]?\s*[-–—:：|·,]?\s*", "", after)
    marked, text = status_marks.in_title(text)
    status, replaces = marked or status, ""
    label = LABEL.match(text)
    text = text[label.end() :] if label else re.sub(COUNTER, "", text)
    while last := _closing_remark(text):
        remark = last[1]
        if statuses.is_only_status(remark):
            status = remark
        elif statuses.read_links(remark).supersedes:
            replaces = remark
        date, text = date or dates.iso(remark), text[: last.start()]
    name, *rest = re.split(SEPARATOR, text, maxsplit=1)
    says_decision = bool(rest) and vocabulary.section(re.sub(r"\s*#?\d+$", "", name)) == "choice"
    title = rest[0] if says_decision else text
    return Heading(title, label["label"] if label else "", date, status, says_decision, replaces)


def _closing_remark(text: str) -> re.Match[str] | None:
    """A status, a supersession or a date that ends a heading, after a dash or in brackets."""
    for found in filter(None, (re.search(pattern, text) for pattern in CLOSING_REMARKS)):
        is_date = not dates.masked(found[1], "").strip()
        if is_date or statuses.is_only_status(found[1]) or statuses.read_links(found[1]).supersedes:
            return found
    return None


def _entry(heading: Heading, body: str, line: int, group: Heading) -> Entry:
    record = adr.read(f"# Entry\n\n{body}")
    said, links = statuses.read(heading.status), statuses.read_links(heading.replaces)
    # "**Decision**: Rejected, it is too slow" gives a verdict.
    verdict = re.split(r"[.,;:(]|\s[-–—]\s", record.choice[:40])[0]
    verdict = "undecided" if vocabulary.fold(verdict) == "tbd" else verdict
    by_verdict = statuses.read(verdict).status if statuses.is_only_status(verdict) else ""
    is_marked = bool(heading.label or record.status or said.status)
    title = heading.title or markdown.one_line(markdown.plain(record.choice or body), 120)
    statement = [title, _unlabelled(body)] if heading.says_decision else [_unlabelled(body) or title]
    record = record._replace(
        title=title,
        status=record.status or said.status or by_verdict or group.status,
        date=record.date or heading.date or group.date,
        choice=(record.states_a_choice and record.choice) or "\n\n".join(statement).strip(),
        supersedes=record.supersedes or links.supersedes,
        superseded_by=record.superseded_by or said.superseded_by,
        supersedes_in_part=record.supersedes_in_part or links.supersedes_in_part,
    )
    return Entry(record, heading.label, line + 1, body, is_marked)


def _unlabelled(body: str) -> str:
    """What an entry says before its first labelled part or subsection, less its fields."""
    kept = []
    for line in body.split("\n"):
        label = found[1] if (found := markdown.FIELD.match(line.strip())) else ""
        if markdown.HEADING.match(line) or vocabulary.section(label):
            break
        if not vocabulary.field(label) and vocabulary.term(label) in ("", "question", "evidence"):
            kept.append(line)
    return "\n".join(kept).strip().removesuffix("---").strip()


def holds_decisions(title: str) -> bool:
    """Whether a heading such as "Key Design Decisions" or "Decision Log" stands over several."""
    pattern = r"(?:\w+ ){0,3}(?:decisions|decision log|entscheidungen|decisiones|decisoes)(?: \w+){0,2}"
    return bool(
        re.fullmatch(f"{pattern}|.{{0,6}}(?:决策|决定|決定|決定事項|判断)(?:记录|記録)?", vocabulary.bare(title))
    )


class _Outline:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.sections = markdown.sections(text)
        self.headings = {section.start: heading_of(section.title) for section in self.sections}
        starts = [*(section.start for section in self.sections), len(self.lines)]
        self.own_end = dict(zip(starts, starts[1:]))
        self.above: dict[int, list[markdown.Section]] = {}
        self.children: dict[int, list[markdown.Section]] = {section.start: [] for section in self.sections}
        trail: list[markdown.Section] = []
        for section in self.sections:
            trail = self.above[section.start] = [each for each in trail if each.level < section.level]
            if trail:
                self.children[trail[-1].start].append(section)
            trail = [*trail, section]
        tops = [section for section in self.sections if not self.above[section.start]]
        self.title = tops[0] if len(tops) == 1 and tops[0].level == 1 else None

    def _own_text(self, section: markdown.Section) -> str:
        return "\n".join(self.lines[section.start + 1 : self.own_end[section.start]])

    def _is_part(self, section: markdown.Section) -> bool:
        is_known = vocabulary.section(section.title) or vocabulary.field(re.split(SEPARATOR, section.title)[0])
        return bool(is_known) and not self.headings[section.start].label

    def _is_aside(self, section: markdown.Section) -> bool:
        """Whether it is, or lies in, a section about something else: options, risks, a template."""
        if PLACEHOLDER.search(self.headings[section.start].title) or PLACEHOLDER.search(section.title[:20]):
            return True
        if self.headings[section.start].label or self.headings[section.start].says_decision:
            return any("template" in vocabulary.bare(each.title) for each in self.above[section.start][1:])
        trail = (each for each in (*self.above[section.start], section) if each is not self.title)
        return any(ASIDE.fullmatch(vocabulary.bare(each.title)) for each in trail)

    def _group(self, section: markdown.Section | None, with_itself: bool = False) -> Heading:
        """The date and status that the headings above give."""
        trail = [*self.above[section.start], *([section] if with_itself else [])] if section else []
        date = status = ""
        for each in (each for each in trail if each is not self.title):
            date = self.headings[each.start].date or date
            name = re.sub(r" (?:decisions|adrs)$|^(?:decisions|decisiones|decisoes) ", "", vocabulary.bare(each.title))
            said = statuses.read(name).status if statuses.is_only_status(name) else vocabulary.lone_status(name)
            status = said or status
        return Heading("", "", date, status, False)

    def _says_it_is_one(self, section: markdown.Section) -> bool:
        """By its heading, or by a status or a choice of its own."""
        heading, own = self.headings[section.start], self._own_text(section)
        if heading.label or heading.says_decision:
            return True
        if section is self.title or self._is_part(section) or holds_decisions(section.title):
            return False
        names = [child.title for child in self.children[section.start] if not self.children[child.start]]
        has_part = any(vocabulary.section(name) == "choice" or vocabulary.field(name) == "status" for name in names)
        return has_part or "choice" in parts.labelled(own) or bool(Fields(own).named("status"))

    def _stands_as_one(self, section: markdown.Section) -> bool:
        """By its place: under "Decisions" or a date, or with a date and a title."""
        heading, parent = self.headings[section.start], next(reversed(self.above[section.start]), None)
        if section is self.title or self._is_part(section) or holds_decisions(section.title) or not heading.title:
            return False
        if statuses.is_only_status(section.title) or any(map(self._says_it_is_one, self.children[section.start])):
            return False
        if heading.date or parent is None or parent is self.title:
            return bool(heading.date)
        return holds_decisions(parent.title) or not self.headings[parent.start].title

    def by_heading(self, is_log: bool) -> list[Entry]:
        chosen: list[markdown.Section] = []
        for section in self.sections:
            is_inside = bool(chosen) and section.start < chosen[-1].end
            if (section is self.title and not self.headings[section.start].label) or self._is_aside(section):
                continue
            if is_inside and self.headings[section.start].label and not self.headings[chosen[-1].start].label:
                chosen[-1] = section  # The one above only groups its decisions.
            elif not is_inside and (self._says_it_is_one(section) or self._stands_as_one(section)):
                chosen.append(section)
        return self._entries(self._with_rest_of_series(chosen) if is_log else chosen)

    def _with_rest_of_series(self, chosen: list[markdown.Section]) -> list[markdown.Section]:
        """Where most of a numbered series are decisions, so is one that was written without a "Decision" label."""
        starts = {each.start for each in chosen}
        for siblings in self.children.values():
            series = [each for each in siblings if re.match(COUNTER, each.title)]
            if sum(each.start in starts for each in series) * 2 > len(series):
                plain = (each for each in series if not self._is_part(each) and not self._is_aside(each))
                starts.update(each.start for each in plain if not holds_decisions(each.title))
        return [each for each in self.sections if each.start in starts]

    def unmarked(self) -> list[Entry]:
        """Headings over bare lists are topics. Where they stand over prose or parts, a list only explains one."""
        headed, listed = self._plain_headings(), self.in_bodies(anywhere=True)
        explained = sum(not self._is_bare_list(each) for each in headed)
        is_held = any(holds_decisions(each.title) for each in self.sections if each is not self.title)
        are_points = not is_held and not any(entry.is_marked or entry.is_set_apart for entry in listed)
        return self._entries(headed) if not listed or (are_points and explained * 2 > len(headed)) else listed

    def _is_bare_list(self, section: markdown.Section) -> bool:
        own = self._own_text(section).strip()
        return bool(markdown.BULLET.match(own)) and not parts.labelled(own)

    def _plain_headings(self) -> list[markdown.Section]:
        """The shallowest with text or parts below them. A heading that recurs names a part, in any language."""
        uses = Counter(each.title for each in self.sections)
        part_starts = {each.start for each in self.sections if self._is_part(each) or uses[each.title] > 1}
        plain = [
            each
            for each in self.sections
            if each is not self.title and each.start not in part_starts and not self._is_aside(each)
            if self._own_text(each).strip() or any(child.start in part_starts for child in self.children[each.start])
        ]
        top = min((each.level for each in plain), default=0)
        return [each for each in plain if each.level == top and not holds_decisions(each.title)]

    def _entries(self, chosen: list[markdown.Section]) -> list[Entry]:
        by_start = {section.start: section for section in self.sections}
        found = []
        for section, limit in zip(chosen, [*(each.start for each in chosen[1:]), len(self.lines)]):
            end = section.end
            # Some entries go on under "## Context", at the level of their own heading or above it.
            while end < limit and self.headings[section.start].label and self._is_part(by_start[end]):
                end = by_start[end].end
            body = "\n".join(self.lines[section.start + 1 : min(end, limit)]).strip("\n")
            found.append(_entry(self._with_topic(section), body, section.start, self._group(section)))
        return found

    def _with_topic(self, section: markdown.Section) -> Heading:
        """Under "## Storage", the only "### Decision: SQLite" is titled "Storage: SQLite"."""
        heading, parent = self.headings[section.start], next(reversed(self.above[section.start]), None)
        if not heading.says_decision or parent is None or parent is self.title or holds_decisions(parent.title):
            return heading
        topic = self.headings[parent.start].title
        is_only = sum(self.headings[each.start].says_decision for each in self.children[parent.start]) == 1
        is_topic = topic and not self._is_part(parent) and not statuses.is_only_status(topic)
        return heading._replace(title=f"{topic}: {heading.title}") if is_only and is_topic else heading

    def in_bodies(self, anywhere: bool) -> list[Entry]:
        """Table rows, else list items and bold leads: anywhere in a log, else under a heading such as Decisions."""
        first = self.sections[0].start if self.sections else len(self.lines)
        bodies = [(0, "\n".join(self.lines[:first]), self._group(None))] if anywhere and not self.sections else []
        for section in self.sections:
            trail = [each for each in (*self.above[section.start], section) if each is not self.title]
            is_held = any(holds_decisions(each.title) for each in trail)
            is_free = anywhere and (section is self.title or not self._is_part(section))
            if (is_held or is_free) and not self._is_aside(section):
                bodies.append((section.start + 1, self._own_text(section), self._group(section, with_itself=True)))
        rows = [entry for start, text, group in bodies for entry in _in_tables(text, start, group)]
        return rows or [entry for start, text, group in bodies for entry in _in_lists(text, start, group)]


def _in_tables(text: str, start: int, group: Heading) -> Iterator[Entry]:
    visible = dict(markdown.prose(text))
    header: list[str] = []
    for at, line in visible.items():
        row = markdown.cells(line)
        if not line.strip():
            continue  # Those who append rows often leave a gap.
        follows_a_gap = not visible.get(at - 1, "").strip()
        if not row or markdown.is_rule(visible.get(at + 1, "")):
            header = row or []
        elif follows_a_gap and len(row) != len(header):
            header = []
        elif not markdown.is_rule(line) and (entry := _of_row(dict(zip(header, row)), start + at, group)):
            yield entry._replace(is_set_apart=True)


def _of_row(row: dict[str, str], line: int, group: Heading) -> Entry | None:
    cells: dict[str, str] = {}
    for name, cell in row.items():
        meaning = "number" if name.strip() == "#" else vocabulary.field(name) or vocabulary.section(name)
        if meaning == "choice" and meaning in cells:
            cells.setdefault("title", cells.pop("choice"))  # As in Decision | Choice.
        is_topic = vocabulary.fold(name) in ("topic", "question", "area", "subject", "name")
        cells.setdefault("title" if is_topic else meaning, cell)
    title = cells.get("title") or cells.get("choice") or cells.get("proposal", "")
    is_index = any(re.match(r"(?!https?:).*\.\w+$", link) for link in markdown.links(title + cells.get("number", "")))
    if not title.strip(" -.…") or is_index or PLACEHOLDER.search(title) or not cells.keys() & {"choice", "status"}:
        return None
    said = {
        "Decision" if cell == cells.get("choice") else name: cell for name, cell in row.items() if cell.strip(" -—")
    }
    body = "\n\n".join(f"**{markdown.plain(name)}**: {cell}" for name, cell in said.items())
    heading, number = heading_of(title), markdown.plain(cells.get("number", "")).lstrip("#")
    return _entry(heading._replace(label=heading.label or number), body, line, group)


def _in_lists(text: str, start: int, group: Heading) -> Iterator[Entry]:
    """A paragraph that opens with "**Decision: ...**" owns all up to the next. Without those, each item is one."""
    lines, blocks = text.split("\n"), markdown.unwrapped(text)
    leads = [each for each in blocks if each.text.startswith("**") and _is_lead(heading_of(each.text))]
    items = markdown.list_items(text)
    if not leads and any(heading_of(markdown.BULLET.sub(r"\2", item[0].text)).says_decision for item in items):
        leads = [item[0] for item in items if heading_of(markdown.BULLET.sub(r"\2", item[0].text)).says_decision]
    spans = list(zip(leads, [*(each.start for each in leads[1:]), len(lines)]))
    for first, end in spans or [(item[0], item[-1].end) for item in items]:
        words = markdown.BULLET.sub(r"\2", first.text, count=1) if markdown.BULLET.match(first.text) else first.text
        if markdown.LINK.match(words) or words.startswith("[ ]") or vocabulary.field(words.partition(":")[0]):
            continue  # An index, a to-do or a field of the file.
        heading = heading_of(words)
        title = re.split(r"(?<=[^.]{4}[.!])\s+|(?<=。)", heading.title)[0]
        statement = re.sub(r"(?<=[.。])\s+(?=(?:Why|Reason|Rationale|Status):)", "\n\n", heading.title)
        rest = "\n".join(re.sub(r"^ {2,4}", "", line) for line in lines[first.end : end])
        if title:
            heading = heading._replace(title=markdown.one_line(title.rstrip(".。"), 200), says_decision=False)
            entry = _entry(heading, f"{statement}\n\n{rest}".strip(), start + first.start, group)
            yield entry._replace(is_set_apart=bool(leads or heading.date))


def _is_lead(heading: Heading) -> bool:
    return bool(heading.says_decision or heading.label or heading.date)
