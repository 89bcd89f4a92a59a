"""`Friction(spinning=...)`, which resists a ball's spin about the normal."""

import pytest

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Friction,
    Gravity,
    Inertia,
    Position,
    Radius,
    Velocity,
    WallBounce,
    energy,
)
from systems.machines.parts import G, assert_account_closes, body, near, shop
from textbook import BOTH_SOLVERS, approx

pytestmark = BOTH_SOLVERS
R, STOPS_AFTER = 0.0286, 1.749235


def ball_in(world, at, spin, v=(0, 0)):
    return body(world, at, 0.17, Radius(R), Inertia.sphere(0.17, R), AngularVelocity(*spin), v=v)


@pytest.mark.parametrize("floor", ["bottom", "back", "box"])
def test_a_spinning_ball_slows_evenly_and_stops(floor):
    up = (0, 0, 1) if floor == "back" else (0, 1, 0)
    solid = Collision() if floor == "box" else WallBounce(**{floor: 0})
    world = shop(Gravity(field=[-G * x for x in up]), solid, Friction(spinning=0.02))
    if floor == "box":
        world.spawn(Position(0, -0.5), Box(1, 1, 1))
    ball = ball_in(world, [R * x for x in up], [30 * x for x in up])
    world.run(1)
    assert ball[AngularVelocity].vector @ up == near(30 * (1 - 1 / STOPS_AFTER), 1e-6)
    world.run(1)
    assert ball[AngularVelocity].vector == approx((0, 0, 0), abs=1e-9)
    assert energy(world).dissipated == near(0.2 * 0.17 * R**2 * 900)
    assert_account_closes(world)


@pytest.mark.parametrize("rolling", [0, 0.01])
def test_spin_and_rolling_are_each_resisted_by_their_own(rolling):
    friction = Friction(0.2, rolling=rolling)
    world = shop(WallBounce(bottom=0), friction, g=G)
    ball = ball_in(world, (0, R), (0, 30, -1 / R), v=(1, 0))
    world.run(0.5)
    friction.spinning = 0.02
    world.run(1)
    assert ball[AngularVelocity].y == near(30 * (1 - 1 / STOPS_AFTER), 1e-6)
    assert ball[Velocity].x == near(1 - 1.5 * rolling * G / 1.4)
    assert_account_closes(world)
