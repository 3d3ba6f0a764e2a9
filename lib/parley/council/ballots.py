"""A brief's questions, each with its own options, and the votes and choices that name them."""

from __future__ import annotations

import re

from parley import markdown
from parley.council import answers, reported, votes
from parley.council.answers import Malformed
from parley.council.state import Ballot, Session

MOST = 6
QUESTION = re.compile(r"(?i)(?:(?:second|third|fourth|\d) )?(?:question(?: ?q?\d+)?|q\d+)\s*(?:$|[:：.)—–-]\s*(.*))")
OPTIONS = re.compile(r"options(?: (?:for |to )?(?:question |q)?\d+)?")
NUMBER = r"(?:question ?|q)?(\d)"
PICK = re.compile(rf"(?i){NUMBER}\s*[:=.-]?\s*([A-Z])\b")


def _asking(brief: str) -> list[markdown.Section]:
    """The sections that hold a question or its options, in their order."""
    parts = markdown.sections(brief)
    holder = markdown.section(brief, "Questions")
    facts = [markdown.section(brief, name) for name in ("Core Intent", "Constraints", "Interview")]
    found = []
    for part in parts:
        is_held = holder and _is_inside(part, holder) and part.level == holder.level + 1
        is_named = QUESTION.fullmatch(part.title.strip("* ")) or _lists_options(part)
        if is_held or (is_named and not any(each and _is_inside(part, each) for each in facts)):
            found.append(part)
    return found


def _is_inside(part: markdown.Section, outer: markdown.Section) -> bool:
    return outer.start < part.start < outer.end


def _lists_options(part: markdown.Section) -> bool:
    return bool(OPTIONS.fullmatch(markdown.key(part.title)))


def _own_text(part: markdown.Section) -> str:
    inner = markdown.sections(part.body)
    return "\n".join(part.body.split("\n")[: inner[0].start]) if inner else part.body


def read(brief: str) -> list[Ballot]:
    """Every question of a brief. One that has no options of its own is refused, never dropped."""
    remedy = "give each question a `## Question` and then its own `## Options`"
    asked: list[str] = []
    offered: list[str] = []
    parts = _asking(brief)
    some_lack_a_section = 2 * sum(map(_lists_options, parts)) < len(parts)
    for part, following in zip(parts, [*parts[1:], None]):
        if _lists_options(part):
            offered.append(part.body)
            continue
        text = _own_text(part)
        may_hold_options = some_lack_a_section and not (following and _lists_options(following))
        if may_hold_options and (item := re.search(r"(?m)^(?:[-*+]|\w[.)]) ", text)):
            offered.append(text[item.start() :])  # The options stand right below the question.
            text = re.sub(r"(?im)^\W*options\W*$", "", text[: item.start()])
        if len(re.findall(r"(?m)^(?:[-*+]|\d[.)]|Q\d:) .*[?？]\W*$", text)) > 1:
            raise Malformed("several questions share one list of options", remedy)
        heading = QUESTION.fullmatch(part.title.strip("* "))
        has_words_in_heading = not heading or heading[1]
        title = re.sub(r"(?i)^(?:question ?\d*|\d)\s*[:：.)—–-]\s*", "", part.title) if has_words_in_heading else ""
        asked.append(markdown.plain(f"{title} {text}"))
    if not asked or not all(asked):
        raise Malformed("the answer lacks `## Question`", "add it, with text under it")
    if not offered:
        raise Malformed("the answer lacks `## Options`", remedy)
    if len(asked) != len(offered):
        raise Malformed(f"the questions number {len(asked)}, and the lists under `## Options` {len(offered)}", remedy)
    if len(asked) > MOST:
        raise Malformed(f"there are {len(asked)} questions", f"keep the {MOST} that matter most")
    return [Ballot(text, answers.options(f"## Options\n{listed}")) for text, listed in zip(asked, offered)]


def restated(session: Session) -> str:
    """The brief, with its questions and options as they are now."""
    parts = _asking(session.brief)
    taken = {at for part in parts for at in range(part.start, part.end)}
    holder = markdown.section(session.brief, "Questions")
    if holder and any(_is_inside(part, holder) for part in parts):
        taken.add(holder.start)
    kept = ["\n".join(line for at, line in enumerate(session.brief.split("\n")) if at not in taken).strip()]
    for ballot in session.ballots:
        options = "\n".join(f"- {markdown.inline(option)}" for option in ballot.options.values())
        kept.append(f"## Question\n{markdown.inline(ballot.question)}\n\n## Options\n{options}")
    return "\n\n".join(kept)


def picks(text: str) -> list[tuple[int, str]]:
    """Each question's index and letter in a text such as "1A, 2B". Nothing if the text holds anything else."""
    rest = re.sub(r"[\s,;.]|\band\b", "", PICK.sub("", text))
    return [] if rest else [(int(number) - 1, letter.upper()) for number, letter in PICK.findall(text)]


def _stated(text: str, field: str) -> dict[int, str]:
    """What the lines such as `Vote 2: B` give, by the question's index. A line without a number is for the first."""
    found: dict[int, str] = {}
    numbered = re.compile(rf"(?:final )?(?:{field} ?(?:on |for )?{NUMBER}|{NUMBER} {field})")
    stated = markdown.fields(re.sub(rf"(?i)({field} ?{NUMBER}) ?\([^()\n]*\)", r"\1", text))  # "Vote 1 (storage): B"
    for name, value in stated.items():
        if match := numbered.fullmatch(name):
            found.setdefault(int(match[1] or match[2]) - 1, value)
    bare = stated.get(field) or stated.get(f"final {field}") or stated.get(f"{field}s", "")
    return {**(dict(picks(markdown.plain(bare))) or ({0: bare} if bare else {})), **found}


def letter_for(session: Session, index: int, text: str, known: dict[str, str], field: str = "vote") -> str:
    """The option that an answer names for one question. A vote for a new option adds it to those known."""
    label = f"{field} {index + 1}" if session.has_several else field
    given = _stated(text, field).get(index, "")
    return answers.vote(f"{label}: {given}", known, label, may_add=field == "vote")


def cast(session: Session, text: str, count: bool = False) -> list[str]:
    """A member's vote on each question; empty for a later one that it passes over. Counting adds its new options."""
    stated = _stated(text, "vote")
    letters = []
    for index, ballot in enumerate(session.ballots):
        known = ballot.options if count else dict(ballot.options)
        abstains = index > 0 and (index not in stated or reported.is_none(stated[index]))
        letters.append("" if abstains else letter_for(session, index, text, known))
    return letters


def check(session: Session, member: str, text: str) -> None:
    """No message here quotes the answer, which is still sealed."""
    for index, letter in enumerate(cast(session, text)):
        first_vote = votes.cast(session, "position", index).get(member, letter)
        if letter and letter != first_vote and not votes.changed_by(text):
            raise Malformed("the vote changed", "add a line `Changed by:` that names the argument or fact behind it")


def check_complete(session: Session, text: str) -> None:
    stated = _stated(text, "vote")
    if missing := [f"`Vote {index + 1}: X`" for index in range(len(session.ballots)) if index not in stated]:
        raise Malformed(f"the answer lacks the line {' and '.join(missing)}", "vote on each question by itself")
