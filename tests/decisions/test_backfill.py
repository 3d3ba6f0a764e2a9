"""A first log from the history: gathered, verified, proposed, then accepted or declined in one batch."""

import pytest

DRAFT = ".parley/drafts/backfill.md"
README = (
    "# Shop\n\nIt sells seeds.\n\nWe keep prices in cents instead of floats, on purpose,\nbecause floats round badly.\n"
)


def commit(box, message, changed):
    for name, text in changed.items():
        box.write(name, text)
    box.commit(message)
    return box.git("rev-parse", "--short=10", "HEAD").strip()


@pytest.fixture
def history(box):
    commits = {
        "start": commit(box, "Start", {"README.md": README, "requirements.txt": "requests==2.0\nflask==1.0\n"}),
        "bump": commit(box, "Bump flask", {"requirements.txt": "requests==2.0\nflask==2.0\n"}),
        "httpx": commit(box, "Async calls", {"requirements.txt": "httpx==1.0\nflask==2.0\n"}),
        "queue": commit(
            box, "Switch the queue to Postgres\n\nRedis lost jobs, because it restarts.", {"jobs/a.py": "1"}
        ),
        "tried": commit(box, "Migrate to MongoDB because it is quick", {"db/a.py": "1"}),
        "typo": commit(box, "Fix a typo: use colour instead of color", {"db/b.py": "1"}),
    }
    tried = box.git("rev-parse", commits["tried"]).strip()
    why = "Orders need transactions across tables, so we stay with SQL."
    commits["revert"] = commit(
        box, f'Revert "Migrate to MongoDB"\n\nThis reverts commit {tried}.\n\n{why}', {"db/a.py": "2"}
    )
    commit(box, "Release", {"CHANGELOG.md": "# 2.0\n\n- Drop support for Python 2.\n- Add a logo.\n"})
    return commits


def gathered(box, *args):
    return {
        each["commit"][:10] or f"{each['path']}:{each['line']}": each for each in box.json("gather-decisions", *args)
    }


def draft(title, evidence, more=""):
    return f"## {title}\nDecision: {title}.\nApplies to: `jobs/**`\nEvidence: {evidence}\n{more}\n"


def test_each_source_is_mined_and_routine_work_is_not(box, history):
    found = gathered(box)
    assert {place: each["kind"] for place, each in found.items()} == {
        history["queue"]: "commit",
        history["httpx"]: "dependencies",
        history["revert"]: "revert",
        "CHANGELOG.md:3": "changelog",
        "README.md:5": "guide",
    }
    assert found[history["queue"]]["files"] == ["jobs/a.py"]
    assert "Removed requests. Added httpx." in found[history["httpx"]]["text"]
    assert list(gathered(box, "jobs")) == [history["queue"]]
    assert box.git("status", "--porcelain") == ""
    box.run("gather-decisions", "..", code=1)


def test_the_list_keeps_to_its_budget(box):
    assert "no decision" in box.run("gather-decisions").stdout
    for number in range(12):
        box.commit(f"Switch part {number} to 队列, because {'it is slow ' * 20}")
    assert 500 < len(box.run("gather-decisions", "--bytes", "1200").stdout.encode()) <= 1200


def test_nothing_is_filed_unless_every_quotation_is_there(box, history):
    box.write("~/secret.txt", "words outside the project")
    sound = f'{history["queue"]} "Switch the queue to Postgres"'
    drafts = [
        draft("Sound", sound),
        draft("Misquoted", f'{history["queue"]} "Switch the queue to Kafka"'),
        draft("No such commit", '0123456789 "Switch the queue to Postgres"'),
        draft("Invented reason", sound, "Reason: Postgres is cheaper to run"),
        draft("Outside", '../secret.txt:1 "words outside the project"'),
        "## No scope\nDecision: x\nEvidence: " + sound,
    ]
    box.write(DRAFT, "".join(drafts))
    said = box.run("propose-decisions", "--from", DRAFT, code=1).stderr
    named = [line.split("'")[1] for line in said.splitlines()[:-1]]
    assert named == ["Misquoted", "No such commit", "Invented reason", "Outside", "No scope"]
    assert box.json("find-decisions") == []


def test_a_short_reason_and_a_chinese_phrase_are_found_where_they_stand(box):
    vite = commit(box, "改用新工具，因为更快\n\nThe old one was too big.", {"jobs/a.py": "1"})
    box.write(DRAFT, draft("Build with Vite", f'{vite} "改用新工具"', 'Reason: "因为更快"\nReason: "too big"'))
    assert len(box.json("propose-decisions", "--from", DRAFT)) == 1


def test_an_accepted_draft_reaches_a_request_by_its_keywords(box, history):
    evidence = f'{history["queue"]} "Redis lost jobs"'
    box.write(DRAFT, draft("Queue jobs in Postgres", evidence, "Keywords: thumbnails, reminders"))
    box.run("propose-decisions", "--from", DRAFT)
    box.run("propose-decisions", "--accept", "D01")
    assert "Queue jobs in Postgres" in box.run("deliver-decisions", "--prompt", "resize the thumbnails").stdout


def test_drafts_wait_for_the_user_and_are_not_offered_twice(box, history):
    drafts = [
        draft(
            "Queue jobs in Postgres", f'{history["queue"]} "Redis lost jobs"', 'Reason: "it restarts"\nRejected: Redis'
        ),
        draft("Keep prices in cents", 'README.md:1 "on purpose, because floats\n  round badly"'),
        draft("Call out with httpx", f'{history["httpx"]} "httpx==1.0"'),
    ]
    box.write(DRAFT, "# Drafts\n\n" + "".join(drafts))
    assert [each["label"] for each in box.json("propose-decisions", "--from", DRAFT)] == ["D01", "D02", "D03"]
    logged = {each["label"]: each for each in box.json("find-decisions")}
    assert {each["status"] for each in logged.values()} == {"proposed"}
    assert logged["D02"]["evidence"] == ['README.md:5 "on purpose, because floats round badly"']
    assert (logged["D01"]["reason"], logged["D02"]["reason"]) == ('"it restarts"', "")
    assert "The draft quoted no reason." in box.read(logged["D02"]["path"])
    assert "Rejected: Redis" in box.run("propose-decisions").stdout  # It will bind too, so the user must see it.

    box.run("propose-decisions", "--accept", "D01", "D09", code=1)
    box.run("propose-decisions", "--accept", "D01", "--decline", "D02")
    assert {each["title"]: each["status"] for each in box.json("find-decisions")} == {
        "Queue jobs in Postgres": "confirmed",
        "Call out with httpx": "proposed",
    }
    assert set(gathered(box)) == {history["revert"], "CHANGELOG.md:3"}
    assert [each["label"] for each in box.json("propose-decisions", "--from", DRAFT)] == ["D03"]
    assert box.json("check-decisions") == []


def test_upkeep_comes_last_or_not_at_all_and_overtaken_versions_are_left_out(box):
    commit(box, "Drop support for Python 3.8", {"setup.cfg": "1"})
    commit(box, "Switch pypi links to https", {"setup.cfg": "2"})
    kept = {
        commit(box, "Drop support for Python 3.9", {"setup.cfg": "3"}),
        commit(box, "We decided to write guides in Markdown", {"docs/a.md": "1"}),
        commit(box, "Replace pickle.load with JSON, because it is safe", {"app.py": "1"}),
        commit(box, "Use Postgres instead of MySQL", {"app.py": "2"}),
    }
    upkeep = {
        commit(box, "Switch the tutorial to blueprints", {"docs/a.rst": "1", "examples/a.py": "1"}),
        commit(box, "Replace assert_ with assert_true", {"app.py": "3"}),
    }
    found = list(gathered(box))
    assert (set(found[:4]), set(found[4:])) == (kept, upkeep)
    for number in range(16):
        commit(box, f"Switch part {number} to a queue", {"app.py": f"part {number}"})
    assert set(gathered(box)) & (kept | upkeep) == kept


def test_dependencies_keep_their_spelling_and_a_new_spelling_is_no_change(box):
    commit(box, "Start", {"go.mod": "require github.com/Naoina/toml v1.0.0\n", "requirements.txt": "Py_Thing==1\n"})
    commit(box, "Tidy", {"requirements.txt": "py-thing==1\n"})
    commit(box, "Parse", {"go.mod": "require github.com/BurntSushi/toml v1.0.0\n"})
    (found,) = box.json("gather-decisions")
    assert found["text"] == "[Removed github.com/Naoina/toml. Added github.com/BurntSushi/toml.] Parse"


def test_a_declined_commit_does_not_come_back_as_its_changelog_entry(box):
    changed = {"jobs/a.py": "1", "CHANGELOG.md": "# 2\n\n- Drop support for Node 18 (#12)\n"}
    dropped = commit(box, "feat!: drop support for Node 18 (#12)", changed)
    assert len(gathered(box)) == 1
    box.run("propose-decisions", "--from", "-", stdin=draft("Node 20", f'{dropped} "drop support for Node 18"'))
    box.run("propose-decisions", "--decline", "all")
    assert gathered(box) == {}


def test_a_quotation_cannot_start_inside_a_word(box):
    said = commit(box, "It is unsafe to cache prices", {"jobs/a.py": "1"})
    done = box.run("propose-decisions", "--from", "-", stdin=draft("Cache", f'{said} "safe to cache prices"'), code=1)
    assert "does not say" in done.stderr


def test_a_shallow_clone_is_named(box, history):
    box.git("clone", "-q", "--depth=1", box.project.as_uri(), box.path("~/shallow"))
    assert "--unshallow" in box.run("gather-decisions", cwd=box.path("~/shallow")).stderr
