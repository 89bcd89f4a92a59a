"""Saving and restoring the bodies' motion in a kernel, to retry a step or undo a failed one."""

import numpy as np

from newtonia.core.jit import Floats, Orientations, Record, Vectors, call, kernel, reserve
from newtonia.core.numerics.quaternions import COLUMNS
from newtonia.core.numerics.vectors import copy_into, put, row
from newtonia.core.plan.state import State, selected_rows


class Checkpoint(Record):
    time: float = 0.0
    dissipated: float = 0.0
    supplied: float = 0.0
    inner_step: float = 0.0
    impact_count: int = 0
    position: Vectors = Record.blank()
    velocity: Vectors = Record.blank()
    orientation: Orientations = Record.blank()
    angular_velocity: Vectors = Record.blank()
    angular_momentum: Vectors = Record.blank()
    quantities: Floats = Record.blank()
    memory: Floats = Record.blank()

    @staticmethod
    def sized_for(state: State) -> "Checkpoint":
        return Checkpoint(
            position=np.empty_like(state.position),
            velocity=np.empty_like(state.velocity),
            orientation=np.empty_like(state.orientation),
            angular_velocity=np.empty_like(state.angular_velocity),
            angular_momentum=np.empty_like(state.angular_momentum),
        )


@kernel(inline=True)
def copy_totals(target: State | Checkpoint, source: State | Checkpoint) -> None:
    target.time = source.time
    target.dissipated = source.dissipated
    target.supplied = source.supplied
    target.inner_step = source.inner_step
    target.impact_count = source.impact_count


@kernel(inline=True)
def copy_body(target: State | Checkpoint, source: State | Checkpoint, i: int) -> None:
    put(target.position, i, row(source.position, i))
    put(target.velocity, i, row(source.velocity, i))
    if len(source.orientation):
        for part in range(COLUMNS):
            target.orientation[i, part] = source.orientation[i, part]
        put(target.angular_velocity, i, row(source.angular_velocity, i))
        put(target.angular_momentum, i, row(source.angular_momentum, i))


@kernel(inline=True)
def copy_motion(target: State | Checkpoint, source: State | Checkpoint) -> None:
    copy_totals(target, source)
    copy_into(target.position, source.position)
    copy_into(target.velocity, source.velocity)
    if len(source.orientation):
        copy_into(target.orientation, source.orientation)
        copy_into(target.angular_velocity, source.angular_velocity)
        copy_into(target.angular_momentum, source.angular_momentum)


@kernel(inline=True)
def remember(checkpoint: Checkpoint, state: State) -> None:
    copy_motion(checkpoint, state)
    remember_quantities(checkpoint, state)
    reserve(checkpoint, "memory", len(state.memory))
    copy_into(checkpoint.memory, state.memory)


@kernel(inline=True)
def remember_quantities(checkpoint: Checkpoint, state: State) -> None:
    reserve(checkpoint, "quantities", len(state.quantities))
    copy_into(checkpoint.quantities, state.quantities)


@kernel
def rewind(checkpoint: Checkpoint, state: State) -> None:
    copy_motion(state, checkpoint)
    copy_into(state.quantities, checkpoint.quantities)
    copy_into(state.memory, checkpoint.memory)
    call(state.publish, state)
    state.fresh = False


@kernel
def remember_selected(checkpoint: Checkpoint, state: State) -> None:
    copy_totals(checkpoint, state)
    remember_quantities(checkpoint, state)
    for i in selected_rows(state):
        copy_body(checkpoint, state, i)


@kernel
def rewind_selected(checkpoint: Checkpoint, state: State) -> None:
    copy_totals(state, checkpoint)
    copy_into(state.quantities, checkpoint.quantities)
    call(state.drive.follow, state)
    for i in selected_rows(state):
        copy_body(state, checkpoint, i)
    state.fresh = False
