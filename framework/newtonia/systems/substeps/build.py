"""Wiring the stepper together. Each part compiles when it is first needed."""

import numpy as np

from newtonia.core.jit import bind_lazily
from newtonia.core.jit.arrays import aligned_zeros
from newtonia.core.plan.checkpoint import Checkpoint
from newtonia.core.plan.state import State
from newtonia.systems.constraints.build import build_problem
from newtonia.systems.constraints.rows import MOTION
from newtonia.systems.substeps import (
    elimination,
    impacts,
    joints,
    manifolds,
    packing,
    separation,
    solving,
)
from newtonia.systems.substeps.colouring import COLOURS, Colouring
from newtonia.systems.substeps.equalities import HALF, Equalities
from newtonia.systems.substeps.stepper import BODY, IN_LANES, Layout, Substeps


def equip(sub: Substeps, state: State) -> None:
    """Give it the room and the kernels that only a scene in sub-steps needs."""
    count = len(state.ids)
    sub.bodies = np.zeros(count + len(sub.narrow.colliders.walls.offset), BODY.dtype)
    sub.start = Checkpoint.sized_for(state)
    sub.whole = build_problem(sub.rows, state)
    sub.whole.pattern.latest = np.zeros_like(sub.direct.problem.pattern.latest)
    sub.equalities = Equalities(problem=sub.direct.problem, halves=sub.rows.motion.view(HALF.dtype))
    sub.active = np.zeros(count, np.int64)
    sub.previous = aligned_zeros((count,), MOTION.dtype)
    sub.motion_halves = sub.rows.motion.view(IN_LANES.dtype)
    sub.previous_halves = sub.previous.view(IN_LANES.dtype)
    sizes, place = np.zeros((2, COLOURS + 1), np.int64)
    sub.colouring = Colouring(taken=np.zeros(count, np.int64), sizes=sizes, place=place)
    sub.flat = build_layout(packing.Flat(sub=sub), state)
    sub.solid = build_layout(packing.Solid(sub=sub), state)
    sub.collide_pair = bind_lazily(manifolds.collide_pair, sub, state)
    sub.resolve_round = bind_lazily(impacts.resolve_round, sub, state)
    sub.separate = bind_lazily(separation.separate, sub, state)
    sub.list_joints = bind_lazily(joints.list_joints, sub, state)
    sub.sweep_joints = bind_lazily(joints.sweep_joints, sub, state)
    sub.solve = bind_lazily(solving.solve, sub, state)
    sub.pack = bind_lazily(packing.pack, sub, state)


def build_layout(blocks: packing.Flat | packing.Solid, state: State) -> Layout:
    return Layout(
        fill=bind_lazily(packing.fill, blocks, state),
        sweep=bind_lazily(packing.sweep, blocks, state),
        eliminate=bind_lazily(elimination.eliminate_blocks, blocks, state),
        begin_rebound=bind_lazily(packing.begin_rebound, blocks, state),
        begin_projection=bind_lazily(packing.begin_projection, blocks, state),
        read=bind_lazily(packing.read, blocks, state),
    )
