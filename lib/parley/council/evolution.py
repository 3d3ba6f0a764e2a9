"""Counting the skills that a session used, and offering what sessions keep observing about them."""

from __future__ import annotations

from parley.council.state import Observation, Session, now
from parley.personas import skill_notes

RECURRING = 3  # Sessions that must make the same observation before it is offered as a change.


def used(session: Session) -> list[str]:
    return list(dict.fromkeys(skill for seat in session.seats for skill in seat.skills))


def learn(session: Session) -> list[Observation]:
    """Count the session's skills and keep its observations, once. Returns the observations that recur."""
    today, offers = now()[:10], []
    with skill_notes.editing() as registry:
        for skill in used(session):
            entry = skill_notes.skill_record(registry, skill)
            label = f"{session.id}@{session.key[:6]}"  # Two projects may each have a session of this name.
            if label not in entry["sessions"]:
                entry.update(uses=entry["uses"] + 1, last_used=today, sessions=[*entry["sessions"], label])
                mine = [each.text for each in session.observations if each.skill == skill]
                entry["notes"] += [{"date": today, "session": label, "text": text} for text in mine]
            notes = skill_notes.open_notes(entry)
            for note in reversed(notes):
                if (
                    len({each["session"] for each in notes if skill_notes.alike(each["text"], note["text"])})
                    >= RECURRING
                ):
                    offers.append(Observation(skill, note["text"]))
                    break
    return offers


def settle(offers: list[Observation], verdict: str) -> None:
    """Record the offers as "adopted" or "declined"; either way they are not offered again."""
    with skill_notes.editing() as registry:
        for offer in offers:
            entry = skill_notes.skill_record(registry, offer.skill)
            entry[verdict] = list(dict.fromkeys([*entry[verdict], offer.text]))
