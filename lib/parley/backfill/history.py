"""Likely decisions in git's history: commit messages, reverts and changes of dependency."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from parley import cli, files, git
from parley.backfill import cues
from parley.backfill.cues import Candidate

SECONDS = 30
MOST_COMMITS = 100_000
MOST_MANIFEST_COMMITS = 1500
QUIET_DIFF = ("--no-ext-diff", "--no-textconv", "--no-renames", "--no-color")
# Each manifest, and a line of it that names a dependency.
MANIFESTS = {
    r"package\.json|composer\.json": r'\s*"(?!version"|node")([@\w./-]+)":\s*"(?:[\^~<>=]*\d|workspace:|catalog:)',
    r"requirements[\w.-]*\.(txt|in)": r"([A-Za-z][\w.-]*)",
    r"pyproject\.toml|setup\.py|setup\.cfg|Pipfile": (
        r"""\s*["']?([A-Za-z][\w.-]*)(?:\[.*\])?(?:\s*[<>~!=]=\s*\d| = "[\^~*])"""
    ),
    r"Cargo\.toml": r'(?!version|edition|rust-version)([\w-]+) = (?:"\d|\{)',
    r"go\.mod": r"\s*(?:require )?([\w.-]+\.\w+/\S+?)(?:/v\d+)? v\d\S*$",
    r"Gemfile|.*\.gemspec": r"""\s*(?:gem|\S+_dependency)[ (]*["']([\w.-]+)""",
    r"pom\.xml": r"\s*<artifactId>([\w.-]+)",
    r"build\.gradle(\.kts)?": r"""\s*\w+[ (]["']([\w.-]+:[\w.-]+)""",
    r".*\.csproj": r'\s*<PackageReference Include="([\w.-]+)',
}


# Each dependency as it is written, by a key that leaves out case and separators: a new spelling is no new dependency.
Names = dict[str, str]


def _log(root: Path, *args: str) -> list[list[str]]:
    """Each commit's id, date, message and what follows it, newest first."""
    printed = git.output(root, "log", "--no-merges", "--format=%x01%H%x02%as%x02%B%x02", *args, seconds=SECONDS)
    if printed is None and git.ask(root, "rev-parse", "--verify", "HEAD"):
        cli.warn(f"git did not give the history within {SECONDS} seconds; name a smaller PATH")
    commits = (each.split("\x02", 3) for each in (printed or b"").decode(errors="replace").split("\x01")[1:])
    return [each for each in commits if len(each) == 4]


def _recency(position: int, count: int) -> float:
    """An old decision is likelier to have been overturned since."""
    return 2 * (1 - position / count)


def in_messages(root: Path, folder: str) -> Iterator[Candidate]:
    paths = () if folder == "." else ("--", f":(literal){folder}")
    commits = _log(root, f"--max-count={MOST_COMMITS}", *paths)
    if git.is_shallow(root):
        cli.warn("this clone is shallow; run `git fetch --unshallow` to have its whole history read")
    reverted: set[str] = set()
    for position, (commit, date, message, _) in enumerate(commits):
        if commit in reverted or not cues.may_be_one(message):
            continue
        reverted.update(re.findall(r"This reverts commit ([0-9a-f]{40,64})", message))
        message = cues.TRAILER.sub("", message).strip()
        is_revert = message.lower().startswith("revert")
        score = _revert_score(message) if is_revert else cues.commit_score(message)
        if score >= cues.LEAST_SCORE:
            kind = "revert" if is_revert else "commit"
            yield Candidate(kind, score + _recency(position, len(commits)), message, commit, date)


def _revert_score(message: str) -> float:
    """A revert is a rejected option only if it says why."""
    explanation = re.sub(r"This reverts commit \w+\.?", "", message.partition("\n")[2])
    if len(explanation.split()) < 8:
        return 0
    return cues.LEAST_SCORE + cues.score(explanation) / 2 + bool(re.search(cues.REASON, explanation))


@cache
def _pattern_for(path: str) -> str:
    name = path.rpartition("/")[2]
    return next((line for names, line in MANIFESTS.items() if re.fullmatch(names, name)), "")


def _named(path: str, lines: list[str]) -> Names:
    pattern = re.compile(_pattern_for(path))
    return {re.sub("[_.]", "-", found[1].lower()): found[1] for line in lines if (found := pattern.match(line))}


def in_dependencies(root: Path, tracked: list[str]) -> Iterator[Candidate]:
    """Commits that took a dependency out for good, above all those that put another in its place."""
    manifests = sorted(filter(_pattern_for, tracked), key=lambda path: path.count("/"))[:12]
    if not manifests:
        return
    today: Names = {}
    for path, content in git.committed(root, manifests).items():
        today |= _named(path, content[: files.SIZE_LIMIT].decode(errors="replace").splitlines())
    options = (f"--max-count={MOST_MANIFEST_COMMITS}", "--patch", "--unified=0", "--no-prefix", *QUIET_DIFF)
    commits = _log(root, *options, "--", *(f":(literal){path}" for path in manifests))
    for position, (commit, date, message, patch) in enumerate(commits):
        before, after = _dependencies_in(patch)
        removed = [before[key] for key in sorted(before) if key not in after and key not in today]
        added = [after[key] for key in sorted(after) if key not in before and key in today]
        if removed and len(removed) + len(added) <= 12:
            change = f"Removed {', '.join(removed)}." + (f" Added {', '.join(added)}." if added else "")
            message = cues.TRAILER.sub("", message).strip()
            score = (4 if added else 2) + cues.commit_score(message) / 2 + _recency(position, len(commits))
            yield Candidate("dependencies", score, f"[{change}] {message}", commit, date)


def _dependencies_in(patch: str) -> tuple[Names, Names]:
    """Those on the lines that a patch removes, and on the lines that it adds."""
    before: Names = {}
    after: Names = {}
    for section in patch.split("\ndiff --git ")[1:]:
        header, *lines = section.split("\n")
        path = header.rpartition(" ")[2]
        if _pattern_for(path):
            before |= _named(path, [line[1:] for line in lines if re.match("-(?!--)", line)])
            after |= _named(path, [line[1:] for line in lines if re.match(r"\+(?!\+\+)", line)])
    return before, after


def files_of(root: Path, commits: list[str]) -> dict[str, list[str]]:
    shown = _log(root, "--no-walk", "--name-only", *QUIET_DIFF, *commits) if commits else []
    return {commit: list(filter(None, names.split("\n"))) for commit, _, _, names in shown}
