"""`newtonia publish`: what goes onto a site, and refusals that leave an older one whole."""

import gzip
import json
import shutil
import sys
import threading
from pathlib import Path
from urllib.request import urlopen

import pytest
from PIL import Image

from newtonia.web.publishing import downloads, site
from newtonia.web.publishing.serving import address_of, server_for

pytestmark = pytest.mark.browser

SCENE = """
from newtonia import *
{}

def build():
    world = World(Gravity(field=(0, -9.81)), Integrator(), Render("<b>Mine</b>"))
    ball = world.spawn(Position(0, 0), Velocity(1, 0), Mass(1))
    {}
    return world
"""


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first_site(tmp_path_factory):
    site.publish(["spring"], folder := tmp_path_factory.mktemp("site"))
    return folder


@pytest.fixture
def refusal(newtonia, first_site):
    """Gives what the command says. The site that it was to add to must be as it was."""
    shutil.copytree(first_site, "public")

    def run(*scenes):
        before = contents("public")
        done = newtonia("publish", *scenes, "--output", "public")
        assert done.code == 1
        assert contents("public") == before
        return done.err

    return run


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(site, "runtime", lambda: pytest.fail("The long work has begun."))


def test_a_scene_takes_its_modules_plugins_pictures_and_tables_and_no_more(
    newtonia, write, install, first_site
):
    shutil.copytree(first_site, "public")
    install("their-wind", "[newtonia.plugins]\nwind = their_wind")
    write("site/their_wind/__init__.py", "from .strength import GUST")
    write("site/their_wind/strength.py", "GUST = 3")
    write("class/parts/masses.py", "import numpy\nMASS = 2")
    write("class/start.csv", "1,2")
    write("class/marks.csv", "Ann,3")
    write("class/answers.py", "")
    Image.new("RGB", (4, 2), "red").save("class/cart.png")
    imports = """
from pathlib import Path
import numpy as np
import their_wind
from parts import masses
try:
    import scipy
except ImportError:
    pass
if __name__ == "__main__":
    import answers, matplotlib
    read_data("class/marks.csv")
"""
    lines = (
        'ball[Sprite] = Sprite(Path(__file__).with_name("cart.png"), masses.MASS)',
        'ball[Position].vector = (*np.loadtxt("class/start.csv", delimiter=","), 0)',
    )
    write("class/my cart.py", SCENE.format(imports, "; ".join(lines)))
    done = newtonia("publish", "class/my cart.py", "-o", "public")
    assert done.code == 0, done.err
    assert (
        "With my-cart.html go cart.png, masses.py, start.csv, __init__.py, strength.py." in done.out
    )
    listed = json.loads(Path("public", site.CONTENTS).read_bytes())
    own = gzip.decompress(Path("public", listed["my-cart.html"]["bundles"][1]).read_bytes())
    assert b"/scene/class/start.csv" in own
    assert b"marks.csv" not in own
    index = Path("public/index.html").read_text("utf-8")
    assert 'href="spring.html"' in index
    assert "&lt;b&gt;Mine" in index
    assert "<b>" not in Path("public/my-cart.html").read_text("utf-8")

    Path("public/my-cart.html").unlink()
    site.publish(["spring"], Path("public"))
    assert "my-cart" not in Path("public/index.html").read_text("utf-8")
    assert len(list(Path("public").glob("*/*.bin"))) == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("import scipy.optimize", "mine.py, line 3, imports scipy, which a browser lacks."),
        ("import helper", "helper.py, line 2, imports matplotlib, which a browser lacks."),
        ("from tkinter import *", "imports tkinter"),
    ],
)
def test_an_import_that_a_browser_lacks_is_refused(refusal, write, at_once, line, words):
    write("helper.py", "def plot():\n    from matplotlib import pyplot")
    said = refusal(write("mine.py", SCENE.format(line, "")))
    assert words in said
    assert 'under `if __name__ == "__main__":`' in said


def test_a_scene_that_fails_only_in_a_browser_is_refused(refusal, write):
    said = refusal(write("mine.py", SCENE.format("", 'save_image(world, "mine.png")')))
    assert "mine.py would fail in a browser, at line 8: There is no module PIL here." in said


def test_a_missing_linker_is_named(refusal, at_once, monkeypatch):
    monkeypatch.setitem(sys.modules, "ziglang", None)
    assert 'pip install ".[web]"' in refusal("spring")


def test_a_missing_node_is_named(refusal, at_once, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Install Node.js 20 or later" in refusal("spring")


def test_a_wrong_name_gets_a_suggestion(refusal, at_once):
    assert "Did you mean 'lesson-1'?" in refusal("leson-1")


def test_a_page_of_someone_elses_is_not_replaced(refusal, write, at_once):
    write("public/ramp.html", "My worksheet")
    assert "ramp.html is not from `newtonia publish`" in refusal("ramp")


@pytest.fixture
def empty_registries(tmp_path, monkeypatch):
    """The user's settings name a server of this test's, which has nothing."""
    with server_for(tmp_path / "nothing", port=0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("npm_config_registry", address_of(server))
        monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
        for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
            monkeypatch.setenv(name, address_of(server))
        yield
        server.shutdown()


@pytest.mark.parametrize(
    ("pin", "tool"), [(downloads.PYODIDE, "npm"), (downloads.WHEELS[2], "pip")]
)
def test_a_damaged_download_is_fetched_again_and_no_registry_is_a_refusal(
    refusal, empty_registries, monkeypatch, tmp_path, pin, tool
):
    (cache := tmp_path / "cache").mkdir()
    for one in (downloads.PYODIDE, *downloads.WHEELS):
        (cache / one.file).write_bytes(downloads.get(one) + b"!" * (one == pin))
    monkeypatch.setattr(downloads, "cache_folder", lambda: cache)
    said = refusal("spring")
    assert f"{tool} cannot get {pin.file}." in said
    assert str(cache) in said


def test_a_download_with_another_hash_is_not_kept(refusal, monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(downloads, "run", lambda _, to: (to / downloads.PYODIDE.file).touch())
    assert "is not the pyodide" in refusal("spring")
    assert not (tmp_path / "cache").exists()


def test_the_server_takes_another_port_if_its_own_is_in_use(first_site):
    with server_for(first_site, 0) as one, server_for(first_site, one.server_port) as other:
        threading.Thread(target=other.handle_request).start()
        assert b"spring.html" in urlopen(address_of(other)).read()
