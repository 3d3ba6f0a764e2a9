"""Everyone who can be asked into a room: the roster, and the council's personas as guests."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path

from parley import Refusal, markdown
from parley.formats import roster
from parley.formats.roster import Agent
from parley.personas import catalogue

GUEST = "Council "  # Tells the council's Architect from the roster's.


class Cast:
    def __init__(self, project: Path) -> None:
        self.project = project
        self.roster = roster.load(project)
        self.names = [agent.display_name for agent in self.roster]

    @cached_property
    def guests(self) -> dict[str, Path]:
        found = catalogue.layered(self.project, "agents", f"{catalogue.PREFIX}*.md")
        found.pop("council-steward.md", None)  # The Steward conducts, and has no view of its own.
        return {markdown.key(name.removesuffix(".md")).title(): path for name, path in found.items()}

    def agent(self, name: str) -> Agent:
        """The agent with this display name. One who has left the roster since keeps a seat."""
        if name in self.names:
            return self.roster[self.names.index(name)]
        if name in self.guests:
            return _guest(name, catalogue.read_persona(self.guests[name]))
        return Agent(name, name, "no longer on the roster")

    def resolve_all(self, text: str, present: Sequence[str] = ()) -> list[str]:
        """Everyone in a list. Roles have spaces, so they need commas; "Margot and Bella" does not."""
        names, wanted = {markdown.key(name) for name in self.names}, []
        for part in filter(str.strip, re.split("[,，、]", text)):
            words = [word for word in part.split() if word not in ("and", "&")]
            several = markdown.key(part) not in names and words and {*map(markdown.key, words)} <= names
            wanted += words if several else [part.strip()]
        return list(dict.fromkeys(self.resolve(words, present) for words in wanted))

    def resolve(self, words: str, present: Sequence[str] = ()) -> str:
        """The display name that a name or role means. Between equal matches, those present win."""
        wanted = markdown.key(words)
        guests = [Agent(name.removeprefix(GUEST), name) for name in self.guests]
        here = [next((guest for guest in guests if guest.display_name == name), self.agent(name)) for name in present]
        shorter = wanted.partition(" ")[2] if wanted.startswith(("the ", "a ", "an ", "our ")) else wanted
        tests: tuple[Callable[[Agent], bool], ...] = (
            lambda agent: markdown.key(agent.display_name) in (wanted, shorter),
            lambda agent: shorter in (markdown.key(agent.name), markdown.key(agent.role)),
            lambda agent: _describes(shorter, agent),
        )
        for test, pool in (*product(tests, (here, self.roster)), *product(tests, (guests,))):
            found = [agent for agent in pool if wanted and test(agent)]
            if len(found) > 1:
                raise Refusal(f"'{words}' could be {_listed(found)}", "ask the user which one")
            if found:
                return found[0].display_name
        raise Refusal(f"nobody is called '{words}'", f"choose from {_listed(self.roster)}, or see `parley room roster`")


def _describes(wanted: str, agent: Agent) -> bool:
    """Whether each word is in the agent's names or role: "designer", "QA", "tester"."""
    known = markdown.key(f"{agent.display_name} {agent.name} {agent.role}")
    if not wanted.isascii():
        return wanted in known
    return all({word, word.removesuffix("er"), word.removesuffix("s")} & set(known.split()) for word in wanted.split())


def _listed(agents: list[Agent]) -> str:
    return ", ".join(agent.display_name + (f" ({agent.role})" if agent.role else "") for agent in agents[:30])


def _guest(name: str, persona: catalogue.Persona) -> Agent:
    """A council persona cut down to what a conversation needs."""

    def part(heading: str) -> str:
        found = markdown.section(persona.body, heading)
        return markdown.plain(found.body) if found else ""

    thinking = part("Cognitive Framework") or markdown.plain(persona.body)
    return Agent(persona.id, name, persona.lens, "🏛️", thinking, part("Communication Style"))
