"""Gravity inside uniform balls, and its torque."""

import math

import numpy as np
import pytest

from newtonia import (
    SI,
    AngularVelocity,
    Box,
    Fixed,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Position,
    Radius,
    RigidRotation,
    SceneError,
    Segment,
    Velocity,
    Wire,
    World,
    acceleration,
    angular_momentum,
    energy,
    forces,
    in_orbit,
    momentum,
    orbit,
    rigid_body,
)


def planet(*systems, G=1.0, mass=1.0, method="auto", parts=()):
    world = World(Gravity(G=G, extended=True), Integrator(method), *systems)
    return world, world.spawn(Position(0, 0), Mass(mass), Fixed(), *parts)


@pytest.mark.parametrize("degrees", [90, 60, 10])
def test_every_tunnel_through_the_earth_takes_42_minutes(degrees):
    radius = 6.371e6
    world, _ = planet(Joints(), G=SI.G, mass=5.972e24, parts=[Radius(radius)])
    x, y, _ = Position.polar(radius, 90 - degrees).vector
    train = world.spawn(Position(-x, y), Velocity(0, 0), Mass(1000))
    world.spawn(Wire(train, world.spawn(Segment((-2 * x, y), (2 * x, y)))))
    assert world.run(4000, until=lambda: train[Velocity].x < 0)
    assert world.time == pytest.approx(math.pi * math.sqrt(radius**3 / (SI.G * 5.972e24)), rel=1e-8)


@pytest.mark.parametrize(
    ("small", "r"), [(0.5, 0.3), (0.5, 0.9), (0.5, 1.4), (1.0, 0.4), (1.0, 2.5)]
)
def test_overlapping_balls_attract_as_the_sum_over_one_of_them(small, r):
    world, _ = planet(parts=[Radius(1)])
    ball = world.spawn(Position(r, 0), Velocity(0, 0), Mass(1), Radius(small))
    cells = (np.arange(600) + 0.5) / 600
    s, cosine = np.meshgrid(small * cells, 2 * cells - 1)
    weights = s**2 / (s**2).sum()
    distance = np.sqrt(r * r + s * s + 2 * r * s * cosine)
    pull = (r + s * cosine) / np.maximum(distance, 1) ** 3
    depth = np.where(distance < 1, (3 - distance**2) / 2, 1 / distance)
    assert -acceleration(ball)[0] == pytest.approx((weights * pull).sum(), rel=1e-5)
    assert -energy(ball).potential == pytest.approx((weights * depth).sum(), rel=1e-5)


def test_the_gradient_turns_a_bar_towards_the_vertical():
    world, _ = planet(RigidRotation())
    bar = world.spawn(Position(1, 0), Orientation(0.3), *rigid_body(Box(0.1, 0.01, 0.01), mass=1))
    assert forces(bar).torque == pytest.approx([0, 0, -6.987e-4], rel=1e-4)


def test_tumbling_bodies_keep_energy_and_both_momenta_as_they_pass_through_a_ball():
    world = World(Gravity(G=1, extended=True), RigidRotation(), Integrator())
    world.spawn(Position(0, 0), Velocity(0, 0), Mass(3), Radius(1), Inertia(1, 1.1, 1.3))
    brick = rigid_body(Box(0.6, 0.3, 0.1), mass=1, velocity=(0, 0.3, 0.1))
    world.spawn(Position(2.5, 0), Orientation(1, (1, 2, 3)), AngularVelocity(1, 0, 2), *brick)
    before = np.array([momentum(world), angular_momentum(world)])
    world.run(12)
    assert np.array([momentum(world), angular_momentum(world)]) == pytest.approx(before, abs=1e-8)
    assert abs(energy(world).error) < 1e-8


@pytest.mark.parametrize("method", ["auto", "wisdom-holman"])
def test_an_oblate_planet_turns_the_plane_of_an_orbit(method):
    j2 = 1e-3
    world, earth = planet(RigidRotation(), method=method, parts=[Inertia(0.4, 0.4, 0.4 + j2)])
    satellite = world.spawn(*in_orbit(earth, 2, inclination=0.5, ascending_node=1))
    world.run(20 * orbit(satellite).period)
    drift = -1.5 * j2 / 4 * math.cos(0.5) * 20 * math.tau
    assert orbit(satellite).ascending_node - 1 == pytest.approx(drift, rel=0.01)


def test_it_is_refused_with_a_softening():
    with pytest.raises(SceneError, match="Radius"):
        Gravity(G=1, softening=0.1, extended=True)
