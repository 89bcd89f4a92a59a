"""A rope that `catches` on pegs."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from newtonia import (
    Box,
    Breakable,
    Collision,
    Driven,
    Gravity,
    Motor,
    Orientation,
    Position,
    Radius,
    Rope,
    SceneError,
    SimulationError,
    Velocity,
    angular_momentum,
    energy,
    load,
    momentum,
    save,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop
from textbook import BOTH_SOLVERS, approx

pytestmark = BOTH_SOLVERS


def galileo(*pegs, more=(), start=(-1, 0), flipped=False):
    world = shop(g=G)
    bob = body(world, start)
    ends = ((0, 0), bob) if flipped else (bob, (0, 0))
    return world, bob, world.spawn(Rope(*ends, catches=pegs), *more)


def run_to_the_top(world, bob, up=(0, 1, 0)):
    world.run(3, until=lambda: bob[Velocity].vector @ up > 1)
    world.run(3, until=lambda: bob[Velocity].vector @ up <= 0)


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_pendulum_goes_over_the_top_of_the_small_circle(side, flipped):
    world, bob, rope = galileo((0, -0.7), start=(side, 0), flipped=flipped)
    run_to_the_top(world, bob)
    assert bob[Velocity].speed == near(2.801428, 1e-6)
    assert bob[Position].vector == near((0, -0.4, 0), 1e-7)
    assert rope[Rope].tensions == approx([2.801428**2 / 0.3 - G], rel=1e-5, scale=2 * G)
    world.run(3)
    assert math.dist(bob[Position].vector, (0, -0.7, 0)) == near(0.3)
    assert_account_closes(world)


@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_it_does_so_in_any_plane_and_at_any_size(unit):
    x, y, _ = Rotation.random(rng=3).as_matrix()
    world = shop(Gravity(field=-G * unit * y))
    bob = body(world, -unit * x)
    world.spawn(Rope(bob, (0, 0), catches=[world.spawn(Position(*(-0.7 * unit * y)))]))
    run_to_the_top(world, bob, y / unit)
    assert bob[Velocity].speed / unit == near(2.801428, 1e-6)


@pytest.mark.parametrize("depths", [[0.5], [0.5, 0.2, 0.4], [0.2, 0.5]])
def test_it_rises_as_high_as_it_began_and_comes_off_again(depths):
    world, bob, _ = galileo(*((0, -depth) for depth in depths), start=(-0.6, -0.8))
    for _ in range(2):
        world.run(3, until=lambda: bob[Position].x > 0)
        world.run(3, until=lambda: bob[Velocity].x <= 0)
        assert bob[Position].vector == near((0.4, -0.8, 0), 1e-7)
        world.run(3, until=lambda: bob[Position].x < 0)
        world.run(3, until=lambda: bob[Velocity].x >= 0)
        assert bob[Position].vector == near((-0.6, -0.8, 0), 1e-7)


def tetherball(*more, height=0.0, radius=()):
    world = shop(*more)
    bob = body(world, (0, -2, height), 1, *radius, v=(1, 0))
    post = world.spawn(Position(0.05, -1), Radius(0.05))
    return world, bob, world.spawn(Rope(bob, (0, 0), catches=[post]))


def test_a_tetherball_winds_up_at_a_constant_speed(tmp_path):
    """The free length is √(ℓ² − 2 R v t). It is saved after two whole turns."""
    world, bob, _ = tetherball()
    world.run(8.8)
    save(world, tmp_path / "ball.json")
    twin = load(tmp_path / "ball.json")
    for each in (world, twin):
        each.run(0.3)
    assert math.dist(bob[Position].vector, (0.05, -1, 0)) == near(math.hypot(0.3, 0.05), 1e-6)
    assert bob[Velocity].speed == near(1)
    assert (twin.arrays(Position)[0] == world.arrays(Position)[0]).all()
    with pytest.raises(SimulationError, match="has reached the peg"):
        world.run(2)


def test_a_tetherball_that_strikes_its_post_unwinds():
    world, bob, _ = tetherball(Collision(), radius=[Radius(0.1)])
    world.run(19)
    assert math.dist(bob[Position].vector, (0.05, -1, 0)) > 0.9
    assert bob[Velocity].speed == near(1, 1e-6)


def test_a_rope_slides_along_a_peg():
    world = shop()
    bob = body(world, (-1, -1, 0.5), v=(1, -1, 0))
    peg = world.spawn(Position(0, -0.7), Orientation())
    world.spawn(Rope(bob, (0, 0), catches=[peg]))
    world.run(1.5)
    x, y, z = bob[Position].vector
    assert x > 0
    assert math.hypot(0.7 + math.hypot(x, y + 0.7), z) == near(1.5)
    assert_account_closes(world)


def test_a_bolas_throws_the_ball_that_it_meets():
    world = shop()
    a, b = body(world, (-1, 0), v=(0, 1)), body(world, (1.5, 0), 2, v=(0, 1))
    ball = body(world, (0, 0.5), 3, Radius(0.1))
    world.spawn(Rope(a, b, catches=[ball]))
    turning = angular_momentum(world)
    world.run(1.5)
    assert ball[Velocity].y > 0.1
    assert momentum(world) == near((0, 3, 0))
    assert angular_momentum(world) == near(turning, 1e-7)
    assert energy(world).kinetic == near(1.5, 1e-6)


def test_a_driven_peg_lifts_a_weight():
    world = shop(g=G)
    weight = body(world, (0, -2))
    peg = world.spawn(Position(-0.1, -1), Driven(position=lambda t: (0.05 * t**2 - 0.1, -1)))
    world.spawn(Rope(weight, (0, 0), catches=[peg]))
    world.run(4)
    place = peg[Position].vector
    assert np.linalg.norm(place) + math.dist(place, weight[Position].vector) == near(2)
    assert energy(world).supplied > 2
    assert_account_closes(world, 1e-7)


def test_a_slack_rope_stays_round_its_peg():
    world, bob, _ = galileo((0, -0.5))
    world.run(3, until=lambda: bob[Position].x > 0)
    world.run(3, until=lambda: bob[Position].x < 0)
    for _ in range(30):
        world.step()
        assert math.dist(bob[Position].vector, (0, -0.5, 0)) < 0.501
    assert energy(world).dissipated > 0.1
    assert_account_closes(world, 1e-7)


def test_a_peg_beyond_its_reach_changes_nothing():
    (world, bob, _), (plain, other, _) = galileo((0, -1.001)), galileo()
    world.run(1)
    plain.run(1)
    assert bob[Position].vector == near(other[Position].vector, 1e-7)


@pytest.mark.parametrize(("strength", "holds"), [(7.9 * G, True), (7.4 * G, False)])
def test_the_tension_jumps_at_the_peg(strength, holds):
    world, _, rope = galileo((0, -0.7), more=[Breakable(force=strength)])
    world.run(0.8)
    assert rope.alive == holds


def test_what_it_cannot_follow_is_refused():
    with pytest.raises(SceneError, match="starts out through its peg"):
        galileo((-0.5, 0))
    with pytest.raises(SceneError, match="friction or pegs"):
        galileo((0, -0.5), more=[Motor(speed=1)])[0].step()
    with pytest.raises(SimulationError, match="more than 8 pegs"):
        galileo(*((0.02 * k * k / 9, -0.05 * k) for k in range(1, 10)))[0].run(2)
    world, bob, _ = galileo()
    with pytest.raises(SceneError, match="cannot also run over"):
        Rope(bob, (0, 0), over=[(1, 1)], catches=[(0, -1)])
    world.spawn(Rope(bob, (0, 0), catches=[world.spawn(Position(0, -0.5), Box(0.1, 0.1))]))
    with pytest.raises(SceneError, match="only on round pegs"):
        world.step()
