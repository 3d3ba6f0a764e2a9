"""Prompts and docs name only what exists, and the manual's exercises run as written."""

import re
import subprocess
import sys
from functools import cache
from xml.etree import ElementTree

import pytest

from parley import markdown, scripts
from sandbox import ROOT

SCRIPTS = [script.name for script in scripts.catalogue()]
PAGES = [ROOT / "README.md", ROOT / "AGENTS.md", *sorted(ROOT.glob("docs/*.md"))]
PROMPTS = sorted(path for folder in ("skills", "commands", "agents") for path in (ROOT / folder).rglob("*.md"))
SOURCES = [*(ROOT / "bin" / name for name in SCRIPTS), *sorted((ROOT / "lib/parley").rglob("*.py"))]
LAUNCHER = r"(?:^ *|\$ |`|bin/)parley |\{(?:places\.)?COMMAND\} "
BARE_NAME = rf"(?:^ *|`)(?=(?:{'|'.join(SCRIPTS)}) )"
CALL = re.compile(rf"(?:{LAUNCHER}|{BARE_NAME})([a-z][a-z-]+)([^`\n]*)", re.MULTILINE)


@cache
def help_of(name, *action):
    done = subprocess.run(scripts.command(name, *action, "--help"), capture_output=True, text=True, env={})
    return done.stdout


def test_every_command_and_flag_that_is_mentioned_exists():
    wrong, calls = [], 0
    for path in (*PAGES, *PROMPTS, *SOURCES):
        for name, rest in CALL.findall(re.sub(r"\\+\n", " ", path.read_text(encoding="utf-8"))):
            calls += 1
            action = [word for word in rest.split()[:1] if word.isalpha()]
            known = set(re.findall(r"--[a-z][a-z-]*", help_of(name, *action))) if name in SCRIPTS else None
            flags = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", re.split(r" # | \| |&&", rest)[0]))
            if known is None or flags - known:
                wrong.append(f"{path.relative_to(ROOT)}: {name}{rest}")
    assert calls > 200
    assert wrong == []


def test_every_make_target_that_is_mentioned_exists():
    targets = set(re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text()))
    texts = "\n".join(path.read_text(encoding="utf-8") for path in (*PAGES, *PROMPTS))
    assert set(re.findall(r"(?m)(?:^|`)make ([a-z-]+)", texts)) <= targets


@pytest.mark.parametrize("name", SCRIPTS)
def test_every_script_has_help_with_an_example_and_is_in_the_manual(name):
    assert f"parley {name}" in help_of(name).partition("Example")[2]
    assert any(name in page.read_text(encoding="utf-8") for page in PAGES)


def test_every_link_leads_somewhere():
    broken = []
    for page in (*PAGES, *PROMPTS):
        for _, line in markdown.prose(page.read_text(encoding="utf-8")):
            for _, address in markdown.LINK.findall(re.sub(r"`[^`]*`", "", line)):
                name, _, fragment = address.partition("#")
                target = page.parent / name if name else page
                anchors = (
                    (markdown.slug(part.title, most=200) for part in markdown.sections(target.read_text()))
                    if fragment and target.exists()
                    else ()
                )
                if "://" not in address and (not target.exists() or (fragment and fragment not in anchors)):
                    broken.append(f"{page.name}: {address}")
    assert broken == []


def test_every_setting_is_documented():
    code = "\n".join(path.read_text(encoding="utf-8") for path in SOURCES)
    names = set(re.findall(r'settings\.(?:number|switch|choice|text)\("([\w.]+)"', code))
    assert len(names) > 10
    assert {name for name in names if f"`{name}`" not in (ROOT / "docs/settings.md").read_text()} == set()


@pytest.mark.parametrize("page", ["exercises", "deciding", "following"])
def test_the_shell_examples_run(box, page):
    (box.tools / "parley").symlink_to(ROOT / "bin/parley")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    box.call("sh", "-e", stdin="".join(blocks))
    assert box.json("find-decisions")
    if page == "exercises":
        assert len(list(box.path("docs/decisions").glob("*.md"))) == 3


# A prompt, a read and the end of a turn are each answered once, and then met with silence.
CODING_IN_DEMO = ["Parley", "(quiet)"] * 3


def test_the_demo_is_reminded_once_and_ends_with_the_page(box):
    output = box.call(ROOT / "scripts/demo").stdout
    assert re.findall(r"Hook: (\(quiet\)|Parley)", output) == [
        "(quiet)",
        "Parley",
        "(quiet)",
        "(quiet)",
        "(quiet)",
        *CODING_IN_DEMO,
    ]
    page = box.path(output.rpartition("file://")[2].strip())
    assert "Retry mail for a day" in page.read_text(encoding="utf-8")
    assert not box.path("~/.parley").exists()


def test_the_readme_and_its_recording_show_what_the_demo_prints(box):
    box.call(sys.executable, ROOT / "scripts/record-demo", "demo.svg")

    def words(path):
        rows = [row.text for row in ElementTree.parse(path).iterfind(".//{*}text")]
        return re.sub(r"\d{4}-\d\d-\d\d", "DATE", " ".join(" ".join(rows).split()))

    printed = words(box.path("demo.svg"))
    assert words(ROOT / "docs/demo.svg") == printed, "run `make recording`"
    for line in readme_blocks("text")[0].splitlines():
        assert line.removesuffix(" […]") in printed


def readme_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)


def test_the_readmes_commands_run_in_order_under_a_new_home(box):
    no_identity = {name: None for name in box.env if name.startswith(("GIT_AUTHOR", "GIT_COMMITTER"))}
    script = box.write("readme.sh", "".join(readme_blocks("sh")))
    output = box.call("sh", "-e", script, cwd=ROOT, env=no_identity).stdout
    tried = output.rpartition("decision-log.html")[2]  # What follows the demo.
    assert tried.count('- "Queue mail in an outbox table. Save each mail with its order.') == 2
    assert 'src/mail/send.py:2: "import redis" is forbidden' in tried
    assert tried.endswith("Failed, as it should\n")

    (project,) = (folder.parent for folder in box.folder.glob("tmp/*/.discuss"))
    assert "1 changed line" in box.run("council-start", "--review", "use-redis", cwd=project).stdout


def test_an_existing_adr_is_delivered_as_the_readme_shows(box):
    decision = "Amounts in `src/billing/` are integer cents, never floats."
    adr = f"# 1. Store money as integer cents\n\n## Status\n\nAccepted\n\n## Decision\n\n{decision}\n"
    box.write("docs/adr/0001-cents.md", adr)
    assert readme_blocks("text")[1] in box.run("deliver-decisions", "--prompt", "add a discount").stdout


def test_the_guide_holds_every_page_and_its_links_stay_inside(box):
    box.call(sys.executable, ROOT / "scripts/build-guide", "guide.html")
    html = box.read("guide.html")
    ids = set(re.findall(r' id="([^"]+)"', html))
    assert {page.stem for page in ROOT.glob("docs/*.md")} <= ids
    assert set(re.findall(r'href="#([^"]+)"', html)) <= ids
    links = re.findall(r"<a\b([^>]*)>(.*?)</a>", html, re.DOTALL)
    assert len(links) > 50
    assert [(tag, words) for tag, words in links if not words.strip() or not re.search('href="(#.|https:)', tag)] == []
    assert "[image:" not in html
    assert 'src="data:image/svg+xml;' in html
    assert '<a class="to-menu" href="#menu">' in html


def test_parleys_own_decisions_are_consistent(box):
    box.run("check-decisions", cwd=ROOT)
    assert len(box.json("find-decisions", cwd=ROOT)) >= 8
