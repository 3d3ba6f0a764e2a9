"""A package imports only from the floors below its own."""

import ast

import pytest

from sandbox import ROOT

LIBRARY = ROOT / "lib/parley"
FLOORS = [
    {"core"},
    {"formats", "personas", "hosts"},
    {"agents", "install"},
    {"plans"},
    {"council"},
    {"decisions"},
    {"reminder", "rooms", "continuity", "delivery", "backfill", "site", "usage"},
]
FLOOR_OF = {package: floor for floor, packages in enumerate(FLOORS) for package in packages}
PACKAGES = sorted(path.parent.name for path in LIBRARY.glob("*/__init__.py"))


def imported_packages(path):
    names = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    own = (name.split(".")[1] for name in names if name.startswith("parley."))
    return {name if name in PACKAGES else "core" for name in own}


@pytest.mark.parametrize("package", ["core", *PACKAGES])
def test_imports_point_down(package):
    modules = LIBRARY.glob("*.py") if package == "core" else (LIBRARY / package).rglob("*.py")
    upward = [
        f"{module.name} imports {other}"
        for module in modules
        for other in imported_packages(module) - {package}
        if FLOOR_OF[other] >= FLOOR_OF[package]
    ]
    assert upward == []
