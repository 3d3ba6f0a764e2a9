"""The digest, and the block that points to it."""

import re
from urllib.parse import unquote

import pytest

from parley.decisions.rules import BLOCK_END, BLOCK_START
from records import NYGARD, decision, one_of_each

DIGEST = "docs/decision-digest.md"


def test_it_lists_what_is_in_force_and_check_follows_the_log(box):
    one_of_each(box)
    decision(box, "D02-a (b)", "No [print] <b>", head="**Applies To**: `src/**`\n**Forbids**: `print(`")
    decision(box, "D01-mine", "Private", folder=".discuss/2026-03-05/mine")
    box.write(".gitignore", "mine/\n")
    log = box.json("find-decisions")
    assert "AGENTS.md is out of date" in box.run("write-digest", "--check", code=1).stdout
    assert not box.path("AGENTS.md").exists()

    done = box.run("write-digest")
    assert done.stdout.startswith(f"{DIGEST}\nAGENTS.md\n")
    assert "git ignores" in done.stderr
    page = box.read(DIGEST)
    links = [box.path("docs") / unquote(link) for link in re.findall(r"(?m)^- \[.*\]\((\S+)\)", page)]
    in_force = [each for each in log if each["status"] in ("confirmed", "accepted") and each["title"] != "Private"]
    assert sorted(link.resolve() for link in links) == sorted(box.path(each["path"]) for each in in_force)
    for expected in ("Governs: `src/**`", "Never add: `print(`", "Not: Redis"):
        assert expected in page
    assert len(box.read("AGENTS.md").encode()) <= 600
    assert not box.path("CLAUDE.md").exists()
    assert box.json("find-decisions") == log

    box.commit()
    box.git("clone", "-q", "-c", "core.autocrlf=true", ".", "../clone")
    box.run("write-digest", "--check", cwd=box.path("~/clone/docs"))
    decision(box, "D03-new", "Something new")
    assert box.run("write-digest", "--check", code=1).stdout.startswith(f"{DIGEST} is out of date\nNext")


@pytest.mark.parametrize("setting", ["", "decisions:\n  include: [docs]\n"])
def test_it_is_not_read_back_from_among_records(box, setting):
    box.write(".parley.yaml", setting)
    for number in range(1, 4):
        box.write(f"docs/000{number}-invoices.md", NYGARD)
    decision(box, "D01-x", "Decision: status", "Status: accepted", folder=".discuss/2026-01-01/decision")
    log = box.json("find-decisions")
    box.run("write-digest")
    assert box.json("find-decisions") == log
    assert "digest" not in box.run("check-decisions", code=None).stdout


def test_only_the_block_changes(box):
    before = f"\ufeff# Rules\r\n\r\n```\r\n{BLOCK_START}\r\n```\r\n{BLOCK_START}\r\n".encode()
    after = f"{BLOCK_END}\r\n\r\nMine  ".encode()
    agents = box.write("AGENTS.md", before + b"old\r\n" + after)
    box.path("CLAUDE.md").symlink_to("AGENTS.md")
    box.write("GEMINI.md", "Be brief.")
    box.run("write-digest")
    assert agents.read_bytes().startswith(before + b"This project")
    assert agents.read_bytes().endswith(b"wins.\r\n" + after)
    assert box.path("CLAUDE.md").is_symlink()
    assert box.read("GEMINI.md").startswith(f"Be brief.\n\n{BLOCK_START}\n")
    box.write("GEMINI.md", box.read("GEMINI.md").replace(BLOCK_START, f"{BLOCK_START}\n"))  # As Prettier leaves it.
    assert "up to date" in box.run("write-digest").stdout


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("CLAUDE.md", f"{BLOCK_START}\nMine\n", "CLAUDE.md:1: the markers"),
        ("CLAUDE.md", f"{BLOCK_END}\nMine\n{BLOCK_START}\n", "damaged"),
        ("CLAUDE.md", f"{BLOCK_START}\n{BLOCK_END}\n" * 2, "damaged"),
        ("CLAUDE.md", f"{BLOCK_START[:-4]}\nMine\n{BLOCK_END} and mine\n", "damaged"),
        ("CLAUDE.md", "```\nopen\n", "code fence"),
        (DIGEST, "# My own page\n", "did not write"),
    ],
)
def test_a_refusal_writes_nothing(box, name, content, cause):
    box.write(name, content)
    assert cause in box.run("write-digest", code=1).stderr
    assert box.read(name) == content
    assert not box.path("AGENTS.md").exists()


def test_a_link_does_not_lead_it_outside(box):
    box.path("CLAUDE.md").symlink_to(box.write("~/notes.md", "Mine\n"))
    assert "leads outside" in box.run("write-digest", code=1).stderr
    assert box.read("~/notes.md") == "Mine\n"
