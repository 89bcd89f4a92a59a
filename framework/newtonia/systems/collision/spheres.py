"""The contact point of a ball, a point or a disc with a wall or a convex piece."""

import math

from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import Arc, line
from newtonia.systems.collision.curved import add_traced, to_world_arc
from newtonia.systems.collision.manifold import Point, add_point, direction, measure_last
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.nearest import nearest_feature, wall_feature
from newtonia.systems.collision.pieces import CYLINDER
from newtonia.systems.collision.tolerances import NEAR


@kernel
def add_sphere(narrow: NarrowPhase, state: State, a: int, radius: float, b: int, k: int) -> None:
    colliders, points, zero = narrow.colliders, narrow.points, Vec(0.0, 0.0, 0.0)
    centre = row(state.position, a)
    anchor, axis, flat = (
        wall_feature(colliders, b) if b < 0 else nearest_feature(colliders, state, b, k, centre)
    )
    if b < 0 or colliders.pieces.table[k].kind != CYLINDER or abs(axis.z) == 1.0:
        add_point(points, a, zero, radius, b, (anchor, axis, flat))
    elif flat:  # the side
        point = add_point(points, a, zero, radius, b, (zero, Vec(0.0, 0.0, 1.0), False))
        point.other_radius = colliders.pieces.table[k].radius
    else:
        bend = Vec(anchor.x, anchor.y, 0.0) * (-1.0 / colliders.pieces.table[k].radius ** 2)
        rim = to_world_arc(colliders, state, b, Arc(anchor, axis, bend))
        add_traced(points, state, a, line(centre, zero), b, rim, zero)
        points.table[points.count - 1].radius = radius
    point = measure_last(points, state, 0, -1, k)
    if narrow.within < math.inf and colliders.has_seams[b]:
        if colliders.is_track[b] and not flat:
            use_stretch(narrow, state, point, k)
        if passes_by(state, point):
            points.count -= 1


@kernel
def use_stretch(narrow: NarrowPhase, state: State, point: Point, k: int) -> None:
    """In a hollow of a Polyline the corners ahead are never met, but the stretches' lines are."""
    colliders, pieces, b = narrow.colliders, narrow.colliders.pieces, point.b
    start = pieces.table[k].start
    face = row(pieces.face, start)
    cosine = dot(direction(colliders, state, b, face), as_vec(point.normal))
    if abs(cosine) > 0.7 and abs(cosine) * (point.gap + point.radius) > point.radius:
        point.on_face = True
        assign(point.axis, math.copysign(1.0, cosine) * face)
        measure_last(narrow.points, state, 0, -1, k)


@kernel
def passes_by(state: State, point: Point) -> bool:
    """Whether the sphere's path all but clears a corner. Sub-steps would take it for a ramp."""
    heading = row(state.velocity, point.a) - row(state.velocity, point.b)
    if point.on_face or point.gap <= 0.0 or dot(heading, as_vec(point.normal)) >= 0.0:
        return False
    miss = (point.gap + point.radius) * norm(cross(as_vec(point.normal), heading)) / norm(heading)
    return bool(miss >= (1.0 - NEAR) * point.radius)
