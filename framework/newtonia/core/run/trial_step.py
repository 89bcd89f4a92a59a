"""A step that is taken on trial, so that it can be shown at any time within it, or cut short."""

import math
from collections.abc import Callable

from newtonia.core.plan.state import State
from newtonia.core.run.save_point import SavePoint
from newtonia.core.run.stepper import Stepper

HALVINGS = 60  # enough to exhaust a float64


class TrialStep:
    start: SavePoint
    state: State

    def __init__(self, stepper: Stepper) -> None:
        self.stepper = stepper
        self.engine = stepper.engine
        self.length = 0.0
        self.end: float | None = None  # the exact time at which it ends, if it is a partial one
        self.shown = 0.0  # how far into it the world now stands
        self.is_exact = True  # it got there in one move

    def take(self, end: float) -> None:
        """The next step towards this time. It ends early if a link breaks."""
        plan = self.stepper.begin()
        if hasattr(self, "start") and self.start.plan is plan:
            self.start.retake()
        else:
            self.start = SavePoint(self.engine)
        self.state = plan.state
        self.state.reports_impacts = True
        self.state.finest_stride = math.inf
        is_whole = self.stepper.whole_steps_before(end) >= 1
        self.length = plan.state.dt if is_whole else end - self.engine.time
        self.end = None if is_whole else end
        self.move(self.length)
        for is_due in plan.interruptions:
            if is_due():
                instant = self.bracket(is_due, 0.0, self.length)[1]
                self.replay(instant)
                self.length = instant
                self.end = self.engine.time

    def move(self, h: float) -> None:
        if h < self.length:
            self.engine.move(part=h)
        else:
            self.engine.move(part=None if self.end is None else h, end=self.end)
        self.shown = h
        self.is_exact = True

    def replay(self, h: float) -> None:
        """Show the world exactly as a step that ended after the time h would leave it."""
        if h != self.shown or not self.is_exact:
            self.start.restore()
            self.move(h)

    def glance_at(self, h: float) -> None:
        """The same but for rounding, which is quicker when going forward."""
        if h <= self.shown or h - self.shown < 1e-6 * self.length:
            self.replay(h)
            return
        self.engine.move(part=h - self.shown)
        self.shown = h
        self.is_exact = False

    def bracket(self, test: Callable[[], object], low: float, high: float) -> tuple[float, float]:
        """Close in on the instant at which a test that fails at `low` and holds at `high` turns."""
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            if not low < middle < high:
                break
            self.replay(middle)
            low, high = (low, middle) if test() else (middle, high)
        return low, high

    def impact_count(self) -> int:
        return self.state.impact_count

    def may_have_been_edited(self) -> bool:
        """By rules, handlers or a merge, once the step is finished."""
        replanned = self.engine.status.stale or self.engine.plan is not self.start.plan
        return bool(self.stepper.rules.any() or self.stepper.events.handlers or replanned)
