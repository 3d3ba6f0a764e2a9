"""Sessions without a state.json, as the earlier council tool left them. How far one got is read off its files."""

from __future__ import annotations

import hashlib
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from parley import Refusal, files, markdown, places
from parley.council import modes, outcomes, steps, zones
from parley.council.state import UNRECORDED, Answer, Seat, Session
from parley.personas import catalogue

ROUNDS = {"position": "round1", "challenge": "round2", "converge": "round3"}
MODE_HINTS = {"design-sketch.md": "quick", "meeting-notes.md": "meeting"}


def indexed(project: Path) -> list[dict[str, Any]]:
    """The old index lags behind the folders, so only the status is taken from it."""
    with suppress(Refusal, KeyError, TypeError):
        listed = files.read_json(places.inside(project, ".claude/council/index.json"))["sessions"]
        return [entry for entry in listed if isinstance(entry, dict)]
    return []


def _stamp(moment: datetime) -> str:
    return moment.astimezone().isoformat(timespec="seconds")


def _created(session_id: str, written: str, fallback: str) -> str:
    for text, form in ((session_id[-13:], "%Y%m%d-%H%M"), (written[:10], "%Y-%m-%d")):
        with suppress(ValueError):
            return _stamp(datetime.strptime(text, form))
    return fallback


def _seats(project: Path, assembly: str, authors: list[str]) -> list[Seat]:
    persona_files = catalogue.layered(project, "agents", "council-*.md")
    members = {name.removesuffix(".md").removeprefix(catalogue.PREFIX) for name in persona_files} - {"steward"}
    members.update(authors)
    reasons = dict.fromkeys(authors, "")
    chosen = [part.body for part in markdown.sections(assembly) if markdown.key(part.title).startswith("selected")]
    for line in markdown.bullets(chosen[0] if chosen else assembly):
        name = markdown.key(line).partition(" ")[0]
        if name in members and not reasons.get(name):
            reasons[name] = markdown.plain(line).rpartition("—")[2].strip()
    skills = [name.removesuffix("/skill.md") for name in catalogue.layered(project, "skills/council", "*/*/SKILL.md")]
    loaded = [skill for skill in skills if skill.partition("/")[2] in assembly]
    seats = []
    for name, reason in reasons.items():
        own_skills = [skill for skill in loaded if skill.startswith(f"{name}/")]
        seats.append(Seat(name, name.title(), reason, own_skills))
    return seats


def _mode(written: str, file_names: list[str]) -> str:
    """The mode that session.md names, else the one that the files suggest."""
    mode = markdown.key(written).partition(" ")[0]
    if mode in modes.MODES:
        return mode
    if mode == "meet":
        return "meeting"
    return next((hinted for name, hinted in MODE_HINTS.items() if name in file_names), "standard")


def _answers(paths: list[Path]) -> dict[str, Answer]:
    found = {}
    for step, folder_name in ROUNDS.items():
        for path in paths:
            if path.parent.name == folder_name:
                stem = markdown.slug(path.stem).replace("-responds-to-", "-to-")
                member = stem.partition("-to-")[0]
                found[f"{step}-{stem}"] = Answer(step, member, files.read_text(path).strip())
    return {call: answer for call, answer in found.items() if answer.text}


def _pairs(session: Session) -> list[list[str]]:
    """The seated members who challenged each other."""
    challenges = [call.removeprefix("challenge-").split("-to-") for call in session.answers if "-to-" in call]
    seated = {seat.id for seat in session.seats}
    pairs = {tuple(sorted(pair)) for pair in challenges if len(pair) == 2 and seated.issuperset(pair)}
    return [list(pair) for pair in sorted(pairs)]


def read(project: Path, folder: Path) -> Session:
    patterns = ("*.md", "deliberation/*/*.md", "audit/*.md")
    paths = [path for each in patterns for path in sorted(folder.glob(each)) if places.contains(project, path)]
    own = {path.relative_to(folder).as_posix(): path for path in paths}

    def text(name: str) -> str:
        return files.read_text(own[name]) if name in own else ""

    page = text("session.md")
    fields = markdown.fields(page)
    session_id = folder.name if folder.parent.name == "sessions" else markdown.slug(fields.get("session id", "old"))
    updated = _stamp(datetime.fromtimestamp(max(path.stat().st_mtime for path in paths or [folder])))
    status = next((str(each.get("status")) for each in indexed(project) if each.get("id") == session_id), "")
    session = Session(
        id=session_id,
        slug=fields.get("slug") or re.sub(r"-\d{8}-\d{4}$", "", session_id),
        idea=fields.get("idea") or re.sub(r"^[^:：]*Session[:：]\s*", "", markdown.title(page)) or session_id,
        mode=_mode(fields.get("mode", ""), list(own)),
        theme="council",
        created=_created(session_id, fields.get("date", ""), updated),
        updated=updated,
        key=hashlib.sha256(bytes(folder)).hexdigest()[:16],
        status=status if status in ("completed", "archived", "stale") else "active",
        inherited=list(own),
    )
    session.answers = _answers(paths)
    authors = [each.member for each in session.answers.values() if each.step == "position"]
    session.seats = _seats(project, text("assembly.md"), authors)
    session.brief = text("interview-summary.md")
    session.pairs = _pairs(session)
    documents = [text(name) for name in modes.DOCUMENTS.values() if name in own]
    if documents and outcomes.UNCONFIRMED not in documents[0]:
        session.approved_by = UNRECORDED
    if "audit" in session.rules.rounds and modes.DOCUMENTS["audit"] not in own:
        session.zones = zones.of(project)
    session.done = _finished(session, markdown.key(fields.get("phase", "")))
    return session


def _finished(session: Session, phase: str) -> list[str]:
    """Every step up to the last one that left its result."""
    order = list(steps.sequence(session))
    with_result = {name for name, file in modes.DOCUMENTS.items() if file in session.inherited}
    last_step = (session.rules.documents or session.rules.rounds)[-1]
    reached_its_end = not session.rules.action and last_step in with_result
    called_complete = session.status == "completed" or phase.startswith(("complete", "done"))
    if reached_its_end or called_complete:
        if session.status == "active":
            session.status = "completed"
        return ["done"]
    if len(session.seats) >= modes.FEWEST_SEATS:
        with_result.add("assembly")
        with_result.update(name for name in ("position", "converge") if steps.can_close(session, name))
        if any(answer.step == "position" for answer in session.answers.values()):
            with_result.add("review-assembly")
    done = order
    while done and done[-1] not in with_result:
        done.pop()
    if session.brief or "assembly" in done:
        done.append("interview")
    # The earlier tool took no votes, so a round that is still to come needs options first.
    return [name for name in done if name != "brief" or session.rules.last_vote in done]
