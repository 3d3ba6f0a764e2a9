"""Who is seated, and with which skills."""

import json

import fake_host
from council_script import PRD, Council, answer, ratings


def assembled(box, idea, lines, mode="--audit"):
    box.write("app.py", "x = 1\n")
    rated = "\n".join([ratings([]), *lines])
    Council(box, mode, idea=idea, answers={"assembly": rated}).until("review-assembly")
    found = box.json("council-assemble")
    return {each["id"]: each for each in found["seats"]}, {each["id"]: each for each in found["scores"]}


def test_a_member_rated_four_is_seated_whatever_the_keywords_and_overlaps(box):
    idea = "A new API with GDPR privacy, encryption, key management, latency, caching, iOS, pricing and an LLM"
    others = [f"{name}: 3 useful" for name in ("architect", "tuner", "pathfinder", "herald", "oracle")]
    seats, scores = assembled(box, idea, ["skeptic: 4 payments", "guardian: 4 data", "cipher: 4 tokens", *others])
    assert {"skeptic", "guardian", "cipher"} <= set(seats) and scores["skeptic"]["modifiers"] == {}


def test_no_rating_is_dropped_for_its_punctuation(box):
    lines = ["- **scout** — 4 — libraries", "herald (4): price", "tuner (2 servers) - 3 load", "prover 2 races"]
    _, scores = assembled(box, "A cache", lines)
    rated = {name: (each["relevance"], each["reason"]) for name, each in scores.items() if each["relevance"]}
    assert rated == {"scout": (4, "libraries"), "herald": (4, "price"), "tuner": (3, "load"), "prover": (2, "races")}


def test_keywords_alone_seat_nobody_ahead_of_the_rated(box):
    idea = "A new API with a schema, GDPR privacy, consent, latency, caching, throughput and performance"
    seats, _ = assembled(box, idea, ["scout: 2 libraries", "herald: 1", "chronicler: 2 docs"])
    assert set(seats) == {"scout", "herald", "chronicler"}


def test_a_library_without_a_database_gets_no_schema_design(box):
    seats, _ = assembled(box, "A parsing library with no database", ["architect: 4 structure"])
    assert seats["architect"]["skills"] == ["architect/codebase-context"]


def test_keywords_come_from_the_files_that_the_idea_names(box):
    box.write("docs/our plan.md", "Keep consent under GDPR.".encode("utf-16"))
    box.write(".claude/plans/next.md", "Prove it in TLA+.")
    box.write("~/outside.md", "An LLM.")
    _, scores = assembled(box, "Build `docs/our plan.md`, .claude/plans/next.md and ../outside.md.", [])
    assert "gdpr" in scores["guardian"]["keywords"] and "tla+" in scores["prover"]["keywords"]
    assert "llm" not in scores["oracle"]["keywords"]


def test_an_unknown_skill_is_asked_for_again(box):
    council = Council(box, "--quick").until("assembly")
    assert "api-design" in council.submit("assembly", "architect: 4 shape [skills: magic]", code=1).stderr
    council.submit("assembly", "architect: 4 shape [skills: api-design]")


def test_the_conductor_picks_skills(box):
    lines = [
        "architect: 4 shape [skills: API design]",
        "skeptic: 4 risk [skills: none]",
        "scout: 3 (skills: threat-model)",
    ]
    seats, _ = assembled(box, "A database schema with login", lines)
    assert seats["architect"]["skills"] == ["architect/codebase-context", "architect/api-design"]
    assert (seats["skeptic"]["skills"], seats["skeptic"]["reason"]) == ([], "risk")
    assert seats["scout"]["skills"] == ["skeptic/threat-model"]


def test_wrong_seats_cost_no_call(box):
    fake_host.install(box, "")
    assert "'skeptik' is not on" in box.run("council-run", "--meet", "Sync", "--seats=skeptik,a,b", code=1).stderr
    assert "2 seats" in box.run("council-run", "Sync", "--seats=scout,Scout,tuner", code=1).stderr
    assert not box.path(".council").exists()
    box.run("council-start", "Sync")
    assert "not on the roster" in box.run("council-run", "--resume", "--seats=nobody", code=1).stderr
    assert not fake_host.calls(box)


def test_a_review_from_the_shell_takes_its_path_and_seats_and_can_end_in_stories(box):
    finding = "## Findings\n### high: No lock\n- At: src/app.py:1 `x = 1`\n\nFix: Lock it.\n## Not read\nNothing"
    answers = {
        "assembly": ratings(),
        "inspect": finding,
        "refute": "## Verdicts\n### F1: stands\nIt does.\n### F2: stands\nIt does.",
        "report": "## Dispositions\n- mend: F1",
        "audit": answer("audit"),
        "observations": "None",
        "prd": PRD,
    }
    box.write("~/answers.json", json.dumps(answers))
    box.write("src/app.py", "x = 1\n")
    box.write("src/plan.md", "Change x.\n")
    box.write("other.py", "y = 1\n")
    reply = 'json.loads((home / "answers.json").read_text())[run["call"].partition("/")[0].partition("-")[0]]'
    fake_host.install(box, f"answer = {reply}\n")
    done = box.run("council-run", "--review", "plan.md", "--seats=Cipher", "--stories", "--json", cwd=box.path("src"))
    result = json.loads(done.stdout)
    assert [call["call"] for call in fake_host.calls(box)] == ["assembly", "inspect-cipher", "report", "prd"]
    assert "No lock" in box.read(f"{result['folder']}/report.md") and result["prd"]
    assert "one plain request" in done.stderr and "No lock" in done.stderr

    audit = box.json("council-run", "--audit", "app.py", cwd=box.path("src"))
    zones = json.loads(box.read(f"{audit['folder']}/state.json"))["zones"]
    assert [zone["files"] for zone in zones] == [["src/app.py"]]
