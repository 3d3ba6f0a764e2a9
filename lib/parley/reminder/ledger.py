"""What the last check saw: the specified snapshot, and a side file with the hashes that it lacks."""

from __future__ import annotations

import json
import os
import re
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from parley import Refusal, files, git, places, settings
from parley.decisions import discussions
from parley.formats import snapshot

SNAPSHOT = ".discuss/.snapshot.yaml"
WATCHED = 10
SIDE_TYPES: dict[str, type | tuple[type, ...]] = {
    "version": int,
    "discussions": dict,
    "threshold": (str, type(None)),
    "snapshots": list,  # Digests of the snapshot texts that Parley wrote itself.
    "tracked": bool,  # Whether git tracks the snapshot.
    "round_at": (int, float),
    "hook_at": (int, float),
}


class Seen(TypedDict):
    mtime: float
    hash: str
    documents: dict[str, tuple[float, str]]  # "decisions/NAME" or "notes/NAME" to mtime and hash.
    count: int  # Turns that changed the outline since a document last changed.
    named: list[str]  # Unwritten items that need no further mention.
    session: str  # The last to change it.


def digest(text: str) -> str:
    """Equal for texts that differ only in blank space; empty for a blank one."""
    words = " ".join(text.split()).encode(errors="replace")
    # A checksum is enough to notice an edit, and hashlib is slow to import.
    return f"{zlib.crc32(words):08x}{len(words):x}" if words else ""


class Ledger:
    """Loading changes nothing on disk. Hold the lock on .discuss/ from loading to save()."""

    def __init__(self, project: Path, complain: Callable[[str], None]) -> None:
        self.project, self.complain = project, complain
        self.root = places.inside(project, ".discuss")
        self.folder = places.inside(project, ".discuss/.state")
        self.writable = os.access(self.folder if self.folder.exists() else self.root, os.W_OK)
        if not self.writable:
            self.folder = places.data() / "state" / "discuss" / digest(str(project))
            complain(f"{self.root} is read-only, so its counts are kept in {self.folder}")
        self.side = self._read_side()
        self.seen: dict[str, Seen] = self.side["discussions"]
        self.inherited: dict[str, snapshot.DiscussionState] = {}  # From a snapshot that someone else wrote.
        self.text, self.damaged = "", False
        self._read_snapshot()
        self.threshold = self._threshold()

    def _read_side(self) -> dict[str, Any]:
        """The side file is a cache, so anything wrong with it means starting afresh."""
        with suppress(Refusal, AttributeError, KeyError, TypeError, ValueError):
            side = files.read_json(places.inside(self.folder, "seen.json"))
            typed = all(isinstance(value, SIDE_TYPES[name]) for name, value in side.items())
            if typed and side["version"] == 1 and all(map(_is_sound, side["discussions"].values())):
                return dict(side)
        return {"version": 1, "discussions": {}}

    def _read_snapshot(self) -> None:
        path = self.project / SNAPSHOT
        if not os.path.lexists(path):
            self.side["threshold"] = None
            return
        try:
            self.text = files.read_text(places.inside(self.project, SNAPSHOT), 8 * files.SIZE_LIMIT)
            if digest(self.text) in self.side.get("snapshots", ()):
                return
            threshold, self.inherited = snapshot.read(self.text, path)
        except Refusal as refusal:
            self.complain(str(refusal))
            found = re.search(r"stale_threshold:\W*(\d+)", self.text)
            threshold = found[1] if found else self.side.get("threshold")
            self.text, self.damaged = "", True
        self.side.pop("tracked", None)  # Someone else wrote it, perhaps git.
        self.side["threshold"] = None if threshold is None else str(threshold)
        for key in self.inherited.keys() & self.seen.keys():
            self.seen[key]["count"] = self.inherited[key].change_count

    def _threshold(self) -> int:
        threshold, written = snapshot.DEFAULT_THRESHOLD, self.side.get("threshold")
        try:
            if written is not None:
                threshold = settings.whole_number(written, "stale_threshold", self.project / SNAPSHOT)
            return settings.number("stale_threshold", threshold, self.project)
        except Refusal as refusal:
            self.complain(f"{refusal} ({threshold} applies until then)")
            return threshold

    def active(self) -> dict[str, Seen]:
        """The discussions that changed within a day, or that still have a count."""
        since = time.time() - discussions.ACTIVE_SECONDS
        return {key: seen for key, seen in self.seen.items() if seen["count"] or seen["mtime"] > since}

    def start_check(self) -> None:
        """Take the time from the file system before looking, so that an edit meanwhile is newer."""
        if self.writable:
            git.ignore(self.project, self.root, ".snapshot.yaml*", ".state/", ".*.tmp")
        files.write(self.folder / "checking", "")

    def save(self, settled: bool) -> None:
        """`settled` lets the shell hook skip Python until a file is newer than this check."""
        active, text = self.active(), self.text
        # Rewriting a snapshot that git tracks would dirty the tree on every turn.
        if self.writable and (self.damaged or not self.side.get("tracked")):
            text = snapshot.write(self.text, self.threshold, {key: _entry(seen) for key, seen in active.items()})
        # Both texts count as our own, so a kill between the two writes loses nothing.
        self.side["snapshots"] = [digest(each) for each in (self.text, text) if each]
        files.write(self.folder / "seen.json", json.dumps(self.side, separators=(",", ":")))
        if self.damaged and self.writable:
            self.complain(f"the damaged snapshot is kept as {files.set_aside(self.project / SNAPSHOT)}")
        if text != self.text:
            files.write(self.project / SNAPSHOT, text)
        if settled:
            latest = sorted(active, key=lambda key: active[key]["mtime"])[-WATCHED:]
            self._stamp([key for key, seen in active.items() if seen["count"] or key in latest])

    def _stamp(self, watched: list[str]) -> None:
        stamp = self.folder / "checking"
        started = stamp.stat().st_mtime_ns
        files.write(stamp, b"".join(os.fsencode(key) + b"\n" for key in watched))
        os.utime(stamp, ns=(started, started))
        os.replace(stamp, self.folder / "checked")


def _is_sound(seen: Seen) -> bool:
    kinds = [type(seen["count"]), type(seen["hash"]), type(seen["named"]), type(seen["session"])]
    documents = (isinstance(mtime, float) and isinstance(text, str) for mtime, text in seen["documents"].values())
    return kinds == [int, str, list, str] and isinstance(seen["mtime"], float) and all(documents)


def _entry(seen: Seen) -> snapshot.DiscussionState:
    decisions, notes = (
        {name.removeprefix(kind): mtime for name, (mtime, _) in seen["documents"].items() if name.startswith(kind)}
        for kind in ("decisions/", "notes/")
    )
    return snapshot.DiscussionState(seen["mtime"], seen["count"], decisions, notes)
