"""`.discuss/.snapshot.yaml`. The part outside `discussions:` is the user's and is kept as written."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from parley import Refusal, yamltext

DEFAULT_THRESHOLD = 3
DISCUSSIONS = re.compile(r"^discussions ?:.*\n?(?:[ \t].*\n?|\n|#.*\n(?=[ \t]))*", re.MULTILINE)


class DiscussionState(NamedTuple):
    mtime: float
    change_count: int
    decisions: dict[str, float]  # File name to mtime.
    notes: dict[str, float]


class Snapshot(NamedTuple):
    threshold: object  # As written; None if absent.
    entries: dict[str, DiscussionState]


def read(text: str, name: object) -> Snapshot:
    values = _lowered(yamltext.load_mapping(text, name))
    try:
        if not values.keys() & {"version", "config", "discussions"}:
            raise ValueError
        entries = {str(key): _entry(_lowered(entry)) for key, entry in (values.get("discussions") or {}).items()}
        return Snapshot(_lowered(values.get("config")).get("stale_threshold"), entries)
    except (AttributeError, TypeError, ValueError, KeyError, OverflowError):
        raise Refusal("it is not laid out as a snapshot", "delete it and Parley writes a new one", path=name) from None


def _lowered(values: Any) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in (values or {}).items()}


def _entry(values: dict[str, Any]) -> DiscussionState:
    outline = values.get("outline") or {}
    decisions, notes = (
        {str(each["name"]): float(each.get("mtime") or 0) for each in values.get(kind) or []}
        for kind in ("decisions", "notes")
    )
    return DiscussionState(
        float(outline.get("mtime") or 0), max(0, int(outline.get("change_count") or 0)), decisions, notes
    )


def _quoted(text: str) -> str:
    """JSON's quoting is YAML's too, which spares each turn the import of PyYAML."""
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(text, ensure_ascii=False))


def write(old_text: str, threshold: int, entries: dict[str, DiscussionState]) -> str:
    lines = ["discussions:" if entries else "discussions: {}"]
    for key, entry in sorted(entries.items()):
        lines += [
            f"  {_quoted(key)}:",
            "    outline:",
            f"      mtime: {entry.mtime:.6f}",
            f"      change_count: {entry.change_count}",
        ]
        for kind, documents in (("decisions", entry.decisions), ("notes", entry.notes)):
            lines.append(f"    {kind}:" if documents else f"    {kind}: []")
            for name, mtime in sorted(documents.items()):
                lines += [f"      - name: {_quoted(name)}", f"        mtime: {mtime:.6f}"]
    block = "\n".join(lines) + "\n"
    if found := DISCUSSIONS.search(old_text):
        return old_text[: found.start()] + block + old_text[found.end() :]
    if not re.search(r"^(version|config) ?:", old_text, re.MULTILINE):
        old_text = f"version: 1\nconfig:\n  stale_threshold: {threshold}"
    return f"{old_text.rstrip()}\n\n{block}"
