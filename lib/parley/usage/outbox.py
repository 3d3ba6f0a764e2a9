"""Every span ever queued. Its body stays until a collector accepts it, and its id stays for good."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from parley import Refusal, files, places
from parley.usage.spans import Span

# A held span may have arrived, or was rejected. It is sent again only when the user says so.
WAITING, HELD = "waiting", "held"
SCHEMA = """
PRAGMA secure_delete = ON;
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS known (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS unsent (id TEXT UNIQUE NOT NULL, state TEXT NOT NULL, span TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS pauses (url TEXT PRIMARY KEY, until REAL NOT NULL);
"""


def path() -> Path:
    return places.data() / "state" / "traces" / "outbox.db"


class Outbox:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def knows(self, span: Span) -> bool:
        return bool(self._database.execute("SELECT 1 FROM known WHERE id = ?", (span.id,)).fetchone())

    def add(self, spans: Iterable[Span]) -> None:
        """Queue those that were never queued before."""
        with self._database:
            for span in spans:
                if self._database.execute("INSERT OR IGNORE INTO known VALUES (?)", (span.id,)).rowcount:
                    self._database.execute("INSERT INTO unsent VALUES (?, ?, ?)", (span.id, WAITING, json.dumps(span)))

    def waiting(self, most: int = -1) -> list[Span]:
        """The oldest spans that wait."""
        rows = self._database.execute("SELECT span FROM unsent WHERE state = ? ORDER BY rowid LIMIT ?", (WAITING, most))
        return [Span(*json.loads(text)) for (text,) in rows]

    def count(self, state: str) -> int:
        return int(self._database.execute("SELECT count(*) FROM unsent WHERE state = ?", (state,)).fetchone()[0])

    def mark(self, spans: list[Span], state: str) -> None:
        with self._database:
            self._database.executemany("UPDATE unsent SET state = ? WHERE id = ?", [(state, span.id) for span in spans])

    def remove(self, spans: list[Span]) -> None:
        with self._database:
            self._database.executemany("DELETE FROM unsent WHERE id = ?", [(span.id,) for span in spans])

    def settle_held(self, resend: bool) -> None:
        with self._database:
            if resend:
                self._database.execute("UPDATE unsent SET state = ? WHERE state = ?", (WAITING, HELD))
            else:
                self._database.execute("DELETE FROM unsent WHERE state = ?", (HELD,))

    def pause(self, url: str, until: float) -> None:
        with self._database:
            self._database.execute("INSERT OR REPLACE INTO pauses VALUES (?, ?)", (url, until))

    def paused_until(self, url: str) -> float:
        row = self._database.execute("SELECT until FROM pauses WHERE url = ?", (url,)).fetchone()
        return float(row[0]) if row else 0


@contextmanager
def opened(create: bool = True) -> Iterator[Outbox]:
    """The outbox. If there is none and create is false, an empty one that is never saved."""
    if create:
        path().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        with closing(sqlite3.connect(path() if create or path().exists() else ":memory:", timeout=60)) as database:
            database.executescript(SCHEMA)
            yield Outbox(database)
    except sqlite3.OperationalError as error:
        raise Refusal(str(error), "check its permissions and the free space, then try again", path=path()) from None
    except sqlite3.DatabaseError as error:
        raise Refusal(str(error), "restore it, or move it away and accept that spans may repeat", path=path()) from None


@contextmanager
def sole_sender() -> Iterator[None]:
    """Wait for other senders. Queueing needs no such lock, so a slow collector never delays it."""
    with files.locked(path().parent, 600):
        yield
