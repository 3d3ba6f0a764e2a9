"""What a council decided: the outcome of each question, then the other rows of its document's Decision Log."""

from __future__ import annotations

from parley import markdown
from parley.council import outcomes
from parley.council.state import UNRECORDED
from parley.council.summary import Summary
from parley.decisions import prose
from parley.decisions.entries import LoggedDecision, Reading
from parley.formats import terms

CONDUCTOR = "the council's conductor"


def _standing(entry: LoggedDecision, confirmed_by: str, proposed_by: str) -> LoggedDecision:
    if not confirmed_by:
        return entry._replace(status="proposed", proposed_by=proposed_by)
    return entry._replace(decided_by="" if confirmed_by == UNRECORDED else confirmed_by)


def of_the_conductor(entry: LoggedDecision, council: Summary) -> LoggedDecision:
    """What the conductor wrote is a proposal until the user approves the document."""
    return _standing(entry, council.approved_by, CONDUCTOR) if entry.status == "confirmed" else entry


def read(reading: Reading, council: Summary, path: str, document: str) -> list[LoggedDecision]:
    lines = [markdown.plain(line) for line in document.split("\n")]

    def entry(title: str, choice: str, reason: str, rejected: list[str], opening: str) -> LoggedDecision:
        line = next((at for at, line in enumerate(lines, 1) if line.startswith(opening)), 1)
        parts = {
            "Chosen": markdown.inline(choice),
            "Why": markdown.inline(reason),
            "Rejected": "\n".join(f"- {markdown.inline(option)}" for option in rejected),
        }
        text = "\n\n".join(f"#### {name}\n\n{part}" for name, part in parts.items() if part)
        return reading.item(path, line, title)._replace(choice=choice, reason=reason, rejected=rejected, text=text)

    rows, entries = list(council.decisions), []
    cited = ", ".join(map(terms.code, outcomes.cited_files(document)))
    for number, outcome in enumerate(council.outcomes, 1):
        if outcome.row in rows:
            rows.remove(outcome.row)
        if not outcome.decision or outcome.filed:  # A filed one is in the log as its discussion's.
            continue
        opening = f"- Decision {number}:" if len(council.outcomes) > 1 else "- Decision:"
        found = entry(outcome.decision, outcome.decision, outcome.reason, outcome.rejected, opening)
        found = found._replace(
            # Its key must outlast the writing of the document, or it could be exported twice.
            key=f"{reading.path}#outcome" if number == 1 else f"{reading.path}#outcome-{number}",
            context=markdown.inline(outcome.question),
            question=outcome.question,
            dissent=[prose.gist(each, 1000) for each in outcome.dissent],
            applies_to=outcome.applies_to,
            text=f"{found.text}\n\n#### Where\n\n{cited}" if cited and not outcome.applies_to else found.text,
        )
        entries.append(_standing(found, outcome.confirmed_by, outcome.proposed_by))
    for row in rows:
        choice = outcomes.with_words(row.choice, council.design_words)
        found = entry(row.title, choice, row.reason, prose.others(row.rejected, row.choice), f"| {row.title} |")
        entries.append(of_the_conductor(found._replace(question=row.title, applies_to=row.applies_to), council))
    return entries
