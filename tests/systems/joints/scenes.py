"""Parts that the tests of links share."""

import math

import numpy as np

from newtonia import (
    Gravity,
    Integrator,
    Joints,
    Mass,
    Pivot,
    Position,
    Rod,
    Rope,
    Velocity,
    World,
)

G = 9.81


def falling(*systems, g=G, method="auto", dt=None):
    return World(Gravity(field=(0, -g)), Joints(), Integrator(method), *systems, dt=dt)


def bob(world, x, y, *more, mass=1, velocity=(0, 0)):
    return world.spawn(Position(x, y), Velocity(*velocity), Mass(mass), *more)


def chain(world, points, link=Rod, masses=None):
    """Bodies at these points, each hung from the one before, and the first from the origin."""
    masses = masses or [1] * len(points)
    bodies = [bob(world, *point, mass=mass) for point, mass in zip(points, masses, strict=True)]
    for body, above in zip(bodies, [(0, 0), *bodies], strict=False):
        world.spawn(link(body, above))
    return bodies


def place(body):
    return np.array(body[Position].vector)


def length_error(world):
    errors = [abs(rod._span() - rod.length) for _, rod in world.query(Rod)]
    errors += [rope._span() - rope.length for _, rope in world.query(Rope)]
    return max(errors + [math.dist(*pivot._path()) for _, pivot in world.query(Pivot)], default=0)
