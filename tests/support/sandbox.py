"""A scratch HOME and project, an environment built from nothing, and a PATH with no agent on it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAYLOADS = ROOT / "tests" / "payloads"
TOOLS = (
    "awk basename bash cat chmod cmp cp cut date diff dirname env false find git grep head hostname id kill ln ls make "
    "mkdir mktemp mv node ps readlink rg rm rmdir sed sh sleep sort tail tee touch tr true uname wc xargs"
)


class Sandbox:
    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.home = self.folder / "home dir"  # The space keeps every test honest about quoting.
        self.project = self.home / "project"
        self.tools = self.folder / "tools"
        for made in (self.project, self.tools, self.folder / "tmp"):
            made.mkdir(parents=True)
        for name in TOOLS.split():
            if found := shutil.which(name, path=os.defpath) or shutil.which(name):
                (self.tools / name).symlink_to(found)
        (self.tools / "python3").symlink_to(os.path.realpath(sys.executable))
        self.env = {
            "HOME": str(self.home),
            "PATH": str(self.tools),
            "TMPDIR": str(self.folder / "tmp"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "Test",
            "GIT_COMMITTER_NAME": "Test",
            "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_EMAIL": "test@example.invalid",
        }
        self.git("init", "-q", "-b", "main", "--template=")

    def start(self, *argv, cwd=None, env=None, **options):
        """Start any program without waiting for it."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        environment = {name: str(value) for name, value in {**self.env, **(env or {})}.items() if value is not None}
        return subprocess.Popen(list(map(str, argv)), cwd=cwd or self.project, env=environment, **{**pipes, **options})

    def call(self, *argv, stdin="", code=0, timeout=180, **options):
        """Run any program and check its exit code, unless code is None."""
        with self.start(*argv, start_new_session=True, **options) as child:
            try:
                out, err = child.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, 9)
                raise
        assert "Traceback (most recent call last)" not in err, err
        assert code is None or child.returncode == code, f"exit {child.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(argv, child.returncode, out, err)

    def run(self, *args, **options):
        """`parley ARGS` from the checkout."""
        return self.call(ROOT / "bin" / "parley", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def hook(self, event, host="claude-code", payload=None, env=None, cwd=None, **fields):
        """Fire hooks/EVENT. Returns its JSON answer, or None if it was silent."""
        payload = {"session_id": "session-1", "cwd": str(self.project)} if payload is None else payload
        stdin = json.dumps({**payload, **fields}, ensure_ascii=False)
        done = self.call(ROOT / "hooks" / event, host, stdin=stdin, env=env, cwd=cwd)
        assert done.stderr == ""
        return json.loads(done.stdout) if done.stdout.strip() else None

    def payload(self, name):
        """A file of tests/payloads, pointed at this sandbox."""
        return json.loads((PAYLOADS / name).read_text().replace("/home/user", str(self.home)))

    def path(self, name):
        """A path in the project, or in HOME if it starts with ~/."""
        name = str(name)
        return self.home / name[2:] if name.startswith("~/") else self.project / name

    def write(self, name, content):
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return self.path(name).read_text(encoding="utf-8")

    def fake(self, name, script):
        """Put a stand-in program on the PATH. Without a #! line the script is sh."""
        path = self.tools / name
        path.unlink(missing_ok=True)
        path.write_text(script if script.startswith("#!") else f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def git(self, *args, **options):
        return self.call("git", *args, **options).stdout

    def commit(self, message="Save"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def log(self):
        return "".join(path.read_text() for path in sorted(self.path("~/.parley/logs").glob("discuss-hooks-*.log")))
