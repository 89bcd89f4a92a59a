"""An impact in a crowd is the textbook's, and comes at its time."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Drag,
    Fixed,
    Friction,
    Gravity,
    Impact,
    Integrator,
    Mass,
    Material,
    Polyline,
    Position,
    Radius,
    RigidRotation,
    Segment,
    Velocity,
    WallBounce,
    World,
    energy,
)
from systems.crowds.scenes import lattice, marbles, pavement, rigid, table_on_tiles
from systems.islands.scenes import G, yard
from textbook import BOTH_SOLVERS

pytestmark = BOTH_SOLVERS


def test_a_ball_bounces_off_a_loose_pavement_on_time_and_to_its_height():
    world = yard(0.4)
    pavement(world, mass=1e4)
    ball = rigid(world, Radius(0.04), 0.2, 2.55, 0.29 + 0.7)
    ball[Material] = Material(restitution=0.6)
    impacts = []
    world.on(Impact, impacts.append)
    world.run(0.45)
    world.run(1, until=lambda: ball[Velocity].y <= 0)
    assert impacts[0].time == pytest.approx(math.sqrt(1.4 / G), rel=1e-3)
    assert ball[Position].y - 0.29 == pytest.approx(0.36 * 0.7, rel=0.01)


@pytest.mark.parametrize("speed", [0.05, 4])
def test_pucks_on_a_loose_pavement_swap_speeds_and_it_is_reported(speed):
    world = yard(0)
    pavement(world)
    pucks = marbles(
        world, [(1, 0.3), (1.1 + 0.3 * speed, 0.3)], 0.05, velocity=[(speed, 0), (0, 0)]
    )
    for puck in pucks:
        puck[Material] = Material(restitution=1)
    impacts = []
    world.on(Impact, impacts.append)
    world.run(0.5)
    assert [puck[Velocity].x / speed for puck in pucks] == pytest.approx([0, 1], abs=0.01)
    times = [impact.time for impact in impacts if {impact.a, impact.b} == set(pucks)]
    assert times == pytest.approx([0.3], rel=0.01)


@pytest.mark.parametrize("count", [25, 400])
def test_a_long_cradle_passes_the_whole_speed_to_its_last_ball(count):
    world = World(Gravity(field=(0, -G)), WallBounce(bottom=0), Collision(), Integrator())
    row = marbles(world, [(0.06 * k, 0.03) for k in range(count)], 0.03)
    marbles(world, [(-0.2, 0.03)], 0.03, velocity=(1.5, 0))
    world.run(0.3)
    assert row[-1][Velocity].x == pytest.approx(1.5, rel=1e-3)
    assert energy(world).kinetic == pytest.approx(1.5**2 / 2, rel=1e-3)


def test_drag_cools_a_gas_whatever_its_impacts():
    world = World(Drag(linear=0.8), WallBounce(0, 3, 0, 3), Collision(), Integrator())
    marbles(world, lattice(12, 12, pitch=0.25), 0.06, 2, world.rng.normal(0, 6, (144, 2)))
    start = energy(world).kinetic
    world.run(1.5)
    assert energy(world).kinetic == pytest.approx(start * math.exp(-0.8 * 1.5), rel=0.01)


def test_a_fast_cube_stops_dead_on_a_plate_above_a_crowd():
    world = yard(0.5)
    table_on_tiles(world)
    world.spawn(Position(0.2, 0.81, 0), Box(0.02, 1, 1), Fixed())
    cube = rigid(world, Box(0.03, 0.03, 0.03), 0.05, -0.6, 0.34, 0, velocity=(120, 0))
    world.run(0.03)
    assert math.hypot(cube[Velocity].x, cube[Velocity].z) < 1e-3 * 120
    assert cube[Position].x == pytest.approx(0.175, abs=1e-3)


def test_no_stick_falls_through_a_funnel():
    world = World(
        Gravity(field=(0, -G)), Collision(0.3), Friction(0.3), RigidRotation(), Integrator()
    )
    world.spawn(Polyline([(-3, 5), (-1, 0.6), (0, 0), (1, 0.6), (3, 5)]))
    for x, y in lattice(8, 4, pitch=0.3) - (1.2, -1.5):
        rigid(world, Segment((-0.12, 0), (0.12, 0)), 0.02, x, y, angle=world.rng.uniform(0, 3))
    world.run(2.5)
    x, y, _ = world.arrays(Position, Mass)[0].T
    assert (y > 0.6 * np.minimum(np.abs(x), 1) - 1e-3).all()


@pytest.mark.parametrize("shape", [Radius(0.1), Box(0.2, 0.15)], ids=["discs", "boxes"])
def test_bodies_that_are_put_inside_each_other_part_and_stay_at_rest(shape):
    world = World(WallBounce(0, 6, 0, 6), Collision(), RigidRotation(), Integrator())
    for place in world.rng.uniform(0.1, 5.9, (350, 2)):
        rigid(world, shape, 1, *place)
    world.run(0.5)
    assert np.abs(world.array(Velocity)).max() < 1e-9 > np.abs(world.array(AngularVelocity)).max()
    assert pdist(world.array(Position)).min() > 0.98 * (0.15 if type(shape) is Box else 0.2)
