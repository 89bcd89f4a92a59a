"""Lasting contacts as forces inside the integrator, so resting and rolling are as exact as flight.

`choose` finds which contacts bear a load, and which of those stick. They are held so for a flight.
"""

import math

from newtonia.core.jit import Flags, Floats, Hook, Ints, Record, call, kernel, reserve
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.contacts.bodies import comes_to_rest, restitution
from newtonia.systems.contacts.exact.coulomb import gives_way, load_of, solve, solve_with_breakaway
from newtonia.systems.contacts.exact.linear import response, solve_as_held
from newtonia.systems.contacts.exact.problem import (
    DRIVEN,
    FREE,
    Problem,
    aim_at_accelerations,
    assemble,
    exert,
    include,
)
from newtonia.systems.contacts.exact.touch import gap_acceleration, touch
from newtonia.systems.contacts.geometry.features import Features
from newtonia.systems.contacts.step import Switch
from newtonia.systems.contacts.tolerances import (
    BREAKAWAY,
    FAINT_SLIP,
    MOST_EVALUATIONS,
    NOISE_IN_LOAD,
    SAFE_SHARE,
    SHORTEST_INNER_STEP,
    SLIP,
    SOLVED,
    TURNING_SLIP,
)

CHOOSING, FLYING, CHECKING = range(3)


class Lasting(Record):
    problem: Problem
    features: Features
    switch: Switch
    aim: Hook = Record.blank()  # with joints, finds b in place of `aim_at_accelerations`
    task: int = 0
    success: bool = False
    evaluations: int = 0  # in this flight

    # The held rows as the flight began:
    force: Floats
    heading: Floats
    mode: Ints
    resting: Flags = Record.blank()  # for each feature: it is among those being chosen from
    held: Flags = Record.blank()  # for each feature
    slip_ends: float = 0.0  # the soonest that some slip should stop


@kernel
def push(lasting: Lasting, state: State) -> None:
    """The force, which runs after all others but the joints'."""
    problem = lasting.problem
    if lasting.task == FLYING:
        # Friction can be singular past an event. Then let the flight end, and try a shorter one.
        stuck = 0.0 < state.inner_step < SHORTEST_INNER_STEP * state.dt
        lasting.evaluations += MOST_EVALUATIONS if stuck else 1
        if lasting.evaluations > MOST_EVALUATIONS:
            return
    assemble(problem, state, lasting.features, 1.0)
    problem.floor = NOISE_IN_LOAD * problem.bodies.noise / state.dt
    if not call(lasting.aim, state):
        aim_at_accelerations(problem, state)
    if lasting.task == CHOOSING:
        mark_slips(problem)
        lasting.success = solve_with_breakaway(problem)
    else:
        follow_slips(lasting)
        solve_as_held(problem)
        if lasting.task == CHECKING:
            lasting.success = still_holds(problem)
    force, speed = problem.force, problem.speed
    for r in range(problem.count * problem.stride):
        if problem.mode[r] == DRIVEN:
            if force[r - r % problem.stride] < 0.0:  # past lift-off, friction would run away
                force[r] = force[r + 1] = 0.0
            a = problem.who[r // problem.stride, 0]
            if state.mass[a] or not state.moves[a]:  # a test particle has no energy to lose
                state.dissipation -= force[r] * speed[r] + force[r + 1] * speed[r + 1]
        exert(problem, state, r, force[r], state.acceleration, state.torque)


@kernel
def mark_slips(problem: Problem) -> None:
    for first in range(0, problem.count * problem.stride, problem.stride):
        for r in range(first + 1, first + problem.stride, 2):
            slip = math.hypot(problem.speed[r], problem.speed[r + 1])
            if slip > SLIP * problem.bodies.noise:
                problem.mode[r], problem.limit[r] = DRIVEN, problem.kinetic[r]
                problem.heading[r] = -problem.speed[r] / slip
                problem.heading[r + 1] = -problem.speed[r + 1] / slip


@kernel
def follow_slips(lasting: Lasting) -> None:
    """Turn friction against the slip. It goes on smoothly past a stop, so that it can be found."""
    problem, faint = lasting.problem, FAINT_SLIP * lasting.problem.bodies.noise
    for r in range(problem.count * problem.stride):
        problem.force[r], problem.mode[r] = lasting.force[r], lasting.mode[r]
    for r in range(problem.count * problem.stride):
        if problem.mode[r] == DRIVEN:
            x, y = lasting.heading[r], lasting.heading[r + 1]
            sign = -1.0 if problem.speed[r] * x + problem.speed[r + 1] * y <= 0.0 else 1.0
            x, y = faint * x + sign * problem.speed[r], faint * y + sign * problem.speed[r + 1]
            length = math.hypot(x, y)
            problem.heading[r], problem.heading[r + 1] = x / length, y / length


@kernel
def still_holds(problem: Problem) -> bool:
    """Whether some lawful forces keep every held contact closed, and every stuck one stuck."""
    lawful, force = True, problem.force
    for first in range(0, problem.count * problem.stride, problem.stride):
        lawful &= force[first] >= 0.0
        for r in range(first + 1, first + problem.stride, 2):
            if problem.mode[r] == FREE:
                lawful &= math.hypot(force[r], force[r + 1]) <= problem.limit[r] * force[first]
    if lawful:
        return True
    holds = solve(problem)
    threshold = BREAKAWAY * load_of(problem)
    for first in range(0, problem.count * problem.stride, problem.stride):
        holds &= response(problem, first) <= threshold
        for r in range(first + 1, first + problem.stride, 2):
            holds &= not gives_way(problem, r, threshold)
    return holds


@kernel
def choose(lasting: Lasting, state: State, haste: float) -> bool:
    """Decide what is held, and leave the accelerations that follow. False if that fails."""
    problem, features, bodies = lasting.problem, lasting.features, lasting.problem.bodies
    reserve(lasting, "resting", features.count)
    reserve(lasting, "held", features.count)
    for k in range(features.count):
        lasting.resting[k] = lasting.held[k] = False
    problem.count, lasting.task, lasting.slip_ends, lasting.success = 0, CHOOSING, math.inf, True
    # Whether a slow rebound is worth following depends on the other contacts' forces.
    while True:
        known = problem.count
        for k in range(features.count):
            if features.touching[k] and not lasting.resting[k]:
                at = touch(bodies, state, features, k)
                pull, bounce = -gap_acceleration(state, at), restitution(bodies, at.a, at.b)
                height = at.tolerance * (haste if bounce < 1.0 or bodies.rough else 1.0)
                if at.rate <= bodies.noise or comes_to_rest(at.rate, pull, height, bounce):
                    lasting.resting[k] = True
                    if not include(problem, features, k):
                        return False
        if problem.count == known:
            break
        lasting.switch.on = True
        accelerate(state)
        if not lasting.success:
            return False
    hold_loaded(lasting)
    lasting.switch.on, lasting.task = problem.count > 0, FLYING
    return True


@kernel
def hold_loaded(lasting: Lasting) -> None:
    """Keep only the contacts that bear a force, and fix each block as stuck or slipping."""
    problem, stride, kept = lasting.problem, lasting.problem.stride, 0
    threshold = SLIP * SOLVED * load_of(problem)
    for c in range(problem.count):
        first, to = c * stride, kept * stride
        if problem.force[first] <= 0.0:
            continue
        for offset in range(stride):
            lasting.force[to + offset] = problem.force[first + offset]
            lasting.heading[to + offset], lasting.mode[to + offset] = (
                problem.heading[first + offset],
                FREE,
            )
        for r in range(first + 1, first + stride, 2):
            if problem.limit[r] > 0.0 and problem.weight[r] > 0.0:
                if problem.mode[r] == DRIVEN or gives_way(problem, r, threshold):
                    lasting.mode[r - first + to] = DRIVEN
                if problem.mode[r] == DRIVEN:
                    lasting.slip_ends = min(lasting.slip_ends, time_to_stop(problem, r))
            problem.limit[r - first + to] = problem.limit[r]
        lasting.held[problem.feature[c]] = True
        problem.feature[kept], problem.upright[kept] = problem.feature[c], problem.upright[c]
        problem.who[kept, 0], problem.who[kept, 1] = problem.who[c, 0], problem.who[c, 1]
        kept += 1
    problem.count = kept


@kernel(inline=True)
def time_to_stop(problem: Problem, r: int) -> float:
    x, y = problem.heading[r], problem.heading[r + 1]
    braking = x * response(problem, r) + y * response(problem, r + 1)
    slip = math.hypot(problem.speed[r], problem.speed[r + 1])
    sideways = x * response(problem, r + 1) - y * response(problem, r)
    # A slip that turns does so ever faster as it stops, so close in on that from the safe side.
    if abs(sideways) > TURNING_SLIP * abs(braking) and slip > FAINT_SLIP * problem.bodies.noise:
        return SAFE_SHARE * slip / math.hypot(braking, sideways)
    return slip / braking if braking > 0.0 else math.inf
