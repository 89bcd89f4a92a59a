"""One step of a world with contacts or joints.

Islands are found from how far each body is expected to move, and advanced apart. Two that turn out
to have come within reach of each other are then joined, and done again.
"""

import math

from newtonia.core.jit import Ints, call, check_interrupt, kernel, reserve
from newtonia.core.numerics.union_find import root_of, unite
from newtonia.core.numerics.vectors import clear, copy_into
from newtonia.core.plan.checkpoint import remember, rewind
from newtonia.core.plan.selection import select_all
from newtonia.core.plan.state import IMPACT_COLUMNS, State, accelerate, set_time, tick
from newtonia.systems.collision.broad_phase import relax_margins, strays
from newtonia.systems.collision.colliders import is_non_spherical
from newtonia.systems.constraints.warm_start import close_cache, open_cache
from newtonia.systems.islands.graph import (
    are_out_of_step,
    expect_reach,
    has_rows,
    lag_of,
    measure_noise,
)
from newtonia.systems.islands.groups import take_body_back
from newtonia.systems.islands.ledger import (
    ASLEEP_SINCE,
    BACK_OFF,
    FLYING,
    HELD_PARABOLAS,
    METHOD,
    RETRY_AT,
    SUBSTEPS,
    is_asleep,
)
from newtonia.systems.islands.solver import Solver
from newtonia.systems.islands.tolerances import AUDIT_STEPS, MOST_ROUNDS
from newtonia.systems.islands.waiting import choose_who_waits, is_any_reached, note_lags
from newtonia.systems.substeps.stepper import STILL_FOR
from newtonia.systems.substeps.table import close_tables, open_tables, take_back_pairs

# What a slice can come to: some body has strayed beyond its margin, or has reached one that waits.
DONE = 0.0
STRAYED = 1.0
OUT_OF_STEP = 2.0


@kernel
def advance(solver: Solver, state: State, h: float) -> None:
    ledger = solver.ledger
    near = solver.graph.near
    left = h
    if ledger.edits != state.edits or state.drive.jolted:
        ledger.edits = state.edits
        ledger.edited_at = state.time
    relax_margins(near)  # in case the last step failed
    near.least_speed = 0.0
    if solver.anyone_lags:  # likewise
        clear(near.lag)
        solver.anyone_lags = False
    if h == 0.0:
        call(solver.shut_joints, state)
    while left > 0.0:  # each slice that is done again has at least twice the margins
        span = left
        asleep, flying = take_stock(solver, state)
        if asleep:
            tick(state, left)
            return
        if solver.has_contacts:
            if not state.fresh:
                accelerate(state)
            span = call(solver.find_candidates, state, left)
        remember(solver.trial.origin, state)
        solver.left = left
        if flying and not solver.anyone_lags and follow_all_parabolas(solver, state, span):
            outcome = STRAYED if any_strayed(solver, state, span) else DONE
        else:
            outcome = call(solver.advance_islands, state, span)
        if outcome == OUT_OF_STEP:
            rewind(solver.trial.origin, state)
            outcome = catch_up(solver, state)
        elif outcome == DONE:
            left -= span
            relax_margins(near)
        if outcome == STRAYED:
            rewind(solver.trial.origin, state)
        if left > 0.0:
            check_interrupt()


@kernel
def catch_up(solver: Solver, state: State) -> float:
    """Bring the groups that may wait no longer to the present."""
    accelerate(state)
    return call(solver.advance_islands, state, 0.0)


@kernel(inline=True)
def take_stock(solver: Solver, state: State) -> tuple[bool, bool]:
    """Whether every body is asleep, and whether all are balls in flight."""
    asleep = True
    flying = solver.parabolic and solver.only_balls
    entries = solver.ledger.bodies
    for i in solver.graph.mobile:
        asleep &= is_asleep(solver.ledger, state, i)
        flying &= entries[i, METHOD] == FLYING
        if solver.has_contacts:
            solver.graph.near.in_pile[i] = entries[i, METHOD] == SUBSTEPS
    return asleep, flying


@kernel(inline=True)
def follow_all_parabolas(solver: Solver, state: State, span: float) -> bool:
    """Parabolas give the same however the balls are grouped, so a gas is spared finding islands."""
    rows = solver.rows
    members = solver.members
    near = solver.graph.near
    trial = solver.trial
    rows.body_count = len(near.colliders.movers)
    members.pair_count = near.count
    reserve(members, "pairs", near.count)
    for k in range(near.count):
        members.pairs[k, 0] = near.pairs[k, 0]
        members.pairs[k, 1] = near.pairs[k, 1]
    for k, i in enumerate(near.colliders.movers):
        rows.bodies[k] = i
        trial.travel[i] = 0.0
    measure_noise(rows, state)
    remember(trial.start, state)
    call(solver.direct.integrate, state, span)
    if not state.fresh:
        accelerate(state)
    if call(solver.play_parabolas, state, span):
        solver.direct.cache.count = 0
        return True
    rewind(trial.origin, state)
    accelerate(state)
    return False


@kernel
def any_strayed(solver: Solver, state: State, span: float) -> bool:
    strayed = False
    for i in solver.graph.near.colliders.movers:
        if solver.trial.travel[i]:
            strayed |= strays(solver.graph.near, state, i, solver.trial.travel[i], span)
    return strayed


@kernel
def advance_islands(solver: Solver, state: State, span: float) -> float:
    """Advance each group that does not wait to the end of the slice. Gives the outcome."""
    graph = solver.graph
    cache = solver.direct.cache
    start_time = state.time
    graph.is_catching_up = span == 0.0
    open_cache(cache, state)
    open_tables(solver.stepper.tables, state)
    copy_into(solver.ledger.before, solver.ledger.bodies)
    copy_into(solver.ledger.memory_before, solver.stepper.memory)
    expect_reach(graph, state, span)
    for i in graph.mobile:
        solver.done[i] = solver.waits[i] = False
        solver.dissipated[i] = solver.supplied[i] = 0.0
    for attempt in range(MOST_ROUNDS + 1):
        if not solver.is_laid_out:
            call(solver.find_islands, state)
            solver.is_laid_out = not solver.has_contacts
        if solver.anyone_lags and is_any_reached(solver):
            forget_slice(solver)
            return OUT_OF_STEP
        if attempt:
            take_back(solver, state)
        if span < solver.left or solver.anyone_lags:
            choose_who_waits(solver, state, span)
        advance_groups(solver, state, start_time, span)
        if any_strayed(solver, state, span):
            forget_slice(solver)
            return STRAYED
        if not any_meet(solver, attempt + 1 >= MOST_ROUNDS):
            break
    state.time = start_time
    tick(state, span)
    close_cache(cache)
    close_tables(solver.stepper.tables, solver.slept)
    update_ledger(solver, state)
    if span < solver.left or solver.anyone_lags:
        note_lags(solver, start_time, span)
    graph.is_catching_up = False
    return DONE


@kernel(inline=True)
def forget_slice(solver: Solver) -> None:
    solver.direct.cache.count = solver.direct.cache.first_count
    copy_into(solver.ledger.bodies, solver.ledger.before)
    copy_into(solver.stepper.memory, solver.ledger.memory_before)
    solver.graph.is_catching_up = False


@kernel(inline=True)
def advance_groups(solver: Solver, state: State, start_time: float, span: float) -> None:
    for i in solver.graph.mobile:
        if not solver.done[i]:
            dissipated = state.dissipated
            supplied = state.supplied
            solver.in_group[0] = i
            if lag_of(solver.graph, i):
                set_time(state, solver.waiting_since[i])
                call(solver.advance_group, state, solver.left_then[i] - (solver.left - span))
            else:
                set_time(state, start_time)
                call(solver.advance_group, state, span)
            solver.dissipated[i] = state.dissipated - dissipated
            solver.supplied[i] = state.supplied - supplied
    if state.partial:
        select_all(state)


@kernel(inline=True)
def surface_travel(solver: Solver, i: int) -> float:
    colliders = solver.graph.near.colliders
    if not colliders.mobile[i]:
        return float(solver.graph.reach[i]) if i >= 0 else 0.0
    if solver.waits[i]:
        return float(solver.graph.reach[i])
    turning = min(2.0, solver.direct.rotation[i]) if is_non_spherical(colliders, i) else 0.0
    return float(solver.trial.travel[i] + turning * colliders.bound[i])


@kernel
def any_meet(solver: Solver, join_all: bool) -> bool:
    """Find the pairs that were kept apart but may have touched, and widen their reach."""
    graph = solver.graph
    near = solver.graph.near
    found = False
    for k in range(near.count):
        a = near.pairs[k, 0]
        b = near.pairs[k, 1]
        mobile = near.colliders.mobile[b]
        if graph.island[a] == graph.island[b] if mobile else has_rows(graph, graph.island[a]):
            continue
        if are_out_of_step(graph, a, b) or (solver.waits[a] and (not mobile or solver.waits[b])):
            continue
        way_a = surface_travel(solver, a)
        way_b = surface_travel(solver, b)
        if graph.gap[k] <= way_a + way_b:
            found = True
            for i, way in ((a, way_a), (b, way_b)):
                if near.colliders.mobile[i]:
                    graph.reach[i] = max(graph.reach[i], 2.0 * way)
                    solver.done[i] = False
                    near.is_slow[i] = False
    if found and join_all:
        join_all_neighbours(solver)
    return found


@kernel
def join_all_neighbours(solver: Solver) -> None:
    """Of the bodies that are not done, however long the chain of candidate pairs to them."""
    graph = solver.graph
    near = graph.near
    cluster = graph.group  # which is about to be found again
    for i in graph.mobile:
        cluster[i] = graph.island[i]
    for k in range(near.count):
        if near.colliders.mobile[near.pairs[k, 1]]:
            unite(cluster, near.pairs[k, 0], near.pairs[k, 1])
    for i in graph.mobile:
        cluster[i] = root_of(cluster, i)
    spread_undone(solver, cluster)
    for i in graph.mobile:
        if not solver.done[i]:
            graph.reach[i] = math.inf


@kernel
def spread_undone(solver: Solver, first_of: Ints) -> bool:
    """Mark as not done every group that is not wholly so. Gives whether there was one."""
    done = solver.done
    found = False
    for i in solver.graph.mobile:
        found |= done[first_of[i]] != done[i]
        done[first_of[i]] &= done[i]
    for i in solver.graph.mobile:
        done[i] = done[first_of[i]]
    return found


@kernel
def take_back(solver: Solver, state: State) -> None:
    """Undo all that was done for the bodies that must be done again."""
    kept = solver.trial.origin.impact_count
    # A group is undone whole, as it was, and done whole, as it now is.
    spread_undone(solver, solver.advanced_with)
    while spread_undone(solver, solver.graph.group):  # each pass undoes some body more
        spread_undone(solver, solver.advanced_with)
    for i in solver.graph.mobile:
        if not solver.done[i]:
            take_body_back(solver, state, i)
            copy_into(solver.ledger.bodies[i], solver.ledger.before[i])
            state.dissipated -= solver.dissipated[i]
            state.supplied -= solver.supplied[i]
            solver.dissipated[i] = solver.supplied[i] = 0.0
    take_back_pairs(solver.stepper.tables, solver.done)
    copy_into(state.quantities, solver.trial.origin.quantities)  # a `Rate` makes all one group
    for k, owner in enumerate(state.memory_owner):
        if not solver.done[owner]:
            state.memory[k] = solver.trial.origin.memory[k]
    for k in range(kept, state.impact_count):
        if solver.done[int(state.impacts[k, 1])]:
            for column in range(IMPACT_COLUMNS):
                state.impacts[kept, column] = state.impacts[k, column]
            kept += 1
    state.impact_count = kept
    state.fresh = False


@kernel(inline=True)
def update_ledger(solver: Solver, state: State) -> None:
    ledger = solver.ledger
    graph = solver.graph
    for i in graph.mobile:
        if solver.waits[i]:
            continue
        entry = ledger.bodies[i]
        entry[METHOD] = solver.method[i]
        if solver.method[i] >= HELD_PARABOLAS:
            ledger.approximated_until = state.time
        if solver.method[i] != SUBSTEPS:
            solver.stepper.memory[i, STILL_FOR] = 0.0
        if not (solver.asleep[i] and is_asleep(ledger, state, i)):
            entry[ASLEEP_SINCE] = state.time if solver.asleep[i] else 0.0
        if solver.asleep[i] or not has_rows(graph, graph.island[i]):
            entry[RETRY_AT] = entry[BACK_OFF] = 0.0
    is_time = state.time >= ledger.audited_at + AUDIT_STEPS * state.dt
    if is_time and ledger.approximated_until > ledger.audited_at:
        ledger.audited_at = state.time
        ledger.audit_is_due = True
    state.wants_python |= solver.stepper.met_work_bound or ledger.audit_is_due
