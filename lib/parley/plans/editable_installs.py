"""An editable install points at the user's files from any folder, so Python is told where they are now."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from parley.agents import worktrees

SITE_CUSTOMIZE = """import os, sys
own = (os.path.realpath(sys.base_prefix), {startup!r}, {target!r} + os.sep)
def moved(path):
    real = os.path.realpath(path)
    for original in {originals!r}:
        inner = os.path.relpath(real, original)
        if not (real + os.sep).startswith(own) and not inner.startswith(os.pardir) and "site-packages" not in inner:
            is_there = any(os.path.exists(os.path.join({work!r}, inner + end)) for end in ("", ".py"))
            return os.path.normpath(os.path.join({target!r}, inner)) if is_there else path
    return path
sys.path[:] = map(moved, sys.path)
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__") and hasattr(module, "MAPPING"):
        module.MAPPING.update({{package: moved(path) for package, path in module.MAPPING.items()}})
"""


def python_path(env: Mapping[str, str], startup: Path, work: Path, target: Path) -> str:
    """A PYTHONPATH that leads into `target`. That is `work` or a copy of it; what `work` lacks stays where it is."""
    originals = [str(work), str(worktrees.main_checkout(work))]
    code = SITE_CUSTOMIZE.format(originals=originals, target=str(target), startup=str(startup), work=str(work))
    startup.mkdir(exist_ok=True)
    (startup / "sitecustomize.py").write_text(code, encoding="utf-8")
    return os.pathsep.join(filter(None, [str(startup), env.get("PYTHONPATH")]))


@contextmanager
def led_into(worktree: Path) -> Iterator[None]:
    """For every program that the block starts: the builder, the gates and the commit hooks."""
    top = worktrees.top(worktree)
    before = os.environ.get("PYTHONPATH")
    with tempfile.TemporaryDirectory(prefix="parley-python-") as startup:
        os.environ["PYTHONPATH"] = python_path(os.environ, Path(startup).resolve(), top, top)
        try:
            yield
        finally:
            del os.environ["PYTHONPATH"]
            os.environ.update({} if before is None else {"PYTHONPATH": before})
