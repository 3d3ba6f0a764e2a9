"""The Amendments section of a council's document, for decisions whose own lines come from the council's state."""

from __future__ import annotations

from typing import TYPE_CHECKING

from parley import markdown

if TYPE_CHECKING:
    from parley.formats.record_edits import Excerpt

HEADING = "Amendments"


def _sections(text: str) -> list[markdown.Section]:
    holder = markdown.section(text, HEADING)
    return [each for each in markdown.sections(text) if holder and holder.start < each.start < holder.end]


def read(text: str) -> dict[str, str]:
    """The fields that stand under each decision's name, which is the fragment of its key."""
    return {section.title: section.body for section in _sections(text)}


def with_section(text: str, name: str) -> tuple[str, int]:
    """The document with a section for this decision, and the index of its heading."""
    if name not in read(text):
        holder, lines = markdown.section(text, HEADING), text.rstrip("\n").split("\n")
        at = min(holder.end, len(lines)) if holder else len(lines)
        lines[at:at] = ["", f"### {name}"] if holder else ["", f"## {HEADING}", "", f"### {name}"]
        text = "\n".join(lines) + "\n"
    return text, next(section.start for section in _sections(text) if section.title == name)


def set_title(excerpt: Excerpt, title: str) -> None:
    excerpt.lines = [line for line in excerpt.lines if not line.startswith("**Title**:")]
    excerpt.add_field("Title", markdown.inline(title))
