"""Bumpers and bungees, against closed forms."""

import math

import pytest

from builders import bits, one_body
from newtonia import (
    Box,
    Friction,
    Gravity,
    Integrator,
    Mass,
    Position,
    SceneError,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    World,
    energy,
    load,
    save,
)
from textbook import BOTH_SOLVERS, approx

G = 9.81


@BOTH_SOLVERS
def test_a_block_slides_into_a_bumper():
    world = World(
        Gravity(field=(0, -G)), WallBounce(bottom=0), Friction(0.25), Springs(), Integrator()
    )
    block = world.spawn(Position(0, 0.1), Velocity(4, 0), Mass(2.5), Box(0.2, 0.2))
    world.spawn(Spring(block, (1.5, 0.1), 320, rest_length=0.5, only="push"))
    assert world.run(2, until=lambda: block[Velocity].x <= 0)
    rub = 0.25 * 2.5 * G
    expected = (math.sqrt(rub**2 + 640 * (20 - rub)) - rub) / 320
    assert block[Position].x - 1 == approx(expected, rel=1e-9)


def bungee_jump():
    world = World(Gravity(field=(0, -G)), Springs(), Integrator())
    jumper = world.spawn(Position(0, 0), Velocity(0, 0), Mass(70))
    world.spawn(Spring(jumper, (0, 0), 100, rest_length=20, only="pull"))
    return world, jumper


def test_a_bungee_stops_the_fall():
    world, jumper = bungee_jump()
    world.run(10, until=lambda: jumper[Velocity].y > 0)
    sag = 70 * G / 100
    assert -jumper[Position].y == pytest.approx(20 + sag + math.sqrt(sag**2 + 40 * sag), rel=1e-9)
    world.run(100)
    assert abs(energy(world).error) < 1e-8 * 70 * G * 45


@pytest.mark.parametrize("dt", [None, 0.5])
@pytest.mark.parametrize("start", [-1000.3, -77.7, -3.1])
def test_a_small_bumper_is_not_stepped_over(start, dt):
    world, cart = one_body(Springs(), Integrator(), x=start, v=10, dt=dt)
    world.spawn(Spring(cart, (0, 0), 1e5, rest_length=0.05, only="push"))
    arrival = (-0.05 - start) / 10
    world.run(arrival + math.pi / 1e5**0.5 + 1)
    assert cart[Position].x == pytest.approx(-10.05, rel=1e-8)


def test_a_soft_bumper_that_is_only_grazed_still_deflects():
    world = World(Springs(), Integrator())
    ball = world.spawn(Position(-100.07, 0.9), Velocity(10, 0), Mass(1))
    world.spawn(Spring(ball, (0, 0), 1e-3, rest_length=1, only="push"))
    world.run(20)
    half_chord = math.sqrt(1 - 0.81)
    impulse = 1e-3 * 0.9 * 2 * (math.asinh(half_chord / 0.9) - half_chord) / 10
    assert ball[Velocity].y == pytest.approx(impulse, rel=1e-4)


def test_a_damped_bumper_lets_go_before_it_would_pull():
    world, cart = one_body(Springs(), Integrator(), x=-2, v=1)
    world.spawn(Spring(cart, (0, 0), 100, rest_length=1, damping=6, only="push"))
    world.run(3)
    ratio = 0.3  # of critical damping.
    root = math.sqrt(1 - ratio**2)
    assert -cart[Velocity].x == pytest.approx(
        math.exp(-2 * ratio / root * math.acos(ratio)), rel=1e-8
    )
    assert abs(energy(world).error) < 1e-9


def test_it_is_saved_and_can_be_edited(tmp_path):
    world, _ = bungee_jump()
    world.run(1)
    save(world, tmp_path / "jump.newtonia")
    worlds = world, world.copy(), load(tmp_path / "jump.newtonia")
    for each in worlds:
        each.run(4)
    assert len(set(map(bits, worlds))) == 1
    ((_, cord),) = world.query(Spring)
    assert cord.tension > 0
    cord.only = "push"
    assert cord.tension == 0
    with pytest.raises(SceneError, match="pull"):
        cord.only = "pul"
