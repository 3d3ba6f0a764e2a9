"""What sessions teach about the skills. It is kept in the user's folder, where an upgrade cannot reach."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from parley import Refusal, files, markdown, places
from parley.personas.catalogue import Skill

REGISTRY = "skills/council/registry.json"
NOTES_SHOWN = 5
LEAST_OVERLAP = 0.6  # Two notes say the same if they share so much of their words.
JsonObject = dict[str, Any]


def path() -> Path:
    return places.data() / REGISTRY


def skill_record(registry: JsonObject, skill: str) -> JsonObject:
    department, _, name = skill.partition("/")
    try:
        entry: JsonObject = registry.setdefault("departments", {})
        for key in (department, "skills", name):
            entry = entry.setdefault(key, {})
        entry["uses"] = int(entry.get("uses", 0))
        for key in ("sessions", "adopted", "declined"):
            entry[key] = [str(each) for each in entry.get(key, [])]
        entry["notes"] = [_note(each) for each in entry.get("notes", [])]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Refusal(f"the entry for {skill} is damaged", "mend or remove it", path=path()) from None
    return entry


def _note(saved: JsonObject) -> dict[str, str]:
    return {"date": str(saved["date"]), "session": str(saved["session"]), "text": str(saved["text"])}


def _read() -> JsonObject:
    registry: JsonObject = files.read_json(path() if path().exists() else places.CODE / REGISTRY)
    return registry


@contextmanager
def editing() -> Iterator[JsonObject]:
    path().parent.mkdir(parents=True, exist_ok=True)
    with files.locked(path().parent):
        registry = _read()
        yield registry
        files.write_json(path(), {**registry, "last_updated": time.strftime("%Y-%m-%d")})


def _pieces(text: str) -> set[str]:
    """Its words, or its pairs of characters in a language that may have no spaces."""
    key = markdown.key(text)
    if key.isascii():
        return {word.rstrip("s") for word in key.split()}
    return {key[at : at + 2] for at in range(len(key) - 1)}


def alike(first: str, second: str) -> bool:
    a, b = _pieces(first), _pieces(second)
    return len(a & b) >= LEAST_OVERLAP * len(a | b)


def open_notes(entry: JsonObject) -> list[JsonObject]:
    settled = entry["adopted"] + entry["declined"]
    return [note for note in entry["notes"] if not any(alike(note["text"], each) for each in settled)]


def notes(skill: str) -> list[str]:
    """The latest observations that the user has neither adopted nor declined."""
    texts = [note["text"] for note in open_notes(skill_record(_read(), skill))]
    return list(dict.fromkeys(texts))[-NOTES_SHOWN:]


def inlined(skill: Skill) -> str:
    """A skill's text with the adopted steps in its Process, and the observations in its Evolution Notes."""
    text = _with_items(skill.body, "Process", [f"Also: {each}" for each in skill_record(_read(), skill.id)["adopted"]])
    return _with_items(text, "Evolution Notes", notes(skill.id)).strip()


def _with_items(text: str, heading: str, items: list[str]) -> str:
    """The text with these list items at the end of a section, which is added if it is missing."""
    if not items:
        return text
    lines = text.split("\n")
    added = [f"- {item}" for item in items]
    if found := markdown.section(text, heading):
        return "\n".join([*lines[: found.end], *added, "", *lines[found.end :]])
    return "\n".join([*lines, "", f"## {heading}", "", *added])
