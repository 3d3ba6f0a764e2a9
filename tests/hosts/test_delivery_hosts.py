"""Decisions reach the model in each real program: at a prompt, after a read, and when a turn breaks a rule."""

import pytest

from test_every_host import HEADLESS, every_host, host  # noqa: F401 (a fixture)

AT_PROMPT = "Queue mail in an outbox table"
AT_FILE = "Keep money in whole cents"
AT_SHELL_READ = "Sign tokens with rotating keys"
BROKEN = "this turn added text that a decision forbids"
PROMPT = "use redis for receipts"


@pytest.fixture
def decided(box):
    for name in ("src/mail/send.py", "src/billing/total.py", "src/auth/token.py"):
        box.write(name, "x = 1\n")
    rule = ("--rejected", "Redis: a second store", "--forbid", "import redis")
    box.run("record-decision", AT_PROMPT, "--choice", "One table", "--applies-to", "src/mail/**", *rule)
    box.run("record-decision", AT_FILE, "--choice", "Integers", "--applies-to", "src/billing/**")
    box.run("record-decision", AT_SHELL_READ, "--choice", "Weekly", "--applies-to", "src/auth/**")
    box.commit()


def check_delivery(host, *options):  # noqa: F811
    if host.name == "cline":  # It waits three seconds for a hook, and a busy machine's first indexing takes longer.
        host.box.call(host.box.path("~/.parley/bin/parley"), "deliver-decisions", "--refresh")
    total = host.box.path("src/billing/total.py")
    script = [
        host.read(total),
        host.read(total),
        host.shell("sed -n '1,5p' src/auth/token.py"),
        host.shell("echo 'import redis' >> src/mail/send.py"),
    ]
    run = host.run(*options, *HEADLESS[host.name], PROMPT, script=script)
    assert run.seen(AT_PROMPT)[0] == 0
    assert run.seen(AT_FILE)[0] == 1
    assert run.seen(AT_SHELL_READ)[0] == 3
    assert [run.requests[3].count(title) for title in (AT_PROMPT, AT_FILE, AT_SHELL_READ)] == [1, 1, 1]
    assert run.seen(BROKEN)[0] >= 4
    assert run.requests[-1].count(BROKEN) == (
        2 if host.name == "claude-code" else 1
    )  # It quotes a blocking hook twice.
    assert "src/mail/send.py:2" in run.requests[-1].partition(BROKEN)[2]
    assert len(run.requests) <= 6
    assert "ERROR" not in host.box.log()


@every_host
def test_a_decision_comes_once_at_a_prompt_and_after_a_read_and_a_broken_rule_at_the_end(host, decided):  # noqa: F811
    check_delivery(host)


@pytest.mark.parametrize("name", ["cline"])
def test_a_one_shot_run_that_ends_on_plain_text_hears_of_the_rule_after_its_edit(host, decided):  # noqa: F811
    host.model.otherwise = {"text": "done"}
    check_delivery(host, "--act")
