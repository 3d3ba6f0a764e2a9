"""Records that a team or another tool wrote, as entries of the log: ADRs, RFCs, logs and design files."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from parley import markdown, yamltext
from parley.decisions import prose
from parley.decisions.entries import LoggedDecision, Reading
from parley.formats import adr, dates, logs, markup, vocabulary
from parley.formats.fields import Fields

LOG_NAME = re.compile(r"(?:\w+ )?(?:decisions?|adrs?)(?: (?:log|records?|register|journal))?|decisionlog|log")
ENDED = ("rejected", "superseded", "deprecated")


def of_adr_file(path: str, written: str) -> Reading:
    """One decision, many, or none if it is some other page that lives beside the records."""
    name, text = _own_name(path), markup.as_markdown(written, path)
    found, label = adr.read(written, path), adr.label(name)
    path_status = _status_in_path(path)
    is_named_as_one = bool(label or dates.iso(name))
    if several := _several(name, text, found, is_named_as_one):
        return _reading("adr", path, text, several, path_status or "accepted", found.date)
    is_counted = bool(re.match(r"ADR ", label) or dates.iso(name))
    has_status = bool(found.status or (path_status and found.choice)) and not _is_named_as_log(name)
    if not (is_counted or has_status or found.states_a_choice):
        return Reading("adr", path)

    # A record that was moved to rejected/ often still says what it said before.
    was_moved = path_status in ENDED and found.status not in ENDED
    entry = LoggedDecision(
        key=path,
        path=path,
        title=found.title or prose.name_as_title(name),
        status=path_status if was_moved else found.status or path_status or "accepted",
        date=found.date or dates.iso(name),
        source="adr",
        label=label,
        exported_from=found.origin[0],
        fingerprint=found.origin[1],
        text=adr.ORIGIN.sub("", yamltext.split_front_matter(text)[1]),
    )
    return Reading("adr", path, entry.title, entry.date, [_with_parts(entry, found)])


def of_design_file(path: str, written: str) -> Reading:
    """OpenSpec's design.md, whose change is a proposal until it is archived, or spec-kit's research.md or plan.md."""
    text, folders = markup.as_markdown(written, path), PurePosixPath(path).parent.parts
    fields = Fields(text)
    is_open_change = "changes" in folders[-2:-1]
    status = fields.standing().status
    if status in ("", "unknown"):  # It may be the status of the work, and not of its decisions.
        status = "proposed" if is_open_change else "accepted"
    date = dates.iso("".join(folders[-1:])) or fields.date()
    return _reading("design", path, text, logs.read(text, is_log=False), status, date)


def _own_name(path: str) -> str:
    """The file's name, or its folder's where each record is a folder with an index page."""
    place = PurePosixPath(path)
    return place.parent.name if place.stem.lower() in ("index", "readme") else place.name


def _status_in_path(path: str) -> str:
    """The status that a name such as 0001-foil.rejected.md gives, or else a folder such as rejected/."""
    place = PurePosixPath(path)
    if len(place.suffixes) > 1 and (in_name := vocabulary.lone_status(place.suffixes[-2][1:])):
        return in_name
    folders = list(place.parent.parts if _own_name(path) == place.name else place.parent.parent.parts)
    while folders and folders[-1].isdecimal():  # As in accepted/2020/.
        folders.pop()
    return vocabulary.lone_status(folders[-1]) if folders else ""


def _is_named_as_log(name: str) -> bool:
    stem = vocabulary.fold(markup.SUFFIX.sub("", name))
    return not adr.label(name) and bool(LOG_NAME.fullmatch(stem) or logs.holds_decisions(stem))


def _several(name: str, text: str, as_one: adr.Adr, is_named_as_one: bool) -> list[logs.Entry]:
    """The file's decisions, unless it is a single record, whose numbered points are no decisions of their own."""
    is_log = _is_named_as_log(name)
    if is_named_as_one and not re.search(r"(?im)^#+ \W*ADR\W?\d.*\n(?s:.*)^#+ \W*ADR\W?\d", text):
        return []
    fields = Fields(text)
    top = min((each.level for each in fields.sections if each is not fields.title), default=0)
    own_parts = {vocabulary.section(each.title) for each in fields.sections if each.level == top}
    has_own_status = any(field.line < fields.head_end + 3 for field in fields.named("status"))
    is_whole_record = as_one.states_a_choice and (has_own_status or {"context", "choice"} <= own_parts)
    found = logs.read(text, is_log or logs.holds_decisions(as_one.title))
    marked = sum(entry.is_marked for entry in found)
    if is_named_as_one:
        return found if marked > 1 and not has_own_status else []
    if is_whole_record and not (marked > 1 and (is_log or not has_own_status)):
        return []
    return found if is_log or len(found) > 1 or marked else []


def _reading(source: str, path: str, text: str, found: list[logs.Entry], status: str, date: str) -> Reading:
    name = PurePosixPath(path).parent.name if source == "design" else _own_name(path)
    title = markdown.plain(markdown.title(text)) or prose.name_as_title(name)
    reading = Reading(source, path, title, date if source == "design" else "", text=text)
    entries = []
    for each in found:
        entry = reading.item(path, each.line, each.record.title, each.record.status or status)._replace(
            date=each.record.date or reading.date,
            label=adr.label(each.label) if re.match(r"(?i)ADR|\d+$", each.label) else each.label,
            text=each.text,
        )
        entries.append(_with_parts(entry, each.record))
    return reading._replace(entries=entries) if entries else Reading(source, path)


def _with_parts(entry: LoggedDecision, found: adr.Adr) -> LoggedDecision:
    return entry.with_terms(found.terms)._replace(
        choice=found.choice,
        reason=found.reasons,
        dissent=prose.options(found.dissent),
        rejected=prose.options(found.rejected) or prose.passed_over(found.options, found.choice),
        supersedes=found.supersedes,
        superseded_by=found.superseded_by,
        supersedes_in_part=found.supersedes_in_part,
        keywords=found.keywords,
        context=found.context,
    )
