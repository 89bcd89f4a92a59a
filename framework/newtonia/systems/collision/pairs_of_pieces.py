"""From a pair of shapes to the pairs of their pieces that are near, and the method for each."""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Vec, call, kernel
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import as_vec, dot, extent, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import (
    Colliders,
    gap_tolerance,
    half_depth_of,
    is_non_spherical,
    radius_against,
)
from newtonia.systems.collision.flush import drop_covered_pieces, level_gaps, way_past_tie
from newtonia.systems.collision.joins import smooth_join
from newtonia.systems.collision.manifold import local_place, locate, note, place
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.outlines import add_outline_on_wall, add_two_outlines
from newtonia.systems.collision.pieces import BEND, CAPSULE, CYLINDER, POLYHEDRON, PRISM
from newtonia.systems.collision.riding import (
    find_current_piece,
    has_crossings,
    is_passed,
    remember_current_piece,
)
from newtonia.systems.collision.spheres import add_sphere
from newtonia.systems.collision.tolerances import (
    HOP,
    IN_PLANE,
    LEAST_LOOK,
    STRETCHES_AHEAD,
)
from newtonia.systems.collision.tree import next_near

TILTED_CURVE = (
    "Contacts: the Curve of {a} is free to move, and has met {b} outside their common plane. Such "
    "a Curve collides only in its plane. Keep it turning only about z, or use a Polyline."
)

NONE = -1  # the kind of a ball, a point or a wall


@kernel(inline=True)
def piece_count(colliders: Colliders, i: int) -> int:
    return int(colliders.first[i + 1] - colliders.first[i]) if i >= 0 else 0


@kernel(inline=True)
def kind_of(colliders: Colliders, i: int) -> int:
    if not is_non_spherical(colliders, i):
        return NONE
    return int(colliders.pieces.table[colliders.first[i]].kind)


@kernel
def add_points(narrow: NarrowPhase, state: State) -> None:
    """The hook `NarrowPhase.pieces`. It makes b the wall, the curve or the one of most pieces."""
    colliders = narrow.colliders
    a = narrow.a
    b = narrow.b
    first = narrow.points.count
    if b >= 0 and rank_of(colliders, a) > rank_of(colliders, b):
        a, b = b, a
    narrow.tolerance = gap_tolerance(colliders, a, b, row(state.position, narrow.a))
    narrow.a = a
    narrow.b = b
    narrow.flat = share_plane(narrow, state, a, b)
    narrow.is_spatial |= not narrow.flat
    if (
        kind_of(colliders, b) == BEND
        or max(piece_count(colliders, a), piece_count(colliders, b)) > 1
    ):
        add_near_pieces(narrow, state)
    else:
        add_pieces(narrow, state, 0, 0)
    if narrow.remembers and not narrow.flat and narrow.within == math.inf:
        level_gaps(narrow, state, first)
        drop_covered_pieces(narrow, first)
    if b >= 0 and kind_of(colliders, b) == BEND:
        refuse_tilted_curve(narrow, state, first, a, b)
        refuse_tilted_curve(narrow, state, first, b, a)


@kernel(inline=True)
def rank_of(colliders: Colliders, i: int) -> int:
    """A capsule comes after a ball, and before any other shape."""
    count = 2 * piece_count(colliders, i) - (kind_of(colliders, i) == CAPSULE)
    return count + (1 << 32 if kind_of(colliders, i) == BEND else 0)


@kernel(inline=True)
def is_tilted(colliders: Colliders, state: State, i: int) -> bool:
    q = state.orientation
    return is_non_spherical(colliders, i) and bool(q[i, 1] != 0.0 or q[i, 2] != 0.0)


@kernel(inline=True)
def share_plane(narrow: NarrowPhase, state: State, a: int, b: int) -> bool:
    """Whether two shapes can meet as plane figures."""
    colliders = narrow.colliders
    level = 0.0
    for side in range(2):
        i = b if side else a
        depth = half_depth_of(colliders, i)
        solid = 0.0 < depth < math.inf or kind_of(colliders, i) in (CYLINDER, CAPSULE)
        if kind_of(colliders, i) == POLYHEDRON or (
            solid and colliders.mobile[i] and not narrow.planar
        ):
            return False
        level = max(level, depth if depth == math.inf or not colliders.mobile[i] else 0.0)
    if is_tilted(colliders, state, a) or is_tilted(colliders, state, b):
        plates = half_depth_of(colliders, a) == 0.0 == half_depth_of(colliders, b)
        prisms = kind_of(colliders, a) == PRISM == kind_of(colliders, b)
        return plates and prisms and are_coplanar(colliders, state, a, b)
    if b < 0:
        return bool(colliders.walls.normal[b, 2] == 0.0)
    return bool(abs(state.position[a, 2] - state.position[b, 2]) <= level)


@kernel
def are_coplanar(colliders: Colliders, state: State, a: int, b: int) -> bool:
    up = to_world(state.orientation, a, Vec(0.0, 0.0, 1.0))
    apart = dot(up, row(state.position, a) - row(state.position, b))
    lean = extent(up - to_world(state.orientation, b, Vec(0.0, 0.0, 1.0)))
    return bool(max(lean, abs(apart) / (colliders.bound[a] + colliders.bound[b])) <= IN_PLANE)


@kernel
def refuse_tilted_curve(narrow: NarrowPhase, state: State, first: int, a: int, b: int) -> None:
    colliders = narrow.colliders
    free = kind_of(colliders, a) == BEND and colliders.mobile[a]
    if not (free and is_non_spherical(colliders, b) and is_tilted(colliders, state, a)):
        return
    for point in narrow.points.table[first : narrow.points.count]:
        if point.gap <= narrow.tolerance:
            state.culprit = a
            state.other = b
            raise Fault(TILTED_CURVE)


@kernel
def look_distance(colliders: Colliders, a: int, b: int) -> float:
    """How far ahead a looks for pieces of b: further if they are few."""
    ahead = max(LEAST_LOOK, 4.0 / (16 + piece_count(colliders, b))) * colliders.size[b]
    if has_crossings(colliders.pieces, b):  # or it would forget which stretch it is on
        ahead = min(
            ahead, 2.0 * HOP * colliders.pieces.crossings[colliders.pieces.first_crossing[b]].loop
        )
    ahead = max(colliders.size[a], ahead)
    if kind_of(colliders, b) == PRISM and colliders.is_track[b]:  # each corner ends a trial step
        last = colliders.pieces.table[colliders.first[b + 1] - 1]
        ahead = min(
            ahead, STRETCHES_AHEAD * (last.distance + last.length) / piece_count(colliders, b)
        )
    return float(ahead)


@kernel
def add_near_pieces(narrow: NarrowPhase, state: State) -> None:
    colliders = narrow.colliders
    pieces = narrow.colliders.pieces
    a = narrow.a
    b = narrow.b
    if b < 0:
        for k in range(piece_count(colliders, a)):
            add_pieces(narrow, state, k, 0)
        return
    p = local_place(colliders, state, b, row(state.position, a))
    current = -1
    ahead = look_distance(colliders, a, b)
    look = narrow.within if narrow.within < math.inf else ahead
    if has_crossings(pieces, b):
        current = find_current_piece(narrow.riders, colliders, state, a, b, p, max(look, ahead))
        if narrow.remembers:
            remember_current_piece(narrow.riders, state, a, b, current)
    if narrow.within == math.inf:
        for _ in range(64):
            if next_near(pieces, b, -1, p, colliders.bound[a] + look) >= 0:
                break
            look *= 2.0
    if narrow.within == math.inf:
        narrow.clear = look
    for k in range(max(1, piece_count(colliders, a))):
        centre = p
        radius = colliders.bound[a] + look
        if is_non_spherical(colliders, a):
            piece = pieces.table[colliders.first[a] + k]
            centre = local_place(
                colliders, state, b, place(colliders, state, a, as_vec(piece.centre))
            )
            radius = piece.bound + look
        j = next_near(pieces, b, -1, centre, radius)
        while j >= 0:
            if not is_passed(colliders, b, current, j):
                add_pieces(narrow, state, k, j)
            j = next_near(pieces, b, j, centre, radius)


@kernel
def add_pieces(narrow: NarrowPhase, state: State, of_a: int, of_b: int) -> None:
    """The points of two pieces, each numbered within its body."""
    colliders = narrow.colliders
    points = narrow.points
    first = points.count
    narrow.piece_a = piece_number(colliders, narrow.a, of_a)
    narrow.piece_b = piece_number(colliders, narrow.b, of_b)
    add_by_kinds(narrow, state)
    if narrow.remembers and narrow.within == math.inf and min(narrow.piece_a, narrow.piece_b) >= 0:
        settle_tie(narrow, state, first)
    if of_a or of_b:
        for point in points.table[first : points.count]:
            point.which = (point.which + 4099 * (of_a + 257 * of_b)) % (1 << 20)


@kernel(inline=True)
def piece_number(colliders: Colliders, i: int, own: int) -> int:
    return int(colliders.first[i] + own) if is_non_spherical(colliders, i) else -1


@kernel
def settle_tie(narrow: NarrowPhase, state: State, first: int) -> None:
    """If the pieces seem to strike, take the features that meet a moment later."""
    points = narrow.points
    way = way_past_tie(narrow, state, first)
    if not extent(way):
        return
    here = row(state.position, narrow.a)
    put(state.position, narrow.a, here + way)
    points.count = first
    add_by_kinds(narrow, state)
    put(state.position, narrow.a, here)
    for k in range(first, points.count):
        note(points.table[k], locate(points, state, k))


@kernel
def add_by_kinds(narrow: NarrowPhase, state: State) -> None:
    """The points of the current two pieces."""
    colliders = narrow.colliders
    a = narrow.a
    b = narrow.b
    kind_a = kind_of(colliders, a)
    kind_b = kind_of(colliders, b)
    first = narrow.points.count
    is_round = kind_a == NONE or (kind_a == CYLINDER and narrow.flat)
    radius = radius_against(colliders, a, b) if kind_a == NONE else colliders.rolling_radius[a]
    centre = Vec(0.0, 0.0, 0.0)
    if kind_a == CAPSULE:
        call(narrow.capsules_on_bends if kind_b == BEND else narrow.capsules, state)
    elif kind_b == BEND and is_round:
        call(narrow.spheres_on_bends, state, radius)
    elif kind_a == BEND or kind_b == BEND:
        call(narrow.shapes_on_bends, state)
    elif is_round:
        add_sphere(narrow, state, a, centre, radius, b, narrow.piece_b, 0)
    elif not narrow.flat:
        call(
            narrow.cylinders if kind_a == CYLINDER or kind_b == CYLINDER else narrow.polyhedra,
            state,
        )
    elif kind_b == CYLINDER:
        add_sphere(narrow, state, b, centre, colliders.rolling_radius[b], a, narrow.piece_a, 0)
    elif b < 0:
        add_outline_on_wall(narrow, state)
    else:
        add_two_outlines(narrow, state)
    if narrow.within < math.inf and kind_b == PRISM and colliders.is_track[b]:
        smooth_join(narrow, state, first, radius if is_round else 0.0)
