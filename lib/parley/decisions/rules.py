"""Which lines break the rules that decisions declare. A rule is literal text, and is never inferred from prose."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from parley import markdown
from parley.decisions import diffs, scope, sources
from parley.decisions.diffs import Change
from parley.decisions.entries import LoggedDecision
from parley.decisions.waivers import Waivers

DIGEST_MARK = "<!-- parley-digest"
BLOCK_START = "<!-- parley-decisions:start -->"
BLOCK_END = "<!-- parley-decisions:end -->"
DOCUMENT = r"(?i).*\.(md|markdown|mdx|rst|adoc|asciidoc)"
OWN_STATE = r"(^|/)(\.discuss|\.council|\.claude/council|\.parley)/"
CLUES = 5  # How many of a new file's rarest lines, and of the deleted files with each, lead to its old name.


class Breach(NamedTuple):
    path: str
    line: int
    text: str  # The whole line.
    forbidden: str
    decision: LoggedDecision
    waiver: str  # The comment that waives it. Empty if the rule is broken.
    waive_with: str  # The name that such a comment needs.

    @property
    def message(self) -> str:
        title = markdown.one_line(self.decision.title, 120)
        return f'"{markdown.one_line(self.forbidden, 120)}" is forbidden by {title} ({self.decision.place})'

    def __str__(self) -> str:
        return printable(f"{self.path}:{self.line}: {self.message}")


def printable(text: str) -> str:
    """A file's name may hold a line break, a terminal's escape or bytes that are not UTF-8."""
    return re.sub("[\x00-\x1f\x7f\ud800-\udfff]", "?", text)


def binding(decisions: Iterable[LoggedDecision]) -> list[LoggedDecision]:
    """Those in force. An exported ADR only repeats its original."""
    return [decision for decision in decisions if decision.in_force and not decision.exported_from]


def _differing_text(change: Change) -> str:
    """All added lines and a few others, in no order. It is quick to make, and clears nearly every file."""
    if not change.before:
        return change.after
    differing = Counter(change.after.split("\n")).items() - Counter(change.before.split("\n")).items()
    return "\n".join([line for line, _ in differing])


def _added_places(before: list[str], after: list[str], wanted: set[str]) -> list[int]:
    """Where these lines were added. One that only moved is not new; of equals, those with new neighbours are."""
    places: dict[str, list[int]] = {}
    for place, line in enumerate(after):
        if line in wanted:
            places.setdefault(line, []).append(place)
    counts = Counter(before)
    pairs = set(zip(["", *before], [*before, ""]))
    padded = ["", *after, ""]

    def old_neighbours(place: int) -> int:
        above, line, below = padded[place : place + 3]
        return ((above, line) in pairs) + ((line, below) in pairs)

    added = []
    for line, equals in places.items():
        added += sorted(equals, key=old_neighbours, reverse=True)[counts[line] :]
    return sorted(added)


class _Renames:
    """Git pairs only the files that it tracks, and an agent often moves one without telling it."""

    def __init__(self, changed: Sequence[Change]) -> None:
        self._deleted = [change.before for change in changed if change.is_deleted and change.before]

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders: dict[str, list[str]] = {}
        for text in self._deleted:
            for line in set(text.split("\n")):
                holders.setdefault(line, []).append(text)
        return holders

    def earlier_text(self, change: Change) -> str:
        """For a new file, that of a deleted one with which it shares half of its lines."""
        if not change.is_new:
            return change.before
        lines = set(change.after.split("\n")) - {""}
        known = sorted((len(self._holders[line]), line) for line in lines if line in self._holders)
        candidates = dict.fromkeys(text for _, line in known[:CLUES] for text in self._holders[line][:CLUES])

        def likeness(text: str) -> float:
            old_lines = set(text.split("\n")) - {""}
            return len(lines & old_lines) / max(len(lines), len(old_lines))

        best = max(candidates, key=likeness, default="")
        return best if best and likeness(best) >= 0.5 else ""


class Rules:
    """The rules in force. One holds within its decision's declared scope, and everywhere if there is none."""

    def __init__(self, root: Path, decisions: Iterable[LoggedDecision]) -> None:
        self._root = root
        self._decisions = {decision.key: decision for decision in binding(decisions) if decision.forbids}
        with_rules = list(self._decisions.values())
        self._scopes = scope.Scopes(each._replace(applies_to=each.applies_to or ["**"]) for each in with_rules)
        self._waivers = Waivers(with_rules)

    def covered(self, paths: Iterable[str]) -> set[str]:
        """The paths for which any rule holds."""
        return {path for _, group in self._scopes.groups(paths) for path in group}

    def breaches(self, changed: Sequence[Change]) -> list[Breach]:
        """Every added line with forbidden text, the waived ones too, by path and line."""
        by_path = {change.path: change for change in changed if change.after}
        differing: dict[str, str] = {}
        suspects: dict[str, list[tuple[str, str]]] = {}
        for decisions, paths in self._scopes.groups(by_path):
            differing.update((path, _differing_text(by_path[path])) for path in paths if path not in differing)
            together = "\n".join([differing[path] for path in paths])
            held = [(text, each.key) for each in decisions for text in each.forbids if text and text in together]
            for text, key in held:
                for path in paths:
                    if text in differing[path]:
                        suspects.setdefault(path, []).append((text, key))

        renames = _Renames(changed)
        found: list[Breach] = []
        for path, broken in suspects.items():
            if not self._is_about_decisions(by_path[path]):
                found += self._in_file(by_path[path], renames.earlier_text(by_path[path]), broken)
        return sorted(found, key=lambda breach: (breach.path, breach.line, breach.decision.key))

    def also_added_since(self, breaches: list[Breach], bases: Sequence[str], *, staged: bool = False) -> list[Breach]:
        """Leave out the lines that came with any of these commits."""
        for base in bases:
            if not breaches:
                break
            changed = diffs.since(self._root, base, staged=staged)
            added = {(breach.path, breach.line) for breach in self.breaches(changed)}
            breaches = [breach for breach in breaches if (breach.path, breach.line) in added]
        return breaches

    def _in_file(self, change: Change, before: str, broken: list[tuple[str, str]]) -> Iterator[Breach]:
        lines = change.after.split("\n")
        old, new = before.split("\n"), lines
        if not any(text[0].isspace() for text, _ in broken):  # A line that is only indented anew is not added.
            old, new = list(map(str.lstrip, old)), list(map(str.lstrip, new))
        wanted = {line for line in new if any(text in line for text, _ in broken)}
        has_block = BLOCK_START in lines and BLOCK_END in lines and re.fullmatch(DOCUMENT, change.path)
        block = range(lines.index(BLOCK_START), lines.index(BLOCK_END) + 1) if has_block else range(0)
        for place in _added_places(old, new, wanted):
            line = lines[place]
            for text, key in dict.fromkeys(broken):
                if text in line and place not in block:
                    decision = self._decisions[key]
                    waiver = self._waivers.find(decision, lines, place)
                    yield Breach(change.path, place + 1, line, text, decision, waiver, self._waivers.name(decision))

    @cached_property
    def _record_files(self) -> set[str]:
        """Every record, in force or not, and the pages that list a folder of them."""
        found = {path for record in sources.Discovery(self._root).records for path in record.files}
        folders = {posixpath.dirname(path) for path in found}
        for_records = (folder for folder in folders if re.search(r"(?i)(adrs?|decisions?|discussions)\b", folder))
        return found | {f"{folder}/{page}" for folder in for_records for page in ("README.md", *sources.INDEX_PAGES)}

    def _is_about_decisions(self, change: Change) -> bool:
        """A record must be free to spell out what it forbids."""
        if re.search(OWN_STATE, change.path):
            return True
        if not re.fullmatch(DOCUMENT, change.path):
            return False
        return change.after.startswith(DIGEST_MARK) or change.path in self._record_files


def broken_since(root: Path, decisions: Iterable[LoggedDecision], bases: Sequence[str]) -> list[Breach]:
    """The unwaived breaches in lines that none of these commits has. The default is the last commit."""
    with_rules = [decision for decision in binding(decisions) if decision.forbids]
    if not with_rules:
        return []
    in_force = Rules(root, with_rules)
    first, *others = bases or [diffs.head(root)]
    broken = [breach for breach in in_force.breaches(diffs.since(root, first)) if not breach.waiver]
    return in_force.also_added_since(broken, [*others, *diffs.being_merged(root)]) if broken else []
