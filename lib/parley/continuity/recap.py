"""What a session did, from its transcript and its previous handover, without a model.

Each fact is a bullet with a label, which is how the next handover knows what to carry on.
"""

from __future__ import annotations

import re
from pathlib import Path

from parley import markdown, places, redact
from parley.continuity.standing import line
from parley.formats.handover import DECISIONS, DONE, NEXT, PITFALLS, QUESTIONS, SECTIONS, SUMMARY, Handover
from parley.hosts import tool_calls
from parley.hosts.transcripts import ASSISTANT, TOOL_CALL, TOOL_RESULT, USER, TranscriptEntry

Facts = dict[str, list[str]]  # Under their labels.

LABELLED = re.compile(r"(Goal|Request|Last reply|Changed|Said|Recorded|Failed|Asked|Open|To do|Saved|Earlier): (.*)")
DECIDING = re.compile(
    r"decided|decision\W{0,2}:|agreed|settled on|go(?:ing)? with|(?:we'll|we will|let's|let us) (?:use|keep|drop)"
    r"|\bchose\b|ruled out|决定|采用"
)
ERROR_LINE = re.compile(r"error|fail|fatal|denied|not found|cannot|no such", re.IGNORECASE)
LONGEST_MESSAGE = 3000  # Beyond this it is pasted material rather than talk.


def gather(project: Path, opening: str, entries: list[TranscriptEntry], previous: Handover) -> dict[str, Facts]:
    """The facts of each section."""
    carried = {section: _labelled(previous.items(section)) for section in SECTIONS}
    results = {entry.id: entry for entry in entries if entry.kind == TOOL_RESULT and entry.id}
    calls = [
        (entry, results.get(entry.id, TranscriptEntry(TOOL_RESULT))) for entry in entries if entry.kind == TOOL_CALL
    ]
    talk = [entry for entry in entries if entry.kind in (USER, ASSISTANT)]
    facts = {
        SUMMARY: _purpose(opening, talk, carried[SUMMARY]),
        DONE: {"Changed": _newest(40, carried[DONE].get("Changed", []) + _changed(project, calls))},
        DECISIONS: {"Said": _newest(30, carried[DECISIONS].get("Said", []) + _decisions(talk))},
        PITFALLS: {"Failed": _failures(calls, carried[PITFALLS].get("Failed", []))},
        QUESTIONS: {"Asked": _unanswered(talk)},
        NEXT: {"To do": _todos(calls, carried[NEXT].get("To do", []))},
    }
    for section in SECTIONS:
        facts[section]["Earlier"] = _newest(30 if section == DECISIONS else 8, carried[section].get("Earlier", []))
    return facts


def _labelled(items: list[str]) -> Facts:
    """A model's or a person's own words have no label, and are carried on as Earlier."""
    facts: Facts = {}
    for item in sorted(items, key=lambda item: not item.startswith("Earlier: ")):
        found = LABELLED.fullmatch(item)
        facts.setdefault(found[1] if found else "Earlier", []).append(found[2] if found else line(item, 500))
    return facts


def _newest(most: int, facts: list[str]) -> list[str]:
    return list(dict.fromkeys(reversed(facts)))[:most][::-1]


def _purpose(opening: str, talk: list[TranscriptEntry], carried: Facts) -> Facts:
    requests = [entry.text for entry in talk if entry.kind == USER]
    goal = carried.get("Goal") or [line(text, 500) for text in [opening, *requests] if text.strip()][:1]
    latest = carried.get("Request", []) + [line(text, 500) for text in requests[-6:]]
    replies = [entry.text for entry in talk if entry.kind == ASSISTANT]
    return {
        "Goal": goal,
        "Request": _newest(5, [request for request in latest if request not in goal]),
        "Last reply": [line(text, 400) for text in replies[-1:]],
    }


def _changed(project: Path, calls: list[tuple[TranscriptEntry, TranscriptEntry]]) -> list[str]:
    names = [name for call, result in calls if not result.failed for name in tool_calls.written_files(call)]
    paths = [places.relative(project, project / name) for name in _newest(60, names)]
    return [line(path) for path in paths if not path.startswith(".parley/drafts/")]


def _sentences(text: str) -> list[str]:
    prose = (part.lstrip(" -*#>") for _, part in markdown.prose(redact.cut(text, LONGEST_MESSAGE)))
    return [sentence for text in prose for sentence in re.split(r"(?<=[.!?]) +|(?<=[。！？])", text) if sentence]


def _decides(text: str) -> bool:
    return bool(DECIDING.search(text[:LONGEST_MESSAGE].lower().replace("’", "'")))


def _decisions(talk: list[TranscriptEntry]) -> list[str]:
    """Sentences that sound like a decision, quoted with their speaker so that nobody takes them for records."""
    found = [
        (sentence, entry.kind)
        for entry in talk
        if _decides(entry.text)
        for sentence in _sentences(entry.text)
        if _decides(sentence) and not sentence.endswith(("?", "？"))
    ]
    return [f"{line(sentence)} ({speaker})" for sentence, speaker in found[-30:]]


def _unanswered(talk: list[TranscriptEntry]) -> list[str]:
    """The model's questions since the user last spoke."""
    since = max((index for index, entry in enumerate(talk) if entry.kind == USER), default=-1)
    asked = [text for entry in talk[since + 1 :][-3:] for text in _sentences(entry.text) if text.endswith(("?", "？"))]
    return [line(question) for question in asked[-5:]]


def _failures(calls: list[tuple[TranscriptEntry, TranscriptEntry]], carried: list[str]) -> list[str]:
    """The commands whose latest run failed, each with the line that says why."""
    failing = {command: output for command, _, output in (fact.partition(" → ") for fact in carried)}
    for call, result in calls:
        if (command := tool_calls.command(call)) and result.id and (result.failed or failing):
            shown = f"`{line(command, 160)}`"
            failing.pop(shown, None)
            if result.failed:
                failing[shown] = result.text
    return [f"{command} → {_reason(output)}" for command, output in list(failing.items())[-8:]]


def _reason(output: str) -> str:
    lines = [text for text in redact.start(output, 10_000).splitlines() if text.strip()] or ["no output"]
    return line(next(filter(ERROR_LINE.search, reversed(lines)), lines[-1]), 160)


def _todos(calls: list[tuple[TranscriptEntry, TranscriptEntry]], carried: list[str]) -> list[str]:
    numbered = (re.fullmatch(r"(?:#(\S+) )?(.*)", fact) for fact in carried)
    todos = {found[1] or found[2]: found[2] for found in numbered if found}
    for call, result in calls:
        if not result.failed:
            tool_calls.update_todos(todos, call, result.text)
    return [line(text if key == text else f"#{key} {text}") for key, text in list(todos.items())[:20]]
