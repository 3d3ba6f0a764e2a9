"""Sharing the reading among the seats, so that every file is some seat's to answer for."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from parley import places
from parley.council import codebase, relevance, targets
from parley.council.state import Zone

LIST_BYTES = 1500  # For the files that a part lists.
BACKGROUND = 0.2  # The share of the load that goes by size alone: flaws also lie where no name matches.
GRAIN = 4  # A folder stays whole unless it is heavier than a part's load divided by this.


class Part(NamedTuple):
    zone: Zone  # Of a divided target, it lists all of the seat's files.
    diff: str = ""  # The seat's share of a divided diff.


def divide(project: Path, text: str, named: Sequence[str], count: int) -> list[Zone]:
    """The whole codebase in `count` parts that hold about as much relevant code each. Fewer if files run out.

    Documents among the named files count as part of the text, as when an idea says "build docs/plan.md".
    """
    documents = [name for name in named if codebase.is_prose(name) and places.contains(project, project / name)]
    text = "\n".join([text, *(codebase.text(project, name) for name in documents)])
    code = [name for name in dict.fromkeys([*named, *codebase.named_in(project, text)]) if name not in documents]
    found = relevance.matches(project, text, code)
    for name in found.keys() & documents:
        found[name].terms.clear()  # A proposal would match itself best of all.
    code = [name for name in code if name in found]
    parts = []
    for share in _shares(_loads(found, code), count):
        own = set(share)
        best = chain((name for name in code if name in own), relevance.ranked(found, share))
        parts.append(Zone(_label(_cover("", list(found), own)), len(share), _fitting(best)))
    return parts


def for_target(project: Path, target: targets.Target, count: int) -> list[Part]:
    """A large diff or a folder is itself divided. Of anything else, the code that it may reach is."""
    if not target.is_divided:
        return [Part(zone) for zone in divide(project, target.text, target.files, count)]
    top = target.title if target.kind == "folder" and target.title.endswith("/") else ""
    loads = {name: 1 + targets.reading_cost(name, lines) for name, lines in sorted(target.sizes.items())}
    parts = []
    for share in _shares(loads, count):
        zone = Zone(_label(_cover(top, list(loads), set(share))), len(share), share)
        parts.append(Part(zone, "\n\n".join(target.changes[name] for name in share if name in target.changes)))
    return parts


def _loads(found: dict[str, relevance.Match], named: list[str]) -> dict[str, float]:
    """Each file's share of the reading. They add up to one."""
    top = max((match.score for match in found.values()), default=0) or 1
    sizes = {name: codebase.weight(name) * match.lines for name, match in found.items()}
    relevant = {name: match.score * math.sqrt(match.lines) for name, match in found.items()}
    relevant.update({name: top * codebase.weight(name) * math.sqrt(found[name].lines) for name in named})
    all_sizes, all_relevant = sum(sizes.values()), sum(relevant.values()) or 1
    return {
        name: BACKGROUND * sizes[name] / all_sizes + (1 - BACKGROUND) * relevant[name] / all_relevant for name in found
    }


def _children(folder: str, names: Iterable[str]) -> dict[str, list[str]]:
    """The files by subfolder, in order. Those that lie directly in the folder come first, under `folder*`."""
    groups = defaultdict(list)
    for name in names:
        head, slash, _ = name[len(folder) :].partition("/")
        groups[head + slash if slash else ""].append(name)
    return {folder + (key or "*"): groups[key] for key in sorted(groups)}


def _units(folder: str, names: list[str], loads: dict[str, float], heaviest: float) -> list[list[str]]:
    """The largest folders that are light enough, with neighbours next to each other."""
    units = []
    for key, group in _children(folder, names).items():
        if sum(loads[name] for name in group) <= heaviest:
            units.append(group)
        elif key.endswith("/"):
            units += _units(key, group, loads, heaviest)
        else:
            units += [[name] for name in group]
    return units


def _shares(loads: dict[str, float], count: int) -> list[list[str]]:
    """Runs of neighbouring folders with about the same load."""
    remaining = sum(loads.values())
    units = _units("", list(loads), loads, remaining / max(1, count) / GRAIN)
    if len(units) < count:
        units = _units("", list(loads), loads, 0)
    shares = []
    for parts_left in range(min(count, len(units)), 0, -1):
        share: list[str] = []
        taken, fair = 0.0, remaining / parts_left
        while len(units) >= parts_left:
            load = sum(loads[name] for name in units[0])
            if share and parts_left > 1 and taken + load / 2 > fair:
                break
            share += units.pop(0)
            taken += load
        shares.append(share)
        remaining -= taken
    return shares


def _cover(folder: str, names: list[str], own: set[str]) -> list[str]:
    """The fewest folders and runs of files that hold a part's own files and no others."""
    found = []
    for key, group in _children(folder, names).items():
        if own.isdisjoint(group):
            continue
        if own.issuperset(group):
            found.append(key)
        elif key.endswith("/"):
            found += _cover(key, group, own)
        else:
            runs = [list(run) for is_own, run in groupby(group, own.__contains__) if is_own]
            found += [run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs]
    return found


def _label(covered: list[str]) -> str:
    return ", ".join("top-level files" if place == "*" else place for place in covered)


def _fitting(names: Iterable[str]) -> list[str]:
    listed: list[str] = []
    room = LIST_BYTES
    for name in names:
        if name not in listed:
            room -= len(f"- {name}\n".encode(errors="replace"))
            if room < 0:
                break
            listed.append(name)
    return listed
