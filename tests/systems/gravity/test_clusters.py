"""A crowd under gravity follows its close encounters."""

import math

import numpy as np
import pytest

from builders import bits
from newtonia import Fixed, Gravity, Integrator, Mass, Position, Velocity, World, energy, orbit


def cold_cloud(count, *systems, **options):
    world = World(Gravity(G=1, **options), *(systems or [Integrator()]), seed=1)
    places = world.rng.normal(0, 1, (count, 3))
    world.spawn_many({Position: places, Velocity: (0, 0), Mass: 1 / count})
    return world


@pytest.mark.parametrize(
    ("count", "options"),
    [(100, {}), (600, {}), (600, {"method": "tree"}), (600, {"softening": 1e-4})],
)
def test_a_cold_cloud_collapses_and_keeps_its_energy(count, options):
    world = cold_cloud(count, **options)
    start = energy(world).total
    world.run(4)
    assert energy(world).total == pytest.approx(start, rel=1e-3)


def test_each_star_moves_as_gauss_radau_has_it():
    quick, exact = cold_cloud(100), cold_cloud(100, Integrator("radau"))
    quick.run(1)
    exact.run(1)
    assert np.abs(quick.array(Position) - exact.array(Position)).max() < 1e-4


def test_a_tight_pair_keeps_its_orbit_and_its_phase():
    world = cold_cloud(600)
    a, mass = 1e-4, 1e-3
    speed = math.sqrt(mass / a / 2)
    pair = [
        world.spawn(Position(6 + s * a / 2, 0), Velocity(0, s * speed), Mass(mass)) for s in (1, -1)
    ]
    world.run(100 * math.pi * a / speed)
    assert orbit(*pair).eccentricity < 1e-5
    assert pair[0][Position].vector - pair[1][Position].vector == pytest.approx(
        (a, 0, 0), abs=2e-3 * a
    )


def test_test_particles_swing_round_a_fixed_mass():
    world = World(Gravity(G=1), Integrator())
    world.spawn(Position(0, 0), Mass(1), Fixed())
    speeds = np.linspace(0.01, 1, 20_001)
    world.spawn_many({Position: (1, 0), Velocity: np.column_stack([0 * speeds, speeds])})
    world.run(1.5)
    x, v = world.arrays(Position, Velocity)
    found = (v * v).sum(axis=1) / 2 - 1 / np.linalg.norm(x, axis=1)
    assert found == pytest.approx(speeds**2 / 2 - 1, abs=5e-3)


def test_a_copy_goes_on_with_the_same_bits():
    world = cold_cloud(300)
    world.run(2)
    twin = world.copy()
    world.run(1)
    for _ in range(4):
        energy(twin)
        twin.run(0.25)
    assert bits(twin) == bits(world)
