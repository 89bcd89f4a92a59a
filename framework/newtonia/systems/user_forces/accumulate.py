"""Adding the forces, torques and energies that a user's method has found to the state."""

import math
from typing import Any

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Floats, Hook, Ints, Record, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, all_finite, dot, row, unsigned
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import is_spinning
from newtonia.core.plan.state import State


class Pushes(Record):
    """The forces, or the torques, on some rows."""

    number: int  # among the plan's forces
    rows: Ints
    values: Vectors
    is_torque: bool
    dissipative: bool


def add_pushes(plan: Plan, force: Any, rows: Ints, is_torque: bool = False) -> tuple[Vectors, Hook]:
    """An array to fill, and the hook that applies it. With no potential, its work is booked."""
    pushes = Pushes(
        number=len(plan.forces),
        rows=rows,
        values=np.zeros((len(rows), 3)),
        is_torque=is_torque,
        dissipative=force.dissipative,
    )
    if not hasattr(force, "potential"):
        plan.powers.append(plan.bind(book_torques if is_torque else book_forces, pushes))
    return pushes.values, plan.bind(add_torques if is_torque else add_forces, pushes)


@kernel
def add_forces(pushes: Pushes, state: State) -> None:
    rows = pushes.rows
    values = pushes.values
    acceleration = state.acceleration
    inverse_mass = state.inverse_mass
    total = 0.0
    for k in range(len(rows)):
        i = unsigned(rows[k])
        force = row(values, k)
        add_to(acceleration, i, force * inverse_mass[i])
        total += force.x + force.y + force.z
    if not math.isfinite(total):
        note_failure(pushes, state)


@kernel
def add_torques(pushes: Pushes, state: State) -> None:
    for k, i in enumerate(pushes.rows):
        if is_spinning(state, i):
            add_to(state.torque, i, row(pushes.values, k))
    if not all_finite(pushes.values):
        note_failure(pushes, state)


@kernel
def note_failure(pushes: Pushes, state: State) -> None:
    """The NaN flows on, since a trial step may only have overshot. A failed step tells."""
    sound = all_finite(state.position) and all_finite(state.velocity)
    if sound and all_finite(state.angular_velocity) and state.failed_force in (-1, pushes.number):
        for k, i in enumerate(pushes.rows):
            responds = is_spinning(state, i) if pushes.is_torque else state.inverse_mass[i] > 0.0
            if responds and not all_finite(pushes.values[k]):
                state.failed_force = pushes.number
                state.culprit = i
                return


@kernel(fastmath={"reassoc"})
def book_forces(pushes: Pushes, state: State) -> None:
    rows = pushes.rows
    values = pushes.values
    velocity = state.velocity
    power = 0.0
    if rows[-1] - rows[0] + 1 == len(rows):  # one plain sum, which takes vector instructions
        f = values.flat
        v = velocity[rows[0] :].flat
        for k in range(values.size):
            power += f[k] * v[k]
    else:
        for k in range(len(rows)):
            power += dot(row(values, k), row(velocity, unsigned(rows[k])))
    book(pushes, state, power)


@kernel
def book_torques(pushes: Pushes, state: State) -> None:
    power = 0.0
    for k, i in enumerate(pushes.rows):
        if is_spinning(state, i):
            power += dot(row(pushes.values, k), row(state.angular_velocity, i))
    book(pushes, state, power)


@kernel(inline=True)
def book(pushes: Pushes, state: State, power: float) -> None:
    if pushes.dissipative:
        state.dissipation -= power
    else:
        state.supply += power


class Energies(Record):
    number: int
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
            state.failed_force = energies.number
            state.culprit = i
            raise Fault("A potential is not finite.")
