"""Each criterion's evidence: what the builder names, else what the script can match, and the table that shows it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from parley import fitting, markdown, places
from parley.plans import holds, proof, source_text, written_tests
from parley.plans.board import Claims, Row, Task
from parley.plans.build_plans import Criterion, Story
from parley.plans.story_change import Change
from parley.plans.written_tests import Case

PROVED = "proved"
UNTESTED = "met, without a new test"
PASSES = "exists, but was not seen to fail"
CONFIRMED = "confirmed by a person"
MANUAL = "waits for a person"
MISSING = "no evidence"
UNPROVED = "not proved"
TICKED = (PROVED, PASSES, UNTESTED, CONFIRMED)

LABEL = r"(?im)^[\s>*_#`-]*(?:{})[*_`]*\s*[:：][*_\s]*(.+)"
EVIDENCE_LINE = re.compile(LABEL.format(r"(?:evidence|criterion)(?: for)?(?: criterion)?\W{0,3}(\d{1,3})"))
GIVES_UP = re.compile(
    r"(?im)^[\s>*_#`-]*(?:status\W+)?blocked[*_`.! ]*$|^[\s>*_#`-]*(?:status\W+)?blocked(?: [—–-]|\.| on| because) .*"
    r"|\b(?:I|we)(?: have)? (?:give|gave|given) up(?! on)|\bI(?: am|['’]m) (?:blocked|stuck|giving up)\b"
    r"|(?:\b(?:I|we)(?:['’]m| \w+)? |^\W*)(?:could ?n[o'’]t|can ?not|can['’]t|(?:un|not |n['’]t )able to) (?:fully )?"
    r"(?:implement|proceed|continue|(?:finish|complete)(?! \w)|get the tests? (?:to )?pass)\b"
    r"|(?:\b(?:this|the) story|^\W*this) (?:can ?not|can['’]t|could not) be (?:implemented|completed|built)"
    r"|\bcriterion \d+ (?:is|was|remains) not (?:yet )?(?:implemented|built)"
    r"|(?:\b(?:I|we)(?:['’]m| \w+)? |^\W*|[.,] )"
    r"(?:could ?n[o'’]t|can ?not|can['’]t|unable to|(?:not|wasn['’]t|weren['’]t) able to|failed to"
    r"|did ?n[o'’]t(?: manage to)?|have ?n[o'’]t) (?:fully )?"
    r"(?:(?:implement|complete|finish|build|do)(?:e?d)? "
    r"(?:(?:this|the) (?:story|task|feature)|US-\d|story[ -]\d|(?:it|this)\b(?! \w))"
    r"|(?:get|make) (?:it|this|the (?:story|feature)) (?:to )?work(?:ing)?\b(?! \w))"
    r"|\b(?:this|the) story (?:is|was|remains) (?:not|only part\w+) (?:implemented|done|complete|finished|built)"
    r"|(?:无法|未能)(?:实现|完成)"
)
NOTHING = re.compile(
    r"(?i)\W*(?:$|(?:no|none|nothing|false|n/a|not (?:blocked|applicable|at all)|no blockers?)(?:\s*$|\s*[^\w\s]))"
    r"|\W*(?:evidence|no test|blocked)\b[^:\n]{0,15}:"  # An empty label, with the next one below it.
)
EXCUSE = re.compile(
    r"(?im)^.*(?:no (?:new )?tests? (?:is |are )?(?:needed|possible)|needs no (?:new )?test|no test can fail).*"
)
ABOUT_GATES = re.compile(
    r"(?i)\W*(?:(?:all|the|existing|other|unit|quality|and|tests?|suite|lint\w*|type ?check\w*|build|gates?|checks?"
    r"|still|`[^`]+`)[\s,]+)+(?:pass(?:es)?|succeeds?|(?:is|are|stays?) (?:green|clean))\W*(?:\[\w+\]\s*)*"
)
ABOUT_DOCUMENTS = re.compile(r"(?i)\b(?:document(?:ed|ation)|docs|readme|changelog)\b")
ABOUT_THE_OLD = re.compile(r"(?i)\b(?:still|existing|unchanged|as before|continues?|remains?|regress\w*|compatib\w*)\b")
PLACEHOLDER = re.compile(r"\$\{[^}]*\}|\$\w+|%[sdifjop#]")


def claims_in(words: str) -> Claims:
    """What a builder's answer says, in the lines that it was asked for or in free words."""

    def labelled(label: str) -> str:
        values = re.findall(LABEL.format(label), words)
        return next((value.strip() for value in values if not NOTHING.match(value)), "")

    gives_up = GIVES_UP.search(words)
    excuse = EXCUSE.search(words)
    return Claims(
        words=words.strip()[-4000:],
        evidence={str(int(number)): named.strip() for number, named in EVIDENCE_LINE.findall(words)},
        no_test=labelled("no tests?") or (excuse[0].strip() if excuse else ""),
        blocked=labelled(r"(?:status\W+)?blocked") or (gives_up[0].strip() if gives_up else ""),
    )


def criteria_of(story: Story) -> list[Criterion]:
    """A story without criteria must still prove what its title says."""
    return story.criteria or [Criterion(story.title, 0)]


def numbered(story: Story) -> str:
    return "\n".join(f"{number}. {criterion.text}" for number, criterion in enumerate(criteria_of(story), 1))


def can_fail(case: Case, change: Change) -> bool:
    is_idle = written_tests.checks_nothing(case, change.defined)
    return not is_idle and not holds.is_skipped(case, change.text(case.path))


def existing_tests(change: Change) -> list[Case]:
    return [case for path in change.test_files for case in written_tests.cases(path, change.text(path))]


def _is_called(case: Case, said: str) -> bool:
    """The whole name, so that `test_adds` does not vouch for an invented `test_adds_text`."""
    name = case.name.removeprefix("doctest ")
    if markdown.key(name) == markdown.key(said):
        return True
    if name.isidentifier() and not re.search(rf"[\"'`]{name}[\"'`]", case.text):
        return name in source_text.identifiers(said)
    fixed = [r"[\W_]+".join(re.findall(r"[^\W_]+", part)) for part in PLACEHOLDER.split(name)]
    ending = r"(?=\s*$|\s*[^\w\s]| (?:and|in)\b)"
    return any(fixed) and bool(re.search(rf"(?i)(?<![^\W_]){'.+'.join(fixed)}{ending}", said))


def _is_in_group(case: Case, text: str, said: str) -> bool:
    """`said` is the name of a class or a `describe` around the test."""
    lines = written_tests.enclosing(case, text)
    names = [re.search(rf"\b(?:class|mod) (?P<name>\w+)|{written_tests.TITLE}", line) for line in lines]
    return markdown.key(said) in [markdown.key(found["name"] or found["title"]) for found in names if found]


class Finder:
    """`tests` are those that may stand for a criterion which names none."""

    def __init__(
        self, change: Change, commands: list[str], tests: list[Case], result: proof.Result, excused: bool
    ) -> None:
        self.change = change
        self.commands = commands
        self.tests = tests
        self.result = result
        self.gate = result.gate  # The one that failed without the change.
        self.excused = excused  # The story has said why it has no test.
        self.doubts: list[str] = []  # Evidence that exists, but that the user must judge.

    def rows(self, story: Story, claims: Claims) -> list[Row]:
        criteria = criteria_of(story)
        found: dict[int, Row] = {}
        for index, criterion in enumerate(criteria):
            if criterion.is_manual:
                found[index] = Row(criterion.text, "", MANUAL)
            elif named := claims.evidence.get(str(index + 1)):
                found[index] = self._confirmed(criterion, named)
            elif row := self._obvious(criterion):
                found[index] = row
        unnamed = {index: criterion for index, criterion in enumerate(criteria) if index not in found}
        cited = "\n".join(row.evidence for row in found.values())
        for index, tests in self._matched(unnamed, cited, strictly=claims.already_built).items():
            shown = ", ".join(map(str, tests[:3]))
            found[index] = Row(
                criteria[index].text, f"{shown} (matched by script)", self._state(max(tests, key=self.result.names))
            )
        return [found.get(index) or self._left_over(criterion) for index, criterion in enumerate(criteria)]

    def _state(self, case: Case) -> str:
        is_new = any(case.path == test.path and (test.name in (case.name, "") or not case.name) for test in self.tests)
        if not self.gate or not is_new:
            return UNTESTED
        only_others_failed = case.name and not self.result.names(case) and any(map(self.result.names, self.tests))
        return PASSES if only_others_failed else PROVED

    def _left_over(self, criterion: Criterion) -> Row:
        if self.excused and self.change.edits:
            return Row(criterion.text, ", ".join(list(self.change.edits)[:3]), UNTESTED)
        return Row(criterion.text, "", MISSING)

    def _is_about_gates(self, criterion: Criterion) -> bool:
        commands = re.findall("`([^`]+)`", criterion.text)
        return bool(ABOUT_GATES.fullmatch(criterion.text)) and set(commands) <= set(self.commands)

    def _obvious(self, criterion: Criterion) -> Row | None:
        """A criterion such as "Lint passes" or "The README describes it"."""
        if self._is_about_gates(criterion):
            return Row(criterion.text, ", ".join(self.commands), UNTESTED)
        documents = [edit.path for edit in self.change.edits.values() if edit.is_document and edit.after]
        named = [path for path in documents if PurePosixPath(path).name.lower() in criterion.text.lower()]
        if not named and ABOUT_DOCUMENTS.search(criterion.text):
            named = documents
        return Row(criterion.text, ", ".join(named[:3]), UNTESTED) if named and not criterion.tags else None

    def _file_in(self, named: str) -> tuple[str, str]:
        """The first file that a text names, and the rest of the text."""
        for word in [named.partition("::")[0].strip("`'\" "), *re.findall(r"[^\s`'\":,()#>]+", named)]:
            for path in (self.change.from_top(word), word):
                with suppress(OSError):
                    if places.contains(self.change.top, self.change.top / path) and (self.change.top / path).is_file():
                        return places.relative(self.change.top, self.change.top / path), named.replace(word, "", 1)
        return "", named

    def _is_unrelated(self, case: Case, criterion: Criterion) -> bool:
        is_new = any(case.path == test.path and test.name in (case.name, "") for test in self.change.changed_tests)
        is_about_the_old = ABOUT_THE_OLD.search(criterion.text) or self._is_about_gates(criterion)
        if is_new or is_about_the_old or self.excused or self._state(case) != UNTESTED:
            return False
        around = written_tests.enclosing(case, self.change.text(case.path))
        said = " ".join([PurePosixPath(case.path).stem, *around, case.text])
        return source_text.words(criterion.text).isdisjoint(source_text.words(said))

    def _confirmed(self, criterion: Criterion, named: str) -> Row:
        def missing(why: str) -> Row:
            return Row(criterion.text, f"{named}: {why}", MISSING)

        path, rest = self._file_in(named)
        rest = re.sub(r"^`?:\d+(?:-\d+)?", "", rest)
        text = self.change.text(path) if path else ""
        pool = written_tests.cases(path, text) if path else [*self.change.new_cases, *existing_tests(self.change)]
        said = f" {markdown.key(rest)} "
        meant = [case for case in pool if _is_called(case, rest)]
        if path and not meant:
            meant = [case for case in pool if _is_in_group(case, text, rest)]
        meant.sort(key=lambda case: (-len(case.name), case not in self.tests))
        if path and not meant and (not said.strip() or said == " doctest "):
            meant = [case for case in pool if case in self.tests] or pool
        if path and not pool and written_tests.is_test_file(path):
            is_there = "::" not in named or said in f" {markdown.key(text)} "
            meant = [written_tests.whole_file(path, text)] if is_there else []
        if meant:
            if not can_fail(meant[0], self.change):
                return missing("it is skipped or checks nothing")
            if self._is_unrelated(meant[0], criterion):
                self.doubts.append(f"the evidence for '{criterion.text}' is an old test of something else, {meant[0]}")
            return Row(criterion.text, str(meant[0]), self._state(meant[0]))
        if self._is_about_gates(criterion):
            return Row(criterion.text, ", ".join(self.commands), UNTESTED)
        if self.gate and not self.change.changed_tests and named.strip("` ") == self.gate:
            return Row(criterion.text, self.gate, PROVED)
        if not path or written_tests.is_test_file(path) or ("::" in named and said not in f" {markdown.key(text)} "):
            return missing("there is no such test")
        edit = self.change.edits.get(path)
        needs_no_test = not criterion.tags and (
            not source_text.is_code(path) or PurePosixPath(path).name in criterion.text
        )
        if edit and (self.excused or needs_no_test):
            return Row(criterion.text, path, UNTESTED)
        return missing("it is no test" if edit else "it is no test, and the story did not change it")

    def _matched(self, criteria: dict[int, Criterion], cited: str, strictly: bool) -> dict[int, list[Case]]:
        """Pair tests with criteria by the words that set each criterion apart from the others."""
        wanted = {index: source_text.words(criterion.text) for index, criterion in criteria.items()}
        own = {
            index: words.difference(*(wanted[other] for other in wanted if other != index))
            for index, words in wanted.items()
        }
        matched: dict[int, list[Case]] = {}
        spare = []
        for test in self.tests if criteria else []:
            named = source_text.words(test.name or PurePosixPath(test.path).stem)
            used = named | source_text.words(test.text)
            covered = [index for index in wanted if own[index] & used and _share(wanted[index], used) >= 0.6]
            scores = {index: 2 * len(own[index] & named) + len(own[index] & used) for index in own}
            best = max(scores, key=lambda index: (scores[index], index not in matched))
            is_free = not strictly and str(test) not in cited
            if scores[best] and is_free:
                covered.append(best)
            for index in dict.fromkeys(covered):
                matched.setdefault(index, []).append(test)
            if not covered and is_free:
                spare.append(test)
        unmatched = [index for index in criteria if index not in matched]
        if len(spare) >= len(unmatched):  # Tests that are worded otherwise, and enough to go round.
            matched.update({index: [test] for index, test in zip(unmatched, spare)})
        return matched


def _share(wanted: set[str], used: set[str]) -> float:
    return len(wanted & used) / len(wanted)


def table(rows: list[Row]) -> str:
    lines = ["| Criterion | Evidence | State |", "|---|---|---|"]
    lines += [
        markdown.row(f"{number}. {row.criterion}", row.evidence or "-", row.state) for number, row in enumerate(rows, 1)
    ]
    return "\n".join(lines)


def report(task: Task) -> Iterator[str]:
    """The lines that say how far a story is proved."""
    if task.criteria:
        yield from table(task.criteria).split("\n")
    if task.proof:
        yield markdown.one_line(task.proof, 600)
    if task.review:
        yield f"Review: {markdown.one_line(task.review, 600)}"
    if task.claims.words and not task.is_built:
        yield f"The builder's last words: {markdown.one_line(fitting.ends(task.claims.words, 1200))}"
    accept = shlex.join([task.plan, task.story])
    if task.status == "held":
        yield from (f"Held: {markdown.one_line(finding)}" for finding in task.holds.values())
        yield f"For the user, if that is right: parley accept-story {accept}"
    if task.status == "built":
        yield f"For the user, after checking the manual criteria: parley accept-story {accept}"
