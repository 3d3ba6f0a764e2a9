"""A decision's terms: the files it governs, the text it forbids, when to revisit it, and who decided.

Globs and forbidden texts are written as code spans, which keep every character: **Forbids**: `import redis`
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from parley import Refusal, markdown, yamltext
from parley.formats import vocabulary, word_tables

LABELS = {
    "applies_to": "Applies To",
    "forbids": "Forbids",
    "revisit": "Revisit",
    "decided_by": "Decided By",
    "proposed_by": "Proposed By",
    "question": "Question",
    "evidence": "Evidence",
}
LITERAL_TERMS = ("applies_to", "forbids")
LINE = re.compile(
    r"(?P<opening>[>\s]{0,12}(?:[-*+]\s+)?)(?P<bold>\*\*|__)?(?P<label>[^\W\d][\w -]{0,24}?)(?:\*\*|__)?\s?[:：]"
    r"(?(bold)(?:\*\*|__)?)[ \t]*(?P<value>.*)"
)
SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
NOTHING = ("", "none", "n a", "na", "null", "tbd", "无")
NO_PATH = (*NOTHING, "all", "everyone", "everything", "global")


class Terms(NamedTuple):
    applies_to: Sequence[str] = ()
    forbids: Sequence[str] = ()
    revisit: str = ""  # A date, or a condition in words.
    decided_by: str = ""
    proposed_by: str = ""
    question: str = ""  # One on each line.
    evidence: Sequence[str] = ()


class Stated(NamedTuple):
    """One place where a record gives a term."""

    name: str  # A key of LABELS.
    values: list[str]
    start: int  # Index of its first line.
    end: int  # Index after its last line.
    form: str  # front matter, line, cell or section


def read(text: str) -> Terms:
    return of(stated(text))


def of(places: list[Stated]) -> Terms:
    def values(name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for place in places if place.name == name for value in place.values))

    return Terms(
        applies_to=values("applies_to"),
        forbids=values("forbids"),
        revisit="; ".join(values("revisit")),
        decided_by=", ".join(values("decided_by")),
        proposed_by=", ".join(values("proposed_by")),
        question="\n".join(values("question")),
        evidence=values("evidence"),
    )


def stated(text: str) -> list[Stated]:
    front, body = yamltext.split_front_matter(text)
    body_start = text.count("\n") - body.count("\n")
    front_start = text.count("\n", 0, max(text.find("---"), 0)) + 1
    return [*_in_front_matter(front, front_start), *_in_body("\n" * body_start + body)]


def without(text: str, names: Sequence[str] = tuple(LABELS)) -> str:
    """The text less the lines that give these terms."""
    places = [place for place in stated(text) if place.name in names and place.values]
    taken = {at for place in places for at in range(place.start, place.end)}
    return "\n".join(line for at, line in enumerate(text.split("\n")) if at not in taken)


def code(literal: str) -> str:
    """A code span that reads back as exactly this text."""
    ticks = "`" * (max(map(len, re.findall("`+", literal)), default=0) + 1)
    needs_padding = literal.startswith(("`", " ")) or literal.endswith(("`", " "))
    return f"{ticks} {literal} {ticks}" if needs_padding else f"{ticks}{literal}{ticks}"


def written(terms: Terms) -> list[tuple[str, str]]:
    """The name and Markdown value of each line that says these terms."""
    lines = [(name, ", ".join(map(code, getattr(terms, name)))) for name in LITERAL_TERMS]
    lines += [(name, markdown.inline(getattr(terms, name))) for name in ("revisit", "decided_by", "proposed_by")]
    lines += [("question", markdown.inline(question)) for question in terms.question.split("\n")]
    lines += [("evidence", markdown.one_line(evidence)) for evidence in terms.evidence]
    return [(name, value) for name, value in lines if value]


def lines(terms: Terms) -> list[str]:
    return [f"**{LABELS[name]}**: {value}" for name, value in written(terms)]


def looks_like_path(word: str) -> bool:
    return bool(re.search(r"[/*]|\.[A-Za-z]\w*$", word)) and "://" not in word


def _is_loose(label: str) -> bool:
    """Whether the label is also an ordinary word, as Scope and Files are."""
    return vocabulary.bare(label) in word_tables.LOOSE_TERMS


def _in_front_matter(front: str, first_line: int) -> Iterator[Stated]:
    front_lines = front.split("\n")
    for at, line in enumerate(front_lines):
        found = re.match(r"( {0,4})([^\s:#-][^:]{0,40}):(.*)", line)
        if not found or not (name := vocabulary.term(found[2])):
            continue
        deeper = re.compile(rf"[ \t]{{{len(found[1]) + 1}}}|[ \t]*- |\]")
        below = list(takewhile(deeper.match, front_lines[at + 1 :]))
        items = _yaml_items(found[3], below)
        if name == "applies_to":
            globs = [glob for item in items for glob in (_split(item) if len(items) == 1 else [item])]
            values = [glob for glob in globs if looks_like_path(glob) or _is_plain_name(glob, found[2])]
        elif name == "forbids":
            values = [item for item in items if item.strip() and "\n" not in item]
        else:
            values = [markdown.one_line(item) for item in items if markdown.key(item) not in NOTHING]
        yield Stated(name, values, first_line + at, first_line + at + 1 + len(below), "front matter")


def _yaml_items(value: str, below: list[str]) -> list[str]:
    """Each key is read alone, so that a fault elsewhere does not hide it."""
    try:
        node = yamltext.load("\n".join([f"key: {value}", *below]), "", nodes=True).value[0][1]
    except Refusal:  # An unquoted glob such as *.sql is common, and is not YAML.
        listed = _split(value.strip()[1:-1]) if value.strip().startswith("[") else [value]
        listed += [line.strip().removeprefix("- ") for line in below]
        return [item.strip().strip("\"'") for item in listed if item.strip()]
    nodes = node.value if node.id == "sequence" else [node]
    return [each.value.rstrip("\n") for each in nodes if each.id == "scalar" and not each.tag.endswith(":null")]


def _in_body(body: str) -> Iterator[Stated]:
    body_lines, visible = body.split("\n"), dict(markdown.prose(body))
    sections = markdown.sections(body)
    below_title = [section for section in sections if section.level > 1 or section is not sections[0]]
    head_end = below_title[0].start if below_title else len(body_lines)
    skipped: set[int] = set()
    about_the_record: set[int] = set()
    for section in below_title:
        own = range(section.start, section.end)
        if vocabulary.section(section.title) in ("options", "rejected") and section.level <= below_title[0].level:
            skipped.update(own)  # What stands there speaks of an option that was not chosen.
        elif vocabulary.field(section.title) in ("status", "metadata"):
            about_the_record.update(own)
        elif section.start not in skipped and (place := _in_section(section)):
            skipped.update(own)
            yield place
    for at, line in visible.items():
        if at in skipped:
            continue
        is_head = at < head_end or at in about_the_record
        row = markdown.cells(line)
        if row and len(row) == 2 and is_head and (name := vocabulary.term(row[0])):
            if not markdown.is_rule(visible.get(at + 1, "")):
                yield Stated(name, _values(name, row[0], [row[1]]), at, at + 1, "cell")
        elif (found := LINE.match(line)) and (name := vocabulary.term(found["label"])):
            is_plainly_a_field = found["bold"] and not _is_loose(found["label"])
            if is_head or is_plainly_a_field:
                items, end = _items(found, at, visible)
                yield Stated(name, _values(name, found["label"], items), at, end, "line")


def _items(label_line: re.Match[str], at: int, visible: dict[int, str]) -> tuple[list[str], int]:
    """A field's value with the lines that wrap it, or the list below its label; and the index after them."""
    value, end = label_line["value"].rstrip(), at + 1
    if value:
        while value.endswith(",") and visible.get(end, "").strip() and not LINE.match(visible[end]):
            value, end = f"{value} {visible[end].strip()}", end + 1
        return [value], end
    own = markdown.BULLET.match(label_line.string)
    items, index = [], end if visible.get(end, "").strip() else end + 1
    while (bullet := markdown.BULLET.match(visible.get(index, ""))) and (not own or len(bullet[1]) > len(own[1])):
        items.append(bullet[2].rstrip())
        index = end = index + 1
    return items, end


def _in_section(section: markdown.Section) -> Stated | None:
    name = vocabulary.term(section.title)
    if not name or markdown.sections(section.body):
        return None
    if name in LITERAL_TERMS:
        # A section may be prose, so only a line that opens with a code span, or is a path alone, counts.
        shown = (markdown.BULLET.sub(r"\2", line, count=1).strip() for _, line in markdown.prose(section.body))
        items = [line for line in shown if SPAN.match(line) or (name == "applies_to" and is_entry(line))]
        if _is_loose(section.title) and re.search(r"(?i)\b(?:out of|not in|outside|except|exclud)", section.body):
            return None
    else:
        items = markdown.bullets(section.body) or [section.body]
    values = _values(name, section.title, items)
    return Stated(name, values, section.start, section.end, "section") if values else None


def is_entry(line: str) -> bool:
    """Whether a line of a section opens with a code span, or is a path alone."""
    words = markdown.BULLET.sub(r"\2", line, count=1).strip()
    return bool(SPAN.match(words)) or (" " not in words and looks_like_path(words))


def _values(name: str, label: str, items: list[str]) -> list[str]:
    if name == "applies_to":
        return [glob for item in items for glob in _globs(item, label)]
    if name == "forbids":
        return [text for item in items for text in _leading_spans(item) or _unless_nothing(item)]
    said = [markdown.one_line(item) if name == "evidence" else markdown.plain(item) for item in items]
    if name == "question":
        said = [re.sub(r"^(?:\[.\] )?(?:Q\d+\s?[:：.)]\s*)?", "", question) for question in said]
    return [each for each in said if markdown.key(each) not in NOTHING]


def _unless_nothing(text: str) -> list[str]:
    return [] if markdown.key(text) in NOTHING else [text]


def _leading_spans(value: str) -> list[str]:
    """The code spans that open a value. Those in a remark after them, such as "(use `x`)", are not among them."""
    found, at = [], 0
    for span in SPAN.finditer(value):
        if not re.fullmatch(r"[\s,;，、]*(?:(?:and|or) +)?", value[at : span.start()]):
            break
        is_padded = span[2].startswith(" ") and span[2].endswith(" ")
        found.append(span[2][1:-1] if is_padded else span[2])
        at = span.end()
    return [text for text in found if text.strip()]


def _globs(value: str, label: str) -> list[str]:
    if spans := _leading_spans(value):
        return [span for span in spans if looks_like_path(span) or not _is_loose(label)]
    words = [word.replace("\\*", "*").replace("\\_", "_") for word in _split(value.removesuffix("."))]
    if any(" " in word or "`" in word for word in words):
        return []  # A sentence. The paths in it count among those that the record names.
    return [
        word for word in words if markdown.key(word) != "n a" and (looks_like_path(word) or _is_plain_name(word, label))
    ]


def _is_plain_name(word: str, label: str) -> bool:
    """Whether a word such as src or Makefile stands for a path under this label."""
    return vocabulary.bare(label) not in ("scope", "范围") and " " not in word and markdown.key(word) not in NO_PATH


def _split(value: str) -> list[str]:
    """At commas, but not those in a glob's braces."""
    return [word.strip() for word in re.split(r"[,;，、](?![^{}]*\})", value[:5000]) if word.strip()]
