"""What a repository's files show about it, as the Markdown that fills a workspace template."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path, PurePosixPath

from parley import Refusal, files, git, markdown, places, yamltext
from parley.continuity import standing

MOST_FILES, MOST_LINES = 20_000, 20
NOT_OURS = {".git", ".venv", "venv", "node_modules", "vendor", "dist", "build", "target", "__pycache__"}
MANIFESTS = {
    "package.json": "Node.js",
    "pyproject.toml": "Python",
    "requirements.txt": "Python",
    "go.mod": "Go",
    "Cargo.toml": "Rust",
    "Gemfile": "Ruby",
    "composer.json": "PHP",
    "pom.xml": "Java",
    "build.gradle*": "JVM",
    "*.csproj": ".NET",
    "mix.exs": "Elixir",
    "pubspec.yaml": "Dart",
    "Package.swift": "Swift",
    "CMakeLists.txt": "C or C++",
}
FRONT_END = "react|next|vue|nuxt|svelte|angular|astro|vite|tailwindcss|flutter"
BACK_END = "express|fastify|nestjs|hono|django|flask|fastapi|rails|laravel|spring-boot|gin|axum|actix-web|phoenix"
LIBRARIES = "typescript|prisma|drizzle-orm|sqlalchemy|psycopg2?|pg|mongoose|redis|celery|pytest|jest|vitest|playwright"
# A template's placeholder, and the files that are listed under it.
TELLING_FILES = {
    "guides": "AGENTS.md CLAUDE.md GEMINI.md CONTRIBUTING* STYLE* CODEOWNERS",
    "checks": ".editorconfig .eslintrc* eslint.config.* .prettierrc* biome.json ruff.toml .ruff.toml mypy.ini "
    "tsconfig.json .golangci.y* rustfmt.toml .rubocop.yml .pre-commit-config.yaml",
    "deployment": "Dockerfile* Procfile fly.toml vercel.json netlify.toml serverless.y* Chart.yaml main.tf "
    ".github/workflows/* .gitlab-ci.yml",
    "schema": "schema.prisma schema.sql schema.rb models.py migrations",
    "contracts": "openapi.* swagger.* *.proto *.graphql",
}


def facts(project: Path) -> dict[str, str]:
    paths = _paths(project)
    stacks = list(_stacks(project, paths))
    lists = {
        "stack": stacks,
        "front_end": [stack for stack in stacks if _named(FRONT_END, stack.partition(": ")[2])],
        "back_end": [stack for stack in stacks if _named(BACK_END, stack.partition(": ")[2])],
        "structure": sorted({f"`{path.parts[0]}/`" for path in paths if len(path.parts) > 1 and str(path)[0] != "."}),
        "services": list(_services(project, paths)),
        "variables": list(_variables(project, paths)),
        "commands": list(_commands(project, paths)),
        **{name: [f"`{path}`" for path in _matching(paths, names)] for name, names in TELLING_FILES.items()},
    }
    bullets = {
        name: "\n".join(f"- {standing.line(fact)}" for fact in each[:MOST_LINES]) for name, each in lists.items()
    }
    decisions = standing.recent_decisions(project, standing.open_discussions(project))
    bullets["decisions"] = "\n".join(f"- {decision}" for decision in decisions[:MOST_LINES])
    return {**bullets, "overview": _overview(project, paths)}


def _walk(project: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(project):
        subfolders[:] = [name for name in subfolders if name not in NOT_OURS]
        yield from (places.relative(project, Path(folder, name)) for name in names)


def _paths(project: Path) -> list[PurePosixPath]:
    """The project's own files near its top, shallowest first."""
    listed = git.ask(project, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = islice(_walk(project), MOST_FILES) if listed is None else filter(None, listed.split("\0"))
    shallow = sorted((name.count("/"), name) for name in names if name.count("/") < 4)[:MOST_FILES]
    return [path for _, name in shallow if NOT_OURS.isdisjoint((path := PurePosixPath(name)).parts)]


def _matching(paths: list[PurePosixPath], patterns: str) -> list[PurePosixPath]:
    """The files, or their folders, that fit one of the patterns."""
    wanted = patterns.lower().split()
    candidates = dict.fromkeys(each for path in paths for each in (path, path.parent))
    fitting = (
        path
        for path in candidates
        if any(fnmatch((str(path) if "/" in pattern else path.name).lower(), pattern) for pattern in wanted)
    )
    return list(islice(fitting, MOST_LINES))


def _read(project: Path, path: PurePosixPath) -> str:
    """A file that cannot be read shows nothing."""
    try:
        return files.read_text(places.inside(project, str(path)))
    except Refusal:
        return ""


def _named(names: str, text: str) -> list[str]:
    """The libraries that a manifest names as a key, a requirement or the end of a module path."""
    found = re.findall(rf"(?m)(?:^|[\"'@/>]|, |with )({names})(?=[\"'/=<>~\[,]| [=v>~]|-starter|$)", text.lower())
    return list(dict.fromkeys(found))


def _stacks(project: Path, paths: list[PurePosixPath]) -> Iterator[str]:
    for path in _matching(paths, " ".join(MANIFESTS)):
        language = next(name for pattern, name in MANIFESTS.items() if fnmatch(path.name.lower(), pattern.lower()))
        libraries = _named(f"{FRONT_END}|{BACK_END}|{LIBRARIES}", _read(project, path))
        stack = f"{language} with {', '.join(libraries)}" if libraries else language
        yield f"`{path}`: {stack}"


def _overview(project: Path, paths: list[PurePosixPath]) -> str:
    """The README's first paragraph of prose."""
    for path in _matching([path for path in paths if len(path.parts) == 1], "README*"):
        prose = "\n".join(line for _, line in markdown.prose(_read(project, path)) if not markdown.HEADING.match(line))
        for paragraph in re.split(r"\n\s*\n", prose.strip()):
            if paragraph.lstrip("*> ")[:1].isalnum() and "\n==" not in paragraph:
                return standing.line(markdown.plain(paragraph[:2000]), 500)
    return ""


def _services(project: Path, paths: list[PurePosixPath]) -> Iterator[str]:
    for path in _matching(paths, "compose.y*ml docker-compose*.y*ml"):
        with suppress(Refusal, AttributeError):
            for name, service in yamltext.load_mapping(_read(project, path), path).get("services", {}).items():
                yield f"{name}: {(service or {}).get('image', 'built here')} (`{path}`)"


def _variables(project: Path, paths: list[PurePosixPath]) -> Iterator[str]:
    """Names from the example files. A real .env is never opened."""
    for path in _matching(paths, ".env.example .env.sample .env.template"):
        if names := re.findall(r"(?m)^(?:export )?([A-Z][A-Z0-9_]*) ?=", _read(project, path)):
            yield f"`{path}` names {', '.join(names)}"


def _commands(project: Path, paths: list[PurePosixPath]) -> Iterator[str]:
    for path in _matching(paths, "Makefile justfile package.json"):
        where = f" in `{path.parent}/`" if path.parent.name else ""
        if path.name.lower() == "package.json":
            locks = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
            tool = next((tool for lock, tool in locks.items() if _matching(paths, lock)), "npm") + " run"
            names = []
            with suppress(Refusal, LookupError, TypeError):
                names = list(files.read_json(places.inside(project, str(path)))["scripts"])
        else:
            tool = path.name.lower().removesuffix("file")
            names = re.findall(r"(?m)^([a-z][\w-]*):(?!=)", _read(project, path))
        if names:
            yield f"`{tool} NAME`{where}: {', '.join(map(str, names[:15]))}"
