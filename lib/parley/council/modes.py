"""The eight modes and the review, as one table."""

from __future__ import annotations

from typing import NamedTuple


class Mode(NamedTuple):
    interview: str  # Who answers its questions: "user", "conductor" or nobody.
    seats: str  # "fixed" (the roster's first three), "three" (the best), "scored" (three to seven) or "sized".
    rounds: tuple[str, ...]
    touchpoints: tuple[str, ...]  # The steps whose result the user reviews.
    documents: tuple[str, ...]
    action: str  # "full", "optional", "auto" or none.

    @property
    def last_vote(self) -> str:
        """The round whose count decides; empty if nobody votes."""
        return next((name for name in ("converge", "position") if name in self.rounds), "")

    @property
    def most_seats(self) -> int:
        return FEWEST_SEATS if self.seats in ("fixed", "three") else MOST_SEATS


DEBATE = ("position", "challenge", "converge")
PLAN = ("design", "prd")
EACH_ROUND = ("assembly", *DEBATE)
ALL = ("brief", *EACH_ROUND, "audit", *PLAN)

# fmt: off
MODES = {
    #                  interview    seats     rounds              touchpoints       documents          action
    "brainstorm": Mode("",          "fixed",  ("ideas",),         (),               ("synthesis",),    ""),
    "quick":      Mode("",          "three",  ("position",),      ("assembly",),    ("sketch", "prd"), "optional"),
    "standard":   Mode("user",      "scored", DEBATE,             EACH_ROUND,       PLAN,              "full"),
    "deep":       Mode("user",      "scored", (*DEBATE, "audit"), ALL,              PLAN,              "full"),
    "auto":       Mode("conductor", "three",  DEBATE,             (),               PLAN,              "auto"),
    "guided":     Mode("user",      "scored", DEBATE,             ("intake", *ALL), PLAN,              "full"),
    "meeting":    Mode("user",      "scored", DEBATE,             EACH_ROUND,       ("notes",),        ""),
    "audit":      Mode("",          "scored", ("audit",),         ("assembly",),    (),                ""),
    "review":     Mode("",          "sized",  ("inspect",),       (),               ("report",),       ""),
}
# fmt: on

FEWEST_SEATS, USUAL_SEATS, MOST_SEATS = 3, 5, 7
MOST_INTERVIEWS = 3
KEEP_EVERY_ROUND = ("deep", "guided")

# Steps that a conductor in a chat may answer in one draft, to save calls.
TOGETHER = {"quick": (("brief", "assembly"), ("sketch", "prd", "observations"))}

# The file in which each step leaves its result.
DOCUMENTS = {
    "design": "design.md",
    "sketch": "design-sketch.md",
    "notes": "meeting-notes.md",
    "synthesis": "brainstorm.md",
    "report": "report.md",
    "audit": "audit/report.md",
    "prd": "prd.md",
}
