"""What the view by folder knows: where each scope lies in the repository. The page only compares path prefixes."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from parley import git
from parley.decisions import scope
from parley.decisions.entries import LoggedDecision


class Area(NamedTuple):
    """Decisions with the same scope."""

    decisions: list[LoggedDecision]
    covers: list[str]  # Files and folders, each with all that is in it.
    excepts: list[str]  # What is left out of those.
    reaches: list[str]  # Folders in which a glob may match files that are still to come.


def fixed_start(pattern: str) -> str:
    """The path before the first wildcard: src/db for src/db/*.sql."""
    start, *rest = re.split(scope.WILDCARD, pattern, maxsplit=1)
    return posixpath.dirname(start) if rest else start


def _files(project: Path) -> Iterator[str]:
    listed = git.output(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if listed is not None:
        yield from listed.decode(errors="replace").split("\0")
        return
    for folder, inner, names in os.walk(project):
        inner[:] = [name for name in inner if not name.startswith(".") and name != "node_modules"]
        yield from ((Path(folder) / name).relative_to(project).as_posix() for name in names)


def _with_folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for each in paths:
        path = each.strip("/")
        while path and path not in found:
            found.add(path)
            path = posixpath.dirname(path)
    return found


def _declared_starts(decision: LoggedDecision) -> list[str]:
    patterns = scope.patterns(decision) if decision.applies_to else []
    return [fixed_start(pattern) for pattern in patterns if not pattern.startswith("!")]


def areas(project: Path, decisions: Sequence[LoggedDecision]) -> list[Area]:
    """A declared path counts even if it does not exist, since a decision may come before its code."""
    by_patterns: dict[tuple[str, ...], list[LoggedDecision]] = {}
    for decision in decisions:
        if patterns := scope.patterns(decision):
            by_patterns.setdefault(tuple(patterns), []).append(decision)
    if not by_patterns:
        return []
    samples = [alike[0] for alike in by_patterns.values()]
    declared = [
        fixed_start(pattern.removeprefix("!"))
        for each in samples
        if each.applies_to
        for pattern in scope.patterns(each)
    ]
    paths = _with_folders([*_files(project), *declared])
    governed = scope.Scopes(samples).governed(paths)

    found = []
    for patterns_of_all, alike in by_patterns.items():
        covered = set(governed.get(alike[0].key, ()))
        covers = sorted(path for path in covered if posixpath.dirname(path) not in covered)
        excepts = []
        if any(pattern.startswith("!") for pattern in patterns_of_all):
            excepts = sorted(path for path in paths - covered if posixpath.dirname(path) in covered)
        reaches = sorted(set(_declared_starts(alike[0])) - covered)
        if covers or reaches:
            found.append(Area(alike, covers, excepts, reaches))
    return found
