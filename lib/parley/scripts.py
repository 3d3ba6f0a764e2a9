"""The scripts in bin/: what there is, and how one runs another."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from parley import places

# A script with this line only keeps books inside the project, so hosts may run it unasked.
APPROVED_MARK = "# parley: bookkeeping"


class Script(NamedTuple):
    name: str
    summary: str
    bookkeeping: bool


def catalogue() -> list[Script]:
    found = []
    for path in sorted((places.CODE / "bin").iterdir()):
        if path.is_file() and path.name != "parley" and path.name.replace("-", "").isalpha():
            source = path.read_text(encoding="utf-8")
            summary = source.partition('"""')[2].partition("\n")[0].removesuffix('"""')
            found.append(Script(path.name, summary, APPROVED_MARK in source.split("\n")[:3]))
    return found


def command(name: str, *args: str) -> list[str]:
    """The argument list that runs a script with this interpreter."""
    return [sys.executable, "-ES" if sys.flags.no_site else "-E", "-X", "utf8", str(places.CODE / "bin" / name), *args]


def _find_decisions(project: Path, options: list[str], topic: str) -> str:
    import subprocess

    done = subprocess.run(
        command("find-decisions", *options, "--", topic[:2000].replace("\0", " ")),
        cwd=project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    return done.stdout.strip() if done.returncode == 0 else ""


def recall(project: Path, topic: str) -> str:
    """A few lines on the earlier decisions that bear on a topic; empty if there are none."""
    return _find_decisions(project, ["--recall"], topic)


def governing(project: Path, paths: Iterable[str], topic: str) -> str:
    """About 3,000 bytes at most on what is in force for some files or folders, or for a topic; empty if nothing is."""
    named = [str(project.absolute() / path) for path in paths if "\0" not in path and len(path) < 500]
    return _find_decisions(project, ["--governing", *named[:1000]], topic)
