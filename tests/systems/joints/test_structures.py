"""Loops, redundant links, trees and hubs."""

import itertools
import math

import numpy as np
import pytest
from scipy.special import ellipk

from builders import solver_of
from newtonia import (
    AngularVelocity,
    Drag,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Pivot,
    Position,
    RigidRotation,
    Rod,
    Rope,
    SceneError,
    SimulationError,
    Velocity,
    World,
    angular_momentum,
    energy,
)
from systems.joints.scenes import G, bob, chain, falling, length_error, place
from textbook import BOTH_SOLVERS, approx, exact_only, tiny

pytestmark = BOTH_SOLVERS


def quarter_period(length, angle):
    return math.sqrt(length / G) * ellipk(math.sin(angle / 2) ** 2)


@pytest.mark.parametrize("seed", range(4))
def test_a_square_with_both_diagonals_swings_as_one_body(seed):
    world = falling()
    corners = [bob(world, x, y) for x, y in [(1, 0), (1, -1), (0, -1)]]
    pairs = list(itertools.combinations([(0, 0), *corners], 2))
    for k in np.random.default_rng(seed).permutation(6):
        world.spawn(Rod(*pairs[k]))
    assert world.run(2, until=lambda: corners[1][Position].x <= 0)
    assert world.time == approx(quarter_period(math.sqrt(2), math.pi / 4), rel=1e-10)
    world.run(10)
    assert length_error(world) < tiny(1e-14)
    assert abs(energy(world).error) < tiny(1e-10)


@pytest.mark.parametrize("method", ["auto", "rk4"])
def test_a_third_parallel_rod_does_not_lock_a_swing(method):
    world = falling(RigidRotation(), method=method)
    plank = bob(world, math.sin(1), -math.cos(1), Inertia.box(1, 2, 0.1))
    for x in (-1, 0.3, 1):
        world.spawn(Rod(plank, (x, 0), at_a=(x, 0)))
    assert world.run(2, until=lambda: plank[Position].x <= 0)
    assert world.time == approx(quarter_period(1, 1), rel=1e-7)
    world.run(10)
    assert length_error(world) < tiny(1e-13)
    assert energy(world).dissipated == energy(world).supplied == 0


@pytest.mark.parametrize("tilt", [0, 1e-7, 1e-4, 0.3])
def test_two_pivots_make_a_hinge(tilt):
    world = falling(RigidRotation())
    axis, side = np.array([math.cos(tilt), 0, math.sin(tilt)]), [-math.sin(tilt), 0, math.cos(tilt)]
    door = world.spawn(Position(*side), Velocity(0, 0), Mass(1), Inertia(0.5))
    hinges = [world.spawn(Pivot(door, at=way * axis)) for way in (-1, 1)]
    assert [hinge[Pivot].tension for hinge in hinges] == approx([G / 6] * 2)
    assert world.run(2, until=lambda: place(door) @ side <= 0)
    assert world.time == approx(quarter_period(1.5, math.pi / 2), rel=1e-10)


def test_a_hinge_between_tumbling_bodies_keeps_energy_and_angular_momentum():
    world = World(Joints(), RigidRotation(), Integrator())
    a = bob(world, -1, 0, Inertia(1, 2, 2.5, 0.1, 0.2, -0.3), AngularVelocity(1, 2, 3))
    b = bob(world, 1, 0, Inertia(0.4, 0.3, 0.2), AngularVelocity(-2, 0, 1), mass=2)
    for y in (-1, 1):
        world.spawn(Pivot(a, b, at=(0, y)))
    before = angular_momentum(world)
    world.step()
    lost = energy(world).dissipated
    world.run(20)
    assert angular_momentum(world) == approx(before, abs=1e-9)
    assert energy(world).dissipated == approx(lost, rel=0, abs=0) and lost > 0
    assert abs(energy(world).error) < tiny(1e-9)
    assert length_error(world) < tiny(1e-13)


def test_redundant_rods_share_a_load_by_least_squares():
    world = falling()
    lamp = bob(world, 0, -1)
    rods = [world.spawn(Rod(lamp, (x, 0))) for x in (-1, 1, 0)]
    world.run(1)
    assert [rod[Rod].tension for rod in rods] == approx([G / 8**0.5, G / 8**0.5, G / 2])
    assert place(lamp) == approx([0, -1, 0], abs=1e-14)


@pytest.mark.parametrize(("mass", "g"), [(1, 0), (3, 0), (3, G)])
def test_a_parallelogram_goes_through_its_dead_points(mass, g):
    """Drag slows unequal bobs unequally, so the coupling rod does have work to do."""
    world, alone = falling(Drag(linear=0.01), g=g), falling(Drag(linear=0.02), g=g)
    left, right = bob(world, 0, -1, velocity=(8, 0)), bob(world, 2, -1, mass=mass, velocity=(8, 0))
    for ends in [(left, (0, 0)), (right, (2, 0)), (left, right)]:
        world.spawn(Rod(*ends))
    both = bob(alone, 0, -1, mass=1 + mass, velocity=(8, 0))
    alone.spawn(Rod(both, (0, 0)))
    alone.solver = "exact"
    world.run(10)
    alone.run(10)
    assert place(left) == approx(place(both), abs=1e-6, scale=1)


@pytest.mark.parametrize("link", [Rod, Rope])
@pytest.mark.parametrize("count", [1, 2, 9])
@exact_only("a refusal")
def test_a_bridge_with_no_sag_is_refused(link, count):
    world = falling()
    last = chain(world, [(k + 1, 0) for k in range(count)], link)[-1]
    world.spawn(link(last, (count + 1, 0)))
    with pytest.raises(SimulationError, match="dead straight"):
        world.run(1)


def test_a_damped_bridge_settles_with_the_same_level_pull_in_every_rod():
    world = falling(Drag(linear=4))
    last = chain(world, [(k, -0.2 * min(k, 7 - k)) for k in range(1, 7)])[-1]
    world.spawn(Rod(last, (7, 0)))
    world.run(15)
    legs = [(rod, np.subtract(*rod._path())) for _, rod in world.query(Rod)]
    pulls = np.array([rod.tension * np.abs(leg) / rod.length for rod, leg in legs])
    assert pulls[:, 0] == approx(pulls[0, 0], rel=1e-8)
    assert pulls[:, 1] == approx(G * np.abs(np.arange(-3, 4)), abs=1e-7)


def test_lengths_that_contradict_each_other_stop_the_run():
    world = falling()
    ball = bob(world, 0, -1)
    for x in (-2, 2):
        world.spawn(Rod(ball, (x, 0), 1))
    with pytest.raises(SimulationError, match=f"every link on {ball}"):
        world.step()
    assert place(ball).tolist() == [0, -1, 0]


def test_a_pivot_that_cannot_close_stops_the_run():
    world = falling()
    ball = bob(world, 0, 0)
    world.spawn(Pivot(ball, at=(0, 0)))
    ball[Position].x = 1
    world.spawn(Pivot(ball, at=(1, 0)))
    with pytest.raises(SimulationError, match="every link"):
        world.step()


@pytest.mark.parametrize("seed", range(12))
def test_a_door_that_is_carried_off_goes_back_on_its_hinges(seed):
    rng, world = np.random.default_rng(seed), falling(RigidRotation())
    door = bob(world, 0, 0, Inertia.box(1, 0.6, 0.4, 0.2))
    for point in rng.uniform(-0.5, 0.5, (2, 3)):
        world.spawn(Pivot(door, at=point))
    door[Position].vector = rng.uniform(-3, 3, 3)
    world.step()
    assert length_error(world) < tiny(1e-14)


def stored_entries(world):
    matrix = solver_of(world).direct.problem.pattern.matrix
    return matrix.start[matrix.size]


@pytest.mark.parametrize(
    "parent", [lambda k: k - 1, lambda k: (k - 1) // 2, lambda k: 0], ids=["chain", "tree", "hub"]
)
def test_a_thousand_rods_stay_sparse_in_any_order(parent):
    world, rng = falling(), np.random.default_rng(1)
    depth = [1.0]
    for k in range(1, 1000):
        depth.append(depth[parent(k)] + 1)
    bodies = world.spawn_many({Position: [(0, -y) for y in depth], Velocity: (0, 0), Mass: 1.0})
    for k in rng.permutation(np.arange(1, 1000)):
        world.spawn(Rod(bodies[k], bodies[parent(k)]))
    top = world.spawn(Rod(bodies[0], (0, 0)))
    world.step()
    assert top[Rod].tension == approx(1000 * G, rel=1e-9)
    assert stored_entries(world) < 20 * 1000  # of a dense half million


def test_a_hub_moves_as_the_dense_equations_say():
    rng, world = np.random.default_rng(2), World(Joints(), Integrator())
    hub, spokes = bob(world, 0, 0, mass=3), rng.normal(size=(40, 3))
    speeds = np.cross(spokes, rng.normal(size=(40, 3)))
    tips = world.spawn_many({Position: spokes, Velocity: speeds, Mass: 0.5})
    rods = [world.spawn(Rod(hub, tip)) for tip in tips]
    lengths = np.linalg.norm(spokes, axis=1)
    along = spokes / lengths[:, None]
    expected = np.linalg.solve(2 * np.eye(40) + along @ along.T / 3, (speeds**2).sum(1) / lengths)
    assert [rod[Rod].tension for rod in rods] == approx(expected, rel=1e-10)
    world.run(1)
    assert abs(energy(world).error) < tiny(1e-9)


def test_too_many_rods_on_a_spinning_body_are_refused():
    world = falling(RigidRotation())
    wheel = bob(world, 0, 0, Inertia(1))
    for k in range(401):
        world.spawn(Rod(wheel, bob(world, k, -1), at_a=(1, 0)))
    with pytest.raises(SceneError, match="400 rods"):
        world.step()
