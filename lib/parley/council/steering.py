"""What the user may change between rounds. A change to what was voted on has the last vote held again."""

from __future__ import annotations

from itertools import count
from string import ascii_uppercase

from parley import Refusal, files, markdown
from parley.council import ballots, records, steps
from parley.council.sessions import OpenSession
from parley.council.state import Asked, Ballot, Session

MOST_OPTIONS = 12  # Leaves a letter for each option that members may add.


def check_time(session: Session) -> None:
    """Members of one round must all hear the same."""
    if not steps.remaining(session) or "action" in session.done:
        raise Refusal(f"{session.id} has ended", "start a new session")
    name = steps.remaining(session)[0]
    if name in steps.QUORUM and any(each.sealed for each in session.answers.values()):
        raise Refusal(f"members have already answered in the {name} round", "wait for the review that follows it")


def ballot_numbered(session: Session, number: int | None) -> Ballot:
    total = len(session.ballots)
    if number is None and session.has_several:
        raise Refusal(f"the brief has {total} questions", "say which with --question N")
    if number is not None and not 1 <= number <= total:
        raise Refusal(f"there is no question {number}", f"the last is {total}")
    return session.ballots[(number or 1) - 1]


def add_option(ballot: Ballot, text: str) -> str:
    if markdown.key(text) in map(markdown.key, ballot.options.values()):
        raise Refusal(f"{text!r} is an option already")
    if len(ballot.options) >= MOST_OPTIONS:
        raise Refusal(f"the question has {len(ballot.options)} options", "reframe it instead")
    ballot.options[ascii_uppercase[len(ballot.options)]] = text
    return f"Added the option: {text}"


def reframe(ballot: Ballot, text: str) -> str:
    before, ballot.question = ballot.question, text
    return f'Reframed "{before}" as "{text}"'


def add_constraint(session: Session, text: str) -> str:
    lines = session.brief.split("\n")
    item = f"- From the user: {markdown.inline(text)}"
    if section := markdown.section(session.brief, "Constraints"):
        end = max(at for at in range(section.start, section.end) if lines[at].strip()) + 1
        lines.insert(end, item)
    else:
        lines += ["", "## Constraints", item]
    session.brief = "\n".join(lines)
    return f"Added the constraint: {text}"


def change_brief(opened: OpenSession, changes: list[str]) -> None:
    session = opened.session
    session.brief = ballots.restated(session)
    records.brief(opened)
    if session.heard("position"):  # Before the first vote, members need not know which option is the user's.
        session.guidance += changes
        vote_again(opened)


def ask(session: Session, member: str, question: str) -> None:
    if member not in [seat.id for seat in session.seats]:
        raise Refusal(
            f"{member} has no seat", f"ask one of {', '.join(seat.id for seat in session.seats) or 'them later'}"
        )
    session.asked.append(Asked(member, question))
    redo(session, "ask")


def redo(session: Session, *names: str) -> None:
    session.done = [name for name in session.done if name not in names]


def write_again(session: Session) -> None:
    """The documents rest on a decision or a design that has changed."""
    documents = session.rules.documents
    redo(session, *documents, *(f"review-{name}" for name in documents))
    session.approved_by = ""


def vote_again(opened: OpenSession) -> None:
    session, last = opened.session, opened.session.rules.last_vote
    for call in steps.calls(session, last):
        if session.answers.pop(call.id, None):
            session.problems.pop(call.id, None)
            _keep_earlier_answer(opened, f"{records.ROUND_FOLDERS[last]}/{call.member}")
    redo(session, last, f"review-{last}")
    _undecide(session)


def _reopened(ballot: Ballot) -> Ballot:
    """A condition that the user set holds again if they choose the same option."""
    said = {**ballot.earlier_words, ballot.decision: ballot.words} if ballot.words else ballot.earlier_words
    return Ballot(ballot.question, ballot.options, earlier_words=said, item=ballot.item)


def _undecide(session: Session) -> None:
    session.ballots = [_reopened(each) for each in session.ballots]
    if session.settled and "refute" in session.done:
        session.done.append("review-challenge")  # The user has seen that round's result with the count.
    session.settled, session.steered = False, True
    write_again(session)


def _keep_earlier_answer(opened: OpenSession, stem: str) -> None:
    path = opened.path(f"{stem}.md")
    if path.is_file():
        for number in count(1):
            if files.create(opened.path(f"{stem}.earlier-{number}.md"), path.read_bytes()):
                return


def hear_newcomers(opened: OpenSession) -> None:
    """A late seat gives its own first position, and the others vote having read it."""
    session = opened.session
    if session.rules.last_vote == "position":
        _undecide(session)
    else:
        vote_again(opened)
    redo(session, "position")
