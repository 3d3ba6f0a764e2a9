"""A standard council in the real Claude Code. The scripted model does only what the scripts' output tells it to."""

import json
import re
import shlex

import council_script as script

ERRAND = re.compile(r"Read (\S+) and do what it says")


def tool_results(body):
    blocks = [block for message in body["messages"] for block in message["content"] if isinstance(block, dict)]
    found = [block["content"] for block in blocks if block["type"] == "tool_result"]
    return [each if isinstance(each, str) else "".join(part.get("text", "") for part in each) for each in found]


class Cast:
    """Answers for the conductor and for each subagent, told apart by their first message."""

    def __init__(self, host):
        self.host, self.turn, self.steps, self.members = host, 0, [], {}
        self.conductor = None

    def __call__(self, body):
        results = tool_results(body)
        if errand := ERRAND.search(json.dumps(body["messages"][0])):
            self.members[errand[1]] = json.dumps(body)
            return self.member(errand[1], results)
        if not self.conductor:
            self.conductor = self.conduct()
            return next(self.conductor)
        return self.conductor.send(results[-1])

    def member(self, brief, results):
        if not results:
            return {"tool": "Read", "args": {"file_path": str(self.host.box.path(brief))}}
        command = re.search(r"~/.parley/bin/parley council-submit .* --step (\S+) .*--from (\S+)", results[0])
        if len(results) == 1:
            draft = self.host.box.path(command[2])
            return {"tool": "Write", "args": {"file_path": str(draft), "content": script.answer(command[1])}}
        return self.host.shell(command[0]) if len(results) == 2 else {"text": "Handed in"}

    def conduct(self):
        out = yield self.host.shell(f"~/.parley/bin/parley council-start --mode standard -- '{script.IDEA}'")
        started = set()
        while (step := re.search(r"(?m)^# Council, \w+: (\S+)", out)[1]) != "done":
            self.steps.append(step)
            command = re.search(r"`(~/[^`]*)`", out[out.rindex("Next") :])[1]
            if briefs := re.findall(r"(?m)^- \S+: (\S+/briefs/\S+)", out):
                for brief in sorted(set(briefs) - started):
                    started.add(brief)
                    task = {"description": step, "prompt": f"Read {brief} and do what it says."}
                    yield {"tool": "Agent", "args": {**task, "subagent_type": "general-purpose"}}
                yield {"text": "The members are at work."}
            elif step.startswith(("answers", "review", "action")):
                asked = self.turn
                while self.turn == asked:
                    yield {"text": f"Over to you: {step}"}
            if "--from" in command:
                draft = self.host.box.path(shlex.split(command)[-1])
                yield {"tool": "Write", "args": {"file_path": str(draft), "content": script.answer(step)}}
            out = yield self.host.shell(command.replace("CHOICE", "manual" if step == "action" else "approve"))
        self.steps.append("done")
        while True:
            yield {"text": "The council has finished."}


def test_a_standard_session_runs_over_several_turns_with_background_subagents_and_no_denial(box, real):
    host = real("claude-code")
    box.write("app.py", "notes = []\n")
    box.run("install-platform", "claude-code")
    cast = host.model.otherwise = Cast(host)
    events, conductor_heard, prompt = [], "", [f"/council {script.IDEA}"]
    while "done" not in cast.steps:
        cast.turn += 1
        assert cast.turn < 16, cast.steps
        run = host.run("-p", *prompt, "--permission-mode", "default", "--output-format", "stream-json", "--verbose")
        events += map(json.loads, run.out.splitlines())
        conductor_heard += "".join(body for body in run.requests if "The user asked for a council" in body)
        prompt = ["Go on.", "--resume", events[-1]["session_id"]]

    assert cast.turn >= 8
    assert "_council-engine" not in events[0].get("slash_commands", []) + [
        name for event in events for name in event.get("slash_commands", [])
    ]
    assert f"The user asked for a council: {script.IDEA}" in conductor_heard
    assert [denial for event in events for denial in event.get("permission_denials", [])] == []
    assert '"is_error": true' not in json.dumps(events)
    assert "Async agent launched" in conductor_heard
    assert len(cast.members) == 5 + 4 + 5
    for brief, heard in cast.members.items():
        if "/position-" in brief:
            assert [name for name in script.FIVE if script.mark(name) in heard] == [brief[:-3].rpartition("-")[2]]

    status = box.json("council-sessions", "status")
    assert (status["status"], status["voices"]) == ("completed", "Each member answered in a separate context.")
    assert (status["votes_before"], status["votes_after"]) == ({"A": 3, "B": 2}, {"A": 4, "B": 1})
    assert script.mark("skeptic") in box.read(status["document"]).partition("## Dissent")[2]
    assert "US-002" in box.read(f"{status['path']}/prd.md")
