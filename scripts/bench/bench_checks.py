"""check-changes on a diff of 3,000 files, with 1,000 decisions that all have rules."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator

from measure import ROOT, Figure, Machine

CHECK = [ROOT / "bin" / "parley", "check-changes"]
FILES = 3000
DECISIONS = 1000
LINES_BEFORE, LINES_ADDED = 100, 20
# Each kind has a fifth of the decisions. With no scope, a rule holds everywhere.
SCOPES = ("src/part{part}/**", "**/file{number}*.py", "src/**/*.py", "src/{{part{part},lib}}/*.{{py,js}}", "")


def write_decisions(machine: Machine) -> None:
    folder = machine.project / "docs/adr"
    folder.mkdir(parents=True)
    for number in range(DECISIONS):
        glob = SCOPES[number % len(SCOPES)].format(part=number % 300, number=number)
        scope = f"**Applies To**: `{glob}`\n" if glob else ""
        (folder / f"{number:04}-choice.md").write_text(
            f"# {number}. Do without library {number}\n\n**Status**: Accepted\n{scope}"
            f"**Forbids**: `import library_{number}_`\n\n## Context\n\nIt is slow.\n\n## Decision\n\nUse our own.\n"
        )


def write_code(machine: Machine, lines: int, last_line: str = "") -> None:
    for number in range(FILES):
        path = machine.project / f"src/part{number % 300}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        code = "".join(f"value_{number}_{line} = compute(library, {line})\n" for line in range(lines))
        path.write_text(code + last_line if number % 100 == 0 else code)


def figures(new_machine: Callable[[], Machine]) -> Iterator[Figure]:
    machine = new_machine()
    write_decisions(machine)
    write_code(machine, LINES_BEFORE)
    machine.call(["git", "add", "-A"])
    machine.call(["git", "-c", "gc.auto=0", "commit", "-qm", "Start"])
    write_code(machine, LINES_BEFORE + LINES_ADDED, "import library_4_  # allowed by ADR-4\n")

    name = "check-changes, 3,000 files, 1,000 decisions"
    yield Figure(f"{name}, no cache", machine.seconds(CHECK), 3, "s")
    yield Figure(f"{name}, --json", machine.seconds([*CHECK, "--json"]), 3, "s")
    machine.call(["git", "add", "-A"])
    yield Figure(f"{name}, --staged", machine.seconds([*CHECK, "--staged"]), 3, "s")
    found = json.loads(machine.call([*CHECK, "--json"]))["waived"]
    yield Figure("Forbidden lines that check-changes missed", FILES // 100 - len(found), 0, "lines")
