"""The statuses of a decision, and what a record's words mean. Letter case, accents and punctuation do not count."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache

from parley import markdown
from parley.formats.word_tables import FIELDS, GRAMMAR, LONE_STATUSES, SECTIONS, STATUS_WORDS, TERMS

IN_FORCE = ("confirmed", "accepted", "partially superseded")  # Parley's own records say confirmed, ADRs accepted.
STATUSES = (*IN_FORCE, "superseded", "deprecated", "proposed", "deferred", "rejected", "unknown")

_TABLES = {"status": STATUS_WORDS, "field": FIELDS, "section": SECTIONS, "term": TERMS, "grammar": GRAMMAR}


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Words for comparing: no markup, punctuation, letter case or accents."""
    key = markdown.key(text)
    if key.isascii():
        return key
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", key)))


@cache
def meanings(table: str) -> dict[str, tuple[str, str]]:
    """Each folded word of a table (a key of _TABLES), in order, with its meaning and language."""
    found: dict[str, tuple[str, str]] = {}
    for meaning, languages in _TABLES[table].items():
        for language, listed in languages.items():
            for word in listed.split(", "):
                found.setdefault(fold(word), (meaning, language))
    return found


@cache
def words(table: str, meaning: str) -> tuple[str, ...]:
    """Each folded word of a meaning, also one that has another meaning too, as "since" has."""
    languages = _TABLES[table].get(meaning, {})
    return tuple(dict.fromkeys(fold(word) for listed in languages.values() for word in listed.split(", ")))


@lru_cache(maxsize=4096)
def bare(heading: str) -> str:
    """A folded heading or label without its number or its remark in brackets: "2. Decision (old)" is "decision"."""
    name = re.sub(r"^(?:\d+ |[ivx]{1,4} )+", "", fold(re.sub(r"[(（][^()（）]*[)）]|\{#[^{}]*\}", " ", heading[:200])))
    return name or fold(heading[:200])


@lru_cache(maxsize=4096)
def _meaning(table: str, label: str) -> str:
    known = meanings(table)
    names = (bare(label), bare(label.partition("/")[0]))  # A label may be in two languages: "状态 / Status".
    if found := next((known[name][0] for name in names if name in known), ""):
        return found
    # With no slash, as in "状态 Status", both halves must agree.
    halves = {known.get(half.strip(), ("", ""))[0] for half in re.findall("[a-z ]+|[^a-z ]+", names[0])}
    return halves.pop() if len(halves) == 1 else ""


def field(label: str) -> str:
    """The key of FIELDS that a label or heading means, or nothing."""
    return _meaning("field", label)


def section(heading: str) -> str:
    """The key of SECTIONS that a heading or label means, or nothing."""
    return _meaning("section", heading)


def term(label: str) -> str:
    """The key of TERMS that a label or heading means, or nothing."""
    return _meaning("term", label)


def lone_status(name: str) -> str:
    """The status that a word gives with no label, as the folders rejected/ and 2-accepted/ do; or nothing."""
    word, known = bare(name).removeprefix("已"), meanings("status")
    singular = re.sub(r"(draft|[ai]d[ao]|it[ao]|e)s$", r"\1", word)  # Not "propuestas", which names a kind of page.
    meaning, language = known.get(word) or known.get(singular, ("", "en"))
    return meaning if language != "en" or word in LONE_STATUSES.split(", ") else ""
