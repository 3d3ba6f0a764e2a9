"""Who is seated, and with which skills."""

import fake_host
from council_script import Council, ratings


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


def test_keywords_alone_seat_nobody_ahead_of_the_rated(box):
    idea = "A new API with a schema, GDPR privacy, consent, latency, caching, throughput and performance"
    seats, _ = assembled(box, idea, ["scout: 2 libraries", "herald: 1", "chronicler: 2 docs"])
    assert set(seats) == {"scout", "herald", "chronicler"}


def test_a_library_without_a_database_gets_no_schema_design(box):
    seats, _ = assembled(box, "A parsing library with no database", ["architect: 4 structure"])
    assert seats["architect"]["skills"] == ["architect/codebase-context"]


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
