"""What a story changed: each file as it was when the story was taken up, and as it is now."""

from __future__ import annotations

import difflib
import os
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from parley import Refusal, files, git
from parley.agents import worktrees
from parley.plans import source_text, written_tests
from parley.plans.written_tests import Case

CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".gradle", ".cache"}
DEFINITION = re.compile(r"\b(?:def|class|function|fn|func|fun|const)\s+(\w+)")


def text_of(content: bytes | None) -> str:
    """Empty for what is no text."""
    try:
        return files.decode(content or b"", "")
    except Refusal:
        return ""


def content_of(path: Path) -> bytes | None:
    """As git sees it: a link holds its target."""
    if path.is_symlink():
        return os.fsencode(os.readlink(path))
    return path.read_bytes() if path.is_file() else None


@dataclass
class Edit:
    path: str  # From the top of the repository.
    before: bytes | None  # None where there is no such file.
    after: bytes | None

    @cached_property
    def old(self) -> str:
        return text_of(self.before)

    @cached_property
    def new(self) -> str:
        return text_of(self.after)

    @property
    def is_test(self) -> bool:
        return written_tests.is_test_file(self.path)

    @property
    def is_document(self) -> bool:
        return source_text.suffix(self.path) in source_text.DOCUMENTS

    @property
    def is_program(self) -> bool:
        """Code that a test could try, unlike settings and styles."""
        is_setting = source_text.suffix(self.path) in (".yml", ".yaml", ".toml", ".css") or ".config." in self.path
        return source_text.is_code(self.path) and not is_setting and not self.is_test

    @property
    def is_only_comments(self) -> bool:
        if not source_text.is_code(self.path) or not (self.old or self.new):
            return False
        return source_text.code_lines(self.path, self.old) == source_text.code_lines(self.path, self.new)

    def fingerprint(self, finding: str) -> str:
        return f"{zlib.crc32(os.fsencode(finding) + (self.after or b'')):08x}"


@dataclass
class Change:
    top: Path
    folder: Path  # The project, where the gates run.
    base: str  # Empty without a commit.
    edits: dict[str, Edit]

    @cached_property
    def old_cases(self) -> list[Case]:
        return [case for edit in self.edits.values() for case in written_tests.cases(edit.path, edit.old)]

    @cached_property
    def new_cases(self) -> list[Case]:
        return [case for edit in self.edits.values() for case in written_tests.cases(edit.path, edit.new)]

    @cached_property
    def changed_tests(self) -> list[Case]:
        """New and changed tests. Where no single one changed, as with a script or a table of data, whole files."""
        known = {(case.name, case.rows, case.body) for case in self.old_cases}
        found = [case for case in self.new_cases if (case.name, case.rows, case.body) not in known]
        covered = {case.path for case in found}
        moved = {edit.before for edit in self.edits.values()}
        whole = [
            written_tests.whole_file(edit.path, edit.new)
            for edit in self.edits.values()
            if edit.is_test and edit.after and edit.after not in moved
            if edit.path not in covered and not edit.is_only_comments
        ]
        scripts = [case for case in whole if written_tests.has_test_name(case.path) and not self._has_cases(case.path)]
        return [*found, *scripts] or whole

    def _has_cases(self, path: str) -> bool:
        return any(case.path == path for case in self.new_cases)

    @cached_property
    def defined(self) -> set[str]:
        """The names that it adds to the source. Merely calling an older one may be a test: of a crash."""
        names = set()
        for edit in (edit for edit in self.edits.values() if not edit.is_test):
            in_tests = {index for span in written_tests.blocks(edit.path, edit.new) for index in span}
            program = [line for index, line in enumerate(edit.new.split("\n")) if index not in in_tests]
            names.update(DEFINITION.findall("\n".join(program)))
        return names.difference(*(DEFINITION.findall(edit.old) for edit in self.edits.values()))

    @cached_property
    def test_files(self) -> list[str]:
        """All that the project has."""
        return [path for path in listing(self.top) if written_tests.is_test_file(path)]

    def text(self, path: str, old: bool = False) -> str:
        if path in self.edits:
            return self.edits[path].old if old else self.edits[path].new
        return text_of(content_of(self.top / path))

    def from_top(self, name: str) -> str:
        """The path of a file that is named from the project's folder."""
        return os.path.relpath(self.folder / name, self.top)

    def diff(self) -> dict[str, str]:
        return {
            path: "\n".join(difflib.unified_diff(edit.old.split("\n"), edit.new.split("\n"), path, path, lineterm=""))
            or f"{path}: changed, but not as text"
            for path, edit in self.edits.items()
        }


def listing(top: Path) -> list[str]:
    """The files that git does not ignore. Without git, those outside hidden and installed folders."""
    if worktrees.ask(top, "rev-parse", "--git-dir"):
        listed = worktrees.ask(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return [path for path in listed.split("\0") if path]
    found: list[str] = []
    for folder, subfolders, names in os.walk(top):
        skipped = {"node_modules", "venv", "target", *CACHES}
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name not in skipped]
        found += [os.path.relpath(Path(folder, name), top) for name in names]
    return found


def refreshed(change: Change) -> Change:
    """The same files as they are now, since a gate may format them."""
    edits = {path: Edit(path, edit.before, content_of(change.top / path)) for path, edit in change.edits.items()}
    return Change(change.top, change.folder, change.base, edits)


def committed_since(folder: Path, base: str) -> set[str]:
    listed = worktrees.ask(worktrees.top(folder), "diff", "--name-only", "--no-renames", "-z", base, "HEAD")
    return set(listed.split("\0")) - {""} if base else set()


def read(folder: Path, base: str, paths: Iterable[str], uncommitted: Mapping[str, bytes | None] = {}) -> Change:
    """`uncommitted` has what some files held at the start, where the base commit does not tell."""
    top = worktrees.top(folder)
    names = sorted(path for path in paths if CACHES.isdisjoint(PurePosixPath(path).parts))
    stored = git.objects(top, [f"{base}:{name}" for name in names], seconds=600) if base else {}
    folders = set(worktrees.ask(top, "ls-tree", "-rdz", "--name-only", base).split("\0")) if base else set()
    edits = {}
    for name in names:
        committed = None if name in folders else stored.get(f"{base}:{name}")
        edit = Edit(name, uncommitted.get(name, committed), content_of(top / name))
        is_only_touched = edit.before == edit.after and (name in uncommitted or edit.after is None)
        if not is_only_touched:
            edits[name] = edit
    return Change(top, folder, base, edits)
