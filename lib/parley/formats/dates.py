"""Dates as people write them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from parley.formats import vocabulary, word_tables

YEAR_FIRST = r"(?<!\d)((?:19|20)\d\d)(?: ?[-/.年–‑] ?(\d\d?) ?[-/.月–‑] ?(\d\d?)|(\d\d)(\d\d))(?!\d)日?"
YEAR_LAST = r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?((?:19|20)\d\d|\d\d)(?!\d|\.\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º|o)?\.?"
_MONTH = r"(?P<month>[^\W\d_]{3,10})\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
NAMED_MONTH = (
    rf"{_DAY}[ /-](?:of |de )?{_MONTH},?[ /-](?:del? )?{_YEAR}",
    rf"\b{_MONTH}[ -]{_DAY},?[ -]{_YEAR}",
    rf"{_YEAR},?[ /-]{_MONTH}[ /-]{_DAY}(?!\d)",
)


def iso(text: str, day_first: bool = False) -> str:
    """The first date as YYYY-MM-DD, or nothing. 01/02/2026 could be either month, so it needs `day_first`."""
    for _, _, year, month, day in sorted(_candidates(unicodedata.normalize("NFKC", text[:2000]), day_first)):
        with suppress(ValueError):
            return date(year, month, day).isoformat()
    return ""


def around(text: str) -> tuple[str, str | None]:
    """The text before its first date and after it; all of it and None if it has no date."""
    first = min(_candidates(text, day_first=True), default=None)
    return (text[: first[0]], text[first[1] :]) if first else (text, None)


def masked(text: str, mark: str) -> str:
    """The text with a mark in place of each date."""
    done, pieces = 0, []
    for start, end, *_ in sorted(_candidates(text, day_first=True)):
        if start >= done:
            pieces += [text[done:start], mark]
            done = end
    return "".join([*pieces, text[done:]])


def _candidates(text: str, day_first: bool) -> Iterator[tuple[int, int, int, int, int]]:
    """Start, end, year, month and day."""
    if not re.search(r"\d\d", text):
        return
    for found in re.finditer(YEAR_FIRST, text):
        year, month, day = (int(part) for part in found.groups() if part)
        yield found.start(), found.end(), year, month, day
    for found in re.finditer(YEAR_LAST, text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if len(found[4]) == 2:
            if not (day_first or found[2] == "/"):
                continue  # A version number, or a date that has its year first.
            year += 2000
        if day_first or found[2] == "." or first > 12 or first == second:
            yield found.start(), found.end(), year, second, first
        elif second > 12:
            yield found.start(), found.end(), year, first, second
    for layout in NAMED_MONTH:
        for found in re.finditer(layout, text):
            if month := _month(found["month"]):
                yield found.start(), found.end(), int(found["year"]), month, int(found["day"])


def _month(word: str) -> int:
    """The number of a month's name or abbreviation; 0 for any other word."""
    opening = vocabulary.fold(word)
    for names in word_tables.MONTHS.values():
        for number, name in enumerate(vocabulary.fold(names).split(), 1):
            if name.startswith(opening):
                return number
    return 0
