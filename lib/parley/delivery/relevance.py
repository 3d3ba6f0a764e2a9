"""Which decisions bear on a request. Nobody asked, so it takes one telling word or several common ones."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from parley.decisions import words
from parley.decisions.entries import LoggedDecision
from parley.delivery import subjects
from parley.delivery.store import Store

# A word's credit by where the decision has it, and a subject's by where the decision names it.
WORD_CREDITS = {"body": 0.33, "gist": 0.7, "names": 1.0, "title": 1.0}
SUBJECT_CREDITS = {"touches": 0.55, "about": 0.9}
COMMON_WORD = 0.4  # The share of its credit that a word such as "file" keeps.
BESIDE_UPKEEP = 0.6  # The share that "invoice" keeps in "fix the typo on the invoice".
ENOUGH = 0.68
SMALL_LOG = 30
NEAR_BEST = 0.4  # A decision must score this share of the best one.
SHORT_REQUEST = 10  # Words. A longer request meets more decisions by chance, so it needs more.
MOST_WORDS = 40
MOST_HOLDERS = 400  # A word that more decisions have is worth too little to look up.
MOST_FOUND = 20
LONGEST_NAME = 60
LONGEST_BODY = 6000

# Phrases that mean one word of the subjects' table.
PHRASES = {
    r"\b(log(ged|ging|s)?|sign(ed|ing|s)?) ?(in|out|on)\b": "login",
    r"\b(every|each) (night|morning|hour|day|week|month|\d+ (minutes|hours))\b": "periodic",
    r"\bend.to.end\b": "e2e",
    r"\brate.limit": "ratelimit ",
    r"\btime zone": "timezone",
    r"\bprimary key": "id ",
    r"\bsecurity group": "firewall security group",
    r"\bapi key": "apikey",
    r"\b(new|create an?|add an?) (\w+ )?table\b(?! of)": "table schema database id",
    r"\b(drop|rename|remove|add)\b.{0,40}\bfield\b.{0,30}\b(model|table)\b": r"\g<0> schema",
}


def _words(text: str) -> list[str]:
    text = subjects.with_parts(text).lower()
    for phrase, meaning in PHRASES.items():
        text = re.sub(phrase, meaning, text)
    return words.split(text)


def columns(decision: LoggedDecision, text: str) -> list[str]:
    """What the store's `words` table holds for a decision."""
    from parley.decisions import prose

    options = [prose.option_name(option)[:LONGEST_NAME] for option in decision.rejected]
    title = subjects.with_parts(decision.headline)
    names = " ".join([*options, *decision.forbids])
    gist = " ".join([decision.choice, decision.question, *decision.applies_to])
    about = subjects.named_in(_words(f"{title} {names}"))
    hinted = {subject for word in _words(title) for subject in subjects.of(word)}
    in_gist = subjects.named_in(_words(gist))
    about |= hinted & in_gist
    touches = hinted | in_gist
    names = " ".join([names, *decision.keywords])  # They range widely, so they do not say what it is about.
    return [*map(words.indexed, (title, names, gist, text[:LONGEST_BODY])), " ".join(about), " ".join(touches)]


def _telling_words(request: str) -> list[str]:
    def tells(word: str) -> bool:
        is_empty = word in words.FILLER or word in words.VAGUE or subjects.is_chatter(word)
        return len(word) > 1 and not word.isdigit() and not is_empty

    if not request.isascii():
        request = re.sub(words.CHINESE_FILLER, " ", request)
    found = list(filter(tells, _words(request)))
    return list({subjects.stem(word): word for word in found}.values())[:MOST_WORDS]


def _rarity(store: Store, holders: int) -> float:
    """1 for what a single decision has. In a small log, a second or third holder takes little away."""
    size = store.size + 30
    return math.log(size / (holders + 0.5)) / math.log(size / 1.5)


def _enough(store: Store) -> float:
    """Any word is in some title of a large log. A word that only one title has is always enough."""
    doublings = math.log2(max(1, store.size / SMALL_LOG))
    return min(ENOUGH + 0.07 * doublings, 0.88)


def _credits(store: Store, term: str, by_column: dict[str, float], share: float) -> Iterator[tuple[int, float]]:
    """A word that is in many bodies and one title still singles that decision out, though less."""
    names = list(by_column)
    anywhere = 0
    for at, column in enumerate(names):
        holders = store.matching(f'{{{" ".join(names[at:])}}} : "{term}"', MOST_HOLDERS)
        anywhere = anywhere or len(holders) or MOST_HOLDERS
        rarity = 0.75 * _rarity(store, len(holders) or 1) + 0.25 * _rarity(store, min(anywhere, store.size))
        if column in ("title", "names") and subjects.named_in([term]) and share == 1:
            rarity = max(
                rarity, _enough(store)
            )  # However many decisions are about Kafka, they bear on a request about it.
        credit = by_column[column] * share * rarity
        yield from ((number, credit) for number in holders)


def bearing_on(store: Store, request: str) -> list[int]:
    """The numbers of the cards, best first."""
    asked = _telling_words(request)
    is_upkeep = any(map(subjects.is_upkeep, words.split(request)))
    scores: dict[int, float] = {}
    for word in asked:
        share = COMMON_WORD if subjects.is_common(word) else 1
        if is_upkeep and not subjects.is_upkeep(word):
            share *= BESIDE_UPKEEP
        found = list(_credits(store, word, WORD_CREDITS, share))
        for subject in subjects.of(word):
            found += _credits(store, subject, SUBJECT_CREDITS, share)
        best: dict[int, float] = {}
        for number, credit in found:
            best[number] = max(credit, best.get(number, 0))
        for number, credit in best.items():
            scores[number] = scores.get(number, 0) + credit

    enough = _enough(store) * math.sqrt(max(1, len(asked) / SHORT_REQUEST))
    least = max(enough, NEAR_BEST * max(scores.values(), default=0))
    bearing = [number for number, score in scores.items() if score >= least]
    return sorted(bearing, key=lambda number: (-scores[number], -number))[:MOST_FOUND]
