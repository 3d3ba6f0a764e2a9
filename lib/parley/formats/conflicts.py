"""Git's conflict markers in a record, and joining the two sides so that neither loses a line."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from parley import markdown

# The part after ||||||| is the common ancestor, which diff3 and zdiff3 add. Each side already has what it kept of it.
CONFLICT = re.compile(
    r"^<{7}(?: .*)?\n(?P<ours>(?:(?![<|=>]{7}(?: |\n)).*\n)*)"
    r"(?:\|{7}(?: .*)?\n(?:(?![<=>]{7}(?: |\n)).*\n)*)?"
    r"={7}\n(?P<theirs>(?:(?![<>]{7}(?: |\n)).*\n)*)>{7}(?: .*)?(?:\n|\Z)",
    re.MULTILINE,
)
MARKER = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)
SUCCESSOR_NOTE = re.compile(r" \(superseded by [^()]+\)")
SUCCESSOR_LINE = re.compile(r"(?i)superseded[ _-]by")


class Joined(NamedTuple):
    text: str
    one_sided: set[int]  # The indexes of the lines that only one branch had.


def with_both_sides(text: str) -> Joined:
    """An outline with the lines of both branches, ours first."""
    lines: list[str] = []
    one_sided: set[int] = set()
    done = 0
    for conflict in CONFLICT.finditer(text):
        lines += text[done : conflict.start()].split("\n")[:-1]
        ours, theirs = _sides(conflict)
        matcher = SequenceMatcher(None, _without_notes(ours), _without_notes(theirs), autojunk=False)
        for kind, our_start, our_end, their_start, their_end in matcher.get_opcodes():
            our_part, their_part = ours[our_start:our_end], theirs[their_start:their_end]
            if kind == "equal":
                lines += map(_with_both_notes, our_part, their_part)
            else:
                one_sided.update(range(len(lines), len(lines) + len(our_part) + len(their_part)))
                lines += our_part + their_part
        done = conflict.end()
    return Joined("\n".join([*lines, text[done:]]), one_sided)


def branches(text: str) -> tuple[str, str]:
    """The whole text with our side of each conflict, and with theirs."""
    return CONFLICT.sub(r"\g<ours>", text), CONFLICT.sub(r"\g<theirs>", text)


def without_outdated(joined: Joined, ancestor: str, ours: str, theirs: str) -> Joined:
    """Less the lines that one branch changed, moved or took out. The other has them only because it left them alone."""
    taken_out = set(_placed(ancestor)) - (set(_placed(ours)) & set(_placed(theirs)))
    lines, placed = joined.text.split("\n"), _placed(joined.text)
    kept: list[int] = []
    start = 0
    while start < len(lines):
        is_outdated = start in joined.one_sided and placed[start] in taken_out and _stands_alone(lines[start])
        end = _end_of_notes(lines, start) if is_outdated else start + 1
        # A note that the other branch added keeps the item that it is about.
        if not is_outdated or not taken_out.issuperset(placed[start:end]):
            kept += range(start, end)
        start = end
    one_sided = {index for index, was in enumerate(kept) if was in joined.one_sided}
    return Joined("\n".join(lines[index] for index in kept), one_sided)


def _placed(text: str) -> list[tuple[str, str]]:
    """Each line, after the heading that it stands under."""
    heading, found = "", []
    for line in _without_notes(text.split("\n")):
        heading = line.rstrip() if line.startswith("## ") else heading
        found.append((heading, line.rstrip()))
    return found


def _stands_alone(line: str) -> bool:
    """What the other branch added may need a heading, a table's head or a blank line."""
    return bool(markdown.links(line)) if line.startswith("|") else bool(line.strip()) and not line.startswith("#")


def _end_of_notes(lines: list[str], start: int) -> int:
    def depth(line: str) -> int:
        return len(line) - len(line.lstrip()) if line.strip() else 0

    return next((at for at in range(start + 1, len(lines)) if depth(lines[at]) <= depth(lines[start])), len(lines))


def with_both_successors(text: str) -> str:
    """A record that each branch superseded, naming both successors. Any other conflict stays, as it needs a person."""

    def joined(conflict: re.Match[str]) -> str:
        ours, theirs = _sides(conflict)
        if len(ours) != len(theirs) or not all(map(_differ_in_successors_only, ours, theirs)):
            return conflict[0]
        return "".join(f"{line}\n" for line in map(_with_both_links, ours, theirs))

    return CONFLICT.sub(joined, text)


def _sides(conflict: re.Match[str]) -> tuple[list[str], list[str]]:
    return conflict["ours"].split("\n")[:-1], conflict["theirs"].split("\n")[:-1]


def _without_notes(lines: list[str]) -> list[str]:
    return [SUCCESSOR_NOTE.sub("", line) for line in lines]


def _with_both_notes(ours: str, theirs: str) -> str:
    our_notes = SUCCESSOR_NOTE.findall(ours)
    if not our_notes:
        return theirs
    added = "".join(note for note in SUCCESSOR_NOTE.findall(theirs) if note not in our_notes)
    return ours.replace(our_notes[-1], our_notes[-1] + added)


def _differ_in_successors_only(ours: str, theirs: str) -> bool:
    if ours == theirs:
        return True
    our_words, their_words = (markdown.key(markdown.LINK.sub("", line)) for line in (ours, theirs))
    return our_words == their_words and bool(SUCCESSOR_LINE.search(ours) and markdown.links(ours))


def _with_both_links(ours: str, theirs: str) -> str:
    added = [link[0] for link in markdown.LINK.finditer(theirs) if link[0] not in ours]
    if not added:
        return ours
    end = max(link.end() for link in markdown.LINK.finditer(ours))
    return ", ".join([ours[:end], *added]) + ours[end:]
