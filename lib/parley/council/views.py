"""A session's facts as Markdown, the same for the user, the briefs and the records."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from parley import markdown
from parley.council import answers, citations, outcomes, steps, votes
from parley.council.state import CONDUCTOR, Answer, Ballot, Session
from parley.markdown import inline


def joined(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def headed(heading: str, text: str, level: int = 2) -> str:
    """A section; nothing if it would be empty."""
    return f"{'#' * level} {heading}\n\n{markdown.nested(text, level)}" if text.strip() else ""


def listed(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = [markdown.row(*map(str, row)) for row in rows]
    return "\n".join([markdown.row(*header), "|---" * len(header) + "|", *body]) if body else ""


def quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.nested(text, 4).split("\n"))


def title(session: Session) -> str:
    return markdown.one_line(session.idea.strip().partition("\n")[0].lstrip("# "), 120)


def option(ballot: Ballot, letter: str) -> str:
    return f"{letter}. {inline(ballot.options[letter])}"


def _question(session: Session, index: int) -> str:
    ballot = session.ballots[index]
    number = f" {index + 1}" if session.has_several else ""
    settles = f" (settles the discussion's {inline(ballot.item)})" if ballot.item else ""
    return f"**Question{number}:** {inline(ballot.question)}{settles}"


def questions(session: Session) -> str:
    return joined(
        *(
            joined(_question(session, index), listed(option(ballot, letter) for letter in ballot.options))
            for index, ballot in enumerate(session.ballots)
        )
    )


def _side(session: Session, answer: Answer, indexes: Iterable[int]) -> str:
    """What a member voted for on these questions."""
    named = []
    for index in indexes:
        if letter := answer.vote_on(index):
            number = str(index + 1) if session.has_several else ""
            named.append(number + option(session.ballots[index], letter))
    return "; ".join(named)


def asked(session: Session, only_unseen: bool = False) -> str:
    """The user's questions to single members, with the answers."""
    parts = []
    for call, each in zip(steps.calls(session, "ask"), session.asked):
        answer = session.answers.get(call.id)
        if answer and not answer.sealed and not (only_unseen and each.seen):
            opening = f"The user asked **{inline(session.name(each.member))}**: {inline(each.question)}"
            parts += [opening, quoted(answer.text or "No answer came.")]
    return joined(*parts)


def transcript(session: Session) -> str:
    speaker = "Assumed by the conductor; the user was not asked" if session.rules.interview == CONDUCTOR else "Answers"
    rounds = []
    for number, exchange in enumerate(session.interview, 1):
        rounds += [f"## Round {number}", listed(exchange.questions), headed(speaker, exchange.answers, 3)]
    return joined(*rounds)


def plan(session: Session, with_conductor: bool = False) -> str:
    made, least, most = steps.plan(session, with_conductor)
    planned = str(least - made) if least == most else f"{least - made} to {most - made}"
    whose = "the members and the conductor" if with_conductor else "the members"
    so_far = f"{made} made, " if made else ""
    if made == most:
        return f"Model calls by {whose}: {so_far}no more planned."
    to_come = f"{planned} more planned" if made else f"{planned} planned"
    return f"Model calls by {whose}: {so_far}{to_come}. An answer that is asked for again adds one."


def seats(session: Session) -> str:
    totals = {each.id: each.total for each in session.scores}
    rows = [
        (inline(seat.name), totals.get(seat.id, "-"), inline(seat.reason), ", ".join(seat.skills))
        for seat in session.seats
    ]
    seated = {seat.id for seat in session.seats}
    bench = [f"{inline(each.name)} {each.total}" for each in session.scores if each.id not in seated]
    return joined(table(("Seat", "Score", "Why", "Skills"), rows), f"Not seated: {', '.join(bench)}." if bench else "")


def scores(session: Session) -> str:
    rows = []
    for each in session.scores:
        keywords = f"{min(4, len(each.keywords))} {', '.join(each.keywords)}"
        modifiers = ", ".join(f"{points:+} {why}" for why, points in each.modifiers.items())
        rows.append((inline(each.name), inline(keywords), each.relevance, inline(modifiers), each.total))
    return table(("Member", "Keywords", "Relevance", "Modifiers", "Score"), rows)


def voices(session: Session) -> str:
    """Whether the members were independent, and who sat where."""
    calls = [each for each in session.calls if each.member != CONDUCTOR and each.voice]
    played = list(dict.fromkeys(session.name(each.member) for each in calls if each.voice == "played"))
    if not calls:
        return "Whether the members had separate contexts was not recorded."
    if all(each.voice == "played" for each in calls):
        return "One model played every member in turn, so their agreement is not independent evidence."
    if played:
        said = f"One model played {', '.join(played)} in at least one round; the other answers had separate contexts."
    else:
        said = "Each member answered in a separate context."
    hosts = [f"{session.name(each.member)} on {each.host} {each.model}".strip() for each in calls if each.host]
    if hosts:
        said += f" Seats: {inline(', '.join(dict.fromkeys(hosts)))}."
    if any(name.startswith("deliberation/") for name in session.inherited):
        said += " This is not known for the answers from before the session was resumed."
    return said


def caveats(session: Session, *rounds: str) -> str:
    """Who was absent, and whose citations lead nowhere."""
    found = []
    for call, answer in sorted(session.answers.items()):
        if answer.step not in rounds:
            continue
        name = inline(session.name(answer.member))
        if answer.absent:
            reason = session.problems.get(call, [""])[-1]
            found.append(f"{name} was absent from the {answer.step} round: {inline(reason)}")
        elif count := citations.unverified(answer.text):
            noun = "citation" if count == 1 else "citations"
            found.append(f"{name} has {count} unverified {noun} in the {answer.step} round")
    return listed(found)


def count(session: Session) -> str:
    """For each question, the votes before and after, and what changed each changed one."""
    parts = []
    for index, ballot in enumerate(session.ballots):
        before = votes.cast(session, "position", index)
        after = votes.cast(session, "converge", index)
        changes = []
        for answer in session.heard("converge").values():
            vote = answer.vote_on(index)
            first_vote = before.get(answer.member, vote)
            if vote and first_vote != vote:
                name = inline(session.name(answer.member))
                changes.append(f"{name} moved from {first_vote} to {vote}: {votes.changed_by(answer.text)}")
        columns = {"Before": before, "After": after} if after else {"Votes": before}
        if counted := _vote_table(session, ballot, columns):
            parts += [_question(session, index) if session.has_several else "", counted, listed(changes)]
    note = ""
    if votes.all_agree(session, "position") and "challenge" in session.rules.rounds:
        note = "The first votes were unanimous, so there was no challenge round."
        if session.checks:
            tense = "was" if "refute" in session.done else "will be"
            note += f" It {tense} spent on trying to refute the serious findings that only one seat raised."
        if session.settled:
            note += " There is no second vote unless something changes."
    return joined(*parts, note)


def _vote_table(session: Session, ballot: Ballot, columns: dict[str, dict[str, str]]) -> str:
    """A row for each option, and a column for each round that has ballots."""
    columns = {heading: ballots for heading, ballots in columns.items() if ballots}
    if not columns:
        return ""
    rows = []
    for letter in ballot.options:
        row = [option(ballot, letter)]
        for ballots in columns.values():
            names = [inline(session.name(member)) for member, vote in ballots.items() if vote == letter]
            row.append(f"{len(names)} ({', '.join(names)})" if names else "0")
        rows.append(row)
    return table(("Option", *columns), rows)


def best_cases(session: Session) -> str:
    """On a split, each side's most confident position, in the member's words."""
    speaks_on: dict[str, list[int]] = {}
    speakers = {}
    for index in range(len(session.ballots)):
        sides = {each.vote_on(index): each for each in sorted(votes.last_words(session), key=votes.confidence)}
        sides.pop("", None)
        for _, each in sorted(sides.items()) if len(sides) > 1 else []:
            speakers[each.member] = each
            speaks_on.setdefault(each.member, []).append(index)
    cases = []
    for member, each in speakers.items():
        cases += [
            f"**The case for {_side(session, each, speaks_on[member])}** ({inline(session.name(member))})",
            _words(each),
        ]
    return joined(*cases)


def _words(answer: Answer, part: str = "Position") -> str:
    return quoted(votes.part(answer, part))


def dissenters(session: Session, index: int = 0) -> list[Answer]:
    decision = session.ballots[index].decision if session.ballots else ""
    return [each for each in votes.last_words(session) if decision and each.vote_on(index) not in ("", decision)]


def dissent(session: Session) -> str:
    """The words of each member who was outvoted on a question, or voted on one that is still open."""
    parts = []
    for each in votes.last_words(session):
        name = inline(session.name(each.member))
        lost = [index for index, ballot in enumerate(session.ballots) if each.vote_on(index) != ballot.decision]
        if side := _side(session, each, lost):
            parts += [f"**{name}**, for {side}", _words(each)]
        if votes.part(each, "Reservations"):
            parts += [f"**{name}** has reservations:", _words(each, "Reservations")]
    return joined(*parts)


def challenges(session: Session) -> str:
    rows = [
        (
            inline(session.name(call.member)),
            inline(session.name(call.subject)),
            answers.stance(heard.text).title(),
            markdown.one_line(votes.part(heard, "Challenge"), 240),
        )
        for call in steps.calls(session, "challenge")
        if (heard := session.heard("challenge").get(call.id))
    ]
    return table(("From", "To", "Stance", "Opening"), rows)


def verdict(session: Session) -> str:
    is_decided = any(ballot.decision for ballot in session.ballots)
    return "\n".join(outcomes.lines(session)) if is_decided else ""
