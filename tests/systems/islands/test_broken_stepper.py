"""The stepper is broken on purpose, and the account must show it.

Each fault is put into the blocks that a real pile is solved in, for the plane and for space.
"""

import numpy as np
import pytest

from builders import is_approximate, solver_of
from newtonia import (
    Box,
    Collision,
    Friction,
    Gravity,
    Inertia,
    Integrator,
    Mass,
    Position,
    Radius,
    RigidRotation,
    SceneWarning,
    Velocity,
    WallBounce,
    World,
    energy,
)
from newtonia.core.jit import Vec, bind_lazily, kernel
from newtonia.core.jit.blocks import Block
from newtonia.core.jit.lanes import every
from newtonia.core.numerics.vectors import cross
from newtonia.core.plan.state import State
from newtonia.core.world.access import simulation_of
from newtonia.systems.substeps import packing
from newtonia.systems.substeps.build import build_layout

SPACES = pytest.mark.parametrize("sides", [(20, 18), (7, 7, 7)], ids=["plane", "space"])


@kernel
def fill_so_that_normals_pump(blocks: packing.Flat, state: State, h: float) -> None:
    """Each contact that is shut is made to open at 0.2 m/s."""
    packing.fill(blocks, state, h)
    for item in blocks.manifolds[: blocks.sub.block_count]:
        for k in range(item.first, item.first + item.count):
            point = Block(blocks.points[k])
            point.offset = point.offset - 0.2


@kernel
def fill_so_that_friction_pumps(blocks: packing.Flat, state: State, h: float) -> None:
    """Each contact is made to slip, as on a belt that is not there."""
    packing.fill(blocks, state, h)
    for item in blocks.manifolds[: blocks.sub.block_count]:
        c = Block(item)
        c.known_slip = c.known_slip + cross(c.normal, Vec(every(0.0), every(0.0), every(3.0)))


@kernel
def rebound_too_little(blocks: packing.Flat, state: State, share: float) -> None:
    packing.begin_rebound(blocks, state, share)
    packing.begin_rebound(blocks, state, 0.8 * share)


def crowd(sides, restitution, friction):
    width = 1.2 * sides[0]
    walls = {"left": 0, "right": width, "bottom": 0}
    walls |= {"back": 0, "front": width} if len(sides) == 3 else {}
    world = World(Gravity(field=(0, -9.81)), RigidRotation(), Integrator())
    world.add(WallBounce(**walls, restitution=restitution))
    world.add(Collision(restitution))
    if friction:
        world.add(Friction(friction))
    places = 1.15 * (np.indices(sides).reshape(len(sides), -1).T + 0.5)
    places += world.rng.uniform(-0.05, 0.05, places.shape)
    shape = Radius(0.5) if friction else Box(*[1] * len(sides))
    grain = {Mass: 1, type(shape): shape, Inertia: Inertia.of(shape, 1)}
    world.spawn_many({Position: places, Velocity: (0, 0), **grain})
    return world


def break_stepper(world, stage, faulty):
    sub, state = solver_of(world).stepper, simulation_of(world).engine.ready().state
    for name, kind in (("flat", packing.Flat), ("solid", packing.Solid)):
        blocks = kind(sub=sub)
        layout = build_layout(blocks, state)
        setattr(layout, stage, bind_lazily(faulty, blocks, state))
        setattr(sub, name, layout)


def change_and_error(world, duration):
    before = energy(world)
    world.run(duration)
    after = energy(world)
    assert is_approximate(world)
    return after.total - before.total, after.error - before.error


@SPACES
@pytest.mark.parametrize("fault", [fill_so_that_normals_pump, fill_so_that_friction_pumps])
@pytest.mark.filterwarnings("ignore:.*bound on work")
def test_a_stepper_that_pumps_energy_shows_in_the_error(sides, fault):
    world = crowd(sides, restitution=0, friction=0.5)
    world.run(2)
    _, sound_error = change_and_error(world.copy(), 0.3)
    break_stepper(world, "fill", fault)
    with pytest.warns(SceneWarning, match="energy account is out"):
        gained, error = change_and_error(world, 0.3)
    assert error > 0.5 * gained > 100 * abs(sound_error)


@SPACES
def test_a_stepper_that_loses_energy_in_elastic_impacts_shows_in_the_error(sides):
    world = crowd(sides, restitution=1, friction=0)
    world.run(0.4)
    _, sound_error = change_and_error(world.copy(), 0.3)
    break_stepper(world, "begin_rebound", rebound_too_little)
    with pytest.warns(SceneWarning, match="energy account is out"):
        change, error = change_and_error(world, 0.3)
    assert error == pytest.approx(change, rel=1e-6)
    assert error < -100 * abs(sound_error)
