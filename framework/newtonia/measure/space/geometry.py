"""A point's distance from a shape, and where a ray first meets one."""

import math

from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.curves import evaluate
from newtonia.core.numerics.images import nearest_image
from newtonia.core.numerics.vectors import cross, dot, extent, norm, put, row
from newtonia.core.plan.state import State
from newtonia.measure.space.bunches import Bunches, bound_of, members_of
from newtonia.systems.collision.colliders import Colliders, is_non_spherical
from newtonia.systems.collision.manifold import direction, local_direction, local_place
from newtonia.systems.collision.nearest import distance_to
from newtonia.systems.collision.pieces import BEND, Piece
from newtonia.systems.laws.wall_bounce import height_above

MOST_APPROACHES = 64
HALVINGS = 60
BEND_PARTS = 8  # a bend of a curve is all but straight over each
ARRIVED = 1e-13  # as a share of the coordinates
MOST_LEGS = 256  # of a ray through a periodic box, of which each is a quarter of its shortest side
POINT, HEADING, NORMAL = range(3)  # the rows of `Query.vectors`
# What a ray meets, if no row.
NOTHING = -2
WALL = -1


class Query(Record):
    colliders: Colliders
    bunches: Bunches
    solid: Flags = Record.blank()
    vectors: Vectors
    reach: float = 0.0
    found: Ints  # rows
    distances: Floats
    count: int = 0


@kernel(inline=True)
def seen_from(query: Query, state: State, i: int, point: Vec, centre: Vec) -> Vec:
    """The point, moved to where it would be if body i were its image nearest to `centre`."""
    apart = row(state.position, i) - centre
    return point + (apart - nearest_image(state.cell, apart))


@kernel(inline=True)
def is_within(state: State, centre: Vec, point: Vec, distance: float) -> bool:
    apart = nearest_image(state.cell, centre - point)
    return dot(apart, apart) <= distance * distance


@kernel
def find_near(query: Query, state: State) -> None:
    """List the bodies within `reach` of the point."""
    point = row(query.vectors, POINT)
    bunches = query.bunches
    query.count = 0
    for k in range(bunches.count):
        if is_within(state, row(bunches.centre, k), point, query.reach + bunches.radius[k]):
            for i in members_of(bunches, k):
                add_if_near(query, state, i, point)


@kernel(inline=True)
def add_if_near(query: Query, state: State, i: int, point: Vec) -> None:
    colliders = query.colliders
    if is_within(state, row(state.position, i), point, query.reach + bound_of(colliders, i)):
        distance = distance_from_body(colliders, state, i, seen_from(query, state, i, point, point))
        query.found[query.count] = i
        query.distances[query.count] = max(distance, 0.0)
        query.count += distance <= query.reach


@kernel
def distance_from_body(colliders: Colliders, state: State, i: int, point: Vec) -> float:
    """It is negative inside."""
    if not is_non_spherical(colliders, i):
        return float(norm(point - row(state.position, i)) - colliders.radius[i])
    least = math.inf
    for k in range(colliders.first[i], colliders.first[i + 1]):
        piece = colliders.pieces.table[k]
        if piece.kind == BEND:
            distance = distance_from_bend(colliders, piece, local_place(colliders, state, i, point))
        else:
            distance = distance_to(colliders, state, i, k, point)[0]
        least = min(least, distance)
    return least


@kernel
def distance_from_bend(colliders: Colliders, piece: Piece, point: Vec) -> float:
    """By ternary search. A curve goes on without end along its z."""
    flat = Vec(point.x, point.y, 0.0)
    curves = colliders.pieces.curves
    low = piece.low
    high = piece.high
    for _ in range(HALVINGS):
        third = (high - low) / 3
        first = norm(evaluate(curves, piece.section, low + third)[0] - flat)
        if first < norm(evaluate(curves, piece.section, high - third)[0] - flat):
            high -= third
        else:
            low += third
    return norm(evaluate(curves, piece.section, low)[0] - flat)


@kernel
def cast_ray(query: Query, state: State, leg: float) -> int:
    """Shorten `reach` to the first hit, and move the point there. Gives what it has met."""
    start = row(query.vectors, POINT)
    heading = row(query.vectors, HEADING)
    met = WALL if hits_wall(query, start, heading) else NOTHING
    whole = query.reach
    done = 0.0
    for _ in range(MOST_LEGS):
        query.reach = min(leg, whole - done)
        body = first_body(query, state, start + done * heading, heading)
        if body != NOTHING:
            met = body
            whole = done + query.reach
        done += leg
        if done >= whole:
            break
    query.reach = whole
    put(query.vectors, POINT, start + whole * heading)
    return met


@kernel(inline=True)
def hits_wall(query: Query, start: Vec, heading: Vec) -> bool:
    walls = query.colliders.walls
    found = False
    for wall in range(len(walls.offset)):
        normal = row(walls.normal, wall)
        if dot(normal, heading) < 0.0:
            distance = height_above(walls, wall, start) / -dot(normal, heading)
            found |= note_hit(query, (distance, normal))
    return found


@kernel(inline=True)
def first_body(query: Query, state: State, start: Vec, heading: Vec) -> int:
    bunches = query.bunches
    wraps = state.cell.wraps
    middle = start + heading * (query.reach / 2 if wraps else 0.0)
    half = query.reach / 2
    met = NOTHING
    # Going through the cells in the ray's own direction, the nearer hits come first.
    is_backward = heading.x < 0.0
    for place in range(bunches.count):
        k = bunches.count - 1 - place if is_backward else place
        centre = row(bunches.centre, k)
        if wraps:
            may_hit = is_within(state, centre, middle, half + bunches.radius[k])
        else:
            may_hit = passes_sphere(query, centre - start, heading, bunches.radius[k])
        if not may_hit:
            continue
        for i in members_of(bunches, k):
            origin = seen_from(query, state, i, start, middle) if wraps else start
            apart = row(state.position, i) - origin
            is_close = passes_sphere(query, apart, heading, bound_of(query.colliders, i))
            if is_close and query.solid[i] and hits_body(query, state, i, origin):
                met = i
    return met


@kernel(inline=True)
def passes_sphere(query: Query, centre: Vec, heading: Vec, radius: float) -> bool:
    """For a ray that starts at the origin."""
    along = dot(centre, heading)
    across = centre - along * heading
    return dot(across, across) <= radius * radius and -radius <= along <= query.reach + radius


@kernel
def hits_body(query: Query, state: State, i: int, start: Vec) -> bool:
    colliders = query.colliders
    heading = row(query.vectors, HEADING)
    if not colliders.is_track[i] and distance_from_body(colliders, state, i, start) < 0.0:
        return False
    if not is_non_spherical(colliders, i):
        return note_hit(
            query, meet_ball(start - row(state.position, i), heading, colliders.radius[i])
        )
    found = False
    for k in range(colliders.first[i], colliders.first[i + 1]):
        if colliders.pieces.table[k].kind == BEND:
            found |= note_hit(query, meet_bend(colliders, state, i, k, start, heading))
        else:
            found |= note_hit(query, meet_piece(colliders, state, i, k, start, heading))
    return found


@kernel(inline=True)
def note_hit(query: Query, hit: tuple[float, Vec]) -> bool:
    if not 0.0 <= hit[0] <= query.reach or hit[0] == math.inf:
        return False
    query.reach = hit[0]
    put(query.vectors, NORMAL, hit[1])
    return True


@kernel(inline=True)
def meet_ball(start: Vec, heading: Vec, radius: float) -> tuple[float, Vec]:
    along = -dot(start, heading)
    across = start + along * heading
    distance = along - math.sqrt(max(0.0, radius * radius - dot(across, across)))
    return distance, (start + distance * heading) / radius


@kernel
def meet_piece(
    colliders: Colliders, state: State, i: int, k: int, start: Vec, heading: Vec
) -> tuple[float, Vec]:
    """A convex piece lies behind the plane at its nearest point, so the ray can go as far as
    that."""
    travelled = 0.0
    normal = -heading
    tolerance = ARRIVED * (extent(start) + extent(row(state.position, i)) + colliders.bound[i])
    for _ in range(MOST_APPROACHES):
        distance, towards = distance_to(colliders, state, i, k, start + travelled * heading)
        if distance <= tolerance:
            is_leaving = travelled == 0.0 and dot(towards, heading) >= 0.0
            return math.inf if is_leaving else travelled, normal if travelled else towards
        normal = towards
        if dot(normal, heading) >= 0.0:
            break
        travelled -= distance / dot(normal, heading)
    return math.inf, normal


@kernel
def meet_bend(
    colliders: Colliders, state: State, i: int, k: int, start: Vec, heading: Vec
) -> tuple[float, Vec]:
    """Where the curve goes from one side of the ray to the other, in the curve's plane."""
    piece = colliders.pieces.table[k]
    origin = local_place(colliders, state, i, start)
    way = local_direction(colliders, state, i, heading)
    nearest = math.inf
    normal = -heading
    for part in range(BEND_PARTS):
        low = piece.low + (piece.high - piece.low) * part / BEND_PARTS
        high = piece.low + (piece.high - piece.low) * (part + 1) / BEND_PARTS
        side = is_left(colliders, piece, low, origin, way)
        if side != is_left(colliders, piece, high, origin, way):
            for _ in range(HALVINGS):
                middle = (low + high) / 2
                if is_left(colliders, piece, middle, origin, way) == side:
                    low = middle
                else:
                    high = middle
            place, tangent, _ = evaluate(colliders.pieces.curves, piece.section, low)
            distance = cross(place - origin, tangent).z / cross(way, tangent).z
            if 0.0 <= distance < nearest:
                nearest = distance
                across = Vec(tangent.y, -tangent.x, 0.0) / norm(tangent)
                normal = direction(
                    colliders, state, i, -math.copysign(1.0, dot(across, way)) * across
                )
    return nearest, normal


@kernel(inline=True)
def is_left(colliders: Colliders, piece: Piece, u: float, origin: Vec, way: Vec) -> bool:
    return cross(way, evaluate(colliders.pieces.curves, piece.section, u)[0] - origin).z > 0.0
