"""Scenes too large for the direct solver."""

import math

import numpy as np
import pytest
from scipy.spatial import KDTree

from newtonia import (
    Box,
    Collision,
    Fixed,
    Force,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Position,
    Radius,
    RigidRotation,
    Segment,
    Velocity,
    WallBounce,
    World,
    angular_momentum,
    energy,
    forces,
    momentum,
)

G = 9.81


def grid(*sides):
    return np.indices(sides).reshape(len(sides), -1).T + 0.5


def deepest_overlap(world, radius):
    places = world.array(Position)[-len(world.array(Velocity)) :]
    return 1 - KDTree(places).query(places, 2)[0][:, 1].min() / (2 * radius)


def pile(u, sides, gravity=G, restitution=0.0):
    far = {"right": 1.1 * sides[0] * u}
    if len(sides) == 3:
        far |= {"back": 0, "front": 1.1 * sides[2] * u}
    walls = WallBounce(left=0, bottom=0, restitution=restitution, **far)
    systems = walls, Collision(restitution), Friction(0.3, rolling=0.02), RigidRotation()
    world = World(Gravity(field=(0, -gravity * u)), *systems, Integrator())
    places = 1.1 * grid(*sides)
    places += world.rng.uniform(-0.04, 0.04, places.shape)
    ball = {Velocity: (0, 0), Mass: 1, Radius: u / 2, Inertia: Inertia.sphere(1, u / 2)}
    world.spawn_many({Position: places * u, **ball})
    return world


@pytest.mark.parametrize(("sides", "restitution"), [((20, 20), 0), ((12, 10), 0.7), ((7, 8, 7), 0)])
def test_a_pile_settles_and_then_neither_sinks_nor_creeps(u, sides, restitution):
    world = pile(u, sides, restitution=restitution)
    start = energy(world).total
    for _ in range(12):
        world.run(1)
        assert energy(world).total <= start
    settled = world.array(Position)
    world.run(5)
    assert np.abs(world.array(Position) - settled).max() < 1e-3 * u
    assert np.abs(world.array(Velocity)).max() < 1e-3 * u
    assert deepest_overlap(world, u / 2) < 0.02
    assert settled[:, : len(sides)].min() >= u / 2 * (1 - 1e-9)
    assert len(sides) == 3 or not settled[:, 2].any()
    assert abs(energy(world).error) < 0.02 * energy(world).dissipated


def test_grains_a_hundred_times_smaller_under_the_same_gravity_do_not_sink():
    world = pile(0.01, (15, 25), gravity=100 * G)
    world.run(2)
    assert deepest_overlap(world, 0.005) < 0.08
    assert np.abs(world.array(Velocity)).max() < 1e-2


def test_a_pile_carries_a_ball_a_thousand_times_as_heavy():
    world = pile(1, (20, 16))
    world.run(3)
    world.spawn(Position(11, 18), Velocity(0, 0), Mass(1000), Radius(0.5))
    world.run(8)
    assert deepest_overlap(world, 0.5) < 0.1


def test_the_walls_carry_a_piles_weight():
    world = pile(1, (20, 16))
    world.run(8)
    totals = [forces(ball).net for ball, _ in world.query(Mass)[::10]]
    assert np.abs(totals).max() < 1e-2 * G


def test_a_pyramid_of_210_boxes_stands(u):
    systems = WallBounce(bottom=0), Collision(), Friction(0.6), RigidRotation(), Integrator()
    world = World(Gravity(field=(0, -G * u)), *systems)
    places = u * np.array([(k + row / 2, row + 0.5) for row in range(20) for k in range(20 - row)])
    box = {Velocity: (0, 0), Mass: 1, Box: Box(u, u), Inertia: Inertia.box(1, u, u)}
    world.spawn_many({Position: places, **box})
    world.run(60)
    assert np.abs(world.array(Position)[:, :2] - places).max() < 0.02 * u
    assert np.abs(world.array(Velocity)).max() < 1e-4 * u


@pytest.mark.parametrize("gravity", [0, G])
def test_a_large_gas_is_exact_even_beside_a_ball_at_rest(u, gravity):
    walls = WallBounce(left=0, right=100 * u, bottom=0, top=100 * u)
    world = World(Gravity(field=(0, -gravity * u)), walls, Collision(), Integrator())
    world.spawn(Segment((90 * u, 0), (90 * u, 100 * u)), Fixed())
    world.spawn(Position(95 * u, u / 2), Velocity(0, 0), Mass(1), Radius(u / 2))
    speeds = world.rng.normal(0, 10 * u, (900, 2))
    world.spawn_many({Position: 3 * u * grid(30, 30), Velocity: speeds, Mass: 1, Radius: u / 2})
    start = energy(world).total
    world.run(3)
    assert energy(world).total == pytest.approx(start, rel=1e-9)
    assert deepest_overlap(world, u / 2) < 1e-9
    assert world.array(Position)[1:, 0].max() <= 89.5 * u


@pytest.mark.parametrize("count", [150, 900])
def test_a_gas_strewn_at_random_keeps_its_energy_as_its_overlaps_clear(count):
    side = 2 * math.sqrt(count)
    world = World(WallBounce(left=0, right=side, bottom=0, top=side), Collision(), Integrator())
    places, speeds = world.rng.uniform(0, side, (count, 2)), world.rng.normal(0, 5, (count, 2))
    world.spawn_many({Position: places, Velocity: speeds, Mass: 1, Radius: 0.5})
    start = energy(world).total
    world.run(5)
    assert energy(world).total == pytest.approx(start, rel=1e-9)
    assert deepest_overlap(world, 0.5) < 1e-9


def test_a_bullet_passes_through_neither_a_pile_nor_the_thin_floor_under_it():
    world = pile(1, (20, 16))
    world.system(WallBounce).bottom = None
    world.spawn(Segment((-1, 0), (23, 0)), Fixed())
    world.run(2)
    world.spawn(Position(11, 30), Velocity(0, -1000), Mass(5), Radius(0.2))
    start = energy(world).total
    world.run(0.5)
    assert world.array(Position)[:, 1].min() > 0.15
    assert energy(world).total < start


def test_a_rubble_pile_holds_together_under_its_own_gravity():
    world = World(Gravity(G=0.05), Collision(restitution=0), Friction(0.5), Integrator())
    places = 1.2 * (grid(13, 13) - 6.5) + world.rng.uniform(-0.05, 0.05, (169, 2))
    world.spawn_many({Position: places, Velocity: (0, 0), Mass: 1, Radius: 0.5})
    world.run(30)
    assert energy(world).kinetic < 1e-4 * energy(world).dissipated
    assert deepest_overlap(world, 0.5) < 0.01
    assert abs(energy(world).error) < 1e-3 * energy(world).dissipated
    assert np.abs(momentum(world)).max() < 1e-9


@pytest.mark.parametrize(
    ("sides", "shape", "friction"),
    [
        ((13, 13), Radius(0.5), 0),
        ((13, 13), Radius(0.5), 0.5),
        ((7, 7, 7), Radius(0.5), 0.5),
        ((10, 10), Box(1, 1), 0.5),
    ],
)
def test_a_spinning_rubble_pile_keeps_its_spin(sides, shape, friction):
    systems = Collision(restitution=0), Friction(friction), RigidRotation(), Integrator()
    world = World(Gravity(G=1), *systems)
    places = 1.1 * (grid(*sides) - sides[0] / 2)
    places += world.rng.uniform(-0.04, 0.04, places.shape)
    speeds = 0.3 * places[:, 1::-1] * (-1, 1)
    grain = {Mass: 1, type(shape): shape, Inertia: Inertia.sphere(1, 0.5)}
    world.spawn_many({Position: places, Velocity: speeds, **grain})
    spin, drift = angular_momentum(world)[2], momentum(world)
    world.run(6)
    assert angular_momentum(world)[2] == pytest.approx(spin, rel=1e-4)
    assert momentum(world) == pytest.approx(drift, abs=1e-9)


def test_a_rubble_pile_keeps_to_its_orbit():
    world = World(Gravity(G=1), Collision(restitution=0), Friction(0.5), RigidRotation())
    world.add(Integrator())
    world.spawn(Position(0, 0), Mass(1e5), Fixed())
    grain = {Mass: 1, Radius: 0.5, Inertia: Inertia.sphere(1, 0.5)}
    places = 1.02 * (grid(18, 18) - 9) + (300, 0)
    world.spawn_many({Position: places, Velocity: (0, math.sqrt(1e5 / 300)), **grain})
    start = angular_momentum(world)[2]
    world.run(6)
    assert angular_momentum(world)[2] == pytest.approx(start, rel=1e-8)


def test_a_clump_falls_as_one_body_would():
    class Squeeze(Force):
        def force(self, bodies, time):
            return -5 * (bodies.position - bodies.position.mean(axis=0))

    world = World(Gravity(field=(0, -G)), Squeeze(), Collision(restitution=0), Integrator())
    world.spawn_many({Position: grid(18, 18), Velocity: (0, 0), Mass: 1, Radius: 0.5})
    world.run(2)
    assert world.array(Position)[:, 1].mean() == pytest.approx(9 - G * 2**2 / 2, abs=1e-6)


def test_a_boulder_among_dust_and_a_far_off_body_are_handled_alike():
    world = World(Collision(), Integrator())
    world.spawn(Position(1e15, 0), Velocity(0, 0), Mass(1), Radius(1))
    world.spawn(Position(-1001, 0), Velocity(10, 0), Mass(1e12), Radius(1000))
    dust = np.column_stack([np.full(400, 1.0), np.linspace(-800, 800, 400)])
    world.spawn_many({Position: dust, Velocity: (0, 0), Mass: 1, Radius: 1})
    world.run(45)
    speeds = np.linalg.norm(world.array(Velocity)[2:], axis=1)
    assert speeds == pytest.approx(20 * np.sqrt(1 - (dust[:, 1] / 1001) ** 2), rel=1e-3)
