"""Consult and party records, docs/discussions/NN-discussion-SLUG.md, and the decisions in them.

Parley marks each one: `- **Decision D1**: text`, with Why, Rejected, Dissent, Replaces and its terms nested below.
Older records are free-form, so the items under a heading such as "Key Decisions" count too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parley import files, markdown
from parley.formats import numbered, statuses, terms, vocabulary
from parley.formats.terms import Terms

FOLDER = "discussions"
FOLDERS = (f"docs/{FOLDER}", f"docs/archive/{FOLDER}")
VOICES = "played by one model in one context, so their agreement is not independent evidence"

_BOLD = r"(?:\*\*|__)?"
DECISION = r"(?:(?:user|key|final|design|architecture) )?decision|decided|决定|决策"
QUESTION = r"open(?: question)?|待定"
MARK = re.compile(
    rf"[^\w*]{{0,4}}{_BOLD}(?:(?P<decision>{DECISION})|{QUESTION})(?: (?P<id>[DQ]?\d{{1,6}}))?"
    rf"{_BOLD}(?: \([^()]{{0,40}}\))?\s?[:：]{_BOLD}\s*(?P<text>.*)",
    re.IGNORECASE | re.DOTALL,
)
STATUS_WORDS = "confirmed|proposed|rejected|retired|deferred"
DETAIL = re.compile(
    rf"(?:^[ \t]*(?:[-*+•][ \t]+)?|(?<=[.;!?)])[ \t]+|(?<=[。；！？]))"
    rf"{_BOLD}(why|rejected|dissent|replaces|applies to|forbids|revisit|decided by|proposed by|evidence|"
    rf"accepted by|why (?:{STATUS_WORDS})|status(?=\W{{1,6}}(?:{STATUS_WORDS})\W*$))"
    rf"{_BOLD}\s?[:：]{_BOLD}",
    re.IGNORECASE | re.MULTILINE,
)
DECISION_HEADING = re.compile(
    r"(?:(?:key|design|final|confirmed|architecture|architectural|technical|user|agreed|settled|main|summary of|the) )"
    r"{0,2}decisions?(?: (?:\d+|log|summary|so far|and rationale|(?:made|taken|reached|settled|agreed|confirmed|"
    r"recorded|locked|from|by|on|for|in|this|we)\b.*))?"
    r"|(?:final )?agreed(?: (?:design|approach|plan|direction|scope|changes|solution))?|final design|decided|settled"
    r"|what (?:was|we) (?:decided|agreed|settled).*|(?:关键|最终|已确认的?)?(?:决策|决定)"
    r"|決定(?:事項)?|entscheidung(?:en)?|beschlusse|decisiones|decisao|decisoes"
)
TITLED = re.compile(rf"(?i)\W{{0,4}}(?:{DECISION})(?: D?\d{{1,6}})?\**\s+[-–—]+\s+(?P<text>.+)")
QUESTION_HEADING = re.compile(r"open(?: questions?.*| when .*)?|unresolved.*|待定|待讨论")
ELSEWHERE = re.compile(r"(?i)\.md\b|\S#\S")  # Replaces names either ids of this record, or one place in another.
NOTHING = {"", "none", "none yet", "无"}


class Item(NamedTuple):
    """A decision or an open question."""

    title: str
    text: str  # The whole item, as Markdown.
    line: int  # Counted from 1.
    id: str = ""  # D1 or Q1; empty in older records.
    why: str = ""
    rejected: tuple[str, ...] = ()
    dissent: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    overturns: tuple[str, ...] = ()  # Decisions of other records, by their keys in the log.
    superseded_by: str = ""  # The id of a later item in the same record.

    @property
    def status(self) -> str:
        said = next((statuses.read(value).status for name, value in details(self.text)[1] if name == "status"), "")
        if self.superseded_by:
            return "superseded"
        return "confirmed" if said in ("", "accepted") else said


class Record(NamedTuple):
    topic: str
    date: str
    agents: list[str]
    voices: str
    decisions: list[Item]
    open_questions: list[Item]


def paths(project: Path) -> list[Path]:
    """The project's records, archived ones too."""
    return [path for path in numbered.existing(project, FOLDER) if path.stem.lower() not in ("readme", "index")]


def read(path: Path) -> Record:
    found = parse(files.read_text(path))
    return found._replace(topic=found.topic or path.stem)


def render(topic: str, date: str, agents: list[str], highlights: str) -> str:
    return (
        f"# Discussion: {markdown.inline(topic)}\n\n"
        f"**Date**: {date}\n**Agents**: {markdown.inline(', '.join(agents))}\n**Voices**: {VOICES}\n\n"
        f"## Discussion Highlights\n\n{markdown.nested(highlights, 2)}\n"
    )


def parse(text: str) -> Record:
    fields = markdown.fields(text)
    decisions, questions = items(text)
    settled = [item for item in (*decisions, *questions) if item.status in ("confirmed", "deprecated")]
    replaced = {old: new.id for new in settled for old in new.replaces if old != new.id}
    return Record(
        topic=re.sub(r"(?i)^\W*(?:discussion|consultation|讨论)\s?[:：]\s*", "", markdown.plain(markdown.title(text))),
        date=markdown.plain(fields.get("date") or fields.get("日期", "")),
        agents=[name.strip() for name in re.split("[,，、]", markdown.plain(fields.get("agents", ""))) if name.strip()],
        voices=fields.get("voices", ""),
        decisions=[item._replace(superseded_by=replaced.get(item.id, "")) for item in decisions],
        open_questions=[item for item in questions if item.id not in replaced],
    )


def items(text: str) -> tuple[list[Item], list[Item]]:
    """Every decision and every question, answered or not, in the order written."""
    decisions: list[Item] = []
    questions: list[Item] = []
    text = markdown.uniform(text)
    lines = text.split("\n")
    parts = [markdown.Section(0, "", -1, len(lines), text), *markdown.sections(text)]
    enclosing: list[markdown.Section] = []
    for part, following in zip(parts, [*(part.start for part in parts[1:]), len(lines)]):
        enclosing = [each for each in enclosing if each.level < part.level]
        parent = _heading_name(enclosing[-1].title) if enclosing else ""
        enclosing.append(part)
        name, own = _heading_name(part.title), "\n".join(lines[part.start + 1 : following])
        marked, unmarked = False, []
        for index, listed, block in blocks(own):
            if mark := MARK.match(block):
                marked = True
                item = _item(mark["text"], part.start + index + 2, (mark["id"] or "").upper())
                (decisions if mark["decision"] else questions).append(item)
            else:
                unmarked.append((listed, _item(block, part.start + index + 2)))
        title = _decision_in_heading(part.title, is_listed=bool(DECISION_HEADING.fullmatch(parent)))
        if QUESTION_HEADING.fullmatch(name):
            questions += _listed(unmarked)
        elif DECISION_HEADING.fullmatch(name) and not TITLED.match(part.title):
            decisions += _listed(unmarked) if marked or following == part.end else []
        elif part.level > 1 and not marked and title:
            decisions.append(_item(own, part.start + 1)._replace(title=title))
    return _in_order(decisions), _in_order(questions)


def _heading_name(heading: str) -> str:
    """Without a remark in brackets, unless that says that nothing is decided yet."""
    is_open = re.search(r"(?i)\([^()]*\b(?:open|pending|needed|deferred|proposed|not|to be)\b", heading)
    is_due = re.search(r"(?i)^\W*decisions? (?:for|on|in|we) .*\b(?:later|next|need|must|hold|progress)", heading)
    return "" if is_open or is_due else vocabulary.bare(heading)


def _decision_in_heading(heading: str, is_listed: bool) -> str:
    """The title in a heading such as "Decision: X", or in any heading among listed decisions."""
    if mark := MARK.match(heading):
        title = mark["text"] if mark["decision"] else ""
    elif titled := TITLED.match(heading):
        title = titled["text"]
    else:
        title = heading if is_listed else ""
    return re.sub(r"(?i)\s\(confirmed\)$", "", markdown.plain(title))


def blocks(text: str) -> Iterator[tuple[int, bool, str]]:
    """Each top-level list item or paragraph, with what is nested in it: its index, whether it is listed, its text."""
    lines, visible = text.split("\n"), dict(markdown.prose(text))
    starts: list[tuple[int, bool, str]] = []
    for index, line in visible.items():
        bullet = markdown.BULLET.match(line)
        if bullet and (len(bullet[1]) < 2 or not starts):
            starts.append((index, True, bullet[2]))
        elif line.strip() and (
            not starts or (not line[0].isspace() and (not lines[index - 1].strip() or MARK.match(line)))
        ):
            starts.append((index, False, line.strip()))
    for (index, listed, first), end in zip(starts, [*(start[0] for start in starts[1:]), len(lines)]):
        yield index, listed, "\n".join([first, *lines[index + 1 : end]]).rstrip()


def details(text: str) -> tuple[str, list[tuple[str, str]]]:
    """An item's statement, and its labelled parts such as ("why", "it is cheaper")."""
    without_code = terms.SPAN.sub(lambda span: "`" * len(span[0]), text)
    labels = list(DETAIL.finditer(without_code))
    ends = [*(label.start() for label in labels), len(text)]
    parts = [(label[1].lower(), text[label.end() : end].strip()) for label, end in zip(labels, ends[1:])]
    return text[: ends[0]].strip(), parts


def terms_of(text: str) -> Terms:
    """An item's terms, on lines of their own or after its sentences."""
    in_sentences = [f"{label}: {value}" for label, value in details(text)[1] if "\n" not in value]
    return terms.of([*terms.stated("\n".join(in_sentences)), *terms.stated(text.partition("\n")[2])])


def _item(text: str, line: int, item_id: str = "") -> Item:
    statement, parts = details(text)

    def said(label: str) -> tuple[str, ...]:
        return tuple(markdown.plain(value) for name, value in parts if name == label)

    bold = re.match(r"\*\*([^*]+)\*\*(?! ?[a-z])", statement)
    lead = bold[1] if bold else statement if item_id else re.split(r"(?<=[^.]{4}\.)\s|。|\n\s*[-*\n]", statement)[0]
    overturns = tuple(value.rstrip(".。") for value in said("replaces") if ELSEWHERE.search(value))
    own = " ".join(value for value in said("replaces") if not ELSEWHERE.search(value))
    replaces = tuple(re.findall(r"\b[DQ]\d+\b", own.upper(), re.ASCII))
    title = markdown.one_line(markdown.plain(lead).rstrip(".:。："), 200)
    why = " ".join(said("why"))
    return Item(title, text.strip(), line, item_id, why, said("rejected"), said("dissent"), replaces, overturns)


def _listed(found: list[tuple[bool, Item]]) -> list[Item]:
    """The entries of a free-form section: its paragraphs with a bold lead, else its list, else its opening."""
    bold = [item for listed, item in found if not listed and item.text.startswith("**")]
    listing = [item for listed, item in found if listed]
    opening = [item for listed, item in found[:1] if not listed and re.search(r"[.。](\s|$)", item.text)]
    if opening and not bold:
        return [opening[0]._replace(text="\n\n".join(item.text for _, item in found))]
    return bold or listing or [item for _, item in found[:1]]


def _in_order(found: list[Item]) -> list[Item]:
    return sorted((item for item in found if markdown.key(item.title) not in NOTHING), key=lambda item: item.line)
