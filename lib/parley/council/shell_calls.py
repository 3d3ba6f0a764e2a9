"""A council's model calls, each made by run-agent on the host at that seat and handed to council-submit."""

from __future__ import annotations

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from parley import Refusal, places
from parley.agents import crew, runs
from parley.hosts import headless

Step = dict[str, Any]  # As council-next prints it.
Call = dict[str, Any]
MOST_TRIES = 4  # The engine gives up on a member by itself, but never on the conductor.


class ModelCaller:
    """Makes the calls of each step, within the limits on jobs, time and number."""

    def __init__(
        self, project: Path, hosts: str, say: Callable[[str], None], *, jobs: int, budget: int, timeout: int
    ) -> None:
        """`hosts` is such as "claude-code:opus,codex". If it is empty, a resumed seat keeps its host."""
        self.project = project
        self.say = say
        self.hosts = headless.pick_several(hosts)
        self.user_named_hosts = bool(hosts)
        self.jobs = jobs
        self.budget = budget  # In calls; 0 for no limit.
        self.timeout = timeout
        self.spent = 0
        self.tries: Counter[str] = Counter()

    def history(self, session: str) -> list[runs.Run]:
        return [run for run in runs.find(self.project) if run.council == session]

    def _options(self, step: Step, call: Call, history: list[runs.Run]) -> list[str]:
        seat = step["seats"].index(call["member"]) if call["member"] in step["seats"] else 0
        host, model = self.hosts[seat % len(self.hosts)]
        if not self.user_named_hosts:
            host = next((run.host for run in reversed(history) if run.seat == call["member"]), host)
        options = [
            f"--from={places.inside(self.project, call['brief'])}",
            f"--host={host}",
            f"--model={model or headless.persona_model(host, call['model'])}",
            f"--council={step['session']}",
            f"--seat={call['member']}",
            f"--call={self._key(call)}",
        ]
        if self.timeout:
            options.append(f"--timeout={self.timeout}")
        return options

    def _key(self, call: Call) -> str:
        """The same question, asked in the same words."""
        brief = places.inside(self.project, call["brief"]).read_bytes()
        return f"{call['id']}/{call['attempt']}/{hashlib.sha256(brief).hexdigest()[:16]}"

    def make_calls(self, step: Step) -> None:
        """Trouble stops new calls, but those under way are finished and kept."""
        history = self.history(step["session"])
        waiting = []
        for call in step["calls"]:
            if earlier := self._earlier_answer(call, history):
                self._hand_in(step, call["id"], earlier)
            else:
                waiting.append(call)

        trouble = ""
        with crew.Crew(self.project) as members:
            while True:
                while waiting and not trouble and len(members.working) < self.jobs:
                    call = waiting.pop(0)
                    trouble = self._obstacle(call)
                    if not trouble:
                        self._start(members, step, call, history)
                if not members.working:
                    break
                trouble = self._collect(step, members.wait()) or trouble
        if trouble:
            raise Refusal(trouble)

    def _earlier_answer(self, call: Call, history: list[runs.Run]) -> runs.Run | None:
        """A finished run of this very call, which an earlier council-run never handed in."""
        key = self._key(call)
        run = next((run for run in reversed(history) if run.call == key), None)
        if run is None:
            return None
        while run.state == "running":  # It outlived a council-run that was killed.
            time.sleep(0.2)
            run = runs.load(run.id)
        if run.state == "died":
            runs.stop(run)  # Its host may still be spending tokens.
        return run if run.state == "done" else None

    def _start(self, members: crew.Crew, step: Step, call: Call, history: list[runs.Run]) -> None:
        self.spent += 1
        self.tries[call["id"]] += 1
        news = "asked again" if call["attempt"] > 1 else "asked"
        self.say(f"  {call['id']}: {news}")
        members.start(call["id"], "run-agent", "none", "--json", *self._options(step, call, history))

    def _collect(self, step: Step, finished: crew.Finished) -> str:
        """Hand in what a call gave. Trouble that is not the member's fault is returned, and is no absence."""
        if not finished.output:
            return finished.errors.rpartition("\n")[2] or f"{finished.key} died"
        run = runs.load(json.loads(finished.output)["id"])
        if run.failure and run.failure not in runs.AGENTS_OWN_FAILURES:
            return run.error
        self._hand_in(step, finished.key, run)
        return ""

    def _obstacle(self, call: Call) -> str:
        if self.budget and self.spent >= self.budget:
            return f"the budget of {self.budget} calls is spent"
        if call["member"] == "conductor" and self.tries[call["id"]] >= MOST_TRIES:
            return f"the conductor gave no usable {call['id']} in {MOST_TRIES} tries; another --host may do better"
        return ""

    def _hand_in(self, step: Step, call_id: str, run: runs.Run) -> None:
        usage = Counter(run.usage)
        verdict = crew.ask(
            self.project,
            "council-submit",
            step["session"],
            f"--call={call_id}",
            *(["--from=-"] if run.state == "done" else ["--missing", f"--note={run.error}"]),
            f"--host={run.host}",
            f"--model={run.model}",
            f"--input-tokens={usage['input'] + usage['cache_write']}",
            f"--output-tokens={usage['output']}",
            f"--cached-tokens={usage['cache_read']}",
            stdin=run.answer(),
        )
        run.call = ""
        run.save()
        if verdict["accepted"]:
            del self.tries[call_id]
            news = "answered"
        elif verdict["absent"]:
            news = f"{verdict['problem']}; recorded as absent"
        else:
            news = verdict["problem"]
        self.say(f"  {call_id}: {news} ({run.host}, {run.ended - run.started:.0f} s)")
