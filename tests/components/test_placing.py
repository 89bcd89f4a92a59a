"""Bodies and angles as a textbook gives them."""

import itertools
import math

import pytest

from newtonia import (
    Box,
    Collision,
    Curve,
    Cylinder,
    Friction,
    Gravity,
    Incline,
    Inertia,
    Integrator,
    Mass,
    Orientation,
    Polygon,
    Polyhedron,
    Position,
    Radius,
    RigidRotation,
    SceneError,
    Segment,
    Velocity,
    WallBounce,
    World,
    resting_on,
    rigid_body,
)
from textbook import BOTH_SOLVERS, approx

G = 9.81


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        (Radius(3), 36 * math.pi),
        (Box(2, 3), 6),
        (Box(2, 3, 4), 24),
        (Cylinder(2, 3), 12 * math.pi),
        (Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]), 3),
        (Polyhedron(list(itertools.product((-1, 1), repeat=3))), 8),
        (Segment((0, 0), (3, 4)), 5),
        (Curve.arc((0, 0), 1, 0, math.pi), math.pi),
    ],
)
def test_a_density_gives_the_mass(shape, size):
    _, mass, inertia, velocity = rigid_body(shape, density=2, velocity=(1, 2))
    assert mass.value == pytest.approx(2 * size)
    assert (inertia, velocity) == (Inertia.of(shape, mass.value), Velocity(1, 2))


def test_polar_is_exact_along_the_axes():
    assert Velocity.polar(5, degrees=90) == Velocity(0, 5)
    assert Position.polar(2, degrees=-180) == Position(-2, 0)
    for degrees in range(-400, 400, 37):
        angle = math.radians(degrees)
        expected = [2 * math.cos(angle), 2 * math.sin(angle), 0]
        assert Position.polar(2, degrees).vector == pytest.approx(expected)


def test_degrees_stand_beside_radians():
    turn = Orientation(degrees=30)
    assert turn.angle == pytest.approx(math.pi / 6)
    turn.degrees += 15
    assert turn.angle == pytest.approx(math.pi / 4)


@BOTH_SOLVERS
@pytest.mark.parametrize(("shape", "share"), [(Radius(0.1), 5 / 7), (Cylinder(0.1, 0.2), 2 / 3)])
def test_round_shapes_roll_down_a_placed_and_turned_incline(shape, share):
    world = World(Gravity(field=(0, -G)), Collision(), Friction(1), RigidRotation(), Integrator())
    ramp = world.spawn(Incline(20, 5), Position(3, -1), Orientation(degrees=10))
    body = world.spawn(*resting_on(ramp, shape, 4), *rigid_body(shape, 1))
    world.run(1)
    assert body[Velocity].speed == approx(share * G / 2, rel=1e-7)


@BOTH_SOLVERS
def test_a_free_incline_recoils():
    world = World(
        Gravity(field=(0, -G)), Collision(), WallBounce(bottom=0), RigidRotation(), Integrator()
    )
    wedge = world.spawn(Position(0, 0), *rigid_body(Incline(30, 4), mass=5))
    crate = Box(0.2, 0.2)
    world.spawn(*resting_on(wedge, crate, 3), *rigid_body(crate, mass=2))
    world.run(0.5)
    assert wedge[Velocity].x == approx(0.5 * 2 * G * 3**0.5 / 4 / (5 + 2 / 4), rel=1e-7)


def test_an_edit_of_an_incline_takes_effect():
    world = World(Gravity(field=(0, -G)), Collision(), Integrator())
    ramp = world.spawn(Incline(10, 9))
    world.step()
    ramp[Incline].degrees = 30
    ball = world.spawn(resting_on(ramp, Radius(0.1), 8)[0], Radius(0.1), Velocity(0, 0), Mass(1))
    world.run(1)
    assert ball[Velocity].speed == pytest.approx(G / 2)


def test_bad_input_is_refused():
    ramp = (world := World()).spawn(Incline(30, 2))
    for mistake, remedy in [
        (lambda: rigid_body(Radius(1)), "mass or a density"),
        (lambda: rigid_body(2, Radius(1)), "no shape"),
        (lambda: Incline(90, 1), "between 0 and 90"),
        (lambda: resting_on(ramp, Radius(1), 3), "longer"),
        (lambda: resting_on(world.spawn(Radius(1)), Radius(1), 1), "entity of an Incline"),
        (lambda: Orientation(1, degrees=30), "either"),
    ]:
        with pytest.raises(SceneError, match=remedy):
            mistake()
