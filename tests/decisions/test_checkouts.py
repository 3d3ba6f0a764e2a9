"""Other checkouts in the log: labelled, read-only, and named by the user alone."""

import pytest


def adr(number, title, status="Accepted", more=""):
    return f"# {number}. {title}\n\n{more}\n\n## Status\n\n{status}\n\n## Decision\n\n{title}\n"


@pytest.fixture
def org(box):
    box.write("~/org/docs/adr/0001-use-ftp.md", adr(1, "Use FTP", "Superseded by [2](0002-use-tls.md)"))
    box.write("~/org/docs/adr/0002-use-tls.md", adr(2, "Use TLS", more="Applies to: `*.py`\n\nForbids: `http://`"))
    box.write("~/org/docs/adr/0003-broken.md", adr(3, "Keep notes", more="[gone](gone.md)"))
    box.git("init", "-q", cwd=box.path("~/org"))
    return box.path("~/org")


def test_the_users_setting_adds_a_labelled_read_only_log(box, org):
    box.write("docs/adr/0001-use-go.md", adr(1, "Use Go"))
    assert len(box.json("find-decisions")) == 1
    box.write("~/.parley/config.yaml", "decisions:\n  checkouts:\n    platform: ~/org\n")
    found = {each["title"]: each for each in box.json("find-decisions")}
    assert {title: (each["checkout"], each["status"]) for title, each in found.items()} == {
        "Use Go": ("", "accepted"),
        "Use FTP": ("platform", "superseded"),
        "Use TLS": ("platform", "accepted"),
        "Keep notes": ("platform", "accepted"),
    }
    tls = org / "docs/adr/0002-use-tls.md"
    assert found["Use FTP"]["superseded_by"] == [str(tls)]
    assert "platform" in box.run("find-decisions", "TLS").stdout
    assert box.json("check-decisions") == []

    box.write("app.py", "URL = 'http://example.invalid'\n")
    assert "app.py:1:" in box.run("check-changes", code=1).stdout

    text = tls.read_text()
    box.run("amend-decision", tls, "--status", "retired", code=1)
    assert "read-only" in box.run("record-decision", "Use SSH", "--choice", "SSH", "--supersedes", tls, code=1).stderr
    box.run("export-adr", "--to", tls.parent, code=1)
    assert tls.read_text() == text
    assert len(list(tls.parent.iterdir())) == 3

    box.write("~/org/docs/adr/0004-use-ipv6.md", adr(4, "Use IPv6"))
    assert box.json("find-decisions", "IPv6")[0]["checkout"] == "platform"
    assert {each["checkout"] for each in box.json("find-decisions", cwd=org)} == {""}


@pytest.mark.parametrize("written", ["../org", "~/org", "link"])
def test_a_project_file_cannot_name_a_checkout_outside(box, org, written):
    box.path("link").symlink_to(org)
    box.write(".parley.yaml", f"decisions:\n  checkouts: ['{written}']\n")
    assert box.json("find-decisions") == []
    assert "is outside the project; name it in ~/.parley/config.yaml" in box.run("check-decisions", code=1).stdout


def test_a_missing_checkout_is_named(box):
    box.write("~/.parley/config.yaml", "decisions:\n  checkouts: ~/gone\n")
    assert "~/gone is not a folder" in box.run("find-decisions").stderr


@pytest.mark.parametrize("folder", ["docs/adr", "docs/decisions"])
def test_exports_never_go_into_a_submodule(box, folder):
    box.write(f"{folder}/0001-use-tls.md", adr(1, "Use TLS"))
    box.write(f"{folder}/.git", "gitdir: ../../.git/modules/adr\n")
    box.run("record-decision", "Use Go", "--choice", "Go")
    assert "another repository" in box.run("export-adr", "--to", folder, code=1).stderr
    (exported,) = box.json("export-adr")["exported"]
    assert not exported["path"].startswith(folder)


def test_a_project_can_name_its_own_submodule(box):
    box.write("vendor/org/docs/adr/0001-use-tls.md", adr(1, "Use TLS"))
    box.write("vendor/org/.git", "gitdir: ../../.git/modules/org\n")
    box.write(".parley.yaml", "decisions:\n  checkouts: [vendor/org]\n")
    (found,) = box.json("find-decisions")
    assert (found["path"], found["checkout"]) == ("vendor/org/docs/adr/0001-use-tls.md", "org")
    box.run("amend-decision", found["path"], "--status", "retired", code=1)
