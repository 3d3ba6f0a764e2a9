"""Reading files as people save them, and writing them so that nothing is lost."""

from __future__ import annotations

import errno
import fcntl
import json
import os
import re
import stat
import time
from _thread import get_ident
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from parley import Refusal

SIZE_LIMIT = 2 * 1024 * 1024
STAGING_FILES = f".{'[0-9a-f]' * 12}.tmp"
_held_locks: set[tuple[int, str]] = set()


def decode(raw: bytes, name: object, limit: int = SIZE_LIMIT) -> str:
    """Text with LF line ends, from UTF-8 or UTF-16 with or without a byte-order mark."""
    if len(raw) > limit:
        raise Refusal(f"it is larger than the limit of {limit // 1024} KB", "shorten or split it", path=name)
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"the encoding is not {error.encoding.upper()}"
        raise Refusal(problem, "save the file as UTF-8", path=name, line=line) from None
    if "\0" in text:
        raise Refusal("it holds binary data", "save it as UTF-8 text", path=name)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, most: int) -> bytes:
    """At most that many bytes of a regular file. A pipe or device would never end."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise Refusal("it is not a regular file", "name a text file", path=path)
    with open(path, "rb") as stream:
        return stream.read(min(most, os.fstat(stream.fileno()).st_size))


def read_text(path: Path, limit: int = SIZE_LIMIT) -> str:
    try:
        return decode(read_bytes(path, limit + 1), path, limit)
    except OSError as error:
        raise Refusal.of(error, path) from None


def read_json(path: Path, limit: int = 16 * SIZE_LIMIT) -> Any:
    try:
        return json.loads(read_text(path, limit))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"it is not valid JSON ({error})", "mend it or move it away", path=path) from None


@cache
def _clear_abandoned(folder: Path) -> None:
    """Delete the staging files of writers that were killed. A living writer locks its file before it fills it."""
    for staged in folder.glob(STAGING_FILES):
        with suppress(OSError), open(os.open(staged, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
            facts = os.fstat(stream.fileno())
            if facts.st_size or facts.st_mtime < time.time() - 60:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                staged.unlink()


def _replace(path: Path, content: bytes, mode: int | None) -> None:
    staged = path.with_name(f".{os.urandom(6).hex()}.tmp")
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else mode)
    try:
        with suppress(OSError):  # Some network file systems cannot lock.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        if mode is not None:
            os.fchmod(descriptor, mode)
        with open(os.dup(descriptor), "wb") as stream:  # Closing reports a full disk, and must not end the lock.
            stream.write(content)
        os.replace(staged, path)
    except BaseException:
        staged.unlink(missing_ok=True)
        raise
    finally:
        os.close(descriptor)


def write(path: Path, content: str | bytes, mode: int | None = None) -> None:
    """Replace a file in one step, keeping its mode. A link is replaced, never followed."""
    if mode is None and path.is_file() and not path.is_symlink():
        mode = stat.S_IMODE(path.stat().st_mode)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        _clear_abandoned(path.parent)
        _replace(path, content.encode(errors="replace") if isinstance(content, str) else content, mode)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # Not the staging file, and not nameless.


def write_json(path: Path, value: object, mode: int | None = None) -> None:
    write(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n", mode)


def create(path: Path, content: str | bytes, mode: int | None = None) -> bool:
    """Write a whole new file. False if the name is taken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path.parent):
        if os.path.lexists(path):
            return False
        write(path, content, mode)
        return True


def edit(path: Path, text: str) -> None:
    """Save a changed version of a user's file, keeping its encoding, line ends and link."""
    raw = path.read_bytes()
    encoding: str = json.detect_encoding(raw)
    if encoding in ("utf-16", "utf-32"):  # These would write the machine's byte order, not the file's.
        encoding += "-le" if raw.startswith(b"\xff") else "-be"
    old = raw.decode(encoding)
    mark = "\ufeff" if old.startswith("\ufeff") else ""
    old_lines = re.findall(r"(?<![^\r\n])([^\r\n]*)(\r\n|\r|\n)", old.removeprefix(mark))
    ends, usual = dict(old_lines), old_lines[0][1] if old_lines else "\n"
    *lines, last = text.split("\n")
    text = "".join(line + ends.get(line, usual) for line in lines) + last
    write(path.resolve(), (mark + text).encode(encoding, errors="replace"))


def set_aside(path: Path) -> Path:
    """Keep a file that cannot be parsed under a new name."""
    kept = path.with_name(f"{path.name}.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
    os.replace(path, kept)
    return kept


@contextmanager
def locked(folder: Path, seconds: float = 60) -> Iterator[None]:
    """Hold an existing folder against other writers. It leaves no file, and ends with the process."""
    key = (get_ident(), os.path.realpath(folder))
    if key in _held_locks:
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        _acquire(descriptor, folder, time.monotonic() + seconds)
        _held_locks.add(key)
        yield
    finally:
        _held_locks.discard(key)
        os.close(descriptor)


def _acquire(descriptor: int, folder: Path, deadline: float) -> None:
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise Refusal("it is locked by another Parley script", "try again when it ends", path=folder) from None
            time.sleep(0.01)
        except OSError as error:
            if error.errno in (errno.EBADF, errno.ENOLCK, errno.ENOTSUP):
                return None  # Some network file systems cannot lock folders; writes stay atomic.
            raise


def prune(folder: Path, pattern: str, days: float) -> None:
    """Delete Parley's own files once they are old."""
    for path in folder.glob(pattern):
        with suppress(OSError):
            if path.lstat().st_mtime < time.time() - days * 86400:
                path.unlink()
