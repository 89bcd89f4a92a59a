"""Coulomb friction on a user's constraint: rows along it, bounded by the force across it.

A surface has one row across it and two along, and a curve two across and one along. An equation
says only where a surface is, so one that moves is taken to move along its normal n. Along t:

    slip = t · v        slip′ = t · a − (n · v) (t · n′)
"""

import math
from typing import NamedTuple

import numpy as np

from newtonia.core.jit import Record, Table, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import add_to, clear, cross, dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import FRICTION, Row, set_gradients
from newtonia.systems.joints.joint import ROUGH, is_due
from newtonia.systems.joints.wire import least_axis
from newtonia.systems.user_forces.differences import (
    NO_CURVE,
    Surface,
    differentiate,
    evaluate,
    refuse,
    set_row,
)
from newtonia.systems.user_forces.tolerances import LEAST_CROSSING


class Rough(Record):
    surface: Surface
    friction: float
    across: int  # how many of a joint's rows are conditions
    # For each condition:
    aside: Vectors  # a direction that was far from its normal when its rows were listed
    turning: Vectors  # how fast its gradient changes along the path
    along_path: Table  # room for `Surface.found`


class Normal(NamedTuple):
    direction: Vec
    turning: Vec  # n′, but for a part along the normals


def build_rough(surface: Surface, friction: float, across: int) -> Rough:
    aside, turning = np.zeros((2, len(surface.centre), 3))
    return Rough(
        surface=surface,
        friction=friction,
        across=across,
        aside=aside,
        turning=turning,
        along_path=np.zeros_like(surface.found),
    )


@kernel(inline=True)
def condition_at(rough: Rough, r: int, every: float) -> int:
    """The first condition of the joint that is due at row r, or -1 if none of this surface is."""
    surface = rough.surface
    mechanism = surface.mechanism
    m = int(mechanism.joints[mechanism.rows.table[r].source].second - surface.first)
    return m if is_due(mechanism, r, ROUGH, every) and 0 <= m < len(surface.centre) else -1


@kernel
def update_rows(rough: Rough, state: State, every: float) -> None:
    surface = rough.surface
    evaluated = False
    for r in range(surface.mechanism.rows.joint_rows):
        m = condition_at(rough, r, every)
        if m < 0:
            continue
        if not evaluated:
            evaluate(surface, state)
            find_turning(rough, state)
        evaluated = True
        set_normals(rough, state, r, m, every)
        set_tangents(rough, state, r, m)


@kernel
def begin_friction(rough: Rough, state: State) -> None:
    """When the rows have been listed."""
    rows = rough.surface.mechanism.rows
    for r in range(rows.joint_rows):
        m = condition_at(rough, r, 1.0)
        if m < 0:
            continue
        put(rough.aside, m, least_axis(row(rough.surface.gradient, m)))
        width = rows.table[r].row_count - rough.across
        for this in rows.table[r + rough.across : r + rows.table[r].row_count]:
            this.kind = FRICTION
            this.normal = r
            this.width = width if this.slot == rough.across else 0
            this.static = this.kinetic = rough.friction
        set_tangents(rough, state, r, m)


@kernel
def find_turning(rough: Rough, state: State) -> None:
    """The bends along the paths p + q and p − q differ by four times the mixed derivative."""
    surface = rough.surface
    if not surface.timed:
        return
    for m in range(len(surface.centre)):
        for column in range(2):
            rough.along_path[m, column] = surface.found[m, column]
    clear(rough.turning)
    for axis in range(3):
        add_bends(rough, state, axis, 1.0)
        add_bends(rough, state, axis, -1.0)
    for m in range(len(surface.centre)):
        for column in range(2):
            surface.found[m, column] = rough.along_path[m, column]


@kernel
def add_bends(rough: Rough, state: State, axis: int, sign: float) -> None:
    surface = rough.surface
    duration = surface.duration[0]
    unit = Vec(1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))
    for k, i in enumerate(surface.rows):
        put(surface.shift, k, row(state.velocity, i) * duration + sign * surface.steps[k] * unit)
    differentiate(surface, state, duration)
    for m in range(len(surface.centre)):
        area = 4.0 * duration * surface.steps[m // surface.count]
        add_to(rough.turning, m, unit * (sign * surface.found[m, 1] / area))


@kernel
def normal_of(rough: Rough, m: int) -> Normal:
    gradient = row(rough.surface.gradient, m)
    slope = norm(gradient)
    if not 0.0 < slope < math.inf:  # where a one-sided condition is clear
        return Normal(Vec(0.0, 0.0, 0.0), Vec(0.0, 0.0, 0.0))
    return Normal(gradient / slope, row(rough.turning, m) / slope)


@kernel
def square_to(first: Normal, second: Normal) -> tuple[Normal, float, float]:
    """The part of the second that is across the first; and the cosine and sine between them."""
    cosine = dot(first.direction, second.direction)
    rest = second.direction - cosine * first.direction
    sine = max(norm(rest), LEAST_CROSSING)
    return Normal(rest / sine, (second.turning - cosine * first.turning) / sine), cosine, sine


@kernel
def set_normals(rough: Rough, state: State, r: int, m: int, every: float) -> None:
    """A curve's two are made square to each other, so that their forces add as such."""
    surface = rough.surface
    rows = surface.mechanism.rows
    for k in range(rough.across):
        this = rows.table[r + k]
        set_row(surface, state, this, m + k, every)
        this.known_rate = surface.mechanism.joints[this.source].known_rate
    if rough.across == 1:
        return
    normal, cosine, sine = square_to(normal_of(rough, m), normal_of(rough, m + 1))
    if every and sine <= LEAST_CROSSING:
        refuse(surface, state, m, NO_CURVE)
    first = rows.table[r]
    second = rows.table[r + 1]
    second.error = (second.error - cosine * first.error) / sine
    second.rate = (second.rate - cosine * first.rate) / sine
    second.known_rate = (second.known_rate - cosine * first.known_rate) / sine
    second.bias = (second.bias - cosine * first.bias) / sine
    point_row(rough, state, second, normal.direction)


@kernel
def set_tangents(rough: Rough, state: State, r: int, m: int) -> None:
    surface = rough.surface
    rows = surface.mechanism.rows
    velocity = row(state.velocity, surface.rows[m // surface.count])
    normal = normal_of(rough, m)
    swing = dot(normal.direction, velocity) * normal.turning
    aside = row(rough.aside, m)
    if rough.across == 2:
        other = square_to(normal, normal_of(rough, m + 1))[0]
        swing += dot(other.direction, velocity) * other.turning
        aside = other.direction
    tangent = cross(aside, normal.direction)
    tangent /= norm(tangent) or 1.0
    for this in rows.table[r : r + rows.table[r].row_count]:
        if this.kind == FRICTION:
            this.rate = dot(tangent, velocity)
            this.bias = -dot(tangent, swing)
            point_row(rough, state, this, tangent)
            tangent = cross(normal.direction, tangent)


@kernel
def point_row(rough: Rough, state: State, this: Row, along: Vec) -> None:
    zero = Vec(0.0, 0.0, 0.0)
    set_gradients(rough.surface.mechanism.rows, state, this, (along, zero), (zero, zero))
