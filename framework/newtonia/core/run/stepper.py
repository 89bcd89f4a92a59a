"""`Stepper`: takes steps in batches, and runs the event handlers and rules after each."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from newtonia.core.base.errors import SceneError
from newtonia.core.base.tolerances import CLOCK_SLACK
from newtonia.core.plan.plan import Plan
from newtonia.core.run.engine import Engine
from newtonia.core.run.events import Events, Impact
from newtonia.core.run.rules import Rules
from newtonia.core.run.save_point import SavePoint

BATCH_SECONDS = 0.01  # the compiled loop returns about this often, for Ctrl-C and progress
MOST_STEPS = 2**53  # in one batch, so that their count fits a kernel's numbers


class Stepper:
    def __init__(self, engine: Engine, events: Events, rules: Rules) -> None:
        self.engine = engine
        self.events = events
        self.rules = rules
        self.batch = 1  # how many calls of the plan fit in a batch, as last measured
        self.measured: Plan | None = None
        self.in_rules = False
        self.may_stop: Callable[[], bool] = bool
        """The test of `until`, for `Plan.after_step` work that goes through the step again."""

    def begin(self) -> Plan:
        if self.in_rules:
            raise SceneError("A rule cannot run its own world. Run `world.copy()` instead.")
        plan = self.engine.begin_step()
        if plan is not self.measured:
            self.batch = 1
            self.measured = plan
        plan.state.reports_impacts = bool(self.events.handlers) and self.events.wants(Impact)
        return plan

    def whole_steps_before(self, end: float) -> int:
        clock = self.engine.clock
        return math.floor((end * (1 + CLOCK_SLACK) - clock.time) / clock.dt)

    def has_reached(self, end: float) -> bool:
        return self.engine.time >= end * (1 - CLOCK_SLACK)

    def step(self) -> None:
        self.begin()
        self.engine.move()
        self.finish_step(self.engine.status.dt)

    def take(self, most: int) -> int:
        """Take one batch of whole steps, `most` at most, and say how many. Call `begin` first."""
        engine = self.engine
        count = 1 if self.rules.any() or self.events.waiting else min(most, MOST_STEPS)
        before = engine.clock.steps
        started = perf_counter()
        calls = engine.move(count, most_calls=self.batch)
        taken = engine.clock.steps - before
        seconds = perf_counter() - started
        if calls == self.batch or seconds > BATCH_SECONDS:
            self.batch = max(1, int(calls * min(8.0, BATCH_SECONDS / max(seconds, 1e-9))))
        self.finish_step(engine.clock.dt)
        return taken

    def take_part(self, end: float) -> None:
        """Take a step shorter than `dt`. Call `begin` first."""
        part = end - self.engine.time
        self.engine.move(part=part, end=end)
        self.finish_step(part)

    def finish_step(self, dt: float) -> None:
        plan = self.engine.plan
        assert plan is not None
        self.in_rules = True
        try:
            if plan.state.impact_count:
                self.events.collect_impacts(plan)
            if plan.state.wants_python:
                plan.state.wants_python = False
                for work in plan.after_step:
                    work()
            if self.events.waiting:
                self.events.deliver(self.engine.time)
            if self.rules.due:
                self.rules.run(dt, self.engine.time)
                self.rules.edits.review(self.engine.status.warned)
            if self.events.waiting:
                self.events.deliver(self.engine.time)
        finally:
            self.in_rules = False

    def batches_towards(self, end: float) -> Iterator[None]:
        """Take every whole step that ends by `end`, pausing after each batch."""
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
        now = SavePoint(self.engine)
        try:
            self.engine.move(part=time - now.time, end=time)
            yield
        finally:
            now.restore()
