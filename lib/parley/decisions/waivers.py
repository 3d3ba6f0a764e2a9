"""A comment that names a decision waives its rules for one line: the comment's own, or the one below."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from parley.decisions.entries import LoggedDecision

# A quote that a letter follows ends no string: it is an apostrophe, or starts one of Rust's lifetimes.
STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'(?!\w)|`[^`]*`"""
ADDRESS = r"""(?<=\w)://[^\s"'`<>]*"""
COMMENT_START = r"(?<![\w$])#|(?<!:)//|/\*|<!--|\(\*|(?<!\S)--(?!\w)|^\s*(?:\*[\s/]|;|%|\.\.\s|REM\s)|(?<=\s)[;%]\s"
MOST_LINES_ABOVE = 5  # Room for a reason, but not for a file's whole heading.


def comment(line: str) -> tuple[str, bool]:
    """The comment on a line in any common language, and whether the line holds nothing else."""
    for found in re.finditer(f"{STRING}|{ADDRESS}|(?P<start>{COMMENT_START})", line):
        if found["start"]:
            return line[found.end() :], not line[: found.start()].strip("{ \t")
    return "", False


def _comments_for(lines: Sequence[str], place: int) -> Iterator[str]:
    """The line's own comment, then each line of the one that stands just above it."""
    yield comment(lines[place])[0]
    for line in reversed(lines[max(0, place - MOST_LINES_ABOVE) : place]):
        text, stands_alone = comment(line)
        if not stands_alone:
            return
        yield text


def _label_pattern(label: str) -> str:
    """ADR 7 is also written ADR-0007, and D01 D1."""
    parts = re.fullmatch(r"(.*?[^\W\d_])[-_ #]*0*(\d+)", label)
    return rf"{re.escape(parts[1])}[-_ #]?0*{parts[2]}" if parts else re.escape(label)


def _names(decision: LoggedDecision) -> dict[str, str]:
    """Each name with the pattern for it, the best first. A label comes last, since the next discussion may take it."""
    folder, file = posixpath.split(decision.path)
    stem = posixpath.splitext(file)[0]
    has_own_file = decision.key == decision.path
    is_telling = has_own_file and re.search(r"[-_\d]", stem)
    names = {stem: re.escape(stem)} if is_telling else {}
    names[decision.key] = re.escape(decision.key)
    names[decision.path] = re.escape(decision.path)
    if re.search(r"[^\W\d]", decision.label):
        home = posixpath.basename(folder.removesuffix("/decisions")) if decision.source == "discuss" else stem
        names[f"{home}/{decision.label}"] = f"{re.escape(home)}[/# ]{_label_pattern(decision.label)}"
        names[decision.label] = _label_pattern(decision.label)
    return names


class Waivers:
    """A name counts only while no other decision with rules has it, so one comment never waives two by accident."""

    def __init__(self, with_rules: Sequence[LoggedDecision]) -> None:
        self._names = {decision.key: _names(decision) for decision in with_rules}
        self._uses = Counter(pattern.lower() for names in self._names.values() for pattern in set(names.values()))

    def _own_names(self, decision: LoggedDecision) -> dict[str, str]:
        names = self._names[decision.key].items()
        return {name: pattern for name, pattern in names if self._uses[pattern.lower()] == 1 or name == decision.key}

    def name(self, decision: LoggedDecision) -> str:
        """What to write in the comment."""
        return next(iter(self._own_names(decision)))

    def find(self, decision: LoggedDecision, lines: Sequence[str], place: int) -> str:
        """The comment that waives the line at this index, or nothing."""
        for text in _comments_for(lines, place):
            if not text:
                continue
            names = "|".join(self._own_names(decision).values())
            if re.search(rf"(?<![\w/#-])(?:\.*/)*(?:{names})(?!\w|-\w)", text, re.ASCII | re.IGNORECASE):
                return re.sub(r"(\*/\}?|-->|\*\)|#\})$", "", text.strip()).strip()
        return ""
