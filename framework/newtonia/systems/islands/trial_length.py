"""How long the free trial step of an approximated island may be.

The forces are averaged along the free path, from which the constraints keep the bodies. A stiff
spring or damper gives way along that path, so its mean would be far too small. The step is halved
until free motion changes the forces only a little.
"""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import turn
from newtonia.core.numerics.vectors import add_to, dot, row
from newtonia.core.plan.checkpoint import rewind_selected
from newtonia.core.plan.rigid_body import (
    inverse_inertia_times,
    is_spinning,
    update_angular_velocity,
)
from newtonia.core.plan.state import State, accelerate, selected_rows
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import FORCE_CHANGE, MOST_HALVINGS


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
    """Add what the forces alone would do in this time: a t to v, and ½ a t² to x."""
    parts = solver.approximation
    for i in selected_rows(state):
        add_to(state.velocity, i, row(parts.start_acceleration, i) * span)
        add_to(state.position, i, row(parts.start_acceleration, i) * (span**2 / 2))
        if is_spinning(state, i):
            gain = row(parts.start_torque, i) * span
            turn(state.orientation, i, inverse_inertia_times(state, i, gain) * (span / 2))
            add_to(state.angular_momentum, i, gain)
            update_angular_velocity(state, i)


@kernel(inline=True)
def forces_are_steady(solver: Solver, state: State) -> bool:
    parts, graph, i, load, change = solver.approximation, solver.graph, solver.in_group[0], 0.0, 0.0
    while i >= 0:
        if graph.nodes[graph.island[i]].approximated:
            acceleration, torque = row(parts.start_acceleration, i), row(parts.start_torque, i)
            load = max(load, size_of(state, i, acceleration, torque))
            torque -= row(state.torque, i) if is_spinning(state, i) else torque
            change = max(
                change, size_of(state, i, acceleration - row(state.acceleration, i), torque)
            )
        i = graph.nodes[i].next_in_group
    return change <= FORCE_CHANGE * load


@kernel
def size_of(state: State, i: int, acceleration: Vec, torque: Vec) -> float:
    """√(m a² + τ · I⁻¹ τ), which weighs a force and a torque alike."""
    square = state.mass[i] * dot(acceleration, acceleration)
    if is_spinning(state, i):
        square += dot(torque, inverse_inertia_times(state, i, torque))
    return math.sqrt(abs(square))
