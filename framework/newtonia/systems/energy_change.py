"""The power that is supplied when an energy depends on something that no force moves.

That is the place of a driven body, or a quantity under a `Rate`. The power is the energy's
derivative along their present rates of change, by a central difference. It is no remainder, so a
wrong potential still shows in the account's error.
"""

import math

import numpy as np

from newtonia.core.jit import Floats, Hook, Ints, Record, Vectors, call, kernel
from newtonia.core.numerics.vectors import add_scaled, copy_into, put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State

# The difference spans this share of a step, or less if a quantity would change by more than the
# second share of itself. Its own error is then under 1e-9, and so is its rounding.
TIME_NUDGE = 2.0**-12
MOST_CHANGE = 2.0**-16


class Change(Record):
    energy: Hook
    driven: Ints  # these rows are nudged; or if there are none, the quantities
    position: Vectors
    quantities: Floats


def book_energy_change(plan: Plan, energy: Hook, driven: Ints | None = None) -> None:
    """Call it when all forces have been added, since it must run after the rates are found."""
    rows = np.zeros(0, np.int64) if driven is None else driven
    change = Change(
        energy=energy,
        driven=rows,
        position=np.zeros((len(rows), 3)),
        quantities=np.zeros(len(plan.state.quantities)),
    )
    plan.add_force("", plan.bind(supply_power, change), itemised=True)


@kernel
def supply_power(change: Change, state: State) -> None:
    nudge = TIME_NUDGE * state.dt
    for k, i in enumerate(change.driven):
        put(change.position, k, row(state.position, i))
    for k, value in enumerate(state.quantities):
        change.quantities[k] = value
        rate = abs(state.quantity_rates[k])
        if value and rate * nudge > MOST_CHANGE * abs(value) and not len(change.driven):
            nudge = max(MOST_CHANGE * abs(value) / rate, MOST_CHANGE * TIME_NUDGE * state.dt)
    if nudge > 0.0:
        shift(change, state, nudge)
        ahead = call(change.energy, state)
        shift(change, state, -nudge)
        power = (ahead - call(change.energy, state)) / (2.0 * nudge)
        shift(change, state, 0.0)
        state.supply += power if abs(power) < math.inf else 0.0


@kernel
def shift(change: Change, state: State, time: float) -> None:
    for k, i in enumerate(change.driven):
        put(state.position, i, row(change.position, k) + time * row(state.velocity, i))
    if not len(change.driven):
        copy_into(state.quantities, change.quantities)
        add_scaled(state.quantities, time, state.quantity_rates)
        call(state.publish, state)
