"""Architecture decision records: Nygard's form, MADR, log4brains, Y-statements and RFCs."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from parley import markdown
from parley.formats import markup, parts, status_edits, terms, vocabulary, word_tables
from parley.formats.fields import Fields
from parley.formats.terms import Terms

FORMS = ("madr", "nygard")
NAME = re.compile(
    r"(?P<before>[a-z]{1,12}-adr-[a-z]{1,12}-|(?:[a-z]{1,12}[-_])?adr[-_ ]?|rfc[-_]?|(?-i:[A-Z]{1,10})[-_]|)"
    r"(?P<number>\d{1,6})(?!\d|-\d\d-\d\d)(?P<after>-adr-)?",
    re.IGNORECASE,
)
TITLE_LABEL = re.compile(
    r"\[?(?:[A-Z]{1,12}[-_])?(?:ADR|RFC)(?:(?:-[A-Z]{1,12})?[-_ ]?#?\d+\]?\s?[-–—.:：]?|\s?[:：])\s*"
    r"|(?:(?-i:[A-Z]{1,10})-)?\d{1,6}(?:[.:：]|\s[-–—])\s+",
    re.IGNORECASE,
)
ORIGIN = re.compile(r"<!-- parley-source: (\S+) (\w+) -->")


class Adr(NamedTuple):
    title: str
    status: str = ""  # One of vocabulary.STATUSES; empty if the record gives none.
    date: str = ""  # YYYY-MM-DD.
    context: str = ""
    choice: str = ""
    reasons: str = ""
    options: str = ""
    rejected: str = ""
    supersedes: tuple[str, ...] = ()  # Links relative to the file, or labels such as ADR-5.
    superseded_by: tuple[str, ...] = ()
    origin: tuple[str, str] = ("", "")  # The key and fingerprint of the decision that it was exported from.
    form: str = "madr"
    dissent: str = ""
    keywords: tuple[str, ...] = ()
    supersedes_in_part: tuple[str, ...] = ()
    states_a_choice: bool = True  # False if `choice` is empty, or only a summary or proposal that stands for one.
    terms: Terms = Terms()


def number(name: str) -> int | None:
    """The number in 0005-x.md or ADR-5. A log4brains name starts with a date, and has none."""
    found = NAME.match(name)
    return int(found["number"]) if found else None


def label(name: str) -> str:
    """ADR 5 for 0005-x.md. Another series keeps its letters: ARCH-3 for ARCH-003-x.md."""
    found = NAME.match(name)
    if not found:
        return ""
    series = found["before"].upper().strip("-_ ")
    return f"ADR {int(found['number'])}" if series in ("", "ADR") else f"{series}-{int(found['number'])}"


def read(text: str, name: str = "") -> Adr:
    """The file's name tells its markup."""
    fields = Fields(markup.as_markdown(text, name))
    found, standing, origin = parts.read(fields.body), fields.standing(), ORIGIN.search(text)
    title = fields.title.title if fields.title else ""
    stated = next((field.value for field in fields.named("title") if field.form == "front matter"), "")
    # Where the front matter has the title, several top headings are all sections.
    if not title or (stated and fields.title and fields.title.end < fields.sections[-1].end):
        title = fields.value("title").split("\n")[0]
    title = markdown.plain(title)
    prefix = TITLE_LABEL.match(title)
    headings = {vocabulary.bare(section.title) for section in fields.sections}
    has_status_section = any(field.form == "section" for field in fields.named("status"))
    return Adr(
        title=title[prefix.end() :] if prefix else title,
        status=standing.status,
        date=fields.date(),
        context=found.get("context", ""),
        choice=found.get("choice") or found.get("proposal", ""),
        states_a_choice="choice" in found,
        reasons=found.get("reasons", ""),
        options=found.get("options", ""),
        rejected=found.get("rejected", ""),
        dissent=found.get("dissent", ""),
        keywords=fields.keywords(),
        terms=terms.read(fields.text),
        supersedes=standing.supersedes,
        superseded_by=standing.superseded_by,
        supersedes_in_part=standing.supersedes_in_part,
        origin=(unquote(origin[1]), origin[2]) if origin else ("", ""),
        form="nygard" if has_status_section and "decision outcome" not in headings else "madr",
    )


def link(target: str, name: str = "") -> str:
    path, mark, fragment = target.partition(".md#")
    if not mark and not markup.SUFFIX.search(target) and "/" not in target:
        return target  # A label, such as ADR-5.
    file_name = target.rpartition("/")[2]
    words = f"ADR-{found['number']}" if (found := NAME.match(target)) else markup.SUFFIX.sub("", file_name)
    return markup.link(markdown.inline(words).replace("]", ")"), quote(path) + mark + quote(fragment), name)


def _status(status: str, successors: tuple[str, ...]) -> str:
    return f"{status} by {', '.join(map(link, successors))}" if successors else status


def write(record: Adr, numbered: int | None, source: str) -> str:
    """The record in its form. Without a number it follows log4brains, which lists its fields under the title."""
    title, status = markdown.inline(record.title), _status(record.status, record.superseded_by)
    replaced = [f"Supersedes {link(target)}" for target in record.supersedes]
    if record.form == "nygard":
        head = [f"# {numbered}. {title}" if numbered else f"# {title}"]
        if record.date:
            head.append(f"Date: {record.date}")
        head.append("  \n".join(terms.lines(record.terms)))
        sections = {
            "Status": "\n\n".join([status[0].upper() + status[1:], *replaced]),
            "Context": record.context,
            "Decision": record.choice,
            "Rationale": record.reasons,
            "Alternatives Considered": record.rejected,
            "Dissent": record.dissent,
            "Consequences": f"See {source}.",
        }
    else:
        fields = {"status": f'"{status}"' if numbered and record.superseded_by else status, "date": record.date}
        given = [f"{name}: {value}" for name, value in fields.items() if value]
        stated = terms.lines(record.terms)
        listed = "\n".join(f"- {line[0].upper()}{line[1:]}" for line in (*given, *stated))
        front_matter = "\n".join(["---", *given, "---"])
        head = [front_matter, f"# {title}", "  \n".join(stated)] if numbered else [f"# {title}", listed]
        sections = {
            "Context and Problem Statement": record.context,
            "Decision Drivers": record.reasons,
            "Considered Options": record.options,
            "Decision Outcome": record.choice,
            "Rejected Options": record.rejected,
            "Dissent": record.dissent,
            "More Information" if numbered else "Links": "\n".join(
                f"- {line}" for line in (*replaced, f"See {source}")
            ),
        }
    body = [f"## {name}\n\n{markdown.nested(text, 2)}" for name, text in sections.items() if text.strip()]
    mark = f"<!-- parley-source: {quote(record.origin[0], safe='/#').replace('--', '-%2D')} {record.origin[1]} -->"
    return "\n\n".join(filter(None, [*head, *body, mark])) + "\n"


def with_status(text: str, status: str, successors: tuple[str, ...], name: str = "") -> str:
    """The record with a new status, in its own language and markup. No other line changes, or it is refused."""
    old = read(text, name)
    added = [target for target in successors if target not in old.superseded_by or old.status != status]
    if old.status == status and not added:
        return text
    links = ", ".join(link(target, name) for target in added)
    if status == "superseded" and links:
        words = word_tables.SUPERSEDED_BY[status_edits.language(text, name)].format(links)
    else:
        words = f"{status} by {links}" if links else status
    return status_edits.replaced(text, words, status, name)
