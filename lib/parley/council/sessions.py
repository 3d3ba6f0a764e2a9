"""Finding a project's sessions, and opening one for work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, places
from parley.council import legacy, state, steps, themes
from parley.council.state import Session

FOLDERS = (".council/sessions/*", ".council/*/sessions/*", ".claude/council/sessions/*", ".claude/council")


class OpenSession(NamedTuple):
    """A session, with its place and its theme."""

    project: Path
    folder: Path
    session: Session
    theme: themes.Theme

    def path(self, name: str) -> Path:
        return places.inside(self.project, self.folder / name)


def find(project: Path) -> list[Path]:
    found = (folder for pattern in FOLDERS for folder in sorted(project.glob(pattern)))
    return [
        folder
        for folder in found
        if places.contains(project, folder) and any((folder / name).is_file() for name in (state.FILE, "session.md"))
    ]


def load(project: Path, folder: Path) -> Session:
    session = (
        state.read(folder) if places.inside(project, folder / state.FILE).exists() else legacy.read(project, folder)
    )
    # The folder's name wins, so that a copy is its own session. A leading hyphen would read as an option.
    session.id = (folder.name if folder.parent.name == "sessions" else session.id).lstrip("-")
    return session


def survey(project: Path) -> tuple[dict[Path, Session], dict[Path, str]]:
    """The sessions, the latest first, and why the others cannot be read."""
    found, problems = {}, {}
    for folder in find(project):
        try:
            found[folder] = load(project, folder)
        except Refusal as refusal:
            problems[folder] = str(refusal)
    latest = sorted(found, key=lambda folder: (found[folder].updated, folder.stat().st_mtime_ns), reverse=True)
    return {folder: found[folder] for folder in latest}, problems


def unfinished(session: Session) -> bool:
    return session.status in ("active", "stale") and bool(steps.remaining(session))


def locate(project: Path, name: str) -> Path:
    """The session with this id or prefix. Without a name, the latest that is unfinished, or else the latest."""
    folders, name = find(project), Path(name).name.lstrip("-")
    if name:
        ids = {
            each: each.name.lstrip("-") if each.parent.name == "sessions" else load(project, each).id
            for each in folders
        }
        matches = [each for each in folders if ids[each] == name] or [
            each for each in folders if ids[each].casefold().startswith(name.casefold())
        ]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise Refusal(f"{name!r} matches {', '.join(ids[each] for each in matches[:5])}; give more of the id")
        raise Refusal(f"no council session in {project} matches {name!r}; `parley council-sessions` lists them")
    found, problems = survey(project)
    waiting = [folder for folder, session in found.items() if unfinished(session)]
    if problems and not waiting:
        raise Refusal(next(iter(problems.values())))
    for folder, problem in problems.items():
        # Going on with an older session instead would pass for the one that was meant.
        if folder.stat().st_mtime_ns >= waiting[0].stat().st_mtime_ns:
            raise Refusal(f"{problem}. To work on another session, name it")
    if not found:
        raise Refusal(f"{project} has no council session; open one with `parley council-start IDEA`")
    return (waiting or list(found))[0]


@contextmanager
def held(project: Path, folder: Path) -> Iterator[OpenSession]:
    """Hold a session against other writers: members hand in their answers at the same time."""
    with files.locked(folder):
        session = load(project, folder)
        yield OpenSession(project, folder, session, themes.load(project, session.theme))


def opened(project: Path, name: str) -> AbstractContextManager[OpenSession]:
    return held(project, locate(project, name))
