"""The fingerprint of a kernel's source."""

import pytest

from newtonia.core.jit import sources


@pytest.mark.parametrize(
    "line",
    [
        "from newtonia.folder.bottom import (\n    LIMIT,\n)",
        "from newtonia.folder import other, bottom",
        "from newtonia.folder import (\n    other,\n    bottom,\n)",
    ],
)
def test_the_fingerprint_covers_imported_files(line, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "PACKAGE", tmp_path)
    (tmp_path / "top.py").write_text("from newtonia.middle import f")
    (tmp_path / "middle.py").write_text(line)
    (tmp_path / "folder").mkdir()
    keys = set()
    for limit in (1, 2):
        (tmp_path / "folder/bottom.py").write_text(f"LIMIT = {limit}")
        sources.read_source.cache_clear()
        keys.add(sources.fingerprint.__wrapped__(tmp_path / "top.py"))
    assert len(keys) == 2
