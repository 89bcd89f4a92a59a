"""A user's PairForce, against sums over all pairs and against two-body theory."""

import math

import attrs
import numpy as np
import pytest
from pytest import approx

from newtonia import (
    Fixed,
    Integrator,
    Mass,
    PairForce,
    Position,
    SceneError,
    SimulationError,
    Velocity,
    World,
    angular_momentum,
    component,
    energy,
    momentum,
)


@component
class Load:
    value: float


class Inverse(PairForce):
    requires = (Load,)
    cutoff = None

    def force(self, a, b, r):
        return a.load * b.load / r**2

    def potential(self, a, b, r):
        return a.load * b.load / r


@attrs.define
class Soft(PairForce):
    cutoff: float = 1.0
    k: float = 100.0
    requires: tuple = ()

    def force(self, a, b, r):
        return self.k * (self.cutoff - r)

    def potential(self, a, b, r):
        return self.k * (self.cutoff - r) ** 2 / 2


def scatter(world, count, dimensions, size):
    points = world.rng.uniform(0, size, (count, dimensions))
    speeds = world.rng.normal(size=(count, dimensions))
    world.system(PairForce).requires = (Load,)
    loads = world.rng.uniform(-1, 1, count)
    world.spawn_many({Position: points, Velocity: speeds, Mass: 2.0, Load: loads})


@pytest.mark.parametrize(
    ("law", "count", "dimensions"),
    [(Inverse(), 3, 3), (Inverse(), 200, 2), (Soft(), 40, 2), (Soft(), 1500, 3), (Soft(3), 300, 2)],
)
def test_forces_and_energy_equal_the_sum_over_all_pairs(law, count, dimensions):
    world = World(law, Integrator("euler"), dt=1e-7)
    scatter(world, count, dimensions, size=6)
    x, v, load = world.arrays(Position, Velocity, Load)
    apart = x[:, None] - x
    r = np.linalg.norm(apart, axis=2) + np.diag([np.inf] * count)
    if law.cutoff:
        overlap = np.maximum(law.cutoff - r, 0)
        size, stored = 100 * overlap, 50 * overlap**2
    else:
        size, stored = np.outer(load, load) / r**2, np.outer(load, load) / r
    assert energy(world).potential == approx(stored.sum() / 2, rel=1e-11)
    world.step()
    expected = ((size / r)[:, :, None] * apart).sum(axis=1)
    assert 2 * (world.array(Velocity) - v) / 1e-7 == approx(expected, rel=1e-6, abs=1e-7)


def test_a_fixed_charge_scatters_by_rutherfords_angle():
    world = World(Inverse(), Integrator())
    world.spawn(Position(0, 0), Fixed(), Load(2))
    world.spawn(Position(0, 5), Velocity(0, 0), Mass(1))
    # At closest approach on a path with E = ½ and b = 2, which is turned through 90°.
    nearest = 2 + math.sqrt(8)
    alpha = world.spawn(Position(nearest, 0), Velocity(0, 2 / nearest), Mass(1), Load(1))
    world.dt = 100
    world.run(1e4)
    assert math.atan2(alpha[Velocity].y, alpha[Velocity].x) == approx(math.pi / 4, abs=1e-6)


def test_a_crowd_keeps_momentum_and_energy_and_the_bits_of_a_copy():
    world = World(Soft(), Integrator())
    scatter(world, 400, 2, size=25)
    start, spin = momentum(world), angular_momentum(world)
    world.run(60 * world.dt)
    twin = world.copy()  # which searches for its neighbours at other moments
    for each in (world, twin):
        each.run(1)
    assert (world.array(Position) == twin.array(Position)).all()
    assert not world.array(Position)[:, 2].any()
    assert momentum(world) == approx(start, abs=1e-10)
    assert angular_momentum(world) == approx(spin, abs=1e-8)
    assert abs(energy(world).error) < 1e-4 * energy(world).total


@pytest.mark.parametrize("unit", [1e-10, 1, 1e6])
@pytest.mark.parametrize("method", ["auto", "verlet"])
def test_fast_bodies_from_beyond_the_cutoff_do_not_pass_through(unit, method):
    world = World(Soft(cutoff=0.1 * unit, k=1e8), Integrator(method))
    left = world.spawn(Position(-3 * unit, 0), Velocity(300 * unit, 0), Mass(1))
    world.spawn(Position(3 * unit, 0), Velocity(-300 * unit, 0), Mass(1))
    world.run(0.02)
    assert left[Velocity].x == approx(-300 * unit, rel=2e-3, abs=0)


def test_a_dashpot_books_its_loss():
    class Dashpot(PairForce):
        dissipative = True

        def force(self, a, b, r):
            return -((a.velocity - b.velocity) * (a.position - b.position)).sum(axis=1) / r

    world = World(Dashpot(), Integrator())
    world.spawn_many({Position: [(0, 0), (5, 0)], Velocity: [(1, 0), (-1, 0)], Mass: 1})
    world.run(1)
    assert energy(world).dissipated == approx(1 - math.exp(-4), rel=1e-9)


def test_a_changed_class_attribute_moves_the_cutoff():
    class Near(Inverse):
        cutoff = 1

    world = World(Near(), Integrator())
    world.spawn_many({Position: [(0, 0), (2, 0)], Velocity: (0, 0), Mass: 1, Load: 1})
    assert energy(world).potential == 0
    Near.cutoff = 3
    assert energy(world).potential == 0.5


def test_two_at_one_place_are_both_named_unless_the_force_is_finite():
    both = {Position: [(1, 1), (1, 1)], Velocity: (0, 0), Mass: 1}
    world = World(Soft(), Integrator())
    world.spawn_many(both)
    world.run(0.1)
    assert (world.array(Position)[:, :2] == 1).all()
    world = World(Inverse(), Integrator())
    world.spawn_many(both | {Load: 1})
    with np.errstate(all="ignore"), pytest.raises(SimulationError, match="entity 1 and entity 2"):
        world.step()


@pytest.mark.parametrize("cutoff", [0, -1, math.nan, "far"])
def test_a_bad_cutoff_is_refused(cutoff):
    with pytest.raises(SceneError, match=r"Soft\.cutoff"):
        World(Soft(cutoff))


def test_a_potential_that_reads_the_worlds_time_supplies_its_change():
    class Swelling(PairForce):
        def force(self, a, b, r):
            return self.world.time

        def potential(self, a, b, r):
            return -self.world.time * r

    world = World(Swelling(), Integrator())
    world.spawn_many({Position: [(0, 0), (1, 0)], Velocity: (0, 0), Mass: 1})
    world.run(1)
    # r = 1 + t³ / 3, and the supply is −∫ r dt.
    assert energy(world).supplied == approx(-13 / 12, rel=1e-9)


def test_a_crowd_cuts_its_step_for_an_encounter():
    world = World(Inverse(), Integrator())
    scatter(world, 501, 2, size=20)
    world.run(0.1)
    assert abs(energy(world).error) < 5e-3 * energy(world).kinetic


def test_a_ring_of_many_fixed_charges_is_no_crowd():
    world = World(Inverse(), Integrator())
    angles = np.linspace(0, 2 * math.pi, 800, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    world.spawn_many({Position: ring[:300], Fixed: Fixed(), Load: 1 / 800})
    bead = world.spawn(Position(0, 0, 0.75), Velocity(0, 0), Mass(1), Load(-1))
    world.spawn_many({Position: ring[300:], Fixed: Fixed(), Load: 1 / 800})
    assert world.run(5, until=lambda: bead[Position].z < 0)
    # It falls from U = −1 / 1.25 to U = −1.
    assert bead[Velocity].speed == approx(math.sqrt(0.4), rel=1e-10)
