"""What delivery knows of one project's log, kept under ~/.parley/state/delivery. Reading it opens no record.

The folder repeats the project's path, so that hooks/delivery.sh finds it without starting a program. It holds:

    cards-1.sqlite  the decisions in force, ready to quote, with their words and scopes
    checked         empty; its time is that of the last look at the project
    watch           the repository's path, then the few paths that the shell compares with `checked`
    scopes          shell patterns for the governed files; missing if there is nothing to deliver
    rules           empty; missing if no decision forbids anything
    busy            there while a long refresh runs; not empty if it has found many new records
"""

from __future__ import annotations

import json
import os
import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

from parley import places
from parley.decisions.entries import LoggedDecision

SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS cards (id INTEGER PRIMARY KEY, key TEXT UNIQUE, fields TEXT, stamp INTEGER);
CREATE TABLE IF NOT EXISTS stale (key TEXT PRIMARY KEY, kind TEXT);
CREATE TABLE IF NOT EXISTS scopes (anchor TEXT, pattern TEXT, is_declared INTEGER, date TEXT, card INTEGER);
CREATE INDEX IF NOT EXISTS scopes_by_anchor ON scopes (anchor);
CREATE INDEX IF NOT EXISTS scopes_by_card ON scopes (card);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    title, names, gist, body, about, touches, tokenize = 'porter unicode61'
);
"""
ANY_ANCHOR = "*"
MOST_GOVERNING = 60


class Card(NamedTuple):
    """A decision as the index sums it up."""

    decision: LoggedDecision
    stamp: int  # Of its file.
    stale: str = ""  # The kind of its first sign of staleness.


class Mention(NamedTuple):
    """A proposal, or a decision with a date to revisit it."""

    title: str
    path: str
    date: str
    stamp: int


def folder(project: Path) -> Path:
    return Path(f"{places.data()}/state/delivery/projects{project}/.state")


def database_path(project: Path) -> Path:
    return folder(project) / "cards-1.sqlite"


def stamp(path: str) -> int:
    """The change time, which no copy or checkout can put back; 0 for a missing path."""
    try:
        return os.stat(path).st_ctime_ns
    except (OSError, ValueError):
        return 0


def anchor(pattern: str) -> str:
    """A name that every path matching the shell pattern has among its parts."""
    literal = [part for part in pattern.split("/") if part and "*" not in part]
    return literal[-1] if literal else ANY_ANCHOR


class Store:
    def __init__(self, project: Path) -> None:
        self.project = project
        self._database = sqlite3.connect(f"{database_path(project).as_uri()}?mode=ro", timeout=2, uri=True)
        self._database.execute("BEGIN")  # One view, whatever a refresh writes meanwhile.
        self.root = Path(self.fact("root"))
        self.size = int(self.fact("size"))

    def close(self) -> None:
        self._database.close()

    def fact(self, name: str) -> Any:
        """One of those that building.py stores."""
        row = self._database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0] if row else "")

    def card(self, number: int) -> Card:
        query = "SELECT fields, stamp, kind FROM cards LEFT JOIN stale USING (key) WHERE id = ?"
        fields, stamp, stale = self._database.execute(query, (number,)).fetchone()
        return Card(LoggedDecision(*json.loads(fields)), stamp, stale or "")

    def with_rules(self) -> list[Card]:
        return [self.card(number) for number in self.fact("with_rules")]

    def is_unchanged(self, path: str, old_stamp: int) -> bool:
        return stamp(os.path.join(self.root, path)) == old_stamp

    def matching(self, query: str, most: int) -> list[int]:
        """The cards that match an FTS5 query; none if there are more than `most`."""
        rows = self._database.execute("SELECT rowid FROM words WHERE words MATCH ? LIMIT ?", (query, most + 1))
        numbers = [number for (number,) in rows]
        return numbers if len(numbers) <= most else []

    def governing(self, path: str) -> dict[int, Card]:
        """The cards that govern a file: declared scopes first, then the most exact, then the newest."""
        from parley.decisions import scope

        anchors = [ANY_ANCHOR, *path.split("/")[:100]]
        rows = self._database.execute(
            f"SELECT card FROM scopes WHERE anchor IN ({','.join('?' * len(anchors))}) AND ? GLOB pattern"
            " ORDER BY is_declared DESC, length(pattern) DESC, date DESC LIMIT ?",
            (*anchors, path, MOST_GOVERNING),
        )
        cards = {number: self.card(number) for (number,) in rows.fetchall()}
        return {number: card for number, card in cards.items() if scope.governs(card.decision, path)}
