"""Advancing one group: the islands that forces tie together, and that are so integrated as one.

The direct solver takes those that it can afford. If it runs out of budget, the group goes back to
the start of the slice, with the islands that spent it approximated.
"""

from newtonia.core.base.errors import Fault
from newtonia.core.jit import call, kernel
from newtonia.core.numerics.vectors import copy_into, extent, norm, row
from newtonia.core.plan.checkpoint import copy_body, copy_totals, remember_selected, rewind_selected
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.selection import select
from newtonia.core.plan.state import State, accelerate, selected_rows, set_time
from newtonia.systems.collision.colliders import is_non_spherical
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
from newtonia.systems.islands.ledger import (
    DEBT,
    FLYING,
    HELD_PARABOLAS,
    INNER_STEP,
    METHOD,
    RESTING,
    is_asleep,
    was_flying,
)
from newtonia.systems.islands.solver import Solver
from newtonia.systems.substeps.table import next_table

# Which islands of a group are handed over: first balls in flight, which lose least by it; then
# those whose events have spent the budget; then all.
FLYING_BALLS, EVENTFUL, EVERY = range(3)

JAMMED = (
    'Friction has jammed {a} so that no exact forces can be found. Use solver="auto", which goes '
    "on in sub-steps there."
)


@kernel
def advance_group(solver: Solver, state: State, span: float) -> None:
    """The group's first body is `in_group[0]`."""
    graph = solver.graph
    first = solver.in_group[0]
    count = 0
    asleep = True
    i = first
    while i >= 0:
        solver.in_group[count] = i
        count += 1
        asleep &= is_asleep(solver.ledger, state, i)
        solver.direct.travel[i] = solver.direct.rotation[i] = 0.0
        i = graph.nodes[i].next_in_group
    is_left_alone = solver.waits[first] or (asleep and first != graph.free)
    for i in solver.in_group[:count]:
        solver.done[i] = True
        solver.advanced_with[i] = first
        solver.asleep[i] = solver.slept[i] = is_left_alone
        solver.method[i] = solver.ledger.bodies[i, METHOD] if is_left_alone else FLYING
        if not has_rows(graph, graph.island[i]):
            solver.direct.cache.head[i] = -1
    if is_left_alone:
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
    entries = solver.ledger.bodies
    inner_step = state.inner_step
    length = state.length
    if not state.fresh:
        accelerate(state)
    if solver.graph.separable:
        state.inner_step = entries[first, INNER_STEP]
        state.length = 0.0
    for i in selected_rows(state):  # a point that rests at the origin has only its load for a scale
        way = extent(row(state.acceleration, i)) * state.dt**2
        own = extent(row(state.position, i)) + solver.rows.reach[i]
        state.length = max(state.length, own * solver.graph.separable + way)
    if not follow_parabolas(solver, state, solver.graph.nodes[first].first_island, span):
        advance_by_solvers(solver, state, solver.graph.nodes[first].first_island, span)
    if solver.graph.separable:
        entries[first, INNER_STEP] = state.inner_step
        state.inner_step = inner_step
    state.length = length


@kernel
def make_current(solver: Solver, state: State, island: int) -> None:
    clear_members(solver.rows, solver.members)
    add_members(solver.graph, solver.rows, solver.members, island)
    measure_noise(solver.rows, state)


@kernel
def are_balls(solver: Solver, state: State, island: int) -> bool:
    """With no joints."""
    i = island
    if solver.graph.nodes[island].first_joint >= 0:
        return False
    while i >= 0 and state.moves[i] and not is_non_spherical(solver.graph.near.colliders, i):
        i = solver.graph.nodes[i].next_body
    return i < 0


@kernel
def are_flying_balls(solver: Solver, state: State, island: int) -> bool:
    """None rested on anything when the last step ended."""
    i = island
    while i >= 0 and was_flying(solver.ledger, i):
        i = solver.graph.nodes[i].next_body
    return i < 0 and are_balls(solver, state, island)


@kernel(inline=True)
def follow_parabolas(solver: Solver, state: State, island: int, span: float) -> bool:
    if not (solver.parabolic and solver.graph.separable):
        return False
    if not are_flying_balls(solver, state, island):
        return False
    make_current(solver, state, island)
    remember_selected(solver.trial.start, state)
    call(solver.direct.integrate, state, span)
    accelerate(state)
    if call(solver.play_parabolas, state, span):
        forget(solver.direct.cache, solver.rows)
        return True
    rewind_selected(solver.trial.start, state)
    return False


@kernel
def advance_by_solvers(solver: Solver, state: State, first_island: int, span: float) -> None:
    approximated = choose_methods(solver, state, first_island)
    start = solver.group_start
    copy_totals(start, state)
    pair_count = next_table(solver.stepper.tables).pair_count
    for hand_overs in range(EVERY + 2):
        if approximated:
            done = call(solver.approximate, state, span) > 0.0
        else:
            advance_directly(solver, state, span, gather_direct(solver, state, first_island))
            done = not solver.direct.gave_up
        if done:
            return
        if solver.only_exact:
            state.culprit = solver.rows.bodies[0]
            raise Fault(JAMMED)
        take_group_back(solver, state)
        next_table(solver.stepper.tables).pair_count = pair_count
        hand_over(solver, state, first_island, hand_overs)
        approximated = True


@kernel(inline=True)
def choose_methods(solver: Solver, state: State, island: int) -> bool:
    """Gives whether any island is to be approximated."""
    nodes = solver.graph.nodes
    found = False
    while island >= 0 and not solver.only_exact:
        nodes[island].approximated = solver.only_substeps or is_waiting(solver, state, island)
        if not solver.only_substeps and is_too_large(solver, state, island):
            nodes[island].approximated = True
            make_current(solver, state, island)
            make_wait(solver, state, False)
        found |= nodes[island].approximated
        island = nodes[island].next_island
    return found


@kernel
def take_body_back(solver: Solver, state: State, i: int) -> None:
    """To the start of the slice."""
    copy_body(state, solver.trial.origin, i)
    solver.direct.cache.head[i] = solver.direct.cache.first_head[i]
    solver.direct.travel[i] = solver.direct.rotation[i] = 0.0
    copy_into(solver.stepper.memory[i], solver.ledger.memory_before[i])


@kernel
def take_group_back(solver: Solver, state: State) -> None:
    origin = solver.trial.origin
    i = solver.in_group[0]
    while i >= 0:
        take_body_back(solver, state, i)
        solver.method[i] = FLYING
        solver.asleep[i] = solver.slept[i] = False
        i = solver.graph.nodes[i].next_in_group
    for k, owner in enumerate(state.memory_owner):
        if solver.advanced_with[owner] == solver.in_group[0]:
            state.memory[k] = origin.memory[k]
    copy_into(state.quantities, origin.quantities)  # a `Rate` makes all one group
    copy_totals(state, solver.group_start)
    set_time(state, state.time)
    accelerate(state)


@kernel(inline=True)
def gather_direct(solver: Solver, state: State, island: int) -> int:
    """Make all the islands for the direct solver current, and give their number."""
    count = 0
    clear_members(solver.rows, solver.members)
    while island >= 0:
        if not solver.graph.nodes[island].approximated:
            add_members(solver.graph, solver.rows, solver.members, island)
            count += 1
        island = solver.graph.nodes[island].next_island
    measure_noise(solver.rows, state)
    return count


@kernel
def advance_directly(solver: Solver, state: State, span: float, islands: int) -> None:
    direct = solver.direct
    rows = solver.rows
    if not state.fresh:
        accelerate(state)
    direct.edited = state.time <= solver.ledger.edited_at
    direct.sagging = False
    for i in bodies_of(rows):
        direct.sagging |= solver.ledger.bodies[i, METHOD] >= HELD_PARABOLAS
        direct.eventful[i] = False
    grant_budget(solver, state, span, islands)
    call(solver.advance_directly, state, span)
    charge(solver)
    problem = direct.problem
    resting = problem.count > 0 and problem.used[problem.count - 1] >= rows.joint_rows
    for i in bodies_of(rows):
        solver.method[i] = RESTING if resting else FLYING
        solver.asleep[i] = direct.asleep


@kernel
def hand_over(solver: Solver, state: State, first_island: int, first_choice: int) -> None:
    """Approximate the islands of the first kind, from this one on, of which there are any.

    The others get a whole budget again, since they were not to blame.
    """
    nodes = solver.graph.nodes
    found = False
    for choice in range(min(first_choice, EVERY), EVERY + 1):
        island = first_island
        while island >= 0:
            if not nodes[island].approximated and is_of_kind(solver, state, island, choice):
                nodes[island].approximated = found = True
                make_current(solver, state, island)
                make_wait(solver, state, True)
            island = nodes[island].next_island
        if found:
            break
    for i in selected_rows(state):
        solver.ledger.bodies[i, DEBT] = 0.0


@kernel(inline=True)
def is_of_kind(solver: Solver, state: State, island: int, choice: int) -> bool:
    if choice == FLYING_BALLS:
        return are_flying_balls(solver, state, island)
    i = island
    while i >= 0 and not solver.direct.eventful[i]:
        i = solver.graph.nodes[i].next_body
    return i >= 0 or choice == EVERY


@kernel(inline=True)
def note_free_travel(solver: Solver, state: State, span: float) -> None:
    """Where no method has kept count along the way, the two ends must tell."""
    origin = solver.trial.origin
    direct = solver.direct
    for i in selected_rows(state):
        if direct.travel[i] == 0.0:
            bulge = span * norm(row(state.velocity, i) - row(origin.velocity, i)) / 8
            direct.travel[i] = norm(row(state.position, i) - row(origin.position, i)) + bulge
        if direct.rotation[i] == 0.0 and len(state.spins):
            direct.rotation[i] = span * norm(spin_of(state, i))
