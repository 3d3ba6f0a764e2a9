"""What each member is given to read: the target, a part of the code, and the decisions that govern them."""

from __future__ import annotations

from collections import Counter
from itertools import cycle
from pathlib import Path

from parley import files, fitting, git, scripts
from parley.council import division, scoring, state, targets
from parley.council.sessions import OpenSession

MOST_RELEVANT = 5  # Files of each part whose governing decisions members are given.
PIECE_LINES, PIECE_BYTES = 1_200, 50_000  # What a host's file tool shows in one call.


def stored(target: targets.Target, typed: str) -> state.Target:
    """The target as a session keeps it. A diff that is shared out is too large, so only its files are kept."""
    text = target.text
    if target.is_divided and target.changes:
        text = _overview(target.sizes)
    return state.Target(
        kind=target.kind,
        typed=typed,
        title=target.title,
        summary=target.summary,
        text=text,
        files=target.files,
        seats=target.seats,
        one_call_will_do=target.one_call_will_do,
        is_divided=target.is_divided,
        revision=target.revision,
    )


def _overview(sizes: dict[str, int]) -> str:
    """The changed lines in each file, or in each folder if the files are many, since every member is given this."""
    for depth in (None, 3, 2, 1):
        totals: Counter[str] = Counter()
        for name, lines in sizes.items():
            place = "/".join(name.split("/")[:depth])
            totals[place if place == name else f"{place}/"] += lines
        rows = [f"{place} ({lines})" for place, lines in totals.items()]
        if len("\n".join(rows)) <= targets.LISTING_BYTES:
            break
    return "\n".join(fitting.first_lines(rows, targets.LISTING_BYTES, "in the diff"))


def divide(opened: OpenSession) -> None:
    """Give each seat a part. With fewer parts than seats, some share one."""
    project, session = opened.project, opened.session
    target = session.target
    is_review = session.mode == "review"
    text = target.text if is_review else scoring.subject(session)
    named = target.files if is_review else targets.of_text(project, text).files
    if target.is_divided:
        zones = _share_out_the_target(opened)
    else:
        zones = division.divide(project, text, named, len(session.seats))
    session.parts = {seat.id: zone for seat, zone in zip(session.seats, cycle(zones))}
    reached = [name for zone in zones for name in zone.files[:MOST_RELEVANT]]
    topic = session.idea if target.is_diff or target.is_divided else text
    session.governing = scripts.governing(project, dict.fromkeys([*named, *reached]), topic)


def _share_out_the_target(opened: OpenSession) -> list[state.Zone]:
    project, session = opened.project, opened.session
    target = targets.resolve(project, session.target.typed)
    session.target = stored(target, session.target.typed)
    parts = division.for_target(project, target, len(session.seats))
    git.ignore(project, opened.path("shares"), "*")
    for seat, part in zip(session.seats, cycle(parts)):
        for old in share(opened, seat.id):
            old.unlink()
        for number, piece in enumerate(_pieces(part.diff), 1):
            files.write(opened.path(f"shares/{seat.id}/{number:03}.txt"), piece)
    return [part.zone for part in parts]


def _pieces(diff: str) -> list[str]:
    """The diff in pieces that can each be read at once. One that begins inside a file names that file again."""
    pieces: list[list[str]] = []
    size, header = 0, ""
    for line in diff.split("\n") if diff else []:
        opens_a_file = line.startswith("=== ")
        if not pieces or len(pieces[-1]) >= PIECE_LINES or size >= PIECE_BYTES:
            pieces.append([] if opens_a_file else [f"{header} (continued)"])
            size = 0
        if opens_a_file:
            header = line
        pieces[-1].append(line)
        size += len(line.encode(errors="replace"))
    return ["\n".join(piece) + "\n" for piece in pieces]


def share(opened: OpenSession, member: str) -> list[Path]:
    """The files that hold a member's share of a large diff."""
    names = sorted(path.name for path in opened.path(f"shares/{member}").glob("*.txt"))
    return [opened.path(f"shares/{member}/{name}") for name in names]


def restore(opened: OpenSession) -> None:
    """Git ignores the shares, so a session that resumes in another clone has to write them again."""
    target = opened.session.target
    if target.is_diff and target.is_divided and not all(share(opened, seat.id) for seat in opened.session.seats):
        divide(opened)
        state.write(opened.folder, opened.session)


def diff(opened: OpenSession) -> str:
    """The whole diff under review; empty if the target is none."""
    session = opened.session
    if session.target.is_divided:
        return "".join(files.read_text(path) for seat in session.seats for path in share(opened, seat.id))
    return session.target.text if session.target.is_diff else ""
