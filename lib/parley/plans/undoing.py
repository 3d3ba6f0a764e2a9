"""The files of a project that has a story's tests, but not the rest of its change."""

from __future__ import annotations

import ast
import re
import textwrap
from pathlib import PurePosixPath

from parley.plans import source_text, written_tests
from parley.plans.source_text import suffix
from parley.plans.story_change import Change, Edit

Files = dict[str, "bytes | None"]

MANIFESTS = {"package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts"}
IMPORT = re.compile(r"(?:import|from)\s(?!__future__)|(?:const|let|var)\s.*=\s*require\(")
RUST_MODULE = re.compile(r"(?m)^(?:pub(?:\(\w+\))? )?mod (\w+);")
EXPORTED = re.compile(r"(?m)^export\s+(?:async\s+)?(?:function\*?|class|const|let|var)\s+(\w+)")
EXPORT_LIST = re.compile(r"(?m)^export\s*\{([^}]*)\}")
DEFAULT_EXPORT = re.compile(r"(?m)^export\s+default\b")
COMMON_EXPORTS = re.compile(r"\bmodule\.exports\s*=\s*\{([^}]*)|\bexports\.(\w+)\s*=")


def _exported(text: str) -> set[str]:
    items = [item.split() for listed in EXPORT_LIST.findall(text) for item in listed.split(",")]
    return {*EXPORTED.findall(text), *(words[-1] for words in items if words)} - {"default"}


def _python_names(text: str, imported: bool = False) -> set[str]:
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError):
        return set()
    names = set()
    for statement in statements:
        if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names.add(statement.name)
        elif isinstance(statement, ast.Assign):
            names.update(target.id for target in statement.targets if isinstance(target, ast.Name))
        elif isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
            names.add(statement.target.id)
        elif imported and isinstance(statement, ast.ImportFrom) and statement.module:
            names.update(each.asname or each.name for each in statement.names if each.name != "*")
    return names


def _stand_ins(edit: Edit, taken: set[str], raising: bool) -> list[str]:
    """The new names, doing nothing. Without them any test would fail at its import, even one that checks nothing."""
    if suffix(edit.path) == ".py":
        passes_on = PurePosixPath(edit.path).name == "__init__.py" and not taken
        names = _python_names(edit.new, passes_on) - _python_names(edit.old, imported=True) - taken
        body = "raise NotImplementedError" if raising else "pass"
        return [f"def {name}(*args, **named):\n    {body}" for name in sorted(names) if not name.startswith("__")]
    if suffix(edit.path) not in (".js", ".mjs", ".cjs"):
        return []
    body = "{ throw new Error('not built'); }" if raising else "{}"
    old, new = (source_text.blanked(edit.path, text) for text in (edit.old, edit.new))
    known = source_text.identifiers(old) | taken
    stand_ins = [f"export function {name}() {body}" for name in sorted(_exported(new) - known)]
    if DEFAULT_EXPORT.search(new) and "default" not in known:
        stand_ins.append(f"export default function () {body}")
    if edit.before is None and re.search(r"\bmodule\.exports\s*=|\bexports\.\w+\s*=", new):
        return [f"const idle = function () {body};", "module.exports = new Proxy(idle.bind(), { get: () => idle });"]
    assigned = {name for found in COMMON_EXPORTS.findall(new) for name in source_text.identifiers(" ".join(found))}
    return stand_ins + [f"module.exports.{name} = function () {body};" for name in sorted(assigned - known)]


def _new_imports(edit: Edit) -> list[str]:
    lines = edit.new.split("\n")
    shapes = source_text.blanked(edit.path, edit.new).split("\n")
    starts = [index for index, shape in enumerate(shapes) if IMPORT.match(shape)]
    statements = ["\n".join(lines[index : source_text.block_end(shapes, index)]) for index in starts]
    return [statement for statement in statements if statement not in edit.old]


def _new_examples(edit: Edit) -> list[str]:
    """Each new doctest on a function of its own, since the function that it describes may not be there."""
    known = {case.body for case in written_tests.cases(edit.path, edit.old)}
    carried = []
    for case in written_tests.cases(edit.path, edit.new):
        if not case.is_example or case.body in known:
            continue
        if suffix(edit.path) == ".rs":
            comment = "".join(f"/// {line}\n" for line in case.body)
            carried.append(f"{comment}pub fn example_{case.start}() {{}}")
        else:
            example = textwrap.indent(textwrap.dedent(case.text), "    ")
            carried.append(f'def example_{case.start}():\n    """\n{example}\n    """')
    return carried


def _new_modules(edit: Edit) -> list[str]:
    """A Rust file's tests are compiled only if another file declares it."""
    if suffix(edit.path) != ".rs":
        return []
    lines = edit.new.split("\n")
    in_tests = {lines[index] for span in written_tests.blocks(edit.path, edit.new) for index in span}
    old = RUST_MODULE.findall(edit.old)
    return [found[0] for found in RUST_MODULE.finditer(edit.new) if found[1] not in old and found[0] not in in_tests]


def _old_source_with_new_tests(edit: Edit, raising: bool) -> bytes | None:
    lines = edit.new.split("\n")
    spans = written_tests.blocks(edit.path, edit.new) if written_tests.cases(edit.path, edit.new) else []
    tests = ["\n".join(lines[span.start : span.stop]) for span in spans]
    tests = [*_new_examples(edit), *tests]
    if suffix(edit.path) == ".rs":
        tests = tests or [
            "\n".join(lines[span.start : span.stop]) for span in written_tests.blocks(edit.path, edit.new)
        ]
    test_names = {name for test in tests for name in _python_names(test)}
    imports = _new_imports(edit) if tests else []
    added = [*imports, *_new_modules(edit), *_stand_ins(edit, test_names, raising), *tests]
    if not added:
        return edit.before
    dropped = {index for span in written_tests.blocks(edit.path, edit.old) for index in span} if tests else set()
    kept = "\n".join(line for index, line in enumerate(edit.old.split("\n")) if index not in dropped)
    return "\n\n".join([kept, *added, ""]).encode()


def without_the_rest(change: Change, gate_files: set[str], raising: bool) -> Files:
    """What to put in place of each changed file that is no test. `raising` says how stand-ins behave."""
    modules = {name for edit in change.edits.values() for name in RUST_MODULE.findall("\n".join(_new_modules(edit)))}
    recipes = "\n".join(change.text(path) for path in gate_files)
    undone: Files = {}
    for path, edit in change.edits.items():
        place = PurePosixPath(path)
        is_first_manifest = edit.before is None and place.name in MANIFESTS
        holds_doctests = not source_text.is_code(path) and written_tests.cases(path, edit.new)
        if edit.is_test or path in gate_files or is_first_manifest or holds_doctests:
            continue
        content = _old_source_with_new_tests(edit, raising)
        module = place.parent.name if place.name == "mod.rs" else place.stem
        is_declared = place.name == "__init__.py" or (place.suffix == ".rs" and module in modules)
        is_listed = source_text.is_code(path) and re.search(rf"(?<![\w-]){re.escape(place.stem)}\.\w", recipes)
        undone[path] = b"\n" if content is None and (is_declared or is_listed) else content
    return undone
