"""The area over which two faces touch, as friction needs to know it."""

from newtonia.core.jit import Vec, kernel, reserve
from newtonia.core.numerics.vectors import as_vec, dot, put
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
    same_pieces = first.piece_a + first.piece_b == other.piece_a + other.piece_b
    return bool(cosine > SAME_FACE and (same_pieces or is_flat))


@kernel
def spread_of_face(points: Points, first: int, count: int) -> float:
    """For the points of one face: see `laws/friction.py`."""
    if count < 3:
        return SPREAD_OF_LINE
    pieces = points.colliders.pieces.table
    centre = Vec(0.0, 0.0, 0.0)
    on_one_rim = True
    for point in points.table[first : first + count]:
        centre += as_vec(point.place) / count
        on_one_rim &= point.piece_a >= 0 and pieces[point.piece_a].kind == CYLINDER
        on_one_rim &= point.a == points.table[first].a
    if on_one_rim and count == MOST_POINTS:
        return SPREAD_OF_DISC
    normal = as_vec(points.table[first].normal)
    reserve(points, "corners", count)
    for k in range(count):
        corner = as_vec(points.table[first + k].place) - centre
        put(points.corners, k, corner - dot(corner, normal) * normal)
    return spread_of_polygon(points.corners, count, normal)
