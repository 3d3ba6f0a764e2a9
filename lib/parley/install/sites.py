"""Everything that an install or an uninstall does for one host in one place."""

from __future__ import annotations

import filecmp
import os
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, places
from parley.hosts import allow_rules, clashes, prompts, registration
from parley.hosts.table import Site
from parley.install import host_files, host_settings, receipts, rule_files
from parley.install.plan import Plan, tilde
from parley.install.receipts import Installs, Receipt, base


class Choices(NamedTuple):
    """None keeps what the last install chose."""

    agents: bool | None = None
    allow_rules: bool | None = None
    rules_only: bool | None = None
    replace: bool = False


def target(name: str | None) -> Path | None:
    """The project that --target names."""
    if not name:
        return None
    project = Path(os.path.realpath(os.path.expanduser(name)))
    if not project.is_dir():
        raise Refusal("it is not a folder", "give --target the folder of an existing project", path=name)
    if project == Path.home().resolve():
        raise Refusal("it is your home folder", "leave out --target to install for every project", path=name)
    return project


def _units(plan: Plan, site: Site, agents: bool) -> prompts.Units:
    units = {}
    projects = [] if site.project else receipts.projects()
    for unit, contents in {**prompts.units(site, agents), **registration.hook_files(site)}.items():
        if copy := clashes.second_copy(site, unit):
            plan.note(
                f"{site.host.title} cannot load a skill that it finds twice, "
                f"so those in {tilde(copy.parent)} are not added to {tilde(unit.parent)}."
            )
            continue
        units[unit] = contents
        for project in projects:
            if clashes.second_copy(site, unit, project):
                plan.note(
                    f"In {tilde(project)}, {site.host.title} finds each skill twice and loads neither",
                    "install there again with --target, which removes the project's copies",
                )
    return units


def _made_folders(site: Site, paths: list[Path], installs: Installs) -> list[str]:
    """The folders above these paths that are new, or that an install made earlier."""
    top = base(site.project)
    made = {top / name for _, receipt in installs for name in receipt.folders}
    above = {folder for path in paths for folder in path.parents}
    return sorted(places.relative(top, folder) for folder in above if folder in made or not folder.is_dir())


def _remove_folders(plan: Plan, site: Site, names: set[str]) -> None:
    for name in sorted(names, reverse=True):
        plan.remove_if_empty(base(site.project) / name)


def install(plan: Plan, site: Site, installs: Installs, choices: Choices) -> Receipt:
    """Plan the way from what is installed to what should be. Returns the new receipt."""
    old = next((receipt for place, receipt in installs if place == site), Receipt())
    new = Receipt(
        agents=old.agents if choices.agents is None else choices.agents,
        allow_rules=old.allow_rules if choices.allow_rules is None else choices.allow_rules,
        rules_only=old.rules_only if choices.rules_only is None else choices.rules_only,
    )
    units = {} if new.rules_only else _units(plan, site, new.agents)
    if new.allow_rules:
        units.update(allow_rules.files(site))
    new.files = host_files.install(plan, site, units, host_files.own_files(installs), choices.replace)
    others = host_files.own_files([install for install in installs if install[0] != site])
    host_files.remove(plan, site, {name: mark for name, mark in old.files.items() if name not in new.files}, others)

    entries = [] if new.rules_only else registration.hook_entries(site)
    if new.allow_rules:
        with_references = [unit.name for unit, contents in units.items() if len(contents) > 1]
        entries += allow_rules.entries(site, with_references)
    host_settings.install(plan, site, entries, old, new, host_settings.neighbours(site, installs), choices.replace)
    new.rule_files = rule_files.install(plan, site, old.rule_files, new.allow_rules)

    paths = [base(site.project) / name for name in (*new.files, *new.rule_files)]
    new.folders = _made_folders(site, [*paths, *filter(None, [registration.settings_file(site)])], installs)
    _remove_folders(plan, site, set(old.folders) - set(new.folders))
    return new


def receipt_from_disk(site: Site) -> Receipt | None:
    """A receipt made up from what is on the disk, for when ~/.parley was deleted before the uninstall."""
    path = registration.settings_file(site)
    hooked = bool(path and path.is_file() and registration.HOOKS.encode() in path.read_bytes())
    skill = "skills/discuss-for-specs/SKILL.md"
    copied = (site.root / skill).is_file() and filecmp.cmp(site.root / skill, places.CODE / skill, shallow=False)
    if not (hooked or copied):
        return None
    found = install(Plan(), site, [], Choices(agents=True, allow_rules=hooked or not path))
    top = base(site.project)
    found.files = {name: mark for name, mark in found.files.items() if (top / name).exists()}
    above = {folder for name in found.files for folder in (top / name).parents if site.root in folder.parents}
    found.folders = [places.relative(top, folder) for folder in above]
    return found


def uninstall(plan: Plan, site: Site, receipt: Receipt, remaining: Installs) -> None:
    # The settings first, so that no host calls what is being removed.
    host_settings.uninstall(plan, site, receipt, host_settings.neighbours(site, remaining))
    rule_files.uninstall(plan, site, receipt.rule_files)
    host_files.remove(plan, site, receipt.files, host_files.own_files(remaining))
    _remove_folders(plan, site, set(receipt.folders))
    host_files.bring_back(plan, site, list(receipt.files))
