"""What becomes of each finding: a checker's verdict, the conductor's disposition and the user's waiver."""

from __future__ import annotations

import re
from copy import deepcopy
from typing import NamedTuple

from parley import Refusal, markdown
from parley.council import findings
from parley.council.answers import Malformed
from parley.council.state import Finding, Session
from parley.formats import prd

ID = r"\bF-?(\d{1,5})\b"
IDS = re.compile(rf"{ID}(?:\s*(?:[-–]|\.\.|to|through)\s*F-?(\d{{1,5}})\b|[-–](\d{{1,5}})\b)?", re.IGNORECASE)
VERBS = {
    **dict.fromkeys(("mend", "mended"), "mend"),
    **dict.fromkeys(("accept", "accepted"), "accept"),
    **dict.fromkeys(("refute", "refuted"), "refute"),
}
TWIN = r"=|\b(?:twins?|same|merged?|duplicates?)\b"
ASIDE = r"\([^()]*\)"
TOKEN = re.compile(
    rf"(?i)(?P<ids>{IDS.pattern})|(?P<verb>(?:{'|'.join(VERBS)})\b)|{TWIN}"
    rf"|(?:and|of|as|with|into)\b|{ASIDE}|[\W_]"
)
SUBJECT = rf"(?i)[\W_]*(?:\d+[.)]\W+)?(?:finding )?{ID}"
RULING = r"(stands|holds|confirmed|upheld|(?:not|partly|partially) refuted|refuted(?: \(?in part\b\)?)?|unsure)(?!\w)"
VERDICT = re.compile(rf"{SUBJECT}(?:\s*{ASIDE})?(?:\W+verdict)?\W+{RULING}")
VERDICT_BELOW = re.compile(rf"(?im)^(?:\W*|.*: |the )verdict(?: is)?\W+{RULING}")
MOST_NAMED = 40  # Ids in one refusal.


class Line(NamedTuple):
    ids: list[str]
    named: list[str]  # Those that are spelled out, and not merely inside a range.
    disposition: str
    twins: list[list[str]]
    reason: str


def ids_in(text: str) -> list[str]:
    """Each id, with ranges such as F3-F9 spelled out."""
    found: list[str] = []
    for first, last, bare_last in IDS.findall(text):
        low, high = sorted((int(first), int(last or bare_last or first)))
        found += [f"F{number}" for number in range(low, high + 1)]
    return found


def _twins(text: str, has_verb: bool) -> list[list[str]]:
    """The sets of twins in a list of ids. "F1 = F4, F2 = F5" holds two, and "mend F1, F2 = F5" leaves F1 alone."""
    found: list[list[str]] = []
    for statement in re.split(r";|\. ", re.sub(ASIDE, "", text)):
        joined = [part for part in re.split(r",|\band\b", statement) if re.search(TWIN, part, re.IGNORECASE)]
        is_one_set = len(joined) == 1 and not (has_verb and "=" in statement)
        found += map(ids_in, [statement] if is_one_set else joined)
    return found


def _clauses(text: str) -> list[Line]:
    """Ids and a verb in any order, then perhaps another such clause, or a reason, which may name other ids."""
    ids: list[str] = []
    named: list[str] = []
    disposition, position = "", 0
    ids_come_first = False
    while token := TOKEN.match(text, position):
        is_complete = bool(ids and disposition)
        if is_complete and (token["verb"] or token[0][0] in ":：|(.;—–-" or (ids_come_first and token["ids"])):
            break
        if token["ids"]:
            found = ids_in(token["ids"])
            ids += found
            named += found if len(found) == 1 else []
        elif token["verb"]:
            disposition = VERBS[token["verb"].lower()]
            ids_come_first = bool(ids)
        position = token.end()
    rest = text[position:].strip(" |:：.;—–-")
    further = _clauses(rest) if token and token[0][0] not in ":：|(—–-" else []
    further = [each for each in further if each.ids and each.disposition]
    reason = "" if further else markdown.one_line(rest)
    return [Line(ids, named, disposition, _twins(text[:position], bool(disposition)), reason), *further]


def _lines(section: str) -> list[Line]:
    texts: list[str] = []
    for _, line in markdown.prose(section):
        is_wrapped = line[:1].isspace() and not markdown.BULLET.match(line)
        if is_wrapped and texts:
            texts[-1] += line
        else:
            texts.append(markdown.BULLET.sub(r"\2", line, count=1))
    return [line for text in texts for line in _clauses(text) if line.ids]


def _some(ids: list[str]) -> str:
    more = f" and {len(ids) - MOST_NAMED} more" if len(ids) > MOST_NAMED else ""
    return ", ".join(ids[:MOST_NAMED]) + more


def _merge(by_id: dict[str, Finding], ids: list[str]) -> None:
    """The first one named leads."""
    leads = [by_id[each].twin_of or each for each in ids]
    for finding in by_id.values():
        if (finding.twin_of or finding.id) in leads:
            finding.twin_of = "" if finding.id == leads[0] else leads[0]


def _dispose(merged: findings.Merged, lines: list[Line]) -> None:
    """A line that names the finding wins over a range, and only such a line overrules a refutation."""
    ids = set(merged.ids)
    naming = [line for line in lines if ids.intersection(line.named)]
    covering = naming or [line for line in lines if ids.intersection(line.ids)]
    if len({line.disposition == "refute" for line in naming}) > 1:
        raise Malformed(f"{' = '.join(merged.ids)} is both refuted and kept", "give it one disposition")
    if not covering:
        return  # In a revised document, it keeps the disposition that it had.
    lead = merged.lead
    lead.disposition, lead.reason = covering[-1].disposition, covering[-1].reason
    if merged.refutation and not naming:
        lead.disposition, lead.reason = "refute", ""


def take(session: Session, text: str) -> None:
    """Apply a document's `## Dispositions`. If it drops a finding, nothing changes."""
    section = markdown.section(text, "Dispositions")
    lines = _lines(section.body) if section and session.findings else []
    changed = deepcopy(session)
    by_id = {each.id: each for each in changed.findings if each.step != "audit"}
    known = {each.id for each in session.findings}
    if unknown := [each for line in lines for each in line.ids if each not in known]:
        raise Malformed(f"there is no finding {_some(unknown)}", f"the last is {session.findings[-1].id}")
    for ids in (ids for line in lines for ids in line.twins):
        if len(twins := [each for each in ids if each in by_id]) > 1:
            _merge(by_id, twins)
    groups = findings.on_the_idea(changed)
    for merged in groups:
        _dispose(merged, [line for line in lines if line.disposition])
    if dropped := [each.lead.id for each in groups if not each.lead.disposition]:
        remedy = "under `## Dispositions`, write `- mend: F1-F4`, `- accept F5: why` or `- refute F6: why`"
        raise Malformed(f"there is no disposition for {_some(dropped)}", remedy)
    refuted = [each for each in groups if each.is_refuted]
    if bare := [each.lead.id for each in refuted if not (each.lead.reason or each.refutation)]:
        raise Malformed(f"{_some(bare)} is refuted without a reason", "say after a colon what makes it harmless")
    session.findings = changed.findings


def verdicts(answer: str) -> dict[str, tuple[str, str]]:
    """For each id, "stands" or "refuted" with the checker's reason. Doubt refutes nothing."""
    lines = answer.split("\n")
    openings = [(index, found) for index, line in markdown.prose(answer) if (found := VERDICT.match(line))]
    sections = markdown.sections(answer)
    stops = [index for index, _ in openings] + [each.start for each in sections if each.level <= 2]
    given = []
    for part in sections:  # These come first, since a list may only repeat them.
        text = f"{part.title}\n{part.body}"
        if opening := VERDICT.match(part.title):
            given.append((opening[1], opening[2], text[opening.end() :]))
        elif (subject := re.match(SUBJECT, part.title)) and (below := VERDICT_BELOW.search(text)):
            given.append((subject[1], below[1], f"{text[len(part.title) : below.start()]}{text[below.end() :]}"))
    for index, opening in openings:
        end = min((stop for stop in stops if stop > index), default=len(lines))
        given.append((opening[1], opening[2], "\n".join([lines[index][opening.end() :], *lines[index + 1 : end]])))
    result: dict[str, tuple[str, str]] = {}
    for number, word, reason in given:
        name = f"F{int(number)}"
        verdict = word.lower() if word.lower() in ("refuted", "unsure") else "stands"
        if name not in result or result[name] == (verdict, ""):
            result[name] = verdict, reason.lstrip(" \n*|:：.,—–-").rstrip(" \n|")
    return result


def check_verdicts(answer: str, asked: list[str]) -> None:
    given = {name: verdict for name, verdict in verdicts(answer).items() if name in asked}
    if not given:
        raise Malformed("the answer has no verdict", f"write `### {asked[0]}: stands` or `refuted` for each finding")
    if bare := [name for name, (verdict, reason) in given.items() if verdict == "refuted" and not reason]:
        raise Malformed(f"{_some(bare)} is refuted without a reason", "show what makes it harmless")


def take_verdicts(session: Session, member: str, answer: str) -> None:
    given = verdicts(answer)
    for finding in session.findings:
        if finding.id in given and finding.id in session.checks[member]:
            finding.verdict, finding.verdict_reason = given[finding.id]
            finding.checked_by = member


def waive(session: Session, names: str, words: str) -> list[str]:
    """Record that the user lets these findings go without a story."""
    ids, by_id = ids_in(names), {each.id: each for each in session.findings}
    if not ids or not set(ids).issubset(by_id):
        raise Refusal(f"{names!r} names no finding of {session.id}", "give ids from its findings.md, such as F3,F7")
    if not words:
        raise Refusal("--waive needs --note with the user's own words", "only the user can waive a finding")
    for name in ids:
        by_id[name].waived = words
    return ids


def check_blockers(session: Session, plan: prd.Prd) -> None:
    criteria = [criterion.text for story in plan.stories for criterion in story.criteria]
    reached = set(ids_in("\n".join(criteria)))
    blockers = [each for each in findings.on_the_idea(session) if each.is_blocker]
    if left := [each.lead.id for each in blockers if reached.isdisjoint(each.ids)]:
        waiver = f"`parley council-submit {session.id} --waive {left[0]} --note 'their words'`"
        remedy = f"end a criterion that tests each with its id, as in ({left[0]}). If the user waives one, run {waiver}"
        raise Malformed(f"no story's criteria name the blocker {_some(left)}", remedy)
