"""The conventions of every script: help, drafts, JSON output and the error boundary."""

from __future__ import annotations

import io
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from parley import Refusal, files, git, places

if TYPE_CHECKING:
    import argparse

DRAFTS = ".parley/drafts"
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
CONTROL_BYTES = (*range(0x09), *range(0x0B, 0x20), 0x7F, 0xC2)  # In UTF-8, each of those starts with one of these.


def parser(doc: str | None, *, json: bool = False) -> argparse.ArgumentParser:
    """A parser whose help is the script's docstring."""
    import argparse  # With what it brings in, a tenth of the end-of-turn hook's time.

    made = argparse.ArgumentParser(
        prog=f"parley {Path(sys.argv[0]).name}",
        description=doc,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if json:
        made.add_argument("--json", action="store_true", help="print JSON for programs")
    return made


def add_draft_option(to: argparse.ArgumentParser, holding: str) -> None:
    to.add_argument("--from", dest="draft", metavar="FILE", help=f"Markdown with {holding}; - reads stdin")


def read_input(name: str) -> str:
    """A file anywhere, or stdin for "-". A bookkeeping script uses read_draft instead."""
    if name == "-":
        return files.decode(sys.stdin.buffer.read(files.SIZE_LIMIT + 1), "stdin")
    return files.read_text(Path(name))


def read_draft(name: str, project: Path) -> str:
    """The text behind --from. Hosts run these scripts unasked, so it must lie inside the project."""
    if name == "-":
        return read_input(name)
    path = Path(name).absolute()
    if not path.exists() and (project / name).exists():
        path = project / name
    if not places.contains(project, path):
        raise Refusal(
            "the draft is outside the project", f"move it to {DRAFTS}/ or pipe it in with --from -", path=name
        )
    if places.contains(project / DRAFTS, path) and path.exists():
        git.ignore(project, project / DRAFTS, "*")
    return files.read_text(path)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def warn(message: str) -> None:
    print(f"parley {Path(sys.argv[0]).name}: {message}", file=sys.stderr)


class _PlainOutput(io.TextIOWrapper):
    """Users' text must not reach a terminal as control sequences. Inside JSON, the escape reads back as it was."""

    def write(self, text: str) -> int:
        raw = text.encode(errors="replace")
        if any(byte in raw for byte in CONTROL_BYTES):  # Far quicker than the pattern, on a long listing.
            text = CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
        return super().write(text)


def run(main: Callable[[list[str]], int]) -> NoReturn:
    """Run a script's main, turning expected failures into one line and exit code 1."""
    sys.stdout = _PlainOutput(sys.stdout.buffer, "utf-8", "replace", line_buffering=sys.stdout.isatty())
    sys.stderr = _PlainOutput(sys.stderr.buffer, "utf-8", "replace", line_buffering=True)
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except Refusal as refusal:
        warn(str(refusal))
        status = 1
    except OSError as error:
        warn(str(Refusal.of(error)))
        status = 1
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
