"""The hooks that deliver decisions, as Claude Code's settings hold them, shell included."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator

from bench_log import fill
from measure import Figure, Machine

STARTS = "x bare Python"
REQUEST = "Move the receipts to a redis queue, and add an endpoint that exports the billing sessions as CSV"


class Hooks:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        machine.parley("install-platform", "claude-code")
        machine.env["CLAUDE_PROJECT_DIR"] = str(machine.project)
        settings = json.loads((machine.home / ".claude/settings.json").read_text())
        self._stop_line: str = settings["hooks"]["Stop"][0]["hooks"][0]["command"]

    def command(self, event: str) -> list[str]:
        return ["sh", "-c", self._stop_line.replace("hooks/stop", f"hooks/{event}")]

    def payload(self, **fields: object) -> str:
        return json.dumps({"session_id": "s", "cwd": str(self.machine.project), **fields})

    def reading(self, path: str) -> str:
        content = {"file": {"content": "pass\n" * 300}}
        arguments = {"file_path": f"{self.machine.project}/{path}"}
        return self.payload(tool_name="Read", tool_input=arguments, tool_response=content)

    def forget(self) -> None:
        """Otherwise only the first run would have something to say."""
        for file in self.machine.home.glob(".parley/state/delivery/sessions/*.said.json"):
            file.unlink()

    def starts(self, event: str, payload: str, *, speaks: bool) -> float:
        self.forget()
        if bool(self.machine.call(self.command(event), payload)) != speaks:
            raise SystemExit(f"the {event} hook did not do its work, so its time means nothing")
        return self.machine.times_bare_python(self.command(event), payload, before=self.forget)


def commit(machine: Machine) -> None:
    machine.call(["git", "add", "-A"])
    machine.call(["git", "-c", "gc.auto=0", "commit", "-qm", "Save"])


def without_decisions(hooks: Hooks) -> Iterator[Figure]:
    for number in range(200):
        (hooks.machine.project / f"file{number}.py").write_text("pass\n")
    commit(hooks.machine)
    for when in ("session start never ran", "after session start"):
        for event, payload in (("prompt", hooks.payload(prompt=REQUEST)), ("after-tool", hooks.reading("file1.py"))):
            yield Figure(f"{event} hook, no decisions, {when}", hooks.starts(event, payload, speaks=False), 0.5, STARTS)
        hooks.machine.call(hooks.command("session-start"), hooks.payload())


def record(machine: Machine, title: str, *options: str) -> None:
    machine.parley("record-decision", title, "--choice", "As the title says.", "--in-passing", *options)


def with_decisions(hooks: Hooks, count: int) -> Iterator[Figure]:
    machine, prompt = hooks.machine, hooks.payload(prompt=REQUEST)
    fill(machine.project, count)
    (machine.project / "src/mail").mkdir(parents=True)
    commit(machine)
    cold = machine.seconds(hooks.command("prompt"), prompt)
    yield Figure(f"prompt hook, {count:,} decisions, none indexed", cold, 3, "s")
    while next(machine.home.glob(".parley/state/delivery/**/busy"), None):
        time.sleep(0.5)

    record(machine, "Queue receipts in an outbox", "--rejected", "Redis", "--applies-to", "src/mail/**")
    before = time.perf_counter()
    is_noticed = "outbox" in machine.call(hooks.command("prompt"), prompt)
    yield Figure(f"prompt hook, {count:,} decisions, one just recorded", time.perf_counter() - before, 6, "s")
    yield Figure(f"Just recorded and not noticed, {count:,} decisions", int(not is_noticed), 0, "decisions")

    def settle() -> None:
        commit(machine)
        machine.parley("deliver-decisions", "--refresh")

    settle()
    ungoverned = hooks.starts("after-tool", hooks.reading("src/other/page.py"), speaks=False)
    yield Figure(f"after-tool hook, ungoverned file, {count:,} decisions", ungoverned, 1, STARTS)
    governed = hooks.starts("after-tool", hooks.reading("src/mail/send.py"), speaks=True)
    yield Figure(f"after-tool hook, governed file, {count:,} decisions", governed, 10, STARTS)
    yield Figure(f"prompt hook, {count:,} decisions", hooks.starts("prompt", prompt, speaks=True), 10, STARTS)

    record(machine, "No pickle", "--forbid", "import pickle")
    settle()
    with_rule = hooks.starts("prompt", prompt, speaks=True)
    yield Figure(f"prompt hook, {count:,} decisions and a rule", with_rule, 10, STARTS)


def figures(new_machine: Callable[[], Machine]) -> Iterator[Figure]:
    yield from without_decisions(Hooks(new_machine()))
    for count in (100, 10_000):
        yield from with_decisions(Hooks(new_machine()), count)
