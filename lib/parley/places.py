"""Where things are: Parley's code, the user's data and the current project."""

from __future__ import annotations

import os
import re
from pathlib import Path

from parley import Refusal

CODE = Path(__file__).resolve().parents[2]
COMMAND = "~/.parley/bin/parley"  # As prompts must spell it: hosts match their allow rules by text.

ROOT_MARKS = (".discuss", ".council", ".parley.yaml", ".git")
WEAKER_MARKS = ("docs/plans", "docs/discussions", "discuss", ".claude/council", ".adr-dir")
REPOSITORY_MARKS = (".git", ".hg", ".jj")
ADR_MARKS = ("docs/adr", "doc/adr", "docs/decisions")


def data() -> Path:
    return Path.home() / ".parley"


def _nearest(start: Path, marks: tuple[str, ...]) -> Path | None:
    """The first folder at or above start that holds one of the marks, short of the home folder."""
    home = Path(os.path.realpath(Path.home()))
    folders = [start, *(folder for folder in start.parents if not home.is_relative_to(folder))]
    return next((folder for folder in folders if any(os.path.exists(folder / mark) for mark in marks)), None)


def project(start: Path | None = None) -> Path:
    """Where scripts keep their state: the nearest marked folder at or above start, else start itself."""
    start = Path(os.path.realpath(start or "."))
    return _nearest(start, ROOT_MARKS) or _nearest(start, WEAKER_MARKS) or start


def repository(start: Path | None = None) -> Path:
    """The top of the decision log. In a monorepo it lies above a package that is a project of its own."""
    own = project(start)
    return _nearest(own, REPOSITORY_MARKS) or _nearest(own, (*ROOT_MARKS, *WEAKER_MARKS, *ADR_MARKS)) or own


def layers(root: Path) -> list[Path]:
    """The folders that may hold agents/, skills/ and commands/, the one that wins first."""
    own = [root / ".parley"] if contains(root, root / ".parley") else []
    return [*own, data(), CODE]


def contains(folder: Path, path: Path) -> bool:
    """Whether path lies in folder once links and `..` are followed. Git's own files count as outside."""
    if "\0" in str(path):
        return False
    top, parts = (Path(os.path.realpath(each)).parts for each in (folder, path))
    return parts[: len(top)] == top and ".git" not in map(str.lower, parts[len(top) :])


def inside(root: Path, path: Path | str) -> Path:
    """root/path, refused if it leads out of root."""
    if not contains(root, root / path):
        raise Refusal(f"{path} leads outside {root}", "use a real file or folder inside it")
    return root / path


def relative(root: Path, path: Path) -> str:
    """The path as records and JSON spell it."""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def shown(path: Path) -> str:
    """The path in a form that can be opened from the current folder."""
    return relative(Path.cwd(), path)


def session_name(session: str) -> str:
    """A session id that is safe in a file name. Ordinary ids stay as they are."""
    if re.fullmatch(r"[A-Za-z0-9_-]{0,100}", session):
        return session
    import hashlib

    return hashlib.sha256(session.encode(errors="replace")).hexdigest()[:32]
