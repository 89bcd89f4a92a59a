"""One Gauss–Radau step, after Everhart. Fifteenth order.

    v(s) = v + h ∫ F ds        x(s) = x + s h v + h² ∬ F ds ds

F is the polynomial through the accelerations at the nodes. Those depend on x(s) and v(s) in turn,
so the nodes are visited again and again, until the step's result no longer changes. Spins and the
energy account are integrated once, like v.
"""

import math

from newtonia.core.jit import Floats, Record, Table, kernel
from newtonia.core.numerics.vectors import all_finite, copy_into, unsigned
from newtonia.core.plan.state import State, find_forces
from newtonia.systems.integrator.equations import rate
from newtonia.systems.integrator.error_size import error_size
from newtonia.systems.integrator.radau_curve import (
    END,
    Curve,
    Row,
    all_terms,
    combine,
    fit,
    weights,
)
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
    trial: Floats
    dropped: Floats  # what rounding has dropped from that
    slope: Floats  # dy/dt at the trial point
    result: Floats  # the change of all but the positions, as the last pass left it
    error: Floats
    spare: Table

    # The state's own arrays, laid flat, if the forces follow from the positions alone.
    places: Floats = Record.blank()
    residuals: Floats = Record.blank()  # what rounding has dropped from them
    accelerations: Floats = Record.blank()


@kernel(fastmath={"contract"}, noalias=True)
def integrate_twice(
    g: Table, w: Row, h: float, s: float, y: Floats, carry: Floats, x: Floats, dropped: Floats
) -> None:
    """The positions x at s, and what rounding drops from them."""
    n = unsigned(len(x))
    for i in range(n):
        change = h * (s * y[n + i] + (h * all_terms(g, w, i) + s * carry[n + i])) + carry[i]
        total = y[i] + change
        dropped[i] = change - (total - y[i])
        x[i] = total


@kernel(fastmath={"contract"}, noalias=True)
def integrate_once(
    g: Table, w: Row, h: float, y: Floats, carry: Floats, v: Floats, dropped: Floats
) -> None:
    for i in range(unsigned(len(y))):
        change = h * all_terms(g, w, i) + carry[i]
        total = y[i] + change
        dropped[i] = change - (total - y[i])
        v[i] = total


@kernel(inline=True)
def find_places(step: Step, k: int, s: float, places: Floats, dropped: Floats) -> None:
    g = step.curve.g
    w = weights(step.curve.twice, k)
    integrate_twice(g, w, step.h, s, step.y, step.carry, places, dropped)


@kernel
def move_to(step: Step, n: int, k: int, s: float) -> None:
    """Find y at s, by row k of the weights. Its first n entries are positions."""
    find_places(step, k, s, step.trial[:n], step.dropped[:n])
    g = step.curve.g
    w = weights(step.curve.once, k)
    integrate_once(g, w, step.h, step.y[n:], step.carry[n:], step.trial[n:], step.dropped[n:])


@kernel
def visit(step: Step, state: State, time: float, k: int) -> bool:
    """Fit the curve to the forces at node k. False if a number overflowed."""
    n = state.position.size
    s = step.curve.nodes[k]
    if len(step.places) and k < END:  # until the step's end, no velocity is needed
        find_places(step, k, s, step.places, step.residuals)
        state.time = time + s * step.h
        find_forces(state)
        fit(step.curve, k, step.accelerations)
        return True
    move_to(step, n, k, s)
    if not all_finite(step.trial):
        return False
    copy_into(step.residuals, step.dropped[: len(step.residuals)])
    rate(state, time + s * step.h, step.trial, step.slope)
    fit(step.curve, k, step.slope[n:])
    return True


@kernel
def measure(step: Step, state: State) -> float:
    """`step.error`, which is a mean rate over the step, as a multiple of what is allowed."""
    error = step.error
    for i in range(len(error)):
        error[i] *= step.h
    return error_size(state, step.y, step.trial, error, step.h, step.tolerance, 1.0)


@kernel
def last_correction(step: Step, state: State) -> float:
    """How much the last pass has changed the step's result."""
    n = state.position.size
    result = step.result
    now = step.spare[0]
    error = step.error[n:]
    y = step.y[n:]
    trial = step.trial[n:]
    combine(step.curve.g, weights(step.curve.once, END), now)
    for i in range(len(result)):
        error[i] = now[i] - result[i]
        result[i] = now[i]
        trial[i] = y[i] + step.h * now[i]
    return measure(step, state)


@kernel
def try_step(step: Step, state: State, time: float) -> float:
    """Settle the curve from its first guess, and give the error as a multiple of that allowed."""
    combine(step.curve.g, weights(step.curve.once, END), step.result)
    copy_into(step.trial, step.y)
    before = correction = 0.0
    for attempt in range(MOST_PASSES):
        for k in range(1, END):
            if not visit(step, state, time, k):
                return math.inf
        before = correction
        correction = last_correction(step, state)
        if attempt > 0:
            if correction >= before:  # rounding is all that is left, or the passes diverge
                break
            if correction * correction / before <= SETTLED_SHARE:  # what one more would change
                correction = 0.0
                break
    if not (visit(step, state, time, END) and all_finite(step.slope)):
        return math.inf
    g = step.curve.g
    error = step.error[state.position.size :]
    for i in range(len(error)):
        error[i] = LAST_TERM_WEIGHT * abs(g[END - 1, i]) + SPARE_TERM_WEIGHT * abs(g[END, i])
    return max(measure(step, state), correction)


@kernel
def commit(step: Step, n: int) -> None:
    """Move y to the step's end by Kahan's compensated sum, which keeps what rounding drops."""
    move_to(step, n, END, 1.0)
    copy_into(step.y, step.trial)
    copy_into(step.carry, step.dropped)
