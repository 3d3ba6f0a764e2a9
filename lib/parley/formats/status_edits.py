"""Changing a record's status where it stands, in the record's own markup. The author's remarks stay."""

from __future__ import annotations

import json
import re

from parley import Refusal, yamltext
from parley.formats import markup, statuses, vocabulary
from parley.formats.fields import Field, Fields


def language(text: str, name: str = "") -> str:
    """The language of the record's status word."""
    said = vocabulary.fold(Fields(markup.as_markdown(text, name)).value("status")).removeprefix("已")
    known = vocabulary.meanings("status")
    return next((known[word][1] for word in sorted(known, key=len, reverse=True) if said.startswith(word)), "en")


def replaced(text: str, new: str, status: str, name: str = "", added_label: str = "Status:") -> str:
    """The text with the words `new`, which must read back as `status`. A record without the field gets one."""
    lines, fields = text.split("\n"), Fields(markup.as_markdown(text, name))
    given = {field.line: field for field in reversed(fields.named("status")) if statuses.statements(field.value)}
    for at, field in given.items():
        # A later field that gives no status is about something else.
        if at == min(given) or statuses.read(field.value).status != "unknown":
            lines[at] = _rewritten(lines[at], field, fields.text.split("\n")[at], new)
    if not given:
        _add(lines, fields, new, added_label)
    result = "\n".join(lines)
    breaks_a_table = markup.kind(name) == "rst" and any(field.form == "cell" for field in given.values())
    if breaks_a_table or Fields(markup.as_markdown(result, name)).standing().status != status:
        line = min(given, default=0) + 1
        raise Refusal("its status cannot be changed safely", f"write '{new}' there by hand", path=name, line=line)
    return result


def _rewritten(line: str, field: Field, as_markdown: str, new: str) -> str:
    value = as_markdown if field.form == "section" else field.value.split("\n")[0]
    statement = next(iter(statuses.statements(field.value if field.form != "section" else value)), "")
    words = re.findall(r"[^\W_]+", statement)
    is_whole = field.form != "section" or statement in statuses.statements(field.value)
    is_one_word = is_whole and vocabulary.fold(statement).removeprefix("已") in vocabulary.meanings("status")

    if field.form == "front matter" and (entry := re.fullmatch(r"([^=]*?[:：])\s*(.*?)(\s+# .*)?", line)):
        said = json.dumps(new if is_one_word else f"{new}; was: {field.value}", ensure_ascii=False)
        if is_one_word and new.isalpha() and entry[2][:1].isalpha():
            said = new.capitalize() if entry[2][0].isupper() else new
        return line if "\n" in field.value else f"{entry[1]} {said}{entry[3] or ''}"

    label = re.match(rf".*?{re.escape(field.label.strip('*_ '))}", line) if field.form != "section" else None
    opening = label.end() if label else 0
    wanted = r"[\W_]+".join(words) if is_one_word else "".join(words[:1])
    found = re.compile(rf"(?:[✅✔️🟢❌]+ ?)?(?<![*_])(?P<marks>[*_]*)\[?{wanted}(?P<closed>(?P=marks))?").search(
        line, opening
    )
    if not found or not words:
        return line
    if new[:1].islower() and (words[0][0].isupper() or field.form == "section"):
        new = new[0].upper() + new[1:]
    if is_one_word and found["closed"] is not None and "[" not in found[0]:
        return line[: found.start()] + new + line[found.end() :]
    return f"{line[: found.start()]}{new}; was: {line[found.start() :]}"


def _add(lines: list[str], fields: Fields, new: str, label: str) -> None:
    empty = next(iter(fields.named("status")), None)
    if empty and empty.form == "section":
        lines[empty.line : empty.line] = ["", new[0].upper() + new[1:]]
    elif empty and empty.form == "line":
        lines[empty.line] = f"{lines[empty.line].rstrip()} {new}"
    elif empty:
        return
    elif fields.title:
        below = fields.title.start + 1
        is_underlined = below < len(lines) and bool(markup.RST_RULE.match(lines[below]))
        below += is_underlined
        needs_gap = below < len(lines) and bool(lines[below].strip())
        lines[below:below] = ["", f"{label} {new}", ""] if needs_gap else ["", f"{label} {new}"]
    else:
        body = yamltext.split_front_matter("\n".join(lines))[1]
        start = len(lines) - len(body.split("\n"))
        lines[start:start] = [f"{label} {new}", ""]
