"""Crowds in which a textbook problem can be set."""

import numpy as np

from newtonia import (
    AngularVelocity,
    Box,
    Inertia,
    Mass,
    Orientation,
    Position,
    Radius,
    Velocity,
)


def rigid(world, shape, mass, *at, velocity=(0, 0), angle=0.0):
    parts = Mass(mass), shape, Inertia.of(shape, mass), Orientation(angle), AngularVelocity(0)
    return world.spawn(Position(*at), Velocity(*velocity), *parts)


def lattice(*sides, pitch=1.0):
    return pitch * (np.indices(sides).reshape(len(sides), -1).T + 0.5)


def pavement(world, count=120, mass=50.0):
    """Loose blocks in a row on the floor, from x = 0. Their tops are at y = 0.25."""
    return [rigid(world, Box(0.3, 0.25), mass, 0.15 + 0.3 * k, 0.125) for k in range(count)]


def table_on_tiles(world):
    """In space: a slab on 30 loose tiles. Its top is at y = 0.3."""
    for x, z in lattice(6, 5, pitch=0.25) - (0.75, 0.625):
        rigid(world, Box(0.25, 0.15, 0.25), 2, x, 0.075, z)
    return rigid(world, Box(1.5, 0.15, 1.25), 40, 0, 0.225, 0)


def marbles(world, places, radius, mass=1.0, velocity=(0, 0)):
    return world.spawn_many({Position: places, Velocity: velocity, Mass: mass, Radius: radius})
