"""JSON that may hold comments, edited in place so that everything else keeps its bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn, Union

from parley import Refusal

Keys = Sequence[Union[str, int]]
STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|//[^\r\n]*|/\*.*?(?:\*/|(\Z))', re.DOTALL)
NOT_A_VALUE = re.compile(r"[\s,:]*")


class Span(NamedTuple):
    key: str | int
    start: int  # Of the key, if there is one.
    value: int
    end: int


def without_comments(text: str) -> str:
    """The text with blanks for its comments and byte-order mark, so positions stay the same."""

    def blank(found: re.Match[str]) -> str:
        unclosed = found[2] is not None
        return found[0] if found[1] or unclosed else re.sub(r"[^\r\n]", " ", found[0])

    return STRING_OR_COMMENT.sub(blank, re.sub("^\ufeff", " ", text))


def has_comments(text: str) -> bool:
    return without_comments(text).strip() != text.removeprefix("\ufeff").strip()


def load(text: str, name: object = "the file") -> Any:
    def refuse(constant: str) -> NoReturn:
        raise Refusal(f"{constant} is not valid JSON", "use a number", path=name)

    bare = without_comments(text)
    try:
        return json.loads(bare, parse_constant=refuse)
    except json.JSONDecodeError as error:
        last_comma = max(0, bare.rfind(",", 0, error.pos + 1))
        up_to_next_string = bare[last_comma:].partition('"')[0]
        trailing = re.search(r",\s*[]}]", up_to_next_string)
        problem = "a comma before a closing bracket" if trailing else error.msg.lower()
        raise Refusal(f"invalid JSON ({problem})", "mend that line", path=name, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise Refusal("it is nested too deeply or holds an endless number", "simplify it", path=name) from None


def get(text: str, keys: Keys) -> Any:
    """The value at keys; None if there is none."""
    value = load(text)
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def _members(bare: str, opening: int) -> list[Span]:
    def skip(position: int) -> int:
        return next(NOT_A_VALUE.finditer(bare, position)).end()

    decode = json.JSONDecoder().raw_decode
    members: list[Span] = []
    start = skip(opening + 1)
    while bare[start] not in "]}":
        key, after_key = decode(bare, start) if bare[opening] == "{" else (len(members), start)
        members.append(Span(key, start, skip(after_key), decode(bare, skip(after_key))[1]))
        start = skip(members[-1].end)
    return members


def _find(bare: str, keys: Keys) -> Span:
    start = len(bare) - len(bare.lstrip())
    span = Span("", start, start, len(bare.rstrip()))
    for key in keys:
        span = {member.key: member for member in _members(bare, span.value)}[key]  # The last of a name wins.
    return span


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _layout(text: str) -> tuple[str, str]:
    """The file's line end and its step of indentation."""
    step = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return "\r\n" if "\r\n" in text else "\n", step[1] if step else "  "


def _spell(text: str, value: object, indent: str) -> str:
    newline, step = _layout(text)
    return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", newline + indent)


def append(text: str, keys: Keys, value: object, key: str | None = None) -> str:
    """Add a last item to the list at keys, or with a key to the object there."""
    bare, (newline, step) = without_comments(text), _layout(text)
    parent = _find(bare, keys)
    members, closing = _members(bare, parent.value), parent.end - 1
    label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    if members and "\n" not in text[parent.value : closing]:
        end = members[-1].end
        return f"{text[:end]}, {label}{json.dumps(value, ensure_ascii=False)}{text[end:]}"

    outer = _indent_at(text, parent.value)
    indent = _indent_at(text, members[-1].start) if members else outer + step
    end = len(text[:closing].rstrip())  # After any comment on the last item.
    item = newline + indent + label + _spell(text, value, indent)
    if members:
        return f"{text[: members[-1].end]},{text[members[-1].end : end]}{item}{text[end:]}"
    return text[:end] + item + (text[end:] if "\n" in text[end:closing] else newline + outer + text[closing:])


def replace(text: str, keys: Keys, value: object) -> str:
    span = _find(without_comments(text), keys)
    return text[: span.value] + _spell(text, value, _indent_at(text, span.start)) + text[span.end :]


def remove(text: str, keys: Keys) -> str:
    """Take out the item at keys and its comma. The comments around it stay."""
    bare = without_comments(text)
    parent, span = _find(bare, keys[:-1]), _find(bare, keys)
    before, after = text[: span.start], text[span.end :]
    if bare[span.end :].lstrip().startswith(","):
        comma = bare.index(",", span.end) - span.end
        after = after[:comma] + after[comma + 1 :]
    elif bare[: span.start].rstrip().endswith(","):
        comma = bare.rindex(",", 0, span.start)
        before = before[:comma] + before[comma + 1 :]
    elif not (before[parent.value + 1 :] + text[span.end : parent.end - 1]).strip():
        return text[: parent.value + 1] + text[parent.end - 1 :]
    # The line end before the item may be what closes a comment.
    alone = after.lstrip(" \t").startswith(("\r", "\n"))
    return (before.rstrip() if alone else before.rstrip(" ")) + after
