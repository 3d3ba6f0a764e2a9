"""What each install put where. A receipt's presence also tells the hooks that a host has its own install."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from parley import Refusal, files, places
from parley.hosts import registration
from parley.hosts.table import HOSTS, Host, Site
from parley.install.plan import Plan, digest

THE_FILE: list[str] = []  # Among the made keys: the settings file itself.
START_AFRESH = "move it away and install again"


@dataclass
class Receipt:
    """Paths are relative to the project, or for a user's install to HOME."""

    agents: bool = False
    allow_rules: bool = True
    rules_only: bool = False  # Beside the plugin.
    files: dict[str, str] = field(default_factory=dict)  # Each with the digest of what Parley wrote.
    folders: list[str] = field(default_factory=list)  # Those that did not exist before.
    entries: list[list[Any]] = field(default_factory=list)  # [keys, value] in the settings file.
    made_keys: list[list[str]] = field(default_factory=list)  # The lists and objects that were added there.
    rule_files: dict[str, Receipt] = field(default_factory=dict)  # Entries and made keys in other settings files.

    def as_json(self) -> dict[str, Any]:
        rule_files = {
            name: {"entries": held.entries, "made_keys": held.made_keys} for name, held in self.rule_files.items()
        }
        return {
            "agents": self.agents,
            "allow_rules": self.allow_rules,
            "rules_only": self.rules_only,
            "files": self.files,
            "folders": self.folders,
            "entries": self.entries,
            "made_keys": self.made_keys,
            **({"rule_files": rule_files} if rule_files else {}),  # Earlier versions refuse a field that is new.
        }


Installs = list[tuple[Site, Receipt]]


def base(project: Path | None) -> Path:
    return project or Path.home()


def _file(host: Host, project: Path | None) -> Path:
    name = f"installs/{host.name}.json"
    return places.inside(project, f".parley/{name}") if project else places.data() / "state" / name


def _from_json(stored: dict[str, Any]) -> Receipt:
    defaults = {**Receipt().as_json(), "rule_files": {}}
    if stored.keys() - defaults.keys():
        raise ValueError
    values = {**defaults, **stored}
    return Receipt(
        agents=values["agents"],
        allow_rules=values["allow_rules"],
        rules_only=values["rules_only"],
        files=values["files"],
        folders=values["folders"],
        entries=values["entries"],
        made_keys=values["made_keys"],
        rule_files={name: _from_json(held) for name, held in values["rule_files"].items()},
    )


def _well_formed(receipt: Receipt) -> bool:
    keys = [*receipt.made_keys, *(keys for keys, _ in receipt.entries)]
    names = [*receipt.files, *receipt.folders, *receipt.rule_files]
    texts = [*names, *receipt.files.values(), *(key for path in keys for key in path)]
    return (
        all(isinstance(choice, bool) for choice in (receipt.agents, receipt.allow_rules, receipt.rules_only))
        and all(isinstance(each, list) for each in (receipt.folders, receipt.entries, *keys))
        and all(isinstance(text, str) and b"\0" not in os.fsencode(text) for text in texts)
        and all(map(_well_formed, receipt.rule_files.values()))
    )


def load(host: Host, project: Path | None) -> Installs:
    """A user may have several, one for each value of the host's home variable."""
    path = _file(host, project)
    if not path.exists():
        return []
    try:
        stored = files.read_json(path).items()
        found = [(Site(host, base(project) / root, project), _from_json(values)) for root, values in stored]
        if not all(_well_formed(receipt) and b"\0" not in os.fsencode(site.root) for site, receipt in found):
            raise ValueError
    except (AttributeError, TypeError, ValueError):
        raise Refusal("it is not an install receipt", START_AFRESH, path=path) from None
    if project:  # A cloned receipt is only data.
        for site, receipt in found:
            if not _stays_in_host_folder(site, receipt, project):
                raise Refusal(f"it names files outside {host.folder}", START_AFRESH, path=path)
    return found


def _stays_in_host_folder(site: Site, receipt: Receipt, project: Path) -> bool:
    for name in (str(site.root), *receipt.folders, *receipt.files):
        places.inside(project, name)
    host_folder = project / site.host.folder
    allowed = (host_folder, site.settings_root, *registration.hook_files(site))
    stray = [name for name in receipt.files if not any(places.contains(top, project / name) for top in allowed)]
    return site.root == host_folder and not stray and not receipt.rule_files


def every(project: Path | None) -> Installs:
    return [found for host in HOSTS.values() for found in load(host, project)]


def save(plan: Plan, host: Host, project: Path | None, receipts: Installs) -> None:
    path = _file(host, project)
    values = {places.relative(base(project), site.root): receipt.as_json() for site, receipt in receipts}
    content = (json.dumps(values, indent=1, sort_keys=True) + "\n").encode()
    if not values and path.exists():
        plan.remove(path, verb="")
        plan.remove_if_empty(path.parent)
        plan.remove_if_empty(path.parent.parent)
    elif values and not (path.exists() and path.read_bytes() == content):
        plan.write(path, content, verb="")


def _projects_folder() -> Path:
    return places.data() / "state" / "projects"


def projects() -> list[Path]:
    """The projects on this machine that have an install, and so need the code in ~/.parley."""
    known = (Path(os.fsdecode(path.read_bytes())) for path in sorted(_projects_folder().glob("*.path")))
    return [project for project in known if any(project.glob(".parley/installs/*.json"))]


def remember(plan: Plan, project: Path, installed: bool) -> None:
    path = _projects_folder() / f"{digest(project)}.path"
    if installed and not path.exists():
        plan.write(path, os.fsencode(project), verb="")
    elif not installed:
        plan.remove(path, verb="")
        plan.remove_if_empty(path.parent)
        plan.remove_if_empty(path.parent.parent)
