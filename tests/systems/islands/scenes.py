"""Parts for scenes in which contacts and joints bear on each other."""

import itertools
import math

import numpy as np

from newtonia import (
    AngularVelocity,
    Box,
    Collision,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Pivot,
    Position,
    Radius,
    RigidRotation,
    Velocity,
    WallBounce,
    World,
)

G = 9.81


def yard(friction, *systems, floor=True, method="auto", dt=None):
    walls = [WallBounce(bottom=0, restitution=0)] * floor
    solids = Collision(restitution=0), Friction(friction), Joints(), RigidRotation(), *walls
    return World(Gravity(field=(0, -G)), *solids, Integrator(method), *systems, dt=dt)


def block(world, x, y, width, height, mass, angle=0.0, speed=0.0):
    shape = Box(width, height), Inertia.box(mass, width, height, height), Orientation(angle)
    return world.spawn(Position(x, y), Velocity(speed, 0), Mass(mass), *shape)


def disc(world, x, y, radius, mass, speed=0.0):
    """It rolls, if it has a speed."""
    shape = Radius(radius), Inertia.disc(mass, radius), AngularVelocity(-speed / radius)
    return world.spawn(Position(x, y), Velocity(speed, 0), Mass(mass), *shape)


def cart(world, speed=0.0):
    """Its chassis, and its two wheels of radius 0.3."""
    chassis = block(world, 0, 0.55, 3, 0.3, 50, speed=speed)
    wheels = [disc(world, x, 0.3, 0.3, 2, speed) for x in (-1.1, 1.1)]
    for wheel in wheels:
        world.spawn(Pivot(wheel, chassis, at=wheel[Position]))
    return chassis, wheels


def pyramid(world, left, base):
    rows = [(row, k) for row in range(base) for k in range(base - row)]
    return [block(world, left + row / 2 + k, row + 0.5, 1, 1, 1) for row, k in rows]


def bars(world, pins, thickness, mass=1):
    """A chain of boxes from pin to pin, pivoted to each other."""
    pins = np.array(pins)
    chain = [
        block(world, *(a + b) / 2, math.dist(a, b), thickness, mass, math.atan2(*(b - a)[::-1]))
        for a, b in itertools.pairwise(pins)
    ]
    for a, b, pin in zip(chain, chain[1:], pins[1:], strict=False):
        world.spawn(Pivot(a, b, at=pin))
    return chain


def bridge(world, count, length=1.0):
    turns = np.linspace(-0.3, 0.3, count)
    steps = length * np.column_stack([np.cos(turns), np.sin(turns)])
    pins = np.cumsum([(0, 5), *steps], axis=0)
    planks = bars(world, pins, 0.2 * length)
    world.spawn(Pivot(planks[0], at=pins[0]))
    world.spawn(Pivot(planks[-1], at=pins[-1]))
    return planks
