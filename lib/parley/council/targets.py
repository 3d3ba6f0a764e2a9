"""What `--review TARGET` means: the text or the diff, its files, its size, and the seats that it is worth."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path

from parley import Refusal, files, fitting, git, redact
from parley.council import codebase, diffs

UNCOMMITTED = ("", "uncommitted", "changes")
FORMS = "name a file, a folder, a branch, a commit, a range such as main..HEAD, or `uncommitted`"
LARGEST_DOCUMENT = 400_000  # Bytes.
LISTING_BYTES = 4_000
MOST_CHANGED_LINES = 100_000
# The most lines for one seat, for two, and so on.
LINES_TO_READ = (1_500, 5_000, 10_000, 15_000, 20_000, 25_000)
LINES_OF_PROSE = (600, 1_500, 3_000, 5_000)
LINES_IN_REACH = (10_000, 50_000, 99_999, 250_000)
ONE_READER = 1_500  # A longer diff is shared out.
ONE_REQUEST = 22_000  # Up to these lines, a plain request missed no planted flaw. See docs/figures.md.
ONE_SEAT = 5_000  # More lines than this are not read with care.


@dataclass
class Target:
    kind: str  # "document", "folder", "branch", "range", "uncommitted", or "text" for a plan given in words.
    title: str  # For people: "docs/plan.md", "branch sync, since it left main".
    text: str  # The document, the whole diff, or a folder's list of files.
    files: list[str]  # Those that it holds or changes. For a document: itself, then those that it names.
    lines: int  # Of a diff: added and removed.
    seats: int
    reach: int = 0  # For a document: the lines of code that it may bear on.
    revision: str = ""  # The reviewed commit, if the work tree's files differ from it.
    changes: dict[str, str] = field(default_factory=dict)  # Each file's part of the diff.
    sizes: dict[str, int] = field(default_factory=dict)  # The lines to read in each file of a diff or a folder.
    left_out: dict[str, str] = field(default_factory=dict)  # Files that are only named, and why.

    @property
    def one_call_will_do(self) -> bool:
        """Whether a single plain request is likely to find as much as a council."""
        return self.lines <= ONE_REQUEST

    @property
    def is_divided(self) -> bool:
        """Whether the seats share out the target itself. Otherwise each reads all of it, and they share the code."""
        return self.kind == "folder" or (bool(self.changes) and self.lines > ONE_READER)

    @property
    def summary(self) -> str:
        """What the user is told before any member is paid for."""
        size = _count(self.lines, "changed line" if self.changes else "line")
        if self.sizes:
            size += f" in {_count(len(self.files), 'file')}"
        elif self.reach:
            size += f", over about {_count(self.reach, 'line')} of code"
        sentences = [f"Target: {self.title} ({size})."]
        if self.left_out:
            named = [f"{path} ({why})" for path, why in self.left_out.items()]
            more = f", and {len(named) - 5} more" if len(named) > 5 else ""
            sentences.append(f"Not reviewed: {', '.join(named[:5])}{more}.")
        if self.revision:
            sentences.append(f"The work tree differs from it; `git show {self.revision}:./PATH` gives its files.")
            sentences.append("Check it out first for a better review, since some members cannot run git.")
        if self.one_call_will_do:
            sentences.append("At this size, one plain request for a review is likely to do as well as a council.")
        elif _to_read(self.sizes) > self.seats * ONE_SEAT:
            sentences.append("That is more than the seats can read with care; smaller targets would find more.")
        return " ".join(sentences)


def resolve(project: Path, typed: str) -> Target:
    """A path wins over a branch of the same name, which `refs/heads/NAME` still reaches."""
    typed = typed.strip()
    place = codebase.locate(project, typed) if typed else None
    if place is not None:
        return _folder(project, place) if (project / place).is_dir() else _document(project, place)
    if typed.startswith("-") or "\0" in typed:
        raise Refusal(f"{typed!r} is not a target", FORMS)
    if git.ask(project, "rev-parse", "--is-inside-work-tree") != "true":
        missing = "" if typed in UNCOMMITTED else f"there is no file or folder {typed!r}, and "
        raise Refusal(f"{missing}{project} is not in a git repository", "name a file or a folder to review")
    if typed and typed != "HEAD" and (ref := diffs.branch(project, typed)):
        return _branch(project, typed, ref)
    if typed.lower() in UNCOMMITTED:
        return _of_changes("uncommitted", "the uncommitted change", diffs.uncommitted(project))
    return _range(project, typed)


def of_text(project: Path, text: str) -> Target:
    """A plan given in words."""
    target = Target("text", "the plan", text, codebase.named_in(project, text), len(text.splitlines()), 1)
    _size_as_plan(project, target)
    return target


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _seats(lines: int, steps: tuple[int, ...]) -> int:
    return bisect_left(steps, lines) + 1


def _to_read(sizes: dict[str, int]) -> int:
    return round(sum(reading_cost(name, lines) for name, lines in sizes.items()))


def reading_cost(name: str, lines: int) -> float:
    """Tests and docs under review must be read too, though faster than code."""
    return lines * math.sqrt(codebase.weight(name))


def _document(project: Path, name: str) -> Target:
    text = files.read_text(project / name, LARGEST_DOCUMENT)
    if not text.strip():
        raise Refusal("the file is empty, so there is nothing to review", path=name)
    lines = len(text.removesuffix("\n").split("\n"))
    named = [each for each in codebase.named_in(project, text) if each != name]
    target = Target("document", name, redact.known_keys(text), [name, *named], lines, _seats(lines, LINES_TO_READ))
    if codebase.is_prose(name) or not Path(name).suffix:
        _size_as_plan(project, target)
    return target


def _size_as_plan(project: Path, target: Target) -> None:
    """A short plan can reach far, so the code counts as well as the text."""
    target.reach = codebase.size(project, [name for name in codebase.source_files(project) if name != target.title])
    target.seats = max(_seats(target.lines, LINES_OF_PROSE), _seats(target.reach, LINES_IN_REACH))


def _folder(project: Path, folder: str) -> Target:
    name = f"{folder}/" if folder else "the whole project"
    sizes, left_out = {}, {}
    for path in codebase.in_folder(project, folder):
        if codebase.is_generated(path.removeprefix(f"{folder}/")):
            left_out[path] = "generated"
        elif lines := len(codebase.content(project, path).splitlines()):
            sizes[path] = lines
        elif (project / path).stat().st_size:
            left_out[path] = "not UTF-8 text"
    if not sizes:
        raise Refusal(f"{name} holds no source files to review", "name a folder with text that git does not ignore")
    seats = min(len(sizes), _seats(_to_read(sizes), LINES_TO_READ))
    listing = "\n".join(fitting.first_lines([f"- {path}" for path in sizes], LISTING_BYTES, f"in {name}"))
    return Target("folder", name, listing, list(sizes), sum(sizes.values()), seats, sizes=sizes, left_out=left_out)


def _branch(project: Path, typed: str, ref: str) -> Target:
    trunk, base = diffs.fork(project, ref)
    if not base:
        raise Refusal(f"it is not clear where the branch {typed} began", f"name a range, such as {typed}~3..{typed}")
    tip = diffs.commit(project, ref)
    if tip == base:
        raise Refusal(f"{typed} has no commits that {trunk} lacks", "name a range of commits, or `uncommitted`")
    return _of_commits(project, "branch", f"branch {typed}, since it left {trunk}", base, tip)


def _range(project: Path, typed: str) -> Target:
    """One commit, or the commits that the end of a range has and its start lacks."""
    ends = [diffs.commit(project, end or "HEAD") for end in re.split(r"\.{2,3}", typed, maxsplit=1)]
    if not all(ends):
        raise Refusal(f"{typed!r} is no file, folder, branch or range in {project}", FORMS)
    if len(ends) == 1:
        parent = diffs.commit(project, f"{ends[0]}^") or diffs.empty_tree(project)
        return _of_commits(project, "range", f"commit {typed}", parent, ends[0])
    base = diffs.merge_base(project, *ends) or ends[0]
    if base == ends[1]:
        raise Refusal(f"the range {typed} holds no commits", "put the older commit first")
    return _of_commits(project, "range", f"commits {typed}", base, ends[1])


def _of_commits(project: Path, kind: str, name: str, base: str, tip: str) -> Target:
    target = _of_changes(kind, name, diffs.between(project, base, tip))
    if diffs.differing(project, tip).intersection(target.files):
        target.revision = tip[:12]
    return target


def _of_changes(kind: str, name: str, found: list[diffs.Change]) -> Target:
    left_out = {change.path: change.left_out for change in found if change.left_out}
    sizes = {change.path: change.lines for change in found if change.text}
    if not found:
        raise Refusal(f"there is nothing to review: {name} changes no file", FORMS)
    if not sizes:
        path, why = next(iter(left_out.items()))
        raise Refusal(f"there is no text to review: {name} changes only files such as {path} ({why})", FORMS)
    lines = sum(sizes.values())
    if lines > MOST_CHANGED_LINES:
        problem = f"{name} changes {lines:,} lines, and a review takes {MOST_CHANGED_LINES:,} at most"
        raise Refusal(problem, "name a shorter range or a folder")
    changes = {change.path: redact.known_keys(change.text) for change in found if change.text}
    seats = min(len(sizes), _seats(_to_read(sizes), LINES_TO_READ))
    text = "\n\n".join(changes.values())
    return Target(kind, name, text, list(sizes), lines, seats, changes=changes, sizes=sizes, left_out=left_out)
