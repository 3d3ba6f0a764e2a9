"""The hook log. It never holds payload text, and failing to write it is never an error."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from parley import files, places

KEEP_DAYS = 14


def folder() -> Path:
    return places.data() / "logs"


def log(level: str, message: str) -> None:
    line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} | {level:<8} | discuss-hooks | {' '.join(message.split())}\n"
    with suppress(OSError):
        path = folder() / f"discuss-hooks-{time.strftime('%Y-%m-%d')}.log"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            files.prune(path.parent, "discuss-hooks-*.log", KEEP_DAYS)
        with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as stream:
            stream.write(line.encode(errors="replace"))
