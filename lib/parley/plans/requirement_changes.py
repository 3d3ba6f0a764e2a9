"""Which stories were written against a requirement that has changed since.

An epic's "Written against" field holds a fingerprint of each story, and of the requirements that it then satisfied.
For a story that the field does not know, git tells what the spec said when the story was last rewritten.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from parley import Refusal, files, git, markdown, places
from parley.formats import epic, spec
from parley.formats.spec import Requirement
from parley.plans import stories

FIELD = "Written against"
FIELD_LINE = re.compile(rf"(?m)^\W*{FIELD}\b.*\n")
SOURCE_LINE = re.compile(r"(?im)^\W*source(?: spec)?\W*[:：].*\n")
LIST_MARK = re.compile(r"^[\s|#*+-]*(?:\d+[.)|]|(?:FR|MH?|R)-?\d+\b)?[\s|:.]*")
MOST_COMMITS = 200


def _fingerprint(*texts: str) -> str:
    """Wrapping, emphasis and letter case change nothing."""
    words = " ".join(" ".join(map(markdown.plain, texts)).replace("*", "").casefold().split())
    return f"{zlib.crc32(words.encode(errors='replace')) % 0x1000000:06x}"


def _of_story(story: epic.Story) -> str:
    """Building a story, which ticks it and sets its Status, changes nothing."""
    return _fingerprint(story.title, story.satisfies, *(criterion.text for criterion in story.criteria))


class Wording:
    """One version of a spec, with a fingerprint of what each requirement says, its rows of criteria included."""

    def __init__(self, text: str) -> None:
        self.spec = spec.parse(text)
        lines = markdown.uniform(text).split("\n")
        requirements = self.spec.must_haves + self.spec.optional
        starts = {each.line - 1 for each in requirements} | {part.start for part in markdown.sections(text)}
        rows = [(stories.named_in(named, self.spec), rest) for named, rest in self.spec.coverage]
        self.fingerprints: dict[Requirement, str] = {}
        for each in requirements:
            end = min((start for start in starts if start >= each.line), default=len(lines))
            first = LIST_MARK.sub("", markdown.plain(lines[each.line - 1]))
            criteria = [rest for named, rest in rows if each in named]
            self.fingerprints[each] = _fingerprint(first, " ".join(lines[each.line : end]), *criteria)

    def satisfied_by(self, story: epic.Story) -> dict[str, Requirement]:
        named = stories.named_in(story.satisfies, self.spec) | stories.lesser_named_in(story.satisfies, self.spec)
        return {self.fingerprints[each]: each for each in sorted(named)}


class History:
    """The committed versions of an epic, and of its spec beside them."""

    def __init__(self, project: Path, path: Path, source: Path) -> None:
        self.project = project
        self.name = places.relative(project, path)
        self.source = places.relative(project, source)
        self.wordings: dict[str, Wording | None] = {}

    @cached_property
    def versions(self) -> list[tuple[str, set[str]]]:
        """Each commit, newest first, with the fingerprints of the stories in it."""
        listed = git.ask(self.project, "log", f"-{MOST_COMMITS}", "--format=%H", "--", f":(literal){self.name}")
        commits = (listed or "").split()
        contents = git.objects(self.project, [f"{commit}:./{self.name}" for commit in commits])
        texts = [_text(contents.get(f"{commit}:./{self.name}", b"")) for commit in commits]
        return [(commit, set(map(_of_story, epic.parse(text).stories))) for commit, text in zip(commits, texts)]

    def spec_when_written(self, story: epic.Story) -> Wording | None:
        written = ""
        for commit, fingerprints in self.versions:
            if _of_story(story) not in fingerprints:
                break
            written = commit
        if written and written not in self.wordings:
            name = f"{written}:./{self.source}"
            text = _text(git.objects(self.project, [name]).get(name, b""))
            self.wordings[written] = Wording(text) if text else None
        return self.wordings.get(written)


def _text(content: bytes) -> str:
    try:
        return files.decode(content, "git")
    except Refusal:
        return ""


def _noted(text: str) -> dict[str, set[str]]:
    value = markdown.fields(text).get(FIELD.lower(), "")
    return {story: set(noted.split("+")) - {""} for story, noted in re.findall(r"(\w{6})=([\w+]*)", value)}


def affected(project: Path, path: Path) -> Iterator[tuple[int, str]]:
    """The line of each story whose requirements have changed, and a message."""
    text = files.read_text(path)
    found = epic.parse(text)
    source = stories.source_of(project, path, found)
    if not source or not source.is_file():
        return
    wording, noted, history = Wording(files.read_text(source)), _noted(text), History(project, path, source)
    for story in found.stories:
        before = noted.get(_of_story(story))
        if before is None and story.satisfies and (earlier := history.spec_when_written(story)):
            before = set(earlier.satisfied_by(story))
        now = wording.satisfied_by(story)
        if before is None or before == now.keys():
            continue
        changed = [f"requirement {each.number}, '{each.name}'," for mark, each in now.items() if mark not in before]
        what = f"{' and '.join(changed)} changed" if changed else f"a requirement under '{story.satisfies}' is gone"
        state = ", which is complete," if story.status == "Complete" else ""
        remedy = f"update the story with /epics {places.relative(project, source)}"
        yield (
            story.line,
            f"story {story.number}, '{story.title}'{state} is affected: {what} since it was written; {remedy}",
        )


def note(project: Path, path: Path) -> None:
    """Record that an epic's stories fit its spec as it is now."""
    text = files.read_text(path)
    found = epic.parse(text)
    source = stories.source_of(project, path, found)
    if not source or not source.is_file():
        return
    wording = Wording(files.read_text(source))
    if not wording.fingerprints:
        return
    entries = " ".join(f"{_of_story(story)}={'+'.join(wording.satisfied_by(story))}" for story in found.stories)
    noted = SOURCE_LINE.sub(lambda line: f"{line[0]}**{FIELD}**: {entries}\n", FIELD_LINE.sub("", text), count=1)
    if noted != text:
        files.edit(path, noted)
