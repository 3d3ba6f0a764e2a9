"""What is decided in text that is not in the log, such as an open room's notes or a brief."""

from __future__ import annotations

from typing import NamedTuple

from parley.decisions.entries import IN_FORCE
from parley.formats import record


class Notes(NamedTuple):
    topic: str
    in_force: list[record.Item]
    open_questions: list[str]


def read(text: str) -> Notes:
    """The text is read as the record that it may become."""
    found = record.parse(text)
    in_force = [item for item in found.decisions if item.status in IN_FORCE]
    return Notes(found.topic, in_force, [item.title for item in found.open_questions])
