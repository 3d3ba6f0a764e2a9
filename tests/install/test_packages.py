"""The wheel and the plugin, used away from the checkout."""

import json
import os
import re
import shutil
import sys
import sysconfig

import pytest

from parley import __version__
from sandbox import ROOT, Sandbox


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("build"))
    box.call(sys.executable, ROOT / "scripts/build-dist", box.folder / "dist")
    return box.folder / "dist"


def test_the_wheel_installs_the_same_as_make_and_the_install_outlives_it(box, dist, tmp_path):
    venv = box.folder / "venv"
    box.call(sys.executable, "-m", "venv", "--without-pip", venv)
    wheel = dist / f"parley-{__version__}-py3-none-any.whl"
    box.call(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-index", "--no-deps", wheel)
    # Stands for the two libraries that pip would download.
    (next(venv.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    box.call(venv / "bin/parley", "install-platform", "cursor")
    shutil.rmtree(venv)

    reference = Sandbox(tmp_path / "reference")
    reference.run("install-platform", "cursor")
    box.call("diff", "-r", box.path("~/.cursor"), reference.path("~/.cursor"))
    box.call(
        "diff",
        "-r",
        "-x",
        "vendor",
        "-x",
        "manifest.json",
        "-x",
        "__pycache__",
        box.path("~/.parley/app"),
        reference.path("~/.parley/app"),
    )
    assert "hooks fired: stop" in box.call(box.path("~/.parley/bin/parley"), "doctor").stdout


def test_installing_from_a_git_url(box):
    source = box.folder / "source"
    listed = box.call("git", "-c", "safe.directory=*", "ls-files", "-z", "--", ":!tests", ":!docs", cwd=ROOT).stdout
    for name in filter(None, listed.split("\0")):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Release")):
        box.git(*command, cwd=source)
    venv = box.folder / "venv"
    box.call(sys.executable, "-m", "venv", "--without-pip", venv)
    # Stands for the libraries and the build tool that pip would download.
    (next(venv.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    box.call(
        venv / "bin/python", "-m", "pip", "install", "--no-index", "--no-build-isolation", f"git+{source.as_uri()}"
    )
    box.call(venv / "bin/parley", "install-platform", "cursor")
    shutil.rmtree(source)
    parley = box.path("~/.parley/bin/parley")
    box.call(parley, "record-decision", "Use TLS", "--choice", "Everywhere")
    assert "Use TLS" in box.call(parley, "find-decisions", "TLS").stdout


def plugin_hook(box, dist, event, env=None, **fields):
    root = box.folder / "plugin cache"
    if not root.exists():
        shutil.copytree(dist / "marketplace/parley", root)
    command = json.loads((root / "hooks/hooks.json").read_text())["hooks"][event][0]["hooks"][0]["command"]
    payload = json.dumps({"session_id": "s", "cwd": str(box.project), **fields})
    return box.call("sh", "-c", command, stdin=payload, env={"CLAUDE_PLUGIN_ROOT": root, **(env or {})}).stdout


def test_the_plugin_provides_the_scripts_and_gives_way_to_the_installers_hooks(box, dist):
    plugin_hook(box, dist, "SessionStart")
    parley = box.path("~/.parley/bin/parley")
    box.call(parley, "new-discussion", "Cache")
    box.call(parley, "install-platform", "claude-code", "--only", "rules")
    assert os.listdir(box.path("~/.claude")) == ["settings.json"]
    assert list(json.loads(box.read("~/.claude/settings.json"))) == ["permissions"]
    assert "cache" in plugin_hook(box, dist, "SessionStart")
    box.call(parley, "install-platform", "claude-code")
    assert plugin_hook(box, dist, "SessionStart") == ""


def test_a_newer_plugin_brings_its_code(box, dist):
    plugin_hook(box, dist, "SessionStart")
    version = box.folder / "plugin cache/app/lib/parley/__init__.py"
    version.write_text(version.read_text().replace(__version__, "99.0.0"))
    plugin_hook(box, dist, "SessionStart")
    assert box.call(box.path("~/.parley/bin/parley"), "--version").stdout == "parley 99.0.0\n"


def test_the_plugin_registers_no_persona_department_or_engine(dist):
    root = dist / "marketplace/parley"
    assert json.loads((root / ".claude-plugin/plugin.json").read_text())["version"] == __version__
    assert not (root / "agents").exists()
    assert "/parley:council" in (root / "README.md").read_text()
    assert sorted(os.listdir(root / "skills")) == sorted(path.parent.name for path in ROOT.glob("skills/*/SKILL.md"))
    assert sorted(os.listdir(root / "commands")) == sorted(path.name for path in ROOT.glob("commands/[!_]*.md"))


def test_no_page_suggests_the_bare_name_on_pypi():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        assert not re.search(r"(pipx?|pip3|uv tool) install +parley(?![-/\w])", page.read_text()), page
