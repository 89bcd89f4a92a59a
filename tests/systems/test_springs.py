"""Springs against closed forms and SciPy."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from newtonia import (
    AngularVelocity,
    Gravity,
    Inertia,
    Integrator,
    Orientation,
    Position,
    RigidRotation,
    SceneWarning,
    Spring,
    Springs,
    Velocity,
    World,
    angular_momentum,
    energy,
    momentum,
)
from systems.joints.scenes import G, bob, place


def oscillator(stiffness, mass=1, amplitude=0.1, damping=0, method="auto", dt=None):
    world = World(Springs(), Integrator(method), dt=dt)
    ball = bob(world, amplitude, 0, mass=mass)
    coil = world.spawn(Spring(ball, (-10 * amplitude, 0), stiffness, 10 * amplitude, damping))
    return world, ball, coil


@pytest.mark.parametrize("dt", [None, 1 / 60])
def test_a_stiff_spring_keeps_its_amplitude_and_its_phase(dt):
    world, ball, _ = oscillator(20_000, dt=dt)
    world.run(10)
    omega = math.sqrt(20_000)
    assert math.hypot(ball[Position].x, ball[Velocity].x / omega) == pytest.approx(0.1, rel=1e-9)
    assert ball[Position].x == pytest.approx(0.1 * math.cos(10 * omega), abs=1e-9)


def test_too_long_a_fixed_step_is_told_a_safe_one():
    world, _, _ = oscillator(20_000, method="verlet", dt=1 / 60)
    with pytest.warns(SceneWarning, match=r"Springs.*dt=0\.0002"):
        world.step()


@pytest.mark.parametrize(
    ("mass", "stiffness", "amplitude"), [(1e-26, 500, 1e-11), (1, 4, 0.1), (1e20, 1e8, 1e6)]
)
@pytest.mark.parametrize("ratio", [0.05, 3])
def test_a_damped_spring_matches_the_closed_form(mass, stiffness, amplitude, ratio):
    omega = math.sqrt(stiffness / mass)
    world, ball, coil = oscillator(stiffness, mass, amplitude, 2 * ratio * mass * omega)
    world.run(20 / omega)
    fast, slow = np.roots([1, 2 * ratio, 1])
    x = ((fast * np.exp(20 * slow) - slow * np.exp(20 * fast)) / (fast - slow)).real
    v = ((np.exp(20 * slow) - np.exp(20 * fast)) / (fast - slow)).real
    assert ball[Position].x / amplitude == pytest.approx(x, abs=1e-10)
    assert coil[Spring].tension / (stiffness * amplitude) == pytest.approx(x + 2 * ratio * v)
    start = 0.5 * stiffness * amplitude**2
    assert energy(world).dissipated / start == pytest.approx(1 - x * x - v * v, rel=1e-10)
    assert abs(energy(world).error) < 1e-10 * start


def test_the_rest_length_is_the_length_at_spawn():
    world = World(Gravity(field=(0, -G)), Springs(), Integrator())
    ball = bob(world, 0, -2, mass=0.5)
    assert world.spawn(Spring((0, 0), ball, 8))[Spring].rest_length == 2
    world.run(math.pi / 4)
    assert ball[Position].y == pytest.approx(-2 - 2 * 0.5 * G / 8, rel=1e-11)


@pytest.mark.parametrize("start", [(1, 0, 0), (0, 0, 1)])
def test_a_spring_of_no_length_passes_through_its_anchor(start):
    x, y, v = start
    world = World(Springs(), Integrator())
    ball = bob(world, x, y, velocity=(v, 0))
    world.spawn(Spring(ball, (0, 0), 1.25, rest_length=0, damping=1))
    world.run(5)
    expected = math.exp(-2.5) * (x * math.cos(5) + (v + x / 2) * math.sin(5))
    assert ball[Position].x == pytest.approx(expected, abs=1e-11)


def test_a_row_of_masses_rings_in_its_normal_mode():
    world, shape = World(Springs(), Integrator()), np.sin(3 * np.pi * np.arange(1, 10) / 10)
    balls = [bob(world, k + 1 + 0.1 * shape[k], 0) for k in range(9)]
    for a, b in zip([(0, 0), *balls], [*balls, (10, 0)], strict=True):
        world.spawn(Spring(a, b, 4, rest_length=1))
    world.run(7)
    swing = 0.1 * math.cos(7 * 4 * math.sin(3 * math.pi / 20))
    assert world.array(Position)[:, 0] == pytest.approx(np.arange(1, 10) + swing * shape, abs=1e-11)


def test_an_off_centre_spring_twists_its_body():
    def rate(_, y):
        arm = 0.5 * np.array([math.cos(y[2]), math.sin(y[2])])
        leg = np.array([0, 2]) - y[:2] - arm
        force = 30 * (1 - 1 / math.hypot(*leg)) * leg
        return [*y[3:], *force / 2, (arm[0] * force[1] - arm[1] * force[0]) / 0.3]

    x, y, angle = solve_ivp(rate, (0, 2), np.zeros(6), "DOP853", rtol=1e-13, atol=1e-13).y[:3, -1]
    world = World(Springs(), RigidRotation(), Integrator())
    block = bob(world, 0, 0, Inertia(0.3), mass=2)
    world.spawn(Spring(block, (0, 2), 30, 1, at_a=(0.5, 0)))
    world.run(2)
    assert place(block) == pytest.approx([x, y, 0], abs=1e-8)
    assert block[Orientation].angle == pytest.approx(math.remainder(angle, math.tau), abs=1e-8)


def test_tumbling_bodies_on_a_damped_spring_keep_both_momenta():
    world = World(Springs(), RigidRotation(), Integrator())
    a = bob(world, 0, 0, Inertia(1, 2, 2.5, 0.1, 0.2, -0.3), AngularVelocity(1, 2, 3))
    b = bob(world, 3, 1, Inertia.box(2, 1, 2, 3), mass=2, velocity=(0, 1, 1))
    world.spawn(Spring(a, b, 20, 1, 0.5, at_a=(0.3, 0, 0.4), at_b=(0, -1, 0.2)))
    before = momentum(world), angular_momentum(world)
    world.run(10)
    assert momentum(world) == pytest.approx(before[0], abs=1e-12)
    assert angular_momentum(world) == pytest.approx(before[1], abs=1e-9)
    assert energy(world).dissipated > 10
    assert abs(energy(world).error) < 1e-9


def test_changing_a_spring_takes_effect_and_is_booked():
    world, _, coil = oscillator(100)
    world.run(math.pi / 10)
    coil[Spring].stiffness = 400
    assert coil[Spring].tension == pytest.approx(-40)
    world.run(1)
    assert energy(world).supplied == pytest.approx(0.5 * 300 * 0.01)
    assert abs(energy(world).error) < 1e-11
