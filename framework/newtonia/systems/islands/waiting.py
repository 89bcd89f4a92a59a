"""Slow islands sit out the slices that fast bodies elsewhere cut a step into.

Such a group falls behind, and takes the whole step in the last slice, just as it would alone. If
something reaches it sooner, it first catches up.
"""

from newtonia.core.jit import kernel
from newtonia.core.plan.state import State, is_driven
from newtonia.systems.collision.colliders import smaller_size
from newtonia.systems.collision.tolerances import NEAR
from newtonia.systems.islands.graph import can_touch
from newtonia.systems.islands.groups import are_flying_balls
from newtonia.systems.islands.solver import Solver


@kernel
def is_any_reached(solver: Solver) -> bool:
    """Whether some group has bodies that stand at different times. Those may wait no longer."""
    graph = solver.graph
    near = graph.near
    found = False
    for i in graph.mobile:
        solver.waits[i] = True
    for i in graph.mobile:
        if near.lag[i] != near.lag[graph.group[i]]:
            solver.waits[graph.group[i]] = False
            found = True
    for i in graph.mobile:
        near.is_slow[i] = near.is_slow[i] and solver.waits[graph.group[i]]
    return found


@kernel
def choose_who_waits(solver: Solver, state: State, span: float) -> None:
    """A group waits if all its bodies may."""
    graph = solver.graph
    near = graph.near
    may_wait = graph.separable and span < solver.left
    for i in graph.mobile:
        solver.waits[i] = may_wait and near.is_slow[i] and graph.group[i] != graph.free
    for k in range(near.count):
        if solver.waits[near.pairs[k, 0]] and may_be_shoved(solver, state, k):
            solver.waits[near.pairs[k, 0]] = False
    for i in graph.mobile:
        if graph.island[i] == i and solver.waits[i] and is_part_of_a_gas(solver, state, i):
            solver.waits[i] = False
    for i in graph.mobile:
        solver.waits[graph.group[i]] &= solver.waits[i]
    for i in graph.mobile:
        is_in_step = graph.is_catching_up and near.lag[i] == 0.0
        solver.waits[i] = solver.waits[graph.group[i]] or is_in_step


@kernel(inline=True)
def may_be_shoved(solver: Solver, state: State, k: int) -> bool:
    """Beyond its reach: by a driven body, or out of an overlap that an edit has made."""
    graph = solver.graph
    a = graph.near.pairs[k, 0]
    b = graph.near.pairs[k, 1]
    if is_driven(state, b):
        return can_touch(graph, state, k)
    is_edited = solver.trial.origin.time <= solver.ledger.edited_at
    deep = -NEAR * smaller_size(graph.near.colliders, a, b)
    return is_edited and can_touch(graph, state, k) and bool(graph.gap[k] < deep)


@kernel(inline=True)
def is_part_of_a_gas(solver: Solver, state: State, island: int) -> bool:
    """It would soon be reached. After an edit, nobody knows yet what rests."""
    is_known = solver.trial.origin.time > solver.ledger.edited_at
    is_known &= solver.graph.near.lag[island] == 0.0
    return is_known and are_flying_balls(solver, state, island)


@kernel
def note_lags(solver: Solver, start_time: float, span: float) -> None:
    """After a slice."""
    lag = solver.graph.near.lag
    solver.anyone_lags = False
    for i in solver.graph.near.colliders.movers:
        if lag[i] == 0.0:
            solver.waiting_since[i] = start_time
            solver.left_then[i] = solver.left
        lag[i] = lag[i] + span if solver.waits[i] else 0.0
        solver.anyone_lags |= lag[i] > 0.0
        solver.waits[i] = False
