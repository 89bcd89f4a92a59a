"""Orbital elements from a body's motion, and the motion from the elements."""

import math

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import star
from newtonia import (
    ASTRONOMICAL,
    SI,
    Driven,
    Fixed,
    Gravity,
    Integrator,
    Mass,
    Position,
    SceneError,
    SceneWarning,
    Units,
    Velocity,
    World,
    in_orbit,
    load,
    orbit,
    save,
)
from newtonia_demos import solar_system

ANGLES = "inclination", "ascending_node", "periapsis_argument", "true_anomaly"


def launched(place, motion, mu=1.0):
    return orbit(star(mass=mu)[0].spawn(Position(*place), Velocity(*motion)))


def test_vallados_example():
    """Fundamentals of Astrodynamics, example 2-5."""
    found = launched((6524.834, 6862.875, 6448.296), (4.901327, 5.533756, -1.976341), 398600.4418)
    sizes = found.semi_major_axis, found.eccentricity, found.period
    assert sizes == pytest.approx(
        (36127.33761967866, 0.8328533984875215, 68338.41739684306), rel=1e-12
    )
    degrees = [math.degrees(getattr(found, name)) for name in ANGLES]
    assert degrees == pytest.approx(
        [87.86912617702644, 227.8982603572737, 53.38493061845978, 92.33515676213736], rel=1e-12
    )


@pytest.mark.parametrize(
    "motion, a, e, periapsis, apoapsis, period",
    [
        ((0, 1), 1, 0, 1, 1, math.tau),
        ((0, -1), 1, 0, 1, 1, math.tau),
        ((0, 0.3), 1 / 1.91, 0.91, 0.09 / 1.91, 1, math.tau / 1.91**1.5),
        ((0, math.sqrt(2)), math.inf, 1, 1, math.inf, math.inf),
        ((0, 1.5), -4, 1.25, 1, math.inf, math.inf),
        ((0, 0), 0.5, 1, 0, 1, math.tau / 8**0.5),
        ((2, 0), -0.5, 1, 0, math.inf, math.inf),
    ],
)
def test_every_conic(motion, a, e, periapsis, apoapsis, period):
    o = launched((1, 0), motion)
    found = o.semi_major_axis, o.eccentricity, o.periapsis, o.apoapsis, o.period
    assert found == pytest.approx((a, e, periapsis, apoapsis, period), rel=1e-12, abs=1e-15)
    assert o.inclination == (math.pi if motion[1] < 0 else 0)


parts = st.tuples(*[st.sampled_from([0, 0, 1, -1, 0.5, 1e-9])] * 3)


@given(parts.filter(any), parts)
def test_no_start_gives_nan(place, motion):
    assert not np.isnan(attrs.astuple(launched(place, motion), recurse=False)[:-1]).any()


@given(
    e=st.sampled_from([0, 1e-9, 0.3, 0.99, 1, 1.7]),
    tilt=st.sampled_from([0, 0.4, math.pi / 2, 2.5, math.pi]),
    angles=st.tuples(st.floats(0, 6), st.floats(0, 6), st.floats(-2, 2)),
)
def test_in_orbit_and_orbit_undo_each_other(e, tilt, angles):
    world = World(Gravity(G=3), Integrator())
    sun = world.spawn(Position(1, 2), Velocity(-1, 0.5), Mass(2))
    place, motion = in_orbit(sun, None, e, tilt, *angles, periapsis=1.5, mass=0.5)
    o = orbit(world.spawn(place, motion, Mass(0.5)))
    assert (o.periapsis, o.eccentricity, o.inclination) == pytest.approx((1.5, e, tilt), abs=1e-12)
    again = in_orbit(
        sun,
        None,
        o.eccentricity,
        *(getattr(o, name) for name in ANGLES),
        periapsis=o.periapsis,
        mass=0.5,
    )
    assert again[0].vector == pytest.approx(place.vector, abs=1e-11)
    assert again[1].vector == pytest.approx(motion.vector, abs=1e-11)
    assert (place.z, motion.z) == (0, 0) or 0 < tilt < math.pi


def test_a_heavy_pair_has_the_period_of_its_total_mass():
    world = World(Gravity(G=1), Integrator())
    first = world.spawn(Position(0, 0), Velocity(0, 0), Mass(3))
    second = world.spawn(*in_orbit(first, 1, mass=1), Mass(1))
    assert [orbit(first).period, orbit(second).period] == pytest.approx([math.pi, math.pi])
    world.run(math.pi)
    assert second[Position].vector - first[Position].vector == pytest.approx([1, 0, 0], abs=1e-12)


def test_a_driven_primary_does_not_recoil_however_light_it_is():
    world = World(Gravity(G=1), Integrator())
    centre = world.spawn(Driven(lambda t: (0, 0)), Mass(1))
    world.spawn(Position(1e6, 0), Velocity(0, 0), Mass(3))
    body = world.spawn(*in_orbit(centre, 1, mass=3), Mass(3))
    assert orbit(body).primary is centre and orbit(body).period == pytest.approx(math.tau)
    world.run(math.tau)
    assert body[Position].vector == pytest.approx([1, 0, 0], abs=1e-8)


def test_the_primary_is_chosen_by_sphere_of_influence():
    """The Sun pulls the Moon harder than the Earth does. The Moon's sphere reaches 66,000 km."""
    world, km = solar_system.build(), 1e3 / ASTRONOMICAL.length
    sun, earth, moon = world["Sun"], world["Earth"], world["Moon"]
    assert orbit(moon).primary is earth and orbit(earth).primary is sun
    assert orbit(moon, around=sun).period == pytest.approx(365, rel=0.1)
    for near, distance, primary in ((moon, 6e4, moon), (moon, 8e4, earth), (earth, 1.1e6, sun)):
        assert orbit(world.spawn(*in_orbit(near, distance * km))).primary is primary


def test_between_equal_stars_the_nearer_is_the_primary():
    world, first = star()
    second = world.spawn(Position(10, 0), Mass(1), Fixed())
    planets = [world.spawn(Position(x, 0), Velocity(0, 1)) for x in (1, 9)]
    assert [orbit(planet).primary for planet in planets] == [first, second]


@pytest.mark.parametrize(
    "elements", [(1, 1), (1, 1.5), (-1, 0.5), (1, -0.1), (-1, 2, 0, 0, 0, 3), (), ("far",)]
)
def test_impossible_elements_are_refused(elements):
    with pytest.raises(SceneError):
        in_orbit(star()[1], *elements)


def test_degrees_are_doubted():
    with pytest.warns(SceneWarning, match="inclination.*degrees"):
        in_orbit(star()[1], 1, inclination=30)


def test_an_orbit_needs_gravity_and_another_body_elsewhere():
    with pytest.raises(SceneError, match="mutual gravity"):
        orbit(World().spawn(Position(0, 0)))
    world, sun = star()
    with pytest.raises(SceneError, match="nothing to orbit"):
        orbit(sun)
    with pytest.raises(SceneError, match="same point"):
        orbit(world.spawn(Position(0, 0), Velocity(1, 0)))


def test_units():
    earths = Units(length=1e6, mass=5.974e24, G=1)
    assert (earths.G, earths.time) == (1, pytest.approx(50.08, abs=1e-3))
    assert pytest.approx(6.6743e-11, rel=1e-15) == SI.G
    assert math.sqrt(ASTRONOMICAL.G) == pytest.approx(0.01720209895, rel=1e-9)  # Gauss's constant
    assert Units(length=1e6, time=earths.time, G=1).mass == pytest.approx(5.974e24)
    assert Units(mass=5.974e24, time=earths.time, G=1).length == pytest.approx(1e6)
    labels = [(u.length_label, u.time_label) for u in (SI, ASTRONOMICAL, earths)]
    assert labels == [("m", "s"), ("au", "day"), ("1000 km", "50.08 s")]


@pytest.mark.parametrize(
    "sizes",
    [
        {"length": 0},
        {"mass": "heavy"},
        {"length": 1e-200},
        {"length": 1, "mass": 1, "time": 1, "G": 1},
    ],
)
def test_bad_units_are_refused(sizes):
    with pytest.raises(SceneError):
        Units(**sizes)


def test_units_survive_a_copy_and_a_snapshot(tmp_path):
    world = World(units=Units(length=1e6, mass=5.974e24, G=1))
    save(world, tmp_path / "world")
    assert world.copy().units == load(tmp_path / "world").units == world.units
