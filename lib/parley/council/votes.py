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


def cast(session: Session, step: str, index: int = 0) -> dict[str, str]:
    """Each member's vote on the question with this index."""
    return {each.member: each.vote_on(index) for each in session.heard(step).values() if each.vote_on(index)}


def tally(session: Session, step: str, index: int = 0) -> dict[str, int]:
    return dict(sorted(Counter(cast(session, step, index).values()).items()))


def all_agree(session: Session, step: str) -> bool:
    sides = [len(tally(session, step, index)) for index in range(len(session.ballots))]
    return max(sides, default=0) == 1


def spelled(session: Session, answer: Answer) -> str:
    """A member's votes: "A", or "1A, 2C"."""
    if not session.has_several:
        return answer.vote
    return ", ".join(f"{index + 1}{letter}" for index, letter in sorted(_sides(answer)))


def _sides(answer: Answer) -> set[tuple[int, str]]:
    return {(index, letter) for index, letter in enumerate([answer.vote, *answer.more_votes]) if letter}


def _disagree(one: Answer, other: Answer) -> bool:
    return any(other.vote_on(index) not in ("", letter) for index, letter in _sides(one))


def leaders(counts: dict[str, int]) -> list[str]:
    return [option for option, count in counts.items() if count == max(counts.values())]


def winner(counts: dict[str, int]) -> str:
    """The option with the most votes; empty on a tie."""
    return leaders(counts)[0] if len(leaders(counts)) == 1 else ""


def last_words(session: Session) -> list[Answer]:
    """Each member's latest position. One who missed the last round is still heard, though not counted."""
    latest = {each.member: each for step in ("position", "converge") for each in session.heard(step).values()}
    return [each for each in latest.values() if each.vote]


def ties(session: Session) -> dict[int, list[str]]:
    """The leading options of each question that members have voted on and that is not decided."""
    found = {}
    for index, ballot in enumerate(session.ballots):
        if not ballot.decision and any(each.vote_on(index) for each in last_words(session)):
            found[index] = leaders(tally(session, session.rules.last_vote, index)) or list(ballot.options)
    return found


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
    candidates = [(a, b) for a, b in combinations(voters, 2) if _disagree(a, b)]
    pairs: list[list[str]] = []
    busy: Counter[str] = Counter()
    unheard = {side for a, b in candidates for side in _sides(a) ^ _sides(b)}

    def rank(pair: tuple[Answer, Answer]) -> tuple[int, ...]:
        a, b = pair
        wanted = any({a.member, b.member} == set(each) for each in preferred)
        new_sides = len(unheard & (_sides(a) ^ _sides(b)))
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
        unheard -= _sides(a) ^ _sides(b)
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
