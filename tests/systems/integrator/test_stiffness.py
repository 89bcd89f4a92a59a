"""Strong drag and damping. Each scene would take an explicit method a billion steps or more."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm

from newtonia import (
    AngularVelocity,
    Drag,
    Force,
    Gravity,
    Hinge,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Position,
    RigidRotation,
    Rod,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    energy,
)

G, MASS, DRAG = 9.81, 3.7e-15, 3.4e-10


def fall(time, tau):
    return -G * tau * (time + tau * math.expm1(-time / tau))


class Plates(Force):
    def force(self, bodies, time):
        push = np.zeros_like(bodies.position)
        push[:, 1] = 3 * MASS * G
        return push


@pytest.mark.parametrize(("more", "factor"), [((), 1), ((Plates,), -2)])
def test_millikans_drop(more, factor):
    systems = Gravity(field=(0, -G)), Drag(linear=DRAG), Integrator()
    world = World(*systems, *(kind() for kind in more))
    drop = world.spawn(Position(0, 0), Velocity(0, 0), Mass(MASS))
    for duration in (2e-5, 1e-3, 30, 3e4):
        world.run(duration)
        assert drop[Position].y == pytest.approx(factor * fall(world.time, MASS / DRAG), rel=1e-12)
    assert abs(energy(world).error) < 1e-11 * energy(world).dissipated


def test_a_mist_of_drops_of_many_sizes():
    world = World(Gravity(field=(0, -G)), Drag(linear=DRAG), Integrator())
    masses = MASS * np.geomspace(0.1, 10, 300)
    for k, mass in enumerate(masses):
        world.spawn(Position(1e-5 * k, 0), Velocity(0, 0), Mass(mass))
    world.run(1e4)
    expected = [fall(1e4, mass / DRAG) for mass in masses]
    assert world.array(Position)[:, 1] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_chain_in_syrup_creeps_to_rest(unit):
    count, drag = 12, 1e5
    world, last = World(Springs(), Drag(linear=drag), Integrator()), (0, 0)
    for k in range(count):
        body = world.spawn(Position(unit * (1.1 * k + 1.1), 0), Velocity(0, 0), Mass(1))
        world.spawn(Spring(body, last, 40, rest_length=unit))
        last = body
    coupling = 2 * np.eye(count) - np.eye(count, k=1) - np.eye(count, k=-1)
    coupling[-1, -1] = 1
    squares, modes = np.linalg.eigh(40 * coupling)
    root = np.sqrt(drag**2 - 4 * squares)
    slow, fast = -2 * squares / (drag + root), -(drag + root) / 2
    for duration in (1e3, 3e4):
        world.run(duration)
        decay = fast / (fast - slow) * np.exp(slow * world.time)
        stretch = modes @ (decay * (modes.T @ (0.1 * np.arange(1, count + 1))))
        found = world.array(Position)[:, 0] / unit - np.arange(1, count + 1)
        assert found == pytest.approx(stretch, abs=1e-11)
    assert abs(energy(world).error) < 1e-10 * energy(world).dissipated


def test_a_swing_goes_on_beside_a_stiff_damper():
    world = World(Springs(), Integrator())
    a = world.spawn(Position(1.3, 0), Velocity(0, 0), Mass(1))
    b = world.spawn(Position(2.3, 0), Velocity(1, 0), Mass(2))
    world.spawn(Spring(a, (0, 0), 30, rest_length=1))
    world.spawn(Spring(a, b, 5, rest_length=1, damping=1e7))
    world.run(20)
    # The centre, the stretch and their rates.
    matrix = [[0, 0, 1, 0], [0, 0, 0, 1], [-10, 20 / 3, 0, 0], [30, -27.5, 0, -1.5e7]]
    found = solve_ivp(
        lambda t, y: matrix @ y,
        (0, 20),
        [0.3, 0, 2 / 3, 1],
        "Radau",
        jac=matrix,
        rtol=1e-11,
        atol=1e-14,
    ).y[:, -1]
    assert a[Position].x - 1 == pytest.approx(found[0] - 2 / 3 * found[1], abs=1e-9)
    assert abs(energy(world).error) < 1e-10


class Shaking(Force):
    def force(self, bodies, time):
        return [[1e9 * math.cos(3 * time), 0]]


def test_a_force_of_time_in_thick_drag_is_followed_step_by_step():
    world = World(Shaking(), Drag(linear=1e9), Integrator(), dt=1 / 60)
    body = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1))
    world.run(2)
    expected = (math.sin(6) / 3 - 1e-9 * math.cos(6)) / (1 + 9e-18)
    assert body[Position].x == pytest.approx(expected, abs=1e-11)


def test_a_grain_sinks_to_the_floor_in_time():
    floor = WallBounce(bottom=0, restitution=0)
    world = World(Gravity(field=(0, -G)), Drag(linear=1e8), floor, Integrator(), dt=1 / 60)
    grain = world.spawn(Position(0, 2e-7), Velocity(0, 0), Mass(1))
    world.run(1)
    assert grain[Position].y == pytest.approx(2e-7 + fall(1, 1e-8), rel=1e-10)
    world.run(2)
    assert grain[Position].y == pytest.approx(0, abs=1e-15)


def test_a_pendulum_creeps_down_through_honey():
    world = World(Gravity(field=(0, -1e8)), Drag(linear=1e8), Joints(), Integrator(), dt=1 / 60)
    bob = world.spawn(Position(1, 0), Velocity(0, 0), Mass(1))
    world.spawn(Rod(bob, (0, 0)))
    world.run(1)
    assert bob[Position].y == pytest.approx(-math.tanh(1), abs=1e-7)  # inertia counts for 1e-8


def test_a_door_closes_against_a_stiff_damper():
    world = World(Joints(), RigidRotation(), Integrator())
    door = world.spawn(Position(0, 0), Velocity(0, 0), Mass(1), Inertia(1), AngularVelocity(0))
    hinge = world.spawn(Hinge(door, at=(0, 0), stiffness=1e8, rest=1, damping=1e8))
    world.run(1)
    expected = 1 - (expm(np.array([[0, 1], [-1e8, -1e8]])) @ (1, 0))[0]
    assert hinge[Hinge].angle == pytest.approx(expected, abs=1e-7)
