"""A plan with underlined headings is read and ticked like one with # headings."""

from parley.formats import epic
from parley.plans import build_plans

EPIC = """Epic: Login
===========

**Status**: Pending

Sign in
-------
**Story**: 1

**Acceptance Criteria**:
- A known user gets in [unit]
"""


def test_a_new_status_goes_below_the_underline():
    ticked = epic.set_status(EPIC, "1", "Complete")
    assert ticked == EPIC.replace("Pending", "Complete").replace("-------\n", "-------\n**Status**: Complete\n")
    assert [story.status for story in epic.parse(ticked).stories] == ["Complete"]


def test_the_underline_is_no_part_of_the_story(tmp_path):
    path = tmp_path / "01-epic-login.md"
    path.write_text(EPIC)
    (story,) = build_plans.read(tmp_path, str(path)).stories
    assert story.title == "Sign in"
    assert story.text.startswith("**Story**: 1")
