"""The Jacobian J = ∂f/∂y by finite differences, as a band.

The unknowns are put in order, body by body. If each body feels only those that were spawned near
it, J is zero outside a band. Columns that are a band apart are then found together, by the method
of Curtis, Powell and Reid, and many bodies cost little more each than one.
"""

import math

import numpy as np

from newtonia.core.base.tolerances import SLOWEST_SHARE
from newtonia.core.jit import Floats, Ints, Record, kernel, reserve
from newtonia.core.numerics.vectors import copy_into
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, selected_rows, turning_rows
from newtonia.systems.integrator.equations import MOMENTUM, SPIN_SIZE, rate, selected_length
from newtonia.systems.integrator.error_size import size_at

NUDGE = 2.0**-26  # the root of rounding, as a share of each unknown's scale
# A body at rest is nudged as if it moved this share of its distance in a stride. That is far more
# than the allowed error, so a jump in a force cannot pass for a steep slope.
RESTING_SHARE = 1e-2
# Past these, in operations and in numbers, a stride would freeze the window or fill the memory.
MOST_OPERATIONS = 3e8
MOST_ENTRIES = 2e6


class Band(Record):
    reach: int = 0  # how many bodies apart two may be that feel each other
    size: int = 0  # of the unknowns
    width: int = 0  # on each side of the diagonal
    order: Ints = Record.blank()  # where each unknown stands in y
    scale: Floats = Record.blank()
    entries: Floats = Record.blank()

    @staticmethod
    def of(plan: Plan) -> "Band":
        state = plan.state
        if not plan.sparse:
            return Band(reach=len(state.ids))
        band = Band()

        def measure() -> None:
            is_mobile = state.moves | state.spins if len(state.spins) else state.moves
            rank = np.cumsum(is_mobile | state.is_roomy)  # so that it holds as others come and go
            gaps = (np.ptp(rank[pairs], axis=1).max(initial=0) for pairs in plan.couplings)
            band.reach = max(gaps, default=0)

        measure()
        plan.on_couplings.append(measure)
        return band


@kernel(inline=True)
def entry(band: Band, row: int, column: int) -> int:
    return 2 * band.width * row + band.width + column


@kernel
def measure_band(band: Band, state: State) -> None:
    band.size = SPIN_SIZE * state.turning_count + len(state.quantities)
    for i in selected_rows(state):
        band.size += 6 * state.moves[i]
    width = (band.reach + 1) * (6 + SPIN_SIZE * (state.turning_count > 0)) - 1
    is_full = state.constrained or len(state.quantities) > 0 or (state.partial and band.reach > 0)
    band.width = band.size - 1 if is_full else min(width, band.size - 1)


@kernel
def relative_cost(band: Band, state: State) -> float:
    """Roughly how many explicit strides cost as much as one implicit."""
    measure_band(band, state)
    size = float(band.size)
    width = float(band.width)
    length = selected_length(state)
    evaluation = 15.0 * length + 300.0
    factoring = 32.0 * size * width * width
    if factoring > MOST_OPERATIONS or 2 * size * width > MOST_ENTRIES:
        return math.inf
    evaluations = min(2 * width + 1, size) + 23.0
    return (evaluations * evaluation + factoring + 320 * size * width + 1600 * length) / (
        12 * evaluation
    )


@kernel
def put_in_order(band: Band, state: State, y: Floats, h: float) -> None:
    n = 3 * state.selected_count
    fastest = 0.0
    count = 0
    turned = 0
    for k in range(n, 2 * n, 3):
        fastest = max(fastest, size_at(y, k))
    for k, i in enumerate(selected_rows(state)):
        if state.moves[i]:
            distance = size_at(y, 3 * k) + state.length + h * fastest
            speed = size_at(y, n + 3 * k) + SLOWEST_SHARE * fastest + RESTING_SHARE * distance / h
            count = add_unknowns(band, count, 3 * k, 3, distance)
            count = add_unknowns(band, count, n + 3 * k, 3, speed)
        if turned < state.turning_count and turning_rows(state)[turned] == i:
            first = 2 * n + SPIN_SIZE * turned
            turned = turned + 1
            moment = state.inertia[i, 0, 0] + state.inertia[i, 1, 1] + state.inertia[i, 2, 2]
            momentum = size_at(y, first + MOMENTUM) + RESTING_SHARE * moment / h
            count = add_unknowns(band, count, first, MOMENTUM, 1.0)
            count = add_unknowns(band, count, first + MOMENTUM, 3, momentum)
    for j in range(2 * n + SPIN_SIZE * turned, selected_length(state) - 2):
        count = add_unknowns(band, count, j, 1, abs(y[j]))


@kernel
def add_unknowns(band: Band, count: int, first: int, more: int, scale: float) -> int:
    for k in range(more):
        band.order[count + k] = first + k
        band.scale[count + k] = scale if scale > 0.0 else 1.0
    return count + more


@kernel
def find_jacobian(
    band: Band, state: State, time: float, h: float, y: Floats, f: Floats, near: Floats, g: Floats
) -> None:
    """At y, where the slope is f. `near` and `g` are spare."""
    measure_band(band, state)
    size = band.size
    width = band.width
    reserve(band, "order", size)
    reserve(band, "scale", size)
    reserve(band, "entries", size * (2 * width + 1))
    put_in_order(band, state, y, max(h, state.dt))
    order = band.order
    for first in range(min(2 * width + 1, size)):
        copy_into(near, y)
        for column in range(first, size, 2 * width + 1):
            near[order[column]] += NUDGE * band.scale[column]
        rate(state, time, near, g)
        for column in range(first, size, 2 * width + 1):
            nudge = near[order[column]] - y[order[column]]
            for row in range(max(0, column - width), min(size, column + width + 1)):
                slope = (g[order[row]] - f[order[row]]) / nudge if nudge else 0.0
                band.entries[entry(band, row, column)] = slope
