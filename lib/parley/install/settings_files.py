"""Reading and writing a host's settings file, and the backup from which an uninstall restores it."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, places
from parley.hosts.table import Site
from parley.install.plan import Plan, backups, dated_backup, digest, real, tilde


class Backup(NamedTuple):
    before: str | None  # None if there was no file.
    after: str  # The digest of what Parley last wrote.

    def leads_to(self, text: str | None) -> bool:
        """Whether nobody but Parley changed the file since."""
        return text is not None and digest(text) == self.after


def read(site: Site, path: Path) -> str | None:
    """The file's exact text, line ends and byte-order mark included; None if it does not exist."""
    if site.project:
        places.inside(site.project, path)
    if not os.path.lexists(real(path)):
        return None
    files.read_text(path)  # Refuses what is too large or not text, and says why.
    raw = path.read_bytes()
    if b"\0" in raw or raw.startswith((b"\xff", b"\xfe")):
        raise Refusal(f"it is UTF-16, which {site.host.title} cannot parse", "save it as UTF-8", path=path)
    return raw.decode()


def planned(plan: Plan, site: Site, path: Path) -> str | None:
    """The text that the file will have after the plan's steps so far."""
    return plan.settings[real(path)] if real(path) in plan.settings else read(site, path)


def write(plan: Plan, path: Path, text: str | None, verb: str) -> None:
    """Through a link, which stays. None removes the file."""
    if path.exists() and not os.access(path, os.W_OK):
        raise Refusal("it is read-only", "make it writable and try again", path=path)
    plan.settings[real(path)] = text
    target = real(path) if path.is_symlink() else path
    if text is None:
        plan.remove(target)
    else:
        plan.write(target, text.encode(), verb)


def _backup_file(path: Path) -> Path:
    return backups() / f"{real(path).name}-{digest(real(path))}.json"


def backup(path: Path) -> Backup | None:
    saved = files.read_json(_backup_file(path)) if _backup_file(path).exists() else None
    if not isinstance(saved, dict) or set(saved) != {"before", "after"}:
        return None
    if saved["before"] is not None and not isinstance(saved["before"], str):
        return None
    return Backup(saved["before"], saved["after"])


def remember(plan: Plan, path: Path, current: str | None, text: str, is_first: bool) -> bool:
    """Start the backup or carry it on to the new text. False if someone else's change has broken the chain."""
    if (saved := backup(path)) and saved.leads_to(current):
        current = saved.before
    elif not is_first:
        return False
    stored = {"before": current, "after": digest(text)}
    plan.write(_backup_file(path), json.dumps(stored).encode(), verb="", mode=0o600)
    return True


def forget(plan: Plan, path: Path) -> None:
    plan.remove(_backup_file(path), verb="")
    plan.remove_if_empty(backups())


def keep_copy(plan: Plan, path: Path, text: str) -> None:
    kept = dated_backup(path)
    plan.write(kept, text.encode(), verb="", mode=0o600)
    plan.note(f"Saved the earlier text of {tilde(path)} as {tilde(kept)}.")
