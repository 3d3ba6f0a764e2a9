"""YAML with errors that name their line. PyYAML is slow to import, so it loads on first use."""

from __future__ import annotations

import re
from typing import Any

from parley import Refusal

FRONT_MATTER = re.compile(r"\s*?---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
MOST_ALIASES = 20  # Nested aliases multiply, so a few lines could stand for gigabytes.


def _library() -> Any:
    try:
        import yaml
    except ImportError:
        raise Refusal("PyYAML is missing", "run `make install` in Parley's checkout, which bundles it") from None
    return yaml


def load(text: str, name: object, first_line: int = 1, *, nodes: bool = False) -> Any:
    """The value; or its nodes, which know their lines and keep text such as No or 007 as it was typed."""
    yaml = _library()
    text = re.sub(r"(?m)^([ \w-]+:)\xa0", r"\1 ", text)  # Text pasted from a web page.
    try:
        if "*" in text and sum(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)) > MOST_ALIASES:
            raise Refusal(f"it has more than {MOST_ALIASES} YAML aliases", "write the values out", path=name)
        return yaml.compose(text, yaml.SafeLoader) if nodes else yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).split("\n")[0]
        line = first_line + (mark.line if mark else 0)
        raise Refusal(f"invalid YAML ({problem})", "mend that line", path=name, line=line) from None


def load_mapping(text: str, name: object, first_line: int = 1) -> dict[str, Any]:
    value = load(text, name, first_line)
    if value is not None and not isinstance(value, dict):
        raise Refusal("expected `key: value` lines", "put a space after an ASCII colon", path=name, line=first_line)
    return {str(key): item for key, item in (value or {}).items()}


def dump(value: object) -> str:
    return str(_library().safe_dump(value, allow_unicode=True, sort_keys=False, width=10_000))


def split_front_matter(text: str) -> tuple[str, str]:
    """The front matter's text, empty if there is none, and the body."""
    found = FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def front_matter(text: str, name: object) -> tuple[dict[str, Any], str]:
    """The front matter's values under lower-case keys, and the body."""
    head, body = split_front_matter(text)
    values = load_mapping(head, name, 2) if head else {}
    return {key.lower(): value for key, value in values.items()}, body
