"""Which decisions bear on a request. Nobody asked, so it takes more than one common word."""

from __future__ import annotations

import math

from parley.decisions import words
from parley.delivery.store import Store

CREDITS = {"body": 0.3, "gist": 0.7, "names": 1.0, "title": 1.0}
ENOUGH = 0.9


def bearing_on(store: Store, request: str) -> list[int]:
    """The numbers of the cards, best first."""
    scores: dict[int, float] = {}
    for word in words.subjects(request):
        credits: dict[int, float] = {}
        for column, credit in CREDITS.items():
            credits.update(dict.fromkeys(store.matching(f'{column} : "{word}"'), credit))
        rarity = math.log(1 + (store.size + 10) / (len(credits) + 0.5)) / math.log(1 + (store.size + 10) / 1.5)
        for number, credit in credits.items():
            scores[number] = scores.get(number, 0) + credit * rarity
    return sorted((number for number in scores if scores[number] >= ENOUGH), key=lambda number: -scores[number])[:20]
