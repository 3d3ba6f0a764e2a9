"""A status that is not written as "Status: value": after a dash, in HTML, as a badge, or as a mark in a title."""

from __future__ import annotations

import re

from parley import markdown
from parley.formats import dates, statuses, vocabulary, word_tables

WRAPPING = re.compile(r"</?[a-z]{1,8}\b[^<>]{0,200}>|^(?:!!!|:::) ?\w+|^(?:NOTE|WARNING|IMPORTANT):")
LABEL_AND_VALUE = re.compile(
    r"""[-*+>_\s"【\[]{0,12}(?P<label>\w[\w ]{1,30}?)[*_]{0,2}"""
    r"(?:(?P<separator>\s*[:：=–—】]|\s+-\s)|\*\*\s|\s\(|\s{2}|$)(?P<value>.*)"
)
BRACKETED = r"[\[(（【]([^\[\]()（）【】]{2,20})[\])）】]"
IN_TITLE = re.compile(rf"(?:^|(?<=\d )|(?<=\d[:.] ))(?:{BRACKETED}|([A-Z]{{5,12}})(?::| [-–—])\s)|{BRACKETED}$")
BADGE = re.compile(r"/badge/(?i:status)-([^-)]+)")


def is_status_under_other_label(label: str, value: str) -> bool:
    """As "Stand: abgelehnt" is, and "Stand: 2024-01-02" is not."""
    return vocabulary.bare(label) in word_tables.DOUBTFUL_STATUS_LABELS and statuses.is_only_status(value)


def labelled(line: str) -> tuple[str, str] | None:
    """The label and value of a line such as "**Status** - Rejected". The value may be on the next line."""
    text = WRAPPING.sub("  ", line[:400].replace("</td>", ":", 1).replace("</th>", ":", 1)).strip()
    found = LABEL_AND_VALUE.match(text)
    if not found:
        return None
    value = found["value"].strip(' *_:")')
    if vocabulary.field(found["label"]) != "status":
        return (found["label"], value) if is_status_under_other_label(found["label"], value) else None
    is_unknown_word = found["separator"] and len(value.split()) == 1
    if is_unknown_word or statuses.opens_with_status(value) or (not value and line.startswith(":::")):
        return found["label"], value
    return None


def in_title(title: str) -> tuple[str, str]:
    """The status in "[Rejected] Use foil" or "REJECTED: Use foil", and the title without it."""
    for found in IN_TITLE.finditer(title):
        opens_it = len(title[: found.start()].split()) <= 2  # With only a number or a label before it.
        if (opens_it or found[3]) and (status := vocabulary.lone_status(found[1] or found[2] or found[3])):
            return status, " ".join(f"{title[: found.start()]} {title[found.end() :]}".split())
    return "", title


def in_banner(lines: list[str]) -> str:
    """The status in the first lines below a title: a badge, a quote's bold lead, or the word alone with a date."""
    line, below, after = (*lines, "", "")[:3]
    if badge := BADGE.search(line):
        return statuses.read(badge[1].replace("%20", " ")).status
    if lead := re.match(r">[\W_]{0,8}?\*\*([^*:：]{2,20})\*\*(?![:：])", line):
        return vocabulary.lone_status(lead[1])
    if len(line) > 50 or below.strip() or re.search("[:：]", line) or markdown.BULLET.match(line):
        return ""
    heads_a_part = vocabulary.section(line) and after.strip() and not markdown.HEADING.match(after)
    return "" if heads_a_part else vocabulary.lone_status(dates.masked(line, ""))
