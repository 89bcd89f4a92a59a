"""The error norm of adaptive steps, relative to each body's own motion and never to a unit."""

import math

from newtonia.core.base.tolerances import NO_SPEED, ROUNDING_FLOOR, SLOWEST_SHARE
from newtonia.core.jit import Floats, kernel
from newtonia.core.plan.state import State, selected_rows, turning_rows
from newtonia.systems.integrator.equations import MOMENTUM, SPIN_SIZE


@kernel(inline=True)
def size_at(y: Floats, k: int) -> float:
    """The size of a vector, by its largest part: quick, and safe from overflow."""
    return float(max(abs(y[k]), abs(y[k + 1]), abs(y[k + 2])))


@kernel
def error_size(
    state: State,
    start: Floats,
    end: Floats,
    error: Floats,
    h: float,
    tolerance: float,
    rounding: float,
) -> float:
    """The worst body's error over what it is allowed. That body becomes `state.culprit`.

    `rounding` is 1, or the share of a position's rounding that the forces pass on within h.
    """
    n = 3 * state.selected_count
    fastest = 0.0
    worst = 0.0
    culprit = state.culprit
    floor = ROUNDING_FLOOR / max(h, state.dt)
    for k in range(n, 2 * n, 3):
        fastest = max(fastest, size_at(start, k), size_at(end, k))
    for k, i in enumerate(selected_rows(state)):
        x = 3 * k
        v = n + 3 * k
        speed = max(size_at(start, v), size_at(end, v)) + SLOWEST_SHARE * fastest + NO_SPEED
        allowed = tolerance * speed + rounding * floor * (size_at(end, x) + state.length)
        found = max(size_at(error, v), size_at(error, x) / h)
        if found > worst * allowed and not starts_suddenly(state, start, end, v, h, tolerance):
            worst = found / allowed
            culprit = i
    k = 2 * n
    for i in turning_rows(state):
        found = spin_error_size(state, i, start, end, error, k, tolerance, floor)
        if found > worst and not starts_suddenly(state, start, end, k + MOMENTUM, h, tolerance):
            worst = found
            culprit = i
        k += SPIN_SIZE
    for j in range(k, k + len(state.quantities)):
        # One that passes through zero is measured by how much it changes in a whole step.
        size = max(abs(start[j]), abs(end[j])) + abs(end[j] - start[j]) * state.dt / h
        if abs(error[j]) > worst * tolerance * size:
            worst = abs(error[j]) / (tolerance * size) if size else math.inf
    if state.failed_force < 0:  # otherwise that force has named the culprit
        state.culprit = culprit
    return worst


@kernel(inline=True)
def starts_suddenly(
    state: State, start: Floats, end: Floats, k: int, h: float, tolerance: float
) -> bool:
    """A body at rest has no speed to be measured against, so it is enough to time its start."""
    return h <= tolerance * state.dt and size_at(start, k) <= SLOWEST_SHARE * size_at(end, k)


@kernel(inline=True)
def spin_error_size(
    state: State,
    i: int,
    start: Floats,
    end: Floats,
    error: Floats,
    k: int,
    tolerance: float,
    floor: float,
) -> float:
    moment = state.inertia[i, 0, 0] + state.inertia[i, 1, 1] + state.inertia[i, 2, 2]
    momentum = max(size_at(start, k + MOMENTUM), size_at(end, k + MOMENTUM))
    allowed = tolerance * momentum + floor * moment
    angle_error = max(abs(error[k]), size_at(error, k + 1))
    return max(angle_error / tolerance, size_at(error, k + MOMENTUM) / allowed)
