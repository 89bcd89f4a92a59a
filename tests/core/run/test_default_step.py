"""`dt` follows the swinging that most bodies share. Quicker things are left to error control."""

import math

import numpy as np
import pytest
from scipy.special import ellipj

from builders import is_approximate
from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Drag,
    Driven,
    Force,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
)


def test_one_stiff_spring_is_followed_without_slowing_the_world():
    world = World(
        Gravity(field=(0, -9.81)), Springs(), WallBounce(bottom=0), Collision(), Integrator()
    )
    for k in range(3):
        world.spawn(Position(k, 1 + k / 10), Velocity(0, 0), Mass(1), Radius(0.1))
    block = world.spawn(Position(-3, 0.1), Velocity(1, 0), Mass(1), Radius(0.1))
    world.spawn(Spring(block, (-4, 0.1), 1e6))
    world.run(0.5)
    assert world.dt == 1 / 60 and not is_approximate(world)
    assert block[Position].x + 3 == pytest.approx(math.sin(500) / 1000, rel=1e-6)


def test_a_lone_stiff_spring_gets_a_step_that_shows_it():
    world = World(Springs(), Integrator())
    world.spawn(Spring(world.spawn(Position(1, 0), Velocity(1, 0), Mass(1)), (0, 0), 1e6))
    assert world.dt <= 1e-3 / 32


def test_a_long_string_gets_the_step_of_its_own_swing_and_keeps_its_pitch():
    count, stiffness = 100, 1e6
    world = World(Springs(), Integrator())
    shape = [math.sin(math.pi * k / (count + 1)) for k in range(1, count + 1)]
    beads = [world.spawn(Position(k + 1, 0), Velocity(v, 0), Mass(1)) for k, v in enumerate(shape)]
    for a, b in zip([beads[0], *beads], [(0, 0), *beads[1:], (count + 1, 0)], strict=True):
        world.spawn(Spring(a, b, stiffness))
    assert 1 / 4 < world.dt * 2 * math.sqrt(stiffness) <= 1  # a wave passes under a link a step
    world.run(0.3)
    pitch = 2 * math.sqrt(stiffness) * math.sin(math.pi / (2 * count + 2))
    assert beads[49][Velocity].x == pytest.approx(shape[49] * math.cos(pitch * 0.3), rel=1e-8)


@pytest.mark.parametrize("spin", [1e-3, 300])
def test_a_tumble_leaves_it_alone(spin):
    world = World(RigidRotation(), Integrator())
    brick = Inertia.of(Box(0.2, 0.3, 0.4), 1)
    world.spawn(Position(0, 0), brick, AngularVelocity(spin, 2 * spin, 0))
    assert world.dt == 1 / 60


def test_a_speck_sinks_through_water_to_the_floor():
    mass, drag = 5e-16, 1e-8
    floor = WallBounce(bottom=0, restitution=0)
    world = World(Gravity(field=(0, -10)), Drag(linear=drag), floor, Integrator())
    speck = world.spawn(Position(0, 1e-6), Velocity(2, 0), Mass(mass), Radius(5e-7))
    world.run(0.5)
    assert world.dt == 1 / 60
    assert speck[Position].vector == pytest.approx((2 * mass / drag, 7.5e-7, 0), rel=1e-6)
    world.run(1)
    assert speck[Position].y == pytest.approx(5e-7)


class Counted(Force):
    def __init__(self):
        self._calls = [0] * 300  # too long to be a setting

    def force(self, bodies, time):
        self._calls[0] += 1
        return np.zeros_like(bodies.position) * bodies.position * np.sin(time)


def test_strides_pass_many_steps_with_a_rod_and_a_force_in_python():
    world = World(Gravity(field=(0, -10)), counted := Counted(), Joints(), Integrator(), dt=1e-3)
    bob = world.spawn(Position(0.01, -math.sqrt(100 - 1e-4)), Velocity(0, 0), Mass(1))
    world.spawn(Rod(bob, (0, 0)))
    world.run(20)
    k = math.sin(math.asin(1e-3) / 2)
    _, cn, dn, _ = ellipj(20, k * k)
    assert bob[Position].x == pytest.approx(10 * math.sin(2 * math.asin(k * cn / dn)), rel=1e-8)
    assert counted._calls[0] < 5000


def test_strides_pass_many_steps_with_a_driven_body():
    times = []
    world = World(Springs(), Integrator(), dt=1e-4)
    hand = world.spawn(Driven(position=lambda t: times.append(t) or (math.sin(t), 0)))
    bob = world.spawn(Position(5, 0), Velocity(4 / 3, 0), Mass(1))
    world.spawn(Spring(bob, hand, 4))
    world.run(5)
    assert bob[Position].x == pytest.approx(5 + 4 / 3 * math.sin(5), rel=1e-9)
    assert len(times) < 5000
