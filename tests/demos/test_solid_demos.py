"""The demos of tracks and solids show what their captions say."""

import math

import numpy as np
import pytest

from newtonia import Box, Orientation, Position, Radius, Velocity, energy
from newtonia_demos import brachistochrone, dice, dominoes, roller_coaster, rolling_coin, tippe_top


@pytest.mark.parametrize(("height", "loops"), [(3.2, True), (2.0, False)])
def test_the_roller_coaster_needs_enough_height(height, loops):
    world = roller_coaster.build(height)
    ((ball, _),) = world.query(Radius)
    world.run(2.5, until=lambda: ball[Position].y > 1.87 and ball[Position].x > -1)
    assert (world.time < 2.5) == loops


def test_the_cycloid_wins_in_its_known_time():
    world = brachistochrone.build()
    world.run(2, until=lambda: world["cycloid"][Position].x >= math.pi)
    assert world.time == pytest.approx(1.003033, rel=1e-6)
    assert world["line"][Position].x < world["parabola"][Position].x < 3


def test_the_dice_come_to_rest_on_the_floor():
    world = dice.build()
    world.run(2)
    assert world.array(Position)[:, 1] == pytest.approx(dice.SIDE / 2)
    assert np.abs(world.array(Velocity)).max() < 1e-6


def test_every_domino_falls_and_then_lies_still():
    world = dominoes.build()
    world.run(1.5)
    assert max(body[Orientation].matrix[1, 1] for body, _ in world.query(Box)) < 0.5
    world.run(1.5)
    account = energy(world)
    assert account.kinetic < 1e-9 and abs(account.error) < 0.01 * account.dissipated


def test_the_coin_keeps_its_lean():
    world = rolling_coin.build()
    world.run(2)
    assert world.array(Position)[0, 1] == pytest.approx(0.05 * math.cos(0.3))


@pytest.mark.parametrize(("friction", "up"), [(0.15, -1), (0, 1)])
def test_the_tippe_top_turns_over_only_with_friction(friction, up):
    world = tippe_top.build(friction=friction)
    world.run(3.5)
    assert world["shell"][Orientation].matrix[1, 1] == pytest.approx(up, abs=0.15)
