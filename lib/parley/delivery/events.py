"""Delivery's answer to each hook."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path

from parley import Refusal, places
from parley.delivery import freshness, memory, prompts, wording
from parley.delivery.store import Store
from parley.delivery.telling import Teller
from parley.hosts.dialects import REPLIES
from parley.hosts.hook import Call
from parley.hosts.hooklog import log

DUE = "PARLEY_DELIVERY"  # Set by hooks/delivery.sh: "files", "rules" or both.
LEAST_ROOM = 300  # Bytes. With less, a second project has no room for a decision.


def answer(call: Call) -> str:
    """A fault here must not cost the other things that the same hook has to say."""
    try:
        return "\n\n".join(filter(None, (part(call) for part in _parts(call))))
    except (Refusal, OSError, sqlite3.Error) as error:
        log("ERROR", f"deliver_decisions: {error}")
        return ""


def _parts(call: Call) -> list[Callable[[Call], str]]:
    if call.event == "session-start":
        return [_at_start]
    if call.event == "prompt":
        return [_at_prompt]
    due = os.environ.get(DUE, "").split()
    return [part for name, part in (("files", _after_tool), ("rules", _broken_rules)) if name in due]


def _can_speak(call: Call) -> bool:
    """Words that would reach the model a turn late are better left for the next chance."""
    return call.event in REPLIES.get(call.host, {})


def _here(call: Call, store: Store) -> Path:
    """The folder that the model works in. In a monorepo it is often below the project's."""
    folder = call.payload.get("cwd")
    return Path(os.path.realpath(folder)) if isinstance(folder, str) and os.path.isdir(folder) else store.project


def _tell(call: Call, store: Store, what: Callable[[Teller], str]) -> str:
    """A subagent has a context of its own, so what it hears is news to the session still."""
    with memory.kept(call.session, f"said-{memory.checksum(call.agent)}" if call.agent else "said") as said:
        teller = Teller(store, said, _here(call, store))
        try:
            return what(teller)
        finally:
            teller.store.close()


def _start_turn(call: Call, store: Store) -> None:
    if store.fact("with_rules"):
        from parley.delivery import turns

        turns.start(call.session, store.root)
    else:
        memory.forget(call.session, memory.turn(store.root))


def _at_start(call: Call) -> str:
    source = call.payload.get("source")
    if source != "resume":
        memory.forget(call.session)
    text = ""
    for project in call.projects:
        store = freshness.current(project, [], look_again=True)
        if not store:
            text = text or (wording.STILL_INDEXING if freshness.has_unread_records(project) else "")
            continue
        if source != "compact":  # That may come in the middle of a turn.
            _start_turn(call, store)
        text = text or _tell(call, store, Teller.at_start)
    return text


def _at_prompt(call: Call) -> str:
    if prompts.is_parleys_own(call.prompt):
        return ""
    request = prompts.request(call.prompt) if _can_speak(call) else ""
    suggestion = wording.SUGGEST_RECORDING if prompts.states_a_decision(request) else ""
    texts: list[str] = []
    for project in call.projects:
        store = freshness.current(project, [])
        if not store:
            continue
        if not store.fact("enabled"):
            suggestion = ""
        _start_turn(call, store)
        room = wording.AT_PROMPT - sum(wording.size(text) + 1 for text in (*texts, suggestion) if text)
        if store.size and room >= LEAST_ROOM:
            texts.append(_tell(call, store, lambda teller: teller.at_prompt(request, room)))  # noqa: B023
    return "\n".join(filter(None, (*texts, suggestion)))


def _in_this_checkout(call: Call, root: Path, paths: list[Path]) -> list[Path]:
    """The counterparts of files in a linked worktree. One that the session has moved to speaks for itself."""
    links = (root / ".git/worktrees").glob("*/gitdir")
    tops = {(link.parent / os.fsdecode(link.read_bytes()).rstrip("\n")).resolve().parent for link in links}
    if not tops:
        return []
    others = tops.difference(map(places.repository, call.projects))
    real = [Path(os.path.realpath(path)) for path in paths]
    return [root / path.relative_to(top) for top in others for path in real if path.is_relative_to(top)]


def _after_tool(call: Call) -> str:
    paths: list[Path] = call.paths if _can_speak(call) else []
    for project in call.projects:
        store = freshness.current(project, call.paths)
        if not store:
            continue
        own = _in_this_checkout(call, store.root, paths)
        if text := _tell(call, store, partial(Teller.after_files, paths=[*paths, *own])):
            return text
    return ""


def _broken_rules(call: Call) -> str:
    if call.aborted or call.continued:
        return ""  # The host would not be told, so the rule must not count as said.
    texts = []
    for project in call.projects:
        store = freshness.current(project, [])
        if store and store.fact("with_rules"):
            from parley.delivery import turns

            texts.append(turns.report(call.session, store, _here(call, store)))
    return "\n\n".join(filter(None, texts))
