"""What every kind of record is read into."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from parley import markdown
from parley.formats import vocabulary

if TYPE_CHECKING:
    from parley.council.summary import Summary
    from parley.formats.terms import Terms

SOURCES = ("discuss", "consult", "council", "spec", "adr", "design")
IN_FORCE = vocabulary.IN_FORCE
STATUSES = vocabulary.STATUSES


class LoggedDecision(NamedTuple):
    """One decision."""

    key: str  # The path of a decision that has its own file, else path#D2 or path#words-of-the-title.
    path: str
    title: str
    status: str
    date: str
    source: str
    line: int = 1
    label: str = ""  # Such as D02 or ADR 7.
    topic: str = ""
    choice: str = ""
    reason: str = ""
    rejected: Sequence[str] = ()
    dissent: Sequence[str] = ()
    supersedes: Sequence[str] = ()  # As the record spells them, until lineage.link() turns them into keys.
    superseded_by: Sequence[str] = ()
    exported_from: str = ""  # For an ADR that export-adr wrote, the key of its original.
    fingerprint: str = ""  # Recognises that original after it has moved.
    context: str = ""
    text: str = ""  # All of it, as Markdown.
    keywords: Sequence[str] = ()  # Words to find it by.
    supersedes_in_part: Sequence[str] = ()  # Those of `supersedes`, as spelled, that stay in force otherwise.
    applies_to: Sequence[str] = ()  # The globs that it declares, from the repository's top.
    named_paths: Sequence[str] = ()  # The files and folders that its text names, from the top. They may not exist.
    forbids: Sequence[str] = ()  # Literal texts that no added line within its scope may hold.
    revisit: str = ""  # A date, or a condition in words.
    decided_by: str = ""
    proposed_by: str = ""
    question: str = ""  # What it answers, without a label such as Q1. If several, one on each line.
    evidence: Sequence[str] = ()
    checkout: str = ""  # The label of the other checkout that holds it. Such a record is read-only.

    @property
    def scope(self) -> Sequence[str]:
        return self.applies_to or self.named_paths

    @property
    def headline(self) -> str:
        """A council's title is the option that won, and "Never" says nothing without its question."""
        is_bare_answer = self.source == "council" and self.question not in self.title
        return f"{self.title} ({self.question})" if is_bare_answer else self.title

    @property
    def in_force(self) -> bool:
        return self.status in IN_FORCE

    @property
    def place(self) -> str:
        return self.path if self.key == self.path else f"{self.path}:{self.line}"

    @property
    def only_in_outline(self) -> bool:
        return self.source == "discuss" and self.key != self.path

    def with_terms(self, terms: Terms) -> LoggedDecision:
        """Its globs are as the record spells them, until readers.read() places them."""
        return self._replace(**terms._asdict())

    def as_json(self) -> str:
        shown = {
            "key": self.key,
            "path": self.path,
            "title": self.title,
            "status": self.status,
            "date": self.date,
            "source": self.source,
            "line": self.line,
            "label": self.label,
            "topic": self.topic,
            "choice": self.choice,
            "reason": self.reason,
            "rejected": self.rejected,
            "dissent": self.dissent,
            "supersedes": self.supersedes,
            "superseded_by": self.superseded_by,
            "exported_from": self.exported_from,
            "applies_to": self.applies_to,
            "named_paths": self.named_paths,
            "forbids": self.forbids,
            "revisit": self.revisit,
            "decided_by": self.decided_by,
            "proposed_by": self.proposed_by,
            "question": self.question,
            "evidence": self.evidence,
            "checkout": self.checkout,
        }
        return json.dumps(shown, ensure_ascii=False, separators=(",", ":"))


class Problem(NamedTuple):
    path: str
    line: int
    message: str

    def __str__(self) -> str:
        return re.sub(r"[\x00-\x1f\x7f]", "?", f"{self.path}:{self.line}: {self.message}")


class Reading(NamedTuple):
    """One discussion, record, council session, spec or ADR."""

    source: str
    path: str
    title: str = ""
    date: str = ""
    entries: Sequence[LoggedDecision] = ()
    open_questions: Sequence[str] = ()
    undocumented: Sequence[LoggedDecision] = ()  # Those of the entries that only an outline holds.
    unreadable: Sequence[Problem] = ()
    voices: str = ""
    text: str = ""  # Of a file with several decisions, or none.
    council: Summary | None = None

    def item(self, path: str, line: int, title: str, status: str = "confirmed") -> LoggedDecision:
        """A decision made here that shares its file with others."""
        key = f"{path}#{markdown.slug(title, 'decision')}"
        return LoggedDecision(key, path, title, status, self.date, self.source, line, topic=self.title)


def newest_first(entries: Sequence[LoggedDecision]) -> list[LoggedDecision]:
    return sorted(entries, key=lambda entry: (entry.date, entry.path, entry.line), reverse=True)
