"""The energy that a potential supplies by changing with time: ∂U/∂t, at fixed positions."""

import math

from newtonia.core.forces.tolerances import TIME_NUDGE
from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.plan import Plan
from newtonia.core.state import State


class Changing(Record):
    potential: Hook


def book_changes(plan: Plan, potential: Hook) -> Hook:
    """A hook that adds ∂U/∂t to the power supplied."""
    return plan.bind(supply_slope, Changing(potential=potential))


@kernel
def potential_at(changing: Changing, state: State, time: float) -> float:
    now, state.time = state.time, time
    energy = call(changing.potential, state)
    state.time = now
    return energy


@kernel
def supply_slope(changing: Changing, state: State) -> None:
    now, nudge = state.time, TIME_NUDGE * state.dt
    earlier, later = now - nudge, now + nudge
    rise = potential_at(changing, state, later) - potential_at(changing, state, earlier)
    slope = rise / (later - earlier)
    if abs(slope) < math.inf:
        state.supply += slope
