"""A made-up bike-hire service whose log has one of everything. Run it to retake the picture in the docs:

.venv/bin/python tests/support/showcase.py docs/decision-log.png
"""

import re
import sys
import tempfile
from pathlib import Path

from browser import Browser
from records import decision, outline
from sandbox import ROOT, Sandbox

IDEA = "Unlocking a bike without a signal"
BRIEF = """## Core Intent
Riders can unlock a bike in a car park or a tunnel.
## Constraints
The locks have Bluetooth and no modem.
## Question
Who authorises an unlock when the phone is offline?
## Options
- Short-lived signed passes, checked by the lock
- A modem in every dock
"""
DESIGN = """## Overview
The app fetches a signed pass while it has a signal.
## Design
The lock checks the signature and the expiry.
## Tension Resolutions
Passes last an hour at most.
## Decision Log
| Decision | Choice | Reason | Rejected |
|---|---|---|---|
| Authority | Short-lived signed passes, checked by the lock | It needs no new hardware | A modem in every dock |
## Dispositions
- mend: F1
"""
SEATS = {
    "architect": ("A", "A", "The lock already holds our public key. A pass is one more message.", ""),
    "advocate": ("B", "A", "Riders should never have to think about a signal.", "Passes can be fetched in advance."),
    "skeptic": ("B", "B", "A stolen phone keeps unlocking bikes until its pass runs out.", ""),
}
DISSENT = (
    "We cannot revoke a pass that the lock checks alone. Keep them under an hour, and revisit after the first theft."
)
FINDING = """

## Findings

### high: A lock with a flat battery forgets the time
It then accepts a pass that has run out.

Fix: Let each pass move the lock's clock forward.
"""


def answer(call, member):
    kind = call.partition("-")[0]
    if kind == "assembly":
        everyone = (path.parent.name for path in ROOT.glob("skills/council/*/DEPARTMENT.md"))
        return "\n".join(f"{name}: {4 * (name in SEATS)} fits the question" for name in everyone)
    if member not in SEATS:
        return {"questions": "- Where is there no signal?", "brief": BRIEF, "design": DESIGN}[kind]
    first, final, position, moved = SEATS[member]
    findings = FINDING if member == "skeptic" else ""
    return {
        "position": f"Vote: {first}\n\n## Position\n{position}\n\n## Evidence\nThe lock's data sheet.{findings}",
        "challenge": "Stance: Maintain\n\n## Challenge\nWhat does it cost to be wrong?",
        "converge": f"Vote: {final}\nChanged by: {moved}\n\n## Position\n{DISSENT if final == 'B' else position}",
    }[kind]


def hold_council(box):
    """A standard session through the real engine, as far as its design."""
    step = box.json("council-start", "--mode", "standard", IDEA)
    while step["step"] not in ("review-design", "prd"):
        if step["step"] == "review-assembly":
            box.run("council-assemble", "--seats", ",".join(SEATS))
        for call in step["calls"]:
            text = answer(call["id"], call["member"])
            box.run("council-submit", "--call", call["id"], "--from", "-", "--voice", "subagent", stdin=text)
        if not step["calls"]:
            box.run("council-submit", "--step", step["step"], "--choice", step["default"])
        step = box.json("council-next")
    state = box.path(step["folder"]) / "state.json"
    state.write_text(re.sub(r'"created": "[\d-]{10}', '"created": "2026-04-14', state.read_text()))


def build(box):
    billing = ".discuss/2026-04-21/ride-billing"
    outline(box, "## Pending\n- [ ] Who pays when a dock fails to register a return?\n", billing, "Billing for rides")
    old = decision(box, "D01-hourly", "Charge by the hour", folder=".discuss/2026-02-09/prices")
    outline(
        box, "## Rejected\n- Surge pricing\n  - Riders must know the price\n", ".discuss/2026-02-09/prices", "Prices"
    )
    decision(
        box,
        "D01-per-minute",
        "Charge by the minute, capped by the day",
        "Most rides last eleven minutes, so an hourly price put off the people we most want.\n\n"
        "## Rejected\n\n- Subscriptions only: visitors ride once\n\n## Notes\n\nThe [old price](../../../../"
        f"{old}) stays in `billing/tariff.py` for open invoices.",
        head=f"**Supersedes**: [D01](../../../../{old})\n**Applies To**: `billing/**`\n**Forbids**: `per_hour`\n"
        "**Revisit**: 2026-06-01\n**Decided By**: Pricing team",
        folder=billing,
    )
    box.write(
        "docs/discussions/01-discussion-maps.md",
        "# Discussion: 离线地图\n\n**Date**: 2026-03-05\n\n## Highlights\n\n- **Decision D1**: 在手机上缓存地图\n",
    )
    box.write(
        "doc/adr/0001-postgres.md",
        "# 1. Keep rides in Postgres\n\nDate: 2026-01-12\n\n## Status\n\nAccepted\n\n"
        "## Decision\n\nOne database, with retries in the client.\n",
    )
    box.write("billing/tariff.py", "per_minute = 15\n")
    hold_council(box)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        build(box)
        page = box.path(box.run("build-site", "--title", "Freewheel").stdout.splitlines()[0])
        with Browser(box.folder) as browser:
            browser.open(page.as_uri(), width=1280, height=1130)
            Path(sys.argv[1]).write_bytes(browser.screenshot())
