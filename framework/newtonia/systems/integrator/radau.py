"""The Gauss–Radau method with error control, and compensated sums.

Each stride's curve, continued, is the first guess at the next. It is also the dense output.
"""

import numpy as np

from newtonia.core.jit import Floats, Hook, Record, kernel
from newtonia.core.numerics.vectors import clear, copy_into
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.integrator.equations import length_of_y, pack, rate, unpack
from newtonia.systems.integrator.lookout import lookout_of
from newtonia.systems.integrator.radau_curve import (
    ANYWHERE,
    END,
    TERMS,
    build_curve,
    continue_curve,
    weigh_at,
)
from newtonia.systems.integrator.radau_step import Step, commit, move_to, try_step
from newtonia.systems.integrator.radau_tolerances import FASTEST_GROWTH, RADAU_TOLERANCE
from newtonia.systems.integrator.smooth import Smooth
from newtonia.systems.integrator.strides import Stride, Strides, build_strides

FAR_WRONG = 3e7  # times the allowed error: such a curve is no guide to a shorter one


class Radau(Record):
    stride: Stride
    step: Step
    gravity_alone: bool  # then the forces at a stride's end cannot have changed since
    origin: float = 0.0  # where on the last curve the next begins
    rates: Floats  # at that point


def build(plan: Plan, tolerance: float | None) -> Hook:
    plan.upkeep.pin(plan.has())
    size = length_of_y(plan.state)
    smooth = plan.shared(Smooth)
    rates = size - plan.state.position.size
    y, carry, trial, dropped, slope, error = np.zeros((6, size))
    step = Step(
        curve=build_curve(rates),
        tolerance=tolerance or RADAU_TOLERANCE,
        result=np.zeros(rates),
        spare=np.zeros((TERMS, rates)),
        y=y,
        carry=carry,
        trial=trial,
        dropped=dropped,
        slope=slope,
        error=error,
    )
    if smooth.alone():
        step.places = plan.state.position.ravel()
        step.residuals = smooth.residuals.ravel()
        step.accelerations = plan.state.acceleration.ravel()
    method = Radau(stride=Stride(), step=step, gravity_alone=smooth.alone(), rates=np.zeros(rates))
    plan.keep("radau", method, "rates")
    plan.keep("radau", step, "h", "y", "carry")
    plan.keep("radau", step.curve, "g")
    strides = Strides(
        stride=method.stride,
        begin=plan.bind(begin, method),
        attempt=plan.bind(attempt, method),
        read=plan.bind(read, method),
        order=8,
        safety=0.85,
        fastest_growth=FASTEST_GROWTH,
        remembers=True,
    )
    return build_strides(plan, strides, "radau", dense=not plan.shared(lookout_of).watchers)


@kernel
def begin(method: Radau, state: State) -> None:
    step = method.step
    n = state.position.size
    is_first = method.stride.h == 0.0
    if is_first:
        pack(state, step.y)
        clear(step.carry)
        clear(step.residuals)
        step.h = 0.0
    else:
        commit(step, n)
    if is_first or not method.gravity_alone:
        rate(state, method.stride.start, step.y, step.slope)
        copy_into(method.rates, step.slope[n:])
    method.origin = 1.0


@kernel
def attempt(method: Radau, state: State) -> float:
    step = method.step
    h = method.stride.h
    if h <= FASTEST_GROWTH * step.h:
        continue_curve(step.curve, method.origin, h / step.h, step.spare)
    else:
        clear(step.curve.g)
    copy_into(step.curve.g[0], method.rates)
    step.h = h
    method.origin = 0.0
    error = try_step(step, state, method.stride.start)
    if error <= 1.0:
        copy_into(method.rates, step.slope[state.position.size :])
    elif error > FAR_WRONG:
        step.h = 0.0
    return error


@kernel
def read(method: Radau, state: State, s: float) -> None:
    step = method.step
    clear(step.residuals)
    if s < 1.0:
        weigh_at(step.curve, s)
    move_to(step, state.position.size, ANYWHERE if s < 1.0 else END, s)
    unpack(state, step.trial)
