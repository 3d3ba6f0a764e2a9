"""Which files are records, wherever a team keeps them."""

import os
import shutil
import time

import pytest

from records import CONSULT, MADR, NYGARD, OLD_COUNCIL, decision

RST = "Ship on Tuesdays\n################\n\nStatus\n******\n\nAccepted\n\nDecision\n********\n\nWeekly.\n"
ASCIIDOC = "= Store seeds cold\n\n== Status\n\nAccepted\n\n== Decision\n\nFive degrees.\n"
GERMAN = "# Montag ist Ruhetag\n\n**Status:** akzeptiert\n\n## Entscheidung\n\nDer Laden bleibt zu.\n"
CHINESE = "# 使用纸袋\n\n状态：已接受\n\n## 背景\n\n箔不能堆肥。\n\n## 决策\n\n用纸袋。\n"
RFC = "# Gift cards\n\n## Summary\n\nSell cards with a fixed value.\n"
LOG = "# Shop\n\n## ADR-1: Paper\n\nDecision: Use paper.\n\n## ADR-2: Mondays\n\nDecision: Close on Mondays.\n"
PAGE = "# Setting up\n\n## Background\n\nThe decision is yours.\n"


def paths(box, **options):
    return {each["path"] for each in box.json("find-decisions", **options)}


def write_all(box, files):
    for name, text in files.items():
        box.write(name, text)
    return set(files)


@pytest.mark.parametrize("in_git", [True, False])
def test_records_are_known_by_their_text_in_folders_of_any_name(box, in_git):
    if not in_git:
        shutil.rmtree(box.path(".git"))
    records = {
        "handbook/why/invoices.md": NYGARD,
        "handbook/windows/invoices.md": NYGARD.replace("\n", "\r\n").encode("utf-16"),
        ".governance/rules/hmac.md": MADR,
        "services/till/notes/0001-ship.rst": RST,
        "_adr/2/index.adoc": ASCIIDOC,
        "wissen/ruhetag.md": GERMAN,
        "文档/纸袋.md": CHINESE,
        "accepted/0001-gift-cards.md": RFC,
        "text/rfcs/withdrawn/2024/points.md": RFC + "\n## Motivation\n\nLoyalty.\n",
        "packages/stock/adrs/0001-terse.md": "# Count by packet\n\nWe count packets.\n",
        "docs/adr/tests/0003-a-topic.md": NYGARD,
        "ARCHITECTURE.md": LOG,
        "openspec/changes/add-list/design.md": "## Decisions\n\n### Decision: Keep lists local\n\nNo account.\n",
        "specs/001-list/research.md": "# Research\n\n## Storage\n\n**Decision**: SQLite\n\n**Rationale**: One file\n",
    }
    others = {
        "handbook/why/setting-up.md": PAGE,
        "docs/tutorial/01-setup.md": PAGE,
        "docs/decisions-engine/01-tables.md": PAGE,
        "blog/drafts/2026-01-01-hello.md": "---\nstatus: draft\n---\n" + PAGE,
        "docs/how-to-write.md": f"# Writing records\n\n```markdown\n{NYGARD}```\n",
        "reports/2026-01-01-smoke.md": "# Smoke test\n\nStatus: draft\n\n## Decision\n\nRun it again.\n",
        "reports/2026-01-02-load.md": PAGE,
        "docs/form.md": NYGARD.replace("Accepted", "Proposed | Accepted | Rejected"),
        "docs/adr/SHOP-ADR-0000-template.md": NYGARD,
        "docs/adr/PLANTILLA.md": NYGARD,
        "docs/adr/templates/0001-short.md": NYGARD,
        "vendor/lib/docs/adr/0001-theirs.md": NYGARD,
        "web/node_modules/lib/adr/0001-theirs.md": NYGARD,
        "tests/fixtures/docs/adr/0001-sample.md": NYGARD,
        ".claude/skills/record/form.md": NYGARD,
        "checkout/docs/adr/0001-theirs.md": NYGARD,
        "checkout/.git": "gitdir: elsewhere\n",
    }
    write_all(box, others)
    expected = write_all(box, records)
    assert paths(box) == expected


def test_what_git_ignores_is_skipped_unless_it_is_parleys_or_named(box):
    box.write(".gitignore", "build/\n.discuss/\ndiscussions/\nprivate/\nmine/\n*.local.md\n")
    box.write(".adr-dir", "private\n")
    box.write(".parley.yaml", "decisions:\n  include: [mine]\n")
    write_all(box, {"build/adr/0001-copy.md": NYGARD, "docs/adr/0002-x.local.md": NYGARD})
    kept = {
        "private/0001-a.md": NYGARD,
        "mine/0001-b.md": NYGARD,
        "docs/adr/0001-untracked.md": NYGARD,
        "web/docs/discussions/01-discussion-refunds.md": CONSULT,
    }
    expected = {*write_all(box, kept), decision(box, "D01-a", "A")}
    assert paths(box) == expected
    assert "docs/adr/0002-x.local.md: git ignores it" in box.run("check-decisions").stdout
    box.git("add", "-f", "build")
    assert paths(box) == {*expected, "build/adr/0001-copy.md"}


def test_exports_to_an_ignored_folder_are_not_made_twice(box):
    box.write(".gitignore", "docs/\n")
    decision(box, "D01-a", "A")
    box.run("export-adr")
    assert box.json("export-adr")["exported"] == []


def test_a_monorepo_has_one_log_from_any_folder(box):
    box.write("packages/b/.adr-dir", "why\n")
    records = {
        "docs/adr/0001-tls.md": NYGARD,
        "packages/a/docs/adr/0001-count.md": NYGARD,
        "packages/discuss/docs/decisions/0001-threads.md": NYGARD,
        "packages/b/why/0001-terse.md": "# Round totals\n",
        "packages/b/docs/discussions/01-discussion-refunds.md": CONSULT,
    }
    expected = write_all(box, records)
    expected.add(decision(box, "D01-a", "A", folder="packages/a/.discuss/2026-03-02/x"))
    session = "packages/b/.claude/council/sessions/hosting-20260220-0900"
    write_all(box, {f"{session}/{name}": text for name, text in OLD_COUNCIL.items()})
    expected.add(f"{session}/design.md")
    package = box.path("packages/a")
    assert paths(box) == paths(box, cwd=package / "docs") == expected
    assert box.json("check-decisions", cwd=package) == []
    assert len(box.json("find-decisions", "--source", "adr")) == 4

    box.run("new-discussion", "Stays here", cwd=package)
    assert not box.path(".discuss").exists()
    assert "Stays here" in box.run("list-discussions", cwd=package).stdout


def test_a_project_that_the_repository_ignores_still_sees_its_own_records(box):
    box.write(".gitignore", "scratch/\n")
    own = decision(box, "D01-a", "A", folder="scratch/.discuss/2026-03-02/x")
    assert paths(box) == set()
    assert paths(box, cwd=box.path("scratch")) == {own}


def test_settings_add_and_exclude_folders(box):
    write_all(box, {"docs/adr/0001-a.md": NYGARD, "old/a/adr/0001-b.md": NYGARD, "examples/0001-c.md": "# C\n"})
    decision(box, "D01-a", "A")
    box.write("~/.parley/config.yaml", "decisions:\n  exclude: docs/adr/\n  include: [not-in-every-project]\n")
    assert "docs/adr/0001-a.md" not in paths(box)
    box.write(".parley.yaml", "decisions:\n  include: ./examples/\n  exclude: ['old/*/adr', .discuss]\n")
    assert paths(box) == {"docs/adr/0001-a.md", "examples/0001-c.md"}


def test_a_setting_names_nothing_outside_the_project(box):
    outside = box.write("~/private/0001-secret.md", NYGARD).parent
    box.path("link").symlink_to(outside)
    box.write(".parley.yaml", f"decisions:\n  include: ['../private', '{outside}', link, 'li*', typo, {{a: b}}]\n")
    assert paths(box) == set()
    problems = box.json("check-decisions", code=1)
    assert {each["path"] for each in problems} == {".parley.yaml"}
    said = "\n".join(each["message"] for each in problems)
    assert (said.count("leads outside"), said.count("typo does not exist"), said.count("is not a path")) == (4, 1, 1)


def test_a_stored_scan_follows_every_kind_of_change(box):
    def settled_paths():
        time.sleep(0.05)  # A scan is not trusted when a file changed just before it.
        return paths(box)

    page = box.write("notes/deep/page.md", PAGE)
    box.path("empty/inner").mkdir(parents=True)
    ignore = box.write(".gitignore", "*.log\n")
    box.write("empty/inner/only.log", "")
    assert settled_paths() == set()
    (stored,) = box.path("~/.parley/state/scans").iterdir()
    written = stored.stat().st_ino
    assert (paths(box), stored.stat().st_ino) == (set(), written)

    before = page.stat()
    page.write_text(NYGARD)
    os.utime(page, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert settled_paths() == {"notes/deep/page.md"}
    box.write("empty/inner/new.md", MADR)
    assert settled_paths() == {"notes/deep/page.md", "empty/inner/new.md"}
    ignore.write_text("notes/\n")
    assert settled_paths() == {"empty/inner/new.md"}
    stored.write_text("[damaged")
    assert paths(box) == {"empty/inner/new.md"}


def test_the_check_names_what_it_did_not_read(box):
    write_all(box, {"docs/adr/0001-a.org": "* A\n", "notes/adr-7.md": "Later.\n", "vendor/adr/0001-b.md": NYGARD})
    said = box.run("check-decisions").stdout
    assert "No problems found" not in said
    for words in ("not read: 2.", "docs/adr/0001-a.org: only Markdown", "notes/adr-7.md: ", "(vendored): vendor"):
        assert words in said
    done = box.run("check-decisions", "--json")
    assert (done.stdout, "not read: 2." in done.stderr) == ("[]\n", True)


def test_an_export_goes_to_the_packages_own_folder(box):
    write_all(box, {"packages/a/docs/adr/0007-x.md": NYGARD, "accepted/0001-cards.md": RFC, "DECISIONS.md": LOG})
    decision(box, "D01-a", "Alpha")
    assert box.json("export-adr", "--dry-run")["exported"][0]["path"] == "docs/decisions/0001-alpha.md"
    box.write("packages/a/.parley.yaml", "")
    exported = box.json("export-adr", "--dry-run", cwd=box.path("packages/a"))["exported"]
    assert exported[0]["path"] == "packages/a/docs/adr/0008-alpha.md"


def test_a_log_of_plain_bullets_is_read_and_a_manual_that_quotes_the_export_mark_is_not(box):
    box.write("DECISIONS.md", "# Decisions\n\n- Prices are kept in cents.\n- Labels are printed in batches.\n")
    box.write(
        "docs/formats.md", "# Formats\n\n## Decision log\n\n- Exports end with `<!-- parley-source: KEY X -->`.\n- B\n"
    )
    assert {each["title"] for each in box.json("find-decisions")} == {
        "Prices are kept in cents",
        "Labels are printed in batches",
    }


def test_the_check_names_the_plainer_pages_of_a_series_that_has_records(box):
    for number in (1, 2):
        box.write(f"notes/NOTE-{number}.md", "# Bags\n\nState: accepted\n\n## Decision\n\nUse paper.\n")
    for number in (3, 4, 5):
        box.write(f"notes/NOTE-{number}.md", "# Vans\n\nState: accepted\n\nDecision date: 2024-01-02\n\nTwo vans.\n")
    box.write("notes/week-6.md", "# Lunch\n\nSoup.\n")
    box.write("docs/adr/0004-index.md", "# Index by seed\n\nStatus: accepted\n\n## Decision\n\nAdd one.\n")
    box.write("docs/adr/adr-template-v2.md", "# Name\n\nStatus: accepted\n\n## Decision\n\nSay it.\n")
    said = box.run("check-decisions").stdout
    assert "Decisions read: 3." in said and "week-6" not in said
    assert [number for number in range(1, 7) if f"NOTE-{number}.md" in said] == [3, 4, 5]


def test_a_package_or_a_record_may_be_named_like_what_is_skipped(box):
    others = {
        "libs/external/zlib/docs/adr/0001-theirs.md": NYGARD,
        "packages/template/docs/adr/0001-starter.md": NYGARD,
        "docs/adr/0098-template.md": "# 98. Title\n\nStatus: Accepted\n\n## Decision\n\nSay it.\n",
        "docs/adr/0099-template.md": "# Name it\n\nDate: YYYY-MM-DD\n\nStatus: Accepted\n\n## Decision\n\nSay it.\n",
        "docs/adr/001-adr-template.md": "# Name it\n\n## Decision\n\nSay it.\n",
        "docs/adr/9999-template.md": NYGARD,
    }
    records = {
        "packages/external/docs/adr/0001-retry.md": NYGARD,
        "apps/email-templates/docs/adr/0001-layout.md": NYGARD,
        "docs/adr/0007-template.md": NYGARD,
        "docs/adr/0008-email-template.md": NYGARD,
    }
    write_all(box, others)
    expected = write_all(box, records)
    assert paths(box) == expected


def test_minutes_runbooks_and_guides_are_not_records(box):
    note = "# Week\n\n## Background\n\nStock is low.\n\n## Decision\n\nOrder more.\n"
    notes = ("meetings/2025/week-1.md", "meetings/2025/week-2.md", "docs/runbooks/02-stock.md")
    write_all(box, dict.fromkeys((*notes, "docs/adr/process.md", "docs/how-we-write-adrs.md"), note))
    expected = write_all(box, {"docs/adr/0001-a.md": NYGARD, "meetings/decisions.md": LOG})
    assert paths(box) == expected
    assert "docs/runbooks/02-stock.md: " in box.run("check-decisions").stdout


def test_the_index_of_a_numbered_chapter_is_not_a_record(box):
    write_all(box, {"docs/02-decisions/README.md": "# Decisions\n", "arc42/9_adrs/index.md": "# ADRs\n\nNone yet.\n"})
    expected = write_all(box, {"docs/02-decisions/adr/0001-tls/index.md": NYGARD})
    assert paths(box) == expected
