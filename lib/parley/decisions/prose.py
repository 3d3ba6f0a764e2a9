"""Drawing dates, summaries and lists of options out of what people wrote."""

from __future__ import annotations

import re

from parley import markdown
from parley.formats import dates, markup

REASON_LABEL = re.compile(r"(?i)^(rejection reason|reason|why|否决原因|原因)\s?[:：]\s*")


def iso_date(text: str) -> str:
    return dates.iso(text)


def name_as_title(name: str) -> str:
    """A title for a record that has none, from the name of its file or folder."""
    stem = markup.SUFFIX.sub("", name.rpartition("/")[2])
    return re.sub(r"(?i)^(d|adr[-_]?)?[\d-]+[-_](adr-)?", "", stem).replace("-", " ").capitalize() or stem


def gist(text: str, most: int = 240) -> str:
    """The opening of some Markdown as one plain line."""
    pieces = []
    for _, line in markdown.prose(text[: most * 10]):
        bullet = markdown.BULLET.match(line)
        if markdown.HEADING.match(line) or markdown.cells(line) or not line.strip(" -*_=>"):
            pieces.append("\n")
        else:
            pieces.append(f"\n{bullet[2]}" if bullet else f" {line.lstrip('> ')}")
    parts = [markdown.plain(part) for part in "".join(pieces).split("\n") if part.strip()]
    ended = [part if part.endswith(tuple(".:;,!?。：；，！？")) else f"{part};" for part in parts[:-1]]
    line = markdown.one_line(" ".join([*ended, *parts[-1:]]), most)
    return re.sub(r"[,;:]? [!-~]{0,20}…$", "…", line)  # Half a word helps nobody.


def after_title(title: str, line: str) -> str:
    """What a plain line adds to a title that it opens with. Any other line comes back whole."""
    if markdown.key(line) == markdown.key(title) or (line.endswith("…") and title.startswith(line[:-1])):
        return ""
    if title.endswith("…") and line.startswith(title[:-1]):
        return f"…{line[len(title) - 1 :]}"
    return re.sub(rf"(?i)^{re.escape(title.rstrip('.。'))}(?:[.:;]\s+|[。：；]| [—–] )", "", line)


def options(text: str) -> list[str]:
    """One line for each option in a section, be they subsections, list items, table rows or a paragraph."""
    parts = markdown.sections(text)
    top = min((part.level for part in parts), default=0)
    found = [
        _with_reason(part.title, gist(next(iter(markdown.bullets(part.body)), part.body)))
        for part in parts
        if part.level == top
    ]
    found = found or [markdown.plain(item) for item in markdown.bullets(text)]
    found = found or [_of_row(list(row.values())) for table in markdown.tables(text) for row in table]
    return [each for each in found or [gist(text)] if markdown.key(each) not in ("", "none", "n a", "无")]


def option_name(option: str) -> str:
    """An option without the reason against it."""
    return re.split(r": |：", re.sub(r"^(?:Solution|Option|方案) ?\w[:：.] ?", "", option))[0]


def crossed_out(text: str) -> list[str]:
    """The rows of a comparison table whose verdict, in the last column, is a cross."""
    rows = (list(row.values()) for table in markdown.tables(text) for row in table)
    return [_of_row([row[0], *row[1:-1][-1:]]) for row in rows if row[-1].startswith("❌")]


def passed_over(considered: str, outcome: str) -> list[str]:
    """The options of an ADR but the chosen one; none if its outcome does not name one of them."""
    found, opening = options(considered), gist(outcome)
    quoted = re.search(r'["“]([^"”]+)["”]', opening)
    chosen = f" {markdown.key(quoted[1] if quoted else opening.partition('because')[0])} "
    names = [f" {markdown.key(re.split(r': | [-–—] ', option)[0])} " for option in found]
    fitting = [name for name in names if name in chosen] or [name for name in names if chosen in name]
    return [option for option, name in zip(found, names) if name != max(fitting, key=len)] if fitting else []


def others(cell: str, choice: str) -> list[str]:
    """The options in a table cell, less any that the choice takes up."""

    def words(text: str) -> set[str]:
        return {word.removesuffix("s") for word in markdown.key(text).split()}

    listed = (option.strip() for option in re.split(r" / |[;；]", cell))
    return [option for option in listed if not words(option) <= {"none", *words(choice)}]


def _of_row(cells: list[str]) -> str:
    return _with_reason(cells[0], cells[-1] if len(cells) > 1 else "")


def _with_reason(option: str, reason: str) -> str:
    return ": ".join(filter(None, (markdown.plain(option), REASON_LABEL.sub("", markdown.plain(reason)))))
