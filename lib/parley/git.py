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


def output(folder: Path, *args: str, stdin: bytes = b"", seconds: float = 5) -> bytes | None:
    """What a read-only git command prints. None if it fails or takes too long. It never fetches."""
    import subprocess

    quiet = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    try:
        done = subprocess.run(
            ["git", *INERT, *args], cwd=folder, input=stdin, env=quiet, capture_output=True, timeout=seconds
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def ask(folder: Path, *args: str) -> str | None:
    """The output of a quick, read-only git command. None if git or the repository is missing."""
    printed = output(folder, *args)
    return None if printed is None else printed.decode(errors="replace").rstrip("\n")


def is_shallow(folder: Path) -> bool:
    return ask(folder, "rev-parse", "--is-shallow-repository") == "true"


def ignored(root: Path) -> set[str]:
    """The untracked paths that git ignores. A folder stands for all that is in it."""
    printed = output(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    paths = {path.rstrip("/") for path in os.fsdecode(printed or b"").split("\0") if path}
    # Git also lists a folder that merely holds nothing else, together with what it holds.
    parents = {Path(parent) for parent in set(map(os.path.dirname, paths))}
    return paths - {str(folder) for parent in parents for folder in (parent, *parent.parents)}


def objects(root: Path, names: list[str], seconds: float = 5) -> dict[str, bytes]:
    """The content of those objects that git has. A name is an id, or such as HEAD:./README.md."""
    names = [name for name in names if "\n" not in name]
    asked = b"".join(os.fsencode(name) + b"\n" for name in names)
    printed = output(root, "cat-file", "--batch", "--buffer", stdin=asked, seconds=seconds) if names else None
    if not printed:
        return {}
    found, at = {}, 0
    for name in names:
        end = printed.index(b"\n", at)
        size = printed[at:end].rpartition(b" ")[2]
        at = end + 1
        if size.isdigit():
            found[name] = printed[at : at + int(size)]
            at += int(size) + 1
    return found


def committed(root: Path, paths: list[str]) -> dict[str, bytes]:
    """What HEAD holds for those of the paths that it has."""
    found = objects(root, [f"HEAD:./{path}" for path in paths])
    return {name.removeprefix("HEAD:./"): content for name, content in found.items()}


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
