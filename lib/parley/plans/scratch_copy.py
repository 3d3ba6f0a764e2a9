"""A throwaway copy of a project, in which the gates can run on other versions of its files."""

from __future__ import annotations

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from parley import git, places
from parley.agents import worktrees
from parley.plans import editable_installs, gates
from parley.plans.story_change import CACHES, Change

BUILD_OUTPUT = {"target", "build", "dist", "out", "lib", "bin", "obj", "_build", ".build", ".next", ".tox", ".nox"}
LARGE = 50_000_000  # Bytes. Such a file is linked, as installed packages are.
MOST_OUTPUT = 200_000


class Copy:
    def __init__(self, change: Change, scratch: Path, with_build_output: bool) -> None:
        self.original = change.top
        self.top = scratch / "copy" / change.top.name.replace(" ", "-")
        self.folder = self.top / change.folder.relative_to(change.top)
        self.left_out = {change.from_top(".parley/worktrees"), change.from_top(".parley/state"), ".claude/worktrees"}
        self.ignored = git.ignored(change.top)
        if not with_build_output:  # It was made from the changed source.
            self.left_out |= {path for path in self.ignored if os.path.basename(path) in BUILD_OUTPUT}
        self.scratch = scratch
        self.replaced: set[str] = set()
        self._clone()
        self._copy(change.top, self.top, is_installed=False)
        above = [folder / "node_modules" for folder in change.top.parents if (folder / "node_modules").is_dir()]
        if above:  # Node looks upwards, which a worktree inside the project relies on.
            (self.top.parent / "node_modules").symlink_to(above[0])
        self.env = self._environment()

    def _clone(self) -> None:
        """Gates may ask git for a version or a list of files."""
        self.top.mkdir(parents=True)
        if worktrees.commit_of(self.original):
            options = ("--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin")
            worktrees.ask(self.top, "clone", *options, str(self.original), ".")
        if (self.top / ".git").is_dir():
            worktrees.ask(self.top, "remote", "remove", "origin")
            worktrees.ask(self.top, "read-tree", "HEAD")

    def _moved(self, text: str) -> str:
        return re.sub(rf"{re.escape(str(self.original))}(?![\w.-])", lambda _: str(self.top), text)

    def _copy(self, source: Path, target: Path, is_installed: bool) -> None:
        target.mkdir(exist_ok=True)
        is_environment = (source / "pyvenv.cfg").exists()
        is_installed = is_installed or is_environment or source.name == "node_modules"
        for entry in list(source.iterdir()):
            is_cache = entry.name in CACHES and not (is_installed and entry.name == "__pycache__")
            is_ours = entry == self.scratch or places.relative(self.original, entry) in self.left_out
            if entry.name == ".git" or is_cache or is_ours:
                continue
            with suppress(FileNotFoundError, PermissionError):  # If the gates need it, the control run tells.
                facts = entry.lstat()
                if stat.S_ISLNK(facts.st_mode):
                    (target / entry.name).symlink_to(self._link_target(entry))
                elif stat.S_ISDIR(facts.st_mode):
                    self._copy(entry, target / entry.name, is_installed)
                elif stat.S_ISREG(facts.st_mode):
                    _duplicate(entry, target / entry.name, may_link=is_installed or facts.st_size > LARGE)
        if is_environment:
            self._aim_scripts(target / "bin")

    def _link_target(self, link: Path) -> str:
        written = os.readlink(link)
        meant = Path(os.path.normpath(link.parent / written))
        return self._moved(written) if meant.is_relative_to(self.original) else str(meant)

    def _aim_scripts(self, folder: Path) -> None:
        """A virtual environment's scripts name it by its full path. Left so, its pip would change the user's."""
        for script in folder.glob("*"):
            if script.is_symlink() or not script.is_file() or script.stat().st_size > 20_000:
                continue
            text = os.fsdecode(script.read_bytes())
            if self._moved(text) != text:
                _replace(script, os.fsencode(self._moved(text)))

    def _environment(self) -> dict[str, str]:
        env = {name: self._moved(value) for name, value in os.environ.items()}
        env.pop("CARGO_TARGET_DIR", None)
        startup = self.scratch / "python"
        env["PYTHONPATH"] = editable_installs.python_path(env, startup, self.original, self.top)
        return {**env, "PYTHONDONTWRITEBYTECODE": "1", "UV_NO_SYNC": "1"}

    def put(self, contents: Mapping[str, bytes | None]) -> None:
        """Make it the user's project but for these files. None stands for no file."""
        restored = self.replaced - contents.keys()
        for name in sorted({*restored, *contents}, reverse=True):
            if self._holds(name) and not (self.top / name).is_dir():
                with suppress(FileNotFoundError, NotADirectoryError):
                    (self.top / name).unlink()
        for name in sorted({*restored, *contents}):
            source, path = self.original / name, self.top / name
            content = contents.get(name)
            if not self._holds(name) or (content is None and (name in contents or not os.path.lexists(source))):
                continue
            with suppress(OSError):  # A file may have become a folder.
                path.parent.mkdir(parents=True, exist_ok=True)
                if source.is_symlink():
                    path.symlink_to(self._link_target(source) if content is None else os.fsdecode(content))
                else:
                    path.write_bytes(source.read_bytes() if content is None else content)
                    path.chmod(source.stat().st_mode if source.is_file() else 0o755)
        self.replaced = set(contents)

    def _holds(self, name: str) -> bool:
        return places.contains(self.top, (self.top / name).parent)

    def failure(self, command: str, seconds: int = 0) -> str:
        return gates.failure_of(self._moved(command), self.folder, self.env, MOST_OUTPUT, seconds)


def _duplicate(source: Path, target: Path, may_link: bool) -> None:
    if may_link:
        with suppress(OSError):
            os.link(source, target)
            return
    shutil.copy2(source, target)


def _replace(path: Path, content: bytes) -> None:
    """Never write through a hard link."""
    mode = path.stat().st_mode
    path.unlink()
    path.write_bytes(content)
    path.chmod(mode)


@contextmanager
def made(change: Change, with_build_output: bool) -> Iterator[Copy]:
    scratch = Path(os.path.realpath(tempfile.mkdtemp(prefix="parley-proof-")))
    try:
        yield Copy(change, scratch, with_build_output)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
