"""What shows that a mined decision was made: a commit or `path:line`, with a quotation that is really there."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, git, markdown, places
from parley.decisions import index

DECLINED = ".discuss/declined-drafts.md"  # Shared through git, so that nobody on the team is asked again.
FORM = re.compile(
    r"(?i:commit )?`?(?:(?P<commit>[0-9a-f]{7,64})|(?P<path>[^`\"“]+?):(?P<line>\d{1,7})(?:-\d+)?)`?[\s:,-]*"
    r"[\"“](?P<quotation>.+)[\"”]\.?"
)
SHORTEST_EVIDENCE = 8  # Bytes, since three Chinese characters say as much as a short phrase.


class Evidence(NamedTuple):
    quotation: str
    commit: str = ""
    path: str = ""
    line: int = 0

    def __str__(self) -> str:
        place = self.commit or f"{self.path}:{self.line}"
        return f'{place} "{self.quotation}"'


class Verified(NamedTuple):
    evidence: Evidence  # With its line number mended.
    source: str  # All the text that the quotation was found in.
    date: str = ""


def parse(text: str) -> Evidence | None:
    found = FORM.fullmatch(text.strip())
    if not found:
        return None
    return Evidence(found["quotation"], found["commit"] or "", found["path"] or "", int(found["line"] or 0))


def quotes(source: str, quotation: str) -> bool:
    """Whether the words stand in the source, in their order. Wrapping, case and markup do not count."""
    words = _words(quotation)
    whole_word = "(?<![a-z])" if words[:1].isascii() else ""  # "unsafe to cache" does not say "safe to cache".
    return bool(words and re.search(whole_word + re.escape(words), _words(source)))


def _words(text: str) -> str:
    return markdown.key(markdown.LINK.sub(r"\1", text))


def verify(root: Path, text: str) -> Verified:
    evidence = parse(text)
    if not evidence:
        raise Refusal(f"'{text}' is not evidence", 'write COMMIT "quotation" or path:line "quotation"')
    if len(_words(evidence.quotation).encode()) < SHORTEST_EVIDENCE:
        raise Refusal(f"{evidence} is too short to show anything", "quote a phrase")
    return _in_commit(root, evidence) if evidence.commit else _in_file(root, evidence)


def _in_commit(root: Path, evidence: Evidence) -> Verified:
    name = f"{evidence.commit}^{{commit}}"
    message = git.ask(root, "show", "--no-patch", "--format=%as %B", name)
    if message is None:
        raise Refusal(f"there is no commit {evidence.commit}", "take it from `parley gather-decisions`")
    date, _, source = message.partition(" ")
    if not quotes(source, evidence.quotation):
        source += git.ask(root, "show", "--format=", "--unified=0", "--no-ext-diff", "--no-textconv", name) or ""
    if not quotes(source, evidence.quotation):
        raise Refusal(f'commit {evidence.commit} does not say "{evidence.quotation}"', "quote it exactly")
    return Verified(evidence, source, date)


def _in_file(root: Path, evidence: Evidence) -> Verified:
    text = files.read_text(places.inside(root, evidence.path))
    starts = [
        block.start + offset + 1
        for block in _paragraphs(text)
        for offset in _starts(block.text.split("\n"), evidence.quotation)
    ]
    if not starts:
        raise Refusal(f'it does not say "{evidence.quotation}"', "quote it exactly", path=evidence.path)
    line = min(starts, key=lambda start: abs(start - evidence.line))
    nearby = text.split("\n")[max(0, line - 20) : line + 20]
    return Verified(evidence._replace(line=line), "\n".join(nearby))


def _paragraphs(text: str) -> list[markdown.Block]:
    found, start = [], 0
    for paragraph in text.split("\n\n"):
        end = start + paragraph.count("\n") + 1
        found.append(markdown.Block(paragraph, start, end))
        start = end + 1
    return found


def _starts(lines: list[str], quotation: str, most_lines: int = 12) -> list[int]:
    """The index of each line on which the quotation begins."""
    if not quotes("\n".join(lines), quotation):
        return []
    return [
        at
        for at in range(len(lines))
        if quotes("\n".join(lines[at : at + most_lines]), quotation)
        and not quotes("\n".join(lines[at + 1 : at + most_lines]), quotation)
    ]


class Settled:
    """What the log holds already, and what was declined."""

    def __init__(self, root: Path) -> None:
        logged = index.decisions(root)
        declined_file = places.inside(root, DECLINED)
        declined = markdown.list_items(files.read_text(declined_file)) if declined_file.exists() else []
        self.titles = [markdown.plain(item[0].text.removeprefix("- ")) for item in declined]
        self.titles += [entry.title for entry in logged]
        self.record_paths = {entry.path for entry in logged}
        written = [text for entry in logged for text in entry.evidence]
        written += [block.text.strip().removeprefix("- ") for item in declined for block in item[1:]]
        self._evidence = list(filter(None, map(parse, written)))
        self._commits = {each.commit[:7] for each in self._evidence if each.commit}

    def has_commit(self, commit: str) -> bool:
        return commit[:7] in self._commits

    def has_passage(self, path: str, text: str) -> bool:
        return any(each.path == path and quotes(text, each.quotation) for each in self._evidence)

    def has_title(self, title: str) -> bool:
        return markdown.key(title) in map(markdown.key, self.titles)
