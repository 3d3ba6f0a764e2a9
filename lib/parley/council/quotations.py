"""Checking what a finding quotes against the file that it cites."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, markdown
from parley.council import citations

# Members re-wrap, re-indent and re-escape what they quote, so none of this counts.
IGNORED = re.compile(r"""[\s`*\\"'“”‘’#>]+""")
ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?")
PLACE_LABEL = re.compile(r"(?i)[\s>*+-]*(?:at|places?|where|location|evidence)\**[:：]\**\s*")
QUOTATION_LABEL = re.compile(r"(?i)[\s>*+-]*(?:quote|quotation)\**[:：]\**\s*")
QUOTED = re.compile(r'[\s*:：|(—–-]*(?:(`+)(?!`)(.+?)(?<!`)\1(?!`)|"(.+?)"|“(.+?)”)')
DIFF_MARGIN = re.compile(r"(?m)^ *(?:\d+ )?[+-]")
NOT_THERE = "the quotation is not in the file"


class Source(NamedTuple):
    """A text without the characters that do not count."""

    squeezed: str
    line_ends: list[int]

    @classmethod
    def of(cls, text: str) -> Source:
        lines = [IGNORED.sub("", line) for line in text.split("\n")]
        return cls("".join(lines), list(accumulate(map(len, lines))))

    def spans(self, quotation: str) -> list[tuple[int, int]]:
        """The first and last line of each occurrence. An ellipsis stands for anything."""
        pieces = _pieces(quotation)
        found: list[tuple[int, int]] = []
        start = self.squeezed.find(pieces[0]) if pieces else -1
        while start >= 0:
            end = start
            for piece in pieces:
                end = self.squeezed.find(piece, end)
                if end < 0:
                    return found
                end += len(piece)
            found.append((bisect_right(self.line_ends, start) + 1, bisect_right(self.line_ends, end - 1) + 1))
            start = self.squeezed.find(pieces[0], start + 1)
        return found


def _pieces(quotation: str) -> list[str]:
    return [piece for piece in ELLIPSIS.split(IGNORED.sub("", quotation)) if piece]


def _below(lines: list[str], index: int) -> str:
    """A quotation that stands under its place: in a code block, a block quote or a `Quote:` line."""
    following = [line.strip() for line in lines[index + 1 : index + 40] if line.strip()]
    if not following:
        return ""
    if label := QUOTATION_LABEL.match(following[0]):
        return following[0][label.end() :]
    if fence := markdown.FENCE.match(following[0]):
        return "\n".join(following[1:]).partition(fence[1])[0]
    return following[0] if following[0].startswith(">") else ""


class Checker:
    def __init__(self, project: Path, revision: str, diff: str) -> None:
        self.project = project
        self.revision = revision
        self.has_diff = bool(diff)
        self.sources: dict[str, Source | None] = {}
        # A finding about a change may quote a line that the change removes.
        self.removed = Source.of("\n".join(re.findall(r"(?m)^ *-(.*)", diff)))

    def source(self, name: str) -> Source | None:
        if name not in self.sources:
            text = self._read(name)
            self.sources[name] = None if text is None else Source.of(text)
        return self.sources[name]

    def _read(self, name: str) -> str | None:
        path = citations.meant(self.project, name)
        if self.revision:
            relative = path.relative_to(self.project).as_posix() if path else name
            text = git.ask(self.project, "cat-file", "blob", f"{self.revision}:./{relative}")
            if text is not None:
                return text
        try:
            return files.read_text(path, citations.LARGEST) if path else None
        except (OSError, Refusal):
            return None

    def place(self, cited: re.Match[str], readings: list[str]) -> tuple[str, str]:
        """The citation with the right line number, and what is still wrong with it."""
        name, numbers = citations.parts(cited)
        source = self.source(name)
        if self.has_diff:
            readings = [*readings, *(DIFF_MARGIN.sub("", reading) for reading in readings)]
        readings = [reading for reading in readings if _pieces(reading)]
        spans = next(filter(None, map(source.spans, readings)), []) if source else []
        if spans:
            if any(start <= max(numbers) and min(numbers) <= end for start, end in spans):
                return cited[0], ""
            nearest = min((start for start, _ in spans), key=lambda start: abs(start - numbers[0]))
            group = 2 if cited[1] else 4
            line = cited.string
            return f"{line[cited.start() : cited.start(group)]}{nearest}{line[cited.end(group) : cited.end()]}", ""
        if any(map(self.removed.spans, readings)):
            return cited[0], ""
        if source and readings:
            return cited[0], NOT_THERE
        if source and self.revision and max(numbers) <= len(source.line_ends):
            return cited[0], ""
        return cited[0], citations.problem(self.project, name, numbers)

    def line(self, line: str, below: str) -> str:
        """One line of a finding, with each of its places mended or marked."""
        pieces, position = [], 0
        while cited := citations.CITATION.search(line, position):
            rest = line[cited.end() :]
            quoted = QUOTED.match(rest)
            if quoted and citations.CITATION.fullmatch(quoted[0].strip(" :：|(—–-")):
                quoted = None  # The next place of a list.
            is_only_place = not citations.CITATION.search(rest)
            is_labelled = bool(PLACE_LABEL.fullmatch(line[: cited.start()]))
            readings = []
            if quoted:
                # The whole rest comes first, because the code may itself hold backticks or quotes.
                readings = [rest[quoted.start(quoted.lastindex or 0) :], quoted[quoted.lastindex or 0]]
            elif not rest.strip(" *:：."):
                readings = [below]
            elif is_labelled and is_only_place and not rest.lstrip().startswith("("):
                readings = [rest.lstrip(" :：|—–-")]
            place, problem = self.place(cited, readings)
            end = cited.end() + (quoted.end() if quoted else 0)
            mark = f" [unverified: {problem}]" if problem else ""
            pieces += [line[position : cited.start()], place, mark, line[cited.end() : end]]
            position = end
        return "".join([*pieces, line[position:]])


def checked(checker: Checker, text: str, findings: range) -> str:
    """An answer with its citations marked. In the lines that hold its findings, quotations are checked too."""
    written = text.split("\n")
    lines = citations.checked(checker.project, text).split("\n")
    for index, line in markdown.prose(text):
        if index in findings and citations.CITATION.search(line):
            lines[index] = checker.line(citations.MARK.sub("", line), _below(written, index))
    return "\n".join(lines)
