"""The contact points of a smooth curve with an outline, a solid, another curve or a wall.

Corners rest in its hollows, and edges on its humps. The curve has no inside, so a shape is taken to
be on the side where its centre is.
"""

import math

from newtonia.core.base.tolerances import SLIGHT
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.curves import nearest_parameter
from newtonia.core.numerics.vectors import as_vec, cross, dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import (
    Arc,
    closest_points,
    common_normal,
    line,
    nearest_on,
    perpendicular,
)
from newtonia.systems.collision.bends import (
    add_on_bend,
    foot_on,
    is_end,
    limit_travel,
    side_of,
)
from newtonia.systems.collision.colliders import Colliders, smaller_size
from newtonia.systems.collision.curved import add_traced, curve_at
from newtonia.systems.collision.cylinders import Search, add_cylinder_and_hull, guess_for_line
from newtonia.systems.collision.hulls import beside_edge, edge_of, load_hull, lowest_along
from newtonia.systems.collision.manifold import (
    Point,
    add_point,
    direction,
    local_direction,
    local_place,
    measure_last,
    place,
    remove_repeats,
)
from newtonia.systems.collision.narrow_phase import NarrowPhase, look_ahead, merit
from newtonia.systems.collision.overhang import dip_below
from newtonia.systems.collision.pieces import BEND, CYLINDER, Piece, height_outside, is_thin
from newtonia.systems.collision.polyhedra import edge_arc
from newtonia.systems.collision.riding import distance_to_chord
from newtonia.systems.collision.rims import (
    PlacedCylinder,
    lowest_of,
    place_cylinder,
    rim_at,
    rim_count,
)
from newtonia.systems.collision.tolerances import NEAR, PARALLEL, SKIN
from newtonia.systems.laws.wall_bounce import wall_feature

SHALLOW = 5 * NEAR  # an overlap of this share of a size is real, wherever its foot lies


@kernel
def add_points(search: Search, state: State) -> None:
    """The hook `NarrowPhase.shapes_on_bends`."""
    narrow = search.narrow
    colliders = search.narrow.colliders
    first = search.narrow.points.count
    piece = colliders.pieces.table[narrow.piece_a]
    if narrow.b < 0:
        add_bend_on_wall(narrow, state, piece)
        return
    bend = colliders.pieces.table[narrow.piece_b]
    centre = place(colliders, state, narrow.a, as_vec(piece.centre))
    limit_travel(narrow, bend, local_place(colliders, state, narrow.b, centre), piece.bound)
    if piece.kind == BEND:
        add_two_bends(narrow, state, piece, bend)
    elif piece.kind == CYLINDER:
        cylinder = place_cylinder(narrow, state, narrow.a, narrow.piece_a, colliders.skin)
        add_cylinder(narrow, state, cylinder, bend)
    else:
        add_hull(search, state, piece, bend, centre)
    apart = SLIGHT * smaller_size(colliders, narrow.a, narrow.b)
    remove_repeats(narrow.points, first, apart, narrow.tolerance)


@kernel(inline=True)
def is_straight(bend: Piece) -> bool:
    """Then no one place of it is nearest to an edge that lies along it, and its ends stand in."""
    return bool(bend.length <= 64.0 * SKIN * bend.radius)


@kernel(inline=True)
def middle_of(bend: Piece) -> float:
    return float(bend.low + bend.high) / 2


@kernel(inline=True)
def lies_on(narrow: NarrowPhase, bend: Piece, u: float) -> bool:
    return bool(bend.low - 8.0 * narrow.tolerance <= u <= bend.high + 8.0 * narrow.tolerance)


@kernel
def keep_if_real(narrow: NarrowPhase, state: State, point: Point, within_feature: bool) -> None:
    """Drop the newest point if it is off its features, or is only on the far side of the curve."""
    colliders = narrow.colliders
    trace = narrow.points.traces[narrow.points.count - 1]
    piece = colliders.pieces.table[narrow.piece_a]
    real = point.gap >= -SHALLOW * colliders.size[narrow.a]
    if piece.kind == BEND or is_thin(piece):
        real = point.gap >= -SHALLOW * min(piece.bound, colliders.size[narrow.b])
    elif not real:
        foot = as_vec(point.place) - point.gap * as_vec(point.normal)
        real = (
            height_outside(colliders.pieces, piece, local_place(colliders, state, narrow.a, foot))
            <= -0.1 * point.gap
        )
    if narrow.within == math.inf and abs(point.gap) <= 8.0 * narrow.tolerance:
        real &= (
            dip_below(colliders, state, point, as_vec(point.normal), as_vec(point.place))
            <= 8.0 * narrow.tolerance
        )
    on_bend = lies_on(narrow, colliders.pieces.table[narrow.piece_b], trace.other_reached)
    if not (
        real
        and within_feature
        and on_bend
        and trace.beyond < math.inf
        and point.gap <= narrow.within
    ):
        narrow.points.count -= 1


@kernel
def normal_towards(narrow: NarrowPhase, state: State, bend: Piece, u: float, centre: Vec) -> Vec:
    """The normal at u, on that side of the curve where a shape's centre is."""
    colliders = narrow.colliders
    b = narrow.b
    foot = nearest_parameter(
        colliders.pieces.curves, bend.section, local_place(colliders, state, b, centre), u
    )
    there = curve_at(colliders, state, b, bend.section, foot)
    here = curve_at(colliders, state, b, bend.section, u)
    up = cross(there.tangent, side_of(colliders, state, b, there, centre))
    return cross(up, here.tangent)


@kernel
def add_corner(
    narrow: NarrowPhase, state: State, bend: Piece, at: Vec, centre: Vec, skin: float, which: int
) -> None:
    colliders = narrow.colliders
    b = narrow.b
    u = foot_on(colliders, bend, local_place(colliders, state, b, at), 8.0 * narrow.tolerance)
    if not math.isnan(u):
        n = normal_towards(narrow, state, bend, u, centre)
        point = add_on_bend(narrow, state, line(at, Vec(0.0, 0.0, 0.0)), skin, u, n, which)
        keep_if_real(narrow, state, point, True)


@kernel
def hump_under(narrow: NarrowPhase, state: State, bend: Piece, along: Vec) -> float:
    """About the parameter at which the bend runs parallel to a line, or NaN if it nowhere does."""
    colliders = narrow.colliders
    b = narrow.b
    across = cross(direction(colliders, state, b, Vec(0.0, 0.0, 1.0)), along)
    first = dot(across, curve_at(colliders, state, b, bend.section, bend.low).tangent)
    last = dot(across, curve_at(colliders, state, b, bend.section, bend.high).tangent)
    straight = abs(first - last) * bend.length <= narrow.tolerance
    if first * last > 0.0 or straight or norm(across) < PARALLEL:
        return math.nan
    return level_place(colliders, state, b, bend, across * math.copysign(1.0, last - first))


@kernel
def level_place(colliders: Colliders, state: State, i: int, bend: Piece, n: Vec) -> float:
    """About where a bend is lowest along n, by bisection, as a guess for Newton's method."""
    low = bend.low
    high = bend.high
    for _ in range(12):
        middle = (low + high) / 2
        rises = dot(n, curve_at(colliders, state, i, bend.section, middle).tangent) > 0.0
        low, high = (low, middle) if rises else (middle, high)
    return float(low + high) / 2


@kernel
def add_line(
    narrow: NarrowPhase,
    state: State,
    bend: Piece,
    edge: Arc,
    centre: Vec,
    radius: float,
    which: int,
) -> bool:
    """Gives whether a point was added, which is then still to be judged."""
    colliders = narrow.colliders
    b = narrow.b
    u = hump_under(narrow, state, bend, edge.tangent)
    if math.isnan(u):
        return False
    hump = curve_at(colliders, state, b, bend.section, u)
    up = direction(colliders, state, b, Vec(0.0, 0.0, 1.0))
    n = normal_towards(narrow, state, bend, u, centre)
    if dot(n, hump.bend) >= 0.0:
        return False
    level = edge.tangent - dot(edge.tangent, up) * up
    above = edge.at + edge.tangent * (dot(hump.at - edge.at, level) / dot(level, level))
    add_on_bend(narrow, state, line(above, edge.tangent), radius, u, n, which)
    return True


@kernel
def add_hull(search: Search, state: State, piece: Piece, bend: Piece, centre: Vec) -> None:
    narrow = search.narrow
    colliders = search.narrow.colliders
    hull = search.narrow.hull_a
    points = narrow.points
    skin = (
        colliders.skin
        if is_thin(piece) and not (narrow.flat and piece.stop - piece.start > 2)
        else 0.0
    )
    load_hull(hull, state, narrow.a, narrow.piece_a, centre, 0.0, 0.0)
    if narrow.flat:
        for k in range(hull.vertices):
            hull.vertex[k, 2] = centre.z
    count = hull.vertices // 2 if narrow.flat else hull.vertices
    for k in range(count):
        add_corner(narrow, state, bend, row(hull.vertex, k), centre, skin, k)
    for k in range(hull.edges):
        if edge_of(hull, k).head < count and add_line(
            narrow, state, bend, edge_arc(hull, k), centre, skin, 128 + k
        ):
            point = points.table[points.count - 1]
            at = as_vec(point.place)
            n = as_vec(point.normal)
            is_lowest = dot(n, at) - lowest_along(hull, n) <= SHALLOW * colliders.size[narrow.a]
            keep_if_real(
                narrow,
                state,
                point,
                is_lowest and beside_edge(hull, k, at) <= 8.0 * narrow.tolerance,
            )
    for end in range(2):
        if is_end(colliders, bend, end) or is_straight(bend):
            corner = row(colliders.pieces.corner, bend.start + end)
            if narrow.flat:
                add_end_on_outline(narrow, state, piece, corner, skin, 1024 + end)
            else:
                up = direction(colliders, state, narrow.b, Vec(0.0, 0.0, 1.0))
                beside = nearest_on(line(place(colliders, state, narrow.b, corner), up), centre).at
                add_cylinder_and_hull(
                    search, state, PlacedCylinder(narrow.b, -1, beside, up, 0.0, 4.0 * piece.bound)
                )


@kernel
def add_end_on_outline(
    narrow: NarrowPhase, state: State, piece: Piece, corner: Vec, skin: float, which: int
) -> None:
    colliders = narrow.colliders
    pieces = narrow.colliders.pieces
    a = narrow.a
    b = narrow.b
    at = place(colliders, state, b, corner)
    at = Vec(at.x, at.y, state.position[a, 2])
    nudge, tie = look_ahead(narrow, state, b, a)
    p = local_place(colliders, state, a, at)
    ahead = local_direction(colliders, state, a, nudge)
    best = 0
    most = -math.inf
    for k in range(piece.start, piece.stop):
        face = row(pieces.face, k)
        height = merit(dot(p - row(pieces.corner, k), face), dot(ahead, face), tie)
        if height > most:
            best = k
            most = height
    feature = row(pieces.corner, best), row(pieces.face, best), True
    add_point(narrow.points, b, local_place(colliders, state, b, at), skin, a, feature)
    gap = measure_last(narrow.points, state, which, -1, narrow.piece_a).gap
    beside = height_outside(pieces, piece, p) > gap + skin + 8.0 * narrow.tolerance
    if gap > narrow.within or (
        beside and (gap <= 8.0 * narrow.tolerance or narrow.within < math.inf)
    ):
        narrow.points.count -= 1


@kernel
def add_cylinder(narrow: NarrowPhase, state: State, cylinder: PlacedCylinder, bend: Piece) -> None:
    colliders = narrow.colliders
    points = narrow.points
    u = middle_of(bend)
    n = normal_towards(narrow, state, bend, u, cylinder.centre)
    down = perpendicular(cylinder.axis, -n)
    lies_flat = abs(dot(n, cylinder.axis)) > 0.7
    if lies_flat:
        limit_tilting(narrow, state, cylinder, bend)
    for j in range(4 * rim_count(cylinder)):
        spoke = math.cos(j * math.pi / 2) * down + math.sin(j * math.pi / 2) * cross(
            cylinder.axis, down
        )
        rim = rim_at(cylinder, j // 4, spoke)
        keep_if_real(narrow, state, add_on_bend(narrow, state, rim, 0.0, u, n, j), True)
        if lies_flat:  # such an end has no lowest point
            add_corner(narrow, state, bend, rim.at, cylinder.centre, 0.0, 8 + j)
    if add_line(
        narrow,
        state,
        bend,
        line(cylinder.centre, cylinder.axis),
        cylinder.centre,
        cylinder.radius,
        16,
    ):
        point = points.table[points.count - 1]
        keep_if_real(
            narrow,
            state,
            point,
            abs(dot(as_vec(point.place) - cylinder.centre, cylinder.axis)) <= cylinder.half_height,
        )
    for end in range(2):
        if is_end(colliders, bend, end) or is_straight(bend):
            add_end_on_cylinder(
                narrow, state, cylinder, row(colliders.pieces.corner, bend.start + end), end
            )


@kernel(inline=True)
def limit_tilting(narrow: NarrowPhase, state: State, cylinder: PlacedCylinder, bend: Piece) -> None:
    """As a flat end tilts, its highest place becomes a lowest one, which no point has followed. It
    must be found before it is so deep that it would count as being on the far side."""
    colliders = narrow.colliders
    centre = local_place(colliders, state, narrow.b, cylinder.centre)
    bound = math.hypot(cylinder.radius, cylinder.half_height)
    away = 0.8 * distance_to_chord(colliders.pieces, bend, centre) - bound
    depth = max(SHALLOW * cylinder.radius, cylinder.half_height)
    narrow.clear = min(narrow.clear, max(away, depth))


@kernel
def add_end_on_cylinder(
    narrow: NarrowPhase, state: State, cylinder: PlacedCylinder, corner: Vec, end: int
) -> None:
    """The curve's end is a line along its z, which the rims and the side can cross."""
    colliders = narrow.colliders
    points = narrow.points
    b = narrow.b
    post = line(
        place(colliders, state, b, corner), direction(colliders, state, b, Vec(0.0, 0.0, 1.0))
    )
    for j in range(1 + 3 * rim_count(cylinder)):
        own = (
            line(cylinder.centre, cylinder.axis)
            if j == 0
            else guess_for_line(cylinder, (j - 1) // 3, post, (j - 1) % 3)
        )
        own, other, found = closest_points(own, nearest_on(post, own.at))
        if not found or norm(cross(own.tangent, other.tangent)) < PARALLEL:
            continue
        n = common_normal(own, other, cylinder.radius)
        n = n if dot(n, cylinder.centre - other.at) >= 0.0 else -n
        add_traced(points, state, cylinder.body, own, b, other, n)
        points.table[points.count - 1].radius = 0.0 if j else cylinder.radius
        point = measure_last(points, state, 32 + 8 * end + j, cylinder.piece, -1)
        is_lowest = dot(n, as_vec(point.place)) - lowest_of(cylinder, n) <= NEAR * cylinder.radius
        within = (
            abs(dot(own.at - cylinder.centre, cylinder.axis))
            <= cylinder.half_height + 8.0 * narrow.tolerance
        )
        if not (is_lowest and within and point.gap <= narrow.within):
            points.count -= 1


@kernel
def add_own_bend(
    narrow: NarrowPhase, state: State, piece: Piece, own_u: float, on_b: Arc, n: Vec, u: float
) -> Point:
    """a's bend near `own_u`, against b's curve at u; or if that is NaN against the wall."""
    colliders = narrow.colliders
    points = narrow.points
    own = curve_at(colliders, state, narrow.a, piece.section, own_u)
    trace = add_traced(points, state, narrow.a, own, narrow.b, on_b, n)
    trace.section = piece.section
    trace.u = own_u
    if math.isnan(u):
        points.table[points.count - 1].on_face = True
    else:
        trace.other_section = colliders.pieces.table[narrow.piece_b].section
        trace.other_u = u
    return measure_last(points, state, 0, narrow.piece_a, narrow.piece_b)


@kernel
def add_bend_on_wall(narrow: NarrowPhase, state: State, piece: Piece) -> None:
    colliders = narrow.colliders
    points = narrow.points
    a = narrow.a
    b = narrow.b
    at, n, _ = wall_feature(colliders.walls, b)
    first = dot(n, curve_at(colliders, state, a, piece.section, piece.low).tangent)
    last = dot(n, curve_at(colliders, state, a, piece.section, piece.high).tangent)
    if first < 0.0 <= last and (last - first) * piece.length > narrow.tolerance:
        add_own_bend(
            narrow,
            state,
            piece,
            level_place(colliders, state, a, piece, n),
            line(at, n),
            n,
            math.nan,
        )
        if points.traces[points.count - 1].beyond > 8.0 * narrow.tolerance:
            points.count -= 1
    for end in range(2):
        if is_straight(piece) or is_end(colliders, piece, end):
            add_point(
                points, a, row(colliders.pieces.corner, piece.start + end), 0.0, b, (at, n, True)
            )
            measure_last(points, state, 1 + end, -1, -1)


@kernel
def facing_parameters(
    narrow: NarrowPhase, state: State, piece: Piece, bend: Piece
) -> tuple[float, float]:
    """The middle of the shorter bend, and the place of the longer that is nearest to it."""
    colliders = narrow.colliders
    swapped = piece.length > bend.length
    i, j = (narrow.b, narrow.a) if swapped else (narrow.a, narrow.b)
    short, long = (bend, piece) if swapped else (piece, bend)
    at = curve_at(colliders, state, i, short.section, middle_of(short)).at
    u = nearest_parameter(
        colliders.pieces.curves, long.section, local_place(colliders, state, j, at), middle_of(long)
    )
    return (u, middle_of(short)) if swapped else (middle_of(short), u)


@kernel
def add_two_bends(narrow: NarrowPhase, state: State, piece: Piece, bend: Piece) -> None:
    colliders = narrow.colliders
    points = narrow.points
    a = narrow.a
    b = narrow.b
    own_u, u = facing_parameters(narrow, state, piece, bend)
    own = curve_at(colliders, state, a, piece.section, own_u)
    other = curve_at(colliders, state, b, bend.section, u)
    astray = abs(own_u - middle_of(piece)) + abs(u - middle_of(bend))
    if abs(dot(own.tangent, other.tangent)) > 0.8 and astray < bend.length + piece.length:
        n = cross(direction(colliders, state, b, Vec(0.0, 0.0, 1.0)), other.tangent)
        n = n if dot(n, own.bend - other.bend) > 0.0 else -n
        point = add_own_bend(narrow, state, piece, own_u, other, n, u)
        keep_if_real(
            narrow, state, point, lies_on(narrow, piece, points.traces[points.count - 1].reached)
        )
    for _ in range(2):  # the ends of each, on the other
        piece = colliders.pieces.table[narrow.piece_a]
        bend = colliders.pieces.table[narrow.piece_b]
        for end in range(2):
            if is_end(colliders, piece, end):
                at = place(
                    colliders, state, narrow.a, row(colliders.pieces.corner, piece.start + end)
                )
                centre = place(colliders, state, narrow.a, as_vec(piece.centre))
                add_corner(
                    narrow, state, bend, at, centre, colliders.skin, 1 + end + 2 * (narrow.a == a)
                )
        narrow.a, narrow.b, narrow.piece_a, narrow.piece_b = (
            narrow.b,
            narrow.a,
            narrow.piece_b,
            narrow.piece_a,
        )
