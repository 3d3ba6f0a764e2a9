"""Small records of every kind, for the tests of the decision log."""

QUEUE = ".discuss/2026-03-02/mail-queue"


def decision(box, name, title, body="", head="", folder=QUEUE, status="✅ Confirmed"):
    path = f"{folder}/decisions/{name}.md"
    box.write(path, f"# {title}\n\n**Status**: {status}\n{head}\n\n## Decision\n\n{body or title}\n")
    return path


def outline(box, text="", folder=QUEUE, title="Mail queue"):
    box.write(f"{folder}/outline.md", f"# Discussion: {title}\n\n{text}")
    return f"{folder}/outline.md"


NYGARD = """# 7. Keep invoices for ten years

Date: 2025-11-04

## Status

Accepted

## Context

Auditors ask for old invoices.

## Decision

Invoices stay in cold storage for ten years.
"""

MADR = """---
status: accepted
date: 2025-12-01
---

# Sign webhooks with HMAC

## Context and Problem Statement

Receivers must know who calls.

## Considered Options

* HMAC signatures
* Mutual TLS

## Decision Outcome

Chosen option: "HMAC signatures", because every language has them.
"""

LOG4BRAINS = """# Publish a changelog

- Status: proposed <!-- optional -->
- Tags: docs

## Decision Outcome

Write it by hand.
"""

CONSULT = """# Discussion: Refunds

**Date**: 2026-03-10
**Agents**: Jordan, Margot

## Discussion Highlights

- Margot: chargebacks cost more than refunds.
- **Decision D1**: Refund to store credit
- **Decision D2**: Refund to the original card
  - Why: the law asks for it
  - Rejected: vouchers
  - Replaces: D1
- **Open Q1**: Who pays the fee?
"""

SPEC = """# Spec: Search

**Date**: 2026-03-12

## Architecture Decisions

### Index products nightly

**Choice**: A nightly batch
**Rationale**: The catalogue changes slowly
**Alternatives considered**: Streaming updates
"""

OLD_COUNCIL = {
    "session.md": "# Council Session: Hosting\nDate: 2026-02-20\nSession ID: hosting-20260220-0900\nPhase: planning\n",
    "design.md": "# Design\n\n## Decision Log\n\n| Decision | Options Considered | Chosen | Reasoning |\n"
    "|---|---|---|---|\n"
    "| Region | Frankfurt / Virginia | Frankfurt | Customers live nearby |\n",
}


def one_of_each(box):
    outline(box, "## ⚪ Pending\n- [ ] Q2: How often do we retry?\n\n## ❌ Rejected\n- Carrier pigeons (too slow)\n")
    decision(
        box, "D01-outbox", "D01: Queue mail in Postgres", "An outbox table.\n\n## Rejected\n\n- Redis: a second store"
    )
    decision(box, "01-logo", "Keep the logo", folder="discuss/2025-10-01/brand")
    box.write("doc/adr/0007-keep-invoices.md", NYGARD)
    box.write("docs/decisions/0001-sign-webhooks.md", MADR)
    box.write("docs/adr/20260105-publish-a-changelog.md", LOG4BRAINS)
    box.write("docs/discussions/01-discussion-refunds.md", CONSULT)
    box.write("docs/specifications/01-spec-search.md", SPEC)
    for name, text in OLD_COUNCIL.items():
        box.write(f".claude/council/sessions/hosting-20260220-0900/{name}", text)
