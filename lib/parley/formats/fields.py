"""A record's fields, such as its status and date, wherever they stand: front matter, head, table or section."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from parley import markdown, yamltext
from parley.formats import dates, status_marks, statuses, terms, vocabulary, word_tables

LABELLED = re.compile(
    r"[>\s]{0,8}(?:[-*+]\s+)?(?P<label>[^:：|\[\]]{1,48}?)\s?[:：](?:\*\*|__|[*_](?=\s))?\s*(?P<value>.*)"
)
SIDE_BY_SIDE = re.compile(r"(?:\s[|·•]|<br ?/?>|[.,;]|\s(?=\s\*\*|\*\*))\s*(?=[*_]{0,2}(\w[\w -]{0,24})[*_]{0,2}[:：])")
ORDINARY_WORDS = ("state", "current status", "zustand", "etat", "situacao")  # As headings, not always a status.
AFTER_A_DATE = re.compile(r"(?<=\d)\s+(?=(?i:status):)")
MOST_FIELDS, MOST_HEAD_LINES = 100, 500  # These keep a huge file quick to read.
NO_VALUE = ("", "none", "n a", "na", "null", "nil", "no", "无", "なし")


class Field(NamedTuple):
    name: str  # A key of word_tables.FIELDS.
    label: str  # As written.
    value: str  # With the lines that continue it.
    line: int  # Index of the line on which the value starts.
    form: str  # front matter, line, cell or section


class Fields:
    """Of a text in markdown.uniform()'s spelling."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = text.split("\n")
        front, body = yamltext.split_front_matter(text)
        self._front = front
        self.body_start = body_start = len(self._lines) - len(body.split("\n"))
        self.body = "\n" * body_start + body  # Without the front matter, but with the file's line numbers.
        self.sections = markdown.sections(self.body)
        self._visible = dict(markdown.prose(self.body))

        self.title = _title(self.sections)
        below = self.sections[1:] if self.title else self.sections
        self.head_end = below[0].start if below else len(self._lines)
        self.all = [*self._in_front_matter(), *self._in_lines(body_start, self.head_end)]
        # Below some headings, Status and Date speak of something else, such as one option.
        skip_until = 0
        for section, own_end in zip(below, [*(each.start for each in below[1:]), len(self._lines)]):
            if section.start >= skip_until and len(self.all) < MOST_FIELDS:
                self.all += self._in_section(section, own_end)
                if self._is_about_something_else(section):
                    skip_until = section.end

        self.all += self._in_foot()
        if not self.named("status"):
            self.all += self._in_opening_block() or self._in_last_lines()

    def _opening(self) -> int:
        """The index of the first line with text below the title."""
        start = self.title.start + 1 if self.title else self.body_start
        return next((at for at in range(start, self.head_end) if self._lines[at].strip()), self.head_end)

    def _in_opening_block(self) -> list[Field]:
        """Fields in a code block that opens the record, or in a comment that opens the file."""
        start = self.body_start if self.body.lstrip().startswith("<!--") else self._opening()
        block = re.match(r"(?s)\s*(?:(```|~~~)(.*?)\1|<!--(.*?)-->)", "\n".join(self._lines[start : start + 30]))
        found = []
        for at, line in enumerate(block[0].split("\n") if block else [], start):
            pair = LABELLED.match(line.removeprefix("<!--").removesuffix("-->"))
            if pair and (name := vocabulary.field(pair["label"])):
                found.append(Field(name, pair["label"], pair["value"].strip(), at, "line"))
        is_picked = (_is_late_status(field) and not re.search("[,|/]", field.value) for field in found)
        return found if any(is_picked) else []

    def _in_last_lines(self) -> list[Field]:
        """A status that signs the record off, in a paragraph of its own."""
        start = self.text.rstrip().rpartition("\n\n")[0].count("\n") + 2
        last = self.sections[-1] if self.sections else None
        if not last or start < last.start + 4 or vocabulary.section(last.title) not in ("consequences", "reasons"):
            return []
        return list(filter(_is_late_status, self._in_lines(start, len(self._lines))))

    def _in_foot(self) -> list[Field]:
        """Fields below a closing rule, where the head lacks them."""
        rule = max((at for at, line in self._visible.items() if line.strip() == "---"), default=0)
        if not self.sections or rule < max(self.head_end, self.sections[-1].start):
            return []
        found = self._in_lines(rule + 1, len(self._lines))
        return [field for field in found if field.name in ("status", "date") and not self.named(field.name)]

    def _is_about_something_else(self, section: markdown.Section) -> bool:
        if vocabulary.field(section.title) or section.level == 1:
            return False
        is_option = bool(re.search(r"option|alternativ", vocabulary.fold(section.title)))
        return is_option or bool(self.named("status")) or vocabulary.section(section.title) not in ("", "choice")

    def named(self, name: str) -> list[Field]:
        return [field for field in self.all if field.name == name]

    def value(self, name: str) -> str:
        return next((field.value for field in self.named(name) if field.value), "")

    def _in_front_matter(self) -> Iterator[Field]:
        """Line by line, so that invalid YAML still opens and checking needs no PyYAML."""
        first_line = next((at for at, line in enumerate(self._lines) if line.strip()), 0) + 1
        lines, parent = self._front.split("\n")[:MOST_HEAD_LINES], ""
        for at, line in enumerate(lines):
            found = re.match(r"([ \t]{0,4})([^\s:#-][^:：]{0,40})[:：](.*)", line)
            if not found:
                continue
            indent, label, value = found.groups()
            parent = parent if indent else label
            name = vocabulary.field(label)
            if name and (not indent or parent in ("metadata", "meta", "adr", "extra")):
                deeper = re.compile(rf"[ \t]{{{len(indent) + 1}}}|[ \t]*- ")
                written = [value, *takewhile(deeper.match, lines[at + 1 :])]
                yield Field(name, label, "\n".join(map(_unquoted, written)).strip(), first_line + at, "front matter")

    def _in_lines(self, start: int, end: int) -> Iterator[Field]:
        for at in range(start, min(end, start + MOST_HEAD_LINES)):
            line = self._visible.get(at, "")
            if markdown.is_rule(line):
                yield from self._in_columns(at)
            elif (row := _row(line)) and len(row) > 1 and not LABELLED.match(row[0].rstrip(":：* ")):
                is_header = markdown.is_rule(self._visible.get(at + 1, "")) and _names_columns(row)
                if (name := vocabulary.field(row[0])) and not is_header:
                    yield Field(name, row[0], row[1], at, "cell")
            elif not markdown.HEADING.match(line):
                yield from list(self._in_line(at, end)) or self._in_other_spelling(at, end)

    def _in_other_spelling(self, at: int, end: int) -> list[Field]:
        if not (found := status_marks.labelled(self._visible.get(at, ""))):
            return []
        label, value = found
        if not value and at + 1 < end:
            return [Field("status", label, self._lines[at + 1], at + 1, "line")]
        return [Field("status", label, value, at, "line")]

    def _in_line(self, at: int, end: int) -> Iterator[Field]:
        line = self._visible.get(at, "")[:2000]
        if len(line) > 50 and ":" not in line and "：" not in line:
            return
        without_code = terms.SPAN.sub(lambda span: "`" * len(span[0]), line)
        cuts = [found for found in SIDE_BY_SIDE.finditer(without_code) if _cuts(found)]
        cuts = cuts or list(AFTER_A_DATE.finditer(without_code))
        spans = zip([0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(line)])
        for start, stop in spans:
            found = LABELLED.match(line[start:stop].strip("| "))
            is_lone_label = not found and re.fullmatch(r"\*\*[^*]+\*\*|\w+", line.strip())
            label, value = (found["label"], found["value"]) if found else (line if is_lone_label else "", "")
            if name := vocabulary.field(label):
                more = self._continuation(at, end, bool(value.strip())) if stop == len(line) else []
                first = at if value.strip() or not more else more[0]
                value = "\n".join([value, *(self._lines[index].removeprefix(": ") for index in more)])
                yield Field(name, label, re.sub(r"^</\w+>", "", value).strip(), first, "line")

    def _continuation(self, at: int, end: int, has_value: bool) -> list[int]:
        """The lines that wrap a field's value, or list it below the label."""
        own, found = self._lines[at], []
        start = at + 1
        if not has_value and start < end and not self._lines[start].strip():
            start += 1
        for index in range(start, end):
            line = self._visible.get(index, "")
            is_deeper = len(line) - len(line.lstrip()) > len(own) - len(own.lstrip())
            is_sibling = markdown.BULLET.match(line) and not is_deeper and (has_value or markdown.BULLET.match(own))
            is_field = LABELLED.match(line) and not re.match(r"[^:]*(?:https?|ADR.?\d+):|: ", line)
            if not re.search(r"\w", line) or is_sibling or (is_field and not is_deeper) or line.startswith("|"):
                break
            found.append(index)
        return found

    def _in_columns(self, rule: int) -> Iterator[Field]:
        """A table whose header names the fields: one row, or a dated history whose last row is the latest."""
        header, last = _row(self._visible.get(rule - 1, "")), rule
        while last < rule + MOST_FIELDS and _row(self._visible.get(last + 1, "")):
            last += 1
        if last > rule and header and _names_columns(header):
            names = set(map(vocabulary.field, header))
            is_own = last == rule + 1 or ("date" in names and not names & {"title", "number"})
            for label, value in zip(header, _row(self._lines[last])):
                if (name := vocabulary.field(label)) and is_own:
                    yield Field(name, label, value, last, "cell")

    def _in_section(self, section: markdown.Section, own_end: int) -> Iterator[Field]:
        label, *inline = re.split("[:：]", section.title, maxsplit=1)
        if not inline and (marked := status_marks.labelled(section.title)) and statuses.is_only_status(marked[1]):
            label, *inline = marked
        name, start = vocabulary.field(label), section.start + 1
        if status_marks.is_status_under_other_label(label, section.body[:200]):
            name = "status"
        if name == "status" and vocabulary.bare(label) in ORDINARY_WORDS and not inline:
            name = name if statuses.opens_with_status(section.body.strip()[:200]) else ""
        subheading = markdown.HEADING.match(section.body.lstrip()) if name == "status" else None
        if name and inline and inline[0].strip():
            yield Field(name, label, inline[0].strip(), section.start, "line")
            yield from self._in_lines(start, own_end)
        elif subheading and statuses.opens_with_status(subheading[2]):
            yield Field(name, label, subheading[2], own_end, "section")
        elif name:
            inner = list(self._in_lines(start, own_end)) if name in ("status", "metadata", "date", "links") else []
            inner = [field for field in inner if name != "links" or field.name.startswith("supersede")]
            has_table = any(field.form == "cell" for field in inner)
            dated = {field.line for field in inner if field.name == "date" and not _is_status(field.label)}
            shown = [at for at in range(start, own_end) if at in self._visible and at not in dated]
            value = "\n".join(self._lines[at] for at in shown if not (has_table and _row(self._lines[at])))
            said = [at for at in shown[:40] if statuses.statements(self._lines[at])]
            first = next((at for at in said if statuses.opens_with_status(self._lines[at])), min(said, default=start))
            yield from (field for field in inner if field.name == name)
            yield Field(name, label, value.strip(), first, "section")
            yield from (field for field in inner if field.name != name)
        elif vocabulary.section(label) == "choice":
            yield from (field for field in self._in_lines(start, own_end) if _is_late_status(field))

    def standing(self) -> statuses.Standing:
        """The status, with the supersession that the status, the links and fields of their own give."""
        own = statuses.read("\n\n".join(field.value for field in self.named("status")))
        above = (line for at, line in self._visible.items() if at < self.head_end)
        head = ["" if markdown.HEADING.match(line) or markdown.cells(line) else line for line in above]
        claims = [field.value for field in self.named("links")]
        for field in self.all:
            if field.name.startswith("supersede") and vocabulary.fold(field.value) not in NO_VALUE:
                claims.append(f"{field.name} {', '.join(statuses.statements(field.value))}")
            elif field.name == "links" and field.form == "front matter":
                claims += _typed_links(field.value)
        claims += [line for line in statuses.statements("\n".join(head)) if _is_claim(line)]
        lines = (line for text in claims for line in statuses.statements(text))
        claims = [line for line in lines if statuses.mentions_supersession(line) and statuses.opens_with_status(line)]
        more = statuses.read_links("\n\n".join(claims))
        status = own.status
        if status in ("", "accepted") and more.superseded_by:
            is_partial = "partially superseded" in (statuses.read(claim).status for claim in claims)
            status = "partially superseded" if is_partial else status or "superseded"
        return statuses.Standing(
            status or ("unknown" if self.named("status") else self._marked_status()),
            tuple(dict.fromkeys(own.supersedes + more.supersedes)),
            tuple(dict.fromkeys(own.superseded_by + more.superseded_by)),
            own.supersedes_in_part + more.supersedes_in_part,
        )

    def _marked_status(self) -> str:
        """Of a record with no status field. A mark that means accepted adds nothing, and makes no page a record."""
        if not self.title:
            return ""
        status = status_marks.in_title(self.title.title)[0]
        if not status and (at := self._opening()) < self.head_end:
            status = status_marks.in_banner(self._lines[at : at + 3])
        return "" if status == "accepted" else status

    def date(self) -> str:
        """YYYY-MM-DD from a date field, else from beside the status, else the first in the history."""
        labels = [*(field.label for field in self.all), *(section.title for section in self.sections)]
        known = {**vocabulary.meanings("section"), **vocabulary.meanings("field")}
        day_first = any(known.get(vocabulary.bare(label), ("", ""))[1] in word_tables.DAY_FIRST for label in labels)
        order = {word: rank for rank, word in enumerate(vocabulary.words("field", "date"))}
        dated = sorted(self.named("date"), key=lambda field: order.get(vocabulary.bare(field.label), 0))
        found = (dates.iso(field.value, day_first) for field in (*dated, *self.named("status"), *self.named("history")))
        alone = (line for at, line in self._visible.items() if at < self.head_end and len(line) < 30)
        lone_dates = (dates.iso(line, day_first) for line in alone if not re.search(r"\w", dates.masked(line, "")))
        return next(filter(None, found), "") or next(filter(None, lone_dates), "")

    def keywords(self) -> tuple[str, ...]:
        value = re.sub(r"<!--.*?-->|(?m:^\s*[-*] )", "", self.value("keywords"))
        words = (markdown.plain(word).strip("[]\"' ") for word in re.split(r"[,，、;\n]", value))
        return tuple(filter(None, words))


def _title(sections: list[markdown.Section]) -> markdown.Section | None:
    """The first heading, unless it is one such as Status or Context among its equals."""
    if not sections:
        return None
    first = sections[0]
    stands_alone = all(each.level > first.level for each in sections[1:])
    is_plain_title = stands_alone and first.level == 1 and vocabulary.field(first.title) != "status"
    return first if is_plain_title or not _is_known(first.title) else None


def _is_known(label: str) -> bool:
    name = re.split("[:：]", label)[0]
    return vocabulary.field(name) in ("status", "date") or bool(vocabulary.field(label) or vocabulary.section(label))


def _names_columns(row: list[str]) -> bool:
    """Whether a table's first row is a header, and not a field such as "Status | Rejected"."""
    is_status = len(row) == 2 and vocabulary.field(row[0]) == "status" and statuses.opens_with_status(row[1])
    return len(row) > 2 or (_is_known(row[-1]) and not is_status)


def _is_status(label: str) -> bool:
    return vocabulary.fold(label).removesuffix(" on") in vocabulary.meanings("status")


def _is_late_status(field: Field) -> bool:
    return field.name == "status" and field.form == "line" and statuses.opens_with_status(field.value)


def _is_claim(line: str) -> bool:
    """Whether a line in the head says, without being a field, that this record replaces another or is replaced."""
    found = LABELLED.match(line)
    if found and vocabulary.term(found["label"]):
        return False
    return not (found and vocabulary.field(found["label"]) in ("status", "supersedes", "superseded by"))


def _cuts(found: re.Match[str]) -> bool:
    """Whether a second field starts here, on the line of the first."""
    has_field_before = LABELLED.match(found.string[: found.start()])
    return bool(has_field_before) and (found[0].strip() not in (".", ",", ";") or bool(vocabulary.field(found[1])))


def _row(line: str) -> list[str]:
    """A table row's cells, with or without the outer pipes."""
    if "|" not in line or markdown.is_rule(line):
        return []
    return markdown.cells("|" + line.strip().removeprefix("|")) or []


def _unquoted(line: str) -> str:
    """One line of a YAML value as text."""
    found = re.fullmatch(r"""\s*(- )?(?:"(.*)"|'(.*)'|[>|][-+]?|(.*?))(?:\s+#\s.*)?\s*""", line[:2000])
    if not found:
        return line
    text = (found[2] or "").replace('\\"', '"') or (found[3] or "").replace("''", "'") or found[4] or ""
    if text.startswith("[") and text.endswith("]") and "](" not in text:
        text = re.sub("[\"']", "", text[1:-1])
    return (found[1] or "") + text


def _typed_links(value: str) -> Iterator[str]:
    """Front matter's `- target: 2` with `kind: supersedes`, as "supersedes 2"."""
    for item in re.split(r"(?m)^- ", value):
        pairs = dict(re.findall(r"""(\w+): *["']?([^\n,}"']+)""", item))
        kind = vocabulary.field(pairs.get("kind") or pairs.get("type") or pairs.get("rel", ""))
        target = next((pairs[key] for key in ("target", "id", "to", "adr", "ref") if key in pairs), "")
        if kind.startswith("supersede") and target:
            yield f"{kind} {target}"
