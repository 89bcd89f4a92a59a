"""A user's constraint as rows. Its derivatives are central differences of the sixth order.

    ∇c from steps along each axis,        c̈ − ∇c · a = d²/dτ² c(x + v τ, t + τ)

Each body's step is halved until the fourth-order differences agree with those. Each row is divided
by |∇c|, which makes it a length in whatever form it was written.
"""

import math

import numpy as np

from newtonia.core.base.tolerances import EPSILON, FALLBACK_STEP
from newtonia.core.jit import Floats, Hook, Ints, Record, Table, Vec, Vectors, call, kernel
from newtonia.core.numerics.vectors import clear, copy_into, dot, extent, norm, put, row
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.constraints.rows import ONE_SIDED, Row, set_gradients
from newtonia.systems.joints.joint import PLUGIN, Mechanism, is_due
from newtonia.systems.user_forces.tolerances import (
    DIFFERENCES_AGREE,
    GRADIENTS_AGREE,
    LONGEST_DIFFERENCE,
    LONGEST_TIME_DIFFERENCE,
    MOST_STEP_CHANGES,
)

# The weights of c(k) − c(−k), and of c(k) + c(−k) − 2 c(0), for k = 1, 2 and 3.
SLOPE = (3 / 4, -3 / 20, 1 / 60)
BEND = (3 / 2, -3 / 20, 1 / 90)
ROUGH_SLOPE = (2 / 3, -1 / 12, 0.0)
ROUGH_BEND = (4 / 3, -1 / 12, 0.0)

NOT_FINITE, NO_GRADIENT, WRONG_GRADIENT, NO_CURVE = range(4)
PROBLEMS = (
    "error gave NaN or infinity for {a}. Look for a division by zero, or a root or logarithm of a "
    "negative number.",
    "error has no slope where {a} is, so it cannot say which way to push. Write it so that it "
    "changes sign, as r − 1 does, and not as a square or an abs.",
    "gradient is not the slope of its error for {a}. Mend it, or leave it out.",
    "error has two conditions that say the same where {a} is, so friction has no curve to act "
    "along. Give two surfaces that cross, or only one.",
)


class Surface(Record):
    """Body k has the conditions from k × `count` on."""

    mechanism: Mechanism = Record.blank()
    rows: Ints
    count: int
    first: int = 0  # the number that the joint of its first condition bears
    timed: bool
    error: Hook = Record.blank()  # fills `values`
    given_gradient: Hook = Record.blank()  # fills `given`
    has_gradient: bool = False
    refuse: Hook = Record.blank()

    # For each body:
    steps: Floats  # zero until it has been chosen
    time_step: float = 0.0
    origin: Vectors
    shift: Vectors  # of one step of the current difference
    duration: Floats  # of that step, along the path
    doubt: Floats  # how many times too large the disagreement is

    # For each condition:
    values: Floats
    centre: Floats
    given: Floats
    disagreement: Floats  # between the two orders, along the three axes
    gradient: Vectors
    found: Table  # the slope, the bend and the two disagreements, for one step


def build_surface(rows: Ints, count: int, timed: bool) -> Surface:
    bodies = len(rows)
    size = len(rows) * count
    steps, duration, doubt = np.zeros((3, bodies))
    origin, shift = np.zeros((2, bodies, 3))
    return Surface(
        rows=rows,
        count=count,
        timed=timed,
        steps=steps,
        origin=origin,
        shift=shift,
        duration=duration,
        doubt=doubt,
        values=np.zeros(size),
        centre=np.zeros(size),
        given=np.zeros(3 * size),
        disagreement=np.zeros(size),
        gradient=np.zeros((size, 3)),
        found=np.zeros((size, 4)),
    )


@kernel
def find_centre(surface: Surface, state: State) -> None:
    for k, i in enumerate(surface.rows):
        put(surface.origin, k, row(state.position, i))
    call(surface.error, state)
    copy_into(surface.centre, surface.values)


@kernel
def differentiate(surface: Surface, state: State, time_step: float) -> None:
    """Along `shift`. The bodies and the time are put back."""
    now = state.time
    found = surface.found
    clear(found)
    for n in (1, -1, 2, -2, 3, -3):
        for k, i in enumerate(surface.rows):
            put(state.position, i, row(surface.origin, k) + float(n) * row(surface.shift, k))
        state.time = now + n * time_step
        j = abs(n) - 1
        sign = math.copysign(1.0, n)
        call(surface.error, state)
        for m in range(len(found)):
            change = surface.values[m] - surface.centre[m]
            found[m, 0] += sign * SLOPE[j] * change
            found[m, 1] += BEND[j] * change
            found[m, 2] += sign * (SLOPE[j] - ROUGH_SLOPE[j]) * change
            found[m, 3] += (BEND[j] - ROUGH_BEND[j]) * change
    for k, i in enumerate(surface.rows):
        put(state.position, i, row(surface.origin, k))
    state.time = now


@kernel
def find_gradient(surface: Surface, state: State) -> None:
    clear(surface.doubt)
    for axis in range(3):
        clear(surface.shift)
        for k in range(len(surface.rows)):
            surface.shift[k, axis] = surface.steps[k]
        differentiate(surface, state, 0.0)
        for m in range(len(surface.centre)):
            surface.gradient[m, axis] = surface.found[m, 0] / surface.steps[m // surface.count]
            surface.disagreement[m] = disagreement_of(surface, m) + (
                surface.disagreement[m] if axis else 0.0
            )


@kernel(inline=True)
def disagreement_of(surface: Surface, m: int) -> float:
    """A bend is one order smaller than a slope, so it counts for more."""
    return float(abs(surface.found[m, 2]) + 30.0 * abs(surface.found[m, 3]))


@kernel(inline=True)
def doubt_of(surface: Surface, m: int, disagreement: float) -> float:
    """How many times too large it is, beside the change over a step and beside rounding."""
    k = m // surface.count
    slope = norm(row(surface.gradient, m))
    rounding = 300.0 * EPSILON * (slope * extent(row(surface.origin, k)) + abs(surface.centre[m]))
    allowed = max(DIFFERENCES_AGREE * slope * surface.steps[k], rounding)
    return (
        0.0
        if disagreement == 0.0
        else disagreement / allowed
        if disagreement < math.inf
        else math.inf
    )


@kernel(inline=True)
def rescaled(step: float, doubt: float, longest: float, may_grow: bool) -> float:
    if doubt > 1.0:
        return step / 2
    return 2.0 * step if may_grow and doubt < 1 / 64 and 2.0 * step <= longest else step


@kernel(inline=True)
def power_of_two(size: float) -> float:
    """So that a step is added to a coordinate with no rounding."""
    return float(2.0 ** math.floor(math.log2(size)))


@kernel
def begin_step(surface: Surface, state: State, span: float) -> None:
    """A body that starts at rest beside the origin has only its acceleration to give a scale."""
    if surface.steps[0] == 0.0 and not state.fresh:
        accelerate(state)
    adapt_steps(surface, state, span)


@kernel
def adapt_steps(surface: Surface, state: State, span: float) -> None:
    """Once in each step of the world, which is this long."""
    is_first = surface.steps[0] == 0.0
    find_centre(surface, state)
    for attempt in range(MOST_STEP_CHANGES):
        changed = False
        for k in range(len(surface.rows)):
            surface.steps[k] = surface.steps[k] or longest_step(surface, state, k)
        find_gradient(surface, state)
        for m in range(len(surface.centre)):
            k = m // surface.count
            surface.doubt[k] = max(surface.doubt[k], doubt_of(surface, m, surface.disagreement[m]))
        for k in range(len(surface.rows)):
            longest = longest_step(surface, state, k)
            may_grow = 2 * attempt < MOST_STEP_CHANGES
            step = max(
                rescaled(surface.steps[k], surface.doubt[k], longest, may_grow),
                16 * EPSILON * longest / LONGEST_DIFFERENCE,
            )
            changed = changed or step != surface.steps[k]
            surface.steps[k] = step
        if not changed:
            break
    if surface.timed:
        adapt_time_step(surface, state, span)
    if is_first and surface.has_gradient:
        check_gradient(surface, state)


@kernel(inline=True)
def longest_step(surface: Surface, state: State, k: int) -> float:
    i = surface.rows[k]
    gain = extent(row(state.acceleration, i)) * state.dt
    way = (extent(row(state.velocity, i)) + (gain if gain < math.inf else 0.0)) * state.dt
    return power_of_two(
        LONGEST_DIFFERENCE * (extent(row(surface.origin, k)) + state.length + way or 1.0)
    )


@kernel(inline=True)
def adapt_time_step(surface: Surface, state: State, span: float) -> None:
    longest = power_of_two(LONGEST_TIME_DIFFERENCE * (state.dt or FALLBACK_STEP))
    surface.time_step = surface.time_step or longest
    clear(surface.shift)
    for attempt in range(MOST_STEP_CHANGES):
        old = surface.time_step
        doubt = max(doubt_in_time(surface, state, span), doubt_in_time(surface, state, 0.0))
        step = rescaled(old, doubt, longest, 2 * attempt < MOST_STEP_CHANGES)
        surface.time_step = max(step, 1024 * EPSILON * (state.time + longest))
        if surface.time_step == old:
            break


@kernel
def doubt_in_time(surface: Surface, state: State, ahead: float) -> float:
    now = state.time
    doubt = 0.0
    state.time = state.time + ahead
    find_centre(surface, state)
    differentiate(surface, state, surface.time_step)
    state.time = now
    for m in range(len(surface.centre)):
        if not math.isfinite(surface.centre[m]):
            refuse(surface, state, m, NOT_FINITE)
        doubt = max(doubt, doubt_of(surface, m, disagreement_of(surface, m)))
    return doubt


@kernel(inline=True)
def given_at(surface: Surface, m: int) -> Vec:
    return Vec(surface.given[3 * m], surface.given[3 * m + 1], surface.given[3 * m + 2])


@kernel(inline=True)
def check_gradient(surface: Surface, state: State) -> None:
    call(surface.given_gradient, state)
    for m in range(len(surface.centre)):
        found = row(surface.gradient, m)
        if norm(given_at(surface, m) - found) > GRADIENTS_AGREE * norm(found) > 0.0:
            refuse(surface, state, m, WRONG_GRADIENT)


@kernel(inline=True)
def refuse(surface: Surface, state: State, m: int, problem: int) -> None:
    state.culprit = surface.rows[m // surface.count]
    call(surface.refuse, state, float(problem))


@kernel
def follow_paths(surface: Surface, state: State) -> None:
    """Differentiate along the velocities. If the time matters, all take the same step in it."""
    shortest = surface.time_step
    for k, i in enumerate(surface.rows):
        speed = norm(row(state.velocity, i))
        surface.duration[k] = surface.steps[k] / speed if speed > 0.0 else math.inf
        shortest = min(shortest, surface.duration[k])
    shortest = power_of_two(shortest) if surface.timed else 0.0
    for k, i in enumerate(surface.rows):
        duration = shortest if surface.timed else surface.duration[k]
        put(surface.shift, k, row(state.velocity, i) * (duration if duration < math.inf else 0.0))
        surface.duration[k] = duration
    differentiate(surface, state, shortest)


@kernel
def update_rows(surface: Surface, state: State, every: float) -> None:
    mechanism = surface.mechanism
    evaluated = False
    for r in range(mechanism.rows.joint_rows):
        m = mechanism.joints[mechanism.rows.table[r].source].second - surface.first
        if is_due(mechanism, r, PLUGIN, every) and 0 <= m < len(surface.centre):
            if not evaluated:
                evaluate(surface, state)
            evaluated = True
            set_row(surface, state, mechanism.rows.table[r], m, every)


@kernel(inline=True)
def evaluate(surface: Surface, state: State) -> None:
    if surface.steps[0] == 0.0:
        adapt_steps(surface, state, 0.0)
    find_centre(surface, state)
    if surface.has_gradient:
        call(surface.given_gradient, state)
        copy_into(surface.gradient, surface.given)
    else:
        find_gradient(surface, state)
    follow_paths(surface, state)


@kernel(inline=True)
def set_row(surface: Surface, state: State, this: Row, m: int, every: float) -> None:
    k = m // surface.count
    gradient = row(surface.gradient, m)
    zero = Vec(0.0, 0.0, 0.0)
    slope = norm(gradient)
    duration = surface.duration[k]
    error = surface.centre[m]
    is_clear = this.kind == ONE_SIDED and error > 0.0
    if every and not (math.isfinite(error) and (is_clear or math.isfinite(slope))):
        refuse(surface, state, m, NOT_FINITE)
    if every and slope == 0.0 and not is_clear:
        refuse(surface, state, m, NO_GRADIENT)
    if is_clear and not slope > 0.0:  # as at the centre of a hollow ball
        gradient = zero
        slope = error / (surface.steps[k] / LONGEST_DIFFERENCE)
        duration = math.inf
    this.error = error / slope
    this.rate = dot(gradient, row(state.velocity, surface.rows[k])) / slope
    this.bias = surface.found[m, 1] / (slope * duration**2) if duration < math.inf else 0.0
    known = (
        surface.found[m, 0] / (slope * duration) - this.rate
        if surface.timed and duration < math.inf
        else 0.0
    )
    this.rate += known
    surface.mechanism.joints[this.source].known_rate = known
    this.curving = max(this.bias, 0.0)
    set_gradients(surface.mechanism.rows, state, this, (gradient / slope, zero), (zero, zero))
