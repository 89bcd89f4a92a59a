"""One Gauss–Radau step, after Everhart. Fifteenth order.

    v(s) = v + h ∫ F ds        x(s) = x + s h v + h² ∬ F ds ds

F is the polynomial through the accelerations at the nodes. Those depend on x(s) and v(s) in turn,
so the nodes are visited again and again, until the step's result no longer changes. Spins and the
energy account are integrated once, like v.
"""

import math

from newtonia.core.jit import Floats, Record, Table, kernel
from newtonia.core.numerics.vectors import all_finite
from newtonia.core.plan.state import State
from newtonia.systems.integrator.equations import rate
from newtonia.systems.integrator.error_size import error_size
from newtonia.systems.integrator.radau_curve import END, Curve, combine, fit
from newtonia.systems.integrator.radau_tolerances import (
    LAST_TERM_WEIGHT,
    MOST_PASSES,
    SETTLED_SHARE,
    SPARE_TERM_WEIGHT,
)


class Step(Record):
    curve: Curve
    tolerance: float
    h: float = 0.0
    y: Floats  # at the step's start
    carry: Floats  # what rounding has dropped from y
    change: Floats  # from y to the trial point
    trial: Floats
    residuals: Floats  # what rounding has dropped from its positions, if the forces use that
    slope: Floats  # dy/dt at the trial point
    result: Floats  # the change of all but the positions, as the last pass left it
    error: Floats
    spare: Table


@kernel(fastmath={"contract"})
def find_change(step: Step, n: int, k: int, s: float) -> None:
    """The change of y up to s, by row k of the weights. The first n entries are positions."""
    change, y, carry, h = step.change, step.y, step.carry, step.h
    combine(step.curve, step.curve.twice[k], change[:n])
    combine(step.curve, step.curve.once[k], change[n:])
    for i in range(n):
        change[i] = h * (s * y[n + i] + (h * change[i] + s * carry[n + i])) + carry[i]
    for i in range(n, len(y)):
        change[i] = h * change[i] + carry[i]


@kernel
def move_to(step: Step, n: int, k: int, s: float) -> None:
    find_change(step, n, k, s)
    trial, y, change = step.trial, step.y, step.change
    for i in range(len(y)):
        trial[i] = y[i] + change[i]


@kernel
def visit(step: Step, state: State, time: float, k: int) -> bool:
    """Fit the curve to the forces at node k. False if a number overflowed."""
    n, s = state.position.size, step.curve.nodes[k]
    move_to(step, n, k, s)
    if not all_finite(step.trial):
        return False
    residuals, y, trial, change = step.residuals, step.y, step.trial, step.change
    for i in range(len(residuals)):
        residuals[i] = change[i] - (trial[i] - y[i])
    rate(state, time + s * step.h, step.trial, step.slope)
    values, slope = step.spare[0], step.slope
    for i in range(len(values)):
        values[i] = slope[n + i]
    fit(step.curve, k, values)
    return True


@kernel
def measure(step: Step, state: State) -> float:
    """`step.error`, which is a mean rate over the step, as a multiple of what is allowed."""
    error = step.error
    for i in range(len(error)):
        error[i] *= step.h
    return error_size(state, step.y, step.trial, error, step.h, step.tolerance)


@kernel
def last_correction(step: Step, state: State) -> float:
    """How much the last pass has changed the step's result."""
    result, now, error = step.result, step.spare[0], step.error[state.position.size :]
    combine(step.curve, step.curve.once[END], now)
    for i in range(len(result)):
        error[i], result[i] = now[i] - result[i], now[i]
    return measure(step, state)


@kernel
def try_step(step: Step, state: State, time: float) -> float:
    """Settle the curve from its first guess, and give the error as a multiple of that allowed."""
    combine(step.curve, step.curve.once[END], step.result)
    before = correction = 0.0
    for attempt in range(MOST_PASSES):
        for k in range(1, END):
            if not visit(step, state, time, k):
                return math.inf
        before, correction = correction, last_correction(step, state)
        if attempt > 0:
            if correction >= before:  # rounding is all that is left, or the passes diverge
                break
            if correction * correction / before <= SETTLED_SHARE:  # what one more would change
                correction = 0.0
                break
    if not (visit(step, state, time, END) and all_finite(step.slope)):
        return math.inf
    g, error = step.curve.g, step.error[state.position.size :]
    for i in range(len(error)):
        error[i] = LAST_TERM_WEIGHT * abs(g[END - 1, i]) + SPARE_TERM_WEIGHT * abs(g[END, i])
    return max(measure(step, state), correction)


@kernel
def commit(step: Step, n: int) -> None:
    """Move y to the step's end by Kahan's compensated sum, which keeps what rounding drops."""
    find_change(step, n, END, 1.0)
    y, carry, change = step.y, step.carry, step.change
    for i in range(len(y)):
        total = y[i] + change[i]
        y[i], carry[i] = total, change[i] - (total - y[i])
