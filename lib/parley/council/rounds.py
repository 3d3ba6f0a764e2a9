"""Taking the members' answers, and closing a round when all are in."""

from __future__ import annotations

from parley.council import answers, citations, records, seal, steps, themes, views, votes
from parley.council.sessions import OpenSession
from parley.council.state import Answer

ATTEMPTS = 2


def take(opened: OpenSession, step: str, call: steps.Call, text: str, missing: str = "") -> str:
    """Seal an answer. Returns what is wrong with it; a second failure makes the member absent."""
    project, folder, session = opened.project, opened.folder, opened.session
    try:
        if missing:
            raise answers.Malformed(missing)
        answers.check_member(session, step, call.member, text)
    except answers.Malformed as problem:
        failures = session.problems.setdefault(call.id, [])
        failures.append(str(problem))
        if text:
            seal.put(project, folder, session, f"{call.id}-{len(failures)}", text)
        if len(failures) % ATTEMPTS == 0:
            session.answers[call.id] = Answer(step, call.member, absent=True)
        return str(problem)
    seal.put(project, folder, session, call.id, citations.checked(project, text))
    session.answers[call.id] = Answer(step, call.member, sealed=True)
    return ""


def close_if_complete(opened: OpenSession) -> bool:
    """Open the sealed answers together, count them and write them down."""
    project, folder, session, theme = opened.project, opened.folder, opened.session, opened.theme
    step = next(iter(steps.remaining(session)), "")
    if step not in steps.QUORUM or not steps.can_close(session, step):
        return False
    calls = steps.calls(session, step)
    texts = {call.id: seal.get(project, folder, session, call.id) for call in calls if session.answers[call.id].sealed}
    if lost := [call for call, text in texts.items() if not text]:
        for call_id in lost:
            del session.answers[call_id]
        return False
    for call in calls:
        answer = session.answers[call.id]
        if answer.sealed:
            answer.text = texts[call.id]
            answer.sealed = False
            answer.vote = answers.vote(answer.text, session.options) if step in ("position", "converge") else ""
        if call.id in texts or answer.absent:
            records.member_answer(opened, step, call)
        _keep_rejected(opened, call.id)
    session.done.append(step)
    if step == "position" and "challenge" in session.rules.rounds:
        session.pairs = votes.tension_pairs(session, themes.pairs(theme.values["CHALLENGE_RULES"]))
    if step == session.rules.last_vote:
        session.decision = votes.winner(votes.tally(session, step))
        session.decided_by = "the vote" if session.decision else ""
    if step == "audit":
        records.audit(opened)
    return True


def _keep_rejected(opened: OpenSession, call: str) -> None:
    project, folder, session = opened.project, opened.folder, opened.session
    for number, problem in enumerate(session.problems.get(call, []), 1):
        if text := seal.get(project, folder, session, f"{call}-{number}"):
            parts = f"Not counted: {problem}", views.quoted(text)
            records.write(opened, f"deliberation/rejected/{call}-{number}.md", "Rejected answer", *parts)
