"""A theme: a command file that gives the engine its 14 variables."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places
from parley.personas import catalogue

ENGINE = "_council-engine.md"
PHASE_COUNT = 6
VARIABLES = (
    "THEME_ID",
    "THEME_NAME",
    "ROSTER_TABLE",
    "INTAKE_PROMPT",
    "AGENT_FILE_PREFIX",
    "MODIFIER_RULES",
    "CHALLENGE_RULES",
    "CONDUCTOR_PERSONA",
    "SESSION_DIR_ROOT",
    "TEAM_PREFIX",
    "GLOBAL_REGISTRY_PATH",
    "INDEX_PATH",
    "PHASE_LABELS",
    "EXTRA_MECHANICS",
)
OPTIONAL = ("FINDINGS_LABEL",)
# A theme may come with a cloned repository, so it can only name places that belong to the council.
PLACES = {
    "SESSION_DIR_ROOT": (r"\.council/(?:[\w-]+/)?sessions/?", ".council/NAME/sessions/"),
    "INDEX_PATH": (r"\.council/(?:[\w-]+/)?[\w-]*index\.json", ".council/NAME/index.json"),
    "GLOBAL_REGISTRY_PATH": (r"~/\.parley/state/council/[\w-]+\.json", "~/.parley/state/council/NAME.json"),
}
DEFINITION = re.compile(r"\s*(?:[-*+|]\s*)?[`*]*\$([A-Za-z_]+)[`*]*\s*[:：=|](?:\*\*)?(.*)")
BONUS = re.compile(r"(.+?)\s*([-+−]\d)\s*[:：](.+)")
OVERLAP = re.compile(r"(?i)overlap\s*([-−]\d)\s*[:：](.+)")
ALWAYS = re.compile(r"(?i)(.+?) always loads (\S+)")


class Member(NamedTuple):
    persona: catalogue.Persona
    subagent: str


class Modifiers(NamedTuple):
    bonuses: list[tuple[str, int, list[str]]]  # The member, the points, and the words that earn them.
    overlaps: list[tuple[list[str], int]]
    always: list[tuple[str, str]]  # The member and a skill.


class Theme(NamedTuple):
    path: Path
    values: dict[str, str]

    @property
    def id(self) -> str:
        return self.values["THEME_ID"]

    @property
    def name(self) -> str:
        return markdown.one_line(self.values["THEME_NAME"])

    @property
    def findings_label(self) -> str:
        return markdown.one_line(self.values.get("FINDINGS_LABEL", "Findings"))

    def prose(self, variable: str) -> str:
        return "" if markdown.key(self.values[variable]) == "none" else self.values[variable]

    def label(self, phase: str, number: int) -> str:
        labels = self.values["PHASE_LABELS"]
        if named := markdown.fields(labels).get(phase):
            return named
        in_order = markdown.bullets(labels) or re.split(r"[,，]", labels)
        return in_order[number].strip() if len(in_order) == PHASE_COUNT else phase.title()

    def persona(self, project: Path, name: str) -> catalogue.Persona:
        return catalogue.find(project, Path(markdown.plain(name)).name, self.values["AGENT_FILE_PREFIX"])

    def rows(self) -> list[dict[str, str]]:
        return [row for table in markdown.tables(self.values["ROSTER_TABLE"]) for row in table]

    def roster(self, project: Path) -> dict[str, Member]:
        """The table's members, then those that the user added as files under the theme's own prefix."""
        found = {}
        for row in self.rows():
            persona = self.persona(project, row.get("file") or next(iter(row.values())))
            found[persona.id] = Member(persona, markdown.plain(row.get("subagent") or row.get("subagent type", "")))
        conductor = self.persona(project, self.values["CONDUCTOR_PERSONA"]).id
        prefix = self.values["AGENT_FILE_PREFIX"]
        added = catalogue.layered(project, "agents", f"{prefix}*.md") if prefix == f"{self.id}-" else {}
        for path in added.values():
            if not path.is_relative_to(places.CODE / "agents"):
                persona = catalogue.read_persona(path, prefix)
                found.setdefault(persona.id, Member(persona, ""))
        found.pop(conductor, None)
        if len(found) < 3:
            raise Refusal(f"$ROSTER_TABLE has {len(found)} members", "list at least three", path=self.path)
        return found

    def modifiers(self) -> Modifiers:
        found = Modifiers([], [], [])
        for rule in map(markdown.plain, markdown.bullets(self.values["MODIFIER_RULES"])):
            if overlap := OVERLAP.fullmatch(rule):
                found.overlaps.extend((pair, int(overlap[1].replace("−", "-"))) for pair in pairs(overlap[2]))
            elif bonus := BONUS.fullmatch(rule):
                points = int(bonus[2].replace("−", "-"))
                found.bonuses.append((markdown.slug(bonus[1]), points, catalogue.terms(bonus[3])))
            elif always := ALWAYS.fullmatch(rule):
                found.always.append((markdown.slug(always[1]), always[2].lower().rstrip(".")))
            else:
                forms = "`Name +2: word, word`, `Overlap -2: Name/Name` or `Name always loads SKILL`"
                raise Refusal(f"the modifier rule {rule!r} is not understood", f"write {forms}", path=self.path)
        return found


def ids_by_name(roster: dict[str, Member]) -> dict[str, str]:
    """Each member's id, under the markdown.key of both its id and its name."""
    ids = {}
    for member_id, member in roster.items():
        ids[markdown.key(member_id)] = member_id
        ids[markdown.key(member.persona.name)] = member_id
    return ids


def pairs(text: str) -> list[list[str]]:
    """Each `Name/Name` in the text."""
    return [[a.lower(), b.lower()] for a, b in re.findall(r"(?<![\w-])([\w-]+) ?/ ?([\w-]+)", text)]


def variables(text: str) -> dict[str, str]:
    """The definitions, as `- $NAME: value` lines, table rows, or sections headed `$NAME`."""
    found = {}
    for _, line in markdown.prose(text):
        if definition := DEFINITION.match(line):
            found[definition[1].upper()] = definition[2].strip(" \t|").strip('`"“”')
    for section in markdown.sections(text):
        if (name := markdown.plain(section.title)).startswith("$"):
            body = section.body.strip()
            found[name[1:].upper().rstrip(":：")] = body if "\n" in body else body.strip('`"“”')
    return {name: value for name, value in found.items() if name in (*VARIABLES, *OPTIONAL) and value}


def problems(values: dict[str, str]) -> list[str]:
    found = [
        f"${name} is missing; define it, as `none` if it is not needed" for name in VARIABLES if name not in values
    ]
    for name, (pattern, example) in PLACES.items():
        if name in values and not re.fullmatch(pattern, values[name]):
            found.append(f"${name} is {values[name]!r}; use a path like {example}")
    for name in ("THEME_ID", "AGENT_FILE_PREFIX", "TEAM_PREFIX"):
        if not re.fullmatch(r"[\w-]*", values.get(name, "")):
            found.append(f"${name} is {values[name]!r}; use only letters, digits and hyphens")
    return found


def load(project: Path, theme_id: str) -> Theme:
    path = catalogue.layered(project, "commands", "*.md").get(f"{theme_id.lower()}.md")
    if not path:
        raise Refusal(f"no theme is named {theme_id!r}", "add .parley/commands/NAME.md as docs/extending.md describes")
    values = variables(files.read_text(path, catalogue.SIZE_LIMIT))
    if values.get("THEME_ID", theme_id).lower() != theme_id.lower():
        raise Refusal(f"$THEME_ID is {values['THEME_ID']!r}", f"make it {path.stem!r}, like the file's name", path=path)
    if found := problems(values):
        raise Refusal(f"{found[0]} (`parley check-extensions` names every problem)", path=path)
    return Theme(path, values)
