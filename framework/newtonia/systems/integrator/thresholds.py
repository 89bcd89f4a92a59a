"""Watching a built-in force that switches where a distance passes a threshold.

By conservative advancement: no distance can close its gap sooner than the gap over its top speed.
The stride then ends at the very instant, which is found by bisection.
"""

from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.integrator.lookout import (
    MOST_LOOKS,
    Lookout,
    add_watcher,
    lookout_of,
    place_on_way,
)

SPEED_MARGIN = 2.0  # a parabola peaks at no more than 1.25 times the largest of three even samples
AT_AN_END = 1e-6  # of a stride: a kink so near its end costs no digit
HALVINGS = 32


class Thresholds(Record):
    lookout: Lookout = Record.blank()
    survey: Hook = Record.blank()  # sets these two, and gives a checksum of the sides taken
    gap: float = 0.0  # the least
    speed: float = 0.0  # the greatest at which any could be closing


def watch_thresholds(plan: Plan, thresholds: Thresholds, survey: Hook) -> None:
    thresholds.lookout = plan.shared(lookout_of)
    thresholds.lookout.finds_instants = True
    thresholds.survey = survey
    add_watcher(plan, plan.bind(stop_before_switch, thresholds), Hook())


@kernel
def stop_before_switch(thresholds: Thresholds, state: State) -> None:
    lookout = thresholds.lookout
    top_speed = 1e-300
    sides = 0.0
    for share in (1.0, 0.5, 0.0):
        place_on_way(lookout, state, share * lookout.clear)
        sides = call(thresholds.survey, state)
        top_speed = max(top_speed, SPEED_MARGIN * thresholds.speed)
    clear = 0.0
    for _ in range(MOST_LOOKS):
        ahead = min(lookout.clear, clear + max(thresholds.gap / top_speed, state.glance))
        place_on_way(lookout, state, ahead)
        if call(thresholds.survey, state) != sides:
            ahead = instant_of_switch(thresholds, state, sides, clear, ahead)
            if AT_AN_END * max(lookout.span, state.glance) < min(ahead, lookout.span - ahead):
                lookout.clear = lookout.switch = ahead
                return
            place_on_way(lookout, state, ahead)
            sides = call(thresholds.survey, state)
        clear = ahead
        if clear == lookout.clear:
            return
    lookout.clear = clear


@kernel
def instant_of_switch(
    thresholds: Thresholds, state: State, sides: float, before: float, after: float
) -> float:
    for _ in range(HALVINGS):
        middle = 0.5 * (before + after)
        place_on_way(thresholds.lookout, state, middle)
        if call(thresholds.survey, state) == sides:
            before = middle
        else:
            after = middle
    return after
