"""Where a project stands: its git state and the discussions under way. Each fact is one short line."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from parley import Refusal, files, git, markdown, places, redact
from parley.decisions import discussions
from parley.decisions.discussions import Discussion
from parley.formats import decision, handover, progress, record

RECORD_FOLDERS = (".discuss", ".council", ".claude/council", "docs/discussions")
MOST_OUTLINES = 25  # Only the newest are opened, so a long history costs little.


def line(text: str, most: int = 240) -> str:
    return markdown.one_line(redact.start(text, most))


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
    return {
        "Branch": [line(branch.removeprefix("## ").removeprefix("No commits yet on "))],
        "Uncommitted": [line(name) for name in changed[:20]] + [f"and {len(changed) - 20} more"] * (len(changed) > 20),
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
    text = f"{line(discussion.title, 80)} ({places.relative(project, discussion.path)})"
    if discussion.unwritten:
        names = "; ".join(line(item.name, 70) for item in discussion.unwritten[:4])
        text += f", {len(discussion.unwritten)} confirmed but unwritten: {names}"
    return text


def open_questions(under_way: list[Discussion]) -> list[str]:
    return [
        f"{line(item.name)} ({each.folder.name})" for each in under_way[:3] for item in each.outline.open_questions[:6]
    ]


def recent_decisions(project: Path, under_way: list[Discussion]) -> list[str]:
    """What the open discussions decided, and any other decision that was recorded in the last day."""
    current = [each.folder for each in under_way[:3]]
    folders = dict.fromkeys([*current, *discussions.find(project)[-MOST_OUTLINES:]])
    found: list[tuple[float, str]] = []
    for path in (*(path for folder in folders for path in discussions.documents(folder)), *record.paths(project)):
        with suppress(Refusal, OSError):
            modified, is_current = path.stat().st_mtime, path.parent.parent in current
            if is_current or _is_recent(modified):
                date, texts = _decided(path)
                if is_current or discussions.is_young(date):
                    found += [(modified, f"{line(text)} ({places.relative(project, path)})") for text in texts]
    unwritten = [f"{line(item.name)} (no document yet)" for each in under_way[:3] for item in each.unwritten[:6]]
    return [text for _, text in sorted(found)[-10:]] + unwritten


def _decided(path: Path) -> tuple[str, list[str]]:
    """A record's date, and its decisions that still stand."""
    if path.parent.name.lower() != "decisions":
        talk = record.read(path)
        return talk.date, [item.title for item in talk.decisions if item.status == "confirmed"]
    made = decision.read(files.read_text(path))
    choice = markdown.plain(made.choice.partition("\n\n")[0])
    texts = [": ".join(filter(None, (made.title, choice)))] if made.status == "confirmed" else []
    return made.date or discussions.date_of(path.parent.parent), texts


def bullets(facts: dict[str, list[str]]) -> str:
    """`- Label: fact` lines. An empty label gives plain bullets."""
    return "\n".join(f"- {label}{': ' * bool(label)}{fact}" for label, each in facts.items() for fact in each)
