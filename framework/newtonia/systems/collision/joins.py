"""The joins of a Polyline in sub-steps, where a contact is kept while its bodies move on.

A join that lies ahead would bar the way like a kerb, though the stretch before it lifts the body
over. As with the ghost vertices of Box2D's chains, a normal that leans over the neighbouring
stretch is false. The line of the stretch itself then stands in for it.
"""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import as_vec, dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders, are_sheets
from newtonia.systems.collision.manifold import (
    add_point,
    direction,
    local_direction,
    local_place,
    measure_last,
    remove_point,
)
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.pieces import furthest_along
from newtonia.systems.collision.riding import distance_to_chord
from newtonia.systems.collision.tolerances import SKIN
from newtonia.systems.collision.tree import next_near

ACROSS_PLANE = 0.1  # the z of a normal that comes from outside the Polyline's plane


@kernel
def leans_over(colliders: Colliders, b: int, k: int, n: Vec) -> bool:
    """Whether a normal of stretch k points along the next stretch, on the side that it leans."""
    if abs(n.z) > ACROSS_PLANE:  # a plate's line that lies on something rides no track
        return False
    pieces = colliders.pieces
    first = colliders.first[b]
    count = colliders.first[b + 1]
    start = pieces.table[k].start
    along = row(pieces.corner, start + 1) - row(pieces.corner, start)
    if abs(dot(n, along)) <= SKIN * norm(along):
        return False
    end = int(dot(n, along) > 0.0)
    other = pieces.table[first + (k - first + 2 * end - 1) % (count - first)].start
    join = row(pieces.corner, other + 1 - end)
    onward = row(pieces.corner, other + end) - join
    joined = norm(join - row(pieces.corner, start + end)) <= colliders.skin
    return joined and dot(n, onward) > 0.0


@kernel
def smooth_join(narrow: NarrowPhase, state: State, first: int, radius: float) -> None:
    """For the points from `first` on, which are those of one stretch of the track b."""
    colliders = narrow.colliders
    points = narrow.points
    a = narrow.a
    b = narrow.b
    count = points.count
    pieces = narrow.colliders.pieces
    for k in range(count - 1, first - 1, -1):
        point = points.table[k]
        n = local_direction(colliders, state, b, as_vec(point.normal))
        if leans_over(colliders, b, narrow.piece_b, n if point.a == a else -n):
            remove_point(points, k)
    if points.count == count or points.count > first:
        return
    start = pieces.table[narrow.piece_b].start
    corner = Vec(0.0, 0.0, 0.0)
    at = row(pieces.corner, start)
    face = row(pieces.face, start)
    in_front = dot(face, local_place(colliders, state, b, row(state.position, a)) - at) >= 0.0
    if are_sheets(colliders, a, b, narrow.flat) and colliders.bound[a]:
        # A plate that lies on one stretch can have its centre behind the line of the next.
        in_front = is_in_front(narrow, state, a, b)
    face *= 1.0 if in_front else -1.0
    if radius == 0.0:
        down = local_direction(colliders, state, a, -direction(colliders, state, b, face))
        corner = furthest_along(pieces, pieces.table[narrow.piece_a], down)
    add_point(points, a, corner, radius, b, (at, face, True))
    gap = measure_last(points, state, 0, -1, narrow.piece_b).gap - narrow.lift
    if not 0.0 <= gap <= narrow.within:  # past a hump, the line is not in the way
        points.count -= 1


@kernel
def is_in_front(narrow: NarrowPhase, state: State, a: int, b: int) -> bool:
    """Whether a's centre is on the side of the track b that its nearest stretch faces."""
    colliders = narrow.colliders
    centre = row(state.position, a)
    pieces = colliders.pieces
    p = local_place(colliders, state, b, centre)
    least = math.inf
    height = 0.0
    k = next_near(pieces, b, -1, p, 2.0 * colliders.bound[a])
    while k >= 0:
        piece = pieces.table[colliders.first[b] + k]
        distance = distance_to_chord(pieces, piece, p)
        if distance < least:
            least = distance
            height = dot(p - row(pieces.corner, piece.start), row(pieces.face, piece.start))
        k = next_near(pieces, b, k, p, 2.0 * colliders.bound[a])
    return height >= 0.0
