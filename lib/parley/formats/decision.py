"""A decision document: decisions/DNN-slug.md, in the template form and the ADR-like form."""

from __future__ import annotations

import re
from typing import NamedTuple

from parley import markdown
from parley.formats import parts, status_edits, terms
from parley.formats.fields import Fields
from parley.formats.terms import Terms

# Each part with the heading that Parley writes. The vocabulary has the others that it reads.
PARTS = {
    "context": "Context",
    "options": "Options",
    "choice": "Decision",
    "reasons": "Reasons",
    "rejected": "Rejected",
    "dissent": "Dissent",
}
CONFIRMED = "✅ Confirmed"
STATUS_WORDS = {
    "accepted": CONFIRMED,
    "proposed": "Proposed",
    "rejected": "❌ Rejected",
    "deferred": "Deferred",
    "deprecated": "Retired",
}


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
    supersedes_in_part: tuple[str, ...] = ()
    dissent: str = ""
    terms: Terms = Terms()


def number(name: str) -> int | None:
    """The number in a file name or label such as D02-x.md, 02-x.md or D2."""
    found = re.match(r"[Dd]?(\d{1,6})(?!\d|-\d\d-\d\d)", name)
    return int(found[1]) if found else None


def read(text: str) -> Decision:
    fields = Fields(markdown.uniform(text))
    standing = fields.standing()
    return of_parts(parts.read(fields.body))._replace(
        title=markdown.plain(unlabelled(markdown.title(fields.body) or fields.value("title"))),
        status="confirmed" if standing.status in ("", "accepted") else standing.status,
        date=fields.date(),
        supersedes=standing.supersedes,
        superseded_by=standing.superseded_by,
        supersedes_in_part=standing.supersedes_in_part,
        keywords=fields.keywords(),
        terms=terms.read(text),
    )


def unlabelled(title: str) -> str:
    return re.sub(r"^D\d+\s?[:：]\s*", "", title)


def of_parts(texts: dict[str, str]) -> Decision:
    context, options, choice, reasons, rejected, dissent = (texts.get(part, "") for part in PARTS)
    return Decision(
        "", context=context, options=options, choice=choice, reasons=reasons, rejected=rejected, dissent=dissent
    )


def link(text: str, target: str) -> str:
    safe = re.sub(r"[%\s()<>#|]", lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), target)
    return f"[{markdown.inline(text).replace(']', ')')}]({safe.replace('.md%23', '.md#')})"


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
