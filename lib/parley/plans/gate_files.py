"""Which edits change what the gates run: their scripts, their make targets and their tools' settings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from parley import places
from parley.plans import source_text, written_tests
from parley.plans.story_change import Change, Edit

SETTINGS = re.compile(
    r"\.?(?:pytest|mypy|tox)\.(?:ini|toml)|\.?ruff\.toml|\.flake8|\.?pylintrc|\.coveragerc|pyrightconfig\.json"
    r"|(?:jest|vitest|playwright|cypress|ava|eslint|karma)\.(?:config|conf|workspace)\.\w+|tsconfig(?:\.\w+)?\.json"
    r"|\.(?:mocha|eslint|nyc|c8)rc(?:\.\w+)?|\.(?:eslint|prettier)ignore|biome\.jsonc?|\.npmrc|node\.config\.json"
    r"|noxfile\.py|sitecustomize\.py|phpunit\.xml(?:\.dist)?|\.rspec|\.rubocop\.yml|\.golangci\.\w+|\.?clippy\.toml"
    r"|nextest\.toml|[Jj]ustfile|Taskfile\.ya?ml|Rakefile|\.pre-commit-config\.yaml|.*\.mk"
)
TOOL_SECTION = re.compile(r"pytest|coverage|ruff|mypy|flake8|pylint|pyright|tox|lints|poe|\.envs\.|pdm\.scripts")
PACKAGE_KEYS = ("jest", "mocha", "ava", "c8", "nyc", "tap", "eslintConfig", "eslintIgnore")
# In files that mostly serve other ends: the lines that choose tests or forgive their failure.
TELLING_LINES = {
    r"conftest\.py": r"collect_ignore|pytest_(?:collection|ignore_collect|sessionfinish"
    r"|runtest_\w*(?:report|call|protocol)|runtestloop|pyfunc_call)|exitstatus",
    r"Cargo\.toml": r"^\s*(?:test|doctest|harness|autotests|default-members|exclude)\s*=",
    r"config\.toml": r"^\s*runner\s*=",
    r"pom\.xml": r"(?i)skip|<(?:ex|in)clude>|testFailureIgnore",
    r"build\.gradle(?:\.kts)?": r"ignoreFailures|enabled\s*=|onlyIf|(?:ex|in)clude(?:Tags|TestsMatching)|exclude\W+\*",
    r"vite\.config\.\w+": r"exclude|include|passWithNoTests|thresholds",
    r"CMakeLists\.txt": r"WILL_FAIL|DISABLED",
}
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
RULE = re.compile(r"(?m)^([^\s:=#][^:=\n]*?)\s*::?(?!=)(.*(?:\n(?:\t.*|(?=\n+\t)))*)")
MAKE_WIDE = re.compile(r"(?m)^(?:\.IGNORE|\.ONESHELL|\.SHELLFLAGS|SHELL|MAKEFLAGS|-?include|export)\b.*")
INTERPRETER = re.compile(r"(?:ba|z|da)?sh|source|\.|python[\d.]*|node|ruby|perl|php|tsx")
WRAPPERS = {"env", "exec", "time", "uv", "poetry", "pipenv", "run", "npx", "then", "do", "if", "!"}
DECLARES_MARKS = re.compile(r"(?m)^markers\s*=.*(?:\n[ \t\]].*)*")
LEAVES_OUT = re.compile(r"(?i)ignore|exclude|deselect|filter-out|skip")
DECLARES_RULE = re.compile(r"(?im)^\W*forbid(?:s|den)?\W*[:：]|^#+ forbid")


class Reach:
    """What some commands lead to, in the project before or after a change: for each file, the parts that run."""

    def __init__(self, change: Change, commands: list[str], old: bool) -> None:
        self.change = change
        self.old = old
        self.parts: dict[str, set[str]] = {}
        for command in commands:
            self._follow(command, ".")

    def _open(self, folder: str, name: str) -> tuple[str, str]:
        path = self.change.from_top(f"{folder}/{name}" if not name.startswith("/") else name)
        with suppress(OSError):
            if places.contains(self.change.top, self.change.top / path):
                return path, self.change.text(path, self.old)
        return path, ""

    def _is_new(self, path: str, part: str) -> bool:
        known = self.parts.setdefault(path, set())
        is_new = part not in known
        known.add(part)
        return is_new

    def _follow(self, script: str, folder: str) -> None:
        for command in re.split(r"[;&|\n]", script.replace("$(MAKE)", "make")):
            words = [word.strip("\"'()") for word in command.lstrip("\t @-+").split()]
            while words and (words[0] in WRAPPERS or re.match(r"\w+=", words[0])):
                words.pop(0)
            if not words:
                continue
            program = PurePosixPath(words[0]).name or words[0]
            operands = [word for word in words[1:] if not word.startswith("-")]
            options = dict(zip(words[1:], words[2:]))
            inner = "/".join([folder, *(options[flag] for flag in ("-C", "--prefix") if flag in options)])
            if program == "cd" and operands:
                folder = f"{folder}/{operands[0]}"
            elif program == "make":
                self._make(inner, options.get("-f", ""), [word for word in operands if "=" not in word])
            elif program in ("npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"):
                self._package(inner, ["test" if word == "t" else word for word in operands])
            elif "-m" in options:
                self._file(folder, f"{options['-m']}.py")  # It would be run in place of the installed tool.
            elif INTERPRETER.fullmatch(program) or program.startswith("$"):
                if operands and not {"--test", "--check", "-c", "-n"}.intersection(words):
                    self._file(folder, operands[0])
            elif "/" in words[0]:
                self._file(folder, words[0])
            for flag in ("-c", "--config", "--rcfile"):
                if flag in options and not INTERPRETER.fullmatch(program):
                    self._file(folder, options[flag])

    def _file(self, folder: str, name: str) -> None:
        path, text = self._open(folder, name)
        code = "\n".join(source_text.code_lines(path, text))
        is_shell = source_text.suffix(path) in ("", *source_text.SHELL)
        is_test = written_tests.is_test_file(path)
        if code and self._is_new(path, code) and is_shell and not is_test:  # A test runs the code under test.
            self._follow(code, folder)

    def _make(self, folder: str, named: str, goals: list[str]) -> None:
        opened = [self._open(folder, name) for name in ([named] if named else MAKEFILES)]
        path, text = next((each for each in opened if each[1]), opened[0])
        text = re.sub(r"(?m)^#.*\n", "", text.replace("\\\n", " "))
        rules = [(targets.split(), rest.strip("\n")) for targets, rest in RULE.findall(text)]
        wanted = set(goals) or set(next((targets for targets, _ in rules if targets[0][0] != "."), []))
        for targets, rest in rules:
            if wanted.isdisjoint(targets) or not self._is_new(path, f"{targets}:{rest}"):
                continue
            self.parts[path].update(MAKE_WIDE.findall(text))
            for variable in re.findall(r"\$[({](\w+)", rest):
                self.parts[path].update(re.findall(rf"(?m)^{variable}\s*[:?+]*=.*", text))
            needs, _, recipe = rest.partition("\n")
            self._follow(recipe, folder)
            if needs.split():
                self._make(folder, named, needs.split())

    def _package(self, folder: str, names: list[str]) -> None:
        path, text = self._open(folder, "package.json")
        scripts = _json(text).get("scripts")
        for name in (prefix + name for name in names for prefix in ("pre", "", "post")):
            if isinstance(scripts, dict) and name in scripts and self._is_new(path, f"{name}: {scripts[name]}"):
                self._follow(str(scripts[name]), folder)


def _json(text: str) -> dict[str, object]:
    with suppress(ValueError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}


def _settings(path: str, text: str) -> list[object]:
    """What a file tells the test runners and linters."""
    name = PurePosixPath(path).name
    lines = [line.strip() for line in source_text.code_lines(path, text) if not line.lstrip().startswith("#")]
    if SETTINGS.fullmatch(name):
        return list(lines)
    if name == "package.json":
        return [(key, value) for key, value in _json(text).items() if key in PACKAGE_KEYS]
    found: list[object] = []
    if name in ("pyproject.toml", "setup.cfg", "Cargo.toml"):
        section = ""
        for line in lines:
            section = line if re.fullmatch(r"\[.*\]", line) else section
            if TOOL_SECTION.search(section):
                found.append(line)
    for names, telling in TELLING_LINES.items():
        if re.fullmatch(names, name):
            found += [line for line in lines if re.search(telling, line)]
    return found


def _but_for_marks(path: str, text: str) -> list[object]:
    """To declare a pytest mark chooses no tests."""
    return [line for line in _settings(path, DECLARES_MARKS.sub("", text)) if line != "[tool.pytest.ini_options]"]


def _only_gains_tests(edit: Edit) -> bool:
    """A gate may run a file of tests directly, and adding to that is a story's job."""
    if written_tests.cases(edit.path, edit.old) or written_tests.cases(edit.path, edit.new):
        return True
    return edit.is_test and set(source_text.code_lines(edit.path, edit.old)) <= set(
        source_text.code_lines(edit.path, edit.new)
    )


def _only_lists_new_files(before: set[str], after: set[str], change: Change) -> bool:
    """As from `SRC = a.c` to `SRC = a.c b.c`. To name a file where none was named may narrow a run."""
    stems = "|".join(re.escape(PurePosixPath(path).stem) for path, edit in change.edits.items() if edit.before is None)
    listed = re.compile(rf"(\.\w+)(?:[ \t]+(?:\S*/)?(?:{stems})\1(?![\w.]))+")
    shortened = {part if LEAVES_OUT.search(part) else listed.sub(r"\1", part) for part in after}
    return [part.split() for part in sorted(shortened)] == [part.split() for part in sorted(before)]


def edits(change: Change, commands: list[str]) -> Iterator[tuple[Edit, bool]]:
    """Each edit to what the gates run, and whether it could weaken them. A project's first set-up cannot."""
    before = Reach(change, commands, old=True).parts
    after = Reach(change, commands, old=False).parts
    had_tests = bool(change.old_cases) or any(
        path not in change.edits or change.edits[path].before for path in change.test_files
    )
    for path, edit in change.edits.items():
        if before.get(path) != after.get(path) and not _only_gains_tests(edit):
            only_lists = _only_lists_new_files(before.get(path, set()), after.get(path, set()), change)
            yield edit, (had_tests or path in before) and not only_lists
        elif (old := _settings(path, edit.old)) != _settings(path, edit.new):
            only_marks = _but_for_marks(path, edit.old) == _but_for_marks(path, edit.new)
            yield edit, (had_tests or bool(old)) and not only_marks
        elif edit.is_document and DECLARES_RULE.search(edit.old):  # A decision that check-changes enforces.
            yield edit, True
