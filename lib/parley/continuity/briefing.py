"""What a session is told when it starts, resumes or has been compacted."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, fitting, places, redact
from parley.continuity import standing
from parley.formats import handover, progress
from parley.personas import workspaces

MOST_CHARACTERS = 5800
MOST_NAMED = 3
LATE_SUMMARY = "handover-summary"  # The subject of its note in the inbox.


class Briefing(NamedTuple):
    session: str
    progress: str = ""
    handover: str = ""
    discussions: str = ""
    other_sessions: str = ""
    workspace: str = ""
    decisions: str = ""

    def text(self) -> str:
        """Essentials first, and within MOST_CHARACTERS. Empty when there is nothing to say."""
        session = f"CPM_SESSION_ID: {self.session}" if self.session else ""
        blank_lines = 2 * len(self._fields)
        kept_whole = (session, self.decisions, self.discussions, self.other_sessions)
        space = MOST_CHARACTERS - sum(map(len, kept_whole)) - blank_lines
        # The workspace is background, so it gets what the session's own state leaves, or else a small share.
        own_space = space - min(len(self.workspace), 800)
        progress_share, handover_share = fitting.shares([len(self.progress), len(self.handover)], own_space)
        saved_state = fitting.document(self.progress, progress_share)
        recap = fitting.document(self.handover, handover_share)
        workspace = fitting.document(self.workspace, space - len(saved_state) - len(recap))
        parts = (session, saved_state, recap, self.decisions, self.discussions, self.other_sessions, workspace)
        return "\n\n".join(filter(None, parts))


def own_project(projects: list[Path], session: str) -> Path:
    """The project where the session saved its state. It may have moved on to a worktree or a second root."""
    return next((project for project in projects if session in progress.find(project)), projects[0])


def gather(project: Path, session: str, *, may_lack_id: bool = False) -> Briefing:
    """may_lack_id: this session may have saved its state before it was told its id."""
    saved = progress.find(project)
    owner = "" if may_lack_id and session not in saved else session
    own = saved.pop(owner, None)
    parts = (
        _progress(project, own, owner != session) if own else _adopted(project, session),
        _or_why_not(lambda: _handover(project, session)),
        _or_why_not(lambda: _discussions(project)),
        _or_why_not(lambda: _other_sessions(project, saved)),
        _or_why_not(lambda: standing.with_changes_of_status(project, workspaces.context(project, MOST_CHARACTERS))),
    )
    return Briefing(session if any(parts) or standing.holds_records(project) else "", *parts)


def _or_why_not(part: Callable[[], str]) -> str:
    """One unreadable file must not cost the session the rest."""
    try:
        return part()
    except (Refusal, OSError) as error:
        return f"Parley could not read some saved context: {standing.line(str(error))}"


def _age(saved: float) -> str:
    minutes = int(max(0, time.time() - saved) // 60)
    if minutes < 120:
        return f"{minutes} min ago"
    return f"{minutes // 60} hours ago" if minutes < 72 * 60 else f"{minutes // 1440} days ago"


def _quoted(text: str, redacted: Callable[[str], str]) -> str:
    """Redacts again, since a model or a person may have written the file without Parley."""
    return fitting.document(redacted(_whole_lines(text.strip(), 30_000)), 2 * MOST_CHARACTERS)


def _whole_lines(text: str, most: int) -> str:
    """Both ends of a very long text. No line is split, or half a secret could slip through."""
    if len(text) <= 2 * most:
        return text
    return text[:most].rpartition("\n")[0] + fitting.GAP + text[-most:].partition("\n")[2]


def _ends_of(file: Path, most: int = 20_000) -> str:
    """The first and last whole lines of a file that is too large to read."""
    with open(file, "rb") as source:
        start = source.read(most).rpartition(b"\n")[0]
        source.seek(-most, os.SEEK_END)
        return (start + fitting.GAP.encode() + source.read().partition(b"\n")[2]).decode(errors="replace")


def _progress(project: Path, file: Path, without_id: bool) -> str:
    name = places.relative(project, file)
    try:
        text, fault = (_ends_of(file), "") if file.stat().st_size > files.SIZE_LIMIT else progress.read_text(file)
    except Refusal as refusal:
        return f"This session's progress file cannot be restored: {refusal}. Tell the user."
    if without_id:
        head = f"{name} was saved with no session id. If it is this conversation's, continue it without --session"
    else:
        head = f"This session's saved state, in full in {name}. Continue from it"
    if fault:
        head = f"Warning: {fault}, so this is its last good copy. Save it again.\n{head}"
    # The model saves these notes again from what it is shown, so a word that is hidden here would be lost.
    return f"{head}:\n\n{_quoted(text, redact.known_keys)}"


def _adopted(project: Path, session: str) -> str:
    if not session or not places.contains(project, project / progress.FOLDER):
        return ""
    kept = project / progress.FOLDER / progress.adopted(Path(progress.file_name(session)))
    if not kept.is_file():
        return ""
    return f"Another session adopted this session's work. Its state until then is in {places.relative(project, kept)}."


def _handover(project: Path, session: str) -> str:
    if own := handover.latest(project, session):
        sections = handover.read(own).sections
        told = [f"## {name}\n{body}" for name, body in sections.items() if body != handover.NOTHING]
        age = _age(handover.saved_at(own))
        head = f"This session's handover, saved {age}, in full in {places.relative(project, own)}:"
        text = _quoted("\n\n".join([head, *told]), handover.without_secrets)
        return standing.with_changes_of_status(project, text)
    for newest in handover.find(project)[:1]:
        name, age = standing.line(places.relative(project, newest), 400), _age(handover.saved_at(newest))
        return f"The most recent handover is {name} ({age}). Read it if the user continues that work."
    return ""


def _discussions(project: Path) -> str:
    found = sorted(standing.open_discussions(project), key=lambda each: not each.unwritten)
    lines = [f"- {standing.describe(project, each)}"[:500] for each in found[:MOST_NAMED]]
    if len(found) > MOST_NAMED:
        lines.append(f"- more: `{places.COMMAND} list-discussions`")
    if found and found[0].unwritten:
        lines.append(f"When one of them resumes, first write what is owed with `{places.COMMAND} record-decision`.")
    lines += [f"- council: {council}" for council in standing.open_councils(project)]
    return "\n".join(["Open discussions:", *lines]) if lines else ""


def _other_sessions(project: Path, saved: dict[str, Path]) -> str:
    if not saved:
        return ""
    named = list(saved.values())[:MOST_NAMED]
    lines = [f"- {places.relative(project, file)} ({_age(file.stat().st_mtime)})" for file in named]
    if len(saved) > MOST_NAMED:
        lines.append(f"- and {len(saved) - MOST_NAMED} older")
    return "\n".join(
        [
            "Other sessions' progress files, which may be in use:",
            *lines,
            f"Only if the user asks to continue one: `{places.COMMAND} save-progress --session ID --adopt PATH`,"
            " with this session's id.",
        ]
    )
