"""A step in pieces, for scenes whose rows in use can change: those with ropes or loops.

A piece ends where a rope snaps taut or goes slack. That instant is found by stepping to it again
from the start of the piece, by the method of false position.
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Floats, Hook, Record, Vectors, call, check_interrupt, kernel
from newtonia.core.numerics.vectors import copy_into, dot, row
from newtonia.core.plan.checkpoint import Checkpoint, remember, rewind
from newtonia.core.plan.state import State, accelerate
from newtonia.systems.joints.constraints import (
    OVER_PULLEYS,
    find_accelerations,
    swing_rate,
    velocities,
)
from newtonia.systems.joints.projection import (
    Stepping,
    apply_edits,
    remove_drift,
    repair,
)
from newtonia.systems.joints.ropes import Ropes
from newtonia.systems.joints.solver import is_used, update
from newtonia.systems.joints.sparse import diagonal
from newtonia.systems.joints.tolerances import (
    LONGEST_SWING,
    MOST_EVENTS,
    MOST_TRIALS,
    PUSH,
    REACH,
    UNHELD,
)

DEAD_STRAIGHT = (
    "Joints: the links at {a} are pulled dead straight, and it would take an infinite tension to "
    "hold them so against a sideways push. Let them sag a little, or use a Spring for one."
)
AT_THE_PULLEY = (
    "Joints: {a} has reached the point that its rope runs over. Stop the run before then, "
    "lengthen the rope, or put a floor under the other end."
)


class Pieces(Record):
    """A rope's overshoot is how far it is past its event, in tolerances. It is right within ±½."""

    stepping: Stepping
    ropes: Ropes
    fixed_step: bool
    start: Checkpoint
    start_direction: Vectors
    overshoot: Floats
    early: Floats  # the overshoots at the two ends of the time that holds the event
    late: Floats
    scale: float = 0.0  # of the accelerations at the start
    begin: Hook = Record.blank()
    attempt: Hook = Record.blank()
    require_finite_tension: Hook = Record.blank()


@kernel
def advance(pieces: Pieces, state: State, h: float) -> None:
    stepping, solver = pieces.stepping, pieces.stepping.solver
    left, events = h, 0
    apply_edits(stepping, state)
    while left > 0.0:
        piece = call(pieces.begin, state, left)
        worst = call(pieces.attempt, state, piece)
        if worst > 0.5 and events < MOST_EVENTS:
            piece, events = find_event(pieces, state, piece), events + 1
        solver.frozen = False
        left -= piece
        if worst > -0.5:
            added = repair(stepping, state)
            loss = call(stepping.hold, state)
            state.dissipated += loss - added
        if left > 0.0:
            check_interrupt()


@kernel
def begin(pieces: Pieces, state: State, left: float) -> float:
    """Choose and freeze the rows in use, and give the length of the next piece."""
    solver, ropes, c = pieces.stepping.solver, pieces.ropes, pieces.stepping.solver.constraints
    accelerate(state)
    solver.frozen, pieces.scale, piece = True, c.acceleration_scale, left
    call(pieces.require_finite_tension, state)
    if not pieces.fixed_step:
        piece /= max(1.0, math.ceil(left * swing_rate(c, state) / LONGEST_SWING))
    caught = False
    for k in ropes.rows:
        reach, rate, slowing = REACH * c.blur[k], ropes.rate[k], -ropes.excess[k]
        if is_used(solver, k):
            caught |= abs(rate) * state.dt > reach
        elif 0.0 < rate < slowing * piece and rate * rate > slowing * max(-c.error[k], reach):
            piece = rate / slowing  # stop at the top, or it might pass its length and come back
    find_overshoots(pieces)
    copy_into(pieces.early, pieces.overshoot)
    if caught:
        loss = call(pieces.stepping.hold, state)
        state.dissipated += loss
    remember(pieces.start, state)
    copy_into(pieces.start_direction, c.direction)
    return piece


@kernel
def attempt(pieces: Pieces, state: State, h: float) -> float:
    """Step by h from the start of the piece, and give the largest overshoot."""
    solver = pieces.stepping.solver
    rewind(pieces.start, state)
    call(pieces.stepping.move, state, h)
    update(solver, state)
    for k in pieces.ropes.rows:
        if solver.constraints.form[k] == OVER_PULLEYS and is_used(solver, k):
            require_clear_of_pulleys(pieces, state, k)
    remove_drift(pieces.stepping, state)
    if solver.has_ropes:
        accelerate(state)
        state.fresh = False
    return find_overshoots(pieces)


@kernel
def find_overshoots(pieces: Pieces) -> float:
    solver, c = pieces.stepping.solver, pieces.stepping.solver.constraints
    push, worst = PUSH * max(pieces.scale, c.acceleration_scale), -math.inf
    for k in pieces.ropes.rows:
        if not is_used(solver, k):
            found = c.error[k] / (REACH * c.blur[k])
        else:
            found = -solver.tension[k] * diagonal(solver.matrix, k) / push if push else 0.0
        pieces.overshoot[k] = found - 1.5
        worst = max(worst, found - 1.5)
    return worst


@kernel
def find_event(pieces: Pieces, state: State, h: float) -> float:
    """Leave the state at the first event within h, and give the time to it."""
    early, late, rows = pieces.early, pieces.late, pieces.ropes.rows
    low, high, streak = 0.0, h, 0
    copy_into(late, pieces.overshoot)
    for _ in range(MOST_TRIALS):
        share = 1.0
        for k in rows:
            if late[k] > 0.0 > early[k]:
                share = min(share, early[k] / (early[k] - late[k]))
        time = low + (high - low) * (share if abs(streak) < 3 and share < 1.0 else 0.5)
        worst = call(pieces.attempt, state, time)
        if abs(worst) <= 0.5:
            return time
        if worst > 0.0:
            high, streak, moved, stayed = time, max(streak, 0) + 1, late, early
        else:
            low, streak, moved, stayed = time, min(streak, 0) - 1, early, late
        for k in rows:
            moved[k] = pieces.overshoot[k]
            stayed[k] *= 0.5 if abs(streak) > 1 else 1.0  # or one end would never move
        if high - low <= 4 * EPSILON * h:  # a force jumps here
            break
    call(pieces.attempt, state, high)
    return high


@kernel
def require_finite_tension(pieces: Pieces, state: State) -> None:
    """A row that only repeats others must hold by itself. If not, no finite force can hold it."""
    solver, c = pieces.stepping.solver, pieces.stepping.solver.constraints
    scales = c.acceleration_scale, c.relative_scale
    find_accelerations(c, state, solver.b)
    c.acceleration_scale, c.relative_scale = scales
    for k in range(len(solver.b)):
        left = solver.b[k] if c.is_rope[k] else abs(solver.b[k])
        allowed = UNHELD * pieces.scale + REACH * c.blur[k] / state.dt**2
        if solver.taut[k] and not is_used(solver, k) and left > allowed:
            state.culprit = max(c.ends.body[2 * k], c.ends.body[2 * k + 1])
            raise Fault(DEAD_STRAIGHT)


@kernel
def require_clear_of_pulleys(pieces: Pieces, state: State, k: int) -> None:
    """An end that has gone through its pulley is on the far side, and now lengthens the rope."""
    c = pieces.stepping.solver.constraints
    a, b = velocities(c, state, k)
    speed_a, speed_b = dot(a, row(c.direction, 2 * k)), dot(b, row(c.direction, 2 * k + 1))
    for e in range(2 * k, 2 * k + 2):
        beyond = dot(row(c.direction, e), row(pieces.start_direction, e)) < 0.0
        if beyond and speed_a + speed_b > 0.5 * max(abs(speed_a), abs(speed_b)):
            state.culprit = c.ends.body[e]
            raise Fault(AT_THE_PULLEY)
