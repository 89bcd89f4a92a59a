"""Joints, springs and spin in scenes where bodies also touch."""

import math

import pytest
from scipy.special import ellipk

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Friction,
    Inertia,
    Pivot,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Rope,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    energy,
)
from systems.joints.scenes import G, bob, chain, falling, length_error, place
from textbook import BOTH_SOLVERS, approx, tiny

pytestmark = BOTH_SOLVERS


def cradle(link=Rod, method="auto", angle=0.5, count=5):
    world, balls = falling(Collision(), method=method), []
    for k in range(count):
        lift = angle if k == 0 else 0
        balls.append(bob(world, 0.2 * k - math.sin(lift), -math.cos(lift), Radius(0.1)))
        world.spawn(link(balls[-1], (0.2 * k, 0)))
    return world, balls


@pytest.mark.parametrize("link", [Rod, Rope])
def test_a_hung_cradle_passes_the_swing_along_and_keeps_its_energy(link):
    world, balls = cradle(link)
    start = G * (1 - math.cos(0.5))
    world.run(2 * ellipk(math.sin(0.25) ** 2) / math.sqrt(G))
    expected = [0, 0.2, 0.4, 0.6, 0.8 + math.sin(0.5)]
    assert [ball[Position].x for ball in balls] == approx(expected, abs=1e-7)
    world.run(60)
    assert energy(world).total + 5 * G == approx(start, rel=1e-7)
    assert length_error(world) < tiny(1e-13)


@pytest.mark.parametrize(
    ("method", "within"),
    [("fehlberg", 1e-7), ("radau", 1e-7), ("rk4", 1e-6), ("yoshida", 1e-5), ("verlet", 1e-2)],
)
def test_a_cradle_under_the_other_methods(method, within):
    world, _ = cradle(method=method)
    world.run(10)
    assert energy(world).total + 5 * G == approx(G * (1 - math.cos(0.5)), rel=within)


def test_a_pendulum_rebounds_from_a_wall_by_its_restitution():
    world = falling(WallBounce(left=-0.1, restitution=0.5))
    ball = bob(world, 1, 0, Radius(0.1))
    world.spawn(Rod(ball, (0, 0)))
    world.run(0.7)
    assert world.run(1, until=lambda: ball[Velocity].x <= 0)
    assert ball[Position].y == approx(-0.75, rel=1e-8)
    assert energy(world).dissipated == approx(0.75 * G, rel=1e-8)


def test_a_pendulum_comes_to_lean_on_a_wall():
    world = falling(WallBounce(left=0.5, restitution=0.3))
    ball = bob(world, 1, 0, Radius(0.1))
    rod = world.spawn(Rod(ball, (0, 0)))
    world.run(5)
    assert place(ball) == approx([0.6, -0.8, 0], abs=1e-7)
    assert rod[Rod].tension == approx(G / 0.8, rel=1e-6)
    assert abs(energy(world).error) < tiny(1e-6)


def test_a_weight_on_a_rope_drags_a_block_across_a_table():
    world = falling(WallBounce(bottom=0), Friction(kinetic=0.25))
    block, weight = bob(world, -5, 0.1, Radius(0.1), mass=2), bob(world, 1, 9)
    rope = world.spawn(Rope(block, weight, over=[(0, 0.1), (0, 10), (1, 10)]))
    world.run(1)
    acceleration = G * (1 - 0.25 * 2) / 3
    assert block[Velocity].x == approx(acceleration, rel=1e-6)
    assert rope[Rope].tension == approx(G - acceleration, rel=1e-6)
    assert abs(energy(world).error) < tiny(1e-6)


def test_atwoods_light_mass_flies_on_when_the_heavy_one_lands():
    world = falling(WallBounce(bottom=-6.1, restitution=0))
    heavy, light = bob(world, 0, -5, Radius(0.1), mass=3), bob(world, 1, -5, Radius(0.1), mass=2)
    world.spawn(Rope(heavy, light, over=[(0, 0), (1, 0)]))
    world.run(0.5)
    assert world.run(2, until=lambda: light[Velocity].y <= 0)
    assert light[Position].y == approx(-4 + 1 / 5, rel=1e-8)
    world.run(6)
    assert [heavy[Position].y, light[Position].y] == approx([-6, -4], abs=1e-6)
    assert abs(energy(world).error) < tiny(1e-6)


def test_a_ball_sets_a_pivoted_bar_turning():
    """Elastic, with the angular momentum about the pivot kept."""
    world = falling(Collision(), RigidRotation(), g=0)
    bar = bob(world, 0, -1, Box(0.1, 2), Inertia.box(3, 0.1, 2), mass=3)
    world.spawn(Pivot(bar, at=(0, 0)))
    ball = bob(world, -0.5, -1.5, Radius(0.1), velocity=(2, 0))
    world.run(0.25)
    moment = bar[Inertia].zz + 3
    assert bar[AngularVelocity].z == approx(2 * 2 * 1.5 / (moment + 1.5**2), rel=1e-8)
    assert ball[Velocity].x == approx(2 * (1.5**2 - moment) / (moment + 1.5**2), rel=1e-8)


def test_a_double_pendulum_on_a_spring_between_elastic_walls_keeps_its_energy():
    world = falling(Springs(), WallBounce(left=-0.8, bottom=-1.9))
    upper, lower = chain(world, [(1, 0), (2, 0)])
    upper[Radius] = lower[Radius] = Radius(0.1)
    world.spawn(Spring(lower, (2, 1), 3))
    world.run(20)
    assert abs(energy(world).total) < tiny(1e-6)
    assert length_error(world) < tiny(1e-13)


@pytest.mark.parametrize("link", [Rod, Rope])
def test_a_chain_falls_in_a_heap_on_the_floor(link):
    world = falling(WallBounce(bottom=-0.5, restitution=0), Friction(0.5))
    for bead in chain(world, [(0.1 * k, 0) for k in range(1, 11)], link):
        bead[Radius] = Radius(0.03)
    world.run(4)
    assert world.array(Position)[:, 1].min() > -0.47 - 1e-6
    assert length_error(world) < tiny(1e-9)
    assert abs(energy(world).error) < tiny(1e-4) * energy(world).dissipated
