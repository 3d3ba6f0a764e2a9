"""What a decision replaced and what replaced it. An arrow stands only between a decision and its direct successor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape

from parley import markdown
from parley.decisions.entries import LoggedDecision

REACH = 4  # Generations each way. The links lead on from there.
WIDEST_FORK = 30

Step = Callable[[LoggedDecision], Sequence[str]]


class Chains:
    def __init__(self, entries: Mapping[str, LoggedDecision], anchor: Callable[[str], str]) -> None:
        self._entries = entries
        self._anchor = anchor

    def render(self, entry: LoggedDecision) -> str:
        earlier = [self._item(keys, "Merged from") for keys in self._generations(entry, lambda each: each.supersedes)]
        later = [self._item(keys, "Replaced by") for keys in self._generations(entry, lambda each: each.superseded_by)]
        if not earlier and not later:
            return ""
        items = [*reversed(earlier), f'<li><b aria-current="true">This one</b>{_extent(entry)}</li>', *later]
        return f'<ol class="chain" aria-label="Supersession, oldest first">{"".join(items)}</ol>'

    def _generations(self, entry: LoggedDecision, step: Step) -> Iterator[list[str]]:
        """It ends at a fork, since a further arrow could not say which branch it continues."""
        seen = {entry.key}
        for _ in range(REACH):
            keys = [key for key in step(entry) if key not in seen and key in self._entries]
            if keys:
                yield keys
            if len(keys) != 1:
                return
            seen.add(keys[0])
            entry = self._entries[keys[0]]

    def _item(self, keys: list[str], relation: str) -> str:
        if len(keys) == 1:
            return f"<li>{self._link(keys[0])}</li>"
        links = [f"<span>{self._link(key)}</span>" for key in keys[:WIDEST_FORK]]
        if len(keys) > WIDEST_FORK:
            links.append(f"<small>and {len(keys) - WIDEST_FORK} more</small>")
        how_many = "both" if len(keys) == 2 else f"all {len(keys)}"
        return f'<li><div class="fork"><small>{relation} {how_many}</small> {" ".join(links)}</div></li>'

    def _link(self, key: str) -> str:
        entry = self._entries[key]
        standing = "ended" if entry.status in ("superseded", "deprecated") else "standing"
        title = escape(markdown.one_line(entry.title, 60))
        return f'<a href="#{self._anchor(key)}" class="{standing}">{title}</a>{_extent(entry)}'


def _extent(entry: LoggedDecision) -> str:
    return " <small>in part</small>" if entry.status == "partially superseded" else ""
