"""Parley's scripts, run side by side. Leaving the `with` block stops those that still run."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from parley import Refusal, files, places, processes, scripts
from parley.agents import worktrees


class Finished(NamedTuple):
    key: str
    code: int
    output: str
    errors: str


class Crew:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.working: dict[str, tuple[subprocess.Popen[bytes], IO[bytes], IO[bytes]]] = {}

    def start(self, key: str, *script: str) -> None:
        out, err = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115 (_collect closes them)
        command = scripts.command(*script)
        with processes.undisturbed():
            child = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
            self.working[key] = (child, out, err)

    def wait(self) -> Finished:
        """The next script to end."""
        while True:
            for key, (child, _, _) in self.working.items():
                if child.poll() is not None:
                    return self._collect(key)
            time.sleep(0.02)

    def _collect(self, key: str) -> Finished:
        child, out, err = self.working.pop(key)
        texts = []
        for stream in (out, err):
            with stream:
                stream.seek(0)
                texts.append(stream.read().decode(errors="replace").strip())
        return Finished(key, child.returncode, *texts)

    def __enter__(self) -> Crew:
        return self

    def __exit__(self, *_: object) -> None:
        children = [child for child, _, _ in self.working.values()]
        for child in children:
            child.terminate()  # Each ends its own programs, and notes that it was stopped.
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(processes.PATIENCE_SECONDS)
            child.kill()


class PidLock:
    """Which process is running a piece of a project's work. A process that has ended holds nothing."""

    def __init__(self, project: Path, work: str) -> None:
        key = zlib.crc32(os.fsencode(worktrees.main_checkout(project) / work))
        self.path = places.data() / "state" / "charges" / f"{key:08x}.pid"

    def holder(self) -> int:
        """The process id; 0 if nobody holds the lock."""
        if not self.path.exists():
            return 0
        pid, _, stamp = files.read_text(self.path).partition(" ")
        return int(pid) if pid.isdecimal() and processes.is_alive(int(pid), stamp) else 0

    def stop(self) -> None:
        if pid := self.holder():
            processes.stop(pid, processes.start_stamp(pid), 2 * processes.PATIENCE_SECONDS)

    def take(self, problem: str, remedy: str) -> None:
        """Refuses in these words if another process holds the lock."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with files.locked(self.path.parent):
            if self.holder():
                raise Refusal(problem, remedy)
            self.take_over()

    def take_over(self) -> None:
        files.write(self.path, f"{os.getpid()} {processes.start_stamp(os.getpid())}")


def ask(project: Path, *script: str, stdin: str = "") -> Any:
    """A quick script's JSON. If it prints none, its error is passed on."""
    command = scripts.command(script[0], "--json", *script[1:])
    done = subprocess.run(command, cwd=project, input=stdin, capture_output=True, encoding="utf-8", errors="replace")
    if not done.stdout.strip():
        reason = done.stderr.strip().rpartition("\n")[2].removeprefix(f"parley {script[0]}: ")
        if reason:
            raise Refusal(reason)
        raise Refusal(f"{script[0]} ended without a word (exit {done.returncode})", "try again")
    return json.loads(done.stdout)


def notify(title: str, message: str) -> None:
    """Tell the user that long work has ended. The terminal, if it comes to that, is reached through stderr."""
    command = scripts.command("notify-complete", f"--title={title}", "--", message)
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2)
