"""The Gauss–Radau method with error control, and compensated sums.

    h' = 0.85 h (allowed / estimated error) ^ (1 / 8)

Each step's curve, continued, is the first guess at the next. Under gravity alone a step may run
ahead of the world, whose own steps then read the curve: a short dt costs next to nothing.
"""

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import MOST_INNER_STEPS
from newtonia.core.jit import Floats, Hook, Record, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import clear, copy_into
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, tick
from newtonia.systems.integrator.embedded import SINGULAR, TOO_MANY_STEPS
from newtonia.systems.integrator.equations import length_of_y, pack, rate, unpack
from newtonia.systems.integrator.radau_curve import (
    ANYWHERE,
    END,
    TERMS,
    build_curve,
    continue_curve,
    weigh_at,
)
from newtonia.systems.integrator.radau_step import Step, commit, move_to, try_step
from newtonia.systems.integrator.radau_tolerances import (
    FASTEST_GROWTH,
    FASTEST_SHRINKING,
    FURTHEST_AHEAD,
    RADAU_TOLERANCE,
    SINGULAR_SHARE,
)
from newtonia.systems.integrator.smooth import Smooth


class Radau(Record):
    step: Step
    try_step: Hook
    may_run_ahead: bool
    attempts: int = 0  # in this call of `advance`
    ahead: float = 0.0  # how far the step in hand reaches beyond the state
    rates: Floats  # at that step's end
    left: Floats  # y as this method left it
    left_at: float = 0.0


def build(plan: Plan, tolerance: float | None) -> Hook:
    size, smooth = length_of_y(plan.state), plan.shared(Smooth)
    rates = size - plan.state.position.size
    y, carry, change, trial, slope, error = np.zeros((6, size))
    step = Step(
        curve=build_curve(rates),
        tolerance=tolerance or RADAU_TOLERANCE,
        residuals=smooth.residuals.ravel() if smooth.alone() else np.zeros(0),
        result=np.zeros(rates),
        spare=np.zeros((TERMS, rates)),
        y=y,
        carry=carry,
        change=change,
        trial=trial,
        slope=slope,
        error=error,
    )
    method = Radau(
        step=step,
        try_step=plan.bind(try_step, step),
        may_run_ahead=smooth.alone(),
        rates=np.zeros(rates),
        left=np.zeros(size),
    )
    plan.keep("radau", method, "ahead", "rates", "left", "left_at")
    plan.keep("radau", step, "h", "y", "carry")
    plan.keep("radau", step.curve, "g")
    return plan.bind(advance, method)


@kernel
def advance(method: Radau, state: State, duration: float) -> None:
    if duration == 0.0:
        return
    step, start, n = method.step, state.time, state.position.size
    resume(method, state)
    left, method.attempts = duration - method.ahead, 0
    while left > 0.0:
        take_step(method, state, start + (duration - left), left)
        left -= step.h
    method.ahead = -left
    clear(step.residuals)
    if left == 0.0:
        move_to(step, n, END, 1.0)
    else:
        weigh_at(step.curve, 1.0 + left / step.h)
        move_to(step, n, ANYWHERE, 1.0 + left / step.h)
    unpack(state, step.trial)
    state.time = start
    tick(state, duration)
    pack(state, method.left)
    method.left_at = state.time


@kernel
def resume(method: Radau, state: State) -> None:
    """Start afresh if an edit, an impact, a joint or a rewind has changed the state since."""
    step, now, left = method.step, method.step.trial, method.left
    pack(state, now)
    unchanged = step.h > 0.0 and state.time == method.left_at
    for i in range(len(now)):
        unchanged &= now[i] == left[i]
    if not (unchanged and method.may_run_ahead):  # any other force may have changed unseen
        rate(state, state.time, now, step.slope)
        copy_into(method.rates, step.slope[state.position.size :])
    if not unchanged:
        step.h = method.ahead = 0.0
        copy_into(step.y, now)
        clear(step.carry)


@kernel
def take_step(method: Radau, state: State, time: float, left: float) -> None:
    """Close the step in hand and find the next, which starts at `time`."""
    step, n, origin = method.step, state.position.size, 1.0
    if step.h > 0.0:
        commit(step, n)
    while method.attempts < MOST_INNER_STEPS:
        method.attempts += 1
        wanted = min(state.inner_step or state.dt, FURTHEST_AHEAD * state.dt)
        h = wanted if method.may_run_ahead else left if wanted >= left else min(wanted, left / 2)
        guess_curve(method, origin, h)
        error = call(method.try_step, state, time)
        factor = min(FASTEST_GROWTH, max(FASTEST_SHRINKING, 0.85 * error ** (-1.0 / 8)))
        # A step that was cut short to fit says nothing against the longer one.
        state.inner_step = max(h * factor, wanted) if h < wanted and factor > 1.0 else h * factor
        if left - state.inner_step == left and state.inner_step < h:
            raise Fault(SINGULAR)
        if method.attempts > 8:
            check_interrupt()
        if error <= 1.0:
            state.failed_force = -1
            copy_into(method.rates, step.slope[n:])
            return
        origin = 0.0
        if factor == FASTEST_SHRINKING:  # a curve that is so far wrong is no guide
            step.h = 0.0
    if method.may_run_ahead and step.h < SINGULAR_SHARE * state.dt:
        raise Fault(SINGULAR)
    raise Fault(TOO_MANY_STEPS)


@kernel
def guess_curve(method: Radau, origin: float, h: float) -> None:
    step = method.step
    if h <= FASTEST_GROWTH * step.h:
        continue_curve(step.curve, origin, h / step.h, step.spare)
    else:
        clear(step.curve.g)
    copy_into(step.curve.g[0], method.rates)
    step.h = h
