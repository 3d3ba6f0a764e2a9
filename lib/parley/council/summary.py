"""A session as the decision log, the site and the status command read it."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from parley import files, places
from parley.council import findings, modes, outcomes, reports, sessions, steps, views, votes
from parley.council.outcomes import Row
from parley.council.state import Answer, Ballot, Seat, Session, Usage


class Outcome(NamedTuple):
    """One question and its ballot."""

    question: str
    options: dict[str, str]
    decision: str  # In words; empty while the question is open.
    decided_by: str  # How it came about, such as "the user, against the vote".
    confirmed_by: str  # The person; empty for a proposal.
    proposed_by: str
    rejected: list[str]
    votes_before: dict[str, int]
    votes_after: dict[str, int]
    cast_before: dict[str, str]  # Each member's letter.
    cast_after: dict[str, str]
    dissent: list[str]  # Each as "Name: position".
    row: Row | None  # Its row in the Decision Log.
    filed: str  # Its record in the discussion that the council took up.

    @property
    def reason(self) -> str:
        return self.row.reason if self.row else ""

    @property
    def applies_to(self) -> tuple[str, ...]:
        return self.row.applies_to if self.row else ()

    def as_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "options": self.options,
            "decision": self.decision,
            "decided_by": self.decided_by,
            "confirmed_by": self.confirmed_by,
            "proposed_by": self.proposed_by,
            "rejected": self.rejected,
            "votes_before": self.votes_before,
            "votes_after": self.votes_after,
            "dissent": self.dissent,
            "filed": self.filed,
        }


class Member(NamedTuple):
    id: str
    name: str
    reason: str
    position: str
    final: str
    vote_before: str
    vote_after: str
    changed_by: str
    dissent: str
    absent: bool

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "reason": self.reason,
            "position": self.position,
            "final": self.final,
            "vote_before": self.vote_before,
            "vote_after": self.vote_after,
            "changed_by": self.changed_by,
            "dissent": self.dissent,
            "absent": self.absent,
        }


class Twin(NamedTuple):
    id: str
    member: str
    title: str
    text: str


class Finding(NamedTuple):
    id: str
    severity: str
    title: str
    text: str
    places: list[str]
    fix: str
    members: list[str]
    twins: list[Twin]
    disposition: str
    reason: str
    waived: str
    blocker: bool

    def as_json(self) -> dict[str, Any]:
        twins = [{"id": each.id, "member": each.member, "title": each.title, "text": each.text} for each in self.twins]
        return {
            "id": self.id,
            "severity": self.severity,
            "title": self.title,
            "text": self.text,
            "places": self.places,
            "fix": self.fix,
            "members": self.members,
            "twins": twins,
            "disposition": self.disposition,
            "reason": self.reason,
            "waived": self.waived,
            "blocker": self.blocker,
        }


class Summary(NamedTuple):
    id: str
    path: str
    document: str
    documents: list[str]
    title: str
    idea: str
    mode: str
    theme: str
    created: str
    updated: str
    phase: str
    status: str
    question: str
    options: dict[str, str]
    decision: str
    decided_by: str
    rejected: list[str]
    voices: str
    votes_before: dict[str, int]
    votes_after: dict[str, int]
    decisions: list[Row]
    members: list[Member]
    calls: list[Usage]
    findings: list[Finding]
    coverage: list[reports.Coverage]
    outcomes: list[Outcome]  # One for each question. The fields above that hold one are the first's.
    approved_by: str  # Who approved the design; empty while its Decision Log is a proposal.
    design_words: str

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "path": self.path,
            "document": self.document,
            "documents": self.documents,
            "title": self.title,
            "idea": self.idea,
            "mode": self.mode,
            "theme": self.theme,
            "created": self.created,
            "updated": self.updated,
            "phase": self.phase,
            "status": self.status,
            "question": self.question,
            "options": self.options,
            "decision": self.decision,
            "decided_by": self.decided_by,
            "rejected": self.rejected,
            "voices": self.voices,
            "votes_before": self.votes_before,
            "votes_after": self.votes_after,
            "decisions": [decision.as_json() for decision in self.decisions],
            "ballots": [outcome.as_json() for outcome in self.outcomes],
            "approved_by": self.approved_by,
            "members": [member.as_json() for member in self.members],
            "calls": [_usage_as_json(usage) for usage in self.calls],
            "findings": [finding.as_json() for finding in self.findings],
            "coverage": [
                {"member": each.member, "part": each.part, "files": each.files, "not_read": each.not_read}
                for each in self.coverage
            ],
        }


def _usage_as_json(usage: Usage) -> dict[str, Any]:
    return {
        "call": usage.call,
        "member": usage.member,
        "voice": usage.voice,
        "host": usage.host,
        "model": usage.model,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "time": usage.time,
    }


def documents(project: Path, folder: Path) -> list[Path]:
    found = (folder / name for name in modes.DOCUMENTS.values())
    return [path for path in found if places.contains(project, path) and path.is_file()]


def _outcome(session: Session, index: int, ballot: Ballot, row: Row | None) -> Outcome:
    proposer = {"the vote": "the council's vote", "the conductor": "the council's conductor"}
    source = ballot.decided_by.partition(",")[0]
    opposed = views.dissenters(session, index) if ballot.decision else []
    return Outcome(
        question=ballot.question,
        options=ballot.options,
        decision=outcomes.wording(ballot),
        decided_by=ballot.decided_by,
        confirmed_by=ballot.confirmed_by,
        proposed_by="" if ballot.confirmed_by else proposer.get(source, source),
        rejected=[option for letter, option in ballot.options.items() if ballot.decision not in ("", letter)],
        votes_before=votes.tally(session, "position", index),
        votes_after=votes.tally(session, "converge", index),
        cast_before=votes.cast(session, "position", index),
        cast_after=votes.cast(session, "converge", index),
        dissent=[f"{session.name(each.member)}: {votes.part(each, 'Position')}" for each in opposed],
        row=row,
        filed=ballot.filed,
    )


def outcomes_of(session: Session, document: str) -> list[Outcome]:
    rows, found = outcomes.decision_log(document), []
    for index, ballot in enumerate(session.ballots):
        row = outcomes.own_row(ballot, rows) if ballot.decision else None
        if row:
            rows.remove(row)
        found.append(_outcome(session, index, ballot, row))
    return found


def _member(session: Session, seat: Seat) -> Member:
    first = session.answers.get(f"position-{seat.id}", Answer("position", seat.id))
    final = session.answers.get(f"converge-{seat.id}", Answer("converge", seat.id))
    ideas = session.answers.get(f"ideas-{seat.id}", first)
    dissent = next((votes.part(each, "Position") for each in views.dissenters(session) if each.member == seat.id), "")
    return Member(
        id=seat.id,
        name=seat.name,
        reason=seat.reason,
        position=ideas.text,
        final=final.text,
        vote_before=first.vote,
        vote_after=final.vote,
        changed_by=votes.changed_by(final.text) if final.vote != first.vote else "",
        dissent=dissent,
        absent=ideas.absent or final.absent,
    )


def _finding(session: Session, merged: findings.Merged) -> Finding:
    lead = merged.lead
    return Finding(
        id=lead.id,
        severity=merged.severity,
        title=lead.title,
        text=lead.text,
        places=merged.places,
        fix=lead.fix,
        members=[session.name(member) for member in merged.members],
        twins=[Twin(each.id, session.name(each.member), each.title, each.text) for each in merged.twins],
        disposition="refute" if merged.is_refuted else lead.disposition,
        reason=lead.reason or (merged.refutation if merged.is_refuted else ""),
        waived=merged.waived,
        blocker=merged.is_blocker and lead.step != "audit",
    )


def read(project: Path, folder: Path) -> Summary:
    session, written = sessions.load(project, folder), documents(project, folder)
    names = [places.relative(project, path) for path in written]
    text = files.read_text(written[0]) if written else ""
    decided = outcomes_of(session, text)
    first = decided[0] if decided else _outcome(session, 0, Ballot(), None)
    return Summary(
        id=session.id,
        path=places.relative(project, folder),
        document=names[0] if names else "",
        documents=names,
        title=views.title(session),
        idea=session.idea,
        mode=session.mode,
        theme=session.theme,
        created=session.created,
        updated=session.updated,
        phase=steps.phase(session),
        status=session.status,
        question=first.question,
        options=first.options,
        decision=first.decision,
        decided_by=first.decided_by,
        rejected=first.rejected,
        voices=views.voices(session),
        votes_before=votes.tally(session, "position"),
        votes_after=votes.tally(session, "converge"),
        decisions=outcomes.decision_log(text),
        members=[_member(session, seat) for seat in session.seats],
        calls=session.calls,
        findings=[_finding(session, each) for each in findings.ranked(session.findings)],
        coverage=reports.coverage(session, "position", "inspect", "audit"),
        outcomes=decided,
        approved_by=session.approved_by,
        design_words=session.design_words,
    )
