"""The shape that each answer must have. A refusal here is shown to whoever is asked again."""

from __future__ import annotations

import re
import unicodedata
from string import ascii_uppercase

from parley import Refusal, markdown
from parley.council import reported
from parley.council.reported import is_none
from parley.council.state import SEVERITIES, Observation
from parley.council.themes import Member, ids_by_name
from parley.formats import prd

LONGEST = 500_000  # At four bytes a character, a sealed answer can still be read.
STANCES = ("maintain", "modify", "defer")
FEWEST_OPTIONS, MOST_OPTIONS = 2, 6
SECTIONS = {
    "brief": ("Core Intent", "Constraints"),
    "ideas": ("Ideas",),
    "position": ("Position", "Evidence"),
    "challenge": ("Challenge",),
    "converge": ("Position",),
    "report": ("Dispositions",),
    "design": ("Overview", "Design", "Decision Log"),
    "sketch": ("Overview", "Decision Log"),
    "notes": ("Overview", "Open Questions"),
    "synthesis": ("Overview",),
    "prd": prd.REQUIRED,
}
LETTER = re.compile(r"(?i)(?:option |选项 ?)?\W?([A-Z])(?:$| ?(?=[^\w\s])| (?=because|with ))(.*)")
SECOND_LETTER = re.compile(r"(?:\W|\b(?:or|and|to|then|with|[Oo]ption)\b)*[A-H](?:$|[^\w\s]| hybrid)")
OPTION_LABEL = re.compile(r"(?:Option )?\(?([A-F])(?:[.:] |[)：] ?| [—–-] )")
NEW_OPTION = re.compile(r"(?i)(?:new|other)(?: option)?\s*[:—–-]\s*(\S.*)")
RATING = re.compile(
    r"[\s|*+-]*(?:\d+[.)] )?([^\s|*+-][^:：|(]{0,200}?)(?: ?\([^()]*\))?[\s:：|=(—–-]{1,9}"
    r"(\d+(?:\.\d+)?)(?:/4)?[\s|,.:;)—–-]*(.*)"
)


class Malformed(Refusal):
    """An answer that arrived, but cannot be used."""


def unwrapped(text: str) -> str:
    """Models often put a whole answer in a code fence, as the brief's template is."""
    fenced = re.fullmatch(r"(?s)(`{3,})(?:markdown|md|text)?[ \t]*\n(.*)\n\1", text.strip())
    return (fenced[2] if fenced else text).strip()


def items(text: str) -> list[str]:
    """Each list item on one line, with what is wrapped or indented below it."""
    found: list[str] = []
    directly_below_item = False
    for _, line in markdown.prose(text):
        is_text = bool(line.strip()) and not line.startswith("#")
        if item := markdown.bullets(line):
            found += item
            directly_below_item = True
        elif found and is_text and (directly_below_item or line[0].isspace()):
            found[-1] += f" {line.strip()}"
        else:
            directly_below_item = False
    return found


def check_sections(kind: str, text: str) -> None:
    if not text:
        raise Malformed("the answer is empty")
    if len(text) > LONGEST:
        raise Malformed(f"the answer has {len(text):,} characters", f"keep it under {LONGEST:,}")
    present = {markdown.key(part.title) for part in markdown.sections(text) if part.body.strip()}
    if missing := [f"`## {name}`" for name in SECTIONS.get(kind, ()) if markdown.key(name) not in present]:
        raise Malformed(f"the answer lacks {', '.join(missing)}", "add each, with text under it")


def body(text: str, name: str) -> str:
    found = markdown.section(text, name)
    return found.body.strip() if found else ""


def options(brief: str) -> dict[str, str]:
    listed = items(re.sub(r"(?m)^(?=\**(?:Option )?[A-F]\**[.):：])", "- ", body(brief, "Options")))
    texts = []
    for letter, item in zip(ascii_uppercase, map(markdown.plain, listed)):
        label = OPTION_LABEL.match(item)
        if label and label[1] != letter:
            raise Malformed(f"option {letter} is labelled {label[1]}", "leave the letters out, the script adds them")
        texts.append(item[label.end() :] if label else item)
    all_differ = len({markdown.key(text) for text in texts}) == len(texts)
    if not all_differ or not FEWEST_OPTIONS <= len(texts) <= MOST_OPTIONS:
        raise Malformed("`## Options` needs two to six different options, one list item each")
    return dict(zip(ascii_uppercase, texts))


def vote(text: str, known: dict[str, str], field: str = "vote", may_add: bool = True) -> str:
    """The letter voted for. A new option is added to those known."""
    stated = markdown.fields(text)
    given = unicodedata.normalize("NFKC", markdown.plain(stated.get(field) or stated.get(f"final {field}", "")))
    new = NEW_OPTION.match(given)
    wording = markdown.key(new[1] if new else given)
    for letter, option in known.items():
        if wording in (markdown.key(option), markdown.key(f"{letter} {option}")):
            return letter
    if new and may_add and len(known) < len(ascii_uppercase):
        letter = next(letter for letter in ascii_uppercase if letter not in known)
        known[letter] = markdown.one_line(new[1], 300)
        return letter
    found = LETTER.match(given)
    if found and found[1].upper() in known:
        letter = found[1].upper()
        if not _names_another_option(found[2], letter, known):
            return letter
    raise Malformed(f"the answer needs a line `{field.title()}: X`, where X is just one of {', '.join(known)}")


def _names_another_option(after_letter: str, letter: str, known: dict[str, str]) -> bool:
    """As in "A or B", or a letter with another option's wording."""
    wording = markdown.key(after_letter)
    if wording == markdown.key(known[letter]):
        return False
    return bool(SECOND_LETTER.match(after_letter)) or wording in map(markdown.key, known.values())


def stance(text: str) -> str:
    return markdown.key(markdown.fields(text).get("stance", "")).partition(" ")[0]


def check_member(kind: str, text: str) -> None:
    """No message here quotes the answer, which is still sealed."""
    check_sections(kind, text)
    if kind == "challenge" and stance(text) not in STANCES:
        raise Malformed("the answer needs a line `Stance: Maintain`, `Stance: Modify` or `Stance: Defer`")
    if kind in ("audit", "inspect") and not reported.lines_of(text):
        raise Malformed("the answer lacks `## Findings`", "add it, with the findings or `None` under it")


def check_findings(kind: str, text: str) -> None:
    if kind in ("position", "inspect", "audit") and reported.has_strays(text):
        raise Malformed("a finding stands outside `## Findings`", "put them all under that one heading")
    for number, finding in enumerate(reported.findings(text), 1):
        if not finding.severity:
            remedy = f"head each finding `### SEVERITY: title`, with one of {', '.join(SEVERITIES)}"
            raise Malformed(f"finding {number} under `## Findings` has no severity", remedy)
        if kind == "audit" and not finding.places:
            raise Malformed(f"finding {number} under `## Findings` needs a Place (path:line)")


def ratings(text: str, roster: dict[str, Member]) -> dict[str, tuple[int, str]]:
    """Each member's relevance, from 0 to 4, and the reason for it."""
    ids = ids_by_name(roster)
    found = {}
    for line in text.split("\n"):
        rating = RATING.match(markdown.plain(line))
        if not rating:
            continue
        name, number, reason = rating.groups()
        member = ids.get(markdown.key(name))
        if not member:
            continue
        if number not in ("0", "1", "2", "3", "4"):
            raise Malformed(f"{member} is rated {number}", "use a whole number from 0 to 4")
        found[member] = int(number), reason.strip(" |")
    if not found:
        raise Malformed("there is no rating for any member", "write a line `name: 0-4 reason` for each that matters")
    if bare := [name for name, (relevance, reason) in found.items() if relevance >= 2 and not reason]:
        raise Malformed(f"there is no reason for {', '.join(bare)}", "give one after each rating of 2 or more")
    return {name: found.get(name, (0, "")) for name in roster}


def observations(text: str, used: list[str]) -> list[Observation]:
    if is_none(text):
        return []
    found = []
    for item in items(text):
        name, _, note = markdown.plain(item).replace("：", ":", 1).partition(":")
        skill = next((each for each in used if f"/{each}".endswith(f"/{name.strip().lower()}")), "")
        if not skill or not note.strip():
            raise Malformed(f"{name[:60]!r} is not a skill with an observation", f"use one of {', '.join(used)}")
        found.append(Observation(skill, markdown.one_line(note, 300)))
    if not found:
        raise Malformed("write lines of the form `- department/skill: observation`, or `None`")
    return found
