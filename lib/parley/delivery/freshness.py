"""Keeping the store true without looking at every record, and without holding up a turn."""

from __future__ import annotations

import os
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from parley import Refusal, files
from parley.delivery import store
from parley.delivery.store import Store

LONGEST_WAIT = 6  # Seconds. The usual refresh takes a fraction of one, and a long one says so at once.
LOOK_AGAIN_AFTER = 120  # Seconds. An old record that was edited in place changes nothing that is watched.

# What a refresh prints for the hook that waits for it.
DONE = "Delivery is up to date."
TOO_LONG = "Many records are new, so this will take a while."


def current(project: Path, touched: list[Path], *, look_again: bool = False) -> Store | None:
    """The store, if it is true of the files now. None while a long indexing runs.

    `touched` are files that may have been edited in place. `look_again` asks for a look at all the records.
    """
    found = _opened(project)
    if not found:
        return refreshed(project)
    stamps, looked = found.fact("stamps"), found.fact("looked")
    is_stale = _any_changed(found.root, stamps["records"]) or any(_is_new_document(path, looked) for path in touched)
    may_be_stale = _any_changed(found.root, stamps["surroundings"]) or (look_again and not _is_wholly_unchanged(found))
    if is_stale or (may_be_stale and not found.fact("is_large")):
        found.close()
        return refreshed(project)
    if may_be_stale or time.time_ns() - looked > LOOK_AGAIN_AFTER * 10**9:
        _start_refresh(project, wait=0)
    else:
        (store.folder(project) / "checked").touch()
    return found


def has_unread_records(project: Path) -> bool:
    """A long refresh may also be the mere walk of a huge repository."""
    try:
        return (store.folder(project) / "busy").stat().st_size > 0
    except OSError:
        return False


def _is_busy(project: Path) -> bool:
    return (store.folder(project) / "busy").exists() and _is_being_refreshed(project)


def refreshed(project: Path) -> Store | None:
    return _opened(project) if _start_refresh(project, LONGEST_WAIT) else None


def _opened(project: Path) -> Store | None:
    """A store that is missing or damaged is built again."""
    try:
        return Store(project)
    except (sqlite3.Error, ValueError):
        return None


def _any_changed(root: Path, stamps: dict[str, int]) -> bool:
    top = f"{root}/"
    return any(store.stamp(path if path[0] == "/" else top + path) != old for path, old in stamps.items())


def _is_wholly_unchanged(found: Store) -> bool:
    """A large log has too many paths to tell."""
    return not found.fact("is_large") and not _any_changed(found.root, found.fact("whole_log"))


def _is_new_document(path: Path, looked: int) -> bool:
    return path.suffix.lower() in (".md", ".mdx", ".markdown", ".rst", ".adoc") and store.stamp(str(path)) >= looked


def _is_being_refreshed(project: Path) -> bool:
    try:
        with files.locked(store.folder(project), 0):
            return False
    except Refusal:
        return True
    except OSError:
        return False


def _start_refresh(project: Path, wait: float) -> bool:
    """Whether it ended in time. If not, it goes on by itself, and a later hook finds its work."""
    if _is_busy(project) or (not wait and _is_being_refreshed(project)):
        return False

    import select
    import subprocess  # Slow to import, and most hooks find nothing changed.

    from parley import scripts

    child = subprocess.Popen(
        scripts.command("deliver-decisions", "--refresh"),
        cwd=project,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert child.stdout
    if not wait:
        return False
    has_spoken = select.select([child.stdout], [], [], wait)[0]
    if not has_spoken:
        with suppress(OSError):
            (store.folder(project) / "busy").touch()  # The next hook need not wait as well.
        return False
    return os.read(child.stdout.fileno(), 100).startswith(DONE.encode())
