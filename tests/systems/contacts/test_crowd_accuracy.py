"""Textbook motions, done by a thousand bodies at once, each an island of its own."""

import math

import numpy as np
import pytest

from newtonia import (
    Box,
    Drag,
    Force,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Position,
    Radius,
    RigidRotation,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    energy,
)

G = 9.81
COUNT = 1000


def line_up(world, height=0.5, speed=0.0, parts=None):
    places = np.column_stack([10.0 * np.arange(COUNT), np.full(COUNT, height)])
    world.spawn_many({Position: places, Velocity: (speed, 0), Mass: 1, **(parts or {Radius: 0.5})})
    return places


@pytest.mark.parametrize("rolls", [False, True])
def test_balls_on_springs_keep_swinging_along_the_floor(rolls):
    floor = WallBounce(bottom=0, restitution=0), Friction(1 if rolls else 0)
    world = World(Gravity(field=(0, -G)), Springs(), *floor, RigidRotation(), Integrator())
    for k in range(COUNT):
        parts = Position(10 * k + 1, 0.5), Velocity(0, 0), Mass(1), Radius(0.5)
        ball = world.spawn(*parts, Inertia.disc(1, 0.5))
        world.spawn(Spring(ball, (10 * k - 3, 0.5), stiffness=4, rest_length=3))
    world.run(2)
    omega = math.sqrt(4 / (1.5 if rolls else 1))
    assert ball[Position].x - 10 * k == pytest.approx(math.cos(2 * omega), abs=1e-8)
    assert ball[Velocity].x == pytest.approx(-omega * math.sin(2 * omega), abs=1e-8)
    assert abs(energy(world).dissipated) < 1e-8 * COUNT


def test_discs_roll_as_far_down_a_slope_as_one_would():
    tilted = Gravity(field=(G / 2, -G * math.sqrt(3) / 2))
    world = World(tilted, WallBounce(bottom=0), Friction(0.5), RigidRotation(), Integrator())
    start = line_up(world, parts={Radius: 0.5, Inertia: Inertia.disc(1, 0.5)})
    world.run(1)
    assert world.array(Position)[:, 0] - start[:, 0] == pytest.approx(G / 6, rel=1e-5)


@pytest.mark.parametrize("method", ["auto", "verlet"])
def test_air_takes_only_the_energy_of_motion_from_balls_on_a_floor(method):
    world = World(Gravity(field=(0, -G)), Drag(linear=1), WallBounce(bottom=0), Integrator(method))
    line_up(world, speed=1)
    world.run(5)
    lost = COUNT / 2 * (1 - math.exp(-10))
    assert energy(world).dissipated == pytest.approx(lost, rel=1e-3)


class Press(Force):
    def force(self, bodies, time):
        return np.tile((0.0, -G), (len(bodies.position), 1))


@pytest.mark.parametrize("restitution", [0, 0.7])
def test_a_force_with_no_potential_supplies_only_the_work_that_it_does(restitution):
    world = World(Press(), WallBounce(bottom=0, restitution=restitution), Integrator())
    line_up(world, height=1.5)
    world.run(5)
    assert energy(world).supplied == pytest.approx(COUNT * G, rel=1e-6)
    assert energy(world).dissipated == pytest.approx(COUNT * G, rel=1e-6)


@pytest.mark.parametrize("restitution", [0.8, 1])
@pytest.mark.parametrize("drop", [0.95, 1, 1.05])
def test_boxes_that_land_flat_rebound_to_the_textbook_height(restitution, drop):
    floor = WallBounce(bottom=0, restitution=restitution)
    world = World(Gravity(field=(0, -G)), floor, RigidRotation(), Integrator())
    line_up(world, height=0.5 + drop, parts={Box: Box(1, 1), Inertia: Inertia.box(1, 1, 1)})
    world.run(0.7)
    peak = world.array(Position)[:, 1] - 0.5 + world.array(Velocity)[:, 1] ** 2 / (2 * G)
    assert peak == pytest.approx(restitution**2 * drop, rel=0.015)
