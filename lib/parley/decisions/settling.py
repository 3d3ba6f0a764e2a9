"""Moving the outline items that a decision settles to Confirmed. Their words go into its document."""

from __future__ import annotations

import re
from pathlib import Path

from parley import Refusal, markdown, places
from parley.decisions.discussions import Discussion
from parley.formats import decision, moved_links, outline, outline_edits
from parley.formats.outline import Item

EMPTY_CHECKBOX = re.compile(r"(?m)^(\s*(?:[-*+]|\d+[.)]) )\[ \] ")


def find_item(discussion: Discussion, wanted: str) -> Item | None:
    """The undecided or unwritten item with this label or text."""
    words = markdown.key(wanted)
    for item in (*discussion.unwritten, *discussion.outline.having("discussing", "pending", "deferred")):
        if words and words in map(markdown.key, (item.label, item.title, item.name)):
            return item
    return None


def last_first(items: list[Item | None]) -> list[Item]:
    """In the order in which they can be edited without moving each other."""
    by_line = {item.start: item for item in items if item}
    return [by_line[line] for line in sorted(by_line, reverse=True)]


def moved_words(discussion: Discussion, items: list[Item]) -> tuple[str, str]:
    """All that these items take out of the outline: the one-line questions, and those with notes below them."""
    lines = markdown.resolved("\n".join(discussion.outline.lines)).split("\n")  # Link definitions stay behind.
    questions: list[str] = []
    notes: list[str] = []
    for item in reversed(items):
        if item.state != "confirmed":
            own = "\n".join(lines[item.start : item.end]).rstrip()
            (notes if "\n" in own else questions).append(own)

    def for_document(excerpts: list[str]) -> str:
        text = EMPTY_CHECKBOX.sub(r"\1", "\n".join(excerpts))
        return moved_links.rebased(text, ".", "decisions")

    return for_document(questions), for_document(notes)


def rows_of(text: str, document: Path) -> list[Item]:
    """The confirmed items of an outline that link to this document."""
    confirmed = outline.read(text).having("confirmed")
    return [item for item in confirmed if any(target.endswith(f"/{document.name}") for target in item.links)]


def confirmed(discussion: Discussion, items: list[Item], title: str, choice: str, path: Path) -> str:
    """The outline with the items under Confirmed, as the decision at this path."""
    link = decision.link(path.name.partition("-")[0], f"./decisions/{path.name}")
    text = "\n".join(discussion.outline.lines)
    for item in items:
        if item.state == "confirmed":
            text = outline_edits.with_link(text, item, link)
        else:
            text = outline_edits.without(text, item)
    if not rows_of(text, path):
        taken = [decision.number(each.label) or 0 for each in discussion.outline.having("confirmed")]
        number = decision.number(path.name)
        label = f"D{max(taken, default=0) + 1 if number in (*taken, None) else number}"
        summary = markdown.one_line(markdown.plain(choice.split("\n\n")[0]).removeprefix("- "), 120)
        text = outline_edits.with_confirmed(text, label, title, summary, link)
    if not rows_of(text, path):
        problem = "it has an unclosed ``` or <!--, or a broken table"
        raise Refusal(problem, "mend it and repeat this call", path=places.shown(discussion.path))
    return text
