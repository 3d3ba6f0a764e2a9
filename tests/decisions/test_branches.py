"""Two people decide on two branches, and git merges their records."""

import pytest

OUTLINE = """# Discussion: Storage

## Pending

- [ ] Q1: Which database?
- [ ] Q2: Which cache?
- [ ] Q3: Which queue?

## Confirmed

| Decision | Description | Document |
|---|---|---|
"""
FOLDER = ".discuss/2026-03-02/storage"
FIRST = f"{FOLDER}/decisions/D01-keep-files-on-disk.md"


@pytest.fixture
def team(box):
    box.write(f"{FOLDER}/outline.md", OUTLINE)
    decide(box, "Keep files on disk")
    box.commit()
    return box


def decide(box, title, *flags):
    box.run("record-decision", title, "--choice", title, "--discussion", "storage", *flags)


def merge(box, ours, theirs, style="merge"):
    box.git("checkout", "-qb", "theirs")
    theirs()
    box.commit()
    box.git("checkout", "-q", "main")
    ours()
    box.commit()
    box.git("-c", f"merge.conflictStyle={style}", "merge", "theirs", code=None)


def amending(box, *flags):
    return lambda: box.run("amend-decision", FIRST, *flags)


def editing(box, old, new):
    return lambda: box.write(f"{FOLDER}/outline.md", box.read(f"{FOLDER}/outline.md").replace(old, new))


def labels(box):
    return {each["title"]: (each["label"], each["status"]) for each in box.json("find-decisions")}


def contradictions(box, *flags):
    found = box.json("check-decisions", *flags, code=None)
    assert all("contradiction" in each["message"] for each in found), found
    return [each["message"] for each in found]


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_fix_joins_the_outline_and_renumbers(team, style):
    def theirs():
        decide(team, "Use Redis", "--item", "Q2")
        decide(team, "Use Valkey", "--supersedes", "D02")
        team.write("README.md", f"See [D02]({FOLDER}/decisions/D02-use-redis.md).\n")

    merge(team, lambda: decide(team, "Use Postgres", "--item", "Q1"), theirs, style)
    assert "--fix" in team.run("check-decisions", code=1).stdout
    conflicted = team.read(f"{FOLDER}/outline.md")
    before = team.git("status", "--porcelain")

    planned = team.run("check-decisions", "--fix", "--dry-run", code=1).stdout
    assert f"Would renumber {FOLDER}/decisions/D02-use-redis.md as D04-use-redis.md" in planned
    assert (team.read(f"{FOLDER}/outline.md"), team.git("status", "--porcelain")) == (conflicted, before)

    team.run("check-decisions", "--fix")
    assert labels(team) == {
        "Keep files on disk": ("D01", "confirmed"),
        "Use Postgres": ("D02", "confirmed"),
        "Use Valkey": ("D03", "confirmed"),
        "Use Redis": ("D04", "superseded"),
    }
    outline = team.read(f"{FOLDER}/outline.md")
    assert [line for line in outline.split("\n") if "Q" in line] == ["- [ ] Q3: Which queue?"]
    assert "| D4: Use Redis |" in outline
    assert team.read(f"{FOLDER}/decisions/D04-use-redis.md").startswith("# D04: Use Redis\n")
    assert team.read("README.md") == f"See [D04]({FOLDER}/decisions/D04-use-redis.md).\n"
    assert team.run("check-decisions", "--fix").stdout.startswith("No problems found")


@pytest.mark.parametrize(("size", "blanks"), [(7, ""), (7, " \t"), (32, "")])
def test_fix_keeps_every_line_that_a_person_wrote_and_the_line_ends(box, size, blanks):
    start, middle, end = (f"{line}{blanks}\n" for line in ("<" * size + " HEAD", "=" * size, ">" * size + " other"))
    sides = f"{start}- [ ] Q1: Ours?\n  - our note\n{middle}- [ ] Q1: Theirs?\n{end}"
    path = box.write(f"{FOLDER}/outline.md", f"# Discussion: S\n\n## Pending\n\n{sides}".replace("\n", "\r\n"))
    assert "has Q1 more than once" in box.run("check-decisions", "--fix").stdout
    assert path.read_bytes().endswith(b"\r\n- [ ] Q1: Ours?\r\n  - our note\r\n- [ ] Q1: Theirs?\r\n")


def test_two_answers_to_one_question_wait_for_a_person(team):
    merge(team, lambda: decide(team, "Use Postgres", "--item", "Q1"), lambda: decide(team, "Use MySQL", "--item", "Q1"))
    (message,) = contradictions(team, "--fix")
    assert all(words in message for words in ("Use Postgres", "Use MySQL", "Which database?"))
    assert {labels(team)[title][1] for title in ("Use Postgres", "Use MySQL")} == {"confirmed"}

    decide(team, "Use MariaDB", "--supersedes", "D03")
    (message,) = contradictions(team)
    assert "Use MariaDB" in message
    team.run("amend-decision", f"{FOLDER}/decisions/D04-use-mariadb.md", "--status", "rejected")
    team.run("check-decisions")


def test_two_successors_of_one_decision_wait_for_a_person(team):
    merge(
        team,
        lambda: decide(team, "Use S3", "--supersedes", "D01"),
        lambda: decide(team, "Use blobs", "--supersedes", "D01"),
    )
    (message,) = contradictions(team, "--fix")
    assert f"replace {FOLDER}/decisions/D01-keep-files-on-disk.md" in message
    old = team.read(f"{FOLDER}/decisions/D01-keep-files-on-disk.md")
    assert "D02-use-s3.md" in old and "D03-use-blobs.md" in old
    assert team.read(f"{FOLDER}/outline.md").count("D1: Keep files on disk") == 1

    for name in ("D02-use-s3.md", "D03-use-blobs.md"):
        path = f"{FOLDER}/decisions/{name}"
        team.write(path, team.read(path).replace("**Supersedes**", "**Partially supersedes**"))
    assert contradictions(team) == []


def test_a_conflict_of_substance_is_left_alone(team):
    path = f"{FOLDER}/decisions/D01-keep-files-on-disk.md"
    text = team.read(path)
    merge(team, lambda: team.write(path, f"{text}Ours\n"), lambda: team.write(path, f"{text}Theirs\n"))
    conflicted = team.read(path)
    assert "by hand" in team.run("check-decisions", "--fix", code=1).stdout
    assert team.read(path) == conflicted


def test_a_short_question_is_compared_within_its_discussion_only(box):
    for topic in ("Cache", "Sessions"):
        box.run("new-discussion", topic)
        box.run(
            "record-decision",
            f"{topic} in Redis",
            "--choice",
            "Redis",
            "--discussion",
            topic,
            "--question",
            "Which store?",
        )
    assert contradictions(box) == []


def test_fix_renumbers_the_younger_adr(box):
    box.write(
        "docs/adr/0002-use-zip.md", "# 2. Use zip\n\nDate: 2026-01-01\n\n## Status\n\nAccepted\n\n## Decision\n\nZip\n"
    )
    box.write(
        "docs/adr/0002-use-tls.md",
        "# 2. Use TLS 1.2\n\nDate: 2026-02-02\n\n## Status\n\nAccepted\n\n## Decision\n\nTLS\n",
    )
    box.write("docs/adr/README.md", "- [2. Use zip](0002-use-zip.md)\n- [ADR-0002](0002-use-tls.md)\n")
    box.run("check-decisions", "--fix")
    assert box.read("docs/adr/0003-use-tls.md").startswith("# 3. Use TLS 1.2\n")
    assert box.read("docs/adr/README.md") == "- [2. Use zip](0002-use-zip.md)\n- [ADR-0003](0003-use-tls.md)\n"


@pytest.mark.parametrize(
    ("flags", "row"),
    [
        (("--status", "retired"), "| D1: Keep files on disk | Keep files on disk (retired) |"),
        (("--title", "Local files"), "| D1: Local files |"),
    ],
)
@pytest.mark.parametrize("is_ours", [True, False])
def test_a_row_that_one_branch_amended_is_not_kept_twice(team, flags, row, is_ours):
    amend = amending(team, *flags)

    def add():
        decide(team, "Use Postgres")

    merge(team, *((amend, add) if is_ours else (add, amend)))
    if is_ours:
        team.git("add", "-A")
    team.run("check-decisions", "--fix")
    outline = team.read(f"{FOLDER}/outline.md")
    assert outline.count("| D1: ") == 1 and row in outline and "| D2: Use Postgres |" in outline


def test_a_question_that_one_branch_moved_stays_moved_unless_the_other_wrote_on_it(team):
    path = f"{FOLDER}/outline.md"
    text, both = team.read(path), "- [ ] Q2: Which cache?\n- [ ] Q3: Which queue?\n"
    merge(
        team,
        lambda: team.write(path, text.replace(both, f"{both}  - Kim says SQS\n").replace("database?", "store?")),
        lambda: team.write(path, f"{text.replace(both, '')}\n## Deferred\n\n{both}"),
    )
    team.run("check-decisions", "--fix")
    pending, _, later = team.read(path).partition("## Confirmed")
    assert pending.endswith("## Pending\n\n- [ ] Q1: Which store?\n- [ ] Q3: Which queue?\n  - Kim says SQS\n\n")
    assert later.endswith(both)


@pytest.mark.parametrize("is_committed", [False, True])
def test_two_decisions_with_one_file_name_are_parted(team, is_committed):
    def choose(store):
        team.run("record-decision", "Database", "--choice", store, "--discussion", "storage", "--item", "Q1")
        team.write(f"{store}.md", f"See [why]({FOLDER}/decisions/D02-database.md).\n")

    merge(team, lambda: choose("Postgres"), lambda: choose("MySQL"))
    if is_committed:
        team.commit()
    before = team.git("diff")
    assert "as D03-database-2.md" in team.run("check-decisions", "--fix", "--dry-run", code=1).stdout
    assert team.git("diff") == before
    (message,) = contradictions(team, "--fix")
    assert "Which database?" in message
    for store, label, name in (("Postgres", "D2", "D02-database.md"), ("MySQL", "D3", "D03-database-2.md")):
        assert team.read(f"{FOLDER}/decisions/{name}").endswith(f"## Decision\n\n{store}\n")
        assert f"| {label}: Database | {store} | [{name[:3]}](./decisions/{name}) |" in team.read(
            f"{FOLDER}/outline.md"
        )
        assert name in team.read(f"{store}.md")


def test_one_decision_that_both_branches_added_is_not_parted(team):
    merge(team, lambda: decide(team, "Use S3", "--by", "Kim"), lambda: decide(team, "Use S3", "--by", "Lee"))
    assert "by hand" in team.run("check-decisions", "--fix", code=1).stdout
    assert len(list(team.path(f"{FOLDER}/decisions").iterdir())) == 2


def test_two_adrs_with_one_file_name_are_parted_with_their_line_ends(team):
    def adr(number, store):
        return f"# {number}. Database\r\n\r\n## Status\r\n\r\nAccepted\r\n\r\n## Decision\r\n\r\n{store}\r\n".encode()

    path = "docs/adr/0001-database.md"
    merge(team, lambda: team.write(path, adr(1, "Postgres")), lambda: team.write(path, adr(1, "MySQL")))
    team.run("check-decisions", "--fix")
    assert team.path(path).read_bytes() == adr(1, "Postgres")
    assert team.path("docs/adr/0002-database-2.md").read_bytes() == adr(2, "MySQL")


@pytest.mark.parametrize(
    ("ours", "theirs", "joined"),
    [
        ("\nAsk Kim first.\n", "- [ ] Q4: Backups?\n", "- [ ] Q4: Backups?\n\nAsk Kim first.\n"),
        ("- [ ] Q4: Backups?\n", "  - Kim says SQS\n", "  - Kim says SQS\n- [ ] Q4: Backups?\n"),
        ("\n## Rejected\n\n- Tape\n", "- [ ] Q4: Backups?\n", "- [ ] Q4: Backups?\n\n## Rejected\n\n- Tape\n"),
        (
            "\n## Rejected\n\n- Tape\n",
            "\n## Deferred\n\n- Backups\n",
            "\n## Rejected\n\n- Tape\n\n## Deferred\n\n- Backups\n",
        ),
    ],
)
def test_a_line_stays_under_its_own_item_and_heading(team, ours, theirs, joined):
    merge(team, editing(team, "queue?\n", f"queue?\n{ours}"), editing(team, "queue?\n", f"queue?\n{theirs}"))
    team.run("check-decisions", "--fix")
    assert f"queue?\n{joined}\n## Confirmed" in team.read(f"{FOLDER}/outline.md")


def test_a_new_note_is_kept_though_its_words_left_another_item(team):
    editing(team, "database?\n", "database?\n  - Ask Kim\n")()
    team.commit()
    merge(
        team,
        editing(team, "  - Ask Kim\n- [ ] Q2: Which cache?\n", ""),
        editing(team, "cache?\n", "cache?\n  - Ask Kim\n"),
    )
    team.run("check-decisions", "--fix")
    assert "database?\n- [ ] Q2: Which cache?\n  - Ask Kim\n" in team.read(f"{FOLDER}/outline.md")


@pytest.mark.parametrize("note", ["retired", "superseded by D02-use-s3"])
def test_a_decision_that_one_branch_retitled_keeps_what_the_other_did(team, note):
    def supersede():
        decide(team, "Use S3", "--supersedes", "D01")

    theirs = amending(team, "--status", "retired") if note == "retired" else supersede
    merge(team, amending(team, "--title", "Local files"), theirs)
    team.run("check-decisions", "--fix")  # No link is broken, and no row lacks its document.
    (row,) = (line for line in team.read(f"{FOLDER}/outline.md").split("\n") if "| D1: " in line)
    assert row == f"| D1: Local files | Keep files on disk ({note}) | [D01](./decisions/D01-local-files.md) |"


def test_a_link_to_a_deleted_record_does_not_pass_to_the_next_with_its_number(team):
    team.write(f"{FOLDER}/notes/why.md", "See [D01](../decisions/D01-keep-files-on-disk.md).\n")
    team.path(FIRST).unlink()
    decide(team, "Use S3")
    assert "Mended" not in team.run("check-decisions", "--fix", code=1).stdout


def test_a_cell_that_both_branches_changed_is_kept_twice_and_named(team):
    merge(team, *(editing(team, "| Keep files on disk |", f"| {words} |") for words in ("SSD only", "Backed up")))
    assert "has D1 more than once" in team.run("check-decisions", "--fix").stdout
    assert all(words in team.read(f"{FOLDER}/outline.md") for words in ("SSD only", "Backed up"))


def test_a_decision_that_both_branches_retitled_does_not_become_two(team):
    merge(team, amending(team, "--title", "Local files"), amending(team, "--title", "Disk storage"))
    printed = team.run("check-decisions", "--fix", code=1).stdout
    assert "D01-local-files.md:1: a merge conflict" in printed and "Renumbered" not in printed


def test_a_rebase_follows_a_renumbered_decision_through_later_commits(team):
    team.git("checkout", "-qb", "mine")
    for title, flags in (("Use Redis", ()), ("Use Valkey", ("--supersedes", "D02"))):
        decide(team, title, *flags)
        team.commit()
    team.git("checkout", "-q", "main")
    decide(team, "Use Postgres")
    team.commit()
    team.git("rebase", "main", "mine", code=1)
    team.run("check-decisions", "--fix")
    team.git("add", "-A")
    team.git("-c", "core.editor=true", "rebase", "--continue", code=1)
    team.run("check-decisions", "--fix")
    (row,) = (line for line in team.read(f"{FOLDER}/outline.md").split("\n") if "Use Redis" in line)
    assert row.startswith("| D3: Use Redis | Use Redis (superseded by D04-use-valkey) | [D03]")


def test_a_conflict_in_the_list_of_adrs_is_reported(box):
    box.write("docs/adr/0001-zip.md", "# 1. Zip\n\n## Status\n\nAccepted\n\n## Decision\n\nZip\n")
    box.write("docs/adr/README.md", "<<<<<<< HEAD\n- Zip\n=======\n- TLS\n>>>>>>> other\n")
    assert box.run("check-decisions", code=1).stdout.startswith("docs/adr/README.md:1: a merge conflict")
