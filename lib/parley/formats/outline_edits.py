"""Writing outline.md. Each edit changes only the lines it means to."""

from __future__ import annotations

import re

from parley import markdown
from parley.formats import outline
from parley.formats.outline_items import PLACEHOLDER, Item

TABLE = ["| Decision | Description | Document |", "|----------|-------------|----------|"]
CONFIRMED = "## ✅ Confirmed"
# What only says that a section is empty. Any other remark in brackets is the user's, and stays.
NOTHING_YET = r"|(none|nothing|empty|no decisions)( confirmed)?( yet| so far)?|暂?无|n a"


def new(topic: str, date: str) -> str:
    return "\n\n".join(
        [
            f"# Discussion: {markdown.inline(topic)}",
            f"> Status: In Progress | Date: {date}",
            "## 🔵 Current Focus",
            "## ⚪ Pending",
            CONFIRMED,
            "\n".join(TABLE),
            "## ❌ Rejected",
            "## ⏸️ Deferred\n",
        ]
    )


def in_passing(title: str, date: str) -> str:
    """The outline of a decision that was made outside any discussion. It is closed from the start."""
    head = [f"# Discussion: {markdown.inline(title)}", f"> Status: {outline.IN_PASSING} | Date: {date}"]
    return "\n\n".join([*head, CONFIRMED, "\n".join(TABLE)]) + "\n"


def title_of(topic: str) -> str:
    """The title that a new outline on this topic reads back with."""
    return outline.read(new(topic, "")).title


def with_status(text: str, status: str) -> str:
    """Set the status. A remark in brackets after the old one stays."""
    parsed = outline.read(text)
    lines, old = parsed.lines, parsed.status_line
    if old is None:
        title = outline.title_section(markdown.sections(text)[:1])
        return _insert(lines, title.body_start if title else 0, [f"> Status: {status}"])
    line = lines[old.start] if old.end == old.start + 1 else old.text
    if found := outline.STATUS.search(line):
        value = found[1].rstrip()
        line = line[: found.start(1)] + _with_remarks(status, value) + line[found.start(1) + len(value) :]
    else:
        cells = _cells(line)
        column = outline.status_column(markdown.row(*_cells(lines[old.start - 2]))) or 0
        cells[column] = _with_remarks(status, cells[column])
        line = _row_like(line, cells)
    lines[old.start : old.end] = [line]
    return "\n".join(lines)


def _with_remarks(status: str, old: str) -> str:
    remarks = re.search(r"[(（].*", old)
    return f"{status} {remarks[0]}" if remarks and "[" not in old[: remarks.start()] else status


def with_link(text: str, item: Item, link: str) -> str:
    """Give a confirmed item its document, in place of any link that led nowhere."""
    target = markdown.LINK.sub(r"\2", link)

    def mended(old: re.Match[str]) -> str:
        if "decisions/" not in old[2]:
            return old[0]
        names_the_file = re.fullmatch(r"(?i)D?\d+|\S+\.md", old[1])
        return link if names_the_file else f"[{old[1]}]({target})"

    lines = text.split("\n")
    own = markdown.LINK.sub(mended, "\n".join(lines[item.start : item.end]))
    if own.count("\n") + 1 == item.end - item.start:  # Other items are found by their lines.
        lines[item.start : item.end] = own.split("\n")
    if f"]({target})" in "\n".join(lines[item.start : item.end]) or _mend_definition(lines, item, target):
        return "\n".join(lines)

    last = item.title_end - 1
    if item.form == "row":
        *cells, document = _cells(lines[last])
        is_empty = re.fullmatch(f"{NOTHING_YET}|tbd|todo", markdown.key(document))
        lines[last] = _row_like(lines[last], [*cells, link if cells and is_empty else f"{document} → {link}"])
    else:
        lines[last] = f"{lines[last].rstrip()} → {link}"
    return "\n".join(lines)


def _mend_definition(lines: list[str], item: Item, target: str) -> bool:
    """Point the item's dead reference link at its document, unless another line uses that link too."""
    every_link = markdown.links("\n".join(lines))
    for index, line in enumerate(lines):
        found = markdown.DEFINITION.match(line)
        if found and "decisions/" in found[2]:
            old = found[2].strip("<>")
            if 0 < item.links.count(old) == every_link.count(old):
                lines[index] = line[: found.start(2)] + target + line[found.end(2) :]
                return True
    return False


def with_note(text: str, item: Item, note: str) -> str:
    """Add a remark to a confirmed item, after its description."""
    lines, last = text.split("\n"), item.title_end - 1
    if item.form == "row":
        cells = _cells(lines[last])
        cells[min(1, len(cells) - 1)] += f" ({note})"
        lines[last] = _row_like(lines[last], cells)
    else:
        lines[last] += f" ({note})"
    return "\n".join(lines)


def without_notes(text: str, item: Item, notes: list[str]) -> str:
    """Take back what with_note() added."""
    lines = text.split("\n")
    for note in notes:
        lines[item.title_end - 1] = lines[item.title_end - 1].replace(f" ({note})", "")
    return "\n".join(lines)


def with_title(text: str, item: Item, old: str, new: str) -> str:
    """An item that was worded otherwise than its decision keeps its words."""
    lines, old, new = text.split("\n"), markdown.inline(old), markdown.inline(new)
    if item.form == "row":
        old, new = old.replace("|", "\\|"), new.replace("|", "\\|")
    if markdown.key(item.title).startswith(markdown.key(old)):
        lines[item.start] = lines[item.start].replace(old, new, 1)
    return "\n".join(lines)


def without(text: str, item: Item) -> str:
    """Take an item out. Link definitions below it stay, since other lines may use them."""
    lines = text.split("\n")
    kept = [line for line in lines[item.start : item.end] if markdown.DEFINITION.match(line)]
    before, after = lines[: item.start], lines[item.end :]
    if kept:
        return _insert(before + after, item.start, kept)
    leaves_two_blanks = after and not after[0].strip() and not before[-1].strip()
    return "\n".join(before + (after[1:] if leaves_two_blanks else after))


def with_confirmed(text: str, label: str, title: str, summary: str, link: str) -> str:
    """Add an item to Confirmed, in the form that the section already has."""
    parsed = outline.read(text)
    lines, title, summary = parsed.lines, markdown.inline(title), markdown.inline(summary)
    new_table = [*TABLE, markdown.row(f"{label}: {title}", summary, link)]
    part = next((part for state, part in parsed.parts if state == "confirmed"), None)
    if part is None:
        at = next((part.start for state, part in parsed.parts if state == "rejected"), len(lines))
        return _insert(lines, at, [CONFIRMED, "", *new_table])

    plain_lines = dict(markdown.prose(markdown.uniform(text)))
    visible = {index: line for index, line in plain_lines.items() if part.body_start <= index < part.end}
    items = [item for item in parsed.having("confirmed") if item.start in visible]
    last = items[-1] if items else None
    rules = [index for index in visible if _is_table_rule(visible, index)]
    if last and last.form == "heading":
        marks = visible[last.start].partition(" ")[0]
        return _insert(lines, last.end, [f"{marks} {label}: {title}", "", f"{link}: {summary}"])
    if rules:
        start = end = rules[-1] + 1
        while markdown.cells(visible.get(end, "")):
            end += 1
        row = _row_for(visible[rules[-1] - 1], label, title, summary, link)
        rows = [line for line in lines[start:end] if not _says_nothing(line)]
        lines[start:end] = [*rows, _row_like(lines[rules[-1] - 1], _cells(row))]
        return "\n".join(lines)
    if last and last.form == "bullet":
        is_loose = len(items) > 1 and items[-2].end < last.start
        bullet = f"{_next_marker(lines[last.start])} {label}: {title} → {link}"
        lines[last.end : last.end] = ["", bullet] if is_loose else [bullet]
        return "\n".join(lines)
    if last:
        return _insert(lines, last.end, new_table)
    empty = {index for index in visible if _says_nothing(lines[index]) and not markdown.BREAK.match(lines[index])}
    return _insert([line for index, line in enumerate(lines) if index not in empty], part.body_start, new_table)


def _is_table_rule(lines: dict[int, str], index: int) -> bool:
    header = lines.get(index - 1, "")
    return markdown.is_rule(lines[index]) and bool(markdown.cells(header)) and not markdown.is_rule(header)


def _says_nothing(line: str) -> bool:
    is_placeholder = PLACEHOLDER.fullmatch(line.replace("|", "").strip("- "))
    return bool(is_placeholder and re.fullmatch(NOTHING_YET, markdown.key(line)))


def _next_marker(bullet: str) -> str:
    """The indent and the mark, or the next number, for an item below this one."""
    indent = bullet.removesuffix(bullet.lstrip())
    marker = indent + bullet.split()[0]
    return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), marker)


def _cells(row: str) -> list[str]:
    return markdown.cells(row) or markdown.cells(f"| {row}") or [""]


def _row_like(model: str, cells: list[str]) -> str:
    """A row with outer pipes, unless the model row has none and it reads the same without them."""
    row = markdown.row(*cells)
    can_be_bare = len(cells) > 1 and cells[0][:1].isalpha() and cells[-1]
    return row[2:-2] if can_be_bare and not markdown.cells(model) else row


def _row_for(header: str, label: str, title: str, summary: str, link: str) -> str:
    columns = markdown.cells(header) or [""]
    numbered = re.fullmatch(r"id|no|编号|", markdown.key(columns[0]))
    cells = [label, title, summary] if numbered else [f"{label}: {title}", summary]
    if len(columns) > len(cells):
        return markdown.row(*cells, *[""] * (len(columns) - len(cells) - 1), link)
    *cells, last = cells[: len(columns)]
    return markdown.row(*cells, f"{last} → {link}")


def _insert(lines: list[str], at: int, block: list[str]) -> str:
    before = [""] if at and lines[at - 1].strip() else []
    after = [""] if at == len(lines) or lines[at].strip() else []
    return "\n".join([*lines[:at], *before, *block, *after, *lines[at:]])
