"""Joints in a crowd move as they do alone."""

import itertools
import math

import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Cylinder,
    Fixed,
    Hinge,
    Mass,
    Motor,
    Orientation,
    Pivot,
    Position,
    Radius,
    Rod,
    Slider,
    Velocity,
)
from systems.crowds.scenes import lattice, marbles, rigid, table_on_tiles
from systems.islands.scenes import G, yard
from textbook import BOTH_SOLVERS

pytestmark = BOTH_SOLVERS


@pytest.mark.parametrize(("friction", "heavy"), [(0, 2), (0.2, 4)])
def test_a_rope_of_beads_over_a_post_is_atwoods_machine_or_a_capstan(friction, heavy):
    world, count = yard(friction, floor=False), 40
    world.spawn(Position(0, 0), Radius(0.196), Fixed())
    turns = np.exp(1j * np.linspace(math.pi, 0, count + 1))
    drops = 0.2 * math.pi / count * np.arange(1, 21)
    places = 0.2 * np.concatenate([-1 - 5j * drops[::-1], turns, 1 - 5j * drops])
    beads = marbles(world, np.c_[places.real, places.imag], 0.004, 1e-4)
    beads[0][Mass].value, beads[-1][Mass].value = heavy, 1
    for pair in itertools.pairwise(beads):
        world.spawn(Rod(*pair))
    world.run(0.3)
    held = math.exp(friction * math.pi)
    assert -beads[0][Velocity].y == pytest.approx(
        0.3 * G * (heavy - held) / (heavy + held), rel=0.02
    )


def test_a_hinge_on_a_table_in_a_crowd_counts_its_turns_once():
    world = yard(0.5, dt=1 / 60)
    table = table_on_tiles(world)
    wheel = rigid(world, Cylinder(0.15, 0.03), 2, 0, 0.7, 0)
    wheel[AngularVelocity].z = 25
    hinge = world.spawn(Hinge(wheel, table, at=(0, 0.7, 0), limits=(-1, 13.3)))[Hinge]
    world.run(0.5)
    assert hinge.angle == pytest.approx(12.5, rel=1e-3)
    world.run(0.5)
    assert wheel[Orientation].matrix[:2, 0] == pytest.approx(
        [math.cos(13.3), math.sin(13.3)], abs=0.01
    )


def test_a_gyroscope_on_a_table_in_a_crowd_precesses_at_its_rate():
    world = yard(0.5)
    table = table_on_tiles(world)
    wheel, spin = rigid(world, Cylinder(0.12, 0.02), 1, 0, 0.9, 0.1), 120
    rate = G * 0.1 / (0.12**2 / 2 * spin)
    wheel[AngularVelocity].vector, wheel[Velocity].x = (0, rate, spin), 0.1 * rate
    world.spawn(Pivot(wheel, table, at=(0, 0.9, 0)))
    world.run(0.5)
    assert wheel[Position].x == pytest.approx(0.1 * math.sin(0.5 * rate), rel=0.01)


def test_tiles_that_have_settled_on_a_lift_go_down_with_it():
    """The spin that rounding leaves in them must not lengthen the step."""
    world = yard(0.5, floor=False)
    lift = rigid(world, Box(3, 0.2, 3), 25, 0, -0.1, 0)
    rail = world.spawn(Slider(lift, axis=(0, 1, 0)), Motor(speed=0, limit=1e5))
    tiles = [rigid(world, Box(0.3, 0.1, 0.3), 1, x, 0.05, z) for x, z in lattice(3, 2, pitch=0.3)]
    world.run(1)
    rail[Motor].speed = -0.2
    assert world.dt <= 1 / 60
    world.run(0.5)
    assert [tile[Position].y for tile in tiles] == pytest.approx([-0.05] * 6, abs=1e-3)
