"""Bringing the index up to date: only what changed is read again."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from sqlite3 import Connection

from parley.decisions import lineage, prose, readers, words
from parley.decisions.entries import LoggedDecision, Reading, newest_first
from parley.decisions.sources import RecordFiles

ADD_WORDS = "INSERT INTO words (rowid, title, gist, body, around) VALUES (?, ?, ?, ?, ?)"
# The table keeps no copy of the text, so it must be told which words to take out.
REMOVE_WORDS = "INSERT INTO words (words, rowid, title, gist, body, around) VALUES ('delete', ?, ?, ?, ?, ?)"


def update(database: Connection, project: Path, changed: list[RecordFiles], gone: list[str]) -> None:
    for path in (*gone, *(holder.path for holder in changed)):
        _forget(database, path)
    for holder in changed:
        _add(database, holder, readers.read(project, holder))
    _relink(database)


def _columns(entry: LoggedDecision, text: str, around: str) -> list[str]:
    """From the most telling to the least."""
    rejected = " ".join(prose.option_name(option)[:60] for option in entry.rejected)
    gist = f"{entry.choice} {rejected} {entry.topic}"
    return [words.indexed(column) for column in (entry.title, gist, f"{entry.label} {text}", around)]


def _forget(database: Connection, path: str) -> None:
    rows = database.execute("SELECT id, unlinked, text, around FROM entries WHERE holder = ?", (path,))
    for number, stored, text, around in rows.fetchall():
        database.execute(REMOVE_WORDS, (number, *_columns(LoggedDecision(*json.loads(stored)), text, around)))
    database.execute("DELETE FROM entries WHERE holder = ?", (path,))
    database.execute("DELETE FROM holders WHERE path = ?", (path,))


def _add(database: Connection, holder: RecordFiles, reading: Reading) -> None:
    database.execute(
        "INSERT INTO holders VALUES (?, ?, ?)", (holder.path, json.dumps(reading.unreadable), holder.stamp)
    )
    for entry, text, around in _summaries(reading):
        values = (holder.path, json.dumps(entry), text, around)
        number = database.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
        database.execute(ADD_WORDS, (number, *_columns(entry, text, around)))


def _summaries(reading: Reading) -> Iterator[tuple[LoggedDecision, str, str]]:
    """Each entry cut down to what a result shows, its text, and for the first, the rest of the file that they share."""
    own = {entry.line for entry in reading.entries}
    around = "\n".join(line for index, line in enumerate(reading.text.split("\n"), 1) if index not in own)
    for entry in reading.entries:
        brief = entry._replace(choice=prose.gist(entry.choice), reason=prose.gist(entry.reason), context="", text="")
        yield brief, f"{entry.title}\n{entry.text}", around
        around = ""


def _relink(database: Connection) -> None:
    """One changed file can alter the status of any other."""
    stored = {
        number: LoggedDecision(*json.loads(row)) for number, row in database.execute("SELECT id, unlinked FROM entries")
    }
    numbers = {entry.key: number for number, entry in stored.items()}
    database.execute("DELETE FROM log")
    database.execute("DELETE FROM listing")
    for age, entry in enumerate(newest_first(lineage.link([stored[number] for number in numbers.values()]))):
        facts = (age, entry.status, entry.source)
        line = f"{entry.date or 'undated':<10}  {entry.status:<10}  {entry.title}  {entry.place}"
        database.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", (numbers[entry.key], entry.key, *facts))
        database.execute("INSERT INTO listing VALUES (?, ?, ?, ?, ?)", (*facts, line, entry.as_json()))
