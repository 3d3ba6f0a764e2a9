import json
import os
import signal
from collections import Counter

import pytest

import council_script
import fake_host
from council_script import FIVE, IDEA, Council
from fake_host import calls, is_running, until
from sandbox import ROOT

ANSWER = """
call = run["call"].partition("/")[0]
answers = json.loads((home / "answers.json").read_text())
answer = answers.get(call) or answers.get(call.partition("-")[0]) or answers["design"]
if not call and run["access"] == "read":
    answer = "Approved"
elif not call:
    Path(run["id"] + ".txt").write_text("built")
    answer = "No test: it is plain text"
"""


def scripted(box, behaviour=""):
    names = [f"{kind}-{member}" for kind in ("position", "converge") for member in council_script.MEMBERS]
    names += ["questions-3", "questions", "answers", "brief", "assembly", "ideas", "challenge", "audit", "prd"]
    answers = {name: council_script.answer(name) for name in [*names, "observations", "design"]}
    box.write("~/answers.json", json.dumps(answers))
    box.write("app.py", "notes = []\nsave = notes.append\n")
    fake_host.install(box, ANSWER + behaviour)


def asked(box):
    return Counter(call["call"] for call in calls(box))


def test_a_standard_council_takes_answers_from_a_file_and_ends_in_a_design_and_a_prd(box):
    scripted(box)
    box.write("answers.md", "Two editors.\r\n---\r\nA week offline.\r\n".encode("utf-16"))
    done = box.run("council-run", IDEA, "--answers", "answers.md", "--host", "claude-code:big", "--json")
    result = json.loads(done.stdout)
    assert {"design.md", "prd.md"} <= {name.rpartition("/")[2] for name in result["documents"]}
    transcript = box.read(f"{result['folder']}/interview-transcript.md")
    assert "Two editors." in transcript and "A week offline." in transcript
    assert "by the user" not in box.read(f"{result['folder']}/design.md")
    assert {each["status"] for each in box.json("find-decisions")} == {"proposed"}
    made = len(calls(box))
    assert f"Tokens: {100 * made:,} in, {20 * made:,} out, in {made} calls" in done.stderr
    assert "position-skeptic: answered (claude-code" in done.stderr
    assert all("--model=big" in call["argv"] and "Read,Grep,Glob" in call["argv"] for call in calls(box))


@pytest.mark.parametrize(("mode", "document"), [("brainstorm", "brainstorm.md"), ("audit", "report.md")])
def test_modes_without_a_plan_run_to_their_end(box, mode, document):
    scripted(box)
    assert any(name.endswith(document) for name in box.json("council-run", f"--{mode}", IDEA)["documents"])


def test_at_a_terminal_the_user_answers_and_changes_the_seats(box):
    scripted(box)
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"Only me\nAn hour\n\n\nnonsense\nseats scout,tuner,skeptic\napprove Mind the cost\n\x04")
    with box.start(ROOT / "bin/parley", "council-run", IDEA, stdin=terminal) as council:
        shown, errors = council.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert "the input ended" in errors and "--resume" in shown
    positions = [call for call in calls(box) if call["call"].startswith("position")]
    assert sorted(call["call"][9:] for call in positions) == ["scout", "skeptic", "tuner"]
    assert all("Mind the cost" in call["prompt"] and "Only me" in call["prompt"] for call in positions)


def test_at_a_terminal_the_user_steers_and_decides_in_their_own_words(box):
    scripted(box)
    Council(box).until("review-converge")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"ask skeptic Why not?\nB, but only for titles\napprove\n\x04")
    with box.start(ROOT / "bin/parley", "council-run", "--resume", stdin=terminal) as council:
        shown, errors = council.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert "The user asked **Skeptic**: Why not?" in shown, errors
    assert {each["title"]: each["status"] for each in box.json("find-decisions")} == {
        "Merge field by field. The user said: but only for titles": "confirmed",
        "Where edits wait": "confirmed",
    }


def test_a_review_of_the_uncommitted_change_ends_in_a_report(box):
    scripted(
        box,
        """
if call.startswith("inspect"):
    answer = "## Findings\\n### high: Notes are lost\\n- At: app.py:9 `save = print`"
if call == "report":
    answer = "## Dispositions\\n- mend: F1"
""",
    )
    box.commit()
    box.write("app.py", "notes = []\nsave = print\n")
    (report,) = box.json("council-run", "--review", "--yes")["documents"]
    assert "Notes are lost" in box.read(report) and "app.py:2" in box.read(report)
    assert any("+save = print" in call["prompt"] for call in calls(box) if call["call"].startswith("inspect"))


def test_members_run_side_by_side_under_the_cap_and_an_interrupt_repeats_no_finished_call(box):
    scripted(box, "if call not in ('position-architect', 'position-advocate'): hold()")
    session = Council(box).until("position")
    free = [seat for seat in session.step["seats"] if seat in ("architect", "advocate")]
    with box.start(ROOT / "bin/parley", "council-run", "--resume", "--jobs", "4", start_new_session=True) as council:
        until(lambda: len(calls(box)) == 5 and len(session.next()["calls"]) == 5 - len(free))
        assert "another council-run" in box.run("council-run", "--resume", code=None).stderr
        assert "My case" not in box.run("agent-status").stdout
        os.killpg(council.pid, signal.SIGINT)
        assert "--resume" in council.communicate()[0] and council.returncode == 130
    assert not any(is_running(call["pid"]) for call in calls(box))
    box.write("~/go", "")
    box.run("council-run", "--resume", "--max-calls", "3", code=1)
    assert asked(box) == {f"position-{seat}": 1 if seat in free else 2 for seat in FIVE}


def test_no_more_members_work_at_once_than_the_cap(box):
    scripted(box)
    Council(box).until("position")
    box.run("council-run", "--resume", "--jobs", "2", "--max-calls", "5", code=1)
    runs = box.json("agent-status")
    assert max(sum(each["started"] <= run["started"] < each["ended"] for each in runs) for run in runs) <= 2


def test_answers_that_outlive_a_killed_run_are_used(box):
    scripted(box, "hold()")
    Council(box, "--brainstorm")
    with box.start(ROOT / "bin/parley", "council-run", "--resume") as council:
        until(lambda: len(calls(box)) == 3)
        council.kill()
    box.write("~/go", "")
    box.run("council-run", "--resume")
    assert set(asked(box).values()) == {1}


def test_a_budget_stops_cleanly_in_the_middle_of_a_round(box):
    scripted(box)
    done = box.run("council-run", "--brainstorm", IDEA, "--max-calls", "2", code=1)
    assert "budget of 2 calls" in done.stderr and len(calls(box)) == 2
    box.run("council-run", "--resume")
    assert set(asked(box).values()) == {1}


def test_a_rate_limit_stops_the_run_but_a_crash_only_costs_a_seat(box):
    scripted(box, "if call == 'ideas-skeptic': fail('Boom' if (home / 'later').exists() else 'Rate limit reached')")
    assert "rate limit" in box.run("council-run", "--brainstorm", IDEA, code=1).stderr
    box.write("~/later", "")
    assert "recorded as absent" in box.run("council-run", "--resume").stdout
    assert (asked(box)["ideas-skeptic"], asked(box)["ideas-architect"]) == (3, 1)


def test_a_conductor_without_a_usable_answer_is_not_asked_for_ever(box):
    scripted(box, "answer = 'Hello'")
    assert "no usable brief" in box.run("council-run", "--quick", IDEA, code=1).stderr
    assert asked(box) == {"brief": 4}


def test_auto_mode_asks_for_gates_before_any_call_and_then_ends_in_branches(box):
    scripted(box)
    box.commit()
    assert "approved gates" in box.run("council-run", "--auto", IDEA, code=1).stderr and calls(box) == []
    shown = box.run("council-run", "--resume", "--gate", "test -f app.py").stdout
    assert "2 of 2 stories are done" in shown
    assert len(box.git("branch", "--list", "parley/*").splitlines()) == 2


def test_a_missing_host_is_refused_before_a_session_opens(box):
    scripted(box)
    assert "`gemini` is not on the PATH" in box.run("council-run", IDEA, "--host", "claude,gemini", code=1).stderr
    assert not box.path(".council").exists()
