"""The contact points of a capsule, which is all that lies within a radius of its axis.

Each end is a sphere. Between them, the axis can pass a vertex, or cross an edge, a rim or another
axis. Every such pair of features must stay apart, and one of them is as near as the two shapes are.
"""

import math
from typing import NamedTuple

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import as_vec, cross, dot, extent, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import Arc, closest_points, common_normal, line, nearest_on
from newtonia.systems.collision.bends import add_sphere_at, is_end, limit_travel
from newtonia.systems.collision.curved import add_traced
from newtonia.systems.collision.cylinders import SIDE_BY_SIDE, guess_for_line
from newtonia.systems.collision.hulls import beside_edge
from newtonia.systems.collision.manifold import (
    add_point,
    direction,
    local_direction,
    local_place,
    measure_last,
    place,
    remove_point,
    remove_repeats,
)
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.pieces import CAPSULE, CYLINDER, reach_along
from newtonia.systems.collision.polyhedra import edge_arc, load_beside
from newtonia.systems.collision.rims import place_cylinder, rim_count
from newtonia.systems.collision.shapes_on_bends import add_line, is_straight, keep_if_real
from newtonia.systems.collision.spheres import add_sphere
from newtonia.systems.collision.tolerances import SAME_PLACE


class Axis(NamedTuple):
    """A capsule as it stands in the world."""

    centre: Vec
    along: Vec
    half_length: float
    radius: float


@kernel
def axis_of(narrow: NarrowPhase, state: State, body: int, k: int) -> Axis:
    piece = narrow.colliders.pieces.table[k]
    along = to_world(state.orientation, body, Vec(1.0, 0.0, 0.0))
    return Axis(row(state.position, body), along, piece.length / 2, piece.radius)


@kernel(inline=True)
def end_of(axis: Axis, end: int) -> Vec:
    """In the body's frame."""
    return Vec(axis.half_length if end else -axis.half_length, 0.0, 0.0)


@kernel(inline=True)
def is_beside(narrow: NarrowPhase, axis: Axis, p: Vec) -> bool:
    """Whether the foot of a point lies between the two ends."""
    return bool(abs(dot(p - axis.centre, axis.along)) <= axis.half_length + narrow.tolerance)


@kernel
def add_points(narrow: NarrowPhase, state: State) -> None:
    """The hook `NarrowPhase.capsules`. a is a capsule, and b a wall or a convex piece."""
    points = narrow.points
    first = points.count
    axis = axis_of(narrow, state, narrow.a, narrow.piece_a)
    for end in range(2):
        corner = end_of(axis, end)
        add_sphere(narrow, state, narrow.a, corner, axis.radius, narrow.b, narrow.piece_b, end)
    if are_over_one_face(narrow, first):
        return
    kind = narrow.colliders.pieces.table[narrow.piece_b].kind
    if kind == CAPSULE:
        add_capsule(narrow, state, axis)
    elif kind == CYLINDER:
        add_cylinder(narrow, state, axis)
    elif narrow.flat:
        add_outline(narrow, state, axis)
    else:
        add_hull(narrow, state, axis)
    keep_nearest(narrow, state, axis, first)


@kernel(inline=True)
def are_over_one_face(narrow: NarrowPhase, first: int) -> bool:
    """Then so is all between the ends."""
    one = narrow.points.table[first]
    other = narrow.points.table[first + 1]
    return bool(one.on_face and other.on_face and not extent(as_vec(one.axis) - as_vec(other.axis)))


@kernel
def add_vertex(
    narrow: NarrowPhase, state: State, axis: Axis, at: Vec, radius: float, which: int
) -> None:
    """A sphere of b, against the side."""
    if is_beside(narrow, axis, at):
        corner = local_place(narrow.colliders, state, narrow.b, at)
        side = Vec(0.0, 0.0, 0.0), Vec(1.0, 0.0, 0.0), False
        point = add_point(narrow.points, narrow.b, corner, radius, narrow.a, side)
        point.other_radius = axis.radius
        measure_last(narrow.points, state, which, -1, narrow.piece_a)


@kernel
def add_crossing(
    narrow: NarrowPhase, state: State, axis: Axis, feature: Arc, radius: float, which: int
) -> Vec:
    """A line or a rim of b with this radius round it, against the side. Gives the place on that
    feature, which is NaN if no point was added."""
    own = nearest_on(line(axis.centre, axis.along), feature.at)
    own, other, found = closest_points(own, feature)
    is_parallel = norm(cross(own.tangent, other.tangent)) < SIDE_BY_SIDE and not extent(other.bend)
    if is_parallel or not (found and is_beside(narrow, axis, own.at)):
        return Vec(math.nan, math.nan, math.nan)
    n = common_normal(own, other, axis.radius)
    n *= math.copysign(1.0, dot(n, own.at - other.at))
    add_traced(narrow.points, state, narrow.a, own, narrow.b, other, n)
    point = narrow.points.table[narrow.points.count - 1]
    point.radius = axis.radius
    point.other_radius = radius
    measure_last(narrow.points, state, which, narrow.piece_a, narrow.piece_b)
    return other.at


@kernel
def add_other_axis(narrow: NarrowPhase, state: State, axis: Axis, other: Axis) -> None:
    at = add_crossing(narrow, state, axis, line(other.centre, other.along), other.radius, 4)
    if not (math.isnan(at.x) or is_beside(narrow, other, at)):
        narrow.points.count -= 1


@kernel
def add_capsule(narrow: NarrowPhase, state: State, axis: Axis) -> None:
    other = axis_of(narrow, state, narrow.b, narrow.piece_b)
    for end in range(2):
        at = other.centre + end_of(other, end).x * other.along
        add_vertex(narrow, state, axis, at, other.radius, 2 + end)
    if not narrow.flat:
        add_other_axis(narrow, state, axis, other)


@kernel
def add_cylinder(narrow: NarrowPhase, state: State, axis: Axis) -> None:
    cylinder = place_cylinder(narrow, state, narrow.b, narrow.piece_b, 0.0)
    if narrow.flat:
        at = Vec(cylinder.centre.x, cylinder.centre.y, axis.centre.z)
        add_vertex(narrow, state, axis, at, cylinder.radius, 2)
        return
    if cylinder.half_height:
        add_other_axis(
            narrow,
            state,
            axis,
            Axis(cylinder.centre, cylinder.axis, cylinder.half_height, cylinder.radius),
        )
    for j in range(3 * rim_count(cylinder)):
        rim = guess_for_line(cylinder, j // 3, line(axis.centre, axis.along), j % 3)
        add_crossing(narrow, state, axis, rim, 0.0, 8 + j)


@kernel
def add_outline(narrow: NarrowPhase, state: State, axis: Axis) -> None:
    pieces = narrow.colliders.pieces
    piece = pieces.table[narrow.piece_b]
    for k in range(piece.start, piece.stop):
        at = place(narrow.colliders, state, narrow.b, row(pieces.corner, k))
        add_vertex(narrow, state, axis, Vec(at.x, at.y, axis.centre.z), 0.0, 2 + k - piece.start)


@kernel
def add_hull(narrow: NarrowPhase, state: State, axis: Axis) -> None:
    hull = narrow.hull_a
    load_beside(narrow, hull, state, narrow.b, narrow.piece_b, narrow.a, 0.0)
    for k in range(hull.vertices):
        add_vertex(narrow, state, axis, row(hull.vertex, k), 0.0, 2 + 2 * k)
    for k in range(hull.edges):
        edge = nearest_on(edge_arc(hull, k), axis.centre)
        at = add_crossing(narrow, state, axis, edge, 0.0, 3 + 2 * k)
        if not math.isnan(at.x) and beside_edge(hull, k, at) > narrow.tolerance:
            narrow.points.count -= 1


@kernel
def keep_nearest(narrow: NarrowPhase, state: State, axis: Axis, first: int) -> None:
    """No other can close, and nothing can pass through, before the two have moved by a radius."""
    points = narrow.points
    height, n = best_plane(narrow, state, axis, first)
    if height <= -axis.radius + narrow.tolerance:
        points.count = first
        add_plane(narrow, state, axis, height, n)
        return
    clear = max(height, 0.0) + axis.radius
    if narrow.within == math.inf:
        narrow.clear = min(narrow.clear, clear)
    for k in range(points.count - 1, first - 1, -1):
        if points.table[k].gap > (clear if narrow.within == math.inf else narrow.within):
            remove_point(points, k)
    remove_repeats(points, first, SAME_PLACE * axis.radius, narrow.tolerance)


@kernel
def best_plane(narrow: NarrowPhase, state: State, axis: Axis, first: int) -> tuple[float, Vec]:
    """Of the points' normals, the one along which the capsule is highest over b; and how high."""
    colliders = narrow.colliders
    piece = colliders.pieces.table[narrow.piece_b]
    offset = local_place(colliders, state, narrow.b, axis.centre)
    along = local_direction(colliders, state, narrow.b, axis.along)
    highest = -math.inf
    best = Vec(0.0, 1.0, 0.0)
    for point in narrow.points.table[first : narrow.points.count]:
        n = local_direction(colliders, state, narrow.b, as_vec(point.normal))
        if piece.half_depth == math.inf:
            n = Vec(n.x, n.y, 0.0) / math.hypot(n.x, n.y) if n.x or n.y else best
        for way in (n, -n):
            lowest = dot(way, offset) - axis.half_length * abs(dot(way, along)) - axis.radius
            height = lowest - reach_along(colliders.pieces, piece, way)
            if height > highest:
                highest = height
                best = way
    return highest, direction(colliders, state, narrow.b, best)


@kernel
def add_plane(narrow: NarrowPhase, state: State, axis: Axis, height: float, n: Vec) -> None:
    """The axis itself is in b, so its features no longer show the way out."""
    colliders = narrow.colliders
    depth = height + axis.radius + axis.half_length * abs(dot(n, axis.along))
    anchor = local_place(colliders, state, narrow.b, axis.centre - depth * n)
    plane = anchor, local_direction(colliders, state, narrow.b, n), True
    for end in range(2):
        add_point(narrow.points, narrow.a, end_of(axis, end), axis.radius, narrow.b, plane)
        measure_last(narrow.points, state, end, -1, -1)


@kernel
def add_on_bend(narrow: NarrowPhase, state: State) -> None:
    """The hook `NarrowPhase.capsules_on_bends`. The ends rest in hollows, and the side on humps."""
    colliders = narrow.colliders
    points = narrow.points
    first = points.count
    axis = axis_of(narrow, state, narrow.a, narrow.piece_a)
    bend = colliders.pieces.table[narrow.piece_b]
    middle = place(colliders, state, narrow.b, as_vec(bend.centre))
    reach = min(max(dot(middle - axis.centre, axis.along), -axis.half_length), axis.half_length)
    nearest = axis.centre + reach * axis.along
    limit_travel(narrow, bend, local_place(colliders, state, narrow.b, nearest), axis.radius)
    if add_line(narrow, state, bend, line(axis.centre, axis.along), nearest, axis.radius, 8):
        point = points.table[points.count - 1]
        keep_if_real(narrow, state, point, is_beside(narrow, axis, as_vec(point.place)))
    up = direction(colliders, state, narrow.b, Vec(0.0, 0.0, 1.0))
    for end in range(2):
        if is_end(colliders, bend, end) or is_straight(bend):
            corner = row(colliders.pieces.corner, bend.start + end)
            post = line(place(colliders, state, narrow.b, corner), up)
            if not math.isnan(add_crossing(narrow, state, axis, post, 0.0, 9 + end).x):
                points.table[points.count - 1].piece_b = -1
    for end in range(2):
        add_sphere_at(narrow, state, end_of(axis, end), axis.radius, 3 * end)
    remove_repeats(points, first, SAME_PLACE * axis.radius, narrow.tolerance)
