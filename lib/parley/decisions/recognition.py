"""Telling a decision record from any other page, by its signs, its name and its neighbours."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from parley.decisions.page_signs import NO_SIGN, Sign
from parley.decisions.record_names import (
    ABOUT_PROPOSALS,
    ADR_NAME,
    ADR_WORD,
    DIGEST_NAME,
    INDEX_NAME,
    INSTRUCTIONS,
    LOG_NAME,
    NOTES_FOLDER,
    NUMBERED_NAME,
    TEMPLATE_NAME,
    TEMPLATE_WORD,
    is_status_folder,
    is_telling,
    is_template_or_index,
    names_records,
)

READABLE = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")
SUFFIXES = (*READABLE, ".txt", ".org", ".html", ".docx", ".odt", ".pdf", ".tex", ".textile", ".wiki")
DESIGN_FILES = {"design.md", "research.md", "plan.md"}
SAMPLE_SIZE = 3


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
    if folder.is_expected or any(map(is_telling, (*folder.path.split("/"), *folder.names))):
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
    if not names or not is_status_folder(names[-1]):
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
