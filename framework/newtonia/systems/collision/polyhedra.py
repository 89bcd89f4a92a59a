"""The contact points of two convex polyhedra, or of one and a wall. A prism counts as one.

The face along the best separating axis is the reference, and the other's face that lies most nearly
on it is the incident one. They touch, if at all, at the corners of the patch that those two share.
"""

import math

from newtonia.core.base.tolerances import ALIKE, MOST_SWING
from newtonia.core.jit import Record, Vec, kernel
from newtonia.core.numerics.vectors import as_vec, cross, dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import Arc, line
from newtonia.systems.collision.clipping import (
    CROSSING,
    INCIDENT_VERTEX,
    Patch,
    begin_patch,
    clip_patch,
)
from newtonia.systems.collision.colliders import smaller_size
from newtonia.systems.collision.curved import add_traced
from newtonia.systems.collision.hulls import (
    Hull,
    beside_edge,
    edge_of,
    first_vertex,
    load_hull,
    lowest_along,
)
from newtonia.systems.collision.manifold import (
    Point,
    add_point,
    local_direction,
    local_place,
    measure_last,
    remove_point,
    remove_repeats,
)
from newtonia.systems.collision.narrow_phase import NarrowPhase, look_ahead
from newtonia.systems.collision.pieces import is_thin
from newtonia.systems.collision.separating_axis import (
    best_edges,
    best_face,
    face_beside,
    incident_face,
)
from newtonia.systems.collision.tolerances import EDGE_BIAS, MOST_POINTS, PARALLEL, TOGETHER
from newtonia.systems.laws.wall_bounce import wall_feature

HullFeature = tuple[Hull, int]  # a hull, and the number of a face, an edge or a vertex of it


class Polyhedra(Record):
    narrow: NarrowPhase
    patch: Patch = Record.blank()


@kernel
def add_points(work: Polyhedra, state: State) -> None:
    """The hook `NarrowPhase.polyhedra`."""
    narrow = work.narrow
    table = work.narrow.colliders.pieces.table
    first = narrow.points.count
    skin = 0.0
    if narrow.b < 0:
        add_on_wall(narrow, state)
    else:
        if is_thin(table[narrow.piece_a]) and is_thin(table[narrow.piece_b]):
            skin = narrow.colliders.skin
        load_beside(narrow, narrow.hull_a, state, narrow.a, narrow.piece_a, narrow.b, skin)
        load_beside(narrow, narrow.hull_b, state, narrow.b, narrow.piece_b, narrow.a, skin)
        nudge, tie = look_ahead(narrow, state, narrow.a, narrow.b)
        if not add_two_hulls(work, state, nudge, tie):
            add_two_hulls(work, state, Vec(0.0, 0.0, 0.0), math.inf)
    for point in narrow.points.table[first : narrow.points.count]:
        point.slack += 2.0 * skin
    if narrow.within == math.inf:
        remove_repeats(narrow.points, first, 16.0 * narrow.tolerance + 3.0 * skin, narrow.tolerance)
    else:
        keep_few(narrow, first)


@kernel
def load_beside(
    narrow: NarrowPhase, hull: Hull, state: State, body: int, piece: int, other: int, skin: float
) -> None:
    reach = 4.0 * (narrow.colliders.bound[other] + narrow.colliders.bound[body])
    load_hull(hull, state, body, piece, row(state.position, other), reach, skin)


@kernel
def add_on_wall(narrow: NarrowPhase, state: State) -> None:
    colliders = narrow.colliders
    hull = narrow.hull_a
    a = narrow.a
    b = narrow.b
    load_hull(hull, state, a, narrow.piece_a, Vec(0.0, 0.0, 0.0), 0.0, 0.0)
    n = row(colliders.walls.normal, b)
    highest = min(
        lowest_along(hull, n) + colliders.bound[a], colliders.walls.offset[b] + narrow.within
    )
    for k in range(hull.vertices):
        if dot(n, row(hull.vertex, k)) <= highest:
            add_point(
                narrow.points, a, row(hull.own_vertex, k), 0.0, b, wall_feature(colliders.walls, b)
            )
            measure_last(narrow.points, state, k, narrow.piece_a, -1)


@kernel
def add_two_hulls(work: Polyhedra, state: State, nudge: Vec, tie: float) -> bool:
    """Gives False, and adds nothing, if looking ahead has taken one right through the other."""
    narrow = work.narrow
    a = work.narrow.hull_a
    b = work.narrow.hull_b
    exact = narrow.within == math.inf
    bias = narrow.tolerance if exact else EDGE_BIAS * smaller_size(narrow.colliders, a.body, b.body)
    height, reference = best_face(b, a, nudge, tie)
    if height > narrow.within:
        return True
    other_height, other_reference = best_face(a, b, -nudge, tie)
    if other_height > narrow.within:
        return True
    if other_height > height + 0.5 * bias:
        a, b, nudge, height, reference = b, a, -nudge, other_height, other_reference
    edge_height, edge_a, edge_b, axis = best_edges(a, b, nudge, tie, height + bias)
    narrow.least = min(narrow.least, edge_height + bias)
    if tie < math.inf and is_far_side(a, b, row(b.normal, reference) if edge_a < 0 else axis):
        return False
    if edge_a < 0:
        # Bodies still apart are kept off the whole plane, which is safe however they slide.
        margin = 8.0 * narrow.tolerance if height <= 5.0 * narrow.tolerance else math.inf
        for k in range(b.faces):
            # In a pile, what hangs over the edge of the face may come down on one much like it.
            is_like = not exact and dot(row(b.normal, k), row(b.normal, reference)) > ALIKE
            if k == reference or is_like:
                add_over_face(work, state, a, (b, k), margin if exact else bias)
    elif edge_height <= narrow.within:
        add_crossed_edges(work, state, (a, edge_a), (b, edge_b), axis, edge_height)
    return True


@kernel(inline=True)
def is_far_side(a: Hull, b: Hull, n: Vec) -> bool:
    """Whether a is more nearly clear of b against this axis than along it. Thin pieces can be."""
    height = lowest_along(a, n) + lowest_along(b, -n)
    return height < 0.0 and lowest_along(a, -n) + lowest_along(b, n) > height


@kernel
def add_over_face(
    work: Polyhedra, state: State, a: Hull, reference: HullFeature, margin: float
) -> None:
    """The points of a that lie over a face, or no more than the margin beside it."""
    b, k = reference
    incident = incident_face(a, row(b.normal, k))
    begin_patch(work.patch, a, incident)
    if margin < math.inf:
        clip_patch(work.patch, b, k, margin)
    add_patch(work, state, (a, incident), reference, -1, -1)


@kernel
def add_crossed_edges(
    work: Polyhedra, state: State, first: HullFeature, second: HullFeature, n: Vec, height: float
) -> None:
    """Their point, and those of the faces beside them, which may be about to lie flat."""
    narrow = work.narrow
    a, edge_a = first
    b, edge_b = second
    exact = narrow.within == math.inf
    incident = face_beside(a, edge_a, -n)
    reference = face_beside(b, edge_b, n)
    if -dot(n, row(a.normal, incident)) > dot(n, row(b.normal, reference)):
        a, b, edge_a, edge_b, incident, reference, n = b, a, edge_b, edge_a, reference, incident, -n
    if abs(dot(n, cross(row(a.direction, edge_a), row(b.direction, edge_b)))) < PARALLEL:
        add_beside_parallel(narrow, state, (a, edge_a), (b, edge_b), n, height)
    else:
        at = as_vec(add_crossing(narrow, state, (a, edge_a), (b, edge_b), n).place)
        beside = max(beside_edge(a, edge_a, at), beside_edge(b, edge_b, at))
        if beside > (8.0 * narrow.tolerance if exact else narrow.within) and not (
            exact and height > 5.0 * narrow.tolerance
        ):
            narrow.points.count -= 1
    if dot(n, row(b.normal, reference)) > (0.7 if exact else ALIKE):
        points = narrow.points
        start = narrow.points.count
        begin_patch(work.patch, a, incident)
        clip_patch(work.patch, b, reference, 8.0 * narrow.tolerance)
        add_patch(work, state, (a, incident), (b, reference), edge_a, edge_b)
        if exact:
            for k in range(points.count - 1, start - 1, -1):
                touches = points.table[k].gap <= TOGETHER * narrow.tolerance
                if touches and not is_usable(n, as_vec(points.table[k].normal), True):
                    remove_point(points, k)


@kernel
def add_beside_parallel(
    narrow: NarrowPhase,
    state: State,
    first: HullFeature,
    second: HullFeature,
    n: Vec,
    height: float,
) -> None:
    """Edges that run side by side meet at the two ends of the stretch that they share."""
    a, edge_a = first
    b, edge_b = second
    colliders = narrow.colliders
    along = row(a.direction, edge_a)
    tail = row(a.vertex, edge_of(a, edge_a).tail)
    ends = row(b.vertex, edge_of(b, edge_b).tail), row(b.vertex, edge_of(b, edge_b).head)
    start = max(0.0, min(dot(ends[0] - tail, along), dot(ends[1] - tail, along)))
    length = dot(row(a.vertex, edge_of(a, edge_a).head) - tail, along)
    stop = min(length, max(dot(ends[0] - tail, along), dot(ends[1] - tail, along)))
    plane = (
        row(b.own_vertex, edge_of(b, edge_b).tail),
        local_direction(colliders, state, b.body, n),
        True,
    )
    if start <= stop or height > 5.0 * narrow.tolerance:
        for slot in range(2):
            corner = local_place(colliders, state, a.body, tail + (stop if slot else start) * along)
            add_point(narrow.points, a.body, corner, 0.0, b.body, plane)
            measure_last(narrow.points, state, slot, a.piece, b.piece).slack = (
                2.0 * PARALLEL * length
            )


@kernel(inline=True)
def edge_arc(hull: Hull, k: int) -> Arc:
    return line(row(hull.vertex, edge_of(hull, k).tail), row(hull.direction, k))


@kernel(inline=True)
def name_of(kind: int, first: HullFeature, second: HullFeature) -> int:
    """For two features. It is the same whichever body holds the reference."""
    a, i = first
    b, j = second
    return int(3 * (i + 401 * j) + kind if a.body < b.body else 3 * (j + 401 * i) + 2 - kind)


@kernel
def add_crossing(
    narrow: NarrowPhase, state: State, first: HullFeature, second: HullFeature, n: Vec
) -> Point:
    a, i = first
    b, j = second
    add_traced(narrow.points, state, a.body, edge_arc(a, i), b.body, edge_arc(b, j), n)
    return measure_last(narrow.points, state, name_of(CROSSING, first, second), a.piece, b.piece)


@kernel
def add_on_face(
    narrow: NarrowPhase, state: State, a: Hull, corner: Vec, face: HullFeature, which: int
) -> Point:
    b, k = face
    feature = row(b.own_vertex, first_vertex(b, k)), row(b.own_normal, k), True
    add_point(narrow.points, a.body, corner, 0.0, b.body, feature)
    return measure_last(narrow.points, state, which, a.piece, b.piece)


@kernel
def add_patch(
    work: Polyhedra,
    state: State,
    incident: HullFeature,
    reference: HullFeature,
    edge_a: int,
    edge_b: int,
) -> None:
    """All but the crossing of these two edges. In a pile, each is fixed on the incident face."""
    narrow = work.narrow
    patch = work.patch
    a, of_a = incident
    b, of_b = reference
    exact = narrow.within == math.inf
    n = row(b.normal, of_b)
    level = dot(n, row(b.vertex, first_vertex(b, of_b)))
    for corner in patch.corners[patch.start : patch.stop]:
        i = int(corner.incident)
        j = int(corner.reference)
        at = as_vec(corner.at)
        which = name_of(corner.kind, (a, i), (b, j))
        crosses = corner.kind == CROSSING
        if dot(n, at) - level > narrow.within or (crosses and i == edge_a and j == edge_b):
            continue
        touches = edge_a < 0 and dot(n, at) - level <= TOGETHER * narrow.tolerance
        if corner.kind == INCIDENT_VERTEX:
            add_on_face(narrow, state, a, row(a.own_vertex, i), reference, which)
        elif (
            exact
            and crosses
            and is_usable(n, cross(row(a.direction, i), row(b.direction, j)), touches)
        ):
            add_crossing(narrow, state, (a, i), (b, j), n)
        elif exact and not crosses and is_usable(n, row(a.normal, of_a), touches):
            add_on_face(narrow, state, b, row(b.own_vertex, j), incident, which)
        else:
            own = local_place(narrow.colliders, state, a.body, at)
            point = add_on_face(narrow, state, a, own, reference, which)
            point.slack = PARALLEL * smaller_size(narrow.colliders, a.body, b.body)


@kernel(inline=True)
def is_usable(n: Vec, own: Vec, touches: bool) -> bool:
    """Whether a point's own normal, of any length, will do. Where corners meet, it may be another
    face's, and would bar the way."""
    along = abs(dot(n, own))
    return along > PARALLEL and along > (0.999 if touches else 0.1) * norm(own)


@kernel
def keep_few(narrow: NarrowPhase, first: int) -> None:
    """For a pile: of more points, drop each time the one that adds least, but never the deepest.

    A point adds little if it is near others, or far from touching, as on top of a flat tile.
    """
    points = narrow.points
    while points.count - first > MOST_POINTS:
        table = points.table
        deepest = first
        least = math.inf
        worst = first
        for k in range(first, points.count):
            deepest = k if table[k].gap < table[deepest].gap - narrow.tolerance else deepest
        for k in range(first, points.count):
            crowding = 0.0
            for j in range(first, points.count):
                apart = as_vec(table[k].place) - as_vec(table[j].place)
                crowding += 1.0 / (dot(apart, apart) + narrow.tolerance**2) if j != k else 0.0
            worth = 1.0 / math.sqrt(crowding) - table[k].gap / MOST_SWING
            if k != deepest and worth < least:
                least = worth
                worst = k
        remove_point(points, worst)
