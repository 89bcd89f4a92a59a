"""What solvers remember from step to step, and going back to an earlier moment with it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.plan.checkpoint import Checkpoint, remember, rewind
from newtonia.core.plan.plan import Plan

if TYPE_CHECKING:
    from newtonia.core.run.engine import Engine

History = dict[str, Any]


def read_history(plan: Plan, only_inherited: bool = False) -> History:
    history = {}
    for name, (record, field, inherit) in plan.kept.items():
        if inherit or not only_inherited:
            value = getattr(record, field)
            history[name] = value.copy() if isinstance(value, np.ndarray) else value
    return history


def write_history(plan: Plan, history: History, only_inherited: bool = False) -> None:
    for name, (record, field, inherit) in plan.kept.items():
        if name not in history or (only_inherited and not inherit):
            continue
        value, present = history[name], getattr(record, field)
        if np.ndim(value) != np.ndim(present):
            raise SceneError(f"The stored {name} does not fit this world.")
        if not isinstance(value, np.ndarray):
            setattr(record, field, value)
        elif value.shape == present.shape:
            present[...] = value
        else:
            setattr(record, field, value.copy())


class Moment:
    """Everything that a step without rules can change, so that it can be undone exactly."""

    def __init__(self, engine: "Engine") -> None:
        self.engine, self.plan = engine, engine.ready()
        self.motion = Checkpoint.sized_for(self.plan.state)
        self.retake()

    def retake(self) -> None:
        clock = self.engine.clock
        remember(self.motion, self.plan.state)
        self.time, self.epoch, self.steps = clock.time, clock.epoch, clock.steps
        self.history = read_history(self.plan)
        self.random = self.engine.world.rng.bit_generator.state

    def restore(self) -> None:
        rewind(self.motion, self.plan.state)
        write_history(self.plan, self.history)
        self.plan.state.wants_python = False
        self.engine.clock.epoch, self.engine.clock.steps = self.epoch, self.steps
        self.engine.world.rng.bit_generator.state = self.random
