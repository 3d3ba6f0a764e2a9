"""Each kind of record as entries of the log. The formats' own readers do the parsing."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from parley import Refusal, files, markdown, places
from parley.council import summary
from parley.decisions import council_entries, discussions, lineage, prose, record_paths, sources, team_records
from parley.decisions.entries import LoggedDecision, Problem, Reading
from parley.decisions.sources import Discovery, RecordFiles
from parley.formats import amendments, decision, record, spec, terms
from parley.formats.fields import Fields


def read_all(discovery: Discovery) -> list[Reading]:
    """The whole log from its files, with supersession linked."""
    readings = [read(discovery.project, located) for located in discovery.records]
    linked = iter(lineage.link([entry for reading in readings for entry in reading.entries]))
    return [reading._replace(entries=[next(linked) for _ in reading.entries]) for reading in readings]


def read(project: Path, located: RecordFiles) -> Reading:
    try:
        reading = sources.parser(located.source)(project, located)
    except (Refusal, OSError) as refusal:
        return Reading(located.source, located.path, unreadable=[problem(project, located.path, refusal)])
    return reading._replace(entries=[_placed(project, entry) for entry in _identified(reading)])


def _placed(project: Path, entry: LoggedDecision) -> LoggedDecision:
    return entry._replace(
        applies_to=record_paths.from_top(project, entry.path, entry.applies_to),
        named_paths=record_paths.named(project, entry.path, f"{entry.title}\n\n{entry.text}"),
    )


def problem(project: Path, path: str, error: Refusal | OSError) -> Problem:
    """Why a record could not be read. The error may name one of the record's files."""
    refusal = Refusal.of(error) if isinstance(error, OSError) else error
    place = places.relative(project, project / refusal.path) if refusal.path else path
    return Problem(place, refusal.line or 1, refusal.message)


def _identified(reading: Reading) -> Iterator[LoggedDecision]:
    taken: Counter[str] = Counter()
    for entry in reading.entries:
        taken[entry.key] += 1
        repeat = f"~{taken[entry.key]}" if taken[entry.key] > 1 else ""
        traits = "\n".join((entry.date, entry.topic, entry.title, entry.choice))
        fingerprint = entry.fingerprint or hashlib.sha256(traits.encode(errors="replace")).hexdigest()[:12]
        yield entry._replace(key=entry.key + repeat, fingerprint=fingerprint)


def _text(project: Path, path: str) -> str:
    text = files.read_text(project / path)
    if not text.strip():
        raise Refusal("is empty", "write it or delete it", path=path)
    return text


def read_discussion(project: Path, located: RecordFiles) -> Reading:
    """One unreadable file does not hide the others."""
    reading = Reading("discuss", located.path, posixpath.basename(located.path), prose.iso_date(located.path))
    entries, unreadable = [], []
    for path in located.files:
        try:
            if posixpath.dirname(path) == located.path:
                reading = _outline(project, reading, path)
            else:
                entries.append(_document(path, _text(project, path)))
        except (Refusal, OSError) as refusal:
            unreadable.append(problem(project, path, refusal))
    entries = [entry._replace(topic=reading.title, date=entry.date or reading.date) for entry in entries]
    return reading._replace(entries=[*entries, *reading.entries], unreadable=unreadable)


def _outline(project: Path, reading: Reading, path: str) -> Reading:
    """Its open questions, and what it confirms or rejects that no document holds."""
    found = discussions.load(project / reading.path)
    reading = reading._replace(title=found.title)
    deferred = [item for item in found.outline.having("deferred") if not item.done]
    entries = []
    for item in (*found.unwritten, *found.outline.having("rejected"), *deferred):
        title, reason = item.title or item.label, item.detail
        if (
            item.state != "confirmed"
            and not reason
            and (aside := re.fullmatch(r"(.+?) ?[(（]([^()（）]+)[)）]", title))
        ):
            title, reason = aside.groups()
        entry = reading.item(path, item.start + 1, title, item.state)
        entries.append(entry._replace(label=item.label, reason=reason, text=markdown.inline(reason)))
    put_off = [f"Deferred: {item.name}" for item in deferred]
    return reading._replace(
        entries=entries,
        undocumented=entries[: len(found.unwritten)],
        open_questions=[*(item.name for item in found.outline.open_questions), *put_off],
    )


def _document(path: str, text: str) -> LoggedDecision:
    found, number = decision.read(text), decision.number(posixpath.basename(path))
    return LoggedDecision(
        key=path,
        path=path,
        title=found.title or prose.name_as_title(path),
        status=found.status,
        date=found.date,
        source="discuss",
        label="" if number is None else f"D{number:02}",
        choice=found.choice,
        reason=found.reasons,
        rejected=prose.options(found.rejected) or prose.crossed_out(found.options),
        supersedes=found.supersedes,
        superseded_by=found.superseded_by,
        supersedes_in_part=found.supersedes_in_part,
        keywords=found.keywords,
        dissent=prose.options(found.dissent),
        context=found.context,
        text=text,
    ).with_terms(found.terms)


def read_record(project: Path, located: RecordFiles) -> Reading:
    text = _text(project, located.path)
    found = record.parse(text)
    reading = Reading(
        "consult", located.path, found.topic or prose.name_as_title(located.path), prose.iso_date(found.date)
    )
    entries = _marked(reading, located.path, found)
    questions = [item.title for item in found.open_questions]
    return reading._replace(entries=entries, open_questions=questions, voices=found.voices, text=text)


def _marked(reading: Reading, path: str, found: record.Record) -> list[LoggedDecision]:
    return [
        reading.item(path, item.line, item.title, item.status if item.id else _stated_status(item.text))
        ._replace(
            key=f"{path}#{item.id or markdown.slug(item.title, 'decision')}",
            label=item.id,
            choice=record.details(item.text)[0],
            reason=item.why,
            rejected=item.rejected,
            dissent=item.dissent,
            supersedes=item.overturns,
            superseded_by=[item.superseded_by] if item.superseded_by else [],
            text=item.text,
        )
        .with_terms(record.terms_of(item.text))
        for item in found.decisions
    ]


def _stated_status(text: str) -> str:
    """One decision among several in a file is confirmed, unless it has a status field of its own."""
    status = Fields(text).standing().status
    return "confirmed" if status in ("", "accepted") else status


def read_spec(project: Path, located: RecordFiles) -> Reading:
    text = markdown.uniform(_text(project, located.path))
    title = re.sub(r"(?i)^spec\s?[:：]\s*", "", markdown.plain(markdown.title(text))) or prose.name_as_title(
        located.path
    )
    reading = Reading("spec", located.path, title, prose.iso_date(markdown.fields(text).get("date", "")))
    bodies = {part.start + 1: part.body for part in markdown.sections(text)}
    entries = [
        reading.item(located.path, each.line, each.title, _stated_status(bodies[each.line]))
        ._replace(
            choice=each.choice or bodies[each.line],
            reason=each.rationale,
            rejected=prose.options(each.alternatives),
            text=re.sub(r"\n(?=\*\*)", "\n\n", bodies[each.line]),  # Each labelled part is a paragraph.
        )
        .with_terms(terms.read(bodies[each.line]))
        for each in spec.parse(text).decisions
    ]
    return reading._replace(entries=entries)


def read_council(project: Path, located: RecordFiles) -> Reading:
    found = summary.read(project, project / located.path)
    path = found.document or f"{located.path}/session.md"
    text = files.read_text(places.inside(project, path)) if found.document else ""
    reading = Reading("council", located.path, found.title, prose.iso_date(found.created), voices=found.voices)
    notes = record.parse(text)
    entries = council_entries.read(reading, found, path, text)
    if not found.decision and not found.decisions:
        entries += [council_entries.of_the_conductor(each, found) for each in _marked(reading, path, notes)]
    amended = amendments.read(text)
    entries = [_amended(entry, amended.get(entry.key.rpartition("#")[2], "")) for entry in entries]
    questions = [item.title for item in notes.open_questions]
    return reading._replace(entries=entries, open_questions=questions, text=text, council=found)


def _amended(entry: LoggedDecision, amendment: str) -> LoggedDecision:
    if not amendment:
        return entry
    fields, stated = Fields(amendment), terms.stated(amendment)
    given = terms.of(stated)
    return entry._replace(
        title=markdown.plain(fields.value("title")) or entry.title,
        status=_stated_status(amendment) if fields.named("status") else entry.status,
        **{place.name: getattr(given, place.name) for place in stated},
    )


def read_adr(project: Path, located: RecordFiles) -> Reading:
    return team_records.of_adr_file(located.path, _text(project, located.path))


def read_design(project: Path, located: RecordFiles) -> Reading:
    return team_records.of_design_file(located.path, files.read_text(project / located.path))
