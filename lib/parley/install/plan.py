"""A list of changes to the disk, made only once all of them are known to be possible."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, places


def digest(content: bytes | str | Path) -> str:
    return hashlib.sha256(content if isinstance(content, bytes) else os.fsencode(content)).hexdigest()[:16]


def tilde(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def real(path: Path) -> Path:
    """Path.resolve, without its error on links that form a loop."""
    return Path(os.path.realpath(path))


def backups() -> Path:
    return places.data() / "backups"


def dated_backup(path: Path) -> Path:
    return backups() / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}" / path.name


class Step(NamedTuple):
    verb: str  # Empty for Parley's own bookkeeping, which is not shown.
    path: Path
    do: Callable[[], object]


class Note(NamedTuple):
    text: str
    remedy: str = ""

    def __str__(self) -> str:
        return f"{self.text}; {self.remedy}." if self.remedy else self.text


class Plan:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.notes: list[Note] = []
        self.settings: dict[Path, str | None] = {}  # Each settings file as the steps so far leave it.

    def add(self, verb: str, path: Path, do: Callable[[], object]) -> None:
        folder = next(parent for parent in path.parents if os.path.lexists(parent))
        if not folder.is_dir():
            raise Refusal(f"it is in the way of {path}", "make it a folder or move it away", path=folder)
        if not os.access(folder, os.W_OK):
            raise Refusal(f"it is read-only, so {path.name} cannot be changed", "check its permissions", path=folder)
        self.steps.append(Step(verb, path, do))

    def write(self, path: Path, content: bytes, verb: str = "write", mode: int | None = None) -> None:
        if mode is None and content.startswith(b"#!"):
            mode = 0o755
        self.add(verb, path, lambda: files.write(path, content, mode))

    def remove(self, path: Path, verb: str = "remove") -> None:
        self.add(verb, path, lambda: path.unlink(missing_ok=True))

    def move(self, path: Path, to: Path, verb: str) -> None:
        def do() -> None:
            to.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(str(path), to)

        self.add(verb, path, do)

    def remove_if_empty(self, folder: Path) -> None:
        def do() -> None:
            with suppress(OSError):
                folder.rmdir()

        self.steps.append(Step("", folder, do))

    def note(self, text: str, remedy: str = "") -> None:
        note = Note(text, remedy)
        if note not in self.notes:
            self.notes.append(note)

    @property
    def visible(self) -> list[Step]:
        return [step for step in self.steps if step.verb]

    def carry_out(self, dry_run: bool) -> None:
        for step in self.steps:
            if not dry_run:
                step.do()
            elif step.verb:
                print(f"would {step.verb} {tilde(step.path)}")
