"""Council personas and their departments' skills, from the project, the user's folder or Parley itself."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places, yamltext

PREFIX = "council-"
SIZE_LIMIT = 128 * 1024
PERSONA_PARTS = (
    "Cognitive Framework",
    "Trained Skills",
    "Communication Style",
    "Decision Heuristics",
    "Known Blind Spots",
    "Deliberation Formats",
)
SKILL_PARTS = ("Purpose", "Inputs", "Process", "Output Format", "Quality Checks")


class Persona(NamedTuple):
    id: str  # "architect"; also the name of its department.
    name: str
    description: str
    model: str  # Empty to inherit.
    keywords: list[str]
    body: str
    path: Path

    @property
    def lens(self) -> str:
        return self.description.rpartition("—")[2].strip()


class Skill(NamedTuple):
    id: str  # "architect/api-design"
    description: str
    triggers: list[str]
    body: str
    path: Path


def layered(project: Path, folder: str, pattern: str) -> dict[str, Path]:
    """The winning file for each name below folder. A project's links out of the project are left out."""
    found: dict[str, Path] = {}
    for layer in places.layers(project):
        trusted = layer in (places.data(), places.CODE)
        for path in sorted((layer / folder).glob(pattern)):
            if trusted or places.contains(project, path):
                found.setdefault(path.relative_to(layer / folder).as_posix().lower(), path)
    return found


def find(project: Path, name: str, prefix: str = PREFIX) -> Persona:
    """A persona by its name or its file's name, in any letter case."""
    known = layered(project, "agents", "*.md")
    wanted = name.strip().lower().removesuffix(".md")
    path = known.get(f"{prefix}{wanted}.md") or known.get(f"{wanted}.md")
    if not path:
        names = ", ".join(sorted(each.removesuffix(".md").removeprefix(prefix) for each in known))
        raise Refusal(f"no persona is named {name!r}", f"add .parley/agents/{prefix}NAME.md or use one of {names}")
    return read_persona(path, prefix)


def read_persona(path: Path, prefix: str = PREFIX) -> Persona:
    head, body = yamltext.front_matter(files.read_text(path, SIZE_LIMIT), path)
    persona_id = markdown.slug(path.stem.lower().removeprefix(prefix), "member")
    domains = markdown.section(body, "Trigger Domains")
    listed = domains.body if domains else ""
    model = markdown.one_line(str(head.get("model") or ""))
    return Persona(
        id=persona_id,
        name=markdown.one_line(str(head.get("name") or persona_id.title())),
        description=markdown.one_line(str(head.get("description") or "")),
        model="" if model.lower() == "inherit" else model,
        keywords=terms(re.findall(r"`([^`\n]+)`", listed) or listed),
        body=body.strip(),
        path=path,
    )


def skills(project: Path, department: str = "*") -> list[Skill]:
    """One department's skills, or all."""
    found = layered(project, "skills/council", f"{department}/*/SKILL.md")
    return [read_skill(path) for _, path in sorted(found.items())]


def department(project: Path, name: str) -> str:
    """The text of a DEPARTMENT.md; empty if there is none."""
    found = layered(project, "skills/council", f"{name}/DEPARTMENT.md")
    return "".join(files.read_text(path, SIZE_LIMIT) for path in found.values())


def skill(project: Path, name: str) -> Skill:
    """A skill as `department/skill`, or by its own name."""
    for known, path in layered(project, "skills/council", "*/*/SKILL.md").items():
        if f"/{known}".endswith(f"/{name.strip().lower()}/skill.md"):
            return read_skill(path)
    raise Refusal(f"no skill is named {name!r}", f"see {places.CODE}/skills/council/README.md for the list")


def read_skill(path: Path) -> Skill:
    head, body = yamltext.front_matter(files.read_text(path, SIZE_LIMIT), path)
    skill_id = f"{path.parents[1].name}/{path.parent.name}".lower()
    description = markdown.one_line(str(head.get("description") or ""))
    return Skill(skill_id, description, terms(head.get("triggers") or []), body.strip(), path)


def terms(value: object) -> list[str]:
    """Keywords from a list, or from text with commas or one a line."""
    parts = map(str, value) if isinstance(value, list) else re.split(r"[,，、\n]", str(value))
    cleaned = (part.strip(" \t`*-").casefold() for part in parts)
    return list(dict.fromkeys(term for term in cleaned if term))


def mentioned(keywords: Iterable[str], text: str) -> list[str]:
    """The keywords that the text holds as whole words, in the singular or the plural."""
    text = text.casefold()
    return [keyword for keyword in keywords if re.search(_pattern(keyword), text)]


def _pattern(keyword: str) -> str:
    stem, ending = keyword, "(?:e?s)?"
    for singular, forms in (("y", "(?:ys?|ies)"), ("is", "[ie]s"), ("ex", "(?:ex|exes|ices)")):
        if keyword.endswith(singular):
            stem, ending = keyword.removesuffix(singular), forms
    words = r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", stem)))
    # Not \b: a keyword may end in punctuation, and Chinese puts no space around it.
    return rf"(?<![a-z0-9]){words}{ending}(?![a-z0-9])" if keyword.isascii() else re.escape(keyword)


def matching(candidates: Iterable[Skill], text: str, most: int = 2) -> list[Skill]:
    """The skills whose triggers the text mentions, best first."""
    scored = [(len(mentioned(each.triggers, text)), each) for each in candidates]
    return [each for hits, each in sorted(scored, key=lambda pair: -pair[0]) if hits][:most]
