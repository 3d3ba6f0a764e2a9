"""Who gets a seat: keywords (0-4) and modifiers by code, relevance (0-4) by the model."""

from __future__ import annotations

from pathlib import Path

from parley.council import modes
from parley.council.state import Score, Seat, Session
from parley.council.themes import Member, Modifiers
from parley.personas import catalogue

SEATED, MAY_JOIN = 7, 4  # Scores.
MOST_SKILLS = 2  # For one seat.


def subject(session: Session) -> str:
    """The words that keywords and triggers are matched against."""
    return "\n".join([session.idea, *(each.answers for each in session.interview), session.brief, *session.guidance])


def score(text: str, roster: dict[str, Member], ratings: dict[str, tuple[int, str]], rules: Modifiers) -> list[Score]:
    """Every member's score, best first. Ties go to the more relevant, then to the roster's order."""
    scores = {
        name: Score(name, member.persona.name, catalogue.mentioned(member.persona.keywords, text), *ratings[name])
        for name, member in roster.items()
    }
    for name, points, words in rules.bonuses:
        if name in scores and (hits := catalogue.mentioned(words, text)):
            scores[name].modifiers[f"for {hits[0]}"] = points
    # Judged before any penalty, so that the order of the rules cannot matter.
    contenders = {name: (each.relevance, each.total) for name, each in scores.items() if each.total >= MAY_JOIN}
    penalised = set()
    for pair, points in rules.overlaps:
        if all(name in contenders for name in pair):
            weaker, stronger = sorted(pair, key=contenders.__getitem__)
            if weaker not in penalised:
                scores[weaker].modifiers[f"overlaps {scores[stronger].name}"] = points
                penalised.add(weaker)
    return sorted(scores.values(), key=lambda each: (-each.total, -each.relevance))


def panel(scores: list[Score], seating: str) -> list[str]:
    """All who score seven, then those with four up to five seats, then the best of the rest up to three."""
    sure = min(modes.MOST_SEATS, sum(each.total >= SEATED for each in scores))
    likely = min(modes.USUAL_SEATS, sum(each.total >= MAY_JOIN for each in scores))
    size = max(sure, likely, modes.FEWEST_SEATS) if seating == "scored" else modes.FEWEST_SEATS
    return [each.id for each in scores[:size]]


def seat(project: Path, session: Session, member: Member, rules: Modifiers) -> Seat:
    """A member with the one or two skills that suit the idea."""
    persona, text = member.persona, subject(session)
    department = catalogue.skills(project, persona.id)
    always = [catalogue.skill(project, skill) for name, skill in rules.always if name == persona.id]
    chosen = [*always, *catalogue.matching(department, text)] or _first_listed(project, persona.id, department)
    rated = next((each for each in session.scores if each.id == persona.id), None)
    reason = (rated.reason if rated else "") or persona.lens
    skills = list(dict.fromkeys(skill.id for skill in chosen))[:MOST_SKILLS]
    return Seat(persona.id, persona.name, reason, skills, persona.model)


def _first_listed(project: Path, name: str, department: list[catalogue.Skill]) -> list[catalogue.Skill]:
    """With no trigger to go by, the skill that the department's own page names first."""
    page = catalogue.department(project, name)

    def place_on_page(skill: catalogue.Skill) -> int:
        skill_name = skill.path.parent.name
        return page.index(skill_name) if skill_name in page else len(page)

    return sorted(department, key=place_on_page)[:1]
