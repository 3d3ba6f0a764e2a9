"""Parley's entries in a settings file that belongs to the user."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

from parley import Refusal
from parley.hosts import clashes, jsonc, registration
from parley.hosts.registration import SettingsEntry
from parley.hosts.table import Site
from parley.install import settings_files
from parley.install.plan import Plan, real, tilde
from parley.install.receipts import THE_FILE, Installs, Receipt
from parley.install.settings_files import Backup

EMPTY = "{}\n"


def mark_made(receipt: Receipt, keys: list[str]) -> None:
    if keys not in receipt.made_keys:
        receipt.made_keys.append(keys)


def with_container(text: str, keys: list[str], kind: type, receipt: Receipt, path: Path) -> str:
    """The text with a list or an object at keys."""
    if keys[-1] not in jsonc.get(text, keys[:-1]):
        mark_made(receipt, keys)
        return jsonc.append(text, keys[:-1], kind(), keys[-1])
    if not isinstance(jsonc.get(text, keys), kind):
        wanted = "a list" if kind is list else "an object"
        raise Refusal(f"'{'.'.join(keys)}' should be {wanted}", "mend it or remove it", path=path)
    return text


def without_entry(text: str, entry: SettingsEntry) -> str:
    items = jsonc.get(text, entry.keys)
    present = isinstance(items, list) and entry.value in items
    return jsonc.remove(text, [*entry.keys, items.index(entry.value)]) if present else text


def _without_hooks(site: Site, text: str, matches: Callable[[str], object]) -> str:
    for keys, line in reversed(list(registration.registered(site, text))):
        if matches(line):
            alone_in_group = keys[-2:-1] == ["hooks"] and len(keys) > 3 and len(jsonc.get(text, keys[:-1])) == 1
            text = jsonc.remove(text, keys[:-2] if alone_in_group else keys)
    return text


def _without_edited_hooks(site: Site, text: str, entries: list[SettingsEntry]) -> str:
    intact = [json.dumps(entry.value) for entry in entries if without_entry(text, entry) != text]

    def is_edited(line: str) -> bool:
        return registration.is_parleys(line) and not any(json.dumps(line) in entry for entry in intact)

    return _without_hooks(site, text, is_edited)


def _without_earlier_tools(plan: Plan, site: Site, path: Path, text: str, replace: bool) -> str:
    plugins = clashes.earlier_plugins(text)
    tools = [clashes.earlier_tool(line) for _, line in registration.registered(site, text)]
    if plugins:
        tools.append("CPM")
    for tool in filter(None, tools):
        if replace:
            plan.note(f"Switched off the hooks of {tool} in {tilde(path)}.")
        else:
            plan.note(f"{tilde(path)} also runs the hooks of {tool}", "install with --replace to switch them off")
    if not replace:
        return text
    for keys in plugins:
        text = jsonc.replace(text, keys, False)
    return _without_hooks(site, text, clashes.earlier_tool)


def _is_parleys_rule(rule: SettingsEntry, known: list[list[object]]) -> bool:
    return list(rule) in known or "~/.parley/" in rule.value


def with_entry(plan: Plan, path: Path, text: str, entry: SettingsEntry, known: list[list[object]], new: Receipt) -> str:
    for depth in range(1, len(entry.keys) + 1):
        text = with_container(text, entry.keys[:depth], dict if depth < len(entry.keys) else list, new, path)
    items = jsonc.get(text, entry.keys)
    is_rule = isinstance(entry.value, str)
    if is_rule and entry.value in items and not _is_parleys_rule(entry, known):
        return text  # The user's own rule, which an uninstall must leave.
    new.entries.append(list(entry))
    if entry.value in items:
        return text
    for index, item in enumerate(() if is_rule else items):
        if [entry.keys, item] in known:
            return jsonc.replace(text, [*entry.keys, index], entry.value)  # Codex approves hooks by position.
        if registration.is_parleys(json.dumps(item)):
            plan.note(f"Kept your edit of Parley's {entry.keys[-1]} hook in {tilde(path)}", "--replace resets it")
            return text
    return jsonc.append(text, entry.keys, entry.value)


def without_empty(text: str, made_keys: list[list[str]]) -> str:
    """The text without the lists and objects that Parley added and that now hold nothing."""
    for keys in sorted(filter(None, made_keys), key=len, reverse=True):
        if jsonc.get(text, keys) in ([], {}):
            text = jsonc.remove(text, keys)
    return text


def neighbours(site: Site, installs: Installs) -> Receipt:
    """What other installs hold in this site's settings file. People link one file into several homes of a host."""
    path, held = registration.settings_file(site), Receipt()
    for other, receipt in installs:
        theirs = registration.settings_file(other)
        same_file = path and theirs and real(theirs) == real(path)
        if same_file and other != site:
            held.entries += receipt.entries
            held.made_keys += receipt.made_keys
    return held


def _assumed(entries: list[SettingsEntry]) -> Receipt:
    """For a file that has Parley's hooks but no receipt: ~/.parley was deleted, or the file came from elsewhere."""
    made_keys = [entry.keys[:depth] for entry in entries for depth in (1, 2)]
    return Receipt(entries=[list(entry) for entry in entries], made_keys=made_keys)


def install(
    plan: Plan, site: Site, entries: list[SettingsEntry], old: Receipt, new: Receipt, shared: Receipt, replace: bool
) -> None:
    path, hooks = registration.settings_file(site), site.host.hooks
    if not path or not hooks:
        return
    current = settings_files.planned(plan, site, path)
    text = current if current and current.strip() else EMPTY
    registration.check_settings(site, text)
    if hooks.comments is None and jsonc.has_comments(text):
        plan.note(f"Kept the comments in {tilde(path)}", f"if {site.host.title} runs no hook, remove them")
    if clashes.has_plugin(text) and not new.rules_only:
        plan.note("Parley's plugin is on too, so each skill is listed twice", "remove it, or install with --only rules")
    if not (old.entries or shared.entries) and registration.is_parleys(text):
        old = _assumed(entries + registration.earlier_entries(site))
    for keys in (*old.made_keys, *shared.made_keys):
        mark_made(new, keys)
    if current is None:
        mark_made(new, THE_FILE)

    text = _without_earlier_tools(plan, site, path, text, replace)
    if replace:
        text = _without_edited_hooks(site, text, [*entries, *(SettingsEntry(*entry) for entry in shared.entries)])
    if hooks.version and "version" not in jsonc.load(text):
        text = jsonc.append(text, [], 1, "version")
        mark_made(new, ["version"])
    known = old.entries + shared.entries
    for entry in entries:
        text = with_entry(plan, path, text, entry, known, new)
    for stale in old.entries:
        if stale not in new.entries + shared.entries:
            text = without_entry(text, SettingsEntry(*stale))
    text = without_empty(text, new.made_keys)
    if text == current:
        return

    backed_up = settings_files.remember(plan, path, current, text, is_first=not known)
    if replace and current and not backed_up:
        settings_files.keep_copy(plan, path, current)
    settings_files.write(plan, path, text, "edit" if current is not None else "write")


def _without_parley(site: Site, text: str, receipt: Receipt, shared: Receipt) -> str | None:
    """None if nothing is left of a file that Parley made."""
    for entry in receipt.entries:
        if entry not in shared.entries:
            text = without_entry(text, SettingsEntry(*entry))
    if not shared.entries:
        text = _without_hooks(site, text, registration.is_parleys)
    text = without_empty(text, receipt.made_keys)
    if ["version"] in receipt.made_keys and jsonc.load(text) == {"version": 1}:
        text = jsonc.remove(text, ["version"])
    return None if THE_FILE in receipt.made_keys and text.strip() == "{}" else text


def _earlier_hooks(site: Site, text: str | None) -> set[str]:
    lines = registration.registered(site, text) if text and text.strip() else ()
    return {line for _, line in lines if clashes.earlier_tool(line)}


def take_out(
    plan: Plan, path: Path, current: str | None, backup: Backup | None, without_parley: Callable[[str], str | None]
) -> str | None:
    """Restore the backup if nobody has edited the file since, or else edit Parley out. Returns the new text."""
    text = current
    restores = bool(backup and backup.leads_to(current))
    if backup and restores:
        text = backup.before
    elif current and current.strip():
        jsonc.load(current, path)
        text = without_parley(current)
    if text != current:
        settings_files.write(plan, path, text, "restore" if restores else "edit")
    return text


def uninstall(plan: Plan, site: Site, receipt: Receipt, shared: Receipt) -> None:
    path = registration.settings_file(site)
    if not path:
        return
    current = settings_files.planned(plan, site, path)
    backup = settings_files.backup(path)
    restorable = None if shared.entries else backup
    text = take_out(plan, path, current, restorable, lambda text: _without_parley(site, text, receipt, shared))

    if shared.entries:
        settings_files.remember(plan, path, current, text or "", is_first=False)
    elif backup:
        if backup.before and _earlier_hooks(site, backup.before) - _earlier_hooks(site, text):
            settings_files.keep_copy(plan, path, backup.before)  # The one record of what --replace switched off.
        settings_files.forget(plan, path)
