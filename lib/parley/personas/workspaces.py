"""Workspaces: the user's own notes on a repository, kept outside it and found by its name."""

from __future__ import annotations

import re
from pathlib import Path

from parley import Refusal, files, fitting, git, markdown, places, redact

# Other Markdown files of a workspace are only named. The most current comes first.
DOCUMENTS = ("CONTEXT.md", "CONVENTIONS.md", "INFRASTRUCTURE_MAP.md")


def homes() -> list[Path]:
    """The folders that hold workspaces, the one that wins first."""
    return [places.data() / "workspaces", Path.home() / ".claude" / "workspaces"]


def _folders() -> list[Path]:
    found: list[Path] = []
    for home in homes():
        if home.is_dir():
            found += [folder for folder in sorted(home.iterdir()) if folder.is_dir()]
    return found


def everything() -> list[Path]:
    """Each workspace's folder. A name that starts with _ is a template."""
    return [folder for folder in _folders() if not folder.name.startswith("_") and folder.name != ".git"]


def remotes(project: Path) -> list[str]:
    """The URLs of the git remotes, that of origin first."""
    lines = (git.ask(project, "config", "--get-regexp", r"^remote\..*\.url$") or "").splitlines()
    return [line.partition(" ")[2] for line in sorted(lines, key=lambda line: not line.startswith("remote.origin."))]


def names(project: Path) -> list[str]:
    """What the repository is called, best first: by its remotes, else by its main folder."""
    found = []
    for url in remotes(project):
        path = re.sub(r"/?\.git$", "", url.strip().rstrip("/"))
        name = re.split(r"[/:\\]", path)[-1]
        if name.strip("."):
            found.append(name)
    if found:
        return list(dict.fromkeys(found))
    # All worktrees of a repository share one git folder, which lies in the main one.
    shared = (project / (git.ask(project, "rev-parse", "--git-common-dir") or ".git")).resolve()
    hidden = shared.name in (".git", ".bare")
    return [shared.parent.name if hidden else shared.name.removesuffix(".git")]


def find(project: Path) -> Path | None:
    known = _folders()
    if not known:
        return None  # Without asking git.
    for name in names(project):
        matches = [folder for folder in known if folder.name.casefold() == name.casefold()]
        if matches:
            return min(matches, key=lambda folder: (homes().index(folder.parent), folder.name != name))
    return None


def documents(folder: Path) -> list[Path]:
    """A workspace's Markdown files, in the order of DOCUMENTS."""
    order = {name.lower(): index for index, name in enumerate(DOCUMENTS)}
    found = [path for path in folder.iterdir() if path.suffix.lower() == ".md" and path.is_file()]
    return sorted(found, key=lambda path: (order.get(path.name.lower(), len(order)), path.name))


def context(project: Path, room: int = 3000) -> str:
    """The project's workspace for a model to read, in at most room characters. Empty if it has none."""
    folder = find(project)
    paths = documents(folder) if folder else []
    main = [path for path in paths if path.stem.upper() + ".md" in DOCUMENTS]
    texts = [text for text in map(_filled_in, main) if text]
    if not texts and main == paths:
        return ""
    head = f"Workspace notes, in full in {folder} ({', '.join(path.name for path in paths[:12])}):"
    sizes = fitting.shares([len(text) for text in texts], room - len(head) - 2 * len(texts))
    return "\n\n".join(filter(None, [head, *map(fitting.document, texts, sizes)]))[:room]


def _filled_in(path: Path) -> str:
    """A document without the template's hints and the sections that are still empty."""
    try:
        text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", fitting.document(files.read_text(path), 200_000))
    except Refusal as refusal:
        return str(refusal)
    lines = text.split("\n")
    for section in markdown.sections(text):
        body = markdown.uniform(section.body).split("\n")
        if all(not line.strip() or markdown.HEADING.match(line) for line in body):
            for index in range(section.start, section.body_start):
                lines[index] = ""
    return redact.secrets(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip())
