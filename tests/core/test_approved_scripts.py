"""Scripts that hosts run unasked stay inside the project and ~/.parley, whatever their flags and the project say."""

import json
import os
import shutil

import pytest

import showcase
from parley import scripts
from sandbox import ROOT, Sandbox

# Runs a script, and notes each program that it starts and each file that it opens below $OUTSIDE.
WATCHED = """
import os, runpy, sys
def is_bookkeeping(command):
    return any(os.path.basename(word) in os.environ["BOOKKEEPING"].split() for word in command[4:5])
def watch(event, args):
    if event == "open" and not isinstance(args[0], int) and os.path.isfile(args[0]):
        if os.path.realpath(args[0]).startswith(os.environ["OUTSIDE"]):
            os.write(2, f"ESCAPE: opened {args[0]}\\n".encode())
    elif event == "subprocess.Popen" and args[0] != "git" and not is_bookkeeping(args[1]):
        os.write(2, f"ESCAPE: started {args[1]}\\n".encode())
    elif event in ("socket.connect", "os.exec", "os.system", "os.fork"):
        os.write(2, f"ESCAPE: {event}\\n".encode())
sys.argv.pop(0)
sys.path.insert(0, os.path.dirname(sys.argv[0]))
sys.addaudithook(watch)
runpy.run_path(sys.argv[0], run_name="__main__")
"""
DRAFT = ".parley/drafts/draft.md"
BILLING = ".discuss/2026-04-21/ride-billing"
SPEC = "docs/specifications/01-spec-locks.md"
CALLS = (
    "amend-decision doc/adr/0001-postgres.md --revisit 2030-01-02",
    "check-changes",
    "check-decisions",
    "check-document",
    "check-extensions",
    "check-precipitation --round",
    "council-assemble",
    "council-next",
    "council-submit --step review-design --choice approve",
    "council-sessions archive unlocking",
    "council-start --mode audit",
    "council-steer --constraint Cheap",
    "find-decisions price",
    "find-workspaces",
    "gather-decisions",
    f"propose-decisions --from {DRAFT}",
    "launch-workspace",
    "list-discussions",
    "record-decision Tips --choice None --discussion ride-billing --supersedes doc/adr/0001-postgres.md",
    "close-discussion prices --force",
    "new-discussion Docks",
    f"new-document spec Docks --session new --source {BILLING}",
    "room open --session new-room architect",
    f"room close --session talk --from {DRAFT}",
    "save-progress --session heir --adopt writer --confirmed",
    "session-context --session writer",
    f"show-settled {SPEC}",
    "task-board add Paint",
    "track-document --session heir",
    "write-handover",
    f"write-handover --from {DRAFT}",
)
OUTWARD_CALLS = (
    "check-decisions {out}/.discuss",
    f"check-document {{out}}/{SPEC}",
    "close-discussion {out}/.discuss/2026-02-09/prices --force",
    "council-next {out}/.council",
    "council-start Docks --theme {out}/.parley/commands/council",
    f"council-start --from {{out}}/{DRAFT}",
    f"council-submit --step prd --from {{out}}/{DRAFT}",
    f"find-decisions --file {{out}}/{SPEC}",
    "gather-decisions {out}",
    f"propose-decisions --from {{out}}/{DRAFT}",
    "launch-workspace --template {out}",
    "new-discussion {out}/topic",
    f"new-document epics {{out}}/title --session {{out}}/id --source {{out}}/{SPEC}",
    f"record-decision Tips --choice None --discussion {{out}}/{BILLING}",
    "record-decision Tips --choice None --discussion ride-billing --supersedes {out}/doc/adr/0001-postgres.md",
    "room open --session {out}/id {out}/.parley/agents/council-skeptic.md",
    "room close Done --session talk --topic {out}/topic",
    "save-progress --adopt {out}/docs/plans/.cpm-progress-writer.md --confirmed",
    "save-progress --session {out}/id --skill spec",
    f"show-settled {{out}}/{SPEC}",
    f"task-board import {{out}}/{SPEC}",
    f"write-handover --from {DRAFT} --tag {{out}}/tag --session {{out}}/id",
)


@pytest.fixture(scope="module")
def busy_project(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("busy"))
    showcase.build(box)
    box.run("new-document", "spec", "Locks", "--session", "writer")
    box.run("room", "open", "architect", "--session", "talk")
    box.run("task-board", "add", "Oil the chains")
    box.run("check-precipitation", "--round")
    facts = box.run("write-handover").stdout
    sections = facts.partition("## sections: ")[2].partition(".\n")[0].split("; ")
    box.write(DRAFT, "".join(f"## {name}\nNone\n" for name in sections))
    box.run("write-handover", "--from", DRAFT)
    for name in ("README.md", "package.json", "Makefile", "compose.yaml", ".env.example", "docs/library/rules.md"):
        box.write(name, "{}\n")
    box.write(".parley.yaml", "stale_threshold: 3\n")
    box.write("docs/agents/roster.yaml", (ROOT / "agents/roster.yaml").read_text())
    for name in ("agents/council-skeptic.md", "commands/council.md", "commands/_council-engine.md"):
        box.write(f".parley/{name}", (ROOT / name).read_text())
    return box.project


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_every_approved_script_is_among_the_calls():
    assert {call.split()[0] for call in CALLS} >= {each.name for each in scripts.catalogue() if each.bookkeeping}


@pytest.fixture
def outside(box, busy_project):
    """A twin of the project, beyond its bounds."""
    for copy in (box.project, box.folder / "outside"):
        shutil.copytree(busy_project, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
    return box.folder / "outside"


def escapes(box, outside, calls):
    before, found = contents(outside), []
    env = {"OUTSIDE": outside, "BOOKKEEPING": " ".join(each.name for each in scripts.catalogue() if each.bookkeeping)}
    for call in calls:
        script, *args = call.split()
        done = box.call("python3", "-c", WATCHED, ROOT / "bin" / script, *args, env=env, code=None)
        assert done.returncode in (0, 1), done.stderr
        found += [f"{call}: {line}" for line in done.stderr.splitlines() if line.startswith("ESCAPE")]
    return found + [f"changed {path}" for path, _ in contents(outside).items() ^ before.items()]


@pytest.mark.parametrize("linked", ["*", "*/*", "*/*/*", "*/*/*/*", "**/*.md"])
def test_links_in_a_project_lead_no_script_outside(box, outside, linked):
    for name in [path.relative_to(outside) for path in outside.glob(linked)]:
        shutil.rmtree(box.path(name)) if box.path(name).is_dir() else box.path(name).unlink()
        box.path(name).symlink_to(outside / name)
    assert escapes(box, outside, CALLS) == []


def test_no_argument_leads_a_script_outside(box, outside):
    way = os.path.relpath(outside, box.project)
    assert escapes(box, outside, [call.format(out=way) for call in OUTWARD_CALLS]) == []


def test_a_hooks_payload_cannot_be_handed_to_an_approved_script(box):
    notes = box.write("~/notes.md", "mine")
    box.run("new-discussion", "Cache")
    payload = json.dumps({"cwd": str(box.project)})
    for script in ("session-context", "check-precipitation"):
        assert "--hook is for" in box.run(script, "--hook", "../../../../notes", "roo", stdin=payload, code=2).stderr
    assert notes.read_text() == "mine"


def test_a_folder_laid_out_as_a_repository_cannot_name_a_program(box):
    folder = box.write("docs/.parley.yaml", "").parent
    box.write("docs/.gitattributes", "* filter=own\n")
    box.git("init", "-q", "--bare", "--template=", folder)
    box.git("--git-dir=.", "--work-tree=.", "add", ".gitattributes", cwd=folder)
    box.write("docs/config", '[core]\nrepositoryformatversion = 0\nworktree = .\n[filter "own"]\nclean = touch ran\n')
    os.utime(folder / ".gitattributes", (1, 1))
    box.run("write-handover", cwd=folder)
    assert not (folder / "ran").exists()
