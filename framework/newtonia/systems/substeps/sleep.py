"""An island that contacts hold at rest sleeps, until it is touched, edited or pushed otherwise."""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import as_vec, dot, extent, put, row, unsigned
from newtonia.core.plan.rigid_body import is_spinning
from newtonia.core.plan.state import State
from newtonia.systems.collision.belts import surface_moves
from newtonia.systems.constraints.rows import bodies_of
from newtonia.systems.substeps.bodies import island_energy
from newtonia.systems.substeps.manifolds import measure_rates
from newtonia.systems.substeps.stepper import LOAD, STILL_FOR, STRAYED, Substeps, pairs_of
from newtonia.systems.substeps.tolerances import LOAD_CHANGE, SLOP, STILL_FALLS


@kernel(inline=True)
def checksum_of_load(state: State, i: int) -> float:
    """One number that changes with any part of the force or the torque."""
    weights = Vec(1.0, math.sqrt(2.0), math.sqrt(3.0))
    checksum = dot(weights, row(state.acceleration, i))
    if is_spinning(state, i) and extent(row(state.torque, i)):
        gyration = math.sqrt(
            state.inertia[i, 0, 0] + state.inertia[i, 1, 1] + state.inertia[i, 2, 2]
        )
        checksum += (
            dot(weights, row(state.torque, i)) * math.sqrt(state.inverse_mass[i] or 1.0) / gyration
        )
    return checksum


@kernel(inline=True)
def load_has_changed(sub: Substeps, state: State, i: int) -> bool:
    noted = sub.memory[i, LOAD]
    return bool(abs(checksum_of_load(state, i) - noted) > LOAD_CHANGE * abs(noted))


@kernel
def stays_asleep(sub: Substeps, state: State) -> bool:
    """Before the island is opened."""
    for i in bodies_of(sub.rows):
        if sub.edited or sub.memory[i, STILL_FOR] < math.inf or load_has_changed(sub, state, i):
            return False
    return not touches_drive(sub, state)


@kernel
def touches_drive(sub: Substeps, state: State) -> bool:
    found = False
    if sub.rows.has_drives:
        for k in range(sub.members.pair_count):
            found |= surface_moves(sub.belt_speed, state, sub.members.pairs[k, 0])
            found |= surface_moves(sub.belt_speed, state, sub.members.pairs[k, 1])
    return found


@kernel(inline=True)
def wake(sub: Substeps) -> None:
    for i in bodies_of(sub.rows):
        if sub.memory[i, STILL_FOR] == math.inf or sub.edited:
            sub.memory[i, STILL_FOR] = 0.0
            sub.memory[i, STRAYED] = 0.0


@kernel
def note_stillness(sub: Substeps, state: State) -> None:
    """After a sub-step."""
    for i in bodies_of(sub.rows):
        body = sub.bodies[unsigned(i)]
        memory = sub.memory[unsigned(i)]
        reach = sub.rows.reach[unsigned(i)] or sub.size
        memory[STILL_FOR] += sub.h
        memory[STRAYED] += extent(as_vec(body.moved)) + extent(as_vec(body.turned)) * reach
        if memory[STRAYED] > SLOP * reach:
            memory[STILL_FOR] = 0.0
            memory[STRAYED] = 0.0


@kernel
def falls_asleep_now(sub: Substeps, state: State) -> bool:
    """The little motion that is left then becomes heat."""
    if sub.is_driven or not (sub.bears_load and sub.load > 0.0):
        return False
    long_enough = STILL_FALLS * math.sqrt(2.0 * sub.size / sub.load)
    shortest = math.inf
    for i in bodies_of(sub.rows):
        if load_has_changed(sub, state, i):
            sub.memory[i, LOAD] = checksum_of_load(state, i)
            sub.memory[i, STILL_FOR] = 0.0
        shortest = min(shortest, sub.memory[i, STILL_FOR])
    if shortest < long_enough:
        return False
    state.dissipated += island_energy(sub, state)
    zero = Vec(0.0, 0.0, 0.0)
    for i in bodies_of(sub.rows):
        sub.memory[i, STILL_FOR] = math.inf
        put(state.velocity, i, zero)
        if is_spinning(state, i):
            put(state.angular_velocity, i, zero)
            put(state.angular_momentum, i, zero)
    for pair in pairs_of(sub):
        measure_rates(sub, state, pair)
    return True
