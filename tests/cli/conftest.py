"""Running the command in this process, in an empty folder, with no window."""

import sys
import textwrap
from types import SimpleNamespace

import pytest

from newtonia.cli import main


@pytest.fixture
def newtonia(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEWTONIA_NO_WINDOW", "1")
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main(list(arguments))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ending.value.code, out=out, err=err)

    before = set(sys.modules)
    yield run
    for name in set(sys.modules) - before:
        file = getattr(sys.modules[name], "__file__", None)
        if file and (tmp_path / file).is_relative_to(tmp_path):
            del sys.modules[name]


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), "utf-8")
        return name

    return write_file


@pytest.fixture
def install(write, tmp_path, monkeypatch):
    """Announce entry points as an installed package does. Its modules go in site/."""

    def announce(package, points):
        folder = f"site/{package.replace('-', '_')}-1.dist-info"
        write(f"{folder}/METADATA", f"Name: {package}\nVersion: 1\n")
        write(f"{folder}/entry_points.txt", points)
        monkeypatch.syspath_prepend(tmp_path / "site")

    return announce
