"""Paths as users and members write them: none is misread, and none is dropped in silence."""

import pytest

from council_script import Council

ODD_NAMES = ["docs/gift cards.md", "app/(shop)/[id]/page.tsx", "docs/plan (1).md"]


def reviewed(box, target, name):
    finding = f"## Findings\n### high: Short codes\nAs {name}:1 says.\n- At: {name}:9 `six digits`\n\nFix: More."
    answers = {"assembly": "skeptic: 4 codes", "inspect-skeptic": finding, "report": "## Dispositions\n- mend: F1"}
    return Council(box, "--review", idea=target, answers=answers).until().read("report.md")


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_cited_path_may_hold_spaces_and_brackets(box, name):
    box.write(name, "Cards\nA code has six digits\n")
    box.write("app/cart/page.tsx", "other\n")
    report = reviewed(box, name, name)
    assert f"- At: `{name}:2` `six digits`" in report and "unverified" not in report


def test_such_a_path_is_read_whole_on_a_branch_that_is_not_checked_out(box):
    box.commit()
    box.git("checkout", "-qb", "cards")
    box.write(ODD_NAMES[0], "Cards\nA code has six digits\n")
    box.commit()
    box.git("checkout", "-q", "main")
    assert f"- At: `{ODD_NAMES[0]}:2` `six digits`" in reviewed(box, "cards", ODD_NAMES[0])


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["--review", "api/a.py", "api/b.py"], "one target"),
        (["--audit", "api/ wbe/"], "no such file"),
        (["--theme=premortem", "--mode=review", "docs/plna.md"], "no such file"),
        ([".discuss/2026-03-02/typo"], "no discussion's folder"),
    ],
)
def test_a_path_that_would_go_unread_is_refused(box, arguments, problem):
    box.write("api/a.py", "a = 1\n")
    box.write("api/b.py", "b = 1\n")
    assert problem in box.run("council-start", *arguments, code=1).stderr
    assert not box.path(".council").exists()


@pytest.mark.parametrize("arguments", [["--review"], ["--theme=premortem", "--mode=review"]])
def test_a_target_may_be_a_hosts_mention_of_a_file(box, arguments):
    box.write("docs/plan.md", "Ship on Friday\n")
    assert "Target: docs/plan.md" in box.json("council-start", *arguments, "@docs/plan.md")["text"]


def test_an_audit_takes_a_hosts_mention_of_a_folder(box):
    box.write("api/a.py", "a = 1\n")
    box.write("web/b.py", "b = 1\n")
    briefs = Council(box, "--audit", idea="@api/").until("audit").briefs().values()
    assert all("api/a.py" in brief and "web/b.py" not in brief for brief in briefs)
