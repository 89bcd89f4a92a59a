"""The demos, example plugins and documented examples of release 1.0.0 run unchanged.

The archive beside this file holds them as that release had them, and is never rewritten.
"""

import runpy
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from newtonia import Orientation, Position, energy, save_image
from pages import BLOCK, ROOT, run_page

ARCHIVE = Path(__file__).with_name("release-1.0.0.zip")
with zipfile.ZipFile(ARCHIVE) as archive:
    OLD = {
        name: archive.read(name).decode("utf-8")
        for name in archive.namelist()
        if name.endswith((".py", ".md")) and "__init__" not in name
    }


def today(name):
    return (ROOT / name).read_text("utf-8") if (ROOT / name).exists() else ""


DEMOS = [name for name in OLD if name.startswith("demos/")]
# What has not changed since is run by the tests of today's pages and plugins.
PAGES = [
    name
    for name, text in OLD.items()
    if name.endswith(".md") and BLOCK.findall(text) != BLOCK.findall(today(name))
]
PLUGINS = {
    f"newtonia_plugins.{Path(name).stem}": name
    for name, text in OLD.items()
    if name.startswith("plugins/") and text != today(name)
}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("release"))
    return folder


def poses(world):
    return np.concatenate([world.array(Position).ravel(), world.array(Orientation).ravel()])


def run_demo(path, picture):
    world = runpy.run_path(str(path))["build"]()
    start = poses(world)
    world.run(world.dt * (3 if len(world.query()) > 500 else 30))
    save_image(world, picture, 2 * world.dt, size=(320, 180))  # which calls its plots and `draw`
    assert np.isfinite([*poses(world), energy(world).error]).all()
    assert not np.array_equal(poses(world), start)


def test_the_archive_is_whole():
    assert (len(DEMOS), len(OLD)) == (32, 32 + 7 + 24)


@pytest.mark.parametrize("name", DEMOS)
def test_an_old_demo_runs_with_todays_plugins(name, old, tmp_path):
    run_demo(old / name, tmp_path / "demo.png")


def test_an_old_plugin_runs_in_its_demos(old, tmp_path, monkeypatch):
    for module, name in PLUGINS.items():
        monkeypatch.setitem(sys.modules, module, SimpleNamespace(**runpy.run_path(str(old / name))))
        demos = [demo for demo in DEMOS if module in OLD[demo]]
        assert demos
        for demo in demos:
            run_demo(old / demo, tmp_path / "demo.png")


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.filterwarnings("ignore:A snapshot holds no functions")  # as a demo's sliders are
def test_an_old_page_runs(name, old, tmp_path, monkeypatch):
    run_page(old / name, tmp_path, monkeypatch)
