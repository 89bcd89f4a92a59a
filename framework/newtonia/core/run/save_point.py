"""Undoing a step exactly, so that `record`, `until` and the viewer can look inside it."""

from newtonia.core.plan.checkpoint import Checkpoint, remember, rewind
from newtonia.core.plan.history import read_history, write_history
from newtonia.core.run.engine import Engine


class SavePoint:
    """Everything that a step without rules can change, so that it can be undone exactly."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.plan = engine.ready()
        self.motion = Checkpoint.sized_for(self.plan.state)
        self.retake()

    def retake(self) -> None:
        clock = self.engine.clock
        remember(self.motion, self.plan.state)
        self.time = clock.time
        self.epoch = clock.epoch
        self.steps = clock.steps
        self.history = read_history(self.plan)
        self.random = self.engine.store.world.rng.bit_generator.state

    def restore(self) -> None:
        rewind(self.motion, self.plan.state)
        write_history(self.plan, self.history, is_exact=True)
        self.plan.state.wants_python = False
        self.engine.changes += 1
        self.engine.clock.epoch = self.epoch
        self.engine.clock.steps = self.steps
        self.engine.store.world.rng.bit_generator.state = self.random
