"""The area over which two faces touch, as friction needs to know it."""

import math

from newtonia.core.jit import Vec, Vectors, kernel, reserve
from newtonia.core.numerics.vectors import across, add_to, as_vec, dot, put, row
from newtonia.systems.collision.colliders import smaller_size
from newtonia.systems.collision.manifold import Point, Points
from newtonia.systems.collision.pieces import CYLINDER
from newtonia.systems.collision.tolerances import MOST_POINTS, SAME_FACE
from newtonia.systems.laws.friction import SPREAD_OF_DISC, SPREAD_OF_LINE, spread_of_polygon


@kernel(inline=True)
def is_one_face(first: Point, other: Point, is_flat: bool) -> bool:
    """For two points of one pair. In space a face is part of one piece."""
    cosine = dot(as_vec(first.normal), as_vec(other.normal))
    if first.a != other.a:
        cosine = -cosine
    return bool(cosine > SAME_FACE and (is_flat or share_pieces(first, other)))


@kernel(inline=True)
def share_pieces(first: Point, other: Point) -> bool:
    """For two points of one pair, either of which may name the pieces in the other order."""
    in_order = first.piece_a == other.piece_a and first.piece_b == other.piece_b
    swapped = first.piece_a == other.piece_b and first.piece_b == other.piece_a
    return bool(in_order or swapped)


@kernel(inline=True)
def end_of_pieces(points: Points, first: int) -> int:
    """The points of two pieces follow each other."""
    leader = points.table[first]
    for k in range(first + 1, points.count):
        if points.table[k].pair != leader.pair or not share_pieces(leader, points.table[k]):
            return k
    return int(points.count)


@kernel
def spread_of_face(points: Points, first: int, count: int) -> float:
    """For the points of one face, leaving out any that are far off it: see `laws/friction.py`."""
    leader = points.table[first]
    lowest = math.inf
    for point in points.table[first : first + count]:
        lowest = min(lowest, point.gap)
    highest = lowest + smaller_size(points.colliders, leader.a, leader.b) / 2
    reserve(points, "corners", count)
    corners = 0
    on_one_rim = True
    for point in points.table[first : first + count]:
        if point.gap <= highest:
            put(points.corners, corners, across(as_vec(point.place), as_vec(leader.normal)))
            corners += 1
            on_one_rim &= is_on_cylinder(points, point) and point.a == leader.a
    if corners < 3:
        return SPREAD_OF_LINE
    if on_one_rim and corners == MOST_POINTS:
        return SPREAD_OF_DISC
    move_to_centre(points.corners, corners)
    return spread_of_polygon(points.corners, corners, as_vec(leader.normal))


@kernel(inline=True)
def is_on_cylinder(points: Points, point: Point) -> bool:
    return point.piece_a >= 0 and bool(
        points.colliders.pieces.table[point.piece_a].kind == CYLINDER
    )


@kernel(inline=True)
def move_to_centre(corners: Vectors, count: int) -> None:
    centre = Vec(0.0, 0.0, 0.0)
    for k in range(count):
        centre += row(corners, k) / count
    for k in range(count):
        add_to(corners, k, -centre)
