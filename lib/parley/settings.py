"""Optional settings: ~/.parley/config.yaml, then the project's .parley.yaml.

A name such as "handover.summary" is a nested key. Pass `project` only for settings that a
cloned repository may choose: never for one that names a command or a place to send data.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from parley import Refusal, files, places, yamltext

SWITCH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def _flatten(values: dict[Any, Any], path: Path, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if prefix.count(".") > 5:
        raise Refusal(f"{prefix} is nested too deeply", "see docs/settings.md", path=path)
    for key, value in values.items():
        if "：" in str(key) or (isinstance(value, str) and not prefix and "：" in value):
            raise Refusal(f"'{key}' has a full-width colon", "use ': '", path=path)
        name = prefix + str(key).strip().lower().replace("-", "_")
        yield name, value
        if isinstance(value, dict):
            yield from _flatten(value, path, name + ".")


@cache
def read(path: Path) -> dict[str, Any]:
    """One settings file under dotted names; empty if it does not exist."""
    return dict(_flatten(yamltext.load_mapping(files.read_text(path), path), path)) if path.exists() else {}


def lookup(name: str, project: Path | None = None) -> tuple[Any, Path] | None:
    """A setting's raw value and the file that gives it."""
    paths = [places.inside(project, ".parley.yaml")] if project else []
    for path in (*paths, places.data() / "config.yaml"):
        if (value := read(path).get(name)) is not None:
            return value, path
    return None


def whole_number(value: object, name: str, path: Path) -> int:
    digits = str(value).strip().removesuffix(".0")
    if not digits.isdecimal() or len(digits) > 18:
        raise Refusal(f"{name} is {value!r}", "use a whole number from 0 up", path=path)
    return int(digits)


def number(name: str, default: int, project: Path | None = None) -> int:
    found = lookup(name, project)
    return whole_number(found[0], name, found[1]) if found else default


def switch(name: str, default: bool, project: Path | None = None) -> bool:
    return SWITCH[choice(name, str(default).lower(), list(SWITCH), project)]


def choice(name: str, default: str, options: Sequence[str], project: Path | None = None) -> str:
    found = lookup(name, project)
    value = str(found[0]).strip().lower() if found else default
    if found and value not in options:
        raise Refusal(f"{name} is {found[0]!r}", f"use one of {', '.join(options)}", path=found[1])
    return value


def text(name: str, default: str = "", project: Path | None = None) -> str:
    found = lookup(name, project)
    if found and isinstance(found[0], (dict, list)):
        raise Refusal(f"{name} is a list or a mapping", "give one line of text", path=found[1])
    return str(found[0]) if found else default
