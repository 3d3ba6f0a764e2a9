"""Writing a new decision document from a draft. All that the draft says is kept. decision.py reads the result."""

from __future__ import annotations

import re
from typing import NamedTuple

from parley import markdown, yamltext
from parley.formats import decision, terms, vocabulary
from parley.formats.terms import Terms

NOTES = "## Notes from Before the Decision"
HEAD_FIELDS = ("status", "date", "keywords")


class Draft(NamedTuple):
    title: str
    head: dict[str, str]  # Those of HEAD_FIELDS that it gives, in its own words.
    parts: dict[str, str]  # Under the names of decision.PARTS.
    more: str  # All else, as sections.
    terms: Terms = Terms()


def _part(heading: str) -> str:
    """The part that a heading opens. One with a remark stays a section of its own, so that the remark is kept."""
    part = vocabulary.section(heading)
    return part if part in decision.PARTS and not re.search("[(（/]", heading) else ""


def _head_field(label: str, value: str) -> str:
    """The one of HEAD_FIELDS that this is. "Decided: use Redis" gives no date, and "State: in Redis" no status."""
    field = vocabulary.field(label)
    if field == "date" and not re.search(r"\d", value):
        return ""
    if markdown.key(label) == "state" and decision.read(f"Status: {value}").status == "unknown":
        return ""
    return field if field in HEAD_FIELDS and value.strip() else ""


def parse(text: str, name: str) -> Draft:
    """A draft that has no sections is the choice."""
    text, given = _without_terms(text)
    front, body = yamltext.split_front_matter(text)
    head, other_fields = _front_matter(front, name)
    rest = dict(enumerate(body.split("\n")))
    sections = markdown.sections(body)
    title, parts = "", {}
    for section in sections:
        if section.start not in rest:
            continue  # It lies within a part.
        part, field = _part(section.title), _head_field(section.title, section.body)
        taken = range(section.start, section.end)
        if section is sections[0] and section.level == 1 and not part:
            title, taken = section.title, range(section.start, section.body_start)
        elif part and part not in parts:
            parts[part] = section.body
        elif field and field not in head:
            if "\n" in section.body.strip():
                head[field] = ""  # Too long for the head, so the section stays and speaks for itself.
                continue
            head[field] = section.body.strip()
        else:
            continue
        for index in taken:
            del rest[index]

    head_end = next((section.start for section in sections if section.title != title), len(body))
    for index, line in markdown.prose(body):
        if index < head_end and index in rest:
            rest[index] = _without_fields(line, head)
    more = "\n".join(rest.values()).strip()
    if more and not parts and not markdown.sections(more):
        parts, more = {"choice": more}, ""
    if more and not markdown.HEADING.match(more):
        more = f"## Notes\n\n{more}"
    if other_fields:
        more += f"\n\n## Other Fields\n\n```yaml\n{other_fields}\n```"
    return Draft(title, head, parts, more.strip(), given)


def _without_terms(text: str) -> tuple[str, Terms]:
    """Terms move to the document's head. Where more is said beside one, its lines stay as well."""
    lines = text.split("\n")
    places = [place for place in terms.stated(text) if place.values]
    for place in sorted(places, key=lambda place: place.start, reverse=True):
        said = " ".join(lines[place.start : place.end])
        rest = re.sub(r"^[^:：]*[:：]", "", said) if place.form != "section" else said[len(lines[place.start]) :]
        says_no_more = markdown.key(rest) == markdown.key(" ".join(place.values))
        if says_no_more and place.form != "cell":
            del lines[place.start : place.end]
    return "\n".join(lines), terms.of(places)


def _front_matter(text: str, name: str) -> tuple[dict[str, str], str]:
    """The head fields that it gives, and its lines if it holds anything more."""
    head: dict[str, str] = {}
    values = yamltext.load_mapping(text, name, 2) if text.strip() else {}
    for key, value in values.items():
        words = ", ".join(map(str, value)) if isinstance(value, list) else str(value or "")
        if field := _head_field(key, words):
            head.setdefault(field, words)
    holds_more = len(head) < len(values) or "#" in text
    return head, text.strip("\n") if holds_more else ""


def _without_fields(line: str, head: dict[str, str]) -> str:
    """Move a line's head fields into `head`. A table's row is only copied, so that the table stays whole."""
    cells = markdown.cells(line) if line.lstrip().startswith("|") else None
    if cells:
        if len(cells) == 2 and (field := _head_field(*cells)) and not vocabulary.field(cells[1]):
            head.setdefault(field, cells[1])
        return line
    kept = []
    for piece in line.split(" | "):  # As in `> Status: Proposed | Date: 2026-03-02`.
        found = markdown.FIELD.match(piece.strip())
        field = _head_field(found[1], found[2]) if found else ""
        if found and field and field not in head:
            head[field] = found[2].strip()
        else:
            kept.append(piece)
    return " | ".join(kept)


def write(label: str, draft: Draft, supersedes: tuple[str, ...] = (), questions: str = "") -> str:
    """The document. `supersedes` holds links from its folder, and `questions` the outline's lines that it settles."""
    fields = {
        "Date": draft.head.get("date", ""),
        "Status": draft.head.get("status", decision.CONFIRMED),
        "Keywords": draft.head.get("keywords", ""),
        "Related Outline": "[Outline](../outline.md)",
        "Supersedes": ", ".join(decision.link(target.rpartition("/")[2], target) for target in supersedes),
    }
    head = [f"**{name}**: {markdown.one_line(value)}" for name, value in fields.items() if value]
    blocks = [f"# {label}: {markdown.inline(draft.title)}", "  \n".join([*head, *terms.lines(draft.terms)])]
    if questions:
        blocks += ["## Settles", markdown.nested(questions, 2)]
    for part, heading in decision.PARTS.items():
        if body := draft.parts.get(part, "").strip():
            blocks += [f"## {heading}", markdown.nested(body, 2)]
    if draft.more:
        blocks.append(markdown.nested(draft.more, 1))
    return "\n\n".join(blocks) + "\n"


def with_notes(text: str, notes: str) -> str:
    """The document with lines from the outline at its end, unless it holds them already."""
    notes = markdown.nested(notes, 2)
    if f"\n{notes}\n" in text:
        return text
    heading = "" if f"\n{NOTES}\n" in text else f"{NOTES}\n\n"
    return f"{text.rstrip()}\n\n{heading}{notes}\n"


def without_notes(text: str) -> str:
    return text.partition(f"\n{NOTES}\n")[0]


def with_status(text: str, status: str, decided_by: str) -> str:
    """A proposal that write() made, with another status."""
    lines = [f"**Status**: {markdown.one_line(status)}", *terms.lines(Terms(decided_by=decided_by))]
    return re.sub(r"(?m)^\*\*Status\*\*: .*", lambda _: "  \n".join(lines) + "  ", text, count=1)
