"""Counting the skills that a session used, and offering what sessions keep observing about them."""

from __future__ import annotations

from parley.council.state import Observation, Session, now
from parley.personas import skill_notes

RECURRING = 3  # Sessions that must make the same observation before it is offered as a change.


def used(session: Session) -> list[str]:
    return list(dict.fromkeys(skill for seat in session.seats for skill in seat.skills))


def learn(session: Session) -> list[Observation]:
    """Count the session's skills and keep its observations, once. Returns the observations that recur."""
    offers = []
    with skill_notes.editing() as registry:
        for skill in used(session):
            record = skill_notes.skill_record(registry, skill)
            _count_use(record, skill, session)
            if text := _recurring_note(record):
                offers.append(Observation(skill, text))
    return offers


def _count_use(record: skill_notes.JsonObject, skill: str, session: Session) -> None:
    label = f"{session.id}@{session.key[:6]}"  # Two projects may each have a session of this name.
    if label in record["sessions"]:
        return
    today = now()[:10]
    record["uses"] += 1
    record["last_used"] = today
    record["sessions"].append(label)
    for observation in session.observations:
        if observation.skill == skill:
            record["notes"].append({"date": today, "session": label, "text": observation.text})


def _recurring_note(record: skill_notes.JsonObject) -> str:
    """The latest open note that enough sessions have made, if any."""
    notes = skill_notes.open_notes(record)
    for note in reversed(notes):
        sessions = {other["session"] for other in notes if skill_notes.alike(other["text"], note["text"])}
        if len(sessions) >= RECURRING:
            return str(note["text"])
    return ""


def settle(offers: list[Observation], verdict: str) -> None:
    """Record the offers as "adopted" or "declined"; either way they are not offered again."""
    with skill_notes.editing() as registry:
        for offer in offers:
            entry = skill_notes.skill_record(registry, offer.skill)
            entry[verdict] = list(dict.fromkeys([*entry[verdict], offer.text]))
