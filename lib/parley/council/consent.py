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
    own = OWN_OPTION.fullmatch(choice)
    if own and (own[1] or not session.has_several):
        index = int(own[1] or 1) - 1
        if 0 <= index < len(session.ballots):
            return {index: answers.vote(f"Vote: {own[2]}", session.ballots[index].options)}
    found = ballots.picks(choice) or ([] if session.has_several else [(0, choice.upper())])
    offered = {(index, letter) for index, ballot in enumerate(session.ballots) for letter in ballot.options}
    if len(dict(found)) < len(found):
        raise Refusal(f"{choice} picks two options for one question", "pick one for each")
    return dict(found) if offered.issuperset(found) else {}


def _words_by_question(session: Session, note: str) -> list[str]:
    """A note is about every question, but for its parts that begin with a number, as in "Q2: only at night"."""
    general, *rest = ON_ONE_QUESTION.split(note)
    parts = [(int(number), words.strip(" ;")) for number, words in zip(rest[::2], rest[1::2])]
    numbers = range(1, len(session.ballots) + 1)
    if not session.has_several or any(number not in numbers for number, _ in parts):
        return [note for _ in numbers]
    return [_together(general.strip(" ;"), *(words for at, words in parts if at == number)) for number in numbers]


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
            ballot.words = _together(ballot.words, words)
        elif letter != ballot.decision:
            _pick(ballot, letter)
            ballot.decided_by, ballot.confirmed_by = "a program, with nobody asked", ""


def approve_design(session: Session, note: str, by: str) -> None:
    """The user has seen the decisions and the Decision Log, and takes them."""
    if by:
        decide(session, {}, note, by)
        session.approved_by = by
        session.design_words = _together(session.design_words, note)
