"""A `Capsule` against closed forms. `test_pairs.py` has its distance from every other shape."""

import math

import numpy as np
import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Capsule,
    Collision,
    Curve,
    Cylinder,
    Entered,
    Friction,
    Incline,
    Inertia,
    Left,
    Mass,
    Orientation,
    Periodic,
    Polygon,
    Polyhedron,
    Polyline,
    Position,
    Radius,
    Segment,
    Sensor,
    Velocity,
    WallBounce,
    energy,
    load,
    resting_on,
    rigid_body,
    save,
)
from systems.machines.parts import G, assert_account_closes, near, shop
from textbook import BOTH_SOLVERS, approx

pytestmark = BOTH_SOLVERS
PILL = Capsule(1, 0.1)
MOMENTS = Inertia.of(PILL, 1)


def pill(world, at, *more, v=(0, 0)):
    return world.spawn(Position(*at), *rigid_body(Capsule(1, 0.1), 1, velocity=v), *more)


def test_its_mass_and_inertia_are_those_of_its_slices():
    x = np.linspace(-0.8, 0.8, 400_001)
    squares = 0.09 - np.maximum(np.abs(x) - 0.5, 0) ** 2
    _, mass, inertia, _ = rigid_body(Capsule(1, 0.3), density=1)
    slices = math.pi * squares * (x[1] - x[0])
    assert mass.value == near(slices.sum())
    assert inertia.xx == near(slices @ squares / 2)
    assert inertia.yy == inertia.zz == near(slices @ (squares / 4 + x * x))


FLOORS = {
    "box": lambda: Box(4, 2),
    "block": lambda: Box(4, 2, 1),
    "narrow box": lambda: Box(0.4, 2),
    "narrow block": lambda: Box(0.4, 2, 0.4),
    "polygon": lambda: Polygon([(-1, 0), (1, 0), (0.4, 1), (0, 0.5), (-0.4, 1)]),
    "polyhedron": lambda: Polyhedron([(0.3, 1, 0.3), (-0.3, 1, 0.3), (0, 1, -0.3), (0, 0, 0)]),
    "segment": lambda: Segment((-0.3, 1), (2, 1)),
    "polyline": lambda: Polyline([(-2, 0), (-0.2, 1), (0.3, 1), (2, 0)]),
    "curve": lambda: Curve.graph(lambda x: 1 - (x * x - 0.09) ** 2, -1, 1),
    "hollow": lambda: Curve.arc((0, 1.1 + 1.2), 1.4, math.pi, math.tau),
    "cylinder": lambda: Cylinder(1, 1),
    "ball": lambda: Radius(1),
}


@pytest.mark.parametrize("floor", FLOORS)
def test_it_comes_to_rest_on(floor):
    world = shop(Collision(0.3), Friction(0.5), g=G)
    world.spawn(Position(0, 0), FLOORS[floor]())
    body = pill(world, (0, 1.3))
    world.run(1)
    assert body[Position].vector == approx((0, 1.1, 0), abs=1e-6, scale=0.1)
    assert energy(world).dissipated == near(0.2 * G, 1e-5)


@pytest.mark.parametrize("angle", [0.3, 1.2])
def test_an_end_strikes_the_floor(angle):
    world = shop(WallBounce(bottom=0))
    body = pill(world, (0, 0.5 * math.sin(angle) + 0.11), Orientation(angle), v=(0, -1))
    world.run(0.02)
    arm = 0.5 * math.cos(angle)
    impulse = 2 / (1 + arm**2 / MOMENTS.zz)
    assert body[Velocity].y == approx(impulse - 1, abs=1e-8, scale=1)
    assert body[AngularVelocity].z == near(-impulse * arm / MOMENTS.zz)


ALONG_Z = math.cos(math.pi / 4), 0, math.sin(math.pi / 4), 0


def crossing(world, at, *more):
    turn = Orientation()
    turn.quaternion = ALONG_Z
    return world.spawn(Position(*at), turn, Capsule(1, 0.1), *more)


@pytest.mark.parametrize("speed", [1, 300])
@pytest.mark.parametrize("other", ["ball", "capsule"])
def test_its_side_is_struck(other, speed):
    world = shop(Collision())
    body = pill(world, (0, 0))
    moving = Mass(1), Velocity(0, speed)
    if other == "ball":
        world.spawn(Position(0.3, -0.25), Radius(0.1), *moving)
    else:
        crossing(world, (0.3, -0.25), *moving)
    world.run(0.1 / speed)
    impulse = 2 * speed / (2 + 0.09 / MOMENTS.zz)
    assert body[Velocity].y == near(impulse)
    assert body[AngularVelocity].z == near(0.3 * impulse / MOMENTS.zz)


@pytest.mark.parametrize("other", ["segment", "capsule"])
def test_a_fast_one_does_not_pass_through(other):
    world = shop(Collision())
    if other == "segment":
        world.spawn(Segment((-0.1, 0), (0.1, 0)))
    else:
        crossing(world, (0, -0.1))
    body = pill(world, (0, 3.1), v=(0, -300))
    world.run(0.02)
    assert body[Position].y == near(3.1, 1e-6)


def test_it_rolls_down_an_incline_on_its_side():
    world = shop(Collision(), Friction(0.5), g=G)
    place, _ = resting_on(world.spawn(Incline(20, 4)), PILL, 3)
    body = crossing(world, place.vector, Mass(1), Inertia.of(PILL, 1), Velocity(0, 0))
    world.run(1)
    assert body[Velocity].speed == near(G * math.sin(math.radians(20)) / (1 + MOMENTS.xx / 0.01))
    assert_account_closes(world)


def test_it_slides_down_an_incline_lengthwise_and_is_saved(tmp_path):
    world = shop(Collision(), Friction(0.2), g=G)
    ramp = world.spawn(Incline(30, 4))
    body = world.spawn(*resting_on(ramp, PILL, 3), *rigid_body(Capsule(1, 0.1), 2))
    world.run(0.5)
    save(world, tmp_path / "pill.json")
    twin = load(tmp_path / "pill.json")
    world.run(0.5)
    twin.run(0.5)
    assert body[Velocity].speed == near(G * (0.5 - 0.2 * math.sqrt(0.75)))
    assert energy(twin) == energy(world)


@pytest.mark.parametrize("log", ["ball", "cylinder", "curve", "capsule"])
def test_it_rocks_on_a_log(log):
    """It rolls without slipping, so ω² = m g (R − r) / (I + m r²)."""
    world = shop(Collision(), Friction(1), g=G)
    shapes = {
        "ball": Radius(0.5),
        "cylinder": Cylinder(0.5, 1),
        "curve": Curve.arc((0, 0), 0.5, 0, 3),
    }
    if log == "capsule":
        crossing(world, (0, 0))[Capsule].radius = 0.5
    else:
        world.spawn(Position(0, 0), shapes[log])
    body = pill(world, (0, 0.6), v=(-0.001, 0))
    body[AngularVelocity].z = 0.01
    rate = math.sqrt(G * 0.4 / (MOMENTS.zz + 0.01))
    world.run(2.5 * math.pi / rate)
    assert body[Orientation].angle * rate / 0.01 == near(1, 1e-4)
    assert_account_closes(world)


def test_two_meet_across_a_periodic_box():
    world = shop(Collision(), Periodic(left=0, right=5))
    first, second = pill(world, (4.2, 0), v=(1, 0)), pill(world, (0.7, 0))
    world.run(0.5)
    assert (first[Velocity].x, second[Position].x) == near((0, 0.9))


def test_a_sensor_sees_it_and_can_be_one():
    world, times = shop(Collision()), []
    world.spawn(Position(2, 0), Orientation(math.pi / 2), Capsule(3, 0.2), Sensor())
    pill(world, (0, 0), v=(1, 0))
    for kind in (Entered, Left):
        world.on(kind, lambda event: times.append(event.time))
    world.run(3)
    assert times == near([1.2, 2.8])


@pytest.mark.parametrize("floor", ["box", "block", "narrow box", "narrow block"])
def test_one_that_is_put_into_a_shape_comes_out(floor):
    world = shop(Collision(0), g=G)
    world.spawn(Position(0, 0), FLOORS[floor]())
    body = pill(world, (0, 0.95))
    world.run(0.5)
    assert body[Position].vector == approx((0, 1.1, 0), abs=1e-6, scale=0.1)
