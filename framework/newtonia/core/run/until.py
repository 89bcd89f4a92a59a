"""`world.run(until=...)`: finding by bisection the instant at which a condition turns true."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError, WrongArguments
from newtonia.core.run.events import Impact
from newtonia.core.run.save_point import SavePoint
from newtonia.core.run.stepper import Stepper

HALVINGS = 60  # enough to exhaust a float64
# Each test at an impact replays the step, so a busy step is tested at only some of its impacts.
MOST_PINPOINTED_IMPACTS = 3
MOST_TESTED_IMPACTS = 8


def needs_arguments(function: Any) -> bool:
    try:
        inspect.signature(function).bind()
    except TypeError:
        return True
    except ValueError:  # a built-in that does not say
        pass
    return False


class UntilSearch:
    """Takes each step on trial, and bisects it if the condition has turned true within it."""

    def __init__(self, stepper: Stepper, until: Any) -> None:
        if not callable(until):
            raise SceneError(
                f"`until` takes a function, not the value {until!r}. "
                "Write `until=lambda: ...`, so that it can be tested again and again."
            )
        if not isinstance(until, type) and needs_arguments(until):
            raise WrongArguments(
                "`until` is called with no arguments. Write `until=lambda: ...`, and use the world "
                "and its bodies by their names."
            )
        self.stepper, self.engine, self.until = stepper, stepper.engine, until
        self.found = False
        self.start: SavePoint | None = None
        self.step = 0.0  # the length of the step in hand
        self.end: float | None = None  # the exact time at which it ends, if it is a partial one
        self.shown = 0.0  # how far into it the world now stands

    def holds(self) -> bool:
        answer = self.until()
        if answer is None or np.size(answer) != 1:
            raise SceneError(f"`until` must give one True or False, not {answer!r}.")
        return bool(answer)

    def steps_towards(self, end: float) -> Iterator[None]:
        """Step until `found`, or until `end`."""
        stepper, handlers = self.stepper, self.stepper.events.handlers
        for_event = isinstance(self.until, type)
        listener = (self.until, lambda _: setattr(self, "found", True))
        if for_event:
            handlers.append(listener)
        try:
            held = not for_event and self.holds()
            while not self.found and not stepper.has_reached(end):
                self.take_trial_step(end)
                if self.until is Impact and self.impact_count():
                    self.replay(self.bracket(self.impact_count, 0.0, self.step)[1])
                elif not for_event:
                    held = self.examine(held)
                stepper.may_stop = bool if for_event or held else self.holds
                stepper.finish_step(self.shown)
                if not for_event and not self.found and self.rules_may_have_acted():
                    held, before = self.holds(), held
                    self.found = held and not before
                yield
        finally:
            stepper.may_stop = bool
            if for_event:
                handlers.remove(listener)

    def rules_may_have_acted(self) -> bool:
        assert self.start is not None
        replanned = self.engine.status.stale or self.engine.plan is not self.start.plan
        return bool(self.stepper.rules.any() or self.stepper.events.handlers or replanned)

    def take_trial_step(self, end: float) -> None:
        plan = self.stepper.begin()
        plan.state.reports_impacts = True
        if self.start is None or self.start.plan is not plan:
            self.start = SavePoint(self.engine)
        else:
            self.start.retake()
        whole = self.stepper.whole_steps_before(end) >= 1
        self.step, self.end = (plan.state.dt, None) if whole else (end - self.engine.time, end)
        self.move(self.step)
        for is_due in plan.interruptions:
            if is_due():
                self.replay(instant := self.bracket(is_due, 0.0, self.step)[1])
                self.step, self.end = instant, self.engine.time

    def move(self, h: float) -> None:
        if h < self.step:
            self.engine.move(part=h)
        else:
            self.engine.move(part=None if self.end is None else h, end=self.end)
        self.shown = h

    def replay(self, h: float) -> None:
        """Show the world a time h into this step."""
        assert self.start is not None
        if h != self.shown:
            self.start.restore()
            self.move(h)

    def impact_count(self) -> int:
        assert self.start is not None
        return self.start.plan.state.impact_count

    def bracket(self, test: Callable[[], object], low: float, high: float) -> tuple[float, float]:
        """Close in on the instant at which a test that fails at `low` and holds at `high` turns."""
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            if not low < middle < high:
                break
            self.replay(middle)
            low, high = (low, middle) if test() else (middle, high)
        return low, high

    def impact_instants(self) -> list[float]:
        assert self.start is not None
        count = self.impact_count()
        if count <= MOST_PINPOINTED_IMPACTS:
            tests = [lambda k=k: self.impact_count() > k for k in range(count)]
            instants = [h for test in tests for h in self.bracket(test, 0.0, self.step)]
        else:
            times = np.sort(self.start.plan.state.impacts[:count, 0]) - self.start.time
            instants = times[:: -(-count // MOST_TESTED_IMPACTS)].tolist()
        return sorted({h for h in instants if 0 < h < self.step})

    def examine(self, held: bool) -> bool:
        """Test at each impact and at the step's end. Leave the world where the step is to end."""
        last = 0.0
        for h in [*self.impact_instants(), self.step]:
            self.replay(h)
            held, before = self.holds(), held
            if held and not before:
                self.replay(self.bracket(self.holds, last, h)[1])
                self.found = True
                break
            last = h
        return held
