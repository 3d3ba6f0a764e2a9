"""What a status field says: the status, and which records this one replaces or is replaced by.

Only a clause that opens with a status word speaks of the record. "Accepted. It removes the deprecated stapler" is
accepted, and "Accepted, later superseded by ADR-7" is superseded.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import unquote

from parley import markdown
from parley.formats import dates, vocabulary, word_tables

# Of several statuses in one field, such as a dated history, the furthest along holds.
PROGRESS = ("proposed", "deferred", "accepted", "partially superseded", "rejected", "deprecated", "superseded")
ENDINGS = ("partially superseded", "deprecated", "superseded")
REFERENCE, DATE = "§", "¤"  # Stand in a clause's words for another record and for a date.
NAMED_RECORD = (
    r"https?://[^\s<>()]+|[\w./-]{1,200}\.(?:md|mdx|markdown|rst|adoc)(?:#[\w-]+)?"
    r"|\b(?:[A-Z]{2,10}-)?(?i:ADR|RFC|DEC|DR|AD)s?[-_ ]?#?\d{1,6}(?:-[a-z][\w-]*)?|\b[A-Z]{1,10}-\d{1,6}|\bD\d{1,6}\b"
    r"|\b(?:\d{8}|0\d{2,5})-[a-z][\w-]*"
)
SENTENCE_END = r"[.;!?](?:\s|$)|[。；]"
CLAUSE_END = r"[,，、()（）:：|]|\s[-–—/·]+\s|[–—]|(?<=[^\W\d])/(?=[^\W\d])"
SIGNS = {"✅": "accepted", "❌": "rejected"}  # Where a sign is all that the field holds.
ARROW = r"→|⇒|➡|-+>|=>"
# These mean accepted on their own, but also open other phrases: "Complete rewrite needed", "Merged into ADR-7".
EVERYDAY_WORDS = ("final", "complete", "current", "active", "valid", "stable", "settled", "committed", "merged")
# Chinese and Japanese deny or put off after the verb.
DENIED = "され(?:ていない|ない|ず)|しない|せず|前|予定"
NOT_YET = r"\S{0,4}(?:待|見送|依頼|申請|保留|与否)|\S*前$|度"


class Standing(NamedTuple):
    status: str = ""  # One of vocabulary.STATUSES but confirmed; empty if nothing is said.
    supersedes: tuple[str, ...] = ()  # Links relative to the file, or labels such as ADR-5.
    superseded_by: tuple[str, ...] = ()
    supersedes_in_part: tuple[str, ...] = ()  # Those of `supersedes` that stay in force otherwise.


class Clause(NamedTuple):
    words: str  # Folded, and without the fillers that open it.
    references: list[str]
    is_label: bool  # Of a remark, as in "Rejected: Redis".

    @property
    def in_part(self) -> bool:
        return bool(re.search(rf"(?<![a-z]){_any('grammar', 'in part')}", self.words))


@cache
def _any(table: str, meaning: str = "") -> str:
    """A pattern for the words of a meaning, longest first. Chinese and Japanese words need no space after them."""
    words = vocabulary.words(table, meaning) if meaning else vocabulary.meanings(table)
    longest_first = sorted(words, key=len, reverse=True)
    return "(?:" + "|".join(rf"{word}(?![a-z])" if word.isascii() else word for word in longest_first) + ")"


def read(value: str) -> Standing:
    """The value may have several lines, as a Status section does."""
    said: list[str] = []
    value = SIGNS.get(value.strip(), value)
    lines = statements(value)
    history = []
    for line in lines:
        found = _statuses_in(line, opened=bool(said))
        said += found
        history += [(dates.iso(line), status) for status in found if status != "proposed"]
    links = read_links(value)
    if "unknown" in said[:1] and not set(said) & set(ENDINGS):
        return links._replace(status="unknown")
    known = [status for status in said if status != "unknown"]
    if len(history) > 1 and all(date and status in ("accepted", "deferred", "rejected") for date, status in history):
        known = [status for date, status in history if date == max(history)[0]]  # A verdict can be taken back.
    if known:
        return links._replace(status=max(known, key=PROGRESS.index))
    if links.supersedes:
        return links._replace(status="accepted")
    return links._replace(status="unknown" if lines else "")


def statements(value: str) -> list[str]:
    """Each paragraph or list item as one line, less what is struck out, unticked or commented out."""
    text = re.sub(r"(?s)<!--.*?(?:-->|$)|~~.*?~~|<(del|s)>.*?</\1>", "", value[:8000])
    text = re.sub(r"!\[[^\]\n]*\]\([^)\n]*/badge/(?i:status)-([^-)]+)[^)\n]*\)", lambda badge: unquote(badge[1]), text)
    text = re.sub(r"(?<![a-z\d]):[a-z_]{3,30}:|</?(?:span|b|strong|em|font|p|mark)\b[^<>]*>", " ", text)
    found: list[str] = []
    wrapped = listing = False
    for written in re.split(r"\n|<br ?/?>", text):
        line = written.strip().lstrip("> ")
        bullet = markdown.BULLET.match(line)
        line = re.sub(r"^\[[xX]\] ", "", bullet[2]) if bullet else line
        if not re.search(r"\w", line) or re.match(r"\[ \]|\[!|#(?!\d)|\[[^\]]+\]: ", line):
            wrapped = False
        elif listing and bullet:
            found[-1] += f", {line}"
        elif wrapped and not bullet and not _starts_afresh(found[-1], line):
            found[-1] += f" {line}"
        else:
            found.append(line)
            wrapped = True
            listing = vocabulary.field(line) in ("supersedes", "superseded by")
    return found


def _starts_afresh(before: str, line: str) -> bool:
    """Whether a line is a statement of its own, though no blank line comes before it."""
    if vocabulary.fold(before) in vocabulary.meanings("status") and not re.match(r"(?i)by\b|\[", line):
        return True
    if line.startswith("|"):
        return True
    opening = line.lstrip("*_")
    return not opening[:1].islower() and (bool(markdown.FIELD.match(line)) or opens_with_status(line))


def mentions_supersession(text: str) -> bool:
    """A quick test that spares most text the reading of its clauses."""
    return bool(_stems().search(text[:8000].casefold()))


@cache
def _stems() -> re.Pattern[str]:
    meanings = (("status", "superseded"), ("status", "deprecated"), ("field", "supersedes"))
    stems = {word[:5] for table, meaning in meanings for word in vocabulary.words(table, meaning)}
    return re.compile("|".join(sorted(stems)))


def opens_with_status(line: str) -> bool:
    clause = next((clause for sentence in _sentences(line) for clause in sentence), None)
    return clause is not None and bool(_status_of(clause)[0] or _direction(clause)[0])


def is_only_status(words: str) -> bool:
    """Whether the words give a status, perhaps with its date or successor, and say nothing else."""
    clause = next((clause for sentence in _sentences(words) for clause in sentence), None)
    status, rest = _status_of(clause) if clause else ("", "")
    return bool(status) and _stands_alone(rest)


def _stands_alone(rest: str) -> bool:
    return bool(re.fullmatch(rf"(?:(?:{_any('grammar', 'when')}|{DATE}|\d|済み?) ?)*", rest))


def _sentences(line: str) -> Iterator[list[Clause]]:
    references: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        # A #fragment picks a decision out of a shared file.
        targets = markdown.links(found[0].replace(".md#", ".md%23").replace("(#", "(%23"))
        if found[1] and vocabulary.fold(found[1]) in vocabulary.meanings("status"):
            return found[1]
        references.append(targets[0] if targets else found[0].rstrip(".,"))
        return f" {REFERENCE} "

    line = re.sub(f"[{REFERENCE}{DATE}]", " section ", line[:2000])
    line = re.sub(f"{markdown.LINK.pattern}|(?a:(?<![\\w./-])(?:{NAMED_RECORD}))", set_aside, line)
    line = re.sub(ARROW, ", ", dates.masked(line, f" {DATE} "))
    remaining = iter(references)
    for sentence in re.split(SENTENCE_END, line):
        clauses: list[Clause] = []
        texts = re.split(f"({CLAUSE_END})", sentence)
        for text, mark, following in zip_longest(texts[::2], texts[1::2], texts[2::2], fillvalue=""):
            pieces = re.split(f"([{REFERENCE}{DATE}])", text)
            folded = (piece if piece in (REFERENCE, DATE) else vocabulary.fold(piece) for piece in pieces)
            words = re.sub(rf"^(?:(?:{_any('grammar', 'filler')}|{DATE}) ?)+", "", " ".join(filter(None, folded)))
            # In "the chart (v2) is replaced by ADR-7" the verb has a subject of its own.
            if clauses and words and re.match(r"\s*(?:is|was|has)\b", text):
                words = f"remark {words}"
            if words:
                named = [next(remaining, "") for _ in range(text.count(REFERENCE))]
                is_label = mark in (":", "：") and bool(re.match(r"[\s*_]*[^\W\d_]", following))
                clauses.append(Clause(words, named, is_label))
        yield clauses


def _direction(clause: Clause) -> tuple[str, str]:
    """Whether the clause opens with "superseded by" or "supersedes", and the words that name the other record."""
    words = re.sub(rf"^{_any('grammar', 'in part')} ?", "", clause.words)
    for direction, pattern in word_tables.VERB_LAST.items():
        if re.match(pattern, words):
            return direction, words
    ended = f"(?:{_any('status', 'superseded')}|{_any('status', 'deprecated')})"
    aside = rf"(?: (?:{_any('grammar', 'in part')}|{_any('grammar', 'when')}|{DATE}|entirely|fully))*"
    if found := re.match(rf"{_any('field', 'superseded by')}|{ended}{aside} {_any('grammar', 'by')}", words):
        return "superseded by", words[found.end() :].strip()
    if found := re.match(_any("field", "supersedes"), words):
        rest = words[found.end() :].strip()
        # "Ersetzt" and "取代" are statuses when nothing follows them.
        if rest.strip(f"{DATE} ") or found[0] not in vocabulary.meanings("status"):
            return "supersedes", rest
    return "", ""


def _status_of(clause: Clause) -> tuple[str, str]:
    """The status that opens a clause, and the rest of its words."""
    direction, _ = _direction(clause)
    if direction == "supersedes":
        return "", ""
    found = re.match(rf"(?:{_any('grammar', 'in part')} ?)??({_any('status')})", clause.words)
    status = vocabulary.meanings("status")[found[1]][0] if found else ""
    if direction and status != "deprecated":
        return "partially superseded" if clause.in_part else "superseded", ""
    if not found:
        return "", ""
    rest = clause.words[found.end() :].strip()
    if re.match(DENIED, rest):
        return "", ""
    if status == "accepted" and rest in vocabulary.words("status", "proposed"):
        return "proposed", ""  # As in "Final draft".
    if status == "accepted" and rest and _says_something_else(found[1], rest):
        return "", ""
    if status in ("superseded", "deprecated") and clause.in_part:
        return "partially superseded", rest
    return status, "" if direction else rest


def _says_something_else(word: str, rest: str) -> bool:
    """Whether the words after one that means accepted make another phrase of it."""
    if word not in EVERYDAY_WORDS:
        return bool(re.match(NOT_YET, rest))
    joining = "|".join(_any("grammar", meaning) for meaning in ("filler", "by", "when"))
    return not re.match(rf"{joining}|(?:for|from|after|as|via|per|to main)\b|{DATE}|v?\d", rest)


def _statuses_in(line: str, opened: bool) -> list[str]:
    """The statuses that a line gives. Once the field has one, another counts only if it stands alone."""
    line = re.split(r"(?i)(?<=[;(,]) ?(?:was:|formerly|previously|originally)", line)[0]
    line = re.sub(r"(?<=\S) \((?:[^()|]+\|){2,}[^()|]+\)", "", line)  # A template's choices, left beside the value.
    if picked := re.search(r"\| \*\*([^*|]+)\*\*|\*\*([^*|]+)\*\* \|", line):  # From a template's choices.
        line = picked[1] or picked[2] if is_only_status(picked[1] or picked[2]) else line
    clauses = [clause for sentence in _sentences(line) for clause in sentence]
    found: list[str] = []
    for at, clause in enumerate(clauses):
        status, rest = _status_of(clause)
        if at == 0 and not opened:
            is_remark = len(clause.words.split()) > 3 or bool(clause.references) or markdown.FIELD.match(line)
            is_doubted = status == "accepted" and _is_doubted(line, clauses)
            found += [status] if (status or is_remark) and not is_doubted else ["unknown"]
        elif _belongs_to_a_remark(clauses, at, status, follows_a_status=bool(found or opened)):
            continue
        elif _stands_alone(rest) and (found or opened or status in ENDINGS or at == 1):
            is_empty_field = clause is clauses[-1] and _direction(clause) == ("superseded by", "") and at == 0
            denied = at + 1 < len(clauses) and clauses[at + 1].words in ("none", "n", "no", "nothing")
            found += [] if is_empty_field or denied else [status]
    found = list(filter(None, found))
    if re.search(ARROW, line):
        return found[-1:]
    is_menu = len(set(found)) > 2 and not re.search(r"\d{4}", line)  # A template's choices, with none picked.
    return ["unknown"] if is_menu or (len(set(found)) > 1 and re.search(r"\w \| \w.* \| ", line)) else found


def _is_doubted(line: str, clauses: list[Clause]) -> bool:
    """As "Accepted?" and "Approved: no" are."""
    is_answered_no = clauses[0].is_label and len(clauses) > 1 and clauses[1].words in ("no", "not yet", "false", "tbd")
    return is_answered_no or bool(re.match(r"[\W_]*\w+[*_ (]*[?？]", line))


def _belongs_to_a_remark(clauses: list[Clause], at: int, status: str, follows_a_status: bool) -> bool:
    """As the label of "Rejected: Redis" and the value of "prototype: done" do. An update or a successor does not."""
    if clauses[at].is_label and (at > 0 or status not in ENDINGS):
        return True
    if at == 0 or not follows_a_status or not clauses[at - 1].is_label or clauses[at].references:
        return False
    if re.search(rf"{DATE}|\d{{4}}|{_any('grammar', 'update')}", clauses[at - 1].words):
        return False
    return at > 1 or status not in ENDINGS


def read_links(text: str) -> Standing:
    """The records named by the clauses that open with "supersedes" or "superseded by"."""
    if not mentions_supersession(text):
        return Standing()
    named: dict[str, list[str]] = {"supersedes": [], "superseded by": [], "in part": []}
    for sentence in (sentence for line in statements(text) for sentence in _sentences(line)):
        direction, partly, count = "", False, 0
        for clause in sentence:
            opened, rest = _direction(clause)
            if opened:
                direction, partly, count = opened, clause.in_part or _names_a_part(rest), 0
            elif _status_of(clause)[0] in ENDINGS and not count and not clause.is_label:
                direction, rest = "superseded by", ""  # As in "Superseded (see ADR-7)".
                continue
            else:
                rest = clause.words if count else re.sub(rf"^{_any('grammar', 'by')} ?", "", clause.words)
            numbers = re.match(r"\d{1,6}(?: (?:and|und|et|y|e) \d{1,6})*(?= |$)", rest)
            is_year = numbers and not opened and re.match(r"(?:19|20)\d\d\b", rest)
            if numbers and not is_year and (numbers[0] == rest or rest.startswith("0")):
                found = re.findall(r"\d+", numbers[0])
            else:
                found = _leading(clause, rest) if opened or rest.startswith(REFERENCE) else []
            if direction:
                named[direction] += found
                count += len(found)
            if direction == "supersedes" and (partly or (not found and clause.in_part)):
                named["in part"] += named[direction][len(named[direction]) - count :]
    supersedes, superseded_by, in_part = (tuple(dict.fromkeys(each)) for each in named.values())
    return Standing("", supersedes, superseded_by, in_part)


def _names_a_part(rest: str) -> bool:
    """As "the retry limit of ADR-3" does, and "the decision in ADR-3" does not."""
    found = re.match(rf"(.+) (?:of|in|from) {REFERENCE}|{REFERENCE} (?:s|for|on|only|regarding) [^{DATE}]", rest)
    return bool(found) and not re.fullmatch(r"the (?:\w+ )?decisions?(?: made)?|all", (found and found[1]) or "")


def _leading(clause: Clause, rest: str) -> list[str]:
    """The clause's references up to the first that belongs to a further remark, such as "which amends ADR-2"."""
    remark = re.search(rf"{REFERENCE}.*? (?:which|that|see|because|but|is|was|and (?!{REFERENCE})\w+s) ", rest)
    return clause.references[: remark[0].count(REFERENCE)] if remark else clause.references
