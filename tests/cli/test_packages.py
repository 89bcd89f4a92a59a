"""Entry points, the lists, and the package that `newtonia new` writes."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from newtonia.core.base.discovery import import_installed

DEMO = '''
    """{}"""
    from newtonia import World

    def build():
        """From the function."""
        return World()
'''


@pytest.mark.parametrize("command", ["--help", "demos"])
def test_help_and_the_demos_import_neither_numba_nor_arcade(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "newtonia", command]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "arcade", "numpy"}
    assert ("thrown-ball" if command == "demos" else "plugins") in result.stdout


def test_an_entry_point_may_name_a_module_a_package_or_a_function(newtonia, write, install):
    write("site/lab_single.py", DEMO.format("A [bold]module[/bold] :smile:"))
    write("site/lab_many/__init__.py", "")
    write("site/lab_many/first_one.py", DEMO.format("In a package."))
    write("site/lab_many/thrown_ball.py", DEMO.format("Our name."))
    write("site/lab_many/helpers.py", "")
    points = "single = lab_single\nmany = lab_many\nfunction = lab_single:build"
    install("lab", f"[newtonia.demos]\n{points}")
    rows = [line.split(maxsplit=1) for line in newtonia("demos").out.splitlines() if line]
    ours = {
        "single": "A [bold]module[/bold] :smile:",
        "first-one": "In a package.",
        "lab/thrown-ball": "Our name.",
        "function": "From the function.",
    }
    assert ours.items() <= dict(rows).items()
    assert not {"helpers", "many"} & dict(rows).keys()
    for name in ours:
        assert "Entities: 0" in newtonia("run", name, "--headless", "--for", "1").out


def test_a_broken_plugin_is_reported_and_stops_nothing_else(newtonia, write, install):
    write("site/lab_raises.py", "raise RuntimeError('no [/tea]')")
    write("site/lab_exits.py", "raise SystemExit(3)")
    write("site/lab_typo.py", "def build(:")
    write("site/lab_good.py", "from newtonia import System\nclass Kettle(System): 'Boils.'")
    points = (
        "a = lab_raises\nb = lab_exits\nc = lab_absent.part\nd = lab_good:Kettle\ne = lab_good:X"
    )
    install("lab", f"[newtonia.plugins]\n{points}\n[newtonia.demos]\nf = lab_typo\ng = lab_raises")
    listed = newtonia("plugins")
    assert listed.code == 0
    assert listed.out.count("This is broken") == 4
    for text in ("no [/tea]", "Boils.", "from lab_good import Kettle", "import Buoyancy"):
        assert text in listed.out
    assert "This is broken: SyntaxError" in newtonia("demos").out
    assert [entry.name for entry in import_installed()] == list("abcefg")
    assert newtonia("run", "thrown-ball", "--headless", "--for", "0").code == 0
    assert "no [/tea]" in newtonia("run", "g").err


def test_a_new_package_is_listed_and_runs_and_passes_its_test(newtonia, install):
    assert newtonia("new", "My-Lab").code == 0
    project = tomllib.loads(Path("My-Lab/pyproject.toml").read_text())["project"]
    groups = project["entry-points"].items()
    install("My_Lab", "".join(f"[{g}]\nMy-Lab = {names['My-Lab']}\n" for g, names in groups))
    Path("My-Lab/my_lab").rename("site/my_lab")
    assert "My-Lab" in newtonia("demos").out
    listed = newtonia("plugins").out
    assert "from my_lab import Trapped, Trap" in listed
    assert "\ndemo " not in listed
    assert "Entities: 2" in newtonia("run", "My-Lab", "--headless", "--for", "1").out
    assert newtonia("check", "site/my_lab/__init__.py").code == 0
    tests = {}
    exec(Path("My-Lab/tests/test_my_lab.py").read_text(), tests)
    assert [test() for name, test in tests.items() if name.startswith("test_")] == [None, None]


@pytest.mark.parametrize(
    "name",
    ["taken", "3d", "my lab", "class", "numpy", "Random", "newtonia", "thrown_ball", "a-", "."],
)
def test_new_refuses_a_name_that_cannot_work_and_overwrites_nothing(newtonia, write, name):
    write("taken/README.md", "mine")
    result = newtonia("new", name)
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert [path.as_posix() for path in Path().rglob("*")] == ["taken", "taken/README.md"]
    assert Path("taken/README.md").read_text() == "mine"
