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
)
from newtonia.core.jit import Floats, Hook, Record, Table, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import copy_into, extent, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate, tick, time_ahead
from newtonia.systems.integrator.equations import pack, room_for_y, selected_length
from newtonia.systems.integrator.lookout import lookout_of
from newtonia.systems.integrator.sticking import LAYER

SINGULAR = (
    "Integrator cannot follow {a} any further: the force on it grows without bound, as when two "
    "points meet. Give the bodies a Radius and add Collision or Merge, or soften the force."
)
TOO_QUICK = (
    "Integrator needs too many inner steps to follow {a} through one step, since it vibrates or "
    "circles so quickly. Use a shorter dt; or for a very stiff spring, a Rod."
)
FLIPS = (
    "Integrator cannot follow {a} any further: the force on it jumps back and forth without end. "
    "Smooth the jump, as np.tanh(s / 0.001) does for np.sign(s). If it is random, draw any "
    "random numbers beforehand, or give the kicks in a rule."
)
# Strides that are this much shorter than a step, so many times running, have met a jump.
AT_A_JUMP = LAYER / 10
SIGNS_OF_STICKING = 48
# When they fail, a force has no bound if it has grown so much since the first so many of them.
UNBOUNDED_GROWTH = 1e4
EARLY_ATTEMPTS = 32
FASTEST_SHRINKING = 0.1


class Stride(Record):
    """The current one. A method and this file's loop share it."""

    h: float = 0.0  # zero if there is none
    start: float = 0.0  # its time
    runs_free: bool = False  # it need not end with the world's step
    longest: float = 0.0  # a longer one would pass over something unseen


class Strides(Record):
    # What a method supplies.
    stride: Stride
    begin: Hook  # go to the end of the current stride; or if there is none, start from the state
    attempt: Hook  # try the stride, and give its error as a multiple of that allowed
    read: Hook  # put the state at this share of the stride
    find_sticking: Hook = Record.blank()  # for a force that flips back and forth
    order: float
    safety: float
    fastest_growth: float

    # What the scene allows.
    remembers: bool = False  # a stride outlasts the call that took it
    may_run_ahead: bool = False
    least_reach: float = 0.0  # in steps: a shorter stride would not repay running ahead
    checksums: Hook = Record.blank()
    calls_python: bool = False

    base: float = 0.0  # the time of the last step that needed a new stride
    ahead: float = 0.0  # how far beyond that the stride reaches
    left: Floats = Record.blank()  # y as this method left it
    left_forces: Table = Record.blank()  # its accelerations and then its torques
    left_checksum: float = 0.0
    left_at: float = 0.0
    known_until: float = 0.0  # of the functions of time that it has followed
    edits: int = 0
    now: Floats = Record.blank()


def may_run_ahead(plan: Plan) -> bool:
    """Whether the motion is one smooth equation, however long a stride is."""
    return not plan.has_events and (not plan.constraints or bool(plan.remove_drift))


def build_strides(plan: Plan, strides: Strides, name: str, dense: bool) -> Hook:
    """`dense` says that the method can be read inside a stride."""
    strides.may_run_ahead = dense and may_run_ahead(plan)
    strides.checksums = plan.shared(lookout_of).checksums
    if strides.remembers:
        size = room_for_y(plan.state)
        strides.left, strides.now = np.zeros((2, size))
        if strides.may_run_ahead and any(force.push.calls_python for force in plan.forces):
            strides.calls_python = True
        if strides.calls_python or plan.constraints:
            strides.least_reach = 2.0
            strides.left_forces = np.zeros((2, plan.state.position.size))
        plan.keep(name, strides, "base", "ahead", "left", "left_forces", "left_at", "edits")
        plan.keep(name, strides, "left_checksum", "known_until")
        plan.keep(f"{name}.stride", strides.stride, "h", "start", "runs_free")
    return plan.bind(advance, strides)


@kernel
def advance(strides: Strides, state: State, duration: float) -> float:
    """Gives the time that the current stride still covers."""
    if duration == 0.0:
        return 0.0
    stride = strides.stride
    start = state.time
    end = time_ahead(state, duration)
    is_resumed = strides.remembers and is_as_left(strides, state)
    if not is_resumed:
        stride.h = strides.ahead = 0.0
    left = (end - strides.base) - strides.ahead if strides.ahead > 0.0 else duration
    if strides.ahead > 0.0 and duration < state.dt:  # so short a time can be lost in rounding `end`
        left = duration - (strides.ahead - (start - strides.base))
        strides.base = end
        strides.ahead = -left
    if left > 0.0:
        # After an edit comes a short stride, since a rule may be about to make another.
        left = cover(strides, state, start + (duration - left), left, is_resumed)
        strides.base = end
        strides.ahead = -left
    call(strides.read, state, 1.0 + left / stride.h)
    state.time = start
    tick(state, duration)
    if strides.remembers:
        note_as_left(strides, state)
    return -left


@kernel
def note_as_left(strides: Strides, state: State) -> None:
    pack(state, strides.left)
    strides.left_at = state.time
    strides.edits = state.edits
    strides.known_until = state.drive.known_until
    if strides.calls_python and strides.ahead > 0.0:
        accelerate(state)
        copy_into(strides.left_forces[0], state.acceleration)
        copy_into(strides.left_forces[1], state.torque)
        strides.left_checksum = call(strides.checksums, state)


@kernel
def is_as_left(strides: Strides, state: State) -> bool:
    """An edit, an impact or a rewind ends a stride. So does a change in a variable of Python's."""
    if strides.stride.h == 0.0 or state.time != strides.left_at or state.edits != strides.edits:
        return False
    if strides.known_until != state.drive.known_until:
        return False
    pack(state, strides.now)
    if not are_equal(strides.now[: selected_length(state)], strides.left):
        return False
    if strides.calls_python and strides.ahead > 0.0:
        accelerate(state)
        forces = strides.left_forces[0]
        torques = strides.left_forces[1]
        if not (are_equal(state.acceleration, forces) and are_equal(state.torque, torques)):
            return False
        return call(strides.checksums, state) == strides.left_checksum
    return True


@kernel(inline=True)
def are_equal(a: Floats, b: Floats) -> bool:
    equal = True
    first = a.flat
    second = b.flat
    for i in range(a.size):
        equal &= first[i] == second[i]
    return equal


@kernel
def cover(strides: Strides, state: State, start: float, span: float, is_resumed: bool) -> float:
    """Take strides to the end of the span. Gives what is left of it, which is zero or less."""
    stride = strides.stride
    done = reach = early_load = 0.0
    failed_trials = rejections = tiny_strides = attempt = 0
    is_new = True
    while attempt < MOST_INNER_STEPS and failed_trials <= MOST_FAILED_TRIALS:
        attempt += 1
        left = span - done
        if is_new:
            stride.start = start + done
            stride.longest = math.inf
            call(strides.begin, state)
            reach = free_reach(strides, state) if strides.may_run_ahead and is_resumed else 0.0
        if tiny_strides == SIGNS_OF_STICKING:
            call(strides.find_sticking, state)
            tiny_strides = 0
        wanted = state.inner_step or state.dt
        allowed = min(wanted, stride.longest)
        stride.runs_free = reach > 0.0
        stride.h = min(allowed, reach) if stride.runs_free else cut_to_fit(allowed, left)
        state.is_ahead = stride.h > left
        error = call(strides.attempt, state)
        state.is_ahead = False
        is_new = error <= 1.0 and stride.h <= stride.longest
        if stride.h <= stride.longest:
            choose_next(strides, state, wanted, error)
        if is_new:
            state.finest_stride = min(state.finest_stride, wanted)
            if stride.h >= left:
                state.failed_force = -1  # not sooner: strides may be creeping up to where it fails
                return left - stride.h
            done += stride.h
        if is_new and attempt <= EARLY_ATTEMPTS:
            early_load = max(early_load, load_on_culprit(state))
        rejections += not is_new
        tiny_strides = tiny_strides + 1 if stride.h < AT_A_JUMP * state.dt else 0
        failed_trials += error == math.inf or stride.h < SHORTEST_USEFUL_STEP * span
        if attempt > 8:
            check_interrupt()
    if not load_on_culprit(state) <= UNBOUNDED_GROWTH * early_load and early_load > 0.0:
        raise Fault(SINGULAR)
    if 4 * rejections > attempt:
        raise Fault(FLIPS)
    raise Fault(TOO_QUICK)


@kernel(inline=True)
def load_on_culprit(state: State) -> float:
    return extent(row(state.acceleration, state.culprit))


@kernel(inline=True)
def cut_to_fit(wanted: float, left: float) -> float:
    return left if wanted >= left else min(wanted, left / 2)


@kernel
def free_reach(strides: Strides, state: State) -> float:
    """How long the next stride may be, or zero if it must end with the world's step."""
    reach = min(state.inner_step, FURTHEST_AHEAD * state.dt)
    reach = min(reach, state.drive.known_until - strides.stride.start)
    return reach if reach > strides.least_reach * state.dt else 0.0


@kernel(inline=True)
def choose_next(strides: Strides, state: State, wanted: float, error: float) -> None:
    h = strides.stride.h
    factor = strides.safety * max(error, 1e-300) ** (-1.0 / strides.order)
    factor = min(strides.fastest_growth, max(FASTEST_SHRINKING, factor))
    # A stride that was cut short says nothing against the longer one.
    state.inner_step = max(h * factor, wanted) if h < wanted and factor > 1.0 else h * factor
