"""The Markdown that a session leaves behind."""

from __future__ import annotations

import os
import re

from parley import files, markdown, places
from parley.council import answers, evolution, findings, modes, outcomes, reports, sessions, state, steps, views, votes
from parley.council.sessions import OpenSession
from parley.council.views import headed, joined
from parley.formats import amendments
from parley.markdown import inline

TITLES = {
    "design": "Design Document",
    "sketch": "Design Sketch",
    "notes": "Meeting Notes",
    "synthesis": "Brainstorm",
    "prd": "PRD",
}
WORKING_STATE = ("state.json", "*index.json", "**/briefs/**", "**/shares/**", "**/sealed/**")
ROUND_FOLDERS = {
    "ideas": "deliberation/round1",
    "position": "deliberation/round1",
    "challenge": "deliberation/round2",
    "converge": "deliberation/round3",
    "audit": "audit/zones",
    "inspect": "deliberation/round1",
    "refute": "deliberation/round2",
    "ask": "deliberation/asked",
}


def write(opened: OpenSession, name: str, kind: str, *parts: str) -> None:
    """Write a record. One that an earlier tool left under the same name is kept beside it."""
    path, session = opened.path(name), opened.session
    if name in session.inherited:
        if path.is_file():
            files.create(path.with_suffix(".earlier.md"), path.read_bytes())
        session.inherited.remove(name)
    files.write(path, joined(f"# {kind}: {inline(views.title(session))}", *parts) + "\n")


def _keep_state_out_of_reviews(opened: OpenSession) -> None:
    """Code hosts then fold the working state away in a diff, and show the documents."""
    is_earlier_place = opened.folder.is_relative_to(opened.project / ".claude")
    folder = places.inside(opened.project, ".claude/council" if is_earlier_place else ".council")
    lines = [f"{pattern} linguist-generated gitlab-generated -diff\n" for pattern in WORKING_STATE]
    if not os.path.lexists(folder / ".gitattributes"):
        files.create(folder / ".gitattributes", "".join(["# Parley's working state\n", *lines]))


def save(opened: OpenSession, touch: bool = True) -> None:
    """Store the state, and the page that mirrors it."""
    session, page = opened.session, opened.path("session.md")
    if touch:
        session.updated = state.now()
    state.write(opened.folder, session)
    _keep_state_out_of_reviews(opened)
    phase = f"Phase: {steps.phase(session)}"
    if "session.md" in session.inherited and page.is_file():
        files.edit(page, re.sub(r"(?m)^Phase: \w+", phase, files.read_text(page), count=1))
        return
    facts = (
        f"Date: {session.created[:10]}",
        f"Session ID: {session.id}",
        phase,
        f"Slug: {session.slug}",
        f"Mode: {session.mode}",
        f"Status: {session.status}",
        f"Idea: {inline(session.idea)}",
    )
    skills = headed("Loaded Skills", views.listed(evolution.used(session)))
    write(opened, "session.md", f"{opened.theme.name} Session", "\n".join(facts), skills)


def brief(opened: OpenSession) -> None:
    write(opened, "interview-summary.md", "Interview Summary", markdown.nested(opened.session.brief, 1))


def assembly(opened: OpenSession) -> None:
    session = opened.session
    write(
        opened,
        "assembly.md",
        "Assembly",
        headed("Seats", views.seats(session)),
        headed("Scores", views.scores(session)),
    )


def member_answer(opened: OpenSession, step: str, call: steps.Call) -> None:
    session = opened.session
    answer = session.answers[call.id]
    name = f"{call.member}-responds-to-{call.subject}" if step == "challenge" else call.id.removeprefix(f"{step}-")
    text = f"Absent: {inline(session.problems[call.id][-1])}" if answer.absent else markdown.nested(answer.text, 1)
    write(opened, f"{ROUND_FOLDERS[step]}/{name}.md", f"{inline(session.name(call.member))}, {step}", text)


def _without_section(text: str, name: str) -> str:
    lines = text.split("\n")
    if section := markdown.section(text, name):
        del lines[section.start : section.end]
    return "\n".join(lines)


def _without_header(kind: str, text: str) -> str:
    """The text without a title of its own, or lines above its first section that the script will write."""
    lines = text.split("\n")
    parts = markdown.sections(text)
    required = [markdown.key(name) for name in answers.SECTIONS[kind]]
    if parts[0].level == 1 and markdown.key(parts[0].title) not in required:
        title = parts.pop(0)
        for index in range(title.start, title.body_start):
            lines[index] = ""
    opening = [
        line for line in lines[: parts[0].start] if not re.match(r"(?i)\W*(Decision(?: ?Q?\d)?|Date|Voices)\W*:", line)
    ]
    return joined("\n".join(opening).strip(), "\n".join(lines[parts[0].start :]))


def document(opened: OpenSession, kind: str, text: str) -> None:
    """The conductor's text, between the facts that only code may state."""
    session = opened.session
    text = _without_section(text, "Dispositions")  # Each now stands with its finding.
    text = markdown.nested(_without_header(kind, text), 1)
    if kind == "prd":
        write(opened, "prd.md", TITLES[kind], text, headed("Waived by the User", reports.waivers(session)))
        return
    # They were made to decisions that may have changed since, so they are kept but no longer count.
    amended = answers.body(decisive_text(opened), amendments.HEADING)
    session.approved_by = ""
    outcomes.remember(session, text)
    facts = [f"Date: {state.now()[:10]}", *outcomes.head(session, text), f"Voices: {views.voices(session)}"]
    dissent = views.dissent(session)
    if not dissent and votes.last_words(session):
        dissent = "None."
    raised = findings.on_the_idea(session)
    constraints = answers.body(session.brief, "Constraints")
    own = markdown.section(text, "Constraints")
    if constraints and own and own.level == 2:  # The brief's come first, in one section with the conductor's.
        constraints = joined(constraints, own.body.replace(constraints, "").strip())
        text = _without_section(text, "Constraints")
    write(
        opened,
        modes.DOCUMENTS[kind],
        TITLES[kind],
        views.listed(fact for fact in facts if fact),
        text,
        headed("Constraints", constraints),
        headed("The User's Notes", views.listed(map(inline, session.guidance))),
        headed("Questions to Members", views.asked(session)),
        reports.in_full(session, raised, opened.theme.findings_label) if raised else "",
        headed("Method Output", reports.method_output(session, "position")),
        headed("Coverage", reports.coverage_table(session, "position")),
        headed("Votes", views.count(session)),
        headed("Dissent", dissent),
        headed("Caveats", views.caveats(session, *steps.QUORUM)),
        headed("Amendments to the Earlier Version", amended),
    )


def decisive_text(opened: OpenSession) -> str:
    name = sessions.decisive(opened.session)
    return files.read_text(opened.path(name)) if name and opened.path(name).is_file() else ""


def restate(opened: OpenSession) -> None:
    """Bring the lines that say what stands up to date, and leave the rest of the document as it is."""
    session, text = opened.session, decisive_text(opened)
    old = [block for block, _ in outcomes.head_lines(text)]
    if not old:
        return
    taken = {at for block in old for at in range(block.start, block.end)}
    lines = [line for at, line in enumerate(text.split("\n")) if at not in taken]
    lines.insert(old[0].start, views.listed(outcomes.head(session, text)))
    files.edit(opened.path(sessions.decisive(session)), "\n".join(lines))
    for ballot in session.ballots:
        ballot.stated = outcomes.statement(ballot)


def findings_file(session: state.Session) -> str:
    return modes.DOCUMENTS["report"] if session.mode == "review" else "findings.md"


def findings_so_far(opened: OpenSession) -> None:
    """Write each file that lists findings, from the state as it is now."""
    session, label = opened.session, opened.theme.findings_label
    raised = findings.on_the_idea(session)
    if "inspect" in session.done:
        _report(opened, "report", "Review" if label == "Findings" else opened.theme.name, raised, "inspect", "refute")
    elif raised:
        write(opened, findings_file(session), label, reports.in_full(session, raised, label))
    if session.heard("audit"):
        _report(opened, "audit", "Audit", findings.of_the_audit(session), "audit")


def _report(opened: OpenSession, document: str, kind: str, groups: list[findings.Merged], *rounds: str) -> None:
    session = opened.session
    write(
        opened,
        modes.DOCUMENTS[document],
        kind,
        views.listed([f"Date: {state.now()[:10]}", f"Voices: {views.voices(session)}"]),
        reports.in_full(session, groups, opened.theme.findings_label, with_table=True),
        headed("Method Output", reports.method_output(session, *rounds)),
        headed("Coverage", reports.coverage_table(session, rounds[0])),
        headed("Caveats", views.caveats(session, *rounds)),
    )
