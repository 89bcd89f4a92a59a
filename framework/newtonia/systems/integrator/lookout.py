"""Looking along a stride for what its stages may have stepped over: a brief pulse, a narrow region.

The bodies are put on the cubic through the stride's two ends. Each force that can switch then says
how much of that way is clear.
"""

import math
from collections.abc import Callable

from newtonia.core.jit import Hook, Record, call, kernel
from newtonia.core.numerics.quaternions import COLUMNS, turn
from newtonia.core.numerics.switches.looking import Look, checksum_of_margins
from newtonia.core.numerics.switches.search import time_before_switch
from newtonia.core.numerics.vectors import put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember_selected, rewind_selected
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, selected_rows, set_time, turning_rows

MOST_LOOKS = 256  # along one stride, which then ends there


class Lookout(Record):
    start: Checkpoint = Record.blank()
    end: Checkpoint = Record.blank()
    span: float = 0.0
    clear: float = 0.0  # how much of that is, so far as the watchers have found
    finds_instants: bool = False  # some watcher sets `switch`
    switch: float = 0.0  # where the stride must end, however short that makes it
    watchers: Hook = Record.blank()  # each may lower `clear`
    checksums: Hook = Record.blank()  # of their margins as the bodies stand


def lookout_of(plan: Plan) -> Lookout:
    """For `plan.shared`."""
    return Lookout()


def finished_lookout(plan: Plan) -> Lookout:
    """For `plan.shared`, once all forces have been added."""
    lookout = plan.shared(lookout_of)
    if lookout.watchers:
        lookout.start = Checkpoint.sized_for(plan.state)
        lookout.end = Checkpoint.sized_for(plan.state)
    return lookout


def add_watcher(plan: Plan, watcher: Hook, checksum: Hook) -> None:
    lookout = plan.shared(lookout_of)
    lookout.watchers = Hook.chain([lookout.watchers, watcher])
    lookout.checksums = Hook.chain([lookout.checksums, checksum])


def watch_margins(plan: Plan, look: Callable[[float], Look], if_opaque: Hook) -> None:
    """`look` calls a user's function as the bodies stand, and is told the time along the way."""
    lookout = plan.shared(lookout_of)
    state = plan.state

    def look_on_way(elapsed: float) -> Look:
        place_on_way(lookout, state, elapsed)
        return look(elapsed)

    def watch() -> None:
        first = look_on_way(0.0)
        if first.margins is None:
            call(if_opaque, state)
            return
        last = look_on_way(lookout.clear)
        lookout.clear = time_before_switch(
            look_on_way, first, last, state.glance, state.dt, MOST_LOOKS
        )

    checksum = Hook.python(lambda: checksum_of_margins(look(0.0)), state)
    add_watcher(plan, Hook.python(watch, state), checksum)


@kernel
def keep_to_steps(lookout: Lookout, state: State) -> None:
    """A watcher for what cannot be watched. It is then met by the stages of each step alone."""
    lookout.clear = min(lookout.clear, state.dt)


@kernel(inline=True)
def is_watching(lookout: Lookout) -> bool:
    return len(lookout.watchers.addresses) > 0


@kernel
def clear_time(lookout: Lookout, state: State, span: float) -> float:
    """For the way from `start` to where the bodies stand. It leaves them there."""
    remember_selected(lookout.end, state)
    lookout.span = span
    lookout.clear = span
    lookout.switch = math.inf
    failed_force = state.failed_force
    call(lookout.watchers, state)
    state.failed_force = failed_force
    rewind_selected(lookout.end, state)
    return lookout.clear


@kernel
def place_on_way(lookout: Lookout, state: State, elapsed: float) -> None:
    start = lookout.start
    end = lookout.end
    h = lookout.span
    s = elapsed / h
    for i in selected_rows(state):
        v = row(start.velocity, i)
        mean = (row(end.position, i) - row(start.position, i)) / h
        square = 3.0 * mean - 2.0 * v - row(end.velocity, i)
        cube = v + row(end.velocity, i) - 2.0 * mean
        put(state.position, i, row(start.position, i) + elapsed * (v + s * (square + s * cube)))
        put(state.velocity, i, v + s * (2.0 * square + 3.0 * s * cube))
    for i in turning_rows(state):
        spin = row(start.angular_velocity, i)
        gain = s * (row(end.angular_velocity, i) - spin)
        for part in range(COLUMNS):
            state.orientation[i, part] = start.orientation[i, part]
        turn(state.orientation, i, elapsed * (spin + gain / 2))
        put(state.angular_velocity, i, spin + gain)
    for k in range(len(state.quantities)):
        state.quantities[k] = start.quantities[k] + s * (end.quantities[k] - start.quantities[k])
    call(state.publish, state)
    set_time(state, start.time + elapsed)
    state.fresh = False
