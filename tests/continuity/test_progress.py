"""Progress files: saving, adopting, and files as people and other tools leave them."""

import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conversation import KEY, start
from parley.formats import progress
from sandbox import ROOT

FILE = "docs/plans/.cpm-progress-one.md"
SAMPLE = """# CPM Session State

**Skill**: cpm:spec
**Section**: 2 of 6

## Completed Sections

- Offline first

## Next Action

Ask about sync
"""


def save(box, *args, session="one", **options):
    return box.run("save-progress", "--session", session, *args, **options)


def age(path, hours):
    os.utime(path, (time.time() - hours * 3600,) * 2)


def test_saves_the_documented_format_hidden_from_git(box):
    args = ("--skill", "spec", "--field", "Section=2 of 6", "--next", "Ask about sync", "--from", "-")
    assert save(box, *args, stdin="## Completed Sections\n\n- Offline first\n").stdout.startswith(FILE + "\n")
    assert box.read(FILE) == SAMPLE
    assert box.git("status", "--porcelain") == ""


def test_a_later_save_changes_only_what_it_names(box):
    box.write(FILE, SAMPLE)
    save(box, "--field", "Section=3 of 6", "--next", "Ask about scope")
    assert box.read(FILE) == SAMPLE.replace("2 of", "3 of").replace("sync", "scope")


def test_the_session_comes_from_the_hosts_variable_or_is_left_out(box):
    box.run("save-progress", "--skill", "spec", env={"CLAUDE_CODE_SESSION_ID": "one"})
    box.run("save-progress", "--skill", "epics")
    assert "cpm:spec" in box.read(FILE)
    assert "cpm:epics" in box.read("docs/plans/.cpm-progress.md")


def test_another_skills_state_and_an_empty_draft_are_refused(box):
    box.write(FILE, SAMPLE)
    assert "belongs to cpm:spec" in save(box, "--skill", "party", code=1).stderr
    assert "is empty" in save(box, "--from", "-", code=1).stderr
    assert box.read(FILE) == SAMPLE


def test_secrets_are_not_saved(box):
    save(box, "--skill", "spec", "--next", f"Try {KEY} next")
    assert not any(KEY in path.read_text() for path in box.path("docs/plans").iterdir())
    assert "Try [REDACTED] next" in box.read(FILE)


def test_a_session_id_or_a_link_cannot_lead_out_of_the_project(box):
    assert save(box, "--skill", "spec", session="../../../x").stdout.startswith("docs/plans/.cpm-progress-")
    outside = box.write("~/outside.md", "private")
    box.path(FILE).symlink_to(outside)
    assert "leads outside" in save(box, "--skill", "spec", code=1).stderr
    assert "private" not in start(box, session_id="one")
    assert outside.read_text() == "private"


def test_parallel_saves_keep_every_field(box):
    save(box, "--skill", "spec")
    command = (ROOT / "bin/parley", "save-progress", "--session", "one", "--field")
    for child in [box.start(*command, f"Field {number}=kept") for number in range(6)]:
        child.communicate()
    assert box.read(FILE).count(": kept") == 6


def test_done_leaves_nothing_and_can_be_repeated(box):
    save(box, "--skill", "spec")
    save(box, "--done")
    save(box, "--done")
    assert not list(box.path("docs/plans").glob(".cpm*"))


def test_a_live_sessions_file_is_not_adopted_unasked(box):
    box.write(FILE, SAMPLE)
    save(box, "--skill", "spec", session="same-skill")
    assert "Offline first" not in start(box, "resume", session_id="two")
    assert "ask the user" in save(box, "--adopt", "one", session="two", code=1).stderr
    assert "already has" in save(box, "--adopt", "one", "--confirmed", session="same-skill", code=1).stderr
    assert box.read(FILE) == SAMPLE


@pytest.mark.parametrize(("hours", "args"), [(0, [FILE, "--confirmed"]), (30, ["one"])])
def test_adoption_moves_the_state_and_tells_its_old_session(box, hours, args):
    age(box.write(FILE, SAMPLE), hours)
    save(box, "--adopt", *args, session="two")
    assert box.read("docs/plans/.cpm-progress-two.md") == SAMPLE
    assert not box.path(FILE).exists()
    assert f"{FILE}.adopted" in start(box, session_id="one")
    assert box.read(f"{FILE}.adopted") == SAMPLE


def test_adopting_what_is_not_there_says_so(box):
    assert "does not exist" in save(box, "--adopt", "nobody", code=1).stderr


def test_a_truncated_file_comes_back_from_its_copy_with_a_warning(box):
    save(box, "--from", "-", stdin=SAMPLE)
    box.write(FILE, "")
    text = start(box, session_id="one")
    assert "is empty" in text
    assert "Ask about sync" in text
    save(box, "--field", "Section=2 of 6")
    assert box.read(FILE) == SAMPLE


def test_a_truncated_file_without_a_copy_is_reported(box):
    box.write(FILE, "")
    assert "is empty, and there is no earlier copy" in start(box, session_id="one")


def test_an_unreadable_file_is_kept_when_the_state_is_saved_again(box):
    box.write(FILE, b"caf\xe9 notes")
    assert "encoding" in save(box, "--skill", "spec", code=1).stderr
    save(box, "--from", "-", stdin=SAMPLE)
    assert [path.read_bytes() for path in box.path("docs/plans").glob("*.damaged-*")] == [b"caf\xe9 notes"]


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("**: ", "：**").encode(),
        SAMPLE.replace("**", "").encode(),
    ],
    ids=["windows", "utf-16", "full-width", "plain"],
)
def test_files_as_people_save_them_read_alike(box, saved):
    box.write(FILE, saved)
    save(box, "--skill", "spec")
    assert box.read(FILE) == SAMPLE


LINES = st.text(st.characters(exclude_categories=("C", "Z")) | st.just(" ")).map(lambda text: " ".join(text.split()))


@given(st.dictionaries(st.from_regex(r"[A-Z][a-z]{1,8}( [a-z]{1,8})?", fullmatch=True), LINES), st.lists(LINES))
def test_what_is_written_reads_back(fields, lines):
    state = progress.Progress(fields, "\n".join(["## Notes", *lines]).strip("\n"))
    assert progress.parse(progress.render(state)) == state
