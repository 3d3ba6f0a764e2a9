"""The folder that takes exported ADRs, and how its files are named."""

from __future__ import annotations

import os
import posixpath
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, markdown, places
from parley.decisions import prose, record_names
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import USUAL_ADR_FOLDERS, Discovery
from parley.formats import adr, vocabulary

NEW_FOLDER = {"madr": "docs/decisions", "nygard": "doc/adr"}


class AdrFolder(NamedTuple):
    folder: str  # Relative to the repository.
    form: str
    last_number: int | None  # None where files are named by date, as log4brains does.
    pattern: str  # The start of a name, to be filled with a number.

    def free_paths(self, root: Path, decisions: list[LoggedDecision]) -> Iterator[tuple[str, int | None]]:
        """A free path for each decision, and its number."""
        taken = set()
        for count, decision in enumerate(decisions, 1):
            number = None if self.last_number is None else self.last_number + count
            stem = self._prefix(decision, number) + markdown.slug(decision.title, "decision")
            path = os.path.normpath(f"{self.folder}/{stem}.md")
            repeat = 1
            while path in taken or os.path.lexists(root / path):
                repeat += 1
                path = os.path.normpath(f"{self.folder}/{stem}-{repeat}.md")
            taken.add(path)
            yield path, number

    def _prefix(self, decision: LoggedDecision, number: int | None) -> str:
        if number is not None:
            return self.pattern.format(number)
        date = decision.date or time.strftime("%Y-%m-%d")
        return date.replace("-", "") + "-"


def choose(discovery: Discovery, folder: str | None, form: str | None) -> AdrFolder:
    """The folder asked for, else the one configured, else the one in use. Its records set the manner of new ones."""
    root = discovery.project
    in_use = places.project()
    package = in_use if in_use.is_relative_to(root) else root
    if not folder:
        new_folders = [
            places.relative(root, package / each) for each in (NEW_FOLDER[form or "madr"], *USUAL_ADR_FOLDERS)
        ]
        candidates = (*_existing_folders(discovery, package), *_existing_folders(discovery, root), *new_folders)
        folder = next((each for each in candidates if not _is_read_only(discovery, each)), new_folders[0])
    location = places.inside(root, folder)
    if _is_read_only(discovery, folder):
        raise Refusal(f"{folder} belongs to another repository", "name a folder of this one with --to")
    if location.exists() and not location.is_dir():
        raise Refusal(f"{folder} is a file", "name a folder with --to")

    paths = _files_with_numbers(root, folder)
    numbered = [(int(found["number"]), path) for path in paths if (found := adr.NAME.match(path.name))]
    dated = sorted(path for path in paths if prose.iso_date(path.name[:10]))
    starts_log4brains = not numbered and (package / ".log4brains.yml").exists()
    if len(dated) > len(numbered) or starts_log4brains:
        return AdrFolder(folder, form or _form(root, package, dated[-1] if dated else None), None, "")
    last, newest = max(numbered, default=(0, None))
    return AdrFolder(folder, form or _form(root, package, newest), last, _name_pattern(newest))


def is_in_other_repository(root: Path, path: str) -> bool:
    """Whether a path lies outside the repository or in a submodule, even one that is not checked out."""
    location = Path(os.path.realpath(root / path))
    if not location.is_relative_to(root):
        return True
    folders = [each for each in (location, *location.parents) if each != root and each.is_relative_to(root)]
    declared = (
        git.ask(root, "config", "--file", ".gitmodules", "--get-regexp", r"\.path$")
        if (root / ".gitmodules").is_file()
        else ""
    )
    submodules = {root / line.partition(".path ")[2] for line in (declared or "").splitlines()}
    return any(folder in submodules or os.path.lexists(folder / ".git") for folder in folders)


def _is_read_only(discovery: Discovery, folder: str) -> bool:
    in_checkout = any(f"{folder}/".startswith(f"{each}/") for each in discovery.scan.checkouts)
    return in_checkout or is_in_other_repository(discovery.project, folder)


def _existing_folders(discovery: Discovery, package: Path) -> Iterator[str]:
    """The package's own ADR folders, best first. One that belongs to a package below it does not count."""

    def from_root(folder: str) -> str:
        return places.relative(discovery.project, package / folder)

    for folder, owner in discovery.scan.configured_folders.items():
        if owner == from_root("."):
            yield folder
    used = sorted({posixpath.dirname(record.path) for record in discovery.records if record.source == "adr"})
    for folder in map(from_root, USUAL_ADR_FOLDERS):
        if any(f"{each}/".startswith(f"{folder}/") for each in used):
            yield folder
    for folder in used:
        location = discovery.project / folder
        if location.is_relative_to(package) and _takes_new_records(location.relative_to(package).parts):
            yield folder


def _takes_new_records(names: tuple[str, ...]) -> bool:
    """Whether a folder that was only recognised is the package's shared place for ADRs."""
    if not names or "archive" in names or vocabulary.lone_status(names[-1]):
        return False
    is_shared = names[0].lower().startswith(("doc", ".")) or record_names.names_records(names[0])
    return is_shared and (record_names.names_records(names[-1]) or names[-1] == "architecture")


def _files_with_numbers(root: Path, folder: str) -> list[Path]:
    """Records in other markup hold their numbers too, as do archived ones and those in a folder such as rejected/."""
    location = root / folder
    by_status = [each for each in location.glob("*") if vocabulary.lone_status(each.name)]
    folders = {location, root / folder.replace("docs/", "docs/archive/", 1), *by_status}
    return [path for each in folders for path in each.glob("*.*") if not record_names.is_template_or_index(path.name)]


def _name_pattern(newest: Path | None) -> str:
    name = adr.NAME.match(newest.name) if newest else None
    if not name:
        return "{:04}-"
    width = len(name["number"])
    return name["before"] + f"{{:0{width}}}" + (name["after"] or "-")


def _form(root: Path, package: Path, newest: Path | None) -> str:
    if newest and re.search(r"(?i)\.md$", newest.name) and places.contains(root, newest):
        return adr.read(files.read_text(newest)).form
    return "nygard" if (package / ".adr-dir").exists() else "madr"
