"""The demos of orbits show what they say they do."""

import numpy as np
import pytest

from newtonia import Mass, Position, Radius, Render, Velocity, energy, load, orbit, save
from newtonia_demos import asteroid_belt, cluster, fixed_stars, integrators, lander, orbits


def test_each_method_treats_the_energy_in_its_own_way():
    world = integrators.build()
    world.run(12)
    errors = [
        abs(energy(integrators.alone(world[name])[0]).total - (1.15**2 / 2 - 1))
        for name in integrators.COLORS
    ]
    assert errors[0] > 0.03 > errors[1] > errors[2] > errors[3] and errors[3] < 1e-6


def test_the_random_planets_include_both_kinds_of_orbit():
    world = orbits.build()
    periods = [orbit(planet).period for planet, _ in world.query(Position)[1:]]
    assert 2 <= np.isinf(periods).sum() <= 5


def test_the_debris_surrounds_the_sun():
    world = asteroid_belt.build(pieces=100)
    world.run(10_000)
    x, y, _ = world.array(Position)[2:].T
    assert np.histogram(np.arctan2(y, x), 6, (-np.pi, np.pi))[0].min() > 3


@pytest.mark.parametrize("stars", [2, 3])
def test_a_planet_among_fixed_stars_keeps_its_energy(stars):
    world = fixed_stars.build(stars)
    world.run(100)
    assert abs(energy(world).error) < 1e-14


def test_the_cluster_gathers_and_goes_on_bit_for_bit_from_a_snapshot(tmp_path):
    world = cluster.build(bodies=150)
    world.remove(Render)
    world.run(0.3)
    save(world, tmp_path / "cluster")
    twin = load(tmp_path / "cluster")
    for each in (world, twin):
        each.run(0.6)
    assert np.array_equal(world.array(Position), twin.array(Position))
    assert len(world.array(Radius)) < 100 and world.array(Mass).sum() == pytest.approx(1)


def test_the_lander_can_rest_on_the_moon():
    world = lander.build()
    ship, moon = world["Ship"], world["Moon"]
    assert orbit(ship).primary is world["Planet"]
    ship[Position].vector = moon[Position].vector + np.array([0.25, 0, 0])
    ship[Velocity] = moon[Velocity]
    world.run(3)
    assert orbit(ship).primary is moon
    assert np.linalg.norm(ship[Position].vector - moon[Position].vector) == pytest.approx(
        0.23, rel=1e-3
    )
