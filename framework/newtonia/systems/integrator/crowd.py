"""Velocity Verlet for a large crowd, with as many inner steps as its error asks.

A step's error in velocity is about Δa h, from the change in acceleration across it. The steps
change by factors of two and seldom, so the energy hardly drifts.

A force may take its close encounters out of the kicks, and follow them itself during the drift.
"""

import math

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import MOST_INNER_STEPS
from newtonia.core.jit import Hook, Record, Vec, Vectors, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import add_scaled, dot, put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember_selected, rewind_selected
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate, find_forces, set_time, time_ahead
from newtonia.systems.integrator.kick_drift import Moves, build_moves, drift, kick
from newtonia.systems.integrator.lookout import Lookout, clear_time, is_watching, lookout_of
from newtonia.systems.integrator.strides import SINGULAR
from newtonia.systems.integrator.verlet import closing_kick

# The squared errors, summed, may be this share of the squared speeds. For a vibration that is
# (ω h)⁴, so it gets 35 steps.
TOLERANCE = 1e-3
# No speeds count as less than this share of the scene in a step.
AT_REST = 1e-6
# One body's may be so many times its own share of that.
ONE_BODY = 256.0
# Halving a step divides its error by 16. So it is taken again above the first multiple of what is
# allowed, and the next is doubled below the second.
REJECTED, ROOMY = 8.0, 1 / 64


class Encounters(Record):
    """What a force that follows close encounters offers. All may be empty."""

    is_wanted: bool = False  # it asks for this method, though the crowd is not so large
    tolerance: float = 0.0  # if it asks for less than the usual
    are_followed: bool = False  # if not yet, they will be before any step is halved
    begin: Hook = Record.blank()  # given the step, finds who may meet within it
    find_pulls: Hook = Record.blank()
    pulls: Vectors = Record.blank()  # the part of each acceleration that the kicks leave out
    follow: Hook = Record.blank()  # moves them so that a plain drift then ends where they should


def encounters_of(plan: Plan) -> Encounters:
    """For `plan.shared`."""
    return Encounters()


class Crowd(Record):
    moves: Moves
    encounters: Encounters
    lookout: Lookout
    tolerance: float
    start: Checkpoint
    first_acceleration: Vectors


def build(plan: Plan) -> Hook:
    encounters = plan.shared(encounters_of)
    lookout = plan.shared(lookout_of)
    crowd = Crowd(
        moves=build_moves(plan, implicit=True),
        encounters=encounters,
        lookout=lookout,
        tolerance=encounters.tolerance or TOLERANCE,
        start=lookout.start if lookout.watchers else Checkpoint.sized_for(plan.state),
        first_acceleration=np.zeros_like(plan.state.position),
    )
    return plan.bind(advance, crowd)


@kernel
def advance(crowd: Crowd, state: State, span: float) -> None:
    end = time_ahead(state, span)
    left = span
    longest = math.inf  # before a user's force switches
    for _ in range(MOST_INNER_STEPS):
        if left == 0.0:
            set_time(state, end)
            return
        state.inner_step = min(state.inner_step or state.dt, state.dt)
        h = left / max(1, math.ceil(left / min(state.inner_step, longest) - 1e-6))
        remember_selected(crowd.start, state)
        error = take_step(crowd, state, h)
        longest = time_to_switch(crowd, state, h)
        if error <= REJECTED and longest >= h:
            left = 0.0 if h == left else left - h
        else:
            rewind_selected(crowd.start, state)
        adapt(crowd, state, h, error)
        check_interrupt()
    raise Fault(SINGULAR)


@kernel(inline=True)
def time_to_switch(crowd: Crowd, state: State, h: float) -> float:
    if not is_watching(crowd.lookout) or h <= 1.001 * state.glance:
        return math.inf
    clear = clear_time(crowd.lookout, state, h)
    return max(clear, state.glance) if clear < h else math.inf


@kernel(inline=True)
def adapt(crowd: Crowd, state: State, h: float, error: float) -> None:
    encounters = crowd.encounters
    if not error <= 1.0 and len(encounters.pulls) and not encounters.are_followed:
        encounters.are_followed = True
    elif not error <= 1.0:
        state.inner_step /= 2.0
    elif error < ROOMY and 2.0 * h > state.inner_step:
        state.inner_step *= 2.0
    if state.time + state.inner_step == state.time:
        raise Fault(SINGULAR)


@kernel
def take_step(crowd: Crowd, state: State, h: float) -> float:
    """Gives its error, as a multiple of what is allowed."""
    encounters = crowd.encounters
    if not state.fresh:
        accelerate(state)
    if encounters.are_followed:
        call(encounters.begin, state, h)
    leave_out_encounters(encounters, state, h / 2)
    for i in range(len(state.acceleration)):
        put(crowd.first_acceleration, i, kicking_acceleration(encounters, state, i))
    kick(crowd.moves, state, h / 2)
    if encounters.are_followed:
        call(encounters.follow, state, h)
    drift(crowd.moves, state, h)
    find_forces(state)
    leave_out_encounters(encounters, state, h / 2)
    closing_kick(crowd.moves, state, h / 2)
    return error_of_step(crowd, state, h)


@kernel(inline=True)
def leave_out_encounters(encounters: Encounters, state: State, h: float) -> None:
    """Of the kick that follows."""
    if encounters.are_followed:
        call(encounters.find_pulls, state)
        add_scaled(state.velocity, -h, encounters.pulls)


@kernel(inline=True)
def kicking_acceleration(encounters: Encounters, state: State, i: int) -> Vec:
    whole = row(state.acceleration, i)
    return whole - row(encounters.pulls, i) if encounters.are_followed else whole


@kernel
def error_of_step(crowd: Crowd, state: State, h: float) -> float:
    """Speeds count from the crowd's own mean, and with what the step has added to them."""
    count = len(state.moves) - len(state.still)
    mean = Vec(0.0, 0.0, 0.0)
    errors = speeds = worst = 0.0
    for i in range(len(state.moves)):
        if state.moves[i]:
            first = h * row(crowd.first_acceleration, i)
            error = h * kicking_acceleration(crowd.encounters, state, i) - first
            velocity = row(crowd.start.velocity, i)
            mean += velocity / count
            errors += dot(error, error)
            speeds += dot(velocity, velocity) + dot(first, first)
            if dot(error, error) > worst:
                worst = dot(error, error)
                state.culprit = i
    speeds = max(
        speeds - count * dot(mean, mean), 1e-6 * speeds, (AT_REST * state.length / state.dt) ** 2
    )
    return max(errors, worst * count / ONE_BODY) / (crowd.tolerance * speeds) if errors else 0.0
