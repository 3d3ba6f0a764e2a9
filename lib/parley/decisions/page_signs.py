"""The signs of a decision record that a page's text shows."""

from __future__ import annotations

import enum
import re
from collections import Counter
from functools import cache

from parley.decisions.record_names import ABOUT_DECISIONS, DECISION_WORD, is_telling
from parley.formats import vocabulary

DECISION_STEMS = ("decis", "décis", "entscheid", "beschluss", "adr-", "adr ", "决", "決")
CODE_OR_COMMENT = re.compile(r"^[ \t]*(```|~~~(?!~*$)).*?^[ \t]*\1|<!--.*?(?:-->|\Z)", re.M | re.S)
HEADING = re.compile(r"^(?:[#=]{1,6}[ \t]+(.{1,200})|(\S.{0,200})\n[-=~^*#+\"]{3,}[ \t]*$)", re.M)
LABEL = re.compile(r"^[-*+>|:_ \t]{0,8}([^\n:：|]{2,40}?)(?:[*_ \t]{0,40}[:：|]|\*\*[ \t]*$|\.\*\*)", re.M)
COULD_BE_A_LABEL = re.compile(r"[#=|]|\*\*|.{0,50}[:：|]|.{0,80}[^.,]$")
FIELD_WITH_VALUE = re.compile(r"^[-*#>_ \t]{0,8}(\w[\w ]{1,20})[*_]{0,2}(?:[:：][*_]{0,2}|\n)(?=\s{0,4}(.*))", re.M)
DATE_GAP = re.compile(r"[*_ ]*\{|\W*(yyyy|aaaa|jjjj|dd\W)", re.I)
ADR_TITLE = re.compile(
    r"\W{0,4}(\w+-)?(m?adr[-_ #]{0,2}\d|adr\s?[:：]|(architectur\w+ )?decision record\s?[:：\d#])", re.I
)
LOG_ENTRY = re.compile(
    rf"(\[\w+\])?\W{{0,4}}((m?adr|ad|dec|dr|d|(?:{DECISION_WORD})\w*)[-_ #]{{0,2}}\d|decision\s?[:：])", re.I
)
DATED_OR_NUMBERED = re.compile(r"\W{0,4}\d|.*\d{4}-\d\d-\d\d")
PLACEHOLDER = re.compile(
    r"(?i)[\[{<][^\]}>]*\b(title|titel|t[ií]tulo|titre)\b[^\]}>]*[\]}>](?!\()|\badr[- ]?[xn]{3,}|\{\{"
    r"|^(adr)?[\W\d]*(short )?title\W*$"
)
Y_STATEMENT = re.compile(r"(?i)in the context of[^.]{1,400}facing[^.]{1,400}we\W+decided")
EXPORT_MARK = re.compile(r"\n<!-- parley-source: \S+ [0-9a-f]+ -->")
LIST_LINE = re.compile(r"[-*+] (?!\[)|\d+[.)] (?!\[)|  +\S")  # An item that opens with a link is an index's.
TABLE_HEAD = re.compile(r"^(.{3,300})\n[-: ]*\|[-|: ]{3,}$", re.M)


class Sign(enum.IntFlag):
    """What a document's text shows."""

    STATUS = enum.auto()
    CHOICE = enum.auto()  # A heading or label such as "Decision".
    CHOICE_HEADING = enum.auto()  # A heading, and in the singular.
    CONTEXT = enum.auto()
    WEIGHING = enum.auto()  # Options, reasons or consequences.
    ADR_TITLE = enum.auto()
    TITLE_ABOUT_DECISIONS = enum.auto()
    SEVERAL_CHOICES = enum.auto()
    LOG_ENTRIES = enum.auto()  # Several headings such as "ADR-1" or "D-002".
    DATED_ENTRIES = enum.auto()
    LOG_TABLE = enum.auto()
    MOSTLY_A_LIST = enum.auto()
    PLACEHOLDER = enum.auto()  # Its title or status is still to be filled in.
    DATE_GAP = enum.auto()  # So is its date, as in a template but also in a real draft.
    EXPORTED = enum.auto()  # Written by export-adr.


NO_SIGN = Sign(0)


def signs(path: str, text: str) -> Sign:
    if EXPORT_MARK.search(text):
        return Sign.EXPORTED
    if not _is_worth_reading(path, text):
        return NO_SIGN
    found = NO_SIGN
    text = CODE_OR_COMMENT.sub("", text)
    body = re.sub(r"\A\s*---\n.*?\n---\n", "", text, flags=re.S)
    headings = [marked or underlined for marked, underlined in HEADING.findall(body)]
    own_title = re.search(r"(?m)^title:\W*(.*)", text[: len(text) - len(body)])
    title = own_title[1] if own_title else next(iter(headings), "")
    heading_parts = Counter(map(_part, headings))
    parts = heading_parts + Counter(map(_part, LABEL.findall(text)))
    values = {_part(label): value for label, value in reversed(FIELD_WITH_VALUE.findall(text[:3000]))}
    tests = {
        Sign.STATUS: parts["status"],
        Sign.CHOICE: parts["choice"] or parts["choices"] or Y_STATEMENT.search(text),
        Sign.CHOICE_HEADING: heading_parts["choice"],
        Sign.CONTEXT: parts["context"],
        Sign.WEIGHING: parts["weighing"],
        Sign.ADR_TITLE: ADR_TITLE.match(title),
        Sign.TITLE_ABOUT_DECISIONS: ABOUT_DECISIONS.search(title),
        Sign.SEVERAL_CHOICES: parts["choice"] > 1,
        Sign.LOG_ENTRIES: sum(bool(LOG_ENTRY.match(each)) and "](" not in each for each in headings) > 1,
        Sign.DATED_ENTRIES: any(map(DATED_OR_NUMBERED.match, headings[1:])),
        Sign.LOG_TABLE: "|" in text and any(map(_heads_a_log, TABLE_HEAD.findall(text))),
        Sign.MOSTLY_A_LIST: _is_mostly_a_list(body),
        Sign.PLACEHOLDER: PLACEHOLDER.search(title) or _lists_statuses(values.get("status", "")),
        Sign.DATE_GAP: DATE_GAP.match(values.get("date", "")),
    }
    for sign, shown in tests.items():
        if shown:
            found |= sign
    return found


def _is_worth_reading(path: str, text: str) -> bool:
    """A quick test that most of a manual's pages fail: they speak of decisions in sentences, if at all."""
    if any(map(is_telling, path.split("/"))):
        return True
    lower = text.lower()
    stems = [stem for stem in DECISION_STEMS if stem in lower]
    lines = (line for stem in stems for line in lower.split("\n") if stem in line)
    return any(map(COULD_BE_A_LABEL.match, lines)) or "in the context of" in lower


def _lists_statuses(value: str) -> bool:
    """Whether a status is still the list to choose from, with none picked out in bold."""
    options = re.split(r"[|/,()]", value.strip("*_ "))
    known = vocabulary.meanings("status")
    return sum(vocabulary.fold(option) in known for option in options) > 2 and "**" not in value


def _is_mostly_a_list(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    listed = sum(bool(LIST_LINE.match(line)) for line in lines)
    return listed > 1 and listed >= 0.66 * len(lines)


def _heads_a_log(row: str) -> bool:
    """A table with decisions and their reasons, statuses or dates. The parser passes over rows that link to records."""
    columns = set(map(_part, row.split("|")))
    return "choice" in columns and not columns.isdisjoint(("weighing", "status", "date"))


@cache
def _part(label: str) -> str:
    """Which part of a record a heading or label opens, if any."""
    section = vocabulary.section(label)
    if section == "choice":
        return "choices" if vocabulary.bare(label).endswith(("s", "ungen")) else "choice"
    if section in ("options", "reasons", "rejected", "consequences"):
        return "weighing"
    if section:
        return section
    # As in "Decision: Use TLS" and "Status: accepted", where the heading holds the value too.
    name, *value = re.split("[:：]", label, maxsplit=1)
    return _part(name) if value else vocabulary.field(label)
