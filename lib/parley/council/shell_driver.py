"""Taking one step of a council from the shell: the user's answers and choices, and the action at the end."""

from __future__ import annotations

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

from parley import Refusal, cli, files, processes, scripts, settings
from parley.agents import crew, runs, worktrees
from parley.council.shell_calls import Step, Table
from parley.plans import gates


class Driver:
    def __init__(self, project: Path, args: argparse.Namespace) -> None:
        self.project, self.args = project, args
        self.out = sys.stderr if args.json else sys.stdout
        self.answers = re.split(r"(?m)^-{3,}[ \t]*$", files.read_text(args.answers)) if args.answers else []
        self.answers = [part.strip() for part in self.answers if part.strip()]
        if args.answers and not self.answers:
            raise Refusal(f"{args.answers} is empty; write your answers there, or leave --answers out")
        self.table = Table(project, args.host, self.say)
        self.table.jobs = args.jobs or settings.number("council.jobs", 7) or 1
        self.table.budget = args.max_calls or settings.number("council.max_calls", 0)
        self.table.timeout = args.timeout

    def say(self, text: str) -> None:
        print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", text), file=self.out, flush=True)

    def ask(self, question: str) -> str:
        print(question, end="", file=self.out, flush=True)
        if not (line := sys.stdin.readline()):
            raise Refusal("the input ended before the question was answered")
        return line.strip()

    def script(self, *words: str) -> bool:
        """Run a script in the user's sight. It is told of an interrupt, and given time to clean up."""
        stdin = None if self.args.attended else subprocess.DEVNULL
        with subprocess.Popen(scripts.command(*words), cwd=self.project, stdin=stdin, stdout=self.out) as child:
            born = processes.birth(child.pid)
            try:
                return child.wait() == 0
            except KeyboardInterrupt:
                processes.stop(child.pid, born, 2 * processes.PATIENCE_SECONDS)
                raise

    def submit(self, step: Step, *how: str, stdin: str = "") -> None:
        verdict = crew.ask(self.project, "council-submit", step["session"], f"--step={step['step']}", *how, stdin=stdin)
        if not verdict["accepted"]:
            raise Refusal(verdict["problem"])

    def interview(self, step: Step) -> None:
        number = int(step["step"].rpartition("-")[2])
        text = self.answers[number - 1] if number <= len(self.answers) else ""
        if not text and self.args.attended:
            self.say("Answer each on one line. Leave them all empty to end the interview.")
            replies = [(each, self.ask(f"{each}\n> ")) for each in step["questions"]]
            text = "\n".join(f"{at}. {reply}" for at, (_, reply) in enumerate(replies, 1) if reply)
        else:
            self.say(f"{step['text']}\n\n{text or 'No answers are given, so the interview ends.'}")
        self.submit(step, "--from=-" if text else "--choice=enough", stdin=text)

    def review(self, step: Step, first: bool) -> None:
        if step["step"] == "review-assembly" and self.args.seats:
            seats, self.args.seats = self.args.seats, None
            crew.ask(self.project, "council-assemble", step["session"], f"--seats={seats}")
            return
        self.say(step["text"])
        choice = step["default"] or ("retry" if first and "retry" in step["choices"] else "")
        if step["step"] == "action" and self.args.action:
            self.submit(step, f"--choice={self.args.action}")
        elif self.args.attended:
            self.converse(step)
        elif choice:
            self.say(f"Taking the default: {choice}.")
            self.submit(step, f"--choice={choice}")
        else:
            raise Refusal(f"{step['step']} needs your decision ({', '.join(step['choices'])})")

    def converse(self, step: Step) -> None:
        choices = [*step["choices"], *["seats A,B,C"] * (step["step"] == "review-assembly")]
        typed = self.ask(f"{' / '.join(choices)}, then any note [{step['default']}]: ") or step["default"]
        choice, _, note = typed.partition(" ")
        try:
            if choice == "seats":
                crew.ask(self.project, "council-assemble", step["session"], f"--seats={note}")
            else:
                self.submit(step, f"--choice={choice}", f"--note={note}")
        except Refusal as refusal:
            self.say(str(refusal))  # The step comes round again.

    def act(self, step: Step) -> None:
        choice = "done"
        if step["step"] == "gates":
            choice = "declined" if self.args.action == "manual" else "approved"
            if choice == "approved":
                worktrees.require_commit(self.project)
                self.require_gates()
        elif step["step"] == "team":
            self.build(step)
        else:
            self.say(f"/ralf builds in a chat. Open your host here and type: /ralf {step['prd']}")
        self.submit(step, f"--choice={choice}")

    def require_gates(self, *options: str) -> None:
        if self.args.attended:
            self.script("approve-gates", *options)
        if not gates.approved(self.project):
            raise Refusal("building needs approved gates; run `parley approve-gates`, or pass --gate COMMAND")

    def build(self, step: Step) -> None:
        self.require_gates(*([] if step["mode"] == "auto" else [f"--from={step['prd']}"]))
        table = self.table
        options = ["--unattended", f"--host={self.args.host}"]
        if table.budget and table.spent >= table.budget:
            raise Refusal(f"the budget of {table.budget} calls is spent")
        options += [f"--max-calls={table.budget - table.spent}"] if table.budget else []
        options += [f"--jobs={self.args.jobs}"] if self.args.jobs else []
        options += [f"--timeout={self.args.timeout}"] if self.args.timeout else []
        if not self.script("team-run", step["prd"], *options):
            raise Refusal("some stories are not done")

    def take(self, step: Step, first: bool) -> None:
        self.say(f"\n== {step['label']}: {step['step']}")
        if step["calls"]:
            if step["text"]:
                self.say(step["text"])
            self.table.hear(step)
        elif step["actor"] == "action":
            self.act(step)
        elif step["questions"]:
            self.interview(step)
        else:
            self.review(step, first)

    def account(self, step: Step, stopped: str) -> None:
        history = self.table.history(step["session"])
        seats: dict[tuple[str, str], list[dict[str, int]]] = {}
        for run in history:
            seats.setdefault((run.seat, run.host), []).append(run.usage)
        self.say(f"\nTokens: {runs.tokens(run.usage for run in history)}, in {len(history)} calls")
        for (seat, host), usages in seats.items():
            self.say(f"  {seat:<12} {host:<12} {runs.tokens(usages)}")
        kept = ("host", "action", "seats", "jobs", "timeout")
        again = [f"--{name}={value}" for name in kept if (value := getattr(self.args, name))]
        answers = ["--answers", str(self.args.answers)] if self.answers and step["phase"] == "interview" else []
        resume = shlex.join(["parley", "council-run", "--resume", step["session"], *again, *answers])
        self.say(f"Next: {resume}" if stopped else f"Next: read {step['folder']}/")
        if self.args.json:
            calls = [{"seat": run.seat, "host": run.host, "model": run.model, "usage": run.usage} for run in history]
            facts = {name: step[name] for name in ("session", "folder", "mode", "step", "seats", "documents", "prd")}
            cli.print_json({**facts, "stopped": stopped, "calls": calls})
