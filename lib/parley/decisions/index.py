"""A disposable SQLite copy of the log. It is checked against the files at every use, and kept out of the project."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from parley import Refusal, files, places
from parley.decisions.entries import LoggedDecision, Problem
from parley.decisions.sources import Discovery, RecordFiles

Answer = TypeVar("Answer")

# `log` is narrow, because a search joins it to every match. `listing` is in order, newest first.
SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS holders (path TEXT PRIMARY KEY, problems TEXT, stamp TEXT);
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, holder TEXT, unlinked TEXT, text TEXT, around TEXT);
CREATE INDEX IF NOT EXISTS entries_by_holder ON entries (holder);
CREATE TABLE IF NOT EXISTS log (id INTEGER PRIMARY KEY, key TEXT UNIQUE, age INTEGER, status TEXT, source TEXT);
CREATE TABLE IF NOT EXISTS listing (age INTEGER PRIMARY KEY, status TEXT, source TEXT, line TEXT, json TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    title, gist, body, around, content = '', tokenize = 'porter unicode61'
);
"""


class Match(NamedTuple):
    number: int
    key: str
    status: str
    source: str


class Index:
    def __init__(self, database: sqlite3.Connection, survey: Discovery) -> None:
        self.database = database
        database.executescript(SCHEMA)
        if any(self._changes(survey)):
            from parley.decisions import indexing  # The readers are slow to import, and most searches need none.

            database.execute("BEGIN IMMEDIATE")
            indexing.update(database, survey.project, *self._changes(survey))
            database.execute("COMMIT")
        database.execute("BEGIN")  # One view of the log, whatever another search writes meanwhile.
        stored = database.execute("SELECT problems FROM holders WHERE problems != '[]'")
        self.problems = [*survey.problems, *(Problem(*each) for (row,) in stored for each in json.loads(row))]

    def _changes(self, survey: Discovery) -> tuple[list[RecordFiles], list[str]]:
        """The holders to read, and the paths to forget."""
        stored = dict(self.database.execute("SELECT path, stamp FROM holders"))
        changed = [holder for holder in survey.holders if stored.pop(holder.path, None) != holder.stamp]
        return changed, list(stored)

    def _value(self, query: str, *values: object) -> Any:
        return self.database.execute(query, values).fetchone()[0]

    def size(self) -> int:
        return int(self._value("SELECT count(*) FROM log"))

    def listing(self, as_json: bool, status: str | None, source: str | None) -> list[str]:
        """One line for each decision, newest first."""
        rows = self.database.execute(
            f"SELECT {'json' if as_json else 'line'} FROM listing"
            " WHERE status = coalesce(?, status) AND source = coalesce(?, source) ORDER BY age",
            (status, source),
        )
        return [line for (line,) in rows]

    def entry(self, key: str) -> LoggedDecision:
        return LoggedDecision(
            **json.loads(self._value("SELECT json FROM log JOIN listing USING (age) WHERE key = ?", key))
        )

    def text(self, number: int) -> str:
        return str(self._value("SELECT text || ' ' || around FROM entries WHERE id = ?", number))

    def has(self, query: str) -> bool:
        return bool(self._value("SELECT EXISTS (SELECT 1 FROM words WHERE words MATCH ?)", query))

    def matching(self, query: str) -> list[int]:
        numbers = self._value("SELECT group_concat(rowid) FROM words WHERE words MATCH ?", query)
        return list(json.loads(f"[{numbers or ''}]"))  # Several times faster than a row for each.

    def by_relevance(self, query: str, numbers: list[int]) -> list[Match]:
        """These matches in the order of SQLite's BM25, and then newest first."""
        rows = self.database.execute(
            "SELECT id, key, status, source FROM words JOIN log ON id = words.rowid WHERE words MATCH ?"
            f" AND +words.rowid IN ({','.join(map(str, numbers))}) ORDER BY bm25(words, 8, 3, 1, 0.5), age",
            (query,),
        )
        return list(map(Match._make, rows))


def _cache(project: Path) -> Path:
    """The name changes with the readers' code, so that an upgrade never serves what older code made of a file."""
    library = places.CODE / "lib/parley"
    code = sorted(path.stat().st_mtime for name in ("decisions", "formats") for path in (library / name).glob("*.py"))
    name = f"{zlib.crc32(bytes(project)):08x}-{zlib.crc32(str(code).encode()):08x}.sqlite"
    path = places.data() / "state/decisions" / name
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.prune(path.parent, "*.sqlite", days=14)
    return path


def ask(project: Path, question: Callable[[Index], Answer]) -> Answer:
    """Put a question to the log as the files now stand. A cache that is damaged or out of reach only costs time."""
    survey = Discovery(project)

    def ask_in(place: Path | str) -> Answer:
        with closing(sqlite3.connect(place, timeout=30, isolation_level=None)) as database:
            return question(Index(database, survey))

    if survey.holders:
        with suppress(OSError):
            cache = _cache(project)
            try:
                return ask_in(cache)
            except (sqlite3.Error, ValueError) as error:
                if "locked" not in str(error):
                    cache.unlink()
    try:
        return ask_in(":memory:")
    except sqlite3.OperationalError as error:
        raise Refusal(f"this Python's SQLite cannot search ({error}); install Parley with another Python") from None


def statuses(project: Path) -> dict[str, str]:
    """The status of every decision by its key, with supersession linked. Only changed files are read."""
    return ask(project, lambda index: dict(index.database.execute("SELECT key, status FROM log")))


def decisions(project: Path, under: str = "") -> list[LoggedDecision]:
    """The linked decisions of one file or folder, or all, newest first. Their long texts are cut to a summary."""
    start = f"{under}/" if under else ""

    def question(index: Index) -> list[LoggedDecision]:
        entries = (LoggedDecision(**json.loads(each)) for each in index.listing(True, None, None))
        return [entry for entry in entries if entry.path == under or entry.path.startswith(start)]

    return ask(project, question)
