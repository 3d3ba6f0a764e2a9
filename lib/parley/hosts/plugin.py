"""Parley as a Claude Code plugin, in a marketplace of its own."""

from __future__ import annotations

import json
from pathlib import Path

from parley import __version__
from parley.hosts import prompts, registration
from parley.hosts.table import HOSTS, Hooks, Site

DESCRIPTION = "Think a design through, and keep what was decided."


def _json(value: object) -> bytes:
    return (json.dumps(value, indent=2) + "\n").encode()


def _hooks() -> dict[str, object]:
    hooks = HOSTS["claude-code"].hooks or Hooks({}, "")
    entries: dict[str, object] = {}
    for name, event in hooks.events.items():
        script = "plugin-start" if event == "session-start" else event
        # One simple command, since Cursor runs it too.
        line = f"""sh -c '"$0" claude-code plugin || true' "${{CLAUDE_PLUGIN_ROOT}}/app/hooks/{script}\""""
        entries[name] = [registration.hook_entry(hooks, event, line)]
    return {"hooks": entries}


def marketplace(folder: Path, code: dict[str, Path]) -> dict[Path, bytes]:
    """Every file. The code lies in app/, where the host does not take personas and the engine for its own."""
    root, owner = folder / "parley", {"name": "Parley contributors"}
    about = {"name": "parley", "description": DESCRIPTION}
    listing = {**about, "owner": owner, "plugins": [{**about, "source": "./parley"}]}
    units = prompts.units(Site(HOSTS["claude-code"], root, project=folder), agents=False)
    return {
        folder / ".claude-plugin/marketplace.json": _json(listing),
        root / ".claude-plugin/plugin.json": _json(
            {**about, "version": __version__, "author": owner, "license": "MIT"}
        ),
        root / "hooks/hooks.json": _json(_hooks()),
        **{root / "app" / name: path.read_bytes() for name, path in code.items()},
        # A plugin's commands already have its name in front, so the /cpm: aliases have no place here.
        **{path: data for unit in units.values() for path, data in unit.items() if path.parent.name != "cpm"},
    }
