"""Ranking: which decisions answer some words, bear on a topic, or concern a file."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from parley.decisions import lineage, scope, words
from parley.decisions.entries import LoggedDecision
from parley.decisions.index import Index, Match

# How much of a word a decision is credited with, by where it has the word.
PROMINENT = 1.0  # In the title, the search words, the choice or a rejected option.
IN_BODY = 0.5
IN_PASSING = 0.25  # In the talk around the decision, or as a word that only looks alike.
FIRM = 0.499  # A match is weak below half of the full credit. Rounding must not tip an exact half.

SHORTEST_START = 5  # From this length a word stands for the longer ones that start with it.
SHORTEST_START_IN_RECALL = 6
RANKED_AT_ONCE = 1000  # BM25 is slow, so in a huge log those with most of the words are ranked first.
NEAR_BEST = 0.5  # A recalled decision must score this share of the best one.


class Spellings(NamedTuple):
    """One word of a question, as queries for SQLite."""

    same: str  # The word, and those that almost surely mean it.
    alike: str  # Words that may mean it. Empty if there is none.
    ranked: str  # Covers both in few phrases, since BM25 counts each phrase as a word of its own.


class Found(NamedTuple):
    match: Match
    weak: bool


def _any_of(queries: Iterable[str]) -> str:
    return " OR ".join(queries)


def _spellings(index: Index, word: str, shortest_start: int = SHORTEST_START) -> Spellings:
    """So that postgres and PostgreSQL find each other.

    SQLite would stem a prefix before using it, and let redis find redirect. So the longer words are looked up.
    """
    exact = f'"{word}"'
    if len(word) < 3 or not word.isalpha():
        return Spellings(exact, "", exact)
    is_in_log = index.has(exact)
    longer = []
    if len(word) > 3 or not is_in_log:
        longer = [f'"{stem}"*' for stem in index.longer_stems(word)]
    shorter = []
    if len(word) - 2 >= shortest_start and index.has(f'"{word[:-2]}"'):
        without_ending = f'"{word[:-2]}"'
        if not is_in_log or index.has(f"{without_ending} NOT {exact}"):
            shorter = [without_ending]

    same, alike = [exact], []
    if len(word) >= shortest_start:
        same += longer
    else:
        alike += longer
    if is_in_log:
        alike += shorter
    else:
        same += shorter
    ranked = [f"{exact}*" if longer else exact, *shorter]
    if len(word) > 6 and not (is_in_log or longer or shorter):
        opening = f'"{word[: max(6, len(word) - 3)]}"*'  # Its ending may be mistyped, or not English.
        alike.append(opening)
        ranked.append(opening)
    return Spellings(_any_of(same), _any_of(alike), _any_of(ranked))


def _credits(index: Index, word: Spellings) -> dict[int, float]:
    """For each decision that has the word, the credit for the best place in which it has it."""
    places = [
        (word.alike, IN_PASSING),
        (word.same, IN_PASSING),
        (f"body : ({word.same})", IN_BODY),
        (f"{{title options gist}} : ({word.same})", PROMINENT),
    ]
    credits: dict[int, float] = {}
    for query, credit in places:
        if query:
            credits.update(dict.fromkeys(index.matching(query), credit))
    return credits


def _coverage(log_size: int, credits_by_word: list[dict[int, float]]) -> dict[int, float]:
    """How much of the question each decision holds, from 0 to 1. A rarer word counts for more."""
    rarities = [math.log(1 + (log_size + 1) / (len(credits) + 0.5)) for credits in credits_by_word]
    coverage: dict[int, float] = {}
    for credits, rarity in zip(credits_by_word, rarities):
        share = rarity / sum(rarities)
        for number, credit in credits.items():
            coverage[number] = coverage.get(number, 0) + credit * share
    return coverage


def _records_first(index: Index, ranking: list[tuple[int, float]]) -> Iterator[Match]:
    """BM25 favours short texts, and would put an outline's one line above the record that explains it."""
    outline_lines = index.outline_lines()
    yield from index.matches(row for row in ranking if row[0] not in outline_lines)
    yield from index.matches(row for row in ranking if row[0] in outline_lines)


def by_words(index: Index, question: str) -> Iterator[Found]:
    asked = [_spellings(index, word) for word in words.terms(question)]
    coverage = _coverage(index.size(), [_credits(index, word) for word in asked])
    query = _any_of(word.ranked for word in asked)
    for batch in _batches(coverage):
        firm = {number for number in batch if coverage[number] >= FIRM}
        for match in _in_order(index, index.ranking(query, among=batch), firm):
            yield Found(match, weak=match.number not in firm)


def _batches(coverage: dict[int, float]) -> Iterator[list[int]]:
    """The decisions with most of the question first. Equals stay together."""
    batch: list[int] = []
    for _, equals in groupby(sorted(coverage, key=coverage.__getitem__, reverse=True), key=coverage.__getitem__):
        batch += equals
        if len(batch) >= RANKED_AT_ONCE:
            yield batch
            batch = []
    yield batch


def _in_order(index: Index, ranking: list[tuple[int, float]], firm: set[int]) -> Iterator[Match]:
    """Records down to the last firm one, then firm outline lines, then the other weak matches.

    A weak match that BM25 puts above a firm one stays there, since it is often the right record in other words.
    """
    outline_lines = index.outline_lines()
    firm_records = firm - outline_lines
    last_firm_score = next((score for number, score in reversed(ranking) if number in firm_records), -math.inf)
    leading, trailing = [], []
    for number, score in ranking:
        beats_a_firm_record = score < last_firm_score and number not in outline_lines  # Lower scores are better.
        if number in firm or beats_a_firm_record:
            leading.append((number, score))
        else:
            trailing.append((number, score))
    yield from _records_first(index, leading)
    yield from _records_first(index, trailing)


def bearing_on(index: Index, topic: str) -> Iterator[Match]:
    """Stricter than a search, since nobody asked: it takes two signs.

    A word of the topic in a prominent place is one sign. It is two in the title, or if it is a telling word that
    names an option. In the prose of a choice, a telling word is two only if the record has half of the topic's words.
    """
    asked = [_spellings(index, word, SHORTEST_START_IN_RECALL) for word in words.subjects(topic)]
    log_size = index.size()
    words_held: Counter[int] = Counter()
    for word in asked:
        words_held.update(index.matching(word.same))
    enough_words = min(len(asked), max(2, len(asked) / 2))

    signs: Counter[int] = Counter()
    credits_by_word = []
    for word in asked:
        in_title = index.matching(f"title : ({word.same})")
        prominent = index.matching(f"{{title options gist}} : ({word.same})")
        signs.update(prominent)
        signs.update(in_title)
        is_rare = len(prominent) <= max(3, log_size / 20)
        is_telling = len(asked) <= 2 or (is_rare and len(asked) <= 6)
        if is_telling:
            signs.update(index.matching(f"options : ({word.same})"))
            signs.update(number for number in prominent if words_held[number] >= enough_words)
        credits_by_word.append({**dict.fromkeys(prominent, IN_BODY), **dict.fromkeys(in_title, PROMINENT)})

    coverage = _coverage(log_size, credits_by_word)
    bearing = [number for number, count in signs.items() if count >= 2]
    least = NEAR_BEST * max((coverage[number] for number in bearing), default=0)
    near_best = {number: coverage[number] for number in bearing if coverage[number] >= least}
    query = _any_of(word.ranked for word in asked)
    for batch in _batches(near_best):
        yield from _records_first(index, index.ranking(query, among=batch))


def about_file(index: Index, path: str, is_folder: bool) -> list[Match]:
    """Those whose declared scope covers it, those that name it, then those that name a folder above it."""
    scoped = index.scoped_near(path, is_folder)
    governing = scope.governing(scoped, path)
    if is_folder:
        governing += [entry for entry in scoped if scope.reaches_into(entry, path)]
    declared = [entry for entry in governing if entry.applies_to]
    found: dict[str, Match] = {}
    for match in (*map(_as_match, declared), *naming(index, path), *map(_as_match, governing)):
        found.setdefault(match.key, match)
    return list(found.values())


def _as_match(entry: LoggedDecision) -> Match:
    return Match(0, entry.key, entry.status, entry.source)


def naming(index: Index, path: str) -> list[Match]:
    """Those that name this file or folder, in full first, then by the end of its path."""
    name = path.rpartition("/")[2]
    query = " AND ".join(f'"{word}"' for word in words.split(name))
    if not query:
        return []
    folders = r"(?:[\w.-]{1,99}[/\\]){0,20}"
    mention = re.compile(rf"(?<![\w.-])({folders}{re.escape(name)})(?![\w-]|\.\w)", re.ASCII | re.IGNORECASE)
    wanted = _rooted(path)
    in_full, in_part = [], []
    for match in _records_first(index, index.ranking(query)):
        mentioned = [_rooted(each) for each in mention.findall(index.text(match.number))]
        if any(each.endswith(wanted) for each in mentioned):
            in_full.append(match)
        elif any(wanted.endswith(each) for each in mentioned):
            in_part.append(match)
    return in_full + in_part


def _rooted(path: str) -> str:
    """With one slash in front, so that comparing the ends of two paths compares whole names."""
    path = path.lower().replace("\\", "/")
    return "/" + re.sub(r"^(\.\.?/)+", "", path)


def with_successors(index: Index, key: str, seen: set[str], fold_copies: bool = True) -> Iterator[LoggedDecision]:
    """A decision behind whatever replaced it, less those already seen. An exported ADR stands for its original."""
    if fold_copies:
        key = index.entry(key).exported_from or key
    for reached in lineage.after_those_it_reaches(key, lambda each: index.entry(each).superseded_by, seen):
        yield index.entry(reached)
