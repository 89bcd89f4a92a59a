"""The constraints as kernels see them: their errors c, the gradient J, and ċ and c̈.

A rod or rope is one constraint, c = |a − b| − length, or over pulleys the sum of its two
outer legs less what they should come to. A pivot is three, c = (a − b)·axis.
"""

import math

from newtonia.core.jit import (
    Flags,
    Floats,
    Ints,
    Quaternions,
    Record,
    Vec,
    Vectors,
    kernel,
)
from newtonia.core.numerics.vectors import clear, cross, dot, norm, put, row
from newtonia.core.plan.rigid_body import inverse_inertia_times
from newtonia.core.plan.state import State
from newtonia.systems.joints.sparse import Indices, Matrix
from newtonia.systems.joints.tolerances import BLUR, LEAST_BLUR
from newtonia.systems.link_ends import Ends, end_velocity, locate

STRAIGHT, OVER_PULLEYS, ALONG_AXIS = 0, 1, 2


class Constraints(Record):
    """Constraint k has the ends 2k and 2k + 1."""

    # For each constraint.
    form: Ints
    length: Floats
    size: Floats  # how far an end can move before J changes much
    is_rope: Flags
    error: Floats
    blur: Floats  # the rounding in the error

    # For each end.
    ends: Ends
    pulley: Vectors
    moves: Flags
    twists: Flags  # off-centre on a body that spins
    inverse_mass: Floats
    direction: Vectors  # J for the end's own motion: the way in which it makes c grow
    leg: Floats  # the distance to the other end, or to the pulley
    arm: Vectors
    lever: Vectors  # J for the body's turning: arm × direction
    response: Vectors  # I⁻¹ lever

    # For each body, where it stood when the above were found.
    bodies: Ints
    position: Vectors
    twisted: Ints
    orientation: Quaternions

    place: Ints  # for each end, its body's index here; one past the last for a fixed point
    sway: Vectors  # a shift and a turn that are being considered
    twist: Vectors

    pairs: Indices = Record.blank()  # see `Pattern`
    acceleration_scale: float = 0.0  # the largest terms in any c̈, which set its rounding
    relative_scale: float = 0.0  # the same, less what both ends share, as they do in an orbit


@kernel(inline=True)
def have_moved(c: Constraints, state: State) -> bool:
    moved, seen, x = False, c.position, state.position
    for n, i in enumerate(c.bodies):
        for axis in range(3):
            moved |= seen[n, axis] != x[i, axis]
            seen[n, axis] = x[i, axis]
    seen, q = c.orientation, state.orientation
    for n, i in enumerate(c.twisted):
        for part in range(4):
            moved |= seen[n, part] != q[i, part]
            seen[n, part] = q[i, part]
    return moved


@kernel(inline=True)
def extent(v: Vec) -> float:
    return abs(v.x) + abs(v.y) + abs(v.z)


@kernel(inline=True)
def aim(c: Constraints, e: int, leg: Vec) -> float:
    length = norm(leg)
    c.leg[e] = length
    put(c.direction, e, leg / length if length > 0.0 else leg)
    return length


@kernel
def measure(c: Constraints, state: State) -> None:
    """Find c and J at the present positions."""
    ends = c.ends
    for k in range(len(c.form)):
        e = 2 * k
        (a, arm_a), (b, arm_b) = locate(ends, state, e), locate(ends, state, e + 1)
        if c.form[k] == STRAIGHT:
            c.error[k] = aim(c, e, a - b) - c.length[k]
            put(c.direction, e + 1, -row(c.direction, e))
        elif c.form[k] == OVER_PULLEYS:
            legs = aim(c, e, a - row(c.pulley, e)) + aim(c, e + 1, b - row(c.pulley, e + 1))
            c.error[k] = legs - c.length[k]
        else:
            c.error[k] = dot(a - b, row(c.direction, e))
        coordinates = extent(a) + extent(b) + extent(arm_a) + extent(arm_b) + c.length[k]
        c.blur[k] = max(BLUR * coordinates, LEAST_BLUR)
        put(c.arm, e, arm_a)
        put(c.arm, e + 1, arm_b)
    if len(c.twisted):
        for e in range(len(c.twists)):
            if c.twists[e]:
                put(c.lever, e, cross(row(c.arm, e), row(c.direction, e)))
                put(c.response, e, inverse_inertia_times(state, ends.body[e], row(c.lever, e)))


@kernel(inline=True)
def assemble(c: Constraints, matrix: Matrix, linear: Floats, angular: Floats) -> None:
    """A = J M⁻¹ Jᵀ, given each end's inverse mass and a factor for its inverse inertia."""
    pairs, entry, direction, twists = c.pairs, matrix.entry, c.direction, c.twists
    clear(entry)
    for n in range(len(pairs) // 3):
        p, q = pairs[3 * n], pairs[3 * n + 1]
        term = linear[p] * dot(row(direction, p), row(direction, q))
        if twists[p]:
            term += angular[p] * dot(row(c.lever, p), row(c.response, q))
        entry[pairs[3 * n + 2]] += term


@kernel(inline=True)
def velocities(c: Constraints, state: State, k: int) -> tuple[Vec, Vec]:
    a = end_velocity(c.ends, state, 2 * k, row(c.arm, 2 * k))
    return a, end_velocity(c.ends, state, 2 * k + 1, row(c.arm, 2 * k + 1))


@kernel
def find_rates(c: Constraints, state: State, rates: Floats) -> None:
    """ċ = J v"""
    for k in range(len(rates)):
        a, b = velocities(c, state, k)
        rates[k] = dot(a, row(c.direction, 2 * k)) + dot(b, row(c.direction, 2 * k + 1))


@kernel
def find_accelerations(c: Constraints, state: State, accelerations: Floats) -> None:
    """c̈ = J a + J̇ v, from the forces found so far."""
    largest = relative = 0.0
    for k in range(len(accelerations)):
        e, curving = 2 * k, 0.0
        if c.form[k] != ALONG_AXIS:
            u, v = velocities(c, state, k)
            straight = c.form[k] == STRAIGHT
            curving = swing(c, e, u - v) if straight else swing(c, e, u) + swing(c, e + 1, v)
        a, b = end_acceleration(c, state, e), end_acceleration(c, state, e + 1)
        accelerations[k] = curving + dot(a, row(c.direction, e)) + dot(b, row(c.direction, e + 1))
        terms = curving + extent(a) + extent(b)
        largest = max(largest, terms)
        relative = max(relative, terms if c.form[k] == OVER_PULLEYS else curving + extent(a - b))
    c.acceleration_scale, c.relative_scale = largest, relative


@kernel(inline=True)
def end_acceleration(c: Constraints, state: State, e: int) -> Vec:
    i = c.ends.body[e]
    found = row(state.acceleration, i) if c.moves[e] else Vec(0.0, 0.0, 0.0)
    return found + acceleration_about_centre(state, i, row(c.arm, e)) if c.twists[e] else found


@kernel(inline=True)
def swing(c: Constraints, e: int, velocity: Vec) -> float:
    """v⊥²/r: how a leg would lengthen if its end went straight on."""
    across = cross(velocity, row(c.direction, e))
    return dot(across, across) / float(c.leg[e]) if c.leg[e] > 0.0 else 0.0


@kernel
def acceleration_about_centre(state: State, i: int, arm: Vec) -> Vec:
    """α × r + ω × (ω × r), with α from Euler's equation."""
    omega, momentum = row(state.angular_velocity, i), row(state.angular_momentum, i)
    alpha = inverse_inertia_times(state, i, row(state.torque, i) - cross(omega, momentum))
    return cross(alpha, arm) + cross(omega, cross(omega, arm))


@kernel
def swing_rate(c: Constraints, state: State) -> float:
    """About how many radians the quickest link turns through in unit time."""
    rate = 0.0
    for k in range(len(c.form)):
        a, b = velocities(c, state, k)
        speed = norm(a) + norm(b) if c.form[k] == OVER_PULLEYS else norm(a - b)
        rate = max(rate, speed / c.size[k], math.sqrt(c.relative_scale / c.size[k]))
    for i in c.twisted:
        rate = max(rate, norm(row(state.angular_velocity, i)))
    return rate
