"""What a council decided: the outcome of its vote, then the rows of its document's Decision Log."""

from __future__ import annotations

from parley import markdown
from parley.council.summary import Summary
from parley.decisions import prose
from parley.decisions.entries import LoggedDecision, Reading


def read(reading: Reading, council: Summary, path: str, document: str) -> list[LoggedDecision]:
    lines = [markdown.plain(line) for line in document.split("\n")]
    # A vote is advice until the user takes it up, or lets the session run to its end.
    ended = council.status in ("completed", "archived")
    status = "confirmed" if ended or not council.options or council.decided_by.startswith("the user") else "proposed"

    def entry(title: str, choice: str, reason: str, rejected: list[str], opening: str) -> LoggedDecision:
        line = next((at for at, line in enumerate(lines, 1) if line.startswith(opening)), 1)
        parts = {
            "Chosen": markdown.inline(choice),
            "Why": markdown.inline(reason),
            "Rejected": "\n".join(f"- {markdown.inline(option)}" for option in rejected),
        }
        text = "\n\n".join(f"#### {name}\n\n{part}" for name, part in parts.items() if part)
        return reading.item(path, line, title, status)._replace(
            choice=choice, reason=reason, rejected=rejected, text=text
        )

    rows, entries = list(council.decisions), []
    if chosen := council.decision:
        repeat = next((row for row in rows if markdown.key(row.choice) == markdown.key(chosen)), None)
        rows = [row for row in rows if row is not repeat]
        outcome = entry(chosen, chosen, repeat.reason if repeat else "", council.rejected, "- Decision:")
        dissent = [f"{member.name}: {prose.gist(member.dissent, 1000)}" for member in council.members if member.dissent]
        outcome = outcome._replace(dissent=dissent)
        # Its key must outlast the writing of the document, or it could be exported twice.
        entries.append(outcome._replace(key=f"{reading.path}#outcome", context=markdown.inline(council.question)))
    for row in rows:
        entries.append(
            entry(row.title, row.choice, row.reason, prose.others(row.rejected, row.choice), f"| {row.title} |")
        )
    return entries
