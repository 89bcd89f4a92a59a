"""The forces that read no velocity, which stay as they are while a closing kick is repeated."""

import numpy as np

from newtonia.core.jit import Hook, Record, Vectors, call, kernel
from newtonia.core.numerics.vectors import copy_into
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State


class SteadyForces(Record):
    push: Hook = Record.blank()
    are_held: bool = False  # for the next evaluation alone
    are_in_doubt: bool = False  # one has turned out to read a velocity after all
    acceleration: Vectors = Record.blank()
    torque: Vectors = Record.blank()
    dissipation: float = 0.0
    supply: float = 0.0


def steady_forces_of(_: Plan) -> SteadyForces:
    """For `plan.shared`."""
    return SteadyForces()


def set_apart(plan: Plan) -> SteadyForces:
    """For `plan.shared`. A kick changes the quantities of a `Rate` too, which any force may
    read."""
    steady = plan.shared(steady_forces_of)
    state = plan.state
    pushes = [force.push for force in plan.forces if not force.uses_velocity]
    others = [force.push for force in plan.forces if force.uses_velocity]
    if pushes and others and not plan.constraints and not len(state.quantities):
        steady.push = Hook.chain(pushes)
        steady.acceleration = np.zeros_like(state.acceleration)
        steady.torque = np.zeros_like(state.torque)
        plan.arranged_forces = Hook.chain([plan.bind(add_steady_forces, steady), *others])
    return steady


@kernel
def add_steady_forces(steady: SteadyForces, state: State) -> None:
    """They come first, so the state holds nothing but them."""
    if steady.are_held and not steady.are_in_doubt:
        copy_forces(state, steady)
    else:
        call(steady.push, state)
        copy_forces(steady, state)
    steady.are_held = False


@kernel(inline=True)
def copy_forces(target: State | SteadyForces, source: State | SteadyForces) -> None:
    copy_into(target.acceleration, source.acceleration)
    copy_into(target.torque, source.torque)
    target.dissipation = source.dissipation
    target.supply = source.supply
