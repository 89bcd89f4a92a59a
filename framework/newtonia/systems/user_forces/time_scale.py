"""The time scale of a user's force: the one that it states, or one found by finite differences.

Nudging the bodies by δx changes their accelerations by ω² δx, and nudging their velocities by δv
changes them by ω δv. The time scale is 1 / ω.
"""

import functools
import math
from typing import Any

import numpy as np

from newtonia.core.base.errors import Fault, SimulationError
from newtonia.core.base.tolerances import CONTROLLED_SLACK, FALLBACK_STEP, STEPS_PER_TIME_SCALE
from newtonia.core.jit import Hook, Ints, Vectors, call
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.time_scales import Change
from newtonia.systems.user_forces.bodies import Selection
from newtonia.systems.user_forces.python_calls import explain, label
from newtonia.systems.user_forces.results import WrongResult, numbers_in
from newtonia.systems.user_forces.tolerances import (
    FIRST_NUDGE,
    MOST_NUDGES,
    NUDGE_AGREEMENT,
)


def report_time_scale(
    force: Any, selection: Selection, push: Hook, pushed: Ints | None = None
) -> None:
    """It acts on the selected rows, unless on the `pushed` ones."""
    plan = selection.plan
    name = type(force).__name__
    rows = selection.rows if pushed is None else pushed
    if hasattr(force, "time_scale"):
        plan.add_time_scale(
            name, lambda: stated_time_scale(force, selection), rows, can_lengthen=True
        )
        return
    measure = functools.lru_cache(1)(lambda _: measured_time_scales(selection, rows, push))

    def measured(which: int) -> float:
        return measure(plan.scales_chosen)[which]

    def slow() -> float:
        return slow_time_scale(plan, min(measured(0), measured(1)))

    plan.add_time_scale(name, lambda: slack_for(plan) * measured(0), rows)
    plan.add_time_scale(name, lambda: slack_for(plan) * measured(1), rows, Change.DECAY)
    plan.add_time_scale(name, slow, rows, stiff=False, can_lengthen=True)


def stated_time_scale(force: Any, selection: Selection) -> float:
    state = selection.plan.state
    call(selection.refresh, state)
    try:
        with np.errstate(divide="ignore"):
            times = numbers_in(force.time_scale(selection.bodies))
        if not (times > 0).all():
            raise WrongResult(f"returned {times.min()}. It must be positive, or np.inf for none.")
    except Exception as error:
        raise explain(label(force, "time_scale"), error, state.time) from error
    return float(times.astype(float).min(initial=np.inf))


def slack_for(plan: Plan) -> float:
    return 1.0 if plan.fixed_step else CONTROLLED_SLACK


def slow_time_scale(plan: Plan, time: float) -> float:
    """A long time scale, as of a planet in SI, if all else in the scene is as slow as that."""
    state = plan.state
    if not FALLBACK_STEP * STEPS_PER_TIME_SCALE < time < math.inf:
        return math.inf
    try:
        pushes = Hook.chain(force.push for force in plan.forces)
        pull = np.abs(accelerations(plan, pushes)[state.moves]).max(initial=0.0)
    except (SimulationError, Fault):
        return math.inf
    size = np.abs(state.position).max()
    speed = np.abs(state.velocity).max()
    with np.errstate(all="ignore"):
        return float(np.fmin.reduce([time, size / speed, np.sqrt(size / pull)]))


def accelerations(plan: Plan, push: Hook) -> Vectors:
    state = plan.state
    state.acceleration[:] = 0.0
    try:
        call(push, state)
    finally:
        state.fresh = False
        state.failed_force = -1
    return state.acceleration.copy()


def measured_time_scales(selection: Selection, rows: Ints, push: Hook) -> tuple[float, float]:
    """Of a swing, and of a decay. A force that turns the velocity swings it round."""
    state = selection.plan.state
    turning = decay = 0.0
    try:
        with np.errstate(all="ignore"):
            base = accelerations(selection.plan, push)
            swing = math.sqrt(response(selection, rows, push, state.position, base)[0])
            if {"velocity", "speed"} & vars(selection.bodies).keys():
                whole, against = response(selection, rows, push, state.velocity, base)
                is_decay = against > whole / 2
                turning, decay = (0.0, whole) if is_decay else (whole, 0.0)
    except (SimulationError, Fault):  # the run will report it
        return math.inf, math.inf
    swing = max(swing, turning)
    return 1 / swing if swing else math.inf, 1 / decay if decay else math.inf


def response(
    selection: Selection, rows: Ints, push: Hook, column: Vectors, base: Vectors
) -> tuple[float, float]:
    """The largest change of acceleration per change of this column, or 0 if it has no slope; and
    the largest part that is against the nudge.

    Two sizes of nudge must agree, since a jump or a kink has no time scale.
    """
    state = selection.plan.state
    rows = rows[state.moves[rows]]
    start = column[rows]
    last = math.nan
    nudge = FIRST_NUDGE * (np.abs(start).max(initial=0.0) or 1.0)
    turns = np.arange(1, len(rows) + 1) * 2.399963  # the golden angle, so that no two are alike
    directions = np.stack([np.cos(turns), np.sin(turns), np.cos(3 * turns) * start[:, 2].any()], 1)
    try:
        for _ in range(MOST_NUDGES):
            column[rows] = start + nudge * directions
            change = accelerations(selection.plan, push)[rows] - base[rows]
            slope = float(np.linalg.norm(change, axis=1).max(initial=0.0) / nudge)
            if slope == 0 or abs(slope - last) <= NUDGE_AGREEMENT * slope:
                return slope, float(-(change * directions).sum(axis=1).min(initial=0.0) / nudge)
            last = slope
            nudge = nudge / 16
    finally:
        column[rows] = start
    return 0.0, 0.0
