"""Error control for Runge–Kutta methods: cover a step with as many inner steps as it needs.

    h' = 0.9 h (allowed / estimated error) ^ (1 / order)

An inner step whose error is too large is thrown away and tried again, shorter.
"""

import math
from collections.abc import Sequence

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import (
    DEFAULT_TOLERANCE,
    MOST_FAILED_TRIALS,
    MOST_INNER_STEPS,
    SHORTEST_USEFUL_STEP,
)
from newtonia.core.jit import Floats, Hook, Record, check_interrupt, kernel
from newtonia.core.numerics.vectors import copy_into
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, tick
from newtonia.systems.integrator.equations import pack, rate, selected_length, unpack
from newtonia.systems.integrator.error_size import error_size
from newtonia.systems.integrator.runge_kutta import Stages, Weights, build_stages, try_step, weigh

SINGULAR = (
    "Integrator cannot follow {a} any further: the force on it grows without bound, as when two "
    "points meet. Give the bodies a Radius and add Collision or Merge, or soften the force."
)
TOO_MANY_STEPS = (
    "Integrator needs too many inner steps to follow {a} through one step. Use a shorter dt. "
    "If a force flips back and forth, as sign(v) does, smooth it or use a fixed-step method."
)


class Embedded(Record):
    stages: Stages
    tolerance: float
    order: float
    error: Floats


def build_embedded(
    plan: Plan, tolerance: float | None, order: int, a: Sequence[Weights], *more: Weights
) -> Hook:
    stages = build_stages(plan.state, a, *more)
    tolerance = tolerance or DEFAULT_TOLERANCE
    method = Embedded(
        stages=stages, tolerance=tolerance, order=order, error=np.zeros(len(stages.y))
    )
    return plan.bind(advance, method)


@kernel
def estimate(method: Embedded, state: State, h: float) -> float:
    """The trial step's error, as a multiple of what is allowed."""
    stages, first = method.stages, len(method.stages.k) + 1
    size = 0.0
    for i in range(first, len(stages.weights)):
        weigh(stages, i, h, method.error[: selected_length(state)])
        found = error_size(state, stages.y, stages.trial, method.error, h, method.tolerance)
        if i == first:
            size = found
        elif size > 0.0:  # DOP853 scales the first estimate by how it compares with a rougher one
            size /= math.sqrt(1.0 + 0.01 * (found / size) ** 2)
    return size


@kernel
def advance(method: Embedded, state: State, duration: float) -> None:
    stages, start, done, failed_trials = method.stages, state.time, 0.0, 0
    pack(state, stages.y)
    rate(state, start, stages.y, stages.k[0])
    for attempt in range(MOST_INNER_STEPS):
        wanted, left = state.inner_step or state.dt, duration - done
        h = left if wanted >= left else min(wanted, left / 2)
        finite = try_step(stages, state, start + done, h)
        error = estimate(method, state, h) if finite else math.inf
        factor = min(5.0, max(0.1, 0.9 * max(error, 1e-300) ** (-1.0 / method.order)))
        # A step that was cut short to fit says nothing against the longer one.
        state.inner_step = max(h * factor, wanted) if h < wanted and factor > 1.0 else h * factor
        if error <= 1.0:
            if h == left:
                state.failed_force = -1
                unpack(state, stages.trial)
                state.time = start
                tick(state, duration)
                return
            done += h
            copy_into(stages.y, stages.trial[: selected_length(state)])
            rate(state, start + done, stages.y, stages.k[0])
        failed_trials += not finite or h < SHORTEST_USEFUL_STEP * duration
        if failed_trials > MOST_FAILED_TRIALS or done + state.inner_step == done:
            raise Fault(SINGULAR)
        if attempt > 8:
            check_interrupt()
    raise Fault(TOO_MANY_STEPS)
