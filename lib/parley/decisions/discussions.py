"""A project's discussions: finding them, and telling which confirmed items have a document."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places
from parley.formats import outline
from parley.formats.outline import Item, Outline

ROOTS = (".discuss", "discuss")
ACTIVE_SECONDS = 24 * 3600


class Discussion(NamedTuple):
    folder: Path
    path: Path  # Of the outline.
    outline: Outline
    documents: list[Path]
    unwritten: list[Item]  # Confirmed, with no document.

    @property
    def title(self) -> str:
        return self.outline.title or self.folder.name

    @property
    def date(self) -> str:
        return date_of(self.folder)

    @property
    def is_in_passing(self) -> bool:
        """Whether it only holds a decision that was made outside any discussion."""
        return self.outline.status == outline.IN_PASSING

    @property
    def modified(self) -> float:
        return max(path.stat().st_mtime for path in (self.path, *self.documents))


def date_of(folder: Path) -> str:
    return folder.parent.name if re.fullmatch(r"\d{4}-\d\d-\d\d", folder.parent.name) else ""


def is_young(date: str) -> bool:
    """Whether a record's own date may lie in the last day. A clone renews file times, but not this."""
    return not date or date >= time.strftime("%Y-%m-%d", time.localtime(time.time() - ACTIVE_SECONDS))


def _project_of(path: Path) -> Path:
    """The project that holds a discussion's file or folder."""
    return next((folder.parent for folder in path.parents if folder.name in ROOTS), path.parent)


def _can_follow(link: os.DirEntry[str]) -> bool:
    """In a clone a link could lead anywhere, so only one to a Markdown file of the project counts."""
    path = Path(link.path)
    return path.suffix.lower() == ".md" and places.contains(_project_of(path), path) and os.path.isfile(path)


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """A folder's visible entries."""
    try:
        with os.scandir(folder) as found:
            visible = [entry for entry in found if not entry.name.startswith(".")]
        return [entry for entry in visible if not entry.is_symlink() or _can_follow(entry)]
    except OSError:
        return []


def outlines(root: Path) -> Iterator[os.DirEntry[str]]:
    """Each outline under a root such as .discuss/, in a date folder or not."""
    folders = [entry.path for entry in _entries(root) if entry.is_dir()]
    for _ in range(2):
        deeper = []
        for folder in folders:
            entries = _entries(folder)
            if found := next((entry for entry in entries if entry.name.lower() == "outline.md"), None):
                yield found
            else:
                deeper += [entry.path for entry in entries if entry.is_dir()]
        folders = deeper


def every_outline(project: Path) -> Iterator[os.DirEntry[str]]:
    roots = [project / name for name in ROOTS if places.contains(project, project / name)]
    return (entry for root in roots for entry in outlines(root))


def find(project: Path) -> list[Path]:
    """Every discussion's folder, oldest first."""
    found = (Path(entry.path).parent for entry in every_outline(project))
    return sorted(found, key=lambda folder: folder.parts[-2:])


def documents(folder: Path, kind: str = "decisions") -> list[Path]:
    """The Markdown files in a discussion's decisions/ or notes/."""
    homes = [entry.path for entry in _entries(folder) if entry.name.lower() == kind]
    found = (entry for home in homes for entry in _entries(home))
    return sorted(Path(entry.path) for entry in found if entry.name.lower().endswith(".md") and entry.is_file())


def load(folder: Path) -> Discussion:
    path = next((Path(entry.path) for entry in _entries(folder) if entry.name.lower() == "outline.md"), None)
    if path is None:
        raise Refusal("it has no outline.md", "`parley list-discussions` shows the discussions", path=folder)
    parsed, written = outline.read(files.read_text(path)), documents(folder)
    return Discussion(folder, path, parsed, written, _unwritten(folder, parsed, written))


def unsaved(folder: Path, text: str) -> Discussion:
    return Discussion(folder, folder / "outline.md", outline.read(text), [], [])


def choose(project: Path, name: str | None, *, closed: bool = False) -> Discussion:
    """The discussion with this path or folder name. Without a name, the only open one of the last day's work.

    An older one is never guessed: closing twice would close it too. With `closed`, closed ones come first.
    """
    folders = _named(project, name) if name else find(project)
    found = [each for each in map(load, folders) if name or not each.is_in_passing]
    if not found:
        missing = f"no discussion is named '{name}'" if name else "there is no discussion"
        remedy = "see `parley list-discussions`, or start one with `parley new-discussion`"
        raise Refusal(f"{missing} in {project}", remedy)
    return likeliest(found, closed=closed, is_named=bool(name))


def likeliest(found: list[Discussion], *, closed: bool = False, is_named: bool = False) -> Discussion:
    since = max(each.modified for each in found) - ACTIVE_SECONDS
    fitting = [each for each in found if each.outline.closed == closed]
    recent = [each for each in found if is_named or each.modified > since]
    found = [each for each in fitting if each in recent] or [*fitting, *recent]
    if len(found) > 1:
        names = ", ".join(places.relative(_project_of(each.folder), each.folder) for each in found[-5:])
        raise Refusal(f"{len(found)} discussions could be meant", f"name one, such as {names}")
    return found[0]


def _named(project: Path, name: str) -> list[Path]:
    """The discussion at this path, or else those with this folder name."""
    folders = find(project)
    given = Path(name).parent if name.lower().endswith("outline.md") else Path(name)
    paths = {os.path.realpath(base / given) for base in (Path(), project, project / ROOTS[0])}
    by_path = [folder for folder in folders if os.path.realpath(folder) in paths]
    return by_path or [folder for folder in folders if folder.name in (name, markdown.slug(name))]


def _reached(folder: Path, own_documents: set[str], links: list[str]) -> set[str]:
    """The documents that these links reach, in this discussion or elsewhere in the project."""
    reached = set()
    for target in (link.replace("\\", "/") for link in links):
        name = target.rpartition("/")[2].lower()
        if target.startswith(("../", "./../", "/")):
            project = _project_of(folder)
            path = project / target.lstrip("/") if target.startswith("/") else folder / target
            if places.contains(project, path) and os.path.isfile(path):
                reached.add(target)
                continue
        if name in own_documents and not target.startswith(("../", "./../")):
            reached.add(name)
    return reached


def _numbers(names: set[str]) -> set[int | None]:
    if not names:
        return set()
    from parley.formats import decision  # Slow to import, and the end-of-turn hook seldom gets here.

    return {decision.number(name) for name in names} - {None}


def _unwritten(folder: Path, parsed: Outline, written: list[Path]) -> list[Item]:
    """Evidence of a document, best first: the item's own link, a link elsewhere, a matching name or number."""
    confirmed = parsed.having("confirmed")
    if not confirmed:
        return []
    names = {path.name.lower() for path in written if has_text(path)}
    claimed = {name for item in confirmed for name in _reached(folder, names, item.links)}
    slugs = {re.sub(r"^d?\d+-", "", name.removesuffix(".md")) for name in names}
    numbers = _numbers(names - claimed)

    # A link below the items of a section stands for all of them.
    lines = markdown.resolved("\n".join(parsed.lines)).split("\n")
    item_lines = {index for item in confirmed for index in range(item.start, item.end)}
    covered: set[int] = set()
    for part in (part for state, part in parsed.parts if state == "confirmed"):
        others = (index for index in range(part.body_start, part.end) if index not in item_lines)
        linking = (index for index in others if _reached(folder, names, markdown.links(lines[index])))
        covered.update(range(part.start, max(linking, default=0)))

    def has_document(item: Item) -> bool:
        if _reached(folder, names, item.links):
            return True
        if any("decisions/" in link.lower() for link in item.links):
            return False
        by_number = bool(numbers and item.label.startswith("D") and numbers & _numbers({item.label}))
        return item.start in covered or by_number or markdown.slug(item.title) in slugs

    return [item for item in confirmed if not has_document(item)]


def has_text(path: Path) -> bool:
    """False for a file that holds only blanks or a byte-order mark."""
    try:
        return bool(files.read_bytes(path, 4096).strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"))
    except PermissionError:
        return path.stat().st_size > 0
