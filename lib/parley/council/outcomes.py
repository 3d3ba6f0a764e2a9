"""What was decided on each question and who stands behind it, as a document's head says it and is read back."""

from __future__ import annotations

import re
from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

from parley import markdown
from parley.council import answers, citations
from parley.council.state import UNRECORDED, Ballot, Session
from parley.formats import terms
from parley.markdown import inline

UNCONFIRMED = "proposed, not yet confirmed"
STANDING = re.compile(
    rf" ?\(by (?:the (?:user|vote|conductor)|a (?:program|correction))[^()]*\)(?:; {UNCONFIRMED})?(?:; filed as `.*`)?"
)
HEAD_LINE = re.compile(r"(?i)(?:[-*+] +)?\**(decision|question|decision log)(?: (\d))?\**[:：]\**\s*(.*)")
LETTERED = re.compile(r"(?:[Oo]ption )?\d?([A-Z])(?:$|[.):] ?| [—–-] |(?=[,;] | \(.*\)$))(.*)")
QUESTION_LABEL = re.compile(r"(?i)^(?:question ?|q)?\d+\s?(?:[:：.)] ?|[—–-] )(?!\d)")
MOST_PATHS = 8


class Row(NamedTuple):
    """A row of a document's Decision Log."""

    title: str
    choice: str
    reason: str
    rejected: str
    applies_to: tuple[str, ...] = ()

    def as_json(self) -> dict[str, object]:
        return {
            "title": self.title,
            "choice": self.choice,
            "reason": self.reason,
            "rejected": self.rejected,
            "applies_to": self.applies_to,
        }


def decision_log(document: str) -> list[Row]:
    def cell(row: dict[str, str], *names: str) -> str:
        """The first column whose heading starts with one of the names. The empty name fits any column."""
        for name in names:
            for heading, value in row.items():
                if heading.startswith(name):
                    return value
        return ""

    return [
        Row(
            markdown.plain(cell(row, "decision", "question", "topic", "")),
            markdown.plain(cell(row, "choice", "chosen", "outcome", "resolution")),
            markdown.plain(cell(row, "reason", "rationale", "why")),
            markdown.plain(cell(row, "rejected", "alternative", "options")),
            tuple(terms.read(f"**Applies To**: {cell(row, 'applies to', 'scope')}").applies_to),
        )
        for table in markdown.tables(answers.body(document, "Decision Log"))
        for row in table
    ]


def cited_files(document: str) -> list[str]:
    """Where the design attaches to the code."""
    text = answers.body(document, "Design") or answers.body(document, "Overview")
    cited = [each for each in citations.CITATION.finditer(text) if not citations.MARK.match(text, each.end())]
    names = [citations.parts(each)[0] for each in cited]
    return list(dict.fromkeys(filter(citations.is_file_name, names)))[:MOST_PATHS]


def with_words(text: str, words: str) -> str:
    return f"{text.rstrip('.。')}. The user said: {words}" if words else text


def wording(ballot: Ballot) -> str:
    """What was decided, with all that the user said about it. Empty while the question is open."""
    return with_words(ballot.corrected or ballot.options[ballot.decision], ballot.words) if ballot.decision else ""


def statement(ballot: Ballot) -> str:
    return f"{ballot.decision}. {inline(wording(ballot))}" if ballot.decision else ""


def lines(session: Session) -> list[str]:
    found = []
    for number, ballot in enumerate(session.ballots, 1):
        label = f" {number}" if session.has_several else ""
        if session.has_several:
            found.append(f"Question{label}: {inline(ballot.question)}")
        if ballot.decision:
            parts = [f"Decision{label}: {statement(ballot)} (by {ballot.decided_by})"]
            if not ballot.confirmed_by:
                parts.append(UNCONFIRMED)
            if ballot.filed:
                parts.append(f"filed as `{ballot.filed}`")
            found.append("; ".join(parts))
    return found


def head(session: Session, document: str) -> list[str]:
    """The lines above a document's first section that say what stands."""
    if not decision_log(document) or session.approved_by == UNRECORDED:
        return lines(session)
    standing = f"approved by {session.approved_by}" if session.approved_by else UNCONFIRMED
    return [*lines(session), f"Decision Log: {inline(with_words(standing, session.design_words))}"]


def head_lines(document: str) -> list[tuple[markdown.Block, re.Match[str]]]:
    """Those lines as a document has them now."""
    end = next((part.start for part in markdown.sections(document) if part.level > 1), len(document))
    blocks = [block for block in markdown.unwrapped(document) if block.start < end]
    return [(block, found) for block in blocks if (found := HEAD_LINE.match(markdown.one_line(block.text)))]


def _on_the_question(ballot: Ballot, rows: list[Row]) -> list[tuple[Row, str]]:
    """The rows that have the question's words, each with the option that it names, if any."""
    words = markdown.key(QUESTION_LABEL.sub("", ballot.question))
    same = [row for row in rows if markdown.key(QUESTION_LABEL.sub("", row.title)) == words]
    return [(row, _named(ballot, row.choice)[0]) for row in same]


def check_log(session: Session, document: str) -> None:
    """Approving the design would confirm such a row beside the decision that it contradicts."""
    rows = decision_log(document)
    for ballot in session.ballots:
        letters = [letter for _, letter in _on_the_question(ballot, rows)]
        if ballot.decision and letters and not own_row(replace(ballot, row=[]), rows):
            problem = f"the Decision Log gives {letters[0]} for {ballot.question!r}"
            raise answers.Malformed(problem, f"write the design for what was decided: {statement(ballot)}")


def own_row(ballot: Ballot, rows: list[Row]) -> Row | None:
    """The row that gives the reason for this decision, so that the log holds the two as one."""
    if ballot.row:
        return next((row for row in rows if markdown.key(row.title) == markdown.key(ballot.row[0])), None)
    for row, letter in _on_the_question(ballot, rows):
        if letter in ("", ballot.decision):
            return row
    wordings = {markdown.key(text) for text in (ballot.options.get(ballot.decision, ""), wording(ballot))}
    wordings |= {markdown.key(f"{ballot.decision} {text}") for text in wordings}
    return next((row for row in rows if markdown.key(row.choice) in wordings), None)


def remember(session: Session, document: str) -> None:
    """Note what a new document says of each decision, so that a later correction by hand shows."""
    rows = decision_log(document)
    for ballot in session.ballots:
        ballot.stated, ballot.row = statement(ballot), []
        if ballot.decision and (row := own_row(ballot, rows)):
            ballot.row = [row.title, row.choice]
            rows.remove(row)


def _named(ballot: Ballot, text: str) -> tuple[str, str]:
    """The option that a text names, if any, and the text without its letter."""
    lettered = LETTERED.match(text)
    letter, words = (lettered[1], lettered[2].strip()) if lettered and lettered[1] in ballot.options else ("", text)
    adds_to_the_option = words.startswith((",", ";", "("))  # As in "B, but only at night".
    if lettered and letter and adds_to_the_option:
        words = ballot.options[letter] + text[lettered.start(2) :]
    by_words = next(
        (each for each, option in ballot.options.items() if markdown.key(option) == markdown.key(words)), ""
    )
    if letter and letter != ballot.decision and by_words == ballot.decision:
        return letter, ""  # Only the letter was changed.
    return by_words or letter, "" if by_words else words


def _correct(ballot: Ballot, text: str) -> None:
    letter, words = _named(ballot, text)
    if not letter and markdown.key(words).startswith(markdown.key(ballot.options[ballot.decision])):
        letter = ballot.decision
    if not letter:
        letter = next((each for each in ascii_uppercase if each not in ballot.options), ballot.decision)
        ballot.options.setdefault(letter, words)
    if letter != ballot.decision and not ballot.confirmed_by:
        ballot.decided_by = "a correction of the document"
    elif letter != ballot.decision:
        ballot.decided_by = "the user, correcting the document"
    ballot.decision, ballot.corrected, ballot.words = letter, words, ""


def take_corrections(session: Session, document: str) -> None:
    """The document is what people read and mend, so a decision that was changed there changes in the state."""
    written = {
        int(found[2] or 1): STANDING.sub("", found[3]).strip()
        for _, found in head_lines(document)
        if found[1].lower() == "decision"
    }
    rows = decision_log(document)
    for number, ballot in enumerate(session.ballots, 1):
        if not ballot.decision:
            continue
        row = own_row(ballot, rows) if ballot.row else None
        if row and row.choice and row.choice != ballot.row[-1]:
            ballot.row = [row.title, row.choice]
            _correct(ballot, row.choice)
        line = written.get(number, "")
        if line and markdown.plain(line) != markdown.plain(ballot.stated):
            ballot.stated = line
            _correct(ballot, markdown.plain(line))
