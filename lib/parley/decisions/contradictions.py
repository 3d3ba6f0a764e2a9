"""Decisions in force that cannot both be meant: they answer one question, or replace one decision.

Only what the records state is compared. Which of them stands is for a person to say.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from parley import markdown
from parley.decisions import lineage
from parley.decisions.entries import LoggedDecision

# "Which store?" means something else in each discussion. A longer question says what it is about.
WORDS_THAT_STAND_ALONE = 6


class Contradiction(NamedTuple):
    rivals: list[LoggedDecision]
    cause: str  # Completes "they both ...".


class _Succession:
    def __init__(self, as_written: Sequence[LoggedDecision]) -> None:
        self.by_key = {entry.key: entry for entry in lineage.link(as_written) if not entry.exported_from}
        resolver = lineage.Resolver(as_written)
        self._partial = {
            (resolver.find(entry, name), entry.key) for entry in as_written for name in entry.supersedes_in_part
        }

    def replacements(self, key: str) -> list[str]:
        """Those that replace a decision as a whole."""
        return [later for later in self.by_key[key].superseded_by if (key, later) not in self._partial]

    def standing_for(self, keys: Iterable[str]) -> list[LoggedDecision]:
        """The decisions in force that these are, or that have taken their place."""
        seen: set[str] = set()
        reached = (each for key in keys for each in lineage.after_those_it_reaches(key, self.replacements, seen))
        standing = {key: self.by_key[key] for key in reached if self.by_key[key].in_force}
        # One that amends its rival was written in the knowledge of it.
        unamended = [entry for entry in standing.values() if standing.keys().isdisjoint(entry.superseded_by)]
        return sorted(unamended, key=lambda entry: (entry.date, entry.path, entry.line))


def _subject(entry: LoggedDecision) -> tuple[str, ...]:
    """What two decisions must share to be answers to one question."""
    words = markdown.key(entry.question)
    if len(words.split()) >= WORDS_THAT_STAND_ALONE:
        return (words,)
    return (words, markdown.key(entry.topic))


def _govern_different_code(rivals: list[LoggedDecision]) -> bool:
    """Two packages may each answer "Which test runner do we use?" for themselves."""
    if len({entry.topic for entry in rivals}) < len(rivals) or not all(entry.applies_to for entry in rivals):
        return False
    roots = [(entry.key, pattern.partition("*")[0]) for entry in rivals for pattern in entry.applies_to]
    return not any(key != other_key and root.startswith(other) for key, root in roots for other_key, other in roots)


def _candidates(succession: _Succession) -> Iterator[Contradiction]:
    answers = defaultdict(list)
    for entry in succession.by_key.values():
        if entry.question and (entry.in_force or entry.status == "superseded"):
            answers[_subject(entry)].append(entry)
    for first, *others in answers.values():
        rivals = succession.standing_for(entry.key for entry in (first, *others)) if others else []
        if not _govern_different_code(rivals):
            yield Contradiction(rivals, f"answer '{markdown.one_line(first.question, 100)}'")
    for key, entry in succession.by_key.items():
        if len(succession.replacements(key)) > 1:
            yield Contradiction(succession.standing_for(succession.replacements(key)), f"replace {entry.place}")


def find(as_written: Sequence[LoggedDecision]) -> list[Contradiction]:
    """Each group of rivals once. The entries are those that lineage.link() has not seen yet."""
    found: dict[tuple[str, ...], Contradiction] = {}
    for each in _candidates(_Succession(as_written)):
        if len(each.rivals) > 1:
            found.setdefault(tuple(entry.key for entry in each.rivals), each)
    return list(found.values())
