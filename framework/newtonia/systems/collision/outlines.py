"""The contact points of two convex outlines in one plane, or of one and a wall.

By the separating axis theorem, two convex outlines are apart exactly when some face of one has all
of the other in front of it. The face that does so best is the reference, and the other's edge that
most nearly faces it is the incident one. They touch, if at all, at the two ends of the stretch
that those edges share.
"""

import math
from typing import NamedTuple

from newtonia.core.jit import Vec, Vectors, kernel
from newtonia.core.jit.lanes import WIDTH, Lanes, every, lanes_of, smaller
from newtonia.core.numerics.quaternions import to_body
from newtonia.core.numerics.vectors import dot, row, signed, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.collision.manifold import add_point, measure_last, note
from newtonia.systems.collision.narrow_phase import NarrowPhase, look_ahead, merit
from newtonia.systems.collision.pieces import Piece, Pieces, following, is_line
from newtonia.systems.laws.wall_bounce import wall_feature


class Outline(NamedTuple):
    """A piece, with its body's place and that body's x and y axes."""

    body: int
    piece: int
    origin: Vec
    along: Vec
    across: Vec


@kernel(inline=True)
def outline_of(state: State, i: int, piece: int) -> Outline:
    q = state.orientation
    j = unsigned(i)
    w = q[j, 0]
    x = q[j, 1]
    y = q[j, 2]
    z = q[j, 3]
    along = Vec(1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y))
    across = Vec(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x))
    return Outline(i, piece, row(state.position, j), along, across)


@kernel(inline=True)
def turned_out(outline: Outline, local: Vec) -> Vec:
    return local.x * outline.along + local.y * outline.across


@kernel(inline=True)
def turned_in(outline: Outline, world: Vec) -> Vec:
    return Vec(dot(world, outline.along), dot(world, outline.across), 0.0)


@kernel(inline=True)
def corner_of(pieces: Pieces, outline: Outline, corner: int) -> Vec:
    return outline.origin + turned_out(outline, row(pieces.corner, unsigned(corner)))


@kernel
def add_outline_on_wall(narrow: NarrowPhase, state: State) -> None:
    colliders = narrow.colliders
    pieces = narrow.colliders.pieces
    a = narrow.a
    b = narrow.b
    piece = pieces.table[narrow.piece_a]
    edge = facing_edge(pieces, piece, to_body(state.orientation, a, row(colliders.walls.normal, b)))
    for slot in range(2):
        corner = row(pieces.corner, following(piece, edge) if slot else edge)
        add_point(narrow.points, a, corner, 0.0, b, wall_feature(colliders.walls, b))
        measure_last(narrow.points, state, slot, -1, -1)


@kernel(inline=True)
def facing_edge(pieces: Pieces, piece: Piece, normal: Vec) -> int:
    """The edge of an outline that faces most nearly against a normal in its own frame."""
    least = math.inf
    best = unsigned(piece.start)
    for k in range(unsigned(piece.start), unsigned(piece.stop)):
        facing = pieces.face[k, 0] * normal.x + pieces.face[k, 1] * normal.y
        if facing < least:
            least = facing
            best = k
    return int(signed(best))


@kernel(inline=True)
def in_lanes(vectors: Vectors, k: int, stop: int) -> tuple[Lanes, Lanes]:
    """The x and y of the vectors from k on. The last one fills any lanes that are left."""
    a = row(vectors, unsigned(k))
    b = row(vectors, unsigned(min(k + 1, stop - 1)))
    c = row(vectors, unsigned(min(k + 2, stop - 1)))
    d = row(vectors, unsigned(min(k + 3, stop - 1)))
    return lanes_of(a.x, b.x, c.x, d.x), lanes_of(a.y, b.y, c.y, d.y)


@kernel(inline=True)
def best_face(
    pieces: Pieces, first: Outline, second: Outline, nudge: Vec, tie: float
) -> tuple[float, int]:
    """The face of the second that has the first furthest in front of it; and how far that is."""
    own = pieces.table[unsigned(first.piece)]
    other = pieces.table[unsigned(second.piece)]
    offset = turned_in(second, first.origin - second.origin)
    ahead = turned_in(second, nudge)
    along = turned_in(second, first.along)
    corners = pieces.corner
    furthest = -math.inf
    best = 0
    for k in range(other.start, other.stop, WIDTH):
        nx, ny = in_lanes(pieces.face, k, other.stop)
        x = nx * along.x + ny * along.y
        y = ny * along.x - nx * along.y
        lowest = every(math.inf)
        for corner in range(unsigned(own.start), unsigned(own.stop)):
            lowest = smaller(x * corners[corner, 0] + y * corners[corner, 1], lowest)
        x, y = in_lanes(corners, k, other.stop)
        heights = lowest + (nx * (offset.x - x) + ny * (offset.y - y))
        gains = nx * ahead.x + ny * ahead.y
        for lane in range(WIDTH):
            height = merit(heights[lane], gains[lane], tie)
            if tie < math.inf and pieces.is_seam[min(k + lane, other.stop - 1)]:
                height = min(height, -4.0 * tie)  # below every face that has not been sunk into
            if height > furthest:
                furthest = height
                best = k + lane
    return furthest, best


@kernel
def add_two_outlines(narrow: NarrowPhase, state: State) -> None:
    pieces = narrow.colliders.pieces
    tolerance = narrow.tolerance
    a = outline_of(state, narrow.a, narrow.piece_a)
    b = outline_of(state, narrow.b, narrow.piece_b)
    lines = is_line(pieces.table[a.piece]) and is_line(pieces.table[b.piece])
    nudge, tie = look_ahead(narrow, state, a.body, b.body)
    height, reference = best_face(pieces, a, b, nudge, tie)
    other_height, other_reference = best_face(pieces, b, a, -nudge, tie)
    if other_height > height:
        a, b, height, reference = b, a, other_height, other_reference
    if height > narrow.within:
        return
    piece_a = pieces.table[unsigned(a.piece)]
    piece_b = pieces.table[unsigned(b.piece)]
    skin = narrow.colliders.skin if lines else 0.0
    face = row(pieces.face, unsigned(reference))
    incident = facing_edge(pieces, piece_a, turned_in(a, turned_out(b, face)))
    tangent = turned_out(b, Vec(-face.y, face.x, 0.0))
    # Both pairs of ends are listed along the tangent, which is against the incident edge.
    own = (following(piece_a, incident), incident)
    others = (reference, following(piece_b, reference))
    own_at = along_tangent(pieces, a, own, tangent)
    others_at = along_tangent(pieces, b, others, tangent)
    # Bodies still apart are kept off the whole plane, which is safe however they slide.
    clipped = narrow.within < math.inf or height <= skin + 5.0 * tolerance
    shared = min(own_at[1], others_at[1]) - max(own_at[0], others_at[0])
    if clipped and shared < -8.0 * tolerance:
        return
    for slot in range(2):
        end = slot if a.body < b.body else 1 - slot  # the same order, whichever holds the reference
        overhangs = (
            own_at[1] - others_at[1] if end else others_at[0] - own_at[0]
        ) > 4.0 * tolerance
        if clipped and overhangs:
            if narrow.within < math.inf and pieces.is_seam[incident]:
                continue  # the piece beyond the seam is in the way
            if shared <= 4.0 * tolerance:
                slant = dot(tangent, turned_out(a, row(pieces.face, incident)))
                if abs(slant) > 0.04:
                    continue  # corner meets corner, and the other end has the right normal
            add_corner(narrow, b, others[end], skin, a, incident, slot)
        else:
            add_corner(narrow, a, own[end], skin, b, reference, slot)


@kernel(inline=True)
def add_corner(
    narrow: NarrowPhase, a: Outline, corner: int, skin: float, b: Outline, edge: int, slot: int
) -> None:
    """A corner of a, against an edge of b."""
    pieces = narrow.colliders.pieces
    anchor = row(pieces.corner, unsigned(edge))
    face = row(pieces.face, unsigned(edge))
    local = row(pieces.corner, unsigned(corner))
    point = add_point(narrow.points, a.body, local, skin, b.body, (anchor, face, True))
    point.which = slot
    point.piece_b = b.piece
    centre = corner_of(pieces, a, corner)
    normal = turned_out(b, face)
    gap = dot(centre - corner_of(pieces, b, edge), normal) - skin
    note(point, (gap, normal, centre - skin * normal))


@kernel(inline=True)
def along_tangent(
    pieces: Pieces, outline: Outline, corners: tuple[int, int], tangent: Vec
) -> tuple[float, float]:
    local = turned_in(outline, tangent)
    origin = dot(outline.origin, tangent)
    first = row(pieces.corner, unsigned(corners[0]))
    second = row(pieces.corner, unsigned(corners[1]))
    return origin + dot(first, local), origin + dot(second, local)
