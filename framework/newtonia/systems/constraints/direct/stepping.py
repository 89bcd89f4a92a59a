"""The direct solver's step: integrate to the next event, resolve it, and go on.

An event is an impact, a rope that snaps taut, a slip that stops, a link that breaks, or a resting
row that lifts off, breaks away or leaves its face.
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import call, check_interrupt, kernel
from newtonia.core.plan.checkpoint import remember_selected
from newtonia.core.plan.selection import set_constrained
from newtonia.core.plan.state import State, accelerate, tick
from newtonia.systems.constraints.direct.breaking import FORCE, fracture, overload
from newtonia.systems.constraints.direct.events import forecast
from newtonia.systems.constraints.direct.impacts import any_approach
from newtonia.systems.constraints.direct.projection import CANNOT_HOLD, worst_drift, worst_violation
from newtonia.systems.constraints.direct.rest import falls_asleep
from newtonia.systems.constraints.direct.solver import (
    CHANGED,
    FAILED,
    UNCHANGED,
    Direct,
    mark_eventful,
    select_problem,
    use,
)
from newtonia.systems.constraints.direct.trial_step import (
    advance_to_event,
    is_all_equalities,
    left_plane,
    note_travel,
)
from newtonia.systems.constraints.impossible import any_wedged, require_finite_forces
from newtonia.systems.constraints.rows import ACTIVE, WITH_CONTACTS
from newtonia.systems.constraints.tolerances import (
    ELASTIC_DISCOUNT,
    EVENT_TIME,
    MOST_RETRIES,
    OVERLOAD,
)
from newtonia.systems.constraints.warm_start import forget


@kernel
def advance(direct: Direct, state: State, h: float) -> float:
    """Advance the selected bodies by h, or until the budget is spent. Gives the time gained."""
    rows = direct.rows
    uses_velocity = state.uses_velocity
    rows.work = 0.0
    direct.problem.most_work = direct.budget + direct.free_work
    direct.gave_up = direct.asleep = direct.spatial = rows.has_had_impulses = False
    direct.first_inner_step = state.inner_step
    direct.fractures = 0
    direct.impacts = 0
    list_afresh(direct, state)
    # Equalities have no events, and the integrator has its own limit on inner steps.
    direct.unlimited = rows.count > 0 and is_all_equalities(rows)
    if direct.unlimited:
        direct.budget = direct.whole_budget = direct.problem.most_work = math.inf
    if direct.unlimited and not (rows.has_loop or rows.can_break):
        advance_without_events(direct, state, h)
    else:
        h = call(direct.advance_by_events, state, h)
    if direct.gave_up:  # its last forces may be singular, and sub-steps would start from them
        forget(direct.cache, rows)
    set_constrained(state, False)
    state.uses_velocity = uses_velocity
    return h


@kernel(inline=True)
def list_afresh(direct: Direct, state: State) -> None:
    if state.constrained:
        set_constrained(state, False)
    if not state.fresh:
        accelerate(state)
    call(direct.list_rows, state, WITH_CONTACTS)


@kernel
def settle_rows(direct: Direct, state: State) -> float:
    """Deal with the first thing in a trial step's way: an overlap, or else an impact."""
    rows = direct.rows
    outcome = UNCHANGED
    if worst_violation(rows, rows.count)[0] > 1.0:
        outcome = call(direct.separate, state)
    if outcome == UNCHANGED and any_approach(rows, state):
        outcome = call(direct.resolve_impacts, state)
        direct.impacts += 1
    return outcome


@kernel(inline=True)
def advance_without_events(direct: Direct, state: State, h: float) -> None:
    rows = direct.rows
    problem = direct.problem
    for _ in range(2):
        if settle_rows(direct, state) == UNCHANGED:
            break
        list_afresh(direct, state)
    remember_selected(direct.start, state)
    for _ in range(2):
        hold_all_rows(direct, state)
        call(direct.integrate, state, h)
        if not left_plane(direct, state):
            break
        list_afresh(direct, state)
    if not call(direct.remove_drift, state):
        state.culprit = rows.table[worst_drift(problem)[1]].owner
        raise Fault(CANNOT_HOLD)
    note_travel(direct, state, h)


@kernel
def hold_all_rows(direct: Direct, state: State) -> None:
    """They are all equalities."""
    rows = direct.rows
    for r in range(rows.count):
        use(rows, r, True, True)
        rows.table[r].start_force = 0.0
        rows.table[r].start_mode = ACTIVE
    select_problem(direct.problem, state)
    set_constrained(state, True)
    direct.evaluations = -1


@kernel
def advance_by_events(direct: Direct, state: State, h: float) -> float:
    rows = direct.rows
    left = h
    stalls = 0
    spent = 0.0
    refunds = max(1.0, state.haste * h / state.dt)
    while left > 0.0 or any_approach(rows, state):
        if stalls or left < h:
            check_interrupt()
            list_afresh(direct, state)
        direct.lossless = direct.lossless and stalls > 0
        stalls += 1
        outcome = settle_rows(direct, state)
        if outcome == UNCHANGED and left > 0.0:
            outcome = choose_rows(direct, state)
        if (
            outcome == FAILED
            or stalls > MOST_RETRIES + direct.fractures
            or rows.work > direct.problem.most_work
        ):
            direct.gave_up = left > 0.0
            break
        if left == 0.0:
            break
        if outcome == CHANGED:
            continue
        if falls_asleep(direct, state):
            tick(state, left)
            left = 0.0
            break
        span = advance_to_event(direct, state, forecast(direct, state, left))
        if math.isnan(span):
            direct.gave_up = True
            break
        if span > 0.0:
            left = left - span
            direct.edited = False
            rows.has_had_impulses = False
            stalls = stalls if direct.excess > 1.0 and span <= EVENT_TIME * state.dt else 0
            if left > 0.0 and direct.culprit >= 0:
                mark_eventful(direct, direct.culprit)
        is_smooth = direct.culprit < 0 and direct.excess <= 1.0 and rows.joint_rows == 0
        follows_forces = is_smooth and left > 0.0 and not direct.parabolas
        if follows_forces or (direct.lossless and not state.constrained):
            rows.work -= (rows.work - spent) * (1.0 - ELASTIC_DISCOUNT)
        if (
            refunds >= 1.0
        ):  # any method would need a trial step for each step of the quickest motion
            rows.work = max(spent, rows.work - direct.free_work)
            refunds -= 1.0
        direct.problem.most_work = direct.budget + (direct.free_work if refunds >= 1.0 else 0.0)
        spent = rows.work
    if refunds >= 1.0:
        rows.work = max(spent, rows.work - direct.free_work)
    return h - left


@kernel(inline=True)
def choose_rows(direct: Direct, state: State) -> float:
    solved = call(direct.choose, state) > 0.0
    require_finite_forces(direct.problem, state, direct.problem.load, solved)
    solved = solved and not any_wedged(direct.problem)
    if solved and overload(direct.problem, state, FORCE) > 1.0 + OVERLOAD / 2:
        fracture(direct, state)
        return CHANGED
    if solved:
        return UNCHANGED
    return FAILED if direct.rows.work > direct.problem.most_work else call(direct.unjam, state)
