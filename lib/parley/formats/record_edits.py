"""Changing one decision's title, status or terms where they stand. No other line changes."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from parley import Refusal, markdown
from parley.formats import adr, logs, markup, status_edits, statuses, terms, vocabulary
from parley.formats.fields import Fields
from parley.formats.terms import Stated, Terms

FRONT_MATTER_KEYS = {"decided_by": "decision-makers"}


class Excerpt:
    """The lines of one decision: a whole file, or a section or list item of a file that holds several."""

    def __init__(self, text: str, name: str, start: int | None = None, limit: int | None = None) -> None:
        """`start` is the index of the decision's line in a shared file, and `limit` that of the next decision."""
        lines, self.name = text.split("\n"), name
        self.form, end = ("file", len(lines)) if start is None else _extent(text, name, start, limit or len(lines))
        start = start or 0
        self._before, self.lines, self._after = lines[:start], lines[start:end], lines[end:]

    @property
    def whole_text(self) -> str:
        return "\n".join([*self._before, *self.lines, *self._after])

    def _as_markdown(self) -> str:
        """With the same line numbers. An item's own line becomes a title, so that what is below it is its head."""
        if self.form == "file":
            return markup.as_markdown("\n".join(self.lines), self.name)
        whole = markup.as_markdown(self.whole_text, self.name).split("\n")
        return "\n".join(["# Entry", *whole[len(self._before) + 1 : len(self._before) + len(self.lines)]])

    def terms(self) -> Terms:
        return terms.read(self._as_markdown())

    def set_status(self, words: str, status: str) -> None:
        fields = Fields(self._as_markdown())
        if self.form == "file":
            label = "Status:" if not fields.all or "**" not in self.lines[fields.all[0].line] else "**Status**:"
            text = status_edits.replaced("\n".join(self.lines), words, status, self.name, label)
            self.lines = text.split("\n")
        elif fields.named("status"):
            text = status_edits.replaced("\n".join(["# Entry", *self.lines[1:]]), words, status, self.name)
            self.lines[1:] = text.split("\n")[1:]
        elif not self._set_status_in_heading(words):
            self.add_field("Status", words[0].upper() + words[1:])

    def _set_status_in_heading(self, words: str) -> bool:
        said = logs.heading_of(self.lines[0]).status
        before, found, after = self.lines[0].rpartition(said) if said else ("", "", "")
        if found and statuses.is_only_status(said):
            self.lines[0] = before + (words.capitalize() if said[0].isupper() else words) + after
        return bool(found)

    def set_title(self, old: str, new: str) -> None:
        fields = Fields(self._as_markdown())
        for field in fields.named("title"):
            if field.form == "front matter":
                key = self.lines[field.line].partition(":")[0]
                title = field.value.replace(old, new) if old in field.value else new
                self.lines[field.line] = f"{key}: {json.dumps(title, ensure_ascii=False)}"
            else:
                self.lines[field.line] = self.lines[field.line].replace(old, markdown.inline(new))
        if not fields.title:
            return
        at = fields.title.start
        self.lines[at] = retitled(self.lines[at], old, markdown.inline(new))
        for beside in (at - 1, at + 1) if markup.kind(self.name) == "rst" else ():
            if 0 <= beside < len(self.lines) and markup.RST_RULE.match(self.lines[beside]):
                self.lines[beside] = self.lines[beside].ljust(len(self.lines[at].encode()), self.lines[beside][0])

    def set_term(self, name: str, values: Sequence[str]) -> None:
        """With no values, the term is removed."""
        places = [place for place in terms.stated(self._as_markdown()) if place.name == name]
        places = [place for place in places if place.values or self._is_blank(place)]
        for place in reversed(places):
            own = self.lines[place.start : place.end]
            self.lines[place.start : place.end] = _restated(place, own, values if place is places[0] else ())
        if values and not places:
            self.add_term(name, values, terms.LABELS[name])

    def _is_blank(self, place: Stated) -> bool:
        value = re.split("[:：]", " ".join(self.lines[place.start : place.end]), maxsplit=1)[-1]
        return markdown.key(value) in terms.NOTHING

    def add_term(self, name: str, values: Sequence[str], label: str) -> None:
        in_front = [field for field in Fields(self._as_markdown()).named("status") if field.form == "front matter"]
        if in_front and self.lines[0].strip() == "---":
            key = FRONT_MATTER_KEYS.get(name, name) if label == terms.LABELS[name] else markdown.slug(label)
            closing = next(at for at, line in enumerate(self.lines) if at and line.strip() in ("---", "..."))
            self.lines.insert(closing, f"{key}: {_yaml_value(name, values)}")
        else:
            self.add_field(label, _markdown_value(name, values))

    def add_field(self, label: str, value: str) -> None:
        """Beside the record's other fields, and in their style."""
        if self.form == "item":
            bullet = markdown.BULLET.match(self.lines[0])
            self.lines.append(f"{' ' * (bullet.start(2) if bullet else 0)}- {label}: {value}")
            return
        fields = Fields(self._as_markdown())
        line = f"**{label}**: {value}"
        own = [each for each in fields.all if each.form == "line" and each.line < fields.head_end]
        last = max((each.line + each.value.count("\n") for each in own), default=0)
        style = terms.LINE.match(self.lines[last]) if own and markup.kind(self.name) == "markdown" else None
        if style and style["opening"].strip():
            self.lines.insert(last + 1, style["opening"] + (line if style["bold"] else f"{label}: {value}"))
        elif style and self.lines[last].endswith("  "):
            self.lines.insert(last + 1, f"{line}  ")
        else:
            at = fields.head_end
            while at and re.fullmatch(r"\s*(?:-{3,})?\s*", self.lines[at - 1]) and at > fields.body_start:
                at -= 1
            if at < len(self.lines) and at - 1 in (section.start for section in fields.sections) and self.lines[at]:
                at += bool(markup.RST_RULE.match(self.lines[at]))  # The title's underline.
            is_followed = bool("".join(self.lines[at : at + 1]).strip())
            self.lines[at:at] = ["", line, ""] if is_followed else ["", line]


class Row(Excerpt):
    """A decision that is one row of a table. It can only hold what the table has a column for."""

    def __init__(self, text: str, name: str, start: int) -> None:
        super().__init__(text, name, start, start + 1)
        rule = next(at for at in reversed(range(start)) if markdown.is_rule(self._before[at]))
        self._columns = markdown.cells("|" + self._before[rule - 1].strip().removeprefix("|")) or []

    def _set(self, meaning: str, label: str, value: str) -> None:
        meanings = [vocabulary.field(column) or vocabulary.term(column) for column in self._columns]
        cells = re.split(r"(?<!\\)\|", self.lines[0])
        at = meanings.index(meaning) + (not cells[0].strip()) if meaning in meanings else len(cells)
        if at >= len(cells):
            problem, line = f"its table has no {label} column", len(self._before) + 1
            raise Refusal(problem, "add one and repeat this call", path=self.name, line=line)
        cells[at] = _cell(value)
        self.lines[0] = "|".join(cells)

    def set_status(self, words: str, status: str) -> None:
        self._set("status", "Status", words.capitalize())

    def set_title(self, old: str, new: str) -> None:
        self.lines[0] = self.lines[0].replace(old, markdown.inline(new).replace("|", "\\|"), 1)

    def set_term(self, name: str, values: Sequence[str]) -> None:
        self._set(name, terms.LABELS[name], _markdown_value(name, values))

    def add_term(self, name: str, values: Sequence[str], label: str) -> None:
        if name in map(vocabulary.term, self._columns):
            self.set_term(name, values)

    def add_field(self, label: str, value: str) -> None:
        raise Refusal("a table's row has no place for a reason", "leave --reason out", path=self.name)


def excerpt(text: str, name: str, start: int | None, limit: int | None) -> Excerpt:
    if start is not None and markdown.cells(markup.as_markdown(text, name).split("\n")[start]):
        return Row(text, name, start)
    return Excerpt(text, name, start, limit)


def _extent(text: str, name: str, start: int, limit: int) -> tuple[str, int]:
    """The form of the decision that starts at this index, and the index after its last line."""
    uniform = markup.as_markdown(text, name)
    lines, sections = uniform.split("\n"), markdown.sections(uniform)
    if section := next((each for each in sections if each.start == start), None):
        return "section", min(section.end, limit)
    limit = min([limit, *(each.start for each in sections if each.start > start)])
    end = start + 1
    for at in range(start + 1, limit):
        is_flush = bool(lines[at][:1].strip())
        is_sibling = markdown.BULLET.match(lines[at]) and markdown.BULLET.match(lines[start])
        if is_flush and (at > end or is_sibling):
            break
        if lines[at].strip():
            end = at + 1
    return "item", end


def retitled(line: str, old: str, new: str) -> str:
    """A heading or item with a new title, and the label and remarks that it had."""
    for spelling in (markdown.inline(old), old):
        if spelling and spelling in line:
            before, _, after = line.rpartition(spelling)
            return before + new + after
    marks = re.match(r"\s*(?:[#=]+\s+|[-*+]\s+\*\*[^*]+\*\*:\s*)?(?:D\d+\s?[:：]\s*)?", line)
    opening = marks.end() if marks else 0
    label = adr.TITLE_LABEL.match(line, opening)
    return line[: label.end() if label else opening] + new


def _markdown_value(name: str, values: Sequence[str]) -> str:
    return ", ".join(map(terms.code if name in terms.LITERAL_TERMS else markdown.inline, values))


def _yaml_value(name: str, values: Sequence[str]) -> str:
    return json.dumps(list(values) if name in terms.LITERAL_TERMS else values[0], ensure_ascii=False)


def _restated(place: Stated, own: list[str], values: Sequence[str]) -> list[str]:
    """The lines of a place, saying these values."""
    value = _markdown_value(place.name, values)
    if place.form == "section":
        is_literal = place.name in terms.LITERAL_TERMS
        holding = [
            at for at, line in enumerate(own) if at and line.strip(" -=") and (not is_literal or terms.is_entry(line))
        ]
        kept = [line for at, line in enumerate(own) if at not in holding]
        if values:
            kept.insert(holding[0], f"- {value}" if markdown.BULLET.match(own[holding[0]]) else value)
        return kept if "".join(kept[1:]).strip() else []
    if not values:
        return []
    if place.form == "front matter":
        return [f"{own[0].partition(':')[0]}: {_yaml_value(place.name, values)}"]
    if place.form == "cell":
        return ["|".join([*own[0].split("|")[:2], _cell(value), ""])]
    label = re.match(r".{2,}?[:：](?:\*\*|__)?", own[0])
    line_break = "  " if own[-1].endswith("  ") else ""
    return [f"{label[0] if label else ''} {value}{line_break}"]


def _cell(value: str) -> str:
    return " " + value.replace("|", "\\|") + " "
