"""Starting programs with a time limit, knowing them again later, and ending all that they started."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

GRACE_SECONDS = 3.0
INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PATIENCE_SECONDS = 4 * GRACE_SECONDS  # For one of Parley's scripts, which has programs of its own to end.
PROC = Path("/proc")
BY_GROUP = "group "  # Begins the stamp of a process whose start cannot be seen.
MARK = "PARLEY_STARTED_BY"  # Handed down in the environment, it tells of offspring whose parent has gone.
# Git sets these for its hooks. Passed on, they would aim a worktree's git commands at the user's checkout.
GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def ignore_interrupts() -> None:
    for number in INTERRUPTS:
        signal.signal(number, lambda *_: None)  # SIG_IGN would pass on to programs started later.


def interrupt_on_signals() -> None:
    """Treat a kill or a closed terminal like Ctrl-C, once, so that a second one cannot cut the clean-up short."""

    def interrupt(*_: object) -> None:
        ignore_interrupts()
        raise KeyboardInterrupt

    for number in INTERRUPTS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup keeps its meaning.
            signal.signal(number, interrupt)


@contextmanager
def undisturbed() -> Iterator[None]:
    """Put off interrupts, which would lose a process that is being started or ended. For the main thread."""
    caught: list[int] = []
    before = {number: signal.signal(number, lambda got, _: caught.append(got)) for number in INTERRUPTS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def _ps(*args: str) -> str:
    """The output of ps, for systems without /proc. Empty where ps cannot start, as in a macOS sandbox."""
    plain = {**os.environ, "LC_ALL": "C", "TZ": "UTC"}
    with suppress(OSError):
        return subprocess.run(["ps", *args], env=plain, capture_output=True, text=True).stdout
    return ""


def _group_stamp(pid: int) -> str:
    """Without ps, a process's group is all that tells it from a later one with the same id."""
    with suppress(OSError):
        return f"{BY_GROUP}{os.getpgid(pid)}" if pid > 0 else ""
    return ""


def _has_members(group: int) -> bool:
    with suppress(OSError):
        os.killpg(group, 0)
        return True
    return False


def _has_proc() -> bool:
    return (PROC / "self/stat").exists()


def _stat(pid: int) -> list[str]:
    """Linux's facts on a living process, from its state onwards; else nothing."""
    with suppress(OSError):
        fields = (PROC / str(pid) / "stat").read_bytes().rpartition(b")")[2].decode().split()
        return [] if fields[:1] == ["Z"] else fields
    return []


def start_stamp(pid: int) -> str:
    """When a process began, which tells it from a later one with the same id. Empty if it has ended."""
    if _has_proc():
        fields = _stat(pid)
        return f"{(PROC / 'sys/kernel/random/boot_id').read_text().strip()}/{fields[19]}" if fields else ""
    state, _, began = _ps("-o", "stat=", "-o", "lstart=", "-p", str(pid)).strip().partition(" ")
    if not state:
        return _group_stamp(pid)
    return "" if state.startswith("Z") else began.strip()


def is_alive(pid: int, stamp: str) -> bool:
    """Whether the process with this id is still the one that had this start stamp."""
    if pid <= 1 or not stamp:
        return False
    now = start_stamp(pid)
    if now and now.startswith(BY_GROUP) != stamp.startswith(BY_GROUP):  # Only one of the two looks had ps.
        return now.startswith(BY_GROUP) or _group_stamp(pid) == stamp
    return now == stamp


def _parents_and_groups() -> dict[int, tuple[int, int]]:
    """The parent and the group of every living process, by its id."""
    if _has_proc():
        found = {int(name): _stat(int(name)) for name in os.listdir(PROC) if name.isdigit()}
        return {pid: (int(fields[1]), int(fields[2])) for pid, fields in found.items() if fields}
    rows = map(str.split, _ps("-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat=").splitlines())
    return {int(pid): (int(parent), int(group)) for pid, parent, group, state in rows if state[0] != "Z"}


def _is_marked(pid: int, mark: str) -> bool:
    with suppress(OSError):
        return f"{MARK}={mark}".encode() in (PROC / str(pid) / "environ").read_bytes().split(b"\0")
    return False


def _marked_groups(mark: str) -> set[int]:
    if _has_proc():
        return {group for pid, (_, group) in _parents_and_groups().items() if _is_marked(pid, mark)}
    rows = map(str.split, _ps("-A", "-E", "-ww", "-o", "pgid=", "-o", "command=").splitlines())
    return {int(row[0]) for row in rows if f"{MARK}={mark}" in row and row[0].isdecimal()}


def _with_offspring(groups: set[int]) -> set[int]:
    """Those groups that still live, and the groups that their members went on to found."""
    living = _parents_and_groups()
    if not living:  # No process can be listed, so offspring that left the group are out of reach.
        return set(filter(_has_members, groups - {0, 1, os.getpgrp()}))
    group_of = {pid: group for pid, (_, group) in living.items()}
    groups = groups.intersection(group_of.values()) - {0, 1}
    while True:
        founded = {group for parent, group in living.values() if group_of.get(parent, 0) in groups}
        if founded <= groups:
            return groups - {os.getpgrp()}
        groups |= founded


def end_groups(*leaders: int, mark: str = "") -> None:
    """End process groups, their offspring and all that carries the mark. Hosts give each command its own group."""
    groups = set(leaders)
    for number in (signal.SIGTERM, signal.SIGKILL):
        if mark:
            groups |= _marked_groups(mark)
        groups = _with_offspring(groups)
        if not groups:
            return
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)
        deadline = time.monotonic() + GRACE_SECONDS
        while (groups := _with_offspring(groups)) and time.monotonic() < deadline:
            time.sleep(0.02)


def stop(pid: int, stamp: str, patience: float = PATIENCE_SECONDS) -> None:
    """Ask one of Parley's scripts to clean up and end; kill it if it does not. A reused id is left alone."""
    if start_stamp(pid).startswith(BY_GROUP) and not stamp.startswith(BY_GROUP):
        return  # Without ps it cannot be told from a stranger.
    for number in (signal.SIGTERM, signal.SIGKILL):
        deadline = time.monotonic() + patience
        if is_alive(pid, stamp):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, number)
        while is_alive(pid, stamp) and time.monotonic() < deadline:
            time.sleep(0.02)


def environment(env: Mapping[str, str] = os.environ) -> dict[str, str]:
    return {name: value for name, value in env.items() if name not in GIT_PLACES}


def run(
    argv: Sequence[str],
    folder: Path,
    seconds: float,
    *,
    env: Mapping[str, str] = os.environ,
    started: Callable[[int], object] | None = None,
    mark: str = "",
    **streams: Any,
) -> int | None:
    """The program's exit code, or None if its time ran out. If it is cut short, all that it started ends too.

    If it ends by itself, so does its group, but a daemon stays unless a `mark` is given: others may share it.
    `started` is told the process id. Streams should be files, since a pipe would block when full.
    """
    child = None
    env = {**environment(env), MARK: mark or os.urandom(8).hex()}
    try:
        with undisturbed():
            child = subprocess.Popen(argv, cwd=folder, env=env, start_new_session=True, **streams)
        if started:
            started(child.pid)
        return child.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if child:
            with undisturbed():
                end_groups(child.pid, mark=env[MARK] if child.returncode is None else mark)
                child.poll()


def detach(log: Path, ready: Callable[[], None] | None = None) -> bool:
    """Split in two: True in the half that goes on in the background, False in the caller once `ready` has run there."""
    sys.stdout.flush()
    waiting, telling = os.pipe()
    if os.fork():
        os.close(telling)
        os.read(waiting, 1)
        return False
    os.setsid()
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND | os.O_NOFOLLOW, 0o600)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    if not os.isatty(2):  # A terminal stays, to be told of the end. A pipe would keep the caller waiting.
        os.dup2(output, 2)
    if ready:
        ready()
    os.close(telling)
    return True
