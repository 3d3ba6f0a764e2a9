"""The engine's prose, and the briefs that are built from it."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from parley import Refusal, files, markdown, places
from parley.council import evolution, modes, scoring, steps, themes, views, votes
from parley.council.sessions import OpenSession
from parley.council.state import CHANGE_REQUEST
from parley.council.views import headed, joined, listed
from parley.personas import catalogue, skill_notes, workspaces
from parley.plans import gates

WORKSPACE_ROOM = 12_000


@cache
def _engine(project: Path) -> dict[str, str]:
    """The engine's sections. A copy in the project or the user's folder replaces only those that it has."""
    found = {}
    for layer in reversed(places.layers(project)):
        path = layer / "commands" / themes.ENGINE
        if path.is_file() and (layer in (places.CODE, places.data()) or places.contains(project, path)):
            parts = markdown.sections(files.read_text(path, catalogue.SIZE_LIMIT))
            found.update({part.title.lower(): part.body.strip() for part in parts if part.level == 2})
    return found


def prose(project: Path, section: str, /, **values: object) -> str:
    """A section of the engine with each {name} filled in."""
    if section not in _engine(project):
        raise Refusal(f"commands/{themes.ENGINE} has no section `## {section}`; run `make install` again")
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), _engine(project)[section])


def _file(sitting: OpenSession, name: str) -> str:
    path = sitting.path(name)
    return re.sub(r"\A# .*\n", "", files.read_text(path)) if path.is_file() else ""


def common(sitting: OpenSession) -> str:
    """What every member is told, word for word."""
    session = sitting.session
    return joined(
        headed("The idea", session.idea),
        headed("The interview", views.transcript(session) or _file(sitting, "interview-transcript.md")),
        headed("The brief", session.brief),
        headed("Further word from the user", listed(session.guidance)),
        headed("Earlier decisions in this project", session.recall),
        headed("The workspace", workspaces.context(sitting.project, WORKSPACE_ROOM)),
        headed("Rules of this council", sitting.theme.prose("EXTRA_MECHANICS")),
    )


def _debate(sitting: OpenSession, step: str, call: steps.Call) -> tuple[str, int]:
    """The positions and challenges as this reader sees them, and the number of the one to answer."""
    session = sitting.session
    order = votes.shuffled(session, call.member)
    numbers = {each.member: number for number, each in enumerate(order, 1)}
    challenges = session.heard("challenge") if step == "converge" else {}
    parts = []
    for number, each in enumerate(order, 1):
        letter = f" (for option {each.vote})" if each.vote else ""
        parts.append(headed(f"Position {number}{letter}", votes.unsigned(session, each.text)))
        for other in steps.calls(session, "challenge"):
            if other.subject == each.member and other.id in challenges:
                # Its author saw the positions in another order.
                theirs = dict(enumerate((seen.member for seen in votes.shuffled(session, other.member)), 1))
                text = renumbered(challenges[other.id].text, {old: numbers[who] for old, who in theirs.items()})
                parts.append(headed(f"A challenge to position {number}", votes.unsigned(session, text), 3))
    return joined(*parts), numbers.get(call.subject, 0)


def renumbered(text: str, numbers: dict[int, int]) -> str:
    return re.sub(r"(?i)\b(position )(\d)\b", lambda found: f"{found[1]}{numbers.get(int(found[2]), found[2])}", text)


def for_member(sitting: OpenSession, step: str, call: steps.Call) -> str:
    project, _, session, theme = sitting
    seat = next(each for each in session.seats if each.id == call.member)
    skills = [skill_notes.inlined(catalogue.skill(project, name)) for name in seat.skills]
    material, target = _debate(sitting, step, call) if step in ("challenge", "converge") else ("", 0)
    if step == "audit":
        zone = session.zones[int(call.subject) - 1]
        more = f"And {zone.size - len(zone.files)} more in the same folders." * (zone.size > len(zone.files))
        material = headed(f"Your zone: {markdown.one_line(zone.name)}", joined(listed(zone.files), more))
    task = prose(
        project,
        step,
        question=session.question,
        options=listed(views.option(session, letter) for letter in session.options),
        vote=votes.ballots(session, "position").get(call.member, "not recorded"),
        target=target,
    )
    return joined(
        f"# Brief for {seat.name}: {step}",
        prose(project, "member", project=project),
        headed("Your persona", theme.persona(project, seat.id).body),
        headed("Your methods", joined(*skills)),
        common(sitting),
        material,
        headed("Your task", joined(task, again(sitting, call.id))),
    )


def again(sitting: OpenSession, call: str) -> str:
    """Why the call is repeated. A change that the user asked for outlasts a malformed attempt at it."""
    problems = sitting.session.problems.get(call, [])
    reasons = [each for each in problems[:-1] if each.startswith(CHANGE_REQUEST)] + problems[-1:]
    return prose(sitting.project, "again", problem=", and ".join(reasons)) if reasons else ""


def conductor_task(sitting: OpenSession, step: steps.Step) -> str:
    project, _, session, theme = sitting
    values: dict[str, object] = {"number": len(session.interview) + 1, "most": modes.MOST_INTERVIEWS}
    if step.kind in ("questions", "assembly"):
        roster, text = [each.persona for each in theme.roster(project).values()], scoring.subject(session)
        likely = sorted(roster, key=lambda each: -len(catalogue.mentioned(each.keywords, text)))[:4]
        shown = roster if step.kind == "assembly" else likely
        values["members"] = "\n".join(f"- {each.id} ({each.lens})" for each in shown)
    elif step.kind == "answers":
        values["questions"] = listed(session.interview[-1].questions)
    elif step.kind == "observations":
        earlier = {skill: skill_notes.notes(skill) for skill in evolution.used(session)}
        values["skills"] = listed(f"{k} (noted before: {' / '.join(v)})" if v else k for k, v in earlier.items())
    tied = step.kind in ("design", "sketch") and not session.decision and votes.last_words(session)
    leaders = votes.leaders(votes.tally(session, session.rules.last_vote))
    questions = "more-questions" if session.interview else "questions"
    section = {"questions": questions, "answers": "assume"}.get(step.kind, step.kind)
    return joined(
        prose(project, section, **values),
        views.verdict(session) if step.kind in ("design", "sketch") else "",
        prose(project, "tie", tied=", ".join(leaders)) if tied else "",
        again(sitting, step.name),
    )


def dossier(sitting: OpenSession, step: steps.Step) -> str:
    """The record so far, as much of it as this step of the conductor needs."""
    session = sitting.session
    parts = [common(sitting)]
    if step.kind == "prd":
        parts += [headed("The design", _file(sitting, modes.DOCUMENTS[session.rules.documents[0]]))]
        approved = gates.approved(sitting.project)
        commands = listed(f"`{command}`" for command in approved.commands) if approved else ""
        parts += [headed("Quality gates that the user has approved", commands)]
        parts += [headed("Skills that stories may name", listed(evolution.used(session)))]
    elif step.kind in (*modes.DOCUMENTS, "observations"):
        for name in ("ideas", *modes.DEBATE):
            parts += [
                headed(f"{session.name(each.member)}, {name}", each.text) for each in session.heard(name).values()
            ]
        parts += [headed("The count", joined(views.count(session), views.verdict(session)))]
        parts += [headed("The audit", _file(sitting, modes.DOCUMENTS["audit"]))]
    if step.kind in modes.DOCUMENTS:
        parts += [headed("Your last version", _file(sitting, modes.DOCUMENTS[step.kind]))]
    return joined(*parts)


def conductor(sitting: OpenSession) -> str:
    return sitting.theme.persona(sitting.project, sitting.theme.values["CONDUCTOR_PERSONA"]).body


def for_conductor(sitting: OpenSession, step: steps.Step) -> str:
    """The conductor's step as a whole prompt, for a model that has seen nothing else."""
    task = joined(conductor_task(sitting, step), prose(sitting.project, "headless"))
    persona = headed("Your persona", conductor(sitting))
    return joined(f"# Brief for the conductor: {step.name}", persona, dossier(sitting, step), headed("Your task", task))
