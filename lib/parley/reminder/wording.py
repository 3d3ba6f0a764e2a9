"""What a count means, and how it is put to the model and to a person."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from parley import markdown, places
from parley.decisions.discussions import Discussion
from parley.formats.outline import Item
from parley.reminder.tally import Change

MOST_NAMED = 12


class Reminder(NamedTuple):
    text: str
    firm: bool


class Standing(NamedTuple):
    path: str
    title: str
    change_count: int
    level: str  # ok, suggest or force
    unwritten: list[str]

    def as_json(self) -> dict[str, object]:
        return {
            "path": self.path,
            "title": self.title,
            "change_count": self.change_count,
            "level": self.level,
            "unwritten": self.unwritten,
        }


def level(count: int, threshold: int) -> str:
    if not threshold or count < threshold:
        return "ok"
    return "suggest" if count < 2 * threshold else "force"


def reminder(change: Change, threshold: int, project: Path) -> Reminder | None:
    found, count = change.discussion, change.seen["count"]
    stage = level(count, threshold)
    if not threshold or found.outline.closed or (stage == "ok" and not change.newly_confirmed):
        return None
    path = places.relative(project, found.folder)
    changed = f"the outline of {path} has changed in {count} turns with no new decision or note."
    if stage == "force":
        opening = f"Parley, required: {changed} Write down what is settled before going on."
    elif change.newly_confirmed:
        opening = f"Parley: this turn confirmed items in {path}. Write them down while the reasons are at hand."
    else:
        opening = f"Parley, a suggestion: {changed} If something is settled, this is a good moment to write it down."

    items = found.unwritten if stage != "ok" else change.newly_confirmed
    lines = [opening, *_listed(items), _command(path, items)]
    if not items and stage == "force":
        lines.append(f"If nothing is settled, write the findings so far to {path}/notes/findings.md.")
    elif not items:
        lines.append("If nothing is settled, carry on; there is no need to mention this.")
    return Reminder("\n".join(lines), firm=stage == "force" or bool(change.newly_confirmed))


def _listed(items: list[Item]) -> list[str]:
    if not items:
        return []
    lines = ["Confirmed, with no document:"]
    lines += [f"- {markdown.one_line(item.name, 100)}" for item in items[:MOST_NAMED]]
    if len(items) > MOST_NAMED:
        lines.append(f"- and {len(items) - MOST_NAMED} more; list-discussions --json has them")
    return lines


def _command(path: str, items: list[Item]) -> str:
    import shlex

    words = [places.COMMAND, "record-decision", "--discussion", shlex.quote(path)]
    if items and items[0].label:
        words += ["--item", items[0].label]
    words.append("--context 'THE PROBLEM' --choice 'WHAT WAS CHOSEN' --reason 'WHY' --rejected 'OTHER OPTION: WHY NOT'")
    title = items[0].title if items and len(items[0].title) <= 200 else ""
    if title.startswith("-"):  # It would be taken for an option.
        words.append("--")
    words.append(shlex.quote(title) if title else "'TITLE'")
    opening = "Run, for the first and likewise for the rest" if len(items) > 1 else "Run"
    return f"{opening}: {' '.join(words)}"


def standing(found: Discussion, count: int, threshold: int, project: Path) -> Standing:
    unwritten = [item.name for item in found.unwritten]
    return Standing(places.relative(project, found.folder), found.title, count, level(count, threshold), unwritten)


def table(standings: list[Standing]) -> str:
    lines = []
    for each in standings:
        verdict = {"ok": "", "suggest": "; writing is suggested", "force": "; writing is overdue"}[each.level]
        lines.append(f"{each.path}: {each.change_count} outline change(s) since the last decision or note{verdict}")
        lines += [f"  no document: {name}" for name in each.unwritten]
    if any(each.unwritten or each.level != "ok" for each in standings):
        return "\n".join([*lines, f"Next: {places.COMMAND} record-decision --help"])
    return "\n".join([*(lines or ["No discussion is active."]), "Next: nothing needs writing."])
