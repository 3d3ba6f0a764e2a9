"""Counting votes, pairing those who disagree, and hiding who said what."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from parley import markdown
from parley.council.state import Answer, Session

CONFIDENCE = {"high": 2, "medium": 1, "low": 0}


def ballots(session: Session, step: str) -> dict[str, str]:
    return {each.member: each.vote for each in session.heard(step).values() if each.vote}


def tally(session: Session, step: str) -> dict[str, int]:
    return dict(sorted(Counter(ballots(session, step).values()).items()))


def leaders(counts: dict[str, int]) -> list[str]:
    return [option for option, count in counts.items() if count == max(counts.values())]


def winner(counts: dict[str, int]) -> str:
    """The option with the most votes; empty on a tie."""
    return leaders(counts)[0] if len(leaders(counts)) == 1 else ""


def last_words(session: Session) -> list[Answer]:
    """Each member's latest position. One who missed the last round is still heard, though not counted."""
    latest = {each.member: each for step in ("position", "converge") for each in session.heard(step).values()}
    return [each for each in latest.values() if each.vote]


def is_tied(session: Session) -> bool:
    """Members have voted, and nothing is decided."""
    return not session.decision and bool(last_words(session))


def part(answer: Answer, name: str) -> str:
    """A section of an answer; empty if it is missing or only says "None"."""
    found = markdown.section(answer.text, name)
    return found.body.strip() if found and markdown.key(found.body) not in ("none", "n a") else ""


def confidence(answer: Answer) -> int:
    stated = markdown.key(markdown.fields(answer.text).get("confidence", ""))
    return CONFIDENCE.get(stated.partition(" ")[0], CONFIDENCE["medium"])


def changed_by(text: str) -> str:
    """What a member says changed its vote. A bare "nothing" names nothing, nor does the template's own line."""
    given = markdown.fields(text).get("changed by", "")
    empty = markdown.key(given) in ("", "none", "nothing", "n a", "unchanged", "no change")
    return "" if empty or given.startswith("what changed your vote") else given


def most_pairs(seats: int) -> int:
    return min(4, seats * (seats - 1) // 2)


def tension_pairs(session: Session, preferred: Sequence[Sequence[str]] = ()) -> list[list[str]]:
    """Two to four pairs who voted differently, spread over the members. None if all agree."""
    voters = [each for each in session.heard("position").values() if each.vote]
    candidates = [(a, b) for a, b in combinations(voters, 2) if a.vote != b.vote]
    pairs: list[list[str]] = []
    busy: Counter[str] = Counter()
    unheard = {each.vote for each in voters}

    def rank(pair: tuple[Answer, Answer]) -> tuple[int, ...]:
        a, b = pair
        wanted = any({a.member, b.member} == set(each) for each in preferred)
        new_sides = len(unheard & {a.vote, b.vote})
        return new_sides, -busy[a.member] - busy[b.member], wanted, confidence(a) + confidence(b)

    while candidates and len(pairs) < most_pairs(len(voters)):
        a, b = max(candidates, key=rank)
        every_side_is_heard = len(pairs) >= 2 and not unheard
        repeats_a_member = busy[a.member] or busy[b.member]
        if every_side_is_heard and repeats_a_member:
            break
        candidates.remove((a, b))
        pairs.append([a.member, b.member])
        busy.update(pairs[-1])
        unheard -= {a.vote, b.vote}
    return pairs


def shuffled(session: Session, reader: str) -> list[Answer]:
    """The first positions, in an order that differs between readers and survives a resume."""
    positions = list(session.heard("position").values())
    orders: list[list[Answer]] = []
    for seat in session.seats:
        dice = random.Random(f"{session.key} {seat.id}")
        draws = [dice.sample(positions, len(positions)) for _ in range(20)]
        orders.append(next((order for order in draws if order not in orders), draws[0]))
        if seat.id == reader:
            break
    return orders[-1]


def unsigned(session: Session, text: str) -> str:
    """An answer without the names of the seats."""
    subject = f"{session.idea}\n{session.brief}".casefold()
    for seat in session.seats:
        name = re.escape(seat.name)
        # In lower case it may be an ordinary word: "null acts as a sentinel value".
        role = rf"(?:{name}\b|(?i:{name})(?=,| I\b))"
        text = re.sub(rf"\b([Aa]s) (?:[Tt]he |an? |your )?{role}", r"\1 a member", text)
        text = re.sub(rf"(?i)\b(I am|I'm) (?:the |an? |your )?{name}\b", r"\1 a member", text)
        text = re.sub(rf"(?im)^(?:#+ (?:the )?{name}\b.*|[ \t*_—–-]*(?:the )?{name}[ *_.:]*)$", "", text)
        # Oracle, Operator and Sentinel are also things that a council may be discussing.
        if seat.name.casefold() not in subject:
            text = re.sub(rf"(?<![\w/.-])(?:[Tt]he )?{name}(?![\w/]|\.\w)", "[a member]", text)
    return re.sub(r"\b[A-Z][a-z]+ Lens\b", "[a lens]", text).strip()
