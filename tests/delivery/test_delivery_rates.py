"""How often a prompt gets a decision that bears on it, and how often one that has none gets any."""

import json

import pytest

import labelled_prompts
from sandbox import ROOT

# One process for a whole log, since a start for each prompt would take a minute.
ASK_ALL = """
import json, sys
from pathlib import Path
sys.path.insert(0, sys.argv[1])
import _lib
from parley.delivery import prompts, store, telling
for prompt in json.load(sys.stdin):
    print(json.dumps(telling.Teller(store.Store(Path.cwd()), {}).at_prompt(prompts.request(prompt))))
"""


def outcomes(box, logs, with_keywords=True):
    """Whether each prompt with a bearing decision got one, and whether each other prompt got any."""
    named, spoke = [], []
    for log in logs:
        project = box.project / f"{log.stem}-{with_keywords}"
        (project / ".git").mkdir(parents=True)
        labelled = labelled_prompts.write_log(project, log, with_keywords)
        box.run("deliver-decisions", "--refresh", cwd=project)
        asked = json.dumps([prompt for prompt, _ in labelled])
        answers = box.call("python3", "-c", ASK_ALL, ROOT / "bin", stdin=asked, cwd=project).stdout.splitlines()
        for (_, paths), text in zip(labelled, map(json.loads, answers)):
            assert len(text.encode()) <= 1000
            if paths:
                named.append(any(path in text for path in paths))
            else:
                spoke.append(bool(text))
    return named, spoke


def test_bearing_decisions_are_named_and_other_prompts_get_silence(box):
    named, spoke = outcomes(box, labelled_prompts.LOGS)
    assert len(named) >= 70
    assert len(spoke) >= 70
    assert sum(named) >= 0.9 * len(named)
    assert sum(spoke) <= 0.1 * len(spoke)


def test_keywords_bring_decisions_to_prompts_in_other_words(box):
    named_without, spoke_without = map(sum, outcomes(box, labelled_prompts.HARD_LOGS, with_keywords=False))
    named, spoke = map(sum, outcomes(box, labelled_prompts.HARD_LOGS))
    assert named >= named_without + 20
    assert spoke <= spoke_without + 10


@pytest.mark.parametrize(
    ("prompt", "speaks"),
    [
        ("send each invoice to the customer", True),
        ("fix the typo on the invoice", False),
        ("write docstrings for the parser", True),
        ("try PyTorch for the forecast", True),
        ("split utils.py", False),
        ("add a table for coupons", True),
        ("add a table of contents", False),
    ],
)
def test_upkeep_and_chance_words_get_silence(box, prompt, speaks):
    for title in ("Invoices are immutable", "Google docstrings", "No PyTorch", "Flyway owns the schema"):
        box.run("record-decision", title, "--choice", title)
    assert bool(box.hook("prompt", prompt=prompt)) == speaks
