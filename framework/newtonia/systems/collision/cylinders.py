"""The contact points of a cylinder with a wall, a polyhedron or another cylinder.

Every pair of features that could touch is tried: rims, sides and ends against vertices, edges and
faces. Each offers its normal as a separating axis. Those are kept that agree with the best axis.
"""

import math

from newtonia.core.base.tolerances import SLIGHT
from newtonia.core.jit import Record, Vec, Vectors, kernel
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import (
    Arc,
    closest_points,
    common_normal,
    line,
    nearest_on,
    perpendicular,
)
from newtonia.systems.collision.colliders import smaller_size
from newtonia.systems.collision.curved import add_traced
from newtonia.systems.collision.hulls import (
    beside_edge,
    beside_face,
    facing_face,
    first_vertex,
    lowest_along,
)
from newtonia.systems.collision.manifold import (
    add_point,
    local_direction,
    local_place,
    locate,
    measure_last,
    note,
    remove_point,
    remove_repeats,
)
from newtonia.systems.collision.narrow_phase import NarrowPhase, look_ahead, merit
from newtonia.systems.collision.nearest import distance_to
from newtonia.systems.collision.pieces import CYLINDER, is_thin
from newtonia.systems.collision.polyhedra import edge_arc, load_beside
from newtonia.systems.collision.rims import (
    PlacedCylinder,
    add_rims,
    lowest_of,
    place_cylinder,
    rim_at,
    rim_centre,
    rim_count,
    spoke_where,
)
from newtonia.systems.collision.tolerances import EDGE_BIAS, PARALLEL
from newtonia.systems.laws.wall_bounce import wall_feature

# The rows of `Search.vectors`.
AXIS = 0
NUDGE = 1
ALIGNED = math.cos(1e-6)  # between the axis and the normal of a point that touches
SIDE_BY_SIDE = 1e-6  # a line within this angle of a cylinder's axis meets it only at their ends


class Search(Record):
    """For the best axis, from the other shape towards the cylinder. The other is `narrow.hull_a`,
    unless it is a cylinder too."""

    narrow: NarrowPhase
    vectors: Vectors
    height: float = 0.0
    best: float = 0.0  # that height's `merit`
    greatest: float = 0.0  # of all heights
    tie: float = 0.0
    margin: float = 0.0  # a point may lie this far off its features


@kernel
def add_points(search: Search, state: State) -> None:
    """The hook `NarrowPhase.cylinders`."""
    narrow = search.narrow
    table = search.narrow.colliders.pieces.table
    a = narrow.a
    b = narrow.b
    of_a = narrow.piece_a
    of_b = narrow.piece_b
    first = narrow.points.count
    if b < 0:
        at, n, _ = wall_feature(narrow.colliders.walls, b)
        add_rims(narrow, state, place_cylinder(narrow, state, a, of_a, 0.0), b, -1, at, n)
        return
    if table[of_a].kind != CYLINDER:
        a, b, of_a, of_b = b, a, of_b, of_a
    skin = narrow.colliders.skin if is_thin(table[of_a]) and is_thin(table[of_b]) else 0.0
    if table[of_b].kind == CYLINDER:
        cylinders = (
            place_cylinder(narrow, state, a, of_a, skin),
            place_cylinder(narrow, state, b, of_b, skin),
        )
        add_two_cylinders(search, state, cylinders[0], cylinders[1])
    else:
        load_beside(narrow, narrow.hull_a, state, b, of_b, a, skin)
        add_cylinder_and_hull(search, state, place_cylinder(narrow, state, a, of_a, 0.0))
    for point in narrow.points.table[first : narrow.points.count]:
        point.slack += 2.0 * skin


@kernel
def begin_search(search: Search, state: State, a: int, b: int) -> None:
    narrow = search.narrow
    search.best = -math.inf
    search.greatest = -math.inf
    nudge, search.tie = look_ahead(narrow, state, a, b)
    put(search.vectors, NUDGE, nudge)
    soft = EDGE_BIAS * smaller_size(narrow.colliders, a, b)
    search.margin = 8.0 * narrow.tolerance if narrow.within == math.inf else soft


@kernel
def height_along(search: Search, cylinder: PlacedCylinder, other: PlacedCylinder, n: Vec) -> float:
    """Of the cylinder over the other; or over the hull, if `other` is the cylinder itself."""
    if other.body == cylinder.body:
        return lowest_of(cylinder, n) + lowest_along(search.narrow.hull_a, -n)
    return lowest_of(cylinder, n) + lowest_of(other, -n)


@kernel
def try_axis(search: Search, cylinder: PlacedCylinder, other: PlacedCylinder, n: Vec) -> None:
    """Both ways along it."""
    for way in (n, -n):
        height = height_along(search, cylinder, other, way)
        score = merit(height, dot(way, row(search.vectors, NUDGE)), search.tie)
        search.greatest = max(search.greatest, height)
        if score > search.best + search.narrow.tolerance / 2:  # so that the first of equals wins
            search.best = score
            search.height = height
            put(search.vectors, AXIS, way)


@kernel
def add_cylinder_and_hull(search: Search, state: State, cylinder: PlacedCylinder) -> None:
    narrow = search.narrow
    hull = search.narrow.hull_a
    points = search.narrow.points
    first = points.count
    bound = math.hypot(cylinder.radius, cylinder.half_height)
    begin_search(search, state, cylinder.body, hull.body)
    for k in range(hull.faces):
        try_axis(search, cylinder, cylinder, row(hull.normal, k))
    if search.height > narrow.within:
        return
    if cylinder.radius:
        try_axis(search, cylinder, cylinder, cylinder.axis)
        try_axis(
            search,
            cylinder,
            cylinder,
            distance_to(narrow.colliders, state, hull.body, hull.piece, cylinder.centre)[1],
        )
    if cylinder.radius:
        for k in range(hull.vertices):
            if norm(row(hull.vertex, k) - cylinder.centre) < 2.0 * bound:
                add_vertex(search, state, cylinder, k)
    for k in range(hull.edges):
        edge = edge_arc(hull, k)
        foot = nearest_on(edge, cylinder.centre).at
        if (
            math.hypot(norm(foot - cylinder.centre), max(0.0, beside_edge(hull, k, foot)))
            < 2.0 * bound
        ):
            add_edge(search, state, cylinder, k, line(foot, edge.tangent))
    face = facing_face(hull, row(search.vectors, AXIS))
    start = points.count
    at = row(hull.vertex, first_vertex(hull, face))
    add_rims(narrow, state, cylinder, hull.body, hull.piece, at, row(hull.normal, face))
    for k in range(points.count - 1, start - 1, -1):
        if beside_face(hull, face, as_vec(points.table[k].place)) > search.margin:
            remove_point(points, k)
    keep_agreeing(search, state, cylinder, cylinder, first)


@kernel
def add_vertex(search: Search, state: State, cylinder: PlacedCylinder, k: int) -> None:
    """A vertex of the hull, against the nearer end and against the side."""
    narrow = search.narrow
    hull = search.narrow.hull_a
    zero = Vec(0.0, 0.0, 0.0)
    p = row(hull.vertex, k)
    corner = row(hull.own_vertex, k)
    up = dot(p - cylinder.centre, cylinder.axis)
    spoke = perpendicular(cylinder.axis, p - cylinder.centre)
    out = dot(p - cylinder.centre, spoke)
    if out <= cylinder.radius + search.margin:
        for side in (-1.0, 1.0):
            end = Vec(0.0, 0.0, side * cylinder.half_height), Vec(0.0, 0.0, side), True
            add_point(narrow.points, hull.body, corner, 0.0, cylinder.body, end)
            measure_last(narrow.points, state, 32 + 2 * k, hull.piece, cylinder.piece)
    if abs(up) <= cylinder.half_height + search.margin and cylinder.half_height:
        try_axis(search, cylinder, cylinder, spoke)
        axis = zero, Vec(0.0, 0.0, 1.0), False
        add_point(
            narrow.points, hull.body, corner, 0.0, cylinder.body, axis
        ).other_radius = cylinder.radius
        measure_last(narrow.points, state, 33 + 2 * k, hull.piece, cylinder.piece)
    elif out > cylinder.radius:
        apart = p - rim_at(cylinder, int(up > 0.0), spoke).at
        try_axis(search, cylinder, cylinder, apart / norm(apart))


@kernel
def add_edge(search: Search, state: State, cylinder: PlacedCylinder, k: int, edge: Arc) -> None:
    """An edge of the hull, against the side and both rims."""
    hull = search.narrow.hull_a
    points = search.narrow.points
    for j in range(1 + 3 * rim_count(cylinder)):
        own = (
            line(cylinder.centre, cylinder.axis)
            if j == 0
            else guess_for_line(cylinder, (j - 1) // 3, edge, (j - 1) % 3)
        )
        own, other, n, usable = meet(
            search, cylinder, cylinder, own, edge, cylinder.radius if j == 0 else 0.0
        )
        within = (
            j > 0
            or abs(dot(own.at - cylinder.centre, cylinder.axis))
            <= cylinder.half_height + search.margin
        )
        if usable and within and beside_edge(hull, k, other.at) <= search.margin:
            add_traced(points, state, cylinder.body, own, hull.body, other, n)
            points.table[points.count - 1].radius = cylinder.radius if j == 0 else 0.0
            measure_last(points, state, 512 + 8 * k + j, cylinder.piece, hull.piece)


@kernel
def guess_for_line(cylinder: PlacedCylinder, end: int, edge: Arc, which: int) -> Arc:
    """Where a rim may be nearest to a line: under it, on either side; or by where it pierces."""
    offset = edge.at - rim_centre(cylinder, end)
    rise = dot(edge.tangent, cylinder.axis)
    if which == 2:
        pierces = (
            abs(rise) * offset
            - math.copysign(1.0, rise) * dot(offset, cylinder.axis) * edge.tangent
        )
        return rim_at(cylinder, end, perpendicular(cylinder.axis, pierces))
    w = cross(cylinder.axis, edge.tangent)
    return rim_at(
        cylinder,
        end,
        spoke_where(cylinder.axis, w, dot(w, offset) / cylinder.radius, 1.0 - 2.0 * which),
    )


@kernel
def meet(
    search: Search,
    cylinder: PlacedCylinder,
    other: PlacedCylinder,
    own: Arc,
    theirs: Arc,
    radii: float,
) -> tuple[Arc, Arc, Vec, bool]:
    """The closest points of two features and their normal, which is tried as an axis; and whether
    they make a contact that can be followed."""
    own, theirs, found = closest_points(own, nearest_on(theirs, own.at))
    angle = norm(cross(own.tangent, theirs.tangent))
    size = cylinder.radius or cylinder.half_height
    straight = dot(own.bend, own.bend) + dot(theirs.bend, theirs.bend) == 0.0
    if straight and angle < SIDE_BY_SIDE:
        try_axis(search, cylinder, other, perpendicular(cylinder.axis, own.at - theirs.at))
        return own, theirs, cylinder.axis, False
    n = common_normal(own, theirs, size)
    try_axis(search, cylinder, other, n)
    return own, theirs, n, found and (radii > 0.0 or angle > PARALLEL)


@kernel
def add_two_cylinders(search: Search, state: State, a: PlacedCylinder, b: PlacedCylinder) -> None:
    narrow = search.narrow
    first = search.narrow.points.count
    begin_search(search, state, a.body, b.body)
    try_axis(search, a, b, a.axis)
    try_axis(search, a, b, b.axis)
    if norm(a.centre - b.centre) > 0.0:
        try_axis(search, a, b, (a.centre - b.centre) / norm(a.centre - b.centre))
    if search.height > narrow.within:
        return
    add_on_side(search, state, a, b, a, line(a.centre, a.axis), a.radius, 32)
    for own, other in ((a, b), (b, a)):
        for j in range(3 * rim_count(own)):
            rim = guess_for_line(own, j // 3, line(other.centre, other.axis), j % 3)
            add_on_side(
                search, state, a, b, own, rim, 0.0, 33 + j + (8 if own.body == a.body else 0)
            )
    for end in range(rim_count(a)):
        for other_end in range(rim_count(b)):
            add_rim_on_rim(search, state, a, b, end, other_end)
    n = row(search.vectors, AXIS)
    add_on_end(search, state, a, b, n)
    add_on_end(search, state, b, a, -n)
    keep_agreeing(search, state, a, b, first)


@kernel
def add_on_side(
    search: Search,
    state: State,
    a: PlacedCylinder,
    b: PlacedCylinder,
    own: PlacedCylinder,
    feature: Arc,
    radius: float,
    which: int,
) -> None:
    """The axis or a rim of one of the two, against the other's side."""
    other = b if own.body == a.body else a
    points = search.narrow.points
    here, there, n, usable = meet(
        search, a, b, feature, line(other.centre, other.axis), other.radius
    )
    past = abs(dot(there.at - other.centre, other.axis)) - other.half_height
    past = max(past, abs(dot(here.at - own.centre, own.axis)) - own.half_height)
    if usable and past <= search.margin:
        add_traced(points, state, own.body, here, other.body, there, n)
        points.table[points.count - 1].radius = radius
        points.table[points.count - 1].other_radius = other.radius
        measure_last(points, state, which, own.piece, other.piece)


@kernel
def add_rim_on_rim(
    search: Search, state: State, a: PlacedCylinder, b: PlacedCylinder, end: int, other_end: int
) -> None:
    """Where a's rim touches b's, it is both in that rim's plane and at its radius."""
    apart = rim_centre(b, other_end) - rim_centre(a, end)
    points = search.narrow.points
    if norm(apart) > 2.0 * (a.radius + b.radius):
        return
    theirs = rim_at(b, other_end, perpendicular(b.axis, -apart))
    for j in range(4):
        w = b.axis
        value = dot(b.axis, apart)
        if j >= 2:
            w = 2.0 * apart
            value = a.radius**2 + dot(apart, apart) - b.radius**2
        own = rim_at(a, end, spoke_where(a.axis, w, value / a.radius, 1.0 - 2.0 * (j % 2)))
        here, there, n, usable = meet(search, a, b, own, theirs, 0.0)
        if usable:
            add_traced(points, state, a.body, here, b.body, there, n)
            measure_last(points, state, 64 + 8 * end + 4 * other_end + j, a.piece, b.piece)


@kernel
def add_on_end(
    search: Search, state: State, own: PlacedCylinder, other: PlacedCylinder, n: Vec
) -> None:
    points = search.narrow.points
    end = int(dot(n, other.axis) > 0.0)
    start = points.count
    centre = rim_centre(other, end)
    add_rims(
        search.narrow,
        state,
        own,
        other.body,
        other.piece,
        centre,
        other.axis if end else -other.axis,
    )
    for k in range(points.count - 1, start - 1, -1):
        points.table[k].which += 128 if own.body > other.body else 0
        if (
            norm(cross(as_vec(points.table[k].place) - centre, other.axis))
            > other.radius + search.margin
        ):
            remove_point(points, k)


@kernel
def keep_agreeing(
    search: Search, state: State, cylinder: PlacedCylinder, other: PlacedCylinder, first: int
) -> None:
    narrow = search.narrow
    points = search.narrow.points
    axis = row(search.vectors, AXIS)
    exact = narrow.within == math.inf
    least = math.inf
    narrow.least = min(narrow.least, search.greatest)
    for k in range(points.count - 1, first - 1, -1):
        point = points.table[k]
        agreement = dot(as_vec(point.normal), axis if point.a == cylinder.body else -axis)
        if agreement < 0.0 and point.traced and not point.on_face:
            assign(points.traces[k].facing, -as_vec(points.traces[k].facing))
            note(point, locate(points, state, k))
            agreement = -agreement
        needed = 0.7 if point.gap > search.margin else ALIGNED if exact else 0.9
        n = as_vec(point.normal) if point.a == cylinder.body else -as_vec(point.normal)
        separates = height_along(search, cylinder, other, n) >= point.gap - search.margin
        too_deep = point.gap * agreement < search.greatest - (
            narrow.tolerance if exact else 2.0 * search.margin
        )
        if (
            (agreement < needed and not (exact and separates and agreement > 0.9))
            or too_deep
            or point.gap > narrow.within
        ):
            remove_point(points, k)
        else:
            least = min(least, point.gap)
    remove_repeats(points, first, SLIGHT * cylinder.radius + 2.0 * search.margin, narrow.tolerance)
    # Apart, a plane between them is sure to close first. Deep in each other, it shows the way out.
    apart = (
        exact and search.height > search.margin and least > 1.001 * search.height + search.margin
    )
    if apart or (search.greatest < -search.margin and least > 0.5 * search.greatest):
        hull = narrow.hull_a
        b, piece = (
            (hull.body, hull.piece) if other.body == cylinder.body else (other.body, other.piece)
        )
        add_plane(search, state, cylinder, b, piece)


@kernel
def add_plane(search: Search, state: State, cylinder: PlacedCylinder, b: int, piece: int) -> None:
    narrow = search.narrow
    n = row(search.vectors, AXIS)
    at = cylinder.centre + (lowest_of(cylinder, n) - dot(n, cylinder.centre) - search.height) * n
    if cylinder.radius:
        add_rims(narrow, state, cylinder, b, piece, at, n)
        return
    colliders = narrow.colliders
    plane = local_place(colliders, state, b, at), local_direction(colliders, state, b, n), True
    add_point(
        narrow.points,
        cylinder.body,
        local_place(colliders, state, cylinder.body, at + search.height * n),
        0.0,
        b,
        plane,
    )
    measure_last(narrow.points, state, 0, -1, -1)
