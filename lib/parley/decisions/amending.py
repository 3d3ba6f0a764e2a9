"""Amending decisions: the record, its outline, its file name and the links to it change together or not at all."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places
from parley.decisions import discussions, lineage, readers, record_paths, renaming, settling, supersession
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import Discovery
from parley.formats import (
    amendments,
    decision,
    decision_drafts,
    outline_edits,
    record_edits,
    status_edits,
    word_tables,
)
from parley.formats.record_edits import Excerpt

OUTLINE_NOTES = {"deprecated": "retired", "rejected": "rejected", "proposed": "proposed again", "deferred": "deferred"}
NUMBER_IN_NAME = re.compile(r"(?:[A-Za-z]{1,12}[-_]?){0,3}?\d[\d-]*?[-_](?:adr-)?(?=\D)")


class Amendment(NamedTuple):
    """What is None or empty stays as it is. A term without values is removed."""

    status: str | None
    title: str | None
    terms: dict[str, Sequence[str]]  # Globs are given from the repository's top.
    person: str
    reason: str


class Log:
    """The log's records, with the edits made to them so far."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self._before: dict[Path, bytes] = {}
        self._renamed: list[tuple[Path, Path]] = []
        discovery = Discovery(top)
        self._records = discovery.records
        self.entries = [entry for reading in readers.read_all(discovery) for entry in reading.entries]

    @property
    def changed(self) -> list[Path]:
        new_names = dict(self._renamed)
        return [new_names.get(path, path) for path in self._before]

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            for old, new in reversed(self._renamed):
                new.rename(old)
            for path, content in self._before.items():
                if path.exists():
                    files.write(path.resolve(), content)
            raise

    def edit(self, path: Path, text: str) -> None:
        if text != files.read_text(places.inside(self.top, path)):
            self.keep(path)
            files.edit(path, text)

    def keep(self, path: Path) -> None:
        if path.is_file():
            self._before.setdefault(path, path.read_bytes())

    def rename(self, old: Path, new: Path) -> None:
        renaming.rename(self.top, old, new, self.edit)
        self._renamed.append((old, new))

    def in_file(self, path: str) -> list[LoggedDecision]:
        """A file's decisions as it now stands, before supersession is linked."""
        holder = next(record for record in self._records if f"{path}/".startswith(f"{record.path}/"))
        if holder.source == "discuss":
            holder = holder._replace(files=[path])
        found = readers.read(self.top, holder).entries
        return sorted((entry for entry in found if entry.path == path), key=lambda entry: entry.line)

    def twins(self, entry: LoggedDecision) -> list[LoggedDecision]:
        """A decision's exports, or an export's original. They are one decision, and are amended together."""
        original = entry.exported_from or entry.key
        same = (each for each in self.entries if original in (each.key, each.exported_from))
        return [each for each in same if each.key != entry.key and not each.checkout]


def amend(log: Log, key: str, wanted: Amendment) -> LoggedDecision:
    """Returns the decision as it now reads."""
    path = next(entry.path for entry in log.entries if entry.key == key)
    others = log.in_file(path)
    at = [entry.key for entry in others].index(key)
    old = others.pop(at)
    excerpt = _excerpt(log, old, others)
    if wanted.status and (wanted.status == status_of(old) or (wanted.status == "accepted" and old.in_force)):
        _give_reason(excerpt, wanted.status, wanted.reason)
        wanted = wanted._replace(status=None)
    _rewrite(log.top, excerpt, old, wanted)
    log.edit(log.top / path, excerpt.whole_text)
    new = _read_back(log, old, others, at, wanted)

    if old.source == "discuss":
        _keep_outline_in_step(log, old, new)
    if new.in_force and not old.in_force:
        _supersede(log, new)
    return _keep_name_in_step(log, old, new) if new.title != old.title else new


def status_of(entry: LoggedDecision) -> str:
    return "accepted" if entry.status == "confirmed" else entry.status


def _excerpt(log: Log, entry: LoggedDecision, others: list[LoggedDecision]) -> Excerpt:
    text = files.read_text(log.top / entry.path)
    if entry.key == entry.path:
        return Excerpt(text, entry.path)
    if entry.source == "council":
        if entry.path.endswith("/session.md"):
            raise Refusal("this council has no document yet", "finish it with `parley council-next`", path=entry.path)
        text, start = amendments.with_section(text, entry.key.rpartition("#")[2])
        return Excerpt(text, entry.path, start)
    limit = min((each.line - 1 for each in others if each.line > entry.line), default=None)
    return record_edits.excerpt(text, entry.path, entry.line - 1, limit)


def _rewrite(top: Path, excerpt: Excerpt, old: LoggedDecision, wanted: Amendment) -> None:
    if wanted.status:
        excerpt.set_status(_status_words(excerpt, old, wanted.status), wanted.status)
        _give_reason(excerpt, wanted.status, wanted.reason)
        settles = wanted.status == "accepted" or (wanted.status == "rejected" and not old.in_force)
        if settles and wanted.person and not old.decided_by:
            excerpt.add_term("decided_by", [wanted.person], "Decided By")
        elif wanted.status == "accepted" and wanted.person not in old.decided_by:
            excerpt.add_term("decided_by", [wanted.person], "Accepted By")
    for name, values in wanted.terms.items():
        if list(values) != _values(old, name):
            excerpt.set_term(name, record_paths.spelled(top, old.path, values) if name == "applies_to" else values)
            if old.source == "council" and not values:
                excerpt.add_field(name.replace("_", " ").title(), "none")
    if wanted.title and wanted.title != old.title:
        if old.source == "council":
            amendments.set_title(excerpt, wanted.title)
        else:
            excerpt.set_title(old.title, wanted.title)


def _give_reason(excerpt: Excerpt, status: str, reason: str) -> None:
    label = f"Why {markdown.key(decision.STATUS_WORDS[status]).capitalize()}"
    if reason and markdown.key(f"{label} {reason}") not in map(markdown.key, excerpt.lines):
        excerpt.add_field(label, markdown.inline(reason))


def _status_words(excerpt: Excerpt, entry: LoggedDecision, status: str) -> str:
    if entry.source == "discuss":
        return decision.STATUS_WORDS[status]
    if entry.source in ("consult", "council", "spec"):
        return markdown.key(decision.STATUS_WORDS[status])
    language = status_edits.language("\n".join(excerpt.lines), entry.path)
    word = word_tables.STATUS_WORDS[status][language].partition(",")[0]
    return f"已{word}" if language == "zh" else word


def _values(entry: LoggedDecision, name: str) -> list[str]:
    value = getattr(entry, name)
    return list(filter(None, [value] if isinstance(value, str) else value))


def _read_back(
    log: Log, old: LoggedDecision, others: list[LoggedDecision], at: int, wanted: Amendment
) -> LoggedDecision:
    """Records come in too many layouts to trust an edit unread."""
    found = log.in_file(old.path)
    new = found.pop(at) if len(found) == len(others) + 1 else None
    is_alone = [_essence(each) for each in found] == [_essence(each) for each in others]
    if new is None or not is_alone:
        missed = ["record"]
    else:
        missed = [name for name, values in wanted.terms.items() if _values(new, name) != list(values)]
        if status_of(new) != (wanted.status or status_of(old)):
            missed.append("status")
        if markdown.key(new.title) != markdown.key(wanted.title or old.title):
            missed.append("title")
    if new is None or missed:
        what = missed[0].replace("applies_to", "scope").replace("forbids", "rules")
        remedy = (
            "edit it by hand; a folder such as rejected/ also sets a status" if what == "status" else "edit it by hand"
        )
        raise Refusal(f"its {what} cannot be changed safely", remedy, path=old.path, line=old.line)
    return new


def _essence(entry: LoggedDecision) -> tuple[object, ...]:
    return entry.title, entry.status, entry.applies_to, entry.forbids, entry.revisit


def _keep_outline_in_step(log: Log, old: LoggedDecision, new: LoggedDecision) -> None:
    path = log.top / new.path
    discussion = discussions.load(path.parent.parent)
    text = "\n".join(discussion.outline.lines)
    if new.in_force and not old.in_force:
        names = new.question.split("\n") if new.question else [old.title]
        items = settling.last_first([settling.find_item(discussion, name) for name in names])
        document = files.read_text(path)
        for words in filter(None, settling.moved_words(discussion, items)):
            document = decision_drafts.with_notes(document, words)
        log.edit(path, document)
        text = settling.confirmed(discussion, items, new.title, new.choice, path)

    for item in settling.rows_of(text, path):
        if new.status != old.status:
            text = outline_edits.without_notes(text, item, list(OUTLINE_NOTES.values()))
            if new.status in OUTLINE_NOTES:
                text = outline_edits.with_note(text, item, OUTLINE_NOTES[new.status])
        if new.title != old.title:
            text = outline_edits.with_title(text, item, old.title, new.title)
    if discussion.is_in_passing:
        text = text.replace(f": {markdown.inline(old.title)}\n", f": {markdown.inline(new.title)}\n", 1)
    log.edit(discussion.path, text)


def _supersede(log: Log, accepted: LoggedDecision) -> None:
    """Carry out what a proposal was to replace. The log links the rest, such as a part of a decision."""
    resolver, by_key = lineage.Resolver(log.entries), {entry.key: entry for entry in log.entries}
    for name in accepted.supersedes:
        old = by_key.get(resolver.find(accepted, name) or "")
        if not old or old.checkout or old.key != old.path or name in accepted.supersedes_in_part:
            continue
        if rivals := [key for key in old.superseded_by if key != accepted.key and by_key[key].in_force]:
            remedy = f"record a decision that supersedes {rivals[0]}, or retire that first"
            raise Refusal(f"{old.path}, which it was to replace, has been replaced since", remedy, path=accepted.path)
        path = log.top / old.path
        log.keep(path)
        if old.source == "discuss":
            log.keep(path.parent.parent / "outline.md")
        fragment = "" if accepted.key == accepted.path else f"#{accepted.key.rpartition('#')[2]}"
        supersession.mark(path, log.top / f"{accepted.path}{fragment}")


def _keep_name_in_step(log: Log, old: LoggedDecision, new: LoggedDecision) -> LoggedDecision:
    titles = old.title, new.title
    for page, text in renaming.mended_links(log.top, old.key, posixpath.basename(old.key), titles).items():
        log.edit(page, text)
    if old.key != old.path:
        if new.key != old.key:
            for page, text in renaming.mended_links(log.top, old.key, posixpath.basename(new.key)).items():
                log.edit(page, text)
        return new
    path = log.top / old.path
    number = NUMBER_IN_NAME.match(path.stem)
    if not number and path.stem != markdown.slug(old.title):
        return new  # The name says nothing of the title, as with index.md or ADR-007.md.
    renamed = path.with_name(f"{number[0] if number else ''}{markdown.slug(new.title, 'decision')}{path.suffix}")
    if renamed != path:
        log.rename(path, renamed)
    name = places.relative(log.top, renamed)
    return new._replace(key=name, path=name)
