"""A council on the decision page: the votes before and after, the positions side by side, and the dissent."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from html import escape

from parley import markdown
from parley.council.summary import Member, Summary
from parley.decisions import prose

Render = Callable[[str], str]


def render(council: Summary, as_html: Render) -> str:
    parts = [f'<p class="question">{escape(council.question)}</p>'] if council.question else []
    if council.votes_before or council.votes_after:
        parts.append(
            '<table class="votes"><thead><tr><th scope="col">Option</th><th scope="col">First vote</th>'
            f'<th scope="col">Final vote</th></tr></thead><tbody>{"".join(_votes(council))}</tbody></table>'
        )
    if council.decision:
        by = f"<small>Decided by {escape(council.decided_by)}</small>"
        parts.append(f'<p class="outcome"><b>Outcome</b> {escape(council.decision)} {by}</p>')
    if council.members:
        parts.append(
            f'<div class="seats">{"".join(_seat(council, member, as_html) for member in council.members)}</div>'
        )
    parts += (
        f'<blockquote class="dissent"><h4>Dissent from {escape(member.name)}</h4>{as_html(member.dissent)}</blockquote>'
        for member in council.members
        if member.dissent
    )
    return f'<section class="item council" data-show="record">{"".join(parts)}</section>' if parts else ""


def _letter(council: Summary, letter: str) -> str:
    colour = list(council.options).index(letter) % 4 if letter in council.options else "none"
    return f'<span class="letter option-{colour}">{escape(letter or "–")}</span>'


def _votes(council: Summary) -> Iterator[str]:
    for index, (letter, text) in enumerate(council.options.items()):
        cells = ""
        for tally in (council.votes_before, council.votes_after):
            count = tally.get(letter, 0)
            dots = "<i></i>" * min(count, 20)
            cells += f'<td class="option-{index % 4}"><span>{count if tally else "–"}</span>{dots}</td>'
        yield f'<tr><th scope="row">{_letter(council, letter)} {escape(text)}</th>{cells}</tr>'


def _seat(council: Summary, member: Member, as_html: Render) -> str:
    moved = member.vote_before and member.vote_after and member.vote_before != member.vote_after
    vote = member.vote_after or member.vote_before
    votes = _letter(council, vote) if vote else ""
    if moved:
        votes = f"{_letter(council, member.vote_before)} → {votes}"
    parts = [f'<h4>{escape(member.name)} <span class="vote">{votes}</span></h4>']
    stated = markdown.section(member.position, "Position", "Core Recommendation")
    parts.append(f"<p>{escape(prose.gist(stated.body if stated else member.position, 170))}</p>")
    if member.absent:
        parts.append("<p><i>Absent for a round.</i></p>")
    if member.changed_by:
        parts.append(f'<p class="moved"><b>Changed by</b> {escape(prose.gist(member.changed_by))}</p>')
    texts = {"First position": member.position, "Final position": member.final}
    parts += (f"<details><summary>{name}</summary>{as_html(text)}</details>" for name, text in texts.items() if text)
    return f'<section class="seat">{"".join(parts)}</section>'
