"""Snapshots that earlier versions wrote must open for good, so these files are never rewritten."""

import math
from pathlib import Path

import pytest

from newtonia import (
    ASTRONOMICAL,
    AngularVelocity,
    Box,
    Color,
    Gravity,
    Material,
    Pivot,
    Polygon,
    Position,
    Render,
    Rod,
    Rope,
    Segment,
    Spring,
    System,
    Trail,
    Velocity,
    energy,
    load,
    orbit,
)
from newtonia.view.render import widgets_of
from newtonia_plugins.electromagnetism import Charge

FOLDER = Path(__file__).with_name("snapshots")


def test_version_1_of_a_workbench():
    """Saved at t = 0.5. The bodies stand apart, so that each follows its closed form."""
    world = load(FOLDER / "workbench-1.newtonia")
    assert (world.time, world.system(Gravity).field) == (0.5, (0, -10, 0))
    assert world.system(Render).follow is world["ball"]
    assert (world["ball"][Color], world["ball"][Trail]) == (Color("orange"), Trail(2))
    assert (world["crate"][Material].friction, world["ball"][Charge].value) == (0.2, 3)
    assert [len(world.query(kind)) for kind in (Box, Polygon, Segment, Pivot)] == [1] * 4
    world.run(1)
    # Dropped from 5 with restitution 0.5; sliding from 4 m/s; x = cos 2t; 3 and 2 kg on a rope.
    assert world["ball"][Position].y == pytest.approx(0.5 + 1.25)
    assert world["crate"][Velocity].x == pytest.approx(4 - 0.2 * 10 * 1.5)
    assert world["weight"][Position].y == pytest.approx(20 + math.cos(2 * 1.5))
    assert world["heavy"][Velocity].y == pytest.approx(-2 * 1.5)
    assert world["wheel"][AngularVelocity].z == pytest.approx(7)
    tensions = [world.query(kind)[0][1].tension for kind in (Spring, Rope, Rod)]
    assert tensions == pytest.approx([10 - 4 * math.cos(3), 24, 10])
    account = energy(world)
    assert account.dissipated == pytest.approx(0.75 * 50 + (16 - 1) / 2)
    assert account.error == pytest.approx(0, abs=1e-8)


def test_version_1_of_an_orbit():
    """Saved after 100 days of an orbit with a = 1 au and e = 0.5, which began at periapsis."""
    world = load(FOLDER / "orbit-1.newtonia")
    assert (world.time, world.units) == (100, ASTRONOMICAL)
    world.run(orbit(world["comet"]).period - 100)
    assert world.time == pytest.approx(365.2569)
    assert world["comet"][Position].vector == pytest.approx([0.5, 0, 0], abs=1e-10)


class Keeper(System):
    def process(self, dt):
        self.render.title = "kept"


def test_version_1_of_private_classes_that_a_rule_holds():
    """A rule held a Render with a slider, and the results of `energy` and `orbit`."""
    world = load(FOLDER / "keeper-1.newtonia")
    keeper = world.system(Keeper)
    (slider,) = widgets_of(keeper.render)
    assert (slider.target, slider.value) == (world.system(Gravity), 1)
    assert (keeper.energy.kinetic, keeper.orbit.semi_major_axis) == (0, 1)
    world.step()
    assert keeper.render.title == "kept"
