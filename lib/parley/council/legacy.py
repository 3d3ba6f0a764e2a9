"""Sessions without a state.json, as the earlier council tool left them. How far one got is read off its files."""

from __future__ import annotations

import hashlib
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from parley import Refusal, files, markdown, places
from parley.council import modes, steps, zones
from parley.council.state import Answer, Seat, Session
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
    known = [name[:-3].removeprefix(catalogue.PREFIX) for name in catalogue.layered(project, "agents", "council-*.md")]
    reasons = dict.fromkeys(authors, "")
    chosen = [part.body for part in markdown.sections(assembly) if markdown.key(part.title).startswith("selected")]
    for line in markdown.bullets(chosen[0] if chosen else assembly):
        name = markdown.key(line).partition(" ")[0]
        if (name in authors or (name in known and name != "steward")) and not reasons.get(name):
            reasons[name] = markdown.plain(line).rpartition("—")[2].strip()
    skills = [name.removesuffix("/skill.md") for name in catalogue.layered(project, "skills/council", "*/*/SKILL.md")]
    loaded = [skill for skill in skills if skill.partition("/")[2] in assembly]
    return [
        Seat(name, name.title(), reason, [skill for skill in loaded if skill.startswith(f"{name}/")])
        for name, reason in reasons.items()
    ]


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
    mode = markdown.key(fields.get("mode", "")).partition(" ")[0]
    hinted = "meeting" if mode == "meet" else next((MODE_HINTS[name] for name in MODE_HINTS if name in own), "standard")
    status = next((str(each.get("status")) for each in indexed(project) if each.get("id") == session_id), "")
    session = Session(
        id=session_id,
        slug=fields.get("slug") or re.sub(r"-\d{8}-\d{4}$", "", session_id),
        idea=fields.get("idea") or re.sub(r"^[^:：]*Session[:：]\s*", "", markdown.title(page)) or session_id,
        mode=mode if mode in modes.MODES else hinted,
        theme="council",
        created=_created(session_id, fields.get("date", ""), updated),
        updated=updated,
        key=hashlib.sha256(bytes(folder)).hexdigest()[:16],
        status=status if status in ("completed", "archived", "stale") else "active",
        inherited=list(own),
    )
    for step, name in ROUNDS.items():
        for path in (path for path in paths if path.parent.name == name):
            stem = markdown.slug(path.stem).replace("-responds-to-", "-to-")
            session.answers[f"{step}-{stem}"] = Answer(step, stem.partition("-to-")[0], files.read_text(path).strip())
    session.answers = {call: each for call, each in session.answers.items() if each.text}
    authors = [each.member for each in session.answers.values() if each.step == "position"]
    session.seats = _seats(project, text("assembly.md"), authors)
    session.brief = text("interview-summary.md")
    challenges = [call.removeprefix("challenge-").split("-to-") for call in session.answers if "-to-" in call]
    seated = {seat.id for seat in session.seats}
    pairs = {tuple(sorted(pair)) for pair in challenges if len(pair) == 2 and seated.issuperset(pair)}
    session.pairs = [list(pair) for pair in sorted(pairs)]
    if "audit" in session.rules.rounds and modes.DOCUMENTS["audit"] not in own:
        session.zones = zones.of(project)
    session.done = _finished(session, markdown.key(fields.get("phase", "")))
    return session


def _finished(session: Session, phase: str) -> list[str]:
    """Every step up to the last one that left its result."""
    order = list(steps.sequence(session))
    left = {name for name, file in modes.DOCUMENTS.items() if file in session.inherited}
    reported = not session.rules.action and (session.rules.documents or session.rules.rounds)[-1] in left
    if reported or session.status == "completed" or phase.startswith(("complete", "done")):
        session.status = "completed" if session.status == "active" else session.status
        return ["done"]
    if len(session.seats) >= modes.FEWEST_SEATS:
        left |= {"assembly", *(name for name in ("position", "converge") if steps.can_close(session, name))}
    if any(each.step == "position" for each in session.answers.values()) and "assembly" in left:
        left.add("review-assembly")
    done = order[: max((index + 1 for index, name in enumerate(order) if name in left), default=0)]
    if session.brief or "assembly" in done:
        done.append("interview")
    # The earlier tool took no votes, so a round that is still to come needs options first.
    return [name for name in done if name != "brief" or session.rules.last_vote in done]
