"""A point's distance from a shape, and where a ray first meets one."""

import math

from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel
from newtonia.core.numerics.curves import evaluate
from newtonia.core.numerics.images import nearest_image
from newtonia.core.numerics.vectors import cross, dot, extent, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders, half_depth_of, is_outline
from newtonia.systems.collision.manifold import direction, local_direction, local_place
from newtonia.systems.collision.nearest import distance_to
from newtonia.systems.collision.pieces import BEND, Piece

MOST_APPROACHES, HALVINGS = 64, 60
BEND_PARTS = 8  # a bend of a curve is all but straight over each
ARRIVED = 1e-13  # as a share of the coordinates
POINT, HEADING, NORMAL = range(3)  # the rows of `Query.vectors`


class Query(Record):
    colliders: Colliders
    vectors: Vectors
    reach: float = 0.0
    candidates: Flags = Record.blank()
    found: Ints  # rows
    distances: Floats
    count: int = 0


@kernel(inline=True)
def seen_from(query: Query, state: State, i: int, point: Vec, centre: Vec) -> Vec:
    """The point, moved to where it would be if body i were its image nearest to `centre`."""
    apart = row(state.position, i) - centre
    return point + (apart - nearest_image(state.cell, apart))


@kernel(inline=True)
def bound_of(colliders: Colliders, i: int) -> float:
    return math.inf if half_depth_of(colliders, i) == math.inf else float(colliders.bound[i])


@kernel
def find_near(query: Query, state: State) -> None:
    point = row(query.vectors, POINT)
    query.count = 0
    for i in range(len(query.candidates)):
        apart = nearest_image(state.cell, row(state.position, i) - point)
        reach = query.reach + bound_of(query.colliders, i)
        if query.candidates[i] and dot(apart, apart) <= reach * reach:
            distance = distance_from_body(
                query.colliders, state, i, seen_from(query, state, i, point, point)
            )
            query.found[query.count] = i
            query.distances[query.count] = max(distance, 0.0)
            query.count += distance <= query.reach


@kernel
def distance_from_body(colliders: Colliders, state: State, i: int, point: Vec) -> float:
    """It is negative inside."""
    if not is_outline(colliders, i):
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
def cast_ray(query: Query, state: State) -> float:
    """Shorten `reach` to the first hit. Gives its body's row, or -1."""
    colliders = query.colliders
    start = row(query.vectors, POINT)
    heading = row(query.vectors, HEADING)
    middle = start + heading * (query.reach / 2 if state.cell.wraps else 0.0)
    hit = -1
    for i in range(len(query.candidates)):
        origin = seen_from(query, state, i, start, middle) if state.cell.wraps else start
        apart = row(state.position, i) - origin
        along = dot(apart, heading)
        across = apart - along * heading
        bound = bound_of(colliders, i)
        may_hit = dot(across, across) <= bound * bound and -bound <= along <= query.reach + bound
        if may_hit and query.candidates[i] and hits_body(query, state, i, origin):
            hit = i
    return float(hit)


@kernel
def hits_body(query: Query, state: State, i: int, start: Vec) -> bool:
    colliders = query.colliders
    heading = row(query.vectors, HEADING)
    if not colliders.is_track[i] and distance_from_body(colliders, state, i, start) < 0.0:
        return False
    if not is_outline(colliders, i):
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
