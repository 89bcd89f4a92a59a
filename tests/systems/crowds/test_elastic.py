"""With restitution 1 and no friction, a crowd keeps its energy to 0.1 % for ten seconds."""

import itertools
import math

import numpy as np
import pytest

from newtonia import (
    Box,
    Collision,
    Cylinder,
    Gravity,
    Integrator,
    Joints,
    Pivot,
    Polygon,
    Polyhedron,
    Position,
    Radius,
    RigidRotation,
    Rod,
    Slider,
    WallBounce,
    World,
    energy,
)
from systems.crowds.scenes import lattice, marbles, rigid
from systems.islands.scenes import G
from textbook import BOTH_SOLVERS

TRIANGLE = Polygon([(0.16, 0), (-0.08, 0.12), (-0.08, -0.12)])
OCTAHEDRON = Polyhedron([side * axis for axis in 0.15 * np.eye(3) for side in (-1, 1)])
FLAT = Radius(0.12), Box(0.3, 0.1), TRIANGLE
SOLID = Radius(0.12), Box(0.25, 0.15, 0.1), Cylinder(0.1, 0.15), OCTAHEDRON


def gas(count, shapes, link=None, seed=0, heat=2):
    """Under gravity, in a box with no lid."""
    sides = (
        [math.ceil(count ** (1 / 2))] * 2 if shapes is FLAT else [math.ceil(count ** (1 / 3))] * 3
    )
    width = 0.5 * sides[0]
    depth = {} if shapes is FLAT else {"back": 0, "front": width}
    systems = Collision(), WallBounce(0, width, 0, **depth), Joints(), RigidRotation(), Integrator()
    world = World(Gravity(field=(0, -G)), *systems, seed=seed)
    bodies = []
    for place, shape in zip(lattice(*sides, pitch=0.5)[:count], itertools.cycle(shapes)):
        speed, angle = world.rng.normal(0, heat, len(sides)), world.rng.uniform(0, 3)
        bodies.append(
            rigid(world, shape, world.rng.uniform(1, 3), *place, velocity=speed, angle=angle)
        )
    for a, b in zip(bodies[::4], bodies[1::4], strict=False) if link else ():
        middle = (a[Position].vector + b[Position].vector) / 2
        if math.dist(a[Position].vector, middle) < 0.3:
            world.spawn(Pivot(a, b, at=middle) if link is Pivot else link(a, b))
    return world


def worst_change(world):
    world.step()  # in which the joints take out the motion that they forbid
    start, worst = energy(world).total, 0.0
    for _ in range(10):
        world.run(1)
        worst = max(worst, abs(energy(world).total / start - 1))
    return worst


@BOTH_SOLVERS
@pytest.mark.parametrize("link", [None, Rod, Pivot])
@pytest.mark.parametrize("shapes", [FLAT, SOLID], ids=["flat", "solid"])
def test_thirty_shapes(shapes, link):
    assert worst_change(gas(30, shapes, link)) < 1e-3


@pytest.mark.parametrize(("count", "shapes", "link"), [(300, FLAT, Rod), (125, SOLID, None)])
def test_a_crowd_of_shapes(count, shapes, link):
    assert worst_change(gas(count, shapes, link)) < 1e-3


@pytest.mark.parametrize("heat", [2, 6])
def test_pivots_that_whirl_in_a_crowd(heat):
    assert worst_change(gas(250, FLAT, Pivot, heat=heat)) < 1e-3


@BOTH_SOLVERS
def test_a_gas_under_a_piston():
    systems = WallBounce(0, 3, 0), Collision(), Joints(), RigidRotation(), Integrator()
    world = World(Gravity(field=(0, -G)), *systems)
    marbles(world, lattice(15, 15, pitch=0.2), 0.04, 0.02, world.rng.normal(0, 6, (225, 2)))
    world.spawn(Slider(rigid(world, Box(2.98, 0.2), 6, 1.5, 3.2), axis=(0, 1)))
    assert worst_change(world) < 1e-3
