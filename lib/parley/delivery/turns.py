"""Which rules this turn broke, however it made its edits. What was in the work tree before is not its doing."""

from __future__ import annotations

import os
import re
import zlib
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from parley import Refusal, files, git
from parley.delivery import freshness, memory, store, wording
from parley.delivery.store import Store

if TYPE_CHECKING:
    from parley.decisions.rules import Breach

MOST_BYTES = 1_000_000  # Of uncommitted files whose lines are noted. For the others, only the stamp is.
NO_CODE = (".git", ".discuss", ".council")  # Records break no rule, and git would visit each one.
MOST_PLACES = 100  # Git compares each with every file.
NAME_FIELD = {"1": 8, "u": 10, "?": 1}  # In each kind of line of git's status.
MADE_A_COMMIT = r"(commit|cherry-pick|revert|am)\b|[^:]*\((pick|reword|edit|squash|fixup|continue)\)|.*: Merge made by"
MOST_MOVES = 200
MOST_BASES = 10


def _line_sums(root: Path, path: str) -> list[int]:
    file = root / path
    try:
        content = b"" if file.is_symlink() else files.read_bytes(file, 16 * files.SIZE_LIMIT)
    except (OSError, Refusal):
        return []
    return [zlib.crc32(line.strip()) for line in content.split(b"\n")]


def _moves(root: Path, most: int) -> list[str]:
    """Where HEAD has been, newest first: the commit with its parents, the time and how, with tabs between."""
    return (git.ask(root, "reflog", f"-{most}", "--date=unix", "--format=%H %P%x09%gd%x09%gs") or "").split("\n")


def start(session: str, root: Path) -> None:
    """Note the last commit, the last move of HEAD, and the lines of each uncommitted file."""
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--no-renames", "--untracked-files=all")
    places = [f":(literal){name}" for name in os.listdir(root) if name not in NO_CODE]
    if len(places) > MOST_PLACES:
        places = []
    status = git.ask(root, "status", *options, "--ignore-submodules", "--", *places) or ""
    commit, names = "", []
    for entry in status.split("\0"):
        if entry.startswith("# branch.oid "):
            commit = entry.rpartition(" ")[2]
        elif entry[:1] in NAME_FIELD:
            names.append(entry.split(" ", NAME_FIELD[entry[0]])[-1])

    lines: dict[str, list[int]] = {}
    room = MOST_BYTES
    for size, name in sorted((_size(root / name), name) for name in names):
        room -= size + 1000  # Opening a file costs about as much as this many bytes.
        if room < 0:
            break
        lines[name] = _line_sums(root, name)
    unread = [name for name in names if name not in lines]
    last_move = _moves(root, 1)[0]
    with memory.kept(session, memory.turn(root)) as turn:
        turn.clear()
        if commit:
            turn.update(commit=commit, last_move=last_move, lines=lines, unread=unread)


def _size(file: Path) -> int:
    try:
        return os.lstat(file).st_size
    except OSError:
        return 0


def _bases(root: Path, turn: dict[str, Any]) -> list[str]:
    """The commits that the turn stood on or merged, but did not make. What any of them holds is not its work."""
    seen: list[str] = []
    made = set()
    was_rebased = False
    for move in filter(None, _moves(root, MOST_MOVES)):
        if move == turn.get("last_move"):
            break
        commits, _, how = move.split("\t", 2)
        commit, *parents = commits.split()
        seen.append(commit)
        if re.match(MADE_A_COMMIT, how):
            made.add(commit)
            seen += parents
        was_rebased = was_rebased or how.startswith(("rebase", "pull"))
    if was_rebased:  # The commits that it replayed may be older than the turn.
        seen += (git.ask(root, "rev-parse", "--verify", "--quiet", "ORIG_HEAD") or "").split()
    first = turn["commit"]
    if first == "(initial)":
        first = git.ask(root, "hash-object", "-t", "tree", "--stdin") or ""
    others = [commit for commit in dict.fromkeys(seen) if commit not in made]
    return list(dict.fromkeys([*others[:MOST_BASES], first]))


def _added_since(turn: dict[str, Any], root: Path, breaches: list[Breach]) -> list[Breach]:
    """A line that was there at the start stays old when it moves, also with its whole file."""
    earlier: dict[str, list[int]] = turn["lines"]
    unread = set(turn["unread"])
    moved = [each for name, sums in earlier.items() if not os.path.lexists(root / name) for each in sums]
    added = []
    for path in dict.fromkeys(breach.path for breach in breaches if breach.path not in unread):
        sums = _line_sums(root, path)
        growth = Counter(sums) - Counter(earlier.get(path, moved))
        in_file = [breach for breach in breaches if breach.path == path]
        new_lines = set()
        for line in sorted({breach.line for breach in in_file if breach.line <= len(sums)}, reverse=True):
            if growth[sums[line - 1]] > 0:
                growth[sums[line - 1]] -= 1
                new_lines.add(line)
        added += [breach for breach in in_file if breach.line in new_lines]
    return added


def _is_younger_than_its_rule(root: Path, breach: Breach) -> bool:
    return store.stamp(str(root / breach.path)) >= store.stamp(str(root / breach.decision.path))


def report(session: str, known: Store, here: Path) -> str:
    """Each broken rule is told once."""
    from parley.decisions import rules  # Slow to import, and a prompt needs none of it.

    cards = known.with_rules()
    known.close()
    if not all(known.is_unchanged(card.decision.path, card.stamp) for card in cards):
        fresh = freshness.refreshed(known.project)
        cards = fresh.with_rules() if fresh else []
    root = known.root
    if not os.path.exists(root / ".git"):
        return ""
    with memory.kept(session, memory.turn(root)) as notes:
        turn = dict(notes)
    bases = _bases(root, turn) if "commit" in turn else []
    breaches = rules.broken_since(root, [card.decision for card in cards], bases)
    if "commit" in turn:
        breaches = _added_since(turn, root, breaches)
    else:  # The first rule came during this turn.
        breaches = [breach for breach in breaches if _is_younger_than_its_rule(root, breach)]

    def mark(breach: Breach) -> str:
        return memory.checksum(f"{breach.path} {breach.decision.key} {breach.text.strip()}")

    with memory.kept(session, memory.turn(root)) as notes:
        told = set(notes.get("told", ()))
        news = [breach for breach in breaches if mark(breach) not in told]
        if news:
            notes["told"] = sorted(told.union(map(mark, news)))
    return wording.for_breaches(news, here, root) if news else ""
