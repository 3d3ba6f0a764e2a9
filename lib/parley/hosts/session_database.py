"""Reading the SQLite files in which OpenCode and Kilo keep their sessions, and Copilot its to-dos."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from parley import Refusal

SESSIONS = """
WITH RECURSIVE family(id, root) AS (
    SELECT id, id FROM session WHERE parent_id IS NULL
    UNION SELECT session.id, root FROM session JOIN family ON session.parent_id = family.id
)
SELECT id, root, directory, strftime('%Y-%m-%dT%H:%M:%fZ', time_created / 1e3, 'unixepoch'), time_updated / 1e3
FROM session JOIN family USING (id)
"""
MESSAGES = """
SELECT message.id, message.data, part.data FROM message LEFT JOIN part ON part.message_id = message.id
WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""


class Session(NamedTuple):
    id: str
    root: str  # For a subagent, the session that the user started.
    folder: str
    created: str
    changed: float


def sessions(path: Path) -> list[Session]:
    return [Session(*row) for row in _rows(path, SESSIONS)]


def messages(path: Path, session: str) -> Iterator[dict[str, Any]]:
    """A session's messages, in the shape that the host gives its plugins."""
    for (message, info), rows in groupby(_rows(path, MESSAGES, session), key=lambda row: row[:2]):
        try:
            yield {"info": {**json.loads(info), "id": message}, "parts": [json.loads(row[2]) for row in rows if row[2]]}
        except (ValueError, TypeError):
            continue


def todos(path: Path) -> list[str]:
    """The unfinished to-dos of a Copilot session."""
    return [str(title) for (title,) in _rows(path, "SELECT title FROM todos WHERE status != 'done' ORDER BY rowid")]


def _rows(path: Path, query: str, *values: str) -> Iterator[Any]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            yield from database.execute(query, values)
    except sqlite3.Error as error:
        raise Refusal(f"it cannot be read ({error}), so its sessions are left out", path=path) from None
