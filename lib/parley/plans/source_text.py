"""Source code in any language, read by its look: comments, strings, blocks and words."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import PurePosixPath

JAVASCRIPT = {".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}
SHELL = {".sh", ".bash", ".zsh", ".bats"}
HASH_COMMENTS = {".py", ".rb", ".pl", ".t", ".ex", ".exs", ".r", ".jl", ".feature", ".yml", ".yaml", ".toml", *SHELL}
SLASH_COMMENTS = {
    *(".rs", ".go", ".java", ".kt", ".kts", ".scala", ".groovy", ".swift", ".cs", ".php", ".dart", ".zig", ".d"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".vue", ".svelte", ".css", *JAVASCRIPT),
}
DOCUMENTS = {".md", ".mdx", ".rst", ".adoc"}

ONE_LINE = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
TRIPLE = r'"""[\s\S]*?"""' + r"|'''[\s\S]*?'''"
SLASHES = r"(?P<comment>//.*|/\*[\s\S]*?\*/)"
HASH_SYNTAX = re.compile(rf"(?P<comment>(?<![$\w{{])#.*)|{TRIPLE}|{ONE_LINE}")
SLASH_SYNTAX = re.compile(rf"(?<!\\){SLASHES}|{TRIPLE}|{ONE_LINE}|`(?:\\.|[^`\\])*`")
RUST_SYNTAX = re.compile(rf"""{SLASHES}|\br(#*)"[\s\S]*?"\2|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\\n])'""")
CONTINUES = re.compile(r"[)\]}{]|end\b")
SMALL_WORDS = {
    *("the", "and", "for", "with", "that", "this", "are", "can", "when", "from", "its", "has", "have", "should"),
    *("test", "assert", "equal", "self", "def", "unit", "integration", "feature", "manual", "tdd", "given", "then"),
}


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_code(name: str) -> bool:
    return suffix(name) in HASH_COMMENTS or suffix(name) in SLASH_COMMENTS


@lru_cache(maxsize=64)
def blanked(name: str, text: str, strings: bool = True) -> str:
    """The text with spaces for its comments, and for what its strings hold. Nothing moves."""

    def blank(found: re.Match[str]) -> str:
        spaces = re.sub(r"[^\n]", " ", found[0])
        if found["comment"]:
            return spaces
        if not strings:
            return found[0]
        return f'"{spaces[1:]}' if "\n" in spaces else f'"{spaces[2:]}"'

    if suffix(name) == ".rs":
        return RUST_SYNTAX.sub(blank, text)
    if suffix(name) in SLASH_COMMENTS:
        return SLASH_SYNTAX.sub(blank, text)
    return HASH_SYNTAX.sub(blank, text) if suffix(name) in HASH_COMMENTS else text


def code_lines(name: str, text: str) -> list[str]:
    """The lines without comments, blank ones left out."""
    return [line.rstrip() for line in blanked(name, text, strings=False).split("\n") if line.strip()]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def block_end(lines: list[str], start: int) -> int:
    """The index after the block that opens at a blanked line: what is indented or bracketed below it."""
    end = start + 1
    depth = _depth(lines[start])
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if not line.strip():
            continue
        level = indent(line) - indent(lines[start])
        is_inside = level > 0 or (level == 0 and (depth > 0 or CONTINUES.match(line.lstrip())))
        if not is_inside:
            break
        depth += _depth(line)
        end = index + 1
        if level == 0 and depth <= 0 and line.strip()[0] == "}":
            break
    return end


def _depth(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))


def identifiers(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))


def words(text: str) -> set[str]:
    """Rough stems, so that a sentence and a name in code can be compared. Chinese counts by pairs of characters."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    found = {word for word in re.findall(r"[^\W\d_一-鿿]{3,}|\d+", spaced) if word not in SMALL_WORDS}
    stems = {re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:6] for word in found}
    return stems | set(re.findall(r"(?=([一-鿿]{2}))", spaced))
