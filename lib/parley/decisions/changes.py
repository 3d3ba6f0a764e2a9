"""One file whose time says when a script last changed a decision. The shell hooks cannot look at every record."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from parley import places


def marker() -> Path:
    return places.data() / "state/decisions/changed"


def announce() -> None:
    with suppress(OSError):  # A sandbox may forbid it. Then the next prompt finds the change.
        marker().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        marker().touch()
