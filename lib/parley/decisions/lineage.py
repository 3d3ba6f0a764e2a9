"""Which decision replaced which. Either record may say so, by a link, a number or, in a room's record, a key."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from parley.decisions.entries import LoggedDecision
from parley.formats import vocabulary

LABEL = re.compile(r"(?:D|ADR[-_ ]?)?(\d{1,6})", re.IGNORECASE)
NUMBERED = re.compile(r"(?P<series>[A-Za-z][A-Za-z-]{0,30}?|)[-_ ]?#?(?P<number>\d{1,6})")
NEVER_IN_FORCE = ("proposed", "deferred", "rejected", "unknown")
USUAL_SERIES = ("", "D", "ADR", "ADRS")


def _series_and_number(label: str) -> tuple[str, int] | None:
    """("ARCH", 3) for ARCH-003. The usual series, as in ADR 3, D3 or plain 3, has no name."""
    found = NUMBERED.fullmatch(label)
    if not found:
        return None
    series = found["series"].upper().rstrip("-")
    return "" if series in USUAL_SERIES else series, int(found["number"])


def numbering(entry: LoggedDecision) -> tuple[str, int] | None:
    """Where a decision's number must be unique, its folder or the file that it shares, and that number."""
    found = _series_and_number(entry.label)
    if not found or found[1] == 0:  # RFCs are all named 0000 until they get a number.
        return None
    series, number = found
    return posixpath.join(_scope(entry), series) if series else _scope(entry), number


def _scope(entry: LoggedDecision) -> str:
    if entry.key != entry.path:
        return entry.path
    folder, name = posixpath.split(entry.path)
    has_own_folder = entry.source == "adr" and name.lower().startswith(("index.", "readme."))
    return posixpath.dirname(folder) if has_own_folder else folder


def _family(entry: LoggedDecision) -> str:
    """The scope, but with folders such as accepted/ and archive/ counted as their parent."""
    parent, name = posixpath.split(_scope(entry))
    is_sorted_away = vocabulary.lone_status(name) or name.lower() in ("archive", "archived")
    return parent if is_sorted_away else _scope(entry)


def _folders_above(path: str) -> Iterator[str]:
    """The folders that hold a path, nearest first, down to the repository's root."""
    while path.strip("/"):
        path = posixpath.dirname(path)
        yield path


class Resolver:
    def __init__(self, entries: Sequence[LoggedDecision]) -> None:
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_number: dict[int, list[LoggedDecision]] = defaultdict(list)
        self._labels = {entry.key: entry.label for entry in entries}
        for entry in entries:
            self._by_path[entry.path].append(entry.key)
            if numbered := _series_and_number(entry.label):
                self._by_number[numbered[1]].append(entry)
        keys = {entry.key for entry in entries if not entry.exported_from}
        moved = {entry.fingerprint: entry.key for entry in entries if not entry.exported_from}
        self.originals: dict[str, str] = {}
        for copy in (entry for entry in entries if entry.exported_from):
            # A project inside the repository wrote its keys from its own root.
            spellings = (posixpath.join(base, copy.exported_from) for base in _folders_above(copy.path))
            if original := next((key for key in spellings if key in keys), None) or moved.get(copy.fingerprint):
                self.originals[copy.key] = original

    def find(self, entry: LoggedDecision, reference: str) -> str | None:
        """The key of the one decision that a reference in this entry means."""
        if numbered := _series_and_number(reference):
            found = self._numbered(entry, *numbered)
        elif reference.startswith("#"):
            found = self._at(entry.path + reference)
        else:
            found = self._linked(entry, reference.replace("\\", "/"))
        return found[0] if len(found) == 1 else None

    def _numbered(self, entry: LoggedDecision, series: str, number: int) -> list[str]:
        with_number = self._by_number.get(number, [])
        near = [each for each in with_number if _scope(each) == _scope(entry)]
        near = near or [each for each in with_number if _family(each) == _family(entry)]
        exact = [each for each in near if _series_and_number(each.label) == (series, number)]
        # RFC 2 is 0002-x.md in a folder of RFCs, and plain 2 may be SHOP-ADR-2. JIRA-2 is neither.
        is_loose = not series or (series == "RFC" and "rfc" in entry.path.lower()) or series.endswith("ADR")
        return [each.key for each in exact or (near if is_loose else [])]

    def _linked(self, entry: LoggedDecision, reference: str) -> list[str]:
        for base in _folders_above(entry.path):
            place = posixpath.normpath(posixpath.join(base, reference))
            if not entry.path.startswith("/"):  # Only the records of an outside checkout have absolute paths.
                place = place.lstrip("/")
            for spelling in (place, place.replace("docs/", "docs/archive/", 1), f"{place}.md"):
                if found := self._at(spelling):
                    return found
        # A name without its suffix, as front matter and site generators have it.
        bare_name = re.fullmatch(r"(?i)(?:\./)?(?:adr[-_ ]?)?(\d{1,6})-[\w-]+(?:\.html|/)?", reference)
        return self._numbered(entry, "", int(bare_name[1])) if bare_name else []

    def _at(self, place: str) -> list[str]:
        """The keys in a file. A #fragment picks one, unless the file is one decision as a whole."""
        if place in self._labels or place in self._by_path:
            return self._by_path.get(place, [place])
        path, _, fragment = place.rpartition("#")
        keys = self._by_path.get(path, [])
        anchor = re.match(r"(?i)[a-z]{1,6}-?\d{1,6}(?=-|$)", fragment)  # As in #adr-002-use-glassine.
        numbered = _series_and_number(anchor[0]) if anchor else None
        named = [key for key in keys if key == path or key.endswith(f"#{fragment}")]
        return named or [key for key in keys if numbered and _series_and_number(self._labels[key]) == numbered]


def link(entries: Sequence[LoggedDecision]) -> list[LoggedDecision]:
    """The entries with keys for references, both ways. An exported ADR shares its original's fate."""
    resolver = Resolver(entries)

    def original(key: str) -> str:
        return resolver.originals.get(key, key)

    later: dict[str, dict[str, None]] = defaultdict(dict)  # Dictionaries, for sets that keep their order.
    earlier: dict[str, dict[str, None]] = defaultdict(dict)
    wholly_replaced = set()
    for entry in entries:
        # Each pair is the old key, the new one, and whether the old decision is replaced as a whole.
        pairs: list[tuple[str | None, str | None, bool]] = []
        pairs += [(entry.key, resolver.find(entry, name), True) for name in entry.superseded_by]
        if entry.status not in NEVER_IN_FORCE:  # A mere proposal replaces nothing yet.
            partly = entry.supersedes_in_part
            pairs += [(resolver.find(entry, name), entry.key, name not in partly) for name in entry.supersedes]
        for old, new, is_whole in pairs:
            is_revision = old == new and entry.key != entry.path  # As in "D-12 (revised) supersedes D-12".
            if old and new and not is_revision:
                later[original(old)][original(new)] = None
                earlier[original(new)][original(old)] = None
                if is_whole:
                    wholly_replaced.add(original(old))

    retired = {original(entry.key) for entry in entries if entry.status == "deprecated"}

    def status(entry: LoggedDecision) -> str:
        if entry.status not in ("confirmed", "accepted"):
            return entry.status
        if original(entry.key) in later:
            return "superseded" if original(entry.key) in wholly_replaced else "partially superseded"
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
