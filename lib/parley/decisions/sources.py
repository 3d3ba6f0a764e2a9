"""Where a project's records lie. Every search starts with this walk, so it opens no record."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, places
from parley.decisions import discussions
from parley.decisions.entries import Problem
from parley.formats import record

SPEC_FOLDERS = ("docs/specifications", "docs/archive/specifications")
ADR_FOLDERS = tuple(
    parent + name
    for parent in ("docs/", "doc/", "docs/architecture/", "doc/architecture/", "architecture/", "")
    for name in ("adr", "adrs", "ADR", "ADRs", "decisions", "decision-records")
)
MIXED_FOLDERS = ("docs/architecture", "docs/archive/architecture")  # Here only a file with "adr" in its name is one.
NOT_A_RECORD = re.compile(r"(readme|index|toc|(\d+-)?(adr[-_])?template([-_](bare|minimal|bare-minimal))?)\.md", re.I)


class RecordFiles(NamedTuple):
    """A file or folder that is read as a whole."""

    source: str
    path: str  # Relative to the project, as are the files.
    files: list[str]
    stamp: str  # Changes whenever one of the files does.


class Discovery:
    def __init__(self, project: Path, more_adr_folders: Sequence[str] = ()) -> None:
        self.project = project
        self.holders: list[RecordFiles] = []
        self.problems: list[Problem] = []
        self._root = os.path.join(project, "")
        self._seen: set[str] = set()

        for root in discussions.ROOTS:
            self._add_discussions(self._visit(root), depth=2)
        for source, folders in (("consult", record.FOLDERS), ("spec", SPEC_FOLDERS)):
            for folder in folders:
                self._add_files(source, self._visit(folder))
        self._add_councils()
        self.configured_adr_folders = list(self._read_adr_settings())
        self.adr_folders = [*self.configured_adr_folders, *ADR_FOLDERS]
        for folder in (*self.adr_folders, *more_adr_folders):
            self._add_adrs(self._visit(folder), depth=0 if folder == "." else 2)
        for folder in MIXED_FOLDERS:
            self._add_files("adr", [each for each in self._visit(folder) if re.search(r"(?i)\badr", each.name)])

    def _visit(self, folder: str) -> list[os.DirEntry[str]]:
        """The entries of a well-known folder, unless it has been seen under another name."""
        path = os.path.normpath(self._root + folder)
        if not os.path.isdir(path) or not self._stays_inside(path):
            return []
        return self._list(path) if self._is_new(path) else []

    def _is_new(self, folder: str) -> bool:
        status = os.stat(folder)
        identity = f"{status.st_dev}:{status.st_ino}"
        new = identity not in self._seen
        self._seen.add(identity)
        return new

    def _stays_inside(self, path: str) -> bool:
        inside = places.contains(self.project, Path(path))
        if not inside:
            self._report(path, "is a link that leads outside the project; replace it with a copy")
        return inside

    def _list(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as found:
                visible = sorted((each for each in found if each.name[0] != "."), key=lambda each: each.name)
        except OSError as error:
            self._report(folder, f"{error.strerror}; check the folder's permissions")
            return []
        return [each for each in visible if not each.is_symlink() or self._can_follow(each)]

    def _can_follow(self, link: os.DirEntry[str]) -> bool:
        """Links to folders are skipped: one inside the project repeats records or loops."""
        return link.name.lower().endswith(".md") and self._stays_inside(link.path) and os.path.isfile(link.path)

    def _report(self, path: str, message: str) -> None:
        self.problems.append(Problem(path.removeprefix(self._root), 1, message))

    def _add(self, source: str, path: str, members: list[os.DirEntry[str]]) -> None:
        names, stamps = [], []
        for member in members:
            try:
                status = member.stat()
            except OSError:
                continue  # Deleted since the folder was listed.
            if not member.path.isascii() and re.search("[\ud800-\udfff]", member.path):
                self._report(member.path.encode(errors="replace").decode(), "its name is not UTF-8; rename it")
            elif member.is_file():
                names.append(member.path[len(self._root) :])
                stamps.append(f"{member.name} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
        if names:
            self.holders.append(RecordFiles(source, path[len(self._root) :], names, "/".join(stamps)))

    def _add_files(self, source: str, found: list[os.DirEntry[str]]) -> None:
        for each in found:
            if each.name.lower().endswith(".md") and not NOT_A_RECORD.fullmatch(each.name):
                self._add(source, each.path, [each])

    def _add_discussions(self, found: list[os.DirEntry[str]], depth: int) -> None:
        for folder in (each for each in found if depth and each.is_dir()):
            inner = self._list(folder.path)
            members = [each for each in inner if each.name.lower() == "outline.md"]
            for home in (each for each in inner if each.name.lower() == "decisions" and each.is_dir()):
                members += [each for each in self._list(home.path) if each.name.lower().endswith(".md")]
            if members:
                self._add("discuss", folder.path, members)
            else:
                self._add_discussions(inner, depth - 1)

    def _add_councils(self) -> None:
        if os.path.isdir(self._root + ".council") or os.path.isdir(self._root + ".claude/council"):
            from parley.council import sessions  # Slow to import, and most projects have none.

            for folder in map(str, sessions.find(self.project)):
                self._add("council", folder, self._list(folder))

    def _add_adrs(self, found: list[os.DirEntry[str]], depth: int) -> None:
        self._add_files("adr", found)
        for folder in found:
            if depth and folder.is_dir() and not folder.name.startswith("template") and self._is_new(folder.path):
                self._add_adrs(self._list(folder.path), depth - 1)

    def _read_adr_settings(self) -> Iterator[str]:
        """The folders that adr-tools and log4brains were told to use."""
        for name, pattern in (
            (".adr-dir", r"\A\s*(.+)"),
            (".log4brains.yml", r"(?m)^[ \t-]*adrFolder:[ \t]*([^#\n]+)"),
        ):
            if not os.path.exists(self._root + name) or not self._stays_inside(self._root + name):
                continue
            try:
                for value in re.findall(pattern, files.read_text(self.project / name)):
                    folder = places.inside(self.project, value.strip().strip("\"'").replace("\\", "/"))
                    yield os.path.relpath(folder, self.project)
            except Refusal as refusal:
                self._report(name, str(refusal).removeprefix(f"{self._root}{name} "))
