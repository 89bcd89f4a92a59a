"""Snapshots that earlier versions wrote must open for good, so these files are never rewritten."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy.special import ellipk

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
    SceneWarning,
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
    with pytest.warns(SceneWarning, match="slides freely"):  # the rope does, in this rough world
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


def test_version_1_of_resting_contacts():
    """Saved at t = 0.1: a stack of three boxes, and a disc that was still skidding from 3 m/s."""
    world = load(FOLDER / "resting-1.newtonia")
    world.run(1.9)
    assert [world[f"box {k}"][Position].y for k in range(3)] == pytest.approx([0.5, 1.5, 2.5])
    skid = 1 / (0.5 * 9.81)
    assert world["disc"][Position].x == pytest.approx(5 + 2.5 * skid + 2 * (2 - skid), rel=1e-10)
    assert energy(world).dissipated == pytest.approx(1.5, rel=1e-10)
    assert abs(energy(world).error) < 1e-10


def test_version_1_of_a_pile():
    """332 discs in close packing, saved at rest. Without its cached forces it would sink."""
    world = load(FOLDER / "pile-1.newtonia")
    places = world.array(Position)
    assert (world.time, len(places)) == (4, 332)
    assert "Approximate: 332 bodies" in world.describe()
    world.step()
    assert np.abs(world.array(Velocity)).max() < 0.2 * 9.81 * world.dt
    world.run(2)
    assert np.abs(world.array(Position) - places).max() < 0.02


def test_version_1_of_joints():
    """Saved at t = 0.25: a bob that leans on a wall, and a bar of length 1 let go level."""
    world = load(FOLDER / "joints-1.newtonia")
    assert world.run(1, until=lambda: world["bar"][Position].x <= 5)
    assert world.time == pytest.approx(math.sqrt(2 / 3 / 9.81) * ellipk(0.5), rel=1e-10)
    assert world["rope"][Rope].tension == pytest.approx(9.81 / 0.8)
    assert abs(energy(world).error) < 1e-10


def test_version_2_of_a_cart_beside_a_pile():
    """Saved at t = 1: a cart rolls at 1 m/s, far from a pyramid of 55 boxes."""
    world = load(FOLDER / "islands-2.newtonia")
    assert "Approximate: 55 bodies" in world.describe()
    world.run(1)
    assert world["chassis"][Position].vector == pytest.approx([2, 0.55, 0], abs=1e-10)
    assert world["top"][Position].vector == pytest.approx([24.5, 9.5, 0], abs=0.01)


def test_version_2_of_a_wheel_on_a_heap():
    """Saved at t = 0.25: a wheel turns at 2 rad/s on a pallet, which lies on 25 loose tiles."""
    world = load(FOLDER / "heap-2.newtonia")
    assert "Approximate: 27 bodies" in world.describe()
    assert world.solver == "auto"
    world.run(1)
    assert world["wheel"][AngularVelocity].z == pytest.approx(2, rel=1e-3)
    assert world["wheel"][Position].vector == pytest.approx([0, 0.6, 0], abs=2e-3)


def test_version_2_of_a_gas_in_drag():
    """Saved at t = 0.5: 100 elastic discs, whose kinetic energy falls as exp(−t).

    The account that was stored is far out, and that is kept too.
    """
    world = load(FOLDER / "gas-2.newtonia")
    start = energy(world)
    with pytest.warns(SceneWarning, match="account is out"):
        world.run(1)
    assert energy(world).kinetic == pytest.approx(start.kinetic / math.e, rel=0.01)
    assert energy(world).error == pytest.approx(start.error, abs=0.01 * start.kinetic)


def test_version_3_of_a_pyramid_in_sub_steps():
    """Saved at t = 0.1, with its table of manifolds: 55 boxes, and solver="substeps"."""
    world = load(FOLDER / "pyramid-3.newtonia")
    assert world.solver == "substeps"
    world.run(1)
    assert world["top"][Position].vector == pytest.approx([4.5, 9.5, 0], abs=0.01)
