"""Error control: a method covers the time in strides of its own choosing.

    h' = safety × h × (allowed / estimated error) ^ (1 / order)

A stride whose error is too large is thrown away and tried again, shorter. Where the forces allow
it, a stride runs ahead of the world, whose steps then read its dense output: a short dt costs next
to nothing. Elsewhere the strides are cut to end with the world's step.
"""

import math

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import (
    FURTHEST_AHEAD,
    MOST_FAILED_TRIALS,
    MOST_INNER_STEPS,
    SHORTEST_USEFUL_STEP,
    SINGULAR_SHARE,
)
from newtonia.core.jit import Floats, Hook, Record, Table, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import copy_into
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate, tick, time_ahead
from newtonia.systems.integrator.equations import length_of_y, pack

SINGULAR = (
    "Integrator cannot follow {a} any further: the force on it grows without bound, as when two "
    "points meet. Give the bodies a Radius and add Collision or Merge, or soften the force."
)
TOO_MANY_STEPS = (
    "Integrator needs too many inner steps to follow {a} through one step. Use a shorter dt. "
    "If a force flips back and forth, as sign(v) does, smooth it or use a fixed-step method."
)
FASTEST_SHRINKING = 0.1


class Stride(Record):
    """The one in hand. A method and this file's loop share it."""

    h: float = 0.0  # zero if there is none
    start: float = 0.0  # its time
    runs_free: bool = False  # it need not end with the world's step


class Strides(Record):
    # What a method supplies.
    stride: Stride
    begin: Hook  # go to the end of the stride in hand; or if there is none, start from the state
    attempt: Hook  # try the stride, and give its error as a multiple of that allowed
    read: Hook  # put the state at this share of the stride
    order: float
    safety: float
    fastest_growth: float

    # What the scene allows.
    remembers: bool = False  # a stride outlasts the call that took it
    may_run_ahead: bool = False
    hazards: Hook = Record.blank()  # given a length, 1 / the longest stride that misses nothing
    calls_python: bool = False

    base: float = 0.0  # the time of the last step that needed a new stride
    ahead: float = 0.0  # how far beyond that the stride reaches
    left: Floats = Record.blank()  # y as this method left it
    left_forces: Table = Record.blank()  # its accelerations and then its torques
    left_at: float = 0.0
    edits: int = 0
    now: Floats = Record.blank()


def may_run_ahead(plan: Plan) -> bool:
    """Whether nothing could begin and end unseen within a long stride."""
    return not (plan.constraints or plan.restless) and all(force.smooth for force in plan.forces)


def build_strides(plan: Plan, strides: Strides, name: str, dense: bool) -> Hook:
    """`dense` says that the method can be read inside a stride."""
    strides.may_run_ahead = dense and may_run_ahead(plan)
    strides.hazards = Hook.chain(plan.hazards)
    if strides.remembers:
        size = length_of_y(plan.state)
        strides.left, strides.now = np.zeros((2, size))
        if strides.may_run_ahead and any(force.push.calls_python for force in plan.forces):
            strides.calls_python = True
            strides.left_forces = np.zeros((2, plan.state.position.size))
        plan.keep(name, strides, "base", "ahead", "left", "left_forces", "left_at", "edits")
        plan.keep(f"{name}.stride", strides.stride, "h", "start", "runs_free")
    return plan.bind(advance, strides)


@kernel
def advance(strides: Strides, state: State, duration: float) -> float:
    """Gives the time that the stride in hand still covers."""
    if duration == 0.0:
        return 0.0
    stride, start, end = strides.stride, state.time, time_ahead(state, duration)
    is_resumed = strides.remembers and is_as_left(strides, state)
    if not is_resumed:
        stride.h = strides.ahead = 0.0
    left = (end - strides.base) - strides.ahead if strides.ahead > 0.0 else duration
    if strides.ahead > 0.0 and duration < state.dt:  # so short a time can be lost in rounding `end`
        left = duration - (strides.ahead - (start - strides.base))
        strides.base, strides.ahead = end, -left
    if left > 0.0:
        # After an edit comes a short stride, since a rule may be about to make another.
        left = cover(strides, state, start + (duration - left), left, is_resumed)
        strides.base, strides.ahead = end, -left
    call(strides.read, state, 1.0 + left / stride.h)
    state.time = start
    tick(state, duration)
    if strides.remembers:
        note_as_left(strides, state)
    return -left


@kernel
def note_as_left(strides: Strides, state: State) -> None:
    pack(state, strides.left)
    strides.left_at, strides.edits = state.time, state.edits
    if strides.calls_python and strides.ahead > 0.0:
        accelerate(state)
        copy_into(strides.left_forces[0], state.acceleration)
        copy_into(strides.left_forces[1], state.torque)


@kernel
def is_as_left(strides: Strides, state: State) -> bool:
    """An edit, an impact or a rewind ends a stride. So does a change in a variable of Python's."""
    if strides.stride.h == 0.0 or state.time != strides.left_at or state.edits != strides.edits:
        return False
    pack(state, strides.now)
    if not are_equal(strides.now, strides.left):
        return False
    if strides.calls_python and strides.ahead > 0.0:
        accelerate(state)
        forces, torques = strides.left_forces[0], strides.left_forces[1]
        return are_equal(state.acceleration, forces) and are_equal(state.torque, torques)
    return True


@kernel(inline=True)
def are_equal(a: Floats, b: Floats) -> bool:
    equal, first, second = True, a.flat, b.flat
    for i in range(a.size):
        equal &= first[i] == second[i]
    return equal


@kernel
def cover(strides: Strides, state: State, start: float, span: float, is_resumed: bool) -> float:
    """Take strides to the end of the span. Gives what is left of it, which is zero or less."""
    stride, done, reach, failed_trials, is_new = strides.stride, 0.0, 0.0, 0, True
    for attempt in range(MOST_INNER_STEPS):
        left = span - done
        if is_new:
            stride.start = start + done
            call(strides.begin, state)
            reach = free_reach(strides, state) if strides.may_run_ahead and is_resumed else 0.0
        wanted, stride.runs_free = state.inner_step or state.dt, reach > 0.0
        stride.h = min(wanted, reach) if stride.runs_free else cut_to_fit(wanted, left)
        error = call(strides.attempt, state)
        choose_next(strides, state, wanted, error)
        is_new = error <= 1.0
        if is_new:
            if stride.h >= left:
                state.failed_force = -1  # not sooner: strides may be creeping up to where it fails
                return left - stride.h
            done += stride.h
        failed_trials += error == math.inf or stride.h < SHORTEST_USEFUL_STEP * span
        if failed_trials > MOST_FAILED_TRIALS or done + state.inner_step == done:
            raise Fault(SINGULAR)
        if attempt > 8:
            check_interrupt()
    if strides.may_run_ahead and stride.h < SINGULAR_SHARE * state.dt:
        raise Fault(SINGULAR)
    raise Fault(TOO_MANY_STEPS)


@kernel(inline=True)
def cut_to_fit(wanted: float, left: float) -> float:
    return left if wanted >= left else min(wanted, left / 2)


@kernel
def free_reach(strides: Strides, state: State) -> float:
    """How long the next stride may be, or zero if it must end with the world's step."""
    reach = min(state.inner_step, FURTHEST_AHEAD * state.dt)
    if not len(strides.hazards.addresses):
        return reach
    if reach > 2 * state.dt:  # a shorter one would not repay the asking
        reach /= max(1.0, reach * call(strides.hazards, state, reach))
    return reach if reach > 2 * state.dt else 0.0


@kernel(inline=True)
def choose_next(strides: Strides, state: State, wanted: float, error: float) -> None:
    h, factor = strides.stride.h, strides.safety * max(error, 1e-300) ** (-1.0 / strides.order)
    factor = min(strides.fastest_growth, max(FASTEST_SHRINKING, factor))
    # A stride that was cut short says nothing against the longer one.
    state.inner_step = max(h * factor, wanted) if h < wanted and factor > 1.0 else h * factor
