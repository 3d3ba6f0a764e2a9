"""The Markdown that a session leaves behind."""

from __future__ import annotations

import re
from collections import Counter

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


def write(sitting: OpenSession, name: str, kind: str, *parts: str) -> None:
    """Write a record. One that an earlier tool left under the same name is kept beside it."""
    path, session = sitting.path(name), sitting.session
    if name in session.inherited:
        if path.is_file():
            files.create(path.with_suffix(".earlier.md"), path.read_bytes())
        session.inherited.remove(name)
    files.write(path, joined(f"# {kind}: {inline(views.title(session))}", *parts) + "\n")


def save(sitting: OpenSession, touch: bool = True) -> None:
    """Store the state, and the page that mirrors it."""
    session, page = sitting.session, sitting.path("session.md")
    session.updated = state.now() if touch else session.updated
    state.write(sitting.folder, session)
    phase = f"Phase: {steps.phase(session)}"
    if "session.md" in session.inherited and page.is_file():
        files.edit(page, re.sub(r"(?m)^Phase: \w+", phase, files.read_text(page), count=1))
        return
    facts = (f"Date: {session.created[:10]}", f"Session ID: {session.id}", phase, f"Slug: {session.slug}")
    more = (f"Mode: {session.mode}", f"Status: {session.status}", f"Idea: {inline(session.idea)}")
    skills = headed("Loaded Skills", views.listed(evolution.used(session)))
    write(sitting, "session.md", f"{sitting.theme.name} Session", "\n".join([*facts, *more]), skills)


def assembly(sitting: OpenSession) -> None:
    session = sitting.session
    write(
        sitting,
        "assembly.md",
        "Assembly",
        headed("Seats", views.seats(session)),
        headed("Scores", views.scores(session)),
    )


def member_answer(sitting: OpenSession, step: str, call: steps.Call) -> None:
    session = sitting.session
    answer = session.answers[call.id]
    name = f"{call.member}-responds-to-{call.subject}" if step == "challenge" else call.id.removeprefix(f"{step}-")
    text = f"Absent: {inline(session.problems[call.id][-1])}" if answer.absent else markdown.nested(answer.text, 1)
    write(sitting, f"{ROUND_FOLDERS[step]}/{name}.md", f"{inline(session.name(call.member))}, {step}", text)


def _without_header(kind: str, text: str) -> str:
    """The text without a title of its own, or lines above its first section that the script will write."""
    lines, parts = text.split("\n"), markdown.sections(text)
    required = [markdown.key(name) for name in answers.SECTIONS[kind]]
    if parts[0].level == 1 and markdown.key(parts[0].title) not in required:
        lines[parts.pop(0).start] = ""
    opening = [line for line in lines[: parts[0].start] if not re.match(r"(?i)\W*(Decision|Date|Voices)\W*:", line)]
    return joined("\n".join(opening).strip(), "\n".join(lines[parts[0].start :]))


def document(sitting: OpenSession, kind: str, text: str) -> None:
    """The conductor's text, between the facts that only code may state."""
    session = sitting.session
    text = markdown.nested(_without_header(kind, text), 1)
    if kind == "prd":
        write(sitting, "prd.md", TITLES[kind], text)
        return
    write(
        sitting,
        modes.DOCUMENTS[kind],
        TITLES[kind],
        views.listed(
            filter(None, [f"Date: {state.now()[:10]}", views.verdict(session), f"Voices: {views.voices(session)}"])
        ),
        text,
        headed("Votes", views.count(session)),
        headed("Dissent", views.dissent(session) or "None." * bool(votes.last_words(session))),
        headed("Caveats", views.caveats(session, *steps.QUORUM)),
    )


def findings(session: Session) -> list[tuple[str, ...]]:
    """Each finding once, with all who reported it: the verified first, and of those the gravest."""
    merged: dict[tuple[str, str], tuple[dict[str, str], list[str]]] = {}
    reported = [(row, each.member) for each in session.heard("audit").values() for row in answers.findings(each.text)]
    for row, member in sorted(reported, key=lambda pair: answers.SEVERITIES.index(markdown.key(pair[0]["severity"]))):
        _, names = merged.setdefault((markdown.plain(row["place"]), markdown.key(row["finding"])), (row, []))
        names.append(inline(session.name(member)))
    rows = [
        (
            markdown.key(row["severity"]),
            row["place"],
            row["finding"],
            row.get("fix", ""),
            ", ".join(dict.fromkeys(names)),
        )
        for row, names in merged.values()
    ]
    return sorted(rows, key=lambda row: (bool(citations.unverified(row[1])), answers.SEVERITIES.index(row[0]), row[1]))


def audit_summary(session: Session, most: int | None = None) -> str:
    rows = findings(session)
    counts = Counter(row[0] for row in rows)
    tally = ", ".join(f"{counts[severity]} {severity}" for severity in answers.SEVERITIES if counts[severity])
    shown = f" The first {most}:" if most and len(rows) > most else ""
    return joined(
        f"Findings: {tally or 'none'}.{shown}",
        views.table(("Severity", "Place", "Finding", "Fix", "From"), rows[:most]),
    )


def audit(sitting: OpenSession) -> None:
    session, coverage = sitting.session, []
    for call in steps.calls(session, "audit"):
        zone, answer = session.zones[int(call.subject) - 1], session.answers[call.id]
        unread = "Everything: the member was absent" if answer.absent else answers.body(answer.text, "Not read")
        coverage.append((inline(zone.name), zone.size, inline(session.name(call.member)), unread or "Not stated"))
    write(
        sitting,
        modes.DOCUMENTS["audit"],
        "Audit",
        views.listed([f"Date: {state.now()[:10]}", f"Voices: {views.voices(session)}"]),
        headed("Findings", audit_summary(session)),
        headed("Coverage", views.table(("Zone", "Files", "Member", "Not read"), coverage)),
        headed("Caveats", views.caveats(session, "audit")),
    )
