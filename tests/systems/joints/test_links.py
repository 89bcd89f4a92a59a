"""Making, editing and destroying links, and what happens when that goes wrong."""

import math

import numpy as np
import pytest

from newtonia import (
    Inertia,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Pivot,
    Position,
    RigidRotation,
    Rod,
    Rope,
    SceneError,
    SceneWarning,
    Spring,
    Springs,
    Velocity,
    World,
    energy,
)
from newtonia.components.links import hand_over_links
from systems.joints.scenes import G, bob, chain, falling, length_error, place
from textbook import BOTH_SOLVERS, approx, tiny

pytestmark = BOTH_SOLVERS


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda a: Spring(a, (0, 0), -1), "stiffness must be zero or more"),
        (lambda a: Spring(a, (0, 0), 1, damping=math.nan), "damping must be a finite"),
        (lambda a: Spring(a, "ceiling", 1), "must be a body.*or a point"),
        (lambda a: Rod(a, None), "must be a body.*or a point"),
        (lambda a: Rod(a, a), "to itself"),
        (lambda a: Rod((0, 0), (1, 1)), "two fixed points"),
        (lambda a: Rod(a, (1, 0)), "coincide.*Pivot"),
        (lambda a: Rod(a, (0, 0), at_b=(1, 0)), "b is a fixed point"),
        (lambda a: Rope(a, (0, 0), 0), "greater than zero"),
        (lambda a: Rope(a, (0, 0), over=[a]), "has no Radius"),
        (lambda a: Rope(a, (0, 0), over=3), "Each point of Rope.over"),
        (lambda a: Rope(a, (0, 0), 2, over=[(0, 1), (3, 1)]), "cannot reach"),
        (lambda a: Pivot(a, (0, 0), at=(0, 0)), "Pivot.b must be a body"),
        (lambda a: Rod(a, bob(falling(), 0, 0)), "another world"),
    ],
)
def test_a_bad_link_is_refused_and_nothing_is_spawned(make, message):
    world = falling()
    ball = bob(world, 1, 0)
    with pytest.raises(SceneError, match=message):
        world.spawn(make(ball))
    assert world.query() == [(ball,)]


def test_an_end_must_be_alive_and_have_a_place():
    world = falling()
    with pytest.raises(SceneError, match="no Position"):
        world.spawn(Rod(world.spawn(), (0, 0)))
    ball = bob(world, 1, 0)
    rod = world.spawn(Rod(ball, (0, 0)))
    with pytest.raises(SceneError, match="needs its Position"):
        del ball[Position]
    ball.destroy()
    assert not rod.alive
    with pytest.raises(SceneError, match="destroyed"):
        world.spawn(Rod(ball, (0, 0)))


@pytest.mark.parametrize("make", [lambda a: Rod(a, (0, 0)), lambda a: Spring(a, (0, 0), 1)])
def test_a_link_needs_its_system_and_a_mass(make):
    world = World(Integrator())
    ball = bob(world, 1, 0)
    link = make(ball)
    with pytest.raises(SceneError, match="Only a spawned"):
        _ = link.tension
    world.spawn(link)
    with pytest.warns(SceneWarning, match=link._needs):
        world.step()
    world.add(Joints())
    world.add(Springs())
    del ball[Mass]
    with pytest.raises(SceneError, match="Give it a Mass"):
        world.step()


def test_a_body_that_cannot_turn_about_its_pivot_is_doubted():
    world = falling()
    ball = bob(world, 1, 0)
    world.spawn(Pivot(ball, at=(0, 0)))
    with pytest.warns(SceneWarning, match="Inertia.*Rod"):
        world.run(1)
    assert place(ball) == approx([1, 0, 0])


@pytest.mark.parametrize(
    "point", [[0, 2], np.float32([0, 2]), np.array([0, 2, 0]), Position(0, 2)], ids=str
)
def test_a_point_comes_in_any_form(point):
    ball = bob(falling(), 1, 0)
    assert Rod(ball, point) == Rod(ball, (0.0, 2.0, 0.0))
    assert (
        Rope(ball, (5, 5), over=point).over == Rope(ball, (5, 5), over=[point]).over == ((0, 2, 0),)
    )


def test_a_starting_velocity_along_a_rod_is_lost_and_booked():
    world = falling()
    ball = bob(world, 0, -1, mass=2, velocity=(1, 3))
    world.spawn(Rod(ball, (0, 0)))
    world.run(1)
    assert energy(world).dissipated == approx(9)
    assert abs(energy(world).error) < tiny(1e-11)


def test_a_new_length_moves_the_body_and_is_booked():
    world = falling()
    ball = bob(world, 0, -1)
    rod = world.spawn(Rod(ball, (0, 0)))
    world.step()
    rod[Rod].length = 0.25
    world.step()
    assert place(ball) == approx([0, -0.25, 0])
    assert energy(world).supplied == approx(0.75 * G)
    assert abs(energy(world).error) < tiny(1e-12)


@pytest.mark.parametrize("link", [Rod, Rope])
@pytest.mark.parametrize("to", [(0.2, 0.1), (30, 40), (0, 1e4, 5), (0, -0.3)])
def test_a_body_dragged_anywhere_brings_its_chain_back_to_length(link, to):
    world = falling()
    bodies = chain(world, [(0, -0.1 * k) for k in range(1, 11)], link)
    world.step()
    bodies[-1][Position] = Position(*to)
    world.run(0.05)
    assert length_error(world) < tiny(1e-12)
    assert abs(energy(world).error) < tiny(1e-8)


def test_a_bar_that_is_turned_by_hand_goes_back_on_its_pivot():
    world = falling(RigidRotation())
    bar = bob(world, 0, -1, Inertia.box(1, 0.1, 2))
    world.spawn(Pivot(bar, at=(0, 0)))
    world.step()
    bar[Orientation].angle = 2.5
    world.run(1)
    assert length_error(world) < tiny(1e-14)
    assert abs(energy(world).error) < tiny(1e-10)


def test_cutting_a_rod_frees_the_body():
    world = falling()
    ball = bob(world, 1, 0)
    rod = world.spawn(Rod(ball, (0, 0)))
    world.run(1, until=lambda: ball[Position].x <= 0)
    rod.destroy()
    world.run(1)
    assert place(ball) == approx([-math.sqrt(2 * G), -1 - G / 2, 0])


def test_an_heir_takes_links_over_where_they_are():
    world = falling(Springs(), RigidRotation())
    old = bob(world, 0, 0, Orientation(math.pi / 2), Inertia(1))
    heir = bob(world, 1, 0, Orientation(math.pi), Inertia(1))
    between = world.spawn(Rod(old, heir))
    rope = world.spawn(Rope((0, 3), old))
    coil = world.spawn(Spring(old, (5, 5), 1, at_a=(1, 0)))
    pivot = world.spawn(Pivot(old, at=(0, -1)))
    old[Position].x = 0.5
    hand_over_links(old, heir)
    old.destroy()
    assert not between.alive
    assert (rope[Rope].b, rope[Rope].length) == (heir, 3)
    assert coil[Spring].at_a == approx((0.5, -1, 0))
    assert (pivot[Pivot].a, pivot[Pivot].at) == (heir, (0, -1, 0))
    heir[Velocity].x = 1
    world.step()
