"""The direct solver's budget of work, as a token bucket for each island.

An island earns work as simulated time passes, and can save up only so much. One that runs out is
approximated for a while. Work is counted and never timed, so a run repeats exactly.
"""

import math

from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import extent, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import is_non_spherical, smaller_size
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.islands.graph import can_touch
from newtonia.systems.islands.ledger import BACK_OFF, DEBT, RETRY_AT
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import (
    BODY_WORK,
    FIRST_WAIT,
    FREE_WORK,
    INCOME,
    ISLAND_WORK,
    JOINT_WORK,
    LONE_JOINT_WORK,
    MOST_BACK_OFF,
    MOST_BODIES,
    MOST_UNKNOWNS,
    SETTLING,
    SIZES_PER_TIME_SCALE,
    WHOLE_BUDGET,
)
from newtonia.systems.substeps.stepper import STILL_FOR


@kernel
def typical_size(solver: Solver) -> float:
    """Of the current bodies; or if they are points, of their links or of what they touch."""
    colliders = solver.graph.near.colliders
    members = solver.members
    total = 0.0
    count = 0
    for i in bodies_of(solver.rows):
        if solver.has_contacts and colliders.size[i]:
            total = total + colliders.size[i]
            count += 1
    size = total / count if count else math.inf
    if not count:
        for j in members.joints[: members.joint_count]:
            size = min(size, solver.graph.joint_size[j] / 4)
    if not count:
        for k in range(members.pair_count):
            size = min(size, smaller_size(colliders, members.pairs[k, 0], members.pairs[k, 1]))
    return size


@kernel
def time_scale(solver: Solver, state: State) -> float:
    """The time in which the current bodies fall or move by about their own size."""
    speed = load = 0.0
    for i in bodies_of(solver.rows):
        speed = max(speed, extent(row(state.velocity, i)))
        load = max(load, extent(row(state.acceleration, i)))
    size = typical_size(solver)
    rate = max(math.sqrt(load / size), speed / (SIZES_PER_TIME_SCALE * size))
    return 1.0 / rate if rate else state.dt


@kernel
def is_too_large(solver: Solver, state: State, island: int) -> bool:
    graph = solver.graph
    node = solver.graph.nodes[island]
    unknowns = 0
    if not node.touches:
        return False
    if node.bodies > MOST_BODIES or solver.crowded:
        return True
    k = node.first_pair
    colliders = graph.near.colliders
    while k >= 0 and unknowns <= MOST_UNKNOWNS:
        if can_touch(graph, state, k):
            unknowns += solver.unknowns * (
                2 if is_non_spherical(colliders, graph.near.pairs[k, 0]) else 1
            )
        k = graph.next_pair[k]
    return unknowns > MOST_UNKNOWNS


@kernel
def is_waiting(solver: Solver, state: State, island: int) -> bool:
    i = island
    while i >= 0 and solver.ledger.bodies[i, RETRY_AT] <= state.time:
        i = solver.graph.nodes[i].next_body
    return i >= 0


@kernel
def may_be_handed_back(solver: Solver, state: State, island: int) -> bool:
    """Whether the direct solver should still try an island that sleeps in sub-steps."""
    is_hopeless = solver.ledger.bodies[island, BACK_OFF] >= MOST_BACK_OFF
    return not (solver.only_substeps or is_hopeless or is_too_large(solver, state, island))


@kernel
def grant_budget(solver: Solver, state: State, span: float, islands: int) -> None:
    """To the current islands, for this span."""
    direct = solver.direct
    members = solver.members
    debt = 0.0
    for i in bodies_of(solver.rows):
        debt = max(debt, solver.ledger.bodies[i, DEBT])
    quiet = BODY_WORK * state.selected_count + ISLAND_WORK * (islands - 1)
    quiet += (JOINT_WORK if members.pair_count else LONE_JOINT_WORK) * members.joint_count
    scale = math.inf if solver.only_exact else max(1.0, quiet / FREE_WORK)
    if solver.stepper.memory[solver.rows.bodies[0], STILL_FOR] == math.inf:
        scale *= SETTLING
    direct.spent_share = max(0.0, debt - INCOME * span / time_scale(solver, state)) if debt else 0.0
    direct.whole_budget = scale * WHOLE_BUDGET
    direct.free_work = scale * FREE_WORK
    direct.budget = (1.0 - direct.spent_share) * direct.whole_budget


@kernel(inline=True)
def charge(solver: Solver) -> None:
    direct = solver.direct
    for i in bodies_of(solver.rows):
        solver.ledger.bodies[i, DEBT] = min(
            1.0, direct.spent_share + solver.rows.work / direct.whole_budget
        )


@kernel
def make_wait(solver: Solver, state: State, failed: bool) -> None:
    """Keep the current bodies from the direct solver, for longer if they have failed before."""
    entries = solver.ledger.bodies
    factor = 1.0
    for i in bodies_of(solver.rows):
        if failed:
            factor = max(factor, min(2.0 * entries[i, BACK_OFF], MOST_BACK_OFF))
    until = state.time + max(factor * FIRST_WAIT * time_scale(solver, state), state.dt)
    for i in bodies_of(solver.rows):
        entries[i, RETRY_AT] = max(entries[i, RETRY_AT], until)
        entries[i, DEBT] = 0.0
        entries[i, BACK_OFF] = max(entries[i, BACK_OFF], factor)
