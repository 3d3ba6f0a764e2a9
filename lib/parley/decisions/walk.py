"""The one walk of a repository: which folders to enter, and which of their documents are records."""

from __future__ import annotations

import glob
import io
import json
import os
import posixpath
import re
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from parley import Refusal, files, git, places, settings
from parley.decisions import checkouts, discussions, page_signs, recognition, record_names, scans
from parley.decisions.scans import Scan
from parley.decisions.sources import LINK_LEADS_OUTSIDE, OWN_FOLDERS, USUAL_ADR_FOLDERS

SKIPPED_FOLDERS = {
    "vendored": (
        "node_modules|bower_components|_?vendor(s|ed)?|(third|3rd)[-_]?party|_?deps|externals?|site-packages"
        r"|\.?venv|pods|carthage|\.(tox|nox|yarn|terraform|gradle|next|cache)"
    ),
    "templates": r"([\w.-]*[-_])?templates|\.?_?template|(issue|pull_request)_template|\{\{.*|skeletons?|boilerplates?",
    "test fixtures": r"_*(tests?|snapshots|mocks)_*|.*fixtures?_*|test[-_]?(data|cases|files)|(integration|e2e)-tests?",
    "examples": r"_?(examples?|samples?)",
    "a copy": r"versioned_docs",
}
SKIPPED_NAME = re.compile(
    "|".join(f"({re.sub(r'[(](?![?])', '(?:', each)})" for each in SKIPPED_FOLDERS.values()), re.I
)
NEVER_A_TOPIC = re.compile(r"_?template.*|.*fixtures.*|examples?|node_modules", re.I)
PACKAGE_HOMES = {"packages", "apps", "services", "libs", "crates", "modules"}
PACKAGE_CONTENTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "docs", "doc", "adr", ".adr-dir")
TOOL_STATE = {".git", ".hg", ".jj", ".svn", ".parley", ".discuss", ".council", "__pycache__"}
HOST_FOLDERS = {"skills", "agents", "commands", "prompts", "plugins", "worktrees", "handovers", "council"}
USUAL_FOLDERS = frozenset(USUAL_ADR_FOLDERS)
OWN_FOLDER_TOPS = {folder.partition("/")[0] for folder in OWN_FOLDERS}
ADR_SETTINGS = {".adr-dir": r"\A\s*(.+)", ".log4brains.yml": r"(?m)^[ \t-]*adrFolder:[ \t]*([^#\n]+)"}
SETTINGS_FILES = (".parley.yaml", *ADR_SETTINGS)
PACKAGE_MARKS = {*SETTINGS_FILES, *OWN_FOLDER_TOPS}

MOST_FOLDERS_OUTSIDE_GIT = 30_000  # With no repository to bound it, a walk could take in a whole disk.
MOST_PLAIN_DOCUMENTS = 8_000  # Past this many, a folder with no sign of records is judged by a sample.
MOST_SAMPLED_PAGES = 3_000  # And past this many samples, by its names. The deepest folders come last.
MOST_WATCHED_PAGES = 2_000  # Of the documents that are not records, the newest are the ones that may become one.
OPENING_BYTES = 48_000


def scan(root: Path, package: str, more_adr_folders: Sequence[str], signs: dict[str, tuple[int, int]]) -> Scan:
    """`package` is the project in use, relative to root. `signs` are those of an earlier scan."""
    walk = _Walk(root, signs)
    walk.watch(str(places.data() / "config.yaml"))
    walk.read_settings(".", SETTINGS_FILES)
    walk.read_checkouts()
    for folder in more_adr_folders:
        walk.add_named_folder(folder)
    walk.run(package)
    return walk.result()


def _join(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def _with_parents(path: str) -> Iterator[str]:
    """The path, then each folder above it, short of the root."""
    while path not in ("", "."):
        yield path
        path = path.rpartition("/")[0]


class _Walk:
    def __init__(self, root: Path, earlier_signs: dict[str, tuple[int, int]]) -> None:
        self.root = root
        self.prefix = os.path.join(root, "")
        self.started = time.time_ns()
        self.earlier_signs = earlier_signs
        self.found = Scan([], dict(OWN_FOLDERS), {}, {}, [], {}, {}, [], 0, {}, {}, {})
        self.named: set[str] = set()  # Folders that a setting names.
        self.documents: dict[str, list[str]] = {}  # The names in each folder that was entered.
        self.queue: deque[tuple[str, bool]] = deque()  # Folders to enter, and whether git's ignore rules apply there.
        self.entered: set[tuple[int, int]] = set()
        self.in_git = os.path.exists(root / ".git")
        self.ignored = self._ask_what_git_ignores() if self.in_git else set()

    def watch(self, path: str) -> None:
        self.found.stamps.setdefault(path, self._settled(scans.stamp(os.path.join(self.prefix, path))))

    def _settled(self, stamp: int) -> int:
        """A second change within the same tick of the file system's clock would leave the stamp as it is."""
        has_fractions = stamp % 10**9 != 0
        tick = 20 * 10**6 if has_fractions else 2 * 10**9
        return stamp if stamp < self.started - tick else scans.UNSETTLED

    def _report(self, path: str, message: str, line: int = 1) -> None:
        if (path, line, message) not in self.found.problems:
            self.found.problems.append((path, line, message))

    def _ask_what_git_ignores(self) -> set[str]:
        own = git.ask(self.root, "rev-parse", "--git-path", "index", "--git-path", "info/exclude") or ""
        chosen = git.ask(self.root, "config", "--path", "core.excludesFile")
        usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
        for path in (*own.splitlines(), chosen or usual, str(Path.home() / ".gitconfig")):
            self.watch(path)
        return git.ignored(self.root)

    # Settings

    def read_settings(self, folder: str, present: Collection[str]) -> None:
        """Each package may have its own. Their paths start from the package."""
        for name in (name for name in SETTINGS_FILES if name in present):
            path = _join(folder, name)
            self.watch(path)
            try:
                if not places.contains(self.root, self.root / path):
                    self._report(path, LINK_LEADS_OUTSIDE)
                elif name == ".parley.yaml":
                    self._read_include_and_exclude(folder)
                elif os.path.exists(self.root / path):
                    self._read_adr_setting(folder, name)
            except Refusal as refusal:
                self._report_refusal(refusal, path)

    def read_checkouts(self) -> None:
        for file in (places.data() / "config.yaml", self.root / ".parley.yaml"):
            with suppress(Refusal):  # read_settings reports a file that cannot be read.
                for label, written in checkouts.named_in(file, self.root):
                    self._add_checkout(file, label, written)

    def _add_checkout(self, file: Path, label: str, written: object) -> None:
        try:
            path = places.relative(self.root, checkouts.locate(file, self.root, written))
            self.watch(path)
            if not os.path.isdir(self.root / path):
                raise Refusal(f"{written} is not a folder", "clone it there, or correct the path")
        except Refusal as refusal:
            self._report(places.relative(self.root, file), f"{checkouts.SETTING}: {refusal.message}")
            return
        if path != ".":  # The user may be at work in that very checkout.
            self.found.checkouts[path] = label or posixpath.basename(path)

    def _report_refusal(self, refusal: Refusal, path: str) -> None:
        place = places.relative(self.root, Path(refusal.path)) if refusal.path else path
        self._report(place, refusal.message, refusal.line or 1)

    def _inside(self, folder: str, written: str) -> str:
        """A path from a setting, relative to the root."""
        path = places.inside(self.root, _join(folder, written))
        return os.path.relpath(path, self.root)

    def _read_adr_setting(self, folder: str, name: str) -> None:
        for value in re.findall(ADR_SETTINGS[name], files.read_text(self.root / folder / name)):
            path = self._inside(folder, value.strip().strip("\"'").replace("\\", "/"))
            self.found.configured_folders.setdefault(path, folder)
            self.add_named_folder(path)

    def _read_include_and_exclude(self, folder: str) -> None:
        for name in ("decisions.exclude", "decisions.include"):
            values, file = settings.lookup(name, self.root / folder) or ([], self.root)
            is_the_users = file == places.data() / "config.yaml"
            if is_the_users and folder != ".":
                continue
            for value in values if isinstance(values, list) else [values]:
                try:
                    self._apply(name, folder, value, must_exist=not is_the_users)
                except Refusal as refusal:
                    self._report(places.relative(self.root, file), f"{name}: {refusal.message}")

    def _apply(self, setting: str, folder: str, value: object, must_exist: bool) -> None:
        if not isinstance(value, (str, int)) or not str(value).strip():
            raise Refusal(f"{value!r} is not a path", "give a folder, or a list of folders")
        written = str(value).strip().replace("\\", "/")
        if written.startswith(("/", "~")):
            raise Refusal(f"{written} leads outside the project", "give a path from the project's top folder")
        pattern = self._inside(folder, written)
        if setting == "decisions.exclude":
            self.found.excluded.append("*" if pattern == "." else pattern)
            if pattern.startswith("**/"):
                self.found.excluded.append(pattern.removeprefix("**/"))
            return
        if os.path.exists(self.prefix + pattern):
            matches = [pattern]
        else:
            matches = sorted(glob.glob(glob.escape(self.prefix) + pattern))
        self.watch(pattern)
        if must_exist and not matches:
            raise Refusal(f"{written} does not exist", "correct the path or remove it")
        for match in matches:
            self.add_named_folder(self._inside(".", match))

    def add_named_folder(self, path: str) -> None:
        """It is entered whatever git ignores and whatever it is called. A single file may be named too."""
        self.named.add(path)
        if path != ".":
            self.watch(path)
            self.queue.appendleft((path, False))

    # Folders

    def run(self, package: str) -> None:
        # The usual folders come before the walk, which would pass over one that is a link or a submodule.
        self.queue.extend((folder, True) for folder in USUAL_ADR_FOLDERS)
        self.queue.append((".", True))
        self._empty_queue()
        if package not in self.documents:
            self.queue.append((package, False))
            self._empty_queue()

    def _empty_queue(self) -> None:
        while self.queue:
            if not self.in_git and len(self.entered) >= MOST_FOLDERS_OUTSIDE_GIT:
                self._report(".", "has too many folders to search them all; run this inside one project")
                self.queue.clear()
                return
            self._enter(*self.queue.popleft())

    def _is_expected(self, folder: str) -> bool:
        """Whether a setting or custom says that this folder holds records. Two levels of subfolders count too."""
        if folder == ".":
            return "." in self.named
        parent = folder.rpartition("/")[0]
        nearest = (folder, parent, parent.rpartition("/")[0])
        return not (self.named.isdisjoint(nearest) and USUAL_FOLDERS.isdisjoint(nearest))

    def _enter(self, folder: str, obeys_git: bool) -> None:
        if self.found.excluded and scans.is_excluded(folder, self.found.excluded):
            if os.path.exists(self.prefix + folder):
                self.found.skipped[folder] = "decisions.exclude"
            return
        if not self.found.checkouts.keys().isdisjoint(_with_parents(folder)):
            return  # It gets a scan of its own.
        entries = self._list(folder)
        if entries is None:
            return
        names = {entry.name for entry in entries}
        was_asked_for = folder == "." or folder in self.named or folder in USUAL_FOLDERS
        if ".git" in names and not was_asked_for:
            self.found.skipped[folder] = "another repository"
            return
        if ".gitignore" in names:
            self.watch(_join(folder, ".gitignore"))
        if folder != "." and not names.isdisjoint(PACKAGE_MARKS):
            self.read_settings(folder, names)
            self._note_own_folders(folder, names)
        self.documents[folder] = []
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                self._consider_folder(folder, entry.name, obeys_git)
            elif entry.name.lower().endswith(recognition.SUFFIXES) and entry.name[0] != ".":
                self._consider_document(folder, entry, obeys_git)

    def _list(self, folder: str) -> list[os.DirEntry[str]] | None:
        """None for a folder that is missing, out of reach, or was entered under another name."""
        try:
            status = os.stat(self.prefix + folder)
            could_be_a_link = folder in self.named or folder in USUAL_FOLDERS
            if could_be_a_link and not places.contains(self.root, self.root / folder):
                self._report(folder, LINK_LEADS_OUTSIDE)
                return None
            if (status.st_dev, status.st_ino) in self.entered:
                return None
            self.entered.add((status.st_dev, status.st_ino))
            self.found.stamps.setdefault(folder, self._settled(status.st_ctime_ns))
            with os.scandir(self.prefix + folder) as entries:
                return sorted(entries, key=attrgetter("name"))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            if self._is_expected(folder):
                self._report(folder, f"{error.strerror}; check the folder's permissions")
            return None

    def _note_own_folders(self, package: str, names: set[str]) -> None:
        for folder, source in OWN_FOLDERS.items():
            path = f"{package}/{folder}"
            # A package may well be called "discuss".
            is_namesake = folder == "discuss" and not any(discussions.outlines(self.root / path))
            if os.path.isdir(self.prefix + path) and not is_namesake:
                self.found.own_folders[path] = source
            elif os.path.isdir(self.prefix + posixpath.dirname(path)):
                self.watch(posixpath.dirname(path))  # Git may ignore it, and then the walk would not.

    def _consider_folder(self, parent: str, name: str, obeys_git: bool) -> None:
        path = _join(parent, name)
        holds_prompts = name in HOST_FOLDERS and parent != "." and posixpath.basename(parent).startswith(".")
        if name in TOOL_STATE or holds_prompts or self.found.own_folders.get(path) == "discuss":
            return
        if parent == "." and self.root in (Path.home().resolve(), *Path.home().resolve().parents):
            return  # The home folder holds many projects, and is not one.
        if obeys_git and path in self.ignored and not self._is_expected(path):
            self.found.skipped[path] = "ignored by git"
        elif reason := self._reason_to_skip(parent, name):
            self.found.skipped[path] = reason
        else:
            self.queue.append((path, obeys_git))

    def _reason_to_skip(self, parent: str, name: str) -> str:
        found = SKIPPED_NAME.fullmatch(name)
        if not found or not found.lastindex:
            return ""
        # Among records, a folder called "tests" or "vendors" is a topic.
        is_among_records = self._is_expected(parent) or record_names.names_records(posixpath.basename(parent))
        is_own = parent != "." and (is_among_records or self._is_package(parent, name))
        if is_own and not NEVER_A_TOPIC.fullmatch(name):
            return ""
        return list(SKIPPED_FOLDERS)[found.lastindex - 1]

    def _is_package(self, parent: str, name: str) -> bool:
        """As packages/external may be. A folder of vendored code only holds packages."""
        if posixpath.basename(parent) not in PACKAGE_HOMES:
            return False
        self.watch(f"{parent}/{name}")
        return any(os.path.exists(f"{self.prefix}{parent}/{name}/{each}") for each in PACKAGE_CONTENTS)

    def _consider_document(self, folder: str, entry: os.DirEntry[str], obeys_git: bool) -> None:
        path = _join(folder, entry.name)
        if self.found.excluded and scans.is_excluded(path, self.found.excluded):
            return
        if obeys_git and path in self.ignored and not self._is_expected(folder):
            return
        if entry.is_symlink():
            # Elsewhere a link only repeats a file that the walk reaches anyway.
            if not self._is_expected(folder):
                return
            if not places.contains(self.root, self.root / path):
                self._report(path, LINK_LEADS_OUTSIDE)
                return
        if entry.is_file():
            self.documents[folder].append(entry.name)

    # Documents

    def _signs(self, path: str) -> page_signs.Sign:
        if path not in self.found.signs:
            stamp = scans.stamp(self.prefix + path)
            earlier_stamp, signs = self.earlier_signs.get(path, (scans.UNSETTLED, 0))
            if stamp != earlier_stamp:
                signs = int(page_signs.signs(path, self._opening(path)))
            self.found.signs[path] = (self._settled(stamp), signs)
        signs = self.found.signs[path][1]
        return page_signs.Sign(signs) if signs else page_signs.NO_SIGN

    def _opening(self, path: str) -> str:
        """Enough text to judge by. A fault in its encoding is for the parser to report."""
        try:
            with io.FileIO(self.prefix + path) as stream:
                raw = stream.read(OPENING_BYTES)
        except OSError:
            return ""
        return raw.decode(json.detect_encoding(raw), errors="replace").replace("\r\n", "\n").replace("\r", "\n")

    def _is_ignored(self, path: str) -> bool:
        above = list(_with_parents(path))
        return not self.ignored.isdisjoint(above) and self.named.isdisjoint(above) and "." not in self.named

    def _recognise(self, folder: str, names: list[str], sample_only: bool) -> None:
        is_expected = self._is_expected(folder)
        place = recognition.Folder(folder, names, is_expected, self._signs)
        if sample_only and len(self.found.signs) > MOST_SAMPLED_PAGES:
            has_numbered_pages = any(name[0].isdigit() for name in names)
            if not has_numbered_pages and not recognition.is_promising(place):
                self.found.skipped["the deepest folders"] = "no name hints at records, in a very large repository"
                return
        for name, verdict in recognition.judge(place, self.root.name, sample_only):
            path = _join(folder, name)
            if is_expected and self._is_ignored(path) and page_signs.Sign.EXPORTED not in self._signs(path):
                self.found.not_read[path] = "git ignores it; name its folder in decisions.include"
            elif verdict.source:
                self.found.recognised[path] = verdict.source
            else:
                self.found.not_read[path] = verdict.doubt

    def _watch_documents(self) -> None:
        """An edit in place leaves the folder's stamp as it is, yet can turn a page into a record or back."""
        stamps = {path: stamp for path, (stamp, _) in self.found.signs.items()}
        pages = [path for path in stamps if path not in self.found.recognised]
        pages.sort(key=lambda path: (stamps[path] == scans.UNSETTLED, stamps[path]), reverse=True)
        for path in pages[MOST_WATCHED_PAGES:]:
            del stamps[path]
        self.found.stamps.update(stamps)

    def result(self) -> Scan:
        is_huge = sum(map(len, self.documents.values())) > MOST_PLAIN_DOCUMENTS
        for folder in sorted(self.documents, key=lambda folder: (folder.count("/"), folder)):
            names = self.documents[folder]
            if names and folder not in self.found.own_folders:
                self._recognise(folder, names, is_huge)
        for path in sorted(self.named):
            is_file = os.path.isfile(self.prefix + path) and places.contains(self.root, self.root / path)
            if is_file and not scans.is_excluded(path, self.found.excluded):
                self.found.recognised.setdefault(path, "adr")
                self.found.not_read.pop(path, None)
        self._watch_documents()
        in_order = dict(sorted(self.found.recognised.items()))
        return self.found._replace(recognised=in_order, folder_count=len(self.documents))
