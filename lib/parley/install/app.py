"""The self-contained copy of the code in ~/.parley/app, and the two links to it."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from parley import Refusal, files, places
from parley.install.plan import Plan, dated_backup, digest, tilde

PARTS = ("bin", "lib", "hooks", "skills", "agents", "commands")
LIBRARIES = ("yaml", "markdown_it", "mdurl")
MANIFEST, PYTHON_PATH = "manifest.json", "lib/python-path"


def folder() -> Path:
    return places.data() / "app"


def links() -> dict[Path, str]:
    return {places.data() / "bin": "app/bin", Path.home() / ".local/bin/parley": str(places.data() / "bin/parley")}


def _walk(source: Path, name: str) -> Iterator[tuple[str, Path]]:
    for parent, folders, names in os.walk(source):
        folders[:] = [each for each in folders if each != "__pycache__"]
        for each in names:
            if not each.startswith(".") and not each.endswith(".so"):  # Compiled parts fit one Python only.
                yield os.path.normpath(f"{name}/{os.path.relpath(parent, source)}/{each}"), Path(parent, each)


def _files(root: Path) -> dict[str, Path]:
    found = {name: path for part in PARTS for name, path in _walk(root / part, part)}
    found.pop(PYTHON_PATH, None)
    return found


def sources() -> dict[str, Path]:
    """The running code with its libraries. A checkout and the plugin hold them; beside a wheel, pip put them."""
    found = _files(places.CODE)
    for library in LIBRARIES:
        if f"lib/vendor/{library}/__init__.py" not in found:
            spec = importlib.util.find_spec(library)
            if not spec or not spec.origin:
                raise Refusal(f"the library {library} is missing", "run `make install` in Parley's checkout")
            found.update(_walk(Path(spec.origin).parent, f"lib/vendor/{library}"))
    return found


def _contents(found: dict[str, Path]) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in sorted(found.items()) if path.is_file()}


def _digests(contents: dict[str, bytes]) -> dict[str, str]:
    return {name: digest(content) for name, content in contents.items()}


def manifest() -> dict[str, str]:
    """The installed files as they were copied; empty if there is no sound record."""
    with suppress(Refusal):
        if isinstance(found := files.read_json(folder() / MANIFEST), dict):
            return found
    return {}


def damaged() -> list[str]:
    """The installed files that are missing, changed or no longer executable."""
    present = _contents(_files(folder()))
    digests = _digests(present)
    scripts = [name for name, content in present.items() if content.startswith(b"#!")]
    not_executable = {name for name in scripts if not os.access(folder() / name, os.X_OK)}
    return [name for name, recorded in manifest().items() if digests.get(name) != recorded or name in not_executable]


def differs() -> bool:
    """Whether the code that is running is another version than the installed copy."""
    return _digests(_contents(sources())) != manifest()


def _keep_edits(plan: Plan) -> None:
    recorded, kept = manifest(), dated_backup(folder())
    for name, content in _contents(_files(folder())).items():
        if recorded.get(name) != digest(content):
            plan.write(kept / name, content, verb="")
            plan.note(f"Saved your changes to Parley's code in {tilde(kept)}", "your own files belong in ~/.parley")


def _copy(contents: dict[str, bytes]) -> None:
    """Build beside the old copy and swap, so that a running hook never meets half of each."""
    staged, old = folder().with_name(".app-new"), folder().with_name(".app-old")
    for leftover in (staged, old):
        shutil.rmtree(leftover, ignore_errors=True)
    for name, content in contents.items():
        path = staged / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if content.startswith(b"#!"):
            path.chmod(0o755)
    files.write_json(staged / MANIFEST, _digests(contents))
    if folder().exists():
        folder().rename(old)
    staged.rename(folder())
    shutil.rmtree(old, ignore_errors=True)


def _link(path: Path, target: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def is_linked(path: Path) -> bool:
    return path.is_symlink() and os.readlink(path) == links()[path]


def install(plan: Plan) -> None:
    copied = False
    if folder().resolve() != places.CODE:
        contents = _contents(sources())
        copied = _digests(contents) != manifest() or bool(damaged())
        if copied:
            _keep_edits(plan)
            plan.add("copy the code to", folder(), partial(_copy, contents))

    # The interpreter behind a virtual environment outlives it.
    noted, python = folder() / PYTHON_PATH, os.fsencode(os.path.realpath(sys.executable)) + b"\n"
    if copied or not noted.exists() or not os.access(noted.read_bytes().rstrip(b"\n"), os.X_OK):
        plan.write(noted, python, verb="")

    launchers, on_path = links()
    if os.path.lexists(launchers) and not is_linked(launchers):
        raise Refusal("it is in the way of Parley's link to its scripts", "move it away", path=launchers)
    for path, target in links().items():
        if not os.path.lexists(path):
            try:
                plan.add("link", path, partial(_link, path, target))
            except Refusal as refusal:
                if path != on_path:
                    raise
                plan.note(f"`parley` is not linked into ~/.local/bin: {refusal}.")


def uninstall(plan: Plan) -> None:
    for path in filter(is_linked, links()):
        plan.remove(path)
    if folder().is_dir():
        _keep_edits(plan)
        plan.add("remove", folder(), partial(shutil.rmtree, folder()))
        on_path = Path.home() / ".local/bin"
        for emptied in (on_path, on_path.parent, places.data() / "state", places.data()):
            plan.remove_if_empty(emptied)
