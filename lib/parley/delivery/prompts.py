"""Reading a prompt: what the user asks for, apart from what they pasted."""

from __future__ import annotations

import re

from parley import places

LONGEST = 6000
TRACE_LINE = (
    r"\s*(Traceback \(most|File \".*\", line \d|at \S.*(:\d+|\))\s*$|goroutine \d+ \[|panic: "
    r"|Caused by: |Exception in thread|FATAL EXCEPTION"
    r"|\S+\.\w+:\d+(:\d+|:in | \+0x|: )|from \S+:\d+:in |#\d+ +\S|thread '.*' panicked|stack backtrace:|\d+: +\S+::"
    r"|[\w.$]*(Error|Exception)(: |$)|npm ERR!|error(\[\w+\])?: |E {3}|FAILED |\.\.\. \d+ more"
    r"|Uncaught \S|Unhandled ([Ee]xception|[Rr]ejection)|\w*Error \[\w+\]: |(PHP )?(Fatal|Parse|fatal) error: "
    r"|\*\* \([\w.]+\) |[\w.]+::\w+( \(|: )|\S*@\S+:\d+:\d+$|(file:)?/\S+\.\w+:\d+$|Node\.js v\d)"
)
OWN_WORDS = r"[^\W\d_]+(['’][a-z]+)?,? [\w'’]+,? .*[^:\s]\s*$"  # A sentence, unlike the last line of most traces.
STATES_A_DECISION = (
    r"(?im)(^|[.!:;,—–] +)[-*> ]*((ok|okay|so|also|and|fyi|btw|right|well),? )?("
    r"((final|team) )?decision\**(:| [-—–])\**\s+\S"
    r"|((we|i|(the )?team)('ve|’ve| have| has)?( just| finally| all)? )?decided"
    r"(\**((:| [-—–])\**\s+|：|, (?=we\b))\S.*| (to|that|on|against|not|we)\b)"
    r"|(we|the team)('ve|’ve| have| has)?( just| finally| all)? agreed (to|that|on|not|we)\b"
    r"|it(['’]s| is| was|['’]s been| has been)( just| finally)? decided([:,]| (to|that|not|we)\b)"
    r"|(we|let['’]?s)\b[^?？\n.]{1,200} (from now on|going forward)\b"
    r"|(from now on|going forward),? (we|all|every|always|never|no|new|only|use|do not|don't)\b"
    r"|we('re| are| will|'ll)? standardi[sz](e|ing) on\b"
    r"|(我们)?(已经)?决定[:：了]|我们(已经)?决定"
    r")[^?？\n.]*(\.|$)"
)


def is_parleys_own(prompt: str) -> bool:
    """Some hosts send a hook's message or a skill's text back as a prompt."""
    return prompt.startswith("Parley: ") or places.COMMAND in prompt


def _is_remark(lines: list[str], at: int) -> bool:
    """People type on straight after a paste, or between two."""
    ends_paragraph = at + 1 == len(lines) or not lines[at + 1].strip()
    return ends_paragraph and bool(re.match(OWN_WORDS, lines[at][:400]))


def request(prompt: str) -> str:
    """The user's own words, without code blocks and stack traces."""
    text = re.sub(r"(?s)```.*?(```|\Z)", "\n", prompt[: 10 * LONGEST])
    lines = [line[:LONGEST] for line in text.splitlines()]
    if len(lines) > 1 or "Error" in text or "Exception" in text:
        traced = [at for at, line in enumerate(lines) if re.match(TRACE_LINE, line[:400])]
        if traced:
            last = traced[-1]
            while last + 1 < len(lines) and lines[last + 1].strip():
                last += 1
            untraced = sorted(set(range(traced[0], last + 1)).difference(traced))
            lines[traced[0] : last + 1] = [lines[at] for at in untraced if _is_remark(lines, at)]
    return "\n".join(lines)[:LONGEST]


def paths(text: str) -> list[str]:
    """The words that look like the path of a file or folder."""
    found = (word.strip("@\"'`()[]<>,;:!?").rstrip(".") for word in text.split())
    names = (re.sub(r"[:#]L?\d+.*", "", word) for word in found if "://" not in word)
    return list(dict.fromkeys(name for name in names if re.search(r"\w/|\w\.[A-Za-z]\w{0,5}$", name)))[:12]


def states_a_decision(text: str) -> bool:
    has_a_sign = any(
        sign in text.lower() for sign in ("deci", "agreed", "now on", "going forward", "standardi", "决定")
    )
    return has_a_sign and not text.lstrip().startswith("/") and bool(re.search(STATES_A_DECISION, text))
