"""How far a contact that is being held has run off the features that it was made for."""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import dot, norm
from newtonia.core.plan.state import State
from newtonia.systems.collision.bends import is_end, past_ends
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.manifold import Point, Points, local_direction, local_place, locate
from newtonia.systems.collision.nearest import distance_to
from newtonia.systems.collision.pieces import BEND, CAPSULE, height_outside, reach_along


@kernel
def overhang(points: Points, state: State, number: float) -> float:
    """The hook `NarrowPhase.overhang`."""
    colliders = points.colliders
    point = points.table[int(number)]
    gap, normal, place = locate(points, state, int(number))
    most = points.traces[int(number)].beyond if point.traced else 0.0
    on_bend = point.piece_b >= 0 and colliders.pieces.table[point.piece_b].kind == BEND
    centre = place + point.radius * normal
    if on_bend and not point.traced:
        return back_on_curve(colliders, state, point, centre)
    if (
        point.piece_b >= 0
        and not on_bend
        and point.piece_a < 0
        and not (point.traced and point.radius == 0.0)
    ):
        # From the piece's nearest point to the sphere.
        distance, towards = distance_to(colliders, state, point.b, point.piece_b, centre)
        return norm((gap + point.radius) * normal - distance * towards)
    most = max(most, outside(colliders, state, point.a, point.piece_a, centre))
    most = max(most, outside(colliders, state, point.b, point.piece_b, place - gap * normal))
    if on_bend:
        most = max(most, dip_below(colliders, state, point, normal, place))
    return float(most - point.slack)


@kernel
def dip_below(colliders: Colliders, state: State, point: Point, normal: Vec, place: Vec) -> float:
    """How far some other part of a's convex piece lies below the tangent at the contact."""
    if point.piece_a < 0 or colliders.pieces.table[point.piece_a].kind == BEND:
        return 0.0
    down = local_direction(colliders, state, point.a, -normal)
    lowest = reach_along(colliders.pieces, colliders.pieces.table[point.piece_a], down)
    return lowest - dot(down, local_place(colliders, state, point.a, place))


@kernel
def outside(colliders: Colliders, state: State, i: int, k: int, place: Vec) -> float:
    if k < 0 or colliders.pieces.table[k].kind == BEND:
        return 0.0
    piece = colliders.pieces.table[k]
    local = local_place(colliders, state, i, place)
    if piece.kind == CAPSULE:  # the place is on its side or its axis
        return float(abs(local.x) - piece.length / 2)
    return height_outside(colliders.pieces, piece, local)


@kernel
def back_on_curve(colliders: Colliders, state: State, point: Point, centre: Vec) -> float:
    """For a sphere that has been rounding the end of a curve."""
    bend = colliders.pieces.table[point.piece_b]
    p = local_place(colliders, state, point.b, centre)
    before, beyond = past_ends(colliders, bend, p)
    before = before if is_end(colliders, bend, 0) else -math.inf
    return -max(before, beyond if is_end(colliders, bend, 1) else -math.inf)
