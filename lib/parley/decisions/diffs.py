"""What has changed in a repository, with each file's text before and after.

Git only lists the files and hands over what it has stored. It never makes a patch, so no setting can alter one, or
have a diff, textconv or filter program run.
"""

from __future__ import annotations

import hashlib
import json
import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, places

SIZE_LIMIT = 16 * 1024 * 1024
PATIENCE = 120  # Seconds for one git command.
ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"  # Git's modes.


class Change(NamedTuple):
    path: str
    before: str  # With LF line ends. Empty for a file that is absent or holds no text.
    after: str
    is_new: bool = False
    is_deleted: bool = False
    unread: str = ""  # Why a file that may hold text could not be compared.


class _Listed(NamedTuple):
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str  # All zeros when the content is only in the work tree.


def _git(root: Path, *args: str) -> list[str]:
    printed = git.output(root, *args, seconds=PATIENCE)
    if printed is None:
        raise Refusal("git could not list the changes", "see what `git status` says", path=root)
    return os.fsdecode(printed).split("\0")[:-1]


def _commit(root: Path, name: str) -> str | None:
    if name.startswith("-") or "\0" in name:
        return None
    return git.ask(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")


def head(root: Path) -> str:
    """The last commit, or the empty tree before the first one."""
    if found := _commit(root, "HEAD"):
        return found
    if git.ask(root, "rev-parse", "--is-inside-work-tree") != "true":
        raise Refusal("git finds no repository here", "see what `git status` says", path=root)
    return git.ask(root, "hash-object", "-t", "tree", "--stdin") or ""


def being_merged(root: Path) -> list[str]:
    """The other side of a merge that awaits its commit, if there is one."""
    other = _commit(root, "MERGE_HEAD")
    return [other] if other else []


def merge_base(root: Path, name: str) -> str:
    """Where the current branch left another, so that the other's later work is not counted."""
    last = head(root)
    other = _commit(root, name)
    if not other:
        raise Refusal(f"git knows no commit or branch '{name}'", "check the name, or fetch it first")
    printed = git.output(root, "merge-base", other, last, seconds=PATIENCE)
    if not printed:
        remedy = "in a shallow clone, run `git fetch --unshallow` first"
        raise Refusal(f"'{name}' shares no history with this branch", remedy)
    return printed.decode().strip()


def _without_filters(root: Path) -> list[str]:
    """Even to list files, git runs the clean filter on one that changed in the second it was staged."""
    keys = git.output(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.") or b""
    options = []
    for driver in sorted({key.rpartition(".")[0] for key in os.fsdecode(keys).split("\0") if key}):
        if "=" in driver:
            raise Refusal(f"git's {driver} cannot be switched off for the check", "rename it without the =")
        for setting in ("clean=", "process=", "required=false"):
            options += ["-c", f"{driver}.{setting}"]
    return options


def _listed(root: Path, base: str, staged: bool) -> dict[str, _Listed]:
    options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=dirty"]
    if staged:
        options.append("--cached")
    fields = _git(root, *_without_filters(root), "diff-index", *options, base, "--")
    listed = {path: _Listed(*facts[1:].split()[:4]) for facts, path in zip(fields[::2], fields[1::2])}
    if not staged:
        for path in _git(root, "ls-files", "-z", "--others", "--exclude-standard"):
            if not path.endswith("/"):  # That would be another repository.
                earlier = listed.get(path, _Listed(ABSENT, ABSENT, "0", "0"))
                listed[path] = earlier._replace(new_mode=earlier.old_mode.replace(ABSENT, "100644"), new_id="0")
    return listed


def as_text(raw: bytes) -> str:
    """Empty for binary data. Code in an older encoding still shows its ASCII. A stray CR ends no line, as in git."""
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    if "\0" in text[:8000]:
        return ""
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


@lru_cache(maxsize=64)
def _is_real_folder(root: Path, folder: str) -> bool:
    """Git still lists the files of a folder that a link has replaced."""
    return places.contains(root, root / folder)


def on_disk(root: Path, path: str) -> bytes:
    """A file's bytes, to just past the limit. As in git, a link holds its target's name, and is not followed."""
    file = root / path
    if not _is_real_folder(root, os.path.dirname(path)):
        return b""
    if file.is_symlink():
        return os.fsencode(os.readlink(file))
    return files.read_bytes(file, SIZE_LIMIT + 1) if file.is_file() else b""


def _has_id(content: bytes, object_id: str) -> bool:
    """Git lists a file that was merely touched. One checked out with CRLF is stored with LF."""
    algorithm = "sha256" if len(object_id) == 64 else "sha1"
    forms = {content, content.replace(b"\r\n", b"\n")}
    return any(hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form)).hexdigest() == object_id for form in forms)


def _is_stored(mode: str, object_id: str) -> bool:
    return mode != SUBMODULE and bool(object_id.strip("0"))


def since(root: Path, base: str, *, staged: bool = False) -> list[Change]:
    """From a commit to the work tree, untracked files included, or to the index. A rename is a deletion and a file."""
    listed = _listed(root, base, staged)
    contents: dict[str, bytes] = {}
    unread: dict[str, str] = {}
    for path, each in list(listed.items()):
        if each.new_mode in (ABSENT, SUBMODULE) or _is_stored(each.new_mode, each.new_id):
            continue
        try:
            content = on_disk(root, path)
        except OSError as error:
            unread[path] = error.strerror or str(error)
            continue
        if each.old_mode == each.new_mode and _has_id(content, each.old_id):
            del listed[path]
        else:
            contents[path] = content if as_text(content[:8000]) else b""

    ids = {each.old_id for each in listed.values() if _is_stored(each.old_mode, each.old_id)}
    ids |= {each.new_id for each in listed.values() if _is_stored(each.new_mode, each.new_id)}
    stored = git.objects(root, sorted(ids), PATIENCE)
    changes = []
    for path, each in sorted(listed.items()):
        before = stored.get(each.old_id, b"")
        after = contents.get(path) or stored.get(each.new_id, b"")
        is_deleted = each.new_mode == ABSENT
        if not is_deleted and any(name in ids and name not in stored for name in (each.old_id, each.new_id)):
            unread[path] = "git does not have its content, as in a partial clone"
        elif len(after) > SIZE_LIMIT and as_text(after[:8000]):
            unread[path] = f"it is larger than {SIZE_LIMIT // 1024**2} MB"
        if path in unread or each.new_mode == LINK:
            before = after = b""
        is_new = each.old_mode == ABSENT
        changes.append(Change(path, as_text(before), as_text(after), is_new, is_deleted, unread.get(path, "")))
    return changes
