"""Choosing conversations from hosts' transcripts and Parley's own agent runs, so that each counts once."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from parley import Refusal, cli, places
from parley.agents import runs
from parley.hosts import history
from parley.hosts.transcripts import USAGE, Usage
from parley.usage import seats, turns
from parley.usage.turns import Step, Turn


class Conversation(NamedTuple):
    host: str
    session: str
    kind: str  # session, subagent, or agent for one that Parley started
    project: Path | None
    changed: float
    turns: Callable[[], Iterator[Turn]]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="TRANSCRIPT", help="only these, with their subagents")
    parser.add_argument("--session", default="", metavar="ID", help="only the session whose id starts so")
    parser.add_argument("--since", default=0, type=_day, metavar="YYYY-MM-DD", help="only turns from this day on")
    parser.add_argument("--all-projects", action="store_true", help="look beyond the current project")


def _day(text: str) -> float:
    try:
        return time.mktime(time.strptime(text, "%Y-%m-%d"))
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a date; write it as YYYY-MM-DD") from None


def chosen(args: argparse.Namespace) -> list[Conversation]:
    """Those that the options choose, except that --session is left to the caller."""
    found = of_files(args.files) if args.files else find(None if args.all_projects else places.project())
    return [each for each in found if each.changed >= args.since]


def find(project: Path | None) -> list[Conversation]:
    """Those of one project or of all: the hosts' own, oldest first, then the agent runs."""
    return _of_logs(history.find(project, cli.warn)) + of_runs(project)


def of_files(paths: list[Path]) -> list[Conversation]:
    given = [history.at(path) for path in paths]
    parents = {log.session for log in given if not log.subagent}
    subagents = [inner for log in given for inner in history.subagents_within(log)]
    parents -= {log.session for log in subagents}  # The file that was named holds them already.
    subagents += [log for log in history.find(None, cli.warn) if log.subagent and log.session in parents]
    return _of_logs(sorted(given, key=lambda log: log.created) + subagents)


def of_runs(project: Path | None) -> list[Conversation]:
    return [_of_run(run) for run in runs.find(project) if _is_counted(run)]


def named(found: list[Conversation], start: str) -> str:
    """The one session id that starts so."""
    ids = sorted({each.session for each in found if each.session.startswith(start)})
    if start in ids or len(ids) == 1:
        return ids[0]
    if ids:
        raise Refusal(f"'{start}' starts {len(ids)} session ids, such as {ids[0]} and {ids[1]}", "give more of it")
    raise Refusal(f"no session here starts with '{start}'", "`parley show-usage --all-projects` lists them")


def _usage(run: runs.Run) -> Usage:
    return Usage(
        input=run.usage.get("input", 0),
        output=run.usage.get("output", 0),
        cache_read=run.usage.get("cache_read", 0),
        cache_write=run.usage.get("cache_write", 0),
    )


def _is_counted(run: runs.Run) -> bool:
    return bool(run.ended) and any(run.usage.values())


def _of_logs(logs: list[history.Log]) -> list[Conversation]:
    """Some hosts also keep a transcript of a run. The run's record outlasts it, so the record is what counts."""
    known = runs.find()
    by_session = {run.session: run for run in known if run.session}
    nameless = [run for run in known if not run.session and _is_counted(run)]
    folders = {log.session: log.folder for log in logs if not log.subagent}
    found = []
    for log in logs:
        run = by_session.get(log.session) or next((run for run in nameless if _is_transcript_of(run, log)), None)
        if not run or (run.ended and not _is_counted(run)):  # A run that was cut off reports no total.
            found.append(_of_log(log, run, folders.get(log.session, log.folder)))
    return found


def _is_transcript_of(run: runs.Run, log: history.Log) -> bool:
    if run.host != log.host or not run.started <= turns.seconds(log.created) <= run.ended:
        return False
    return turns.total(entry.usage for entry in log.read() if entry.kind == USAGE) == _usage(run)


def _of_log(log: history.Log, run: runs.Run | None, folder: str) -> Conversation:
    folder = run.project if run else folder
    project = places.project(Path(folder)) if folder and "\0" not in folder else None

    def read() -> Iterator[Turn]:
        seat = (run.council, run.seat) if run else ("", "")
        try:
            for turn in turns.split(log.read()):
                if log.subagent:
                    seat = seats.addressed(turn.prompt) or seat
                turn.council, turn.seat = seat
                yield turn
        except (Refusal, OSError) as error:
            cli.warn(f"session {log.session} is left out: {error}")

    kind = "subagent" if log.subagent else "session"
    if run:
        kind = "agent"
    return Conversation(log.host, log.session, kind, project, log.changed, read)


def _of_run(run: runs.Run) -> Conversation:
    """A host reports only a run's total, so that stands as its one model call."""
    call = Step(run.id, run.model, run.started, run.ended, _usage(run))
    turn = Turn(run.id, run.started, run.ended, calls=[call], over=True, council=run.council, seat=run.seat)
    return Conversation(run.host, run.council or run.id, "agent", Path(run.project), run.ended, lambda: iter([turn]))
