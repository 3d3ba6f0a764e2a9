"""Where a project stands: its git state and the discussions under way. Each fact is one short line."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from parley import Refusal, git, markdown, places, redact
from parley.decisions import discussions
from parley.decisions.discussions import Discussion
from parley.formats import handover, progress

if TYPE_CHECKING:
    from parley.decisions.entries import LoggedDecision

RECORD_FOLDERS = (".discuss", ".council", ".claude/council", "docs/discussions")
MOST_OUTLINES = 25  # Only the newest are opened, so a long history costs little.
MOST_UNCOMMITTED = 20
QUOTED_DECISION = re.compile(
    r"^(?P<label>- (?:Recorded: |Decision: )?)(?P<statement>.{1,300}) \((?P<path>[^()\n]{1,400}\.[A-Za-z]{2,8})\)$",
    re.MULTILINE,
)


def line(text: str, most: int = 240) -> str:
    return markdown.one_line(redact.start(text, most))


def record_line(text: str, most: int = 240) -> str:
    """A line for words that come from a record, and must still mean what they did there."""
    return markdown.one_line(redact.cut(redact.known_keys(text), most))


def holds_records(project: Path) -> bool:
    """Whether Parley is in use here. Automatic handovers do not count: they appear in any project."""
    return (
        any((project / name).is_dir() for name in RECORD_FOLDERS)
        or bool(progress.find(project))
        or any(next(project.glob(pattern), None) for pattern in ("docs/*/[0-9]*-spec-*.md", "docs/*/[0-9]*-plan-*.md"))
        or not all(map(handover.is_automatic, handover.find(project)))
    )


def git_state(project: Path) -> dict[str, list[str]]:
    """The branch, the uncommitted files and the last commits. Empty outside a repository."""
    status = git.ask(project, "status", "--porcelain", "--branch", "--ignore-submodules")
    if status is None:
        return {}
    branch, *changed = status.split("\n")
    commits = git.ask(project, "log", "-5", "--format=%h %s") or ""
    uncommitted = [line(name) for name in changed[:MOST_UNCOMMITTED]]
    if len(changed) > MOST_UNCOMMITTED:
        uncommitted.append(f"and {len(changed) - MOST_UNCOMMITTED} more")
    return {
        "Branch": [line(branch.removeprefix("## ").removeprefix("No commits yet on "))],
        "Uncommitted": uncommitted,
        "Commit": [line(commit, 120) for commit in commits.splitlines()],
    }


def _is_recent(modified: float) -> bool:
    return modified > time.time() - discussions.ACTIVE_SECONDS


def open_discussions(project: Path) -> list[Discussion]:
    """Those that are not closed, and either changed lately or still owe a decision document. Newest first."""
    outlines = sorted(
        ((entry.stat().st_mtime, entry.path) for entry in discussions.every_outline(project)), reverse=True
    )
    found = []
    for _, path in outlines[:MOST_OUTLINES]:
        with suppress(Refusal):  # list-discussions and check-decisions report an unreadable outline.
            each = discussions.load(Path(os.path.dirname(path)))
            if not each.outline.closed and (each.unwritten or _is_recent(each.modified)):
                found.append(each)
    return found


def open_councils(project: Path) -> list[str]:
    """The unfinished councils that moved in the last day, each with the command that carries it on."""
    if not (project / ".council").is_dir():
        return []
    from parley.council import sessions  # Slow to import, and most projects have no council.

    found = []
    for folder in sessions.find(project):
        with suppress(Refusal):
            if _is_recent(folder.stat().st_mtime) and sessions.unfinished(council := sessions.load(project, folder)):
                found.append(f"{line(council.idea, 80)} (`{places.COMMAND} council-next {line(council.id)}`)")
    return found[-2:]


def describe(project: Path, discussion: Discussion) -> str:
    text = f"{record_line(discussion.title, 80)} ({places.relative(project, discussion.path)})"
    if discussion.unwritten:
        names = "; ".join(record_line(item.name, 70) for item in discussion.unwritten[:4])
        text += f", {len(discussion.unwritten)} confirmed but unwritten: {names}"
    return text


def open_questions(under_way: list[Discussion]) -> list[str]:
    return [
        f"{record_line(item.name)} ({each.folder.name})"
        for each in under_way[:3]
        for item in each.outline.open_questions[:6]
    ]


def _logged(project: Path) -> list[LoggedDecision]:
    """The whole repository's log, with paths that start at the project, as all others in a handover do."""
    from parley.decisions import index  # Slow to import, and most session starts quote no decision.

    top = places.repository(project)
    entries = index.decisions(top)
    if top == project:
        return entries

    def from_project(path: str) -> str:
        return os.path.relpath(top / path, project)

    return [
        entry._replace(
            key=from_project(entry.key),
            path=from_project(entry.path),
            superseded_by=[from_project(key) for key in entry.superseded_by],
        )
        for entry in entries
    ]


def _statement(entry: LoggedDecision) -> str:
    has_own_file = entry.key == entry.path
    text = f"{entry.title}: {entry.choice}" if has_own_file and entry.choice else entry.headline
    return record_line(text)


def recent_decisions(project: Path, under_way: list[Discussion]) -> list[str]:
    """The decisions in force that the open discussions made, or that were recorded in the last day."""
    current = tuple(f"{places.relative(project, each.folder)}/" for each in under_way[:3])
    try:
        standing = [entry for entry in _logged(project) if entry.in_force and not entry.exported_from]
    except Refusal as refusal:
        return [f"none could be read: {line(str(refusal))}"]

    recorded: list[tuple[float, int, str]] = []
    unwritten: list[str] = []
    for entry in reversed(standing):
        is_current = entry.path.startswith(current)
        if entry.only_in_outline:
            if is_current:
                name = f"{entry.label}: {entry.title}" if entry.label else entry.title
                unwritten.append(f"{record_line(name)} (no document yet)")
        elif is_current or _may_be_new(entry):
            with suppress(OSError):
                modified = (project / entry.path).stat().st_mtime
                if is_current or _is_recent(modified):
                    remark = f" [{entry.status}]" if entry.status == "partially superseded" else ""
                    recorded.append((modified, entry.line, f"{_statement(entry)}{remark} ({entry.path})"))
    return [text for _, _, text in sorted(recorded)[-10:]] + unwritten[:18]


def _may_be_new(entry: LoggedDecision) -> bool:
    """Many ADRs have no date, and after a clone all their files look new."""
    if not entry.date:
        return entry.source in ("discuss", "consult")
    return discussions.is_young(entry.date)


def with_changes_of_status(project: Path, text: str) -> str:
    """Saved text, in which each decision from recent_decisions that has since ended says so."""
    if not QUOTED_DECISION.search(text):
        return text
    try:
        logged = [entry for entry in _logged(project) if not entry.only_in_outline]
    except (Refusal, OSError):
        return f"{text}\n\nThe log could not be read, so a decision above may have been replaced."

    def marked(quote: re.Match[str]) -> str:
        in_file = [entry for entry in logged if entry.path == quote["path"]]
        meant = [entry for entry in in_file if entry.key == entry.path or _statement(entry) == quote["statement"]]
        if not meant or any(entry.in_force for entry in meant):
            return quote[0]
        successors = f" by {line(', '.join(meant[0].superseded_by))}" if meant[0].superseded_by else ""
        return f"{quote['label']}[now {meant[0].status}{successors}] {quote['statement']} ({quote['path']})"

    return QUOTED_DECISION.sub(marked, text)


def bullets(facts: dict[str, list[str]]) -> str:
    """`- Label: fact` lines."""
    return "\n".join(f"- {label}: {fact}" for label, each in facts.items() for fact in each)
