"""The paths in a record, as seen from the repository's top. A package's records speak from that package."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from parley import git, markdown, places
from parley.formats import terms

OWN_HOMES = (".discuss", "discuss", ".council", ".claude")
HOMES = (*OWN_HOMES, "docs", "doc", "openspec", "specs")
MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "pom.xml", "build.gradle")
SUFFIXES = (
    "py pyi js jsx mjs cjs ts tsx vue svelte go rs java kt scala rb php c h cc cpp hpp cs swift ex exs erl hs lua dart "
    "sh sql proto graphql tf json yaml yml toml ini cfg conf xml gradle lock mod txt css scss html md env"
)
FILE_NAME = re.compile(rf"(?:.+\.(?:{SUFFIXES.replace(' ', '|')})|(?:.*/)?(?:Makefile|Dockerfile|Gemfile))")
PATH_CHARACTERS = r"[\w.*@+/\[\]-]{2,200}"
MOST_NAMED, MOST_TEXT = 50, 100_000


def package_of(top: Path, record: str) -> str:
    """The folder that a record belongs to. Empty for the repository's top."""
    folders = record.split("/")[:-1]
    if posixpath.isabs(record):
        return ""
    for depth, name in enumerate(folders):
        if name in HOMES:
            return "/".join(folders[:depth])
    above = ("/".join(folders[:depth]) for depth in range(len(folders), 0, -1))
    return next((folder for folder in above if any(os.path.exists(top / folder / name) for name in MANIFESTS)), "")


def from_top(top: Path, record: str, paths: Sequence[str]) -> tuple[str, ...]:
    """Those of a record's paths or globs that stay in the repository."""
    package = package_of(top, record) if paths else ""
    is_own = any(name in OWN_HOMES for name in record.split("/"))
    found = (anchored(_placed(top, package, path.removeprefix("./"), is_own), path) for path in paths)
    return tuple(dict.fromkeys(path for path in found if path and ".." not in path.split("/")))


def anchored(tidied: str, as_written: str) -> str:
    """`./a.json` must not become `a.json`, which matches at any depth."""
    return f"./{tidied}" if tidied and "/" in as_written and "/" not in tidied and tidied[0] != "!" else tidied


def _placed(top: Path, package: str, path: str, is_own: bool) -> str:
    if path.startswith("!"):
        return f"!{_placed(top, package, path[1:], is_own)}"
    if path.startswith("/") or not package or f"{path}/".startswith(f"{package}/"):
        return path.lstrip("/")
    first, slash, _ = path.partition("/")
    is_only_at_top = os.path.exists(top / first) and not os.path.exists(top / package / first)
    if slash and first != ".." and is_only_at_top and not is_own:
        return path
    if "*" in path and not slash:
        return f"{package}/**/{path}"
    placed = posixpath.normpath(f"{package}/{path}")
    return f"{placed}/" if path.endswith("/") else placed


def spelled(top: Path, record: str, globs: Sequence[str]) -> tuple[str, ...]:
    """Globs from the top, as this record must write them to be read back the same."""
    package = package_of(top, record)

    def written(glob: str) -> str:
        if glob.startswith("!"):
            return f"!{written(glob[1:])}"
        spellings = (glob.removeprefix(f"{package}/"), glob) if package else (glob,)
        return next((each for each in spellings if from_top(top, record, [each]) == (glob,)), f"/{glob}")

    return tuple(map(written, globs))


def every_file(top: Path) -> list[str]:
    listed = git.ask(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if listed is not None:
        return list(filter(None, listed.split("\0")))
    return [places.relative(top, Path(folder, name)) for folder, _, names in os.walk(top) for name in names]


def named(top: Path, record: str, text: str) -> tuple[str, ...]:
    """The files and folders that a record's text names, but for other records."""
    text = text[:MOST_TEXT]
    if not re.search(r"/|\.\w|file\b|\]\(", text):
        return ()
    text = terms.without(text, ("forbids", "evidence"))
    prose = "\n".join(line for _, line in markdown.prose(text))
    paths = [*_linked(record, prose), *_spelled(prose)]
    return from_top(top, record, [path for path in paths if not _is_record(path)][:MOST_NAMED])


def _linked(record: str, prose: str) -> Iterator[str]:
    for target in markdown.links(prose):
        is_page_or_image = re.search(r"(?i)\.(?:md|mdx|rst|adoc|html|png|jpe?g|gif|svg|pdf)$", target)
        if not re.match(r"\w+:|//", target) and not is_page_or_image and not posixpath.isabs(record):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(record), target))
            if path != "." and not f"{record}/".startswith(f"{path}/"):
                yield f"/{path.lstrip('/')}"


def _spelled(prose: str) -> Iterator[str]:
    prose = re.sub(r"\]\([^()\n]*\)|\b\w+://\S+|<!--.*?-->", " ", prose)
    for span in terms.SPAN.finditer(prose):
        word = re.sub(r"(?::\d+(?:-\d+)?|::\S+|#L\d+)$", "", span[2].strip())
        is_path = FILE_NAME.fullmatch(word) or re.search(r"\w/", word)
        if is_path and re.fullmatch(PATH_CHARACTERS, word) and not word.startswith(("/", "@", "-", "../")):
            yield word
    # Outside code, "and/or" and "Node.js" are ordinary words.
    likely = " ".join(word for word in terms.SPAN.sub(" ", prose).split() if "/" in word or "." in word[:-1])
    for found in re.findall(r"(?<![\w./~@-])[\w.][\w./-]{2,200}", likely, re.ASCII):
        word = found.rstrip(".")
        is_product = "/" not in word and word.endswith(".js")
        is_list_of_products = bool(re.search(r"\.js/|^[A-Z]\w*/[A-Z]\w*\.js$", word))
        is_file = FILE_NAME.fullmatch(word) and not is_product and not is_list_of_products
        if (is_file or re.fullmatch(r"[a-z][\w./-]+/", word)) and not word.startswith("../"):
            yield word


def _is_record(path: str) -> bool:
    name = posixpath.basename(path).lower()
    is_numbered_page = re.match(r"(?:d|adr[-_]?)?\d+-.*\.md$", name)
    return bool(is_numbered_page) or name == "outline.md" or ".discuss/" in path
