"""Reading a discussion's outline.md, in every layout that has been in use. outline_edits.py writes it."""

from __future__ import annotations

import re
from typing import NamedTuple

from parley import markdown
from parley.formats import outline_items, word_tables
from parley.formats.outline_items import Item as Item
from parley.markdown import Block

# The words decide, not the mark: "✅ Fixed Issues" is no list of decisions.
HEADINGS = {
    "discussing": r"current focus|discussing|当前焦点|讨论中",
    "pending": r"pending( questions| implementation tasks)?|implementation tasks.*|待讨论|待定",
    "confirmed": r"(confirmed|accepted|agreed|decided)( decisions)?|final decisions|已确认(决策|的决策)?",
    "rejected": r"rejected( superseded| options)?|已否决|已拒绝",
    "deferred": r"deferred|已推迟|已搁置|暂缓",
}
# As a status these mean accepted, but as a heading they list work that is done.
FINISHED_WORK = ("implement", "umgesetzt", "tiv", "actif", "完", "实", "實", "実")
CLOSED = r"\b(conclu(ded|sion)|completed?|converged|closed|done|shelved|finished)\b|已完成|已结束|已关闭|已收敛"
STILL_OPEN = r"\b(not|progress|nearly|almost|partly|partially|discussing|ongoing|reopened)\b|进行中|讨论中"
STATUS = re.compile(r"(?:^|[>|])[\s*]{0,9}(?:status|状态)\**\s?[:：]\**\s*([^|]*)", re.IGNORECASE)
IN_PASSING = "Closed (recorded in passing)"
REMARK = r"[(（][^()（）]*[)）]"


class Outline(NamedTuple):
    title: str
    status: str
    status_line: Block | None
    items: list[Item]
    parts: list[tuple[str, markdown.Section]]  # Each known section with its state.
    lines: list[str]

    @property
    def closed(self) -> bool:
        words = markdown.key(re.sub(REMARK, "", self.status))
        if not re.search(CLOSED, words):
            words = markdown.key(self.status)
        return bool(re.search(CLOSED, words)) and not re.search(STILL_OPEN, words)

    def having(self, *states: str) -> list[Item]:
        return [item for item in self.items if item.state in states]

    @property
    def open_questions(self) -> list[Item]:
        """Unticked pending items, and those in focus that are questions. Never a note on the work."""
        undone = [item for item in self.having("discussing", "pending") if not item.done and not item.about_work]
        return [item for item in undone if item.state == "pending" or item.label or item.asks]


def read(text: str) -> Outline:
    lines, sections = text.split("\n"), markdown.sections(text)
    known = [(state, part) for part in sections if (state := _state(part))]
    parts = []
    for at, (state, part) in enumerate(known):
        following = known[at + 1][1].start if at + 1 < len(known) else part.end
        parts.append((state, part._replace(end=min(part.end, following))))

    plain_lines = markdown.uniform(text).split("\n")
    items = [item for state, part in parts for item in outline_items.read(state, part, plain_lines)]
    top = title_section(sections)
    lead = r"^(:\w+:\s*)?[^\w\[(\\\"'.<@$#/`-]*((discussion|讨论)\s?[:：]\s*)?"
    title = markdown.plain(re.sub(lead, "", top.title, flags=re.IGNORECASE)) if top else ""
    head_end = next((part.start for part in sections if part is not top), len(lines))
    return Outline(title, *_status(plain_lines[:head_end]), items, parts, lines)


def title_section(sections: list[markdown.Section]) -> markdown.Section | None:
    return next((part for part in sections if part.level == 1 and not _state(part)), None)


def _state(part: markdown.Section) -> str | None:
    words = markdown.key(re.sub(REMARK, "", part.title))
    words = re.sub(r"^\d+ | \d+$", "", words)
    names = (words, re.sub(r"[^a-z ]", "", words).strip())  # A heading may give its name in two languages.
    if part.level == 1 and words.startswith("讨论 "):
        return None  # The title, whatever follows.
    for state, pattern in HEADINGS.items():
        if any(re.fullmatch(pattern, name) for name in names):
            return state
    return _state_of_status_word(words) if part.level == 2 and words.count(" ") < 2 else None


def _state_of_status_word(heading: str) -> str | None:
    """Headings such as Parked or Abgelehnt, by the words that records use for their status."""

    # Folding the whole vocabulary would cost a hook more than reading the outline does.
    forms = {heading.removeprefix("已"), heading.removesuffix("s")}
    for status, state in (("accepted", "confirmed"), ("rejected", "rejected"), ("deferred", "deferred")):
        for language, words in word_tables.STATUS_WORDS[status].items():
            may_list_work = status == "accepted" and (
                language == "en" or any(stem in heading for stem in FINISHED_WORK)
            )
            if forms.intersection(words.split(", ")) and not may_list_work:
                return state
    return None


def status_column(header: str) -> int | None:
    columns = [markdown.key(cell) for cell in markdown.cells(header) or []]
    return next((at for at, column in enumerate(columns) if column in ("status", "状态")), None)


def _status(head: list[str]) -> tuple[str, Block | None]:
    for line in markdown.unwrapped("\n".join(head)):
        if found := STATUS.search(line.text):
            return markdown.plain(found[1]), line
        is_first_row = line.start > 1 and markdown.is_rule(head[line.start - 1])
        column = status_column(head[line.start - 2]) if is_first_row else None
        cells = markdown.cells(line.text) or []
        if column is not None and column < len(cells):
            return markdown.plain(cells[column]), line
    return "", None
