"""How often a prompt gets a decision that bears on it, and how often one that has none gets any."""

import json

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


def test_bearing_decisions_are_named_and_other_prompts_get_silence(box):
    named, spoke = [], []
    for log in labelled_prompts.LOGS:
        project = box.project / log.stem
        (project / ".git").mkdir(parents=True)
        labelled = labelled_prompts.write_log(project, log)
        box.run("deliver-decisions", "--refresh", cwd=project)
        asked = json.dumps([prompt for prompt, _ in labelled])
        answers = box.call("python3", "-c", ASK_ALL, ROOT / "bin", stdin=asked, cwd=project).stdout.splitlines()
        for (_, paths), text in zip(labelled, map(json.loads, answers)):
            assert len(text.encode()) <= 1000
            if paths:
                named.append(any(path in text for path in paths))
            else:
                spoke.append(bool(text))
    assert len(named) >= 70
    assert len(spoke) >= 70
    assert sum(named) >= 0.9 * len(named)
    assert sum(spoke) <= 0.1 * len(spoke)
