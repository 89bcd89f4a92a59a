"""Steps with their rules, and looks inside a step."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TYPE_CHECKING

from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import CLOCK_SLACK
from newtonia.core.plan.history import Moment
from newtonia.core.plan.plan import Plan
from newtonia.core.run.events import Impact

if TYPE_CHECKING:
    from newtonia.core.world.world import World

BURST_SECONDS = 0.01  # the compiled loop returns about this often, for Ctrl-C and progress


class Stepper:
    def __init__(self, world: "World") -> None:
        self.world = world
        self.burst = 1  # how many steps fit in a burst, as last measured
        self.measured: Plan | None = None
        self.in_rules = False
        self.may_stop: Callable[[], bool] = bool
        """The test of `until`, for `Plan.after_step` work that goes through the step again."""

    def begin(self) -> Plan:
        if self.in_rules:
            raise SceneError("A rule cannot run its own world. Run `world.copy()` instead.")
        plan = self.world._engine.begin_step()
        if plan is not self.measured:
            self.burst, self.measured = 1, plan
        plan.state.reports_impacts = self.world._events.wants(Impact)
        return plan

    def whole_steps_before(self, end: float) -> int:
        clock = self.world._engine.clock
        return math.floor((end * (1 + CLOCK_SLACK) - clock.time) / clock.dt)

    def has_reached(self, end: float) -> bool:
        return self.world.time >= end * (1 - CLOCK_SLACK)

    def take(self, most: int) -> int:
        """Take one burst of whole steps, `most` at most, and say how many. Call `begin` first."""
        world, engine = self.world, self.world._engine
        count = 1 if world._rules.any() or world._events.waiting else min(most, self.burst)
        before, started = engine.clock.steps, perf_counter()
        engine.move(count)
        taken, seconds = engine.clock.steps - before, perf_counter() - started
        if taken == self.burst or seconds > BURST_SECONDS:
            self.burst = max(1, int(taken * min(8.0, BURST_SECONDS / max(seconds, 1e-9))))
        self.finish_step(engine.clock.dt)
        return taken

    def take_part(self, end: float) -> None:
        """Take a step shorter than `dt`. Call `begin` first."""
        part = end - self.world.time
        self.world._engine.move(part=part, end=end)
        self.finish_step(part)

    def finish_step(self, dt: float) -> None:
        world, plan = self.world, self.world._engine.plan
        assert plan is not None
        self.in_rules = True
        try:
            if plan.state.impact_count:
                world._events.collect_impacts(plan)
            if plan.state.wants_python:
                plan.state.wants_python = False
                for work in plan.after_step:
                    work()
            if world._events.waiting:
                world._events.deliver(world.time)
            if world._rules.any():
                world._rules.run(dt)
            if world._events.waiting:
                world._events.deliver(world.time)
        finally:
            self.in_rules = False

    def bursts_towards(self, end: float) -> Iterator[None]:
        """Take every whole step that ends by `end`, pausing after each burst."""
        while not self.has_reached(end):
            self.begin()
            if (count := self.whole_steps_before(end)) < 1:
                return
            self.take(count)
            yield

    def finish_at(self, end: float) -> None:
        if not self.has_reached(end):
            self.begin()
            self.take_part(end)

    @contextmanager
    def peek(self, time: float) -> Iterator[None]:
        """Show the world as it will be at a time within the next step, then undo that exactly."""
        if self.has_reached(time):
            yield
            return
        self.begin()
        now = Moment(self.world._engine)
        try:
            self.world._engine.move(part=time - now.time, end=time)
            yield
        finally:
            now.restore()
