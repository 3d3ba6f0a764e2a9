"""Where a new decision goes when no discussion is named: the one in progress, else a folder of its own."""

from __future__ import annotations

import itertools
import os
import time
from pathlib import Path

from parley import files, git, markdown, places
from parley.decisions import discussions
from parley.decisions.discussions import Discussion
from parley.formats import decision, outline_edits

LONGEST_FOLDER_NAME = 20  # The file repeats the title, and a hook pays for every byte of a path.
IDLE_SECONDS = 7 * 24 * 3600


def is_idle(discussion: Discussion) -> bool:
    """Whether nobody has worked on it for over a week. A clone renews file times, so git has the last word."""
    since = time.time() - IDLE_SECONDS
    first_day = time.strftime("%Y-%m-%d", time.localtime(since))
    if discussion.modified < since:
        return True
    if discussion.date >= first_day:
        return False
    folder = discussion.folder
    if not git.ask(folder, "ls-files", "--", discussion.path.name) or _has_uncommitted_work(discussion, since):
        return False
    if any(decision.read(files.read_text(path)).date >= first_day for path in discussion.documents):
        return False
    # In a shallow clone the newest commit seems to add every file, so adding counts only where nothing has a date.
    kinds = "M" if discussion.date else "AM"
    committed = git.ask(folder, "log", "-1", "--format=%at", f"--diff-filter={kinds}", "--", ".")
    return int(committed or 0) < since


def _has_uncommitted_work(discussion: Discussion, since: float) -> bool:
    """By bytes, since `git status` would run the filters that a repository's configuration names."""
    paths = [path for path in (discussion.path, *discussion.documents) if path.stat().st_mtime >= since]
    names = {places.relative(discussion.folder, path): path for path in paths}
    committed = git.committed(discussion.folder, list(names))
    return any(committed.get(name, b"").splitlines() != path.read_bytes().splitlines() for name, path in names.items())


def namesakes(discussion: Discussion, title: str) -> list[Path]:
    slug = markdown.slug(title, "decision")
    return [path for path in discussion.documents if path.stem.partition("-")[2] == slug and discussions.has_text(path)]


def in_progress(found: list[Discussion], title: str, needs_outline: bool) -> Discussion | None:
    """The open discussion of the last week. One just closed counts if the call speaks of it, or was made before."""
    held = [each for each in found if not each.is_in_passing]
    still_open = [each for each in held if not each.outline.closed and not is_idle(each)]
    if still_open:
        return discussions.likeliest([*still_open, *(each for each in held if each.outline.closed)])
    meant = [each for each in held if needs_outline or namesakes(each, title)]
    recent = [each for each in meant if not is_idle(each)]
    return discussions.likeliest(recent) if recent else None


def in_passing(project: Path, found: list[Discussion], title: str) -> Discussion:
    """A folder for this decision alone, so that two branches never edit one outline. start() makes it."""
    for each in reversed(found):
        same_title = each.title.casefold() == outline_edits.title_of(title).casefold()
        if each.is_in_passing and (namesakes(each, title) or (same_title and not each.documents)):
            return each
    today = time.strftime("%Y-%m-%d")
    slug = markdown.slug(title, "decision", most=LONGEST_FOLDER_NAME)
    day = places.inside(project, f".discuss/{today}")
    names = itertools.chain([slug], (f"{slug}-{number}" for number in itertools.count(2)))
    folder = next(day / name for name in names if not os.path.lexists(day / name))
    return discussions.unsaved(folder, outline_edits.in_passing(title, today))


def start(discussion: Discussion) -> None:
    files.create(discussion.path, "\n".join(discussion.outline.lines))
