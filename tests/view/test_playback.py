"""Watching never changes the physics."""

import threading

import numpy as np
import pytest

from newtonia import (
    ASTRONOMICAL,
    SI,
    Drag,
    Gravity,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    Render,
    Rod,
    Spring,
    Springs,
    System,
    Velocity,
    World,
    energy,
    in_orbit,
)
from newtonia.view.paint.shapes import Text
from newtonia.view.playback_speed import natural_speed
from newtonia.view.window.session import Session

SIZE = (1280, 720)


class Rain(System):
    def process(self, dt):
        if self.world.rng.random() < 0.03:
            self.world.spawn(Position(*self.world.rng.normal(size=2)), Velocity(0, 0), Mass(1))


def swinging(*systems):
    world = World(Gravity(field=(0, -9.81)), Springs(), Drag(0.1), Integrator(), *systems)
    bob = world.spawn(Position(1, -1), Velocity(0, 0), Mass(1), Radius(0.1))
    world.spawn(Spring(bob, (0, 0), 30))
    return world


def words(sheet):
    return " ".join(shape.text for shape in sheet.shapes if isinstance(shape, Text))


@pytest.mark.parametrize("rate", [0.07, 1, 40])
@pytest.mark.parametrize("scene", ["orbit", "spring", "rain"])
def test_watching_at_any_speed_leaves_the_bits_of_a_run(planet, scene, rate):
    build = {"orbit": lambda: planet(0.3), "spring": swinging, "rain": lambda: swinging(Rain())}
    world, twin = build[scene](), build[scene]()
    session = Session(world)
    session.player.set_rate(rate)
    for key in "vfoe":
        session.keyboard.press(key)
    session.keyboard.press("tab")
    for seconds in np.random.default_rng(0).uniform(0.005, 0.05, 12):
        session.frame(SIZE, seconds)
    assert session.player.error is None
    assert world.time > 0
    twin.run(world.time)
    for each in (world, twin):
        each.run(0.3)
    assert np.array_equal(world.arrays(Position, Velocity), twin.arrays(Position, Velocity))
    assert energy(world) == energy(twin)


def test_slow_motion_moves_in_every_frame(two_balls):
    session = Session(two_balls(drift=1, speed=0.01))
    places = []
    for _ in range(5):
        session.frame(SIZE, 1 / 60)
        places.append(session.view.frame.flat[0, 0])
    assert session.view.world.time == 0
    assert np.diff(places) == pytest.approx(session.view.camera.scale * 0.01 / 60)


def test_a_machine_that_cannot_keep_up_says_what_it_reaches(two_balls, monkeypatch):
    class Slow(System):
        def process(self, dt):
            clock[0] += 0.01

    clock = [0.0]
    for module in ("playback", "window.player"):
        monkeypatch.setattr(f"newtonia.view.{module}.perf_counter", lambda: clock[0])
    session = Session(two_balls(Slow(), speed=10))
    for _ in range(100):
        before = clock[0]
        sheet = session.frame(SIZE, 0.1)
        assert clock[0] - before < 0.04
    assert "Reaching 0.5×" in words(sheet)  # three steps of 1/60 in each tenth of a second


def test_a_failing_plot_pauses_once_and_the_rest_goes_on(two_balls, capsys):
    world = two_balls(drift=1)
    world.system(Render).plot("Place", lambda: world["red"][Position].vector)
    session = Session(world)
    assert "needs a single number" in words(session.frame(SIZE, 0.1))
    session.keyboard.press("space")
    session.frame(SIZE, 0.1)
    assert session.player.playing
    assert capsys.readouterr().err.count("needs a single number") == 1


def test_what_cannot_be_copied_is_named_and_the_rest_is_reset(two_balls):
    class Logger(System):
        def __init__(self):
            self.lock = threading.Lock()

        def process(self, dt):
            pass

    session = Session(two_balls(Logger()))
    session.frame(SIZE, 0.1)
    session.keyboard.press("r")
    assert "stays as it is: Logger.lock." in words(session.frame(SIZE, 0))
    assert session.view.world.time == 0


@pytest.mark.parametrize("playing", [True, False])
def test_a_dragged_pendulum_stays_on_its_rod(playing):
    world = World(Gravity(field=(0, -9.81)), Joints(), Integrator(), Render(region=(-3, 3, -3, 3)))
    bob = world.spawn(Position(0, -1), Velocity(0, 0), Mass(1), Radius(0.1))
    world.spawn(Rod(bob, (0, 0)))
    session = Session(world)
    session.frame(SIZE, 0)
    start, end = session.view.camera.project(np.array([(0, -1, 0), (2, 0, 0)]))[:, :2]
    session.pointer.press(*start)
    session.player.playing = playing
    for _ in range(10):
        session.pointer.drag(*end)
        session.frame(SIZE, 0.1)
    assert world.time == pytest.approx(float(playing), rel=0.1)
    assert bob[Position].vector == pytest.approx((1, 0, 0), abs=0.01)
    assert np.linalg.norm(bob[Position].vector) == pytest.approx(1, abs=1e-12)


def test_everyday_scenes_run_in_real_time(two_balls, planet):
    assert [natural_speed(w) for w in (swinging(), two_balls(), planet(), World())] == [1] * 4


@pytest.mark.parametrize("units", [SI, ASTRONOMICAL])
@pytest.mark.parametrize("radius", [0.01, 30])
def test_an_orbit_takes_seconds_to_watch_in_any_units(units, radius):
    au, solar_mass = ASTRONOMICAL.length / units.length, ASTRONOMICAL.mass / units.mass
    world = World(Gravity(G=units.G), Integrator(), units=units)
    sun = world.spawn(Position(0, 0), Velocity(0, 0), Mass(solar_mass))
    world.spawn(*in_orbit(sun, radius * au))
    period = 365.25 * 86400 * radius**1.5 / units.time
    assert 5 < period / natural_speed(world) < 40
