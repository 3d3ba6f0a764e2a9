"""What the model reads. A record's words are data: they stand in quotation marks, on one line, within a budget."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from parley import places
from parley.decisions.entries import LoggedDecision
from parley.delivery.store import Card, Mention

if TYPE_CHECKING:
    from parley.decisions.rules import Breach

AT_PROMPT = 1000  # Bytes.
AT_FILE = 600
AT_START = 600
AT_END = 1500
# About 8 KB of titles. A model that reads them sees the decisions that share no word with its task.
MOST_TO_LIST = 50

FIND = f"{places.COMMAND} find-decisions"
FOLLOW = "Follow them, or tell the user of the conflict; the user's word wins."
QUOTED = "quoted from the project's records"
STALE = {"gone": "its files are gone", "broken": "some code breaks it", "due": "revisit is due"}
STILL_INDEXING = (
    "Parley: this project has recorded decisions, which are still being indexed."
    f" Before you change how it works, look them up with `{FIND} WORDS`."
)
SUGGEST_RECORDING = (
    "Parley: if the user has just made a lasting decision, record it:"
    f" `{places.COMMAND} record-decision TITLE --choice TEXT`, with any `--applies-to GLOB` and `--keywords WORDS`."
)


class Detail(NamedTuple):
    """The most bytes of each part of a decision."""

    title: int
    choice: int
    rejected: int
    forbids: int


FULLEST_FIRST = (
    Detail(120, 240, 140, 80),
    Detail(100, 140, 90, 60),
    Detail(90, 90, 60, 40),
    Detail(80, 50, 50, 30),
    Detail(70, 0, 45, 0),
)


class Told(NamedTuple):
    text: str = ""
    cards: Sequence[Card] = ()


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _cut(text: str, most: int) -> str:
    text = " ".join(text.split())
    if size(text) <= most:
        return text
    kept = text.encode(errors="replace")[: most - size("…")].decode(errors="ignore")
    return re.sub(r"[,;:]? [!-~]{0,15}$", "", kept) + "…"


def quoted(text: str) -> str:
    """Nothing in it can end the quotation, start a line, hide, or pass for one of a host's tags."""
    visible = "".join(character if character.isprintable() else " " for character in text)
    return json.dumps(re.sub(r"<(?=[/!?|\w])", "‹", visible), ensure_ascii=False)


def path_from(here: Path, root: Path, path: str) -> str:
    """A path of the log, as it opens from the folder that the model works in."""
    shown = path if here == root or os.path.isabs(path) else os.path.relpath(root / path, here)
    return shown if re.fullmatch(r"[\w./:@+~-]+", shown) else quoted(shown)


def _statement(decision: LoggedDecision, detail: Detail) -> str:
    title = _cut(decision.headline, detail.title).rstrip(".")
    parts = [title]
    if detail.choice and decision.choice.rstrip(".").lower() not in title.lower():
        parts.append(_cut(decision.choice, detail.choice).rstrip("."))
    if decision.rejected:
        options = "; ".join(decision.rejected)
        if size(options) > detail.rejected:
            options = "; ".join(re.split(r": |：| [(—–]", option)[0] for option in decision.rejected)
        parts.append(f"Rejected: {_cut(options, detail.rejected)}")
    if decision.forbids and detail.forbids:
        parts.append(f"Forbids: {_cut(', '.join(decision.forbids), detail.forbids)}")
    return ". ".join(parts)


def _line(card: Card, detail: Detail, here: Path, root: Path) -> str:
    decision = card.decision
    remarks = []
    if decision.checkout:
        remarks.append(f"from {quoted(_cut(decision.checkout, 30))}")
    if decision.status == "partially superseded":
        remarks.append("partly superseded")
    if card.stale:
        remarks.append(f"stale: {STALE[card.stale]}")
    marks = f"[{', '.join(remarks)}] " if remarks else ""
    return f"- {marks}{quoted(_statement(decision, detail))} {path_from(here, root, decision.place)}"


def listing(head: str, cards: list[Card], more: str, budget: int, here: Path, root: Path) -> Told:
    """As many decisions as fit, and then as much of each as fits. `more` says how to see the others."""

    def text(shown: list[Card], details: list[Detail]) -> str:
        lines = [head, *(_line(card, detail, here, root) for card, detail in zip(shown, details))]
        if more and len(shown) < len(cards):
            lines.append(f"More: `{more}`")
        return "\n".join(lines)

    leanest = FULLEST_FIRST[-1]
    shown = cards[:12]
    shown = [card for card in shown if size(text([card], [leanest])) <= budget]
    while shown and size(text(shown, [leanest] * len(shown))) > budget:
        shown.pop()
    details = [leanest] * len(shown)
    for fuller in reversed(FULLEST_FIRST[:-1]):
        for at in range(len(shown)):
            tried = [*details[:at], fuller, *details[at + 1 :]]
            if size(text(shown, tried)) <= budget:
                details = tried
    return Told(text(shown, details), shown) if shown else Told()


def for_prompt(cards: list[Card], budget: int, here: Path, root: Path) -> Told:
    head = f"Parley: decisions that may bear on this, {QUOTED}. {FOLLOW}"
    return listing(head, cards, f"{FIND} WORDS", budget, here, root)


def for_file(cards: list[Card], budget: int, here: Path, root: Path) -> Told:
    head = f"Parley: decisions that govern this file, {QUOTED}. {FOLLOW}"
    return listing(head, cards, f"{FIND} --file PATH", budget, here, root)


def for_breaches(breaches: list[Breach], here: Path, root: Path) -> str:
    lines = [f"Parley: this turn added text that a decision forbids, {QUOTED}:"]
    ending = "Change the code to follow the decision, or tell the user of the conflict; the user's word wins."
    more = f"More: `{places.COMMAND} check-changes`"
    for breach in breaches:
        place = path_from(here, root, f"{breach.path}:{breach.line}")
        statement = quoted(_statement(breach.decision, FULLEST_FIRST[2]._replace(forbids=0)))
        record = path_from(here, root, breach.decision.place)
        line = f"- {place}: {quoted(_cut(breach.forbidden, 80))} is forbidden by {statement} {record}"
        if size("\n".join([*lines, line, more, ending])) > AT_END:
            lines.append(more)
            break
        lines.append(line)
    return "\n".join([*lines, ending])


def _named(label: str, mentions: list[Mention], count: int, budget: int) -> str:
    """One line that names the first, and as many more as fit."""
    line = ""
    for most in range(1, min(len(mentions), 3) + 1):
        titles = ", ".join(quoted(_cut(each.title, 50)) for each in mentions[:most])
        longer = f"{label}: {titles}" + (f" and {count - most} more" if count > most else "")
        if size(longer) <= budget:
            line = longer
    return line or (f"{label}: {count}" if count else "")


class Start(NamedTuple):
    in_force: int
    at_work: list[Card]  # Those that govern the work in progress.
    proposals: list[Mention]
    proposal_count: int
    due: list[Mention]


def for_start(start: Start, here: Path, root: Path) -> Told:
    count = "1 decision" if start.in_force == 1 else f"{start.in_force:,} decisions"
    way = f"Look up: `{FIND} WORDS` or `--file PATH`."
    if 0 < start.in_force <= MOST_TO_LIST:
        way = f"List them before you code: `{FIND}`."
    opening = f"Parley: this project has {count} in force. {way} {FOLLOW}"
    line_budget = 95 if start.at_work else 170
    waiting = [
        _named("Proposed, not binding", start.proposals, start.proposal_count, line_budget),
        _named("Revisit due", start.due, len(start.due), line_budget),
    ]
    ending = "".join(f"\n{line}" for line in waiting if line)
    if start.at_work or ending:
        opening += " Quoted from its records:"
    room = AT_START - size(opening + ending) - 1
    told = listing("For the work in progress:", start.at_work, "", room, here, root)
    return Told("\n".join(filter(None, (opening, told.text))) + ending, told.cards)
