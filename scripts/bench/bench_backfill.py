"""Gathering likely decisions stays quick on a long history."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from measure import ROOT, Figure, Machine

COMMITS = 50_000
MESSAGES = (
    "Fix the total of order {n}\n\nThe sum left out the last line, so the invoice was short.",
    "Add report {n}\n\nIt lists the orders of a week, and must be quick.",
    "Tidy module {n}",
    "Rename helper {n}\n\nThe old name said nothing about what it does.",
    "Switch part {n} to a queue\n\nWe decided against polling, because it woke the database.",
)


def commit(number: int) -> str:
    """One commit for git fast-import. Every 23rd changes a dependency."""
    message = MESSAGES[number % len(MESSAGES)].format(n=number)
    path = "requirements.txt" if number % 23 == 0 else f"src/part{number % 40}/file{number % 997}.py"
    content = f"library{number}==1.0\n"
    return (
        f"commit refs/heads/main\ncommitter Test <test@example.invalid> {1_400_000_000 + number * 600} +0000\n"
        f"data {len(message)}\n{message}\nM 644 inline {path}\ndata {len(content)}\n{content}\n"
    )


def figures(new_machine: Callable[[], Machine]) -> Iterator[Figure]:
    machine = new_machine()
    machine.call(["git", "fast-import", "--quiet"], "".join(map(commit, range(COMMITS))))
    machine.call(["git", "reset", "--quiet", "--hard"])
    for name, paths in (("the whole project", []), ("one folder", ["src/part4"])):
        seconds = machine.seconds([ROOT / "bin/parley", "gather-decisions", *paths])
        yield Figure(f"gather-decisions, {COMMITS:,} commits, {name}", seconds, 5, "s")
