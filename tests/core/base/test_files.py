"""Replacing a file."""

import errno
import os
import stat

import pytest

from newtonia import SceneError
from newtonia.core.base.files import atomic_write


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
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
