"""The next step, as JSON for a program or as instructions for a conductor in a chat."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from parley import cli, files, git, places
from parley.council import briefs, records, steps, summary, views
from parley.council.sessions import OpenSession
from parley.council.state import CONDUCTOR, Session
from parley.council.views import headed, joined, listed
from parley.formats import prd

FINDINGS_SHOWN = 10


def _save_brief(sitting: OpenSession, name: str, text: str) -> Path:
    git.ignore(sitting.project, sitting.path("briefs"), "*")
    path = sitting.path(f"briefs/{name}.md")
    files.write(path, text + "\n")
    return path


def _stories(sitting: OpenSession) -> str:
    stories = prd.read(sitting.path("prd.md")).stories if sitting.path("prd.md").is_file() else []
    rows = [(each.id, each.title, len(each.criteria), ", ".join(each.depends)) for each in stories]
    return views.table(("Story", "Title", "Criteria", "After"), rows)


def _vote(session: Session) -> str:
    return joined(views.count(session), views.best_cases(session), views.voices(session))


def report(sitting: OpenSession, step: steps.Step) -> str:
    """What the user is shown at this step."""
    session = sitting.session
    subject = step.kind.removeprefix("review-")
    written = listed(places.shown(path) for path in summary.documents(sitting.project, sitting.folder))
    if step.name == "no-quorum":
        return views.caveats(session, steps.remaining(session)[0])
    if step.name == "done":
        unseen = "converge" not in session.rules.touchpoints
        result = joined(views.count(session), views.best_cases(session)) if unseen else ""
        audit = records.audit_summary(session, FINDINGS_SHOWN) if session.mode == "audit" else ""
        return joined(result, audit, views.verdict(session), views.voices(session), written)
    if step.actor != "user":
        return ""
    views_by_subject: dict[str, Callable[[], str]] = {
        "intake": lambda: views.quoted(session.idea),
        "answers": lambda: "\n".join(f"{n}. {each}" for n, each in enumerate(session.interview[-1].questions, 1)),
        "brief": lambda: session.brief,
        "assembly": lambda: views.seats(session),
        "position": lambda: _vote(session),
        "challenge": lambda: views.challenges(session),
        "converge": lambda: _vote(session),
        "audit": lambda: joined(records.audit_summary(session, FINDINGS_SHOWN), written),
        "design": lambda: joined(views.verdict(session), written),
        "evolve": lambda: listed(f"{each.skill}: {each.text}" for each in session.offers),
    }
    view = views_by_subject.get(subject, lambda: joined(_stories(sitting), written))
    return joined(view(), views.caveats(session, subject))


def _before_a_round(session: Session, step: steps.Step) -> bool:
    """Whether the user's word now starts members' calls, so that they should see how many."""
    return step.name.startswith("review-") and any(name in steps.QUORUM for name in steps.remaining(session)[1:2])


def _label(sitting: OpenSession) -> str:
    phase = steps.phase(sitting.session)
    return sitting.theme.label(phase, list(steps.PHASES).index(phase))


def _team(sitting: OpenSession) -> str:
    return sitting.theme.prose("TEAM_PREFIX") + sitting.session.slug


def as_json(sitting: OpenSession) -> dict[str, Any]:
    project, folder, session, _ = sitting
    step, calls = steps.current(session), []
    for call in step.calls:
        own = call.member == CONDUCTOR
        text = briefs.for_conductor(sitting, step) if own else briefs.for_member(sitting, step.name, call)
        calls.append(
            {
                "id": call.id,
                "member": call.member,
                "model": next((seat.model for seat in session.seats if seat.id == call.member), ""),
                "brief": places.relative(project, _save_brief(sitting, f"{call.id}.prompt", text)),
                "attempt": len(session.problems.get(call.id, [])) + 1,
            }
        )
    documents = [places.relative(project, path) for path in summary.documents(project, folder)]
    unreviewed_round = step.actor == "members" and not session.rules.touchpoints
    spending = not session.calls or unreviewed_round or _before_a_round(session, step)
    return {
        "session": session.id,
        "folder": places.relative(project, folder),
        "mode": session.mode,
        "phase": steps.phase(session),
        "label": _label(sitting),
        "step": step.name,
        "actor": step.actor,
        "text": joined(report(sitting, step), views.plan(session, with_conductor=True) if spending else ""),
        "calls": calls,
        "questions": session.interview[-1].questions if step.kind == "answers" else [],
        "choices": step.choices,
        "default": step.default,
        "seats": [seat.id for seat in session.seats],
        "plan": steps.plan(session, with_conductor=True)._asdict(),
        "team": _team(sitting),
        "prd": next((name for name in documents if name.endswith("/prd.md")), ""),
        "documents": documents,
    }


def _commands(sitting: OpenSession, call: str) -> dict[str, str]:
    name = shlex.quote(sitting.session.id)
    draft = places.shown(sitting.project / cli.DRAFTS / f"{call}-{sitting.session.key[:6]}.md")
    return {
        "parley": places.COMMAND,
        "session": name,
        "submit": f"{places.COMMAND} council-submit {name} --step {call}",
        "draft": shlex.quote(draft),
        "prd": shlex.quote(places.shown(sitting.folder / "prd.md")),
        "team": _team(sitting),
        "flags": "--unattended --detach" if sitting.session.rules.action == "auto" else "--detach",
    }


def _convene(sitting: OpenSession, step: steps.Step) -> str:
    project, _, session, theme = sitting
    types = {name: member.subagent for name, member in theme.roster(project).items()}
    models = {seat.id: seat.model for seat in session.seats}
    lines = []
    for call in step.calls:
        hand_in = briefs.prose(project, "hand-in", **_commands(sitting, call.id))
        path = _save_brief(
            sitting, call.id, joined(briefs.for_member(sitting, step.name, call), headed("Handing in", hand_in))
        )
        wishes = {"subagent": types.get(call.member, "").removesuffix("general"), "model": models[call.member]}
        notes = [f"{name}: {value}" for name, value in wishes.items() if value]
        notes += ["second try"] * (call.id in session.problems)
        lines.append(f"{call.id}: {places.shown(path)}" + (f" ({', '.join(notes)})" if notes else ""))
    return briefs.prose(project, "convene", calls=listed(lines), **_commands(sitting, "CALL"))


def _instructions(sitting: OpenSession, step: steps.Step) -> str:
    project, values = sitting.project, _commands(sitting, step.name)
    if step.actor == "members":
        return _convene(sitting, step)
    if step.actor == CONDUCTOR:
        dossier = places.shown(_save_brief(sitting, "record", briefs.dossier(sitting, step)))
        return joined(briefs.conductor_task(sitting, step), briefs.prose(project, "write", dossier=dossier, **values))
    section = step.kind
    if section.startswith("review-") and section not in ("review-assembly", "review-converge"):
        section = "review-draft" if "revise" in step.choices else "review"
    plan = views.plan(sitting.session) if _before_a_round(sitting.session, step) else ""
    task = briefs.prose(project, section, choices=", ".join(step.choices), **values)
    return joined(report(sitting, step), plan, task)


def as_text(sitting: OpenSession) -> str:
    step = steps.current(sitting.session)
    git.ignore(sitting.project, sitting.project / cli.DRAFTS, "*")  # Not every host's file tool makes folders.
    return joined(f"# {sitting.theme.name}, {_label(sitting)}: {step.name}", _instructions(sitting, step))


def opening(sitting: OpenSession) -> str:
    """What a conductor needs once, at the start or on a resume."""
    session = sitting.session
    return joined(
        places.shown(sitting.folder),
        briefs.conductor(sitting),
        headed("Rules of this council", sitting.theme.prose("EXTRA_MECHANICS")),
        headed("Earlier decisions", session.recall),
        briefs.prose(
            sitting.project, "opening", mode=session.mode, idea=views.title(session), plan=views.plan(session)
        ),
    )


def show(sitting: OpenSession, json: bool, introduce: bool = False) -> None:
    if json:
        cli.print_json(as_json(sitting))
    else:
        print(joined(opening(sitting) if introduce else "", as_text(sitting)))
