"""Predicting the constraints' reaction on each body, for the trial step of an island in sub-steps.

The forces are averaged along the trial step. If a body at rest fell freely in it, the drag on that
fall would seem to bear some of its weight. So each body is held back by the share of its load that
the constraints cancelled last time: all of it for one at rest, and none for one in flight.
"""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import dot, put, row
from newtonia.core.plan.rigid_body import (
    inverse_inertia_times,
    is_spinning,
    update_angular_velocity,
)
from newtonia.core.plan.state import State, selected_rows
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.islands.ledger import CANCELLED, REACTION
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import LEAST_YIELD, MOST_CANCELLED, REACTION_GROWTH

Load = tuple[Vec, Vec]  # on one body: an acceleration and a torque


@kernel
def product(state: State, i: int, first: Load, second: Load) -> float:
    """m a · a′ + τ · I⁻¹ τ′, which weighs forces and torques alike."""
    total = state.mass[i] * dot(first[0], second[0])
    if is_spinning(state, i):
        total += dot(first[1], inverse_inertia_times(state, i, second[1]))
    return float(total)


@kernel(inline=True)
def size_of(state: State, i: int, load: Load) -> float:
    return math.sqrt(abs(product(state, i, load, load)))


@kernel(inline=True)
def load_on(state: State, i: int) -> Load:
    torque = row(state.torque, i) if is_spinning(state, i) else Vec(0.0, 0.0, 0.0)
    return row(state.acceleration, i), torque


@kernel(inline=True)
def start_load(solver: Solver, i: int) -> Load:
    parts = solver.approximation
    return row(parts.start_acceleration, i), row(parts.start_torque, i)


@kernel(inline=True)
def held_back(load: Vec, first: Vec, share: float) -> Vec:
    """What is left of a load that began as `first`."""
    return (1.0 - share) * first + max(1.0 - share, LEAST_YIELD) * (load - first)


@kernel(inline=True)
def whole_load(left: Vec, first: Vec, share: float) -> Vec:
    """The inverse of `held_back`. Both are linear, so they serve for a mean too."""
    if not share:
        return left
    return first + (left - (1.0 - share) * first) / max(1.0 - share, LEAST_YIELD)


@kernel
def hold_back(solver: Solver, state: State) -> None:
    """From now to the end of the trial step. A load that has leapt up, as drag does after a blow,
    gets no more than the last reaction would suggest."""
    parts, graph, i = solver.approximation, solver.graph, solver.in_group[0]
    for k in selected_rows(state):
        parts.cancelled[k] = 0.0
    while i >= 0:
        last, load = solver.ledger.reactions[i], size_of(state, i, start_load(solver, i))
        if load and graph.nodes[graph.island[i]].approximated:
            parts.cancelled[i] = min(last[CANCELLED], REACTION_GROWTH * last[REACTION] / load)
        i = graph.nodes[i].next_in_group
    parts.in_trial = True
    add_reactions(solver, state)


@kernel
def add_reactions(solver: Solver, state: State) -> None:
    """The force hook."""
    for i in selected_rows(state) if solver.approximation.in_trial else state.selected[:0]:
        share, first = solver.approximation.cancelled[i], start_load(solver, i)
        if share:
            put(state.acceleration, i, held_back(row(state.acceleration, i), first[0], share))
        if share and is_spinning(state, i):
            put(state.torque, i, held_back(row(state.torque, i), first[1], share))


@kernel
def release(solver: Solver, state: State, span: float) -> None:
    """Balls may turn out to be in flight. So put them where their mean loads alone would."""
    start = solver.trial.start
    for i in bodies_of(solver.rows):
        solver.ledger.reactions[i, CANCELLED] = 0.0
        if solver.approximation.cancelled[i]:
            (acceleration, torque), velocity = load_on(state, i), row(start.velocity, i)
            put(state.velocity, i, velocity + acceleration * span)
            way = (velocity + acceleration * (span / 2)) * span
            put(state.position, i, row(start.position, i) + way)
            if is_spinning(state, i):
                put(state.angular_momentum, i, row(start.angular_momentum, i) + torque * span)
                update_angular_velocity(state, i)


@kernel
def note_reactions(solver: Solver, state: State, span: float) -> None:
    """Just after the sub-steps of the island in hand, while the state has their mean loads."""
    start = solver.trial.start
    for i in bodies_of(solver.rows):
        load, last = load_on(state, i), solver.ledger.reactions[i]
        gain, twist = row(state.velocity, i) - row(start.velocity, i), load[1]
        if is_spinning(state, i):
            twist = (row(state.angular_momentum, i) - row(start.angular_momentum, i)) / span
        against = product(state, i, load, (load[0] - gain / span, load[1] - twist))
        square = product(state, i, load, load)
        last[CANCELLED] = min(max(against / square, 0.0), MOST_CANCELLED) if square > 0.0 else 0.0
        last[REACTION] = last[CANCELLED] * math.sqrt(abs(square))
