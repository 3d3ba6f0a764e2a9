"""The order of a session. Pure functions: a session in, its next step out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from parley.council import findings, modes, votes
from parley.council.state import CONDUCTOR, Session

# The fewest answers with which each round can close.
QUORUM = {"ideas": 1, "position": 2, "challenge": 0, "converge": 1, "audit": 1, "inspect": 1, "refute": 0, "ask": 0}
PHASES = {
    "intake": ("gates", "intake"),
    "interview": ("questions", "answers", "brief"),
    "assembly": ("assembly",),
    "deliberation": (*QUORUM, "no-quorum"),
    "planning": ("design", "sketch", "notes", "synthesis", "report", "prd", "observations", "evolve"),
    "action": ("action", "team", "ralf", "done"),
}


class Call(NamedTuple):
    id: str
    member: str
    subject: str = ""  # The member challenged, or the number of the zone or of the user's question.


class Step(NamedTuple):
    name: str
    actor: str  # "conductor", "members", "user", "action" or "none".
    calls: list[Call]  # Those still unanswered.
    choices: list[str]
    default: str

    @property
    def kind(self) -> str:
        """The name without an interview round's number: "questions" for "questions-2"."""
        return re.sub(r"-\d+$", "", self.name)


class Plan(NamedTuple):
    """Model calls over the whole session, without answers that must be asked for again."""

    made: int
    least: int
    most: int


def sequence(session: Session) -> Iterator[str]:
    """Every step of the session, as far as it is known by now."""
    rules = session.rules
    if session.asked:
        yield "ask"
    if rules.action == "auto":
        yield "gates"
    if "intake" in rules.touchpoints:
        yield "review-intake"
    if rules.interview and "interview" not in session.done:
        for number in range(1, modes.MOST_INTERVIEWS + 1):
            yield f"questions-{number}"
            yield f"answers-{number}"
    for name in ("brief", "assembly", *rules.rounds, *rules.documents):
        if not _is_skipped(session, name):
            yield name
        if name in ("challenge", "inspect") and session.checks:
            yield "refute"
        if name in rules.touchpoints and _is_reviewed(session, name):
            yield f"review-{name}"
    if session.mode == "review":
        if session.action == "stories":
            yield "prd"
        return
    yield "observations"
    if session.offers and rules.touchpoints:
        yield "evolve"
    if rules.action in ("full", "optional"):
        yield "action"
    if session.action in ("team", "ralf"):
        yield session.action


def _is_skipped(session: Session, name: str) -> bool:
    skipped = {
        "brief": not session.rules.last_vote,
        "assembly": session.rules.seats == "fixed" and bool(session.seats),
        "challenge": "position" in session.done and not session.pairs,
        "converge": session.settled,
        "audit": not session.zones,
        "report": "inspect" in session.done and not session.findings,
    }
    return skipped.get(name, False)


def _is_reviewed(session: Session, name: str) -> bool:
    if name == "converge":
        return True  # The user decides here, with or without a second vote.
    if name == "challenge" and session.checks:
        return not session.settled
    return not _is_skipped(session, name)


def together(session: Session) -> list[str]:
    """The current step, and those after it that the conductor may answer in the same draft."""
    to_come = remaining(session)
    for group in modes.TOGETHER.get(session.mode, ()):
        if to_come and to_come[0] in group:
            return [name for name in to_come if name in group]
    return to_come[:1]


def remaining(session: Session) -> list[str]:
    return [] if "done" in session.done else [name for name in sequence(session) if name not in session.done]


def actor(session: Session, name: str) -> str:
    if name.startswith("answers-"):
        return session.rules.interview
    if name.startswith("review-") or name in ("evolve", "action"):
        return "user"
    if name in ("gates", "team", "ralf"):
        return "action"
    return "members" if name in QUORUM else CONDUCTOR


def calls(session: Session, name: str) -> list[Call]:
    """All the calls of a round."""
    if name == "challenge":
        return _challenge_calls(session)
    if name == "audit":
        return _audit_calls(session)
    if name == "ask":
        return [Call(f"ask-{at}-{each.member}", each.member, str(at)) for at, each in enumerate(session.asked, 1)]
    members = list(session.checks) if name == "refute" else [seat.id for seat in session.seats]
    if name == "converge":
        absent = {each.member for each in session.answers.values() if each.step == "position" and each.absent}
        members = [member for member in members if member not in absent]
    return [Call(f"{name}-{member}", member) for member in members]


def _challenge_calls(session: Session) -> list[Call]:
    """The two of each pair challenge each other."""
    found = []
    for one, other in session.pairs:
        found.append(Call(f"challenge-{one}-to-{other}", one, other))
        found.append(Call(f"challenge-{other}-to-{one}", other, one))
    return found


def _audit_calls(session: Session) -> list[Call]:
    """Seats and zones take turns until each has had one."""
    if not session.seats or not session.zones:
        return []
    found = []
    for turn in range(max(len(session.seats), len(session.zones))):
        member = session.seats[turn % len(session.seats)].id
        zone = turn % len(session.zones) + 1
        found.append(Call(f"audit-{zone}-{member}", member, str(zone)))
    return found


def _letters(session: Session) -> list[str]:
    return [
        f"{number}{letter}" if session.has_several else letter
        for number, ballot in enumerate(session.ballots, 1)
        for letter in ballot.options
    ]


def choices(session: Session, name: str) -> tuple[list[str], str]:
    """What may be answered at a step that needs no model, and what suits when nobody is there to ask."""
    if name == "review-converge" and session.ballots:
        usual = "approve" if any(ballot.decision for ballot in session.ballots) else "delegate"
        return [usual, *_letters(session)], usual
    if name == "review-design":
        return ["approve", "revise", *_letters(session)], "approve"
    if name == "action":
        return ["team", "ralf", "manual", "approve", "revise", *_letters(session)], "manual"
    if name in ("review-brief", "review-prd"):
        return ["approve", "revise"], "approve"
    if name.startswith("review-"):
        return ["approve"], "approve"
    if name.startswith("answers-"):
        return ["enough"], "enough"
    return {
        "gates": (["approved", "declined"], ""),
        "evolve": (["adopt", "decline", "later"], "later"),
    }.get(name, (["done"], ""))


def current(session: Session) -> Step:
    name = next(iter(remaining(session)), "done")
    who = actor(session, name)
    if name == "done":
        may_become_stories = session.mode == "review" and session.findings and not session.action
        return Step(name, "none", [], ["stories"] if may_become_stories else [], "")
    if who == CONDUCTOR:
        may_end = name.startswith("questions-") and session.interview
        return Step(name, who, [Call(name, CONDUCTOR)], ["enough"] if may_end else [], "")
    if who != "members":
        return Step(name, who, [], *choices(session, name))
    waiting = [call for call in calls(session, name) if call.id not in session.answers]
    if waiting or can_close(session, name):
        return Step(name, who, waiting, [], "")
    return Step("no-quorum", "user", [], ["retry"], "")


def can_close(session: Session, name: str) -> bool:
    answers = [session.answers.get(call.id) for call in calls(session, name)]
    return all(answers) and sum(not each.absent for each in answers if each) >= QUORUM[name]


def phase(session: Session) -> str:
    kind = current(session).kind.removeprefix("review-")
    if kind == "done" and not session.rules.action:
        return "planning"
    return next(name for name, kinds in PHASES.items() if kind in kinds)


def plan(session: Session, with_conductor: bool) -> Plan:
    """A conductor in a chat is no call of its own; one that a program runs is."""
    made = len([call for call in session.calls if with_conductor or call.member != CONDUCTOR])
    least = most = made
    for name in remaining(session):
        who = actor(session, name)
        if who == "members":
            low, high = _calls_to_come(session, name)
            least += low
            most += high
        elif who == CONDUCTOR and with_conductor:
            most += 1
            # The interview may end after one round, and a review may find nothing.
            if not name.endswith(("-2", "-3")) and (name != "report" or session.findings):
                least += 1
    return Plan(made, least, most)


def _calls_to_come(session: Session, name: str) -> tuple[int, int]:
    """The fewest and the most calls that a round still needs."""
    most_seats = session.rules.most_seats
    if name == "challenge" and "position" not in session.done:
        return 0, 2 * votes.most_pairs(len(session.seats) or most_seats)
    if name == "inspect":
        seats = len(session.seats) or session.target.seats
        unanswered = seats - sum(answer.step == name for answer in session.answers.values())
        return unanswered, unanswered + (findings.MOST_CHECKERS if seats > 1 else 0)
    may_be_skipped = (
        name == "converge" and "position" not in session.done and session.mode not in modes.KEEP_EVERY_ROUND
    )
    if session.seats:
        unanswered = sum(call.id not in session.answers for call in calls(session, name))
        return 0 if may_be_skipped else unanswered, unanswered
    if may_be_skipped:
        return 0, most_seats
    zones = len(session.zones) if name == "audit" else 0
    return max(modes.FEWEST_SEATS, zones), max(most_seats, zones)
