"""Contacts whose place runs along an edge, a rim or a smooth curve.

It lies where the normal n is square to the tangents of both features, which Newton's method finds
from where it last was. A `Curve` on b is a surface, since it extends along its own z.
"""

import math

from newtonia.core.base.tolerances import EPSILON
from newtonia.core.jit import Vec, kernel, reserve
from newtonia.core.numerics.curves import frame_at, nearest_parameter
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, extent, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.arcs import (
    MOST_ITERATIONS,
    MOST_SWING,
    Arc,
    circle,
    circle_of,
    closest_points,
    common_normal,
    moved,
    nearest_on,
    perpendicular,
)
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.manifold import (
    Point,
    Points,
    Trace,
    add_point,
    direction,
    local_direction,
    local_place,
    place,
)
from newtonia.systems.collision.tolerances import LEVEL, SHARPEST


@kernel
def to_world_arc(colliders: Colliders, state: State, i: int, arc: Arc) -> Arc:
    tangent = direction(colliders, state, i, arc.tangent)
    bend = direction(colliders, state, i, arc.bend)
    return Arc(place(colliders, state, i, arc.at), tangent, bend)


@kernel
def curve_at(colliders: Colliders, state: State, i: int, section: int, u: float) -> Arc:
    at, tangent, bend = frame_at(colliders.pieces.curves, section, u)
    return to_world_arc(colliders, state, i, Arc(at, tangent, bend))


@kernel
def add_traced(points: Points, state: State, a: int, on_a: Arc, b: int, on_b: Arc, n: Vec) -> Trace:
    """A point between two features that are given in the world's frame. Set `on_face` afterwards
    if b's tangent is in truth a face's normal."""
    colliders = points.colliders
    feature = (
        local_place(colliders, state, b, on_b.at),
        local_direction(colliders, state, b, on_b.tangent),
        False,
    )
    add_point(points, a, local_place(colliders, state, a, on_a.at), 0.0, b, feature).traced = True
    reserve(points, "traces", points.count)
    trace = points.traces[points.count - 1]
    assign(trace.tangent, local_direction(colliders, state, a, on_a.tangent))
    assign(trace.bend, local_direction(colliders, state, a, on_a.bend))
    assign(trace.other_bend, local_direction(colliders, state, b, on_b.bend))
    assign(trace.facing, local_direction(colliders, state, b, n))
    trace.section = trace.other_section = -1
    trace.u = trace.other_u = 0.0
    return trace


@kernel
def follow(points: Points, state: State, number: float) -> None:
    """The hook `Points.trace`."""
    colliders = points.colliders
    point = points.table[int(number)]
    trace = points.traces[int(number)]
    own = Arc(as_vec(point.corner), as_vec(trace.tangent), as_vec(trace.bend))
    other = Arc(as_vec(point.anchor), as_vec(point.axis), as_vec(trace.other_bend))
    a = to_world_arc(colliders, state, point.a, own)
    b = to_world_arc(colliders, state, point.b, other)
    trace.beyond = 0.0
    trace.distance = math.inf
    trace.other_curvature = 0.0
    if trace.other_section >= 0 or trace.section >= 0:
        a, n, distance = slide_on_surface(colliders, state, point, trace, a, b)
    elif point.on_face:
        a = lowest_of_rim(a, b.tangent)
        n = b.tangent
        distance = dot(n, a.at - b.at)
        assign(trace.other_along, a.tangent)
    else:
        a, n, distance = cross_features(colliders, state, point, trace, a, b)
    assign(trace.arm, a.at - row(state.position, point.a))
    assign(trace.along, a.tangent)
    trace.curvature = dot(n, a.bend)
    found = points.found[0]
    found.gap = distance - point.radius - point.other_radius
    assign(found.normal, n)
    assign(found.place, a.at - point.radius * n)


@kernel
def lowest_of_rim(rim: Arc, n: Vec) -> Arc:
    """It keeps to its side of the rim, so that it stays smooth as a coin rocks through level."""
    centre, axis, radius = circle_of(rim)
    if norm(cross(axis, n)) <= LEVEL:
        return Arc(rim.at, Vec(0.0, 0.0, 0.0), rim.bend)
    spoke = perpendicular(axis, -n)
    return circle(centre, axis, radius, spoke if dot(spoke, rim.bend) <= 0.0 else -spoke)


@kernel(inline=True)
def curvature_at(n: Vec, bend: Vec, distance: float) -> float:
    """Of the surface that lies this far out from b's feature. It is positive if that is convex."""
    return -dot(n, bend) / max(1.0 - distance * dot(n, bend), SHARPEST)


@kernel
def cross_features(
    colliders: Colliders, state: State, point: Point, trace: Trace, a: Arc, b: Arc
) -> tuple[Arc, Vec, float]:
    """A vertex, an edge or a rim, against an edge or a rim."""
    if extent(a.tangent) == 0.0:
        b = nearest_on(b, a.at)
        n = perpendicular(b.tangent, a.at - b.at)
    else:
        a, b, found = closest_points(a, b)
        trace.beyond = 0.0 if found else math.inf
        n = common_normal(a, b, min(colliders.size[point.a], colliders.size[point.b]))
        if dot(n, direction(colliders, state, point.b, as_vec(trace.facing))) < 0.0:
            n = -n
    distance = dot(n, a.at - b.at)
    trace.distance = distance
    trace.other_curvature = curvature_at(n, b.bend, distance)
    assign(trace.other_along, b.tangent)
    return a, n, distance


@kernel
def surface_under(
    colliders: Colliders, state: State, point: Point, trace: Trace, p: Vec, u: float
) -> tuple[Arc, Vec, float]:
    """The place on b's curve that is nearest to p, the normal there, and its parameter."""
    local = local_place(colliders, state, point.b, p)
    u = nearest_parameter(colliders.pieces.curves, trace.other_section, local, u)
    at, tangent, bend = frame_at(colliders.pieces.curves, trace.other_section, u)
    side = math.copysign(1.0, point.axis[0] * trace.facing[1] - point.axis[1] * trace.facing[0])
    n = direction(colliders, state, point.b, Vec(-side * tangent.y, side * tangent.x, 0.0))
    return to_world_arc(colliders, state, point.b, Arc(at, tangent, bend)), n, u


@kernel
def slide_on_surface(
    colliders: Colliders, state: State, point: Point, trace: Trace, a: Arc, b: Arc
) -> tuple[Arc, Vec, float]:
    """Move along a's feature to where it is lowest over b's face or curve."""
    u = trace.u
    other_u = trace.other_u
    n = b.tangent
    settled = extent(a.tangent) == 0.0
    along = perpendicular(n, a.tangent)
    distance = 0.0
    for _ in range(MOST_ITERATIONS):
        if trace.other_section >= 0:
            b, n, other_u = surface_under(colliders, state, point, trace, a.at, other_u)
            along = b.tangent
        distance = dot(n, a.at - b.at)
        trace.other_curvature = curvature_at(n, b.bend, distance)
        slope = dot(n, a.tangent)
        curving = dot(n, a.bend) + trace.other_curvature * dot(a.tangent, along) ** 2
        if settled or curving <= 0.0:
            break
        sharpest = max(norm(a.bend), abs(trace.other_curvature))
        step = -slope / max(curving, abs(slope) * sharpest / MOST_SWING)
        settled = abs(slope) <= 4.0 * EPSILON or abs(step) * sharpest <= LEVEL
        u += step
        a = (
            curve_at(colliders, state, point.a, trace.section, u)
            if trace.section >= 0
            else moved(a, step)
        )
    trace.beyond = max(
        past_end(colliders, trace.section, u), past_end(colliders, trace.other_section, other_u)
    )
    trace.reached = u
    trace.other_reached = other_u
    assign(trace.other_along, along if trace.other_section >= 0 else a.tangent)
    if not settled:  # the lowest place has run away, as it does towards a point of inflection
        trace.beyond = math.inf
        a = Arc(a.at, Vec(0.0, 0.0, 0.0), a.bend)
    return a, n, distance


@kernel(inline=True)
def past_end(colliders: Colliders, section: int, u: float) -> float:
    if section < 0 or colliders.pieces.curves.sections[section].loops:
        return 0.0
    return float(max(0.0, max(-u, u - colliders.pieces.curves.sections[section].span)))
