"""Torque-free rotation: Euler's equations, solved to rounding by a Taylor series.

With no torque the angular momentum L stays as it is. If the angular velocity ω is parallel to L, as
in the plane, the body turns steadily: θ += ω h. Otherwise it tumbles. On principal axes,

    I₁ dω₁/dt = (I₂ − I₃) ω₂ ω₃,   and likewise for the other two.

The code has the same in vectors. I is the inertia tensor, and q the orientation as a quaternion.
The letter m is no mass here: it is L as the body's own axes see it. In those axes,

    dm/dt = m × ω,   dq/dt = ½ q ω,   with ω = I⁻¹ m.

Both right sides are products, so each term of a Taylor series follows from the earlier ones.
"""

import numpy as np

from newtonia.core.base.errors import Fault
from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import (
    Flags,
    Floats,
    Hook,
    Ints,
    Record,
    Vec,
    Vectors,
    bind_lazily,
    call,
    check_interrupt,
    kernel,
)
from newtonia.core.numerics.quaternions import count_turns, set_orientation, to_body, to_world, turn
from newtonia.core.numerics.vectors import cross, dot, norm, put, row, transform
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import update_angular_velocity
from newtonia.core.plan.selection import is_turning
from newtonia.core.plan.state import State, selected_rows
from newtonia.systems.rotation.tolerances import LONGEST_TURN, MOST_PIECES, MOST_TERMS, PARALLEL


class Series(Record):
    """Term k of each, with its power of the time: m, ω times the time, and q = (w, u)."""

    m: Vectors
    angle: Vectors
    w: Floats
    u: Vectors
    body: int = 0


class FreeBodies(Record):
    move: Hook
    rows: Ints = Record.blank()
    series: Series
    tumble: Hook


def build(plan: Plan, move: Hook, flags: Flags) -> Hook:
    m, angle, u = np.zeros((3, MOST_TERMS, 3))
    series = Series(m=m, angle=angle, w=np.zeros(MOST_TERMS), u=u)
    free = FreeBodies(move=move, series=series, tumble=bind_lazily(tumble, series, plan.state))
    plan.census.keep_rows(free, "rows", flags)
    return plan.bind(advance, free)


@kernel
def advance(free: FreeBodies, state: State, h: float) -> float:
    """Steps can be skipped only if no body is turned here, since rounding would show it."""
    known = call(free.move, state, h)
    q = state.orientation
    for i in selected_rows(state) if state.partial else free.rows:
        if state.partial and (not state.spins[i] or is_turning(state, i)):
            continue
        known = 0.0
        omega = row(state.angular_velocity, i)
        momentum = row(state.angular_momentum, i)
        if omega.x == omega.y == momentum.x == momentum.y == q[i, 1] == q[i, 2] == 0.0:
            turn(q, i, omega * h)  # in the plane, which leaves ω as it is
            continue
        if not (is_steady(omega, momentum) or is_alike_about_all_axes(state, i)):
            free.series.body = i
            call(free.tumble, state, h)
        else:
            turn(q, i, omega * h)
        update_angular_velocity(state, i)
    return known


@kernel(inline=True)
def is_alike_about_all_axes(state: State, i: int) -> bool:
    tensor = state.inertia[i]
    is_diagonal = tensor[0, 1] == tensor[0, 2] == tensor[1, 2] == 0.0
    return bool(is_diagonal and tensor[0, 0] == tensor[1, 1] == tensor[2, 2])


@kernel(inline=True)
def is_steady(omega: Vec, momentum: Vec) -> bool:
    return norm(cross(omega, momentum)) < PARALLEL * dot(omega, momentum)


@kernel
def tumble(series: Series, state: State, h: float) -> None:
    i = series.body
    left = h
    whole_turn = norm(row(state.angular_velocity, i)) * h
    piece = h * LONGEST_TURN / max(whole_turn, LONGEST_TURN)
    while left > 0.0:
        if left > MOST_PIECES * piece:
            state.culprit = i
            raise Fault("RigidRotation: {a} tumbles too many times in one step. Use a shorter dt.")
        piece = left if left < 1.01 * piece else piece
        if sum_series(series, state, i, piece):
            left -= piece
        else:
            piece /= 2
        if left > 0.0:
            check_interrupt()


@kernel
def sum_series(series: Series, state: State, i: int, h: float) -> bool:
    """Turn body i on by the time h, unless that is too long for the series to settle."""
    m = series.m
    angle = series.angle
    w = series.w
    u = series.u
    q = state.orientation
    put(m, 0, to_body(q, i, row(state.angular_momentum, i)))
    w[0] = q[i, 0]
    put(u, 0, Vec(q[i, 1], q[i, 2], q[i, 3]))
    change_w = 0.0
    change_u = Vec(0.0, 0.0, 0.0)
    last_size = 1.0
    turned = Vec(0.0, 0.0, 0.0)
    for k in range(1, MOST_TERMS):
        put(angle, k - 1, transform(state.inverse_inertia, i, row(m, k - 1)) * h)
        next_m = Vec(0.0, 0.0, 0.0)
        next_w = 0.0
        next_u = Vec(0.0, 0.0, 0.0)
        for j in range(k):
            term = row(angle, k - 1 - j)
            next_m += cross(row(m, j), term)
            next_w -= dot(row(u, j), term)
            next_u += w[j] * term + cross(row(u, j), term)
        turned += row(angle, k - 1) * (1.0 / k)
        put(m, k, next_m * (1.0 / k))
        w[k] = next_w * (0.5 / k)
        put(u, k, next_u * (0.5 / k))
        change_w = change_w + w[k]
        change_u = change_u + row(u, k)
        size = w[k] ** 2 + dot(row(u, k), row(u, k))
        if size + last_size < EPSILON**2:  # two terms, since one may vanish by chance
            set_orientation(q, i, w[0] + change_w, row(u, 0) + change_u)
            count_turns(q, i, turned, to_world(q, i, turned).z)
            return True
        last_size = size
    return False
