"""Newton's third law between the bodies whose forces are held and those that are integrated.

The first get the mean of a force at the two ends of an interval, and the second get its integral.
The small difference would change the momentum of the whole, so the held bodies give it back.
"""

from newtonia.core.base.tolerances import SUM_ROUNDING
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import add_to, extent, row
from newtonia.core.plan.state import State, selected_rows
from newtonia.systems.islands.solver import Solver


@kernel
def keep_momentum(solver: Solver, state: State, interval: float) -> None:
    """At the end of an interval, if the forces from outside the group are known: constant ones."""
    parts = solver.approximation
    first_force = Vec(0.0, 0.0, 0.0)
    last_force = Vec(0.0, 0.0, 0.0)
    gain = Vec(0.0, 0.0, 0.0)
    size_of_forces = 0.0
    size_of_kicks = 0.0
    held_mass = 0.0
    has_others = False
    for i in selected_rows(state):
        mass = state.mass[i] if state.moves[i] else 0.0
        first_force += mass * row(parts.acceleration, i)
        last_force += mass * row(state.acceleration, i)
        size_of_forces += mass * extent(row(state.acceleration, i))
        gain += mass * (row(state.velocity, i) - row(solver.trial.start.velocity, i))
        if coasts(solver, i):
            change = row(state.acceleration, i) - row(parts.acceleration, i)
            size_of_kicks += mass * extent(change) * interval
            held_mass += mass
        else:
            has_others = True
    is_constant = extent(last_force - first_force) <= SUM_ROUNDING * size_of_forces
    if not (has_others and held_mass and is_constant) or can_push_outside(solver, state):
        return
    stray = gain - first_force * interval
    if extent(stray) > size_of_kicks:  # that is no error, but a brief push from outside
        return
    for i in selected_rows(state):
        if coasts(solver, i) and state.moves[i]:
            add_to(state.velocity, i, -stray / held_mass)


@kernel(inline=True)
def coasts(solver: Solver, i: int) -> bool:
    """Whether its forces are held, so that the others see it move steadily."""
    return bool(solver.approximation.is_held[i] and not solver.approximation.is_loose[i])


@kernel(inline=True)
def can_push_outside(solver: Solver, state: State) -> bool:
    """Whether a contact or a joint can pass momentum to a wall or a fixed body."""
    near = solver.graph.near
    found = len(solver.graph.joined) > 0  # any may end on a fixed point
    for k in range(near.count):
        b = near.pairs[k, 1]
        found |= b < 0 or not (state.moves[near.pairs[k, 0]] and state.moves[b])
    return found
