"""A council that takes up a discussion starts from its outline, and files its decisions there."""

from __future__ import annotations

import os
import re
from pathlib import Path

from parley import Refusal, cli, files, markdown, places
from parley.agents import crew
from parley.council import outcomes, records, summary, views
from parley.council.sessions import OpenSession
from parley.council.state import Session
from parley.formats import outline
from parley.formats.outline_items import Item

OUTLINE = "outline.md"


def named_in(project: Path, word: str) -> str:
    """The discussion's folder that a word names, from the project's root; empty if it names none."""
    for base in (Path.cwd(), project):
        path = base / word
        folder = path.parent if path.name == OUTLINE else path
        if ".discuss" in folder.parts and os.path.isfile(folder / OUTLINE) and places.contains(project, folder):
            return folder.resolve().relative_to(project.resolve()).as_posix()
    return ""


def read(project: Path, folder: str) -> outline.Outline:
    return outline.read(files.read_text(places.inside(project, f"{folder}/{OUTLINE}")))


def briefing(found: outline.Outline) -> str:
    def listed(items: list[Item]) -> str:
        return views.listed(
            markdown.one_line(f"{each.name} ({each.detail})" if each.detail else each.name, 600) for each in items
        )

    return views.joined(
        views.headed("Open questions", listed(found.open_questions), 3),
        views.headed("Rejected; bring one back only with a new reason", listed(found.having("rejected")), 3),
        views.headed("Confirmed", listed(found.having("confirmed")), 3),
    )


def link(project: Path, session: Session) -> None:
    """Tie each question to the open item whose label it begins with, or whose words it has."""
    try:
        waiting = read(project, session.discussion).open_questions
    except (Refusal, OSError) as error:
        cli.warn(f"the discussion cannot be read, so none of its questions will be settled ({error})")
        return
    for ballot in session.ballots:
        words = markdown.key(ballot.question)
        by_words = [item for item in waiting if markdown.key(item.title) == re.sub(r"^q\d+ ", "", words)]
        by_label = [item for item in waiting if item.label and words.startswith(f"{markdown.key(item.label)} ")]
        if item := next(iter(by_words or by_label), None):
            waiting.remove(item)
            ballot.item = item.label or item.title
            ballot.question = outcomes.QUESTION_LABEL.sub("", ballot.question)


def file_decisions(opened: OpenSession) -> None:
    """Only a confirmed decision settles its question. One that cannot be filed stays in the council's own record."""
    project, session = opened.project, opened.session
    document = records.decisive_text(opened)
    for ballot, outcome in zip(session.ballots, summary.outcomes_of(session, document)):
        if not outcome.decision or ballot.filed:
            continue
        words = [f"--discussion={project / session.discussion}", f"--choice={markdown.inline(outcome.decision)}"]
        words.append(f"--item={ballot.item}" if ballot.item else f"--question={ballot.question}")
        words.append(
            f"--context=Weighed by the council in `{places.relative(project, opened.folder)}`. {views.voices(session)}"
        )
        words += [f"--reason={markdown.inline(outcome.reason)}", f"--by={outcome.confirmed_by or outcome.proposed_by}"]
        words += [f"--rejected={markdown.inline(option)}" for option in outcome.rejected]
        words += [f"--dissent={markdown.one_line(each, 1000)}" for each in outcome.dissent]
        words += [f"--applies-to={glob}" for glob in outcome.applies_to]
        if not outcome.confirmed_by:
            words.append("--status=proposed")
        try:
            title = markdown.one_line(outcomes.wording(ballot), 200)
            ballot.filed = crew.ask(project, "record-decision", *words, "--", title)["path"]
        except Refusal as refusal:
            cli.warn(f"{ballot.question!r} was not settled in {session.discussion} ({refusal})")
    records.restate(opened)
