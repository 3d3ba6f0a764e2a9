"""Changes as git knows them, read without starting any program that a repository's configuration names."""

from __future__ import annotations

import ast
import os
import re
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, places
from parley.council import codebase

TRUNKS = ("main", "master", "trunk", "develop")
LARGEST_FILE = 500_000  # Bytes of one file's diff.
# Plumbing, unlike `git diff`, ignores the user's display settings and never rewrites the index, which would run a hook.
OPTIONS = (
    *("--patch", "--find-renames", "--relative", "--unified=5"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"),
)
HUNK = re.compile(r"@@ -\S+ \+(\d+)")


class Change(NamedTuple):
    path: str
    text: str  # Its diff, with the new side's line numbers. Empty if it is left out.
    lines: int  # Added and removed.
    left_out: str = ""  # Why: "generated", "binary" and the like.


def commit(project: Path, revision: str) -> str:
    """The id of the commit that a name stands for; empty if there is none."""
    if not revision or revision.startswith(("-", "^")) or "\0" in revision:
        return ""
    return git.ask(project, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}") or ""


def branch(project: Path, name: str) -> str:
    """The full name of a local or remote branch; empty if there is none."""
    for ref in (f"refs/heads/{name}", f"refs/remotes/{name}", f"refs/remotes/origin/{name}", name):
        is_branch = ref.startswith(("refs/heads/", "refs/remotes/"))
        if is_branch and git.ask(project, "show-ref", "--verify", ref):
            return ref
    return ""


def empty_tree(project: Path) -> str:
    return git.ask(project, "hash-object", "-t", "tree", "--stdin") or ""


def merge_base(project: Path, one: str, other: str) -> str:
    return git.ask(project, "merge-base", one, other) or ""


def fork(project: Path, ref: str) -> tuple[str, str]:
    """The trunk that a branch left most recently, and the commit where it did. Both are empty if there is none."""
    own = re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref)
    remote_default = git.ask(project, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
    trunks = list(dict.fromkeys(filter(None, [*TRUNKS, remote_default.removeprefix("refs/remotes/origin/")])))
    if own == "develop":
        trunks.remove(own)
    elif own in trunks:
        trunks = [own]  # What is new on a trunk is what has not been pushed.
    forks = []
    for trunk in trunks:
        for place in ("refs/heads/", "refs/remotes/origin/", "refs/remotes/upstream/"):
            base = merge_base(project, place + trunk, ref) if place + trunk != ref else ""
            if base:
                distance = int(git.ask(project, "rev-list", "--count", f"{base}..{ref}", "--") or 0)
                forks.append((distance, (place + trunk).split("/", 2)[2], base))
    return min(forks, key=lambda each: each[0])[1:] if forks else ("", "")


def between(project: Path, old: str, new: str) -> list[Change]:
    return _changes(git.ask(project, "diff-tree", "-r", *OPTIONS, old, new, "--"))


def uncommitted(project: Path) -> list[Change]:
    """What differs from HEAD, staged or not, and the new files that git does not ignore."""
    head = commit(project, "HEAD") or empty_tree(project)
    tracked = _changes(git.ask(project, *_without_filters(project), "diff-index", *OPTIONS, head, "--"))
    listed = git.ask(project, "ls-files", "-z", "--others", "--exclude-standard") or ""
    untracked = [_new_file(project, name) for name in listed.split("\0") if name and not _is_session_file(name)]
    return sorted({change.path: change for change in [*tracked, *untracked]}.values())


def differing(project: Path, revision: str) -> set[str]:
    """The files that the work tree does not hold as the commit has them."""
    options = ("-z", "--numstat", "--relative", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
    listed = git.ask(project, *_without_filters(project), "diff-index", *options, revision, "--") or ""
    return {row.split("\t", 2)[2] for row in listed.split("\0") if row and not row.startswith("0\t0\t")}


def _without_filters(project: Path) -> list[str]:
    """Options that switch off each clean filter, which git would run on the files of the work tree."""
    settings = git.ask(project, "config", "--null", "--name-only", "--list")
    if settings is None:
        raise Refusal("git's configuration cannot be read", "see what `git config --list` says")
    options = []
    for section in {key.rpartition(".")[0] for key in settings.split("\0") if key.startswith("filter.")}:
        if "=" in section or "\ufffd" in section:
            raise Refusal(f"git's {section!r} cannot be switched off", "rename that filter, or review a folder")
        for setting in ("clean=", "process=", "required=false"):
            options += ["-c", f"{section}.{setting}"]
    return options


def _is_session_file(name: str) -> bool:
    return ".council" in name.split("/")


def _new_file(project: Path, name: str) -> Change:
    path = project / name
    if codebase.is_generated(name):
        return Change(name, "", 0, "generated")
    if os.path.islink(path) or not os.path.isfile(path) or not places.contains(project, path):
        return Change(name, "", 0, "not a plain file")
    try:
        lines = files.read_text(path, LARGEST_FILE).removesuffix("\n").split("\n")
    except Refusal as refusal:
        return Change(name, "", 0, refusal.problem)
    return _change(name, ["new file, untracked", f"@@ -0,0 +1,{len(lines)} @@", *(f"+{line}" for line in lines)])


def _changes(patch: str | None) -> list[Change]:
    if patch is None:
        raise Refusal("git did not give the diff within five seconds", "name a shorter range, or fetch missing commits")
    found: dict[str, list[str]] = {}
    for chunk in re.split(r"(?m)^diff --git ", patch)[1:]:
        header, *lines = chunk.removesuffix("\n").split("\n")
        found.setdefault(_path(header, lines), []).extend(lines)  # A file that became a link comes twice.
    return [_change(path, lines) for path, lines in found.items() if not _is_session_file(path)]


def _path(header: str, lines: list[str]) -> str:
    """The file's name after the change. Unless it was renamed, the header is `a/NAME b/NAME`."""
    renamed = next((line.removeprefix("rename to ") for line in lines[:6] if line.startswith("rename to ")), "")
    name = renamed or header[len(header) // 2 + 1 :]
    if name.startswith('"'):
        name = ast.literal_eval(name)  # Git quotes unusual names as C does.
    return name if renamed else name.removeprefix("b/")


def _change(path: str, lines: list[str]) -> Change:
    if codebase.is_generated(path):
        return Change(path, "", 0, "generated")
    if sum(map(len, lines)) + len(lines) > LARGEST_FILE:
        return Change(path, "", 0, "too large")
    shown, changed = [f"=== {path}"], 0
    number: int | None = None  # Of the next line on the new side; none before the first hunk.
    for line in lines:
        line = line.removesuffix("\r")
        if hunk := HUNK.match(line):
            number = int(hunk[1])
            shown.append(line)
        elif line.startswith("Binary files ") or "\0" in line:
            return Change(path, "", 0, "binary")
        elif number is None:
            if not line.startswith(("index ", "--- ", "+++ ", "similarity ", "rename to ")):
                shown.append(line)
        elif line.startswith("-"):
            shown.append(f"{'':>5} {line}")
            changed += 1
        elif line[:1] in ("+", " ", ""):
            shown.append(f"{number:>5} {line}")
            number += 1
            if line.startswith("+"):
                changed += 1
    return Change(path, "\n".join(shown), changed)
