"""Files as editors save them give the clean file's result, or a message that names the cause."""

import pytest

from council_script import Council
from editors import SAVED_AS
from sandbox import ROOT
from talk import Talk, spoken


@pytest.fixture(params=SAVED_AS)
def saved(request):
    return SAVED_AS[request.param]


def test_a_decision_is_found_as_before(box, saved):
    path = Talk(box).record("Queue 收据 in an outbox").stdout.splitlines()[0]
    clean = box.json("find-decisions", "outbox")
    assert [found["title"] for found in clean] == ["Queue 收据 in an outbox"]
    box.write(path, saved(box.read(path)))
    assert box.json("find-decisions", "outbox") == clean
    box.run("check-decisions")


def test_a_snapshot_keeps_its_threshold(box, saved):
    talk = Talk(box)
    box.write(".discuss/.snapshot.yaml", saved("version: 1\nconfig:\n  stale_threshold: 2\ndiscussions: {}\n"))
    first, second = talk.turns(2)
    assert first is None and "in 2 turns" in spoken(second)


@pytest.mark.parametrize("name", [".parley.yaml", "~/.parley/config.yaml"])
def test_settings_apply(box, saved, name):
    talk = Talk(box)
    box.write(name, saved("# 提醒\nStale_Threshold: 2\n"))
    first, second = talk.turns(2)
    assert first is None and "in 2 turns" in spoken(second)


def test_a_library_document_keeps_its_scope(box, saved):
    for name, scope in (("refunds", "party"), ("other", "spec")):
        box.write(f"docs/library/{name}.md", saved(f"---\nTitle: On {name}\nScope: [{scope}]\nSummary: Short.\n---\n"))
    shown = box.run("room", "open", "Margot").stdout
    assert "On refunds: Short." in shown and "other.md" not in shown


def test_a_theme_runs(box, saved):
    theme = (ROOT / "commands/premortem.md").read_text().replace("premortem", "inquest")
    box.write("~/.parley/commands/inquest.md", saved(theme))
    box.run("check-extensions")
    council = Council(box, "--theme", "inquest", "--meet").until("position")
    assert council.folder.startswith(".council/inquest/sessions/") and council.step["label"] == "The inquest"


def test_a_legacy_encoding_is_named_and_the_file_is_kept(box):
    path = Talk(box).record("把收据放进发件箱").stdout.splitlines()[0]
    content = box.read(path).encode("gb18030")
    box.write(path, content)
    report = box.run("check-decisions", code=1).stdout
    assert path in report and "UTF-8" in report
    assert box.path(path).read_bytes() == content
