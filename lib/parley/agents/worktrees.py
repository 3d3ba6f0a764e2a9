"""Git worktrees for agents that write. Nothing here pushes, resets or forces."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from parley import Refusal, files, git, markdown, places, processes, settings

# Inside the project, a worktree shares the trust that the user gave its folder in each host.
FOLDER = ".parley/worktrees"
GIT = ("git", "--literal-pathspecs", *git.INERT)
OLDEST_GIT = (2, 25)  # The first with `commit --pathspec-from-file`.
QUIET = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}


def _call(folder: Path, *args: str) -> subprocess.CompletedProcess[str]:
    env = {**processes.environment(), **QUIET}
    return subprocess.run(
        [*GIT, *args], cwd=folder, env=env, input="", capture_output=True, encoding="utf-8", errors="surrogateescape"
    )


def ask(folder: Path, *args: str) -> str:
    """Empty if git says no. Unlike `git.ask` it never gives up, since a slow answer must not pass for "no"."""
    with suppress(FileNotFoundError):
        done = _call(folder, *args)
        return "" if done.returncode else done.stdout.rstrip("\n")
    return ""


def _do(folder: Path, *args: str, stdin: str = "", hooks: bool = True) -> None:
    """Change the repository. If this is cut short, git may remove its locks, and its hooks end with it."""
    options = []
    if args[0] in ("commit", "merge") and not ask(folder, "var", "GIT_COMMITTER_IDENT"):
        options += ["-c", "user.name=Parley", "-c", "user.email=parley@localhost"]
    if not hooks:
        options += ["-c", f"core.hooksPath={os.devnull}"]
    seconds = settings.number("gates.timeout", 1800) or 1800
    env = {**os.environ, **QUIET}
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as log:
        given.write(os.fsencode(stdin))
        given.seek(0)
        code = processes.run([*GIT, *options, *args], folder, seconds, env=env, stdin=given, stdout=log, stderr=log)
        log.seek(0)
        reason = "it ran past gates.timeout" if code is None else log.read()[-400:].decode(errors="replace")
    if code != 0:
        raise Refusal(f"git {args[0]} failed in {folder} ({markdown.one_line(reason)})", "mend that and try again")


def main_checkout(project: Path) -> Path:
    """The same project in the repository's first worktree, where shared state is kept."""
    answer = ask(project, "rev-parse", "--git-dir", "--git-common-dir", "--show-prefix")
    own, _, rest = answer.partition("\n")
    common, _, prefix = rest.partition("\n")
    if os.path.realpath(project / own) == os.path.realpath(project / common):
        return project
    first = ask(project, "worktree", "list", "--porcelain").partition("\n")[0].removeprefix("worktree ")
    return Path(os.path.realpath(Path(first) / prefix)) if first else project


def commit_of(folder: Path, name: str = "HEAD") -> str:
    """The commit that a name stands for; empty if there is none."""
    if not name or not name.isprintable():
        return ""
    return ask(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def includes(folder: Path, commit: str, name: str = "HEAD") -> bool:
    return _call(folder, "merge-base", "--is-ancestor", commit, name).returncode == 0


def require_recent_git(project: Path) -> None:
    """An older git would fail only at the commit, with the story's work done. Without any git, /ralf still works."""
    version = re.search(r"(\d+)\.(\d+)", ask(project, "--version"))
    if version and (int(version[1]), int(version[2])) < OLDEST_GIT:
        needed = ".".join(map(str, OLDEST_GIT))
        raise Refusal(f"building needs git {needed} or later, and this is git {version[0]}", "install a newer git")


def require_commit(project: Path) -> None:
    if not commit_of(project):
        raise Refusal(f"{project} has no git commit for a worktree to start from", "run `git init` and commit first")


def path_for(project: Path, branch: str) -> Path:
    return places.inside(main_checkout(project), f"{FOLDER}/{branch.removeprefix('parley/').replace('/', '-')}")


def open_branch(project: Path, branch: str) -> Path:
    """The project's folder in the branch's worktree. A new branch starts at HEAD; an old one is left as it is."""
    require_commit(project)
    path = path_for(project, branch)
    git.ignore(path.parents[2], path.parent, "*")
    with files.locked(path.parent, 600):
        if not path.exists():
            _call(project, "worktree", "remove", str(path))  # Git may remember a folder that was deleted by hand.
            if commit_of(project, f"refs/heads/{branch}"):
                _do(project, "worktree", "add", "--quiet", str(path), branch)
            else:
                _do(project, "worktree", "add", "--quiet", "-b", branch, str(path))
    if not _holds(path, branch):
        raise Refusal(
            f"it is not a worktree of {branch}", "check that branch out there, or move the folder away", path=path
        )
    folder = path / ask(project, "rev-parse", "--show-prefix")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _holds(path: Path, branch: str) -> bool:
    return (path / ".git").is_file() and ask(path, "symbolic-ref", "HEAD") == f"refs/heads/{branch}"


def remove(project: Path, branch: str) -> bool:
    """Remove a branch's worktree, unless it holds work that the branch lacks. The branch stays."""
    path = path_for(project, branch)
    # Git's own check obeys status.showUntrackedFiles, and overlooks commits that are on no branch.
    if not _holds(path, branch) or uncommitted(path):
        return False
    return _call(project, "worktree", "remove", str(path)).returncode == 0


def top(folder: Path) -> Path:
    return Path(ask(folder, "rev-parse", "--show-toplevel") or folder)


def uncommitted(folder: Path, untracked_only: bool = False) -> set[str]:
    """Changed and new files, relative to the top of the worktree."""
    listed = ask(folder, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
    entries = [entry for entry in listed.split("\0") if entry]
    if untracked_only:
        entries = [entry for entry in entries if entry.startswith("?")]
    return {entry[3:] for entry in entries}  # Two status letters and a space come before the name.


def commit(folder: Path, message: str, paths: Iterable[str], hooks: bool = True) -> None:
    """Commit just these paths, whatever else is staged."""
    root, paths = top(folder), set(paths)
    listed = "".join(f"{path}\0" for path in sorted(paths))
    _do(root, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed, hooks=hooks)
    staged = set(ask(root, "diff", "--cached", "--name-only", "--no-renames", "-z").split("\0")) - {""}
    if listed := "\0".join(sorted(paths & staged)):  # A file that was staged and then deleted has dropped out.
        # Git cannot commit by name a file that has become a folder, so names are given only when they matter.
        is_alone = staged <= paths and not commit_of(root, "MERGE_HEAD") and not commit_of(root, "CHERRY_PICK_HEAD")
        named = () if is_alone else ("--pathspec-from-file=-", "--pathspec-file-nul")
        _do(root, "commit", "--quiet", "--message", message, *named, stdin=listed, hooks=hooks)


def merge(folder: Path, name: str) -> None:
    """Bring in other work. A conflict is left in place for the user."""
    try:
        if commit_of(folder, "MERGE_HEAD") or not includes(folder, name):
            _do(folder, "merge", "--quiet", "--no-edit", "--ff", "--no-overwrite-ignore", name)
    except Refusal:
        if not commit_of(folder, "MERGE_HEAD"):
            raise
        names = ", ".join((ask(folder, "diff", "--name-only", "--diff-filter=U") or "a merge").split("\n"))
        raise Refusal(f"its predecessors conflict in {names}", f"resolve that in {folder} and commit") from None


def conflicts(folder: Path, one: str, other: str) -> list[str]:
    """The files that would conflict in a merge. Git before 2.38 can only tell which both sides changed."""
    trial = _call(folder, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", one, other)
    if trial.returncode in (0, 1):
        return sorted(set(filter(None, trial.stdout.split("\0")[1:])))
    return sorted(_changed_since_fork(folder, one, other) & _changed_since_fork(folder, other, one))


def _changed_since_fork(folder: Path, base: str, tip: str) -> set[str]:
    listed = _call(folder, "diff", "--name-only", "-z", f"{base}...{tip}").stdout
    return set(listed.split("\0")) - {""}
