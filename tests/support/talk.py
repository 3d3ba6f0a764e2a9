"""A discussion in a sandbox, edited as a model would edit it."""

import json
import os
import time

import yaml


def spoken(answer):
    """The text in any host's answer to a hook."""
    answer = (answer or {}).get("hookSpecificOutput", answer or {})
    return next(
        (
            answer[key]
            for key in ("reason", "additionalContext", "followup_message", "text", "contextModification")
            if key in answer
        ),
        "",
    )


class Talk:
    def __init__(self, box, topic="Mail queue"):
        self.box, self.edits = box, 0
        self.folder = box.run("new-discussion", topic).stdout.splitlines()[0]
        self.outline = box.path(f"{self.folder}/outline.md")
        self.key = self.folder.removeprefix(".discuss/")

    def add(self, heading, line):
        text = self.outline.read_text()
        at = text.index("\n", text.index(heading))
        self.outline.write_text(f"{text[:at]}\n{line}{text[at:]}")

    def edit(self):
        self.edits += 1
        self.add("⚪ Pending", f"- [ ] Q{self.edits}: Question {self.edits}?")

    def confirm(self, title):
        self.add("|---", f"| {title} | Agreed | |")

    def turns(self, count, **options):
        """That many turns that each edit the outline, and the hook's answer to each."""
        answers = []
        for _ in range(count):
            self.edit()
            answers.append(self.box.hook("stop", **options))
        return answers

    def record(self, title="Use an outbox", *more, **options):
        return self.box.run(
            "record-decision", title, "--discussion", self.folder, "--choice", "A table", *more, **options
        )

    def snapshot(self):
        return yaml.safe_load(self.box.read(".discuss/.snapshot.yaml"))

    def count(self):
        return self.snapshot()["discussions"][self.key]["outline"]["change_count"]

    def set_threshold(self, text):
        self.box.write(
            ".discuss/.snapshot.yaml", f"version: 1\nconfig:\n  stale_threshold: {text}\ndiscussions: {{}}\n"
        )

    def transcript(self, tool, **arguments):
        lines = [
            {"type": "user", "message": {"role": "user", "content": "go on"}},
            {
                "type": "assistant",
                "message": {
                    "id": "m",
                    "role": "assistant",
                    "content": [{"type": "tool_use", "id": "t", "name": tool, "input": arguments}],
                },
            },
        ]
        return str(self.box.write("~/transcript.jsonl", "".join(json.dumps(line) + "\n" for line in lines)))


def age(folder, hours):
    then = time.time() - hours * 3600
    for path in folder.rglob("*"):
        os.utime(path, (then, then))
