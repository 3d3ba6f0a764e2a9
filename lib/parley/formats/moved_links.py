"""Keeping links whole when Markdown moves to another file."""

from __future__ import annotations

import posixpath
import re

from parley import markdown
from parley.formats import decision

DEFINITION = re.compile(r" {0,3}\[([^\[\]\n]{1,200})\]:[ \t]*(\S.*)")


def rebased(text: str, old_folder: str, new_folder: str) -> str:
    """Markdown whose relative links still work from another folder."""
    way = decision.link("", posixpath.relpath(old_folder or ".", new_folder or "."))[3:-1]

    def moved(target: str) -> str:
        if not target.strip() or re.match(r"\s*<?(\w+:|[/#])", target):
            return target
        opening = "<" if target.lstrip().startswith("<") else ""
        return opening + posixpath.normpath(posixpath.join(way, target.strip().removeprefix("<")))

    lines = text.split("\n")
    for index, line in markdown.prose(text):
        definition = DEFINITION.fullmatch(line)
        if definition and not definition[1].startswith("^"):  # That would be a footnote.
            lines[index] = f"[{definition[1]}]: {moved(definition[2])}"
        else:
            lines[index] = markdown.LINK.sub(lambda link: f"[{link[1]}]({moved(link[2])})", line)
    return "\n".join(lines)
