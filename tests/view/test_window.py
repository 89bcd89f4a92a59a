"""The real window, driven by real clicks, drags and keys."""

import contextlib
import re
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Color,
    Drag,
    Force,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Position,
    Radius,
    Render,
    RigidRotation,
    System,
    Velocity,
    World,
    energy,
)
from newtonia.core.base.discovery import DEMOS, announced
from newtonia.core.jit import kernel
from newtonia.core.jit.native.waiting import watched, while_compiling
from newtonia.core.world.access import simulation_of
from newtonia.view.paint.raster import paint
from newtonia.view.paint.shapes import Text
from newtonia.view.window.waiting import still

pytestmark = pytest.mark.window


def red_middle(pixels):
    y, x = np.nonzero((pixels[..., 0] > 110) & (pixels[..., 1:].max(axis=2) < 40))
    return np.array([x.min() + x.max() + 1, y.min() + y.max() + 1]) / 2


def test_the_window_paints_what_a_picture_shows(desk, two_balls):
    world = two_balls(Gravity(field=(0, -1)), title="θ and ω", energy=True, forces=True)
    world.spawn(Position(4, 1), Box(1, 0.5), Color("green"))
    crowd = world.rng.uniform((5, 3), (9, 4.5), (300, 2))
    world.spawn_many({Position: crowd, Radius: 0.08})
    desk.open(world)
    picture = np.asarray(paint(desk.session.frame((1280, 720), 0), (1280, 720), 3)).astype(int)
    pixels = desk.pixels()
    assert red_middle(pixels) == pytest.approx(desk.where(world["red"]), abs=1.5)
    assert (np.abs(pixels - picture).max(axis=2) > 80).mean() < 0.004


def test_the_window_paints_sprites_and_heat_maps_as_a_picture_does(desk, fields):
    desk.open(fields(), playing=True)
    desk.wait(3)
    picture = np.asarray(paint(desk.session.frame((1280, 720), 0), (1280, 720), 3)).astype(int)
    assert (np.abs(desk.pixels() - picture).max(axis=2) > 60).mean() < 0.006


def test_a_script_gets_clicks_on_the_scene_in_the_worlds_coordinates(desk, two_balls):
    world, clicks = two_balls(), []
    world.system(Render).click(clicks.append)
    world.system(Render).readout("clicks", lambda: len(clicks))
    desk.open(world)
    desk.click(*desk.where(world["red"]))
    desk.click(*desk.view.covered[0].middle)
    desk.drag((600, 150), (690, 210))
    assert np.array(clicks) == pytest.approx(np.array([(2, 3, 0)]), abs=0.02)
    assert desk.view.selected is None


def test_a_rule_reads_the_pointer_and_a_rewind_shows_what_it_did(desk, two_balls, unhurried):
    class Chase(System):
        def process(self, dt):
            if (point := self.world.system(Render).pointer) is not None:
                self.world["red"][Position].vector = point

    world = desk.open(two_balls(Chase()), playing=True)
    for point in ((5, 1, 0), (8, 4, 0)):
        desk.move(*desk.camera.project(np.array(point, float))[:2])
        desk.wait(1)
        assert world["red"][Position].vector == pytest.approx(point, abs=0.02)
    desk.player.playing = False
    desk.rewind(0.7)
    assert world.system(Render).pointer is None
    assert world["red"][Position].vector == pytest.approx((5, 1, 0), abs=0.02)
    desk.move(600, 300)
    desk.move(1500, 300)
    assert world.system(Render).pointer is None


def test_the_mouse_moves_nothing_in_a_scene_that_is_not_editable(desk, two_balls):
    world = desk.open(two_balls(drift=1.0, editable=False, velocities=True))
    before = world.arrays(Position, Velocity)
    desk.drag(desk.view.arrows.tips[0], (500, 400))
    desk.drag(desk.where(world["red"]), (500, 400))
    assert np.array_equal(world.arrays(Position, Velocity), before)


def test_the_wheel_zooms_about_the_pointer(desk, two_balls):
    world = desk.open(two_balls())
    scale, pinned = desk.camera.scale, desk.camera.point_at(300, 250)
    for _ in range(3):
        desk.click(300, 250, button=4)
    assert desk.camera.scale == pytest.approx(scale * 1.2**3)
    assert desk.camera.project(pinned)[:2] == pytest.approx((300, 250), abs=1)
    desk.wait(1)
    assert red_middle(desk.pixels()) == pytest.approx(desk.where(world["red"]), abs=1.5)
    desk.key("c")
    desk.wait(2)
    assert desk.camera.scale == scale


def test_a_drag_pans_and_leaves_the_world_alone(desk, two_balls):
    world = desk.open(two_balls())
    before, places = red_middle(desk.pixels()), world.array(Position)
    desk.drag((600, 150), (690, 210))
    desk.wait(1)
    assert red_middle(desk.pixels()) - before == pytest.approx((90, 60), abs=1)
    assert (world.array(Position) == places).all()


def test_a_click_within_20_pixels_selects_and_a_double_click_follows(desk, planet):
    world = desk.open(planet())
    x, y = desk.where(world["planet"])
    desk.click(x, y + 23)
    assert desk.view.selected is None
    desk.click(x, y + 18)
    assert (desk.view.selected, desk.view.camera_control.followed) == (world["planet"], None)
    assert "eccentricity" in desk.words()
    desk.double_click(x, y)
    assert desk.view.camera_control.followed is world["planet"]
    desk.key("space")
    desk.wait(2)
    desk.key("Right")
    assert desk.camera.center == pytest.approx(world["planet"][Position].vector, abs=1e-12)
    desk.click(1000, 500)
    assert (desk.view.selected, desk.view.camera_control.followed) == (None, world["planet"])
    desk.double_click(1000, 600)
    left_at = desk.camera.center.copy()
    desk.key("space")
    desk.wait(1)
    assert desk.view.camera_control.followed is None
    assert (desk.camera.center == left_at).all()


def test_pause_step_and_exact_reset(desk, planet):
    world = desk.open(planet(0.8), playing=True)
    body, start = world["planet"], world.array(Position)
    desk.wait(1)
    assert world.time == pytest.approx(1, abs=2 * world.dt)
    desk.key("space")
    paused_at, places = world.time, world.array(Position)
    desk.wait(1)
    assert world.time == paused_at
    desk.click(*desk.zone("step").middle)
    assert world.time == pytest.approx(paused_at + world.dt)
    desk.key("r")
    assert world.time == 0
    assert (world.array(Position) == start).all()
    world.run(paused_at)
    assert (body[Position].vector == places[1]).all()


def test_the_speed_and_zoom_sliders_never_touch_dt(desk, planet):
    world = desk.open(planet(), playing=True)
    dt, scale, speed, zoom = world.dt, desk.camera.scale, desk.zone("speed"), desk.zone("zoom")
    desk.drag(speed.middle, (speed.left + 0.6 * speed.width, speed.top))
    desk.click(zoom.left + 0.5 * zoom.width, zoom.top)
    desk.wait(0.5, frame=0.01)
    assert desk.player.speed == pytest.approx(10, rel=0.1)
    assert world.time == pytest.approx(5, rel=0.15)
    assert desk.camera.scale == pytest.approx(10 * scale, rel=0.1)
    assert world.dt == dt


@pytest.mark.parametrize("key", ["t", "v", "f", "o", "e", "n", "g", "h", "d", "3", "question"])
def test_each_overlay_key_changes_the_picture_and_changes_it_back(desk, planet, key):
    world = desk.open(planet(0.8), playing=True)
    desk.wait(0.5)
    desk.key("space")
    before, places = desk.pixels()[:645], world.array(Position)
    desk.key(key)
    assert (np.abs(desk.pixels()[:645] - before).max(axis=2) > 30).sum() > 100
    desk.key(key)
    assert (desk.pixels()[:645] == before).all()
    assert (world.array(Position) == places).all()


def test_a_scripts_slider_and_keys(desk, two_balls):
    world = two_balls(Drag())
    red, render, log = world["red"], world.system(Render), []
    render.slider(Drag, "wind.x", -10, 10)
    render.key("r", lambda: log.append("down"), release=lambda: log.append("up"))
    render.key("up", lambda dt: red.apply_impulse((0, 2 * dt)), "thrust", held=True)
    desk.open(world, playing=True)
    track = desk.view.dashboard.zones[0].rect
    desk.drag(track.middle, (track.right + 30, track.top))
    assert world.system(Drag).wind == (10, 0, 0)
    desk.do("keydown", "Up")
    desk.wait(0.5)
    desk.do("keyup", "Up")
    held_for = world.time
    desk.wait(0.5)
    assert red[Velocity].y == pytest.approx(2 * held_for)
    assert desk.player.rate == 1
    desk.key("r")
    assert log == ["down", "up"]
    assert world.time > held_for > 0.4


def test_reset_keeps_the_sliders_unless_asked(desk, two_balls):
    world, twin = two_balls(Drag(), drift=1), two_balls(Drag(2), drift=1)
    world.system(Render).slider(Drag, "linear", 0, 2)
    desk.open(world, playing=True)
    desk.wait(0.2)
    track = desk.view.dashboard.zones[0].rect
    desk.click(track.right + 2, track.top)
    desk.key("r")
    desk.wait(0.3)
    twin.run(world.time)
    assert energy(world) == energy(twin)
    desk.key("ctrl+r")
    assert (world.time, world.system(Drag).linear) == (0, 0)


def test_a_body_can_be_moved_while_paused(desk, two_balls):
    world = desk.open(two_balls(drift=0.5))
    start = desk.where(world["red"]).round()
    desk.drag(start, start + np.array([120, 60]))
    expected = np.array([2, 3, 0]) + np.array([120, -60, 0]) / desk.camera.scale
    assert world["red"][Position].vector == pytest.approx(expected)
    assert world["red"][Velocity].x == 0.5


def test_a_body_can_be_carried_and_thrown(desk, two_balls, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("newtonia.view.window.grab.perf_counter", lambda: now[0])
    world = desk.open(two_balls(Gravity(field=(0, -1))), playing=True)
    red = world["red"]
    x, y = desk.where(red).round()
    desk.move(x, y)
    desk.do("mousedown", 1)
    desk.move(x + 100, y)
    desk.wait(1)
    assert desk.where(red) == pytest.approx((x + 100, y), abs=1)
    for step in (1, 2, 3, 4):
        now[0] += 1 / 16
        desk.move(x + 100 + 25 * step, y)
    desk.do("mouseup", 1)
    assert red[Velocity].vector == pytest.approx((400 / desk.camera.scale, 0, 0), abs=1e-9)
    assert energy(world).error == pytest.approx(0, abs=1e-9)


def test_a_drag_turns_the_view_of_a_tumbling_block(desk):
    world = World(Integrator(), RigidRotation())
    parts = Box(3, 2, 1), Inertia.box(1, 3, 2, 1), AngularVelocity(0.1, 2, 0)
    world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), *parts)
    desk.open(world)
    assert desk.camera.three_d
    before, yaw = desk.pixels(), desk.camera.yaw
    desk.drag((100, 300), (200, 300))
    assert desk.camera.yaw == pytest.approx(yaw - 0.5)
    assert (np.abs(desk.pixels() - before).max(axis=2) > 30).mean() > 0.02
    middle = desk.where(world.query(Box)[0][0])
    desk.drag((100, 300), (200, 300), button=3)
    assert desk.where(world.query(Box)[0][0]) - middle == pytest.approx((100, 0))


def test_an_error_in_a_system_pauses_the_window_and_shows(desk, two_balls, capsys):
    class Faulty(System):
        def process(self, dt):
            return 1 / (self.world.time < 0.25)

    world = desk.open(two_balls(Faulty(), drift=1), playing=True)
    calm = desk.pixels()
    desk.wait(1)
    assert not desk.player.playing
    assert world.time == pytest.approx(0.25)
    assert "Faulty raised ZeroDivisionError" in desk.words()
    assert "test_window.py, line" in desk.words()
    assert (desk.pixels() != calm).any(axis=2).mean() > 0.1
    assert capsys.readouterr().err.count("ZeroDivisionError: division by zero\n\nThe above") == 1
    desk.key("Escape")
    assert desk.window.wanted
    assert "Faulty" not in desk.words()
    desk.key("Escape")
    assert not desk.window.wanted


def test_show_can_be_called_twice_in_one_script(screen):
    script = """
from newtonia import Integrator, Position, Velocity, World, show
world = World(Integrator())
mover = world.spawn(Position(0, 0), Velocity(2, 0))
for _ in range(2):
    show(world, 0.25)
    print(mover[Position].x)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert list(map(float, done.stdout.split())) == pytest.approx([0.5, 1]), done.stderr


@pytest.mark.parametrize(
    ("platform", "pixels", "scale", "size"),
    [
        ("win32", (1920, 1080), 1.0, (1280, 720)),
        ("win32", (1920, 1080), 1.5, (1102, 620)),
        ("linux", (1366, 768), 1.0, (1188, 668)),
        ("darwin", (1440, 900), 2.0, (1280, 720)),
    ],
)
def test_the_window_fits_a_scaled_screen(screen, monkeypatch, platform, pixels, scale, size):
    from newtonia.view.window import window

    monkeypatch.setattr(window, "sys", SimpleNamespace(platform=platform))
    laptop = SimpleNamespace(x=0, y=0, width=pixels[0], height=pixels[1], get_scale=lambda: scale)
    assert window.size_to_fit(laptop) == size
    if platform == "win32":  # whose title bar takes 31 points, and its taskbar 48
        _, top = window.place_on(laptop, size)
        assert 31 * scale < top < pixels[1] - (48 + size[1]) * scale


def test_a_letter_with_no_symbol_as_on_macos_is_typed_and_does_nothing_else(desk, two_balls):
    def type_a_letter():
        for event in (("on_key_press", None, 0), ("on_text", "ä"), ("on_key_release", None, 0)):
            desk.window.dispatch_event(*event)
        desk.wait(0)

    world = desk.open(two_balls())
    before = desk.words()
    type_a_letter()
    assert desk.words() == before
    desk.select(world["red"])
    desk.press("edit", "Mass.value")
    type_a_letter()
    assert desk.table()["mass"] == ["ä|"]


class CocoaLoop:
    """As on Apple silicon: keys come only inside it, and it swallows what its timer raises."""

    def __init__(self, window, keys):
        self.window, self.keys, self.running = window, keys, False

    def run(self, interval):
        import pyglet

        self.running, deadline = True, time.monotonic() + 60
        while self.running and time.monotonic() < deadline:
            with contextlib.suppress(BaseException):
                pyglet.clock.tick()
            if self.keys:
                self.window.dispatch_event("on_key_press", self.keys.pop(0), 0)
        assert not self.running

    def exit(self):
        self.running = False


def test_keys_and_errors_come_through_the_platforms_own_loop(window, two_balls, monkeypatch):
    def ctrl_c():
        raise KeyboardInterrupt

    world, pressed = two_balls(), []
    world.run(0.1)  # so that nothing is left to compile
    world.system(Render).key("j", lambda: pressed.append("j"))
    world.system(Render).key("q", ctrl_c)
    monkeypatch.setattr("pyglet.app.event_loop", CocoaLoop(window, [ord("j"), ord("q")]))
    monkeypatch.setattr(window, "dispatch_events", lambda: pytest.fail("It polled."))
    window.wanted, window.notice_due = True, np.inf
    with pytest.raises(KeyboardInterrupt):
        window.watch(world, 5)
    window.notice_due = 0
    assert pressed == ["j"]


def test_ctrl_c_closes_the_window_though_pyglet_takes_the_signal_as_on_macos(screen):
    script = """
import signal
from newtonia import System, World, show
from newtonia.view.window import window

def fit_and_take_the_signal(screen):
    signal.signal(signal.SIGINT, lambda *_: None)
    return 640, 400

class CtrlC(System):
    def process(self, dt):
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
window.size_to_fit = fit_and_take_the_signal
try:
    show(World(CtrlC()), 0.1)
except KeyboardInterrupt:
    print("stopped")
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=120) == b"stopped\n"


@pytest.fixture
def compiling(window, two_balls, monkeypatch):
    """Watches a world whose force compiles a kernel in mid-step, and acts during the notice."""

    def watch(act, until=0.2):
        step, notices, paint = 1.0, [], window.paint

        class Late(Force):
            def force(self, bodies, time):
                if time > 0.11 and not late.overloads:
                    late(time)
                return 0 * bodies.position

        def paint_and_act(sheet, *pictures):
            paint(sheet, *pictures)
            texts = " ".join(shape.text for shape in sheet.shapes if isinstance(shape, Text))
            if "Compiling" in texts and world.time > 0.1:
                notices.append(texts)
                window.steps_done = max(window.steps_done, engine.clock.steps)
                act(len(notices))

        def note_and_move(*arguments, **options):
            window.steps_done = engine.clock.steps  # a look into the next step hides the count
            return move(*arguments, **options)

        late, world = kernel(lambda x: x + step), two_balls(Late(), drift=1, title="Two balls")
        engine = simulation_of(world).engine
        move = engine.move
        monkeypatch.setattr(engine, "move", note_and_move)
        monkeypatch.setattr("newtonia.view.window.window.NOTICE_SECONDS", 0)
        monkeypatch.setattr(window, "paint", paint_and_act)
        window.wanted, window.notice_due = True, 0
        window.watch(world, until)
        return world, notices

    return watch


def test_the_window_shows_the_scene_and_progress_while_compiling(compiling, window):
    world, notices = compiling(lambda _: window.dispatch_event("on_key_press", ord("r"), 0))
    assert len(notices) > 10
    assert re.search(r"Two balls.* \d+ of at most \d+ functions", notices[0])
    assert world["red"][Position].x == pytest.approx(2.2)  # and R has not reset it in mid-step


@pytest.mark.parametrize("event", [("on_close",), ("on_key_press", 0xFF1B, 0)])
def test_closing_while_compiling_leaves_the_last_whole_step(compiling, window, event):
    world, notices = compiling(lambda _: window.dispatch_event(*event))
    assert len(notices) == 1
    reached = window.steps_done * world.dt  # the integrator may have been looking further ahead
    assert 0 < reached < 0.11
    assert (world.time, world["red"][Position].x) == pytest.approx((reached, 2 + reached))
    world.run(0.2 - reached)
    assert world["red"][Position].x == pytest.approx(2.2)


def test_the_window_answers_while_llvm_works():
    answered = threading.Event()
    with while_compiling(answered.set):
        assert watched(lambda: answered.wait(30))


@pytest.mark.parametrize("demo", announced(DEMOS), ids=lambda demo: demo.name)
def test_the_first_frame_needs_no_kernel(demo):
    world = demo.load().build()
    plan = simulation_of(world).engine.plan
    assert any(not isinstance(shape, Text) for shape in still(world, (640, 400)).shapes)
    assert simulation_of(world).engine.plan is plan
