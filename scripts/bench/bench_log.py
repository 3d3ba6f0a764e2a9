"""The decision log: searches among 10,000 decisions and among 100,000 files, and what recall adds to a context."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import ROOT, Figure, Machine

FIND = [ROOT / "bin" / "parley", "find-decisions"]
PER_DISCUSSION = 10
COMMON = ["cache", "session", "queue", "retry", "index", "schema", "token", "deploy", "billing", "export"]


def fill(project: Path, decisions: int) -> None:
    """Documents of about 2 KB. Each of the common words is in nearly all of them, the hard case for ranking."""
    chance = random.Random(0)
    vocabulary = [*COMMON * 100, *("".join(chance.choices("aeioubcdfglmnprst", k=7)) for _ in range(5000))]

    def words(count: int) -> str:
        return " ".join(chance.choices(vocabulary, k=count))

    for discussion in range(decisions // PER_DISCUSSION):
        folder = project / f".discuss/2026-{discussion % 12 + 1:02}-{discussion % 28 + 1:02}/topic-{discussion}"
        (folder / "decisions").mkdir(parents=True)
        outline = f"# Discussion: {words(3)}\n\n## Confirmed\n\n"
        for number in range(1, PER_DISCUSSION + 1):
            name, title = f"decisions/D{number:02}-choice.md", words(5)
            replaced = "**Supersedes**: D01\n" * (number == PER_DISCUSSION)
            (folder / name).write_text(
                f"# {title}\n\n**Status**: Confirmed\n{replaced}\n## Context\n\n{words(150)}\n\n"
                f"## Decision\n\n{words(30)} in src/part{discussion}.py\n\n## Reasons\n\n{words(60)}\n\n"
                f"## Rejected\n\n- {words(2)}: {words(12)}\n"
            )
            outline += f"- D{number}: {title} [document]({name})\n"
        (folder / "outline.md").write_text(outline)


def fill_monorepo(machine: Machine) -> None:
    """100,000 files in git, ten to a folder. One in ten is a page of 3 KB, and each of 100 packages has five ADRs."""
    page = "# Usage\n\n" + "## Options\n\n- **Name**: what the option changes, and when to set it.\n\n" * 45
    for package in range(100):
        top = machine.project / f"packages/package-{package}"
        (top / "docs/adr").mkdir(parents=True)
        for number in range(1, 6):
            (top / f"docs/adr/{number:04}-choice.md").write_text(
                f"# {number}. Cache sessions in store {package}\n\nDate: 2026-03-02\n\n## Status\n\nAccepted\n\n"
                "## Context\n\nReads are slow.\n\n## Decision\n\nKeep them in memory.\n"
            )
        for module in range(100):
            folder = top / f"src/part-{module // 10}/module-{module}"
            folder.mkdir(parents=True)
            mentions_decisions = module % 10 == 0
            (folder / "usage.md").write_text(page + "The decision is yours.\n" if mentions_decisions else page)
            for number in range(9):
                (folder / f"file-{number}.py").write_text("pass\n")
    (machine.project / ".gitignore").write_text("build/\n*.pyc\n")
    machine.call(["git", "add", "-A"])


def monorepo_figures(machine: Machine) -> Iterator[Figure]:
    fill_monorepo(machine)
    search = [*FIND, "caching", "sessions"]
    yield Figure("find-decisions, 100,000 files, first", machine.seconds(search), 3, "s")
    listed = machine.call(FIND).count("/docs/adr/")
    yield Figure("Records missed among 100,000 files", 500 - listed, 0, "records")
    yield Figure("find-decisions, 100,000 files, warm", machine.times_bare_python(search), 25, "× Python")
    (machine.project / "packages/package-7/src/new.py").write_text("pass\n")
    yield Figure("find-decisions, 100,000 files, after a new file", machine.seconds(search), 3, "s")


def first_search(machine: Machine) -> float:
    """Processor seconds, since it happens once and the clock would count the machine's other work."""
    before = os.times()
    machine.call(FIND)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def figures(new_machine: Callable[[], Machine]) -> Iterator[Figure]:
    small, large = new_machine(), new_machine()
    fill(small.project, 1000)
    fill(large.project, 10_000)
    cold = first_search(large) / first_search(small)

    search = [*FIND, "caching", "sessions"]
    warm = large.times_bare_python(search)
    yield Figure("find-decisions WORDS, 10,000 decisions, warm", warm, 25, "× Python")
    others = {
        "--recall": ["--recall", "Should sessions move out of the cache?"],
        "--file": ["--file", "src/part7.py"],
        "--json, listing all": ["--json"],
        "listing all": [],
    }
    for name, args in others.items():
        yield Figure(
            f"find-decisions {name}, 10,000, warm", large.times_bare_python([*FIND, *args], runs=9), 25, "× Python"
        )
    yield Figure("find-decisions warm, 10,000 over 1,000", warm / small.times_bare_python(search), 10, "×")
    # Filling the index is linear, so this ratio is near 10 and needs room for noise.
    yield Figure("find-decisions with no cache, 10,000 over 1,000", cold, 15, "×")

    yield from monorepo_figures(new_machine())

    recalled = large.parley("find-decisions", *others["--recall"])
    yield Figure("What recall adds to the context", len(recalled.encode()), 1500, "bytes")
    description = (ROOT / "skills/why/SKILL.md").read_text().partition("description: ")[2].partition("\n")[0]
    yield Figure("The why skill's description", len(description.encode()), 110, "bytes")
