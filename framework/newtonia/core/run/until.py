"""`world.run(until=...)`: finding the instant at which a condition turns true, however briefly."""

import inspect
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError, WrongArguments
from newtonia.core.numerics.switches.looking import Look, look_at
from newtonia.core.numerics.switches.search import has_only_rounded, sift
from newtonia.core.run.events import Impact
from newtonia.core.run.stepper import Stepper
from newtonia.core.run.trial_step import TrialStep

# Each test at an impact replays the step, so a busy step is tested at only some of its impacts.
MOST_PINPOINTED_IMPACTS = 3
MOST_TESTED_IMPACTS = 8

# A look inside a step moves every body. Each step pays for moving so many, and so many looks can be
# saved up. So a crowd in which something is always about to switch is looked at less finely.
BODIES_PER_STEP = 1024
SAVED_LOOKS = 512

# Looks are no further apart than so many of the integrator's inner steps, which is under a radian.
INNER_STEPS_PER_LOOK = 4
TURNING = {"Orientation", "angle", "degrees", "matrix", "quaternion"}


def needs_arguments(function: Any) -> bool:
    try:
        inspect.signature(function).bind()
    except TypeError:
        return True
    except ValueError:  # a built-in that does not say
        pass
    return False


def require_condition(until: Any) -> None:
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


def truth_of(answer: Any) -> bool:
    if type(answer) is not bool and (answer is None or np.size(answer) != 1):
        raise SceneError(f"`until` must give one True or False, not {answer!r}.")
    return bool(answer)


def is_flicker(before: Look, after: Look) -> bool:
    """The answer has changed by rounding alone, as it may for a body that starts right on a
    line."""
    return before.result != after.result and has_only_rounded(before, after)


class UntilSearch:
    """Takes each step on trial, and looks into it wherever the condition could have turned."""

    def __init__(self, stepper: Stepper, until: Any) -> None:
        require_condition(until)
        self.stepper = stepper
        self.until = until
        self.trial = TrialStep(stepper)
        self.found = False
        self.savings: float = SAVED_LOOKS

    def holds(self) -> bool:
        return truth_of(self.until())

    def look(self, h: float) -> Look:
        """At the world as it stands, which is this far into the step."""
        found = look_at(h, self.until)
        return Look(h, truth_of(found.result), found.margins, found.can_switch, found.names)

    def look_inside(self, h: float) -> Look:
        self.savings -= 1
        self.trial.glance_at(h)
        return self.look(h)

    def steps_towards(self, end: float) -> Iterator[None]:
        """Step until `found`, or until `end`."""
        return self.await_event(end) if isinstance(self.until, type) else self.await_truth(end)

    def await_event(self, end: float) -> Iterator[None]:
        stepper = self.stepper
        trial = self.trial
        listener = (self.until, lambda _: setattr(self, "found", True))
        stepper.events.handlers.insert(0, listener)  # before any can destroy what the event names
        try:
            while not self.found and not stepper.has_reached(end):
                trial.take(end)
                if self.until is Impact and trial.impact_count():
                    trial.replay(trial.bracket(trial.impact_count, 0.0, trial.length)[1])
                stepper.finish_step(trial.shown)
                yield
        finally:
            stepper.events.handlers.remove(listener)

    def await_truth(self, end: float) -> Iterator[None]:
        stepper = self.stepper
        earlier = None
        latest = self.look(0.0)
        try:
            while not self.found and not stepper.has_reached(end):
                self.trial.take(end)
                earlier, latest = self.examine(earlier, latest)
                stepper.may_stop = bool if latest.result else self.holds
                stepper.finish_step(self.trial.shown)
                if not self.found and self.trial.may_have_been_edited():
                    held = latest.result
                    latest = self.look(0.0)
                    self.found = latest.result and not held
                yield
        finally:
            stepper.may_stop = bool

    def examine(self, earlier: Look | None, latest: Look) -> tuple[Look | None, Look]:
        """Leave the world where the step is to end. Gives the last two looks, as seen from
        there."""
        trial = self.trial
        at_end = self.look(trial.length)
        finest = self.finest(at_end)
        for h in [*self.instants(at_end, finest), trial.length]:
            last = at_end if h == trial.length else self.look_inside(h)
            for look in sift(self.look_inside, latest, last, earlier, finest, trial.length):
                if look is not at_end and is_flicker(latest, look):
                    continue
                if look.result and not latest.result:
                    trial.replay(trial.bracket(self.holds, latest.time, look.time)[1])
                    self.found = True
                    return latest, look
                earlier = latest
                latest = look
        trial.replay(trial.length)
        assert earlier is not None
        return Look(earlier.time - trial.length, *earlier[1:]), Look(0.0, *latest[1:])

    def finest(self, look: Look) -> float:
        """How close together the looks of this step may be."""
        state = self.trial.state
        income = max(1.0, BODIES_PER_STEP / max(1, len(state.ids) - len(state.still)))
        self.savings = min(self.savings + income, SAVED_LOOKS)
        can_afford = self.savings > 0 and look.margins is not None
        return state.glance if can_afford else max(state.glance, state.dt / income)

    def instants(self, look: Look, finest: float) -> list[float]:
        """Those that the motion asks for, whatever the margins say. Call it at the step's end."""
        state = self.trial.state
        length = self.trial.length
        apart = 0.0 if look.margins is None else INNER_STEPS_PER_LOOK * state.finest_stride
        if not TURNING.isdisjoint(look.names):
            spin = float(np.abs(state.angular_velocity).max(initial=0.0))
            apart = min(apart, 1 / spin if spin else math.inf)
        count = math.ceil(length / max(apart, finest))
        even = [length * k / count for k in range(1, count)]
        return sorted({*even, *self.impact_instants()}) if self.trial.impact_count() else even

    def impact_instants(self) -> list[float]:
        trial = self.trial
        count = trial.impact_count()
        if count <= MOST_PINPOINTED_IMPACTS:
            tests: list[Callable[[], bool]] = [
                lambda k=k: trial.impact_count() > k  # type: ignore[misc]
                for k in range(count)
            ]
            instants = [h for test in tests for h in trial.bracket(test, 0.0, trial.length)]
        else:
            times = np.sort(trial.state.impacts[:count, 0]) - trial.start.time
            instants = times[:: -(-count // MOST_TESTED_IMPACTS)].tolist()
        return [h for h in instants if 0 < h < trial.length]
