"""How each host's hooks speak to the model."""

from __future__ import annotations

from collections.abc import Callable

Reply = Callable[[str], object]


def _context(event: str) -> Reply:
    return lambda text: {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _field(name: str) -> Reply:
    return lambda text: {name: text}


def _block(text: str) -> object:
    return {"decision": "block", "reason": text}


# Per host and event, the JSON that reaches the model. "stop" holds the turn open; "stop-softly"
# does so without the host's warning. With no entry, the text waits in the inbox for "prompt".
_CLAUDE_LIKE = {
    "session-start": _context("SessionStart"),
    "prompt": _context("UserPromptSubmit"),
    "after-tool": _context("PostToolUse"),
    "stop": _block,
}
_BRIDGE = dict.fromkeys(("session-start", "prompt", "after-tool", "stop", "stop-softly"), _field("text"))

REPLIES: dict[str, dict[str, Reply]] = {
    "claude-code": {**_CLAUDE_LIKE, "stop-softly": _context("Stop")},
    "codex": _CLAUDE_LIKE,
    # Context at Gemini's SessionStart breaks slash commands and is dropped after /clear.
    "gemini": {"prompt": _context("BeforeAgent"), "after-tool": _context("AfterTool"), "stop": _block},
    "cursor": {
        "session-start": _field("additional_context"),
        "prompt": _field("additional_context"),
        "after-tool": _field("additional_context"),
        "stop": _field("followup_message"),
        "stop-softly": _field("followup_message"),
    },
    "windsurf": {**_CLAUDE_LIKE, "stop-softly": _block},
    "trae": {**_CLAUDE_LIKE, "stop-softly": _block},
    "copilot": {
        **dict.fromkeys(("session-start", "prompt", "after-tool"), _field("additionalContext")),
        "before-tool": lambda text: {"permissionDecision": "allow", "permissionDecisionReason": text},
        "stop": _block,
        "stop-softly": _block,
    },
    "opencode": _BRIDGE,
    "kilocode": _BRIDGE,
    "cline": _BRIDGE,
    "cline-extension": {"after-tool": _field("contextModification")},
}

# Their prompt hooks were never run, and are known only at second hand, so notes go out at either event.
_UNSURE_OF_PROMPT = {"cursor", "trae"}
NOTES_WAIT_FOR_PROMPT = {host for host, replies in REPLIES.items() if "prompt" in replies} - _UNSURE_OF_PROMPT

# Windsurf's event after a compaction. It is served as a session start, but its answer cannot reach the model.
POST_COMPACTION = "PostCompaction"

PROJECT_VARIABLES = (
    "CURSOR_PROJECT_DIR",
    "GEMINI_PROJECT_DIR",
    "DEVIN_PROJECT_DIR",
    "TRAE_PROJECT_DIR",
    "CLAUDE_PROJECT_DIR",
)
SESSION_VARIABLES = (
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "GEMINI_SESSION_ID",
    "CURSOR_CONVERSATION_ID",
    "COPILOT_AGENT_SESSION_ID",
)
