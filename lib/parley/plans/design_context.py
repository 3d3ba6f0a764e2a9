"""What the design says about a story: its constraints, non-functional requirements, findings and decisions."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from parley import Refusal, files, fitting, markdown, places, scripts
from parley.plans import source_text
from parley.plans.build_plans import Plan, Story

BESIDE_A_PRD = ("design.md", "design-sketch.md", "meeting-notes.md", "interview-summary.md")
SOURCE_FIELDS = ("source spec", "source", "spec", "design", "brief")
BINDING = re.compile(r"\bconstraints?\b|non ?functional|^nfrs?$|^(?:the )?users notes$|约束|非功能")
FINDINGS = re.compile(r"^(?!refuted).*\b(?:findings|blockers|risks?)\b")
FINDING_ID = re.compile(r"\bF\d+\b")
SERIOUS = re.compile(r"(?i)\b(?:critical|blocker|blocking)\b")
MOST_DOCUMENTS = 6
ROOM = 6000  # Characters for what binds, and as many for findings.


def _documents(project: Path, plan: Plan) -> dict[Path, str]:
    """The plan and what lies behind it: a council's design, or an epic's spec and that spec's brief."""
    found = {plan.path: plan.background}
    waiting = [plan.path.with_name(name) for name in BESIDE_A_PRD] if plan.path.stem.lower() == "prd" else []
    waiting += _sources(project, plan.path, plan.background)
    while waiting and len(found) < MOST_DOCUMENTS:
        path = Path(os.path.normpath(waiting.pop(0)))
        if path not in found and places.contains(project, path) and os.path.exists(path):
            if path.is_dir():
                waiting += [path / name for name in BESIDE_A_PRD]
                continue
            try:
                found[path] = files.read_text(path)
            except Refusal as refusal:
                found[path] = f"## Constraints that could not be read\n\n{refusal}"
            waiting += _sources(project, path, found[path])
    return found


def _sources(project: Path, path: Path, text: str) -> Iterator[Path]:
    fields = markdown.fields(text)
    for value in filter(None, map(fields.get, SOURCE_FIELDS)):
        name = next(iter(markdown.links(value)), markdown.plain(value)).replace("\\", "/")
        if markdown.key(name):
            yield from (project / name, path.parent / name, project / name.replace("docs/", "docs/archive/", 1))


def _outermost(text: str, titles: re.Pattern[str]) -> Iterator[markdown.Section]:
    end = 0
    for part in markdown.sections(text):
        if part.level > 1 and part.start >= end and titles.search(markdown.key(part.title)) and part.body.strip():
            end = part.end
            yield part


def _binding(texts: Iterable[str]) -> list[str]:
    parts: dict[str, str] = {}
    for text in texts:
        for part in _outermost(text, BINDING):
            parts.setdefault(part.body.strip(), part.title)
        field = markdown.fields(text).get("constraints", "")
        if field and not any(field in body for body in parts):
            parts[field] = "Constraints"
    rooms = fitting.shares(list(map(len, parts)), ROOM)
    return [
        f"### {title}\n\n{markdown.nested(fitting.ends(body, room), 3)}"
        for (body, title), room in zip(parts.items(), rooms)
    ]


def _all_findings(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        for part in _outermost(text, FINDINGS):
            inner = [each for each in markdown.sections(part.body) if each.level == part.level + 1]
            rows = ["; ".join(row.values()) for table in markdown.tables(part.body) for row in table]
            prefix = "Blocker: " if SERIOUS.search(part.title) or "blockers" in part.title.lower() else ""
            if inner:
                yield from (f"{prefix}{each.title}\n{each.body.strip()}" for each in inner)
            else:
                yield from (prefix + item for item in [*markdown.bullets(part.body), *rows] or [part.body.strip()])


def _findings(texts: Iterable[str], plan: Plan, story: Story) -> list[str]:
    """Those that the story names, blockers that no story names, and those that share its words."""
    named = set(FINDING_ID.findall(story.text))
    named_anywhere = {name for each in plan.stories for name in FINDING_ID.findall(each.text)}
    about = source_text.words(" ".join([story.title, *(criterion.text for criterion in story.criteria)]))
    ranked = []
    for finding in dict.fromkeys(_all_findings(texts)):
        ids = set(re.findall(r"(?m)^(?:#+ )?(F\d+)\b", finding))
        if ids & named:
            ranked.append((0, finding))
        elif SERIOUS.search(finding.partition("\n")[0]) and not ids & named_anywhere:
            ranked.append((1, finding))
        elif len(about & source_text.words(finding)) >= 2:
            ranked.append((2, finding))
    chosen = [finding for rank, finding in sorted(ranked, key=lambda each: each[0]) if rank < 2]
    chosen += [finding for rank, finding in ranked if rank == 2][:5]
    rooms = fitting.shares(list(map(len, chosen)), ROOM)
    return [markdown.nested(fitting.ends(finding, room), 3) for finding, room in zip(chosen, rooms)]


def for_story(project: Path, plan: Plan, story: Story, changed: Iterable[str] = (), absolute: bool = False) -> str:
    """Markdown under level-3 headings. An agent in a worktree needs absolute paths: the design may be uncommitted."""
    documents = _documents(project, plan)
    paths = [str(path) if absolute else places.shown(path) for path in documents]
    parts = [f"The plan is {paths[0]}." + (f" The design is in {', '.join(paths[1:])}." if paths[1:] else "")]
    parts += _binding(documents.values())
    if findings := _findings(documents.values(), plan, story):
        parts += ["### Findings that bear on this story", *findings]
    mentioned = re.findall(r"[\w.-]+(?:/[\w.-]*)+|\b[\w-]+\.[a-z]{1,4}\b", story.text)
    governed = [path for path in (*changed, *mentioned) if places.contains(project, project / path)]
    if decisions := scripts.governing(project, governed, f"{story.title}\n{story.text}"):
        parts += ["### Decisions in force", markdown.nested(decisions, 3)]
    return "\n\n".join(parts)
