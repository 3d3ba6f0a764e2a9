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


class Table:
    def __init__(self, project: Path, hosts: str, say: Callable[[str], None]) -> None:
        """`hosts` is such as "claude-code:opus,codex". If it is empty, a resumed seat keeps its host."""
        self.project, self.say, self.chosen = project, say, bool(hosts)
        self.hosts = headless.pick_several(hosts)
        self.jobs, self.timeout, self.budget, self.spent = 1, 0, 0, 0
        self.tries: Counter[str] = Counter()

    def history(self, session: str) -> list[runs.Run]:
        return [run for run in runs.find(self.project) if run.council == session]

    def _options(self, step: Step, call: Call, history: list[runs.Run]) -> list[str]:
        seat = step["seats"].index(call["member"]) if call["member"] in step["seats"] else 0
        host, model = self.hosts[seat % len(self.hosts)]
        if not self.chosen:
            host = next((run.host for run in reversed(history) if run.seat == call["member"]), host)
        return [
            f"--from={places.inside(self.project, call['brief'])}",
            f"--host={host}",
            f"--model={model or headless.persona_model(host, call['model'])}",
            f"--council={step['session']}",
            f"--seat={call['member']}",
            f"--call={self._key(call)}",
            *([f"--timeout={self.timeout}"] if self.timeout else []),
        ]

    def _key(self, call: Call) -> str:
        """The same question, asked in the same words."""
        brief = places.inside(self.project, call["brief"]).read_bytes()
        return f"{call['id']}/{call['attempt']}/{hashlib.sha256(brief).hexdigest()[:16]}"

    def hear(self, step: Step) -> None:
        """Make the step's calls. Trouble stops new calls, but those under way are finished and kept."""
        history, waiting, trouble = self.history(step["session"]), [], ""
        for call in step["calls"]:
            key = self._key(call)
            earlier = next((run for run in reversed(history) if run.call == key), None)
            while earlier and earlier.state == "running":  # It outlived a council-run that was killed.
                time.sleep(0.2)
                earlier = runs.load(earlier.id)
            if earlier and earlier.state == "died":
                runs.stop(earlier)  # Its host may still be spending tokens.
            if earlier and earlier.state == "done":
                self._hand_in(step, call["id"], earlier)
            else:
                waiting.append(call)

        with crew.Crew(self.project) as members:
            while members.working or (waiting and not trouble):
                if waiting and not trouble and len(members.working) < self.jobs:
                    call = waiting.pop(0)
                    if not (trouble := self._obstacle(call)):
                        self.spent += 1
                        self.tries[call["id"]] += 1
                        self.say(f"  {call['id']}: asked" + " again" * (call["attempt"] > 1))
                        members.start(call["id"], "run-agent", "none", "--json", *self._options(step, call, history))
                    continue
                finished = members.wait()
                run = runs.load(json.loads(finished.output)["id"]) if finished.output else None
                if run and run.failure in ("", "error", "time-limit"):
                    self._hand_in(step, finished.key, run)
                else:  # No fault of the member's, so it is not recorded as absent.
                    trouble = run.error if run else finished.errors.rpartition("\n")[2] or f"{finished.key} died"
        if trouble:
            raise Refusal(trouble)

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
        news = "answered" if verdict["accepted"] else verdict["problem"] + "; recorded as absent" * verdict["absent"]
        self.say(f"  {call_id}: {news} ({run.host}, {run.ended - run.started:.0f} s)")
