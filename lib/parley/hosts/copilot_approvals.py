"""The hook that lets a Copilot agent run its job's commands and no others. They are its arguments.

Copilot's own rules match a program's name, so allowing `make test` there would allow every `make`.
Copilot runs this file by its path, and refuses the command if it fails.
"""

from __future__ import annotations

import json
import sys


def answer(payload: bytes, allowed: list[str]) -> dict[str, str]:
    arguments = json.loads(payload)["toolArgs"]
    if isinstance(arguments, str):
        arguments = json.loads(arguments)
    if arguments["command"].strip() in allowed:
        return {"permissionDecision": "allow"}
    reason = "\n".join(["This agent may run only these commands, spelled exactly so:", *allowed])
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


if __name__ == "__main__":
    print(json.dumps(answer(sys.stdin.buffer.read(), sys.argv[1:])))
