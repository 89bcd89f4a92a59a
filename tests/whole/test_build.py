"""The build backend, with the compiling left out. `.ci/run` builds the real wheel."""

import importlib.util
import os
import platform
import subprocess
import zipfile
from email import message_from_bytes
from pathlib import Path

import llvmlite
import numba
import pytest

ROOT = Path(__file__).parents[2]
PINS = {f"numba=={numba.__version__}", f"llvmlite=={llvmlite.__version__}"}


@pytest.fixture
def compiled(monkeypatch):
    """The targets for which kernels have been asked for."""

    def run(command, real=subprocess.run, **options):
        if "warming.workers" not in str(command):
            return real(command, **options)
        return targets.append(command[-1])

    targets = []
    monkeypatch.setattr(subprocess, "run", run)
    return targets


@pytest.fixture
def backend(compiled, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    os.environ.pop("MACOSX_DEPLOYMENT_TARGET", None)
    spec = importlib.util.spec_from_file_location("hatch_build", ROOT / "hatch_build.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.mark.parametrize("version", ["3.10.14", "3.14.0", "3.15.0a1"])
def test_another_python_is_refused_at_once(backend, monkeypatch, version):
    assert "numba<0.69,>=0.68" in backend.get_requires_for_build_wheel()
    monkeypatch.setattr(platform, "python_version", lambda: version)
    with pytest.raises(SystemExit, match=f"needs Python .*3.11.*this is {version}"):
        backend.get_requires_for_build_wheel()


def test_the_metadata_needs_no_compiling_and_is_the_wheels_with_its_compilers_pinned(
    backend, compiled, tmp_path
):
    name = backend.prepare_metadata_for_build_wheel(str(tmp_path))
    assert not compiled
    with zipfile.ZipFile(tmp_path / backend.build_wheel(str(tmp_path))) as wheel:
        metadata = wheel.read(f"{name}/METADATA")
    assert compiled == ["this-machine"]
    assert metadata == (tmp_path / name / "METADATA").read_bytes()
    assert set(message_from_bytes(metadata).get_all("Requires-Dist")) > PINS


def test_a_setting_asks_for_the_portable_wheel(backend, compiled, tmp_path):
    backend.build_wheel(str(tmp_path), {"kernels": "portable"})
    assert compiled == ["portable"]
    with pytest.raises(SystemExit, match="this-machine or portable, not 'all'"):
        backend.get_requires_for_build_wheel({"kernels": "all"})


def test_a_macs_wheel_is_for_older_macs_too(backend, tmp_path, monkeypatch):
    from packaging import tags

    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr(tags, "platform_tags", lambda: ["macosx_26_0_arm64"])
    assert backend.build_wheel(str(tmp_path)).endswith("-macosx_11_0_arm64.whl")
