"""Bringing a project's store up to date. It runs in a process of its own, which a hook need not wait for."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from parley import Refusal, files, places, settings
from parley.decisions import index, prose, revisits, scope
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import Discovery
from parley.delivery import memory, relevance, store, watching
from parley.delivery.store import Mention
from parley.hosts import hooklog

SETTING = "delivery.enabled"
MOST_FILES_TO_WAIT_FOR = 600  # About a second and a half of reading.
MOST_CARDS_TO_WAIT_FOR = 1500
LARGE = 2000  # Records or folders. From here a refresh is too slow to wait for on a mere suspicion.
MOST_FILES_TO_ADD = 50
MOST_MENTIONS = 200
QUICK_SURVEY = 0.4  # Processor seconds. A slower look for stale decisions runs behind the turn.
ADD_WORDS = "INSERT INTO words (rowid, title, names, gist, body, about, touches) VALUES (?, ?, ?, ?, ?, ?, ?)"


class Difference(NamedTuple):
    """Between the log and the store's cards."""

    log: list[LoggedDecision]
    new: list[tuple[LoggedDecision, str]]  # Each with its text.
    gone: list[int]


def is_enabled(project: Path) -> bool:
    """A project can turn delivery off, but cannot turn it on against the user's own setting."""
    for place in (None, project, places.repository(project)):
        try:
            if not settings.switch(SETTING, True, place):
                return False
        except Refusal as refusal:  # A mistyped file must not silence the decisions. The log passes it on to doctor.
            hooklog.log("ERROR", f"deliver_decisions: {refusal}")
    return True


def _connected(project: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(store.database_path(project), timeout=30, isolation_level=None))


def _facts(project: Path) -> dict[str, Any]:
    """Those of the last refresh. A store that is damaged, or that other code made, is deleted."""
    with suppress(sqlite3.DatabaseError, ValueError), _connected(project) as database:
        facts = {name: json.loads(value) for name, value in database.execute("SELECT name, value FROM facts")}
        if facts.get("code") == index.code_version():
            return facts
    store.database_path(project).unlink(missing_ok=True)
    return {"code": index.code_version()}


def _save_facts(database: sqlite3.Connection, facts: dict[str, Any]) -> None:
    rows = [(name, json.dumps(value)) for name, value in facts.items()]
    database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)


def refresh(project: Path, on_long_work: Callable[[], None], on_ready: Callable[[], None]) -> None:
    """`on_ready` is called once the store can be used. Only slow work on marks for staleness follows it."""
    folder = store.folder(project)
    (places.data() / "state/delivery").mkdir(mode=0o700, parents=True, exist_ok=True)
    is_first = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)

    def on_many_records() -> None:
        (folder / "busy").write_text("records")
        on_long_work()

    with files.locked(folder):
        try:
            facts = _refresh(project, on_many_records, may_only_add=True)
            if not facts["log_version"]:
                on_ready()
                facts = _refresh(project, on_many_records)
        except sqlite3.DatabaseError:
            store.database_path(project).unlink(missing_ok=True)
            facts = _refresh(project, on_many_records)
        finally:
            (folder / "busy").unlink(missing_ok=True)
    is_slow = facts["is_large"] or facts.get("survey_seconds", 0) > QUICK_SURVEY
    is_surveyed = not facts["size"] or (not is_slow and _mark_stale(project, seconds=2))
    on_ready()
    if not is_surveyed:
        _mark_stale(project, seconds=60)
    memory.prune()
    if is_first:
        _prune_projects()


def _prune_projects() -> None:
    for checked in list((places.data() / "state/delivery/projects").glob("**/.state/checked")):
        if store.stamp(str(checked)) < time.time_ns() - memory.KEEP_DAYS * 86400 * 10**9:
            shutil.rmtree(checked.parent, ignore_errors=True)


def _refresh(project: Path, on_long_work: Callable[[], None], may_only_add: bool = False) -> dict[str, Any]:
    root, looked = places.repository(project), watching.now(project)
    enabled = is_enabled(project)
    discovery = Discovery(root) if enabled else None
    record_files = [path for holder in discovery.records for path in holder.files] if discovery else []
    stamps = {path: store.stamp(os.path.join(root, path)) for path in record_files}
    log_version = memory.checksum(json.dumps([str(root), stamps]))

    facts = _facts(project)
    with _connected(project) as database:
        database.executescript(store.SCHEMA)
        database.execute("PRAGMA cache_spill = OFF")  # Readers are then kept out only while it commits.
        database.execute("BEGIN IMMEDIATE")
        is_changed = facts.get("log_version") != log_version
        is_hurried = is_changed and may_only_add and facts.get("is_large")
        if is_hurried and discovery and (added := _plain_additions(database, discovery, stamps, facts["looked"])):
            _update_cards(database, Difference([], [(each, each.text) for each in added], []), stamps)
            numbers = dict(database.execute("SELECT key, id FROM cards"))
            facts["size"] += len(added)
            facts["with_rules"] += [numbers[each.key] for each in added if each.forbids]
            log_version = ""  # The full comparison is still owed.
        elif is_changed:
            difference = _difference(database, discovery, stamps, on_long_work)
            _update_cards(database, difference, stamps)
            facts.update(_summary(database, difference.log, stamps))
        proposals = [Mention(*each).path for each in facts["proposals"]]
        watched = watching.choose(project, root, discovery, stamps, proposals)
        is_large = bool(discovery and max(len(record_files), discovery.scan.folder_count) > LARGE)
        facts.update(root=str(root), enabled=enabled, looked=looked, log_version=log_version, is_large=is_large)
        facts["whole_log"] = {} if is_large else watching.whole_log(root, discovery, record_files, looked)
        _save_facts(database, {**facts, "stamps": watched.stamps(root, looked)})
        database.execute("COMMIT")
        patterns = database.execute("SELECT DISTINCT anchor, pattern FROM scopes").fetchall()
    has_anything = bool(facts["size"] or facts["proposals"])
    watching.tell_shell(project, root, watched, looked, patterns if has_anything else None, bool(facts["with_rules"]))
    return facts


def _is_delivered(decision: LoggedDecision) -> bool:
    """An exported ADR would repeat its original."""
    return decision.in_force and not decision.exported_from


def _plain_additions(
    database: sqlite3.Connection, discovery: Discovery, stamps: dict[str, int], since: int
) -> list[LoggedDecision]:
    """The decisions just recorded, if no other changed and they replace none. Linking a huge log takes seconds."""
    from parley.decisions import readers

    changed = {path for path, stamp in stamps.items() if stamp >= since}
    if len(changed) > MOST_FILES_TO_ADD:
        return []
    holders = [holder for holder in discovery.records if not changed.isdisjoint(holder.files)]
    entries = [entry for holder in holders for entry in readers.read(discovery.project, holder).entries]
    news = [entry for entry in entries if entry.path in changed and not entry.only_in_outline]
    for entry in news:
        is_known = database.execute("SELECT 1 FROM cards WHERE key = ?", (entry.key,)).fetchone()
        if is_known or entry.supersedes or entry.superseded_by:
            return []
    return [entry._replace(choice=prose.gist(entry.choice)) for entry in news if _is_delivered(entry)]


def _difference(
    database: sqlite3.Connection, discovery: Discovery | None, stamps: dict[str, int], on_long_work: Callable[[], None]
) -> Difference:
    numbers = {
        (fields, stamp): number for number, fields, stamp in database.execute("SELECT id, fields, stamp FROM cards")
    }

    def on_backlog(count: int) -> None:
        if count > MOST_FILES_TO_WAIT_FOR:
            on_long_work()

    def compare(log: index.Index) -> Difference:
        decisions = list(log.entries())
        wanted = {(json.dumps(each), stamps.get(each.path, 0)): each for each in decisions if _is_delivered(each)}
        new = [decision for content, decision in wanted.items() if content not in numbers]
        if len(new) > MOST_CARDS_TO_WAIT_FOR:
            on_long_work()
        gone = [number for content, number in numbers.items() if content not in wanted]
        return Difference(decisions, [(decision, log.own_text(decision.key)) for decision in new], gone)

    if not discovery or not discovery.records:
        return Difference([], [], list(numbers.values()))
    return index.ask_about(discovery, compare, on_backlog)


def _update_cards(database: sqlite3.Connection, difference: Difference, stamps: dict[str, int]) -> None:
    for number in difference.gone:
        database.execute("DELETE FROM cards WHERE id = ?", (number,))
        database.execute("DELETE FROM scopes WHERE card = ?", (number,))
        database.execute("DELETE FROM words WHERE rowid = ?", (number,))
    for decision, text in reversed(difference.new):  # So that the newest has the highest number.
        card = (decision.key, json.dumps(decision), stamps.get(decision.path, 0))
        added = database.execute("INSERT INTO cards VALUES (NULL, ?, ?, ?)", card).lastrowid
        database.execute(ADD_WORDS, (added, *relevance.columns(decision, text)))
        for pattern in scope.shell_patterns(decision):
            values = (store.anchor(pattern), pattern, bool(decision.applies_to), decision.date, added)
            database.execute("INSERT INTO scopes VALUES (?, ?, ?, ?, ?)", values)


def _summary(database: sqlite3.Connection, log: list[LoggedDecision], stamps: dict[str, int]) -> dict[str, Any]:
    def mention(decision: LoggedDecision, date: str) -> Mention:
        return Mention(decision.title, decision.path, date, stamps.get(decision.path, 0))

    numbers = dict(database.execute("SELECT key, id FROM cards"))
    delivered = list(filter(_is_delivered, log))
    own = [each for each in log if not each.exported_from and not each.checkout]
    proposals = [mention(each, each.date) for each in own if each.status == "proposed"]
    dated = [mention(each, day) for each in own if each.in_force and (day := revisits.day(each.revisit))]
    return {
        "size": len(delivered),
        "with_rules": [numbers[each.key] for each in delivered if each.forbids],
        "proposal_count": len(proposals),
        "proposals": proposals[:MOST_MENTIONS],
        "revisits": sorted(dated, key=lambda each: each.date)[:MOST_MENTIONS],
    }


def _mark_stale(project: Path, seconds: float) -> bool:
    """Whether it ended in time. It takes a lock of its own, so that the next refresh need not wait."""
    from parley.decisions import staleness

    lock = store.folder(project) / "survey"
    lock.mkdir(exist_ok=True)
    with suppress(Refusal), files.locked(lock, 0), _connected(project) as database:
        before = os.times()
        rows = database.execute("SELECT fields FROM cards").fetchall()
        decisions = [LoggedDecision(*json.loads(fields)) for (fields,) in rows]
        signs = staleness.find(places.repository(project), decisions, seconds)
        after = os.times()
        database.execute("BEGIN IMMEDIATE")
        database.execute("DELETE FROM stale")
        database.executemany("INSERT INTO stale VALUES (?, ?)", [(key, each[0].kind) for key, each in signs.items()])
        _save_facts(database, {"survey_seconds": sum(after[:4]) - sum(before[:4])})
        database.execute("COMMIT")
        return after.elapsed - before.elapsed < seconds
    return True
