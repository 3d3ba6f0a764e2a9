"""What the conductor's answers and the user's choices do to a session."""

from __future__ import annotations

from parley import Refusal, cli, markdown
from parley.council import (
    agenda,
    answers,
    ballots,
    citations,
    consent,
    dispositions,
    evolution,
    indexes,
    outcomes,
    reading,
    records,
    reported,
    rounds,
    scoring,
    seal,
    steering,
    steps,
    views,
    votes,
)
from parley.council.answers import Malformed
from parley.council.sessions import OpenSession
from parley.council.state import CHANGE_REQUEST, Exchange, Session
from parley.formats import prd

DECIDING = ("review-converge", "review-design", "action")  # The steps that show the user what is decided.


def take_text(opened: OpenSession, step: steps.Step, text: str) -> None:
    """Apply an answer from the conductor, or the user's answers in the interview."""
    answers.check_sections(step.kind, text)
    session = opened.session
    if step.kind == "questions":
        _questions(opened, text)
    elif step.kind == "answers":
        session.interview[-1].answers = text
        records.write(opened, "interview-transcript.md", "Interview Transcript", views.transcript(session))
    elif step.kind == "brief":
        session.ballots = ballots.read(text)
        session.brief = citations.checked(opened.project, text)
        if session.discussion:
            agenda.link(opened.project, session)
        records.brief(opened)
    elif step.kind == "assembly":
        roster = opened.theme.roster(opened.project)
        ratings = answers.ratings(text, roster)
        session.scores = scoring.rate(opened.project, session, roster, ratings, opened.theme.modifiers())
        seat(opened, _panel(session))
    elif step.kind == "observations":
        session.observations = answers.observations(text, evolution.used(session))
        learn(opened)
    elif step.kind == "report":
        dispositions.take(session, text)
        records.findings_so_far(opened)
    else:
        _document(opened, step.kind, text)
    session.problems.pop(step.name, None)
    session.done.append(step.name)


def _panel(session: Session) -> list[str]:
    if session.rules.seats != "sized":
        return scoring.panel(session.scores, session.rules.seats)
    return [each.id for each in session.scores[: session.target.seats]]


def _questions(opened: OpenSession, text: str) -> None:
    session, questions = opened.session, answers.items(text)
    if reported.is_none(text) and session.interview:
        session.done.append("interview")
    elif 1 <= len(questions) <= 6 and not reported.is_none(text):
        session.interview.append(Exchange(questions))
    else:
        raise Malformed("give one to six questions as a list, one line each", "after the first round, `None` will do")


def _document(opened: OpenSession, kind: str, text: str) -> None:
    session = opened.session
    if kind == "prd" and (problems := prd.problems(prd.parse(text))):
        raise Malformed("; ".join(problems))
    if kind == "prd":
        dispositions.check_blockers(session, prd.parse(text))
    if kind != "prd" and (reserved := markdown.section(text, "Votes", "Dissent", "Caveats")):
        raise Malformed(f"leave out `## {reserved.title}`", "the script adds it from the record")
    if kind != "prd" and session.findings and markdown.section(text, opened.theme.findings_label):
        raise Malformed(f"leave out `## {opened.theme.findings_label}`", "the script adds them from the record")
    if kind in ("design", "sketch"):
        if not any(markdown.tables(answers.body(text, "Decision Log"))):
            raise Malformed("`## Decision Log` needs a table with the columns Decision, Choice, Reason and Rejected")
        outcomes.check_log(session, text)
        if session.pairs and not answers.body(text, "Tension Resolutions"):
            raise Malformed("members disagreed, so the answer needs `## Tension Resolutions`")
    if kind != "prd":
        dispositions.take(session, text)
        records.findings_so_far(opened)
    if kind in ("design", "sketch"):
        _break_ties(session, text)
    records.document(opened, kind, citations.checked(opened.project, text))


def _break_ties(session: Session, text: str) -> None:
    chosen = {}
    for index, tied in votes.ties(session).items():
        options = {letter: session.ballots[index].options[letter] for letter in tied}
        chosen[index] = ballots.letter_for(session, index, text, options, "decision")
    for index, letter in chosen.items():
        session.ballots[index].decision = letter
        session.ballots[index].decided_by = "the conductor, on a tied vote"


def seat(opened: OpenSession, members: list[str]) -> None:
    """Those who have a seat already keep their skills, and their part of the code once it has been read."""
    project, session, theme = opened.project, opened.session, opened.theme
    roster, rules = theme.roster(project), theme.modifiers()
    seated = {each.id: each for each in session.seats}
    session.seats = [seated.get(name) or scoring.seat(project, session, roster[name], rules) for name in members]
    if {"position", "inspect"}.intersection(session.rules.rounds) and not session.heard("position"):
        reading.divide(opened)
    records.assembly(opened)


def learn(opened: OpenSession) -> None:
    """A host's sandbox may forbid the write. The session keeps its observations, and cleanup tries again."""
    try:
        opened.session.offers = evolution.learn(opened.session)
    except (OSError, Refusal) as error:
        cli.warn(f"the skill notes were not saved ({error}); `parley council-sessions cleanup` saves them later")


def take_choice(opened: OpenSession, step: steps.Step, typed: str, note: str, unasked: bool = False) -> None:
    session = opened.session
    choice = next((each for each in step.choices if each.lower() == typed.strip().lower()), "")
    picks = consent.picked(session, typed.strip()) if step.name in DECIDING and session.ballots else {}
    if not choice and not picks:
        raise Refusal(f"the step {step.name} takes --choice {' or '.join(step.choices)}")
    for each in session.asked:
        each.seen = True
    if choice == "revise":
        _revise(session, step, note)
        return
    if note:
        session.guidance.append(note)
        if step.name == "review-position":
            session.settled = False  # Members vote again, having heard the user.
    if step.name in DECIDING:
        by = "" if unasked else consent.person(opened.project)
        if not _take_decision(opened, step, choice, picks, note, by):
            return
    if choice == "stories":
        session.action = choice
        return
    if choice == "retry":
        _forget_absences(session, steps.remaining(session)[0])
        return
    if choice == "enough":
        session.done.append("interview")
    elif step.name == "evolve" and choice != "later":
        evolution.settle(session.offers, "adopted" if choice == "adopt" else "declined")
    elif step.name in ("gates", "action"):
        session.action = {"approved": "team", "ralf": "ralf", "team": "team"}.get(choice, "manual")
    session.done.append(step.name)


def _forget_absences(session: Session, round_name: str) -> None:
    """Those who were absent from the round are then asked again."""
    for call, answer in list(session.answers.items()):
        if answer.absent and answer.step == round_name:
            del session.answers[call]


def _revise(session: Session, step: steps.Step, note: str) -> None:
    if not note:
        raise Refusal("--choice revise needs --note with what the user wants changed")
    redone = session.rules.documents[0] if step.name == "action" else step.name.removeprefix("review-")
    if redone in ("design", "sketch"):
        steering.write_again(session)
        session.guidance.append(note)
    steering.redo(session, redone)
    session.problems[redone] = [f"{CHANGE_REQUEST}: {note}"]


def _take_decision(
    opened: OpenSession, step: steps.Step, choice: str, picks: dict[int, str], note: str, by: str
) -> bool:
    """Returns whether the step is over. It is not if another option was picked, so that the design is out of date."""
    session = opened.session
    if step.name == "review-converge":
        consent.decide(session, picks, note, by)
        return True
    if any(session.ballots[index].decision != letter for index, letter in picks.items()):
        consent.decide(session, picks, note, by)
        steering.write_again(session)
        return False
    if choice != "manual":
        consent.approve_design(session, note, by)
    elif by and note:
        session.design_words = note
    else:
        return True
    records.restate(opened)
    return True


def catch_up(opened: OpenSession) -> None:
    """Close a round that was left sealed for its last member's correction."""
    step = steps.current(opened.session)
    if step.actor == "members" and not step.calls:
        commit(opened)


def commit(opened: OpenSession, keep_sealed: bool = False) -> None:
    """Store a change. The state goes last but for the indexes, so a crash before it only repeats the step."""
    project, folder, session, theme = opened.project, opened.folder, opened.session, opened.theme
    closed = not keep_sealed and rounds.close_if_complete(opened)
    if session.discussion and set(steps.remaining(session)) <= {"team", "ralf"}:
        agenda.file_decisions(opened)
    session.status = "active" if steps.remaining(session) else "completed"
    records.save(opened)
    if closed:
        seal.clear(project, folder, session)
    if not any(each.sealed for each in session.answers.values()):
        indexes.refresh(project, theme)
