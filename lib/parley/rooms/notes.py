"""Filing notes in a room's highlights: decisions and open questions get numbers, and nothing is dropped."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from parley import Refusal, markdown, redact
from parley.formats import record

DECISIONS, QUESTIONS, POINTS, THREAD = HEADINGS = ("Decisions", "Open questions", "Key points so far", "Active thread")
NOTE_LIMIT = 50_000
THREAD_MARK = re.compile(r"(?i)\**(?:active )?thread\**\s?[:：]\**\s*")
NEW_ENTRY = re.compile(
    r"""(?:(?<=[.;!?)"”]) +|(?<=[。；！？]) *|^(?=Thread))"""
    r"(?=(?:\*\*)?(?:Decision|Decided|Open|Open question|Thread|决定|待定)(?:\*\*)?[:：])"
)


def add(
    highlights: str,
    note: str,
    key_of: Callable[[str], str] = str,
    divert: Callable[[list[tuple[str, str]]], list[tuple[str, str]]] = list,
) -> tuple[str, list[str]]:
    """The highlights with the note filed, and a line for each decision or question in it.

    key_of turns the place of another record's decision into the key to store.
    divert may file some entries elsewhere, and gives back the rest.
    """
    if len(note) > NOTE_LIMIT:
        raise Refusal(f"the note is longer than the limit of {NOTE_LIMIT:,} characters", "give it in parts")
    filed = []
    for heading, text in divert(_entries(redact.known_keys(note))):
        if heading in (DECISIONS, QUESTIONS):
            highlights, item = _add_numbered(highlights, heading, text, key_of)
            filed.append(item)
        elif f"\n{_bullet(text)}\n" not in f"\n{highlights}\n" or heading == THREAD:
            highlights = _put(highlights, heading, _bullet(text))
    _refuse_revivals(highlights, filed)
    return highlights, [f"{item.id}: {markdown.one_line(item.title, 80)}" for item in filed]


def _refuse_revivals(highlights: str, filed: list[record.Item]) -> None:
    """A replaced item, noted again without its successor, may be a stale draft or a change of mind."""
    successors = {old: item.id for found in record.items(highlights) for item in found for old in item.replaces}
    noted = {item.id for item in filed}
    for item in filed:
        if (successor := successors.get(item.id, item.id)) not in noted:
            remedy = f"leave it out, or add `Replaces: {successor}` to return to it"
            raise Refusal(f"the note repeats {item.id}, which {successor} replaced", remedy)


def _entries(note: str) -> list[tuple[str, str]]:
    """Each entry of a note, with the heading that it belongs under."""
    entries: list[tuple[str, str]] = []
    for heading, block in _blocks(note):
        mark, thread = record.MARK.match(block), THREAD_MARK.match(block)
        if mark and mark["text"]:
            entries.append((DECISIONS if mark["decision"] else QUESTIONS, mark["text"]))
        elif thread:
            entries.append((THREAD, block[thread.end() :]))
        elif entries and entries[-1][0] in (DECISIONS, QUESTIONS) and record.DETAIL.match(block):
            entries[-1] = (entries[-1][0], f"{entries[-1][1]}\n{block}")
        else:
            entries.append((heading, block))
    return [(heading, text) for heading, text in entries if text.strip()]


def _blocks(note: str) -> Iterator[tuple[str, str]]:
    """A note's list items and paragraphs. Its own headings sort what follows them, or become points."""
    lines = note.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    parts = markdown.sections("\n".join(lines))
    for index, line in markdown.prose("\n".join(lines)):
        if not markdown.HEADING.match(line):
            start = bullet.start(2) if (bullet := markdown.BULLET.match(line)) else 0  # "1." ends no sentence.
            lines[index] = line[:start] + NEW_ENTRY.sub("\n\n", line[start:])
    titles = ["", *(part.title for part in parts)]
    starts = [0, *(part.body_start for part in parts)]
    ends = [*(part.start for part in parts), len(lines)]
    for title, start, end in zip(titles, starts, ends):
        name, text = markdown.key(title), "\n".join(lines[start:end]).strip("\n")
        heading = DECISIONS if record.DECISION_HEADING.fullmatch(name) else POINTS
        heading = QUESTIONS if record.QUESTION_HEADING.fullmatch(name) else heading
        if title and heading == POINTS:
            yield heading, title if record.MARK.match(title) else f"**{title}**"
        if text.strip() and (markdown.FENCE.match(text.lstrip()) or text.lstrip().startswith("<!--")):
            text = f"Excerpt:\n{text}"
        yield from ((heading, block) for _, _, block in record.blocks(text))


def _add_numbered(highlights: str, heading: str, text: str, key_of: Callable[[str], str]) -> tuple[str, record.Item]:
    label, letter = ("Decision", "D") if heading == DECISIONS else ("Open", "Q")
    known = [item for found in record.items(highlights) for item in found]
    number = 1 + max((int(item.id[1:]) for item in known if item.id.startswith(letter)), default=0)
    statement, details = record.details(text)
    nested = ""
    for name, value in details:
        if name == "replaces" and record.ELSEWHERE.search(value):
            if heading == QUESTIONS:
                raise Refusal(f"a question cannot replace {markdown.one_line(value)}", "note that once it is decided")
            value = markdown.inline(key_of(markdown.plain(value).rstrip(".。")))
        nested += f"\n- {name.title()}: {value}"
    bullet = _bullet(f"**{label} {letter}{number}**: {statement}{nested}")
    new = next((item for found in record.items(bullet) for item in found), None)
    if new is None or not statement:
        raise Refusal(
            f"the note '{label}: {markdown.one_line(text, 40)}' states nothing", "complete it or leave it out"
        )
    for item in known:
        if item.id.startswith(letter) and item.text == new.text:
            return highlights, item
    lines, numbered = highlights.split("\n"), {item.id: item for item in known if item.id}
    for old in new.replaces:
        if old not in numbered:
            held = ", ".join(numbered) or "no such item"
            raise Refusal(f"the note replaces {old}, but the room has {held}", "correct it")
        at = numbered[old].line - 1
        verb = "answered" if old.startswith("Q") and letter == "D" else "replaced"
        lines[at] = lines[at].replace(f" {old}**:", f" {old}** ({verb} by {new.id}):", 1)
    return _put("\n".join(lines), heading, bullet), new


def _bullet(text: str) -> str:
    """One list item. Whatever the text holds stays inside it."""
    first, *rest = markdown.nested(f"- {text.strip()}", 3).split("\n")
    indent = "" if all(line.startswith("  ") for line in rest if line) else "  "
    return markdown.nested("\n".join([first, *(line and indent + line for line in rest)]), 3)


def _put(highlights: str, heading: str, bullet: str) -> str:
    """Append under a heading, which is added in its place if need be. The thread is replaced instead."""
    lines, parts = highlights.split("\n"), {markdown.key(part.title): part for part in markdown.sections(highlights)}
    if own := parts.get(markdown.key(heading)):
        kept = "" if heading == THREAD else own.body
        start, end, bullet = own.start, own.end, f"{kept}\n{bullet}".strip("\n")
    else:
        later = [parts.get(markdown.key(name)) for name in HEADINGS[HEADINGS.index(heading) :]]
        start = end = min((part.start for part in later if part), default=len(lines))
    pieces = ("\n".join(lines[:start]), f"### {heading}", bullet, "\n".join(lines[end:]))
    return "\n\n".join(piece.strip("\n") for piece in pieces if piece.strip())
