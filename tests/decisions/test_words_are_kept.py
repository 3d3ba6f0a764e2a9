"""What the user said reaches the record unchanged, and only once. The keys here are made up."""

import pytest

from parley import redact
from records import QUEUE, outline

KEY = "sk-ant-api03-" + "a1B2" * 10
ORDINARY = [
    "Hash for the password: Argon2id",
    "Session token: HttpOnly cookie",
    "The access token is RS256-signed",
    "密码：bcrypt12",
    "Connect as postgres://user:password@host",
    "Send Authorization: Bearer tokens2go",
    "Pin sk-learn-pipeline-version-2-model",
    "Name them sk-test-prefixed, sk_live_restricted and xoxb-style-bot-tokens",
    "Host in ASIAPACIFICSOUTHEAST1",
    "Files open with -----BEGIN PRIVATE KEY----- and close with -----END PRIVATE KEY-----",
]
QUESTION = "## Pending\n\n- [ ] Q1: Which store? Legal says EU only; see [bench](notes/bench.md)\n\n## Confirmed\n"


def record(box, *args, draft=None, **options):
    source = ["--from", "-"] if draft else []
    return box.run("record-decision", *args, *source, stdin=draft or "", **options)


def document(box, done):
    return box.read(done.stdout.splitlines()[0])


def test_only_a_known_shape_is_a_key():
    for words in ORDINARY:
        assert (redact.known_keys(words), redact.notice(words)) == (words, "")
    private = f"-----BEGIN RSA PRIVATE KEY-----\n{'aB3d' * 16}\n-----END RSA PRIVATE KEY-----"
    assert redact.known_keys(f"{KEY}, ghp_{'a' * 36}, {private}.") == "[REDACTED], [REDACTED], [REDACTED]."
    assert redact.known_keys(f"Rotate GOCSPX-{'aB3d' * 7}.") == "Rotate [REDACTED]."
    assert redact.notice(KEY, f"[REDACTED] {private}").startswith("2 values")


def test_a_rooms_words_survive_its_notes_a_compaction_and_its_record(box):
    def room(*args):
        return box.run("room", *args, "--session", "s").stdout

    assert "REDACTED" not in room("open", "--topic", "Reset token: HMAC-SHA256", "architect")
    assert "REDACTED" not in room("note", "\n\n".join(f"Decision: {words}" for words in ORDINARY))
    assert "saved as [REDACTED]" in room("note", f"We tried {KEY}")
    saved = box.read(box.run("pre-compact-handover", "--session", "s").stdout.splitlines()[0])
    restored = box.json("session-context", "--session", "s")
    text = box.read(room("close").splitlines()[0])
    for words in ORDINARY:
        assert all(words in each for each in (saved, restored["progress"], restored["handover"], text))
    assert "Reset token: HMAC-SHA256" in text and "We tried [REDACTED]" in text
    assert f"Decision: {ORDINARY[0]} (docs/" in box.run("write-handover").stdout


def test_a_decision_and_saved_progress_lose_only_a_key_and_say_so(box):
    outline(box)
    done = record(box, ORDINARY[0], "--reason", f"Try {KEY}", draft="\n".join(ORDINARY) + f"\n{KEY}")
    assert "2 values have the shape of a key" in done.stdout
    saved = box.run("save-progress", "--skill", "spec", "--next", f"{KEY} {' '.join(ORDINARY)}")
    assert "saved as [REDACTED]" in saved.stdout
    for text in (document(box, done), document(box, saved), box.read(f"{QUEUE}/outline.md")):
        assert KEY[:20] not in text
    assert all(words in document(box, each) for words in ORDINARY for each in (done, saved))


def test_a_settled_question_keeps_its_words_and_working_links(box):
    more = "- [ ] Q2: Who pays? See [terms][t]\n  and ask `a[ ] b`\n\n[t]: ./notes/terms.md\n\n## Confirmed"
    outline(box, QUESTION.replace("\n## Confirmed", more))
    args = ("Use Redis", "--choice", "Redis", "--item", "Q1")
    text = document(box, record(box, *args))
    assert "- Q1: Which store? Legal says EU only; see [bench](../notes/bench.md)\n" in text
    text = document(box, record(box, *args, "--item", "Q2"))
    assert text.endswith("- Q2: Who pays? See [terms](../notes/terms.md)\n  and ask `a[ ] b`\n")
    assert text.count("EU only") == 1


@pytest.mark.parametrize(
    ("head", "status", "kept"),
    [
        ("# Cap it\n\n**Status**: Proposed (ask legal)\n**Date**: 2020-04-17\nOwner: Ops", "proposed", "ask legal"),
        ("---\nstatus: rejected\ndate: 2020-04-17\nowner: Ops\n---\n# Cap it", "rejected", "owner: Ops"),
        ("Cap it\n======\n\nDate: 17 April 2020\n\n## Status\n\nDeferred", "deferred", "17 April 2020"),
        ("# Cap it\n\nDate: 2020-04-17\n\n## Status\n\nProposed\n\nWaits for Ops", "proposed", "Waits for Ops"),
        ("# Cap it\n\n> 状态：提议 | 日期：2020年4月17日 | Round: 3", "proposed", "Round: 3"),
        ("# Cap it\n\n| Field | Value |\n|---|---|\n| Status | Banana |\n| Date | 2020-04-17 |", "unknown", "Banana"),
        ("# Cap it\n\n- Status: Accepted\n- Date: 2020-04-17", "confirmed", "Accepted"),
    ],
)
def test_a_draft_keeps_its_status_and_date(box, head, status, kept):
    outline(box, QUESTION)
    done = record(box, "--item", "Q1", draft=f"{head}\n\n## Decision\n\n200 KB\n")
    (found,) = box.json("find-decisions")
    assert (found["title"], found["status"], found["date"]) == ("Cap it", status, "2020-04-17")
    assert kept in document(box, done)
    assert ("Q1" in box.read(f"{QUEUE}/outline.md")) == (status != "confirmed") == (f"is {status}" in done.stdout)


def test_a_proposal_replaces_nothing_until_it_is_confirmed(box):
    outline(box, QUESTION)
    old = record(box, "Use files", "--choice", "Files")
    proposal = "# Use Redis\n\nStatus: Proposed\nSupersedes: D01\n\n## Decision\n\nRedis\n"
    new = record(box, "--item", "Q1", draft=proposal)
    assert "Superseded" not in document(box, old)
    assert [each["status"] for each in box.json("find-decisions")] == ["proposed", "confirmed"]
    record(box, "--item", "Q1", draft=proposal.replace("Proposed", "Accepted"))
    assert [each["status"] for each in box.json("find-decisions")] == ["confirmed", "superseded"]
    assert "EU only" in document(box, new) and "Superseded" in document(box, old)


def test_keywords_find_a_decision_and_a_drafts_own_title_stays(box):
    outline(box)
    draft = "# Thoughts on mail\n\nKeywords: smtp\n\n## Decision\n\nA table\n"
    done = record(box, "Use an outbox", "--keywords", "messaging, smtp", "--keywords", "broker", draft=draft)
    assert "**Keywords**: smtp, messaging, broker" in document(box, done) and "Thoughts on mail" in document(box, done)
    assert [each["title"] for each in box.json("find-decisions", "broker")] == ["Use an outbox"]


def test_a_record_decision_that_was_cut_short_is_completed_once(box):
    path = box.path(outline(box, QUESTION.replace("md)\n", "md)\n  - my note\n")))
    record(box, "Use files", "--choice", "Files")
    before = path.read_text()
    args = ("Use Redis", "--choice", "Redis", "--item", "Q1", "--supersedes", "D01")
    first = record(box, *args)
    text, after = document(box, first), path.read_text()
    for state in (before, after):
        path.write_text(state)
        assert (document(box, record(box, *args)), path.read_text()) == (text, after)
    assert text.count("my note") == after.count("superseded by") == 1


def test_a_close_that_was_cut_short_completes_its_own_record(box):
    def close(text, **options):
        return box.run("room", "close", text, **options).stdout.partition("\n")[0]

    box.run("room", "open", "--topic", "Store", "architect")
    obstacle = box.write("docs/discussions", "")
    close("Decision: Use Postgres.", code=1)
    obstacle.unlink()
    begun = box.read("docs/plans/.cpm-progress.md")
    path = close("Decision: Use Postgres.")
    box.write("docs/plans/.cpm-progress.md", begun)
    assert close("Decision: Back it up.") == path
    assert box.read(path).count("Use Postgres") == box.read(path).count("Back it up") == 1
    box.run("room", "open", "--topic", "Store", "architect")
    assert close("Decision: Use Postgres. Decision: Back it up.") != path


def test_a_glob_keeps_its_stars_where_bold_text_loses_them(box):
    record(box, "Lint it all", "--choice", "Use ruff", "--reason", "It covers **/*.py and src/** **fast**")
    assert box.json("find-decisions")[0]["reason"] == "It covers **/*.py and src/** fast"
