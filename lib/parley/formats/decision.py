"""A decision document: decisions/DNN-slug.md, in the template form and the ADR-like form."""

from __future__ import annotations

import re
from typing import NamedTuple

from parley import markdown
from parley.formats import dates, parts, status_edits, vocabulary
from parley.formats.fields import Field, Fields

# Each part with the heading that Parley writes. The vocabulary has the others that it reads.
PARTS = {"context": "Context", "options": "Options", "choice": "Decision", "reasons": "Reasons", "rejected": "Rejected"}
CONFIRMED = "✅ Confirmed"


class Decision(NamedTuple):
    title: str
    status: str = "confirmed"  # One of vocabulary.STATUSES.
    date: str = ""  # YYYY-MM-DD; empty in older files, where the discussion's date stands in.
    context: str = ""
    options: str = ""
    choice: str = ""
    reasons: str = ""
    rejected: str = ""
    supersedes: tuple[str, ...] = ()  # Links relative to the file, or labels such as D10 in the same discussion.
    superseded_by: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    written_status: str = ""  # The author's own words for it, unless they are Parley's.
    supersedes_in_part: tuple[str, ...] = ()


def number(name: str) -> int | None:
    """The number in a file name or label such as D02-x.md, 02-x.md or D2."""
    found = re.match(r"[Dd]?(\d{1,6})(?!\d|-\d\d-\d\d)", name)
    return int(found[1]) if found else None


def split_draft(text: str) -> tuple[dict[str, str], str]:
    """A draft's parts, and all else that it holds. A draft without headings is the choice.

    Its title, and the lines that give its status, date and keywords, are in neither: read() has those.
    """
    lines, fields = text.split("\n"), Fields(text)
    found: dict[str, str] = {}
    rest = dict(enumerate(lines))
    for name in ("status", "date", "keywords"):
        for field in fields.named(name)[:1]:
            if field.line < fields.head_end and _is_written_anew(field, lines[field.line]):
                del rest[field.line]
    taken_until = 0
    for section in fields.sections:
        # A heading with a remark stays a section of its own, so that the remark is kept.
        part = "" if re.search("[(（/]", section.title) else vocabulary.section(section.title)
        if section.start < taken_until:
            continue
        if part in PARTS and part not in found:
            found[part], taken_until = section.body, section.end
            rest = {at: line for at, line in rest.items() if not section.start <= at < section.end}
        elif section.level == 1 and section is fields.sections[0]:
            del rest[section.start]
            if not markdown.HEADING.match(lines[section.start]):
                rest.pop(section.start + 1, None)  # Its underline.
    more = "\n".join(rest.values()).strip()
    if not more or markdown.HEADING.match(more):
        return found, more
    if not markdown.sections(more) and not found:
        return {"choice": more}, ""
    return found, f"## Notes\n\n{more}"


def _is_written_anew(field: Field, line: str) -> bool:
    """Whether write() repeats all that a draft's line says."""
    is_whole_line = vocabulary.fold(line) == vocabulary.fold(f"{field.label} {field.value}")
    if field.form != "line" or not is_whole_line:
        return False
    return field.name != "date" or bool(dates.iso(field.value) and not dates.masked(field.value, "").strip())


def read(text: str) -> Decision:
    fields = Fields(markdown.uniform(text))
    standing = fields.standing()
    written_status = fields.value("status").split("\n")[0].strip()
    return of_parts(parts.read(fields.body))._replace(
        title=markdown.plain(unlabelled(markdown.title(fields.body) or fields.value("title"))),
        status="confirmed" if standing.status in ("", "accepted") else standing.status,
        written_status="" if written_status == CONFIRMED else written_status,
        date=fields.date(),
        supersedes=standing.supersedes,
        superseded_by=standing.superseded_by,
        supersedes_in_part=standing.supersedes_in_part,
        keywords=fields.keywords(),
    )


def unlabelled(title: str) -> str:
    return re.sub(r"^D\d+\s?[:：]\s*", "", title)


def of_parts(texts: dict[str, str]) -> Decision:
    context, options, choice, reasons, rejected = (texts.get(part, "") for part in PARTS)
    return Decision("", context=context, options=options, choice=choice, reasons=reasons, rejected=rejected)


def link(text: str, target: str) -> str:
    safe = re.sub(r"[%\s()<>#|]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), target)
    return f"[{markdown.inline(text).replace(']', ')')}]({safe.replace('.md%23', '.md#')})"


def write(label: str, decision: Decision, more: str = "") -> str:
    """The document. `more` holds further sections that the author wrote."""
    status = decision.written_status or (CONFIRMED if decision.status == "confirmed" else decision.status.capitalize())
    fields = [f"**Date**: {decision.date}", f"**Status**: {status}", "**Related Outline**: [Outline](../outline.md)"]
    if decision.keywords:
        fields.append(f"**Keywords**: {markdown.inline(', '.join(decision.keywords))}")
    if decision.supersedes:
        links = (link(target.rpartition("/")[2], target) for target in decision.supersedes)
        fields.append(f"**Supersedes**: {', '.join(links)}")
    blocks = [f"# {label}: {markdown.inline(decision.title)}", "  \n".join(fields)]
    for part, heading in PARTS.items():
        if body := getattr(decision, part).strip():
            blocks += [f"## {heading}", markdown.nested(body, 2)]
    if more.strip():
        blocks.append(markdown.nested(more, 1))
    return "\n\n".join(blocks) + "\n"


def with_outline_notes(text: str, notes: str) -> str:
    moved = notes.replace("[ ] ", "").replace("](./", "](../")
    return f"{text.rstrip()}\n\n## Notes from Before the Decision\n\n{moved}\n"


def superseded(text: str, successor: str) -> str:
    """An older document with its status changed and a link to its successor. The rest stays."""
    if read(text).status != "superseded":
        text = status_edits.replaced(text, "⚠️ Superseded", "superseded", added_label="**Status**:")
    lines, fields = text.split("\n"), Fields(markdown.uniform(text))
    for field in fields.named("superseded by"):
        if field.form == "line" and field.value:
            last = field.line + field.value.count("\n")
            lines[last] = f"{lines[last].rstrip()}, {successor}  "
            return "\n".join(lines)

    added = f"**Superseded By**: {successor}  "
    status = next((field for field in fields.named("status") if field.form == "line"), None)
    if status and status.line < fields.head_end:
        last = status.line + status.value.count("\n")
        lines[last : last + 1] = [f"{lines[last].rstrip()}  ", added]
    else:
        title = next((each for each in markdown.sections(text) if each.level == 1), None)
        at = title.body_start if title else fields.body_start
        lines[at:at] = ["", added] if not "".join(lines[at : at + 1]).strip() else ["", added, ""]
    return "\n".join(lines)
