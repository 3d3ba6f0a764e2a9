"""Other checkouts whose decisions join the log, read-only and labelled, such as an organisation's ADRs."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from parley import Refusal, places, settings
from parley.decisions.entries import LoggedDecision, Reading

if TYPE_CHECKING:
    from parley.decisions.sources import RecordFiles

SETTING = "decisions.checkouts"


def _is_the_users(file: Path) -> bool:
    return file == places.data() / "config.yaml"


def named_in(file: Path, root: Path) -> list[tuple[str, object]]:
    """Each label and path in a settings file. The setting is a path, a list of paths, or labels with their paths."""
    value = settings.read(file if _is_the_users(file) else places.inside(root, file)).get(SETTING) or []
    if isinstance(value, dict):
        return [(str(label), path) for label, path in value.items()]
    return [("", path) for path in (value if isinstance(value, list) else [value])]


def locate(file: Path, root: Path, written: object) -> Path:
    """The folder that a setting means. A cloned project must not be able to put other folders before the model."""
    if not isinstance(written, str) or not written.strip() or "\0" in written:
        raise Refusal(f"{written!r} is not a path", "give a folder, or a list of folders")
    path = Path(os.path.expanduser(written.strip()))
    if not _is_the_users(file) and not places.contains(root, root / path):
        raise Refusal(f"{written} is outside the project", "name it in ~/.parley/config.yaml instead")
    if _is_the_users(file) and not path.is_absolute():
        raise Refusal(f"{written} depends on the current folder", "start it with / or ~/")
    return Path(os.path.realpath(root / path))


def read(project: Path, located: RecordFiles, parser: Callable[[Path, RecordFiles], Reading]) -> Reading:
    """A record as its own repository would read it, with paths that lead to it from this one."""
    assert located.checkout
    folder, label = located.checkout

    def there(path: str) -> str:
        return path.removeprefix(f"{folder}/")

    def here(path: str) -> str:
        return os.path.join(folder, path) if path else ""

    def labelled(entry: LoggedDecision) -> LoggedDecision:
        return entry._replace(
            key=here(entry.key),
            path=here(entry.path),
            exported_from=here(entry.exported_from),
            checkout=label,
            named_paths=(),  # They name that repository's files. A declared scope holds here too.
        )

    own = located._replace(path=there(located.path), files=list(map(there, located.files)), checkout=None)
    try:
        reading = parser(project / folder, own)
    except Refusal as refusal:
        path = here(refusal.path or own.path)
        raise Refusal(refusal.problem, refusal.remedy, path=path, line=refusal.line) from None
    return reading._replace(
        path=located.path,
        entries=list(map(labelled, reading.entries)),
        undocumented=(),
        unreadable=[problem._replace(path=here(problem.path)) for problem in reading.unreadable],
    )
