"""Checking each `path:line` that an answer cites."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from parley import Refusal, files, markdown, places
from parley.council import zones

SPAN = r"\d{1,9}(?:[-–]L?\d{1,9})?"
LINES = rf"(?::L?|#L)({SPAN}(?:,{SPAN}){{0,20}})(?::\d{{1,4}})?"
IN_CODE = rf"`([^`:#\n]{{1,300}}){LINES}`"
BARE = rf"(?<![\w./:@+~\\-])([\w./@+~\\-]{{1,300}}){LINES}(?![0-9A-Za-z])"
LINK_END = r"\]\([^()\s]{1,300}\)"  # A mark must not land inside a link.
CITATION = re.compile(rf"(?:{IN_CODE}|{BARE})(?:{LINK_END}|\))?")
APART = re.compile(rf"`([^`:\n]{{1,300}})`(?:(?::|,? lines? )({SPAN})| \(lines? ({SPAN})\))")  # "`a.py`, line 3"
MARK = re.compile(r" \[unverified: [^\]\n]{1,60}\]")
HOST = re.compile(r"[\w.@-]+\.(?:com|org|net|io|dev|app|ai|svc|local|internal|example|test|invalid)(?:/.*)?")
FILE = re.compile(r".*\.[A-Za-z]\w{0,11}|(?=.*[A-Za-z]).+/[^/]*[A-Za-z][^/]*|(?:Make|Docker|Gem|Rake|Just)file")
PATH_OPENING = re.compile(r"""(?:^|(?<=[\s(\[*"'|]))\S""")
LONGEST_PATH = 300
LARGEST = 16 * files.SIZE_LIMIT

_source_files = cache(zones.source_files)


@cache
def _line_count(path: Path) -> int:
    raw = files.read_bytes(path, LARGEST)
    last_line_is_open = bool(raw) and not raw.endswith((b"\n", b"\n\0"))  # The second is UTF-16's line end.
    return raw.count(b"\n") + (1 if last_line_is_open else 0)


def meant(project: Path, name: str) -> Path | None:
    """The file that a name stands for: its whole path, or an ending that only one file has."""
    name = name.replace("\\", "/")
    # What runs into a path: a command in the same backticks, Chinese, emphasis, an ellipsis.
    trimmed = re.sub(r"^(?:.*[^!-~])?(?:_|\.{3})?", "", name)
    for each in (name, trimmed):
        if places.contains(project, project / each) and os.path.isfile(project / each):
            return project / each
    if not FILE.fullmatch(name):
        return None
    ending = "/" + trimmed.removeprefix("/")
    matches = [project / each for each in _source_files(project) if each.endswith(ending)]
    if len(matches) == 1 and places.contains(project, matches[0]):
        return matches[0]
    return None


def is_file_name(name: str) -> bool:
    """As opposed to what stands before a port, an image's tag or a ratio."""
    return bool(FILE.fullmatch(name)) and not HOST.fullmatch(name) and "=" not in name


def parts(citation: re.Match[str]) -> tuple[str, list[int]]:
    """The file's name and the line numbers."""
    name, cited = citation.group(1, 2) if citation[1] else citation.group(3, 4)
    return name, [int(number) for number in re.findall(r"\d+", cited)]


def problem(project: Path, name: str, lines: list[int]) -> str:
    if path := meant(project, name):
        try:
            count = _line_count(path)
        except (OSError, Refusal):
            return "the file cannot be read"
        if all(1 <= line <= count for line in lines):
            return ""
        return "the file has 1 line" if count == 1 else f"the file has {count} lines"
    if not is_file_name(name):
        return ""
    return "no such file" if places.contains(project, project / name) else "outside the project"


def _delimited_line(project: Path, line: str, known: Collection[str]) -> str:
    def is_file(name: str) -> bool:
        return name in known or (os.path.isfile(project / name) and places.contains(project, project / name))

    def together(found: re.Match[str]) -> str:
        return f"`{found[1]}:{found[2] or found[3]}`" if is_file(found[1]) else found[0]

    line = APART.sub(together, line)
    pieces, position = [], 0
    for found in re.finditer(f"{markdown.CODE_SPAN}|(?P<bare>{BARE})", line):
        if found["bare"]:
            name_end = found.start() + len(re.split("[:#]", found[0])[0])
            openings = PATH_OPENING.finditer(line, max(position, name_end - LONGEST_PATH), found.start())
            start = next((each.start() for each in openings if is_file(line[each.start() : name_end])), None)
            if start is not None:
                pieces += [line[position:start], f"`{line[start : found.end()]}`"]
                position = found.end()
    return "".join([*pieces, line[position:]])


def delimited(project: Path, text: str, known: Collection[str] = ()) -> str:
    """The text with backticks around each cited path that holds spaces or brackets, so that it is read whole.

    A line number that stands apart from its path joins it. `known` names files that the work tree may lack.
    """
    lines = text.split("\n")
    for index, line in markdown.prose(text):
        lines[index] = _delimited_line(project, line, known)
    return "\n".join(lines)


def checked(project: Path, text: str) -> str:
    """The text, with a mark after each citation that leads nowhere. Code blocks stay as they are."""
    text = delimited(project, text)

    def mark(found: re.Match[str]) -> str:
        wrong = problem(project, *parts(found))
        return f"{found[0]} [unverified: {wrong}]" if wrong else found[0]

    lines = text.split("\n")
    for index, line in markdown.prose(text):
        lines[index] = CITATION.sub(mark, MARK.sub("", line))
    return "\n".join(lines)


def unverified(text: str) -> int:
    return len(MARK.findall(text))
