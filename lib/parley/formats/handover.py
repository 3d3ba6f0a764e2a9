"""Handovers: memory/HANDOVER-<timestamp>.md by request, and ...-auto.md before a compaction."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, markdown, places, redact

SUMMARY, DONE, DECISIONS, PITFALLS, QUESTIONS, NEXT = SECTIONS = (
    "Session Summary",
    "What Was Done",
    "Key Decisions Made",
    "Pitfalls & Gotchas",
    "Open Questions",
    "Next Steps",
)
OTHER_NAMES = {
    SUMMARY: ("summary", "会话摘要", "摘要"),
    DONE: ("changes", "已完成"),
    DECISIONS: ("key decisions", "decisions", "关键决策"),
    PITFALLS: ("pitfalls and gotchas", "pitfalls", "注意事项"),
    QUESTIONS: ("待解决问题",),
    NEXT: ("下一步",),
}
CONTEXT = "Session Context"
NOTHING = "None recorded."
QUOTED_RECORD = re.compile(r"^(- (?:(?:Recorded|Open): .*|(?:Decision|Open question): .*\)))$", re.MULTILINE)
PRIVATE = 0o600
RESUMABLE_DAYS = 14


class Handover(NamedTuple):
    title: str
    fields: dict[str, str]  # Under markdown.key(name): session, tag, trigger, previous, written by.
    sections: dict[str, str]
    head: str = ""  # All that stood above the sections, when it was read.

    def items(self, section: str) -> list[str]:
        """A section's bullets and paragraphs, one line each."""
        text = re.sub(r"(?m)^#{1,6} .*", "", self.sections.get(section, ""))
        parts = re.split(r"(?m)^(?:[-*+•]|\d{1,4}[.)])[ \t]+|\n\n", text)
        lines = map(markdown.one_line, parts)
        return [line for line in lines if markdown.key(line) not in ("", "none", "none recorded")]

    def missing(self) -> list[str]:
        return [name for name in SECTIONS if not self.sections.get(name, "").strip()]


def _own_name(heading: str) -> str:
    key = markdown.key(heading).lstrip("0123456789 ")
    return next((name for name in SECTIONS if key in (markdown.key(name), *OTHER_NAMES[name])), heading)


def parse(text: str) -> Handover:
    found = markdown.sections(text)
    level = next((part.level for part in found if _own_name(part.title) in SECTIONS), 2)
    first = next((part.start for part in found if part.level == level), 0)
    parts = [part for part in found if part.level <= level and part.start >= first]
    lines = text.split("\n")
    sections: dict[str, str] = {}
    for part, end in zip(parts, [*(each.start for each in parts[1:]), len(lines)]):
        name, body = _own_name(part.title), "\n".join(lines[part.body_start : end]).strip("\n")
        sections[name] = f"{sections.get(name, '')}\n\n{body}".strip()
    head = "\n".join(lines[:first]) if parts else text
    return Handover(markdown.title(head), markdown.fields(head), sections, head)


def render(handover: Handover) -> str:
    """The file's text, without secrets."""
    fields = [f"**{name.capitalize()}**: {markdown.one_line(text)}" for name, text in handover.fields.items() if text]
    sections = {**dict.fromkeys(SECTIONS, ""), **handover.sections}
    parts = [f"## {name}\n\n{markdown.nested(body.strip(), 2) or NOTHING}" for name, body in sections.items()]
    return without_secrets("\n\n".join(filter(None, [f"# {handover.title}", "\n".join(fields), *parts]))) + "\n"


def without_secrets(text: str) -> str:
    """A line that quotes a record loses only what the record would, or the next session would misread the decision."""
    pieces = QUOTED_RECORD.split(redact.known_keys(text))
    return "".join(piece if QUOTED_RECORD.fullmatch(piece) else redact.secrets(piece) for piece in pieces)


def read(path: Path) -> Handover:
    return parse(files.read_text(path))


def is_automatic(path: Path) -> bool:
    return path.name.endswith("-auto.md")


def spare_folder(project: Path) -> Path:
    """Where automatic handovers go when the project cannot take them."""
    import zlib

    return places.data() / "state" / "handovers" / f"{project.name}-{zlib.crc32(os.fsencode(project)):08x}"


def saved_at(path: Path) -> float:
    """The file's time, or the one in its name if a checkout or a later edit has moved the file's on."""
    modified = path.stat().st_mtime
    if stamp := re.match(r"HANDOVER-(\d{4})-(\d\d)-(\d\d)(?:-(\d\d)(\d\d))?", path.name):
        year, month, day, hour, minute = map(int, stamp.groups("0"))
        with suppress(OverflowError, ValueError):
            named = time.mktime((year, month, day, hour, minute, 0, 0, 0, -1))
            if modified > named + 86400:  # Less could be another time zone.
                return named
    return modified


def find(project: Path) -> list[Path]:
    """The project's handovers, newest first."""
    own = [project / "memory"] if places.contains(project, project / "memory") else []
    found = []
    for folder in filter(os.path.isdir, (*own, spare_folder(project))):
        for path in folder.glob("HANDOVER-*.md"):
            with suppress(OSError):
                if path.is_file() and not path.is_symlink():
                    found.append((saved_at(path), path))
    return [path for _, path in sorted(found, reverse=True)]


def _fields(path: Path) -> dict[str, str]:
    try:
        return markdown.fields(files.read_text(path)[:1000].partition("\n## ")[0])
    except Refusal:
        return {}


def latest(project: Path, session: str) -> Path | None:
    """The session's newest handover. Without an id, none can be told to be its own."""
    recent = find(project)[:200] if session else []
    return next((path for path in recent if _fields(path).get("session") == session), None)


def _create(folder: Path, suffix: str, handover: Handover, mode: int | None) -> Path:
    stem, text = time.strftime("HANDOVER-%Y-%m-%d-%H%M%S"), render(handover)
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}.md" for number in count(1))
    return next(path for path in names if files.create(path, text, mode))


def save_manual(project: Path, handover: Handover) -> Path:
    return _create(places.inside(project, "memory"), "", handover, None)


def save_automatic(project: Path, handover: Handover) -> Path:
    """A new file that only the user can read and git does not see."""
    with suppress(OSError, Refusal):
        if project != Path.home().resolve():  # A session may start there, but it is no project.
            git.ignore(project, project / "memory", "HANDOVER-*-auto.md")
            return _create(project / "memory", "-auto", handover, PRIVATE)
    return _create(spare_folder(project), "-auto", handover, PRIVATE)


def prune(project: Path, keep: int) -> None:
    """Keep the newest automatic handovers, and the last one of each session that may yet be resumed."""
    sessions = set()
    for rank, path in enumerate(filter(is_automatic, find(project))):
        fields = _fields(path)
        with suppress(OSError):
            recent = path.stat().st_mtime > time.time() - RESUMABLE_DAYS * 86400
            needed = recent and fields.get("session") not in sessions
            # Other tools write files of this name too, and those may be committed.
            if rank >= max(keep, 1) and not needed and fields.get("written by", "").startswith("Parley"):
                path.unlink()
        sessions.add(fields.get("session"))
