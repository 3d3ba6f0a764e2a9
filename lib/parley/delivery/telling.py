"""What to say at the start, at a prompt and after a file: each decision once, and only as its file now stands."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from parley import git
from parley.delivery import freshness, memory, prompts, wording
from parley.delivery.store import Card, Mention, Store
from parley.delivery.wording import Told

MOST_FILES = 200


class Teller:
    """Speaks for one project. `said` holds the marks of what the session has heard, and gains what it hears now."""

    def __init__(self, store: Store, said: dict[str, Any], here: Path | None = None) -> None:
        self.store = store
        self.here = here or store.project
        self.said = said
        self.told: list[Card] = []

    def at_prompt(self, request: str, budget: int = wording.AT_PROMPT) -> str:
        from parley.delivery import relevance

        def find() -> list[Card]:
            by_words = [self.store.card(number) for number in relevance.bearing_on(self.store, request)]
            folders = dict.fromkeys((self.here, self.store.project))
            by_path = self._governing(folder / name for name in prompts.paths(request) for folder in folders)
            return [*by_words[:2], *by_path, *by_words[2:]]

        return self._say(find, lambda cards: wording.for_prompt(cards, budget, self.here, self.store.root))

    def after_files(self, paths: list[Path], budget: int = wording.AT_FILE) -> str:
        return self._say(
            lambda: self._governing(paths),
            lambda cards: wording.for_file(cards, budget, self.here, self.store.root),
        )

    def at_start(self) -> str:
        if not self.store.size and not self.store.fact("proposal_count"):
            return ""
        paths = _work_in_progress(self.store.root) if self.store.size else []

        def word(cards: list[Card]) -> Told:
            today = time.strftime("%Y-%m-%d")
            due = self._unchanged(
                each for each in map(Mention._make, self.store.fact("revisits")) if each.date <= today
            )
            proposals = self._unchanged(map(Mention._make, self.store.fact("proposals")[:3]))
            start = wording.Start(self.store.size, cards, proposals, self.store.fact("proposal_count"), due)
            return wording.for_start(start, self.here, self.store.root)

        return self._say(lambda: self._governing(paths), word)

    def _unchanged(self, mentions: Iterable[Mention]) -> list[Mention]:
        return [each for each in mentions if self.store.is_unchanged(each.path, each.stamp)]

    def _governing(self, paths: Iterable[Path]) -> list[Card]:
        top = os.path.join(self.store.root, "")
        cards: dict[int, Card] = {}
        for path in paths:
            # A link is governed under its own name, and under its target's.
            names = () if "\0" in str(path) else (os.path.abspath(path), os.path.realpath(path))
            for name in dict.fromkeys(names):
                if name.startswith(top):
                    cards.update(self.store.governing(name.removeprefix(top).encode(errors="replace").decode()))
        return list(cards.values())

    def _unsaid(self, cards: list[Card]) -> list[Card]:
        by_mark = {memory.mark(card): card for card in cards}
        return [card for mark, card in by_mark.items() if mark not in self.said]

    def _is_true(self, told: Told) -> bool:
        return all(self.store.is_unchanged(card.decision.path, card.stamp) for card in told.cards)

    def _say(self, find: Callable[[], list[Card]], word: Callable[[list[Card]], Told]) -> str:
        told = word(self._unsaid(find()))
        if not self._is_true(told):
            self.store.close()
            store = freshness.refreshed(self.store.project)
            if not store:
                return ""
            self.store = store
            told = word(self._unsaid(find()))
            if not self._is_true(told):
                return ""
        self.told += told.cards
        self.said.update({memory.mark(card): True for card in told.cards})
        return told.text


def _work_in_progress(root: Path) -> list[Path]:
    """The uncommitted files, then those that this branch has changed. Untracked ones may be many, so they come last."""
    status = git.ask(
        root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"
    )
    if status is None:
        return []
    entries = list(filter(None, status.split("\0")))
    names = [entry[3:] for entry in entries if not entry.startswith("??")]
    trunks = ("refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master")
    present = (git.ask(root, "for-each-ref", "--format=%(refname)", *trunks) or "").split()
    for trunk in [each for each in trunks if each in present][:1]:
        changed = git.ask(root, "diff", "--name-only", "-z", "--no-renames", f"{trunk}...HEAD", "--") or ""
        names += filter(None, changed.split("\0"))
    names += [entry[3:] for entry in entries if entry.startswith("??")]
    return [root / name for name in list(dict.fromkeys(names))[:MOST_FILES]]
