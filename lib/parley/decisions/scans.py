"""What the last walk of a repository found, kept in ~/.parley/state/scans/ until a path that it rests on changes.

Adding, removing or renaming a file changes its folder's stamp, so a scan rests mostly on folders. It also rests on
settings, on git's ignore rules, and on the documents that were judged by their text.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from parley import files, places

MISSING = 0  # The stamp of a path that does not exist.
UNSETTLED = -1  # Matches no stamp, so the next search walks again.


class Scan(NamedTuple):
    """Paths are relative to the repository."""

    request: list[str]  # What was asked for, in case two requests get the same file name.
    own_folders: dict[str, str]  # Parley's own folders, each with its source. They are listed at every search.
    recognised: dict[str, str]  # The records found elsewhere, each with its source.
    configured_folders: dict[str, str]  # From .adr-dir and .log4brains.yml, each with the folder of that file.
    excluded: list[str]  # The patterns of decisions.exclude.
    skipped: dict[str, str]  # Folders that the walk did not enter, each with the reason.
    not_read: dict[str, str]  # Files that look like records, each with the reason.
    problems: list[tuple[str, int, str]]
    folder_count: int
    checkouts: dict[str, str]  # From decisions.checkouts, each with its label. Absolute if outside the repository.
    stamps: dict[str, int]  # The scan holds while none of these changes.
    signs: dict[str, tuple[int, int]]  # A document's stamp and what its text showed, to spare the next walk.


@contextmanager
def opened(folder: Path) -> Iterator[int]:
    """A descriptor for the folder. Thousands of paths are found sooner from it than from the top of the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def stamp(path: str, top: int | None = None) -> int:
    """The change time: unlike the modification time, no copy or checkout can put it back."""
    try:
        return os.stat(path, dir_fd=top).st_ctime_ns
    except OSError:
        return MISSING


def is_excluded(path: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern names this path or a folder above it."""
    return any(f"{path}/".startswith(f"{pattern}/") or fnmatchcase(f"{path}/", f"{pattern}/*") for pattern in patterns)


def _has_changed(root: Path, stamps: dict[str, int]) -> bool:
    with opened(root) as top:
        return any(stamp(path, top) != old for path, old in stamps.items())


def _load(file: Path, request: list[str]) -> Scan | None:
    """The signs are on a line of their own, which only a new walk reads."""
    try:
        with open(file, "rb") as stream:
            scan = Scan(**json.loads(stream.readline()), signs={})
    except (OSError, ValueError, TypeError):
        return None
    return scan if scan.request == request else None


def _load_signs(file: Path) -> dict[str, tuple[int, int]]:
    try:
        return dict(json.loads(file.read_bytes().partition(b"\n")[2]))
    except (OSError, ValueError, TypeError):
        return {}


def _save(file: Path, scan: Scan) -> None:
    fields = scan._asdict()
    signs = fields.pop("signs")
    with suppress(OSError):  # A sandbox may forbid writing here, which only costs time.
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.prune(file.parent, "*.jsonl", days=14)
        files.write(file, f"{json.dumps(fields)}\n{json.dumps(signs)}\n")


def _code_stamp() -> int:
    """An upgrade never trusts what older code made of a repository."""
    own = ("sources", "scans", "walk", "recognition", "record_names", "page_signs")
    names = [*(f"decisions/{name}" for name in own), "formats/vocabulary", "formats/word_tables"]
    return max(stamp(f"{places.CODE}/lib/parley/{name}.py") for name in names)


def current(root: Path, more_adr_folders: Sequence[str] = (), *, afresh: bool = False) -> Scan:
    """The stored scan if it still holds, else a new one."""
    # The project in use is always walked, even where the repository ignores it.
    in_use = places.project()
    package = places.relative(root, in_use) if in_use.is_relative_to(root) else "."
    request = [str(root), package, str(_code_stamp()), *more_adr_folders]
    file = places.data() / f"state/scans/{zlib.crc32(json.dumps(request).encode()):08x}.jsonl"
    stored = _load(file, request)
    if stored and not afresh and not _has_changed(root, stored.stamps):
        return stored

    from parley.decisions import walk  # Slow to import, and most searches need no walk.

    scan = walk.scan(root, package, more_adr_folders, _load_signs(file) if stored else {})._replace(request=request)
    _save(file, scan)
    return scan
