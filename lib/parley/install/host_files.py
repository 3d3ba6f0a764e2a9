"""Parley's own files in a host's folder: written if they are free, removed if they are unchanged."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from parley import places
from parley.hosts.prompts import Units
from parley.hosts.table import Site
from parley.install.plan import Plan, backups, dated_backup, digest, real, tilde
from parley.install.receipts import Installs, base

OwnFiles = dict[Path, str]  # Files as Parley last wrote them: the real path and the digest.


def own_files(receipts: Installs) -> OwnFiles:
    """People link hosts' folders to each other, so one file may belong to several installs."""
    return {_location(base(site.project) / name): mark for site, own in receipts for name, mark in own.files.items()}


def _location(path: Path) -> Path:
    return real(path.parent) / path.name


def _state(path: Path) -> str | None:
    """A file's digest. A link or a folder in its place is the user's doing, and matches nothing."""
    if path.is_symlink() or not path.is_file():
        return "other" if os.path.lexists(path) else None
    return _content_digest(path.read_bytes())


def _content_digest(content: bytes) -> str:
    return digest(content.replace(b"\r\n", b"\n"))  # Git may change a project's line ends.


def _displaced(unit: Path) -> Path:
    return backups() / f"displaced-{digest(unit)}" / unit.name


def _is_foreign(unit: Path, contents: dict[Path, bytes], known: OwnFiles) -> bool:
    if not os.path.lexists(unit) or any(_location(path) in known for path in contents):
        return False
    present = [path for path in contents if os.path.lexists(path)]
    if unit.is_symlink():
        return True
    if not present:
        return not unit.is_dir() or any(path.is_file() for path in unit.rglob("*"))
    return any(_state(path) != _content_digest(contents[path]) for path in present)


def install(plan: Plan, site: Site, units: Units, known: OwnFiles, replace: bool) -> dict[str, str]:
    """Plan the writes. Returns the receipt's files."""
    written = {}
    for unit, contents in units.items():
        foreign = _is_foreign(unit, contents, known)
        if foreign and not replace:
            plan.note(f"Kept {tilde(unit)}, which is not Parley's", "--replace sets it aside and installs Parley's")
            continue
        if foreign:
            kept = dated_backup(unit) if os.path.lexists(_displaced(unit)) else _displaced(unit)
            plan.move(unit, kept, "set aside")
            plan.note(f"Set {tilde(unit)} aside as {tilde(kept)}.")
        for path, content in contents.items():
            if site.project:
                places.inside(site.project, unit.parent if foreign else path.parent)
            on_disk = None if foreign else _state(path)
            last_written = known.get(_location(path))
            name = places.relative(base(site.project), path)
            written[name] = _content_digest(content)
            edited = on_disk not in (None, last_written, written[name])
            if edited and not replace:
                written[name] = last_written or written[name]
                plan.note(f"Kept your edit of {tilde(path)}", "--replace backs it up and installs Parley's")
                continue
            if edited:
                kept = dated_backup(path)
                plan.move(path, kept, "set aside")
                plan.note(f"Set {tilde(path)} aside as {tilde(kept)}.")
            cannot_run = content.startswith(b"#!") and not os.access(path, os.X_OK)
            if on_disk != written[name] or cannot_run:
                plan.write(path, content)
    return written


def remove(plan: Plan, site: Site, marks: dict[str, str], shared: OwnFiles) -> None:
    """Plan the removal of these files, but for those that the user edited or another install needs."""
    for name, mark in marks.items():
        path = base(site.project) / name
        if _state(path) == mark and _location(path) not in shared:
            plan.remove(path)
        elif _state(path) and _location(path) not in shared:
            plan.note(f"Kept {tilde(path)}, which you edited.")


def _restore(unit: Path) -> None:
    with suppress(OSError):
        unit.rmdir()
    if not os.path.lexists(unit):
        unit.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(str(_displaced(unit)), unit)
        os.removedirs(_displaced(unit).parent)


def bring_back(plan: Plan, site: Site, names: list[str]) -> None:
    """Return what --replace set aside, if its place is free again."""
    paths = [base(site.project) / name for name in names]
    for unit in dict.fromkeys(unit for path in paths for unit in (path, path.parent)):
        if os.path.lexists(_displaced(unit)):
            plan.add("bring back", unit, partial(_restore, unit))
