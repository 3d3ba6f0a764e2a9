"""The one search for stories that wait for each other, in a PRD or across epics."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def cycles(needs: Mapping[Node, Iterable[Node]]) -> Iterator[list[Node]]:
    """Cycles that share no node. Each begins with its earliest node, and each node needs the one after it."""
    waiting = dict(needs)
    while True:
        try:
            TopologicalSorter(waiting).prepare()
        except CycleError as error:
            cycle = list(reversed(error.args[1][1:]))
        else:
            return
        first = cycle.index(next(node for node in waiting if node in cycle))
        yield cycle[first:] + cycle[:first]
        for node in cycle:
            del waiting[node]
