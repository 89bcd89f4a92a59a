"""An exact step: fly to the next event, resolve it, and go on.

An event is an impact, a slip that stops, or a held contact that lifts off, breaks away or leaves
its face. The first two are homed in on by Newton's method, and the others by bisection.
"""

import math

from newtonia.core.jit import Hook, Record, call, check_interrupt, kernel
from newtonia.core.plan.checkpoint import Checkpoint, remember, rewind
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.contacts.exact.impacts import (
    CHANGED,
    FAILED,
    UNCHANGED,
    Shock,
    resolve_impacts,
)
from newtonia.systems.contacts.exact.lasting import CHECKING, FLYING, Lasting, choose
from newtonia.systems.contacts.exact.lookahead import (
    before_overshoot,
    before_slip_stops,
    forecast,
    same_features,
)
from newtonia.systems.contacts.exact.mending import Mending, separate, tighten, unjam
from newtonia.systems.contacts.exact.rest import Rest, fall_asleep, sleeps_through
from newtonia.systems.contacts.geometry.candidates import Candidates, any_strayed, begin, gather
from newtonia.systems.contacts.geometry.survey import Survey, survey_all
from newtonia.systems.contacts.step import Solver
from newtonia.systems.contacts.tolerances import (
    EVENT_TIME,
    MOST_BODY_FLIGHTS,
    MOST_EVALUATIONS,
    MOST_HASTE,
    MOST_RETRIES,
    MOST_WORK,
    PATIENT_FLIGHTS,
)


class Exact(Record):
    solver: Solver
    near: Candidates
    before: Survey
    after: Survey
    shock: Shock
    lasting: Lasting
    mending: Mending
    rest: Rest
    start: Checkpoint

    flight: Hook
    held_flight: Hook  # differs where the other is a parabola, which cannot feel a contact
    parabola: bool
    controlled: bool  # the integrator chooses its own inner steps
    flights: int = 0
    changed: bool = False  # the last flight went past an event that only bisection can find


@kernel
def advance(exact: Exact, state: State, h: float) -> float:
    """Gives 1, or 0 if the step is too hard."""
    if sleeps_through(exact.rest, state, h):
        return 1.0
    uses_velocity = state.uses_velocity
    exact.shock.problem.work = exact.lasting.problem.work = exact.mending.smooth.work = 0.0
    exact.flights, exact.mending.after_crowd = 0, exact.solver.patience > 0
    finished = take_flights(exact, state, h)
    release(exact, state)
    state.uses_velocity = uses_velocity
    return 1.0 if finished else 0.0


@kernel(inline=True)
def release(exact: Exact, state: State) -> None:
    if exact.lasting.switch.on:
        exact.lasting.switch.on = state.fresh = False


@kernel
def look(exact: Exact, state: State, left: float) -> float:
    """Find the free accelerations and the features. Gives the time for which these are all."""
    release(exact, state)
    if not state.fresh:
        accelerate(state)
    span = gather(exact.near, state, left)
    survey_all(exact.before, state)
    return span


@kernel(inline=True)
def resolve(exact: Exact, state: State) -> int:
    """Deal with the first thing in a flight's way. If none does, choose what is held."""
    outcome = separate(exact.mending, state, exact.before.features)
    if outcome == UNCHANGED:
        outcome = resolve_impacts(exact.shock, state, exact.before.features)
    haste = min(MOST_HASTE, max(1.0, exact.flights / PATIENT_FLIGHTS) ** 2)
    if outcome == UNCHANGED and not choose(exact.lasting, state, haste):
        wedged = not exact.lasting.success and exact.lasting.problem.work < MOST_WORK
        return CHANGED if wedged and unjam(exact.mending, state, exact.lasting) else FAILED
    return outcome


@kernel(inline=True)
def take_flights(exact: Exact, state: State, h: float) -> bool:
    left, stalls, lasting, stretch = h, 0, exact.lasting, exact.near.stretch
    begin(exact.near)
    while left > 0.0:
        work = exact.shock.problem.work + lasting.problem.work
        if stalls > MOST_RETRIES or work > MOST_WORK or is_overworked(exact, state):
            return False
        span, stalls = look(exact, state, left), stalls + 1
        outcome = resolve(exact, state)
        if outcome == FAILED:
            return False
        if outcome != UNCHANGED:
            continue
        if exact.solver.uniform and lasting.switch.on and fall_asleep(exact.rest, state, left):
            exact.near.stretch = stretch
            return True
        span = fly_to_event(exact, state, forecast(lasting, state, span))
        if math.isnan(span):
            return False
        if span > 0.0:
            left, stalls = (
                left - span,
                0 if span > EVENT_TIME * state.dt or not exact.changed else stalls,
            )
            release(exact, state)
            if resolve_impacts(exact.shock, state, exact.after.features) == FAILED:
                return False
    return True


@kernel(inline=True)
def is_overworked(exact: Exact, state: State) -> bool:
    if exact.flights > 16:
        check_interrupt()
    held = exact.lasting.problem.count * exact.lasting.problem.stride
    return exact.flights * (len(state.position) + held * held / 3) > MOST_BODY_FLIGHTS


@kernel
def fly_to_event(exact: Exact, state: State, span: float) -> float:
    """Fly for this long, or less if something happens. Gives the time flown, or NaN on failure."""
    if exact.lasting.switch.on:
        if not tighten(exact.mending, state, exact.lasting, False):
            return 0.0
        state.uses_velocity |= exact.controlled
    remember(exact.start, state)
    for attempt in range(MOST_RETRIES):
        shorter = try_flight(exact, state, span, attempt > 0)
        if shorter == 0.0:
            rewind(exact.start, state)
            return 0.0
        if shorter == span:
            break
        span = shorter
    else:
        return math.nan
    low, high, changed = 0.0, span, exact.changed
    while changed and high - low > EVENT_TIME * state.dt:
        span = (low + high) / 2
        passed = try_flight(exact, state, span, True) < span or exact.changed
        low, high = (low, span) if passed else (span, high)
    if changed:
        try_flight(exact, state, high, True)
        survey_all(exact.after, state)
    return high


@kernel
def try_flight(exact: Exact, state: State, span: float, again: bool) -> float:
    """Gives `span` if the flight may stand, a shorter time to try, or zero to look afresh."""
    lasting, held = exact.lasting, exact.lasting.switch.on
    if again:
        rewind(exact.start, state)
    exact.flights, exact.changed, lasting.task = exact.flights + 1, False, FLYING
    lasting.evaluations = 0
    if held and 0.0 < state.inner_step < EVENT_TIME * state.dt:  # left over from a singular flight
        state.inner_step = EVENT_TIME * state.dt
    call(exact.held_flight if held else exact.flight, state, span)
    exact.flights += min(lasting.evaluations, MOST_EVALUATIONS) // 16
    if lasting.evaluations > MOST_EVALUATIONS:
        return span / 2
    if any_strayed(exact.near, state, exact.start.position, span):
        return 0.0
    # Over more than the integrator's own step, a gap could close and open again unseen.
    if exact.controlled and (held or not exact.parabola) and 0.0 < state.inner_step < span / 2:
        return max(state.inner_step, span / 8)

    shorter = before_overshoot(lasting, state, span)
    if held and shorter == span:
        exact.changed = not tighten(exact.mending, state, lasting, True)
    if held and shorter == span and not exact.changed:
        lasting.task = CHECKING
        accelerate(state)
        exact.changed, state.fresh = not lasting.success, False
        if lasting.success:
            shorter = before_slip_stops(lasting, span)
    if shorter == span:
        survey_all(exact.after, state)
        exact.changed |= not same_features(lasting, state, exact.after.features)
    return shorter


@kernel
def examine(exact: Exact, state: State) -> float:
    """Find the lasting forces as the bodies stand, and change nothing. Gives 1 if that worked."""
    begin(exact.near)
    exact.lasting.problem.work, state.fresh = 0.0, False
    look(exact, state, 0.0)
    found = choose(exact.lasting, state, 1.0)
    if found and exact.lasting.switch.on:
        exact.lasting.task = CHECKING
        accelerate(state)
    exact.lasting.switch.on = state.fresh = False
    return 1.0 if found else 0.0
