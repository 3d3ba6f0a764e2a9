"""What the name of a file or folder says about the records in it."""

from __future__ import annotations

import posixpath
import re
from functools import cache

from parley.formats import vocabulary

DECISION_WORD = r"d[eé]cisi[oó]n|decis(?:ão|ao|ões|oes)|entscheid|决策|决定|決定|決策|設計判断"
ADR_WORD = r"(?<![a-z])m?adrs?(?![a-z])"
ABOUT_DECISIONS = re.compile(f"{ADR_WORD}|{DECISION_WORD}", re.I)
ABOUT_PROPOSALS = re.compile(r"(?<![a-z])(rf[cd]s?|proposals?|designs|enhancements|[bcdfjkmnp]eps?)(?![a-z])", re.I)

# Names of files, without the suffix.
ADR_NAME = re.compile(rf"{ADR_WORD}[-_ .]?\d|\d[-_ ]adr[-_ ]|^adrx?[-_ ]", re.I)
NUMBERED_NAME = re.compile(r"(?:[a-z]{1,12}[-_ .]{0,2}){0,2}\d+(?![a-z\d])", re.I)
INDEX_NAME = re.compile(
    r"(\d*[-_])?(readme|index|[ií]ndice|toc|summary|contents|目录|目次)([-_.][a-z]{2}([-_]\w+)?)?", re.I
)
TEMPLATE_WORD = r"(template|plantilla|vorlage|mod[eè]le|modelo|gabarit|模板|テンプレート)"
LANGUAGE_CODE = r"[-_.](en|zh|ja|de|fr|es|pt)([-_][a-z][a-z])?"
TEMPLATE_NAME = re.compile(
    rf"([a-z]+-adr)?([\W0_xn]|9{{3}}9?|m?adr|rfc|decision|record|nygard)*{TEMPLATE_WORD}"
    rf"([\W\d_]|m?adr|bare|minimal|short|long|full|v(?=\d))*({LANGUAGE_CODE})?"
    rf"|\D*0+\W.*{TEMPLATE_WORD}"
    r"|(adr[-_]?)?(yyyy.*|(xxx|nnn)[xn]?[-_].*)",
    re.I,
)
LOG_NAME = re.compile(
    r"((architectur\w+|design|tech\w*|key|project)[-_ ]?)?"
    rf"(adrs?|(?:{DECISION_WORD})[a-z]{{0,5}})([-_ ]?(log|records?))?",
    re.I,
)
DIGEST_NAME = "decision-digest"  # What write-digest makes only repeats the records.
INSTRUCTIONS = re.compile(
    r"agents|claude|gemini|skill|contributing|changelog|glossary|decision[-_]making"
    r"|((adrs?|decisions?)[-_])?(process|guide|guidelines)|(how[-_](to|we)|writing)[-_].*(adr|decision|record)s?",
    re.I,
)
NOTES_FOLDER = re.compile(
    r"(meeting|minute|standup|retro(spective)?|post-?mortem|incident|runbook|interview|ticket|lesson|tutorial)s?"
    r"([-_]notes)?",
    re.I,
)


@cache
def names_records(name: str) -> bool:
    return bool(ABOUT_DECISIONS.search(name))


def is_named_as_record(path: str) -> bool:
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return bool(NUMBERED_NAME.match(stem)) or names_records(stem)


def is_template_or_index(name: str) -> bool:
    stem = posixpath.splitext(name)[0]
    return bool(TEMPLATE_NAME.fullmatch(stem) or INDEX_NAME.fullmatch(stem))


@cache
def is_telling(name: str) -> bool:
    return names_records(name) or bool(ABOUT_PROPOSALS.search(name)) or is_status_folder(name)


@cache
def is_status_folder(name: str) -> bool:
    return bool(vocabulary.lone_status(name))
