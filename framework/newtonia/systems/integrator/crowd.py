"""Velocity Verlet for a large crowd, with as many inner steps as its error asks.

A step's error in velocity is about Δa h, from the change in acceleration across it. The steps
change by factors of two. Each change costs Verlet its steady energy, so before the first, the
method itself changes. A force that can takes its close encounters out of the kicks, and follows
them during the drift. Otherwise Yoshida's method of the fourth order takes over.
"""

import math

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import MOST_INNER_STEPS
from newtonia.core.jit import Hook, Record, Vec, Vectors, call, check_interrupt, kernel, lazy_hook
from newtonia.core.numerics.vectors import add_scaled, norm, put, row
from newtonia.core.plan.checkpoint import Checkpoint, remember_selected, rewind_selected
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State, accelerate, find_forces, set_time, time_ahead
from newtonia.systems.integrator import verlet, yoshida
from newtonia.systems.integrator.kick_drift import Moves, build_moves, drift, kick
from newtonia.systems.integrator.lookout import Lookout, clear_time, finished_lookout, is_watching
from newtonia.systems.integrator.strides import SINGULAR

# The squared errors, summed, may be this share of the squared speeds. For a vibration that is
# (ω h)⁴, so it gets 35 steps.
TOLERANCE = 1e-3
# No speeds count as less than this share of the scene in a step.
AT_REST = 1e-6
# One body's may be so many times its own share of that.
ONE_BODY = 256.0
# Its error times its speed may be this share of the squared speeds. The energy's is a twelfth.
ENERGY_SHARE = 3e-3
# Halving a step divides its error by 16. So it is taken again above the first multiple of what is
# allowed, and the next is doubled below the second.
REJECTED = 8.0
ROOMY = 1 / 64


class Encounters(Record):
    """What a force that follows close encounters offers. All may be empty."""

    is_wanted: bool = False  # it asks for this method, though the crowd is not so large
    tolerance: float = 0.0  # if it asks for less than the usual
    are_certain: bool = False  # so they are followed from the start
    begin: Hook = Record.blank()  # given the step, finds who may meet within it
    find_pulls: Hook = Record.blank()
    pulls: Vectors = Record.blank()  # the part of each acceleration that the kicks leave out
    follow: Hook = Record.blank()  # moves them so that a plain drift then ends where they should


def encounters_of(plan: Plan) -> Encounters:
    """For `plan.shared`."""
    return Encounters()


class Crowd(Record):
    moves: Moves
    yoshida: Hook
    encounters: Encounters
    lookout: Lookout
    tolerance: float
    start: Checkpoint
    first_acceleration: Vectors
    has_encounters: bool  # some step has been too long


def build(plan: Plan) -> Hook:
    encounters = plan.shared(encounters_of)
    lookout = plan.shared(finished_lookout)
    crowd = Crowd(
        moves=build_moves(plan, implicit=True),
        yoshida=lazy_hook(plan.state, lambda: yoshida.build(plan)),
        encounters=encounters,
        lookout=lookout,
        tolerance=encounters.tolerance or TOLERANCE,
        start=lookout.start if lookout.watchers else Checkpoint.sized_for(plan.state),
        first_acceleration=np.zeros_like(plan.state.position),
        has_encounters=encounters.are_certain,
    )
    plan.keep("crowd", crowd, "has_encounters")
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
        if longest >= h:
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
    if not error <= 1.0 and not crowd.has_encounters:
        crowd.has_encounters = True
    elif not error <= 1.0:
        state.inner_step /= 2.0 ** math.ceil(math.log2(1.5 * state.inner_step / h))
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
    if follows_encounters(crowd):
        call(encounters.begin, state, h)
        call(encounters.find_pulls, state)
    for i in range(len(state.acceleration)):
        put(crowd.first_acceleration, i, kicking_acceleration(crowd, state, i))
    if follows_encounters(crowd):
        step_with_encounters(crowd, state, h)
    elif crowd.has_encounters:
        call(crowd.yoshida, state, h)
    else:
        verlet.step(crowd.moves, state, h)
    return error_of_step(crowd, state, h)


@kernel(inline=True)
def step_with_encounters(crowd: Crowd, state: State, h: float) -> None:
    encounters = crowd.encounters
    kick(crowd.moves, state, h / 2)
    add_scaled(state.velocity, -h / 2, encounters.pulls)
    call(encounters.follow, state, h)
    drift(crowd.moves, state, h)
    find_forces(state)
    call(encounters.find_pulls, state)
    add_scaled(state.velocity, -h / 2, encounters.pulls)
    verlet.closing_kick(crowd.moves, state, h / 2)


@kernel(inline=True)
def follows_encounters(crowd: Crowd) -> bool:
    return crowd.has_encounters and len(crowd.encounters.pulls) > 0


@kernel(inline=True)
def kicking_acceleration(crowd: Crowd, state: State, i: int) -> Vec:
    whole = row(state.acceleration, i)
    return whole - row(crowd.encounters.pulls, i) if follows_encounters(crowd) else whole


@kernel
def error_of_step(crowd: Crowd, state: State, h: float) -> float:
    """One body may be out by more than the mean, but not by much of the whole crowd's energy."""
    count = len(state.moves) - len(state.still)
    mean = mean_velocity(crowd, state)
    usual = usual_speed(crowd, state, mean, h) ** 2
    total = worst = 0.0
    for i in range(len(state.moves)):
        if state.moves[i]:
            change = kicking_acceleration(crowd, state, i)
            error = h * norm(change - row(crowd.first_acceleration, i))
            total += error * error
            in_energy = error * norm(row(crowd.start.velocity, i) - mean) / (ENERGY_SHARE * count)
            own = max(error * error / ONE_BODY / crowd.tolerance, in_energy * in_energy / usual)
            if own > worst or math.isnan(own):
                worst = own
                state.culprit = i
    return max(total / count / crowd.tolerance, worst) / usual if total else 0.0


@kernel(inline=True)
def mean_velocity(crowd: Crowd, state: State) -> Vec:
    total = Vec(0.0, 0.0, 0.0)
    for i in range(len(state.moves)):
        if state.moves[i]:
            total += row(crowd.start.velocity, i)
    return total / (len(state.moves) - len(state.still))


@kernel(inline=True)
def usual_speed(crowd: Crowd, state: State, mean: Vec, h: float) -> float:
    """With what a step adds. It is a mean of square roots, so that no one encounter sets it."""
    total = 0.0
    for i in range(len(state.moves)):
        if state.moves[i]:
            speed = norm(row(crowd.start.velocity, i) - mean)
            total += math.sqrt(speed + h * norm(row(crowd.first_acceleration, i)))
    usual = (total / (len(state.moves) - len(state.still))) ** 2
    return max(usual, 1e-3 * norm(mean), AT_REST * state.length / state.dt)
