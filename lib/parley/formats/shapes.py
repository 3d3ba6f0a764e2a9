"""Turning saved JSON back into a dataclass, without trusting that nobody has edited it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")
_fields: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def _build(kind: Any, value: Any, name: str) -> Any:
    container = dict if is_dataclass(kind) else get_origin(kind) or kind
    if kind is float:
        fits = isinstance(value, (int, float)) and abs(value) < 1e15  # Neither infinite nor NaN.
    else:
        fits = isinstance(value, container)
    if not fits:
        raise TypeError(f"{name} should be of type {container.__name__}")
    if container is list:
        return [_build(get_args(kind)[0], item, name) for item in value]
    if get_origin(kind) is dict:
        return {key: _build(get_args(kind)[1], item, key) for key, item in value.items()}
    if container is dict:
        return kind(**{key: _build(hint, value[key], key) for key, hint in _fields(kind).items() if key in value})
    return value


def restore(kind: type[T], saved: object) -> T:
    """Raises a TypeError that names a field which is missing or has another type. Unknown fields are passed over."""
    restored: T = _build(kind, saved, "the file")
    return restored
