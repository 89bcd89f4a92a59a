"""The energy that a potential supplies by changing with time, at fixed positions.

A smooth change supplies the power ∂U/∂t. A jump, as when a field is switched on, is found within
its step and booked at that instant. Neither is a remainder, so a wrong potential still shows.
"""

import math
from collections.abc import Callable
from functools import partial

from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.numerics.switches.looking import Look
from newtonia.core.numerics.switches.search import has_switched, sift
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.stages import Stage
from newtonia.core.plan.state import State, tick
from newtonia.systems.user_forces.tolerances import (
    JUMP_CONTRAST,
    MOST_HALVINGS,
    NUDGE_AGREEMENT,
    SMALLEST_JUMP,
    TIME_NUDGE,
)


class VaryingPotential(Record):
    potential: Hook
    advance: Hook = Record.blank()
    past_switch: Hook = Record.blank()  # given a time, cuts it to hold one switch at most


def book_changes(plan: Plan, potential: Hook, look: Callable[[float], Look] | None = None) -> Hook:
    """Watch the steps for jumps, and give the hook that adds ∂U/∂t to the power supplied.

    `look` calls the potential at a given time, as the bodies stand.
    """
    varying = VaryingPotential(potential=potential)
    if look and look(plan.state.time).can_switch:
        varying.past_switch = Hook.python(
            partial(time_past_switch, plan.state, look), plan.state, True
        )

    def wrap_integrator() -> None:
        if plan.advance:
            varying.advance = plan.advance
            plan.advance = plan.bind(advance, varying)

    plan.later(Stage.JOINTS, wrap_integrator)
    return plan.bind(supply_slope, varying)


def time_past_switch(state: State, look: Callable[[float], Look], span: float) -> float:
    before = look(state.time)
    if before.margins is None:
        return span
    for after in sift(look, before, look(state.time + span), None, state.glance, span):
        if has_switched(before, after):
            return min(span, after.time - state.time)
        before = after
    return span


@kernel
def advance(varying: VaryingPotential, state: State, h: float) -> None:
    left = h
    while left > 0.0:  # each piece but the last is half a glance at least
        span = call(varying.past_switch, state, left) or left
        span = left if span > left - state.glance / 4 else span
        advance_over_jump(varying, state, span)
        left -= span
    if h == 0.0:
        call(varying.advance, state, h)


@kernel
def potential_at(varying: VaryingPotential, state: State, time: float) -> float:
    now = state.time
    state.time = time
    energy = call(varying.potential, state)
    state.time = now
    return energy


@kernel
def supply_slope(varying: VaryingPotential, state: State) -> None:
    now = state.time
    nudge = TIME_NUDGE * state.dt
    t0 = now - 2 * nudge
    t1 = now - nudge
    t2 = now + nudge
    t3 = now + 2 * nudge
    if not t0 < t1 < t2 < t3:  # the step is yet to be chosen, or is lost in the time's rounding
        return
    u0 = potential_at(varying, state, t0)
    u1 = potential_at(varying, state, t1)
    u2 = potential_at(varying, state, t2)
    u3 = potential_at(varying, state, t3)
    near = (u2 - u1) / (t2 - t1)
    far = (u3 - u0) / (t3 - t0)
    slope = (4 * near - far) / 3
    if not abs(near - far) <= NUDGE_AGREEMENT * abs(near):  # a jump: keep to its smooth side
        before = (u1 - u0) / (t1 - t0)
        after = (u3 - u2) / (t3 - t2)
        slope = before if abs(before) < abs(after) else after
    if abs(slope) < math.inf:
        state.supply += slope


@kernel
def advance_over_jump(varying: VaryingPotential, state: State, h: float) -> None:
    start = state.time
    tick(state, h)
    end = state.time
    state.time = start
    before, after = find_jump(varying, state, start, end)
    if before == after:
        call(varying.advance, state, h)
        return
    if start < before:
        call(varying.advance, state, before - start)
    state.supplied += potential_at(varying, state, after) - potential_at(varying, state, before)
    state.time = after
    state.fresh = False
    if after < end:
        call(varying.advance, state, end - after)
    state.time = end


@kernel
def find_jump(
    varying: VaryingPotential, state: State, low: float, high: float
) -> tuple[float, float]:
    """The instants on either side of a jump, found by halving; or one time twice, for none."""
    at_low = potential_at(varying, state, low)
    at_high = potential_at(varying, state, high)
    least = SMALLEST_JUMP * (abs(at_low) + abs(at_high))
    for _ in range(MOST_HALVINGS):
        middle = (low + high) / 2
        if not low < middle < high:
            break
        at_middle = potential_at(varying, state, middle)
        early = abs(at_middle - at_low)
        late = abs(at_high - at_middle)
        if not max(early, late) > max(least, JUMP_CONTRAST * min(early, late)):
            return low, low
        if early > late:
            high = middle
            at_high = at_middle
        else:
            low = middle
            at_low = at_middle
    return low, high
