"""The files that a hook's tool call read or edited. tool_paths.sh finds at least these, without Python."""

from __future__ import annotations

import glob
import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "files", "file_paths", "paths")
COMMAND_KEYS = ("command", "cmd", "commands")
FOLDER_KEYS = ("workdir", "dir_path", "working_directory")
PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"
SEARCHING_TOOL = r"(?i)grep|glob|search|list"
FILE_PROGRAMS = {"cat", "head", "tail", "nl", "sed", "awk", "less", "more", "bat", "grep", "rg", "cut", "diff", "tee"}
SHELLS = {"sh", "bash", "zsh"}
PREFIXES = {"sudo", "time", "command", "env", "do", "then", "else", "{"}
OPERATORS = ";|&()<>\n"
MOST_FILES = 50


def of_payload(payload: dict[str, Any], folder: Path) -> list[Path]:
    """Absolute paths. `folder` is where the tool ran."""
    tool, arguments = _tool_call(payload)
    if re.search(SEARCHING_TOOL, tool):
        return []
    for key in FOLDER_KEYS:
        if isinstance(arguments.get(key), str):
            folder = folder / arguments[key]
    names = [name for key in PATH_KEYS for name in _texts(arguments.get(key))]
    if not names:
        patches = [text for text in arguments.values() if isinstance(text, str) and "*** Begin Patch" in text]
        names = [name.strip() for patch in patches for name in re.findall(PATCHED_FILE, patch)]
    found = [folder / name for name in names]
    for key in COMMAND_KEYS:
        for line in _texts(arguments.get(key)):
            found += islice(_of_command(line, folder), MOST_FILES)
    return list(dict.fromkeys(Path(os.path.normpath(path)) for path in found))


def _tool_call(payload: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    call = payload["postToolUse"] if isinstance(payload.get("postToolUse"), dict) else payload
    tool = str(call.get("tool_name") or call.get("toolName") or "")
    arguments = decoded(call.get("tool_input") or call.get("toolArgs") or call.get("parameters"))
    return tool, arguments if isinstance(arguments, dict) else {"input": arguments}


def decoded(value: object) -> object:
    """Cline and Copilot may give a list or an object as JSON text."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _texts(value: object) -> list[str]:
    value = decoded(value)
    items = value if isinstance(value, list) else [value]
    texts = (item.get("path") or item.get("command") if isinstance(item, dict) else item for item in items)
    return [text for text in texts if isinstance(text, str) and text and "\0" not in text]


def _steps(line: str) -> Iterator[list[str]]:
    """The words of each simple command, up to the text of a here-document."""
    before, sign, after = line.replace("\\\n", " ").partition("<<")
    lexer = shlex.shlex(before + sign + after.partition("\n")[0], posix=True, punctuation_chars=OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    with suppress(ValueError):  # An unclosed quote ends what can be read.
        for word in lexer:
            if word and not word.strip(";|&()\n"):
                yield words
                words = []
            elif words or not (word in PREFIXES or "=" in word):
                words.append(word)
    yield words


def _of_command(line: str, start: Path) -> Iterator[Path]:
    """The existing files that a command shows or redirects. One that it only runs, lists or stages is not read."""
    folder = start
    for program, *arguments in filter(None, _steps(line)):
        program = os.path.basename(program)
        if program == "cd" and arguments:
            moved = folder / os.path.expanduser(arguments[-1])
            folder = moved if os.path.isdir(moved) else folder  # Claude Code names the folder that it ended in.
        elif program in SHELLS and len(arguments) == 2 and arguments[0].endswith("c"):
            yield from _of_command(arguments[1], folder)
        elif program in FILE_PROGRAMS:
            yield from _existing(_without_patterns(arguments), folder)
        else:
            redirected = [word for sign, word in zip(arguments, arguments[1:]) if sign in ("<", ">", ">>")]
            yield from _existing(redirected, folder)


def _without_patterns(arguments: list[str]) -> list[str]:
    """A search's `-g '*.py'` names no file."""
    options = ("-g", "--glob", "--include", "--exclude", "-e")
    return [word for before, word in zip(["", *arguments], arguments) if before not in options]


def _existing(words: list[str], folder: Path) -> Iterator[Path]:
    for word in words:
        name = os.path.expanduser(word)
        if os.path.isfile(folder / name):
            yield folder / name
        elif "*" in name:
            matches = glob.iglob(os.path.join(glob.escape(str(folder)), name))
            yield from map(Path, filter(os.path.isfile, matches))
