"""The engine's prose, and the briefs that are built from it."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from parley import Refusal, files, markdown, places
from parley.council import (
    evolution,
    findings,
    modes,
    reading,
    records,
    reported,
    reports,
    scoring,
    steps,
    themes,
    views,
    votes,
)
from parley.council.sessions import OpenSession
from parley.council.state import CHANGE_REQUEST, Session, Target, Zone
from parley.council.views import headed, joined, listed
from parley.personas import catalogue, skill_notes, workspaces
from parley.plans import gates

WORKSPACE_ROOM = 12_000
TARGET_OPENING = 20_000  # Characters that are enough to choose reviewers by.
INTERVIEW_LENSES = 4  # So many of the likeliest members lend their view to the interview's questions.


@cache
def _engine(project: Path) -> dict[str, str]:
    """The engine's sections. A copy in the project or the user's folder replaces only those that it has."""
    found = {}
    for layer in reversed(places.layers(project)):
        path = layer / "commands" / themes.ENGINE
        is_trusted = layer in (places.CODE, places.data())
        if path.is_file() and (is_trusted or places.contains(project, path)):
            parts = markdown.sections(files.read_text(path, catalogue.SIZE_LIMIT))
            found.update({part.title.lower(): part.body.strip() for part in parts if part.level == 2})
    return found


def prose(project: Path, section: str, /, **values: object) -> str:
    """A section of the engine with each {name} filled in."""
    if section not in _engine(project):
        raise Refusal(
            f"there is no section `## {section}`", "run `make install` again", path=f"commands/{themes.ENGINE}"
        )
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), _engine(project)[section])


def _record_text(opened: OpenSession, name: str) -> str:
    """One of the session's files without its title; empty if it is not written yet."""
    path = opened.path(name)
    return re.sub(r"\A# .*\n", "", files.read_text(path)) if path.is_file() else ""


def common(opened: OpenSession) -> str:
    """What every member is told, word for word."""
    session = opened.session
    return joined(
        headed("The idea", session.idea),
        headed("The discussion so far", session.agenda),
        headed("The interview", views.transcript(session) or _record_text(opened, "interview-transcript.md")),
        headed("The brief", session.brief),
        headed("Further word from the user", listed(session.guidance)),
        headed("The user's questions to single members", votes.unsigned(session, views.asked(session))),
        headed("Earlier decisions in this project", session.recall),
        headed("Recorded decisions that govern this work", session.governing),
        headed("The workspace", workspaces.context(opened.project, WORKSPACE_ROOM)),
        headed("Rules of this council", opened.theme.prose("EXTRA_MECHANICS")),
    )


def _debate(opened: OpenSession, step: str, call: steps.Call) -> tuple[str, int]:
    """The positions and challenges as this reader sees them, and the number of the one to answer."""
    session = opened.session
    order = votes.shuffled(session, call.member)
    numbers = {each.member: number for number, each in enumerate(order, 1)}
    challenges = session.heard("challenge") if step == "converge" else {}
    parts = []
    for number, position in enumerate(order, 1):
        letter = f" (for option {votes.spelled(session, position)})" if position.vote else ""
        parts.append(headed(f"Position {number}{letter}", votes.unsigned(session, position.text)))
        for challenge in steps.calls(session, "challenge"):
            if challenge.subject == position.member and challenge.id in challenges:
                authors_order = votes.shuffled(session, challenge.member)
                new_numbers = {old: numbers[seen.member] for old, seen in enumerate(authors_order, 1)}
                text = renumbered(challenges[challenge.id].text, new_numbers)
                parts.append(headed(f"A challenge to position {number}", votes.unsigned(session, text), 3))
    return joined(*parts), numbers.get(call.subject, 0)


def renumbered(text: str, numbers: dict[int, int]) -> str:
    """The text with each "position N" as another reader knows it."""
    return re.sub(r"(?i)\b(position )(\d)\b", lambda found: f"{found[1]}{numbers.get(int(found[2]), found[2])}", text)


def _files(heading: str, zone: Zone) -> str:
    unlisted = zone.size - len(zone.files)
    more = f"And {unlisted} more in the same folders." if unlisted > 0 else ""
    return headed(f"{heading}: {markdown.one_line(zone.name)}", joined(listed(zone.files), more))


def _target(project: Path, target: Target) -> str:
    """The whole target. A document's lines are numbered, so that members can cite them."""
    if target.kind in ("", "text"):
        return ""  # The idea is the target.
    text = target.text
    if target.kind == "document":
        text = "\n".join(f"{number}\t{line}" for number, line in enumerate(text.rstrip("\n").split("\n"), 1))
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    where = prose(project, "revision", revision=target.revision) if target.revision else ""
    heading = "The files of the whole target" if target.is_divided else "The target"
    return joined(f"## {heading}: {markdown.inline(target.title)}", where, f"{fence}\n{text}\n{fence}")


def _share(opened: OpenSession, member: str) -> str:
    """How to read a target that is too large for one member."""
    if not opened.session.target.is_divided:
        return ""
    pieces = listed(f"`{places.shown(path)}`" for path in reading.share(opened, member))
    return joined(prose(opened.project, "share"), prose(opened.project, "share-files") if pieces else "", pieces)


def _member_task(opened: OpenSession, step: str, call: steps.Call, target: int) -> str:
    project, session = opened.project, opened.session
    if step == "ask":
        return prose(project, step, question=session.asked[int(call.subject) - 1].question)
    first = session.answers.get(f"position-{call.member}")
    vote = votes.spelled(session, first) if first else ""
    question, options = "", views.questions(session)
    if len(session.ballots) == 1:
        (ballot,) = session.ballots
        question, options = ballot.question, listed(views.option(ballot, letter) for letter in ballot.options)
    task = prose(project, step, question=question, options=options, vote=vote or "not recorded", target=target)
    if session.has_several and step in ("position", "converge"):
        lines = "\n".join(f"Vote {number}: a letter" for number in range(1, len(session.ballots) + 1))
        return joined(task.replace("Vote: a letter", lines).strip(), prose(project, "several"))
    return task


def for_member(opened: OpenSession, step: str, call: steps.Call) -> str:
    if step == "inspect":
        reading.restore(opened)
    project, session, theme = opened.project, opened.session, opened.theme
    seat = next(each for each in session.seats if each.id == call.member)
    skills = [skill_notes.inlined(catalogue.skill(project, name)) for name in seat.skills]
    material, target = "", 0
    if step in ("challenge", "converge"):
        material, target = _debate(opened, step, call)
    elif step == "ask":
        own = [each for each in session.answers.values() if each.member == call.member and each.step != "ask"]
        material = joined(*(headed(f"Your answer in the {each.step} round", each.text) for each in own))
    elif step == "audit":
        material = _files("Your zone", session.zones[int(call.subject) - 1])
    elif step == "refute":
        material = headed("The findings to check", votes.unsigned(session, reports.to_check(session, call.member)))
    reads_the_code = step in ("position", "inspect", "audit")
    part = session.parts.get(call.member) if step in ("position", "inspect") else None
    task = _member_task(opened, step, call, target)
    if step == "inspect":
        task = joined(task, _share(opened, call.member))
    elif step == "refute" and session.target.is_divided and session.target.is_diff:
        task = joined(task, prose(project, "whole-diff", folder=places.shown(opened.path("shares"))))
    return joined(
        f"# Brief for {seat.name}: {step}",
        prose(project, "member", project=project),
        headed("Your persona", theme.persona(project, seat.id).body),
        headed("Your methods", joined(*skills)) if step != "refute" else "",
        _files("Your part of the code", part) if part else "",
        common(opened),
        _target(project, session.target),
        material,
        headed("Your task", joined(task, prose(project, "findings") if reads_the_code else "", again(opened, call.id))),
    )


def again(opened: OpenSession, call: str) -> str:
    """Why the call is repeated. A change that the user asked for outlasts a malformed attempt at it."""
    problems = opened.session.problems.get(call, [])
    reasons = [each for each in problems[:-1] if each.startswith(CHANGE_REQUEST)] + problems[-1:]
    return prose(opened.project, "again", problem=", and ".join(reasons)) if reasons else ""


def _task_values(opened: OpenSession, step: steps.Step) -> dict[str, object]:
    """What fills the blanks in the engine's section for this step of the conductor."""
    session = opened.session
    values: dict[str, object] = {"number": len(session.interview) + 1, "most": modes.MOST_INTERVIEWS}
    if step.kind in ("questions", "assembly"):
        values["seats"] = session.target.seats if session.rules.seats == "sized" else session.rules.most_seats
        personas = [member.persona for member in opened.theme.roster(opened.project).values()]
        if step.kind == "questions":
            subject = scoring.subject(session, opened.project)
            personas.sort(key=lambda persona: -len(catalogue.mentioned(persona.keywords, subject)))
            personas = personas[:INTERVIEW_LENSES]
        values["members"] = listed(f"{persona.id} ({persona.lens})" for persona in personas)
        if step.kind == "assembly":
            values["members"] = listed(scoring.offer(opened.project, persona) for persona in personas)
    elif step.kind == "answers":
        values["questions"] = listed(session.interview[-1].questions)
    elif step.kind == "prd":
        values["source"] = "the findings to mend" if session.mode == "review" else "the design"
    elif step.kind == "observations":
        values["skills"] = listed(map(_with_earlier_notes, evolution.used(session)))
    return values


def _with_earlier_notes(skill: str) -> str:
    notes = skill_notes.notes(skill)
    return f"{skill} (noted before: {' / '.join(notes)})" if notes else skill


def _task_section(session: Session, step: steps.Step) -> str:
    if step.kind == "questions" and session.interview:
        return "more-questions"
    if step.kind == "assembly" and session.mode == "review":
        return "reviewers"
    return "assume" if step.kind == "answers" else step.kind


def conductor_task(opened: OpenSession, step: steps.Step) -> str:
    project, session = opened.project, opened.session
    parts = [prose(project, _task_section(session, step), **_task_values(opened, step))]
    if step.kind in ("design", "sketch"):
        parts.append(views.verdict(session))
        for index, tied in votes.ties(session).items():
            line = f"Decision {index + 1}" if session.has_several else "Decision"
            parts.append(prose(project, "tie", tied=", ".join(tied), line=line))
    if step.kind in ("questions", "brief") and session.discussion:
        parts.append(prose(project, "agenda", agenda=session.agenda) if step.name in ("questions-1", "brief") else "")
    raised = findings.on_the_idea(session)
    if step.kind in ("design", "sketch", "notes", "report") and raised:
        whole = places.shown(opened.folder / records.findings_file(session))
        parts.append(prose(project, "dispositions", count=len(raised), whole=whole))
    if step.kind == "prd" and raised:
        parts.append(joined(prose(project, "blockers"), reports.blockers(session)))
    return joined(*parts, again(opened, step.name))


def _conductors_part(document: str) -> str:
    """A document without the sections that code adds after the constraints."""
    last_own = markdown.section(document, "Constraints")
    is_followed_by_votes = bool(markdown.section(document, "Votes"))
    return "\n".join(document.split("\n")[: last_own.end]) if last_own and is_followed_by_votes else document


def dossier(opened: OpenSession, step: steps.Step) -> str:
    """The record so far, as much of it as this step of the conductor needs."""
    session = opened.session
    parts = [common(opened)]
    if step.kind == "assembly" and session.mode == "review":
        parts.append(_target(opened.project, replace(session.target, text=session.target.text[:TARGET_OPENING])))
    if step.kind == "prd":
        heading = "The report" if session.mode == "review" else "The design"
        parts.append(headed(heading, _record_text(opened, modes.DOCUMENTS[session.rules.documents[0]])))
    elif step.kind in (*modes.DOCUMENTS, "observations"):
        for round_name in ("ideas", *modes.DEBATE):
            for answer in session.heard(round_name).values():
                text = reported.without_findings(answer.text)
                parts.append(headed(f"{session.name(answer.member)}, {round_name}", text))
        parts.append(headed("The findings", reports.digest(session, records.findings_file(session))))
        parts.append(headed("The count", joined(views.count(session), views.verdict(session))))
        parts.append(headed("The audit", _record_text(opened, modes.DOCUMENTS["audit"])))
    if "prd" in steps.together(session):
        approved = gates.approved(opened.project)
        commands = listed(f"`{command}`" for command in approved.commands) if approved else ""
        parts.append(headed("Quality gates that the user has approved", commands))
        parts.append(headed("Skills that stories may name", listed(evolution.used(session))))
    if step.kind in modes.DOCUMENTS and step.kind != "report":
        parts.append(headed("Your last version", _conductors_part(_record_text(opened, modes.DOCUMENTS[step.kind]))))
    return joined(*parts)


def conductor(opened: OpenSession) -> str:
    return opened.theme.persona(opened.project, opened.theme.values["CONDUCTOR_PERSONA"]).body


def for_conductor(opened: OpenSession, step: steps.Step) -> str:
    """The conductor's step as a whole prompt, for a model that has seen nothing else."""
    task = joined(conductor_task(opened, step), prose(opened.project, "headless"))
    persona = headed("Your persona", conductor(opened))
    return joined(f"# Brief for the conductor: {step.name}", persona, dossier(opened, step), headed("Your task", task))
