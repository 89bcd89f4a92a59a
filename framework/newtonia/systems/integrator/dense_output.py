"""DOP853's dense output: a polynomial of the seventh degree for the motion inside a stride.

    y(s) = y + s (F₀ + (1 − s)(F₁ + s (F₂ + (1 − s)(F₃ + s (F₄ + (1 − s)(F₅ + s F₆))))))

F₀ to F₂ match the values and slopes at both ends. The others take three more stages.
"""

import math
from collections.abc import Sequence

import numpy as np

from newtonia.core.jit import Floats, Record, Table, kernel
from newtonia.core.numerics.vectors import add_scaled, clear
from newtonia.core.plan.state import State
from newtonia.systems.integrator.runge_kutta import Stages, Weights, stage_rate
from newtonia.systems.integrator.strides import Stride

TERMS = 7
FROM_THE_ENDS = 3


class Dense(Record):
    weights: Table = Record.blank()  # of the three stages, and then of F₃ to F₆
    c: Floats = Record.blank()
    k: Table = Record.blank()  # at the stride's end, and at those stages
    terms: Table = Record.blank()
    is_found: bool = False


def build(stages: Stages, a: Sequence[Weights], d: Sequence[Weights]) -> Dense:
    return Dense(
        weights=np.array([[*row, *[0.0] * (len(d[0]) - len(row))] for row in (*a, *d)]),
        c=np.array([math.fsum(row) for row in a]),
        k=np.zeros((len(a) + 1, len(stages.y))),
        terms=np.zeros((TERMS, len(stages.y))),
    )


@kernel
def weigh_changes(dense: Dense, stages: Stages, i: int, h: float, total: Floats) -> None:
    """total = h Σⱼ weights[i, j] (kⱼ − k₀). Some weights are large, and would magnify rounding."""
    clear(total)
    first = stages.k[0]
    count = len(stages.k)
    for j in range(1, dense.weights.shape[1]):
        if dense.weights[i, j] != 0.0:
            weight = h * dense.weights[i, j]
            k = stages.k[j] if j < count else dense.k[j - count]
            for n in range(len(total)):
                total[n] += weight * (k[n] - first[n])


@kernel
def find_terms(dense: Dense, stages: Stages, state: State, stride: Stride, spare: Floats) -> None:
    h = stride.h
    y = stages.y
    terms = dense.terms
    extra = len(dense.c)
    stage_rate(stages, state, stride.start + h, stages.trial, dense.k[0])
    for i in range(extra):
        weigh_changes(dense, stages, i, h, spare)
        add_scaled(spare, dense.c[i] * h, stages.k[0])
        add_scaled(spare, 1.0, y)
        stage_rate(stages, state, stride.start + dense.c[i] * h, spare, dense.k[i + 1])
    for n in range(len(y)):
        change = stages.trial[n] - y[n]
        first = h * stages.k[0, n]
        last = h * dense.k[0, n]
        terms[0, n] = change
        terms[1, n] = first - change
        terms[2, n] = 2 * change - first - last
    for i in range(FROM_THE_ENDS, TERMS):
        weigh_changes(dense, stages, extra + i - FROM_THE_ENDS, h, terms[i])
    dense.is_found = True


@kernel
def interpolate(
    dense: Dense, stages: Stages, state: State, stride: Stride, s: float, result: Floats
) -> None:
    if not dense.is_found:
        find_terms(dense, stages, state, stride, result)
    terms = dense.terms
    y = stages.y
    for n in range(len(result)):
        value = terms[TERMS - 1, n]
        for i in range(TERMS - 2, -1, -1):
            value = terms[i, n] + (s if i % 2 else 1.0 - s) * value
        result[n] = y[n] + s * value
