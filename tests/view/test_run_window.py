"""`newtonia run` in a real window: the chooser of demos, and a scene file that is saved."""

import ast
import csv
import errno
import math
import os
import re
import runpy
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from newtonia import Drag, Mass, Position, Rope, Velocity
from newtonia import save as save_snapshot
from newtonia.cli import main
from newtonia.core.base.discovery import DEMOS, announced
from newtonia.view.theme import THEMES
from newtonia.view.window.chooser import album, catalogue, lessons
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


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr(album.Album, "start", lambda _: None)


def test_with_the_mouse_alone_two_throws_are_compared_and_saved(desk, run, no_pictures):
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


def test_a_block_on_a_ramp_is_roped_to_a_weight_read_and_saved_as_a_script(desk, run, no_pictures):
    slope, watched = math.radians(30), {}
    expected = 9.81 * (3 - 2 * (math.sin(slope) + 0.25 * math.cos(slope))) / (2 + 3)

    def user():
        desk.press("New scene")
        yield
        desk.add("ramp", (1, 0), (5.3, 2.5))
        block = desk.add("box", (2.5, 1.1))
        desk.enter("Mass.value", "2")
        weight = desk.add("ball", (5.8, 2))
        desk.enter("Mass.value", "3")
        desk.add("rope over a pulley", *(body[Position].vector[:2] for body in (block, weight)))
        desk.press("world")
        desk.enter("Friction.kinetic", "0.25")
        desk.watch(0.8)
        desk.select(block)
        desk.press("read")
        assert desk.table()["|acceleration|"] == [f"{expected:.4g}"]
        assert desk.table()["direction"] == ["30"]
        desk.press("rope")
        assert desk.table()["tension"] == [f"{3 * (9.81 - expected):.4g}"]
        desk.press("save", "save Python script")
        watched.update(time=desk.view.world.time, places=desk.view.world.array(Position))
        desk.press("demos")
        yield
        desk.press("Open", "my-scene.py")
        yield
        assert desk.view.world.query(Rope) and desk.view.world.time == 0

    run(user())
    script = Path("my-scene.py").read_text()
    assert "Incline(degrees=30, length=5)" in script and "*resting_on(ramp" in script
    assert len(script.splitlines()) < 35
    world = runpy.run_path("my-scene.py")["build"]()
    world.run(watched["time"])
    assert world.time > 0.7
    assert world.array(Position) == pytest.approx(watched["places"], abs=1e-9)
    speeds = [velocity.speed for _, velocity in world.query(Velocity)]
    assert speeds == pytest.approx([expected * world.time] * 2, rel=1e-8)


def test_typing_in_the_chooser_searches_the_demos_and_the_lessons(desk, run, no_pictures):
    def user():
        desk.do("type", "--delay", 1, "pend")
        found = [demo.entry.name for demo in desk.session.shown()]
        assert "pend" in found[0] and "kapitza" in found and "thrown-ball" not in found
        assert (desk.session.theme, desk.session.text_size) == ("dark", 1)
        desk.key("x")
        assert "Nothing has those words" in desk.words()
        desk.key("Escape")
        desk.type("BALLISTIC pend")
        yield
        assert "The ballistic pendulum" in desk.view.options.title
        desk.key("Escape")
        yield
        desk.press("Lessons", "2. Free fall")
        yield
        desk.wait(1)
        world = desk.view.world
        assert world["stone"][Position].y == pytest.approx(20 - 9.81 * world.time**2 / 2)
        assert world.time > 0.9

    run(user())


def test_every_lesson_with_a_world_is_offered_at_its_start():
    offered = lessons.read_lessons()
    assert len(offered) == len(re.findall(r"^world = ", lessons.page(), re.MULTILINE)) > 30
    for target in offered:
        world = lessons.build_lesson(target)
        assert world.time == 0 and world.query(Position), target


def test_open_goes_through_folders_and_runs_only_the_file_that_is_chosen(
    desk, run, no_pictures, two_balls
):
    def user():
        desk.press("Open")
        assert "notes.txt" not in desk.words()
        desk.press("class 7", "balls.newtonia")
        yield
        assert desk.view.world["red"][Position].x == 2
        desk.key("Escape")
        yield
        assert not Path("ran").exists()
        desk.press("..", "other.py")
        yield
        assert "This scene has an error" in desk.words() and Path("ran").exists()

    Path("class 7").mkdir()
    Path("notes.txt").touch()
    Path("other.py").write_text("from pathlib import Path\nPath('ran').touch()\n1 / 0")
    save_snapshot(two_balls(), "class 7/balls.newtonia")
    run(user())


def test_a_locked_cache_is_given_up_at_once_as_on_windows(monkeypatch, tmp_path):
    """There a locked folder claims to be writable, and `tempfile` then tries name after name."""
    tries, real_open = [], os.open

    def locked(path, *arguments, **keywords):
        if not str(path).startswith(str(tmp_path / "cache")):
            return real_open(path, *arguments, **keywords)
        tries.append(path)
        assert len(tries) < 10
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(album, "user_cache_dir", lambda *_: tmp_path / "cache")
    monkeypatch.setattr(os, "open", locked)
    monkeypatch.setattr(tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    pictures = album.Album([])
    assert tries and not pictures.folder.is_relative_to(tmp_path / "cache")
    (pictures.folder / "a.png").touch()
    pictures.spare.cleanup()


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
