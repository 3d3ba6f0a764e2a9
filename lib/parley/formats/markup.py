"""reStructuredText and AsciiDoc as Markdown with the same line numbers, so that one reader serves all three."""

from __future__ import annotations

import re

from parley import markdown, yamltext
from parley.formats import vocabulary

SUFFIX = re.compile(r"(?i)\.(md|markdown|mdx|rst|adoc|asciidoc)$")
RST_RULE = re.compile(r"""([=\-~^"'`#*+.:_])\1{2,}\s*$""")
INLINE_MARK = re.compile(r"[{\[<*]")  # Most lines of AsciiDoc have none.
RUN_IN_LABEL = re.compile(r"(?m)^((?:[-*] )?\*\*([^*\n.]{2,40}))\.\*\*")
FENCE = "~~~~"


def kind(name: str) -> str:
    """The markup of a file: markdown, rst or asciidoc."""
    suffix = name.lower().rpartition(".")[2]
    return {"rst": "rst", "adoc": "asciidoc", "asciidoc": "asciidoc"}.get(suffix, "markdown")


def link(label: str, target: str, name: str) -> str:
    """A link in the markup of the named file."""
    layouts = {"markdown": "[{0}]({1})", "rst": "`{0} <{1}>`__", "asciidoc": "link:{1}[{0}]"}
    return layouts[kind(name)].format(label, target)


def as_markdown(text: str, name: str) -> str:
    """The text in markdown.uniform()'s spelling. It is for reading, never for saving."""
    if toml := re.match(r"(?s)\+\+\+\n(.*?\n)\+\+\+(?=\n)", text):
        text = "---\n" + re.sub(r"(?m)^([\w-]+) *= *", r"\1: ", toml[1]) + "---" + text[toml.end() :]
    if kind(name) == "markdown":
        return RUN_IN_LABEL.sub(_with_colon, markdown.uniform(text))
    body = yamltext.split_front_matter(text)[1] if re.match(r"---\n[\w-]+:", text) else text
    convert = _from_rst if kind(name) == "rst" else _from_asciidoc
    return text[: len(text) - len(body)] + "\n".join(convert(body.split("\n")))


def _with_colon(lead: re.Match[str]) -> str:
    """A paragraph that opens with "**Decision.**" has a label. One that opens with "**Rejected.**" has a status."""
    is_label = vocabulary.section(lead[2]) or vocabulary.field(lead[2]) in ("status", "date")
    return f"{lead[1]}:**" if is_label and vocabulary.fold(lead[2]) not in vocabulary.meanings("status") else lead[0]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _block_end(lines: list[str], opening: int) -> int:
    """The index after the last line that is indented below this one."""
    end = opening + 1
    for at in range(opening + 1, len(lines)):
        if lines[at].strip():
            if _indent(lines[at]) <= _indent(lines[opening]):
                break
            end = at + 1
    return end


def _from_rst(lines: list[str]) -> list[str]:
    targets = {name.lower(): url for name, url in re.findall(r"(?m)^\.\. _`?([^:`\n]+)`?: +(\S+)$", "\n".join(lines))}
    out = [_rst_inline(line, targets) for line in lines]
    styles: list[str] = []
    at = 0
    while at < len(lines):
        line, following = lines[at], at + 1
        below = lines[following] if following < len(lines) else ""
        directive = re.match(r"\s*\.\.(?: ([\w-]+)::| |$)", line)
        if line.strip() and not RST_RULE.match(line) and RST_RULE.match(below):
            has_overline = at > 0 and lines[at - 1].rstrip() == below.rstrip() and out[at - 1] == "---"
            style = below[:2] if has_overline else below[0]
            if style not in styles:
                styles.append(style)
            out[at : at + 2] = f"{'#' * min(6, styles.index(style) + 1)} {out[at].strip()}", ""
            if has_overline:
                out[at - 1] = ""
            following += 1
        elif RST_RULE.match(line):
            out[at] = "---"
        elif re.fullmatch(r"\s*\+[-=+]+\+\s*", line):
            out[at] = re.sub("=", "-", line.replace("+", "|")) if "=" in line else ""
        elif re.fullmatch(r"=+(?: +=+)+\s*", line):
            following = _rst_simple_table(out, at)
        elif directive or line.rstrip().endswith("::"):
            following = _rst_block(lines, out, at, (directive[1] or "comment") if directive else "literal")
        at = following
    return out


def _rst_simple_table(out: list[str], border: int) -> int:
    at, width = border, out[border].index(" ")
    while at < len(out) and out[at].strip():
        line = out[at]
        if line[width : width + 1] == " ":  # A cell that fills its column has one space after it.
            line = f"{line[:width]} {line[width:]}"
        out[at] = "" if line.startswith("=") else markdown.row(*re.split(r"\s{2,}", line.strip()))
        at += 1
    return at


def _rst_block(lines: list[str], out: list[str], at: int, directive: str) -> int:
    """Rewrite a directive, comment or literal block. Returns the index at which to go on."""
    end = _block_end(lines, at)
    if directive in ("literal", "code", "code-block", "sourcecode"):
        out[at] = out[at].rstrip()[:-1] if directive == "literal" else ""
        if end < len(lines) and end > at + 2 and not lines[at + 1].strip() and not lines[end].strip():
            out[at + 1 : end + 1] = FENCE, *lines[at + 2 : end], FENCE
            return end + 1
        return end
    if directive == "list-table":
        row = out[at] = ""
        first = at
        for index in range(at + 1, end):
            cell, out[index] = re.match(r"\s*(\* )?\s*- (.*)", out[index]), ""
            if cell:
                first, row = (index, "|") if cell[1] else (first, row)
                out[first] = row = f"{row} {cell[2]} |"
        return end
    if directive in ("note", "warning", "important", "admonition", "attention", "tip", "table"):
        out[at] = out[at].partition("::")[2].strip()
        return at + 1
    for index in range(at, end):  # A directive such as "adr" or "meta" has the record's fields as its options.
        option = re.match(r"\s+:([\w -]+):", lines[index]) if directive != "comment" else None
        is_field = option and vocabulary.field(option[1]) in ("status", "date", "supersedes", "superseded by")
        out[index] = out[index].strip() if is_field else ""
    return end


def _rst_inline(line: str, targets: dict[str, str]) -> str:
    def role(found: re.Match[str]) -> str:
        label, target = found["label"].strip(), found["target"] or found["label"]
        return f"[{label}]({target}.rst)" if found["role"] == "doc" and not target.startswith("/") else label

    def named(found: re.Match[str]) -> str:
        target = found[2] or targets.get(found[1].lower())
        return f"[{found[1].strip()}]({target})" if target else found[1]

    line = re.sub(r"^(\s*):([^:`\s][^:`]{0,40}):(?=\s|$)", r"\1**\2**:", line)
    line = re.sub(r"^(\s*)#\. ", r"\g<1>1. ", line)
    if "`" not in line:
        return line
    line = re.sub(r":(?P<role>[\w-]{1,20}):`(?P<label>[^`<]+)(?:<(?P<target>[^`>]+)>)?`", role, line)
    return re.sub(r"(?<!`)`([^`<]+)(?:<([^`>]+)>)?`__?", named, line).replace("``", "`")


def _from_asciidoc(lines: list[str]) -> list[str]:
    attributes: dict[str, str] = {}
    out: list[str] = []
    closer, table_start = "", 0
    for written in lines:
        line = written.rstrip()
        attribute = re.match(r":([\w-]+)!?:\s*(.*)", line)
        is_delimiter = bool(re.fullmatch(r"-{4,}|\.{4,}|/{4,}|```\w*", line))
        if closer or is_delimiter:
            is_comment = (closer or line).startswith("/")
            is_edge = not closer or line == closer
            out.append("" if is_comment else FENCE if is_edge else written)
            closer = (closer or re.sub(r"\w+", "", line)) if line != closer else ""
        elif attribute:
            attributes[attribute[1]] = _asciidoc_inline(attribute[2], attributes)
            out.append(f"{attribute[1]}: {attributes[attribute[1]]}" if vocabulary.field(attribute[1]) else "")
        elif re.fullmatch(r"\|={3,}", line):
            out.append("")
            table_start = 0 if table_start else len(out)
        elif re.fullmatch(r"//.*|\[[^\]]*\]\]?|[=*_]{4,}|\+|--|(?:include|ifn?def|endif|toc|image)::.*", line):
            out.append("")
        elif len(out) < 4 and (revision := re.fullmatch(r"v?\d[\w.]*, ([^:]+)(?::.*)?", line)):
            out.append(f"revdate: {revision[1]}")
        elif table_start:
            _add_asciidoc_cells(out, table_start, re.sub(r"^[ahs]\|", "|", _asciidoc_inline(line, attributes)))
        else:
            out.append(_asciidoc_line(_asciidoc_inline(line, attributes)))
    return out


def _add_asciidoc_cells(out: list[str], table_start: int, line: str) -> None:
    """A row may have a line for each cell. Those join the line of its first."""
    columns = max(2, out[table_start].count("|")) if table_start < len(out) else 2
    above = range(len(out) - 1, max(table_start, len(out) - columns) - 1, -1)
    row = next((at for at in above if out[at]), None)
    is_lone_cell = line.startswith("|") and line.count("|") == 1
    if not line and len(out) == table_start + 1 and out[-1].count("|") > 1:
        line = "|---" * columns + "|"  # A blank line makes the first row a header.
    elif is_lone_cell and row is not None and out[row].startswith("|") and out[row].count("|") < columns:
        out[row] += f" {line}"
        line = ""
    out.append(line)


def _asciidoc_line(line: str) -> str:
    if found := re.match(r"(={1,6}) +(.*)", line):
        return f"{'#' * len(found[1])} {found[2]}"
    if found := re.match(r"(\*{1,5}|\.{1,5}) +(.*)", line):
        return f"{'  ' * (len(found[1]) - 1)}- {found[2]}"
    return re.sub(r"^([^:]{1,40})::(?=\s|$)", r"\1:", re.sub(r"^\.(\w.*)", r"**\1**", line))


def _asciidoc_inline(line: str, attributes: dict[str, str]) -> str:
    def linked(target: str, label: str) -> str:
        target = target.rstrip("#")
        is_followable = re.match(r"https?://|[^:{]+\.\w+(?:#.*)?$", target)  # Antora's module:page is no path.
        return f"[{label or target}]({target})" if is_followable else label or target

    if not INLINE_MARK.search(line):
        return line.removesuffix(" +")
    line = re.sub(r"\{([\w-]+)\}", lambda found: attributes.get(found[1], found[0])[:500], line)
    line = re.sub(r"(?:xref:|link:|(?=https?://))([^\s\[]{1,500})\[([^\]]*)\]", lambda at: linked(at[1], at[2]), line)
    line = re.sub(r"\[[.\w -]{1,40}\]#([^#]{1,200})#", r"\1", line)  # Text in a colour or another role.
    line = re.sub(r"<<([^,<>]{1,500})(?:, ?([^<>]*))?>>", lambda found: linked(found[1], found[2] or ""), line)
    return re.sub(r"(?<![\w*])\*([^\s*][^*]{0,200})\*(?![\w*])", r"**\1**", line).removesuffix(" +")
