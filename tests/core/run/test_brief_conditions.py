"""`until` sees a condition that holds for a quarter of a millisecond, however it is written."""

import functools
import math

import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Orientation,
    Position,
    RigidRotation,
    Spring,
    Springs,
    Velocity,
    World,
)

HALF_WIDTH = 0.00065  # at 5 m/s, 0.26 ms


def is_near(a, b):
    return -HALF_WIDTH < a - b < HALF_WIDTH


GATES = {
    "abs": lambda cart, at: abs(cart[Position].x - at) < HALF_WIDTH,
    "a helper": lambda cart, at: is_near(cart[Position].x, at),
    "a norm": lambda cart, at: np.linalg.norm(cart[Position].vector - (at, 0, 0)) < HALF_WIDTH,
    "a bell": lambda cart, at: (
        math.exp(-(((cart[Position].x - at) / HALF_WIDTH) ** 2)) > 1 / math.e
    ),
    "isclose": lambda cart, at: math.isclose(cart[Position].x, at, abs_tol=HALF_WIDTH),
    "opaque": lambda cart, at: functools.partial(is_near, at)(cart[Position].x),
}


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("at", [0.03, 1.137, 2.5, 3.9041])
def test_a_light_gate_sees_a_trolley(gate, at):
    world = World(Integrator())
    cart = world.spawn(Position(0, 0), Velocity(5, 0), Mass(1))
    test = GATES[gate]
    assert world.run(1, until=lambda: test(cart, at))
    assert world.time == pytest.approx((at - HALF_WIDTH) / 5, rel=1e-9)


def test_a_light_gate_sees_a_trolley_in_a_crowd():
    world = World(Integrator())
    cart = world.spawn(Position(0, 0), Velocity(5, 0), Mass(1))
    world.spawn_many({Position: world.rng.normal(size=(5000, 2)), Velocity: (0, 1)})
    assert world.run(1, until=lambda: is_near(cart[Position].x, 2.345))


def test_the_top_of_a_throw_grazes_a_line():
    world = World(Gravity(field=(0, -10)), Integrator())
    ball = world.spawn(Position(0, 0), Velocity(0, 3.1), Mass(1))
    assert world.run(1, until=lambda: ball[Position].y > 3.1**2 / 20 - 5 * 0.00013**2)
    assert world.time == pytest.approx(0.31 - 0.00013, abs=1e-9)


@pytest.mark.parametrize("rate", [100 * math.pi, 120 * math.pi, 1000])
def test_a_fast_wheel_stops_at_its_first_quarter_turn(rate):
    world = World(RigidRotation(), Integrator())
    wheel = world.spawn(Position(0, 0), Inertia.disc(1, 0.1), AngularVelocity(rate))
    assert world.run(1, until=lambda: wheel[Orientation].angle >= math.pi / 2)
    assert world.time == pytest.approx(math.pi / 2 / rate, rel=1e-9)


def test_a_vibration_that_fits_the_step_is_looked_into():
    world = World(Springs(), Integrator(), dt=1 / 60)
    mass = world.spawn(Position(1.01, 0), Velocity(0, 0), Mass(1))
    world.spawn(Spring(mass, (0, 0), (240 * math.pi) ** 2, rest_length=1))
    assert world.run(1, until=lambda: mass[Position].x < 1)
    assert world.time == pytest.approx(1 / 480, rel=1e-9)


def test_a_smooth_scene_is_tested_once_in_a_step_and_keeps_its_bits():
    watched, plain = (World(Gravity(field=(0, -10)), Integrator()) for _ in range(2))
    ball, twin = (w.spawn(Position(0, 50), Velocity(1, 3), Mass(1)) for w in (watched, plain))
    calls = []
    assert not watched.run(2, until=lambda: calls.append(0) or ball[Position].y < 0)
    plain.run(2)
    assert len(calls) < 130
    assert ball[Position] == twin[Position]
