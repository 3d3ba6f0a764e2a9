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
from parley.council.shell_calls import ModelCaller, Step
from parley.plans import gates

FIRST_SEATED = ("review-assembly", "inspect")  # The first step with seats, in a council and in a review.
STEERING = "option [N] TEXT / reframe [N] TEXT / constraint TEXT / add NAME / skills NAME=A,B / ask NAME TEXT"


def _read_answers(path: Path) -> list[str]:
    """The answers to each round of the interview. A line of hyphens ends a round."""
    rounds = re.split(r"(?m)^-{3,}[ \t]*$", files.read_text(path))
    answers = [text.strip() for text in rounds if text.strip()]
    if not answers:
        raise Refusal("the file is empty", "write your answers there, or leave --answers out", path=path)
    return answers


def _choice_and_note(typed: str) -> tuple[str, str]:
    """A choice is one word, but for picks such as "1A, 2B" and an option of the user's own."""
    found = re.match(r"(?i)(?:\d[A-Z][, ]+)*(?:\d ?)?new ?:.*|\d[A-Z](?:[, ]+\d[A-Z]\b)*|[^\s,]*", typed)
    choice = found[0] if found else ""
    return choice, typed[len(choice) :].lstrip(", ")


def _steering(step: Step, word: str, text: str) -> list[str]:
    """The arguments of council-steer for what the user typed."""
    first, _, rest = text.partition(" ")
    if word == "ask":
        return ["--ask", first, f" {rest}"]  # The space keeps a leading hyphen from reading as an option.
    if word != "constraint" and len(step["ballots"]) > 1 and first.isdigit():
        return [f"--question={first}", f"--{word}={rest}"]
    return [f"--{word}={text}"]


class Driver:
    def __init__(self, project: Path, args: argparse.Namespace) -> None:
        self.project = project
        self.args = args
        self.out = sys.stderr if args.json else sys.stdout
        self.answers = _read_answers(args.answers) if args.answers else []
        self.caller = ModelCaller(
            project,
            args.host,
            self.say,
            jobs=args.jobs or settings.number("council.jobs", 7) or 1,
            budget=args.max_calls or settings.number("council.max_calls", 0),
            timeout=args.timeout,
        )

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
            stamp = processes.start_stamp(child.pid)
            try:
                return child.wait() == 0
            except KeyboardInterrupt:
                processes.stop(child.pid, stamp, 2 * processes.PATIENCE_SECONDS)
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
            replies = [self.ask(f"{question}\n> ") for question in step["questions"]]
            text = "\n".join(f"{at}. {reply}" for at, reply in enumerate(replies, 1) if reply)
        else:
            self.say(f"{step['text']}\n\n{text or 'No answers are given, so the interview ends.'}")
        self.submit(step, "--from=-" if text else "--choice=enough", stdin=text)

    def review(self, step: Step, first: bool) -> None:
        self.say(step["text"])
        choice = step["default"]
        if not choice and first and "retry" in step["choices"]:
            choice = "retry"  # Resuming a stalled round is asking for another try.
        if step["step"] == "action" and self.args.action:
            self.submit(step, f"--choice={self.args.action}", "--unasked")  # It was chosen before there was a design.
        elif self.args.attended:
            self.converse(step)
        elif choice:
            self.say(f"Taking the default: {choice}.")
            self.submit(step, f"--choice={choice}", "--unasked")
        else:
            raise Refusal(f"{step['step']} needs your decision ({', '.join(step['choices'])})")

    def converse(self, step: Step) -> None:
        if step["step"] == "review-assembly":
            self.say(f"To change something: seats A,B,C / {STEERING}")
        elif step["ballots"] and step["step"] not in ("evolve", "no-quorum"):
            self.say(f"To change something: {STEERING}")
        if step["step"] == "action":
            self.say(
                "team, ralf and approve confirm the design. manual leaves what you have not confirmed as proposed."
            )
        typed = self.ask(f"{' / '.join(step['choices'])}, then any note [{step['default']}]: ") or step["default"]
        choice, note = _choice_and_note(typed)
        try:
            if choice in ("seats", "add", "skills"):
                crew.ask(self.project, "council-assemble", step["session"], f"--{choice}={note}")
            elif choice in ("option", "constraint", "reframe", "ask"):
                crew.ask(self.project, "council-steer", step["session"], *_steering(step, choice, note))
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
            raise Refusal("building needs approved gates", "run `parley approve-gates`, or pass --gate COMMAND")

    def build(self, step: Step) -> None:
        if step["mode"] == "auto":
            self.require_gates()
        else:
            self.require_gates(f"--from={step['prd']}")
        options = ["--unattended", f"--host={self.args.host}"]
        if budget := self.caller.budget:
            if self.caller.spent >= budget:
                raise Refusal(f"the budget of {budget} calls is spent")
            options.append(f"--max-calls={budget - self.caller.spent}")
        if self.args.jobs:
            options.append(f"--jobs={self.args.jobs}")
        if self.args.timeout:
            options.append(f"--timeout={self.args.timeout}")
        if not self.script("team-run", step["prd"], *options):
            raise Refusal("some stories are not done")

    def wants_stories(self, step: Step) -> bool:
        return bool(self.args.stories) and "stories" in step["choices"]

    def change_seats(self, step: Step) -> None:
        seats, self.args.seats = self.args.seats, None
        if set(seats.split(",")) != set(step["seats"]):
            crew.ask(self.project, "council-assemble", step["session"], f"--seats={seats}")

    def take(self, step: Step, first: bool) -> None:
        if self.args.seats and step["step"] in FIRST_SEATED:
            self.change_seats(step)
            return
        self.say(f"\n== {step['label']}: {step['step']}")
        if self.wants_stories(step):
            self.submit(step, "--choice=stories")
        elif step["calls"]:
            if step["text"]:
                self.say(step["text"])
            self.caller.make_calls(step)
        elif step["actor"] == "action":
            self.act(step)
        elif step["questions"]:
            self.interview(step)
        else:
            self.review(step, first)

    def resume_command(self, step: Step) -> str:
        words = ["parley", "council-run", "--resume", step["session"]]
        for name in ("host", "action", "seats", "jobs", "timeout"):
            if value := getattr(self.args, name):
                words.append(f"--{name}={value}")
        if self.args.stories:
            words.append("--stories")
        if self.answers and step["phase"] == "interview":
            words += ["--answers", str(self.args.answers)]
        return shlex.join(words)

    def sum_up(self, step: Step, stopped: str) -> None:
        """Say what the session has cost, and what comes next."""
        history = self.caller.history(step["session"])
        seats: dict[tuple[str, str], list[dict[str, int]]] = {}
        for run in history:
            seats.setdefault((run.seat, run.host), []).append(run.usage)
        self.say(f"\nTokens: {runs.tokens(run.usage for run in history)}, in {len(history)} calls")
        for (seat, host), usages in seats.items():
            self.say(f"  {seat:<12} {host:<12} {runs.tokens(usages)}")
        self.say(f"Next: {self.resume_command(step)}" if stopped else f"Next: read {step['folder']}/")
        if self.args.json:
            calls = [{"seat": run.seat, "host": run.host, "model": run.model, "usage": run.usage} for run in history]
            facts = {name: step[name] for name in ("session", "folder", "mode", "step", "seats", "documents", "prd")}
            cli.print_json({**facts, "stopped": stopped, "calls": calls})
