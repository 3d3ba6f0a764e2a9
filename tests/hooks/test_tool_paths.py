"""Which files a tool call touched. Python must name exactly these, and the shell at least these without Python."""

import json
import shutil

import pytest

from parley.hosts import tool_paths
from sandbox import ROOT

FILES = ("src/a.py", "src/b.py", "my docs/c.md", "top.txt", "src/名.py")
PATCH = "*** Begin Patch\n*** Update File: src/a.py\n*** Move to: src/new.py\n@@\n+x\n*** Add File: my docs/d.md\n+y\n"
PATCHED = ["src/a.py", "src/new.py", "my docs/d.md"]
COMMANDS = {
    "cat src/a.py": ["src/a.py"],
    "sed -n '1,20p' ./src/a.py && nl -ba src/b.py | head -5": ["src/a.py", "src/b.py"],
    'echo "one" ; head -n 3 "my docs/c.md" 2>/dev/null': ["my docs/c.md"],
    "cd src && cat a.py": ["src/a.py"],
    "pwd\ncd src\ncat b.py ../top.txt": ["src/b.py", "top.txt"],
    "cd 'PROJECT/src'; LANG=C grep -n x a.py": ["src/a.py"],
    "cat ~/project/top.txt": ["top.txt"],
    "cat src/[ab]*.py": ["src/a.py", "src/b.py"],
    "cat src/名.py": ["src/名.py"],
    "bash -lc 'tail src/b.py'": ["src/b.py"],
    "echo x >>src/a.py": ["src/a.py"],
    "cat > src/a.py <<'END'\ncat src/b.py\n" + "it's long\n" * 900 + "END": ["src/a.py"],
    "cat <<END >top.txt\nx\nEND": ["top.txt"],
    "cat src/a.py 'unclosed": ["src/a.py"],
    "pytest src/a.py && git add src/b.py && ls top.txt": [],
    "rg -g '*.txt' word src": [],
    "cat missing.py": [],
    PATCH: PATCHED,
    PATCH + "+long\n" * 2000: PATCHED,
    f"apply_patch <<'END'\n{PATCH}END": PATCHED,
}
FILE_LIST = [{"path": "src/a.py"}, {"path": "PROJECT/my docs/c.md"}]
CALLS = [
    *(({"tool_input": {"command": line}}, names) for line, names in COMMANDS.items()),
    ({"tool_input": {"file_path": "PROJECT/src/a.py"}}, ["src/a.py"]),
    ({"tool_input": {"filePath": "src/a.py", "content": 'a "path": "top.txt"'}}, ["src/a.py"]),
    ({"tool_input": {"notebook_path": "n.ipynb"}}, ["n.ipynb"]),
    ({"tool_input": {"patchText": PATCH}}, PATCHED),
    ({"tool_input": {"command": "cat a.py", "workdir": "src"}}, ["src/a.py"]),
    ({"tool_input": {"commands": ["ls", "cat top.txt"]}}, ["top.txt"]),
    ({"tool_input": {"files": FILE_LIST}}, ["src/a.py", "my docs/c.md"]),
    ({"postToolUse": {"parameters": {"files": json.dumps(FILE_LIST)}}}, ["src/a.py", "my docs/c.md"]),
    ({"toolName": "view", "toolArgs": {"path": "src/a.py"}}, ["src/a.py"]),
    ({"toolName": "apply_patch", "toolArgs": PATCH}, PATCHED),
    ({"tool_name": "Grep", "tool_input": {"path": "src"}}, []),
    ({"tool_input": [1]}, []),
    ({"tool_input": {"command": 7, "path": None}}, []),
]
FIND = 'root=$1; . "$root/lib/parley/hosts/payload.sh"; read_payload; tool_paths && printf %s "$paths"'


@pytest.fixture
def project(box):
    for name in FILES:
        box.write(name, "")
    return box


def payload(box, call, result="", **options):
    whole = {"cwd": "PROJECT", **call, "tool_response": result}
    return json.dumps(whole, ensure_ascii=False, **options).replace("PROJECT", str(box.project))


def test_python_names_the_files_that_were_read_or_edited(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.home))
    for call, names in CALLS:
        found = tool_paths.of_payload(json.loads(payload(project, call)), project.project)
        assert sorted(found) == sorted(map(project.path, names)), call


@pytest.mark.parametrize("shell", [["dash"], ["busybox", "sh"], ["bash", "--posix"]])
def test_the_shell_finds_them_too_in_short_and_long_payloads(project, shell):
    program = shutil.which(shell[0]) or pytest.skip(f"{shell[0]} is not installed")
    long_result = 'say "path": "x"\n' * 2000
    for call, names in CALLS:
        for text in (payload(project, call, separators=(",", ":")), payload(project, call, long_result, indent=1)):
            done = project.call(program, *shell[1:], "-c", FIND, "sh", ROOT, stdin=text, cwd=project.home, code=None)
            assert (done.returncode, done.stderr) == (0, ""), call
            found = {project.path(line).resolve() for line in done.stdout.splitlines()}
            assert found >= set(map(project.path, names)), str(call)[:200]


def test_the_shell_leaves_escaped_names_to_python(project):
    calls = (
        {"tool_input": {"command": "cat src/名.py"}},
        {"tool_input": {"command": "cat my\\ docs/c.md"}},
        {"tool_input": {"file_path": "src/名.py"}},
        {"tool_input": {"command": "*** Begin Patch\n*** Add File: src/名.py\n+" + "x" * 4000}},
        {"toolArgs": json.dumps({"path": "src/a.py"})},
    )
    for call in calls:
        project.call("sh", "-c", FIND, "sh", ROOT, stdin=json.dumps(call), code=1)
        assert len(tool_paths.of_payload(call, project.project)) == 1
