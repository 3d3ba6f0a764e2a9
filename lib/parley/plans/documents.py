"""The three kinds of document. A kind's template is also the list of what its documents must hold."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, files, markdown, places
from parley.formats import numbered


class Kind(NamedTuple):
    skill: str
    folder: str  # Below docs/.
    word: str  # As in 01-WORD-slug.md.
    stage: str  # What its progress file calls a part of the work.
    scopes: set[str]  # Of the library.
    afterwards: str

    @property
    def template(self) -> str:
        return files.read_text(places.CODE / "skills" / self.skill / "template.md")


KINDS = {
    kind.skill: kind
    for kind in (
        Kind("discover", "plans", "plan", "Phase", {"discover"}, "the spec skill"),
        Kind("spec", "specifications", "spec", "Section", {"spec"}, "the epics skill"),
        Kind("epics", "epics", "epic", "Step", {"stories", "epics"}, "building, which the user starts by typing /ralf"),
    )
}
DISCOVER, SPEC, EPICS = KINDS.values()


def existing(project: Path, kind: Kind) -> list[Path]:
    """The documents of a kind, archived ones too."""
    return [path for path in numbered.existing(project, kind.folder) if _named_as(path, kind)]


def kind_of(path: Path, text: str) -> Kind:
    title = markdown.key(markdown.title(text))
    for kind in KINDS.values():
        if _named_as(path, kind):
            return kind
    for kind, opening in ((DISCOVER, "problem brief"), (SPEC, "spec "), (EPICS, "epic ")):
        if title.startswith(opening):
            return kind
    if path.parent.name in (EPICS.folder, "stories") or "source spec" in markdown.fields(text):
        return EPICS
    raise Refusal(
        "it is no brief, spec or epic", "name it NN-plan-, NN-spec- or NN-epic-SLUG.md", path=places.shown(path)
    )


def locate(project: Path, name: str) -> Path:
    """A path from the command line, given from the current folder or from the project's root."""
    name = name.removeprefix("@")  # As hosts mention files.
    path = Path(os.path.realpath(name if os.path.lexists(name) else project / name))
    if not places.contains(project, path):
        raise Refusal("it is outside the project", f"copy it into {project} first", path=name)
    if not path.exists():
        raise Refusal(
            "it does not exist", "check the path, or look for it with `parley find-decisions WORDS`", path=name
        )
    return path


def _named_as(path: Path, kind: Kind) -> bool:
    return bool(re.match(rf"(?i)(\d+-){{1,2}}{kind.word}-", path.name))
