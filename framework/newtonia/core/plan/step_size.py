"""Choosing the default step `dt` from the time scales that the systems report.

A fixed-step method must resolve them all. With error control, `dt` is only how often rules and
pictures look, so it follows the swinging that most bodies share.
"""

import math
from typing import NamedTuple

import numpy as np

from newtonia.core.base.tolerances import (
    EVERYDAY_STEP,
    FALLBACK_STEP,
    GLANCE,
    GLANCE_SHARE,
    LONGEST_SAFE_STEP,
    MOST_HASTE,
    SLOWER_BODIES,
    SMALL_WEB,
    STEPS_PER_TIME_SCALE,
)
from newtonia.core.jit import Floats
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.time_scales import Change, TimeScale


class Step(NamedTuple):
    dt: float
    haste: float = 1.0  # how many steps the quickest swing or spin would have in its place
    is_damped: bool = False  # some motion dies away in far less than one of those


def choose_step(plan: Plan, in_seconds: bool) -> Step:
    """It is the fallback times a power of two."""
    rates = np.zeros((len(Change), len(plan.state.ids)))
    can_lengthen = False
    for scale in plan.time_scales:
        found = rates_of(scale)
        rates[scale.change, scale.rows] = np.maximum(rates[scale.change, scale.rows], found)
        can_lengthen |= scale.can_lengthen and bool(found.any())
    if plan.fixed_step:
        quickest = followed = rates.max(initial=0.0)
    else:
        quickest, followed = rates_under_error_control(plan, rates, can_lengthen)
    step = 1 / (STEPS_PER_TIME_SCALE * followed) if followed else math.inf
    if not can_lengthen or step == math.inf or (in_seconds and step <= EVERYDAY_STEP):
        step = min(step, FALLBACK_STEP)
    step = math.ldexp(FALLBACK_STEP, math.floor(math.log2(step / FALLBACK_STEP)))
    haste = max(1.0, step * STEPS_PER_TIME_SCALE * float(quickest))
    decay = rates[Change.DECAY].max(initial=0.0)
    return Step(step, haste, bool(decay * step / haste > STEPS_PER_TIME_SCALE))


def rates_under_error_control(plan: Plan, rates: Floats, is_long: bool) -> tuple[float, float]:
    """The quickest, and the one that the step follows."""
    swing, spin, decay = rates
    creeping = np.divide(swing * swing, decay, out=np.zeros(len(swing)), where=decay > 0)
    swing = np.where(decay > 2 * swing, creeping, swing)  # an overdamped spring does not swing
    quickest = max(swing.max(initial=0.0), spin.max(initial=0.0))
    swing = swing / slowing_of_webs(plan)
    moving = np.sort(swing[plan.state.moves | (swing > 0)])
    if is_long:  # a body with no time scale does not shorten an orbit's step, nor lengthen it
        moving = moving[moving > 0]
    shared = moving[int(SLOWER_BODIES * len(moving))] if len(moving) else 0.0
    return quickest, max(shared, quickest / MOST_HASTE)


def slowing_of_webs(plan: Plan) -> Floats | float:
    """A string or a cloth swings as a whole, and so much more slowly than one of its springs.

    A wave takes about 1/ω for each link. So this counts the links from each body to the first of
    its web, by passing the lowest row on from neighbour to neighbour.
    """
    pairs = plan.coupled_pairs()
    if len(pairs) <= SMALL_WEB:
        return 1.0
    lowest = np.arange(len(plan.state.ids))
    links = np.zeros(len(lowest))
    for count in range(1, SMALL_WEB + int(STEPS_PER_TIME_SCALE) + 1):
        before = lowest.copy()
        np.minimum.at(lowest, pairs.ravel(), before[pairs[:, ::-1]].ravel())
        is_reached = lowest < before
        if not is_reached.any():
            break
        links[is_reached] = count
    return np.maximum(1.0, links - SMALL_WEB)


def rates_of(scale: TimeScale) -> Floats:
    times = np.asarray(scale.measure(), float)
    rates: Floats = np.divide(1.0, times, out=np.zeros(times.shape), where=times > 0)
    return rates


def choose_glance(dt: float, in_seconds: bool) -> float:
    """The stages of a step are about a quarter of it apart in any case."""
    return min(GLANCE, dt / 4) if in_seconds and dt <= EVERYDAY_STEP else GLANCE_SHARE * dt


def step_warnings(plan: Plan, dt: float) -> list[str]:
    """A warning if a step that the user chose is too long for a method with no error control."""
    scales = [scale for scale in plan.time_scales if scale.stiff and plan.fixed_step]
    rate, name = max(((rates_of(s).max(initial=0.0), s.name) for s in scales), default=(0.0, ""))
    if dt * rate <= LONGEST_SAFE_STEP or plan.subdivides:
        return []
    time = 1 / rate
    return [
        f"The step is too long for {name}, which changes the motion within {time:.2g}. A safe "
        f"step is dt={time / STEPS_PER_TIME_SCALE:.1g}; or let World() and Integrator() choose."
    ]
