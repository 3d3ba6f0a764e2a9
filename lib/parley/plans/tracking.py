"""The progress file of a pipeline skill. The documents hold the work, so the file mostly points at them."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from parley import files, markdown, places
from parley.formats import epic, progress
from parley.plans import checks
from parley.plans.documents import EPICS, KINDS, Kind


class Work(NamedTuple):
    kind: Kind
    source: str
    targets: list[Path]
    notes: str = ""


def load(project: Path, session: str) -> Work | None:
    saved = progress.read_own(project, session, KINDS)
    if saved is None:
        return None
    kind = KINDS[saved.skill]
    named = (markdown.plain(name) for name in saved.field("Output target").split(","))
    targets = [places.inside(project, name) for name in named if name]
    return Work(kind, saved.field("Input source"), [path for path in targets if path.is_file()], _notes(saved, kind))


def _notes(saved: progress.Progress, kind: Kind) -> str:
    """All that `save` would not write again by itself."""
    skipped = {"next action"}
    # An earlier tool kept the work itself under the completed stages, so there they count as notes.
    if "track-document" in saved.section("Next Action"):
        skipped.add(_completed(kind).lower())
    notes = []
    for part in markdown.sections(saved.body):
        if part.level != 2 or markdown.key(part.title) in skipped:
            continue
        notes.append(part.body if part.title == "Notes" else f"### {part.title}\n\n{markdown.nested(part.body, 3)}")
    return "\n\n".join(notes)


def stages(project: Path, work: Work) -> dict[str, bool]:
    """Each part of the work, and whether it is written: the sections of a document, or whole epics."""
    if work.kind is not EPICS:
        return checks.filled_sections(work.kind, files.read_text(work.targets[-1]) if work.targets else "")
    texts = {places.relative(project, path): files.read_text(path) for path in work.targets}
    return {name: checks.PLACEHOLDER not in text and bool(epic.parse(text).stories) for name, text in texts.items()}


def save(project: Path, session: str, work: Work) -> str:
    """Write the progress file. Returns the first stage that is not written, if any."""
    written = stages(project, work)
    current = next((name for name, done in written.items() if not done), "")
    fields = {
        "Skill": f"cpm:{work.kind.skill}",
        work.kind.stage: current or "Review",
        "Output target": ", ".join(places.relative(project, path) for path in work.targets),
        "Input source": work.source,
    }
    option = f" --session {places.session_name(session)}" if session else ""
    action = (
        f"Read the output target, run `{places.COMMAND} track-document{option}`, and go on with the "
        f"{work.kind.skill} skill from where it says. Do not ask again what is written."
    )
    completed = "\n".join(f"- {name}" for name, done in written.items() if done) or "None yet."
    parts = {_completed(work.kind): completed, "Notes": work.notes, "Next Action": action}
    body = "\n\n".join(f"## {title}\n\n{text}" for title, text in parts.items() if text)
    progress.write(project, session, progress.Progress(fields, body))
    return current


def _completed(kind: Kind) -> str:
    return f"Completed {kind.stage}s"
