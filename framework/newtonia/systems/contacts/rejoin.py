"""Putting jointed bodies back on their joints, after contacts have moved them."""

from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.plan.rigid_body import kinetic_energy
from newtonia.core.plan.state import State


class Rejoining(Record):
    flight: Hook
    potential: Hook


@kernel
def balance(rejoining: Rejoining, state: State) -> float:
    total = kinetic_energy(state) + call(rejoining.potential, state)
    return total + state.dissipated - state.supplied


@kernel
def rejoin(rejoining: Rejoining, state: State) -> float:
    """A flight of no time does it. Gives the energy that this added, and that nobody has booked."""
    before = balance(rejoining, state)
    call(rejoining.flight, state, 0.0)
    return balance(rejoining, state) - before
