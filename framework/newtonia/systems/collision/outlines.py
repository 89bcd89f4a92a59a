"""The contact points of two convex outlines in one plane, or of one and a wall.

By the separating axis theorem, two convex outlines are apart exactly when some face of one has all
of the other in front of it. The face that does so best is the reference, and the other's edge that
most nearly faces it is the incident one. They touch, if at all, at the two ends of the stretch
that those edges share.
"""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import dot, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.manifold import add_point, measure_last, place
from newtonia.systems.collision.narrow_phase import NarrowPhase, look_ahead, merit
from newtonia.systems.collision.nearest import wall_feature
from newtonia.systems.collision.pieces import Piece, Pieces, following, is_line

Outline = tuple[int, Piece]  # with its body


@kernel
def add_outline_on_wall(narrow: NarrowPhase, state: State) -> None:
    colliders, pieces, a, b = narrow.colliders, narrow.colliders.pieces, narrow.a, narrow.b
    piece = pieces.table[narrow.piece_a]
    edge = facing_edge(pieces, state, a, piece, row(colliders.wall_normal, b))
    for slot in range(2):
        corner = row(pieces.corner, following(piece, edge) if slot else edge)
        add_point(narrow.points, a, corner, 0.0, b, wall_feature(colliders, b))
        measure_last(narrow.points, state, slot, -1, -1)


@kernel
def facing_edge(pieces: Pieces, state: State, i: int, piece: Piece, normal: Vec) -> int:
    """The edge of an outline that faces most nearly against a normal."""
    local, best = to_body(state.orientation, i, normal), int(piece.start)
    for k in range(best + 1, piece.stop):
        if dot(row(pieces.face, k), local) < dot(row(pieces.face, best), local):
            best = k
    return best


@kernel
def best_face(
    pieces: Pieces, state: State, first: Outline, second: Outline, nudge: Vec, tie: float
) -> tuple[float, int]:
    """The face of the second that has the first furthest in front of it; and how far that is."""
    q, (a, own), (b, other) = state.orientation, first, second
    offset, ahead = (
        to_body(q, b, row(state.position, a) - row(state.position, b)),
        to_body(q, b, nudge),
    )
    along = to_body(q, b, to_world(q, a, Vec(1.0, 0.0, 0.0)))
    across = Vec(-along.y, along.x, 0.0)
    furthest, best = -math.inf, 0
    for k in range(other.start, other.stop):
        face = row(pieces.face, k)
        x, y, lowest = dot(face, along), dot(face, across), math.inf
        for corner in range(own.start, own.stop):
            lowest = min(lowest, x * pieces.corner[corner, 0] + y * pieces.corner[corner, 1])
        height = merit(lowest + dot(face, offset - row(pieces.corner, k)), dot(face, ahead), tie)
        if height > furthest:
            furthest, best = height, k
    return furthest, best


@kernel
def add_two_outlines(narrow: NarrowPhase, state: State) -> None:
    colliders, pieces, points = narrow.colliders, narrow.colliders.pieces, narrow.points
    a, b, of_a, of_b, tolerance = (
        narrow.a,
        narrow.b,
        narrow.piece_a,
        narrow.piece_b,
        narrow.tolerance,
    )
    first, second = (a, pieces.table[of_a]), (b, pieces.table[of_b])
    nudge, tie = look_ahead(narrow, state, a, b)
    if tie < math.inf and is_line(first[1]) and is_line(second[1]):  # their two sides would tie
        nudge, tie = Vec(0.0, 0.0, 0.0), math.inf
    height, reference = best_face(pieces, state, first, second, nudge, tie)
    other_height, other_reference = best_face(pieces, state, second, first, -nudge, tie)
    if other_height > height:
        a, b, of_a, of_b, height, reference = b, a, of_b, of_a, other_height, other_reference
    if height > narrow.within:
        return
    piece_a, piece_b = pieces.table[of_a], pieces.table[of_b]
    skin = colliders.skin if is_line(piece_a) and is_line(piece_b) else 0.0

    face = row(pieces.face, reference)
    incident = facing_edge(pieces, state, a, piece_a, to_world(state.orientation, b, face))
    tangent = to_world(state.orientation, b, Vec(-face.y, face.x, 0.0))
    # Both pairs of ends are listed along the tangent, which is against the incident edge.
    own, others = (
        (following(piece_a, incident), incident),
        (reference, following(piece_b, reference)),
    )
    own_at = along_tangent(colliders, state, a, own, tangent)
    others_at = along_tangent(colliders, state, b, others, tangent)
    # Bodies still apart are kept off the whole plane, which is safe however they slide.
    clipped = narrow.within < math.inf or height <= skin + 5.0 * tolerance
    shared = min(own_at[1], others_at[1]) - max(own_at[0], others_at[0])
    if clipped and shared < -8.0 * tolerance:
        return
    for slot in range(2):
        end = slot if a < b else 1 - slot  # the same order, whichever holds the reference
        overhangs = (
            own_at[1] - others_at[1] if end else others_at[0] - own_at[0]
        ) > 4.0 * tolerance
        if clipped and overhangs:
            if shared <= 4.0 * tolerance:
                slant = dot(tangent, to_world(state.orientation, a, row(pieces.face, incident)))
                if abs(slant) > 0.04:
                    continue  # corner meets corner, and the other end has the right normal
            feature = row(pieces.corner, incident), row(pieces.face, incident), True
            add_point(points, b, row(pieces.corner, others[end]), skin, a, feature)
            measure_last(points, state, slot, -1, of_a)
        else:
            feature = row(pieces.corner, reference), face, True
            add_point(points, a, row(pieces.corner, own[end]), skin, b, feature)
            measure_last(points, state, slot, -1, of_b)


@kernel(inline=True)
def along_tangent(
    colliders: Colliders, state: State, i: int, corners: tuple[int, int], tangent: Vec
) -> tuple[float, float]:
    return (
        dot(place(colliders, state, i, row(colliders.pieces.corner, corners[0])), tangent),
        dot(place(colliders, state, i, row(colliders.pieces.corner, corners[1])), tangent),
    )
