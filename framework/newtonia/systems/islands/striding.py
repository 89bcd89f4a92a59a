"""A step of a world that has joints but can have no events: nothing touches, goes slack or breaks.

Its motion is one smooth equation, so the integrator may stride past the world's steps. Drift is
removed between strides.
"""

from newtonia.core.base.errors import Fault
from newtonia.core.jit import call, kernel
from newtonia.core.plan.selection import select, select_all
from newtonia.core.plan.state import State
from newtonia.systems.constraints.direct.projection import CANNOT_HOLD, worst_drift
from newtonia.systems.constraints.direct.stepping import (
    advance_without_events,
    hold_all_rows,
    list_afresh,
)
from newtonia.systems.islands.projection import expect_edits, take_all_joints
from newtonia.systems.islands.solver import Solver


@kernel
def advance(solver: Solver, state: State, h: float) -> float:
    """Gives the time that the current stride still covers."""
    direct = solver.direct
    known = 0.0
    select(state, solver.graph.mobile)
    take_all_joints(solver, state)
    if solver.ledger.edits != state.edits or state.drive.jolted:
        solver.ledger.edits = state.edits
        advance_after_edit(solver, state, h)
    else:
        direct.spatial = not direct.may_sleep  # a force could begin to push across the plane
        list_afresh(direct, state)
        hold_all_rows(direct, state)
        known = call(direct.integrate, state, h)
    select_all(state)
    return known


@kernel(inline=True)
def advance_after_edit(solver: Solver, state: State, h: float) -> None:
    """No stride runs ahead of this step, so it can be tried in the plane, and taken back."""
    direct = solver.direct
    expect_edits(solver)
    direct.spatial = False
    list_afresh(direct, state)
    advance_without_events(direct, state, h)


@kernel
def remove_drift(solver: Solver, state: State) -> None:
    if not call(solver.direct.remove_drift, state):
        state.culprit = solver.rows.table[worst_drift(solver.direct.problem)[1]].owner
        raise Fault(CANNOT_HOLD)
    call(solver.rows.sources.commit, state)
