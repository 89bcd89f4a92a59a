"""The direct solver's step: integrate to the next event, resolve it, and go on.

An event is an impact, a rope that snaps taut, a slip that stops, or a resting row that lifts off,
breaks away or leaves its face. The last three are located by the secant method.
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Vec, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import extent, norm, put, row
from newtonia.core.plan.checkpoint import remember_selected, rewind_selected
from newtonia.core.plan.rigid_body import is_spinning, spin_of
from newtonia.core.plan.selection import set_constrained
from newtonia.core.plan.state import State, accelerate, selected_rows, tick
from newtonia.systems.constraints.direct.events import (
    before_overshoot,
    before_slip_stops,
    forecast,
)
from newtonia.systems.constraints.direct.forces import (
    hold_loaded,
    require_finite_tension,
    violation,
)
from newtonia.systems.constraints.direct.impacts import any_approach, work_of_impulses
from newtonia.systems.constraints.direct.projection import (
    CANNOT_HOLD,
    remove_rates,
    worst_drift,
    worst_violation,
)
from newtonia.systems.constraints.direct.solver import (
    CHANGED,
    FAILED,
    UNCHANGED,
    Direct,
    mark_eventful,
    select_problem,
    use,
)
from newtonia.systems.constraints.linear_system import block_of, used_rows
from newtonia.systems.constraints.motion import angular_of, linear_of, moves_in_plane
from newtonia.systems.constraints.rows import ACTIVE, EQUALITY, ONE_SIDED, Rows, bodies_of
from newtonia.systems.constraints.tolerances import (
    BREAKAWAY,
    ELASTIC_DISCOUNT,
    EVENT_TIME,
    EVENT_WINDOW,
    MOST_EVALUATIONS,
    MOST_RETRIES,
    SLIP,
    WORK_FOR_A_TRIAL,
)


@kernel
def advance(direct: Direct, state: State, h: float) -> float:
    """Advance the selected bodies by h, or until the budget is spent. Gives the time gained."""
    rows, uses_velocity = direct.rows, state.uses_velocity
    rows.work, direct.problem.most_work = 0.0, direct.budget + direct.free_work
    direct.gave_up = direct.asleep = direct.spatial = rows.jerked = False
    direct.first_inner_step = state.inner_step
    list_rows(direct, state)
    # Equalities have no events, and the integrator has its own limit on inner steps.
    direct.unlimited = rows.count > 0 and is_all_equalities(rows)
    if direct.unlimited:
        direct.budget = direct.whole_budget = direct.problem.most_work = math.inf
    if direct.unlimited and not rows.has_loop:
        advance_without_events(direct, state, h)
    else:
        h = call(direct.advance_by_events, state, h)
    set_constrained(state, False)
    state.uses_velocity = uses_velocity
    return h


@kernel(inline=True)
def list_rows(direct: Direct, state: State) -> None:
    if state.constrained:
        set_constrained(state, False)
    if not state.fresh:
        accelerate(state)
    call(direct.list_rows, state, 1.0)


@kernel(inline=True)
def is_all_equalities(rows: Rows) -> bool:
    found = True
    for this in rows.table[: rows.count]:
        found &= this.kind == EQUALITY
    return bool(found)


@kernel
def settle_rows(direct: Direct, state: State) -> float:
    """Deal with the first thing in a trial step's way: an overlap, or else an impact."""
    rows, outcome = direct.rows, UNCHANGED
    if worst_violation(rows, rows.count)[0] > 1.0:
        outcome = call(direct.separate, state, 0.0)
    if outcome == UNCHANGED and any_approach(rows, state):
        outcome = call(direct.resolve_impacts, state, 0.0)
    return outcome


@kernel(inline=True)
def advance_without_events(direct: Direct, state: State, h: float) -> None:
    rows, problem = direct.rows, direct.problem
    for _ in range(2):
        if settle_rows(direct, state) == UNCHANGED:
            break
        list_rows(direct, state)
    remember_selected(direct.start, state)
    for _ in range(2):
        for r in range(rows.count):
            use(rows, r, True, True)
            rows.table[r].start_force, rows.table[r].start_mode = 0.0, ACTIVE
        select_problem(problem, state)
        set_constrained(state, True)
        direct.evaluations = -1
        call(direct.integrate, state, h)
        if not left_plane(direct, state):
            break
        list_rows(direct, state)
    if not call(direct.remove_drift, state):
        state.culprit = rows.table[worst_drift(problem)[1]].owner
        raise Fault(CANNOT_HOLD)
    note_travel(direct, state, h)


@kernel(inline=True)
def left_plane(direct: Direct, state: State) -> bool:
    """A user's force can start to push across the plane. If so, go back to the start."""
    if not direct.rows.planar or direct.may_sleep or moves_in_plane(direct.rows, state):
        return False
    rewind_selected(direct.start, state)
    direct.spatial = True
    return True


@kernel
def advance_by_events(direct: Direct, state: State, h: float) -> float:
    rows, left, stalls, spent, refund = direct.rows, h, 0, 0.0, direct.free_work
    while left > 0.0 or any_approach(rows, state):
        if stalls or left < h:
            check_interrupt()
            list_rows(direct, state)
        stalls, direct.lossless = stalls + 1, direct.lossless and stalls > 0
        outcome = settle_rows(direct, state)
        if outcome == UNCHANGED and left > 0.0:
            outcome = choose_rows(direct, state)
        if outcome == FAILED or stalls > MOST_RETRIES or rows.work > direct.problem.most_work:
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
            left, direct.edited, rows.jerked = left - span, False, False
            stalls = stalls if direct.excess > 1.0 and span <= EVENT_TIME * state.dt else 0
            if left > 0.0 and direct.culprit >= 0:
                mark_eventful(direct, direct.culprit)
        if direct.lossless and not state.constrained:
            rows.work -= (rows.work - spent) * (1.0 - ELASTIC_DISCOUNT)
        if refund:  # a short dt costs any method one trial step each time
            rows.work, direct.problem.most_work, refund = (
                max(0.0, rows.work - refund),
                direct.budget,
                0.0,
            )
        spent = rows.work
    if refund:
        rows.work = max(0.0, rows.work - refund)
    return h - left


@kernel(inline=True)
def choose_rows(direct: Direct, state: State) -> float:
    solved = call(direct.choose, state, 0.0) > 0.0
    require_finite_tension(direct.problem, state, solved)
    if solved:
        return UNCHANGED
    return FAILED if direct.rows.work > direct.problem.most_work else call(direct.unjam, state, 0.0)


@kernel
def falls_asleep(direct: Direct, state: State) -> bool:
    """If contacts hold everything at rest to within rounding, stop it all for good."""
    rows, problem, zero = direct.rows, direct.problem, Vec(0.0, 0.0, 0.0)
    on_contacts = problem.count > 0 and problem.used[problem.count - 1] >= rows.joint_rows
    if not (direct.may_sleep and on_contacts and state.selected_count == rows.body_count):
        return False
    for i in bodies_of(rows):
        speed = extent(row(state.velocity, i)) + state.dt * extent(linear_of(rows.motion[i]))
        spin = extent(spin_of(state, i)) + state.dt * extent(angular_of(rows.motion[i]))
        if speed + spin * rows.reach[i] > SLIP * rows.noise or (spin and not rows.reach[i]):
            return False
    for this in rows.table[: rows.count]:
        if this.known_rate or this.bias > SLIP * rows.noise / state.dt:
            return False
    hold_loaded(direct, state)
    for i in bodies_of(rows):
        put(state.velocity, i, zero)
        if is_spinning(state, i):
            put(state.angular_velocity, i, zero)
            put(state.angular_momentum, i, zero)
    direct.asleep, state.fresh = True, False
    return True


@kernel
def advance_to_event(direct: Direct, state: State, span: float) -> float:
    """Integrate for this long, or less if something happens. Gives that time, or NaN on failure."""
    hold_loaded(direct, state)
    if not end_rebounds(direct, state):
        return 0.0
    set_constrained(state, direct.problem.count > 0)
    state.uses_velocity |= direct.controlled and state.constrained
    if 0.0 < state.inner_step < EVENT_TIME * state.dt:  # left over from a singular trial step
        state.inner_step = EVENT_TIME * state.dt
    remember_selected(direct.start, state)
    span = min(span, longest_trial(direct, state))
    for attempt in range(MOST_RETRIES):
        shorter = try_step(direct, state, span, attempt > 0)
        if shorter == span:
            span = locate_event(direct, state, span) if direct.excess > 1.0 else span
            if span > 0.0:
                note_travel(direct, state, span)
                return span
        if shorter == 0.0:
            return 0.0
        if math.isnan(span) or direct.rows.work > direct.problem.most_work:
            break
        span = shorter
    rewind_selected(direct.start, state)
    return math.nan


@kernel(inline=True)
def longest_trial(direct: Direct, state: State) -> float:
    """Over much more than the integrator's own step, a gap could close and open again unseen.

    That step shrinks without end towards a dead point, so the one that the span began with counts.
    """
    takes_inner_steps = direct.controlled and (state.constrained or not direct.parabolas)
    inner_step = max(state.inner_step, direct.first_inner_step)
    watching = takes_inner_steps and inner_step > 0.0 and not is_all_equalities(direct.rows)
    return 2.0 * inner_step if watching else math.inf


@kernel(inline=True)
def end_rebounds(direct: Direct, state: State) -> bool:
    """Stop the rebounds that were too low to follow. Gives False if that changes much."""
    rows, problem, fastest = direct.rows, direct.problem, 0.0
    for r in used_rows(problem):
        if rows.table[r].kind == ONE_SIDED:
            fastest = max(fastest, rows.table[r].rate)
    if fastest <= rows.noise:
        return True
    for r in used_rows(problem):  # friction that slides would gain energy from this pull
        if block_of(rows, r).mode != ACTIVE:
            rows.table[r].heading = 0.0
    call(problem.factorise, state, 0.0)
    remove_rates(problem, state)
    if rows.table[problem.used[0]].has_energy:
        state.dissipated += max(0.0, -work_of_impulses(problem)[0])
    for r in used_rows(problem):
        rows.table[r].heading = rows.table[r].start_heading
    return fastest <= SLIP / 8 * rows.noise


@kernel
def try_step(direct: Direct, state: State, span: float, again: bool) -> float:
    """Gives `span` if no gap or slip forbids the step, a shorter time, or zero to begin afresh."""
    rows = direct.rows
    if again:
        rewind_selected(direct.start, state)
    direct.evaluations, direct.excess = -1 if direct.unlimited else 0, 0.0
    rows.work += WORK_FOR_A_TRIAL
    call(direct.integrate, state, span)
    if direct.evaluations > MOST_EVALUATIONS:
        return span / 2
    if left_plane(direct, state):
        return 0.0
    if longest_trial(direct, state) < span / 2:
        return max(state.inner_step, span / 8)
    call(rows.sources.update, state, 1.0)
    shorter = before_overshoot(direct, span)
    if shorter < span:
        return shorter
    beyond = call(rows.sources.inspect, state)
    if beyond == math.inf or (state.constrained and not call(direct.remove_drift, state)):
        return span / 2
    if state.constrained and not is_all_equalities(rows):
        direct.evaluations = -1
        accelerate(state)
        shorter, state.fresh = before_slip_stops(direct, span), False
        if shorter == span:
            direct.excess = max(beyond, violation(direct, state) / BREAKAWAY)
    return shorter


@kernel
def locate_event(direct: Direct, state: State, span: float) -> float:
    """Leave the state just past the instant at which `excess` passes 1, and give that time.

    The excess is zero before the event and grows after it, so the secant goes through two trials
    that are too late. Until there are two, bisect. Gives NaN if the budget runs out.
    """
    low, high, late = 0.0, span, direct.excess
    later, latest, time = math.nan, math.nan, span
    mark_eventful(direct, direct.problem.used[direct.problem.count - 1])
    while late > EVENT_WINDOW and high - low > EVENT_TIME * state.dt:
        if direct.rows.work > direct.problem.most_work:
            return math.nan
        time = high - (late - EVENT_WINDOW / 2) * (later - high) / (latest - late)
        if not low < time < high:
            time = low + (high - low) / (8.0 if time <= low else 2.0)
        allowed = try_step(direct, state, time, True) == time
        excess = direct.excess if allowed else math.inf
        if excess > 1.0:
            later, latest, high, late = high, late if late < math.inf else math.nan, time, excess
        else:
            low = time
    if time != high:
        try_step(direct, state, high, True)
    direct.excess = late
    return high


@kernel
def note_travel(direct: Direct, state: State, span: float) -> None:
    start = direct.start
    for i in selected_rows(state):
        bulge = span * norm(row(state.velocity, i) - row(start.velocity, i)) / 8
        away = norm(row(state.position, i) - row(direct.origin.position, i))
        before = norm(row(start.position, i) - row(direct.origin.position, i))
        direct.travel[i] = max(direct.travel[i], max(away, before) + bulge)
        if is_spinning(state, i):
            spin = max(norm(row(state.angular_velocity, i)), norm(row(start.angular_velocity, i)))
            direct.rotation[i] += span * spin
