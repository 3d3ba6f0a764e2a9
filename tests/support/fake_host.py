"""A stand-in `claude` for tests of agents, and the plan that they build."""

import json
import time

from parley import processes

# The behaviour sees `prompt`, `run` (the run's record) and `calls` (how many came before), and may set `answer`.
PROGRAM = """#!/usr/bin/env -S python3 -ES
import json, os, sys, time
from pathlib import Path
home, prompt, answer = Path.home(), sys.stdin.read(), "the answer"
run = json.loads((home / ".parley/state/agents" / os.environ["PARLEY_AGENT"][6:] / "run.json").read_text())
log = home / "calls.jsonl"
calls = log.read_text().count("\\n") if log.exists() else 0
with log.open("a") as stream:
    seen = dict(argv=sys.argv[1:], prompt=prompt, cwd=os.getcwd(), pid=os.getpid(), env=dict(os.environ))
    stream.write(json.dumps({{**seen, "call": run["call"].partition("/")[0]}}) + "\\n")
def say(**event):
    print(json.dumps(event), flush=True)
def fail(text):
    say(type="result", subtype="success", is_error=True, result=text)
    sys.exit(1)
def hold(name="go"):
    deadline = time.monotonic() + 170  # A test that fails must not leave this waiting for long.
    while not (home / name).exists() and home.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
{behaviour}
say(type="result", subtype="success", result=answer, usage=dict(input_tokens=100, output_tokens=20))
"""
PRD = """# PRD: Greetings

## Non-Goals
No translations.

## Quality Gates
- `sh check.sh`

## User Stories

### US-001: Say hello
Skills: architect/api-design
No test: it is plain text.
- [ ] hello.txt is good

### US-002: Say goodbye
Depends on: US-001
No test: it is plain text.
- [ ] bye.txt is good
"""
BUILD = "name = 'bye.txt' if '# US-002' in prompt else 'hello.txt'\nPath(name).write_text('good')\n"
CHECK = 'if grep -s broken ./*.txt; then echo "a file is broken"; exit 1; fi\n'


def install(box, behaviour=""):
    box.fake("claude", PROGRAM.format(behaviour=behaviour))


def calls(box):
    path = box.path("~/calls.jsonl")
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def is_running(pid):
    return bool(processes.start_stamp(int(pid)))


def planned(box, prd=PRD, *approval):
    """A committed project with a plan, whose gate is approved. Proof and review have tests of their own."""
    box.write("~/.parley/config.yaml", "team:\n  review: false\n")
    box.write("prd.md", prd)
    box.write("check.sh", CHECK)
    box.commit()
    box.run("approve-gates", "--gate", "sh check.sh", "--yes", *approval)
