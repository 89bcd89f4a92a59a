"""Ropes round wheels that have a size and an inertia, and ropes that are wound."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from newtonia import (
    AngularVelocity,
    Driven,
    Fixed,
    Gravity,
    Hinge,
    Inertia,
    Motor,
    Orientation,
    Position,
    Radius,
    Rope,
    SceneError,
    SceneWarning,
    SimulationError,
    Velocity,
    acceleration,
    energy,
    forces,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop
from textbook import BOTH_SOLVERS

pytestmark = BOTH_SOLVERS


def pulley(world, at=(0, 0), mass=4.0, radius=0.25):
    wheel = body(world, at, mass, Radius(radius), Inertia.disc(mass, radius))
    return wheel, world.spawn(Hinge(wheel, at=at))


@pytest.mark.parametrize("side", [1, -1])
def test_atwoods_machine_with_a_heavy_pulley(side):
    world = shop(g=G)
    wheel, axle = pulley(world)
    heavy, light = body(world, (-0.25 * side, -3), 3.0), body(world, (0.25 * side, -3), 2.0)
    rope = world.spawn(Rope(heavy, light, over=[wheel]))[Rope]
    assert rope.length == near(6 + 0.25 * math.pi)
    world.run(1)
    assert light[Position].vector == near([0.25 * side, -3 + G / 14, 0])
    assert rope.tensions == near((18 * G / 7, 16 * G / 7))
    assert axle[Hinge].angle == near(side * G / 14 / 0.25)
    assert axle[Hinge].force == near([0, 4 * G + 34 * G / 7, 0])
    assert_account_closes(world)


def test_atwoods_machine_in_a_tilted_plane():
    tilt = Rotation.from_rotvec((0.7, 0.2, -1.1))
    world = shop(Gravity(field=tilt.apply((0, -G, 0))))
    turned = Orientation(tilt.magnitude(), tilt.as_rotvec())
    wheel = body(world, (0, 0), 4.0, Radius(0.25), Inertia.disc(4, 0.25), turned)
    world.spawn(Hinge(wheel, at=(0, 0), axis=tilt.apply((0, 0, 1))))
    heavy, light = (
        body(world, tilt.apply((-0.25, -3, 0)), 3.0),
        body(world, tilt.apply((0.25, -3, 0)), 2.0),
    )
    world.spawn(Rope(heavy, light, over=wheel))
    world.run(1)
    assert light[Velocity].vector == near(tilt.apply((0, G / 7, 0)))


def test_a_rope_slides_round_a_wheel_with_no_inertia_and_presses_on_it():
    world = shop(g=G)
    peg = world.spawn(Position(0, 0), Radius(0.25), Fixed())
    rope = world.spawn(
        Rope(body(world, (-0.25, -3), 3.0), body(world, (0.25, -3), 2.0), over=[peg])
    )
    world.run(0.5)
    assert rope[Rope].tensions == near((2.4 * G, 2.4 * G))
    assert forces(peg)[rope] == near([0, -4.8 * G, 0])


@pytest.mark.parametrize(("inertia", "gain"), [([], G / 4), ([Inertia.disc(4, 0.1)], G / 4.5)])
def test_a_moving_pulley(inertia, gain):
    world = shop(g=G)
    block, weight = body(world, (0.1, -3), 4.0, Radius(0.1), *inertia), body(world, (1, -1), 3.0)
    world.spawn(Rope((0, 0), weight, over=[block, (0.2, 0), (1, 0)]))
    world.run(1)
    assert acceleration(weight) == near([0, -gain, 0])
    assert block[Position].vector == near([0.1, -3 + gain / 4, 0])
    assert_account_closes(world)


@pytest.mark.parametrize("side", [1, -1])
def test_a_yo_yo_falls_slowly(side):
    world = shop(g=G)
    yo_yo = body(world, (0, 0), 0.05, Inertia.disc(0.05, 0.03))
    string = world.spawn(Rope(yo_yo, (0.005 * side, 0.1), at_a=(0.005 * side, 0), wound=True))
    world.run(2)
    assert yo_yo[Position].vector == near([0, -2 * G / 19, 0])
    assert yo_yo[Orientation].total_angle == near(side * 2 * G / 19 / 0.005)
    assert string[Rope].tension == near(0.05 * G * 18 / 19)
    assert_account_closes(world)


@pytest.mark.parametrize("driven", [True, False])
def test_a_drum_winds_up_its_load(driven):
    world = shop(g=G)
    if driven:
        drum = world.spawn(Driven(angle=lambda t: t * t))
    else:
        drum, axle = pulley(world)
        axle[Motor] = Motor(position=lambda t: t * t)
    load = body(world, (0.25, -9), 2.0)
    rope = world.spawn(Rope(drum, load, at_a=(0.25, 0), wound=True))
    world.run(4)
    assert (load[Position].y, rope[Rope].tension) == near((-5, 2 * G + 1))
    assert_account_closes(world)


def test_a_tetherball_winds_round_its_pole_at_a_steady_speed():
    world = shop()
    pole, ball = world.spawn(Position(0, 0), Fixed()), body(world, (0.1, -3), v=(-2, 0))
    world.spawn(Rope(pole, ball, at_a=(0.1, 0), wound=True))
    world.run(20)  # the free length obeys ℓ² = ℓ₀² − 2 R v t, so it has gone round three times
    assert np.hypot(*ball[Position].vector[:2]) == near(math.sqrt(1 + 0.01))
    assert ball[Velocity].speed == near(2)


def test_swinging_weights_on_a_heavy_pulley_keep_their_energy():
    world = shop(g=G)
    wheel, _ = pulley(world)
    world.spawn(Rope(body(world, (-1.5, -2), 2.0), body(world, (0.6, -3, 0), 2.2), over=[wheel]))
    world.run(3)
    assert energy(world).dissipated == near(0)
    assert_account_closes(world, 1e-10)


def test_a_slack_rope_snaps_taut_and_takes_the_pulley_along():
    world = shop()
    wheel, _ = pulley(world)
    first, second = body(world, (-0.25, -3), 3.0, v=(0, -7)), body(world, (0.25, -9), 2.0)
    world.spawn(Rope(first, second, length=13 + 0.25 * math.pi, over=[wheel]))
    world.run(1)
    assert (second[Velocity].y, wheel[AngularVelocity].z) == near((3, 12))
    assert_account_closes(world)


def test_a_pulley_can_be_given_an_inertia_during_a_run():
    world = shop(g=G)
    wheel = body(world, (0, 0), 4.0, Radius(0.25), Inertia.disc(4, 0.25))
    world.spawn(Hinge(wheel, at=(0, 0)))
    light = body(world, (0.25, -9), 2.0)
    world.spawn(Rope(body(world, (-0.25, -3), 3.0), light, over=[wheel]))
    world.run(1)
    wheel[Inertia] = Inertia.ring(4, 0.25)
    world.run(1)
    assert light[Velocity].y == near(G / 7 + G / 9)
    assert_account_closes(world)


def test_a_weight_that_reaches_its_pulley_stops_the_run():
    world = shop(g=G)
    light = body(world, (0.25, -1), 2.0)
    world.spawn(Rope(body(world, (-0.25, -3), 3.0), light, over=[pulley(world)[0]]))
    with pytest.raises(SimulationError, match="entity 1 has reached the point or wheel"):
        world.run(2)
    assert -0.05 < light[Position].y < 0


def test_a_rope_that_would_come_off_its_wheel_stops_the_run():
    world = shop()
    peg = world.spawn(Position(0, 0), Radius(0.1), Fixed())
    world.spawn(Rope((-1, 0.1), body(world, (0.1, -1), v=(2, 0)), over=[peg]))
    with pytest.raises(SimulationError, match="would come off entity 1"):
        world.run(2)


def test_ropes_whose_route_is_unclear_are_refused():
    world = shop()
    peg, weight = world.spawn(Position(0, 0), Radius(0.1), Fixed()), body(world, (0, -1))
    with pytest.raises(SceneError, match="on either side"):
        world.spawn(Rope((0, 1), weight, over=[peg]))
    with pytest.raises(SceneError, match="inside the other's rim"):
        world.spawn(Rope((0.05, 0), weight, over=[peg]))
    with pytest.raises(SceneError, match="has no Radius"):
        world.spawn(Rope((1, 0), peg, over=[weight]))
    with pytest.raises(SceneError, match="place where it leaves"):
        Rope(weight, (0, 0), wound=True)
    other = world.spawn(Position(1, 0), Radius(0.1), Fixed())
    with pytest.raises(SceneError, match="in one plane"):
        world.spawn(Rope(weight, (1, 0, 1), over=[peg, other]))


def test_a_fixed_wheel_with_an_inertia_is_warned_of():
    world = shop(g=G)
    wheel = world.spawn(Position(0, 0), Radius(0.25), Inertia(1), Fixed())
    world.spawn(Rope(body(world, (-0.25, -3)), body(world, (0.25, -3)), over=[wheel]))
    with pytest.warns(SceneWarning, match="put it on a Hinge"):
        world.step()
