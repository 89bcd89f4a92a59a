"""Slips with which a scene still runs. Each is warned of, whatever else the scene holds."""

import warnings

import pytest

from newtonia import (
    Box,
    Collision,
    Cylinder,
    Fixed,
    Force,
    Friction,
    Gravity,
    Incline,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    Spring,
    Springs,
    System,
    Velocity,
    WallBounce,
    World,
    component,
    resting_on,
    rigid_body,
)

AT_REST = Velocity(0, 0), Mass(1)


class Idle(System):
    def process(self, dt):
        pass


def add_floor_and_crowd(world):
    world.add(WallBounce(bottom=-1))
    places = [(k + 10, 0) for k in range(30)]
    world.spawn_many({Position: places, Velocity: (0, 0), Mass: 1, Radius: 0.1})


COMPANY = pytest.mark.parametrize(
    "company",
    [
        lambda world: None,
        lambda world: world.add(Idle()),
        lambda world: world.spawn(Position(-9, 0), Fixed(), Radius(1)),
        add_floor_and_crowd,
    ],
    ids=["alone", "rule", "post", "crowd"],
)


def said_by(world):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        world.step()
        world.step()
    return [str(warning.message) for warning in caught]


def on_a_slope(*parts):
    gravity = Gravity(field=(0, -9.81))
    world = World(gravity, Collision(), Friction(0.8), RigidRotation(), Integrator())
    world.spawn(*resting_on(world.spawn(Incline(20, 4)), parts[0], distance=2), *parts)
    return world


@COMPANY
@pytest.mark.parametrize("shape", [Radius(0.1), Box(0.4, 0.2)], ids=repr)
def test_rigid_rotation_with_no_inertia(shape, company):
    company(world := on_a_slope(shape, *AT_REST))
    (text,) = said_by(world)
    assert "no free body has an Inertia" in text
    assert "rigid_body(shape, mass)" in text


def test_the_inertia_of_a_fixed_wheel_does_not_count():
    world = on_a_slope(Radius(0.1), *AT_REST)
    world.spawn(Position(9, 0), Fixed(), Radius(1), Inertia(1))
    assert "no free body has an Inertia" in said_by(world)[0]


def test_a_rigid_body_and_a_point_are_no_slip():
    assert said_by(on_a_slope(*rigid_body(Radius(0.1), mass=1))) == []
    world = World(RigidRotation(), Integrator())
    world.spawn(Position(0, 0), *AT_REST)
    assert said_by(world) == []


@component
class Sailing:
    pass


class Wind(Force):
    requires = (Radius,)

    def force(self, bodies, time):
        return bodies.radius[:, None] * (1, 0, 0)


class WindOnSails(Wind):
    requires = (Radius, Sailing)


@COMPANY
@pytest.mark.parametrize("shape", [Box(1, 1), Cylinder(1, 1)], ids=repr)
@pytest.mark.parametrize("is_late", [False, True])
def test_a_force_that_requires_another_shape(is_late, shape, company):
    company(world := World(Wind(), Integrator()))
    world.spawn(Position(0, 0), Radius(0.5), *AT_REST)
    if is_late:
        world.step()
        world.spawn(Position(0, 3), Radius(0.5), *AT_REST)
        assert said_by(world) == []
    world.spawn(Position(5, 5), shape, *AT_REST)
    (text,) = said_by(world)
    assert (
        f"Wind requires a Radius, so it does not act on a body with a {type(shape).__name__}"
        in text
    )
    assert "ShapeForce" in text


def test_a_shape_that_is_fixed_or_unmarked_is_left_out_on_purpose():
    for wind, parts in [(Wind(), [Fixed()]), (WindOnSails(), AT_REST)]:
        world = World(wind, WindOnSails(), Integrator())
        world.spawn(Position(0, 0), Radius(0.5), Sailing(), *AT_REST)
        world.spawn(Position(5, 5), Box(1, 1), *parts)
        assert said_by(world) == []


@COMPANY
@pytest.mark.parametrize("more", [(), (Velocity(0, 0),), (Position(0, 1), Velocity(0, 0))], ids=len)
@pytest.mark.parametrize("link", [Rope, Rod, lambda *ends: Spring(*ends, stiffness=5)])
def test_a_mass_on_a_link(link, more, company):
    company(world := World(Joints(), Springs(), Integrator()))
    world.spawn(link(world.spawn(Position(0, 0), *AT_REST), (0, 2)), Mass(1), *more)
    (text,) = said_by(world)
    assert "is weightless" in text
    assert "chain(" in text


def test_a_mass_on_a_link_hides_no_other_slip():
    world = World(Joints(), Integrator())
    world.spawn(Rope(world.spawn(Position(0, 0), *AT_REST), (0, 2)), Mass(1))
    world.spawn(Position(3, 0), Mass(1))
    on_link, on_body = said_by(world)
    assert "chain(" in on_link
    assert "Add Velocity(0, 0)" in on_body
