"""Pages from the command line: `run --output a.html`, and `gallery`."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import loky
import pytest

from newtonia.core.base.discovery import DEMOS, announced

SCENE = """
from newtonia import *

def build():
    world = World(Integrator(), Render("<b>Drift</b> {x}", speed=%s))
    world.spawn(Position(0, 0), Velocity(1, 0))
    return world
"""


def frames_in(path):
    text = re.search(r'<script id="data".*?>(.*?)</script>', Path(path).read_text("utf-8"))[1]
    return sum(count for count, _ in json.loads(text)["films"][0]["chunks"])


@pytest.mark.parametrize(("speed", "frames"), [(5, 61), (1000, 31)])
def test_a_page_plays_at_the_windows_speed_but_for_a_second_at_least(
    newtonia, write, speed, frames
):
    done = newtonia("run", write("a.py", SCENE % speed), "--for", "10", "--output", "a.HTML")
    assert (done.code, frames_in("a.HTML")) == (0, frames)
    assert ("0.01 times the window's speed" in done.err) == (speed == 1000)


def test_the_gallery_finds_installed_demos_and_reports_one_that_fails(
    newtonia, write, install, monkeypatch
):
    write("site/school/__init__.py", "")
    write("site/school/index.py", '"""Drifts <i>along</i>."""' + SCENE % 1)
    write("site/school/faulty.py", "def build():\n    return 1 / 0")
    install("school", "[newtonia.demos]\nschool = school")
    demos = [e for e in announced(DEMOS) if e.name == "spring" or e.package == "school"]
    monkeypatch.setattr(
        "newtonia.view.window.chooser.catalogue.announced", lambda group: demos
    )  # CI runs them all
    with ThreadPoolExecutor(1) as pool:  # which sees the package that was just installed
        monkeypatch.setattr(loky, "get_reusable_executor", lambda **_: pool)
        done = newtonia("gallery", "new/pages", "--seconds", "0.01")
    assert done.code == 1
    assert done.err.splitlines()[-2:] == [
        "Error: These scenes have no page.",
        "faulty: ZeroDivisionError: division by zero",
    ]
    index = Path("new/pages/index.html").read_text("utf-8")
    links = re.findall(r'<a href="([^#]*?)"', index)
    assert links == ["index-2.html", "spring.html"]
    assert {frames_in(f"new/pages/{link}") for link in links} == {2}
    assert "<h3>&lt;b&gt;Drift&lt;/b&gt; {x}</h3><p>Drifts &lt;i&gt;along&lt;/i&gt;.</p>" in index


def test_a_demo_is_not_taken_for_the_folder(newtonia):
    assert "The folder comes first" in newtonia("gallery", "spring").err
    assert not Path("spring").exists()
