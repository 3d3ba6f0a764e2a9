"""Files are decoded, edited and written without loss, and a failure says where it lies."""

import fcntl
import resource
import signal

import pytest

from parley import Refusal, files, yamltext


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_an_edit_keeps_the_encoding_the_mark_and_the_line_ends(tmp_path, encoding, mark):
    path = tmp_path / "a.md"
    path.write_bytes(f"{mark}# 收据\r\nold\r\nmixed\nlast".encode(encoding))
    assert files.read_text(path) == "# 收据\nold\nmixed\nlast"
    files.edit(path, files.read_text(path).replace("old", "new\nmore"))
    assert path.read_bytes() == f"{mark}# 收据\r\nnew\r\nmore\r\nmixed\nlast".encode(encoding)


def test_a_refusal_gives_its_parts_as_data():
    with pytest.raises(Refusal) as caught:
        files.decode("# A\n\ncafé\n".encode("latin-1"), "a.md")
    assert (caught.value.path, caught.value.line, caught.value.remedy) == ("a.md", 3, "save the file as UTF-8")
    with pytest.raises(Refusal) as caught:
        yamltext.load("a: 1\nb: c: d\n", "b.yaml")
    assert (caught.value.path, caught.value.line, caught.value.remedy) == ("b.yaml", 2, "mend that line")


def test_a_write_clears_only_what_a_dead_writer_left(tmp_path):
    dead, alive, starting, users = (tmp_path / f".{name}.tmp" for name in ("a" * 12, "b" * 12, "c" * 12, "notes"))
    for path in (dead, alive, users):
        path.write_text("half")
    starting.touch()
    with alive.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        files.write(tmp_path / "a.md", "whole")
    assert set(tmp_path.iterdir()) == {alive, starting, users, tmp_path / "a.md"}


def test_a_failed_or_killed_start_leaves_the_name_free(box):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    failed = box.run("new-discussion", "Other", code=1, preexec_fn=fill_the_disk)
    assert "other/outline.md: File too large; make room" in failed.stderr
    assert list(box.path(".discuss").iterdir()) == []

    folder = box.path(box.run("new-discussion", "Other").stdout.splitlines()[0])
    for name in ("decisions", "notes"):
        (folder / name).rmdir()
    (folder / "outline.md").rename(folder / ".0123456789ab.tmp")
    assert box.path(box.run("new-discussion", "Other").stdout.splitlines()[0]) == folder
    assert sorted(path.name for path in folder.iterdir()) == ["decisions", "notes", "outline.md"]
