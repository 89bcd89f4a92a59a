"""Beads on wires."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from newtonia import (
    AngularVelocity,
    Collision,
    Curve,
    Driven,
    Gravity,
    Inertia,
    Polyline,
    Position,
    Radius,
    Rod,
    SceneError,
    Segment,
    Velocity,
    Wire,
    angular_momentum,
    energy,
    forces,
    momentum,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop
from textbook import BOTH_SOLVERS, approx

pytestmark = BOTH_SOLVERS


def thread(world, shape, at, v=(0, 0), friction=0.0, mass=1.0):
    bead = body(world, at, mass, v=v)
    return bead, world.spawn(Wire(bead, world.spawn(Position(0, 0), shape), friction))[Wire]


def cycloid(angle):
    return angle - math.sin(angle), math.cos(angle) - 1


@pytest.mark.parametrize("start", [0, 0.01, 1, 3])
def test_a_bead_reaches_the_bottom_of_a_cycloid_in_the_same_time_from_any_height(start):
    world = shop(g=G)
    bead, wire = thread(world, Curve.path(cycloid, 0, math.tau), cycloid(start))
    world.run(2, until=lambda: bead[Position].x >= math.pi)
    assert world.time == near(math.pi / math.sqrt(G), 1e-6)
    assert (wire.distance, wire.speed) == near(
        (4, math.sqrt(2 * G * (2 + cycloid(start)[1]))), 1e-6
    )
    assert_account_closes(world)


def test_a_bead_on_a_driven_hoop_stays_where_the_forces_balance():
    world, angle = shop(g=G), math.acos(G / 12.5)
    hoop = world.spawn(Curve.arc((0, 0), 0.5, 0, math.tau), AngularVelocity(0, 5, 0), Driven())
    x, y = 0.5 * math.sin(angle), -0.5 * math.cos(angle)
    bead = body(world, (x, y), v=(0, 0, -5 * x))
    wire = world.spawn(Wire(bead, hoop))[Wire]
    world.run(3)
    assert (bead[Position].y, wire.speed) == near((y, 0))
    assert wire.tension == near(12.5)


def test_a_bead_runs_down_a_helix():
    world = shop(g=G)
    helix = Curve.path(lambda a: (0.5 * math.cos(a), 0.1 * a, 0.5 * math.sin(a)), -40, 0)
    _, wire = thread(world, helix, (0.5, 0, 0))
    world.run(4)
    assert wire.speed == near(-4 * G * 0.1 / math.sqrt(0.26))
    assert_account_closes(world)


def test_a_bead_laps_a_closed_wire_and_flies_off_an_open_one():
    world = shop()
    _, wire = thread(world, Curve.arc((0, 0), 2, 0, math.tau), (2, 0), (0, 30))
    flier, other = thread(world, Curve.arc((0, 0), 1, 0, math.pi / 2), (1, 0), (0, 1))
    world.run(2)
    assert wire.distance == near(60)
    assert flier[Position].vector == near([math.pi / 2 - 2, 1, 0])
    assert (other.distance, other.tension) == near((math.pi / 2, 0))


@pytest.mark.parametrize("friction", [0.2, 0.6])
def test_friction_on_a_sloping_wire(friction):
    world = shop(Collision(), g=G)
    bead, wire = thread(world, Segment((0, 0), (30 * math.sqrt(3), -30)), (0, 0), friction=friction)
    bead[Radius] = Radius(0.1)
    world.run(2)
    assert wire.speed == near(max(0, G * (1 - friction * math.sqrt(3))))
    assert_account_closes(world)


def test_friction_on_a_level_ring_bears_on_the_weight_and_the_turn_together():
    world = shop(g=G)
    ring = Curve.path(lambda a: (math.cos(a), 0, math.sin(a)), 0, math.tau)
    _, wire = thread(world, ring, (1, 0, 0), (0, 0, 5), friction=0.2)
    world.run(0.7)
    exact = solve_ivp(lambda t, v: -0.2 * np.hypot(G, v * v), (0, 0.7), [5], rtol=1e-12, atol=1e-12)
    assert wire.speed == near(exact.y[0, -1])
    world.run(2)
    assert (wire.speed, energy(world).dissipated) == near((0, 12.5))


def test_a_free_hoop_and_its_bead_keep_their_momenta():
    world = shop()
    ellipse = Curve.path(lambda a: (2 * math.cos(a), math.sin(a)), 0, math.tau)
    hoop = body(world, (0, 0), 3.0, ellipse, Inertia(1, 4, 5), AngularVelocity(0.3, 0, 0))
    world.spawn(Wire(body(world, (2, 0), v=(0, 4)), hoop, friction=0.05))
    before = *momentum(world), *angular_momentum(world)
    world.run(3)
    assert (*momentum(world), *angular_momentum(world)) == near(before)
    assert energy(world).dissipated > 0.5
    assert_account_closes(world)


def test_a_corner_takes_the_speed_across_it_and_a_valley_catches_the_bead():
    world = shop(g=G)
    bead, wire = thread(world, Polyline([(-3, 1), (0, 0), (3, 1)]), (-3, 1))
    world.run(9, until=lambda: bead[Position].x > 0 >= bead[Velocity].x)
    assert bead[Position].y == near(0.8**2)
    world.run(20)
    assert (*bead[Position].vector, wire.speed) == near((0, 0, 0, 0))
    assert wire.force == near([0, G, 0])
    bead[Velocity].x = 3
    world.run(0.1)
    assert abs(bead[Position].x) < 0.3


def test_a_bead_that_is_caught_at_a_corner_goes_on_when_it_is_pulled_that_way():
    world = shop(g=G)
    bead, _ = thread(world, Polyline([(0, 1), (0, 0), (9, 0)]), (0, 1))
    world.run(1)
    assert bead[Position].vector == near([0, 0, 0])
    world.add(Gravity(field=(2, 0)))
    world.run(1)
    assert bead[Position].x == approx(1, abs=2 * world.dt)


def test_a_pendulum_on_a_bead_keeps_its_centre_of_mass():
    world = shop(g=G)
    bead, _ = thread(world, Segment((-5, 0), (5, 0)), (0, 0), mass=3.0)
    bob = body(world, (1, 0))
    world.spawn(Rod(bob, bead))
    world.run(2, until=lambda: bob[Position].x <= bead[Position].x)
    assert (bead[Position].x, bob[Velocity].x) == near((0.25, -math.sqrt(1.5 * G)))
    assert forces(bead).net == near([0, 0, 0], 1e-7)


def test_a_body_that_is_not_on_its_wire_is_told_where_to_go():
    world = shop()
    track, bead = world.spawn(Position(1, 0), Curve.arc((0, 0), 1, 0, 3)), body(world, (1, 1.5))
    with pytest.raises(SceneError, match=r"0.5 away.*Position\(1, 1, 0\)"):
        world.spawn(Wire(bead, track))
    with pytest.raises(SceneError, match="with the bead first"):
        world.spawn(Wire(track, bead))


def test_a_curve_with_no_position_stands_at_the_origin():
    world = shop(g=G)
    bead = body(world, (1, 1))
    wire = world.spawn(Wire(bead, world.spawn(Curve.graph(lambda x: x**2, -2, 2))))
    world.run(5, until=lambda: bead[Position].x <= 0)
    assert wire[Wire].speed == near(-math.sqrt(2 * G), 1e-6)
