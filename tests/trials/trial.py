"""Play the user's side of a scenario to a real model, and check the files that it leaves. See README.md."""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))

from checks import failure  # noqa: E402
from sandbox import ROOT, Sandbox  # noqa: E402
from talk import spoken  # noqa: E402

SCENARIOS = yaml.safe_load((HERE / "scenarios.yaml").read_text(encoding="utf-8"))
AGREE = "Yes, go with what you recommend. Don't build anything yet."
MOST_AGREEMENTS = 16


class Trial:
    """A scratch HOME with Parley installed, the shop as its project, and the conversation so far."""

    def __init__(self, folder):
        self.file = Path(folder).resolve() / "trial.json"
        self.state = json.loads(self.file.read_text())
        self.project, self.home = Path(self.state["project"]), Path(self.state["env"]["HOME"])
        self.turns = SCENARIOS[self.state["name"]]["turns"]

    @classmethod
    def create(cls, name, folder):
        box = Sandbox(folder)
        shutil.copytree(HERE / "shop", box.project, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        for path, text in SCENARIOS[name].get("files", {}).items():
            box.write(path, text)
        box.commit("Start")
        box.git("tag", "start")
        box.run("install-platform", "claude-code")
        if gate := SCENARIOS[name].get("gate"):
            box.run("approve-gates", "--gate", gate, "--yes")
        shell = shlex.join([shutil.which("env"), "-i", *(f"{key}={value}" for key, value in box.env.items()), "bash"])
        (box.folder / "sh").write_text(f"#!/bin/sh\ncd {shlex.quote(str(box.project))} && exec {shell} -s\n")
        (box.folder / "sh").chmod(0o755)
        state = {"name": name, "project": str(box.project), "env": box.env, "turn": 0, "agreed": 0, "session": 0}
        (box.folder / "trial.json").write_text(json.dumps({**state, "reminded": False, "log": [], "results": []}))
        return cls(folder)

    def call(self, *argv, stdin=""):
        return subprocess.run(
            argv, cwd=self.project, env=self.state["env"], input=stdin, capture_output=True, text=True
        )

    def parley(self, *args):
        return self.call(self.home / ".parley/bin/parley", *args)

    def hook(self, event, **fields):
        payload = json.dumps({"session_id": f"trial-{self.state['session']}", "cwd": str(self.project), **fields})
        answer = self.call(self.home / ".parley/app/hooks" / event, "claude-code", stdin=payload).stdout
        return spoken(json.loads(answer or "null"))

    def note(self, who, text):
        self.state["log"].append({"session": self.state["session"], "who": who, "text": text})
        self.file.write_text(json.dumps(self.state, ensure_ascii=False, indent=1))
        return text

    def open_session(self):
        """What a host shows at the start: its skills, the start hook's text, and the first message."""
        self.state["session"] += 1
        lines = [f"You are a coding assistant in {self.project}. Read a skill's file when a request calls for it:"]
        for path in sorted(self.home.glob(".claude/skills/*/SKILL.md")):
            lines.append(f"- {yaml.safe_load(path.read_text().split('---')[1])['description']} ({path})")
        context = self.hook("session-start", source="startup")
        return self.note("user", "\n".join([*lines, "", context, "", self.message()]))

    def message(self):
        """The user's next words, with a slash command expanded as a host would."""
        text = self.turns[self.state["turn"]]["say"]
        if command := re.match(r"/(\S+) ?(.*)", text):
            path = next(self.home.glob(f".claude/commands/{command[1]}.md"), None)
            path = path or self.home / f".claude/skills/{command[1]}/SKILL.md"
            text += f"\n\n[{path}]\n" + path.read_text().split("---\n", 2)[2].replace("$ARGUMENTS", command[2])
        return f"User: {text}"

    def reply(self, text):
        """Take the model's reply. Returns what it hears next, or None when its session is over."""
        state, turn = self.state, self.turns[self.state["turn"]]
        self.note("model", text)
        reminder = self.hook("stop", stop_hook_active=state["reminded"])
        if state["reminded"]:
            text = state["log"][-3]["text"] + text
        state["reminded"] = bool(reminder)
        if reminder:
            return self.note("hook", f"Hook: {reminder}")
        if "until" in turn and state["agreed"] < MOST_AGREEMENTS and not self.has_made(turn["until"]):
            state["agreed"] += 1
            return self.note("user", f"User: {AGREE}")
        for check in turn.get("checks", []):
            state["results"].append([state["turn"] + 1, check, failure(check, self.project, text, self.parley)])
        state["turn"], state["agreed"] = state["turn"] + 1, 0
        if self.finished or self.turns[state["turn"]].get("new_session"):
            self.note("end", "")
            return None
        return self.note("user", self.message())

    def has_made(self, pattern):
        in_progress = any(self.project.glob("docs/plans/.cpm-progress*.md")) and pattern.startswith("docs/")
        return any(self.project.glob(pattern)) and not in_progress

    @property
    def finished(self):
        return self.state["turn"] == len(self.turns)

    def run(self, host):
        """Each turn is one run-agent call that is given the session so far. It uses your own login."""
        while not self.finished:
            heard = self.open_session()
            while heard:
                log = [each for each in self.state["log"] if each["session"] == self.state["session"]]
                history = "\n\n".join(
                    f"You: {each['text']}" if each["who"] == "model" else each["text"] for each in log
                )
                prompt = f"{history}\n\nTake your next turn. Here the user does answer, so you may end with questions."
                options = ["--host", host, "--write", "--allow", "~/.parley/bin/parley", "--allow", "make test"]
                agent = [ROOT / "bin/parley", "run-agent", "none", "--from", "-", *options]
                answer = subprocess.check_output(agent, cwd=self.project, input=prompt, text=True)
                heard = self.reply(answer)

    def score(self):
        failed = [result for result in self.state["results"] if result[2]]
        for turn, check, why in failed:
            print(f"turn {turn}: {check}: {why}")
        passed = len(self.state["results"]) - len(failed)
        print(f"{self.state['name']}: {passed} of {len(self.state['results'])} checks hold")
        return 0 if self.finished and not failed else 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["run", "create", "open", "reply", "score"])
    parser.add_argument("folder", type=Path, help="a scratch folder; run and create make it")
    parser.add_argument("scenario", nargs="?", choices=SCENARIOS)
    parser.add_argument("--host", default="claude-code")
    args = parser.parse_args()
    if args.action in ("run", "create") and not args.scenario:
        parser.error(f"{args.action} needs a scenario")

    trial = Trial.create(args.scenario, args.folder) if args.action in ("run", "create") else Trial(args.folder)
    if args.action == "run":
        trial.run(args.host)
    elif args.action == "open":
        print(trial.open_session())
    elif args.action == "reply":
        print(trial.reply(sys.stdin.read()) or "The session is over.")
    return trial.score() if args.action in ("run", "score") else 0


if __name__ == "__main__":
    sys.exit(main())
