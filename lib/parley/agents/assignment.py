"""What run-agent and launch-agent share: their options, the prompt, and seeing the run through."""

from __future__ import annotations

import argparse
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from parley import Refusal, cli, files, markdown, processes, scripts, settings
from parley.agents import runs, worktrees
from parley.hosts import headless, inbox
from parley.personas import catalogue, skill_notes, workspaces

NOBODY = "none"
UNATTENDED = (
    "Nobody can answer questions, so state your assumptions. Your last message is the whole answer, so make it "
    "stand alone. Use a deliberation format only if the task asks for one."
)


def positive(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or not 0 < int(text) < 10**7:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("persona", help=f"such as architect or skeptic; `{NOBODY}` sends the task alone")
    parser.add_argument("task", nargs="?", default="", help="what to do")
    cli.add_draft_option(parser, "a longer task")
    parser.add_argument("--host", default="", help=f"one of {', '.join(headless.CLIS)}; default: the first installed")
    parser.add_argument("--model", default="", help="the host's name for a model")
    parser.add_argument("--context", action="append", default=[], metavar="FILE", help="a file to include")
    parser.add_argument("--skill", action="append", default=[], metavar="NAME", help="a department skill to include")
    parser.add_argument("--write", action="store_true", help="let the agent edit files")
    parser.add_argument("--allow", action="append", default=[], metavar="COMMAND", help="with --write: may run this")
    parser.add_argument("--timeout", type=positive, metavar="SECONDS", help="the time limit; default 1800")


def prepare(args: argparse.Namespace, project: Path) -> runs.Run:
    """A new run in the care of this process."""
    draft = cli.read_input(args.draft) if args.draft else ""
    task = f"{args.task.strip()}\n\n{draft.strip()}".strip()
    if not task:
        raise Refusal("the task is empty", "give it after the persona, or with --from FILE")
    if args.allow and not args.write:
        raise Refusal(f"--allow {args.allow[0]!r} could change files", "add --write")
    for command in args.allow:  # A host may read an empty rule as "any command".
        if not command.strip() or not command.isprintable():
            raise Refusal(f"--allow {command!r} is empty or hides characters", "give one plain line")
    persona = None if args.persona.lower() == NOBODY else catalogue.find(project, args.persona)
    host = headless.pick(args.host)
    seconds = args.timeout or settings.number("agents.timeout", 1800) or 1800
    prompt = _prompt(args, project, persona, task)
    name = persona.id if persona else getattr(args, "seat", "") or "agent"
    run = runs.Run(
        id=runs.new_id(name),
        project=str(worktrees.main_checkout(project)),
        folder=str(project),
        persona=name,
        task=markdown.one_line(task.lstrip("# ").partition("\n")[0], 100),
        host=host,
        model=args.model or headless.persona_model(host, persona.model if persona else ""),
        access="write" if args.write else "read",
        commands=args.allow,
        seconds=seconds,
        why_unreachable=headless.why_unreachable(host),
    )
    run.entrust(os.getpid())
    files.write(run.path / "prompt.md", prompt)
    return run


def _fenced(text: str) -> str:
    """Text that stays as it is: outside a fence, a script's comments would be taken for headings."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _prompt(args: argparse.Namespace, project: Path, persona: catalogue.Persona | None, task: str) -> str:
    parts = [(f"Method: {name}", skill_notes.inlined(catalogue.skill(project, name))) for name in args.skill]
    parts += [(f"Context: {markdown.one_line(name)}", _fenced(cli.read_input(name))) for name in args.context]
    if persona:
        parts.insert(0, ("Who you are", persona.body))
        parts.append(("The workspace", workspaces.context(project)))
        parts.append(("Earlier decisions", scripts.recall(project, task)))
    if not parts:
        looks_like_a_host_command = task.startswith(("/", "!"))
        return f"Task:\n{task}" if looks_like_a_host_command else task
    rights = "You may read the project, but not change it."
    if args.write:
        rights = "You may edit files in the working folder. Leave commits to others."
    parts.append(("Your task", task))
    parts.append(("How to work", f"{rights} {UNATTENDED}"))
    return "\n\n".join(f"# {title}\n\n{markdown.nested(body, 1)}" for title, body in parts if body.strip()) + "\n"


def _run_host(run: runs.Run) -> None:
    def note_host(pid: int) -> None:
        run.host_pid = pid
        run.host_start_stamp = processes.start_stamp(pid)
        run.save()

    prompt = files.read_text(run.path / "prompt.md", 8 * files.SIZE_LIMIT)
    if run.commands:
        prompt += "\n    ".join(["\n\nThe commands you may run, spelled exactly so:", *run.commands])
    mailbox = "" if run.why_unreachable else run.mailbox
    job = headless.Job(prompt, Path(run.folder), run.access, run.seconds, run.model, tuple(run.commands), mailbox)
    files.write(run.path / "answer.md", headless.run(run.host, job, run.path, note_host).text)


def carry_out(run: runs.Run, before: Callable[[], None] | None = None, after: Callable[[], None] | None = None) -> None:
    """However the run ends, its record says so, with the tokens that it spent."""
    try:
        run.save()
        if before:
            before()
        _run_host(run)
        if after:
            after()
        run.state = "done"
    except (Refusal, OSError) as problem:
        run.state = "failed"
        run.failure = problem.kind if isinstance(problem, headless.Failure) else "error"
        run.error = str(problem)
    except KeyboardInterrupt:
        run.state = run.failure = "stopped"
        run.error = f"{run.id} was stopped before it answered"
    processes.ignore_interrupts()
    outcome = headless.progress(run.host, run.path)
    run.usage = outcome.usage
    run.session = outcome.session
    run.model = outcome.model or run.model
    run.ended = time.time()
    run.unheard = inbox.take(run.mailbox, files.SIZE_LIMIT)
    run.save()
