"""Advancing one group: the islands that forces tie together, and that are so integrated as one.

The direct solver takes those that it can afford. The others go along freely meanwhile, which is
their trial step, and are then corrected. If it runs out of budget, it hands over at that instant.
"""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.numerics.vectors import extent, norm, row
from newtonia.core.plan.checkpoint import remember_selected, rewind_selected
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.selection import select
from newtonia.core.plan.state import State, accelerate, selected_rows
from newtonia.systems.collision.colliders import is_outline
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.constraints.warm_start import forget
from newtonia.systems.islands.budget import (
    charge,
    grant_budget,
    is_too_large,
    is_waiting,
    make_wait,
)
from newtonia.systems.islands.graph import add_members, clear_members, has_rows, measure_noise
from newtonia.systems.islands.ledger import FLYING, INNER_STEP, METHOD, RESTING, SUBSTEPS, is_asleep
from newtonia.systems.islands.solver import Solver


@kernel
def advance_group(solver: Solver, state: State, span: float) -> None:
    """The group's first body is `in_group[0]`."""
    graph, first, count, asleep = solver.graph, solver.in_group[0], 0, True
    i = first
    while i >= 0:
        solver.in_group[count], count = i, count + 1
        asleep &= is_asleep(solver.ledger, state, i)
        solver.direct.travel[i] = solver.direct.rotation[i] = 0.0
        i = graph.nodes[i].next_in_group
    asleep &= first != graph.free
    for i in solver.in_group[:count]:
        solver.done[i], solver.advanced_with[i] = True, first
        solver.asleep[i], solver.method[i] = asleep, RESTING if asleep else FLYING
        if not has_rows(graph, graph.island[i]):
            solver.direct.cache.head[i] = -1
    if asleep:
        return
    if solver.selectable:
        select(state, solver.in_group[:count])
    if first == graph.free:
        call(solver.direct.integrate, state, span)
    else:
        advance_in_own_units(solver, state, first, span)
    if solver.has_contacts:
        note_free_travel(solver, state, span)


@kernel(inline=True)
def advance_in_own_units(solver: Solver, state: State, first: int, span: float) -> None:
    """Error control then owes nothing to any other group."""
    entries, inner_step, length = solver.ledger.bodies, state.inner_step, state.length
    if not state.fresh:
        accelerate(state)
    if solver.graph.separable:
        state.inner_step, state.length = entries[first, INNER_STEP], 0.0
        for i in selected_rows(state):
            way = extent(row(state.acceleration, i)) * state.dt**2
            state.length = max(
                state.length, extent(row(state.position, i)) + solver.rows.reach[i] + way
            )
    if not follow_parabolas(solver, state, solver.graph.nodes[first].first_island, span):
        advance_by_solvers(solver, state, solver.graph.nodes[first].first_island, span)
    if solver.graph.separable:
        entries[first, INNER_STEP] = state.inner_step
        state.inner_step, state.length = inner_step, length


@kernel
def take_in_hand(solver: Solver, state: State, island: int) -> None:
    clear_members(solver.rows, solver.members)
    add_members(solver.graph, solver.rows, solver.members, island)
    measure_noise(solver.rows, state)


@kernel
def are_flying_balls(solver: Solver, state: State, island: int, exact: bool) -> bool:
    """To be followed exactly, they must also have been in flight when the last step ended."""
    colliders, i = solver.graph.near.colliders, island
    if solver.graph.nodes[island].first_joint >= 0:
        return False
    while i >= 0:
        if is_outline(colliders, i) or not state.moves[i]:
            return False
        if exact and solver.ledger.bodies[i, METHOD] != FLYING:
            return False
        i = solver.graph.nodes[i].next_body
    return True


@kernel(inline=True)
def follow_parabolas(solver: Solver, state: State, island: int, span: float) -> bool:
    if not (
        solver.parabolic
        and solver.graph.separable
        and are_flying_balls(solver, state, island, True)
    ):
        return False
    take_in_hand(solver, state, island)
    remember_selected(solver.trial.start, state)
    call(solver.direct.integrate, state, span)
    accelerate(state)
    solver.trial.exact = True
    if call(solver.play_parabolas, state, span):
        forget(solver.direct.cache, solver.rows)
        return True
    rewind_selected(solver.trial.start, state)
    return False


@kernel
def advance_by_solvers(solver: Solver, state: State, first_island: int, span: float) -> None:
    nodes, left, island, approximated = solver.graph.nodes, span, first_island, False
    while island >= 0:
        nodes[island].approximated = is_waiting(solver, state, island)
        if is_too_large(solver, state, island):
            nodes[island].approximated = True
            take_in_hand(solver, state, island)
            make_wait(solver, state, False)
        approximated |= nodes[island].approximated
        island = nodes[island].next_island
    hand_overs = 0
    while left > 0.0:  # trial steps have a least length, and the second hand-over takes all
        if not state.fresh:
            accelerate(state)
        longest = call(solver.approximate, state, 0.0) if approximated else math.inf
        gained = left / max(1, math.ceil(left / longest - 1e-6))
        direct_count = gather_direct(solver, state, first_island)
        if direct_count:
            gained = advance_directly(solver, state, gained, direct_count)
        else:
            call(solver.direct.integrate, state, gained)
        solver.approximation.in_trial = False
        gave_up = direct_count > 0 and solver.direct.gave_up
        if approximated and gained > 0.0:
            call(solver.approximate, state, gained)
        left -= gained
        if gave_up:
            hand_over(solver, state, first_island, hand_overs > 0)
            approximated, hand_overs = True, hand_overs + 1


@kernel(inline=True)
def gather_direct(solver: Solver, state: State, island: int) -> int:
    """Take all the islands for the direct solver in hand, and give their number."""
    count = 0
    clear_members(solver.rows, solver.members)
    while island >= 0:
        if not solver.graph.nodes[island].approximated:
            add_members(solver.graph, solver.rows, solver.members, island)
            count += 1
        island = solver.graph.nodes[island].next_island
    measure_noise(solver.rows, state)
    return count


@kernel(inline=True)
def advance_directly(solver: Solver, state: State, span: float, islands: int) -> float:
    direct, rows = solver.direct, solver.rows
    direct.edited, direct.sagging = state.time <= solver.ledger.edited_at, False
    for i in bodies_of(rows):
        direct.sagging |= solver.ledger.bodies[i, METHOD] == SUBSTEPS
        direct.eventful[i] = False
    grant_budget(solver, state, span, islands)
    gained = call(solver.advance_directly, state, span)
    charge(solver)
    problem = direct.problem
    resting = problem.count > 0 and problem.used[problem.count - 1] >= rows.joint_rows
    for i in bodies_of(rows):
        solver.method[i], solver.asleep[i] = RESTING if resting else FLYING, direct.asleep
    return gained


@kernel
def hand_over(solver: Solver, state: State, first_island: int, every: bool) -> None:
    """Approximate the islands whose events have spent the budget; or all, if none stands out."""
    nodes, found = solver.graph.nodes, False
    accelerate(state)
    for regardless in range(2):
        island = first_island if every or not found else -1
        while island >= 0:
            if not nodes[island].approximated:
                take_in_hand(solver, state, island)
                eventful = regardless > 0
                for i in bodies_of(solver.rows):
                    eventful |= solver.direct.eventful[i]
                if eventful:
                    nodes[island].approximated = found = True
                    make_wait(solver, state, True)
            island = nodes[island].next_island


@kernel(inline=True)
def note_free_travel(solver: Solver, state: State, span: float) -> None:
    """Where no method has kept count along the way, the two ends must tell."""
    origin, direct = solver.trial.origin, solver.direct
    for i in selected_rows(state):
        if direct.travel[i] == 0.0:
            bulge = span * norm(row(state.velocity, i) - row(origin.velocity, i)) / 8
            direct.travel[i] = norm(row(state.position, i) - row(origin.position, i)) + bulge
        if direct.rotation[i] == 0.0 and len(state.spins):
            direct.rotation[i] = span * norm(spin_of(state, i))
