"""The next step, as JSON for a program or as instructions for a conductor in a chat."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from parley import cli, files, git, places
from parley.council import answers, briefs, drafts, findings, modes, outcomes, records, reports, steps, summary, views
from parley.council.sessions import OpenSession
from parley.council.state import CONDUCTOR, Session
from parley.council.views import headed, joined, listed
from parley.formats import prd


def _save_brief(opened: OpenSession, name: str, text: str) -> Path:
    git.ignore(opened.project, opened.path("briefs"), "*")
    path = opened.path(f"briefs/{name}.md")
    files.write(path, text + "\n")
    return path


def _stories(opened: OpenSession) -> str:
    stories = prd.read(opened.path("prd.md")).stories if opened.path("prd.md").is_file() else []
    rows = [(each.id, each.title, len(each.criteria), ", ".join(each.depends)) for each in stories]
    return views.table(("Story", "Title", "Criteria", "After"), rows)


def _vote(session: Session) -> str:
    return joined(views.count(session), views.best_cases(session), views.voices(session))


def _findings(opened: OpenSession) -> str:
    session = opened.session
    raised = findings.on_the_idea(session)
    if not raised and "inspect" not in session.done:
        return ""
    whole = places.shown(opened.folder / records.findings_file(session))
    return reports.serious(session, raised, opened.theme.findings_label, whole)


def _audit(opened: OpenSession) -> str:
    whole = places.shown(opened.folder / modes.DOCUMENTS["audit"])
    return reports.serious(opened.session, findings.of_the_audit(opened.session), "Findings", whole)


def _design(opened: OpenSession) -> str:
    """The decisions, and the design in brief, as its file has them now."""
    session, text = opened.session, records.decisive_text(opened)
    parts = [headed(name, answers.body(text, name)) for name in ("Overview", "Decision Log", "Open Questions")]
    user_saw_the_vote = "converge" in session.rules.touchpoints
    return joined("" if user_saw_the_vote else _vote(session), views.verdict(session), *parts)


def _is_design_unseen(session: Session) -> bool:
    """Whether stories are about to be built on a design that the user is not asked to review."""
    return "design" in session.done and "design" not in session.rules.touchpoints


def _proposals(opened: OpenSession) -> str:
    """How to confirm what nobody has."""
    session = opened.session
    has_rows = not session.approved_by and outcomes.decision_log(records.decisive_text(opened))
    is_proposed = has_rows or any(each.decision and not each.confirmed_by for each in session.ballots)
    return briefs.prose(opened.project, "proposed", parley=places.COMMAND) if is_proposed else ""


def report(opened: OpenSession, step: steps.Step) -> str:
    """What the user is shown at this step."""
    session = opened.session
    subject = step.kind.removeprefix("review-")
    written = listed(places.shown(path) for path in summary.documents(opened.project, opened.folder))
    if step.name == "no-quorum":
        return views.caveats(session, steps.remaining(session)[0])
    if step.name == "done":
        user_saw_the_vote = "converge" in session.rules.touchpoints
        result = "" if user_saw_the_vote else joined(views.count(session), views.best_cases(session))
        found = _audit(opened) if session.mode == "audit" else _findings(opened)
        absences = views.caveats(session, "inspect", "refute") if session.mode == "review" else ""
        return joined(
            result, found, absences, views.verdict(session), views.voices(session), written, _proposals(opened)
        )
    if step.name == "inspect":
        return f"Reviewers: {', '.join(seat.name for seat in session.seats)}."
    if step.name == "assembly":
        return session.target.summary
    if step.name == "prd" and _is_design_unseen(session):
        return joined(_design(opened), written)
    if step.actor != "user":
        return ""
    views_by_subject: dict[str, Callable[[], str]] = {
        "intake": lambda: views.quoted(session.idea),
        "answers": lambda: "\n".join(f"{n}. {each}" for n, each in enumerate(session.interview[-1].questions, 1)),
        "brief": lambda: session.brief,
        "assembly": lambda: joined(views.questions(session), views.seats(session)),
        "position": lambda: _vote(session),
        "challenge": lambda: views.challenges(session),
        "converge": lambda: _vote(session),
        "audit": lambda: joined(_audit(opened), written),
        "design": lambda: joined(_design(opened), written),
        "action": lambda: joined(_design(opened), _stories(opened), written),
        "evolve": lambda: listed(f"{each.skill}: {each.text}" for each in session.offers),
    }
    view = views_by_subject.get(subject, lambda: joined(_stories(opened), written))
    found = _findings(opened) if step.kind.startswith("review-") or step.kind == "action" else ""
    return joined(views.asked(session, only_unseen=True), view(), found, views.caveats(session, subject))


def _before_a_round(session: Session, step: steps.Step) -> bool:
    """Whether the user's word now starts members' calls, so that they should see how many."""
    following = steps.remaining(session)[1:]
    return step.name.startswith("review-") and bool(following) and following[0] in steps.QUORUM


def _label(opened: OpenSession) -> str:
    """The theme's name for the phase. A review writes no plan, so it is not said to be planning."""
    session = opened.session
    phase = steps.phase(session)
    label = opened.theme.label(phase, list(steps.PHASES).index(phase))
    is_only_a_review = session.mode == "review" and "prd" not in steps.sequence(session)
    return "Report" if label == "Planning" and is_only_a_review else label


def _team(opened: OpenSession) -> str:
    return opened.theme.prose("TEAM_PREFIX") + opened.session.slug


def _call_as_json(opened: OpenSession, step: steps.Step, call: steps.Call) -> dict[str, Any]:
    """Write the call's brief, and say where it is."""
    session = opened.session
    if call.member == CONDUCTOR:
        text = briefs.for_conductor(opened, step)
    else:
        text = briefs.for_member(opened, step.name, call)
    return {
        "id": call.id,
        "member": call.member,
        "model": next((seat.model for seat in session.seats if seat.id == call.member), ""),
        "brief": places.relative(opened.project, _save_brief(opened, f"{call.id}.prompt", text)),
        "attempt": len(session.problems.get(call.id, [])) + 1,
    }


def as_json(opened: OpenSession) -> dict[str, Any]:
    project, folder, session = opened.project, opened.folder, opened.session
    step = steps.current(session)
    calls = [_call_as_json(opened, step, call) for call in step.calls]
    plan = steps.plan(session, with_conductor=True)
    documents = [places.relative(project, path) for path in summary.documents(project, folder)]
    unreviewed_round = step.actor == "members" and not session.rules.touchpoints
    shows_cost = not session.calls or unreviewed_round or _before_a_round(session, step)
    return {
        "session": session.id,
        "folder": places.relative(project, folder),
        "mode": session.mode,
        "phase": steps.phase(session),
        "label": _label(opened),
        "step": step.name,
        "actor": step.actor,
        "text": joined(report(opened, step), views.plan(session, with_conductor=True) if shows_cost else ""),
        "calls": calls,
        "questions": session.interview[-1].questions if step.kind == "answers" else [],
        "ballots": [{"question": each.question, "options": each.options} for each in session.ballots],
        "choices": step.choices,
        "default": step.default,
        "seats": [seat.id for seat in session.seats],
        "plan": {"made": plan.made, "least": plan.least, "most": plan.most},
        "team": _team(opened),
        "prd": next((name for name in documents if name.endswith("/prd.md")), ""),
        "documents": documents,
        "one_call_will_do": session.target.one_call_will_do,
    }


def _commands(opened: OpenSession, call: str) -> dict[str, str]:
    name = shlex.quote(opened.session.id)
    draft = places.shown(opened.project / cli.DRAFTS / f"{call}-{opened.session.key[:6]}.md")
    return {
        "parley": places.COMMAND,
        "session": name,
        "submit": f"{places.COMMAND} council-submit {name} --step {call}",
        "draft": shlex.quote(draft),
        "prd": shlex.quote(places.shown(opened.folder / "prd.md")),
        "team": _team(opened),
        "flags": "--unattended --detach" if opened.session.rules.action == "auto" else "--detach",
    }


def _convene(opened: OpenSession, step: steps.Step) -> str:
    project, session, theme = opened.project, opened.session, opened.theme
    types = {name: member.subagent for name, member in theme.roster(project).items()}
    models = {seat.id: seat.model for seat in session.seats}
    lines = []
    for call in step.calls:
        hand_in = briefs.prose(project, "hand-in", **_commands(opened, call.id))
        brief = joined(briefs.for_member(opened, step.name, call), headed("Handing in", hand_in))
        path = _save_brief(opened, call.id, brief)
        wishes = {"subagent": types.get(call.member, "").removesuffix("general"), "model": models[call.member]}
        notes = [f"{name}: {value}" for name, value in wishes.items() if value]
        if call.id in session.problems:
            notes.append("second try")
        lines.append(f"{call.id}: {places.shown(path)}" + (f" ({', '.join(notes)})" if notes else ""))
    return briefs.prose(project, "convene", calls=listed(lines), **_commands(opened, "CALL"))


def _tasks(opened: OpenSession, step: steps.Step) -> str:
    """The conductor's task, and those that go into the same draft."""
    parts = [briefs.conductor_task(opened, step)]
    for name in steps.together(opened.session)[1:]:
        parts.append(briefs.prose(opened.project, "together", divider=drafts.divider(name)))
        parts.append(briefs.conductor_task(opened, step._replace(name=name)))
    return joined(*parts)


def _instructions(opened: OpenSession, step: steps.Step) -> str:
    project, values = opened.project, _commands(opened, step.name)
    if step.actor == "members":
        return _convene(opened, step)
    if step.actor == CONDUCTOR:
        dossier = places.shown(_save_brief(opened, "record", briefs.dossier(opened, step)))
        is_news = step.name == "prd" and _is_design_unseen(opened.session)
        news = briefs.prose(project, "designed", design=places.shown(opened.folder / "design.md")) if is_news else ""
        return joined(news, _tasks(opened, step), briefs.prose(project, "write", dossier=dossier, **values))
    if step.name == "evolve" and "action" in steps.remaining(opened.session):  # One wait and one call for both.
        action = steps.Step("action", "user", [], *steps.choices(opened.session, "action"))
        offers = joined(report(opened, step), briefs.prose(project, "evolve-too", choices=", ".join(step.choices)))
        return joined(offers, _instructions(opened, action))
    section = "reviewed" if "stories" in step.choices else step.kind
    if section.startswith("review-") and section not in ("review-assembly", "review-converge", "review-design"):
        section = "review-draft" if "revise" in step.choices else "review"
    plan = views.plan(opened.session) if _before_a_round(opened.session, step) else ""
    task = briefs.prose(project, section, choices=", ".join(step.choices), **values)
    may_steer = opened.session.ballots and (step.name.startswith("review-") or step.name == "action")
    steer = briefs.prose(project, "steer", **values) if may_steer else ""
    picks = briefs.prose(project, "picks") if opened.session.has_several and "1A" in step.choices else ""
    return joined(report(opened, step), plan, steer, picks, task)


def as_text(opened: OpenSession) -> str:
    step = steps.current(opened.session)
    git.ignore(opened.project, opened.project / cli.DRAFTS, "*")  # Not every host's file tool makes folders.
    return joined(f"# {opened.theme.name}, {_label(opened)}: {step.name}", _instructions(opened, step))


def opening(opened: OpenSession) -> str:
    """What a conductor needs once, at the start or on a resume."""
    session = opened.session
    plan = f"{session.target.summary} {views.plan(session)}".strip()
    return joined(
        places.shown(opened.folder),
        briefs.conductor(opened),
        headed("Rules of this council", opened.theme.prose("EXTRA_MECHANICS")),
        headed("Earlier decisions", session.recall),
        briefs.prose(opened.project, "opening", mode=session.mode, idea=views.title(session), plan=plan),
    )


def show(opened: OpenSession, json: bool, introduce: bool = False) -> None:
    if json:
        cli.print_json(as_json(opened))
    else:
        print(joined(opening(opened) if introduce else "", as_text(opened)))
