"""Parley's allow rules in a host's second settings file, which holds no hooks."""

from __future__ import annotations

import json
from pathlib import Path

from parley import Refusal, places
from parley.hosts import allow_rules, jsonc
from parley.hosts.allow_rules import RuleFile
from parley.hosts.registration import SettingsEntry
from parley.hosts.table import Site
from parley.install import host_settings, settings_files
from parley.install.plan import Plan
from parley.install.receipts import THE_FILE, Receipt, base

Held = dict[str, Receipt]  # What Parley added to each file.


def _check(site: Site, path: Path, text: str) -> None:
    otherwise = "or install with --no-allow-rules"
    if not isinstance(jsonc.load(text, path), dict):
        raise Refusal("it does not hold a JSON object", f"mend it, {otherwise}", path=path)
    if jsonc.has_comments(text):
        problem = f"it has comments, which make {site.host.title} reject the file"
        raise Refusal(problem, f"remove them, {otherwise}", path=path)


def _add(plan: Plan, site: Site, file: RuleFile, old: Receipt) -> Receipt:
    new = Receipt(made_keys=list(old.made_keys))
    current = settings_files.planned(plan, site, file.path)
    text = current if current and current.strip() else json.dumps(file.required, indent=2) + "\n"
    _check(site, file.path, text)
    if current is None:
        host_settings.mark_made(new, THE_FILE)
    text = host_settings.with_container(text, ["permissions"], dict, new, file.path)
    for name in file.required["permissions"]:
        text = host_settings.with_container(text, ["permissions", name], list, new, file.path)

    for entry in file.entries:
        text = host_settings.with_entry(plan, file.path, text, entry, old.entries, new)
    for stale in old.entries:
        if stale not in new.entries:
            text = host_settings.without_entry(text, SettingsEntry(*stale))
    if text != current:
        # Rules whose receipt was lost must not go into the backup, from which an uninstall would restore them.
        is_first = current is None or not (old.entries or any(entry.value in current for entry in file.entries))
        settings_files.remember(plan, file.path, current, text, is_first)
        settings_files.write(plan, file.path, text, "edit" if current is not None else "write")
    return new


def _without_parley(site: Site, text: str, held: Receipt) -> str | None:
    """None if nothing is left of a file that Parley made. Beside other settings, what the host requires stays."""
    for entry in held.entries:
        text = host_settings.without_entry(text, SettingsEntry(*entry))
    file = allow_rules.rule_file(site)
    if THE_FILE in held.made_keys and file and jsonc.load(text) == file.required:
        return None
    bare = host_settings.without_empty(text, held.made_keys)
    return text if jsonc.get(bare, ["permissions"]) else bare


def _take_out(plan: Plan, site: Site, path: Path, held: Receipt) -> None:
    current = settings_files.planned(plan, site, path)
    backup = settings_files.backup(path)
    host_settings.take_out(plan, path, current, backup, lambda text: _without_parley(site, text, held))
    if backup:
        settings_files.forget(plan, path)


def install(plan: Plan, site: Site, old: Held, wanted: bool) -> Held:
    """A variable can move the file. Those that got rules under its other values are kept up to date too."""
    top, new = base(site.project), {}
    if wanted and (file := allow_rules.rule_file(site)):
        still_there = [name for name in old if (top / name).exists()]
        for name in dict.fromkeys([places.relative(top, file.path), *still_there]):
            new[name] = _add(plan, site, file._replace(path=top / name), old.get(name, Receipt()))
    uninstall(plan, site, {name: held for name, held in old.items() if name not in new})
    return new


def uninstall(plan: Plan, site: Site, files: Held) -> None:
    for name, held in files.items():
        _take_out(plan, site, base(site.project) / name, held)
