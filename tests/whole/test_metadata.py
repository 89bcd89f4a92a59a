"""What the package declares about itself."""

import tomllib
from pathlib import Path

import numba
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PROJECT = SETTINGS["project"]
ADMITTED = {r.name: r.specifier for r in map(Requirement, PROJECT["dependencies"])}


def test_pip_accepts_just_the_pythons_that_are_listed():
    accepted = SpecifierSet(PROJECT["requires-python"]).filter(f"3.{n}" for n in range(30))
    listed = [line.split()[-1] for line in PROJECT["classifiers"] if ":: 3." in line]
    assert list(accepted) == listed


def test_only_the_series_of_numba_that_is_tested_is_admitted():
    admitted = ADMITTED["numba"].filter(f"0.{n}" for n in range(100))
    assert list(admitted) == [f"0.{numba.version_info.minor}"]


@pytest.mark.parametrize(
    "package", SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
)
def test_each_package_is_marked_as_typed(package):
    assert (ROOT / package / "py.typed").is_file()
