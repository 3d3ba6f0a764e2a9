"""Finding a repository's workspace, creating one, and what sessions get from it."""

import json
import shutil

import pytest

from conversation import KEY, start

HOME = "~/.parley/workspaces"


def match(box, **options):
    return box.json("find-workspaces", **options)["match"]


@pytest.mark.parametrize(
    ("remote", "url"),
    [
        ("origin", "git@example.invalid:team/shop.git"),
        ("origin", "git@example.invalid:shop"),
        ("origin", "ssh://git@example.invalid:2222/a/b/Shop.git"),
        ("origin", "https://me:pw@example.invalid/team/shop.git/"),
        ("origin", "/srv/shop/.git"),
        ("upstream", "https://example.invalid/team/shop"),
    ],
)
def test_the_remotes_repository_name_matches(box, remote, url):
    box.git("remote", "add", remote, url)
    box.write(f"{HOME}/project/CONTEXT.md", "By folder")
    assert match(box) is None
    folder = box.write(f"{HOME}/shop/CONTEXT.md", "By remote").parent
    assert match(box) == str(folder)


def test_origin_wins_and_all_workspaces_are_listed(box):
    for remote, name in (("alpha", "fork"), ("origin", "shop")):
        box.git("remote", "add", remote, f"https://example.invalid/{name}.git")
    for name in (f"{HOME}/fork", f"{HOME}/_template", "~/.claude/workspaces/shop"):
        box.write(f"{name}/CONTEXT.md", "Notes")
    assert [line[:6] for line in box.run("find-workspaces").stdout.splitlines()] == ["  fork", "* shop", "Next: "]
    own = box.write(f"{HOME}/shop/CONTEXT.md", "Notes").parent
    assert match(box) == str(own)


def test_without_a_remote_the_main_folder_names_it_from_worktrees_and_without_git(box):
    folder = str(box.write(f"{HOME}/project/CONTEXT.md", "Notes").parent)
    box.commit()
    box.git("worktree", "add", "-q", box.home / "feature")
    assert match(box, cwd=box.write("~/feature/src/x", "").parent) == folder
    assert match(box) == folder
    shutil.rmtree(box.path(".git"))
    assert match(box) == folder


def test_a_remote_cannot_name_a_folder_outside_the_workspaces(box):
    box.git("remote", "add", "origin", "https://example.invalid/..")
    assert box.run("launch-workspace").stdout.startswith(f"{box.path(HOME)}/project\n")


def full_stack(box):
    package = {"scripts": {"dev": "vite", "test": "vitest"}, "dependencies": {"react": "19"}}
    box.write("README.md", "# Shop\n\n[![badge](x)](y)\n\nSells **tea** online.\n")
    box.write("web/package.json", json.dumps(package))
    box.write("web/pnpm-lock.yaml", "")
    box.write("api/pyproject.toml", 'dependencies = ["fastapi>=0.1", "sqlalchemy"]\n')
    box.write("api/migrations/001.sql", "")
    box.write("compose.yaml", "services:\n  db:\n    image: postgres:17\n  api:\n    build: api\n")
    box.write(".env.example", "DATABASE_URL=example-value\n")
    box.write(".env", "REAL_NAME=real-value\n")
    box.write("Makefile", "CC := cc\ndeploy:\n\ttrue\n")
    box.write(".editorconfig", "")


def test_a_new_workspace_is_filled_in_from_the_repository(box):
    full_stack(box)
    box.run("launch-workspace")
    names = {path.name for path in box.path(f"{HOME}/project").iterdir()}
    assert names == {"CONTEXT.md", "CONVENTIONS.md", "INFRASTRUCTURE_MAP.md"}
    text = start(box, "startup")
    for fact in (
        "Sells tea online.",
        "`web/package.json`: Node.js with vite, vitest, react",
        "Python with fastapi, sqlalchemy",
        "db: postgres:17",
        "`api/migrations`",
        "DATABASE_URL",
        "`make NAME`: deploy",
        "`pnpm run NAME` in `web/`: dev, test",
        "`.editorconfig`",
    ):
        assert fact in text
    for absent in ("-value", "REAL_NAME", "<!--", "{{", "Known Gaps"):
        assert absent not in text


def test_the_full_stack_template_tells_the_stacks_apart(box):
    full_stack(box)
    box.run("launch-workspace", "--template", "full-stack")
    text = box.read(f"{HOME}/project/INFRASTRUCTURE_MAP.md")
    assert "## Front End\n\n- `web/package.json`" in text
    assert "## Back End\n\n- `api/pyproject.toml`" in text
    assert box.path(f"{HOME}/project/CONTEXT.md").exists()


def test_existing_files_are_kept_where_they_are(box):
    own = box.write("~/.claude/workspaces/project/context.md", "Mine")
    assert "kept     CONTEXT.md" in box.run("launch-workspace").stdout
    assert "created" not in box.run("launch-workspace").stdout
    assert own.read_text() == "Mine"
    assert not box.path(HOME).exists()


def test_a_template_of_the_users_own_and_an_unknown_one(box):
    box.write(f"{HOME}/_team/CONTEXT.md", "# {{name}} at our place\n")
    assert "_full-stack, _team" in box.run("launch-workspace", "--template", "../x", code=1).stderr
    box.run("launch-workspace", "--template", "_team")
    assert box.read(f"{HOME}/project/CONTEXT.md") == "# project at our place\n"


def test_broken_files_and_links_out_of_the_repository_show_nothing(box):
    box.path("README.md").symlink_to(box.write("~/diary.md", "Private words"))
    box.write("package.json", "[")
    box.write("compose.yaml", "services: 3")
    box.run("launch-workspace")
    assert "Private" not in box.read(f"{HOME}/project/INFRASTRUCTURE_MAP.md")


def test_sessions_get_the_notes_in_any_encoding_without_secrets_and_other_files_by_name(box):
    box.write(f"{HOME}/project/CONTEXT.md", f"# 背景\r\n\r\n正在重写结账 {KEY}\r\n".encode("utf-16"))
    box.write(f"{HOME}/project/CONVENTIONS.md", b"caf\xe9")
    box.write(f"{HOME}/project/gap_analysis.md", "UNREAD")
    text = start(box, "startup")
    assert "正在重写结账 [REDACTED]" in text
    assert "save the file as UTF-8" in text
    assert "gap_analysis.md" in text
    assert "UNREAD" not in text
