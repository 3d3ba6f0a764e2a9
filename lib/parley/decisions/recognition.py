"""Telling a decision record from any other page, by its text, its name and its neighbours."""

from __future__ import annotations

import enum
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from parley.formats import vocabulary

READABLE = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")
SUFFIXES = (*READABLE, ".txt", ".org", ".html", ".docx", ".odt", ".pdf", ".tex", ".textile", ".wiki")
DESIGN_FILES = {"design.md", "research.md", "plan.md"}
SAMPLE_SIZE = 3

DECISION_WORD = r"d[eé]cisi[oó]n|decis(?:ão|ao|ões|oes)|entscheid|决策|决定|決定|決策|設計判断"
DECISION_STEMS = ("decis", "décis", "entscheid", "beschluss", "adr-", "adr ", "决", "決")
ADR_WORD = r"(?<![a-z])m?adrs?(?![a-z])"
ABOUT_DECISIONS = re.compile(f"{ADR_WORD}|{DECISION_WORD}", re.I)
ABOUT_PROPOSALS = re.compile(r"(?<![a-z])(rf[cd]s?|proposals?|designs|enhancements|[bcdfjkmnp]eps?)(?![a-z])", re.I)

# Names of files, without the suffix.
ADR_NAME = re.compile(rf"{ADR_WORD}[-_ .]?\d|\d[-_ ]adr[-_ ]|^adrx?[-_ ]", re.I)
NUMBERED_NAME = re.compile(r"(?:[a-z]{1,12}[-_ .]{0,2}){0,2}\d+(?![a-z\d])", re.I)
INDEX_NAME = re.compile(
    r"(\d*[-_])?(readme|index|[ií]ndice|toc|summary|contents|目录|目次)([-_.][a-z]{2}([-_]\w+)?)?", re.I
)
TEMPLATE_WORD = r"(template|plantilla|vorlage|mod[eè]le|modelo|gabarit|模板|テンプレート)"
LANGUAGE_CODE = r"[-_.](en|zh|ja|de|fr|es|pt)([-_][a-z][a-z])?"
TEMPLATE_NAME = re.compile(
    rf"([a-z]+-adr)?([\W0_xn]|9{{3}}9?|m?adr|rfc|decision|record|nygard)*{TEMPLATE_WORD}"
    rf"([\W\d_]|m?adr|bare|minimal|short|long|full|v(?=\d))*({LANGUAGE_CODE})?"
    rf"|\D*0+\W.*{TEMPLATE_WORD}"
    r"|(adr[-_]?)?(yyyy.*|(xxx|nnn)[xn]?[-_].*)",
    re.I,
)
LOG_NAME = re.compile(
    r"((architectur\w+|design|tech\w*|key|project)[-_ ]?)?"
    rf"(adrs?|(?:{DECISION_WORD})[a-z]{{0,5}})([-_ ]?(log|records?))?",
    re.I,
)
DIGEST_NAME = "decision-digest"  # What write-digest makes only repeats the records.
INSTRUCTIONS = re.compile(
    r"agents|claude|gemini|skill|contributing|changelog|glossary|decision[-_]making"
    r"|((adrs?|decisions?)[-_])?(process|guide|guidelines)|(how[-_](to|we)|writing)[-_].*(adr|decision|record)s?",
    re.I,
)
NOTES_FOLDER = re.compile(
    r"(meeting|minute|standup|retro(spective)?|post-?mortem|incident|runbook|interview|ticket|lesson|tutorial)s?"
    r"([-_]notes)?",
    re.I,
)

# Lines of text.
CODE_OR_COMMENT = re.compile(r"^[ \t]*(```|~~~(?!~*$)).*?^[ \t]*\1|<!--.*?(?:-->|\Z)", re.M | re.S)
HEADING = re.compile(r"^(?:[#=]{1,6}[ \t]+(.{1,200})|(\S.{0,200})\n[-=~^*#+\"]{3,}[ \t]*$)", re.M)
LABEL = re.compile(r"^[-*+>|:_ \t]{0,8}([^\n:：|]{2,40}?)(?:[*_ \t]{0,40}[:：|]|\*\*[ \t]*$|\.\*\*)", re.M)
COULD_BE_A_LABEL = re.compile(r"[#=|]|\*\*|.{0,50}[:：|]|.{0,80}[^.,]$")
FIELD_WITH_VALUE = re.compile(r"^[-*#>_ \t]{0,8}(\w[\w ]{1,20})[*_]{0,2}(?:[:：][*_]{0,2}|\n)(?=\s{0,4}(.*))", re.M)
DATE_GAP = re.compile(r"[*_ ]*\{|\W*(yyyy|aaaa|jjjj|dd\W)", re.I)
ADR_TITLE = re.compile(
    r"\W{0,4}(\w+-)?(m?adr[-_ #]{0,2}\d|adr\s?[:：]|(architectur\w+ )?decision record\s?[:：\d#])", re.I
)
LOG_ENTRY = re.compile(
    rf"(\[\w+\])?\W{{0,4}}((m?adr|ad|dec|dr|d|(?:{DECISION_WORD})\w*)[-_ #]{{0,2}}\d|decision\s?[:：])", re.I
)
DATED_OR_NUMBERED = re.compile(r"\W{0,4}\d|.*\d{4}-\d\d-\d\d")
PLACEHOLDER = re.compile(
    r"(?i)[\[{<][^\]}>]*\b(title|titel|t[ií]tulo|titre)\b[^\]}>]*[\]}>](?!\()|\badr[- ]?[xn]{3,}|\{\{"
    r"|^(adr)?[\W\d]*(short )?title\W*$"
)
Y_STATEMENT = re.compile(r"(?i)in the context of[^.]{1,400}facing[^.]{1,400}we\W+decided")
EXPORT_MARK = re.compile(r"\n<!-- parley-source: \S+ [0-9a-f]+ -->")
LIST_LINE = re.compile(r"[-*+] (?!\[)|\d+[.)] (?!\[)|  +\S")  # An item that opens with a link is an index's.
TABLE_HEAD = re.compile(r"^(.{3,300})\n[-: ]*\|[-|: ]{3,}$", re.M)


class Sign(enum.IntFlag):
    """What a document's text shows."""

    STATUS = enum.auto()
    CHOICE = enum.auto()  # A heading or label such as "Decision".
    CHOICE_HEADING = enum.auto()  # A heading, and in the singular.
    CONTEXT = enum.auto()
    WEIGHING = enum.auto()  # Options, reasons or consequences.
    ADR_TITLE = enum.auto()
    TITLE_ABOUT_DECISIONS = enum.auto()
    SEVERAL_CHOICES = enum.auto()
    LOG_ENTRIES = enum.auto()  # Several headings such as "ADR-1" or "D-002".
    DATED_ENTRIES = enum.auto()
    LOG_TABLE = enum.auto()
    MOSTLY_A_LIST = enum.auto()
    PLACEHOLDER = enum.auto()  # Its title or status is still to be filled in.
    DATE_GAP = enum.auto()  # So is its date, as in a template but also in a real draft.
    EXPORTED = enum.auto()  # Written by export-adr.


NO_SIGN = Sign(0)


class Folder(NamedTuple):
    path: str
    names: list[str]  # Of its documents.
    is_expected: bool  # A setting or custom says that it holds records.
    signs_of: Callable[[str], Sign]  # Opens the document at a path.

    def signs(self, name: str) -> Sign:
        return self.signs_of(name if self.path == "." else f"{self.path}/{name}")


class Verdict(NamedTuple):
    source: str = ""
    doubt: str = ""  # Without a source: why a file that looks like a record is not read.


ADR = Verdict("adr")
DESIGN = Verdict("design")
OTHER_FORMAT = Verdict(doubt="only Markdown, reStructuredText and AsciiDoc are read")
UNFILLED = Verdict(doubt="it reads as a template; fill in its title and status")
TOO_FEW_SIGNS = Verdict(doubt="it has too few parts of a record; if it is one, name it in decisions.include")


def signs(path: str, text: str) -> Sign:
    if EXPORT_MARK.search(text):
        return Sign.EXPORTED
    if not _is_worth_reading(path, text):
        return NO_SIGN
    found = NO_SIGN
    text = CODE_OR_COMMENT.sub("", text)
    body = re.sub(r"\A\s*---\n.*?\n---\n", "", text, flags=re.S)
    headings = [marked or underlined for marked, underlined in HEADING.findall(body)]
    own_title = re.search(r"(?m)^title:\W*(.*)", text[: len(text) - len(body)])
    title = own_title[1] if own_title else next(iter(headings), "")
    heading_parts = Counter(map(_part, headings))
    parts = heading_parts + Counter(map(_part, LABEL.findall(text)))
    values = {_part(label): value for label, value in reversed(FIELD_WITH_VALUE.findall(text[:3000]))}
    tests = {
        Sign.STATUS: parts["status"],
        Sign.CHOICE: parts["choice"] or parts["choices"] or Y_STATEMENT.search(text),
        Sign.CHOICE_HEADING: heading_parts["choice"],
        Sign.CONTEXT: parts["context"],
        Sign.WEIGHING: parts["weighing"],
        Sign.ADR_TITLE: ADR_TITLE.match(title),
        Sign.TITLE_ABOUT_DECISIONS: ABOUT_DECISIONS.search(title),
        Sign.SEVERAL_CHOICES: parts["choice"] > 1,
        Sign.LOG_ENTRIES: sum(bool(LOG_ENTRY.match(each)) and "](" not in each for each in headings) > 1,
        Sign.DATED_ENTRIES: any(map(DATED_OR_NUMBERED.match, headings[1:])),
        Sign.LOG_TABLE: "|" in text and any(map(_heads_a_log, TABLE_HEAD.findall(text))),
        Sign.MOSTLY_A_LIST: _is_mostly_a_list(body),
        Sign.PLACEHOLDER: PLACEHOLDER.search(title) or _lists_statuses(values.get("status", "")),
        Sign.DATE_GAP: DATE_GAP.match(values.get("date", "")),
    }
    for sign, shown in tests.items():
        if shown:
            found |= sign
    return found


def _is_worth_reading(path: str, text: str) -> bool:
    """A quick test that most of a manual's pages fail: they speak of decisions in sentences, if at all."""
    if any(map(_is_telling_name, path.split("/"))):
        return True
    lower = text.lower()
    stems = [stem for stem in DECISION_STEMS if stem in lower]
    lines = (line for stem in stems for line in lower.split("\n") if stem in line)
    return any(map(COULD_BE_A_LABEL.match, lines)) or "in the context of" in lower


@cache
def _is_telling_name(name: str) -> bool:
    return names_records(name) or bool(ABOUT_PROPOSALS.search(name)) or _is_status_folder(name)


@cache
def _is_status_folder(name: str) -> bool:
    return bool(vocabulary.lone_status(name))


def _lists_statuses(value: str) -> bool:
    """Whether a status is still the list to choose from, with none picked out in bold."""
    options = re.split(r"[|/,()]", value.strip("*_ "))
    known = vocabulary.meanings("status")
    return sum(vocabulary.fold(option) in known for option in options) > 2 and "**" not in value


def _is_mostly_a_list(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    listed = sum(bool(LIST_LINE.match(line)) for line in lines)
    return listed > 1 and listed >= 0.66 * len(lines)


def _heads_a_log(row: str) -> bool:
    """A table with decisions and their reasons, statuses or dates. The parser passes over rows that link to records."""
    columns = set(map(_part, row.split("|")))
    return "choice" in columns and not columns.isdisjoint(("weighing", "status", "date"))


@cache
def _part(label: str) -> str:
    """Which part of a record a heading or label opens, if any."""
    section = vocabulary.section(label)
    if section == "choice":
        return "choices" if vocabulary.bare(label).endswith(("s", "ungen")) else "choice"
    if section in ("options", "reasons", "rejected", "consequences"):
        return "weighing"
    if section:
        return section
    # As in "Decision: Use TLS" and "Status: accepted", where the heading holds the value too.
    name, *value = re.split("[:：]", label, maxsplit=1)
    return _part(name) if value else vocabulary.field(label)


@cache
def names_records(name: str) -> bool:
    return bool(ABOUT_DECISIONS.search(name))


def is_named_as_record(path: str) -> bool:
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return bool(NUMBERED_NAME.match(stem)) or names_records(stem)


def is_template_or_index(name: str) -> bool:
    stem = posixpath.splitext(name)[0]
    return bool(TEMPLATE_NAME.fullmatch(stem) or INDEX_NAME.fullmatch(stem))


def judge(folder: Folder, repository_name: str, sample_only: bool) -> Iterator[tuple[str, Verdict]]:
    """The documents of one folder that are records, or look like them."""
    if _is_plainly_ordinary(folder, sample_only):
        return
    designs = _design_files(folder)
    if designs is not None:
        yield from ((name, DESIGN) for name in designs)
        return
    parents = [] if folder.path == "." else folder.path.split("/")
    holds_proposals = _holds_proposals(parents, repository_name)

    pages = {name: _stem(folder, name) for name in folder.names if name.lower().endswith(READABLE)}
    pages = {name: stem for name, stem in pages.items() if not TEMPLATE_NAME.fullmatch(stem) and stem != DIGEST_NAME}

    is_record_folder = folder.is_expected or holds_proposals or _is_record_folder(folder, pages, parents)
    verdicts = {name: _judge_page(folder, name, pages[name], is_record_folder, holds_proposals) for name in pages}
    records_by_series = Counter(_series(pages[name]) for name in pages if verdicts[name] == ADR)
    for name, verdict in verdicts.items():
        if verdict:
            yield name, verdict
        elif not is_record_folder and (series := _series(pages[name])) and records_by_series[series] > 1:
            yield name, TOO_FEW_SIGNS
    for name in folder.names:
        if not name.lower().endswith(READABLE) and not is_template_or_index(name):
            is_among_records = is_record_folder or (parents and re.search(ADR_WORD, parents[-1], re.I))
            if ADR_NAME.search(name) or (is_among_records and NUMBERED_NAME.match(name)):
                yield name, OTHER_FORMAT


def _series(stem: str) -> str:
    """The letters of a name such as NOTE-12."""
    found = re.match(r"([A-Za-z]{2,12})[-_]\d", stem)
    return found[1] if found else ""


def is_promising(folder: Folder) -> bool:
    """Whether a setting or a name hints at records, before any page is opened."""
    if folder.is_expected or any(map(_is_telling_name, (*folder.path.split("/"), *folder.names))):
        return True
    return not DESIGN_FILES.isdisjoint(map(str.lower, folder.names))


def _is_plainly_ordinary(folder: Folder, sample_only: bool) -> bool:
    """Most folders are, and a large repository has thousands of them."""
    if is_promising(folder):
        return False
    pages = [name for name in folder.names if name.lower().endswith(READABLE)]
    if sample_only and len(pages) > SAMPLE_SIZE:
        pages = [*pages[: SAMPLE_SIZE - 1], pages[len(pages) // 2 + 1]]
    return not any(map(folder.signs, pages))


def _stem(folder: Folder, name: str) -> str:
    """A record with a folder to itself, such as 0007-use-tls/index.md, goes by the folder's name."""
    stem, folder_name = posixpath.splitext(name)[0], posixpath.basename(folder.path)
    # A year, or a manual's chapter such as 09-architecture-decisions.
    is_group = re.fullmatch(rf"(19|20)\d\d|\d\d?[-_. ]+({LOG_NAME.pattern})", folder_name, re.I)
    has_own_folder = stem.lower() in ("index", "readme") and NUMBERED_NAME.match(folder_name) and not is_group
    has_numbered_neighbours = has_own_folder and any(map(NUMBERED_NAME.match, folder.names))
    return folder_name if has_own_folder and not has_numbered_neighbours else stem


def _design_files(folder: Folder) -> list[str] | None:
    """Those of an OpenSpec change or a spec-kit feature. None for any other folder."""
    names = {name.lower(): name for name in folder.names}
    path = f"/{folder.path}"
    is_change = "/openspec/changes/" in path or ("/changes/" in path and "proposal.md" in names)
    is_feature = re.search(r"/specs/\d[^/]*$", path) or {"spec.md", "plan.md"} <= names.keys()
    wanted = ("design.md",) if is_change else ("research.md", "plan.md") if is_feature else ()
    return [names[name] for name in wanted if name in names] or None


def _holds_proposals(parents: list[str], repository_name: str) -> bool:
    """Whether the folder's name is the status of the proposals in it, as in rfcs/accepted or accepted/2024."""
    names = [name for name in parents[-2:] if not name.isdigit()]
    if not names or not _is_status_folder(names[-1]):
        return False
    if any(map(ABOUT_PROPOSALS.search, parents)):
        return True
    # Elsewhere, drafts/ is likelier a blog's, and deprecated/ a manual's.
    is_at_the_top = parents[0] == names[-1] or parents[0] in ("doc", "docs")
    is_a_verdict = re.fullmatch(
        r"accepted|approved|adopted|implemented|rejected|withdrawn|declined|proposed", names[-1]
    )
    return is_at_the_top and bool(is_a_verdict or ABOUT_PROPOSALS.search(repository_name))


def _is_record_folder(folder: Folder, pages: dict[str, str], parents: list[str]) -> bool:
    """Whether its records vouch for their plainer neighbours."""
    shown = {name: folder.signs(name) for name, stem in pages.items() if not INDEX_NAME.fullmatch(stem)}
    near = parents[-3:]
    if any(re.search(rf"{ADR_WORD}|decision.?(record|log)", name, re.I) for name in near):
        return any(
            NUMBERED_NAME.match(pages[name]) or each & (Sign.STATUS | Sign.CHOICE) for name, each in shown.items()
        )
    if any(map(names_records, near)):
        return any(each & (Sign.STATUS | Sign.CHOICE) for each in shown.values())
    if any(re.search(r"(?i)(?<![a-z])rf[cd]s?$", name) for name in near):
        return any(Sign.STATUS in each for each in shown.values())
    records = sum(_stands_alone(pages[name], each) for name, each in shown.items())
    return records > 1 and records * 2 > len(shown) and not _holds_notes(folder)


def _holds_notes(folder: Folder) -> bool:
    return bool(NOTES_FOLDER.fullmatch(re.sub(r"(/\d+)+$", "", folder.path).rpartition("/")[2]))


def _stands_alone(stem: str, shown: Sign) -> bool:
    """Whether a page is one record, wherever it lies."""
    if Sign.EXPORTED in shown:
        return True
    if shown & (Sign.PLACEHOLDER | Sign.DATE_GAP):
        return False
    if Sign.ADR_TITLE in shown or ADR_NAME.search(stem):
        return bool(shown & (Sign.STATUS | Sign.CHOICE))
    support = sum(sign in shown for sign in (Sign.STATUS, Sign.CONTEXT, Sign.WEIGHING))
    if Sign.CHOICE_HEADING in shown:
        is_hinted = NUMBERED_NAME.match(stem) or names_records(stem) or Sign.STATUS in shown
        return support >= (1 if is_hinted else 2)
    is_numbered_in_full = NUMBERED_NAME.match(stem) and support == 3
    return Sign.CHOICE in shown and bool(is_numbered_in_full)


def _is_note(folder: Folder, stem: str, shown: Sign) -> bool:
    """Among minutes, runbooks or dated plans, a page with a "Decision" section is still one of those."""
    claims_to_be_a_record = names_records(stem) or shown & (Sign.ADR_TITLE | Sign.EXPORTED | Sign.LOG_ENTRIES)
    has_every_part = (Sign.STATUS | Sign.CONTEXT | Sign.WEIGHING) in shown
    is_among_dated = len(folder.names) > 1 and re.match(r"\d{4}-?\d\d-?\d\d", stem)
    if _holds_notes(folder):
        return not claims_to_be_a_record and not (has_every_part and Sign.CHOICE_HEADING in shown)
    return bool(is_among_dated) and not claims_to_be_a_record and not has_every_part


def _is_log(stem: str, shown: Sign) -> bool:
    """Whether a page holds many decisions."""
    if names_records(stem):
        has_entries = shown & (Sign.LOG_ENTRIES | Sign.SEVERAL_CHOICES | Sign.LOG_TABLE)
        is_begun = Sign.DATED_ENTRIES in shown and shown & (Sign.CHOICE | Sign.STATUS)
        is_plain_log = LOG_NAME.fullmatch(stem) and shown & (Sign.DATED_ENTRIES | Sign.CHOICE | Sign.MOSTLY_A_LIST)
        return bool(has_entries or is_begun or is_plain_log)
    if Sign.SEVERAL_CHOICES in shown:
        return bool(shown & (Sign.LOG_ENTRIES | Sign.TITLE_ABOUT_DECISIONS))
    return (Sign.LOG_ENTRIES | Sign.TITLE_ABOUT_DECISIONS) in shown


def _judge_page(folder: Folder, name: str, stem: str, is_record_folder: bool, holds_proposals: bool) -> Verdict | None:
    is_numbered = bool(NUMBERED_NAME.match(stem))
    if INDEX_NAME.fullmatch(stem) or INSTRUCTIONS.fullmatch(stem):
        has_nothing_to_index = len(folder.names) == 1 and LOG_NAME.fullmatch(posixpath.basename(folder.path))
        entries = Sign.LOG_ENTRIES | (Sign.DATED_ENTRIES if has_nothing_to_index else NO_SIGN)
        is_whole_log = folder.signs(name) & entries and Sign.SEVERAL_CHOICES in folder.signs(name)
        is_about_an_index = is_numbered and _stands_alone(stem, folder.signs(name))  # As 0004-index.md may be.
        return ADR if (is_whole_log or is_about_an_index) and INDEX_NAME.fullmatch(stem) else None
    could_be_a_template = re.search(rf"{TEMPLATE_WORD}|^\D*(0+|9{{3,}})(?!\d)", stem, re.I)
    if is_record_folder and is_numbered and not could_be_a_template:
        return ADR  # Its name is enough, so a large log is not opened twice.
    shown = folder.signs(name)
    is_filled_log = Sign.LOG_ENTRIES in shown and _is_log(stem, shown)  # It may open with a form for new entries.
    if Sign.PLACEHOLDER in shown and not is_filled_log:
        return UNFILLED if is_record_folder and not could_be_a_template else None
    is_numbered_template = TEMPLATE_NAME.fullmatch(re.sub(r"\d", "0", stem))  # 0007-template.md may be either.
    if Sign.DATE_GAP in shown and (is_numbered_template or not is_record_folder) and not is_filled_log:
        return None
    if is_numbered_template and Sign.STATUS not in shown:
        return UNFILLED if is_record_folder else None
    if not is_record_folder and _is_note(folder, stem, shown):
        return TOO_FEW_SIGNS if _stands_alone(stem, shown) else None
    if _stands_alone(stem, shown) or _is_log(stem, shown):
        return ADR
    if is_record_folder and (is_numbered or shown & (Sign.STATUS | Sign.CHOICE | Sign.LOG_ENTRIES)):
        return ADR
    if folder.is_expected or (holds_proposals and Sign.CONTEXT in shown):
        return ADR  # The parser passes over a page that is no record.
    has_record_name = re.search(rf"{ADR_WORD}[-_ .]?\d", stem, re.I) or LOG_NAME.fullmatch(stem)
    is_proposal = is_numbered and ABOUT_PROPOSALS.search(folder.path)
    if has_record_name or is_proposal or Sign.ADR_TITLE in shown:
        return TOO_FEW_SIGNS
    return None
