"""Notes that wait for a session's next hook that can reach the model.

A session has a folder only while notes wait, so the shell hooks can test for it without Python.
"""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from parley import files, places

KEEP_SECONDS = 7 * 86400


def _root() -> Path:
    return places.data() / "state" / "inbox"


def _folder(session: str) -> Path:
    return _root() / (places.session_name(session) or "unknown")


def post(session: str, subject: str, text: str) -> None:
    """Leave a note. A later note on the same subject replaces it."""
    import shutil  # Slow to import, and the end-of-turn hook seldom posts.

    _root().mkdir(parents=True, exist_ok=True, mode=0o700)
    with files.locked(_root(), 5):
        for old in _root().iterdir():
            if old.stat().st_mtime < time.time() - KEEP_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
        files.write(_folder(session) / f"{subject}.md", text, 0o600)


def withdraw(session: str, subject: str) -> None:
    """Drop a note that has reached the model another way."""
    note = _folder(session) / f"{subject}.md"
    if note.exists():
        with files.locked(_root(), 5), suppress(OSError):
            note.unlink()
            note.parent.rmdir()


def take(session: str, room: int, text: str = "") -> str:
    """The text, followed by the oldest notes that fit in room characters. Those are removed; the rest wait on."""
    folder = _folder(session)
    if not folder.is_dir():
        return text
    with files.locked(_root(), 5):
        for note in sorted(folder.glob("*.md"), key=lambda path: path.stat().st_mtime_ns):
            joined = f"{text}\n\n{files.read_text(note)}".strip()
            if text and len(joined) > room:
                break
            text = joined
            note.unlink()
        with suppress(OSError):
            folder.rmdir()
    return text
