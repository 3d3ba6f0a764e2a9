"""Skills, commands and personas as the files that each host wants."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from parley import Refusal, files, markdown, places, yamltext
from parley.hosts.table import Site

# A folder or a single file, with the content of every file in it. Each is installed whole or not at all.
Units = dict[Path, dict[Path, bytes]]

ALIASED = ("consult", "party", "discover", "spec", "epics")  # Also /cpm:NAME, where a host has namespaces.
NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*")
# It never spells the placeholder out, since a host that does fill it in, as Copilot does, would garble the note.
NO_SUBSTITUTION = "A placeholder named ARGUMENTS stands for whatever the user typed after this command's name.\n\n"


class Prompt(NamedTuple):
    name: str
    description: str
    body: str
    head: dict[str, Any]


def _layers(project: Path | None) -> list[Path]:
    """A project's install is shared through git, so it leaves out the user's personal prompts."""
    if project:
        return [layer for layer in places.layers(project) if layer != places.data()]
    return [places.data(), places.CODE]


def _sources(project: Path | None, pattern: str) -> list[Path]:
    found: dict[Path, Path] = {}
    for layer in _layers(project):
        for path in sorted(layer.glob(pattern)):
            within = path.relative_to(layer)
            if not within.parts[1].startswith(("_", ".")) and within.name.lower() != "readme.md":
                found.setdefault(within, _checked(path, project))
    return list(found.values())


def _checked(path: Path, project: Path | None) -> Path:
    return places.inside(project, path) if project and path.is_relative_to(project / ".parley") else path


def _read(path: Path, name: str) -> Prompt:
    if not NAME.fullmatch(name):
        raise Refusal(f"hosts reject the name '{name}'", "use lower-case letters, digits and single hyphens", path=path)
    head, body = yamltext.front_matter(files.read_text(path), path)
    description = markdown.one_line(str(head.get("description") or markdown.title(body) or name), 1024)
    return Prompt(name, description, body.strip("\n") + "\n", head)


def _document(head: dict[str, object], body: str) -> bytes:
    return f"---\n{yamltext.dump({key: value for key, value in head.items() if value})}---\n\n{body}".encode()


def _toml(**values: str) -> bytes:
    # A JSON string is also a TOML string, but for the delete character.
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())
    return "".join(lines).replace("\x7f", "\\u007f").encode()


def _single(path: Path, content: bytes) -> Units:
    return {path: {path: content}}


def _skill(site: Site, source: Path) -> Units:
    """Skills are copied as they are, since hosts read each other's folders and any copy may win."""
    skill, folder = _read(source, source.parent.name), site.root / "skills" / source.parent.name
    if skill.head.get("name") != skill.name or not skill.head.get("description"):
        problem = f"hosts need `name: {skill.name}` and a `description:` in its front matter"
        raise Refusal(problem, "add them", path=source)
    contents = {}
    for path in sorted(source.parent.rglob("*")):
        within = path.relative_to(source.parent)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in within.parts):
            contents[folder / within] = _checked(path, site.project).read_bytes()
    return {folder: {**contents, folder / "SKILL.md": files.read_text(source).encode()}}


def _command(site: Site, command: Prompt) -> Units:
    form, name, body = site.host.commands, command.name, command.body
    hint = command.head.get("argument-hint")
    head: dict[str, object] = {"description": command.description}
    if form == "toml":
        prompt = body.replace("$ARGUMENTS", "{{args}}")
        return _single(site.root / "commands" / f"{name}.toml", _toml(description=command.description, prompt=prompt))
    if form == "claude":
        head.update({"argument-hint": hint, "disable-model-invocation": True})
    elif form != "markdown" and "$ARGUMENTS" in body:
        body = NO_SUBSTITUTION + body
    if form == "skill":
        folder = site.root / "skills" / name
        skill = _document({"name": name, **head, "disable-model-invocation": True}, body)
        user_only = b"policy:\n  allow_implicit_invocation: false\n"  # Codex's way to say the same.
        return {folder: {folder / "SKILL.md": skill, folder / "agents" / "openai.yaml": user_only}}
    folder = site.root / ("workflows" if form == "workflow" else "commands")
    return _single(folder / f"{name}.md", _document(head, body))


def _alias(source: Path) -> Prompt:
    """A user-only command holds the skill's text, so it costs nothing until it is typed."""
    skill = _read(source, source.parent.name)
    layer = {places.CODE: "~/.parley/app", places.data(): "~/.parley"}.get(source.parents[2], ".parley")
    folder = f"{layer}/skills/{skill.name}"
    body = f"{skill.body}\nThis skill's own files are in `{folder}`.\n\nThe user's request: $ARGUMENTS\n"
    return Prompt(f"cpm/{skill.name}", f"The same as /{skill.name}", body, {})


def _agent(site: Site, persona: Prompt) -> Units:
    """Only the keys that the host knows: a stray one rejects the file, or stops OpenCode from starting."""
    form, name, body = site.host.agents, persona.name, persona.body
    folder = site.settings_root / "agents"
    head: dict[str, object] = {"name": name, "description": persona.description}
    if form == "toml":
        return _single(
            folder / f"{name}.toml", _toml(name=name, description=persona.description, developer_instructions=body)
        )
    if form == "claude":
        head["model"] = persona.head.get("model")
    elif form == "opencode":
        head = {"description": persona.description, "mode": "subagent"}
    elif form == "plain":
        body = body.replace("${", "$ {")  # Gemini takes ${NAME} for a template variable and fails.
    return _single(folder / f"{name}.{form if form in ('yml', 'agent.md') else 'md'}", _document(head, body))


def _rendered(site: Site, agents: bool) -> Iterator[Units]:
    for source in _sources(site.project, "commands/*.md"):
        yield _command(site, _read(source, source.stem))
    for source in _sources(site.project, "skills/*/SKILL.md"):
        yield _skill(site, source)
        if source.parent.name in ALIASED and site.host.commands in ("claude", "toml"):
            yield _command(site, _alias(source))
    if agents and site.host.agents:
        for source in _sources(site.project, "agents/*.md"):
            yield _agent(site, _read(source, source.stem))


def units(site: Site, agents: bool) -> Units:
    return {path: contents for rendered in _rendered(site, agents) for path, contents in rendered.items()}
