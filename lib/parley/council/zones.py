"""Dividing a codebase into zones that one member can read."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from parley import settings
from parley.council import codebase
from parley.council.codebase import source_files
from parley.council.state import Zone

__all__ = ["divide", "of", "source_files"]

COMFORTABLE, MOST_LISTED = 40, 200  # Files in a zone.


def _split(prefix: str, names: list[str]) -> dict[str, list[str]]:
    """The files by subfolder. Those that lie directly in the folder come under `prefix*`."""
    groups = defaultdict(list)
    for name in names:
        head, slash, _ = name[len(prefix) :].partition("/")
        groups[prefix + (head + slash if slash else "*")].append(name)
    return groups


def _slices(names: list[str], most: int) -> dict[str, list[str]]:
    """The files of one folder, in even runs of at most that many."""
    count = math.ceil(len(names) / most)
    runs = (names[len(names) * n // count : len(names) * (n + 1) // count] for n in range(count))
    return {f"{run[0]} to {run[-1]}": run for run in runs}


def divide(names: list[str], most: int) -> list[Zone]:
    """Split large folders, then join the smallest. Every file lands in exactly one zone."""
    groups = _small_groups(names, max(COMFORTABLE, math.ceil(len(names) / most)))
    count = min(most, len(groups), max(3, math.ceil(len(names) / COMFORTABLE)))
    shares: list[list[str]] = [[] for _ in range(count)]  # The keys of each zone's groups.

    def size(share: list[str]) -> int:
        return sum(len(groups[key]) for key in share)

    for key in sorted(groups, key=lambda key: -len(groups[key])):
        min(shares, key=size).append(key)
    zones = []
    for share in shares:
        label = ", ".join("top-level files" if key == "*" else key for key in sorted(share))
        own = sorted(name for key in share for name in groups[key])
        zones.append(Zone(label, len(own), own[:MOST_LISTED]))
    return zones


def _small_groups(names: list[str], largest: int) -> dict[str, list[str]]:
    """The files by folder, with folders split and sliced until no group is too large."""
    groups = _split("", names)
    while large := [key for key, group in groups.items() if len(group) > largest and key.endswith("/")]:
        groups.update(_split(large[0], groups.pop(large[0])))
    for crowded in [key for key, group in groups.items() if len(group) > largest]:
        groups.update(_slices(groups.pop(crowded), largest))
    return groups


def of(project: Path, paths: Sequence[str] = ()) -> list[Zone]:
    """The zones of the whole project, or of the files and folders that the user named."""
    names = codebase.under(project, paths) if paths else source_files(project)
    return divide(names, max(1, settings.number("council.most_zones", 8)))
