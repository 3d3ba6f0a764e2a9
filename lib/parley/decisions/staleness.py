"""Signs that a decision in force has fallen behind the code. They are evidence for a person, and retire nothing."""

from __future__ import annotations

import os
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, places
from parley.decisions import diffs, revisits, rules, scope
from parley.decisions.entries import LoggedDecision

EXAMPLES = 3
FILES_AT_ONCE = 500


class Sign(NamedTuple):
    kind: str  # gone, broken or due.
    evidence: str  # One line.


class Survey(NamedTuple):
    signs: dict[str, list[Sign]]  # By the key of each stale decision.
    gaps: list[str]  # What could not be looked at, one line each.


class Deletion(NamedTuple):
    date: str
    commit: str  # Empty until it is committed.


def _paths(printed: bytes | None) -> list[str]:
    return os.fsdecode(printed or b"").split("\0")[:-1]


def _examples(shown: list[str], count: int) -> str:
    more = f", and {count - len(shown)} more" if count > len(shown) else ""
    return rules.printable(", ".join(shown) + more)


def revisit_due(decision: LoggedDecision, today: str) -> str:
    """The revisit date once it has come, or nothing."""
    day = revisits.day(decision.revisit)
    return day if day <= today else ""


def _read_deletions(printed: bytes) -> dict[str, Deletion]:
    """Git prints the newest first: an empty field, the commit's date and id, then its files."""
    found: dict[str, Deletion] = {}
    for commit in os.fsdecode(printed).removeprefix("\0").split("\0\0"):
        heading, _, names = commit.partition("\0\n")
        for path in filter(None, names.split("\0")):
            found.setdefault(path, Deletion(heading[:10], heading[11:21]))
    return found


class _Surveyor:
    def __init__(self, root: Path, seconds: float) -> None:
        self.root = root
        self.deadline = time.monotonic() + seconds
        self.gaps: list[str] = []

    def _git(self, *args: str) -> bytes | None:
        return git.output(self.root, *args, seconds=max(self.deadline - time.monotonic(), 0.01))

    def present_files(self) -> list[str] | None:
        listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        missing = self._git("ls-files", "-z", "--deleted")
        if listed is None or missing is None:
            self.gaps.append("git could not list the files, so only revisit dates were checked")
            return None
        return sorted(set(_paths(listed)) - set(_paths(missing)))

    def _committed_deletions(self, head: str) -> dict[str, Deletion]:
        """The history is read once. Later calls read only the commits since."""
        is_shallow = git.is_shallow(self.root)
        if is_shallow:
            self.gaps.append("this clone is shallow, so files deleted before its history starts were not seen")
        cache = places.data() / f"state/deletions/{zlib.crc32(bytes(self.root)):08x}.json"
        known: dict[str, Deletion] = {}
        commits = head
        with suppress(Refusal, LookupError, TypeError, AttributeError):
            stored = files.read_json(cache)
            last = stored["head"]
            if last.isalnum() and self._git("merge-base", "--is-ancestor", last, head) is not None:
                known = {path: Deletion(*fields) for path, fields in stored["deleted"].items()}
                commits = f"{last}..{head}"
        if commits == f"{head}..{head}":
            return known
        options = ("-z", "--diff-filter=D", "--name-only", "--no-renames", "--relative", "--no-color")
        printed = self._git("log", *options, "--encoding=UTF-8", "--format=%x00%cs %H", commits, "--")
        if printed is None:
            self.gaps.append("git's history could not be read in time, so deleted files may have been missed")
            return known
        known.update(_read_deletions(printed))
        if not is_shallow:
            with suppress(OSError):
                cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                files.prune(cache.parent, "*.json", days=60)
                files.write_json(cache, {"head": head, "deleted": known})
        return known

    def _deletions(self, present: list[str]) -> dict[str, Deletion]:
        head = git.ask(self.root, "rev-parse", "--verify", "--quiet", "HEAD")
        if not head:
            return {}
        committed = set(_paths(self._git("ls-tree", "-r", "-z", "--name-only", head)))
        uncommitted = dict.fromkeys(committed.difference(present), Deletion(date.today().isoformat(), ""))
        return {**self._committed_deletions(head), **uncommitted}

    def gone(self, scoped: list[LoggedDecision], present: list[str]) -> Iterator[tuple[str, Sign]]:
        """Nothing in the scope is left. A scope that never matched a file may be for code still to come."""
        alive = {decision.key for decisions, _ in scope.Scopes(scoped).groups(present) for decision in decisions}
        empty = {decision.key: decision for decision in scoped if decision.key not in alive}
        deletions = self._deletions(present) if empty else {}
        for key, paths in scope.Scopes(empty.values()).governed(deletions).items():
            paths.sort(key=lambda path: deletions[path].date, reverse=True)
            is_history = not empty[key].applies_to and deletions[paths[0]].date < empty[key].date
            is_only_ignored = any(os.path.lexists(self.root / path) for path in paths)
            if not is_history and not is_only_ignored:
                shown = [f"{path} ({_when(deletions[path])})" for path in paths[:EXAMPLES]]
                yield key, Sign("gone", f"its files are gone: {_examples(shown, len(paths))}")

    def _as_new_files(self, paths: list[str]) -> Iterator[diffs.Change]:
        for path in paths:
            file = self.root / path
            with suppress(OSError):
                if not file.is_symlink():
                    yield diffs.Change(path, "", diffs.as_text(diffs.on_disk(self.root, path)))

    def broken(self, with_rules: list[LoggedDecision], present: list[str]) -> Iterator[tuple[str, Sign]]:
        in_force = rules.Rules(self.root, with_rules)
        covered = sorted(in_force.covered(present))
        found: dict[str, list[str]] = {}
        for start in range(0, len(covered), FILES_AT_ONCE):
            if time.monotonic() > self.deadline:
                self.gaps.append(f"time ran out before {len(covered) - start} files were checked against the rules")
                break
            for breach in in_force.breaches(list(self._as_new_files(covered[start : start + FILES_AT_ONCE]))):
                if not breach.waiver:
                    place = f'{breach.path}:{breach.line} has "{breach.forbidden}"'
                    found.setdefault(breach.decision.key, []).append(place)
        for key, lines in found.items():
            yield key, Sign("broken", f"the code already breaks it: {_examples(lines[:EXAMPLES], len(lines))}")


def _when(deletion: Deletion) -> str:
    return f"deleted in {deletion.commit} on {deletion.date}" if deletion.commit else "deleted, not yet committed"


def survey(root: Path, decisions: Iterable[LoggedDecision], seconds: float = 120) -> Survey:
    """Look at the decisions in force, for about that long at most."""
    in_force = rules.binding(decisions)
    # The files of another checkout's decision need never have been here.
    scoped = [decision for decision in in_force if not decision.checkout and scope.patterns(decision)]
    with_rules = [decision for decision in in_force if decision.forbids]

    surveyor = _Surveyor(root, seconds)
    found: list[tuple[str, Sign]] = []
    present = surveyor.present_files() if scoped or with_rules else None
    if present is not None:
        found += surveyor.gone(scoped, present)
        found += surveyor.broken(with_rules, present)
    today = date.today().isoformat()
    for decision in in_force:
        if day := revisit_due(decision, today):
            found.append((decision.key, Sign("due", f"it was to be revisited on {day}")))

    signs: dict[str, list[Sign]] = {}
    for key, sign in found:
        signs.setdefault(key, []).append(sign)
    return Survey(signs, surveyor.gaps)


def find(root: Path, decisions: Iterable[LoggedDecision], seconds: float = 120) -> dict[str, list[Sign]]:
    """The signs alone, for marking decisions where there is no room to say what was not looked at."""
    return survey(root, decisions, seconds).signs
