"""Links that break at the instant when their force, or a blow, is too great."""

import math

import numpy as np
import pytest

from builders import is_approximate
from newtonia import (
    Box,
    Breakable,
    Broken,
    Collision,
    Driven,
    Gear,
    Hinge,
    Mass,
    Motor,
    Pivot,
    Position,
    Radius,
    Rod,
    Rope,
    Slider,
    Spring,
    Springs,
    Velocity,
    WallBounce,
    Weld,
    energy,
    record,
)
from systems.machines.parts import G, assert_account_closes, body, near, rotor, shop
from textbook import BOTH_SOLVERS

pytestmark = BOTH_SOLVERS


def listen(world):
    world.on(Broken, (events := []).append)
    return events


@pytest.mark.parametrize("dt", [None, 0.25])
@pytest.mark.parametrize("until", ["event", "gone"])
def test_a_pendulums_rope_breaks_where_the_textbook_says(until, dt):
    world = shop(g=G, dt=dt)
    bob, events = body(world, (1, 0), 3.0), listen(world)
    rope = world.spawn(Rope(bob, (0, 0)), Breakable(6 * G))
    assert world.run(2, until=Broken if until == "event" else lambda: not rope.alive)
    assert bob[Position].y == near(-2 / 3)
    assert [(event.link, event.time) for event in events] == [(rope, near(world.time))]
    speed = bob[Velocity].x
    world.run(1)
    assert bob[Velocity].x == speed
    assert_account_closes(world)


LINKS = {
    "rod": lambda a, b: Rod(a, b),
    "rope": lambda a, b: Rope(a, b),
    "pivot": lambda a, b: Pivot(a, b, at=(0, -0.5)),
    "hinge": lambda a, b: Hinge(a, b, at=(0, -0.5)),
    "slider": lambda a, b: Slider(a, b, axis=(1, 0)),
    "stop": lambda a, b: Slider(a, b, axis=(0, 1), limits=(0, 1)),
    "weld": lambda a, b: Weld(b, a),
}


@pytest.mark.parametrize("link", LINKS)
def test_any_link_breaks_within_a_step_and_lets_go_at_once(link):
    world = shop(g=G)
    crane, load = world.spawn(Driven(lambda t: (0, t**3))), rotor(world, 0.1, at=(0, -1), mass=2.0)
    world.spawn(LINKS[link](load, crane), Breakable(2 * (G + 6 * 0.777)))
    events = listen(world)
    world.run(1)
    assert [event.time for event in events] == [near(0.777)]
    assert load[Velocity].y == near(3 * 0.777**2 - G * 0.223)
    assert_account_closes(world)


def test_a_spring_breaks_and_its_energy_is_lost():
    world = shop(Springs())
    block, events = body(world, (1, 0), v=(5, 0)), listen(world)
    world.spawn(Spring(block, (0, 0), 100), Breakable(30))
    world.run(1)
    assert (events[0].time, block[Velocity].x) == near((math.asin(0.6) / 10, 4))
    assert (energy(world).dissipated, energy(world).supplied) == near((4.5, 0))


@pytest.mark.parametrize(("impulse", "speed"), [(None, 0), (11, 0), (4, 3)])
def test_a_blow_breaks_a_rope_which_passes_on_what_it_can_bear(impulse, speed):
    world = shop()
    ball = body(world, (0.5, 0), 2.0, v=(5, 0))
    rope = world.spawn(Rope(ball, (0, 0), 1), Breakable(1, impulse))
    world.run(1)
    assert (ball[Velocity].x, rope.alive) == (near(speed), not speed)
    assert_account_closes(world)


def test_redundant_links_break_by_their_even_share_and_the_rest_follow():
    world = shop()
    block, events = body(world), listen(world)
    puller = world.spawn(Rod(block, (0, -1)), Motor(force=lambda t: -t))
    rods = [world.spawn(Rod(block, (0, y)), Breakable(f)) for y, f in ((1, 2), (2, 0.9), (3, 1.2))]
    world.run(2.69)
    assert [rod[Rod].tension for rod in rods] == near([2.69 / 3] * 3)
    world.run(0.1)
    assert [event.time for event in events] == near([2.7] * 3)
    assert puller.alive


def test_a_gear_goes_with_a_hinge_that_breaks():
    world = shop()
    wheel = rotor(world, 1.0, at=(0.1, 0))
    first = world.spawn(Hinge(wheel, at=(0, 0)), Breakable(0.1 * math.hypot(1, 0.51**2)))
    first[Motor] = Motor(speed=lambda t: t)
    second = world.spawn(Hinge(rotor(world, 1.0, at=(3, 0)), at=(3, 0)))
    gear = world.spawn(Gear(first, second, 2))
    world.run(1)
    assert (gear.alive, second[Hinge].speed) == (False, near(1.02, 1e-7))


def test_looking_inside_the_step_in_which_a_link_breaks_changes_nothing():
    def run(every):
        world = shop(g=G)
        bob = body(world, (1, 0))
        world.spawn(Rope(bob, (0, 0)), Breakable(2 * G))
        record(world, 1, every, x=lambda: bob[Position].x)
        return world.array(Position).tobytes()

    assert run(1 / 1024) == run(1)


def test_a_trap_door_breaks_under_a_pile_that_is_approximated():
    world = shop(WallBounce(left=0, right=4), Collision(0), g=G)
    door, events = body(world, (2, -0.1), 1.0, Box(3.98, 0.2)), listen(world)
    world.spawn(Weld(door), Breakable(200 * G))
    places = np.mgrid[0.1:3.9:20j, 0.1:3.9:20j].reshape(2, -1).T
    world.spawn_many({Position: places, Velocity: (0, 0), Mass: 1, Radius: 0.1})
    world.run(0.5)
    assert is_approximate(world)
    assert len(events) == 1
    assert door[Position].y < -1
