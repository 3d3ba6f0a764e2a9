"""The user's decisions. Nothing else in the engine confirms one."""

from __future__ import annotations

import os
import re
from pathlib import Path

from parley import Refusal, git, markdown
from parley.council import answers, ballots, votes
from parley.council.state import Ballot, Session

OWN_OPTION = re.compile(rf"(?i)(?:{ballots.NUMBER}\W*)?(new\s*:\s*\S.*)")
ON_ONE_QUESTION = re.compile(r"(?i)(?:^|(?<=[;.]) )(?:question ?|q)(\d)\s*[:：]\s*")


def person(project: Path) -> str:
    name = git.ask(project, "config", "user.name") or os.environ.get("GIT_AUTHOR_NAME", "")
    return markdown.one_line(name, 80) or "the user"


def picked(session: Session, choice: str) -> dict[int, str]:
    """The letters that a choice such as "B", "1A,2C" or "2 new: ..." picks, by question. A new option is added."""
    found: list[tuple[int, str]] = []
    for part in _parts(session, choice) if session.has_several else [choice]:
        picks = _own_option(session, part) or _offered(session, part)
        if not picks:
            return {}
        found += picks
    if len(dict(found)) < len(found):
        raise Refusal(f"{choice} picks two options for one question", "pick one for each")
    return dict(found)


def _parts(session: Session, choice: str) -> list[str]:
    """The choice, split where a pick or a new option begins. Other commas belong to a new option's words."""
    first, *rest = re.split(r"([,;]\s*)", choice)
    parts = [first]
    for comma, words in zip(rest[::2], rest[1::2]):
        if OWN_OPTION.fullmatch(words) or _offered(session, words):
            parts.append(words)
        else:
            parts[-1] += comma + words
    return parts


def _offered(session: Session, text: str) -> list[tuple[int, str]]:
    found = ballots.picks(text) or ([] if session.has_several else [(0, text.upper())])
    offered = {(index, letter) for index, ballot in enumerate(session.ballots) for letter in ballot.options}
    return found if offered.issuperset(found) else []


def _own_option(session: Session, text: str) -> list[tuple[int, str]]:
    own = OWN_OPTION.fullmatch(text)
    if not own:
        return []
    index = int(own[1] or 1) - 1
    if (session.has_several and not own[1]) or not 0 <= index < len(session.ballots):
        raise Refusal("the new option names none of the questions", "begin with its number, as in '1 new: TEXT'")
    return [(index, answers.vote(f"Vote: {own[2]}", session.ballots[index].options))]


def _split_note(session: Session, note: str) -> tuple[str, list[tuple[int, str]]]:
    """A note is about every question, but for its parts that begin with a number, as in "Q2: only at night"."""
    general, *rest = ON_ONE_QUESTION.split(note)
    parts = [(int(number), words.strip(" ;")) for number, words in zip(rest[::2], rest[1::2])]
    if not session.has_several or any(not 1 <= number <= len(session.ballots) for number, _ in parts):
        return note, []
    return general.strip(" ;"), parts


def _words_by_question(session: Session, note: str) -> list[str]:
    general, parts = _split_note(session, note)
    numbers = range(1, len(session.ballots) + 1)
    return [_together(general, *(words for at, words in parts if at == number)) for number in numbers]


def _together(*notes: str) -> str:
    return "; ".join(dict.fromkeys(filter(None, notes)))


def _against_the_vote(session: Session, index: int, letter: str) -> str:
    last_round = "converge" if session.heard("converge") else "position"
    winner = votes.winner(votes.tally(session, last_round, index))
    if not winner:
        return "on a tied vote"
    return "with the vote" if letter == winner else "against the vote"


def _pick(ballot: Ballot, letter: str) -> None:
    if letter != ballot.decision:
        ballot.decision, ballot.corrected, ballot.words = letter, "", ""


def decide(session: Session, picks: dict[int, str], note: str, by: str) -> None:
    """Take the options picked, and the vote on the other questions. If `by` names nobody, nothing is confirmed."""
    for index, (ballot, words) in enumerate(zip(session.ballots, _words_by_question(session, note))):
        letter = picks.get(index, ballot.decision)
        if by and letter:
            _pick(ballot, letter)
            ballot.decided_by = f"the user, {_against_the_vote(session, index, letter)}"
            ballot.confirmed_by = by
            ballot.words = _together(ballot.earlier_words.pop(letter, ""), ballot.words, words)
        elif letter != ballot.decision:
            _pick(ballot, letter)
            ballot.decided_by, ballot.confirmed_by = "a program, with nobody asked", ""


def approve_design(session: Session, note: str, by: str) -> None:
    """The user has seen the decisions and the Decision Log, and takes them."""
    if by:
        decide(session, {}, note, by)
        session.approved_by = by
        general, _ = _split_note(session, note)
        session.design_words = _together(session.design_words, general)
