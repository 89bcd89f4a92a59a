"""A cylinder as it stands in the world, and the points at which its rims rest on a plane."""

import math
from typing import NamedTuple

from newtonia.core.base.tolerances import FAINT, TINY
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import cross, dot, extent, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import Arc, circle, line, perpendicular
from newtonia.systems.collision.curved import add_traced
from newtonia.systems.collision.manifold import (
    add_point,
    local_direction,
    local_place,
    measure_last,
)
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.tolerances import MOST_POINTS

LEANING = 0.2  # in a pile, a rim that leans by less than this angle also rests on fixed points
# Its lowest point is traced until it leans by less than this, or a wobble would be pumped up.
ALL_BUT_FLAT = 2e-3


class PlacedCylinder(NamedTuple):
    body: int
    piece: int  # or -1 for the end of a curve, which is a line
    centre: Vec
    axis: Vec
    radius: float
    half_height: float


@kernel
def place_cylinder(
    narrow: NarrowPhase, state: State, body: int, k: int, skin: float
) -> PlacedCylinder:
    piece = narrow.colliders.pieces.table[k]
    axis = to_world(state.orientation, body, Vec(0.0, 0.0, 1.0))
    return PlacedCylinder(
        body, k, row(state.position, body), axis, piece.radius, max(piece.half_depth, skin)
    )


@kernel(inline=True)
def lowest_of(cylinder: PlacedCylinder, n: Vec) -> float:
    reach = cylinder.radius * norm(cross(n, cylinder.axis)) + cylinder.half_height * abs(
        dot(n, cylinder.axis)
    )
    return dot(n, cylinder.centre) - reach


@kernel(inline=True)
def rim_count(cylinder: PlacedCylinder) -> int:
    return 0 if cylinder.radius == 0.0 else 2 if cylinder.half_height else 1


@kernel(inline=True)
def rim_centre(cylinder: PlacedCylinder, end: int) -> Vec:
    return (
        cylinder.centre + (cylinder.half_height if end else -cylinder.half_height) * cylinder.axis
    )


@kernel(inline=True)
def rim_at(cylinder: PlacedCylinder, end: int, spoke: Vec) -> Arc:
    return circle(rim_centre(cylinder, end), cylinder.axis, cylinder.radius, spoke)


@kernel
def spoke_where(axis: Vec, w: Vec, value: float, sign: float) -> Vec:
    """One of the two unit vectors across the axis with spoke · w = value; or else the nearest."""
    towards = perpendicular(axis, w)
    cosine = min(1.0, max(-1.0, value / max(dot(towards, w), TINY)))
    return cosine * towards + sign * math.sqrt(1.0 - cosine * cosine) * cross(axis, towards)


@kernel
def tipping_direction(narrow: NarrowPhase, state: State, cylinder: PlacedCylinder, b: int) -> Vec:
    """The way that a cylinder on its end would tip: along its slip, or else along its load."""
    a = cylinder.body
    axis = cylinder.axis
    slip = row(state.velocity, a) - (row(state.velocity, b) if b >= 0 else Vec(0.0, 0.0, 0.0))
    load = row(state.acceleration, a if narrow.colliders.mobile[a] else b)
    if norm(cross(axis, slip)) * state.dt > narrow.tolerance:
        return perpendicular(axis, slip)
    if norm(cross(axis, load)) > FAINT * extent(load):
        return perpendicular(axis, load)
    return perpendicular(axis, Vec(0.0, 0.0, 0.0))


@kernel
def add_rims(
    narrow: NarrowPhase, state: State, cylinder: PlacedCylinder, b: int, k: int, at: Vec, n: Vec
) -> None:
    """The points of both rims on the whole of a plane of body b, whose piece is k."""
    colliders = narrow.colliders
    points = narrow.points
    exact = narrow.within == math.inf
    lean = norm(cross(cylinder.axis, n))
    down = perpendicular(cylinder.axis, -n)
    is_flat = lean * cylinder.radius <= 30.0 * narrow.tolerance if exact else lean < LEANING
    is_level = is_flat if exact else lean < ALL_BUT_FLAT
    is_traced = not is_level
    plane = local_place(colliders, state, b, at), local_direction(colliders, state, b, n), True
    for end in range(rim_count(cylinder)):
        if lean < LEANING and dot(n, rim_centre(cylinder, end) - cylinder.centre) > 0.0:
            continue
        if is_traced:
            add_traced(points, state, cylinder.body, rim_at(cylinder, end, down), b, line(at, n), n)
            points.table[points.count - 1].on_face = True
            measure_last(points, state, end, cylinder.piece, k)
        # Points that are fixed on the rim bear an end that lies flat, or catch one that falls so.
        count = MOST_POINTS if is_flat else 1 if lean < 0.7 else 0
        first = tipping_direction(narrow, state, cylinder, b) if is_level else -down
        for j in range(count):
            if is_traced and 2 * j == MOST_POINTS:  # the traced point is there
                continue
            angle = math.tau * j / MOST_POINTS
            spoke = math.cos(angle) * first + math.sin(angle) * cross(cylinder.axis, first)
            at_rim = rim_at(cylinder, end, spoke).at
            add_point(
                points,
                cylinder.body,
                local_place(colliders, state, cylinder.body, at_rim),
                0.0,
                b,
                plane,
            )
            measure_last(points, state, 2 + 2 * j + end, cylinder.piece, k)
