"""The parts of a decision, such as its choice and reasons: under headings, after labels, or in a Y-statement."""

from __future__ import annotations

import re

from parley import markdown
from parley.formats import vocabulary
from parley.formats.fields import LABELLED

Y_STATEMENT = re.compile(
    r"(?i)\bin the context of (?P<context>.{1,1000}?),? we (?:have )?(?:decided?d?|chose|opted) (?:for |on |to )?"
    r"(?P<choice>.{1,600}?)"
    r"(?:,? (?:and )?(?:neglected|neglecting|against|rejected|discarded) (?P<rejected>.{1,600}?))?"
    r"(?:,? (?:in order )?(?P<reasons>to achieve .{1,600}?))?(?:,? accepting |\.(?:\s|$)|$)"
)


def read(text: str) -> dict[str, str]:
    """Each key of word_tables.SECTIONS that the text, in markdown.uniform()'s spelling, has."""
    found = {**_in_y_statement(text), **labelled(text), **_under_headings(text)}
    if found.get("choice", "").startswith('Chosen option: "[option 1]"'):
        del found["choice"]  # MADR's template, not yet filled in.
    return {part: body.strip().removesuffix("---").strip() for part, body in found.items()}


def _under_headings(text: str) -> dict[str, str]:
    """Of several headings for a part, the shallowest counts, and then the likeliest."""
    rank = {word: at for at, word in enumerate(vocabulary.meanings("section"))}
    sections = markdown.sections(text)
    has_one_title = [section.level for section in sections].count(1) == 1
    candidates = []
    for section in sections:
        label, *said = re.split(r"\s?[:：]\s*|\s[-–—]\s", section.title, maxsplit=1)
        part = vocabulary.section(label)
        body = "\n\n".join([*said, section.body]).strip()
        is_title = section.level == 1 and (has_one_title or said)
        is_one_option = bool(said) and part != "choice"
        if part and body and not is_title and not is_one_option:
            candidates.append((section.level, rank.get(vocabulary.bare(label), 0), section.start, part, body))
    return {part: body for *_, part, body in sorted(candidates, reverse=True)}


def labelled(text: str) -> dict[str, str]:
    """The text after labels such as **Decision**:, each up to the next label or heading."""
    lines, visible = text.split("\n"), dict(markdown.prose(text))
    found: dict[str, list[str]] = {}
    current: list[str] = []
    depth = 0
    for at, line in enumerate(lines):
        label, value = _label(visible.get(at, ""))
        indent = len(line) - len(line.lstrip())
        part = vocabulary.section(label) if label else ""
        is_other_label = bool(label) and (line.startswith(("**", "__")) or bool(vocabulary.field(label)))
        if part and part not in found and (indent <= depth or not current or part in ("reasons", "rejected")):
            current = found[part] = [value]
            depth = indent
        elif (part and indent <= depth) or is_other_label or markdown.HEADING.match(visible.get(at, "")):
            current = []
        elif current:
            current.append(line)
    joined = {part: "\n".join(body).strip("\n") for part, body in found.items()}
    return {part: body for part, body in joined.items() if body.strip()}


def _label(line: str) -> tuple[str, str]:
    if alone := re.fullmatch(r"\*\*([^*:：]{1,40})\*\*\s*", line):
        return alone[1], ""
    found = LABELLED.match(line)
    if not found:
        return "", ""
    is_bold_throughout = found["label"].count("**") == 1 and "**" not in line[found.end("label") : found.start("value")]
    return found["label"], found["value"].replace("**", "", 1) if is_bold_throughout else found["value"]


def _in_y_statement(text: str) -> dict[str, str]:
    if "context of" not in text.lower():
        return {}
    sentence = re.sub(r"(?m)^\s*(?:(?:[-*>]|#+) )+|\*\*|__", "", text[:6000])
    found = Y_STATEMENT.search(" ".join(sentence.split()))
    return {part: words for part, words in found.groupdict().items() if words} if found else {}
