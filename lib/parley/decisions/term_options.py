"""The options that give a decision its terms, shared by record-decision and amend-decision."""

from __future__ import annotations

import argparse
import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from parley import Refusal, git, markdown, places, redact
from parley.decisions import record_paths, scope
from parley.decisions.entries import LoggedDecision
from parley.formats import dates, statuses, vocabulary

STATUS_VERBS = {
    "accepted": ("accept", "approve", "confirm", "adopt"),
    "rejected": ("reject", "decline", "withdraw"),
    "deprecated": ("retire", "deprecate"),
    "proposed": ("propose",),
    "deferred": ("defer", "postpone"),
}


def add(parser: argparse.ArgumentParser) -> None:
    for flag, metavar, meaning in (
        ("--applies-to", "GLOB", "files that it governs, such as 'src/db/**'"),
        ("--forbid", "TEXT", "literal text that no added line in those files may hold"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=meaning)
    parser.add_argument("--revisit", metavar="DATE-OR-CONDITION", help="when to look at it again")
    parser.add_argument("--by", "--decided-by", metavar="NAME", help="who decided or proposed; default: git's user")


def joined(argv: list[str]) -> list[str]:
    """A forbidden text may look like an option, as --no-verify does."""
    result: list[str] = []
    for word in argv:
        if result[-1:] == ["--forbid"]:
            result[-1] += f"={word}"
        else:
            result.append(word)
    return result


def status(word: str) -> str:
    """The status that a user means by a word such as accept, Accepted or retire."""
    by_verb = (name for name, verbs in STATUS_VERBS.items() if vocabulary.fold(word) in verbs)
    meant = next(by_verb, "") or (statuses.read(word).status if statuses.is_only_status(word) else "")
    if "superseded" in meant:
        raise argparse.ArgumentTypeError("record its successor with `parley record-decision --supersedes PATH`")
    if meant not in STATUS_VERBS:
        raise argparse.ArgumentTypeError(
            f"'{word}' is no status; use accepted, proposed, rejected, retired or deferred"
        )
    return meant


def person(given: str | None, project: Path) -> str:
    if given is None:
        given = git.ask(project, "config", "user.name") or os.environ.get("GIT_AUTHOR_NAME", "")
    return words(given)


def words(given: str) -> str:
    return markdown.one_line(redact.known_keys(given))


def revisit(given: str) -> str:
    if re.fullmatch(r"\d{4}-\d+-\d+", given.strip()) and not dates.iso(given):
        raise Refusal(f"--revisit {given} is no date", "write it as YYYY-MM-DD, or give a condition in words")
    return words(given)


def rules(given: Sequence[str]) -> tuple[str, ...]:
    for text in given:
        if not text.strip():
            raise Refusal("--forbid is empty", "give the text that must not appear")
        if re.search(r"[\x00-\x08\n-\x1f\x7f]", text):
            raise Refusal(f"--forbid {text!r} is not one line", "rules are checked line by line, so give each alone")
        if redact.known_keys(text) != text:
            raise Refusal("--forbid holds what looks like a secret key", "forbid only its first few characters")
    return tuple(dict.fromkeys(given))


def globs(given: Sequence[str], project: Path) -> tuple[str, ...]:
    """As a record of this project or package spells them."""
    return tuple(dict.fromkeys(_glob(glob.strip(), project) for glob in given))


def _glob(given: str, project: Path) -> str:
    if given.startswith("!"):
        return f"!{_glob(given[1:], project)}"
    if not given or re.search(r"[\x00-\x1f\x7f]", given):
        raise Refusal(f"--applies-to {given!r} is no glob", "give one such as 'src/db/**'")
    first = given.partition("/")[0]
    is_from_here = first in (".", "..") or (os.path.lexists(first) and not os.path.lexists(project / first))
    start = Path.cwd() if is_from_here and places.contains(project, Path.cwd()) else project
    glob = posixpath.relpath(start / given, project)
    if posixpath.isabs(given) and glob.startswith(".."):
        glob = posixpath.relpath(os.path.realpath(given), project)  # The project may be reached through a link.
    if ".." in re.split(r"[/\\{},]", glob) or re.match(r"~|[A-Za-z]:[/\\]", given):
        raise Refusal(f"--applies-to {given} leaves the project", f"give a glob relative to {project}")
    if glob == ".":
        return "**"
    return f"{glob}/" if given.endswith("/") else record_paths.anchored(glob, given)


def remarks(top: Path, placed: Sequence[str]) -> list[str]:
    """A line for each glob that matches no file, which is most often a slip. The globs start at the top."""
    covering = [glob for glob in dict.fromkeys(placed) if not glob.startswith("!")]
    probes = [LoggedDecision(glob, "", "", "", "", "", applies_to=[glob]) for glob in covering]
    matched = scope.Scopes(probes).governed(record_paths.every_file(top)) if probes else {}
    unmatched = (glob for glob in covering if glob not in matched)
    return [f"{glob} matches no file. If that is a slip, correct it with amend-decision." for glob in unmatched]
