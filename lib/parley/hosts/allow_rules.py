"""The calls that a host may make unasked: bookkeeping scripts, and edits of Parley's records.

Each rule names one script, since approving all of `parley` would be a blank cheque.
"""

from __future__ import annotations

import json
from pathlib import Path

from parley import places, scripts
from parley.hosts.prompts import Units
from parley.hosts.registration import SettingsEntry
from parley.hosts.table import Site

RECORDS = (
    ".discuss/**",
    ".council/**",
    ".parley/drafts/**",
    "memory/HANDOVER-*",
    *(f"docs/{folder}/**" for folder in ("plans", "discussions", "specifications", "epics")),
)
# Not all of ~/.parley: its settings and the backups of a host's may hold keys, and its state holds sealed answers.
READABLE = ("app", "agents", "commands", "skills", "workspaces", "state/handovers")
POLICY = """# Written by Parley's installer; --no-allow-rules removes it.

[[rule]]
toolName = "run_shell_command"
commandPrefix = {commands}
decision = "allow"
priority = 10
modes = ["default", "autoEdit"]
"""


def _commands() -> list[str]:
    return [f"{places.COMMAND} {script.name}" for script in scripts.catalogue() if script.bookkeeping]


def entries(site: Site, skills: list[str]) -> list[SettingsEntry]:
    if site.host.name != "claude-code":
        return []
    rules = [f"Bash({line} *)" for line in _commands()]
    rules += [f"Read(~/.parley/{folder}/**)" for folder in READABLE]
    rules += [f"Edit({pattern})" for pattern in RECORDS]
    if not site.project:  # These skills' reference files lie outside the project.
        rules += [f"Read(/{site.root}/skills/{name}/**)" for name in skills]
    return [SettingsEntry(["permissions", "allow"], rule.replace(f"(/{Path.home()}/", "(~/")) for rule in rules]


def files(site: Site) -> Units:
    """Gemini gets a policy file: a command in its `tools.allowed` setting would forbid every other command.

    Edits are left to its approval mode, since a policy matches a path as text and cannot tell where it leads.
    """
    if site.host.name != "gemini" or site.project:
        return {}
    path = site.root / "policies" / "parley.toml"
    return {path: {path: POLICY.format(commands=json.dumps(_commands(), indent=2)).encode()}}
