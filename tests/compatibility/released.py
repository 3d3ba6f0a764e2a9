"""What a released version stored and answered, as record_release.py saved it in fixtures/.

A home folder is one YAML file, so that git, the linters and Parley's own log pass over what it holds.
Whatever depends on where it is unpacked stands there as a mark between @ signs.
"""

import hashlib
import json
import os
import time
from functools import cache
from pathlib import Path

import yaml

import fake_host
from sandbox import PAYLOADS

FIXTURES = Path(__file__).parent / "fixtures" / "b9be3fa"
HEAD = "@HEAD@"

# Writes a feature with its own new test, or gives the council's answer to the call.
AGENT = """
call = run["call"].partition("/")[0]
answers = json.loads((home / "answers.json").read_text())
if call:
    answer = answers.get(call) or answers[call.partition("-")[0]]
elif "Wait for a note" in prompt:
    hold()
elif "# US-001" in prompt:
    Path("wave.txt").write_text("wave")
    Path("tests/test_wave.sh").write_text("grep -q wave wave.txt\\n")
"""


@cache
def load(name):
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((FIXTURES / f"{name}.yaml").read_text(encoding="utf-8"), loader)


def marks(box):
    """Each mark with its value in this box, longer values first. Some state is filed under the digest of a path."""
    project = hashlib.sha256(bytes(box.project)).hexdigest()
    settings = hashlib.sha256(bytes(box.path("~/.claude/settings.json"))).hexdigest()
    return {
        "@HOME@": str(box.home),
        "@PROJECT_DIGEST_24@": project[:24],
        "@PROJECT_DIGEST_16@": project[:16],
        "@SETTINGS_DIGEST@": settings[:16],
    }


def replaced(text, replacements):
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def restore(box):
    """Unpack the saved home folder into the box, with the project committed. Files keep their order in time."""
    saved, here = load("home"), marks(box)
    texts = {f"~/{replaced(name, here)}": replaced(text, here) for name, text in saved["files"].items()}
    for name, text in texts.items():
        box.write(name, text)
    for name, target in saved["links"].items():
        box.path(f"~/{name}").parent.mkdir(parents=True, exist_ok=True)
        box.path(f"~/{name}").symlink_to(replaced(target, here))
    box.commit()
    head = box.git("rev-parse", "HEAD").strip()
    oldest = time.time() - len(texts)
    for position, (name, text) in enumerate(texts.items()):
        if HEAD in text:
            box.write(name, text.replace(HEAD, head))
        os.utime(box.path(name), (oldest + position, oldest + position))


def install_agent(box, answers):
    box.write("~/answers.json", json.dumps(answers))
    fake_host.install(box, AGENT)


def prepare(box, files, answers):
    """The saved home folder, a stand-in agent, and the files that a group of commands reads."""
    restore(box)
    install_agent(box, answers)
    box.write("transcript.jsonl", (PAYLOADS / "claude/transcript.jsonl").read_text())
    for name, text in files.items():
        box.write(name, text)


def flags(box, checkout):
    return json.loads(box.call("python3", Path(__file__).resolve().with_name("script_flags.py"), checkout).stdout)


def leaves(value):
    """The fields of a JSON value, without those that a longer one implies."""
    found = fields(value)
    implied = {name for name in found for other in found if other.startswith((f"{name} ", f"{name}.", f"{name}["))}
    return sorted(found - implied)


def fields(value, path=""):
    """Every field in a JSON value with its type, such as `.seats[].name str`. A null has no type."""
    found = set()
    if isinstance(value, dict):
        for name, member in value.items():
            inner = f"{path}.PATH" if name.startswith("/") else f"{path}.{name}"
            found |= {inner} | fields(member, inner)
    elif isinstance(value, list):
        for member in value:
            found |= fields(member, f"{path}[]")
    elif value is not None:
        found.add(f"{path} {'number' if type(value) in (int, float) else type(value).__name__}")
    return found


def finish_council(run, session, answers):
    """Hand in the answers, and take each default, until the session ends. Returns the steps on the way."""
    steps = []
    while (step := json.loads(run("council-next", session, "--json").stdout))["step"] != "done":
        steps.append(step["step"])
        assert len(steps) < 30, steps
        answer_step(run, step, answers)
    return steps


def answer_step(run, step, answers):
    calls = [call["id"] for call in step["calls"]]
    if not calls and step["questions"]:
        calls = [step["step"]]
    for call in calls:
        submit(run, step["session"], call, answers)
    if not calls:
        choice = step["default"] or step["choices"][0]
        run("council-submit", step["session"], "--step", step["step"], "--choice", choice)


def submit(run, session, call, answers):
    text = answers.get(call) or answers[call.partition("-")[0]]
    run("council-submit", session, "--step", call, "--from", "-", "--voice", "subagent", stdin=text)
