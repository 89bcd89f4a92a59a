"""How long the trial step of an approximated island may be.

The forces are averaged along the trial step, which the bodies do not quite follow. A stiff spring
or damper gives way within that step, and its mean would be far too small. So the step is halved
until even free motion would weaken the forces only a little.

A force that grows instead, as in a close encounter, is better left whole to the integrator.
"""

import math

from newtonia.core.jit import kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to
from newtonia.core.plan.checkpoint import rewind_selected
from newtonia.core.plan.rigid_body import (
    inverse_inertia_times,
    is_spinning,
    update_angular_velocity,
)
from newtonia.core.plan.state import State, accelerate, selected_rows
from newtonia.systems.islands.reactions import load_on, product, size_of, start_load
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import FORCE_CHANGE, MOST_HALVINGS, PROBE


@kernel
def longest_free_step(solver: Solver, state: State) -> float:
    """The start of the trial step and its forces must have been noted."""
    for halvings in range(MOST_HALVINGS):
        span = state.dt / 2**halvings
        let_go(solver, state, span)
        accelerate(state)
        steady = forces_are_steady(solver, state)
        rewind_selected(solver.trial.start, state)
        if steady:
            return float(span) if halvings else math.inf
    return float(state.dt / 2**MOST_HALVINGS)


@kernel(inline=True)
def let_go(solver: Solver, state: State, span: float) -> None:
    """Add a little of what the forces alone would do in this time: a t to v, and ½ a t² to x."""
    for i in selected_rows(state):
        acceleration, torque = start_load(solver, i)
        add_to(state.velocity, i, acceleration * (PROBE * span))
        add_to(state.position, i, acceleration * (PROBE * span**2 / 2))
        if is_spinning(state, i):
            gain = torque * (PROBE * span)
            turn(state.orientation, i, inverse_inertia_times(state, i, gain) * (span / 2))
            add_to(state.angular_momentum, i, gain)
            update_angular_velocity(state, i)


@kernel(inline=True)
def forces_are_steady(solver: Solver, state: State) -> bool:
    graph, i, load, change = solver.graph, solver.in_group[0], 0.0, 0.0
    while i >= 0:
        if graph.nodes[graph.island[i]].approximated:
            before, after = start_load(solver, i), load_on(state, i)
            difference = after[0] - before[0], after[1] - before[1]
            load = max(load, size_of(state, i, before))
            if product(state, i, before, difference) < 0.0:
                change = max(change, size_of(state, i, difference) / PROBE)
        i = graph.nodes[i].next_in_group
    return change <= FORCE_CHANGE * load
