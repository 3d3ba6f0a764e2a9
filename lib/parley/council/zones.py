"""Dividing a codebase into zones that one member can read."""

from __future__ import annotations

import math
import os
import re
from collections import defaultdict
from pathlib import Path

from parley import git, settings
from parley.council.state import Zone

COMFORTABLE, MOST_LISTED = 40, 200  # Files in a zone.
NOT_SOURCE = {".git", ".council", ".claude", ".discuss", ".parley", ".venv", "node_modules", "vendor", "__pycache__"}
GENERATED = re.compile(r"(?i)(?:\.(?:png|jpe?g|gif|ico|webp|pdf|zip|gz|jar|woff2?|ttf|mp[34]|lock|map)|-lock\.\w+)$")


def source_files(project: Path) -> list[str]:
    listed = git.ask(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = set((listed or "").split("\0"))
    if listed is None:
        for folder, subfolders, found in os.walk(project):
            for skipped in NOT_SOURCE.intersection(subfolders):
                subfolders.remove(skipped)  # os.walk then stays out of it.
            names.update(Path(folder, name).relative_to(project).as_posix() for name in found)
    wanted = (name for name in names if NOT_SOURCE.isdisjoint(name.split("/")) and not GENERATED.search(name))
    return sorted(name for name in wanted if os.path.isfile(project / name) and not os.path.islink(project / name))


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


def of(project: Path) -> list[Zone]:
    return divide(source_files(project), max(1, settings.number("council.most_zones", 8)))
