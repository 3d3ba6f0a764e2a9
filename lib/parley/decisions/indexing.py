"""Bringing the index up to date: only what changed is read again."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

from parley.decisions import index, lineage, prose, readers, scope, words
from parley.decisions.entries import LoggedDecision, Reading, newest_first
from parley.decisions.sources import RecordFiles

ADD_WORDS = "INSERT INTO words (rowid, title, options, gist, body, around) VALUES (?, ?, ?, ?, ?, ?)"
# The table keeps no copy of the text, so it must be told which words to take out.
REMOVE_WORDS = (
    "INSERT INTO words (words, rowid, title, options, gist, body, around) VALUES ('delete', ?, ?, ?, ?, ?, ?)"
)
LONGEST_OPTION_NAME = 60  # A longer choice is prose, in which any one word says less.


def update(database: Connection, project: Path, changed: list[RecordFiles], gone: list[str]) -> None:
    for path in (*gone, *(holder.path for holder in changed)):
        _forget(database, path)
    for holder in changed:
        _add(database, holder, readers.read(project, holder))
    _relink(database)


def _columns(entry: LoggedDecision, text: str, around: str) -> list[str]:
    """From the most telling to the least."""
    options = [prose.option_name(option)[:LONGEST_OPTION_NAME] for option in entry.rejected]
    options.append(entry.topic)
    gist = ""
    if len(entry.choice) <= LONGEST_OPTION_NAME:
        options.append(entry.choice)
    else:
        gist = entry.choice
    title = " ".join([entry.headline, *entry.keywords])
    body = f"{entry.label} {text}"
    return [words.indexed(column) for column in (title, " ".join(options), gist, body, around)]


def _forget(database: Connection, path: str) -> None:
    rows = database.execute("SELECT id, unlinked, text, around FROM entries WHERE holder = ?", (path,))
    for number, stored, text, around in rows.fetchall():
        entry = LoggedDecision(*json.loads(stored))
        database.execute(REMOVE_WORDS, (number, *_columns(entry, text, around)))
    database.execute("DELETE FROM entries WHERE holder = ?", (path,))
    database.execute("DELETE FROM holders WHERE path = ?", (path,))


def _add(database: Connection, holder: RecordFiles, reading: Reading) -> None:
    problems = json.dumps(reading.unreadable)
    database.execute("INSERT INTO holders VALUES (?, ?, ?)", (holder.path, problems, index.stamp(holder)))
    for entry, text, around in _summaries(reading):
        values = (holder.path, json.dumps(entry), text, around)
        number = database.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
        database.execute(ADD_WORDS, (number, *_columns(entry, text, around)))


def _summaries(reading: Reading) -> Iterator[tuple[LoggedDecision, str, str]]:
    """Each entry cut down to what a result shows, its text, and for the first, the rest of the file that they share."""
    decision_lines = {entry.line for entry in reading.entries}
    numbered_lines = enumerate(reading.text.split("\n"), 1)
    around = "\n".join(line for number, line in numbered_lines if number not in decision_lines)
    for entry in reading.entries:
        brief = entry._replace(choice=prose.gist(entry.choice), reason=prose.gist(entry.reason), context="", text="")
        yield brief, f"{entry.title}\n{entry.text}", around
        around = ""


def _relink(database: Connection) -> None:
    """One changed file can alter the status of any other."""
    numbers, unlinked = {}, {}
    for number, fields in database.execute("SELECT id, unlinked FROM entries"):
        entry = LoggedDecision(*json.loads(fields))
        numbers[entry.key] = number
        unlinked[entry.key] = entry
    for table in ("log", "linked", "listing", "scopes"):
        database.execute(f"DELETE FROM {table}")
    linked = lineage.link(list(unlinked.values()))
    for age, entry in enumerate(newest_first(linked)):
        _list(database, numbers[entry.key], age, entry)


def _list(database: Connection, number: int, age: int, entry: LoggedDecision) -> None:
    line = f"{entry.date or 'undated':<10}  {entry.status:<10}  {entry.headline}  {entry.place}"
    if entry.checkout:
        line += f"  (from {entry.checkout})"
    database.execute(
        "INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)",
        (number, entry.key, age, entry.status, entry.source, entry.only_in_outline),
    )
    for pattern in scope.patterns(entry):
        database.execute("INSERT INTO scopes VALUES (?, ?, ?)", (age, pattern, scope.longest_literal(pattern)))
    database.execute("INSERT INTO linked VALUES (?, ?, ?)", (age, entry.path, json.dumps(entry)))
    database.execute(
        "INSERT INTO listing VALUES (?, ?, ?, ?, ?)",
        (age, entry.status, entry.source, line, entry.as_json()),
    )
