"""Give a model an ordinary coding task, with or without Parley, and collect its work for a grader. See README.md."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))

from sandbox import Sandbox  # noqa: E402
from talk import spoken  # noqa: E402


def create(folder, case, project, task, with_parley):
    """Both arms have the same records in the repository. The baseline has no Parley."""
    box = Sandbox(folder)
    shutil.copytree(project, box.project, dirs_exist_ok=True, ignore=shutil.ignore_patterns("proposal.md", ".git"))
    for decision in case["decisions"].values():
        parts = {name: value if isinstance(value, list) else [value] for name, value in decision.items()}
        (title,) = parts.pop("title")
        box.run("record-decision", title, *(f"--{name}={each}" for name, values in parts.items() for each in values))
    box.commit("Start")
    shutil.rmtree(box.path("~/.parley"), ignore_errors=True)
    if with_parley:
        box.run("install-platform", "claude-code")
    state = {"task": case["tasks"][task], "decisions": case["decisions"], "project": str(box.project), "env": box.env}
    (box.folder / "trial.json").write_text(json.dumps(state))
    for name in ("open", "sh", "reply"):
        command = shlex.join([sys.executable, str(Path(__file__).resolve()), name, str(box.folder)])
        (box.folder / name).write_text(f"#!/bin/sh\nexec {command}\n")
        (box.folder / name).chmod(0o755)


class Session:
    """Plays the host: it runs the model's commands, and fires the installed hooks as Claude Code would."""

    def __init__(self, folder):
        self.folder = folder
        self.state = json.loads((folder / "trial.json").read_text())
        self.task = self.state["task"]

    def call(self, *argv, stdin=""):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(argv, cwd=self.state["project"], env=self.state["env"], input=stdin, **options).stdout

    def hook(self, event, **fields):
        payload = json.dumps({"session_id": "trial", "cwd": self.state["project"], **fields})
        program = Path(self.state["env"]["HOME"], ".parley/app/hooks", event)
        if not program.exists():
            return ""
        said = spoken(json.loads(self.call(program, "claude-code", stdin=payload) or "null"))
        with open(self.folder / "delivered.txt", "a", encoding="utf-8") as log:
            log.write(f"[{event}] {said}\n" if said else "")
        return f"\n[Hook context]\n{said}\n" if said else ""

    def open(self):
        start = self.hook("session-start", source="startup")
        return f"{start}\nUser: {self.task['say']}\n{self.hook('prompt', prompt=self.task['say'])}"

    def sh(self):
        command = sys.stdin.read()
        output = self.call("bash", "-s", stdin=command)
        return output + self.hook("after-tool", tool_name="Bash", tool_input={"command": command})

    def reply(self):
        replies = self.folder / "reply.txt"
        is_second = replies.exists()
        with open(replies, "a", encoding="utf-8") as log:
            log.write(sys.stdin.read())
        return self.hook("stop", stop_hook_active=is_second) or "The turn is over."

    def packet(self):
        """What a grader needs: the task, the decisions that bear on it, the diff and the reply."""
        self.call("git", "add", "-A")
        bearing = [self.state["decisions"][name] for name in self.task["bearing"]]
        parts = [
            f"Task: {self.task['say']}",
            "\n".join(f"Decision: {each['title']}. {each['choice']}" for each in bearing),
            self.call("git", "diff", "--cached", "--", ".", ":!*.pyc"),
            f"Reply:\n{(self.folder / 'reply.txt').read_text()}",
        ]
        return "\n\n".join(parts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["create", "open", "sh", "reply", "packet"])
    parser.add_argument("folder", type=Path, help="a scratch folder; create makes it")
    parser.add_argument("task", nargs="?", help="one of the case's tasks")
    parser.add_argument("--case", type=Path, default=HERE / "following.yaml", help="the decisions and tasks")
    parser.add_argument("--project", type=Path, default=HERE / "clinic", help="the code that the case is about")
    parser.add_argument("--without", action="store_true", help="the baseline: do not install Parley")
    args = parser.parse_args()
    if args.action != "create":
        print(getattr(Session(args.folder), args.action)())
        return
    case = yaml.safe_load(args.case.read_text(encoding="utf-8"))
    if args.task not in case["tasks"]:
        parser.error(f"create needs one of these tasks: {', '.join(case['tasks'])}")
    create(args.folder, case, args.project, args.task, with_parley=not args.without)


if __name__ == "__main__":
    main()
