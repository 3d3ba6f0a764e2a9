"""A disposable SQLite copy of the log, kept out of the project. `ask` checks it against the files at every use."""

from __future__ import annotations

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from parley import Refusal, files, places
from parley.decisions.entries import LoggedDecision, Problem
from parley.decisions.sources import Discovery, RecordFiles

Answer = TypeVar("Answer")

# `entries` holds decisions as their files give them, and `linked` the same once supersession is worked out.
# `log` is narrow, because a search looks its matches up there. `listing` is ready to print. Age 0 is the newest.
SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS holders (path TEXT PRIMARY KEY, problems TEXT, stamp TEXT);
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, holder TEXT, unlinked TEXT, text TEXT, around TEXT);
CREATE INDEX IF NOT EXISTS entries_by_holder ON entries (holder);
CREATE TABLE IF NOT EXISTS log (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, age INTEGER, status TEXT, source TEXT, only_in_outline INTEGER
);
CREATE TABLE IF NOT EXISTS linked (age INTEGER PRIMARY KEY, path TEXT, fields TEXT);
CREATE TABLE IF NOT EXISTS listing (age INTEGER PRIMARY KEY, status TEXT, source TEXT, line TEXT, json TEXT);
CREATE TABLE IF NOT EXISTS scopes (age INTEGER, pattern TEXT, literal TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    title, options, gist, body, around, content = '', tokenize = 'porter unicode61'
);
CREATE VIRTUAL TABLE IF NOT EXISTS stems USING fts5vocab (words, row);
"""
BM25 = "bm25(words, 4, 2, 2, 1, 0.5)"  # A weight for each column of `words`.
MOST_LONGER_STEMS = 12


class Match(NamedTuple):
    number: int
    key: str
    status: str
    source: str


class Index:
    """Opening one reads none of the project's files. Only `refresh` does."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.problems: list[Problem] = []
        database.executescript(SCHEMA)

    def refresh(self, discovery: Discovery) -> None:
        """Read what has changed, then hold one view of the log, whatever another search writes meanwhile."""
        changed, gone = self._changes(discovery)
        if changed or gone:
            from parley.decisions import indexing  # The readers are slow to import, and most searches need none.

            self._database.execute("BEGIN IMMEDIATE")
            changed, gone = self._changes(discovery)  # Another search may have done the work while this one waited.
            indexing.update(self._database, discovery.project, changed, gone)
            self._database.execute("COMMIT")
        self._database.execute("BEGIN")
        self.problems = list(discovery.problems)
        for (stored,) in self._database.execute("SELECT problems FROM holders WHERE problems != '[]'"):
            self.problems += [Problem(*fields) for fields in json.loads(stored)]

    def _changes(self, discovery: Discovery) -> tuple[list[RecordFiles], list[str]]:
        """The holders to read, and the paths to forget."""
        stamps = dict(self._database.execute("SELECT path, stamp FROM holders"))
        changed = []
        for holder in discovery.records:
            if stamps.pop(holder.path, None) != stamp(holder):
                changed.append(holder)
        return changed, list(stamps)

    def backlog(self, discovery: Discovery) -> int:
        """How many files a refresh would read."""
        return sum(len(holder.files) for holder in self._changes(discovery)[0])

    def _value(self, query: str, *values: object) -> Any:
        return self._database.execute(query, values).fetchone()[0]

    def size(self) -> int:
        return int(self._value("SELECT count(*) FROM log"))

    def listing(self, as_json: bool, status: str | None, source: str | None) -> list[str]:
        """One line for each decision, newest first."""
        column = "json" if as_json else "line"
        rows = self._database.execute(
            f"SELECT {column} FROM listing"
            " WHERE status = coalesce(?, status) AND source = coalesce(?, source) ORDER BY age",
            (status, source),
        )
        return [line for (line,) in rows]

    def statuses(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT key, status FROM log"))

    def entry(self, key: str) -> LoggedDecision:
        fields = self._value("SELECT fields FROM log JOIN linked USING (age) WHERE key = ?", key)
        return LoggedDecision(*json.loads(fields))

    def entries(self, under: str = "") -> Iterator[LoggedDecision]:
        """The decisions of one file or folder, or all of them, newest first."""
        rows = self._database.execute(
            "SELECT fields FROM linked WHERE :under = '' OR instr(path || '/', :under || '/') = 1 ORDER BY age",
            {"under": under},
        )
        return (LoggedDecision(*json.loads(fields)) for (fields,) in rows)

    def scoped_near(self, path: str, is_folder: bool) -> list[LoggedDecision]:
        """Every decision whose scope may cover the path or lie inside it, and few others. The newest come first."""
        rows = self._database.execute(
            "SELECT fields FROM linked WHERE age IN ("
            " SELECT age FROM scopes WHERE instr(:path, literal) OR (:is_folder AND instr(pattern, :top))"
            ") ORDER BY age",
            {"path": path, "is_folder": is_folder, "top": path.partition("/")[0]},
        )
        return [LoggedDecision(*json.loads(fields)) for (fields,) in rows]

    def text(self, number: int) -> str:
        return str(self._value("SELECT text || ' ' || around FROM entries WHERE id = ?", number))

    def own_text(self, key: str) -> str:
        """Without the rest of a file that the decision shares."""
        return str(self._value("SELECT text FROM log JOIN entries USING (id) WHERE key = ?", key))

    def has(self, query: str) -> bool:
        return bool(self._value("SELECT EXISTS (SELECT 1 FROM words WHERE words MATCH ?)", query))

    def longer_stems(self, word: str) -> list[str]:
        """The indexed stems that start with all of this word and go on, the commonest first."""
        rows = self._database.execute(
            "SELECT term FROM stems WHERE term >= ? AND term <= ? ORDER BY doc DESC LIMIT ?",
            (f"{word}0", f"{word}\uffff", MOST_LONGER_STEMS),
        )
        return [stem for (stem,) in rows]

    def _numbers(self, query: str, *values: object) -> list[int]:
        """Numbers joined by group_concat, which is several times faster than a row for each."""
        joined = self._value(query, *values) or ""
        return list(json.loads(f"[{joined}]"))

    def matching(self, query: str) -> list[int]:
        return self._numbers("SELECT group_concat(rowid) FROM words WHERE words MATCH ?", query)

    def outline_lines(self) -> set[int]:
        return set(self._numbers("SELECT group_concat(id) FROM log WHERE only_in_outline"))

    def ranking(self, query: str, among: list[int] | None = None) -> list[tuple[int, float]]:
        """The number and BM25 score of every match, or of some, best first."""
        if among == []:
            return []
        # The plus sign makes SQLite run the search once, and not once for each number.
        condition = f"AND +rowid IN ({','.join(map(str, among))})" if among else ""
        rows = self._database.execute(f"SELECT rowid, {BM25} FROM words WHERE words MATCH ? {condition}", (query,))
        return sorted(rows, key=itemgetter(1))

    def matches(self, ranking: Iterable[tuple[int, float]]) -> Iterator[Match]:
        """In the ranking's order, and the newest first among equals. Few are read, so they are looked up as needed."""
        for _, equals in groupby(ranking, key=itemgetter(1)):
            numbers = ",".join(str(number) for number, _ in equals)
            rows = self._database.execute(
                f"SELECT id, key, status, source FROM log WHERE id IN ({numbers}) ORDER BY age"
            )
            yield from map(Match._make, rows.fetchall())


def stamp(holder: RecordFiles) -> str:
    """Changes when the files do, or when they are to be read as another kind of record."""
    return f"{holder.source} {holder.stamp}"


def code_version() -> int:
    """Changes with any file of the library, since the readers draw on most of its floors."""
    stamps = []
    for folder, subfolders, names in os.walk(places.CODE / "lib/parley"):
        if "__pycache__" in subfolders:
            subfolders.remove("__pycache__")
        for name in names:
            status = os.stat(f"{folder}/{name}")
            stamps.append((name, status.st_size, status.st_mtime_ns))
    return zlib.crc32(ascii(sorted(stamps)).encode())


def cache_path(project: Path) -> Path:
    """The name changes with the code, so that an upgrade never serves what older code made of a file."""
    name = f"{zlib.crc32(bytes(project)):08x}-{code_version():08x}.sqlite"
    path = places.data() / "state/decisions" / name
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.prune(path.parent, "*.sqlite", days=14)
    return path


def is_cached(project: Path) -> bool:
    with suppress(OSError):
        return cache_path(project).exists()
    return False


@contextmanager
def opened(place: Path | str) -> Iterator[Index]:
    """The index as it was last left, which may be behind the files."""
    with closing(sqlite3.connect(place, timeout=30, isolation_level=None)) as database:
        yield Index(database)


def ask(project: Path, question: Callable[[Index], Answer]) -> Answer:
    """Put a question to the log as the files now stand. A cache that is damaged or out of reach only costs time."""
    return ask_about(Discovery(project), question)


def ask_about(
    discovery: Discovery, question: Callable[[Index], Answer], on_backlog: Callable[[int], None] | None = None
) -> Answer:
    """As `ask`. `on_backlog` is first told how many files must be read."""

    def ask_in(place: Path | str) -> Answer:
        with opened(place) as index:
            if on_backlog:
                on_backlog(index.backlog(discovery))
            index.refresh(discovery)
            return question(index)

    if discovery.records:
        with suppress(OSError):
            cache = cache_path(discovery.project)
            try:
                return ask_in(cache)
            except (sqlite3.Error, ValueError) as error:
                if "locked" not in str(error):
                    cache.unlink()
    try:
        return ask_in(":memory:")
    except sqlite3.OperationalError as error:
        raise Refusal(f"this Python's SQLite cannot search ({error})", "install Parley with another Python") from None


def statuses(project: Path) -> dict[str, str]:
    """The status of every decision by its key, with supersession linked. Only changed files are read."""
    return ask(project, Index.statuses)


def decisions(project: Path, under: str = "") -> list[LoggedDecision]:
    """The linked decisions of one file or folder, or all, newest first. Their long texts are cut to a summary."""
    return ask(project, lambda index: list(index.entries(under)))
