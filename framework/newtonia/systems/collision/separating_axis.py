"""The separating axis theorem in space.

Two convex polyhedra are apart exactly when some axis has a gap between them. It is the normal of a
face, or is square to an edge of each. Only edges whose arcs cross on the Gauss map need be tried.
"""

import math

from newtonia.core.base.tolerances import TINY
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, extent, norm, row, unsigned
from newtonia.systems.collision.hulls import Hull, edge_of, first_vertex, lowest_along
from newtonia.systems.collision.narrow_phase import merit


@kernel
def best_face(own: Hull, other: Hull, nudge: Vec, tie: float) -> tuple[float, int]:
    """The face that has the other hull, moved by `nudge`, furthest in front of it; and how far."""
    furthest = -math.inf
    best = 0
    for k in range(own.faces):
        n = row(own.normal, k)
        height = lowest_along(other, n) - dot(n, row(own.vertex, first_vertex(own, k)))
        height = merit(height, dot(n, nudge), tie)
        if height > furthest:
            furthest = height
            best = k
    return furthest, best


@kernel
def best_edges(
    a: Hull, b: Hull, nudge: Vec, tie: float, furthest: float
) -> tuple[float, int, int, Vec]:
    """The edges whose gap is greatest, and the axis from b to a; or -1 if none beats `furthest`."""
    best_a = -1
    best_b = -1
    axis = Vec(0.0, 0.0, 0.0)
    for i in range(a.edges):
        own = edge_of(a, i)
        along = row(a.direction, i)
        left = row(a.normal, own.left)
        right = row(a.normal, own.right)
        for j in b.silhouette[: list_silhouette(b, along)]:
            other = edge_of(b, j)
            across = row(b.direction, j)
            facing = dot(right, across)
            if not ((dot(left, across) * facing < 0.0) & (b.facing[other.left] * facing < 0.0)):
                continue
            n = cross(along, across)
            n /= math.copysign(max(norm(n), TINY), -dot(n, left + right))
            height = dot(n, row(a.vertex, own.tail) - row(b.vertex, other.tail))
            if merit(height, dot(n, nudge), tie) > furthest and norm(n) > 0.5:
                # Edges that are all but parallel can pass the test by rounding alone.
                height = merit(lowest_along(a, n) + lowest_along(b, -n), dot(n, nudge), tie)
                if height > furthest:
                    furthest = height
                    best_a = i
                    best_b = j
                    axis = n
    return furthest, best_a, best_b, axis


@kernel(inline=True)
def list_silhouette(hull: Hull, along: Vec) -> int:
    """The edges between a face that is turned along this direction and one that is turned against
    it. Gives their number."""
    facing = hull.facing
    for k in range(hull.faces):
        facing[k] = dot(row(hull.normal, k), along)
    count = 0
    for k in range(hull.edges):
        edge = edge_of(hull, k)
        hull.silhouette[unsigned(count)] = k  # and is overwritten unless it counts
        count += facing[unsigned(edge.left)] * facing[unsigned(edge.right)] < 0.0
    return count


@kernel
def incident_face(hull: Hull, n: Vec) -> int:
    """The face that holds all that is lowest along n: the lowest vertex, and its flattest edge.

    A plate has each of those twice, and only one of the two belongs to its underside.
    """
    lowest = row(hull.vertex, 0)
    flattest = math.inf
    best = 0
    for k in range(1, hull.vertices):
        if dot(n, row(hull.vertex, k) - lowest) < 0.0:
            lowest = row(hull.vertex, k)
    for k in range(hull.edges):
        tail = edge_of(hull, k).tail
        head = edge_of(hull, k).head
        if min(extent(row(hull.vertex, tail) - lowest), extent(row(hull.vertex, head) - lowest)):
            continue
        slope = abs(dot(n, row(hull.direction, k)))
        face = face_beside(hull, k, -n)
        is_under = dot(n, row(hull.normal, face) - row(hull.normal, best)) < 0.0
        if slope < flattest or (slope == flattest and is_under):
            flattest = slope
            best = face
    return best


@kernel
def face_beside(hull: Hull, k: int, n: Vec) -> int:
    """Of the two faces at an edge, the one whose normal is nearer to n."""
    edge = edge_of(hull, k)
    nearer = dot(n, row(hull.normal, edge.left) - row(hull.normal, edge.right)) >= 0.0
    return int(edge.left if nearer else edge.right)
