"""Which decision replaced which. Either record may say so, by a link, a number or, in a room's record, a key."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from parley.decisions.entries import LoggedDecision

LABEL = re.compile(r"(?:D|ADR[-_ ]?)?(\d{1,6})", re.IGNORECASE)


def numbering(entry: LoggedDecision) -> tuple[str, int] | None:
    """Where a decision's number must be unique, its folder or the file that it shares, and that number."""
    found = LABEL.fullmatch(entry.label)
    return (_scope(entry), int(found[1])) if found else None


def _scope(entry: LoggedDecision) -> str:
    return posixpath.dirname(entry.path) if entry.key == entry.path else entry.path


class Resolver:
    def __init__(self, entries: Sequence[LoggedDecision]) -> None:
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_number: dict[tuple[str, int] | None, list[str]] = defaultdict(list)
        for entry in entries:
            self._by_path[entry.path].append(entry.key)
            self._by_number[numbering(entry)].append(entry.key)
        self._keys = {entry.key for entry in entries}
        keys = {entry.key for entry in entries if entry.source != "adr"}
        moved = {entry.fingerprint: entry.key for entry in entries if entry.source != "adr"}
        self.originals = {}
        for copy in (entry for entry in entries if entry.exported_from):
            if original := copy.exported_from if copy.exported_from in keys else moved.get(copy.fingerprint):
                self.originals[copy.key] = original

    def find(self, entry: LoggedDecision, reference: str) -> str | None:
        """The key of the one decision that a reference in this entry means."""
        if label := LABEL.fullmatch(reference):
            found = self._by_number.get((_scope(entry), int(label[1])), [])
        else:
            folder = "" if entry.source == "consult" else posixpath.dirname(entry.path)
            place = posixpath.normpath(posixpath.join(folder, reference.replace("\\", "/"))).lstrip("/")
            found = self._at(place) or self._at(place.replace("docs/", "docs/archive/", 1))
        return found[0] if len(found) == 1 else None

    def _at(self, place: str) -> list[str]:
        """The keys in a file. A #fragment picks one, unless the file is one decision as a whole."""
        if place in self._keys or place in self._by_path:
            return self._by_path.get(place, [place])
        path, _, fragment = place.rpartition("#")
        return [key for key in self._by_path.get(path, []) if key == path or key.endswith(f"#{fragment}")]


def link(entries: Sequence[LoggedDecision]) -> list[LoggedDecision]:
    """The entries with keys for references, both ways. An exported ADR shares its original's fate."""
    resolver = Resolver(entries)

    def original(key: str) -> str:
        return resolver.originals.get(key, key)

    later: dict[str, dict[str, None]] = defaultdict(dict)  # Dictionaries, for sets that keep their order.
    earlier: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in entries:
        pairs = [(entry.key, resolver.find(entry, name)) for name in entry.superseded_by]
        claims = [(resolver.find(entry, name), entry.key) for name in entry.supersedes]
        # A mere proposal replaces nothing yet.
        for old, new in (*pairs, *(claims if entry.status not in ("proposed", "deferred", "rejected") else ())):
            if old and new:
                later[original(old)][original(new)] = earlier[original(new)][original(old)] = None

    retired = {original(entry.key) for entry in entries if entry.status == "deprecated"}

    def status(entry: LoggedDecision) -> str:
        if entry.status not in ("confirmed", "accepted"):
            return entry.status
        if original(entry.key) in later:
            return "superseded"
        return "deprecated" if original(entry.key) in retired else entry.status

    return [
        entry._replace(
            status=status(entry),
            supersedes=list(earlier.get(original(entry.key), ())),
            superseded_by=list(later.get(original(entry.key), ())),
            exported_from=resolver.originals.get(entry.key, ""),
        )
        for entry in entries
    ]


def after_those_it_reaches(start: str, step: Callable[[str], Iterable[str]], seen: set[str]) -> Iterator[str]:
    """Every key that `step` leads to from start, each after those that it leads to. A cycle is walked once."""
    if start in seen:
        return
    seen.add(start)
    trail = [(start, iter(step(start)))]
    while trail:
        following = next((key for key in trail[-1][1] if key not in seen), None)
        if following is None:
            yield trail.pop()[0]
        else:
            seen.add(following)
            trail.append((following, iter(step(following))))


def cycles(by_key: Mapping[str, LoggedDecision]) -> list[list[LoggedDecision]]:
    """Each group of linked entries that supersede one another, by Kosaraju's two walks."""
    seen: set[str] = set()
    order = [
        key for start in by_key for key in after_those_it_reaches(start, lambda key: by_key[key].superseded_by, seen)
    ]
    seen = set()
    groups = (sorted(after_those_it_reaches(start, lambda key: by_key[key].supersedes, seen)) for start in order[::-1])
    return [
        [by_key[key] for key in group]
        for group in groups
        if len(group) > 1 or (group and group[0] in by_key[group[0]].superseded_by)
    ]
