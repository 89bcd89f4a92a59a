import numpy as np
import pytest

from newtonia import (
    Box,
    Collision,
    Curve,
    Fixed,
    Friction,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Material,
    Name,
    Orientation,
    Pivot,
    Polygon,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    SceneError,
    SceneWarning,
    Segment,
    SimulationError,
    Velocity,
    WallBounce,
    World,
)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: WallBounce(left=2, right=1), "no room"),
        (lambda: WallBounce(bottom=0, restitution=1.5), "from 0 to 1"),
        (lambda: Collision(restitution="bouncy"), "must be a number"),
        (lambda: Friction(kinetic=0.5, static=0.3), "at least as large"),
        (lambda: Friction(rolling=-1), "zero or more"),
        (lambda: Box(1, 0), "greater than zero"),
        (lambda: Segment((1, 1), (1, 1)), "two different points"),
        (lambda: Segment((0, 0, 1), (1, 1)), "x-y plane"),
        (lambda: Polygon([]), "corners"),
        (lambda: Polygon([(0, 0), (1, 0), (2, 0)]), "corners"),
        (lambda: Polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), "crosses itself"),
    ],
)
def test_bad_values_are_refused(make, words):
    with pytest.raises(SceneError, match=words):
        make()


def test_a_bad_assignment_changes_nothing():
    walls = WallBounce(left=0, right=1)
    with pytest.raises(SceneError, match="no room"):
        walls.left = 3
    assert walls.left == 0


def test_an_outline_may_be_given_in_any_form():
    square = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))
    clockwise = np.array(square[::-1], np.float32)
    assert Polygon(clockwise).vertices == square
    assert set(Polygon([(0, 0), (0.5, 0), *square[1:], (0, 0)]).vertices) == set(square)
    assert World().spawn(Polygon(square))[Polygon].vertices == square


BALL = Position(0, 1), Velocity(0, -1), Mass(1), Radius(0.1)
FLOOR = Segment((-1, 0), (1, 0)), Fixed()


@pytest.mark.parametrize(
    ("systems", "extra", "words"),
    [
        (lambda: [Friction(0.3)], (), "only in contacts"),
        (lambda: [WallBounce(bottom=0, friction=0.3)], (), "without a Friction"),
        (lambda: [Collision()], (*FLOOR, Material(friction=0.3)), "without a Friction"),
        (lambda: [WallBounce(top=9)], FLOOR, "Add Collision"),
        (lambda: [WallBounce()], (), "no walls"),
    ],
)
def test_a_doubtful_scene_gets_one_warning(systems, extra, words):
    world = World(Integrator(), *systems())
    world.spawn(*BALL)
    world.spawn(*extra)
    with pytest.warns(SceneWarning, match=words) as caught:
        world.run(0.1)
        world.run(0.1)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ((Position(0, 0), Velocity(0, 0), Radius(0.1)), "needs the mass"),
        ((Position(0, 0), Velocity(0, 0), Mass(1), Radius(3)), "does not fit"),
        ((*FLOOR, Box(1, 1)), "more than one"),
    ],
)
def test_an_impossible_scene_is_refused(parts, words):
    world = World(Integrator(), Collision(), WallBounce(left=-2, right=2))
    world.spawn(*BALL)
    world.spawn(*parts)
    with pytest.raises(SceneError, match=words):
        world.run(1)


def test_a_free_curve_that_meets_a_shape_outside_its_plane_stops_the_run():
    world = World(Integrator(), RigidRotation(), Collision())
    world.spawn(Position(0, -1), Box(9, 2, 9), Fixed())
    parts = Mass(1), Curve.arc((0, 0), 1, 0, 6), Inertia.ring(1, 1), Orientation(0.4, (1, 0, 0))
    world.spawn(Name("hoop"), Position(0, 9), Velocity(0, -2), *parts)
    with pytest.raises(SimulationError, match=r"hoop.*outside their common plane"):
        world.run(5)


def two_in_a_row(shape, distance):
    world = World(Joints(), Collision(0), WallBounce(bottom=0), RigidRotation(), Integrator())
    a, b = (
        world.spawn(Position(x, 3), Velocity(0, x), Mass(1), shape(), Inertia.disc(1, 0.5))
        for x in (0, distance)
    )
    return world, a, b


@pytest.mark.parametrize(("link", "length"), [(Rod, 0.6), (Rod, 0.999), (Rope, 0.6), (Rope, 1)])
def test_a_link_too_short_for_its_balls_is_refused(link, length):
    world, a, b = two_in_a_row(lambda: Radius(0.5), length)
    world.spawn(link(a, b))
    with pytest.raises(SceneError, match=r"too short.*touch at 1\. Make it longer"):
        world.run(1)


@pytest.mark.parametrize(("link", "length"), [(Rod, 1), (Rope, 1.001)])
def test_a_link_just_long_enough_for_its_balls_holds(link, length):
    world, a, b = two_in_a_row(lambda: Radius(0.5), length)
    world.spawn(link(a, b))
    world.run(1)
    assert np.linalg.norm(a[Position].vector - b[Position].vector) == pytest.approx(length)
    assert np.sum(world.array(Velocity) ** 2) == pytest.approx(length**2)


@pytest.mark.parametrize("inside", ["entity", "a wall"])
def test_joints_that_hold_a_box_inside_something_stop_the_run(inside):
    world, a, b = two_in_a_row(lambda: Box(1, 1), 0.6)
    if inside == "a wall":
        a[Position] = Position(5, 0.4)
    world.spawn(Pivot(a, at=(5, 0.4)) if inside == "a wall" else Rod(a, b))
    with pytest.raises(SimulationError, match=f"joints hold entity . inside {inside}"):
        world.run(1)
