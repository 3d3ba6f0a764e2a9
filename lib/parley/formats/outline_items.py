"""The items of an outline's section: list items, table rows, labelled headings and bold paragraphs."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from parley import markdown
from parley.markdown import Block

LABEL = re.compile(r"([A-Z]{1,2}\d{1,4}(?:\.\d+)?)\s?(?:[:：]|\.\s|$)\s*(.*)", re.IGNORECASE)
PLACEHOLDER = re.compile(
    r"[>*_\s]*(?:(?:[(（][^()（）]*[)）]|none(?: yet)?\.?|暂?无|n/a|[-—–])[*_\s]*)?", re.IGNORECASE
)
LABELLED_HEADING = r"#{1,6} (?::\w+: )?\W{0,5}([DQ]\d{1,4}\s?[:：].*)"
BOLD_OPENING = r"\*\*[^*]*[^*:：]\*\*(?![:：]\s*$)"

# Outlines keep notes on the work among their questions and decisions. These patterns meet a markdown.key, and are
# narrow: "Background tasks" and "Test strategy" are topics.
WORK_HEADING = (
    r"(pending )?(implementation|remaining|follow up) tasks.*|tasks|to ?dos?( list)?|action items?|next steps?"
    r"|progress( notes?| update)?|待办(事项)?|任务|下一步|进度"
)
TO_DO = r"to ?do|action item|next steps?|待办|下一步"
CHORE = (
    r"(add|create|implement|fix|refactor|set up|finish) "
    r"|(write|update|run|deploy|publish|test|document|send|merge) (the|an?|all|up|to|tests|docs|readme)\b"
)
PROGRESS = (
    r"(all (\d+ )?(decisions|questions|tasks|items)|discussion|design phase|implementation|(round|phase) \d+)"
    r"( is| are| now)? (completed?|concluded|done|finished|confirmed|documented|resolved|in progress)"
    r"|not (yet implemented|implemented yet)|讨论已?(完成|结束)"
)


class Item(NamedTuple):
    state: str  # A key of outline.HEADINGS; or `note`, for a note on the work under Confirmed.
    label: str  # Such as Q1 or D2; may be empty.
    title: str
    detail: str
    links: list[str]
    done: bool
    form: str  # bullet, row, paragraph or heading
    start: int  # Index of its first line.
    end: int
    title_end: int  # Index after the lines that its title wraps onto.
    about_work: bool = False  # A to-do item or a progress note.

    @property
    def name(self) -> str:
        return f"{self.label}: {self.title}" if self.label else self.title

    @property
    def asks(self) -> bool:
        return bool(re.search(r"\?(?!\w)|？", self.title))


def read(state: str, part: markdown.Section, lines: list[str]) -> Iterator[Item]:
    """The items of one section. `lines` are the outline's, in uniform Markdown."""
    own = lines[part.start : part.end]
    lists_work = _lists_work(part)
    work_lines = {
        index
        for below in markdown.sections("\n".join(own))[1:]
        if _lists_work(below)
        for index in range(below.start + 1, below.end)
    }
    for form, blocks, end in _layouts(own):
        if item := _item(state, form, blocks):
            about_work = _is_about_work(item, blocks[0].text, lists_work or item.start in work_lines)
            yield item._replace(
                state="note" if about_work and state == "confirmed" else state,
                start=part.start + item.start,
                end=part.start + end,
                title_end=part.start + item.title_end,
                about_work=about_work,
            )


def _layouts(lines: list[str]) -> Iterator[tuple[str, list[Block], int]]:
    """Each item below a section's heading: its form, its title and other lines, and where it ends."""
    text = "\n".join(lines)
    listed = {item[0].start: item for item in markdown.list_items(text)}
    section_ends = {part.start: part.end for part in markdown.sections(text)}
    waiting = deque(markdown.unwrapped(text)[1:])
    while waiting:
        first = waiting.popleft()
        if item := listed.get(first.start):
            _take_until(item[-1].end, waiting)
            yield "bullet", item, _past_indented(lines, item[-1].end)
        elif cells := markdown.cells(first.text):
            is_header = first.end < len(lines) and markdown.is_rule(lines[first.end])
            if not is_header and not markdown.is_rule(first.text):
                yield "row", [first._replace(text=cell) for cell in cells], first.end
        elif heading := re.match(LABELLED_HEADING, first.text):
            end = section_ends[first.start]
            end = next((index for index in range(first.end, end) if lines[index].startswith("---")), end)
            yield "heading", [first._replace(text=heading[1]), *_take_until(end, waiting)], end
        elif re.match(BOLD_OPENING, first.text):
            below: list[Block] = []
            while waiting and waiting[0].start in listed and not _label(waiting[0].text):
                below += _take_until(listed[waiting[0].start][-1].end, waiting)
            has_labelled_items = not below and waiting and waiting[0].start in listed
            if _label(first.text) or not has_labelled_items:  # Otherwise it only names a group.
                end = _past_indented(lines, below[-1].end if below else first.end)
                yield "paragraph", [*_bold_title(first, lines), *below], end


def _take_until(end: int, waiting: deque[Block]) -> list[Block]:
    taken = []
    while waiting and waiting[0].start < end:
        taken.append(waiting.popleft())
    return taken


def _past_indented(lines: list[str], end: int) -> int:
    """The end of a list item once any code block or comment indented below it is counted."""
    below = next((lines[index] for index in range(end, len(lines)) if lines[index].strip()), "")
    if not re.match(r"\s+(```|~~~|<!--)", below):
        return end
    for index in range(end, len(lines)):
        if lines[index][:1].strip():
            break
        if lines[index].strip():
            end = index + 1
    return end


def _bold_title(paragraph: Block, lines: list[str]) -> list[Block]:
    """A paragraph without its round tags. A first line that is all bold is the title, and the rest its detail."""
    first, whole = (re.sub(r"`#?R[\d#R, -]+`", "", text) for text in (lines[paragraph.start], paragraph.text))
    if not first.rstrip().endswith("**"):
        return [paragraph._replace(text=whole)]
    below = paragraph.start + 1
    return [Block(first, paragraph.start, below), Block(whole[len(first.rstrip()) :], below, paragraph.end)]


def _without_marker(line: str) -> str:
    bullet = markdown.BULLET.match(line)
    return bullet[2] if bullet else line


def _label(line: str) -> str:
    found = LABEL.fullmatch(markdown.plain(re.sub(r"^\[[ xX]\]", "", _without_marker(line))))
    return found[1] if found else ""


def _item(state: str, form: str, blocks: list[Block]) -> Item | None:
    first, *rest = pieces = [block.text for block in blocks]
    if form == "bullet":
        first = _without_marker(first)
    box = re.match(r"\[([ xX])\]\s*", first)
    first = first[box.end() :] if box else first
    is_ticked = bool(box and box[1] != " ")
    done = is_ticked or first.startswith("~~")
    question, arrow, answer = first.rpartition("→")
    if arrow and (done or markdown.links(answer)):
        first = question
        rest.insert(0, answer)

    title, label = re.sub(r"^:\w+: ", "", markdown.plain(first)).lstrip("📌╳✅❌⚪🔵⏸️ "), ""
    if found := LABEL.fullmatch(title):
        label, title = found[1].upper(), found[2]
    if form == "row" and rest and (not title or title.isdigit()):
        title = markdown.plain(rest.pop(0))
    if not label and PLACEHOLDER.fullmatch(title):
        return None
    details = (markdown.plain(piece).lstrip("-* ") for piece in rest if not markdown.LINK.fullmatch(piece.strip()))
    return Item(
        state=state,
        label=label,
        title=title,
        detail="; ".join(filter(None, details)),
        links=markdown.links("\n".join(pieces)),
        done=done or first.startswith(("✅", ":white_check_mark:")),
        form=form,
        start=blocks[0].start,
        end=blocks[-1].end,
        title_end=blocks[0].end,
    )


def _lists_work(part: markdown.Section) -> bool:
    """Whether the heading, or its remark in brackets, names a list of tasks."""
    return any(re.fullmatch(WORK_HEADING, markdown.key(words)) for words in re.split(r"[(（]", part.title))


def _is_about_work(item: Item, line: str, under_work_heading: bool) -> bool:
    """Whether an item is a to-do or a progress note. A question or a decision by its label or its link never is."""
    if item.label.startswith(("Q", "D")) or item.asks or any("decisions/" in link for link in item.links):
        return False
    opening = markdown.key(re.split(r"[,.;:!(，。；：（]| [-–—] ", item.title)[0])
    if under_work_heading or re.fullmatch(f"{TO_DO}|{PROGRESS}", opening):
        return True
    has_open_box = _without_marker(line).startswith("[ ]")
    return has_open_box and not item.label and bool(re.match(CHORE, opening))
