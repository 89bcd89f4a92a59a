"""Scenes for the viewer's tests, and a real window on a screen of its own."""

import os
import shutil
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

from newtonia import (
    Box,
    Color,
    Gravity,
    Integrator,
    Mass,
    Name,
    Orientation,
    Position,
    Radius,
    Render,
    Sprite,
    System,
    Trail,
    Velocity,
    World,
)


@pytest.fixture
def two_balls():
    """Makes a world where a red ball at (2, 3) and a blue one at (7, 2) drift or rest."""

    def build(*systems, drift=0.0, **looks):
        world = World(Integrator(), Render(**{"region": (0, 10, 0, 5), **looks}), *systems)
        for name, place, color in (("red", (2, 3), "#ff0000"), ("blue", (7, 2), "#3060ff")):
            parts = Position(*place), Velocity(drift, 0), Mass(1), Radius(0.3), Color(color)
            world.spawn(Name(name), *parts)
        return world

    return build


@pytest.fixture
def planet():
    """Makes a world where a planet starts at (1, 0) around a star with GM = 1."""

    def build(speed=1.0, **looks):
        world = World(Gravity(G=1), Integrator(), Render(**looks))
        world.spawn(Name("star"), Position(0, 0), Velocity(0, 0), Mass(1))
        world.spawn(Name("planet"), Position(1, 0), Velocity(0, speed), Trail(), Color("#00ff00"))
        return world

    return build


@pytest.fixture
def flag(tmp_path):
    """A picture twice as wide as high: red and green on top, and blue and clear below."""
    quarters = [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (0, 0, 0, 0)]]
    pixels = np.array(quarters, np.uint8).repeat(50, axis=0).repeat(100, axis=1)
    Image.fromarray(pixels).save(tmp_path / "flag.png")
    return tmp_path / "flag.png"


@pytest.fixture(params=["2d", "3d"])
def fields(request, flag):
    """Makes a world with a sprite, colors, a changing heat map and arrows, in a turning frame."""

    class Wave(System):
        def draw(self, canvas):
            x, y = np.meshgrid(np.linspace(-3, 3, 12), np.linspace(-2, 2, 8))
            canvas.image(np.sin(x + y - self.world.time), (-3, 3, -2, 2), 0.7, label="Wave")
            canvas.arrows(np.dstack([x, y]), np.dstack([-y, x]) / 10)

    def build():
        looks = {"frame": ("a", "b"), "color_by": "speed", "region": (-4, 4, -3, 3), "speed": 0.25}
        world = World(Integrator(), Wave(), Render(camera=request.param, **looks))
        world.spawn(Name("a"), Position(-1, 0), Velocity(0, -0.5), Radius(0.2))
        world.spawn(Name("b"), Position(1, 0), Velocity(0, 0.5), Radius(0.2))
        world.spawn(Position(0, 1), Velocity(0.8, 0), Radius(0.1), Trail())
        world.spawn(Position(-2, -1.5), Orientation(0.3), Sprite(flag, 1.5))
        world.spawn(Position(-2.4, -1.5), Box(0.3, 1.2, 0.8))
        return world

    return build


@pytest.fixture
def unhurried(monkeypatch):
    """No frame runs out of time, however slow the machine is."""
    for module in ("playback", "window.player", "window.timeline", "window.backfill"):
        monkeypatch.setattr(f"newtonia.view.{module}.perf_counter", lambda: 0.0)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def screen():
    """Xvfb, even where there is a display, so that the tests do not take over the real mouse."""
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        report(f"The window tests need {' and '.join(missing)}.")
    reader, writer = os.pipe()
    # With -terminate it ends when this process does. Ending it sooner would make Xlib exit.
    options = ["-displayfd", str(writer), "-screen", "0", "2000x1200x24", "-nolisten", "tcp"]
    server = subprocess.Popen(
        ["Xvfb", *options, "-terminate"],
        pass_fds=[writer],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    os.close(writer)
    with os.fdopen(reader) as answer, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", f":{int(answer.readline())}")
        patch.delenv("NEWTONIA_NO_WINDOW", raising=False)
        import arcade

        KEPT.append((server, arcade.get_screens()[0].display))
        yield
        import pyglet

        pyglet.display._displays.clear()


KEPT = []


@pytest.fixture(scope="module")
def window(screen):
    from newtonia.view.window.window import Window

    opened = Window("Test")
    yield opened
    opened.close()


class Desk:
    """Sits at the window, with a real mouse and keyboard."""

    def __init__(self, window):
        self.window = window

    def open(self, world, playing=False):
        from newtonia.view.window.session import Session

        self.window.session = Session(world)
        self.window.wanted, self.player.playing = True, playing
        self.wait(0)
        self.move(640, 5)
        return world

    session = property(lambda self: self.window.session)
    player = property(lambda self: self.session.player)
    view = property(lambda self: self.session.view)
    camera = property(lambda self: self.view.camera)

    def resize(self, width, height):
        self.window.set_size(width, height)
        self.window.set_location(0, 0)
        self.do("mousemove", 0, 0)

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], check=True, timeout=20)
        self.window.switch_to()
        from pyglet.libs.x11 import xlib

        xlib.XSync(self.window._x_display, False)
        self.window.dispatch_events()
        self.window.show_frame(0)

    def wait(self, seconds, frame=1 / 20):
        """Let this much time pass for the window, at once."""
        for _ in range(round(seconds / frame)):
            self.session.frame(self.window.get_size(), frame)
        self.window.show_frame(0)

    def move(self, x, y):
        left, top = self.window.get_location()
        pixel = self.session.pointer.pixel
        self.do("mousemove", left + round(x / pixel), top + round(y / pixel))

    def click(self, x, y, button=1):
        self.move(x, y)
        self.do("mousedown", button, "mouseup", button)

    def double_click(self, x, y):
        self.move(x, y)
        self.do("click", "--repeat", 2, "--delay", 1, 1)

    def press(self, *names):
        """Click each of these buttons, cells or items of a menu."""
        for name in names:
            self.click(*self.zone(name).middle)

    def type(self, text):
        self.do("type", "--delay", 1, "--", text)
        self.key("Return")

    def rewind(self, time):
        """Click the time bar a little after this time."""
        bar, timeline = self.zone("time"), self.player.timeline
        share = (time - timeline.start) / (timeline.end - timeline.start)
        self.click(bar.left + share * bar.width + 1, bar.middle[1])
        while self.player.sought is not None:
            self.wait(0)

    def words(self):
        from newtonia.view.paint.shapes import Text

        shapes = self.session.frame(self.window.get_size(), 0).shapes
        return " ".join(shape.text for shape in shapes if isinstance(shape, Text))

    def drag(self, start, end, button=1, pause=0.0):
        self.move(*start)
        self.do("mousedown", button)
        for point in np.linspace(start, end, 4)[1:]:
            self.move(*point)
        time.sleep(pause)
        self.do("mouseup", button)

    def key(self, *names):
        self.do("key", *names)

    def where(self, body):
        return self.camera.project(np.array(body[Position].vector))[:2]

    def zone(self, name):
        zones = getattr(self.session, "zones", None) or self.session.pointer.zones
        return {zone.name: zone.rect for zone in zones}[name]

    def pixels(self):
        import arcade

        sheet = self.session.frame(self.window.get_size(), 0)
        self.window.draw_sheet(sheet, getattr(self.session, "pictures", ()))
        return np.asarray(arcade.get_image().convert("RGB")).astype(int)


@pytest.fixture
def desk(window):
    yield (seated := Desk(window))
    if window.get_size() != (1280, 720):
        seated.resize(1280, 720)
