"""The shape of the personas and skills that ship, and extending them with files alone."""

import json
import re
from collections import Counter

import pytest

from council_script import MEMBERS, Council, ratings
from parley import markdown, yamltext
from parley.council import themes
from parley.personas import catalogue
from sandbox import ROOT

SKILLS = sorted((ROOT / "skills/council").glob("*/*/SKILL.md"))
PARTS = "".join(f"## {name}\nText.\n" for name in catalogue.PERSONA_PARTS)
HEAD = "---\nname: Actuary\ndescription: Teal Lens — odds\nmodel: haiku\n---\n"
PERSONA = f"{HEAD}# Actuary\n{PARTS}## Trigger Domains\n`policy`\n"
SKILL = "---\nname: odds\ndescription: Odds\ntriggers: [policy]\n---\n" + "".join(
    f"## {name}\nCount the claims.\n" for name in catalogue.SKILL_PARTS
)


@pytest.mark.parametrize("name", [*MEMBERS, "steward"])
def test_a_persona_has_its_seven_parts(name):
    persona = catalogue.read_persona(ROOT / f"agents/council-{name}.md")
    parts = {part.title: part.body for part in markdown.sections(persona.body) if part.level == 2}
    assert markdown.title(persona.body).startswith(persona.name) and persona.name.lower() == name
    assert tuple(parts)[:6] == catalogue.PERSONA_PARTS
    counted = ("Cognitive Framework", "Trained Skills", "Decision Heuristics")
    assert [len(markdown.bullets(parts[each])) for each in counted] == [4, 6, 5]
    assert all(each in parts["Deliberation Formats"] for each in ("Position", "Challenge", "Converge"))
    assert persona.model in ("", "haiku", "sonnet", "opus")
    assert len(persona.keywords) >= 8 or name == "steward"


def test_twenty_departments_hold_fifty_seven_distinct_skills():
    registry = json.loads((ROOT / "skills/council/registry.json").read_text())["departments"]
    assert sorted(registry) == MEMBERS and (len(MEMBERS), len(SKILLS)) == (20, 57)
    listed = sorted((name, skill) for name, department in registry.items() for skill in department["skills"])
    assert listed == [path.parts[-3:-1] for path in SKILLS]
    assert all(len(department["skills"]) in (2, 3) for department in registry.values())
    long_lines = Counter()
    for path in SKILLS:
        head, body = yamltext.front_matter(path.read_text(), path)
        assert (head["department"], head["name"]) == path.parts[-3:-1] and head["triggers"]
        assert [part.title for part in markdown.sections(body) if part.level == 2] == [
            *catalogue.SKILL_PARTS,
            "Evolution Notes",
        ]
        assert 2000 <= path.stat().st_size <= 4500
        assert f"{head['name']}/SKILL.md" in (path.parents[1] / "DEPARTMENT.md").read_text()
        assert f"{head['department']}/{head['name']}/" in (ROOT / "skills/council/README.md").read_text()
        long_lines.update({line for line in body.split("\n") if len(line) > 60})
    assert max(long_lines.values()) == 1


def test_what_ships_passes_its_own_check(box):
    assert "Nothing is missing" in box.run("check-extensions").stdout
    assert set(themes.variables((ROOT / "commands/council.md").read_text())) == set(themes.VARIABLES)


@pytest.mark.parametrize(
    ("keyword", "text", "found"),
    [
        ("tla+", "in TLA+.", True),
        ("api", "two APIs", True),
        ("api", "rapid", False),
        ("policy", "Policies", True),
        ("index", "indices", True),
        ("patch", "patches", True),
        ("data model", "data-models", True),
        ("api", "新的api接口", True),
    ],
)
def test_keywords_match_whole_words_and_plurals(keyword, text, found):
    assert bool(catalogue.mentioned([keyword], text)) == found


@pytest.mark.parametrize("layer", [".parley", "~/.parley"])
def test_an_agent_joins_with_files_alone_and_the_check_names_what_is_missing(box, layer):
    box.write(f"{layer}/agents/council-actuary.md", PERSONA.replace("## Known Blind Spots\nText.\n", ""))
    said = box.run("check-extensions", code=1).stdout
    assert all(part in said for part in ("Known Blind Spots", "actuary/DEPARTMENT.md", "there is no skill"))
    box.write(f"{layer}/agents/council-actuary.md", PERSONA.replace("\n", "\r\n").encode("utf-16"))
    box.write(f"{layer}/skills/council/actuary/DEPARTMENT.md", "# Odds\n")
    box.write(f"{layer}/skills/council/actuary/odds/SKILL.md", SKILL)
    box.run("check-extensions")
    rated = ratings(["actuary"], [*MEMBERS, "actuary"])
    council = Council(box, "--quick", idea="Price our policies", answers={"assembly": rated}).until("position")
    assert "Count the claims" in council.briefs()["position-actuary"]
    assert council.step["calls"][0]["model"] == "haiku"


def test_the_second_theme_runs_on_the_same_engine(box):
    council = Council(box, "--theme", "premortem", "--meet").until("position")
    assert council.folder.startswith(".council/premortem/sessions/") and council.step["label"] == "The inquest"
    assert all("the plan has failed" in text for text in council.briefs().values())
    assert council.until().read("session.md").startswith("# Premortem Session")
    assert json.loads(box.read(".council/premortem/index.json"))["sessions"][0]["id"] == council.id


def test_a_users_theme_is_checked_and_becomes_a_command(box):
    theme = (ROOT / "commands/premortem.md").read_text().replace("premortem", "inquest")
    box.write("~/.parley/commands/inquest.md", re.sub(r"- \$TEAM_PREFIX.*\n", "", theme))
    assert "$TEAM_PREFIX is missing" in box.run("check-extensions", code=1).stdout
    for old, new, message in (
        (".council/inquest/index.json", "package.json", "$INDEX_PATH is 'package.json'"),
        ("council-guardian", "council-nobody", "no persona is named"),
        ("Operator +2:", "Operator likes", "is not understood"),
    ):
        box.write("~/.parley/commands/inquest.md", theme.replace(old, new))
        assert message in box.run("check-extensions", code=1).stdout
        assert message in box.run("council-start", "--theme", "inquest", "Ship it", code=1).stderr
    box.write("~/.parley/commands/inquest.md", theme)
    box.write("~/.parley/commands/_council-engine.md", "## ideas\nOne idea only.\n")
    box.run("install-platform", "claude-code")
    commands = {path.name for path in box.path("~/.claude/commands").iterdir()}
    assert {"inquest.md", "council.md", "brainstorm.md"} <= commands and "_council-engine.md" not in commands
    assert "One idea only" in Council(box, "--theme", "inquest", "--brainstorm").briefs()["ideas-operator"]
