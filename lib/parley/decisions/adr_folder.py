"""The folder that takes exported ADRs, and how its files are named."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places
from parley.decisions import prose
from parley.decisions.entries import LoggedDecision
from parley.decisions.sources import NOT_A_RECORD, Discovery
from parley.formats import adr

NEW_FOLDER = {"madr": "docs/decisions", "nygard": "doc/adr"}


class AdrFolder(NamedTuple):
    folder: str  # Relative to the project.
    form: str
    last_number: int | None  # None where files are named by date, as log4brains does.
    pattern: str  # The start of a name, to be filled with a number.

    def spots(self, project: Path, entries: list[LoggedDecision]) -> Iterator[tuple[str, int | None]]:
        """A free path for each entry, and its number."""
        taken = set()
        for count, entry in enumerate(entries, 1):
            number = None if self.last_number is None else self.last_number + count
            day = (entry.date or time.strftime("%Y-%m-%d")).replace("-", "")
            stem = (f"{day}-" if number is None else self.pattern.format(number)) + markdown.slug(
                entry.title, "decision"
            )
            path, repeat = os.path.normpath(f"{self.folder}/{stem}.md"), 1
            while path in taken or os.path.lexists(project / path):
                repeat += 1
                path = os.path.normpath(f"{self.folder}/{stem}-{repeat}.md")
            taken.add(path)
            yield path, number


def choose(survey: Discovery, folder: str | None, form: str | None) -> AdrFolder:
    """The folder asked for, else the one configured, else the one in use. Its records set the manner of new ones."""
    in_use = [os.path.dirname(holder.path) for holder in survey.holders if holder.source == "adr"]
    known = [each for each in survey.adr_folders if any(f"{used}/".startswith(f"{each}/") for used in in_use)]
    live = [each for each in in_use if "archive" not in each.split("/")]
    folder = folder or next(iter([*survey.configured_adr_folders, *known, *live]), NEW_FOLDER[form or "madr"])
    home = places.inside(survey.project, folder)
    if home.exists() and not home.is_dir():
        raise Refusal(f"{folder} is a file; name a folder with --to")

    # Records in other markup, and archived ones, hold their numbers too.
    archive = survey.project / folder.replace("docs/", "docs/archive/", 1)
    paths = [path for path in {*home.glob("*.*"), *archive.glob("*.*")} if not NOT_A_RECORD.fullmatch(path.name)]
    numbered = [(int(found["number"]), path) for path in paths if (found := adr.NAME.match(path.name))]
    dated = sorted(path for path in paths if prose.iso_date(path.name[:10]))
    if len(dated) > len(numbered) or (not numbered and (survey.project / ".log4brains.yml").exists()):
        return AdrFolder(folder, form or _form(survey.project, dated[-1] if dated else None), None, "")
    last, newest = max(numbered, default=(0, None))
    name = adr.NAME.match(newest.name) if newest else None
    pattern = f"{name['before']}{{:0{len(name['number'])}}}{name['after'] or '-'}" if name else "{:04}-"
    return AdrFolder(folder, form or _form(survey.project, newest), last, pattern)


def _form(project: Path, newest: Path | None) -> str:
    if newest and re.search(r"(?i)\.md$", newest.name) and places.contains(project, newest):
        return adr.read(files.read_text(newest)).form
    return "nygard" if (project / ".adr-dir").exists() else "madr"
