"""A session's state, and state.json, which holds it. The fields' names are that file's keys, so they must stay."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from parley import Refusal, files, markdown
from parley.council.modes import MODES, Mode
from parley.formats import shapes

FILE = "state.json"
VERSION = 1
CONDUCTOR = "conductor"
SEVERITIES = ("critical", "high", "medium", "low")
UNRECORDED = "not recorded"  # Who approved a design that was stored before approvals were.
CHANGE_REQUEST = "the user asks for a change"  # How such an entry of `problems` begins.


@dataclass
class Exchange:
    questions: list[str]
    answers: str = ""


@dataclass
class Score:
    id: str
    name: str
    keywords: list[str]
    relevance: int
    reason: str
    modifiers: dict[str, int] = field(default_factory=dict)

    @property
    def total(self) -> int:
        return max(0, min(10, min(4, len(self.keywords)) + self.relevance + sum(self.modifiers.values())))


@dataclass
class Seat:
    id: str
    name: str
    reason: str = ""
    skills: list[str] = field(default_factory=list)
    model: str = ""


@dataclass
class Zone:
    name: str
    size: int
    files: list[str]  # The first ones, if there are too many to list in a brief.


@dataclass
class Target:
    """What a review is about."""

    kind: str = ""  # "document", "folder", "branch", "range", "uncommitted" or "text".
    typed: str = ""  # How the user named it.
    title: str = ""
    summary: str = ""
    text: str = ""  # The document or the diff as it was when the review began. If it is divided, a list of its files.
    files: list[str] = field(default_factory=list)
    seats: int = 1
    one_call_will_do: bool = False
    is_divided: bool = False  # The seats share out the target itself, not the code around it.
    revision: str = ""  # The commit that holds the changed files; empty for the work tree.

    @property
    def is_diff(self) -> bool:
        return self.kind in ("branch", "range", "uncommitted")


@dataclass
class Finding:
    severity: str
    title: str
    text: str  # The member's own words, with the places, quotations and fix.
    places: list[str]
    fix: str
    id: str = ""
    member: str = ""
    step: str = ""
    twin_of: str = ""
    checked_by: str = ""  # The member who tried to refute it.
    verdict: str = ""  # "stands", "refuted" or "unsure".
    verdict_reason: str = ""
    disposition: str = ""  # The conductor's: "mend", "accept" or "refute".
    reason: str = ""
    waived: str = ""  # The user's words.


@dataclass
class Ballot:
    """One question, and what became of it."""

    question: str = ""
    options: dict[str, str] = field(default_factory=dict)
    decision: str = ""  # A letter.
    decided_by: str = ""  # Such as "the vote" or "the user, against the vote".
    confirmed_by: str = ""  # The person. Without one, the decision is a proposal.
    words: str = ""  # What they said with their choice.
    earlier_words: dict[str, str] = field(default_factory=dict)  # Those from before a repeated vote, by letter.
    corrected: str = ""  # The wording that it was given by hand in the document.
    stated: str = ""  # Its line in the document, as last seen.
    row: list[str] = field(default_factory=list)  # The title and choice of its row in the Decision Log, as last seen.
    item: str = ""  # The discussion's question that it settles.
    filed: str = ""  # Its record in that discussion.


@dataclass
class Asked:
    """The user's question to one member."""

    member: str
    question: str
    seen: bool = False  # The user has been shown the answer.


@dataclass
class Answer:
    step: str
    member: str
    text: str = ""
    vote: str = ""
    absent: bool = False
    sealed: bool = False  # The text and the vote are elsewhere until the round closes.
    more_votes: list[str] = field(default_factory=list)  # On the questions after the first.

    def vote_on(self, index: int) -> str:
        return dict(enumerate([self.vote, *self.more_votes])).get(index, "")


@dataclass
class Usage:
    call: str
    member: str
    voice: str = ""  # "subagent", "process" or "played".
    host: str = ""
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    time: str = ""


@dataclass
class Observation:
    skill: str
    text: str


@dataclass
class Session:
    id: str
    slug: str
    idea: str
    mode: str
    theme: str
    created: str
    updated: str
    key: str  # Random. It seeds the shuffles and names the sealed answers.
    version: int = VERSION
    status: str = "active"
    done: list[str] = field(default_factory=list)  # The finished steps.
    recall: str = ""
    interview: list[Exchange] = field(default_factory=list)
    brief: str = ""
    ballots: list[Ballot] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    seats: list[Seat] = field(default_factory=list)
    zones: list[Zone] = field(default_factory=list)
    pairs: list[list[str]] = field(default_factory=list)
    answers: dict[str, Answer] = field(default_factory=dict)  # By call.
    problems: dict[str, list[str]] = field(default_factory=dict)  # Why a call is being made again.
    guidance: list[str] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    offers: list[Observation] = field(default_factory=list)
    action: str = ""
    calls: list[Usage] = field(default_factory=list)
    inherited: list[str] = field(default_factory=list)  # Files from an earlier tool, never overwritten.
    target: Target = field(default_factory=Target)
    governing: str = ""  # The recorded decisions that govern the files in question.
    parts: dict[str, Zone] = field(default_factory=dict)  # Each member's share of the code.
    findings: list[Finding] = field(default_factory=list)
    checks: dict[str, list[str]] = field(default_factory=dict)  # The findings that each member tries to refute.
    settled: bool = False  # The first votes agreed and nothing has changed since, so Converge is not needed.
    steered: bool = False  # The user changed something after the first vote.
    asked: list[Asked] = field(default_factory=list)
    approved_by: str = ""  # The person who approved the design, and with it the rows of its Decision Log.
    design_words: str = ""  # What they said of it.
    discussion: str = ""  # The folder of the discussion that the session takes up.
    agenda: str = ""  # What that discussion had open, rejected and confirmed.

    @property
    def has_several(self) -> bool:
        return len(self.ballots) > 1

    @property
    def rules(self) -> Mode:
        return MODES[self.mode]

    def name(self, member: str) -> str:
        return next((seat.name for seat in self.seats if seat.id == member), member)

    def heard(self, step: str) -> dict[str, Answer]:
        """A round's open answers by call, in the order of the seats."""
        by_call = sorted(self.answers.items())
        found = {}
        for seat in self.seats:
            for call, answer in by_call:
                if answer.step == step and answer.member == seat.id and answer.text:
                    found[call] = answer
        return found


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _check(session: Session) -> None:
    seated = {seat.id for seat in session.seats}
    if session.mode not in MODES:
        raise ValueError(f"there is no mode {session.mode!r}")
    for name in (session.key, *seated, *session.answers):
        if not re.fullmatch(r"[^/\\.\s\0]{1,200}", name):
            raise ValueError(f"{name!r} is not a plain name")
    if any(len(pair) != 2 or not seated.issuperset(pair) for pair in session.pairs):
        raise ValueError("a pair is not two seated members")
    asked = sum(name.startswith("questions-") for name in session.done)
    if "interview" not in session.done and asked > len(session.interview):
        raise ValueError("the questions of an interview round are missing")
    if any(each.absent and not session.problems.get(call) for call, each in session.answers.items()):
        raise ValueError("a member is absent without a reason")
    for index, ballot in enumerate(session.ballots or [Ballot()]):
        letters = {ballot.decision, *(answer.vote_on(index) for answer in session.answers.values())} - {""}
        if not letters.issubset(ballot.options):
            raise ValueError("a vote names no option")
    if not seated.issuperset(each.member for each in session.asked):
        raise ValueError("a question is for a member without a seat")
    if not seated.issuperset(session.checks) or not all(session.checks.values()):
        raise ValueError("a check is not a seated member with findings")
    if not re.fullmatch(r"(?:\w[^\s:]*)?", session.target.revision):
        raise ValueError("the target's revision is not a commit")
    leads = {"", *(each.id for each in session.findings if not each.twin_of)}
    if any(each.severity not in SEVERITIES or each.twin_of not in leads for each in session.findings):
        raise ValueError("a finding has no severity, or is the twin of none")


def _restore(saved: Any) -> Session:
    """The first question's fields stand at the top of the file, where they were when it was the only one."""
    session = shapes.restore(Session, saved)
    first = shapes.restore(Ballot, saved)
    if first != Ballot():
        session.ballots.insert(0, first)
    if "approved_by" not in saved:
        _infer_consent(session, first)
    return session


def _infer_consent(session: Session, ballot: Ballot) -> None:
    """A state from before consent was recorded keeps its status, unless it shows that nobody was asked."""
    was_asked = "review-converge" in session.done if ballot.options else session.mode != "brainstorm"
    has_ended = session.status in ("completed", "archived")
    if was_asked and (has_ended or not ballot.options or ballot.decided_by.startswith("the user")):
        session.approved_by = UNRECORDED
        ballot.confirmed_by = ballot.decided_by.partition(",")[0]
    if ballot.decision:
        ballot.stated = f"{ballot.decision}. {markdown.inline(ballot.options.get(ballot.decision, ''))}"


def read(folder: Path) -> Session:
    path = folder / FILE
    try:
        session = _restore(files.read_json(path))
        if session.version > VERSION:
            raise Refusal("it was written by a newer Parley", "upgrade this one", path=path)
        _check(session)
    except (TypeError, ValueError) as error:
        raise Refusal(
            f"this state.json is damaged ({error})", "mend it, or move it away to go on from the Markdown", path=path
        ) from None
    return session


def write(folder: Path, session: Session) -> None:
    first, *others = session.ballots or [Ballot()]
    files.write_json(folder / FILE, {**asdict(session), **asdict(first), "ballots": [asdict(each) for each in others]})
