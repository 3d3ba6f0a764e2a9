"""Asking git, and keeping Parley's own state out of it."""

from __future__ import annotations

import os
from pathlib import Path

from parley import files, places

# A repository's own configuration can name programs; reading it must not start them.
# A clone can bring one along, in a folder that is laid out as a bare repository.
INERT = (
    *("-c", "core.fsmonitor=false", "-c", "log.showSignature=false"),
    *("-c", "safe.bareRepository=explicit", "-c", "core.quotePath=false"),
)


def _ask(folder: Path, args: tuple[str, ...], stdin: bytes = b"") -> bytes | None:
    import subprocess

    quiet = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
    try:
        done = subprocess.run(
            ["git", *INERT, *args], cwd=folder, input=stdin, env=quiet, capture_output=True, timeout=5
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def ask(folder: Path, *args: str) -> str | None:
    """The output of a quick, read-only git command. None if git or the repository is missing."""
    output = _ask(folder, args)
    return None if output is None else output.decode(errors="replace").rstrip("\n")


def ignored(root: Path) -> set[str]:
    """The untracked paths that git ignores. A folder stands for all that is in it."""
    output = _ask(root, ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))
    paths = {path.rstrip("/") for path in os.fsdecode(output or b"").split("\0") if path}
    # Git also lists a folder that merely holds nothing else, together with what it holds.
    parents = {Path(parent) for parent in set(map(os.path.dirname, paths))}
    return paths - {str(folder) for parent in parents for folder in (parent, *parent.parents)}


def committed(root: Path, paths: list[str]) -> dict[str, bytes]:
    """What HEAD holds for those of the paths that it has."""
    paths = [path for path in paths if "\n" not in path]
    output = _ask(root, ("cat-file", "--batch"), b"".join(b"HEAD:./%b\n" % os.fsencode(path) for path in paths))
    if not output:
        return {}
    found, at = {}, 0
    for path in paths:
        end = output.index(b"\n", at)
        size = output[at:end].rpartition(b" ")[2]
        at = end + 1
        if size.isdigit():
            found[path] = output[at : at + int(size)]
            at += int(size) + 1
    return found


def ignore(root: Path, folder: Path, *patterns: str) -> None:
    """Hide names in a folder of the project from git, without editing a file that may be tracked."""
    own = places.inside(root, folder) / ".gitignore"
    if not os.path.lexists(own):
        files.create(own, "".join(f"{line}\n" for line in ("# Parley's local state", "/.gitignore", *patterns)))
    present = own.read_bytes().decode(errors="replace").splitlines() if own.is_file() and not own.is_symlink() else []
    missing = [pattern for pattern in patterns if pattern not in present and "*" not in present]
    answer = ask(folder, "rev-parse", "--git-path", "info/exclude", "--show-prefix") if missing else None
    if answer is None:
        return
    name, _, prefix = answer.partition("\n")
    exclude = folder / name
    old = exclude.read_bytes() if exclude.is_file() else b""
    lines = [line for pattern in missing if (line := f"/{prefix}{pattern}".encode()) not in old.splitlines()]
    if lines:
        files.write(exclude, b"\n".join([*old.splitlines(), *lines, b""]))
