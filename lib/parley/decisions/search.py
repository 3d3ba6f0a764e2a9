"""Ranking: which decisions answer some words, bear on a topic, or name a file."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from parley.decisions import lineage, words
from parley.decisions.entries import LoggedDecision
from parley.decisions.index import Index, Match

IN_TITLE, IN_GIST, IN_BODY, AROUND = 4, 3, 2, 0.5  # So two words in the body count for as much as one in the title.
NEAR_BEST = 0.5  # A recalled decision must score this share of the best one.
BATCH = 200


def _phrase(index: Index, term: str, shortest: int) -> str:
    """The term for SQLite. One that is found nowhere may match by its start, as postgresql does postgres."""
    exact = f'"{term}"'
    return exact if len(term) < shortest or index.has(exact) else f'"{term[: max(6, len(term) - 3)]}"*'


def _weights(index: Index, phrase: str) -> dict[int, float]:
    """For each decision that has the word, the weight of the best place in which it has it."""
    weights: dict[int, float] = {}
    for column, weight in (("around", AROUND), ("body", IN_BODY), ("gist", IN_GIST), ("title", IN_TITLE)):
        weights.update(dict.fromkeys(index.matching(f"{column} : {phrase}"), weight))
    return weights


def _scores(index: Index, by_word: list[dict[int, float]]) -> dict[int, float]:
    """Rare words count for more."""
    scores: dict[int, float] = {}
    for weights in filter(None, by_word):
        rarity = math.log(1 + index.size() / len(weights))
        for number, weight in weights.items():
            scores[number] = scores.get(number, 0) + weight * rarity
    return scores


def _best_first(index: Index, phrases: list[str], scores: dict[int, float]) -> Iterator[Match]:
    """BM25 settles ties. It is slow and few results are read, so it is asked a batch at a time."""
    ties = [list(tied) for _, tied in groupby(sorted(scores, key=scores.__getitem__, reverse=True), scores.get)]
    batch: list[int] = []
    for tied in ties:
        batch += tied
        if len(batch) >= BATCH or tied is ties[-1]:
            yield from sorted(index.by_relevance(" OR ".join(phrases), batch), key=lambda each: -scores[each.number])
            batch = []


def by_words(index: Index, query: str) -> Iterator[Match]:
    phrases = [_phrase(index, term, shortest=3) for term in words.terms(query)]
    return _best_first(index, phrases, _scores(index, [_weights(index, phrase) for phrase in phrases]))


def bearing_on(index: Index, topic: str) -> Iterator[Match]:
    """Stricter than a search, since nobody asked: it takes a word in the title, two in the gist, or a telling one."""
    phrases = [_phrase(index, term, shortest=8) for term in words.subjects(topic)]
    by_word = [_weights(index, phrase) for phrase in phrases]
    signs: Counter[int] = Counter()
    for weights in by_word:
        prominent = [number for number, weight in weights.items() if weight >= IN_GIST]
        rare = len(prominent) <= max(3, index.size() / 20)
        telling = len(phrases) <= 2 or (rare and len(phrases) <= 6)
        signs.update(prominent)
        signs.update(number for number in prominent if telling or weights[number] == IN_TITLE)
    scores = {number: score for number, score in _scores(index, by_word).items() if signs[number] >= 2}
    least = NEAR_BEST * max(scores.values(), default=0)
    return _best_first(index, phrases, {number: score for number, score in scores.items() if score >= least})


def naming(index: Index, path: str) -> list[Match]:
    """Those that name this file or folder, in full first, then by the end of its path."""
    name = path.rpartition("/")[2]
    mention = re.compile(
        rf"(?<![\w.-])((?:[\w.-]{{1,99}}[/\\]){{0,20}}{re.escape(name)})(?![\w-]|\.\w)", re.ASCII | re.IGNORECASE
    )
    query = " AND ".join(f'"{term}"' for term in words.split(name))
    in_full, in_part = [], []
    for match in index.by_relevance(query, index.matching(query)) if query else ():
        text, wanted = index.text(match.number).lower(), f"/{path.lower()}"
        named = ["/" + re.sub(r"^(\.\.?/)+", "", each.replace("\\", "/")) for each in mention.findall(text)]
        if any(each.endswith(wanted) for each in named):
            in_full.append(match)
        elif any(wanted.endswith(each) for each in named):
            in_part.append(match)
    return in_full + in_part


def successors_first(index: Index, keys: Iterable[str], fold_copies: bool = True) -> Iterator[LoggedDecision]:
    """The entries, each behind whatever replaced it, found or not. An exported ADR stands for its original."""
    seen: set[str] = set()
    for key in keys:
        start = (fold_copies and index.entry(key).exported_from) or key
        yield from map(
            index.entry, lineage.after_those_it_reaches(start, lambda at: index.entry(at).superseded_by, seen)
        )
