"""The project's source files: the one listing that reviews, audits and citations share."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from parley import Refusal, files, git, places

TOOL_FOLDERS = {".git", ".council", ".claude", ".discuss", ".parley"}
INSTALLED_FOLDERS = {".venv", "node_modules", "vendor", "__pycache__"}
NOT_SOURCE = TOOL_FOLDERS | INSTALLED_FOLDERS
GENERATED = re.compile(r"(?i)(?:\.(?:png|jpe?g|gif|ico|webp|pdf|zip|gz|jar|woff2?|ttf|mp[34]|lock|map)|-lock\.\w+)$")
BUILT = re.compile(
    r"(?:^|/)(?:dist|generated|__generated__|__snapshots__|third[_-]party|vendored|\.yarn)/"
    r"|(?:\.(?:min\.\w+|snap|svg|mo|pb\.go|g\.dart|generated\.\w+)|_pb2\.py|(?:^|/)go\.sum)$"
)
MOST_READ = 400_000  # Bytes of a file that is only being weighed.
PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc", ".org")
WEIGHTS = (  # How much a line counts, beside one of ordinary code. The first match holds.
    (BUILT, 0.01),
    (re.compile(r"(?i)(?:^|/)(?:locales?|translations|i18n|l10n)/|\.(?:pot?|xlf|arb)$"), 0.02),
    (re.compile(r"(?i)\.(?:csv|tsv|jsonl|geojson|log)$|(?:^|/)(?:fixtures|testdata)/"), 0.02),
    (re.compile(r"(?i)(?:^|/)(?:release[_-]?notes|change(?:log|s)|history)(?:/|\.(?:md|rst|txt)$|$)"), 0.05),
    (
        re.compile(
            r"(?:^|/)(?:tests?|testing|__tests__|spec|e2e|mocks?)/|(?:^|/)tests?[_.]|[._-](?:test|spec)\.|Tests?\.\w+$"
        ),
        0.1,
    ),
    (re.compile(r"(?i)\.(?:json|s?css|less)$"), 0.2),
    (re.compile(r"(?i)\.(?:mdx?|markdown|rst|txt|adoc|org)$|(?:^|/)(?:migrations?|migrate)/"), 0.4),
)
MENTION = re.compile(r"[\w.@+/\\-]+", re.ASCII)
QUOTED = re.compile(r"[`\"'“(<]([^`\"'”()<>\n]{1,300})")


def is_generated(name: str) -> bool:
    """Whether a tool wrote or installed the file, so that reviewing its lines would be wasted."""
    return bool(GENERATED.search(name) or BUILT.search(name)) or not INSTALLED_FOLDERS.isdisjoint(name.split("/"))


def weight(name: str) -> float:
    return next((share for pattern, share in WEIGHTS if pattern.search(name)), 1.0)


def is_prose(name: str) -> bool:
    return name.lower().endswith(PROSE)


def _walk(project: Path) -> set[str]:
    names: set[str] = set()
    for folder, subfolders, found in os.walk(project):
        for skipped in NOT_SOURCE.intersection(subfolders):
            subfolders.remove(skipped)  # os.walk then stays out of it.
        names.update(Path(folder, name).relative_to(project).as_posix() for name in found)
    return names


@cache
def source_files(project: Path) -> list[str]:
    listed = git.ask(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    # Git lists nothing in a project that lies in an ignored folder.
    names = set(listed.split("\0")) if listed else _walk(project)
    wanted = [name for name in names if NOT_SOURCE.isdisjoint(name.split("/")) and not GENERATED.search(name)]
    own_folders = {folder for folder in set(map(os.path.dirname, wanted)) if places.contains(project, project / folder)}
    paths = {name: os.path.join(project, name) for name in wanted if os.path.dirname(name) in own_folders}
    return sorted(name for name, path in paths.items() if os.path.isfile(path) and not os.path.islink(path))


def content(project: Path, name: str) -> bytes:
    """The start of a listed file. Empty if it is binary or cannot be read."""
    try:
        raw = files.read_bytes(project / name, MOST_READ)
    except (OSError, Refusal):
        return b""
    return b"" if b"\0" in raw else raw


def text(project: Path, name: str) -> str:
    """A listed file as text. Empty if it is none, or too large to be a document."""
    try:
        return files.read_text(project / name, MOST_READ)
    except Refusal:
        return ""


def size(project: Path, names: Sequence[str]) -> int:
    """The lines of the files, with tests, translations and the like counting for little."""
    return round(sum(weight(name) * content(project, name).count(b"\n") for name in names))


def locate(project: Path, typed: str) -> str | None:
    """The project's name for a path typed in the current folder or from the top. The top itself is ""."""
    for start in (Path.cwd(), project):
        path = start / os.path.expanduser(typed)
        if os.path.exists(path):
            real = Path(os.path.realpath(places.inside(project, path)))
            return "/".join(real.relative_to(os.path.realpath(project)).parts)
    return None


def in_folder(project: Path, folder: str) -> list[str]:
    return [name for name in source_files(project) if not folder or name.startswith(f"{folder}/")]


def under(project: Path, paths: Sequence[str]) -> list[str]:
    """The source files at or below the paths that a user typed."""
    names: set[str] = set()
    for typed in paths:
        place = locate(project, typed)
        if place is None:
            raise Refusal(f"there is no file or folder {typed!r}", f"name a path in {project}")
        found = [place] if os.path.isfile(project / place) else in_folder(project, place)
        if not found:
            raise Refusal(f"{typed} holds no source files", "name code that git does not ignore")
        names.update(found)
    return sorted(names)


def _is_own_file(project: Path, name: str) -> bool:
    return not os.path.isabs(name) and places.contains(project, project / name) and os.path.isfile(project / name)


def named_in(project: Path, words: str) -> list[str]:
    """The files that a text names, by their path or by an ending that only one file has."""
    by_last_name = defaultdict(list)
    for name in source_files(project):
        by_last_name[name.rpartition("/")[2]].append(name)
    found: list[str] = []
    for mention in dict.fromkeys([*MENTION.findall(words), *QUOTED.findall(words), *words.split()]):
        path = mention.replace("\\", "/").rstrip(".,;:").lstrip("@").removeprefix("./").removeprefix(f"{project}/")
        looks_like_a_file = "." in path or "/" in path or path.endswith("file")
        if not looks_like_a_file:
            continue
        namesakes = by_last_name.get(path.rpartition("/")[2], [])
        matches = [path] if path in namesakes else [name for name in namesakes if name.endswith(f"/{path}")]
        if len(matches) == 1:
            found += matches
        elif is_prose(path) and _is_own_file(project, path):
            found.append(path)  # A plan may lie where git or the listing does not look, as in .claude/plans/.
    return list(dict.fromkeys(found))
