"""What else on a machine gets in Parley's way: the earlier tools, a second copy of a skill, hooks switched off."""

from __future__ import annotations

import re
from pathlib import Path

from parley import files
from parley.hosts import jsonc, registration, table
from parley.hosts.table import Site

EARLIER_HOOKS = {
    "discuss-for-specs": re.compile(r"/\.discuss-for-specs/hooks/|/hooks/discuss/|stop/check_precipitation\.py"),
    "CPM": re.compile(r"/cpm/(?:[^/\s]+/)?hooks/"),
    "the council set-up": re.compile(r"/hooks/pre-compact-handover\.sh"),
}


def earlier_tool(command: str) -> str:
    """The earlier tool that a hook command belongs to; empty for anybody else's hook."""
    return next((tool for tool, trace in EARLIER_HOOKS.items() if trace.search(command)), "")


def earlier_plugins(settings: str) -> list[list[str]]:
    """The keys of the switches that turn CPM's plugin, and so its hooks, on."""
    plugins = jsonc.get(settings, ["enabledPlugins"])
    found = plugins.items() if isinstance(plugins, dict) else ()
    return [["enabledPlugins", name] for name, enabled in found if enabled and name.startswith("cpm@")]


def has_plugin(settings: str) -> bool:
    return jsonc.get(settings, ["enabledPlugins", "parley@parley"]) is True


def _user_folder(site: Site) -> Path:
    return table.home(site.host.name) if site.project else site.root


def second_copy(site: Site, unit: Path, project: Path | None = None) -> Path | None:
    """Another copy of a skill, seen from a project, on the one host that then loads neither."""
    if site.host.name != "codex" or unit.parent.name != "skills":
        return None
    roots = [_user_folder(site), Path.home() / ".agents"]
    if project := project or site.project:
        roots += [project / site.host.folder, project / ".agents"]
    copies = (root / "skills" / unit.name for root in roots)
    present = (copy for copy in copies if (copy / "SKILL.md").is_file())
    return next((copy for copy in present if not (unit.exists() and copy.samefile(unit))), None)


def silenced(site: Site, settings: str) -> tuple[str, str] | None:
    """Why the host will skip hooks that are correctly registered, and the remedy."""
    path = registration.settings_file(site)
    if jsonc.get(settings, ["disableAllHooks"]) is True:
        return f"disableAllHooks is set in {path}", "remove that setting"
    if jsonc.get(settings, ["hooksConfig", "enabled"]) is False:
        return f"hooksConfig.enabled is false in {path}", "remove that setting"
    if site.host.name != "codex" or not path:
        return None
    config = _user_folder(site) / "config.toml"
    approvals = files.read_text(config) if config.exists() else ""
    for keys, line in registration.registered(site, settings):
        if registration.is_parleys(line) and len(keys) == 5:
            event = re.sub(r"(?<=.)(?=[A-Z])", "_", str(keys[1])).lower()
            if not any(f"{file}:{event}:{keys[2]}:{keys[4]}" in approvals for file in (path, path.resolve())):
                return f"the {keys[1]} hook is not approved yet", "start `codex` and approve Parley's hooks"
    return None
