"""An agent's launch looks for a host's files where the installer put them."""

import pytest

from parley.hosts import headless, launches, table


@pytest.mark.parametrize("value", ["~/moved", "moved"])
def test_launches_follow_a_home_variable_as_the_installer_does(box, monkeypatch, value):
    moved = {"GEMINI_CLI_HOME": value, "CODEX_HOME": value}
    for name, setting in {"HOME": str(box.home), **moved}.items():
        monkeypatch.setenv(name, setting)
    monkeypatch.chdir(box.home)
    assert "needs Parley's hooks" in headless.why_unreachable("gemini")

    box.run("install-platform", "gemini,codex", env=moved, cwd=box.home)
    assert headless.why_unreachable("gemini") == ""
    assert "until you approve them" in headless.why_unreachable("codex")
    policies = box.path("~/moved/.gemini/policies")
    assert (policies / "parley.toml").exists() and table.home("gemini") == policies.parent
    assert str(policies) in launches.gemini(launches.Job("Work"), box.folder).arguments
