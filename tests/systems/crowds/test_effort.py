"""Sub-steps solve what they must, and take no more than they need. Work is counted, never timed."""

import itertools
import math

import numpy as np
import pytest

from newtonia import (
    Box,
    Hinge,
    Integrator,
    Joints,
    Mass,
    Orientation,
    Position,
    Rod,
    Velocity,
    World,
    energy,
)
from newtonia.core.jit import as_python
from newtonia.core.world.access import simulation_of
from newtonia.systems.islands.assembly import Assembly
from newtonia.systems.substeps.table import last_table
from systems.crowds.scenes import lattice, rigid
from systems.islands.scenes import yard
from textbook import BOTH_SOLVERS

pytestmark = [BOTH_SOLVERS, pytest.mark.parametrize("solver", ["substeps"], indirect=True)]


def solver_of(world):
    return simulation_of(world).engine.ready().shared(Assembly).solver


def test_no_loaded_contact_of_tumbling_cubes_is_left_closing():
    """A face's load can move onto one corner, while its friction still holds a twist."""
    world = yard(0.5)
    for place in lattice(4, 4, 4, pitch=1.9):
        cube = rigid(world, Box(1, 1, 1), 1, *place)
        cube[Orientation] = Orientation(world.rng.uniform(0, 1), world.rng.normal(size=3))
    world.run(1)
    for _ in range(30):
        world.step()
        table = as_python(last_table)(solver_of(world).stepper.tables)
        for pair in table.pairs[: table.pair_count]:
            points = table.points[pair["first"] :][: pair["count"]]
            touching = points[(points["force"] > 0) & points["closed"]]
            assert touching["rate"].min(initial=0) > -0.2


def falling_chain(count, slope=0.2):
    world, along = yard(0.5), np.array([math.cos(slope), math.sin(slope)])
    middles = np.outer(np.arange(count) + 0.5, along) + np.array([0, 1])
    links = [rigid(world, Box(1, 0.2), 1, *middle, angle=slope) for middle in middles]
    for k, pair in enumerate(itertools.pairwise(links)):
        world.spawn(Hinge(*pair, at=middles[k] + along / 2))
    return world


def test_a_chain_that_lands_link_by_link_needs_few_substeps():
    world = falling_chain(100)
    world.run(3)
    account = energy(world)
    assert abs(account.error) < 0.01 * account.dissipated
    assert solver_of(world).stepper.packings < 4000


def test_a_tree_of_hinges_is_known_to_have_no_loop():
    world = falling_chain(3)
    assert not solver_of(world).rows.has_loop
    first, _, last = (body for body, _ in world.query(Mass))
    world.spawn(Rod(first, last))
    assert solver_of(world).rows.has_loop


def test_a_whirling_bob_keeps_its_phase():
    world = World(Joints(), Integrator())
    bob = world.spawn(Position(1, 0), Velocity(0, 8), Mass(1))
    world.spawn(Rod(bob, (0, 0)))
    world.run(1)
    assert bob[Position].vector[:2] == pytest.approx([math.cos(8), math.sin(8)], abs=0.01)
