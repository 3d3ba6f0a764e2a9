"""The paths whose times show that the log may have changed, and the files that hooks/delivery.sh decides by."""

from __future__ import annotations

import os
import posixpath
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from parley import files, git, places
from parley.decisions import changes, scans
from parley.decisions.sources import Discovery
from parley.delivery import store

TICK = 0.011  # Seconds.
MOST_FILES = 20  # An edit in place changes no folder, and is likeliest in a proposal or a recent record.
MOST_FOLDERS_IN_SHELL = 16  # Of each sort: the shallowest, and those that changed last.
USUAL_PARENTS = ("docs", "doc", "architecture", "docs/architecture", "doc/architecture", ".claude")


class Watched(NamedTuple):
    """Paths are absolute, or start at the repository's top."""

    folders: list[str]  # Those that hold records.
    files: list[str]  # Some records, the settings, and what a pull changes.
    surroundings: list[str]  # These often change for other reasons.

    def stamps(self, root: Path, looked: int) -> dict[str, dict[str, int]]:
        return {
            "records": _settled(root, self.folders + self.files, looked),
            "surroundings": _settled(root, self.surroundings, looked),
        }


def _settled(root: Path, paths: Iterable[str], looked: int) -> dict[str, int]:
    found = {path: store.stamp(os.path.join(root, path)) for path in paths}
    return {path: stamp if stamp < looked else scans.UNSETTLED for path, stamp in found.items()}


def whole_log(root: Path, discovery: Discovery | None, record_files: list[str], looked: int) -> dict[str, int]:
    """The stamps of all that the log rests on. While none changes, a new look would find nothing new."""
    if not discovery:
        return {}
    paths = list(record_files)
    for top, scan in {root: discovery.scan, **discovery.other_scans}.items():
        paths += [os.path.join(top, path) for path in scan.stamps]
        paths += [folder for own in scan.own_folders for folder, _, _ in os.walk(os.path.join(top, own))]
    return _settled(root, paths, looked)


def now(project: Path) -> int:
    """The time by the file system's clock. It moves in ticks, and all earlier changes must lie in an earlier one."""
    clock = store.folder(project) / "clock"
    time.sleep(TICK)
    clock.touch()
    return store.stamp(str(clock))


def _above(path: str) -> Iterator[str]:
    while (path := posixpath.dirname(path)).strip("/"):
        yield path


def _git_files(root: Path) -> list[str]:
    """HEAD and its log, then the index. A worktree keeps them elsewhere."""
    names = ("HEAD", "logs/HEAD", "index")
    if not (root / ".git").is_file():
        return [f"{root}/.git/{name}" for name in names]
    folder = git.ask(root, "rev-parse", "--absolute-git-dir") or f"{root}/.git"
    return [f"{folder}/{name}" for name in names]


def choose(
    project: Path, root: Path, discovery: Discovery | None, stamps: dict[str, int], proposals: list[str]
) -> Watched:
    """`stamps` are those of all the records' files."""
    settings = [str(places.data() / "config.yaml"), f"{root}/.parley.yaml", f"{project}/.parley.yaml"]
    surroundings = [str(root), str(project), str(places.data())]
    if not discovery:
        return Watched([], settings, surroundings)

    folders = {posixpath.dirname(path) or "." for path in stamps}
    parents = {parent for folder in folders for parent in _above(folder)}
    for own in discovery.scan.own_folders:
        folders.add(own)
        folders.update(parent for parent in parents if parent.startswith(f"{own}/"))
    folders.update(discovery.scan.configured_folders)
    others = [str(other) for other in discovery.other_scans]
    surroundings += [each for each in parents - folders if each[0] != "/" or each.startswith(tuple(others))]
    surroundings += USUAL_PARENTS
    surroundings += [path for path in discovery.scan.stamps if _may_gain_a_record(path)][:MOST_FILES]

    watched_files = [*settings, str(changes.marker()), f"{places.CODE}/lib/parley/__init__.py"]
    for top in (root, *discovery.other_scans):
        *heads, index = _git_files(top)
        watched_files += heads
        surroundings.append(index)
    newest = sorted(stamps, key=stamps.__getitem__, reverse=True)
    unreadable = [problem.path for problem in discovery.problems]
    watched_files += [*proposals, *unreadable][: MOST_FILES // 2] + newest[:MOST_FILES]
    return Watched(sorted(folders), list(dict.fromkeys(watched_files)), list(dict.fromkeys(surroundings)))


def _may_gain_a_record(path: str) -> bool:
    """Such as a docs/adr that is still empty."""
    return posixpath.basename(path).lower() in ("adr", "adrs", "decisions", "decision-records", "rfcs")


def _few_for_shell(root: Path, watched: Watched, looked: int) -> list[str]:
    """Missing paths are left out, since their folder shows when they come. So are times in the future."""

    def modified(paths: Iterable[str]) -> dict[str, int]:
        found = {}
        for path in paths:
            try:
                found[path] = os.stat(os.path.join(root, path)).st_mtime_ns
            except OSError:
                continue
        return {path: when for path, when in found.items() if when < looked + 60 * 10**9 and "\n" not in path}

    folders = modified([*watched.surroundings, *watched.folders])
    shallowest = sorted(folders, key=lambda path: 0 if path[0] == "/" else path.count("/"))
    newest = sorted(folders, key=folders.__getitem__, reverse=True)
    heads = modified(path for path in watched.files if path[0] == "/")
    return list(dict.fromkeys([*heads, *shallowest[:MOST_FOLDERS_IN_SHELL], *newest[:MOST_FOLDERS_IN_SHELL]]))


def tell_shell(
    project: Path, root: Path, watched: Watched, looked: int, patterns: list[tuple[str, str]] | None, has_rules: bool
) -> None:
    """`patterns` are the scopes, each after its anchor; None if the log has nothing to deliver."""
    folder = store.folder(project)
    paths = [path.removeprefix(f"{root}/") for path in _few_for_shell(root, watched, looked) if path != str(root)]
    files.write(folder / "watch", os.fsencode("".join(f"{line}\n" for line in (root, ".", *paths))))
    if patterns is None:
        (folder / "scopes").unlink(missing_ok=True)
    else:
        files.write(folder / "scopes", "".join(f":{anchor}: {pattern}\n" for anchor, pattern in patterns))
    if has_rules:
        (folder / "rules").touch()
    else:
        (folder / "rules").unlink(missing_ok=True)
    (folder / "checked").touch()
    os.utime(folder / "checked", ns=(looked, looked))
