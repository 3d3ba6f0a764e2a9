"""Bringing a project's store up to date. It runs in a process of its own, which a hook need not wait for."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from parley import files, places, settings
from parley.decisions import index, prose, scope, words
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import Discovery
from parley.delivery import memory, store, watching
from parley.delivery.store import Mention

SETTING = "delivery.enabled"
MOST_FILES_TO_WAIT_FOR = 600  # About a second and a half of reading.
MOST_CARDS_TO_WAIT_FOR = 2500
LARGE = 2000  # Records or folders. From here a refresh is too slow to wait for on a mere suspicion.
MOST_MENTIONS = 200
LONGEST_NAME = 60
LONGEST_BODY = 6000


def is_enabled(project: Path) -> bool:
    """A project can turn delivery off, but cannot turn it on against the user's own setting."""
    return all(settings.switch(SETTING, True, place) for place in (None, project, places.repository(project)))


def refresh(project: Path, on_long_work: Callable[[], None]) -> None:
    folder = store.folder(project)
    (places.data() / "state/delivery").mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    with files.locked(folder):
        try:
            _refresh(project, on_long_work)
        except sqlite3.DatabaseError:
            store.database_path(project).unlink(missing_ok=True)
            _refresh(project, on_long_work)
        finally:
            (folder / "busy").unlink(missing_ok=True)
    memory.prune()


def _refresh(project: Path, on_long_work: Callable[[], None]) -> None:
    root, looked = places.repository(project), watching.now(project)
    enabled = is_enabled(project)
    discovery = Discovery(root) if enabled else None
    record_files = [path for holder in discovery.records for path in holder.files] if discovery else []
    stamps = {path: store.stamp(os.path.join(root, path)) for path in record_files}

    def on_backlog(count: int) -> None:
        if count > MOST_FILES_TO_WAIT_FOR:
            on_long_work()

    with closing(sqlite3.connect(store.database_path(project), timeout=30, isolation_level=None)) as database:
        database.executescript(store.SCHEMA)
        database.execute("PRAGMA cache_spill = OFF")  # Readers are then kept out only while it commits.
        database.execute("BEGIN IMMEDIATE")
        facts = {name: json.loads(value) for name, value in database.execute("SELECT * FROM facts")}
        code = index.code_version()
        log_version = memory.checksum(json.dumps([code, stamps]))
        if facts.get("code") != code or not discovery:
            for table in ("cards", "scopes", "words"):
                database.execute(f"DELETE FROM {table}")
        if not discovery:
            facts.update(_summary(database, [], stamps))
        elif facts.get("log_version") != log_version or not facts["enabled"]:
            update = partial(_update_cards, database, stamps, on_long_work)
            facts.update(_summary(database, index.ask_about(discovery, update, on_backlog), stamps))

        watched = watching.choose(project, root, discovery, stamps, [each[1] for each in facts["proposals"]])
        is_large = bool(discovery and max(len(record_files), discovery.scan.folder_count) > LARGE)
        facts.update(root=str(root), enabled=enabled, looked=looked, code=code, log_version=log_version)
        facts.update(is_large=is_large, stamps=watched.stamps(root, looked))
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)
        database.execute("COMMIT")
        patterns = database.execute("SELECT DISTINCT anchor, pattern FROM scopes").fetchall()
    has_anything = bool(facts["size"] or facts["proposals"])
    watching.tell_shell(project, root, watched, looked, patterns if has_anything else None, bool(facts["with_rules"]))


def _is_delivered(decision: LoggedDecision) -> bool:
    """An exported ADR would repeat its original."""
    return decision.in_force and not decision.exported_from


def _update_cards(
    database: sqlite3.Connection, stamps: dict[str, int], on_long_work: Callable[[], None], log: index.Index
) -> list[LoggedDecision]:
    """Returns the whole log. Only the cards that differ are written."""
    decisions = list(log.entries())
    rows = database.execute("SELECT key, id, fields, stamp FROM cards")
    old = {key: (number, (fields, stamp)) for key, number, fields, stamp in rows}
    new = []
    for decision in filter(_is_delivered, decisions):
        content = (json.dumps(decision), stamps.get(decision.path, 0))
        if decision.key in old and old[decision.key][1] == content:
            del old[decision.key]
        else:
            new.append((decision, content))
    if len(new) > MOST_CARDS_TO_WAIT_FOR:
        on_long_work()

    for number, _ in old.values():
        database.execute("DELETE FROM cards WHERE id = ?", (number,))
        database.execute("DELETE FROM scopes WHERE card = ?", (number,))
        database.execute("DELETE FROM words WHERE rowid = ?", (number,))
    for decision, content in reversed(new):
        number = database.execute("INSERT INTO cards VALUES (NULL, ?, ?, ?)", (decision.key, *content)).lastrowid
        columns = map(words.indexed, _columns(decision, log.own_text(decision.key)))
        database.execute(
            "INSERT INTO words (rowid, title, names, gist, body) VALUES (?, ?, ?, ?, ?)", (number, *columns)
        )
        for pattern in scope.shell_patterns(decision):
            values = (store.anchor(pattern), pattern, bool(decision.applies_to), decision.date, number)
            database.execute("INSERT INTO scopes VALUES (?, ?, ?, ?, ?)", values)
    return decisions


def _columns(decision: LoggedDecision, text: str) -> Iterator[str]:
    """From the most telling to the least."""
    options = [prose.option_name(option)[:LONGEST_NAME] for option in decision.rejected]
    yield " ".join([decision.title, *decision.keywords])
    yield " ".join([*options, *decision.forbids])
    yield " ".join([decision.choice, decision.question, *decision.applies_to])
    yield text[:LONGEST_BODY]


def _summary(database: sqlite3.Connection, log: list[LoggedDecision], stamps: dict[str, int]) -> dict[str, object]:
    def mention(decision: LoggedDecision, date: str) -> Mention:
        return Mention(decision.title, decision.path, date, stamps.get(decision.path, 0))

    numbers = dict(database.execute("SELECT key, id FROM cards"))
    delivered = list(filter(_is_delivered, log))
    proposals = [each for each in log if each.status == "proposed" and not each.exported_from and not each.checkout]
    revisits = [mention(each, date) for each in delivered if (date := _revisit_date(each))]
    return {
        "size": len(delivered),
        "with_rules": [numbers[each.key] for each in delivered if each.forbids],
        "proposal_count": len(proposals),
        "proposals": [mention(each, each.date) for each in proposals[:MOST_MENTIONS]],
        "revisits": sorted(revisits, key=lambda each: each.date)[:MOST_MENTIONS],
    }


def _revisit_date(decision: LoggedDecision) -> str:
    return prose.iso_date(decision.revisit) if re.search(r"\d", decision.revisit) else ""
