"""What each session has been told, so that a decision is said once."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from parley import files, places
from parley.delivery.store import Card

KEEP_DAYS = 30


def _folder() -> Path:
    return places.data() / "state/delivery/sessions"


def _file(session: str, subject: str) -> Path:
    return _folder() / f"{session or 'unknown'}.{subject}.json"


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def mark(card: Card) -> str:
    """A decision whose words or rules have changed is news again. Its copy in another worktree is not."""
    decision = card.decision
    return f"{decision.key} {checksum(json.dumps([decision.title, decision.choice, decision.forbids]))}"


@contextmanager
def kept(session: str, subject: str) -> Iterator[dict[str, Any]]:
    """A session's notes on a subject, saved if they change. Hosts run the hooks of parallel tool calls at once."""
    file = _file(session, subject)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(file.parent, 3):
        try:
            before = dict(json.loads(file.read_bytes()))
        except (OSError, ValueError, TypeError):
            before = {}
        notes = dict(before)
        yield notes
        if notes != before:
            files.write(file, json.dumps(notes), 0o600)


def turn(root: Path) -> str:
    """The subject under which the start of a turn is noted."""
    return f"turn-{checksum(str(root))}"


def forget(session: str, subject: str = "said") -> None:
    """After a compaction or a clear, the model no longer has what it was told."""
    with suppress(OSError):
        _file(session, subject).unlink()


def prune() -> None:
    files.prune(_folder(), "*.json", KEEP_DAYS)
