"""Constraints for the methods that kick and drift, which this makes SHAKE and RATTLE.

Before each drift, impulses along the rows as they then stand make the drift end on them. Shifting
the bodies back afterwards instead is not reversible, and the energy would run away.
"""

import math

from newtonia.core.base.tolerances import MOST_IMPLICIT_PASSES
from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.plan.checkpoint import Checkpoint, remember_selected, rewind_selected
from newtonia.core.plan.selection import add_to_selected
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.projection import worst_drift
from newtonia.systems.constraints.linear_system import Problem, factorise_and_solve, used_rows
from newtonia.systems.constraints.motion import along, load_velocities, store_impulses
from newtonia.systems.constraints.rows import USED_ROWS


class Aim(Record):
    problem: Problem
    swing: Hook  # turns the bodies, as the drift will
    start: Checkpoint
    best: Checkpoint


@kernel
def aim(data: Aim, state: State, h: float) -> None:
    problem = data.problem
    rows = data.problem.rows
    least = math.inf
    if not state.constrained:
        return
    remember_selected(data.best, state)
    for _ in range(MOST_IMPLICIT_PASSES):
        remember_selected(data.start, state)
        add_to_selected(state, state.position, h, state.velocity)
        call(data.swing, state, h)
        call(rows.sources.update, state, USED_ROWS)
        miss = worst_drift(problem)[0]
        if not miss < least:  # rounding, or a step so long that projection must finish the work
            break
        for r in used_rows(problem):
            rows.table[r].offset = rows.table[r].error / h
        rewind_selected(data.start, state)
        remember_selected(data.best, state)
        if miss <= 1.0:
            break
        least = miss
        call(rows.sources.update, state, USED_ROWS)
        load_velocities(rows, state)
        for r in used_rows(problem):
            this = rows.table[r]
            this.offset = this.offset - along(rows, this)
            this.force = 0.0
        factorise_and_solve(problem, state)
        store_impulses(rows, state, used_rows(problem))
    rewind_selected(data.best, state)
