"""Each kind of record as entries of the log. The formats' own readers do the parsing."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from parley import Refusal, files, markdown, places, yamltext
from parley.council import summary
from parley.decisions import council_entries, discussions, lineage, prose
from parley.decisions.entries import LoggedDecision, Problem, Reading
from parley.decisions.sources import Discovery, RecordFiles
from parley.formats import adr, decision, record, spec


def read_all(survey: Discovery) -> list[Reading]:
    """The whole log from its files, with supersession linked."""
    readings = [read(survey.project, holder) for holder in survey.holders]
    linked = iter(lineage.link([entry for reading in readings for entry in reading.entries]))
    return [reading._replace(entries=[next(linked) for _ in reading.entries]) for reading in readings]


def read(project: Path, holder: RecordFiles) -> Reading:
    reader = {"discuss": _discussion, "consult": _record, "council": _council, "spec": _spec, "adr": _adr}
    reader["design"] = _adr
    try:
        reading = reader[holder.source](project, holder)
    except (Refusal, OSError) as refusal:
        return Reading(holder.source, holder.path, unreadable=[problem(project, holder.path, refusal)])
    return reading._replace(entries=list(_identified(reading)))


def problem(project: Path, path: str, refusal: Refusal | OSError) -> Problem:
    """A reader's refusal, which opens with a file's name and perhaps a line."""
    if isinstance(refusal, OSError):
        name = places.relative(project, Path(refusal.filename or path))
        return Problem(name, 1, f"{refusal.strerror}; check the path and its permissions")
    said = str(refusal).removeprefix(f"{project}/")
    found = re.match(rf"({re.escape(path)}(?:/[^\s:]+)?)(?::(\d+))?:? (.*)", said)
    return Problem(found[1], int(found[2] or 1), found[3]) if found else Problem(path, 1, said)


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
        raise Refusal(f"{path} is empty; write it or delete it")
    return text


def _name_as_title(path: str) -> str:
    stem = posixpath.basename(path)[:-3]
    return re.sub(r"(?i)^(d|adr[-_]?)?[\d-]+[-_](adr-)?", "", stem).replace("-", " ").capitalize() or stem


def _discussion(project: Path, holder: RecordFiles) -> Reading:
    """One unreadable file does not hide the others."""
    reading = Reading("discuss", holder.path, posixpath.basename(holder.path), prose.iso_date(holder.path))
    entries, unreadable = [], []
    for path in holder.files:
        try:
            if posixpath.dirname(path) == holder.path:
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
    entries = []
    for item in (*found.unwritten, *found.outline.having("rejected")):
        title, reason = item.title or item.label, item.detail
        if item.state == "rejected" and not reason and (aside := re.fullmatch(r"(.+?) ?[(（]([^()（）]+)[)）]", title)):
            title, reason = aside.groups()
        entry = reading.item(path, item.start + 1, title, item.state)
        entries.append(entry._replace(label=item.label, reason=reason, text=markdown.inline(reason)))
    deferred = [f"Deferred: {item.name}" for item in found.outline.having("deferred") if not item.done]
    return reading._replace(
        entries=entries,
        undocumented=entries[: len(found.unwritten)],
        open_questions=[*(item.name for item in found.outline.open_questions), *deferred],
    )


def _document(path: str, text: str) -> LoggedDecision:
    found, number = decision.read(text), decision.number(posixpath.basename(path))
    several = None if found.choice else markdown.section(text, "Decisions")
    return LoggedDecision(
        key=path,
        path=path,
        title=found.title or _name_as_title(path),
        status=found.status,
        date=found.date,
        source="discuss",
        label="" if number is None else f"D{number:02}",
        choice=several.body if several else found.choice,
        reason=found.reasons,
        rejected=prose.options(found.rejected) or prose.crossed_out(found.options),
        supersedes=found.supersedes,
        superseded_by=found.superseded_by,
        supersedes_in_part=found.supersedes_in_part,
        keywords=found.keywords,
        context=found.context,
        text=text,
    )


def _record(project: Path, holder: RecordFiles) -> Reading:
    text = _text(project, holder.path)
    found = record.parse(text)
    reading = Reading("consult", holder.path, found.topic or _name_as_title(holder.path), prose.iso_date(found.date))
    entries = _marked(reading, holder.path, found)
    questions = [item.title for item in found.open_questions]
    return reading._replace(entries=entries, open_questions=questions, voices=found.voices, text=text)


def _marked(reading: Reading, path: str, found: record.Record) -> list[LoggedDecision]:
    return [
        reading.item(path, item.line, item.title, item.status)._replace(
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
        for item in found.decisions
    ]


def _spec(project: Path, holder: RecordFiles) -> Reading:
    text = _text(project, holder.path)
    title = re.sub(r"(?i)^spec\s?[:：]\s*", "", markdown.plain(markdown.title(text))) or _name_as_title(holder.path)
    reading = Reading("spec", holder.path, title, prose.iso_date(markdown.fields(text).get("date", "")))
    bodies = {part.start + 1: part.body for part in markdown.sections(text)}
    entries = [
        reading.item(holder.path, each.line, each.title)._replace(
            choice=each.choice or bodies[each.line],
            reason=each.rationale,
            rejected=prose.options(each.alternatives),
            text=re.sub(r"\n(?=\*\*)", "\n\n", bodies[each.line]),  # Each labelled part is a paragraph.
        )
        for each in spec.parse(text).decisions
    ]
    return reading._replace(entries=entries)


def _council(project: Path, holder: RecordFiles) -> Reading:
    found = summary.read(project, project / holder.path)
    path = found.document or f"{holder.path}/session.md"
    text = files.read_text(places.inside(project, path)) if found.document else ""
    reading = Reading("council", holder.path, found.title, prose.iso_date(found.created), voices=found.voices)
    notes = record.parse(text)
    entries = council_entries.read(reading, found, path, text) or _marked(reading, path, notes)
    questions = [item.title for item in notes.open_questions]
    return reading._replace(entries=entries, open_questions=questions, text=text, council=found)


def _adr(project: Path, holder: RecordFiles) -> Reading:
    text, name = _text(project, holder.path), posixpath.basename(holder.path)
    found, number = adr.read(text), adr.number(name)
    date = prose.iso_date(found.date) or prose.iso_date(name)
    if number is None and not (prose.iso_date(name) or found.status or found.choice):
        return Reading("adr", holder.path)  # Some other page that lives beside the records.
    entry = LoggedDecision(
        key=holder.path,
        path=holder.path,
        title=found.title or _name_as_title(holder.path),
        status=found.status or "accepted",
        date=date,
        source="adr",
        label="" if number is None else f"ADR {number}",
        choice=found.choice,
        reason=found.reasons,
        dissent=prose.options(found.dissent),
        rejected=prose.options(found.rejected) or prose.passed_over(found.options, found.choice),
        supersedes=found.supersedes,
        superseded_by=found.superseded_by,
        exported_from=found.origin[0],
        fingerprint=found.origin[1],
        context=found.context,
        text=adr.ORIGIN.sub("", yamltext.split_front_matter(text)[1]),
    )
    return Reading("adr", holder.path, entry.title, date, [entry])
