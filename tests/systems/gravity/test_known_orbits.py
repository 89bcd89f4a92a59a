"""Published and closed-form orbits, at the default settings unless a method is named."""

import itertools
import math

import numpy as np
import pytest

from newtonia import (
    ASTRONOMICAL,
    SI,
    Fixed,
    Gravity,
    Integrator,
    Mass,
    Position,
    Velocity,
    World,
    energy,
    in_orbit,
    orbit,
    record,
)
from newtonia_demos import figure_eight, solar_system, sun_earth_moon


@pytest.mark.parametrize("method", ["auto", "fehlberg"])
def test_an_eccentric_orbit_has_keplers_period_and_periapsis(method):
    world = World(Gravity(G=1), Integrator(method))
    world.spawn(Position(0, 0), Mass(1), Fixed())
    body = world.spawn(Position(1, 0), Velocity(0, 0.3))
    assert world.run(5, until=lambda: body[Position].y < 0)
    assert -body[Position].x == pytest.approx(0.09 / 1.91, rel=1e-9)
    assert world.run(5, until=lambda: body[Position].y > 0)
    assert world.time == pytest.approx(math.tau / 1.91**1.5, rel=1e-9)


@pytest.mark.parametrize("units", [SI, ASTRONOMICAL])
def test_a_year_at_one_au(units):
    world = World(Gravity(G=units.G), Integrator(), units=units)
    sun = world.spawn(Position(0, 0), Velocity(0, 0), Mass(ASTRONOMICAL.mass / units.mass))
    body, day = world.spawn(*in_orbit(sun, ASTRONOMICAL.length / units.length)), 86400 / units.time
    assert orbit(body).period / day == pytest.approx(365.2569, rel=1e-6)
    world.run(300 * day)
    world.run(100 * day, until=lambda: body[Position].y > 0)
    assert world.time / day == pytest.approx(365.2569, rel=1e-6)


def test_the_moons_range_over_3000_days():
    """The figures are from IAS15 and DOP853."""
    world = sun_earth_moon.build()
    earth, moon = world["Earth"], world["Moon"]
    apart = record(world, 5175718.849840255, 200, r=lambda: math.dist(*world.array(Position)[1:]))[
        "r"
    ]
    assert (apart.min(), apart.max()) == pytest.approx((348.761320, 384.720784), rel=1e-5)
    assert moon[Position].vector == pytest.approx([-62469.851823, 136532.728478, 0], abs=1e-3)
    assert orbit(moon).primary is earth


def test_the_figure_of_eight_closes():
    world = figure_eight.build()
    assert energy(world).total == pytest.approx(-1.2871419917663258, rel=1e-14)
    world.run(6.32591398)
    expected = [
        (0.97000434443, -0.24308754346),
        (-0.97000437449, 0.24308751554),
        (3.006e-8, 2.792e-8),
    ]
    assert world.array(Position)[:, :2] == pytest.approx(np.array(expected), abs=1e-10)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_pythagorean_problem(order):
    """Burrau 1913; Szebehely and Peters 1967. The end states are from a high-precision series."""
    at_10 = [
        (0.7784804101380854, 0.14139230029008618),
        (-2.0250924779781987, 0.0972193841460584),
        (1.1529857362997076, -0.16261088749089841),
    ]
    at_30 = [
        (0.8563404988973161, 2.28709366369625),
        (-0.8779838790318499, -0.8659638277157472),
        (0.1885828038870903, -0.6794851360451523),
    ]
    order = list(order)
    for method, time, expected, within in (("auto", 10, at_10, 1e-11), ("radau", 30, at_30, 1e-10)):
        world = World(Gravity(G=1), Integrator(method))
        places, masses = np.array([(1, 3), (-2, -1), (1, -1)]), np.array([3, 4, 5])
        world.spawn_many({Position: places[order], Velocity: (0, 0), Mass: masses[order]})
        world.run(time)
        assert world.array(Position)[:, :2] == pytest.approx(np.array(expected)[order], abs=within)


def test_the_earth_and_moon_are_where_horizons_has_them_27_years_on():
    """Point masses without relativity miss by 1,119 km and 461 km."""
    world, km = solar_system.build(), ASTRONOMICAL.length / 1e3
    world.run(845121600 / 86400)
    earth, moon = (world[name][Position].vector * km for name in ("Earth", "Moon"))
    assert math.dist(earth, (140720333.687, 48588972.935, 10489.620)) < 1200
    assert math.dist(moon - earth, (-270526.808, -287810.187, -34524.022)) < 500


def test_the_planets_have_their_sidereal_periods():
    days = {
        "Mercury": 87.969257,
        "Venus": 224.700799,
        "Earth": 365.25636,
        "Mars": 686.98,
        "Jupiter": 4332.589,
        "Saturn": 10755.698,
        "Uranus": 30685.4,
        "Neptune": 60189,
    }
    world = solar_system.build()
    places = []
    for _ in range(3100):
        places.append(world.array(Position)[:9])
        world.run(20)
    x, y, _ = (np.array(places) - np.array(places)[:, :1]).T[:, 1:]
    for turns, period in zip(np.unwrap(np.arctan2(y, x)) / math.tau, days.values(), strict=True):
        whole = math.floor(turns[-1] - turns[0])
        time = np.interp(turns[0] + whole, turns, 20.0 * np.arange(3100))
        assert time / whole == pytest.approx(period, rel=1e-3)


def test_radau_keeps_the_energy_of_the_planets_for_1000_years():
    world = solar_system.build(moon=False, method="radau")
    for _ in range(10):
        world.run(36525)
        assert abs(energy(world).error / energy(world).total) < 1e-14
