"""The table of sources, and a repository's records as they now stand. Every search starts here, so it must be quick."""

from __future__ import annotations

import importlib
import os
import re
import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from parley import places
from parley.decisions import scans
from parley.decisions.entries import Problem, Reading


class Source(NamedTuple):
    parser: str  # As module:function. Parsers are slow to import, and most searches need none.
    layout: str  # A record is a "file", a "discussion" folder or a "session" folder; or it is "recognised" anywhere.
    folders: tuple[str, ...] = ()  # Where a project keeps them. These open even when git ignores them.


SOURCES = {
    "discuss": Source("readers:read_discussion", "discussion", (".discuss", "discuss")),
    "consult": Source("readers:read_record", "file", ("docs/discussions", "docs/archive/discussions")),
    "spec": Source("readers:read_spec", "file", ("docs/specifications", "docs/archive/specifications")),
    "council": Source("readers:read_council", "session", (".council", ".claude/council")),
    "adr": Source("readers:read_adr", "recognised"),
    "design": Source("readers:read_design", "recognised"),
}
OWN_FOLDERS = {folder: name for name, source in SOURCES.items() for folder in source.folders}
USUAL_ADR_FOLDERS = tuple(
    parent + name
    for parent in ("docs/", "doc/", "docs/architecture/", "doc/architecture/", "architecture/", "")
    for name in ("adr", "adrs", "ADR", "ADRs", "decisions", "decision-records")
)
INDEX_PAGES = ("readme.md", "index.md", "toc.md", "template.md")
LINK_LEADS_OUTSIDE = "is a link that leads outside the project; replace it with a copy"


class RecordFiles(NamedTuple):
    """A file or folder that is read as a whole."""

    source: str
    path: str  # Relative to the repository, as are the files.
    files: list[str]
    stamp: str  # Changes whenever one of the files does.
    checkout: tuple[str, str] | None = None  # The folder and label of the other checkout that holds it.


def parser(source: str) -> Callable[[Path, RecordFiles], Reading]:
    from parley.decisions import checkouts  # Like the parsers, needed only when a record is read.

    module, _, name = SOURCES[source].parser.partition(":")
    function: Callable[[Path, RecordFiles], Reading] = getattr(importlib.import_module(f"{__package__}.{module}"), name)

    def read(project: Path, located: RecordFiles) -> Reading:
        return checkouts.read(project, located, function) if located.checkout else function(project, located)

    return read


class Discovery:
    """Every record under `project`, which is places.repository() for the whole log.

    Which files are records comes from the last scan, while that still holds. `afresh` scans in any case.
    `alone` leaves out the other checkouts that the settings name.
    """

    def __init__(
        self, project: Path, more_adr_folders: Sequence[str] = (), *, afresh: bool = False, alone: bool = False
    ) -> None:
        self.project = project
        self.scan = scans.current(project, more_adr_folders, afresh=afresh)
        self.records: list[RecordFiles] = []
        self.problems = [Problem(*each) for each in self.scan.problems]
        self._root = os.path.join(project, "")
        self._seen: set[int] = set()

        with scans.opened(project) as self._top:
            for folder, source in self.scan.own_folders.items():
                self._add_own_folder(source, folder)
            for path, source in self.scan.recognised.items():
                self._add(source, path, [path])
        self.other_scans: dict[Path, scans.Scan] = {}
        if not alone:
            for folder, label in self.scan.checkouts.items():
                self._add_checkout(folder, label, afresh)

    def _add_checkout(self, folder: str, label: str, afresh: bool) -> None:
        """Its faults are for its own maintainers, so only its records are taken."""
        other = Discovery(self.project / folder, afresh=afresh, alone=True)
        self.other_scans[other.project] = other.scan
        for record in other.records:
            is_our_own = os.path.isabs(folder) and f"{folder}/{record.path}".startswith(self._root)
            if not is_our_own:
                members = [f"{folder}/{path}" for path in record.files]
                stamp = f"{label} {record.stamp}"
                self.records.append(
                    RecordFiles(record.source, f"{folder}/{record.path}", members, stamp, (folder, label))
                )

    def _add_own_folder(self, source: str, folder: str) -> None:
        if scans.is_excluded(folder, self.scan.excluded):
            return
        if not os.path.isdir(self._root + folder) or not self._stays_inside(folder):
            return
        if not self._is_new(os.stat(self._root + folder)):
            return
        layout = SOURCES[source].layout
        if layout == "discussion":
            self._add_discussions(source, self._list(folder), depth=2)
        elif layout == "session":
            self._add_sessions(source, folder)
        else:
            for path in self._list(folder):
                if path.lower().endswith(".md") and os.path.basename(path).lower() not in INDEX_PAGES:
                    self._add(source, path, [path])

    def _add_discussions(self, source: str, paths: list[str], depth: int) -> None:
        """A discussion lies in a date folder, or straight under the root."""
        for folder in paths:
            inner = self._list(folder)
            members = [path for path in inner if path.lower().endswith("/outline.md")]
            for documents in (path for path in inner if path.lower().endswith("/decisions")):
                members += [path for path in self._list(documents) if path.lower().endswith(".md")]
            if members:
                self._add(source, folder, members)
            elif depth > 1:
                self._add_discussions(source, inner, depth - 1)

    def _add_sessions(self, source: str, folder: str) -> None:
        from parley.council import sessions  # Slow to import, and most projects have none.

        owner = re.sub(r"(\.council|\.claude/council)$", "", folder)
        for session in sessions.find(self.project / owner):
            if session.is_relative_to(self.project / folder):
                path = places.relative(self.project, session)
                self._add(source, path, self._list(path))

    def _is_new(self, status: os.stat_result) -> bool:
        """False for a file or folder that was seen already, perhaps through a link."""
        identity = status.st_dev << 64 | status.st_ino  # Quicker than a pair, and this runs for every file.
        new = identity not in self._seen
        self._seen.add(identity)
        return new

    def _stays_inside(self, path: str) -> bool:
        inside = places.contains(self.project, self.project / path)
        if not inside:
            self.problems.append(Problem(path, 1, LINK_LEADS_OUTSIDE))
        return inside

    def _list(self, folder: str) -> list[str]:
        """The visible paths in a folder. A file has none."""
        try:
            with os.scandir(self._root + folder) as found:
                entries = [each for each in found if each.name[0] != "."]
        except NotADirectoryError:
            return []
        except OSError as error:
            self.problems.append(Problem(folder, 1, f"{error.strerror}; check the folder's permissions"))
            return []
        paths = sorted([f"{folder}/{each.name}" for each in entries if not each.is_symlink() or self._can_follow(each)])
        if self.scan.excluded:
            return [path for path in paths if not scans.is_excluded(path, self.scan.excluded)]
        return paths

    def _can_follow(self, link: os.DirEntry[str]) -> bool:
        """Links to folders are skipped: one inside the project repeats records or loops."""
        path = link.path.removeprefix(self._root)
        return path.lower().endswith(".md") and self._stays_inside(path) and os.path.isfile(link.path)

    def _add(self, source: str, path: str, members: list[str]) -> None:
        names, stamps = [], []
        for member in members:
            try:
                status = os.stat(member, dir_fd=self._top)
            except OSError:
                continue  # Deleted since the folder was listed.
            if not member.isascii() and re.search("[\ud800-\udfff]", member):
                shown = member.encode(errors="replace").decode()
                self.problems.append(Problem(shown, 1, "its name is not UTF-8; rename it"))
            elif stat.S_ISREG(status.st_mode) and self._is_new(status):
                names.append(member)
                stamps.append(f"{member[len(path) :]} {status.st_size} {status.st_ctime_ns}")
        if names:
            self.records.append(RecordFiles(source, path, names, source + "".join(stamps)))
