"""Progress files: docs/plans/.cpm-progress-<session id>.md, the state of a skill in one session.

A title, `**Field**: value` lines, then any Markdown. Each save also keeps a spare copy,
which stands in when something else empties or damages the file.
"""

from __future__ import annotations

import re
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, markdown, places, redact

FOLDER = "docs/plans"
TITLE = "CPM Session State"
NAME = re.compile(r"\.cpm-progress(?:-([\w-]+))?\.md", re.ASCII)
LIVE_HOURS = 24  # A session that saved this recently may well be open in another window.
SPARE_DAYS = 14


class Progress(NamedTuple):
    fields: dict[str, str]  # In order, under their names as written: {"Skill": "cpm:consult"}.
    body: str

    def field(self, name: str) -> str:
        return next((value for own, value in self.fields.items() if markdown.key(own) == markdown.key(name)), "")

    @property
    def skill(self) -> str:
        """The skill's name without its namespace: "consult"."""
        return markdown.key(self.field("Skill")).removeprefix("cpm ")

    def section(self, *names: str) -> str:
        found = markdown.section(self.body, *names)
        return found.body if found else ""


def parse(text: str) -> Progress:
    lines = text.strip("\n").split("\n")
    if re.match(r"\s*#(?!#)", lines[0]) or markdown.key(lines[0]) == markdown.key(TITLE):
        del lines[0]
    fields: dict[str, str] = {}
    other: list[str] = []
    for index, line in enumerate(lines):
        if markdown.HEADING.match(line) or markdown.FENCE.match(line):
            other += lines[index:]
            break
        found = markdown.FIELD.match(line.strip())
        if found and found[1].strip() not in fields and ("**" in line[:4] or not other):
            fields[found[1].strip()] = found[2].strip()
        elif other or line.strip():
            other.append(line)
    return Progress(fields, "\n".join(other).strip("\n"))


def render(progress: Progress) -> str:
    fields = "\n".join(f"**{name}**: {markdown.one_line(value)}".rstrip() for name, value in progress.fields.items())
    return "\n\n".join(filter(None, (f"# {TITLE}", fields, progress.body.strip("\n")))) + "\n"


def file_name(session: str) -> str:
    return f".cpm-progress-{places.session_name(session)}.md" if session else ".cpm-progress.md"


def path(project: Path, session: str) -> Path:
    return places.inside(project, f"{FOLDER}/{file_name(session)}")


def spare(file: Path) -> Path:
    return file.with_name(file.name + ".bak")


def adopted(file: Path) -> Path:
    """Where a file stays for a while after another session adopted it."""
    return file.with_name(file.name + ".adopted")


def find(project: Path) -> dict[str, Path]:
    """Every session's file under its id, newest first. The file without an id is under ""."""
    folder, found = project / FOLDER, []
    for file in folder.glob(".cpm-progress*.md") if places.contains(project, folder) else ():
        if (name := NAME.fullmatch(file.name)) and file.is_file() and not file.is_symlink():
            with suppress(FileNotFoundError):
                found.append((file.stat().st_mtime, name[1] or "", file))
    return {session: file for _, session, file in sorted(found, reverse=True)}


def idle_hours(file: Path) -> float:
    return max(0.0, time.time() - file.stat().st_mtime) / 3600


def read_text(file: Path) -> tuple[str, str]:
    """The file's text, and what is wrong with the file if the text had to come from its spare copy."""
    try:
        if (text := files.read_text(file)).strip():
            return text, ""
        fault = f"{file} is empty"
    except Refusal as refusal:
        if file.exists() and file.stat().st_size > files.SIZE_LIMIT:
            raise
        fault = f"{file}: {refusal.problem}"
    if file.exists() and spare(file).is_file() and not spare(file).is_symlink():
        return files.read_text(spare(file)), fault
    raise Refusal(f"{fault}, and there is no earlier copy", "save the state again")


def read(file: Path) -> Progress:
    return parse(read_text(file)[0])


def read_own(project: Path, session: str, skills: Container[str]) -> Progress | None:
    """The session's state, if it has any. Refused if it belongs to none of these skills."""
    file = path(project, session)
    if not file.exists():
        return None
    saved = read(file)
    if saved.skill not in skills:
        owner = markdown.one_line(saved.field("Skill"), 40) or "an unnamed skill"
        raise Refusal(
            f"it belongs to {owner}", "finish that, or run `parley save-progress --done`", path=places.shown(file)
        )
    return saved


def write(project: Path, session: str, progress: Progress) -> Path:
    """Save a session's whole state, without keys and hidden from git."""
    file, text = path(project, session), redact.known_keys(render(progress))
    if len(text.encode(errors="replace")) > files.SIZE_LIMIT:
        raise Refusal(
            f"it would be larger than the limit of {files.SIZE_LIMIT // 1024} KB", "shorten the notes", path=file
        )
    git.ignore(project, file.parent, ".cpm-progress*")
    with files.locked(file.parent):
        if file.is_file():
            try:
                files.read_text(file)
            except Refusal:
                files.set_aside(file)
        files.write(file, text)
        files.write(spare(file), text)
    return file


def remove(project: Path, session: str) -> None:
    """Delete a session's file once its work is in a record."""
    file = path(project, session)
    for own in (file, spare(file), adopted(file)):
        own.unlink(missing_ok=True)
    files.prune(file.parent, ".cpm-progress*.md.adopted", SPARE_DAYS)


def adopt(project: Path, session: str, owner: str, *, confirmed: bool = False) -> Path:
    """Move another session's file to this session. A recently saved one needs the user's word."""
    old, new = path(project, owner), path(project, session)
    if old == new and new.exists():
        return new
    with files.locked(project):
        if not old.is_file():
            raise Refusal("it does not exist", "`parley session-context` names the progress files", path=old)
        if new.exists():
            raise Refusal(f"this session already has {new}", "finish that work first")
        if not confirmed and idle_hours(old) < LIVE_HOURS:
            raise Refusal(
                "it was saved recently, so its session may be open", "ask the user, then add --confirmed", path=old
            )
        write(project, session, read(old))
        old.replace(adopted(old))
        adopted(old).touch()
        spare(old).unlink(missing_ok=True)
    return new
