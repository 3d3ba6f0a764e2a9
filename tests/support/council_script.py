"""Scripted answers for a council, and a driver that hands them in as council-run would."""

import contextlib
import io
import json
import os
import runpy
import sys
from functools import cache, partial
from unittest import mock

from sandbox import ROOT

IDEA = "Add offline sync to the notes app"
MEMBERS = sorted(path.stem[8:] for path in (ROOT / "agents").glob("council-*.md") if path.stem != "council-steward")
FIVE = ["architect", "advocate", "skeptic", "craftsman", "tuner"]
BRIEF = """## Core Intent
Notes can be edited without a connection.
## Constraints
Two developers, six weeks.
## Question
How are concurrent edits merged?
## Options
- Last write wins
- Merge field by field
- Keep both copies
"""
DESIGN = """## Overview
Edits wait in a queue.
## Design
### Storage
The queue sits beside app.py:1.
## Tension Resolutions
Simplicity against lost edits: settled by the vote.
## Decision Log
| Decision | Choice | Reason | Rejected |
|---|---|---|---|
| Where edits wait | A local queue | It survives a restart | Memory |
## Open Questions
How long is the queue kept?
"""
PRD = """## Overview
Offline edits.
## Goals
No edit is lost.
## Non-Goals
Live cursors.
## Quality Gates
- `make test`
## User Stories
### US-001: Queue edits
- [ ] An edit made offline is there after a restart
### US-002: Send the queue
Depends on: US-001
- [ ] The queue is empty after reconnecting
"""


def ratings(high=FIVE, members=MEMBERS):
    return "\n".join(f"{name}: 4 needed as {name}" if name in high else f"{name}: 0" for name in members)


def position(member, vote="A", extra=""):
    """Ends with a mark that tells tests whose it is, without holding the name."""
    return f"Vote: {vote}\n{extra}\n## Position\nMy case is {mark(member)}.\n## Evidence\nSee app.py:1.\n"


def mark(member):
    return f"mark{member.encode().hex()}"


def answer(call):
    """The usual answer to a call. The Skeptic disagrees throughout; the Advocate comes round."""
    kind, _, rest = call.partition("-")
    if kind == "position":
        return position(rest, "B" if rest in ("skeptic", "advocate") else "A")
    if kind == "converge":
        changed = "Changed by: the clock is the server's" * (rest == "advocate")
        return position(rest, "B" if rest == "skeptic" else "A", changed).replace("My case", "My final case")
    return {
        "questions": "None" if rest == "3" else f"- Who edits at once? (round {rest})\n- How long offline?",
        "answers": f"Two people, for a day (round {rest}).",
        "brief": BRIEF,
        "assembly": ratings(),
        "ideas": f"## Ideas\n- Try {mark(rest)}.",
        "challenge": "Stance: Maintain\n## Challenge\nClocks drift.",
        "audit": "## Findings\n| Severity | Place | Finding | Fix |\n|-|-|-|-|\n| high | app.py:2 | No lock | Lock |",
        "prd": PRD,
        "observations": "None",
    }.get(kind, DESIGN)


@cache
def _main(script):
    with mock.patch.object(sys, "path", [str(ROOT / "bin"), str(ROOT / "lib"), *sys.path]):
        return runpy.run_path(str(ROOT / "bin" / script))["main"]


def in_process(box, script, *args):
    """A script's main in the box's environment. A session takes some sixty calls, too many to start Python for each."""
    out, before = io.StringIO(), os.getcwd()
    os.chdir(box.project)
    try:
        with mock.patch.dict(os.environ, box.env, clear=True), contextlib.redirect_stdout(out):
            assert _main(script)(list(args)) == 0, out.getvalue()
    finally:
        os.chdir(before)
    return out.getvalue()


class Council:
    """One session in a box. `answers` replaces the usual answer to a call, or the choice at a step."""

    def __init__(self, box, *args, idea=IDEA, answers=None):
        box.write("app.py", "notes = []\nsave = notes.append\n")
        self.box, self.answers, self.seen = box, answers or {}, []
        self.step = box.json("council-start", *args, idea)
        self.id, self.folder = self.step["session"], self.step["folder"]

    def next(self):
        self.step = json.loads(in_process(self.box, "council-next", self.id, "--json"))
        return self.step

    def submit(self, call, text, *args, **options):
        voice = args or ("--voice", "subagent")
        return self.box.run("council-submit", self.id, "--step", call, "--from", "-", *voice, stdin=text, **options)

    def choose(self, choice, *args, **options):
        return self.box.run(
            "council-submit", self.id, "--step", self.step["step"], "--choice", choice, *args, **options
        )

    def until(self, wanted="done"):
        while (name := self.next()["step"]) != wanted:
            assert name != "done" and len(self.seen) < 50, f"{wanted} never came: {self.seen}"
            self.seen.append(name)
            submit = partial(in_process, self.box, "council-submit", self.id, "--json", "--step")
            for call in [each["id"] for each in self.step["calls"]] or [name] * bool(self.step["questions"]):
                draft = self.box.write(".parley/drafts/answer.md", self.answers.get(call) or answer(call))
                submit(call, "--from", str(draft), "--voice", "subagent")
            if not self.step["calls"] and not self.step["questions"]:
                submit(name, "--choice", self.answers.get(name) or self.step["default"] or self.step["choices"][0])
        return self

    def briefs(self):
        return {call["id"]: self.box.read(call["brief"]) for call in self.next()["calls"]}

    def read(self, name):
        return self.box.read(f"{self.folder}/{name}")

    def status(self):
        return json.loads(in_process(self.box, "council-sessions", "status", self.id, "--json"))
