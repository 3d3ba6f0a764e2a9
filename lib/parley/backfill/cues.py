"""How much a commit message or a paragraph sounds like a lasting decision. The model and the user judge."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from parley import markdown

# Text with none of these is passed over at once, which spares the patterns nine commits in ten.
STEMS = (
    *("decid", "decision", "instead", "favo", "rather than", "switch", "migrat", "replac", "drop", "no longer"),
    *("deprecat", "adopt", "revert", "we use", "chose", "purpose", "intentional", "deliberate", "by design", "policy"),
    *("never", "always", "must", "do not", "don't", "won't", "require", "remove support", "going forward", "from now"),
    *("决定", "改用", "弃用", "不再", "迁移", "替换", "采用"),
)
CUES = [  # The strongest first.
    (4, r"\bwe(?:'ve| have)? (?:decided|chose|agreed|opted|settled)|\bdecided (?:to|against|not)|决定"),
    (4, r"\b(?:from now on|going forward|by design|on purpose|deliberately|intentionally|our policy)\b"),
    (3, r"\b(?:switch|migrat|mov)\w* (?:\S+ ){0,3}(?:from (?:\S+ ){1,3})?(?:over )?to\b|\badopt|改用|迁移|采用"),
    (3, r"\breplace\w* (?:\S+ ){1,4}(?:with|by)\b|\bin favou?r of\b|替换"),
    (3, r"\b(?:drop|remov|end)\w* (?:\S+ ){0,3}support\b|\bno longer support|\bminimum (?:\S+ ){0,2}version|弃用"),
    (2, r"\bus(?:e|es|ing) (?:\S+ ){1,5}(?:instead of|rather than)\b"),
    (2, r"\bwe (?:use|never|always|do not|don't|won't|will not|only|prefer|avoid|require)\b|不再"),
    (1, r"\b(?:never|always|must not|must be|no longer|deprecat\w+)\b"),
]
_PATTERNS = [(weight, re.compile(pattern)) for weight, pattern in CUES]
REASON = r"\b(?:because|since|so that|due to|to avoid|reason|trade-?off|unmaintained|maintenance|as it)\b|因为|由于"
ROUTINE = (
    r"^(?:\W*(?:fix(?:e[sd])?|tests?|docs?|style|ci|release|bump|merge|typo|wip|changelog)\b|chore\(deps)"
    r"|\b(?:typo|flaky|docstring|comment|readme|lint|whitespace|bump|update dependenc)"
    r"|\b(?:links to https|wording|spelling|grammar|leftovers?|moderni[sz]e)\b"
)
BESIDE_THE_CODE = re.compile(
    r"(?i)(?:^|/)(?:docs?|examples?|playground|tests?|__tests__)/|[._](?:test|spec)\.\w+$"
    r"|\.(?:md|rst|adoc)$|(?:^|/)(?:readme|changes|changelog|authors)$"
)
SWAP = r"(?i)\b(?:replace[ds]?|deprecate[ds]?|instead of)\b"
IDENTIFIER = r"[_`/\\]|[a-z]\.[A-Za-z]|\b[a-z]+[A-Z]"
SMALL_EDIT = 2  # Files.
TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id|git-svn-id): .*$")
LEAST_SCORE = 3


class Candidate(NamedTuple):
    kind: str  # commit, revert, dependencies, changelog or guide
    score: float
    text: str
    commit: str = ""
    date: str = ""
    path: str = ""
    line: int = 0


def may_be_one(text: str) -> bool:
    lower = text.lower()
    return any(stem in lower for stem in STEMS)


def score(text: str) -> float:
    words = " ".join(text[:1500].lower().split())
    found = [weight for weight, pattern in _PATTERNS if pattern.search(words)]
    if not found:
        return 0
    return found[0] + sum(found[1:3]) / 2 + (2 if re.search(REASON, words) else 0)


def commit_score(message: str) -> float:
    """What the subject says counts most: a long body mentions many things in passing."""
    subject, _, body = message.partition("\n")
    total = score(subject)
    total += 0.6 * (score(message) if body else total)
    if not body and re.match(r"(refactor|perf|chore)\S*: replace", subject):
        total -= 2  # Mostly one call for another. A library that was replaced shows among the dependencies.
    if re.match(r"\w+(\(.*\))?!:", subject) or "BREAKING CHANGE" in body:
        total += 1.5
    if re.search(ROUTINE, subject.lower()):
        total -= 3
    is_a_squashed_list = len(re.findall(r"(?m)^[*-] ", body)) > 4
    return total - 2 if is_a_squashed_list else total


def is_trivial(candidate: Candidate, touched: list[str]) -> bool:
    """Whether a commit's files show it to be upkeep. One that says it is a decision is taken at its word."""
    words = " ".join(candidate.text.lower().split())
    if candidate.kind != "commit" or not touched or any(pattern.search(words) for _, pattern in _PATTERNS[:2]):
        return False
    if all(map(BESIDE_THE_CODE.search, touched)):
        return not re.search(r"\bwe (?:use|never|always|only|prefer|avoid|require)\b", words)
    subject = re.sub(r"^\S+: ", "", candidate.text.partition("\n")[0])
    swaps_a_call = re.search(SWAP, subject) and re.search(IDENTIFIER, subject)
    return bool(swaps_a_call) and len(touched) <= SMALL_EDIT and not re.search(REASON, words)


def wording(candidate: Candidate) -> str:
    """What a commit and the changelog's entry for it have in common."""
    text = candidate.text
    if candidate.commit:
        text = re.sub(r"^(?:\[Removed .*?\.\] )?(?:\w+(?:\(.*?\))?!?: )?", "", text.partition("\n")[0])
    return markdown.key(re.sub(r"#\d+|:\w+:`\d+`", "", text))[:80]


def newest_of_each_series(newest_first: Iterable[Candidate]) -> Iterator[Candidate]:
    """Dropping Python 3.9 has overtaken dropping 3.8."""
    seen = set()
    for candidate in newest_first:
        words = wording(candidate)
        series = re.sub(r"(?: (?:and |v)?\d+)+", " N", words) if re.search(r"drop|support|minimum", words) else ""
        if not series or series not in seen:
            seen.add(series)
            yield candidate
