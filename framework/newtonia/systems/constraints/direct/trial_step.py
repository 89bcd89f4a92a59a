"""Trial steps with the loaded rows held, shortened until one ends at the next event."""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.numerics.vectors import norm, row
from newtonia.core.plan.checkpoint import remember_selected, rewind_selected
from newtonia.core.plan.rigid_body import is_spinning
from newtonia.core.plan.selection import set_constrained
from newtonia.core.plan.state import State, accelerate, selected_rows
from newtonia.systems.constraints.direct.breaking import FORCE, overload
from newtonia.systems.constraints.direct.events import (
    before_overshoot,
    before_slip_stops,
    missed_spike,
)
from newtonia.systems.constraints.direct.forces import hold_loaded, violation
from newtonia.systems.constraints.direct.rest import end_rebounds
from newtonia.systems.constraints.direct.solver import Direct, mark_eventful
from newtonia.systems.constraints.motion import moves_in_plane
from newtonia.systems.constraints.rows import EQUALITY, EVERY_ROW, Rows
from newtonia.systems.constraints.tolerances import (
    BREAKAWAY,
    EVENT_TIME,
    EVENT_WINDOW,
    MOST_EVALUATIONS,
    MOST_RETRIES,
    NEAR_BREAKING,
    OVERLOAD,
    WORK_FOR_A_TRIAL,
)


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
    is_near_breaking = (
        direct.rows.can_break
        and call(direct.rows.sources.note_load_ratio, state, 0.0) > NEAR_BREAKING
    )
    for attempt in range(MOST_RETRIES):
        if is_near_breaking:
            look_halfway(direct, state, span)
        shorter = try_step(direct, state, span, attempt > 0 or is_near_breaking)
        if shorter == span and is_near_breaking and may_have_broken(direct, state, span):
            shorter = span / 2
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


@kernel
def look_halfway(direct: Direct, state: State, span: float) -> None:
    rewind_selected(direct.start, state)
    direct.evaluations = 0
    call(direct.integrate, state, span / 2)
    direct.evaluations = -1
    accelerate(state)
    overload(direct.problem, state, FORCE)
    call(direct.rows.sources.note_load_ratio, state, 0.5)


@kernel(inline=True)
def may_have_broken(direct: Direct, state: State, span: float) -> bool:
    """Whether some link's load may have passed its strength, and fallen back."""
    return span > EVENT_TIME * state.dt and call(direct.rows.sources.highest_peak, state) > 1.0


@kernel(inline=True)
def longest_trial(direct: Direct, state: State) -> float:
    """Over much more than the integrator's own step, a gap could close and open again unseen.

    That step shrinks without end towards a dead point, so the one that the span began with counts.
    A strong damping also keeps it short, though nothing swings so quickly.
    """
    takes_inner_steps = direct.controlled and (state.constrained or not direct.parabolas)
    inner_step = max(state.inner_step, direct.first_inner_step)
    has_events = direct.rows.can_break or not is_all_equalities(direct.rows)
    watching = takes_inner_steps and inner_step > 0.0 and has_events
    least = state.dt / state.haste if state.is_damped else 0.0
    return max(2.0 * inner_step, least) if watching else math.inf


@kernel
def try_step(direct: Direct, state: State, span: float, again: bool) -> float:
    """Gives `span` if no gap or slip forbids the step, a shorter time, or zero to begin afresh."""
    rows = direct.rows
    if again:
        rewind_selected(direct.start, state)
    direct.evaluations = -1 if direct.unlimited else 0
    direct.excess = 0.0
    rows.work += WORK_FOR_A_TRIAL
    call(direct.integrate, state, span)
    if was_given_up(direct):
        return span / 2
    if left_plane(direct, state):
        return 0.0
    if longest_trial(direct, state) < span / 2:
        return max(state.inner_step, span / 8)
    call(rows.sources.update, state, EVERY_ROW)
    shorter = before_overshoot(direct, span)
    if shorter < span:
        return shorter
    beyond = call(rows.sources.inspect, state)
    if beyond == math.inf or missed_spike(direct, state):
        return span / 2
    if state.constrained and not call(direct.remove_drift, state):
        return span / 2
    if rows.can_break or (state.constrained and not is_all_equalities(rows)):
        direct.evaluations = -1
        accelerate(state)
        shorter = before_slip_stops(direct, span)
        state.fresh = False
        if shorter == span:
            beyond = max(beyond, (overload(direct.problem, state, FORCE) - 1.0) / OVERLOAD)
            direct.excess = max(beyond, violation(direct, state) / BREAKAWAY)
    elif beyond > 1.0:
        direct.excess = beyond
    return shorter


@kernel(inline=True)
def was_given_up(direct: Direct) -> bool:
    """The last trial step, which then ran on with no constraint forces, and must not be kept."""
    return direct.evaluations > MOST_EVALUATIONS


@kernel
def locate_event(direct: Direct, state: State, span: float) -> float:
    """Leave the state just past the instant at which `excess` passes 1, and give that time.

    The excess is zero before the event and grows after it, so the secant goes through two trials
    that are too late. Until there are two, bisect. Gives NaN if the budget runs out.
    """
    low = 0.0
    high = span
    late = direct.excess
    later = math.nan
    latest = math.nan
    time = span
    if direct.problem.count:
        mark_eventful(direct, direct.problem.used[direct.problem.count - 1])
    while late > EVENT_WINDOW and high - low > EVENT_TIME * state.dt:
        if direct.rows.work > direct.problem.most_work:
            return math.nan
        time = math.nan
        if latest != late:
            time = high - (late - EVENT_WINDOW / 2) * (later - high) / (latest - late)
        if not low < time < high:
            time = low + (high - low) / (8.0 if time <= low else 2.0)
        allowed = try_step(direct, state, time, True) == time
        excess = direct.excess if allowed else math.inf
        if excess > 1.0:
            later = high
            latest = late if late < math.inf else math.nan
            high = time
            late = excess
        else:
            low = time
    if time != high:
        try_step(direct, state, high, True)
    if was_given_up(direct) and low > 0.0:  # so stop just short of the event
        high = low
        try_step(direct, state, low, True)
    direct.excess = late
    return math.nan if was_given_up(direct) else high


@kernel
def note_travel(direct: Direct, state: State, span: float) -> None:
    start = direct.start
    call(direct.rows.sources.commit, state)
    for i in selected_rows(state):
        bulge = span * norm(row(state.velocity, i) - row(start.velocity, i)) / 8
        away = norm(row(state.position, i) - row(direct.origin.position, i))
        before = norm(row(start.position, i) - row(direct.origin.position, i))
        direct.travel[i] = max(direct.travel[i], max(away, before) + bulge)
        if is_spinning(state, i):
            spin = max(norm(row(state.angular_velocity, i)), norm(row(start.angular_velocity, i)))
            direct.rotation[i] += span * spin


@kernel(inline=True)
def left_plane(direct: Direct, state: State) -> bool:
    """A user's force can start to push across the plane. If so, go back to the start."""
    if not direct.rows.planar or direct.may_sleep or moves_in_plane(direct.rows, state):
        return False
    rewind_selected(direct.start, state)
    direct.spatial = True
    return True


@kernel(inline=True)
def is_all_equalities(rows: Rows) -> bool:
    found = True
    for this in rows.table[: rows.count]:
        found &= this.kind == EQUALITY
    return bool(found)
