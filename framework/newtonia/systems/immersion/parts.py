"""Cutting each body's shape at a level surface."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from newtonia.components.matter import Radius
from newtonia.components.volumes import SOLIDS, Faceted, inside_of
from newtonia.core.jit import Floats, Ints, Matrices, Record, Vec, Vectors, kernel, structs
from newtonia.core.numerics.clipping import Cut, add_disc, add_round, add_triangle, new_cut
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, norm, put, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.integrator.thresholds import Thresholds

AT_THE_SURFACE = 1e-13  # of a body's size: any less depth is rounding

SOLID = structs(
    start="i8",  # its triangles are those from `start` up to `stop`. A round one has none
    stop="i8",
    is_flat="?",
    is_ball="?",  # then its radius is read from the column, which a `Rate` may change
    has_ends="?",
    radius="f8",
    half_length="f8",
    axis="3f8",
    reach="f8",
)


class Parts(Record):
    rows: Ints
    solids: Annotated[NDArray[Any], SOLID]
    triangles: Matrices
    radius: Floats
    cut: Cut
    thresholds: Thresholds

    # The surface that was last asked about, and what lies below it, in the world's frame.
    up: Floats
    level: float
    volume: Floats
    moment: Vectors
    momentum: Vectors
    angular_momentum: Vectors


def read_parts(plan: Plan, rows: Ints) -> Parts:
    plan.orient()
    plan.upkeep.copied.update(SOLIDS)
    solids: Any = np.zeros(len(rows), SOLID.dtype)
    triangles = [np.zeros((0, 3, 3))]
    count = 0
    for solid, entity in zip(solids, map(plan.entity, rows.tolist()), strict=True):
        kind = next(kind for kind in SOLIDS if kind in entity)
        inside = inside_of(entity[kind])
        if isinstance(inside, Faceted):
            triangles.append(inside.triangles)
            solid["start"] = count
            solid["stop"] = count = count + len(inside.triangles)
            solid["is_flat"] = inside.is_flat
            solid["reach"] = np.linalg.norm(inside.triangles, axis=2).max()
        else:
            solid["is_ball"] = kind is Radius
            solid["has_ends"] = inside.has_ends
            solid["radius"] = inside.radius
            solid["half_length"] = inside.length / 2
            solid["axis"][inside.axis] = 1.0
            solid["reach"] = inside.radius + inside.length / 2
    plan.reach[rows] = solids["reach"]
    moment, momentum, angular_momentum = np.zeros((3, len(rows), 3))
    return Parts(
        rows=rows,
        solids=solids,
        triangles=np.concatenate(triangles),
        radius=plan.values(Radius)[:, 0],
        cut=new_cut(),
        thresholds=Thresholds(),
        up=np.zeros(3),
        level=math.inf,
        volume=np.zeros(len(rows)),
        moment=moment,
        momentum=momentum,
        angular_momentum=angular_momentum,
    )


@kernel
def heights_of(parts: Parts, k: int, up: Vec) -> tuple[float, float]:
    """Of a shape's lowest and highest points, over its centre. `up` is in its own frame."""
    solid = parts.solids[k]
    if solid.is_ball:
        return -parts.radius[parts.rows[k]], parts.radius[parts.rows[k]]
    if solid.start == solid.stop:
        axis = as_vec(solid.axis)
        rim = 1.0 if solid.has_ends else norm(cross(up, axis))
        top = solid.half_length * abs(dot(up, axis)) + solid.radius * rim
        return -top, top
    low = math.inf
    high = -math.inf
    for t in range(solid.start, solid.stop):
        for corner in range(3):
            low = min(low, dot(up, row(parts.triangles[t], corner)))
            high = max(high, dot(up, row(parts.triangles[t], corner)))
    return low, high


@kernel
def cut_solid(parts: Parts, k: int) -> None:
    cut = parts.cut
    solid = parts.solids[k]
    for t in range(solid.start, solid.stop):
        corners = parts.triangles[t]
        add_triangle(cut, row(corners, 0), row(corners, 1), row(corners, 2), solid.is_flat)
    if solid.start < solid.stop:
        return
    radius = parts.radius[parts.rows[k]] if solid.is_ball else solid.radius
    axis = as_vec(cut.up) if solid.is_ball else as_vec(solid.axis)
    half = solid.half_length
    add_round(cut, axis, -half, half, radius, math.nan)
    if solid.has_ends:
        add_round(cut, axis, -half - radius, -half, radius, -half)
        add_round(cut, axis, half, half + radius, radius, half)
    elif half == 0.0:
        add_disc(cut, axis, 0.0, radius, 1.0)


@kernel
def find_parts(parts: Parts, state: State) -> None:
    cut = parts.cut
    q = state.orientation
    for k, i in enumerate(parts.rows):
        up = to_body(q, i, as_vec(parts.up))
        spin = spin_of(state, i)
        low, high = heights_of(parts, k, up)
        level = parts.level - dot(as_vec(parts.up), row(state.position, i))
        cut.level = min(level, high + parts.solids[k].reach)  # a far apex would cost digits
        cut.volume = 0.0
        assign(cut.up, up)
        assign(cut.spin, to_body(q, i, spin))
        assign(cut.moment, Vec(0.0, 0.0, 0.0))
        assign(cut.swirl, Vec(0.0, 0.0, 0.0))
        if level > low:
            cut_solid(parts, k)
        velocity = row(state.velocity, i)
        moment = to_world(q, i, as_vec(cut.moment))
        parts.volume[k] = cut.volume
        put(parts.moment, k, moment)
        put(parts.momentum, k, cut.volume * velocity + cross(spin, moment))
        put(parts.angular_momentum, k, cross(moment, velocity) + to_world(q, i, as_vec(cut.swirl)))


@kernel
def survey(parts: Parts, state: State) -> float:
    """How near the bodies are to entering or leaving. Gives a checksum of their sides."""
    gap = math.inf
    speed = checksum = 0.0
    up = as_vec(parts.up)
    for k, i in enumerate(parts.rows):
        solid = parts.solids[k]
        low, high = heights_of(parts, k, to_body(state.orientation, i, up))
        level = parts.level - dot(up, row(state.position, i))
        gap = min(gap, abs(level - low), abs(level - high))
        turning = 0.0 if solid.is_ball else norm(spin_of(state, i)) * solid.reach
        speed = max(speed, abs(dot(up, row(state.velocity, i))) + turning)
        level -= AT_THE_SURFACE * solid.reach
        checksum += (int(level > low) + int(level > high)) * math.sqrt(k + math.pi)
    parts.thresholds.gap = gap
    parts.thresholds.speed = speed
    return checksum
