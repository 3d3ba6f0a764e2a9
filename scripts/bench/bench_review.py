"""How long a review takes to size its target and divide the code."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from measure import ROOT, Figure, Machine

FILES, LINES = 1000, 250


def figures(new_machine: Callable[[], Machine]) -> Iterator[Figure]:
    machine = new_machine()
    for number in range(FILES):
        path = machine.project / f"app{number % 10}/area{number % 70}/part{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (
            f"    total_{line} = order.field_{number}_{line % 20} + compute(item, {line})\n" for line in range(LINES)
        )
        path.write_text("".join(lines), encoding="utf-8")
    plan = "".join(f"- Rename `field_{number}_1` in each order.\n" for number in range(0, FILES, 5))
    (machine.project / "plan.md").write_text(plan, encoding="utf-8")
    parley = ROOT / "bin" / "parley"
    seconds = machine.seconds([parley, "council-start", "--review", "plan.md"])
    seconds += machine.seconds([parley, "council-submit", "--step=assembly", "--from=-"], "skeptic: 4 risk")
    yield Figure("A review of a plan over 250,000 lines: sizing it and dividing the code", seconds, 5, "s")
