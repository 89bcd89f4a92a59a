"""The step that mutual gravity suggests. One unit of time is 1e4 here, well above the fallback."""

import math

import numpy as np
import pytest

from builders import star
from newtonia import (
    Gravity,
    Integrator,
    Mass,
    Position,
    Radius,
    SceneWarning,
    Velocity,
    World,
    energy,
    explode,
    in_orbit,
)

T = 1e4


def slow_star(method="auto", **options):
    return star(method=method, G=1 / T**2, **options)


@pytest.mark.parametrize("speed", [0, 0.3, 1, 1.4, math.sqrt(2), 30])
def test_a_fall_an_orbit_and_a_flyby_each_take_tens_to_hundreds_of_steps(speed):
    world, _ = slow_star()
    world.spawn(Position(1, 0), Velocity(0, speed / T))
    assert 2 < T / max(speed, 1) / world.dt < 200


def test_a_comet_that_starts_at_periapsis_does_not_pin_the_step():
    world, sun = slow_star()
    world.spawn(*in_orbit(sun, 1, 0.9))
    assert math.tau * T / world.dt < 1000


def test_debris_does_not_pin_the_step():
    world, sun = slow_star()
    planet = world.spawn(*in_orbit(sun, 1), Mass(1e-6), Radius(1e-5))
    before = world.dt
    explode(planet, 200, 0.3 / T)
    assert world.dt >= before / 128


def test_one_close_pair_does_not_pin_a_clouds_step():
    world = World(Gravity(G=1 / T**2), Integrator())
    places = np.random.default_rng(0).normal(size=(1000, 3))
    world.spawn_many({Position: places, Velocity: (0, 0), Mass: 1e-3})
    before = world.dt
    world.spawn(Position(*places[0] + 1e-9), Velocity(0, 0), Mass(1e-3))
    assert world.dt >= before / 2 > T / 1000


def test_a_fixed_step_resolves_periapsis():
    world, _ = slow_star("verlet")
    world.spawn(Position(1, 0), Velocity(0, 0.3 / T), Mass(1))
    world.run(5 * T)
    assert abs(energy(world).error / energy(world).total) < 1e-3


def test_a_fixed_step_that_would_miss_periapsis_is_doubted():
    world, _ = slow_star("verlet", dt=0.05 * T)
    world.spawn(Position(1, 0), Velocity(0, 0.3 / T))
    with pytest.warns(SceneWarning, match="too long for Gravity"):
        world.step()
