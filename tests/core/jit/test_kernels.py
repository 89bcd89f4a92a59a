"""The disk cache of compiled kernels."""

import pytest

from newtonia.core.jit import kernels


def test_a_kernel_works_where_no_cache_can_be_written(monkeypatch):
    def refuse(*_):
        raise PermissionError

    def double(x):
        return 2 * x

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", refuse)
    assert kernels.kernel(double)(4) == 8


@pytest.mark.parametrize(
    "line",
    [
        "from newtonia.folder.bottom import (\n    LIMIT,\n)",
        "from newtonia.folder import other, bottom",
        "from newtonia.folder import (\n    other,\n    bottom,\n)",
    ],
)
def test_the_cache_key_covers_imported_files(line, tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "PACKAGE", tmp_path)
    (tmp_path / "top.py").write_text("from newtonia.middle import f")
    (tmp_path / "middle.py").write_text(line)
    (tmp_path / "folder").mkdir()
    keys = set()
    for limit in (1, 2):
        (tmp_path / "folder/bottom.py").write_text(f"LIMIT = {limit}")
        kernels.read_source.cache_clear()
        keys.add(kernels.fingerprint.__wrapped__(tmp_path / "top.py"))
    assert len(keys) == 2
