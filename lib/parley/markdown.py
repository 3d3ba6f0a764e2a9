"""The parts of Markdown that Parley's records use, read tolerantly and written safely."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

FENCE = re.compile(r"\s{0,8}(`{3,}(?!.*`)|~{3,})(.*)")
HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|(?=[^\x00-\x7f]))(.*)")
UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})\s*$")
BREAK = re.compile(r"\s*(?:(?:[-*_] ?){3,}|={2,}|--)\s*$")
LINK = re.compile(r"(?<!\\)\[([^\[\]]{0,500})\]\(\s?(<[^>\n]{1,500}>|(?:[^()\n]|\([^()\n]{0,99}\)){0,500})\)")
BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,4}[.)])\s+(.*)")
FIELD = re.compile(r"(?:[>*+-]\s+|>)?(?:\*\*|__)?([^:：*|]{1,40})(?:\*\*|__)?\s?[:：](?:\*\*|__)?(.*)")
DEFINITION = re.compile(r""" {0,3}\[(?!\^)([^\[\]]{1,200})\]:\s*(<[^>]{1,500}>|\S{1,500})(?:\s+["'(].*["')])?\s*$""")

# Patterns that are compiled on first use, since the end-of-turn hook seldom needs them.
CODE_SPAN = r"(?<!`)(?P<ticks>`{1,8})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
LITERAL = rf"\\(?P<escaped>[!-/:-@\[-`{{-~])|{CODE_SPAN}"  # No markup counts in these.
AUTOLINK = r"<(?P<address>[A-Za-z][A-Za-z+.-]{1,30}://[^\s<>]{1,500})>"
REFERENCE = r"\[(?P<words>[^\[\]]{1,500})\](?:\[(?P<label>[^\[\]]{0,200})\])?(?!\()"


class Section(NamedTuple):
    level: int
    title: str
    start: int  # Index of the heading's line.
    end: int  # Index after the last line, subsections included.
    body: str
    underlined: bool = False

    @property
    def body_start(self) -> int:
        """Index of the first line below the heading."""
        return self.start + (2 if self.underlined else 1)


class Block(NamedTuple):
    text: str
    start: int  # Index of its first line.
    end: int  # Index after its last line.


def _closer_after(line: str, closer: str) -> str:
    """What must still come to end a code fence or a comment block, given what was due before this line."""
    if closer == "-->" or (not closer and line.lstrip().startswith("<!--")):
        return "" if "-->" in line else "-->"
    fence = FENCE.match(line)
    if closer:
        return "" if fence and fence[1].startswith(closer) and not fence[2].strip() else closer
    return fence[1] if fence else ""


def prose(text: str) -> Iterator[tuple[int, str]]:
    """The lines outside code fences and comment blocks, with their indexes."""
    if "```" in text or "~~~" in text or "<!--" in text:
        return _outside_fences(text)
    return enumerate(text.split("\n"))


def _outside_fences(text: str) -> Iterator[tuple[int, str]]:
    closer = ""
    for index, line in enumerate(text.split("\n")):
        hidden, closer = closer, _closer_after(line, closer)
        if not (hidden or closer or line.lstrip().startswith("<!--")):
            yield index, line


def _front_matter_lines(text: str) -> int:
    """How many lines the front matter takes. Prose between two rules is none."""
    if not text.lstrip().startswith("---"):
        return 0
    from parley import yamltext  # Outlines have none, so the end-of-turn hook does without.

    head, body = yamltext.split_front_matter(text)
    unindented = [line for line in head.split("\n") if line[:1].strip() and not line.startswith(("# ", "- "))]
    if unindented and all(":" in line and not line.startswith(("#", "*")) for line in unindented):
        return text.count("\n", 0, len(text) - len(body) - 1) + 1
    return 0


def _is_underlined(line: str, marks: str) -> bool:
    """People also type --- straight under a field, a sentence or a list item, and mean a rule."""
    if not line.strip() or re.match(r"\s\s|\t|\s?(?:[>|<]|[-*+•]\s)", line) or BREAK.match(line):
        return False
    if marks.startswith("="):
        return True
    field = FIELD.match(line)
    if field and field[2].strip() and not re.search(r"\d", field[1]):
        return len(marks) > 3 and not line.startswith(("**", "__"))
    return len(marks) > 3 or not (BULLET.match(line) or line.rstrip().endswith((".", "。")))


def _headings(text: str, first: int = 0) -> Iterator[tuple[int, str, int, bool]]:
    """Level, title, index and whether it is underlined, for each heading from line `first` on."""
    paragraph: list[str] = []
    previous = -1
    for index, line in prose(text):
        if index != previous + 1 or index <= first:
            paragraph = []
        previous = index
        if index >= first and (found := HEADING.match(line)):
            heading = found[2].strip()
            has_closing_marks = heading.rstrip("#").endswith(" ")
            yield len(found[1]), heading.rstrip("#").strip() if has_closing_marks else heading, index, False
        elif found := UNDERLINE.match(line):
            if len(paragraph) == 1 and _is_underlined(paragraph[0], found[1]):
                yield 1 if "=" in line else 2, paragraph[0].strip(), index - 1, True
        elif line.strip():
            paragraph.append(line)
            continue
        paragraph = []


def sections(text: str) -> list[Section]:
    return list(_sections(text))


@lru_cache(maxsize=16)  # The readers of one record ask about the same text many times.
def _sections(text: str) -> list[Section]:
    lines = text.split("\n")
    result, next_at_level = [], [len(lines)] * 7
    for level, heading, start, underlined in reversed(list(_headings(text, _front_matter_lines(text)))):
        found = Section(level, heading, start, min(next_at_level[1 : level + 1]), "", underlined)
        result.append(found._replace(body="\n".join(lines[found.body_start : found.end]).strip("\n")))
        next_at_level[level] = start
    return result[::-1]


@lru_cache(maxsize=1024)
def key(heading: str) -> str:
    """A heading or field name without emoji, markup, letter case or punctuation, for comparing."""
    folded = unicodedata.normalize("NFKC", heading).casefold().replace("'", "").replace("’", "")
    without_emoji_codes = re.sub(r"(?<![\w:]):[a-z0-9_+-]{1,40}:(?![\w:])", " ", folded) if ":" in folded else folded
    return " ".join(re.findall(r"[^\W_]+", without_emoji_codes) or re.findall(r"[^\W_]+", folded))


def section(text: str, *names: str) -> Section | None:
    """The first section with one of these headings."""
    wanted = {key(name) for name in names}
    return next((found for found in sections(text) if key(found.title) in wanted), None)


def title(text: str) -> str:
    return next((found.title for found in sections(text) if found.level == 1), "")


def _is_finished_field(line: str) -> bool:
    """Whether a sentence below this line would be a remark, as under "Status: Accepted"."""
    field = None if BULLET.match(line) else FIELD.match(line.strip())
    return bool(field and (len(key(field[2]).split()) == 1 or line.endswith((".", ")"))))


def _continues(above: str, line: str) -> bool:
    """Whether a line is the wrapped rest of the one above it."""
    if above.lstrip().startswith(">"):
        line = line.lstrip("> ")
    for each in (above, line):
        if not each.strip("> \t") or HEADING.match(each) or BREAK.match(each) or cells(each) or DEFINITION.match(each):
            return False
    if above.endswith(("  ", "\\", "<br>")) or BULLET.match(line) or line.lstrip().startswith(">"):
        return False
    if above.startswith("**") and above.endswith(("**", "`")) and line.startswith("**"):
        return False
    if re.match(r"[A-Z][a-z]* ", line) and _is_finished_field(above):
        return False
    field = FIELD.match(line.strip())
    if not field or field[2].startswith("//") or "[" in field[1]:
        return True
    return len(field[1].split()) > 3 and not line.lstrip().startswith(("**", "__"))


def _joined(lines: list[str]) -> str:
    """Wrapped lines as one. Chinese and Japanese are wrapped where there is no space."""
    pieces = lines[:1]
    for above, line in zip(lines, lines[1:]):
        is_unspaced = "\u3000" <= line[:1] <= "\u9fff" and unicodedata.east_asian_width(above[-1:] or " ") in "WF"
        pieces.append(line if is_unspaced else f" {line}")
    return "".join(pieces)


def unwrapped(text: str) -> list[Block]:
    """The lines of prose(uniform(text)) that are not blank, each with the lines that it wraps onto."""
    groups: list[tuple[int, list[str]]] = []
    lines = dict(prose(uniform(text)))
    for index, line in lines.items():
        if _continues(lines.get(index - 1, ""), line):
            groups[-1][1].append(line.lstrip("> \t").rstrip())
        elif line.strip():
            groups.append((index, [line.rstrip()]))
    return [Block(_joined(group), start, start + len(group)) for start, group in groups]


def fields(text: str) -> dict[str, str]:
    """`**Name**: value` and `Name: value` lines under key(name), wrapped or not. The first of a name wins."""
    result: dict[str, str] = {}
    for line in unwrapped(text):
        if not HEADING.match(line.text) and (found := FIELD.match(line.text.strip())):
            result.setdefault(key(found[1]), found[2].strip())
    return result


def list_items(text: str) -> list[list[Block]]:
    """Each top-level list item, as unwrapped lines: its own first, then its further paragraphs and nested items."""
    items: list[list[Block]] = []
    inside = None  # The least indent that belongs to the open item.
    for line in unwrapped(text):
        indent = len(line.text.expandtabs(4)) - len(line.text.expandtabs(4).lstrip())
        is_bullet = BULLET.match(line.text) and not BREAK.match(line.text)
        if inside and (indent >= inside or _is_lazy(items[-1][-1], line)):
            items[-1].append(line)
        elif is_bullet:
            items.append([line])
            inside = indent + 2
        else:
            inside = None
    return items


def _is_lazy(above: Block, line: Block) -> bool:
    """Whether an unindented line that looks like a field, as "…but\\nnote: it is slow" does, ends a sentence."""
    return line.start == above.end and line.text.lstrip()[:1].islower()


def bullets(text: str) -> list[str]:
    """The whole text of each top-level list item, without the items nested in it."""
    if "\n" not in text and text.startswith("  "):
        return []  # One line out of a list: a nested item.
    found = []
    for first, *rest in list_items(text):
        own = takewhile(lambda line: not BULLET.match(line.text), rest)
        found.append(" ".join([BULLET.sub(r"\2", first.text, count=1), *(line.text.strip() for line in own)]))
    return found


def cells(line: str) -> list[str] | None:
    """A table row's cells; None for any other line."""
    line = line.strip()
    if not line.startswith("|"):
        return None
    parts = re.split(r"(?<!\\)\|", line)[1:]
    return [part.strip().replace("\\|", "|") for part in (parts if parts[-1] else parts[:-1])]


def is_rule(line: str) -> bool:
    """Whether this is the line under a table's header."""
    return "|" in line and "-" in line and not line.strip(" \t|:-")


def _with_outer_pipes(lines: dict[int, str]) -> dict[int, str]:
    """The lines of each table, all opening with a pipe."""
    found = {}
    for index, line in lines.items():
        if "|" in line and not HEADING.match(line):
            is_header = is_rule(lines.get(index + 1, ""))
            is_row = index - 1 in found and (is_rule(line) or not BULLET.match(line))
            if is_header or is_row:
                found[index] = line if cells(line) else f"| {line.strip()}"
    return found


def tables(text: str) -> Iterator[list[dict[str, str]]]:
    """Each table, as rows that map key(column) to the cell."""
    lines = _with_outer_pipes(dict(prose(resolved(text))))
    for index, line in lines.items():
        header = cells(lines.get(index - 1, "")) if is_rule(line) else None
        rows: list[dict[str, str]] = []
        while header and (row := cells(lines.get(index + 1 + len(rows), ""))) and not is_rule("|" + "|".join(row)):
            rows.append(dict(zip(map(key, header), row)))
        if header:
            yield rows


def resolved(text: str) -> str:
    """The text with each reference link written in place, and the definitions used left blank. No line moves."""
    visible = dict(prose(text)) if "]:" in text else {}
    defined = {index: found for index, line in visible.items() if (found := DEFINITION.match(line))}
    if not defined:
        return text
    targets = {one_line(found[1]).casefold(): found[2] for found in reversed(defined.values())}
    used = set()

    def in_place(found: re.Match[str]) -> str:
        label = one_line(found["label"] or found["words"] or "").casefold()
        if label not in targets:
            return found[0]
        used.add(label)
        return f"[{found['words']}]({targets[label]})"

    lines: list[str] = []
    for is_prose, run in groupby(enumerate(text.split("\n")), lambda at: at[0] in visible and at[0] not in defined):
        piece = "\n".join(line for _, line in run)
        lines += (re.sub(f"{LITERAL}|{REFERENCE}", in_place, piece) if is_prose else piece).split("\n")
    for index, found in defined.items():
        if one_line(found[1]).casefold() in used:
            lines[index] = ""
    return "\n".join(lines)


def uniform(text: str) -> str:
    """The text in one spelling, to read and not to save: # headings, outer pipes, links in place. No line moves."""
    text = resolved(text)
    lines = text.split("\n")
    if "|" in text:
        for index, line in _with_outer_pipes(dict(prose(text))).items():
            lines[index] = line
    if "--" in text or "==" in text:
        for level, heading, start, underlined in _headings(text, _front_matter_lines(text)):
            if underlined:
                lines[start : start + 2] = f"{'#' * level} {heading}", ""
    return "\n".join(lines)


def links(text: str) -> list[str]:
    """The target of each link outside code spans, without its title or fragment."""
    if "[" not in text and "<" not in text:
        return []
    targets = []
    for found in re.finditer(f"{LINK.pattern}|{AUTOLINK}|{LITERAL}", resolved(text)):
        target = re.sub(r"""\s("[^"]*"|'[^']*')$""", "", (found[2] or found["address"] or "").strip())
        targets.append(target.strip("<> ").partition("#")[0])
    if "%" in text:
        from urllib.parse import unquote

        return [unquote(target) for target in targets if target]
    return [target for target in targets if target]


def plain(text: str) -> str:
    """One line without links, images, emphasis or escapes. A code span keeps all that it holds."""

    def unlinked(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else found[1]

    def unmarked(found: re.Match[str]) -> str:
        return found["escaped"] or found["code"] or found["address"] or ""

    line = one_line(resolved(text))
    if not re.search(r"[\\\[<*~`]", line):
        return line
    if "](" in line:
        for opening in ("!", ""):  # Images first: a link may hold one.
            line = re.sub(f"{opening}{LINK.pattern}|{LITERAL}", unlinked, line)
    bold = r"(?<!/)\*\*(?!/\*)"  # Not the stars of src/** or **/*.py.
    return one_line(re.sub(rf"{LITERAL}|{AUTOLINK}|{bold}|~~|`", unmarked, line))


def one_line(text: str, most: int | None = None) -> str:
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())
    return line if most is None or len(line) <= most else line[: most - 1].rstrip() + "…"


def inline(text: str) -> str:
    """A user's words for a heading or list item: one line that cannot open a link or a tag."""
    markup = r"[\\\[<`]|\*(?=\*)|(?<=\*)\*|~(?=~)|(?<=~)~"
    # An escape would show inside a code span, where nothing needs one.
    return re.sub(f"{CODE_SPAN}|{markup}", lambda found: found[0] if found["code"] else f"\\{found[0]}", one_line(text))


def row(*values: str) -> str:
    """A table row. Pass a user's words through inline() first."""
    return "| " + " | ".join(one_line(value).replace("|", "\\|") for value in values) + " |"


def nested(text: str, level: int) -> str:
    """A user's Markdown, made to stay under a heading of this level: deeper headings, nothing left open."""
    lines = text.strip("\n").split("\n")
    found = list(_headings("\n".join(lines)))
    shift = max(0, level + 1 - min((depth for depth, *_ in found), default=6))
    for depth, heading, start, underlined in found:
        lines[start] = f"{'#' * min(6, depth + shift)} {heading}"
        if underlined:
            lines[start + 1] = ""
    closer = ""
    for line in lines:
        closer = _closer_after(line, closer)
    return "\n".join([*lines, closer] if closer else lines)


def slug(text: str, fallback: str = "topic", most: int = 48) -> str:
    """A file name from words in any language."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("'", "").replace("’", "")
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" and not "\ufe00" <= c <= "\ufe0f" else " " for c in folded)
    name = "-".join(kept.split())
    if len(name) > most:
        name = name[: most + 1].rpartition("-")[0] or name[:most]
    return name.encode()[:150].decode(errors="ignore").strip("-") or fallback
