"""A council on the decision page: the votes before and after, the positions side by side, dissent and findings."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from html import escape

from parley import markdown
from parley.council.summary import Finding, Member, Outcome, Summary
from parley.decisions import prose

Render = Callable[[str], str]

FIRST_SECTIONS = ("Position", "Core Recommendation")
FINAL_SECTIONS = ("Position", "Revised Recommendation", "Final Recommendation", "Final Position")
DISPOSITIONS = {"mend": "to mend", "accept": "risk accepted", "refute": "refuted"}


def render(council: Summary, anchor: str, heading: str, as_html: Render) -> str:
    """`heading` is what the card already says of the idea."""
    is_idea_cut = markdown.key(council.idea) != markdown.key(heading)
    parts = [f'<div class="question">{as_html(council.idea)}</div>'] if is_idea_cut else []
    if council.question and not council.outcomes:
        parts.append(f'<p class="question">{escape(council.question)}</p>')
    for outcome in council.outcomes:
        parts += _ballot(outcome)
    were_counted = any(outcome.votes_before or outcome.votes_after for outcome in council.outcomes)
    if not were_counted and any(member.position or member.final for member in council.members):
        parts.append('<p class="uncounted">No votes were counted in this session.</p>')
    if council.members:
        parts.append(
            f'<div class="seats">{"".join(_seat(council, member, as_html) for member in council.members)}</div>'
        )
    parts += (
        f'<blockquote class="dissent"><h4>Dissent from {escape(member.name)}</h4>{as_html(member.dissent)}</blockquote>'
        for member in council.members
        if member.dissent
    )
    for outcome in council.outcomes[1:]:
        heading = f"<h4>Dissent on: {escape(outcome.question)}</h4>"
        parts += (f'<blockquote class="dissent">{heading}{as_html(view)}</blockquote>' for view in outcome.dissent)
    html = "\n".join(parts)
    session = f'<section class="item council" id="{anchor}-council">{html}</section>' if parts else ""
    findings = "\n".join(_finding(finding, anchor, as_html) for finding in council.findings)
    return f'{session}<section class="findings"><h4>Findings</h4>{findings}</section>' if findings else session


def _ballot(outcome: Outcome) -> Iterator[str]:
    if outcome.question:
        yield f'<p class="question">{escape(outcome.question)}</p>'
    if outcome.votes_before or outcome.votes_after:
        yield (
            '<table class="votes"><thead><tr><th scope="col">Option</th><th scope="col">First vote</th>'
            f'<th scope="col">Final vote</th></tr></thead><tbody>{"".join(_votes(outcome))}</tbody></table>'
        )
    if outcome.decision:
        by = f"Decided by {outcome.decided_by}" if outcome.confirmed_by else f"Proposed by {outcome.proposed_by}"
        yield f'<p class="outcome"><b>Outcome</b> {escape(outcome.decision)} <small>{escape(by)}</small></p>'


def _finding(finding: Finding, anchor: str, as_html: Render) -> str:
    outcome = "waived" if finding.waived else DISPOSITIONS.get(finding.disposition, "")
    standing = ", ".join(filter(None, ["blocker" if finding.blocker else "", outcome]))
    parts = [
        f'<summary><span class="severity">{escape(finding.severity)}</span> <span class="claim">'
        f'<span class="label">{escape(finding.id)}</span> {escape(finding.title)}</span> '
        f"<small>{standing}</small></summary>",
        as_html(finding.text),
    ]
    for twin in finding.twins:
        parts.append(f'<p class="fact"><b>{escape(twin.id)}, from {escape(twin.member)}</b> {escape(twin.title)}</p>')
        parts.append(as_html(twin.text))
    facts = {"Raised by": ", ".join(finding.members), "Answer": finding.reason, "Waived": finding.waived}
    parts += (f'<p class="fact"><b>{name}</b> {escape(text)}</p>' for name, text in facts.items() if text)
    weight = "refuted" if finding.disposition == "refute" else escape(finding.severity)
    html = "\n".join(parts)
    return f'<details class="item finding" id="{anchor}-{escape(finding.id)}" data-weight="{weight}">{html}</details>'


def _letter(council: Summary | Outcome, letter: str) -> str:
    colour = list(council.options).index(letter) % 4 if letter in council.options else "none"
    return f'<span class="letter option-{colour}">{escape(letter or "–")}</span>'


def _votes(outcome: Outcome) -> Iterator[str]:
    for index, (letter, text) in enumerate(outcome.options.items()):
        cells = ""
        for tally in (outcome.votes_before, outcome.votes_after):
            count = tally.get(letter, 0)
            dots = "<i></i>" * min(count, 20)
            cells += f'<td class="option-{index % 4}"><span>{count if tally else "–"}</span>{dots}</td>'
        yield f'<tr><th scope="row">{_letter(outcome, letter)} {escape(text)}</th>{cells}</tr>'


def _seat(council: Summary, member: Member, as_html: Render) -> str:
    moved = member.vote_before and member.vote_after and member.vote_before != member.vote_after
    vote = member.vote_after or member.vote_before
    votes = _letter(council, vote) if vote else ""
    if moved:
        votes = f"{_letter(council, member.vote_before)} → {votes}"
    parts = [f'<h4>{escape(member.name)} <span class="vote">{votes}</span></h4>']
    if member.final:
        parts.append(_stance("Final position", member.final, FINAL_SECTIONS))
    elif member.position:
        parts.append(_stance("First position", member.position, FIRST_SECTIONS))
    if member.absent:
        parts.append("<p><i>Absent for a round.</i></p>")
    if member.changed_by:
        parts.append(f'<p class="moved"><b>Changed by</b> {escape(prose.gist(member.changed_by))}</p>')
    texts = {"First position": member.position, "Final position in full": member.final}
    parts += (f"<details><summary>{name}</summary>{as_html(text)}</details>" for name, text in texts.items() if text)
    return f'<section class="seat">{" ".join(parts)}</section>'


def _stance(name: str, text: str, sections: tuple[str, ...]) -> str:
    stated = markdown.section(text, *sections)
    return f'<p class="stance"><small>{name}</small> {escape(prose.gist(stated.body if stated else text, 220))}</p>'
