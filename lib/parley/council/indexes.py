"""The project's index and the registry of all workspaces. Both are rebuilt from the folders."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from parley import Refusal, cli, files, git, places
from parley.council import evolution, sessions, steps
from parley.council.state import Session
from parley.council.themes import Theme

IndexRow = dict[str, Any]


def entry(project: Path, folder: Path, session: Session) -> IndexRow:
    return {
        "id": session.id,
        "slug": session.slug,
        "idea": session.idea,
        "mode": session.mode,
        "theme": session.theme,
        "created": session.created,
        "updated": session.updated,
        "phase": steps.phase(session),
        "step": steps.current(session).name,
        "status": session.status,
        "agents": [seat.name for seat in session.seats],
        "skills_used": evolution.used(session),
        "workspace": str(project),
        "path": places.relative(project, folder),
    }


def entries(path: Path) -> list[IndexRow]:
    value = files.read_json(path) if path.exists() else {"sessions": []}
    listed = value.get("sessions") if isinstance(value, dict) else None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise Refusal("it has no list of sessions", "delete it, and it is rebuilt", path=path)
    return listed


def exists(listed: IndexRow) -> bool:
    return os.path.isdir(f"{listed.get('workspace')}/{listed.get('path')}")


def registries() -> list[Path]:
    return sorted((places.data() / "state/council").glob("*.json"))


def _others(path: Path, project: Path, theme: Theme) -> list[IndexRow]:
    """The entries that belong to other themes or workspaces, as long as their folders exist."""
    try:
        listed = entries(path)
    except Refusal:
        cli.warn(f"{path} could not be read; it is kept as {files.set_aside(path).name} and rebuilt")
        return []
    return [each for each in listed if (each.get("workspace"), each.get("theme")) != (str(project), theme.id)]


def refresh(project: Path, theme: Theme) -> None:
    index = places.inside(project, theme.values["INDEX_PATH"])
    git.ignore(project, index.parent, index.name)  # It holds this machine's paths.
    with files.locked(index.parent):
        found, _ = sessions.survey(project)
        own = [entry(project, folder, session) for folder, session in found.items() if session.theme == theme.id]
        others = [each for each in _others(index, project, theme) if each.get("workspace") == str(project)]
        rows = [*own, *filter(exists, others)]
        files.write_json(index, {"version": "1.0", "workspace": str(project), "sessions": rows})
        with suppress(OSError):  # A host's sandbox may forbid it; the next refresh catches up.
            _register(Path(theme.values["GLOBAL_REGISTRY_PATH"]).expanduser(), project, theme, own)


def _register(registry: Path, project: Path, theme: Theme, own: list[IndexRow]) -> None:
    registry.parent.mkdir(parents=True, exist_ok=True)
    with files.locked(registry.parent):
        listed = [*own, *filter(exists, _others(registry, project, theme))]
        workspaces = {}
        for path in sorted({str(each["workspace"]) for each in listed}):
            there = [each for each in listed if each["workspace"] == path]
            workspaces[path] = {
                "name": Path(path).name,
                "last_session": max(str(each.get("updated")) for each in there),
                "session_count": len(there),
                "active_sessions": sum(each.get("status") == "active" for each in there),
            }
        files.write_json(registry, {"version": "1.0", "workspaces": workspaces, "sessions": listed})
