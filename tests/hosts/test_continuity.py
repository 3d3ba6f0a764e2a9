"""State comes back after a forced compaction in the real hosts."""

import json
import time

from conversation import KEY, handovers
from parley.formats.handover import SECTIONS

SAVE = "~/.parley/bin/parley save-progress --skill spec --from .parley/drafts/state.md"
STATE = f"## Completed Sections\n\n- The service key is {KEY}\n\n## Next Action\n\nAsk about OFFLINE_USE\n"
GOAL = f"Specify the TEA_SHOP. The key is {KEY}"
ANSWER = "".join(f"## {name}\n- LATE_WORDS\n" for name in SECTIONS)


def strings(value):
    if isinstance(value, (dict, list)):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in strings(item)]
    return [value] if isinstance(value, str) else []


def check_restored(box, request):
    """The request holds the handover and the progress file, and the key is in neither."""
    [restored] = [text for text in strings(json.loads(request)) if "This session's handover" in text]
    assert "Goal: Specify the TEA_SHOP. The key is [REDACTED]" in restored
    assert "**Skill**: cpm:spec" in restored
    assert "- The service key is [REDACTED]" in restored
    assert "Ask about OFFLINE_USE" in restored
    assert KEY not in restored
    assert len(handovers(box)) == 1
    assert not any(KEY in path.read_text() for path in (*handovers(box), *box.path("docs/plans").iterdir()))
    assert "FAILED" not in box.log()


def prepare(box, real, name):
    host = real(name)
    box.run("install-platform", name)
    box.write(".parley/drafts/state.md", STATE)
    return host


def wait_for_summary(box):
    deadline = time.monotonic() + 150
    while "summarise_handover:" not in box.log():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_claude_code_gets_handover_and_progress_back_and_a_late_summary_at_the_next_prompt(box, real):
    claude = prepare(box, real, "claude-code")
    usual, asked = claude.model.side, []

    def side(body):
        if "Write the handover that lets it carry on" not in json.dumps(body):
            return usual
        asked.append(body)
        while not box.path("~/resumed").exists():
            time.sleep(0.1)
        return {"text": ANSWER}

    claude.model.side = side
    steps = [claude.shell(SAVE), claude.shell("ls missing-file"), claude.shell("true", tokens=990_000)]
    try:
        run = claude.run("-p", GOAL, "--output-format", "json", script=steps)
    finally:
        box.write("~/resumed", "")
    assert run.seen("This session's handover") == [3]
    check_restored(box, run.requests[3])
    assert run.seen("Failed: `ls missing-file`") == [3]

    wait_for_summary(box)
    [request] = asked
    assert "sonnet" in request["model"]
    assert not request.get("tools")
    assert KEY not in json.dumps(request)
    assert "LATE_WORDS" in handovers(box)[0].read_text()
    assert claude.run("-p", "Go on", "--resume", json.loads(run.out)["session_id"]).seen("LATE_WORDS") == [0]


def test_the_handover_command_needs_no_approval_in_claude_code(box, real):
    claude = prepare(box, real, "claude-code")
    draft = {"file_path": str(box.path(".parley/drafts/handover.md")), "content": ANSWER}
    steps = [
        claude.shell("~/.parley/bin/parley write-handover"),
        {"tool": "Write", "args": draft},
        claude.shell("~/.parley/bin/parley write-handover --from .parley/drafts/handover.md --tag tea"),
    ]
    run = claude.run("-p", "/handover --tag tea", "--permission-mode", "default", script=steps)
    assert run.seen("if anything: --tag tea")[0] == 0
    assert run.seen("Branch: main")
    assert claude.run("-p", "Hello").seen(f"The most recent handover is memory/{handovers(box)[0].name}") == [0]


def test_codex_gets_its_state_back(box, real):
    codex = prepare(box, real, "codex")
    box.write("~/.parley/config.yaml", "handover:\n  summary: never\n")
    steps = [codex.shell(SAVE), codex.shell("true", tokens=90_000)]
    run = codex.run("exec", "--dangerously-bypass-hook-trust", "-s", "danger-full-access", GOAL, script=steps)
    check_restored(box, run.requests[-1])


def test_gemini_gets_one_handover_although_it_announces_compaction_before_every_request(box, real):
    gemini = prepare(box, real, "gemini")
    box.write("~/.parley/config.yaml", "handover:\n  summary: never\n")
    steps = [gemini.shell(SAVE), gemini.shell("true"), gemini.shell("true"), {"text": "done", "tokens": 600_000}]
    # Gemini compacts only before a second message in one run, which this hook of the project sends.
    again = box.fake("again", """grep -q '"stop_hook_active":true' || echo '{"decision":"block","reason":"Go on"}'""")
    hooks = {"AfterAgent": [{"hooks": [{"type": "command", "command": again.name}]}]}
    box.write(".gemini/settings.json", json.dumps({"hooks": hooks}))
    first = gemini.run("-y", "-o", "json", "-p", GOAL, script=steps)
    assert first.side_requests
    box.path(".gemini/settings.json").unlink()
    check_restored(box, gemini.run("-y", "--resume", json.loads(first.out)["session_id"], "-p", "And on").requests[-1])


def test_copilot_fills_its_handover_and_gets_its_state_back_at_the_next_prompt(box, real):
    copilot = prepare(box, real, "copilot")
    box.write("~/.parley/config.yaml", "handover:\n  summary: never\n")
    box.env.update(COPILOT_PROVIDER_MAX_PROMPT_TOKENS="40000")
    todos = "INSERT INTO todos (id, title, status) VALUES ('a', 'Price the teas', 'pending'), ('b', 'Name it', 'done')"
    steps = [
        copilot.shell(SAVE, text="We decided to sell loose leaves."),
        {"tool": "create", "args": {"path": str(box.path("menu.md")), "file_text": "Tea\n"}},
        {"tool": "sql", "args": {"description": "plan", "query": todos}},
        copilot.shell("ls missing-file", text="Should we ship abroad?"),
        copilot.shell("sleep 2", tokens=39_000),  # Copilot writes its transcript only when events pause.
    ]
    first = copilot.run("--allow-all", "-p", GOAL, script=steps)
    assert not first.seen("This session's handover")
    [handover] = handovers(box)
    [session] = box.path("~/.copilot/session-state").glob("*/events.jsonl")
    assert box.path(f"docs/plans/.cpm-progress-{session.parent.name}.md").exists()
    for fact in (
        "Changed: menu.md",
        "Said: We decided to sell loose leaves.",
        "Failed: `ls missing-file` → ls: cannot access",
        "Asked: Should we ship abroad?",
        "To do: Price the teas",
    ):
        assert fact in handover.read_text()
    assert "Name it" not in handover.read_text()
    assert box.json("show-usage")["total"]["output"] == 20 * len(first.requests + first.side_requests)

    # Under -p each prompt is also a start. Without that hook, this run stands for a second prompt on the screen.
    registered = json.loads(box.read("~/.copilot/hooks/parley.json"))
    del registered["hooks"]["sessionStart"]
    box.write("~/.copilot/hooks/parley.json", json.dumps(registered))
    check_restored(box, copilot.run("--allow-all", "--continue", "-p", "And on").requests[0])


def test_copilot_writes_a_handovers_summary_with_no_tools(box, real):
    copilot = real("copilot")
    copilot.model.side = {"text": ANSWER}
    box.hook("pre-compact", "copilot")
    [handover] = handovers(box)
    box.run("summarise-handover", "--host", "copilot", handover, stdin="[user] Specify the shop")
    [request] = copilot.model.requests
    assert not request["body"].get("tools")
    assert "LATE_WORDS" in handover.read_text()
