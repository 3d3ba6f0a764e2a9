"""Firing an installed hook on a sample project, in a scratch HOME so that nothing real is touched or sent."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from parley import files, git
from parley.hosts.dialects import PROJECT_VARIABLES, REPLIES
from parley.hosts.registration import Call
from parley.install import app

OUTLINE = "# Discussion: Sample\n\n## Confirmed\n| Decision | Description | Document |\n|---|---|---|\n"
ITEM = "Sample item"
DECISION = "Queue mail in an outbox table"
RULE = "import redis"
RECORD = (
    f"# 1. {DECISION}\n\n**Status**: Accepted\n**Applies To**: `src/**`\n**Forbids**: `{RULE}`\n\n"
    "## Decision\n\nMail waits in an outbox table, and not in Redis.\n"
)
GOVERNED = "src/mail.py"
SECONDS = 20


def _payload(event: str, project: Path) -> str:
    payload: dict[str, object] = {"session_id": "doctor", "cwd": str(project), "source": "startup", "trigger": "auto"}
    if event == "prompt":
        payload["prompt"] = f"Queue the mail of {GOVERNED} in Redis instead of the outbox table"
    elif event == "after-tool":
        payload.update(tool_name="Edit", tool_input={"file_path": str(project / GOVERNED)})
    return json.dumps(payload)


def _run(call: Call, home: Path) -> subprocess.CompletedProcess[str]:
    """It starts outside the project, as Cursor's hooks do, so a hook that gets no payload has nothing to say."""
    line, payload = call.command, _payload(call.event, home / "project")
    if call.by_here_document:
        line, payload = f"{line} <<'PAYLOAD'\n{payload}\nPAYLOAD", ""
    left_out = (*PROJECT_VARIABLES, "PARLEY_CHILD", "PARLEY_AGENT", "PARLEY_PYTHON")
    kept = {name: value for name, value in os.environ.items() if name not in left_out and not name.startswith("GIT_")}
    return subprocess.run(
        ["/bin/sh", "-c", line],
        input=payload,
        cwd=home,
        env={**kept, "HOME": str(home)},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=SECONDS,
    )


def _fault(done: subprocess.CompletedProcess[str], home: Path, expected: dict[str, str]) -> str:
    log = "".join(files.read_text(path) for path in home.glob(".parley/logs/*.log"))
    if errors := [line.rpartition("discuss-hooks | ")[2] for line in log.splitlines() if "| ERROR" in line]:
        return errors[-1]
    if done.returncode or done.stderr:
        return f"it ended with status {done.returncode}: {done.stderr.strip()[-200:]}"
    try:
        json.loads(done.stdout.strip() or "{}")
    except ValueError:
        return "its answer is not JSON"
    return next((f"it said nothing about {what}" for text, what in expected.items() if text not in done.stdout), "")


def _play(call: Call, home: Path) -> str:
    """One turn, which confirms an item without a document and breaks a rule."""
    project, replies = home / "project", REPLIES[call.dialect]
    ends_turn = call.event == "stop" or (call.event == "after-tool" and "stop" not in replies)
    outline = project / ".discuss" / time.strftime("%Y-%m-%d") / "sample/outline.md"
    files.write(outline, OUTLINE)
    files.write(project / "docs/adr/0001-outbox.md", RECORD)
    expected = {}
    if ends_turn or (call.event == "session-start" and call.event in replies):
        expected[ITEM] = "an unwritten decision"
    if call.event in ("prompt", "after-tool"):
        expected[DECISION] = "a recorded decision"
    if ends_turn:
        # GIT_DIR, if the user has set it, must not take the sample's place.
        if git.ask(project, f"--git-dir={project / '.git'}", "init", "--quiet", "--template=") is not None:
            expected[f"{GOVERNED}:1"] = "a broken rule"
        _run(call, home)  # Lets it see the project before the turn.
        expected.pop(DECISION, None)  # That call was told, and each is said once.
    files.write(outline, f"{OUTLINE}| D1: {ITEM} | Has no document | |\n")
    files.write(project / GOVERNED, f"{RULE}\n")
    return _fault(_run(call, home), home, expected)


def fire(call: Call) -> str:
    """What went wrong; empty if the hook answered as it should."""
    script = app.folder() / "hooks" / call.event
    if not os.access(script, os.X_OK):
        return f"{script} is missing or not executable"
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        (home / ".parley").mkdir()
        (home / ".parley/app").symlink_to(app.folder())
        try:
            return _play(call, home)
        except subprocess.TimeoutExpired:
            return f"it took more than {SECONDS} seconds"
