"""Replacing a file."""

import errno
import os
import stat
import subprocess
import sys
import time

import pytest

from newtonia import SceneError
from newtonia.core.base import files
from newtonia.core.base.files import atomic_write, require_writable


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_its_draft_is_private(tmp_path, mode):
    (path := tmp_path / "marks.csv").write_text("old")
    path.chmod(mode)
    with atomic_write(path) as draft:
        draft.write_text("new")
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


def test_a_new_file_has_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    with atomic_write(tmp_path / "new") as draft:
        draft.write_text("new")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_data_for_a_file_that_is_open_in_excel_gets_another_name(tmp_path, monkeypatch):
    def refuse_as_windows_does(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    (path := tmp_path / "run.csv").write_text("old")
    monkeypatch.setattr(type(path), "replace", refuse_as_windows_does)
    with pytest.raises(SceneError, match=r"has it open.*run-2\.csv"), atomic_write(path) as draft:
        draft.write_text("new")
    found = {file.name: file.read_text() for file in tmp_path.iterdir()}
    assert found == {"run.csv": "old", "run-2.csv": "new"}


def write(path, text="new"):
    with atomic_write(path) as draft:
        draft.write_text(text)


@pytest.mark.parametrize("name", ["why?.csv", "a:b.csv", 'say "when".csv', "con.csv", "NUL"])
def test_a_name_that_windows_forbids_is_refused_before_the_work(tmp_path, monkeypatch, name):
    monkeypatch.setattr(files, "IS_WINDOWS", True)
    with pytest.raises(SceneError, match="Windows allows no"):
        require_writable(f"{tmp_path}/{name}")
    write(tmp_path / "console.csv")
    assert [file.name for file in tmp_path.iterdir()] == ["console.csv"]


def test_a_read_only_file_stays(tmp_path):
    (path := tmp_path / "marks.csv").write_text("old")
    path.chmod(0o444)
    with pytest.raises(SceneError, match=r"marks\.csv, which is read-only"):
        write(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no pipes in folders")
def test_a_named_pipe_stays(tmp_path):
    os.mkfifo(path := tmp_path / "pipe.csv")
    with pytest.raises(SceneError, match="a pipe"):
        write(path)
    assert path.is_fifo()


def test_a_full_disk_names_the_file_and_the_old_one_stays(tmp_path):
    write(path := tmp_path / "run.csv", "old")
    with pytest.raises(SceneError, match=r"run\.csv: No space.*Make room"), atomic_write(path):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


KILLED = """
import os, sys
from newtonia.core.base.files import atomic_write
with atomic_write(sys.argv[1]):
    os._exit(0)
"""


def test_a_killed_runs_draft_is_in_sight_and_goes_after_a_day(tmp_path):
    for name in ("new.csv", "old.csv"):
        subprocess.run([sys.executable, "-c", KILLED, tmp_path / name], check=True)
    new, old = sorted(tmp_path.iterdir())
    assert new.name.startswith("new.newtonia-draft")
    (own := tmp_path / "my.newtonia-draft-notes.txt").touch()
    for path in (old, own):
        os.utime(path, (time.time() - 25 * 3600,) * 2)
    write(tmp_path / "run.csv")
    assert set(tmp_path.iterdir()) == {new, own, tmp_path / "run.csv"}
