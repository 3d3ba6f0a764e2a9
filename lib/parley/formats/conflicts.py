"""Git's conflict markers in a record, and joining the two sides so that neither loses a line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from parley import markdown

# Markers are longer after two renames, and where .gitattributes asks for that.
OPENING = re.compile(r"^(<{7,}) ", re.MULTILINE)
SUCCESSOR_NOTE = re.compile(r" \(superseded by [^()]+\)")
SUCCESSOR_LINE = re.compile(r"(?i)superseded[ _-]by")
ROW = re.compile(r"\|.*decisions/D(?P<number>\d+)-(?P<name>[^)]+)\)")
BELOW_HEADINGS, DEEPEST_INDENT = 7, 40

Place = tuple[str, ...]  # A line, after the headings and items that it stands under.


class Joined(NamedTuple):
    text: str
    one_sided: set[int]  # The indexes of the lines that only one branch had.


class _Line(NamedTuple):
    text: str
    place: Place
    below: list[_Line]  # A heading's section, or an item's notes.


def openings(text: str) -> list[int]:
    """The index of each line that opens a conflict."""
    return [index for index, line in markdown.prose(text) if OPENING.match(line)]


def _conflict_in(text: str) -> re.Pattern[str]:
    """The part after ||||||| is the common ancestor, which diff3 adds. Each side already has what it kept of it."""
    size = min(map(len, OPENING.findall(text)), default=7)
    start, ancestor, end = (rf"[{mark}]{{{size}}}(?:[ \t].*)?(?:\n|\Z)" for mark in "<|>")
    middle = rf"={{{size}}}[ \t]*\n"
    lines = rf"(?:(?!{start}|{ancestor}|{middle}|{end}).*\n)*"
    theirs = rf"(?:(?!{start}|{end}).*\n)*"
    return re.compile(rf"(?m)^{start}(?P<ours>{lines})(?:{ancestor}{lines})?{middle}(?P<theirs>{theirs}){end}")


def branches(text: str) -> tuple[str, str]:
    """The whole text with our side of each conflict, and with theirs."""
    conflict = _conflict_in(text)
    return conflict.sub(r"\g<ours>", text), conflict.sub(r"\g<theirs>", text)


def with_both_sides(text: str, ancestor: str = "", ours: str = "", theirs: str = "") -> Joined:
    """An outline with the lines of both branches, ours first. Each stays under its own heading and item.

    With the three versions that git merged, it is less the lines that one branch changed, moved or took out.
    The other has those only because it left them alone.
    """
    before, our_places, their_places = (set(_places(_tree(each))) for each in (ancestor, ours, theirs))
    our_side, their_side = map(_tree, branches(text))
    outdated = before - (our_places & their_places)
    # Where lines were moved past each other, git may have left only the old copy of a line that both still have.
    in_both = {place[-1] for place in our_places} & {place[-1] for place in their_places}
    last_copies = in_both - {place[-1] for place in _places(our_side + their_side) if place not in outdated}
    found = list(_join(our_side, their_side, {place for place in outdated if place[-1] not in last_copies}))
    lines = [line for line, _ in found]
    one_sided = {at for at, (_, is_one_sided) in enumerate(found) if is_one_sided}
    return _with_rows_as_one(lines, one_sided, {place[-1] for place in before - our_places - their_places})


def _tree(text: str) -> list[_Line]:
    lines, prose = text.split("\n"), dict(markdown.prose(text))
    levels = {section.start: section.level for section in markdown.sections(text) if section.level > 1}
    depths = [1]
    for at, line in reversed(list(enumerate(lines))):
        indent = min(len(line) - len(line.lstrip()), DEEPEST_INDENT) if at in prose else DEEPEST_INDENT
        depths.append(levels.get(at, BELOW_HEADINGS + indent) if line.strip() else depths[-1])
    top = _Line("", (), [])
    parents = [(0, top)]
    for line, depth in zip(lines, reversed(depths)):
        while parents[-1][0] >= depth:
            parents.pop()
        parent = parents[-1][1]
        parent.below.append(_Line(line, (*parent.place, line.rstrip()), []))
        parents.append((depth, parent.below[-1]))
    return top.below


def _places(lines: list[_Line]) -> Iterator[Place]:
    for line in lines:
        yield from (line.place, *_places(line.below))


def _join(ours: list[_Line], theirs: list[_Line], outdated: set[Place]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether only one branch has it."""

    def alone(side: list[_Line]) -> Iterator[tuple[str, bool]]:
        for each in side:
            below = list(alone(each.below))
            # A note that the other branch added keeps the item that it is about.
            if each.place not in outdated or not _stands_alone(each.text) or any(line.strip() for line, _ in below):
                yield from [(each.text, True), *below]

    our_words, their_words = ([SUCCESSOR_NOTE.sub("", each.text).rstrip() for each in side] for side in (ours, theirs))
    matcher = SequenceMatcher(None, our_words, their_words, autojunk=False)
    for kind, our_start, our_end, their_start, their_end in matcher.get_opcodes():
        our_part, their_part = ours[our_start:our_end], theirs[their_start:their_end]
        if kind == "equal":
            for our, their in zip(our_part, their_part):
                yield _with_both_notes(our.text, their.text), False
                yield from _join(our.below, their.below, outdated)
        else:
            first, second = list(alone(our_part)), list(alone(their_part))
            if first and second and second[0][0].strip() and not first[0][0].strip():
                first, second = second, first  # Theirs continues the list or table above, and ours starts anew.
            needs_space = first and second and first[-1][0].strip() and second[0][0].startswith("##")
            yield from [*first, ("", True), *second] if needs_space else first + second


def _stands_alone(line: str) -> bool:
    """What the other branch added may need a table's head or a blank line."""
    return bool(markdown.links(line) if line.startswith("|") else line.strip())


def _with_rows_as_one(lines: list[str], one_sided: set[int], changed_twice: set[str]) -> Joined:
    """A decision's row once, where each branch changed other cells of it."""
    rows = {at: row for at in sorted(one_sided) if (row := ROW.match(lines[at]))}
    spare = set()
    for old in filter(None, map(ROW.match, sorted(changed_twice))):
        # Renumbering keeps a document's name, and retitling keeps its number.
        alike = ([at for at, row in rows.items() if row[part] == old[part]] for part in ("name", "number"))
        pair = next((found for found in alike if len(found) == 2), None)
        if pair and (whole := _with_changed_cells(old.string, *(lines[at] for at in pair))):
            lines[pair[0]] = whole
            spare.add(pair[1])
    kept = [at for at in range(len(lines)) if at not in spare]
    return Joined("\n".join(lines[at] for at in kept), {at for at, was in enumerate(kept) if was in one_sided})


def _with_changed_cells(*rows: str) -> str:
    """From the ancestor's row, ours and theirs. Nothing if both branches changed one cell."""
    cells = [re.split(r"(?<!\\)\|", row) for row in rows]
    if len(set(map(len, cells))) > 1 or any(len(set(map(str.strip, cell))) == 3 for cell in zip(*cells)):
        return ""
    return "|".join(theirs if ours.strip() == old.strip() else ours for old, ours, theirs in zip(*cells))


def with_both_successors(text: str) -> str:
    """A record that each branch superseded, naming both successors. Any other conflict stays, as it needs a person."""

    def joined(conflict: re.Match[str]) -> str:
        ours, theirs = _sides(conflict)
        if len(ours) != len(theirs) or not all(map(_differ_in_successors_only, ours, theirs)):
            return conflict[0]
        return "".join(f"{line}\n" for line in map(_with_both_links, ours, theirs))

    return _conflict_in(text).sub(joined, text)


def _sides(conflict: re.Match[str]) -> tuple[list[str], list[str]]:
    return conflict["ours"].split("\n")[:-1], conflict["theirs"].split("\n")[:-1]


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
