"""Saving and restoring the bodies' motion in a kernel, to retry a step or undo a failed one."""

import numpy as np

from newtonia.core.jit import Quaternions, Record, Vectors, kernel
from newtonia.core.numerics.vectors import copy_into
from newtonia.core.plan.state import State


class Checkpoint(Record):
    time: float = 0.0
    dissipated: float = 0.0
    supplied: float = 0.0
    inner_step: float = 0.0
    impact_count: int = 0
    position: Vectors = Record.blank()
    velocity: Vectors = Record.blank()
    orientation: Quaternions = Record.blank()
    angular_velocity: Vectors = Record.blank()
    angular_momentum: Vectors = Record.blank()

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
def copy_motion(target: State | Checkpoint, source: State | Checkpoint) -> None:
    target.time = source.time
    target.dissipated = source.dissipated
    target.supplied = source.supplied
    target.inner_step = source.inner_step
    target.impact_count = source.impact_count
    copy_into(target.position, source.position)
    copy_into(target.velocity, source.velocity)
    if len(source.orientation):
        copy_into(target.orientation, source.orientation)
        copy_into(target.angular_velocity, source.angular_velocity)
        copy_into(target.angular_momentum, source.angular_momentum)


@kernel(inline=True)
def remember(checkpoint: Checkpoint, state: State) -> None:
    copy_motion(checkpoint, state)


@kernel
def rewind(checkpoint: Checkpoint, state: State) -> None:
    copy_motion(state, checkpoint)
    state.fresh = False
