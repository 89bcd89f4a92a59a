"""Adding the forces and torques that a user's method has found to the state, with their power."""

import math
from typing import Any

import numpy as np

from newtonia.core.errors import Fault
from newtonia.core.jit import Floats, Ints, Record, Vectors, kernel
from newtonia.core.rigid import is_spinning
from newtonia.core.state import State
from newtonia.core.vectors import add_to, all_finite, dot, row


class Account(Record):
    """Where a force's work is booked. One with a potential needs neither entry."""

    number: int  # among the plan's forces
    supplies: bool
    dissipates: bool


@kernel(inline=True)
def book(account: Account, state: State, power: float) -> None:
    if account.supplies:
        state.supply += power
    elif account.dissipates:
        state.dissipation -= power


@kernel
def note_failure(account: Account, state: State, i: int) -> None:
    """The NaN flows on, since a trial step may only have overshot. A failed step tells."""
    sound = all_finite(state.position) and all_finite(state.velocity)
    if sound and all_finite(state.angular_velocity) and state.failed_force < 0:
        state.failed_force, state.culprit = account.number, i


class Pushes(Record):
    account: Account
    rows: Ints
    values: Vectors


@kernel
def add_forces(pushes: Pushes, state: State) -> None:
    rows, values, acceleration = pushes.rows, pushes.values, state.acceleration
    velocity, inverse_mass, power = state.velocity, state.inverse_mass, 0.0
    for k in range(len(rows)):
        i: Any = np.uint64(rows[k])  # unsigned, which spares a test at each use
        force = row(values, k)
        add_to(acceleration, i, force * inverse_mass[i])
        power += dot(force, row(velocity, i))
    if not math.isfinite(power):  # as it is if any force is not, even on a body at rest
        find_failure(pushes, state)
    book(pushes.account, state, power)


@kernel
def find_failure(pushes: Pushes, state: State) -> None:
    for k, i in enumerate(pushes.rows):
        if not all_finite(pushes.values[k]):
            note_failure(pushes.account, state, i)


@kernel
def add_torques(pushes: Pushes, state: State) -> None:
    power = 0.0
    for k, i in enumerate(pushes.rows):
        if is_spinning(state, i):
            torque = row(pushes.values, k)
            if not math.isfinite(torque.x + torque.y + torque.z):
                note_failure(pushes.account, state, i)
            add_to(state.torque, i, torque)
            power += dot(torque, row(state.angular_velocity, i))
    book(pushes.account, state, power)


class Energies(Record):
    account: Account
    rows: Ints
    values: Floats


@kernel
def add_energies(energies: Energies, state: State) -> float:
    total = 0.0
    for energy in energies.values:
        total += energy
    return total


@kernel
def require_finite_energies(energies: Energies, state: State) -> None:
    for k, i in enumerate(energies.rows):
        if not math.isfinite(energies.values[k]):
            state.failed_force, state.culprit = energies.account.number, i
            raise Fault("A potential is not finite.")
