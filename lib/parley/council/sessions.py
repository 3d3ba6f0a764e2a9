"""Finding a project's sessions, and opening one for work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, places
from parley.council import legacy, modes, outcomes, reported, state, steps, themes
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
    found = []
    for pattern in FOLDERS:
        for folder in sorted(project.glob(pattern)):
            if places.contains(project, folder) and _holds_a_session(folder):
                found.append(folder)
    return found


def _holds_a_session(folder: Path) -> bool:
    return (folder / state.FILE).is_file() or (folder / "session.md").is_file()


def decisive(session: Session) -> str:
    """The name of the document that states the decisions; empty if there is none of this engine's writing."""
    name = modes.DOCUMENTS[session.rules.documents[0]] if session.rules.last_vote else ""
    return "" if name in session.inherited else name


def load(project: Path, folder: Path) -> Session:
    has_state = places.inside(project, folder / state.FILE).exists()
    session = state.read(folder) if has_state else legacy.read(project, folder)
    if not session.findings:  # An audit that was stored before findings were numbered.
        for answer in session.heard("audit").values():
            reported.collect(session, "audit", answer.member, answer.text)
    if any(ballot.decision for ballot in session.ballots) and (name := decisive(session)):
        with suppress(Refusal, OSError):  # It is not written yet, or its own readers will say what is wrong.
            outcomes.take_corrections(session, files.read_text(places.inside(project, folder / name)))
    # The folder's name wins, so that a copy is its own session. A leading hyphen would read as an option.
    session.id = (folder.name if folder.parent.name == "sessions" else session.id).lstrip("-")
    return session


def survey(project: Path) -> tuple[dict[Path, Session], dict[Path, Refusal]]:
    """The sessions, the latest first, and why the others cannot be read."""
    found, problems = {}, {}
    for folder in find(project):
        try:
            found[folder] = load(project, folder)
        except Refusal as refusal:
            problems[folder] = refusal
    latest = sorted(found, key=lambda folder: (found[folder].updated, folder.stat().st_mtime_ns), reverse=True)
    return {folder: found[folder] for folder in latest}, problems


def unfinished(session: Session) -> bool:
    return session.status in ("active", "stale") and bool(steps.remaining(session))


def locate(project: Path, name: str) -> Path:
    """The session with this id or prefix. Without a name, the latest that is unfinished, or else the latest."""
    name = Path(name).name.lstrip("-")
    return _named(project, name) if name else _latest(project)


def _id_of(project: Path, folder: Path) -> str:
    if folder.parent.name == "sessions":
        return folder.name.lstrip("-")
    return load(project, folder).id


def _named(project: Path, name: str) -> Path:
    ids = {folder: _id_of(project, folder) for folder in find(project)}
    matches = [folder for folder in ids if ids[folder] == name]
    if not matches:
        matches = [folder for folder in ids if ids[folder].casefold().startswith(name.casefold())]
    if not matches:
        raise Refusal(f"no council session in {project} matches {name!r}", "`parley council-sessions` lists them")
    if len(matches) > 1:
        raise Refusal(f"{name!r} matches {', '.join(ids[each] for each in matches[:5])}", "give more of the id")
    return matches[0]


def _latest(project: Path) -> Path:
    found, problems = survey(project)
    waiting = [folder for folder, session in found.items() if unfinished(session)]
    for folder, refusal in problems.items():
        if not waiting:
            raise refusal
        # Going on with an older session instead would pass for the one that was meant.
        if folder.stat().st_mtime_ns >= waiting[0].stat().st_mtime_ns:
            remedy = ". ".join(filter(None, [refusal.remedy, "To work on another session, name it"]))
            raise Refusal(refusal.problem, remedy, path=refusal.path, line=refusal.line)
    if not found:
        raise Refusal(f"{project} has no council session", "open one with `parley council-start IDEA`")
    return waiting[0] if waiting else next(iter(found))


@contextmanager
def held(project: Path, folder: Path) -> Iterator[OpenSession]:
    """Hold a session against other writers: members hand in their answers at the same time."""
    with files.locked(folder):
        session = load(project, folder)
        yield OpenSession(project, folder, session, themes.load(project, session.theme))


def opened(project: Path, name: str) -> AbstractContextManager[OpenSession]:
    return held(project, locate(project, name))
