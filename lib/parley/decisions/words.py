"""Text as search terms. SQLite stems English; Chinese has no spaces, so it is cut into pairs of characters."""

from __future__ import annotations

import re
import unicodedata

MOST_TERMS = 24
UNSPACED = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
SPELLED_OUT = {"c++": "cpp", "c#": "csharp", "f#": "fsharp"}

# Words that nearly every question about a decision holds, so they cannot tell two decisions apart.
FILLER = frozenset(
    """a about after all also an and any are as at be been before between but by can choice choose chose chosen could
    decide decided decision decisions did discuss discussion do does don for from get had has have how i if in instead
    into is it its let me more my need no not of on or our over pick picked s should so some t than that the their them
    then there these they this to us use used uses using versus vs want was we were what when where whether which who
    why will with would you your
    again am anything aren because being came come couldn d didn doesn ever hadn hasn haven isn just ll m ours please
    rather re really reason reasons remind shouldn something still tell those ve wasn went weren won wouldn""".split()  # noqa: SIM905
)
FILLER_PHRASES = r"(?i)\b(we|you|to|not) go (with|for)\b"  # On its own, Go is a language.
# Each counts only in a question that has two of its words, since MIT, OS and DES are also names.
OTHER_FILLER = (
    "aber als am auf aus bei das dass dem den der des die ein eine einem einen einer entscheidung entschieden es für "
    "haben hat im ist mit nach nicht nutzen oder sind soll sollen statt und uns verwenden von warum welche wie wieso "
    "wir wird wurde zu zum zur",
    "au aux avec avons ce cette choisi comment dans de des du décidé décision en est et il la le les lieu ne nous ou "
    "par pas plutôt pour pourquoi qu que quel quelle qui sur un une utiliser utilisons",
    "al como con cuál cómo de decidimos decisión del el elegimos en es esta este la las lo los lugar para por porque "
    "que qué se sea sin sobre su un una usamos usar vez y",
    "ao com como da das de decidimos decisão dos e em escolhemos foi na nas nos não o os ou para pela pelo por porque "
    "qual que se sem sobre um uma usamos usar vez é",
)
JAPANESE_FILLER = (
    "なぜ|どうして|について|ですか|ますか|でしょうか|のか|こと|したい|ました|する|した|ではなく|という|ため"
    "|(?<![ぁ-ん])[のをにはがでとへも](?![ぁ-ん])"
)
CHINESE_FILLER = (
    "为什么|是不是|要不要|怎么样|我们|什么|怎么|如何|是否|应该|选择|决定|决策|讨论|使用|采用|还是|[的了吗呢和是]"
)
# In a topic these describe the work rather than its subject.
VAGUE = frozenset(
    """add adding approach best better build building change create design feature good handle idea implement improve
    make move new now option options plan project review rethink revisit strategy support switch system think way work
    方案 设计 实现 支持 功能 系统 问题 优化 策略""".split()  # noqa: SIM905
)


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower()
    return re.sub(r"\b(c\+\+|[cf]#)", lambda found: f"{SPELLED_OUT[found[0]]} ", text)


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(1, len(run) - 1))]


def _characters_and_pairs(run: re.Match[str]) -> str:
    return " ".join(["", *run[0], *_pairs(run[0]), ""])


def _pairs_only(run: re.Match[str]) -> str:
    return " ".join(["", *_pairs(run[0]), ""])


def indexed(text: str) -> str:
    """A record's text as the index takes it. Single characters go in too, for one-character searches."""
    text = _folded(text)
    return text if text.isascii() else re.sub(UNSPACED, _characters_and_pairs, text)


def split(text: str) -> list[str]:
    """Each word once, in order."""
    text = _folded(text)
    if not text.isascii():  # The pattern is slow to compile.
        text = re.sub(UNSPACED, _pairs_only, text)
    return list(dict.fromkeys(re.findall(r"[^\W_]+", text)))


def terms(query: str) -> list[str]:
    """The words that tell decisions apart; all of them if none does."""
    return (_without_filler(query) or split(query))[:MOST_TERMS]


def subjects(topic: str) -> list[str]:
    """The words that say what a topic is about."""
    return [word for word in _without_filler(topic) if _can_be_a_subject(word)][:MOST_TERMS]


def _can_be_a_subject(word: str) -> bool:
    return len(word) > 1 and not word.isdigit() and word not in VAGUE


def _without_filler(text: str) -> list[str]:
    text = re.sub(FILLER_PHRASES, " ", text)
    if not text.isascii():
        text = re.sub(f"{CHINESE_FILLER}|{JAPANESE_FILLER}", " ", text)
    found = [word for word in split(text) if word not in FILLER]
    by_language = (set(listed.split()).intersection(found) for listed in OTHER_FILLER)
    foreign = {word for held in by_language if len(held) > 1 for word in held}
    return [word for word in found if word not in foreign]
