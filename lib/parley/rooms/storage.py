"""A room as a progress file, and at last as a record."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from pathlib import Path

from parley import Refusal, cli, files, markdown, places, redact
from parley.formats import numbered, progress, record
from parley.formats.roster import USER
from parley.rooms.notes import THREAD
from parley.rooms.room import Room

SKILLS = ("consult", "party")
HIGHLIGHTS, TURNS, NEXT = "Discussion Highlights", "Agents who have participated recently", "Next Action"


def load(project: Path, session: str) -> Room | None:
    """The session's room. Refused if another skill is using the session's progress file."""
    saved = progress.read_own(project, session, SKILLS)
    return from_progress(saved) if saved else None


def elsewhere(project: Path, session: str) -> list[str]:
    """The newest rooms that other sessions left open, each as its file and topic."""
    found = []
    for owner, file in list(progress.find(project).items())[:20]:
        with suppress(Refusal):
            if owner != places.session_name(session) and (saved := progress.read(file)).skill in SKILLS:
                found.append(f"{places.shown(file)} ({markdown.one_line(saved.field('Topic'), 40) or 'no topic'})")
    return found[:2]


def from_progress(saved: progress.Progress) -> Room:
    room = Room(saved.skill, saved.field("Topic"), proposed=saved.field("Proposed lead"))
    room.closing = bool(saved.field("Closing"))
    room.discussion = saved.field("Discussion")
    listed = saved.field("Active agents") or saved.field("Agents loaded")
    counted = re.match(r"(?i)(all|\d+)\b", listed) and not saved.field("Participants")  # By an earlier tool.
    room.present = [] if counted else _names(listed)
    lead = markdown.key(re.sub(r"\(.*", "", saved.field("Lead")))
    room.lead = next(
        (name for name in room.present if markdown.key(name) in (lead, markdown.key(saved.field("Lead")))), USER
    )
    turns = markdown.bullets(saved.section(TURNS)) or saved.section(TURNS).splitlines()
    room.participants = _names(saved.field("Participants"))
    everyone = room.present + room.participants or _names(re.sub(r"[(:].*", "", "\n".join(turns)).replace("\n", ","))
    room.turns = [voices for turn in turns if (voices := _mentioned(everyone, turn))]
    if not room.participants:
        heard = room.present if room.skill == "consult" else [name for turn in room.turns for name in turn]
        room.participants = list(dict.fromkeys(heard))
    # Sections that an earlier tool or a person added are notes too.
    body = _without(_without(saved.body, NEXT), TURNS)
    own = markdown.section(body, HIGHLIGHTS)
    parts = (own.body if own else "", _without(body, HIGHLIGHTS))
    room.highlights = "\n\n".join(markdown.nested(part, 2) for part in parts if part.strip())
    return room


def to_progress(room: Room, session: str) -> progress.Progress:
    fields = {"Skill": f"cpm:{room.skill}", "Phase": "Discussion in progress", "Topic": room.topic}
    if room.skill == "party":
        fields["Agents loaded"] = ", ".join(room.present)
    else:
        fields.update({"Active agents": ", ".join(room.present), "Lead": room.lead})
    if room.proposed:
        fields["Proposed lead"] = room.proposed
    fields["Participants"] = ", ".join(room.participants)
    if room.discussion:
        fields["Discussion"] = room.discussion
    if room.closing:
        fields["Closing"] = "begun"
    turns = "\n".join(f"- {', '.join(turn)}" for turn in room.turns)
    option = f" --session {places.session_name(session)}" if session else ""
    action = f"Run `{places.COMMAND} room show{option}` for the personas and who speaks, then continue the thread."
    parts = (f"## {HIGHLIGHTS}", room.highlights, turns and f"### {TURNS}\n\n{turns}", f"## {NEXT}", action)
    return progress.Progress(fields, "\n\n".join(filter(None, parts)))


def save(project: Path, session: str, room: Room) -> Path:
    return progress.write(project, session, to_progress(room, session))


def write_record(project: Path, session: str, room: Room) -> Path:
    """Repeating a close that was cut short completes the same record."""
    agents = list(dict.fromkeys(room.participants or _mentioned(room.present, room.highlights)))
    topic = redact.known_keys(room.topic) or f"Conversation with {', '.join(agents) or 'the team'}"
    # The talk has usually moved on since the thread was last noted.
    highlights = re.sub(rf"(?m)^### {THREAD}$", "### Thread when last noted", room.highlights)
    text = record.render(topic, time.strftime("%Y-%m-%d"), agents, highlights)
    written = _record_of_earlier_close(project, topic, text) if room.closing else None
    if written:
        files.edit(written, text)
    else:
        room.closing = True
        save(project, session, room)
        written = numbered.create(project, record.FOLDER, "discussion", topic, text)
    for key in {key for item in record.parse(text).decisions for key in item.overturns}:
        _link_back(project, key, written)
    return written


def _record_of_earlier_close(project: Path, topic: str, text: str) -> Path | None:
    """The newest record on this topic, if the text says all that it does."""
    ending = f"-discussion-{markdown.slug(topic, 'untitled')}.md"
    namesakes = [path for path in numbered.existing(project, record.FOLDER) if path.name.endswith(ending)]
    if not namesakes:
        return None
    newest = max(namesakes, key=lambda path: numbered.number(path.name, "discussion"))
    with suppress(Refusal):
        lacking = set(files.read_text(newest).split("\n")) - set(text.split("\n"))
        if all(line.startswith(("**Date**:", "**Agents**:")) for line in lacking):
            return newest
    return None


def earlier_key(project: Path, place: str) -> str:
    """The key of the decision at a place that find-decisions printed. Unlike a line number, it outlasts edits."""
    from parley.decisions import supersession  # Slow to import, and few notes need it.

    if entry := supersession.at(project, place.strip("[]")):
        return entry.key
    raise Refusal(
        f"the note replaces {place}, which is no single decision", f"leave that out, or {supersession.REMEDY}"
    )


def _link_back(project: Path, key: str, written: Path) -> None:
    """The record is safe by now, and the log needs only its word, so a failure here is just a warning."""
    from parley.decisions import supersession

    try:
        if entry := supersession.at(project, key):
            supersession.mark(places.inside(places.repository(project), entry.key), written)
    except (Refusal, OSError) as error:
        cli.warn(f"{key} could not be marked as superseded: {error}")


def _names(text: str) -> list[str]:
    names = (name.strip() for name in re.split("[,，、]", text))
    return list(dict.fromkeys(name for name in names if markdown.key(name) not in record.NOTHING))


def _mentioned(names: list[str], text: str) -> list[str]:
    """The names in a text, in the order written."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return list(dict.fromkeys(re.findall(rf"(?<!\w)(?:{choices})(?!\w)", text))) if names else []


def _without(body: str, heading: str) -> str:
    """The body without the last section of this name; an earlier one would be somebody's note."""
    lines = body.split("\n")
    for part in [part for part in markdown.sections(body) if markdown.key(part.title) == markdown.key(heading)][-1:]:
        del lines[part.start : part.end]
    return "\n".join(lines).strip("\n")
