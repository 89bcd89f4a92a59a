"""Noticing stiffness: a motion that has died away, but still keeps explicit strides short.

In a motion of the form e^(λt), the velocity's error is λ times the position's. No live motion is
followed accurately with h |λ| above 1, so a run of such strides means stiffness. The implicit
method then takes over, for as long as its strides repay their greater cost.
"""

from newtonia.core.jit import Floats, Record, kernel
from newtonia.core.numerics.quaternions import TURNED
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, turning_rows
from newtonia.systems.integrator.equations import MOMENTUM, SPIN_SIZE
from newtonia.systems.integrator.error_size import size_at
from newtonia.systems.integrator.jacobian import Band, relative_cost
from newtonia.systems.integrator.strides import Stride

FEWEST_SIGNS = 8  # of stiffness, before the implicit method is tried
# Implicit strides in a row that may fail to repay their cost. The first few must damp the ringing
# that the explicit method has left, and then they grow.
MOST_LOSSES = 12
LIMITING_ERROR = 1e-3  # with less than this share of the allowed error, a stride says nothing


class Stiffness(Record):
    is_watched: bool = False
    band: Band = Record.blank()
    implicit: bool = False
    signs: int = 0  # that the other method would do better
    disappointments: int = 0  # each doubles the signs that are needed for another try
    explicit_step: float = 0.0  # the last before the change

    @staticmethod
    def of(plan: Plan) -> "Stiffness":
        return Stiffness(is_watched=True, band=Band.of(plan))


@kernel
def note_signs(stiffness: Stiffness, state: State, error: Floats, h: float) -> None:
    """After an explicit stride, given the estimate of its error."""
    n = 3 * state.selected_count
    in_position = 0.0
    in_velocity = 0.0
    for k in range(0, n, 3):
        in_position = max(in_position, size_at(error, k))
        in_velocity = max(in_velocity, size_at(error, n + k))
    is_stiff = h * in_velocity > in_position
    k = 2 * n
    for i in turning_rows(state):
        moment = state.inertia[i, 0, 0] + state.inertia[i, 1, 1] + state.inertia[i, 2, 2]
        is_stiff |= 2 * h * size_at(error, k + MOMENTUM) > moment * size_at(error, k + TURNED)
        k += SPIN_SIZE
    stiffness.signs = stiffness.signs + 1 if is_stiff else max(0, stiffness.signs - 1)


@kernel
def choose_method(stiffness: Stiffness, state: State, last: Stride) -> None:
    if not (stiffness.implicit or stiffness.signs >= FEWEST_SIGNS):
        return
    cost = relative_cost(stiffness.band, state)
    if stiffness.implicit:
        stiffness.signs = stiffness.signs + 1 if last.h < cost * stiffness.explicit_step else 0
        if stiffness.signs >= MOST_LOSSES:
            stiffness.disappointments += 1
            return_to_explicit(stiffness, state)
    elif stiffness.signs >= cost * 2.0**stiffness.disappointments and (
        last.runs_free or 2 * MOST_LOSSES * cost * last.h < state.dt
    ):
        stiffness.implicit = True
        stiffness.signs = 0
        stiffness.explicit_step = state.inner_step


@kernel(inline=True)
def return_to_explicit(stiffness: Stiffness, state: State) -> None:
    if stiffness.implicit:
        state.inner_step = min(state.inner_step, stiffness.explicit_step)
    stiffness.implicit = False
    stiffness.signs = 0
