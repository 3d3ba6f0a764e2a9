"""The roster of consult and party: a project's docs/agents/roster.yaml, else Parley's own."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from parley import Refusal, files, markdown, places, yamltext

FOLDER = "docs/agents"
SIZE_LIMIT = 128 * 1024
USER = "user"


class Agent(NamedTuple):
    name: str
    display_name: str
    role: str = ""
    icon: str = ""
    personality: str = ""
    style: str = ""


def locate(project: Path) -> Path:
    for path in sorted((project / FOLDER).glob("*")):
        if path.name.lower() in ("roster.yaml", "roster.yml"):
            return places.inside(project, path)
    default = places.CODE / "agents/roster.yaml"
    if not default.exists():
        raise Refusal(f"there is no roster at {FOLDER}/roster.yaml or {default}", "run `make install` again")
    return default


def load(project: Path) -> list[Agent]:
    path = locate(project)
    return parse(files.read_text(path, SIZE_LIMIT), places.shown(path))


def parse(text: str, name: str) -> list[Agent]:
    root = yamltext.load(text, name, nodes=True)
    listing = _mapping(root, name).get("agents") if root else None
    if listing is None or listing.id != "sequence" or not listing.value:
        raise _refusal(name, listing, "expected `agents:` with a list below it", "add at least one agent")
    agents: list[Agent] = []
    taken = {USER}
    for node in listing.value:
        agent = _agent(node, name)
        names = {markdown.key(agent.name), markdown.key(agent.display_name)}
        if names & taken:
            raise _refusal(name, node, f"the name '{min(names & taken)}' is taken", "give this agent another")
        taken |= names
        agents.append(agent)
    return agents


def _refusal(name: str, node: Any, problem: str, remedy: str = "") -> Refusal:
    return Refusal(problem, remedy, path=name, line=node.start_mark.line + 1 if node else 1)


def _mapping(node: Any, name: str) -> dict[str, Any]:
    """A mapping's nodes, under keys without letter case or separators."""
    if node.id != "mapping":
        raise _refusal(name, node, "expected `key: value` lines, with a space after an ASCII colon")
    found: dict[str, Any] = {}
    inherited: dict[str, Any] = {}
    for key, value in node.value:
        plain = markdown.key(key.value).replace(" ", "") if key.id == "scalar" else ""
        if key.value == "<<" and value.end_mark.index <= key.start_mark.index:
            inherited = _mapping(value, name)
        elif plain in found:
            raise _refusal(name, key, f"'{key.value}' is given twice", "start each agent with `- `")
        else:
            found[plain] = value
    return {**inherited, **found}


def _agent(node: Any, name: str) -> Agent:
    values = _mapping(node, name)

    def text(key: str, required: bool = False) -> str:
        value = values.get(key.lower())
        if value is not None and value.id != "scalar":
            raise _refusal(name, value, f"{key} is a list or a mapping", "give text")
        written = "" if value is None or value.tag.endswith(":null") else value.value
        if required and not markdown.key(written):
            raise _refusal(name, node, f"this agent has no {key}", f"add a line `{key}: ...`")
        # An emoji may be escaped as two halves, as JSON does.
        return markdown.one_line(written.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    short, shown = text("name", required=True), text("displayName", required=True)
    if set(shown) & set(",，、"):
        raise _refusal(name, node, f"the displayName '{shown}' has a comma, which separates names", "drop it")
    role, personality = text("role", required=True), text("personality", required=True)
    return Agent(short, shown, role, text("icon"), personality, text("communicationStyle"))
