"""What the set-up and the gates leave in a worktree. It is no part of an agent's work, and may hold secrets."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from parley import Refusal, files
from parley.agents import worktrees
from parley.plans.story_change import CACHES

ALWAYS = ""  # In place of a digest: the file stays a by-product whoever changes it.


def _note(folder: Path) -> Path:
    return folder / worktrees.ask(folder, "rev-parse", "--git-path", "parley-by-products.json")


def _known(folder: Path) -> dict[str, str]:
    note = _note(folder)
    saved = files.read_json(note) if note.exists() else {}
    if not isinstance(saved, dict):
        raise Refusal("it is not a record of files", "move it away", path=note)
    return saved


def _digest(folder: Path, name: str) -> str:
    path = worktrees.top(folder) / name
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "no file"


@contextmanager
def noted(folder: Path) -> Iterator[None]:
    """Note what the block leaves. A tracked file, such as a lock file, counts only until someone changes it again."""
    before = work(folder)
    try:
        yield
    finally:
        new = worktrees.uncommitted(folder, untracked_only=True)
        left = {name: ALWAYS if name in new else _digest(folder, name) for name in work(folder) - before}
        files.write_json(_note(folder), {**_known(folder), **left})


def caches(folder: Path) -> set[str]:
    """What a builder's own runs of the tests leave, where git was not told to ignore it."""
    return {name for name in worktrees.uncommitted(folder, untracked_only=True) if CACHES.intersection(name.split("/"))}


def work(folder: Path) -> set[str]:
    """The uncommitted files that are no by-products."""
    known = _known(folder)

    def is_by_product(name: str) -> bool:
        if name not in known:
            return False
        return known[name] == ALWAYS or known[name] == _digest(folder, name)

    return {name for name in worktrees.uncommitted(folder) - caches(folder) if not is_by_product(name)}
