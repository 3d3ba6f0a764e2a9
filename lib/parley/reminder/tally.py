"""Comparing the discussions with the ledger, and counting what this turn really changed."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, markdown, places
from parley.decisions import discussions
from parley.decisions.discussions import Discussion
from parley.formats import outline
from parley.formats.outline import Item
from parley.reminder.ledger import SNAPSHOT, Ledger, Seen, digest


class Turn(NamedTuple):
    session: str
    touched: Callable[[Path], bool | None]  # Whether it wrote to a discussion; None if there is no telling.
    counts: bool = True  # False for the tail of a turn that was already counted.


class Change(NamedTuple):
    discussion: Discussion
    seen: Seen
    before: int  # The count until now.

    @property
    def newly_confirmed(self) -> list[Item]:
        return [item for item in self.discussion.unwritten if markdown.key(item.title) not in self.seen["named"]]

    def mark_named(self) -> None:
        self.seen["named"] = _names(self.discussion.unwritten)


class Edit(NamedTuple):
    """An outline whose words differ from the last check, and the clues to how that came about."""

    mtime: float
    text_digest: str
    committed_text: str  # Empty if git does not hold the outline, or was not asked.
    touched: bool | None  # By this turn; None if there is no telling.
    among_strangers: bool  # It is one of several old discussions that turned up at once.


def count(ledger: Ledger, turn: Turn) -> tuple[list[Change], bool]:
    """Update the ledger in memory. Gives this turn's changes, and whether none was left for another session."""
    since = time.time() - discussions.ACTIVE_SECONDS
    edited = _edited(ledger, since)
    recent = {key: found for key, (found, mtime) in edited.items() if mtime > since}
    touches = {key: turn.touched(found.folder) for key, found in recent.items()}
    # Git tells a checkout from an edit. A known discussion that this turn worked on leaves no doubt.
    doubtful = {key: found for key, found in recent.items() if not (touches[key] and key in ledger.seen)}
    committed = _committed(ledger, doubtful)
    strangers = [
        key for key, found in recent.items() if key not in ledger.seen and not discussions.is_young(found.date)
    ]

    changes = []
    settled = True
    for key, (found, mtime) in edited.items():
        edit = Edit(
            mtime=mtime,
            text_digest=digest("\n".join(found.outline.lines)),
            committed_text=committed.get(key, ""),
            touched=touches.get(key, False),
            among_strangers=key in strangers and len(strangers) > 1,
        )
        seen = ledger.seen.get(key) or _first_sight(ledger, key, found, mtime, edit.committed_text)
        if not _is_new_work(edit, seen, since):
            seen["named"] = _names(found.unwritten)
            _note_documents(seen, found.folder)
        elif edit.touched is False and seen["session"] != turn.session:
            settled = False
            continue
        else:
            changes.append(_count_change(found, seen, turn))
        if found.outline.closed:
            seen["count"] = 0
        seen["mtime"] = mtime
        seen["hash"] = edit.text_digest
        ledger.seen[key] = seen
    return changes, settled


def _is_new_work(edit: Edit, seen: Seen, since: float) -> bool:
    """Whether someone just worked on the outline. An old edit, a checkout or a copied folder earns no reminder."""
    if edit.mtime <= since:
        return False
    already_counted = edit.mtime == seen["mtime"]
    if already_counted:
        return False
    if edit.touched:
        return True
    copied_here = edit.among_strangers and not edit.committed_text
    checked_out = edit.text_digest == digest(edit.committed_text)
    return not (copied_here or checked_out)


def _count_change(found: Discussion, seen: Seen, turn: Turn) -> Change:
    before = seen["count"]
    if turn.counts:
        seen["count"] += 1
    seen["session"] = turn.session
    seen["named"] = [name for name in _names(found.unwritten) if name in seen["named"]]
    _note_documents(seen, found.folder)
    return Change(found, seen, before)


def _edited(ledger: Ledger, since: float) -> dict[str, tuple[Discussion, float]]:
    """The discussions whose outline has other words than at the last check. The rest are brought up to date."""
    paths = {
        entry.path[len(str(ledger.root)) + 1 : -len("/outline.md")]: entry
        for entry in discussions.outlines(ledger.root)
    }
    for key in ledger.seen.keys() - paths.keys():
        del ledger.seen[key]

    edited = {}
    for key, entry in paths.items():
        try:
            seen, mtime = ledger.seen.get(key), entry.stat().st_mtime
            if seen and (seen["mtime"] == mtime or seen["hash"] == digest(files.read_text(Path(entry.path)))):
                if seen["count"] or max(mtime, seen["mtime"]) > since:
                    _note_documents(seen, ledger.root / key)
                seen["mtime"] = mtime
            else:
                edited[key] = discussions.load(ledger.root / key), mtime
        except (Refusal, OSError) as error:
            ledger.complain(str(error))
    return edited


def _committed(ledger: Ledger, wanted: dict[str, Discussion]) -> dict[str, str]:
    """These outlines as HEAD has them. The same call learns whether git tracks the snapshot."""
    if not wanted and ledger.side.get("tracked") is False:
        return {}
    paths = {key: places.relative(ledger.project, found.path) for key, found in wanted.items()}
    held = git.committed(ledger.project, [SNAPSHOT, *paths.values()])
    ledger.side["tracked"] = SNAPSHOT in held
    return {key: _decoded(held.get(path)) for key, path in paths.items()}


def _first_sight(ledger: Ledger, key: str, found: Discussion, mtime: float, in_git: str) -> Seen:
    """The best guess at how a discussion stood before this turn, from an inherited snapshot and from git."""
    seen = Seen(mtime=0, hash="", documents={}, count=0, named=[], session="")
    _note_documents(seen, found.folder)
    documents = seen["documents"].items()
    if entry := ledger.inherited.get(key):
        listed = {
            f"{kind}/{name}"
            for kind, names in (("decisions", entry.decisions), ("notes", entry.notes))
            for name in names
        }
        seen["documents"] = {name: state for name, state in documents if name in listed or in_git}
        seen["count"] = entry.change_count
        unchanged_since = abs(entry.mtime - mtime) < 1e-3  # The snapshot rounds its times.
        seen["mtime"] = mtime if unchanged_since else 0
    elif discussions.is_young(found.date) and not in_git:
        seen["documents"] = {name: state for name, state in documents if state[0] < mtime - 3600}
    if in_git != "\n".join(found.outline.lines):
        seen["named"] = _names(outline.read(in_git).having("confirmed"))
    return seen


def _note_documents(seen: Seen, folder: Path) -> None:
    """New words in decisions/ or notes/ reset the count. A touch, a rename, a deletion or an empty file does not."""
    old, new = seen["documents"], {}
    for kind in ("decisions", "notes"):
        for path in discussions.documents(folder, kind):
            with suppress(OSError):  # One unreadable note must not end the reminders.
                name, mtime = f"{kind}/{path.name}", path.stat().st_mtime
                if name in old and old[name][0] == mtime:
                    new[name] = old[name]
                else:
                    new[name] = mtime, digest(_decoded(files.read_bytes(path, files.SIZE_LIMIT)))
    old_digests = {text_digest for _, text_digest in old.values()}
    if any(text_digest and text_digest not in old_digests for _, text_digest in new.values()):
        seen["count"] = 0
    seen["documents"] = new


def _decoded(raw: bytes | None) -> str:
    try:
        return files.decode(raw or b"", "")
    except Refusal:
        return (raw or b"").decode("latin-1")


def _names(items: list[Item]) -> list[str]:
    return [markdown.key(item.title) for item in items]
