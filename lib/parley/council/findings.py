"""A session's findings: twins together, their rank, and which of them to check again."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from parley import markdown
from parley.council import citations
from parley.council.state import SEVERITIES, Finding, Session

SERIOUS = ("critical", "high")
PLACE_LINE = re.compile(r"(?i)\W*(?:at|places?|quote|quotation)\**[:：]")
MOST_CHECKERS = 2
ONE_CALL_CHECKS = 15  # Findings. More are shared between two calls.
SHARED_WORDS = 0.3  # Of the shorter finding's. With a shared line, two findings are then likely to be twins.


class Merged(NamedTuple):
    """A finding and its twins. The lead carries the disposition of them all."""

    lead: Finding
    twins: list[Finding]

    @property
    def all(self) -> list[Finding]:
        return [self.lead, *self.twins]

    @property
    def ids(self) -> list[str]:
        return [each.id for each in self.all]

    @property
    def severity(self) -> str:
        return min((each.severity for each in self.all), key=SEVERITIES.index)

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(each.member for each in self.all))

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(place for each in self.all for place in each.places))

    @property
    def waived(self) -> str:
        return next((each.waived for each in self.all if each.waived), "")

    @property
    def refutation(self) -> str:
        """Why a second look found it harmless; empty if none did, or if another look upheld a twin."""
        if any(each.verdict == "stands" for each in self.all):
            return ""
        return next((each.verdict_reason for each in self.all if each.verdict == "refuted"), "")

    @property
    def is_refuted(self) -> bool:
        return self.lead.disposition == "refute" if self.lead.disposition else bool(self.refutation)

    @property
    def is_blocker(self) -> bool:
        return self.severity == "critical" and not self.is_refuted and not self.waived


def _rank(merged: Merged) -> tuple[bool, int, int]:
    leads_nowhere = bool(merged.places) and all(map(citations.unverified, merged.places))
    return leads_nowhere, SEVERITIES.index(merged.severity), -len(merged.members)


def ranked(findings: list[Finding]) -> list[Merged]:
    """The gravest first, then those that more seats raised. One with no verified place comes last."""
    groups = {each.id: Merged(each, []) for each in findings if not each.twin_of}
    for each in findings:
        if each.twin_of:
            groups[each.twin_of].twins.append(each)
    return sorted(groups.values(), key=_rank)


def on_the_idea(session: Session) -> list[Merged]:
    """All but an audit's, which are about the code as it stands and have their own report."""
    return ranked([each for each in session.findings if each.step != "audit"])


def of_the_audit(session: Session) -> list[Merged]:
    return ranked([each for each in session.findings if each.step == "audit"])


def cited_lines(finding: Finding) -> list[tuple[str, int, int]]:
    found = []
    for place in finding.places:
        name, _, cited = citations.MARK.sub("", place).rpartition(":")
        numbers = [int(number) for number in re.findall(r"\d+", cited)] or [0]
        found.append((name, min(numbers), max(numbers)))
    return found


def account(finding: Finding) -> str:
    """What goes wrong, without the lines that only give places."""
    return " ".join(line for line in finding.text.split("\n") if not PLACE_LINE.match(line))


def _words(finding: Finding) -> set[str]:
    return {word for word in markdown.key(f"{finding.title} {account(finding)}").split() if len(word) > 3}


def _look_alike(one: Finding, other: Finding) -> bool:
    share_a_line = any(
        name == other_name and first <= other_last and other_first <= last
        for name, first, last in cited_lines(one)
        for other_name, other_first, other_last in cited_lines(other)
    )
    if not share_a_line:
        return False
    words, other_words = _words(one), _words(other)
    return len(words & other_words) > SHARED_WORDS * min(len(words), len(other_words))


def raised_by_one_seat(session: Session) -> list[Finding]:
    """The serious findings that no other seat seems to share. This guess merges nothing."""
    found = []
    for merged in on_the_idea(session):
        if merged.severity in SERIOUS and len(merged.members) == 1:
            others = (each for each in session.findings if each.member != merged.lead.member)
            if not any(_look_alike(merged.lead, other) for other in others):
                found.append(merged.lead)
    return found


def share_out_checks(session: Session, members: list[str]) -> dict[str, list[str]]:
    """Which one or two members try to refute which findings. Nobody checks their own."""
    doubtful = raised_by_one_seat(session)
    if not doubtful or len(members) < 2:
        return {}
    authors = Counter(each.member for each in doubtful)
    checkers = sorted(members, key=authors.__getitem__)[:MOST_CHECKERS]
    if not authors[checkers[0]] and len(doubtful) <= ONE_CALL_CHECKS:
        checkers.pop()
    shares: dict[str, list[str]] = {member: [] for member in checkers}
    for finding in sorted(doubtful, key=lambda each: each.member not in shares):
        others = [member for member in shares if member != finding.member]
        shares[min(others, key=lambda member: len(shares[member]))].append(finding.id)
    return {member: ids for member, ids in shares.items() if ids}
