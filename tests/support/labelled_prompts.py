"""The invented logs of tests/delivery/relevance, with their model-labelled prompts."""

from pathlib import Path

import yaml

FOLDER = Path(__file__).parents[1] / "delivery/relevance"
LOGS = sorted(FOLDER.glob("*.yaml"))
# Their prompts often share no word with the decision, or share one by chance. Do not tune on them.
HARD_LOGS = sorted(FOLDER.glob("hard/*.yaml"))


def write_log(project, log, with_keywords=True):
    """Writes its decisions as ADRs. Returns each prompt with the file names of the decisions that bear on it."""
    content = yaml.safe_load(log.read_text(encoding="utf-8"))
    (project / "docs/adr").mkdir(parents=True)
    paths = {}
    for number, (name, decision) in enumerate(content["decisions"].items(), 1):
        paths[name] = f"docs/adr/{number:04}-{name}.md"
        scope = ", ".join(f"`{glob}`" for glob in decision.get("scope", ()))
        head = f"**Applies To**: {scope}\n" if scope else ""
        if with_keywords and "keywords" in decision:
            head += f"**Keywords**: {decision['keywords']}\n"
        rejected = "".join(f"- {option}\n" for option in decision["rejected"])
        (project / paths[name]).write_text(
            f"# {decision['title']}\n\n**Status**: Accepted\n{head}\n## Context\n\n{decision['context']}\n\n"
            f"## Decision\n\n{decision['choice']}\n\n## Rejected\n\n{rejected}",
            encoding="utf-8",
        )
    return [(prompt, [paths[name] for name in names]) for prompt, *names in content["prompts"]]
