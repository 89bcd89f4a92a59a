"""Bodies that never touch a scene do not change it."""

import functools

import numpy as np
import pytest

from builders import is_approximate
from newtonia import (
    Collision,
    Drag,
    Force,
    Mass,
    Material,
    Position,
    Radius,
    Rod,
    Spring,
    Springs,
    Velocity,
    energy,
)
from systems.islands.scenes import G, bars, block, bridge, cart, disc, pyramid, yard


class Breeze(Force):
    def force(self, bodies, time):
        return np.outer(bodies.mass, (0.5 * np.sin(time), 0, 0))


def loaded_bridge():
    world = yard(0.6)
    middle = bridge(world, 11)[5][Position]
    block(world, middle.x, middle.y + 0.35, 0.5, 0.5, 100)
    return world


def cradle():
    world = yard(0)
    world.system(Collision).restitution = 1
    for k in range(5):
        place = Position(0.2 * k, 2) if k else Position(-0.6, 2.2)
        world.spawn(Rod(world.spawn(place, Velocity(0, 0), Mass(1), Radius(0.1)), (0.2 * k, 3)))
    return world


def sprung_cart(*systems, method="auto"):
    world = yard(0.8, Springs(), *systems, method=method)
    world.spawn(Spring(cart(world, speed=1)[0], (-5, 0.55), 200))
    block(world, 0, 1, 0.3, 0.3, 5)
    return world


def falling_bars():
    world = yard(0.2)
    bars(world, [(0, 0.2), (0.4, 0.3), (0.8, 0.25)], 0.06)
    return world


def standing_pyramid():
    world = yard(0.6)
    pyramid(world, 0, 10)
    return world


SCENES = {
    "bridge": loaded_bridge,
    "cradle": cradle,
    "bars": falling_bars,
    "pyramid": standing_pyramid,
    "cart in air": lambda: sprung_cart(Drag(linear=0.5)),
    "cart by Verlet": lambda: sprung_cart(method="verlet"),
    "cart in a user's force": lambda: sprung_cart(Breeze()),
}
BYSTANDERS = [("bouncing", 1), ("lying", 1000), ("bouncing", 1000), ("piled", 1000)]
SHARED_BUDGET = ("cart in a user's force", "bouncing", 1000)  # it has its own test


def add_bystanders(world, kind, count):
    for k in range(count):
        if kind == "lying":
            disc(world, 1000 + k, 0.2, 0.2, 1)
        elif kind == "bouncing":
            disc(world, 1000 + k, 0.5 + k / 1000, 0.2, 1)[Material] = Material(restitution=0.9)
        else:
            disc(world, 1000 + 0.41 * (k % 50) + 0.01 * (k // 50), 0.2 + 0.41 * (k // 50), 0.2, 1)


@functools.cache
def alone(name):
    world = SCENES[name]()
    world.run(1)
    return world.array(Position), world.array(Velocity)


@pytest.mark.parametrize(
    ("name", "kind", "count"),
    [(name, *crowd) for name in SCENES for crowd in BYSTANDERS if (name, *crowd) != SHARED_BUDGET],
)
def test_bystanders_change_nothing(name, kind, count):
    world, (places, velocities) = SCENES[name](), alone(name)
    world.dt = world.dt  # or the bystanders' own time scales might choose another
    add_bystanders(world, kind, count)
    world.run(1)
    assert world.array(Position)[: len(places)] == pytest.approx(places, abs=1e-8)
    assert world.array(Velocity)[: len(places)] == pytest.approx(velocities, abs=1e-8)


def test_islands_in_a_users_force_share_a_budget_and_say_when_it_is_spent():
    """Such a force may tie any body to any other, so they must stop for each other's events."""
    name, *crowd = SHARED_BUDGET
    world, (places, _) = SCENES[name](), alone(name)
    add_bystanders(world, *crowd)
    world.run(1)
    assert is_approximate(world)
    assert world.array(Position)[: len(places)] == pytest.approx(places, abs=0.01)


def test_a_cradle_among_bystanders_keeps_its_energy():
    world = cradle()
    add_bystanders(world, "lying", 400)
    start = energy(world).total
    world.run(5)
    assert energy(world).total == pytest.approx(start, abs=1e-8 * G)


def test_the_account_closes_when_islands_are_joined_and_done_again():
    """The blow reaches a ball on a rod. Redoing it draws in one free ball of two."""
    world = yard(0, Drag(linear=0.5), floor=False, dt=1 / 60)
    world.system(Collision).restitution = 1
    motions = [(0, 0, 100), (1.1, 0, 0), (3.5, 0, 0), (1.1, 3.5, 1), (90, 0, 1)]
    balls = [
        world.spawn(Position(x, y), Velocity(speed, 0), Mass(1), Radius(0.5))
        for x, y, speed in motions
    ]
    world.spawn(Rod(balls[2], (3.5, -9)))
    world.step()
    assert abs(energy(world).error) < 1e-9 * energy(world).dissipated


def test_islands_that_turn_out_to_meet_are_joined():
    """Within one step the blow passes down a row of boxes that were out of each other's reach."""
    world = yard(0, floor=False)
    world.system(Collision).restitution = 1
    boxes = [block(world, 1.1 * k, 9, 1, 1, 1, speed=0 if k else 100) for k in range(12)]
    world.step()
    assert [box[Velocity].x for box in boxes] == pytest.approx([0] * 11 + [100], abs=1e-9)
