"""Any explicit Runge–Kutta method, given its Butcher tableau (a, b).

kᵢ = f(t + cᵢ h, y + h Σⱼ aᵢⱼ kⱼ),  with cᵢ = Σⱼ aᵢⱼ
y' = y + h Σᵢ bᵢ kᵢ
"""

import math
from collections.abc import Sequence

import numpy as np

from newtonia.core.jit import Floats, Hook, Record, Table, call, kernel
from newtonia.core.numerics.vectors import all_finite, copy_into
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, tick
from newtonia.systems.integrator import sticking
from newtonia.systems.integrator.equations import pack, rate, room_for_y, selected_length, unpack
from newtonia.systems.integrator.sticking import Sticking, is_stuck

Weights = Sequence[float]


class Stages(Record):
    weights: Table  # the rows of a, then b, then any rows that estimate the error
    c: Floats
    k: Table
    y: Floats
    trial: Floats
    sticking: Sticking = Record.blank()
    apply_filippov: Hook = Record.blank()  # given the time, to `point` and its `slope`
    point: Floats = Record.blank()
    slope: Floats = Record.blank()


def build_stages(state: State, a: Sequence[Weights], *more: Weights) -> Stages:
    """`a` leaves out the first stage's empty row."""
    rows = [(), *a, *more]
    size = room_for_y(state)
    return Stages(
        weights=np.array([[*row, *[0.0] * (len(a) + 1 - len(row))] for row in rows]),
        c=np.array([0.0, *map(math.fsum, a)]),
        k=np.zeros((len(a) + 1, size)),
        y=np.zeros(size),
        trial=np.zeros(size),
    )


@kernel
def weigh(stages: Stages, i: int, h: float, total: Floats) -> None:
    """total = h Σⱼ weights[i, j] kⱼ"""
    k = stages.k
    weights = stages.weights
    for n in range(len(total)):
        total[n] = 0.0
    for j in range(min(i, len(k))):
        if weights[i, j] != 0.0:
            weight = h * weights[i, j]
            for n in range(len(total)):
                total[n] += weight * k[j, n]


@kernel(inline=True)
def stage_rate(stages: Stages, state: State, time: float, y: Floats, dy: Floats) -> None:
    rate(state, time, y, dy)
    if is_stuck(stages.sticking, state):
        copy_into(stages.point, y[: stages.sticking.length])
        copy_into(stages.slope, dy[: stages.sticking.length])
        call(stages.apply_filippov, state, time)
        copy_into(dy, stages.slope[: stages.sticking.length])


@kernel
def apply_filippov(stages: Stages, state: State, time: float) -> None:
    sticking.apply_filippov(stages.sticking, state, time, stages.point, stages.slope)


@kernel
def try_step(stages: Stages, state: State, time: float, h: float) -> bool:
    """From y and k₀, find the other k and put y' in `trial`. False if a number overflowed."""
    y = stages.y
    trial = stages.trial[: selected_length(state)]
    count = len(stages.k)
    for i in range(1, count + 1):
        weigh(stages, i, h, trial)
        for n in range(len(trial)):
            trial[n] += y[n]
        if not all_finite(trial):
            return False
        if i < count:
            stage_rate(stages, state, time + stages.c[i] * h, trial, stages.k[i])
    return True


@kernel
def fixed_step(stages: Stages, state: State, h: float) -> None:
    time = state.time
    pack(state, stages.y)
    rate(state, time, stages.y, stages.k[0])
    try_step(stages, state, time, h)
    unpack(state, stages.trial)
    state.time = time
    tick(state, h)


def build_fixed(plan: Plan, a: Sequence[Weights], b: Weights) -> Hook:
    return plan.bind(fixed_step, build_stages(plan.state, a, b))
