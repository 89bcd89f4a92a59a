"""Joints for the methods that kick and drift, which this makes the ones known as SHAKE and RATTLE.

Before each drift, impulses along the links as they then stand make the drift end on the lengths.
Shifting the bodies back afterwards instead is not reversible, and the energy would run away.
"""

import math

from newtonia.core.base.tolerances import MOST_IMPLICIT_PASSES
from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.numerics.vectors import add_scaled
from newtonia.core.plan.checkpoint import Checkpoint, remember, rewind
from newtonia.core.plan.state import State
from newtonia.systems.joints.projection import jerk, worst_error
from newtonia.systems.joints.solver import Solver, resolve, update


class Aim(Record):
    solver: Solver
    swing: Hook  # turns the bodies, as the drift will
    start: Checkpoint
    best: Checkpoint


@kernel
def aim(data: Aim, state: State, h: float) -> None:
    solver, c, least = data.solver, data.solver.constraints, math.inf
    remember(data.best, state)
    for _ in range(MOST_IMPLICIT_PASSES):
        remember(data.start, state)
        add_scaled(state.position, h, state.velocity)
        call(data.swing, state, h)
        update(solver, state)
        miss = worst_error(solver)[0]
        if not miss < least:  # rounding, or a step so long that projection must finish the work
            break
        for k in range(len(solver.b)):
            solver.b[k] = c.error[k] / h
        rewind(data.start, state)
        remember(data.best, state)
        if miss <= 1.0:
            break
        least = miss
        update(solver, state)
        resolve(solver, state)
        jerk(c, state, solver.multiplier)
    rewind(data.best, state)
