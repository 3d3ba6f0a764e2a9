"""Reading findings out of a member's answer: as headings, as a table or as a list."""

from __future__ import annotations

import re
from collections import Counter

from parley import markdown
from parley.council import citations
from parley.council.state import SEVERITIES, Finding, Session

SYNONYMS = {"blocker": "critical", "blocking": "critical", "major": "high", "moderate": "medium", "minor": "low"}
WORD = "|".join([*SEVERITIES, *SYNONYMS])
NUMBER = r"(?:(?:finding |risk |[A-Z]-?)?\d{1,4}\b)"
AFTER_WORD = r"[:：.,|)\]·]|[—–-]\s|[—–]|$|(?=\([^()]*\)\**\s*[:：—–-])"  # The last is "high (if B): title".
LEADING = re.compile(rf"(?i)\W*(?:{NUMBER}\W*)?(?:severity\W+)?({WORD})(?: severity)?\**\s*(?:{AFTER_WORD})")
GROUP = re.compile(rf"(?i)\W*({WORD})(?:[ -](?:severity|priority|issues?|findings?|risks?))*(?: \(\d+\))?\W*$")
OWN_NUMBER = re.compile(rf"(?i)^{NUMBER}(?:[.):]| [—–-]) ")  # It would be mistaken for the id.
EMPHASISED = re.compile(rf"(?i)\W*(?:{NUMBER}\W*)?\*\*({WORD})\*\*")
TRAILING = re.compile(rf"(?i)(?:[(\[—–]|\s-)\s*\**(?:severity\W+)?({WORD})\**[)\]]?\s*$")
SEVERITY_FIELD = re.compile(rf"(?im)^[\s>*+-]*severity\W+({WORD})\b")
FIX_LABEL = r"(?:suggested |recommended |proposed )?fix"
FIX = re.compile(rf"(?ims)(?:^[ \t>*+-]*|(?<=\. )\**){FIX_LABEL}\**[:：]\**\s*(.+?)(?=\n\s*\n|\n\W*At:|\Z)")
DETAIL = re.compile(rf"(?i)\W*(?:at|places?|where|location|evidence|impact|what goes wrong|{FIX_LABEL})\**(?:[:：]|$)")
BOLD_TITLE = re.compile(r"(?:\d+[.)] )?\*\*[^*]*[^*:：]\*\*\s*")
HEADING = re.compile(r"(?:\w+ )?findings(?: \w+| \d.*)?")
TITLE_COLUMNS = ("finding", "title", "issue", "problem", "risk")
COUNT = re.compile(r"(?:\d+|none)(?: findings?| issues?)?")
NOTHING = re.compile(r"(?:i found )?no (?:\w+ )?(?:findings|defects|issues|problems)(?: found)?(?: in \w+ \w+)?")
SUMMARIES = ("summary", "overview", "conclusion")
CLOSING_SECTIONS = ("not read", "method output")


def is_none(text: str) -> bool:
    """`None`, perhaps with a reason, but with no list, table, heading or fix that would be lost."""
    opening, _, rest = re.sub(r"[.,:;。—(]", "\n", text, count=1).partition("\n")
    holds_more = markdown.bullets(rest) or any(markdown.tables(rest)) or markdown.sections(rest)
    says_none = markdown.key(opening) in ("none", "no findings", "none found") or NOTHING.fullmatch(markdown.key(text))
    return bool(says_none) and not holds_more and not FIX.search(rest)


def _rated(heading: str) -> tuple[str, str]:
    """The severity that a heading states, if any, and the rest of the heading."""
    found = GROUP.match(heading) or LEADING.match(heading) or EMPHASISED.match(heading) or TRAILING.search(heading)
    if not found:
        return "", heading.strip(" *")
    title = heading[: found.start()] + heading[found.end() :]
    return _severity(found[1]), title.strip(" *:：—–-")


def _severity(word: str) -> str:
    word = markdown.key(word).partition(" ")[0]
    return word if word in SEVERITIES else SYNONYMS.get(word, "")


def lines_of(answer: str) -> range:
    """The lines below the answer's Findings heading, with any findings written at that heading's own level."""
    sections = markdown.sections(answer)
    named = [each for each in sections if HEADING.fullmatch(markdown.key(each.title))]
    if not named:
        return range(0)
    first = min(named, key=lambda each: (markdown.key(each.title) != "findings", each.level))
    for each in sections:
        if each.start <= first.start:
            continue
        goes_on = each in named or _rated(each.title)[0] or _holds_findings(each) or _lists_findings(each)
        if (each.level <= first.level and not goes_on) or markdown.key(each.title) in CLOSING_SECTIONS:
            return range(first.body_start, each.start)
    return range(first.body_start, answer.count("\n") + 1)


def _holds_findings(section: markdown.Section) -> bool:
    return any(_rated(inner.title)[0] for inner in markdown.sections(section.body))


def _lists_findings(section: markdown.Section) -> bool:
    return markdown.key(section.title) not in SUMMARIES and any(each.places for each in _from_list(section.body, ""))


def without_findings(answer: str) -> str:
    lines, found = answer.split("\n"), lines_of(answer)
    return "\n".join([*lines[: found.start - 1], *lines[found.stop :]]) if found else answer


def has_strays(answer: str) -> bool:
    """Whether a whole finding stands outside the lines that are read for findings."""
    return any(_rated(each.title)[0] and FIX.search(each.body) for each in markdown.sections(without_findings(answer)))


def _places(text: str) -> list[str]:
    """Each `path:line`, with its mark if it has one."""
    found = []
    for _, line in markdown.prose(text):
        for cited in citations.CITATION.finditer(line):
            name, _ = citations.parts(cited)
            mark = citations.MARK.match(line, cited.end())
            if citations.is_file_name(name):
                found.append(f"{name}:{cited[2] or cited[4]}{mark[0] if mark else ''}")
    return list(dict.fromkeys(found))


def _finding(severity: str, title: str, text: str) -> Finding:
    stated = SEVERITY_FIELD.search(text)
    fix = FIX.search(text)
    text = re.sub(r"\n\s*(?:-{3,}|\*{3,})\s*\Z", "", text).strip()
    return Finding(
        severity=_severity(stated[1]) if stated else severity,
        title=markdown.one_line(OWN_NUMBER.sub("", title) or text, 240),
        text=text,
        places=_places(f"{text}\n\n{title}"),
        fix=markdown.one_line(fix[1]) if fix else "",
    )


def _from_table(text: str, severity: str) -> list[Finding]:
    found = []
    lines = [line for _, line in markdown.prose(markdown.uniform(text))]
    header: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""]):
        cells = markdown.cells(re.sub(markdown.CODE_SPAN, lambda span: re.sub(r"(?<!\\)\|", r"\\|", span[0]), line))
        if cells and markdown.is_rule(following):
            header = [markdown.key(cell) for cell in cells]
        elif cells and header and not markdown.is_rule(line):
            last = len(header) - 1
            row = dict(zip(header, [*cells[:last], " | ".join(cells[last:])]))
            rated = _severity(row.pop("severity", "")) or severity
            title = next(filter(None, map(row.get, TITLE_COLUMNS)), "") or max(row.values(), key=len, default="")
            words = [f"{name.capitalize()}: {cell}" for name, cell in row.items() if name and cell]
            found.append(_finding(rated, title, "\n\n".join(words)))
    return found


def _from_list(text: str, severity: str) -> list[Finding]:
    """Items or paragraphs that open with a severity. Under a severity's heading, every item is a finding.

    Where a line in bold comes first, such lines serve as the findings' headings.
    """
    lines = text.split("\n")
    starts, titles = [], []
    for index, line in markdown.prose(text):
        if DETAIL.match(line):
            continue
        if BOLD_TITLE.fullmatch(line) and not SEVERITY_FIELD.match(line):
            titles.append(index)
        is_item = bool(markdown.BULLET.match(line)) and not line[:1].isspace()
        is_rated = not line[:1].isspace() and bool(_rated(line)[0])
        if is_rated or (severity and is_item):
            starts.append(index)
    each_is_rated = severity or len(SEVERITY_FIELD.findall(text)) == len(titles)
    if titles and each_is_rated and all(titles[0] < start for start in starts):
        starts = titles
    found = []
    for start, end in zip(starts, [*starts[1:], len(lines)]):
        opening = markdown.BULLET.sub(r"\2", lines[start], count=1)
        rated, title = _rated(opening)
        found.append(_finding(rated or severity, title, "\n".join([opening, *lines[start + 1 : end]])))
    return found


def _loose(text: str, severity: str = "") -> list[Finding]:
    """The findings in a text that has no heading for each."""
    has_table = any("severity" in row or severity for table in markdown.tables(text) for row in table)
    return _from_table(text, severity) if has_table else _from_list(text, severity)


def _from_headings(text: str, severity: str = "") -> list[Finding]:
    sections = markdown.sections(text)
    opening = "\n".join(text.split("\n")[: sections[0].start]) if sections else text
    loose = _loose(opening, severity)
    if not loose and FIX.search(opening):  # A finding whose heading was not understood.
        loose = [_finding(severity, "", opening)]
    found: list[Finding] = []
    end = 0
    for section in sections:
        if section.start < end:
            continue
        end = section.end
        rated, title = _rated(section.title)
        if is_none(section.body) and not (rated and title):
            continue
        if _holds_findings(section) or (rated and not title):
            found += _from_headings(section.body, rated or severity) or [_finding(rated, title, section.body)]
            continue
        whole = _finding(rated or severity, title, section.body)
        if whole.severity:
            found.append(whole)
        elif markdown.key(title) in SUMMARIES:
            loose += _loose(section.body) or [whole]
        else:
            found += _loose(section.body) or [whole]
    if found and not severity:
        loose = _beyond_a_summary(loose, found)
    return loose + found


def _beyond_a_summary(loose: list[Finding], found: list[Finding]) -> list[Finding]:
    """Without the counts, the prose and the index that only sum up the findings which have headings."""
    titles = {markdown.key(each.title) for each in found}
    entries = [each for each in loose if each.severity or each.places or each.fix]
    rest = [each for each in entries if not COUNT.fullmatch(markdown.key(each.title))]
    is_index = len(rest) > 1 and Counter(each.severity for each in rest) == Counter(each.severity for each in found)
    return [each for each in rest if markdown.key(each.title) not in titles and (each.fix or not is_index)]


def findings(answer: str) -> list[Finding]:
    """The findings in the member's order, not yet numbered. One that states no severity has none."""
    lines = lines_of(answer)
    text = "\n".join(answer.split("\n")[lines.start : lines.stop]).strip()
    if not text or is_none(text):
        return []
    return _from_headings(text) or [_finding("", "", text)]


def collect(session: Session, step: str, member: str, answer: str) -> None:
    """Number an opened answer's findings and keep them. One in the same words at the same places is a twin."""
    for finding in findings(answer):
        finding.id = f"F{len(session.findings) + 1}"
        finding.member = member
        finding.step = step
        finding.severity = finding.severity or "medium"
        same = (each for each in session.findings if _is_repeated(each, finding))
        finding.twin_of = next((each.twin_of or each.id for each in same), "")
        session.findings.append(finding)


def _is_repeated(one: Finding, other: Finding) -> bool:
    is_same_report = (one.step == "audit") == (other.step == "audit")
    return is_same_report and one.places == other.places and markdown.key(one.title) == markdown.key(other.title)
