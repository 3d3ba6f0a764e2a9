"""Use a released checkout as a person would, and save what it stored and answered in fixtures/.

PYTHONPATH=tests/support:lib .venv/bin/python tests/compatibility/record_release.py CHECKOUT

The fixtures stand for files on users' disks, so never record them again to make a test pass.
"""

import json
import os
import re
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

import released
import yaml

import council_script
from records import MADR, NYGARD
from sandbox import PAYLOADS, Sandbox

OUTLINE = """# Discussion: Mail queue

## 🔵 Current Focus
- How failed mail is retried

## ⚪ Pending
- [ ] Q1: Where does mail wait?
- [ ] Q2: How often is it retried?

## ✅ Confirmed

## ❌ Rejected
- Sending inside the request
  - It makes checkout slow

## ⏸️ Deferred
- Bounce handling
"""
SPEC_PARTS = {
    "1. **Short": "1. **Export** — as JSON.",
    "a ### heading": "### Export format\n**Choice**: JSON lines\n**Rationale**: It streams\n"
    "**Alternatives considered**: XML",
    "| Short": "| Export | a file appears | `[unit]` |",
}
STORY = """## Export orders
**Story**: 1
**Status**: Pending
**Blocked by**: —
**Satisfies**: 1

**Acceptance Criteria**:
- A file appears [unit]

### Write the file
**Task**: 1.1
**Status**: Pending
"""
HANDOVER = """## Session Summary
Mail and orders were settled.
## What Was Done
- Chose the outbox.
## Key Decisions Made
- Mail waits in Postgres.
## Pitfalls & Gotchas
- The staging relay drops attachments.
## Open Questions
- How often is mail retried?
## Next Steps
1. Write the outbox migration.
"""
DECISION_FIELDS = ("key", "title", "status", "source", "date", "choice", "reason", "supersedes", "superseded_by")
GATE = "sh check.sh"
PLAN = f"# PRD: {{}}\n\n## Quality Gates\n- `{GATE}`\n\n## User Stories\n\n"
GREETINGS = (
    "### US-001: Say hello\n- [ ] hello.txt says hello\n\n"
    "### US-002: Say goodbye\nDepends on: US-001\n- [ ] bye.txt says goodbye\n"
)
BROKEN = {
    "docs/adr/0090-broken.md": "# 90. Broken\n\n## Status\n\nSuperseded by [91](0091-gone.md)\n\n## Decision\n\nX\n",
    "docs/epics/09-epic-broken.md": "# Broken\n\n**Status**: Pending\n",
    ".parley/agents/council-broken.md": "# Broken\n",
}
# The code, this script's own files, caches, and the long prompts of calls that are over.
LEFT_OUT = r"""(?x)
    \.parley/app/ | project/\.git/ | answers\.json | calls\.jsonl | .*\.sqlite | .*/cache/ | \.parley/state/charges/
    | \.parley/state/agents/.*/prompt\.md
    | .*/briefs/(?!\.gitignore|position-skeptic) | .*/sessions/(?!photo).*/briefs/position
"""

# Each group runs in order on a fresh copy of the saved home, after `prepare`. Every line gets --json.
COMMANDS = {
    "log": """
        find-decisions
        find-decisions outbox
        find-decisions --file app.py
        list-discussions
        check-precipitation
        export-adr --dry-run
        show-settled docs/specifications/01-spec-orders.md
        session-context --session writing
        write-handover
        write-handover --from handover.md
        room roster
        room show --session talking
        room note --session talking 'Decision: Cache for an hour.'
        room close --session talking
        record-decision 'Retry hourly' --discussion mail-queue --item Q2 --choice Hourly --reason Enough
        new-discussion Backups
        find-workspaces
        list-platforms
        list-scripts
    """,
    "problems": """
        check-decisions
        check-document
        check-extensions
        doctor
    """,
    "council": """
        council-sessions list
        council-sessions list --all
        council-sessions status {decided}
        council-sessions status {unfinished}
        council-sessions resume {unfinished}
        council-next {unfinished}
        council-next {decided}
        council-submit {unfinished} --step position-skeptic --from position.md --voice subagent
        council-sessions archive {quick}
        council-sessions cleanup --dry-run
        council-workspaces list
        council-assemble {seating}
        council-next {seating}
        council-start --quick 'Print labels'
        council-run --brainstorm 'Name the app'
    """,
    "building": """
        approve-gates --check
        run-gates
        ralf status
        task-board list
        task-board add 'Write the manual'
        task-board claim T1 --owner writer
        task-board release T1
        task-board done T1
        task-board import wave.md
        team-run wave.md
        team-run wave.md --report
        approve-gates --gate 'sh check.sh' --yes
    """,
    "agents": """
        run-agent none 'Read the code'
        agent-status --all
        show-usage
        show-usage transcript.jsonl
        agent-status scout
        launch-agent artisan 'Wait for a note'
        agent-broadcast --all 'Mind the tests'
        agent-status artisan --stop
    """,
}


def council_answers():
    calls = [f"{kind}-{member}" for kind in ("position", "converge") for member in council_script.MEMBERS]
    calls += ["questions-3", "questions", "answers", "brief", "assembly", "ideas", "challenge"]
    calls += ["prd", "design", "sketch", "synthesis"]
    answers = {call: council_script.answer(call) for call in calls}
    answers["prd"] = answers["prd"].replace("make test", GATE)
    answers["observations"] = "- skeptic/threat-model: Ask who can read the backups"
    return answers


def discuss(box, run):
    def decide(title, *more):
        return run("record-decision", title, "--choice", title, "--reason", "It is simplest", *more)

    run("new-discussion", "Prices")
    decide("Charge by the hour")
    run("close-discussion")
    run("new-discussion", "Mail queue")
    [outline] = box.project.glob(".discuss/*/mail-queue/outline.md")
    outline.write_text(OUTLINE)
    decide("Queue mail in Redis", "--item", "Q1")
    decide("Queue mail in a Postgres outbox", "--supersedes", "D01", "--rejected", "Redis: a second store to run")
    run("export-adr")
    run("check-precipitation", "--round")
    for question in ("Who reads bounces?", "Is order kept?"):
        outline.write_text(outline.read_text().replace("- [ ] Q2", f"- [ ] {question}\n- [ ] Q2"))
        run("check-precipitation", "--round")


def consult_and_specify(box, run):
    run("room", "open", "--session", "closed", "--topic", "Orders", "Margot")
    run("room", "note", "--session", "closed", "Decision: Keep orders in files. Why: it is quick.")
    notes = "Decision: Keep orders in Postgres. Why: joins. Replaces: D1\nOpen: Who owns the schema?"
    source = run("room", "close", "--session", "closed", notes).stdout.splitlines()[0]
    for kind in ("discover", "spec", "epics"):
        path = run("new-document", kind, "Orders", "--source", source).stdout.splitlines()[0]
        text = box.read(path)
        if kind == "epics":
            text = re.sub(r"(?s)<!--.*-->", STORY, text)
        for hint, content in SPEC_PARTS.items():
            text = re.sub(rf"<!-- todo: {re.escape(hint)}.*-->", content, text)
        box.write(path, re.sub(r"<!-- todo.*-->", "None.", text))
        run("track-document", "--finish")
        source = path
    run("room", "open", "--session", "talking", "--topic", "Caching", "Margot", "Bella")
    run("room", "lead", "--session", "talking", "Bella")
    run("room", "note", "--session", "talking", "Decision: Cache at the edge. Why: it is near.\nOpen: For how long?")
    run("save-progress", "--session", "writing", "--skill", "spec", "--field", "Section=3 of 6", "--next", "Ask on tax")


def hold_councils(run, answers):
    def start(mode, idea, until=None):
        step = json.loads(run("council-start", mode, idea, "--json").stdout)
        while step["step"] != (until or "done"):
            released.answer_step(run, step, answers)
            step = json.loads(run("council-next", step["session"], "--json").stdout)
        return step["session"]

    sessions = {
        "decided": start("--guided", "Offline sync"),
        "unattended": json.loads(run("council-run", "Shared notebooks", "--yes", "--json").stdout)["session"],
        "quick": start("--quick", "Draft autosave"),
        "seating": start("--standard", "Tag colours", until="review-assembly"),
        "unfinished": start("--standard", "Photo attachments", until="position"),
    }
    for member in ("architect", "advocate"):
        released.submit(run, sessions["unfinished"], f"position-{member}", answers)
    return sessions


def build(box, run):
    """The first story is done, and the second has failed one check."""
    run("task-board", "add", "Write the migration")
    run("task-board", "add", "Switch the reads over", "--after", "T1")
    run("run-agent", "scout", "Find the risks")
    box.commit()
    run("ralf", "start", "prd.md", "--constraints", "Plain text only")
    box.write("hello.txt", "hello\n")
    box.write("tests/test_hello.sh", "grep -q hello hello.txt\n")
    run("ralf", "check")
    failing = box.write("tests/test_bye.sh", "grep -q goodbye bye.txt\n")
    run("ralf", "check", "--note", "Forgot the file", code=1)
    failing.unlink()


def use(box, run, answers):
    box.write("~/.claude/settings.json", '{\n  "model": "opus"\n}\n')
    run("install-platform", "claude-code")
    box.write("~/.parley/config.yaml", "handover:\n  summary: never\n  keep: 5\n")
    box.write(".parley.yaml", "stale_threshold: 4\n")
    box.write("app.py", "notes = []\nsave = notes.append\n")
    box.write("check.sh", 'for test in tests/test_*.sh; do sh "$test" || exit 1; done\n')
    box.write("tests/test_app.sh", "grep -q notes app.py\n")
    box.write("prd.md", PLAN.format("Greetings") + GREETINGS)
    box.write("wave.md", PLAN.format("Waving") + "### US-001: Wave\n- [ ] wave.txt waves\n")
    box.write("docs/adr/0007-keep-invoices.md", NYGARD)
    box.write("docs/adr/0008-sign-webhooks.md", MADR)
    box.commit()
    released.install_agent(box, answers)
    run("launch-workspace")
    run("approve-gates", "--gate", GATE, "--yes")
    discuss(box, run)
    consult_and_specify(box, run)
    sessions = hold_councils(run, answers)
    run("write-handover", "--from", "-", "--tag", "mail", stdin=HANDOVER)
    payload = box.payload("claude/hook-PreCompact-auto.json")
    payload.update(cwd=str(box.project), transcript_path=str(PAYLOADS / "claude/transcript.jsonl"))
    box.call(box.path("~/.parley/app/hooks/pre-compact"), "claude-code", stdin=json.dumps(payload))
    build(box, run)
    return sessions


def home_folder(box):
    values = {value: mark for mark, value in released.marks(box).items()}
    values[box.git("rev-parse", "HEAD").strip()] = released.HEAD
    values[str(PAYLOADS)] = "@HOME@/transcripts"
    values[Path("/proc/sys/kernel/random/boot_id").read_text().strip()] = "an-earlier-boot"
    saved = {"links": {}, "files": {}}
    for path in sorted(box.home.rglob("*"), key=lambda path: path.lstat().st_mtime_ns):
        name = released.replaced(path.relative_to(box.home).as_posix(), values)
        if re.match(LEFT_OUT, name):
            continue
        if path.is_symlink():
            saved["links"][name] = released.replaced(os.readlink(path), values)
        elif path.is_file():
            saved["files"][name] = released.replaced(path.read_text(encoding="utf-8"), values)
    return saved


def hook_commands(box, run):
    """The lines that an install wrote into any host's settings."""
    run("install-platform", "all")
    found = set()
    for path in box.home.rglob("*.json"):
        if ".parley" not in path.relative_to(box.home).parts:
            found.update(map(json.loads, re.findall(r'"[^"\n]*\.parley/app/hooks/[^\n]*"', path.read_text())))
    return sorted(found)


def json_fields(checkout, group, sessions, answers):
    inputs = {"handover.md": HANDOVER, "position.md": answers["position-skeptic"]}
    wanted = {name: text for name, text in inputs.items() if name in COMMANDS[group]}
    wanted = BROKEN if group == "problems" else wanted
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        released.prepare(box, wanted, answers)
        calls = []
        for line in COMMANDS[group].format(**sessions).strip().splitlines():
            done = box.call(checkout / "bin/parley", *shlex.split(line), "--json", code=None)
            assert done.stdout, (line, done.stderr)
            calls.append({"command": line.strip(), "fields": released.leaves(json.loads(done.stdout))})
    return {"files": wanted, "calls": calls}


def save(name, value):
    def represent(dumper, text):
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)

    yaml.SafeDumper.add_representer(str, represent)
    text = yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=120, default_flow_style=None)
    released.FIXTURES.mkdir(parents=True, exist_ok=True)
    (released.FIXTURES / f"{name}.yaml").write_text(text, encoding="utf-8")


def main(checkout):
    answers = council_answers()
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        box.call(checkout / "bin/parley", "install-platform", "--only", "code")
        run = partial(box.call, box.path("~/.parley/bin/parley"))
        sessions = use(box, run, answers)
        save("home", home_folder(box))
        listed = json.loads(run("find-decisions", "--limit", "500", "--json").stdout)
        decisions = [{name: each[name] for name in DECISION_FIELDS} for each in listed]
        save("contents", {"sessions": sessions, "answers": answers, "decisions": decisions})
        interface = {
            "make": re.findall(r"(?m)^([a-z-]+):.*## ", (checkout / "Makefile").read_text()),
            "hooks": hook_commands(box, run),
            "flags": released.flags(box, checkout),
        }
    interface["json"] = {group: json_fields(checkout, group, sessions, answers) for group in COMMANDS}
    save("interface", interface)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
