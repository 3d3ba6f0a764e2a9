"""The guards that the JS bridges must supply themselves, played against the installed hooks."""

import json
import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="the bridges need Node.js")

OUTLINE = ".discuss/2026-01-01/cache/outline.md"
PRELUDE = f"""
import {{ appendFileSync }} from "node:fs"
const sent = []
const edit = {{ path: "{OUTLINE}" }}
const confirm = (title) => appendFileSync(edit.path, `| ${{title}} | fast | |\\n`)
"""
OPENCODE = """
const client = { session: { prompt: async ({ body }) => sent.push(body) } }
const hooks = await (await import("./bridge.mjs")).Parley({ client, directory: process.cwd() })
const event = (type, properties) => hooks.event({ event: { type, properties } })
const prompt = (sessionID, text) =>
  hooks["chat.message"]({ sessionID }, { message: { agent: "plan" }, parts: [{ type: "text", text }] })
const tool = (sessionID) => hooks["tool.execute.after"]({ sessionID, tool: "edit", args: edit }, { output: "" })
const idle = (sessionID) => event("session.idle", { sessionID })
"""
CLINE = """
const { setup, hooks } = (await import("./bridge.mjs")).default
globalThis.__clinePluginHost = { emitEvent: (_, message) => sent.push(message.prompt) }
setup({}, { session: { sessionId: "s" }, cwd: process.cwd() })
async function run(title, status, snapshot = {}) {
  await hooks.beforeRun({ snapshot })
  await hooks.beforeTool({ snapshot, toolCall: { toolName: "editor", input: edit } })
  confirm(title)
  await hooks.afterRun({ snapshot, result: { status } })
}
"""


def play(box, host, steps):
    """Run the steps against the host's installed bridge. Returns what it sent to the model."""
    box.run("install-platform", host)
    box.write(OUTLINE, "# Discussion: Cache\n\n## Confirmed\n| Decision | Description | Document |\n|---|---|---|\n")
    box.hook("stop", session_id="earlier")
    box.write("~/bridge.mjs", next(box.home.glob("**/plugins/parley.js")).read_text())
    rig = CLINE if host == "cline" else OPENCODE
    script = box.write("~/play.mjs", f"{PRELUDE}{rig}{steps}\nconsole.log(JSON.stringify(sent))")
    sent = json.loads(box.call("node", script).stdout)
    assert not list((box.folder / "tmp").iterdir())
    return sent


def test_a_session_that_idles_twice_is_reminded_once_as_the_same_agent_and_never_after_the_reminder(box):
    steps = """
    await prompt("s", "hello"); await tool("s"); confirm("First")
    await Promise.all([idle("s"), idle("s")])
    await prompt("s", sent[0].parts[0].text); await tool("s"); confirm("Second"); await idle("s")
    """
    (body,) = play(box, "opencode", steps)
    assert body["agent"] == "plan"
    assert "First" in body["parts"][0]["text"]


def test_a_subagents_work_is_told_to_its_parent_when_the_parent_ends(box):
    steps = """
    await prompt("s", "hello")
    await event("session.created", { info: { id: "child", parentID: "s" } })
    await prompt("child", "do it"); await tool("child"); confirm("First"); await idle("child")
    sent.push("the subagent ended"); await idle("s")
    """
    marker, body = play(box, "kilocode", steps)
    assert marker == "the subagent ended"
    assert "First" in body["parts"][0]["text"]


def test_a_session_that_did_not_touch_the_discussion_is_left_alone(box):
    assert play(box, "opencode", 'await prompt("s", "hello"); confirm("First"); await idle("s")') == []


def test_a_bridge_is_silent_when_parley_is_gone(box):
    steps = """
    (await import("node:fs")).rmSync(`${process.env.HOME}/.parley`, { recursive: true })
    await prompt("s", "hello"); await tool("s"); confirm("First"); await idle("s")
    """
    assert play(box, "opencode", f";{steps}") == []


def test_clines_bridge_is_quiet_after_an_abort_and_in_a_subagent(box):
    steps = 'await run("First", "aborted"); await run("Second", "completed", { parentAgentId: "lead" })'
    assert play(box, "cline", steps) == []
