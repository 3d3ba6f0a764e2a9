"""Numbers taken twice. Two branches each take the next one, and git merges their files without a word."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from parley import Refusal, files, markdown, places
from parley.decisions import lineage, renaming
from parley.decisions.entries import Reading
from parley.formats import adr, decision, markup, outline

Series = tuple[str, int]  # Where a number must be unique, and the number.


class Numbered(NamedTuple):
    path: str
    line: int
    date: str
    source: str
    has_own_file: bool

    @property
    def can_be_renamed(self) -> bool:
        """A spec's number is also in its epics' names, and a number inside a file is for its writer to change."""
        has_number_in_name = adr.NAME.match(posixpath.basename(self.path)) or self.source == "discuss"
        return self.has_own_file and self.source != "spec" and bool(has_number_in_name)


class Renumbering(NamedTuple):
    old: str
    new: str
    old_number: int
    new_number: int


def holders(readings: Sequence[Reading]) -> dict[Series, list[Numbered]]:
    """Every number in use, with the records that have it."""
    found: dict[Series, list[Numbered]] = defaultdict(list)
    for reading in readings:
        folder, name = posixpath.split(reading.path)
        number = re.match(r"(\d{1,6})-(?!\d\d-)", name)
        if reading.source in ("consult", "spec") and number and int(number[1]):
            found[folder, int(number[1])].append(Numbered(reading.path, 1, reading.date, reading.source, True))
        for entry in reading.entries:
            # An outline's item numbers are not file numbers, and may repeat.
            if (series := lineage.numbering(entry)) and not entry.only_in_outline:
                found[series].append(
                    Numbered(entry.path, entry.line, entry.date, entry.source, entry.key == entry.path)
                )
    return found


def plan(root: Path, readings: Sequence[Reading]) -> Iterator[Renumbering]:
    """The older record keeps a number, and each other takes the next free one."""
    in_use = holders(readings)
    last: dict[str, int] = defaultdict(int)
    for place, number in in_use:
        last[place] = max(last[place], number)
    for (place, number), rivals in sorted(in_use.items()):
        if len(rivals) > 1:
            _, *younger = sorted(rivals, key=lambda each: (_place_in_outline(root, each.path), each.date, each.path))
            for record in (each for each in younger if each.can_be_renamed):
                last[place] += 1
                folder, name = posixpath.split(record.path)
                new_path = posixpath.join(folder, _with_number(name, number, last[place]))
                yield Renumbering(record.path, new_path, number, last[place])


def _outline_above(root: Path, path: str) -> Path | None:
    found = (root / path).parent.parent / "outline.md"
    return found if found.is_file() and places.contains(root, found) else None


def _place_in_outline(root: Path, path: str) -> float:
    """A merged outline lists one branch's decisions before the other's, which keeps each branch's numbers together."""
    with suppress(Refusal, ValueError):
        if listing := _outline_above(root, path):
            return unquote(files.read_text(listing)).index(f"decisions/{posixpath.basename(path)})")
    return float("inf")


def _with_number(text: str, old: int, new: int) -> str:
    """The first mention of a number, changed and as wide as it was."""
    return re.sub(rf"(?<!\d)0*{old}(?!\d)", lambda found: str(new).zfill(len(found[0])), text, count=1)


def _relabelled(words: str, change: Renumbering) -> str:
    """A title or a link's words, if they open with the record's number, as in D2, ADR-0002 or "2. Use TLS"."""
    opens_with_it = re.match(rf"[\W_]*(?:[A-Za-z]+[-_ ]?#?){{0,2}}0*{change.old_number}(?:[:：.\]*]|\s[-–—]|$)", words)
    is_named = re.match(rf"(?i)[\W_]*(?:ADR|RFC)[-_ ]?#?0*{change.old_number}\b", words)
    return _with_number(words, change.old_number, change.new_number) if opens_with_it or is_named else words


def apply(root: Path, change: Renumbering) -> None:
    """The file's name goes last, so that a run which is cut short leaves the duplicate for the next one."""
    old, new = places.inside(root, change.old), places.inside(root, change.new)

    def relinked(link: re.Match[str]) -> str:
        leads_there = any(posixpath.basename(target) == new.name for target in markdown.links(link[0]))
        return f"[{_relabelled(link[1], change)}]({link[2]})" if leads_there else link[0]

    def save(path: Path, text: str) -> None:
        files.edit(path, markdown.LINK.sub(relinked, text))

    _edit(old, _with_new_title(files.read_text(old), change))
    if listing := _outline_above(root, change.old):
        _edit(listing, _with_new_label(files.read_text(listing), change))
    renaming.rename(root, old, new, save)


def _edit(path: Path, text: str) -> None:
    if text != files.read_text(path):
        files.edit(path, text)


def _with_new_title(text: str, change: Renumbering) -> str:
    lines = text.split("\n")
    headings = markdown.sections(markup.as_markdown(text, change.old))
    if headings:
        lines[headings[0].start] = _relabelled(lines[headings[0].start], change)
    for index, line in enumerate(lines[: headings[0].start if headings else 0]):
        name, colon, value = line.partition(":")
        if name in ("title", "id", "number"):
            lines[index] = name + colon + _relabelled(value, change)
    return "\n".join(lines)


def _with_new_label(text: str, change: Renumbering) -> str:
    """The outline's own label for the document, if another item has it too."""
    lines = text.split("\n")
    confirmed = outline.read(text).having("confirmed")
    numbers = [decision.number(item.label) or 0 for item in confirmed]
    for item, number in zip(confirmed, numbers):
        is_its_item = any(link.endswith(f"decisions/{posixpath.basename(change.old)}") for link in item.links)
        if is_its_item and number and numbers.count(number) > 1:
            free = max(numbers) + 1 if change.new_number in numbers else change.new_number
            lines[item.start] = lines[item.start].replace(item.label, _with_number(item.label, number, free), 1)
    return "\n".join(lines)
