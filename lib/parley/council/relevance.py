"""How much each source file has to do with a text or a diff, judged by the rare names that they share."""

from __future__ import annotations

import heapq
import math
import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from parley.council import codebase

NAME = re.compile(r"\w{4,80}")
ENOUGH_NAMES = 10  # With fewer names from the code, a text's plain words have to lead the way.
PLAIN_WORD, LEADING_WORD = 0.03, 0.3  # Beside a name from the code.
IN_PATH = 0.6  # The least that any term counts for in a file's path.
COMMON = 0.2  # A term that this share of the files holds tells them apart no longer.
ORDINARY_FILE = 300  # Lines. A longer file holds more terms by chance.
_PUNCTUATION = string.punctuation.replace("_", "").encode()
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class Match(NamedTuple):
    lines: int
    terms: dict[bytes, float]  # What each term that the file holds adds to its score.

    @property
    def score(self) -> float:
        return sum(self.terms.values())


def _term(name: str) -> bytes:
    """One spelling for last_seen, lastSeen and LAST_SEEN, since a column goes by all three."""
    return name.encode(errors="replace").lower().replace(b"_", b"")


def _terms(text: str, named: Sequence[str]) -> dict[bytes, float]:
    in_backticks = set(NAME.findall(" ".join(re.findall(r"`([^`\n]+)`", text))))
    words = set(NAME.findall(text))
    compound = {word for word in words if re.search(r"[a-z][A-Z]|[^_]_[^_]", word)}
    stems = {PurePosixPath(name).stem for name in named}  # Whoever imports a file spells its name.
    names = in_backticks | compound | stems
    plain = PLAIN_WORD if len(names) >= ENOUGH_NAMES else LEADING_WORD
    return {**dict.fromkeys(map(_term, words), plain), **dict.fromkeys(map(_term, names), 1.0)}


def _words(raw: bytes) -> set[bytes]:
    """Each name in the file, whole and in its pieces."""
    names = b" ".join(set(raw.translate(_TO_SPACES).split())).lower()
    return {*names.replace(b"_", b"").split(), *names.replace(b"_", b" ").split()}


def matches(project: Path, text: str, named: Sequence[str]) -> dict[str, Match]:
    """Every source file, with the terms of the text that it holds."""
    wanted = _terms(text, named)
    held, lines = {}, {}
    for name in codebase.source_files(project):
        raw = b"" if codebase.is_generated(name) else codebase.content(project, name)
        lines[name] = raw.count(b"\n") + 1
        held[name] = sorted(wanted.keys() & _words(raw + b" " + name.encode(errors="replace")))
    holders = Counter(term for terms in held.values() for term in terms)
    most_holders = max(10, COMMON * len(held))
    rarity = {term: math.log(1 + most_holders / count) for term, count in holders.items() if count <= most_holders}
    found = {}
    for name, terms in held.items():
        scale = codebase.weight(name) / math.sqrt(1 + lines[name] / ORDINARY_FILE)
        in_path = _words(name.encode(errors="replace"))
        worth = {term: max(wanted[term], IN_PATH if term in in_path else 0) for term in terms if term in rarity}
        found[name] = Match(lines[name], {term: scale * rarity[term] * worth[term] for term in worth})
    return found


def ranked(found: dict[str, Match], names: Sequence[str]) -> Iterator[str]:
    """The best first. A term counts for less each time it is met, so that one topic cannot fill the list."""
    waiting = sorted((-found[name].score, name) for name in names if found[name].terms)
    met: Counter[bytes] = Counter()
    while waiting:
        _, name = heapq.heappop(waiting)
        news = sum(worth / (1 + met[term]) for term, worth in found[name].terms.items())
        # Worth only falls, so a file that still beats the others' old worth is the best.
        if waiting and (-news, name) > waiting[0]:
            heapq.heappush(waiting, (-news, name))
        else:
            met.update(found[name].terms.keys())
            yield name
