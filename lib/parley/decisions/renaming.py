"""Renaming a record within its folder, and mending every link to it."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, unquote

from parley import Refusal, files, git, markdown, places
from parley.decisions import adr_folder, record_paths
from parley.formats import markup

FOLDERS_BEFORE = r"""(?<![^\s(<\["'`|:,=])(?P<folders>[^\s()<>\[\]"'`|,=]{0,400}/)?"""


def rename(top: Path, old: Path, new: Path, edit: Callable[[Path, str], None] = files.edit) -> list[Path]:
    """Returns the files whose links changed. The record's own heading and its label in an outline are the caller's."""
    if os.path.lexists(new):
        raise Refusal("it is in the way", "move it and try again", path=places.shown(new))
    mended = mended_links(top, places.relative(top, old), new.name)
    for path, text in mended.items():
        edit(path, text)
    old.rename(new)
    return [new if path == old else path for path in mended]


def left_behind(top: Path, old: str, new: str) -> list[str]:
    """A line for each source or settings file that names a renamed record. Only pages are rewritten."""
    folder, name = posixpath.split(old)
    printed = git.ask(top, "grep", "-lIzF", "--no-color", "-e", f"{posixpath.basename(folder)}/{name}".lstrip("/"))
    others = (path for path in (printed or "").split("\0") if path and not markup.SUFFIX.search(path))
    return [f"{path} still names {name}; change it to {posixpath.basename(new)}" for path in others]


def mended_links(top: Path, old_key: str, new_name: str, titles: tuple[str, str] | None = None) -> dict[Path, str]:
    """The new text of each page that refers to a record, or to path#fragment, whose last part is to change.

    With its old and new title, the words of a link that quote the old one change too.
    """
    # A record that git ignores is still linked from its outline.
    outline = posixpath.join(posixpath.dirname(posixpath.dirname(old_key)), "outline.md")
    listed = dict.fromkeys([*record_paths.every_file(top), outline])
    pages = [name for name in listed if markup.SUFFIX.search(name) and os.path.isfile(top / name)]
    old_name = posixpath.basename(old_key)
    is_unique = sum(posixpath.basename(page) == old_name for page in pages) <= 1
    spellings = _spellings(old_name, new_name)
    mended = {}
    for page in pages:
        path = top / page
        try:
            text = files.read_text(path) if places.contains(top, path) else ""
        except (Refusal, OSError):
            continue  # check-decisions reports what cannot be read.
        if any(spelling in text for spelling in spellings) and not adr_folder.is_in_other_repository(top, page):
            changed = _mended(text, page, old_key, spellings, is_unique, titles)
            if changed != text:
                mended[path] = changed
    return mended


def _spellings(old: str, new: str) -> dict[str, str]:
    """Each way of writing the old name, with the new one written the same way."""
    pairs = {quote(old, safe="#"): quote(new, safe="#"), old.replace(" ", "%20"): new, old: new}
    old_stem, new_stem = (markup.SUFFIX.sub("", name) for name in (old, new))
    if re.search(r"\d[-_]\w", old_stem):  # Without a number it could be an ordinary word.
        pairs[old_stem] = new_stem
    return pairs


def _mended(
    text: str, page: str, old_key: str, spellings: dict[str, str], is_unique: bool, titles: tuple[str, str] | None
) -> str:
    names = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    mention = re.compile(rf"{FOLDERS_BEFORE}(?P<name>{names})(?![\w-]|\.(?!html)\w)")
    folder = posixpath.dirname(old_key)

    def is_meant(found: re.Match[str]) -> bool:
        way = unquote(found["folders"] or "")
        if not way:
            return is_unique or folder in (
                posixpath.dirname(page),
                posixpath.join(posixpath.dirname(page), "decisions"),
            )
        parts = page.split("/")[:-1]
        bases = ("/".join(parts[:depth]) for depth in range(len(parts) + 1))
        return any(posixpath.normpath(posixpath.join(base, way)).lstrip("/") == (folder or ".") for base in bases)

    def renamed(found: re.Match[str]) -> str:
        return (found["folders"] or "") + spellings[found["name"]] if is_meant(found) else found[0]

    def relinked(found: re.Match[str]) -> str:
        if found[1] is None:
            return mention.sub(renamed, found[0])
        if not any(map(is_meant, mention.finditer(found[2]))):
            return found[0]
        words = _link_words(found[1], posixpath.basename(old_key), spellings)
        return f"[{_retitled(words, *titles) if titles else words}]({mention.sub(renamed, found[2])})"

    return re.sub(rf"{markdown.LINK.pattern}|[^\[\n]+", relinked, text)


def _retitled(words: str, old: str, new: str) -> str:
    """Only words that are the title, after a label at most. Others are part of their writer's sentence."""
    for spelling in (markdown.inline(old), old):
        label = words.removesuffix(spelling)
        if label != words and re.fullmatch(r"(?:[A-Za-z_-]* ?#?\d+\W+)?", label):
            return label + markdown.inline(new).replace("]", "\\]").replace("|", "\\|")
    return words


def _link_words(words: str, old_name: str, spellings: dict[str, str]) -> str:
    """A link's words follow its target where they are the file's name or its number."""
    for old, new in spellings.items():
        if words.strip("`").endswith(old):
            return words.replace(old, new)
    old_number, new_number = (re.match(r"D(\d+)", name) for name in (old_name, spellings[old_name]))
    if old_number and new_number and old_number[0] != new_number[0]:
        return re.sub(rf"^D0*{int(old_number[1])}\b", new_number[0], words)
    return words
