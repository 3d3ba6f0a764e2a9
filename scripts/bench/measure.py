"""What the benchmarks share: a scratch machine, paired timing, and a figure beside its budget."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PYTHON = os.path.realpath(sys.executable)
Command = Sequence[object]
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Figure(NamedTuple):
    name: str
    measured: float
    budget: float  # The most that is allowed.
    unit: str


class Machine:
    """A scratch HOME and project, with a PATH that holds no agent."""

    def __init__(self, folder: Path) -> None:
        # The tests' sandbox is the one definition of a safe environment.
        sys.path.append(str(ROOT / "tests/support"))
        box = __import__("sandbox").Sandbox(folder)
        self.home: Path = box.home
        self.project: Path = box.project
        self.tools: Path = box.tools
        self.env: dict[str, str] = box.env

    def _output(self, command: Command, stdin: str) -> bytes:
        argv = [str(part) for part in command]
        done = subprocess.run(argv, cwd=self.project, env=self.env, input=stdin.encode(), capture_output=True)
        if done.returncode:
            raise SystemExit(f"{argv} failed:\n{(done.stdout + done.stderr).decode()}")
        return done.stdout

    def call(self, command: Command, stdin: str = "") -> str:
        return self._output(command, stdin).decode()

    def parley(self, *args: object, stdin: str = "") -> str:
        return self.call([ROOT / "bin" / "parley", *args], stdin)

    def seconds(self, command: Command, stdin: str = "") -> float:
        start = time.perf_counter()
        self._output(command, stdin)  # Decoding it would be our time, not the command's.
        return time.perf_counter() - start

    def peak_megabytes(self, command: Command, stdin: str = "") -> float:
        return float(self.call([PYTHON, "-S", "-c", PEAK_MEMORY, *command], stdin))

    def times_bare_python(
        self, command: Command, stdin: str = "", before: Callable[[], object] = lambda: None, runs: int = 21
    ) -> float:
        """The command's median time over that of `python3 -I -S -c pass`, run in turns."""
        own, bare = [], []
        for _ in range(runs):
            before()
            bare.append(self.seconds([PYTHON, "-I", "-S", "-c", "pass"]))
            own.append(self.seconds(command, stdin))
        return statistics.median(own) / statistics.median(bare)
