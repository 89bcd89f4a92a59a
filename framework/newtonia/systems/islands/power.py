"""The work of drag, damping and forces with no potential, in a trial step that was corrected.

The integrator booked it along the trial step, which no contact or joint bends. So take that off,
and book it along the path that was taken, both by Simpson's rule:

    W = T/6 · (P(0) + 4 P(T/2) + P(T))

The middle lies on the cubic through both ends, so a constant force does exactly F · Δx.
"""

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import set_orientation
from newtonia.core.numerics.vectors import put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember_selected, rewind_selected
from newtonia.core.plan.rigid_body import is_spinning, update_angular_velocity
from newtonia.core.plan.state import State, accelerate, selected_rows
from newtonia.systems.islands.solver import Solver


@kernel
def book_power(solver: Solver, state: State, span: float) -> None:
    """Along the path to where the bodies now stand. A negative span takes that off the account.

    P(0) is the same on both paths, so it is left out.
    """
    remember_selected(solver.approximation.end, state)
    go_halfway(state, solver.trial.start, abs(span))
    accelerate(state)
    dissipation, supply = 4.0 * state.dissipation, 4.0 * state.supply
    rewind_selected(solver.approximation.end, state)
    accelerate(state)
    state.dissipated += span / 6 * (dissipation + state.dissipation)
    state.supplied += span / 6 * (supply + state.supply)


@kernel
def go_halfway(state: State, start: Checkpoint, span: float) -> None:
    state.time = start.time + span / 2
    for i in selected_rows(state):
        if state.moves[i]:
            x0, v0 = row(start.position, i), row(start.velocity, i)
            x1, v1 = row(state.position, i), row(state.velocity, i)
            put(state.position, i, (x0 + x1) / 2.0 + (v0 - v1) * (span / 8))
            put(state.velocity, i, (x1 - x0) * (1.5 / span) - (v0 + v1) / 4.0)
        if is_spinning(state, i):
            p, q = start.orientation, state.orientation
            axis = Vec(p[i, 1] + q[i, 1], p[i, 2] + q[i, 2], p[i, 3] + q[i, 3])
            set_orientation(q, i, p[i, 0] + q[i, 0], axis)
            momentum = (row(start.angular_momentum, i) + row(state.angular_momentum, i)) / 2.0
            put(state.angular_momentum, i, momentum)
            update_angular_velocity(state, i)
