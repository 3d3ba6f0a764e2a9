"""Taking the members' answers, and closing a round when all are in."""

from __future__ import annotations

from parley.council import (
    answers,
    ballots,
    citations,
    dispositions,
    findings,
    modes,
    quotations,
    reading,
    records,
    reported,
    seal,
    steps,
    themes,
    views,
    votes,
)
from parley.council.sessions import OpenSession
from parley.council.state import Answer, Finding, Session

ATTEMPTS = 2
VOTING = ("position", "converge")


def take(opened: OpenSession, step: str, call: steps.Call, text: str, missing: str = "") -> str:
    """Seal an answer. Returns what is wrong with it; a second failure makes the member absent."""
    project, folder, session = opened.project, opened.folder, opened.session
    try:
        if missing:
            raise answers.Malformed(missing)
        _check(session, step, call, text)
        is_last_attempt = len(session.problems.get(call.id, [])) % ATTEMPTS == ATTEMPTS - 1
        if not is_last_attempt:  # A missing severity or later vote is not worth losing the whole answer.
            _check_details(session, step, text)
    except answers.Malformed as problem:
        failures = session.problems.setdefault(call.id, [])
        failures.append(str(problem))
        if text:
            seal.put(project, folder, session, f"{call.id}-{len(failures)}", text)
        if len(failures) % ATTEMPTS == 0:
            session.answers[call.id] = Answer(step, call.member, absent=True)
        return str(problem)
    _seal(opened, step, call, text)
    return ""


def _check(session: Session, step: str, call: steps.Call, text: str) -> None:
    answers.check_member(step, text)
    if step in VOTING:
        ballots.check(session, call.member, text)
    if step == "refute":
        dispositions.check_verdicts(text, session.checks[call.member])


def _check_details(session: Session, step: str, text: str) -> None:
    answers.check_findings(step, text)
    if step in VOTING:
        ballots.check_complete(session, text)


def _seal(opened: OpenSession, step: str, call: steps.Call, text: str) -> None:
    project, session = opened.project, opened.session
    text = citations.delimited(project, text, session.target.files)
    quoting = range(text.count("\n") + 1) if step == "refute" else reported.lines_of(text)
    checker = quotations.Checker(project, session.target.revision, reading.diff(opened))
    seal.put(project, opened.folder, session, call.id, quotations.checked(checker, text, quoting))
    session.answers[call.id] = Answer(step, call.member, sealed=True)


def correctable(session: Session, name: str) -> steps.Call | None:
    """The call of this name, if its answer is still sealed."""
    answer = session.answers.get(name)
    if not answer or not answer.sealed:
        return None
    return next((call for call in steps.calls(session, answer.step) if call.id == name), None)


def correct(opened: OpenSession, call: steps.Call, text: str) -> str:
    """Replace a sealed answer. Returns what is wrong with the new one; the earlier one then stays."""
    step = opened.session.answers[call.id].step
    try:
        _check(opened.session, step, call, text)
        _check_details(opened.session, step, text)
    except answers.Malformed as problem:
        return f"{problem}; the earlier answer stands"
    _seal(opened, step, call, text)
    return ""


def _findings_in(opened: OpenSession, call: str) -> list[Finding]:
    answer = opened.session.answers.get(call)
    text = answer.text or seal.get(opened.project, opened.folder, opened.session, call) if answer else ""
    return reported.findings(text)


def _doubtful(opened: OpenSession, call: str) -> list[int]:
    """The numbers of the findings that a member can still mend, and has reason to."""
    found = _findings_in(opened, call) if correctable(opened.session, call) else []
    return [number for number, each in enumerate(found, 1) if citations.unverified(each.text)]


def receipt(opened: OpenSession, call: str) -> str:
    """What a member should know about its answer. It gives numbers only, since the answer may be sealed."""
    found = _findings_in(opened, call)
    said = f" Findings read: {len(found)}." if found else ""
    if numbers := ", ".join(map(str, _doubtful(opened, call))):
        said += f" A place or quotation was not found in number {numbers}, and is marked as unverified."
        said += " While the round is sealed, you may submit the whole answer again."
    return said


def close_if_complete(opened: OpenSession) -> bool:
    """Open the sealed answers together, count them and write them down."""
    project, folder, session = opened.project, opened.folder, opened.session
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
            if step in VOTING:
                answer.vote, *answer.more_votes = ballots.cast(session, answer.text, count=True)
            reported.collect(session, step, call.member, answer.text)
            if step == "refute":
                dispositions.take_verdicts(session, call.member, answer.text)
        if call.id in texts or answer.absent:
            records.member_answer(opened, step, call)
        _keep_rejected(opened, call.id)
    session.done.append(step)
    _plan_next_round(opened, step)
    if step == session.rules.last_vote or (step == "position" and session.settled):
        for index, ballot in enumerate(session.ballots):
            ballot.decision = votes.winner(votes.tally(session, step, index))
            ballot.decided_by = "the vote" if ballot.decision else ""
    records.findings_so_far(opened)
    return True


def _plan_next_round(opened: OpenSession, step: str) -> None:
    """Those who disagree challenge each other. With nothing to dispute, the doubtful findings are checked."""
    session = opened.session
    is_debate = step == "position" and "challenge" in session.rules.rounds
    if is_debate and {"challenge", "refute"}.intersection(session.done):
        return  # A late seat's position goes straight to Converge.
    if is_debate:
        session.pairs = votes.tension_pairs(session, themes.pairs(opened.theme.values["CHALLENGE_RULES"]))
        session.checks = {}
    all_agree = is_debate and votes.all_agree(session, step)
    if all_agree:
        session.settled = session.mode not in modes.KEEP_EVERY_ROUND and not session.steered
    if all_agree or step == "inspect":
        session.checks = findings.share_out_checks(session, [each.member for each in session.heard(step).values()])
    if step == "refute":
        has_changed = any(each.verdict == "refuted" or each.step == step for each in session.findings)
        session.settled = session.settled and not has_changed


def _keep_rejected(opened: OpenSession, call: str) -> None:
    project, folder, session = opened.project, opened.folder, opened.session
    for number, problem in enumerate(session.problems.get(call, []), 1):
        if text := seal.get(project, folder, session, f"{call}-{number}"):
            parts = f"Not counted: {problem}", views.quoted(text)
            records.write(opened, f"deliberation/rejected/{call}-{number}.md", "Rejected answer", *parts)
