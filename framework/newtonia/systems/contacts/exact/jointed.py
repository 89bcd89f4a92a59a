"""Contacts on jointed bodies, whose response to a push is what their joints leave of it."""

from newtonia.core.jit import Floats, Hook, Record, Vectors, call, kernel
from newtonia.core.numerics.vectors import clear, copy_into, dot, put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember, rewind
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import extent
from newtonia.systems.contacts.exact.problem import (
    Problem,
    aim_at_accelerations,
    exert,
    finish_impulses,
)
from newtonia.systems.contacts.exact.touch import spin_of
from newtonia.systems.contacts.tolerances import PROBE


class Coupling(Record):
    problem: Problem
    joints: Hook  # their forces
    before: Checkpoint
    base: Floats
    acceleration: Vectors
    torque: Vectors


@kernel
def row_speed(problem: Problem, state: State, r: int) -> float:
    total = 0.0
    for side in range(2):
        i = problem.who[r // problem.stride, side]
        if i >= 0:
            speed = dot(row(problem.along, r), row(state.velocity, i))
            speed += dot(row(problem.lever, 2 * r + side), spin_of(state, i))
            total += -speed if side else speed
    return total


@kernel
def couple(coupling: Coupling, state: State, leaning: float) -> None:
    """Measure A afresh, a column at a time: give an impulse, and see what the joints let through.

    A rope resists only a pull. If `leaning`, the bodies are first set moving as the other forces
    would move them, so that a loaded rope counts as taut.
    """
    problem, size, load = coupling.problem, coupling.problem.count * coupling.problem.stride, 0.0
    remember(coupling.before, state)
    for i in problem.bodies.movers:
        load = max(load, leaning * extent(row(state.acceleration, i)))
    for column in range(-1, size):
        clear(state.velocity)
        clear(state.angular_velocity)
        clear(state.angular_momentum)
        for i in problem.bodies.movers:
            if load and state.moves[i]:
                put(state.velocity, i, row(state.acceleration, i) / load)
        impulse = PROBE / problem.weight[column] if column >= 0 and problem.weight[column] else 0.0
        exert(problem, state, max(column, 0), impulse, state.velocity, state.angular_momentum)
        finish_impulses(problem, state)
        for r in range(size):
            if column < 0:
                coupling.base[r] = row_speed(problem, state, r)
            elif impulse:
                problem.matrix[r, column] = (
                    row_speed(problem, state, r) - coupling.base[r]
                ) / impulse
    rewind(coupling.before, state)


@kernel
def aim(coupling: Coupling, state: State) -> float:
    """Find b with the joints' forces, then take those off, so that they can answer the contacts."""
    dissipation, supply = state.dissipation, state.supply
    copy_into(coupling.acceleration, state.acceleration)
    copy_into(coupling.torque, state.torque)
    call(coupling.joints, state)
    aim_at_accelerations(coupling.problem, state)
    copy_into(state.acceleration, coupling.acceleration)
    copy_into(state.torque, coupling.torque)
    state.dissipation, state.supply = dissipation, supply
    return 1.0
