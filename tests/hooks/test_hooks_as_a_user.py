"""The hooks in each sh, run by a user other than root, since root may read and write anything."""

import json
import os
import shutil
import tempfile

import pytest

from sandbox import PAYLOADS, ROOT, Sandbox
from talk import Talk, spoken

NOBODY = 65534


class User:
    """A copy of Parley and a box with a discussion, all of which that user owns."""

    def __init__(self, folder):
        self.box = box = Sandbox(folder)
        for name in ("bin", "lib", "hooks"):
            shutil.copytree(ROOT / name, box.folder / "code" / name, ignore=shutil.ignore_patterns("__pycache__"))
        self.talk, self.shell, self.identity = Talk(box), [], {}
        if os.geteuid() == 0:
            if not os.path.exists("/usr/bin/python3"):
                pytest.skip("needs a Python that other users can run")
            self.use("python3", "/usr/bin/python3")
            self.identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (box.folder, *box.folder.rglob("*")):
                os.lchown(path, NOBODY, NOBODY)

    def use(self, tool, program):
        (self.box.tools / tool).unlink()
        (self.box.tools / tool).symlink_to(program)

    def hook(self, event, host="claude-code", **fields):
        payload = json.dumps({"session_id": "one", "workspace_roots": [str(self.box.project)], **fields})
        done = self.box.call(*self.shell, self.box.folder / "code/hooks" / event, host, stdin=payload, **self.identity)
        assert done.stderr == ""
        return spoken(json.loads(done.stdout or "null"))

    def suggestions(self):
        """Whether each of three turns that edit the outline draws one."""
        answers = []
        for _ in range(3):
            self.talk.edit()
            answers.append("a suggestion" in self.hook("stop"))
        return answers


@pytest.fixture
def user():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users.
        yield User(folder)


@pytest.mark.parametrize("shell", [["dash"], ["busybox", "sh"], ["bash", "--posix"]])
def test_every_hook_runs_in_any_sh(user, shell):
    program = shutil.which(shell[0]) or pytest.skip(f"{shell[0]} is not installed")
    box, user.shell = user.box, [program, *shell[1:]]
    if shell[0] == "busybox":
        for tool in ("cat", "tr", "grep", "date", "mkdir", "tail", "sed", "head", "find"):
            user.use(tool, program)
    transcript = box.write("~/transcript.jsonl", (PAYLOADS / "claude/transcript.jsonl").read_text())

    assert user.suggestions() == [False, False, True]
    assert user.hook("pre-compact", trigger="auto", transcript_path=str(transcript)) == ""
    assert "HANDOVER-" in user.hook("session-start", source="compact")
    assert user.hook("session-start", "gemini", source="startup") == ""
    assert user.talk.folder in user.hook("prompt", "gemini", prompt="long " * 2000)
    user.talk.confirm("Use an outbox")
    assert "Use an outbox" in user.hook("after-tool", "cline-extension")
    assert user.hook("session-end") == ""
    assert "ERROR" not in box.log()


@pytest.mark.parametrize("locked", [".discuss", "~/"])
def test_a_read_only_folder_does_not_stop_the_reminder(user, locked):
    user.box.path(locked).chmod(0o555)
    assert user.suggestions() == [False, False, True]
    assert ("is read-only" in user.box.log()) == (locked == ".discuss")


def test_an_unreadable_note_does_not_stop_the_reminder(user):
    for name in ("notes/private.md", "decisions/D01-private.md"):
        user.box.write(f"{user.talk.folder}/{name}", "Words\n").chmod(0)
    assert user.suggestions() == [False, False, True]


def test_a_read_only_project_still_gets_its_handover(user):
    user.box.project.chmod(0o555)
    user.hook("pre-compact", trigger="auto", transcript_path=user.talk.transcript("Read"))
    assert "Goal: go on" in user.hook("session-start", source="compact")
