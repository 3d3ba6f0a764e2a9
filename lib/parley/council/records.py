"""The Markdown that a session leaves behind."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from parley import files, markdown
from parley.council import answers, citations, evolution, modes, state, steps, views, votes
from parley.council.sessions import OpenSession
from parley.council.state import Session
from parley.council.views import headed, joined
from parley.markdown import inline

TITLES = {
    "design": "Design Document",
    "sketch": "Design Sketch",
    "notes": "Meeting Notes",
    "synthesis": "Brainstorm",
    "prd": "PRD",
}
ROUND_FOLDERS = {
    "ideas": "deliberation/round1",
    "position": "deliberation/round1",
    "challenge": "deliberation/round2",
    "converge": "deliberation/round3",
    "audit": "audit/zones",
}


class Finding(NamedTuple):
    """A row of the audit's table."""

    severity: str
    place: str
    text: str
    fix: str
    reported_by: str


def write(opened: OpenSession, name: str, kind: str, *parts: str) -> None:
    """Write a record. One that an earlier tool left under the same name is kept beside it."""
    path, session = opened.path(name), opened.session
    if name in session.inherited:
        if path.is_file():
            files.create(path.with_suffix(".earlier.md"), path.read_bytes())
        session.inherited.remove(name)
    files.write(path, joined(f"# {kind}: {inline(views.title(session))}", *parts) + "\n")


def save(opened: OpenSession, touch: bool = True) -> None:
    """Store the state, and the page that mirrors it."""
    session, page = opened.session, opened.path("session.md")
    if touch:
        session.updated = state.now()
    state.write(opened.folder, session)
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


def _without_header(kind: str, text: str) -> str:
    """The text without a title of its own, or lines above its first section that the script will write."""
    lines, parts = text.split("\n"), markdown.sections(text)
    required = [markdown.key(name) for name in answers.SECTIONS[kind]]
    if parts[0].level == 1 and markdown.key(parts[0].title) not in required:
        title = parts.pop(0)
        for index in range(title.start, title.body_start):
            lines[index] = ""
    opening = [line for line in lines[: parts[0].start] if not re.match(r"(?i)\W*(Decision|Date|Voices)\W*:", line)]
    return joined("\n".join(opening).strip(), "\n".join(lines[parts[0].start :]))


def document(opened: OpenSession, kind: str, text: str) -> None:
    """The conductor's text, between the facts that only code may state."""
    session = opened.session
    text = markdown.nested(_without_header(kind, text), 1)
    if kind == "prd":
        write(opened, "prd.md", TITLES[kind], text)
        return
    facts = [f"Date: {state.now()[:10]}", views.verdict(session), f"Voices: {views.voices(session)}"]
    dissent = views.dissent(session)
    if not dissent and votes.last_words(session):
        dissent = "None."
    write(
        opened,
        modes.DOCUMENTS[kind],
        TITLES[kind],
        views.listed(fact for fact in facts if fact),
        text,
        headed("Votes", views.count(session)),
        headed("Dissent", dissent),
        headed("Caveats", views.caveats(session, *steps.QUORUM)),
    )


def _reported(session: Session) -> list[Finding]:
    """Every row of every member's audit."""
    found = []
    for answer in session.heard("audit").values():
        name = inline(session.name(answer.member))
        for row in answers.findings(answer.text):
            found.append(Finding(markdown.key(row["severity"]), row["place"], row["finding"], row.get("fix", ""), name))
    return found


def _gravity(finding: Finding) -> int:
    """The lower, the graver."""
    return answers.SEVERITIES.index(finding.severity)


def findings(session: Session) -> list[Finding]:
    """Each finding once, with all who reported it: the verified first, and of those the gravest."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(_reported(session), key=_gravity):
        groups.setdefault((markdown.plain(finding.place), markdown.key(finding.text)), []).append(finding)
    merged = []
    for same in groups.values():
        names = dict.fromkeys(finding.reported_by for finding in same)
        merged.append(same[0]._replace(reported_by=", ".join(names)))
    return sorted(merged, key=lambda each: (bool(citations.unverified(each.place)), _gravity(each), each.place))


def audit_summary(session: Session, most: int | None = None) -> str:
    rows = findings(session)
    counts = Counter(row.severity for row in rows)
    tally = ", ".join(f"{counts[severity]} {severity}" for severity in answers.SEVERITIES if counts[severity])
    shown = f" The first {most}:" if most and len(rows) > most else ""
    return joined(
        f"Findings: {tally or 'none'}.{shown}",
        views.table(("Severity", "Place", "Finding", "Fix", "From"), rows[:most]),
    )


def audit(opened: OpenSession) -> None:
    session, coverage = opened.session, []
    for call in steps.calls(session, "audit"):
        zone, answer = session.zones[int(call.subject) - 1], session.answers[call.id]
        unread = "Everything: the member was absent" if answer.absent else answers.body(answer.text, "Not read")
        coverage.append((inline(zone.name), zone.size, inline(session.name(call.member)), unread or "Not stated"))
    write(
        opened,
        modes.DOCUMENTS["audit"],
        "Audit",
        views.listed([f"Date: {state.now()[:10]}", f"Voices: {views.voices(session)}"]),
        headed("Findings", audit_summary(session)),
        headed("Coverage", views.table(("Zone", "Files", "Member", "Not read"), coverage)),
        headed("Caveats", views.caveats(session, "audit")),
    )
