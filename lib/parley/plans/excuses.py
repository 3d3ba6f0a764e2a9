"""When a story may go without a test that fails: what it asks for, the reason given and the change must all fit."""

from __future__ import annotations

import re

from parley.plans import evidence, source_text
from parley.plans.build_plans import Story
from parley.plans.story_change import Change, Edit

ABOUT_PROSE = re.compile(
    r"(?i)\b(?:comments?|docstrings?|jsdoc|document\w*|docs?|readme|changelog|guide|manual(?!\])|typos?|licen[cs]e"
    r"|md|rst|explain\w*|describe\w*)\b"
)
ONLY_WORDS = re.compile(r"(?i)\b(?:word(?:s|ing)|text|prose|markdown|code|executable|behaviou?r)\b")
KEEPS_BEHAVIOUR = re.compile(
    r"(?i)\b(?:refactor|renam|extract|mov(?:e|ing)\b|split|tidy|clean|unchanged|coverage|(?:add|write) tests"
    r"|simplif|restructur|reorgani|consolidat|inlin|replac|remov|delet|instead|upgrad|migrat|convert|bump|dedup"
    r"|typ(?:es|ing|e hint)|annotat|lint|format|faster|speed|optimi|performance|scaffold|set ?up)"
)
SAME_BEHAVIOUR = re.compile(r"(?i)refactor|behaviou?r|no (?:functional|visible|observable) change|重构")
SETS_UP = re.compile(r"(?i)\b(?:scaffold|set ?up|types\b)")
PASSES_NAMES_ON = re.compile(r"\b(?:import|exports?|require|use|__all__)\b")

# Where no reason is given, the story itself must leave no doubt. "Upload documents" and "Rename a list" are features.
DOCUMENT = r"(?:readme|changelog|docs|documentation|guide|\S+\.(?:md|rst))\b"
DOCUMENTS_TITLE = re.compile(
    rf"(?i)^document (?:the|how|all|each|every)\b|^(?:write|update|rewrite) (?:\w+ ){{0,2}}{DOCUMENT}"
)
DOCUMENTS_CRITERION = re.compile(
    rf"(?i)^\W*(?:(?:the|an?) (?:\w+ )?\W?)?{DOCUMENT}\W? (?:now )?(?:show|explain|describe|document|list|mention|say"
    r"|state|cover|tell|give|link|include|contain|has|have|exist|(?:is|are) updated)|\b(?:is|are) documented\b"
)
SECOND_JOB = re.compile(r"(?i)\b(?:and|then|plus|to (?:add|allow|support|handle|accept))\b|[,;&+]")
TESTS_TITLE = re.compile(r"(?i)^(?:(?:add|write) (?:\w+ ){0,2}tests\b|cover\b(?= .*\btests\b))|\btest coverage$")
REFACTORING_TITLE = re.compile(r"(?i)\brefactor|^(?:restructure|deduplicate)\b|重构")


def _is_prose(change: Change) -> bool:
    return all(edit.is_only_comments or edit.is_document for edit in change.edits.values())


def _only_grows(edit: Edit) -> bool:
    old, new = (set(source_text.code_lines(edit.path, text)) for text in (edit.old, edit.new))
    return all(map(PASSES_NAMES_ON.search, old - new))


def _only_adds_code(change: Change) -> bool:
    """A refactoring rewrites something."""
    return bool(change.defined) and all(_only_grows(edit) for edit in change.edits.values() if edit.is_program)


def _is_titled(story: Story, job: re.Pattern[str]) -> bool:
    return bool(job.search(story.title)) and not SECOND_JOB.search(story.title)


def _asks_for_documents(story: Story) -> bool:
    asked = [
        each.text for each in story.criteria if not each.is_manual and not evidence.ABOUT_GATES.fullmatch(each.text)
    ]
    return _is_titled(story, DOCUMENTS_TITLE) or (bool(asked) and all(map(DOCUMENTS_CRITERION.search, asked)))


def _to_test(story: Story) -> list[str]:
    """The criteria that the plan tags for a test."""
    return [each.text for each in story.criteria if each.tags - {"manual"}]


def is_about_prose(story: Story) -> bool:
    return bool(ABOUT_PROSE.search(f"{story.title}\n{story.text}"))


def evident(story: Story, change: Change) -> str:
    """The reason that a story gives by what it asks for, if its change is of that kind too."""
    edits = change.edits.values()
    to_test = _to_test(story)
    if _is_prose(change):
        is_written = any(edit.is_document and edit.after for edit in edits)
        return "it asks only for documents" if is_written and not to_test and _asks_for_documents(story) else ""
    if all(edit.is_test for edit in edits):
        has_tests = any(evidence.can_fail(case, change) for case in change.changed_tests)
        return "it asks only for tests of what exists" if has_tests and _is_titled(story, TESTS_TITLE) else ""
    is_rewritten = any(edit.is_program and not _only_grows(edit) for edit in edits)
    asks_nothing_new = all(map(evidence.ABOUT_THE_OLD.search, to_test))
    return "it is a refactoring" if is_rewritten and asks_nothing_new and _is_titled(story, REFACTORING_TITLE) else ""


def doubt(story: Story, change: Change, reason: str) -> str:
    """Why the user must judge a builder's own reason; empty if they need not."""
    asked = f"{story.title}\n{story.text}"
    is_prose = _is_prose(change)
    programs = [edit for edit in change.edits.values() if edit.is_program]
    # A feature may be about comments or documents too, so the reason must be as well.
    asks_for_prose = is_about_prose(story)
    is_documented = asks_for_prose and ABOUT_PROSE.search(reason)
    if is_prose and not is_documented and not (asks_for_prose and ONLY_WORDS.search(reason)):
        return f"only comments or documents changed, and the builder says: {reason}"
    says_so = SAME_BEHAVIOUR.search(f"{story.title}\n{reason}") or KEEPS_BEHAVIOUR.search(reason)
    keeps_behaviour = (KEEPS_BEHAVIOUR.search(asked) or SAME_BEHAVIOUR.search(asked)) and (says_so or not programs)
    if programs and _only_adds_code(change) and not SETS_UP.search(asked):
        keeps_behaviour = False
    if _to_test(story) and (is_prose or not keeps_behaviour):
        return f"the plan asks for a test, and the builder says: {reason}"
    has_tests = change.test_files or change.old_cases
    if has_tests and not keeps_behaviour and not is_documented and not is_prose and programs:
        return f"it changes {programs[0].path} without a test, and the builder says: {reason}"
    return ""
