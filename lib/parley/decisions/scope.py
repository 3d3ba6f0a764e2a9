"""Which files a decision governs. Paths start at the top of the repository, and use forward slashes.

The scope is the globs that a record declares, or else the paths that it names. A glob that matches a folder covers all
that is in it. Nothing here looks at a decision's status or at the disk.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parley.decisions.entries import LoggedDecision

ANY_FOLDERS = "**"
MOST_ALTERNATIVES = 256
MOST_SHELL_STARS = 3  # Some shells take time that grows by a power of this.
BRACES = r"\{([^{}]*,[^{}]*)\}"
WILDCARD = r"\[[^/]*\]|[*?]"

# Nearly every project has these, so a record that mentions one alone is rarely about it.
EVERYDAY_NAMES = (
    r"readme|license|changelog|contributing|agents|claude|gemini|index|main|mod|__init__|utils?|helpers?|packages?"
    r"|apps?|src|source|lib|pkg|bin|tests?|specs?|docs?|adrs?|decisions|examples?|build|dist|tmp|vendor|node_modules"
)
# A project may have many of these, so a mention means only the one at the top.
COMMON_NAMES = rf"{EVERYDAY_NAMES}|api|core|common|types|config|settings|setup|cmd|internal|scripts|tools"


def _alternatives(glob: str) -> list[str]:
    """`*.{js,ts}` as `*.js` and `*.ts`. Once there are too many, a further pair of braces matches anything."""
    finished: list[str] = []
    waiting = [glob]
    while waiting:
        each = waiting.pop()
        braces = re.search(BRACES, each) if "{" in each else None
        if not braces:
            finished.append(each)
            continue
        choices = braces[1].split(",")
        if len(finished) + len(waiting) + len(choices) > MOST_ALTERNATIVES:
            choices = ["*"]
        waiting += [each[: braces.start()] + choice.strip() + each[braces.end() :] for choice in reversed(choices)]
    return finished


def _segments(glob: str) -> list[str]:
    segments: list[str] = []
    for name in glob.split("/"):
        if name.startswith(ANY_FOLDERS):  # People also write src/**.py for src/**/*.py.
            if segments[-1:] != [ANY_FOLDERS]:
                segments.append(ANY_FOLDERS)
            if name.strip("*"):
                segments.append(name[1:])
        elif name not in ("", "."):
            segments.append(name)
    return segments[:-1] if segments[-1:] == [ANY_FOLDERS] else segments


def _with_slashes(glob: str) -> str:
    """A backslash escapes a bracket, as in app/\\[id\\], and is otherwise Windows' separator."""
    return re.sub(r"\\(?=[\[\]() ])", "", glob).replace("\\", "/") if "\\" in glob else glob


def _declared(glob: str) -> Iterator[str]:
    for each in _alternatives(_with_slashes(glob)):
        segments = _segments(each)
        is_file_name = "/" not in each and re.search(r"[.*?]|file$", each)
        if segments and is_file_name and segments[0] != ANY_FOLDERS:
            segments.insert(0, ANY_FOLDERS)
        if each:
            yield "/".join(segments) or "*"


def _all_among(names: list[str], known: str) -> bool:
    return all(re.fullmatch(rf"(?i)(?:{known})(\.\w+)?", name) for name in names)


def _named(mention: str, record: str) -> Iterator[str]:
    """People leave out the start of a path, so a telling one matches at any depth of the record's package."""
    home = re.match(r"(.*?/)??(?:docs?|\.?discuss|\.council|\.claude|openspec|specs)/", record)
    package = home[1] if home and home[1] and mention.startswith(home[1]) else ""
    segments = _segments(mention.removeprefix(package))
    names = [name for name in segments if "*" not in name]
    if len(names) < 2 and _all_among(names, EVERYDAY_NAMES):
        return
    if not _all_among(names, COMMON_NAMES) and segments[0] != ANY_FOLDERS:
        segments.insert(0, ANY_FOLDERS)
    yield package + "/".join(segments)


def patterns(decision: LoggedDecision) -> list[str]:
    """The scope in one spelling: from the top, without braces, and with `!` before what is left out."""
    if not decision.applies_to:
        mentions = () if decision.checkout else decision.named_paths  # Another checkout's are its own files.
        return [pattern for mention in mentions for pattern in _named(mention, decision.path)]
    globs = [glob.strip() for glob in decision.applies_to]
    covered = [pattern for glob in globs if not glob.startswith("!") for pattern in _declared(glob)]
    left_out = [f"!{pattern}" for glob in globs if glob.startswith("!") for pattern in _declared(glob[1:])]
    return [*(covered or ["*"]), *left_out]


def shell_patterns(decision: LoggedDecision) -> list[str]:
    """For `case $path in`. They match every governed path and a few more, so let `governs` have the last word.

    They hold only letters, digits and `_./*-`, and so need no quoting.
    """
    found = []
    for pattern in patterns(decision):
        if pattern.startswith("!"):
            continue
        rest = pattern.removeprefix(f"{ANY_FOLDERS}/")
        loose = re.sub(r"\*\*/|\[[^/]*\]|[^A-Za-z0-9_./-]", "*", rest)
        for start in ("",) if rest == pattern else ("", "*/"):
            pieces = re.split(r"\*+", start + loose)
            if len(pieces) > MOST_SHELL_STARS + 1:
                pieces = [*pieces[:MOST_SHELL_STARS], ""]
            whole = "*".join(pieces)
            found += [whole] if whole.endswith("*") else [whole, f"{whole}/*"]
    return list(dict.fromkeys(found))


def longest_literal(glob: str) -> str:
    """Text that every match holds. Looking for it is far quicker than matching."""
    return max((text.strip("/") for text in re.split(WILDCARD, glob)), key=len)


class _Step:
    """A place in a tree of patterns, reached by matching the start of a path."""

    def __init__(self, repeats: bool = False) -> None:
        self.repeats = repeats  # It stands for `**`, so any name leads back here.
        self.by_name: dict[str, _Step] = {}
        self.wildcards: list[tuple[str, str]] = []  # Those of the names that are globs, each after its literal.
        self.covered: dict[int, int] = {}  # For each decision whose pattern ends here, how exact that pattern is.
        self.left_out: set[int] = set()

    def child(self, name: str) -> _Step:
        if name not in self.by_name:
            self.by_name[name] = _Step(repeats=name == ANY_FOLDERS)
            if name != ANY_FOLDERS and re.search(WILDCARD, name):
                self.wildcards.append((longest_literal(name), name))
        return self.by_name[name]

    def after(self, name: str) -> Iterator[_Step]:
        if self.repeats:
            yield self
        if name in self.by_name:  # Also a folder that is really called [id].
            yield self.by_name[name]
        yield from [self.by_name[glob] for text, glob in self.wildcards if text in name and fnmatchcase(name, glob)]
        if ANY_FOLDERS in self.by_name:
            yield from self.by_name[ANY_FOLDERS].after(name)


class Scopes:
    """The scopes of many decisions, for asking about many paths. No glob can make it backtrack."""

    def __init__(self, decisions: Iterable[LoggedDecision]) -> None:
        self._decisions = list(decisions)
        self._alike: dict[tuple[tuple[_Step, ...], tuple[_Step, ...]], list[LoggedDecision]] = {}
        top = _Step()
        for number, decision in enumerate(self._decisions):
            covering, leaving_out = [], []
            for pattern in patterns(decision):
                step = top
                for name in pattern.removeprefix("!").split("/"):
                    step = step.child(name)
                if pattern.startswith("!"):
                    step.left_out.add(number)
                    leaving_out.append(step)
                else:
                    step.covered[number] = len(pattern) - 2 * pattern.count("*")
                    covering.append(step)
            self._alike.setdefault((tuple(covering), tuple(leaving_out)), []).append(decision)
        self._folders: dict[str, tuple[set[_Step], frozenset[_Step]]] = {"": ({top}, frozenset())}

    def _ends(self, path: str) -> frozenset[_Step]:
        """Where the patterns end that match the path or a folder above it."""
        reached = ""
        steps, ends = self._folders[reached]
        for name in path.strip("/").split("/"):
            reached += f"/{name}"
            if reached not in self._folders:
                following = {each for step in steps for each in step.after(name)}
                self._folders[reached] = (following, ends | {s for s in following if s.covered or s.left_out})
            steps, ends = self._folders[reached]
        return ends

    def governing(self, path: str) -> list[LoggedDecision]:
        """Declared scopes first, then the most exact, then in the order given."""
        ends = self._ends(path)
        left_out = {number for step in ends for number in step.left_out}
        ranked = sorted(
            (not self._decisions[number].applies_to, -exactness, number)
            for step in ends
            for number, exactness in step.covered.items()
            if number not in left_out
        )
        return [self._decisions[number] for number in dict.fromkeys(number for _, _, number in ranked)]

    def groups(self, paths: Iterable[str]) -> Iterator[tuple[list[LoggedDecision], list[str]]]:
        """Decisions with the same scope, and the paths that it covers, in order. A path may be in several groups."""
        matched: dict[_Step, set[str]] = {}
        for path in paths:
            for step in self._ends(path):
                matched.setdefault(step, set()).add(path)
        for (covering, leaving_out), decisions in self._alike.items():
            covered = {path for step in covering for path in matched.get(step, ())}
            for step in leaving_out:
                covered -= matched.get(step, set())
            if covered:
                yield decisions, sorted(covered)

    def governed(self, paths: Iterable[str]) -> dict[str, list[str]]:
        """For the key of each decision that governs any of the paths, those paths in order."""
        return {decision.key: list(group) for decisions, group in self.groups(paths) for decision in decisions}


def governing(decisions: Iterable[LoggedDecision], path: str) -> list[LoggedDecision]:
    return Scopes(decisions).governing(path)


def governs(decision: LoggedDecision, path: str) -> bool:
    return bool(governing([decision], path))


def reaches_into(decision: LoggedDecision, folder: str) -> bool:
    """Whether the scope singles out something in the folder, as src/**/*.py and src/api/v1 do for src/api."""
    for pattern in patterns(decision):
        start = re.split(WILDCARD, pattern)[0]
        is_within = pattern.removeprefix(f"{ANY_FOLDERS}/").startswith(f"{folder}/")
        is_around = bool(start) and f"{folder}/".startswith(start) and pattern.startswith(start + ANY_FOLDERS)
        if is_within or is_around:
            return True
    return False
