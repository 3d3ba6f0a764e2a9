"""When a decision's `Revisit` comes due. Only a person can judge a condition in words."""

from __future__ import annotations

import re

from parley.formats import dates

BETWEEN_CLAUSES = r"(?i)[;(]|,(?! ?\d{4}\b)|\bor\b"
CONDITION = r"(?i)\W*(when|whenever|if|once|unless|should|as soon as)\b"
YEAR = r"\b((?:19|20)\d\d)\b"


def day(revisit: str) -> str:
    """As YYYY-MM-DD, or nothing. A month or a quarter is due on its first day."""
    for clause in re.split(BETWEEN_CLAUSES, revisit):
        # A date inside a condition, as in "when the contract of 2025-03-01 ends", is not the day meant.
        if not re.match(CONDITION, clause) and (found := dates.iso(clause) or _start_of_period(clause)):
            return found
    return ""


def _start_of_period(text: str) -> str:
    year = re.search(YEAR, text)
    if not year or dates.around(text)[1] is not None:
        return ""
    if quarter := re.search(r"(?i)\bQ([1-4])\b", text):
        return f"{year[1]}-{int(quarter[1]) * 3 - 2:02}-01"
    if month := re.search(rf"{YEAR} ?[-/年] ?(\d\d?)(?![\d-])", text):
        return dates.iso(f"{month[1]}-{month[2]}-1")
    month = re.search(rf"([^\W\d]+)\.?,? {YEAR}", text)
    return dates.iso(f"1 {month[1]} {month[2]}") if month else ""
