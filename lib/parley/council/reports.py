"""Findings and coverage as Markdown. The words are the members' own; code only orders them."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from parley import markdown
from parley.council import answers, findings, reported, steps, views
from parley.council.findings import Merged
from parley.council.state import SEVERITIES, Finding, Session
from parley.council.views import headed, joined, listed
from parley.markdown import inline

SHOWN = 20  # Findings that a chat shows with their places and fixes.
DIGEST_LENGTH = 400  # Characters of a finding's text.
SENTENCE_END = re.compile(r"(?<!\b[a-z]\.[a-z])[.!?](?= )|[。！？]")  # But not after "e.g."


class Coverage(NamedTuple):
    member: str
    part: str
    files: int
    not_read: str


def _names(session: Session, members: list[str]) -> str:
    return ", ".join(inline(session.name(member)) for member in members)


def tally(groups: list[Merged], label: str = "Findings") -> str:
    counts = Counter(each.severity for each in groups if not each.is_refuted)
    standing = ", ".join(f"{counts[severity]} {severity}" for severity in SEVERITIES if counts[severity])
    refuted = sum(each.is_refuted for each in groups)
    return f"{label}: {standing or 'none'}." + (f" Refuted: {refuted}." if refuted else "")


def _title(merged: Merged) -> str:
    """With a mark if nobody means to mend it."""
    lead = merged.lead
    mark = " (waived by the user)" if merged.waived else " (accepted)" if lead.disposition == "accept" else ""
    return f"{lead.title}{mark}"


def table(session: Session, groups: list[Merged]) -> str:
    rows = [
        (
            each.severity,
            ", ".join(each.places[:2]),
            f"{each.lead.id}: {_title(each)}",
            markdown.one_line(each.lead.fix, 120),
            _names(session, each.members),
        )
        for each in groups
    ]
    return views.table(("Severity", "Place", "Finding", "Fix", "From"), rows)


def serious(session: Session, groups: list[Merged], label: str, whole: str) -> str:
    """What the user is shown: the counts, every serious finding, and the serious ones that were refuted."""
    standing = [each for each in groups if not each.is_refuted]
    grave = [each for each in standing if each.severity in findings.SERIOUS]
    shown = grave or standing[:SHOWN]
    refuted = [
        f"{each.lead.id} was refuted: {each.lead.title}. {markdown.one_line(_why_refuted(each), 200)}"
        for each in groups
        if each.is_refuted and each.severity in findings.SERIOUS
    ]
    titles_only = [f"{each.lead.id} ({each.severity}): {_title(each)}" for each in shown[SHOWN:]]
    pointer = f"All are in `{whole}`." if groups else ""
    return joined(tally(groups, label), table(session, shown[:SHOWN]), listed([*titles_only, *refuted]), pointer)


def _why_refuted(merged: Merged) -> str:
    return merged.lead.reason or merged.refutation


def _words(session: Session, finding: Finding) -> str:
    check = ""
    if finding.verdict:
        checker = inline(session.name(finding.checked_by))
        check = joined(f"{checker}'s verdict on trying to refute it: {finding.verdict}.", _reason(finding))
    return joined(markdown.nested(finding.text, 4), check)


def _reason(finding: Finding) -> str:
    return views.quoted(finding.verdict_reason) if finding.verdict_reason else ""


def _heading(level: int, finding: Finding, severity: str) -> str:
    return f"{'#' * level} {finding.id} ({severity}): {finding.title}"


def _in_full(session: Session, merged: Merged) -> str:
    lead = merged.lead
    facts = [f"From: {_names(session, merged.members)}"]
    if lead.disposition:
        facts.append(f"Disposition: {lead.disposition}" + (f" ({lead.reason})" if lead.reason else ""))
    if merged.waived:
        facts.append(f"Waived by the user: {inline(merged.waived)}")
    if not merged.places:
        facts.append("It cites no `path:line`, so nothing in it was checked")
    parts = [_heading(3, lead, merged.severity), listed(facts), _words(session, lead)]
    for twin in merged.twins:
        parts += [_heading(4, twin, twin.severity), f"A twin, from {_names(session, [twin.member])}."]
        if twin.text != lead.text or twin.verdict:
            parts.append(_words(session, twin))
    return joined(*parts)


def in_full(session: Session, groups: list[Merged], label: str, with_table: bool = False) -> str:
    """Every finding in rank order, and the refuted ones apart."""
    standing = [each for each in groups if not each.is_refuted]
    refuted = [each for each in groups if each.is_refuted]
    index = table(session, standing) if with_table else ""
    return joined(
        headed(label, joined(tally(groups, label), index, *(_in_full(session, each) for each in standing))),
        headed(f"Refuted {label}", joined(*(_in_full(session, each) for each in refuted))),
    )


def _abridged(text: str, pointer: str) -> str:
    """As many whole sentences as fit, and where the rest is."""
    text = markdown.one_line(text)
    if len(text) <= DIGEST_LENGTH + len(pointer):
        return text
    ends = [found.end() for found in SENTENCE_END.finditer(text) if found.end() <= DIGEST_LENGTH]
    keeps_enough = ends and ends[-1] >= DIGEST_LENGTH // 3
    return f"{text[: ends[-1]] if keeps_enough else markdown.one_line(text, DIGEST_LENGTH)} {pointer}"


def digest(session: Session, whole: str) -> str:
    """A line for each finding. They are in the order of their places, which brings twins together."""

    def first_place(merged: Merged) -> list[tuple[str, int, int]]:
        return findings.cited_lines(merged.lead)[:1]

    lines = []
    for merged in sorted(findings.on_the_idea(session), key=first_place):
        lead = merged.lead
        line = f"{' = '.join(merged.ids)} ({merged.severity}; {', '.join(merged.places[:4])}) **{lead.title}**"
        pointer = f"(More under {lead.id} in {whole}.)"
        line += f" {_abridged(findings.account(lead), pointer)}"
        if merged.refutation:
            line += f" **Refuted by a second member:** {_abridged(merged.refutation, pointer)}"
        elif lead.verdict == "stands":
            line += " **A second member upheld it.**"
        if merged.waived:
            line += " **The user waived it.**"
        lines.append(line)
    return listed(lines)


def blockers(session: Session) -> str:
    groups = [each for each in findings.on_the_idea(session) if each.is_blocker]
    return listed(f"{' = '.join(each.ids)}: {each.lead.title}" for each in groups)


def waivers(session: Session) -> str:
    groups = [each for each in findings.on_the_idea(session) if each.waived]
    return listed(f"{each.lead.id}, {each.lead.title}: {inline(each.waived)}" for each in groups)


def to_check(session: Session, member: str) -> str:
    """The findings that this member tries to refute, unsigned."""
    asked = [each for each in session.findings if each.id in session.checks[member]]
    return joined(*(joined(_heading(3, each, each.severity), markdown.nested(each.text, 3)) for each in asked))


def coverage(session: Session, *rounds: str) -> list[Coverage]:
    found = []
    for step in rounds:
        for call in steps.calls(session, step):
            answer = session.answers.get(call.id)
            part = session.zones[int(call.subject) - 1] if step == "audit" else session.parts.get(call.member)
            if answer and not answer.sealed and (part or step == "inspect"):
                unread = "Everything: the member was absent" if answer.absent else answers.body(answer.text, "Not read")
                name, size = (part.name, part.size) if part else ("The target alone", 0)
                found.append(Coverage(session.name(call.member), name, size, unread or "Not stated"))
    return found


def coverage_table(session: Session, *rounds: str) -> str:
    rows = [(inline(each.part), each.files, inline(each.member), each.not_read) for each in coverage(session, *rounds)]
    return views.table(("Zone" if "audit" in rounds else "Part", "Files", "Member", "Not read"), rows)


def method_output(session: Session, *rounds: str) -> str:
    """The tables that members' skills asked for."""
    parts = []
    for step in rounds:
        for answer in session.heard(step).values():
            output = answers.body(answer.text, "Method Output")
            if not reported.is_none(output):
                parts.append(headed(inline(session.name(answer.member)), output, 3))
    return joined(*parts)
