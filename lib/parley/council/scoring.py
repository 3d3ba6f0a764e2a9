"""Who gets a seat, and with which skills. The conductor's ratings lead; keywords and modifiers refine them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from parley import Refusal, fitting, markdown
from parley.council import codebase, modes, themes
from parley.council.answers import Malformed
from parley.council.state import Score, Seat, Session
from parley.council.themes import Member, Modifiers
from parley.personas import catalogue

SEATED, MAY_JOIN = 7, 4  # Scores.
NEEDED, USEFUL = 4, 2  # Ratings.
MOST_SKILLS = 2  # For one seat.
MOST_NAMED_FILES, NAMED_FILES_ROOM = 20, 60_000  # Files, and characters of them all.
PICKED_SKILLS = re.compile(r"(?i)[\s,;.]*[\[(]?\bskills?\s*[:：]\s*([^\[\]()]*)[\])]?[\s.]*$")
DENIED = re.compile(r"(?i)\b(?:no|without(?: an?| any)?)\s+[\w-]+")


def subject(session: Session, project: Path | None = None) -> str:
    """The words that keywords and triggers are matched against. Given the project, also the files that they name."""
    answers = [each.answers for each in session.interview]
    words = "\n".join([session.idea, *answers, session.brief, *session.guidance])
    if project is None:
        return words
    named = codebase.named_in(project, "\n".join([session.idea, *answers]))[:MOST_NAMED_FILES]
    texts = [codebase.text(project, name) for name in named]
    room = fitting.shares([len(text) for text in texts], NAMED_FILES_ROOM)
    return "\n".join([words, *(text[:size] for text, size in zip(texts, room))])


def rate(
    project: Path, session: Session, roster: dict[str, Member], ratings: dict[str, tuple[int, str]], rules: Modifiers
) -> list[Score]:
    """The scores that follow from the conductor's answer. Every skill that it picks must exist."""
    for name, (_, reason) in ratings.items():
        _picked(project, name, reason)
    return score(subject(session, project), roster, ratings, rules)


def score(text: str, roster: dict[str, Member], ratings: dict[str, tuple[int, str]], rules: Modifiers) -> list[Score]:
    """Every member's score, in the order of their claim to a seat."""
    scores = {}
    for name, member in roster.items():
        keywords = catalogue.mentioned(member.persona.keywords, text)
        scores[name] = Score(name, member.persona.name, keywords, *ratings.get(name, (0, "")))
    for name, points, words in rules.bonuses:
        if name in scores and (hits := catalogue.mentioned(words, text)):
            scores[name].modifiers[f"for {hits[0]}"] = points
    # Judged before any penalty, so that the order of the rules cannot matter.
    contenders = {name: (each.relevance, each.total) for name, each in scores.items() if each.total >= MAY_JOIN}
    penalised = set()
    for pair, points in rules.overlaps:
        if all(name in contenders for name in pair):
            weaker, stronger = sorted(pair, key=contenders.__getitem__)
            if weaker not in penalised and scores[weaker].relevance < NEEDED:
                scores[weaker].modifiers[f"overlaps {scores[stronger].name}"] = points
                penalised.add(weaker)
    return sorted(scores.values(), key=_claim, reverse=True)


def _claim(each: Score) -> tuple[bool, bool, bool, int, int]:
    """A long document holds everybody's keywords, so sums only order members whom the conductor rated alike."""
    return each.relevance == NEEDED, each.relevance >= USEFUL, each.relevance > 0, each.total, each.relevance


def panel(scores: list[Score], seating: str) -> list[str]:
    """All who are needed or score seven, then those with four up to five seats, then the best up to three."""
    wanted = [each for each in scores if each.relevance >= USEFUL]
    needed = [each for each in wanted if each.relevance == NEEDED]
    if len(needed) > modes.MOST_SEATS:
        needed = []  # No council holds them all, so the rating tells nothing about its size.
    sure = min(modes.MOST_SEATS, sum(each.total >= SEATED or each in needed for each in wanted))
    likely = min(modes.USUAL_SEATS, sum(each.total >= MAY_JOIN for each in scores if each.relevance))
    size = max(sure, likely, modes.FEWEST_SEATS) if seating == "scored" else modes.FEWEST_SEATS
    return [each.id for each in scores[:size]]


def members(theme: themes.Theme, roster: dict[str, Member], lists: Iterable[str]) -> list[str]:
    """The ids of the members that a user named, in lists with commas."""
    ids = themes.ids_by_name(roster)
    names = [name.strip() for listed in lists for name in re.split("[,，、]", listed) if name.strip()]
    if unknown := [name for name in names if markdown.key(name) not in ids]:
        raise Refusal(f"{unknown[0]!r} is not on the roster", f"use {', '.join(roster)}", path=theme.path)
    return list(dict.fromkeys(ids[markdown.key(name)] for name in names))


def check_size(mode: str, count: int) -> None:
    is_review = modes.MODES[mode].seats == "sized"
    kind, fewest = ("review", 1) if is_review else ("council", modes.FEWEST_SEATS)
    if not fewest <= count <= modes.MOST_SEATS:
        seats = "1 seat" if count == 1 else f"{count} seats"
        raise Refusal(f"that makes {seats}", f"a {kind} has {fewest} to {modes.MOST_SEATS}")


def seat(project: Path, session: Session, member: Member, rules: Modifiers) -> Seat:
    """A member with the skills that the conductor picked, or else the one or two that suit the idea."""
    persona = member.persona
    reason = next((each.reason for each in session.scores if each.id == persona.id), "")
    always = [catalogue.skill(project, skill).id for name, skill in rules.always if name == persona.id]
    picked = _picked(project, persona.id, reason)
    if picked is None:
        skills = _suited(project, session, persona.id, always)
    else:
        skills = list(dict.fromkeys([*always, *picked]))
    return Seat(persona.id, persona.name, PICKED_SKILLS.sub("", reason) or persona.lens, skills, persona.model)


def offer(project: Path, persona: catalogue.Persona) -> str:
    """A member as the conductor sees it when rating: its lens, and the skills to pick from."""
    names = [skill.id.partition("/")[2] for skill in catalogue.skills(project, persona.id)]
    return f"{persona.id} ({persona.lens}): {', '.join(names)}" if names else f"{persona.id} ({persona.lens})"


def _picked(project: Path, member: str, reason: str) -> list[str] | None:
    """The skills that end a rating, as in `[skills: api-design]`. None if the conductor left the choice open."""
    found = PICKED_SKILLS.search(reason)
    return skills_named(project, member, found[1]) if found else None


def skills_named(project: Path, member: str, listed: str) -> list[str]:
    """The ids of the skills in a list. A name without its department is one of the member's own."""
    names = catalogue.terms(re.sub(r"\band\b|[;+]", ",", listed.rstrip(". ")))
    if names in ([], ["none"]):
        return []
    own = {skill.id.partition("/")[2]: skill.id for skill in catalogue.skills(project, member)}
    picked = []
    for name in ("-".join(each.split()) for each in names):
        try:
            picked.append(own.get(name) or catalogue.skill(project, name).id)
        except Refusal:
            remedy = f"for {member}, pick from {', '.join(own)} or write `none`"
            raise Malformed(f"there is no skill {name[:60]!r}", remedy) from None
    if len(picked) > MOST_SKILLS:
        raise Malformed(f"{member} is given {len(picked)} skills", f"pick {MOST_SKILLS} at most")
    return picked


def _suited(project: Path, session: Session, member: str, always: list[str]) -> list[str]:
    text = DENIED.sub("", subject(session, project))  # "No database" asks for no schema.
    department = catalogue.skills(project, member)
    chosen = [*always, *(skill.id for skill in catalogue.matching(department, text))]
    return list(dict.fromkeys(chosen))[:MOST_SKILLS] or _first_listed(project, member, department)


def _first_listed(project: Path, name: str, department: list[catalogue.Skill]) -> list[str]:
    """With no trigger to go by, the skill that the department's own page names first."""
    page = catalogue.department(project, name)

    def place_on_page(skill: catalogue.Skill) -> int:
        skill_name = skill.path.parent.name
        return page.index(skill_name) if skill_name in page else len(page)

    return [skill.id for skill in sorted(department, key=place_on_page)[:1]]
