"""`newtonia run` in a real window: the chooser of demos, and a scene file that is saved."""

import ast
import csv
import math
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from newtonia import Drag, Mass, Position
from newtonia.cli import main
from newtonia.core.base.discovery import DEMOS, announced
from newtonia.view.theme import THEMES
from newtonia.view.window.chooser import album, catalogue
from newtonia.view.window.chooser.photographer import MOVING, STILL

pytestmark = [pytest.mark.window, pytest.mark.usefixtures("unhurried", "empty_folder")]

SCENE = """
from newtonia import *
from scene_parts import SPEED

def build():
    world = World(Integrator(), Render("Title", region=(0, 10, 0, 5), speed=1))
    world.spawn(Name("ball"), Position(2, 3), Velocity(SPEED, 0), Mass(1), Radius(0.3), Trail())
    return world
"""


@pytest.fixture
def run(desk, monkeypatch, tmp_path):
    """Runs the command, and the user's next doings, a generator, between any two frames."""
    monkeypatch.setattr(album, "user_cache_dir", lambda *_: tmp_path / "cache")
    monkeypatch.setattr("newtonia.view.window.reloading.LOOK_SECONDS", 0)
    monkeypatch.setattr("newtonia.view.window.window.Window", lambda title: desk.window)
    monkeypatch.setattr(desk.window, "close", lambda: None)
    monkeypatch.setattr(sys, "path", list(sys.path))

    from newtonia.view.window import frame_loop

    def start(user, *arguments):
        def run_frames(frame, interval):
            def and_then_the_user(_):
                if (goes_on := frame(0)) and interval:
                    desk.window.wanted &= next(user, "done") != "done"
                return goes_on

            frame_loop.run_frames(and_then_the_user, 0)

        monkeypatch.setattr("newtonia.view.window.window.run_frames", run_frames)
        desk.window.wanted = True
        with pytest.raises(SystemExit) as ending:
            main(["run", *arguments])
        assert ending.value.code == 0
        assert user.gi_frame is None

    yield start
    for name in ("scene", "scene_parts"):
        sys.modules.pop(name, None)


def test_with_the_mouse_alone_two_throws_are_compared_and_saved(desk, run, monkeypatch):
    def user():
        desk.press("Motion and forces", "thrown-ball")
        yield
        world = desk.view.world
        desk.wait(5, frame=0.1)
        desk.click(*desk.where(world["dropped"]))
        desk.press("position y")
        desk.rewind(0)
        desk.press("edit", "Mass.value", "key ×2", "key OK")
        desk.press("world", "Drag.quadratic", "key .", "key 0", "key 4", "key OK")
        assert (world["dropped"][Mass].value, world.system(Drag).quadratic) == (2, 0.04)
        desk.press("close panel", "play")
        desk.wait(4, frame=0.1)
        desk.press("play", "save", "save plots as CSV")
        assert "dropped last run" in desk.words()
        desk.press("demos", "discard")
        yield
        assert "Choose a demo" in desk.words()

    monkeypatch.setattr(album.Album, "start", lambda _: None)
    run(user())
    text = Path("a-dropped-and-a-thrown-ball.csv").read_text("utf-8-sig")
    rows = list(csv.DictReader(text.splitlines()))

    def column(name):
        return np.array([(row["time (s)"], row[name]) for row in rows if row[name]], float).T

    time, height = column("dropped: Position y (m), last run")
    assert len(time) > 100 and time[0] == 0
    assert height == pytest.approx(np.maximum(20 - 9.81 * time**2 / 2, 0), abs=1e-7)
    time, height = column("dropped: Position y (m)")
    terminal = math.sqrt(2 * 9.81 / 0.04)
    assert time[-1] == pytest.approx(2)
    fallen = terminal**2 / 9.81 * np.log(np.cosh(9.81 * time / terminal))
    assert height == pytest.approx(20 - fallen, abs=1e-7)


def test_any_packages_demos_get_a_topic_and_a_picture_and_none_can_hold_the_window(
    desk, run, monkeypatch, tmp_path
):
    sources = {
        "a_crashes": "import os\ndef build():\n    os._exit(3)",
        "b_fails": "def build():\n    return 1 / 0",
        "c_unreadable": "def build(:",
        "d_good": '"""A red ball."""\nfrom newtonia import *\nTOPIC = "Art"\ndef build():\n'
        "    world = World(Integrator())\n"
        "    world.spawn(Position(0, 0), Velocity(0, 0), Radius(1), Color((255, 0, 0)))\n"
        "    return world",
        "e_endless": "TOPIC = 'Zen'\ndef build():\n    while True: pass",
    }
    for folder in ("site/guest", "site/guest-1.dist-info"):
        Path(folder).mkdir(parents=True)
    for name, source in {"__init__": "", **sources}.items():
        Path(f"site/guest/{name}.py").write_text(source)
    Path("site/guest-1.dist-info/METADATA").write_text("Name: guest\nVersion: 1\n")
    Path("site/guest-1.dist-info/entry_points.txt").write_text("[newtonia.demos]\nguest = guest")
    monkeypatch.syspath_prepend(tmp_path / "site")
    guests = [entry for entry in announced(DEMOS) if entry.package == "guest"]
    monkeypatch.setattr(catalogue, "announced", lambda _: guests)

    def user():
        chooser = desk.session
        for _ in range(600):
            if chooser.album.taken:
                break
            time.sleep(0.1)
            yield
        process = chooser.album.process
        assert process.poll() is None  # it is stuck in the endless one
        assert "This is broken: SyntaxError" in desk.words()
        desk.press("b-fails")
        yield
        assert "ZeroDivisionError" in desk.words() and process.poll() is not None
        desk.click(700, 50)
        desk.press("Art")
        for theme in THEMES:
            left, top, right, bottom = map(int, desk.zone("d-good"))
            card = desk.pixels()[top:bottom, left:right]
            assert ((card[..., 0] > 110) & (card[..., 1] < 40)).mean() > 0.03
            assert chooser.theme == theme
            desk.key("ctrl+d")
        desk.key("Down", "Return")
        yield
        assert len(desk.view.world.query(Position)) == 1
        desk.key("Escape")
        yield
        assert desk.session is chooser

    run(user())
    for name in [name for name in sys.modules if name.startswith("guest")]:
        del sys.modules[name]
    cached = album.Album(catalogue.catalogue())
    assert ("d-good", STILL) not in [(demo.entry.name, stage) for demo, stage in cached.waiting]


def test_the_second_picture_has_the_trails_of_a_run(tmp_path):
    from PIL import Image

    from newtonia.view.window.chooser.photographer import photograph, picture_path

    def lit(stage):
        photograph("newtonia_demos.figure_eight", "eight", stage)
        with Image.open(picture_path(tmp_path, "eight", stage, "dark")) as picture:
            return (np.asarray(picture.convert("L")) > 50).sum()

    assert lit(MOVING) > 1.2 * lit(STILL)


@pytest.mark.parametrize(
    ("source", "topic"),
    [
        ("TOPIC = 'orbits'", "Orbits"),
        ("TOPIC: str = 'Waves'\nWorld(Springs())", "Waves"),
        ("World(Springs())", "Oscillations"),
        ("n.World(n.Collision(), n.Joints())", "Pendulums and machines"),
        ("TOPIC = 3\nWorld(Gravity(G=1))", "Orbits"),
        ("G = 9.81", "Motion and forces"),
    ],
)
def test_a_topic_is_declared_or_follows_from_the_systems(source, topic):
    assert catalogue.topic_of(ast.parse(source)) == topic


def test_with_no_window_a_bare_run_lists_the_demos(monkeypatch, capsys):
    monkeypatch.setenv("NEWTONIA_NO_WINDOW", "1")
    for arguments, code, text in (([], 0, "thrown-ball"), (["--json"], 1, "need a scene")):
        with pytest.raises(SystemExit) as ending:
            main(["run", *arguments])
        assert (ending.value.code, text in "".join(capsys.readouterr())) == (code, True)


def save(name, text):
    Path(name).write_text(text)
    yield from (None, None)


def test_a_saved_file_is_built_again_with_the_camera_kept_and_its_errors_shown(desk, run):
    def user():
        assert "The file has an error ModuleNotFoundError" in desk.words()
        Path("scene_parts.py").write_text("SPEED = 1")
        yield from save("scene.py", SCENE + " ")
        desk.wait(1)
        first = desk.view.world
        assert first["ball"][Position].x == pytest.approx(3)
        desk.key("space")
        desk.click(*desk.where(first["ball"]))
        desk.press("position x", "theme")
        desk.click(700, 300, button=4)
        desk.drag((700, 400), (760, 430))
        camera = desk.camera.scale, *desk.camera.project(np.zeros(3))
        yield from save("scene_parts.py", "SPEED = 2")
        desk.key("space")
        desk.wait(1)
        assert desk.view.world["ball"][Position].x == pytest.approx(4)
        assert (desk.camera.scale, *desk.camera.project(np.zeros(3))) == pytest.approx(camera)
        assert "Position x (m) × ball last run" in desk.words()
        assert desk.view.options.theme == "light"
        second = desk.view.world
        yield from save("scene.py", SCENE.replace("Mass(1)", "Mass(-1)"))
        assert "greater than zero" in desk.words() and "scene.py, line 7" in desk.words()
        yield from save("scene.py", SCENE.replace("build():", "build(:"))
        assert "SyntaxError" in desk.words() and "line 5:  def build(:" in desk.words()
        assert desk.view.world is second
        yield from save("scene.py", SCENE.replace("Title", "Mended"))
        assert "Mended" in desk.words() and "error" not in desk.words()
        assert desk.player.playing

    Path("scene.py").write_text(SCENE)
    run(user(), "scene.py")


def test_a_file_that_never_finishes_gives_way_to_the_next_one_saved(desk, run):
    endless = f"""
from pathlib import Path
Path("scene.py").write_text({SCENE.replace("Title", "Mended")!r})
while True: pass
"""

    def user():
        threads = threading.active_count()
        yield from save("scene.py", endless)
        assert "Mended" in desk.words()
        assert threading.active_count() == threads

    Path("scene_parts.py").write_text("SPEED = 1")
    Path("scene.py").write_text(SCENE)
    run(user(), "scene.py")
