"""Choosing the default step `dt` from the time scales that the systems report."""

import math

import numpy as np

from newtonia.core.base.tolerances import (
    EVERYDAY_STEP,
    FALLBACK_STEP,
    LONGEST_SAFE_STEP,
    STEPS_PER_TIME_SCALE,
)
from newtonia.core.plan.plan import Plan


def choose_step(plan: Plan, in_seconds: bool) -> float:
    """A share of the shortest time scale, rounded down to the fallback times a power of two."""
    measured = [(scale.measure(), scale.can_lengthen) for scale in plan.time_scales]
    scales = [(time, can_lengthen) for time, can_lengthen in measured if 0 < time < math.inf]
    step = min((time for time, _ in scales), default=math.inf) / STEPS_PER_TIME_SCALE
    if not any(can_lengthen for _, can_lengthen in scales) or (
        in_seconds and step <= EVERYDAY_STEP
    ):
        step = min(step, FALLBACK_STEP)
    return math.ldexp(FALLBACK_STEP, math.floor(math.log2(step / FALLBACK_STEP)))


def step_warnings(plan: Plan, dt: float) -> list[str]:
    """A warning if a step that the user chose is too long for a method with no error control."""
    scales = [(s.measure(), s.name) for s in plan.time_scales if s.stiff and plan.fixed_step]
    time, name = min((scale for scale in scales if scale[0] > 0), default=(math.inf, ""))
    if dt <= LONGEST_SAFE_STEP * time:
        return []
    return [
        f"The step is too long for {name}, which changes the motion within {time:.2g}. A safe "
        f"step is dt={time / STEPS_PER_TIME_SCALE:.1g}; or let World() and Integrator() choose."
    ]


def typical_length(plan: Plan) -> float:
    """The median distance from the origin, which one far-flung body does not disturb."""
    state = plan.state
    distances = np.abs(state.position).max(axis=1)
    if len(state.inertia):  # a wheel at the origin still reaches out to its radius of gyration
        moments = np.trace(state.inertia, axis1=1, axis2=2)
        distances = np.maximum(distances, np.sqrt(moments * state.inverse_mass))
    distances = distances[distances > 0]
    middle = (len(distances) - 1) // 2
    return float(np.partition(distances, middle)[middle]) if len(distances) else 0.0
