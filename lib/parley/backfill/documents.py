"""Likely decisions in changelogs, READMEs and contributors' guides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from parley import Refusal, cli, files, markdown, places
from parley.backfill import cues
from parley.backfill.cues import Candidate

PAGE = r"(\.(md|markdown|rst|adoc|txt))?"
KINDS = {
    "changelog": rf"(changelog|changes|history|news|release[-_]?notes|upgrading){PAGE}",
    "guide": rf"(readme|contributing|architecture|design|hacking|development|conventions|philosophy|faq){PAGE}",
}
NOT_OURS = r"(^|/)(node_modules|vendor|third[-_]?party|tests?|fixtures|examples?|playground|templates?[^/]*)/"
NAMES_ITS_COMMIT = r"\(\[?[0-9a-f]{7,40}[\])]"  # A generated entry only repeats a commit's subject.
MOST_PAGES = 60
MOST_LINES = 4000  # A changelog's newest entries come first.


def _kind(path: str) -> str:
    name = path.rpartition("/")[2]
    return next((kind for kind, pattern in KINDS.items() if re.fullmatch(pattern, name, re.IGNORECASE)), "")


def in_pages(root: Path, tracked: list[str]) -> Iterator[Candidate]:
    pages = [path for path in tracked if _kind(path) and not re.search(NOT_OURS, path)]
    for path in sorted(pages, key=lambda path: path.count("/"))[:MOST_PAGES]:
        try:
            lines = files.read_text(places.inside(root, path)).split("\n")[:MOST_LINES]
        except Refusal as refusal:
            cli.warn(f"skipped {refusal}")
            continue
        kind = _kind(path)
        for block in markdown.unwrapped("\n".join(lines)):
            is_new = kind == "guide" or not re.search(NAMES_ITS_COMMIT, block.text)
            score = cues.score(block.text) if is_new and cues.may_be_one(block.text) else 0
            if score >= cues.LEAST_SCORE - (kind == "guide"):
                # A guide says what holds today; a changelog's entry is likelier to hold the nearer it is to the top.
                bonus = 3 if kind == "guide" else 2 * (1 - block.start / len(lines))
                text = markdown.LINK.sub(r"\1", block.text)
                yield Candidate(kind, score + bonus, text, path=path, line=block.start + 1)
