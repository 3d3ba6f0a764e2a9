"""The common subjects of decisions, and the words that say little about any."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

# Talk with an agent, and the chores of any project.
CHATTER = """
    able above actually add ahead almost already always amend another anyone anything around ask away back bad
    basically behavior behaviour below big bit both branch break broke broken bug bump care carefully change clean
    clear comment commit compile complain completely confusing continue correct currently day diff different doing
    done down each easy else empty end enough etc even every everything everywhere exist explain extract fail failure
    few find fine first five fix found four full generic give go going got great guess hand happen hard hello help
    here hey hi him his hmm hook hour issue keep kind know last later latest least leave left less lgtm like line lint
    linter little long look lot made many maybe md mean meant merge mess might mind month most move much must never
    newest next nice nobody nope nothing off ok okay old oldest once one only open other out own part people per
    possible pr probably problem proper properly push put py quick quickly rather rb ready rebase redo refactor rerun
    revert review right rs run said same say second see seem set several ship short show side simple simplify since
    six small someone sorry sort split squash start stick stop stuff such sure take ten thank thing three through tidy
    today todo tomorrow too took try turn twice two txt typo under undo until unused up update usage using very wait
    warning week well wherever while whole without worked write wrong year yep yes yesterday yet
"""
# A request with one of these is most likely upkeep, which few decisions bear on.
UPKEEP = """
    changelog checkstyle commit docstring fmt indentation lint linter misaligned misspelled readme rebase simplify
    spelling squash stash tidy typo unused whitespace
"""
# These name a part of nearly any program, so one of them alone is no sign.
COMMON = """
    account action app application apply argument base button call check class client code command condition constant
    content control copy current custom customer dashboard data default define definition delete directory doc docs
    document documentation drop dynamic entry example exit field file flow folder footer function generate git github
    group handler header helper import index instance item key language layer level library limit link list load local
    location loop main manage markdown match member menu message method minimum mode model module name non number
    object order output package page parameter parse path pattern process product public read readme record release
    remove rename repo report repository request require response result return rule save screen script send server
    service shell size source spot state static status step store string structure table tag task team test text time
    title tool type unit user util value variable version view zero
"""


@cache
def stem(word: str) -> str:
    """Rough, but the same for a table's word and a request's."""
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if (len(word) > 3 and word.endswith("s") and not word.endswith("ss")) or word == "ids":
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        word = word[:-1]
    return word


@cache
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


def is_chatter(word: str) -> bool:
    return stem(word) in _stems(CHATTER)


def is_upkeep(word: str) -> bool:
    return stem(word) in _stems(UPKEEP)


def is_common(word: str) -> bool:
    return stem(word) in _stems(COMMON)


@cache
def _table() -> dict[str, dict[str, bool]]:
    """For each stem, its subjects, and whether it names them."""
    table: dict[str, dict[str, bool]] = {}
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            subject, _, rest = line.partition(":")
            naming, _, hinting = rest.partition("|")
            for names_it, words in ((True, naming), (False, hinting)):
                for word in words.split():
                    table.setdefault(stem(word), {})[subject] = names_it
    return table


def of(word: str) -> dict[str, bool]:
    """The subjects that a word points to, and whether it names them or only hints."""
    return _table().get(stem(word), {})


def named_in(words: Iterable[str]) -> set[str]:
    return {subject for word in words for subject, names_it in of(word).items() if names_it}


def with_parts(text: str) -> str:
    """NotFoundException also speaks of an exception."""
    joined = re.findall(r"\b[A-Za-z]*[a-z][A-Z][a-z][A-Za-z]*", text)
    return " ".join([text, *(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", word) for word in joined)])
