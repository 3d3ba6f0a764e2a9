"""One draft that answers several of the conductor's steps."""

from __future__ import annotations

import re

from parley.council import answers, modes

STEPS = {name for groups in modes.TOGETHER.values() for group in groups for name in group}
DIVIDER = re.compile(rf"(?im)^[ \t`]*={{3,}} ?({'|'.join(sorted(STEPS))}) ?={{3,}}[ \t`]*$")


def divider(step: str) -> str:
    return f"=== {step} ==="


def split(first: str, text: str) -> dict[str, str]:
    """Each step's answer. What stands above the first divider answers the step that was named."""
    opening, *rest = DIVIDER.split(text)
    found = {first: opening} if opening.strip() or not rest else {}
    for name, part in zip(rest[::2], rest[1::2]):
        found[name.lower()] = part
    return {name: answers.unwrapped(part) for name, part in found.items()}
