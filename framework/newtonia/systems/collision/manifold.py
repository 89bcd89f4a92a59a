"""Contact points. Each is a feature of a against a feature of b, so its gap changes smoothly.

Most are a sphere on a, against a face, an edge or a vertex of b. The sphere is a ball, or a corner
with no radius; a ball's centre counts as a vertex. In the others the place of contact runs along an
edge, a rim or a curve, and `curved.py` traces it. A pair's points are its manifold.
"""

import math
from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Hook, Record, Vec, Vectors, call, kernel, reserve, structs
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, norm, row
from newtonia.core.plan.state import State, bring_near, put_back
from newtonia.systems.collision.colliders import Colliders, is_non_spherical

POINT = structs(
    a="i4",
    b="i4",
    pair="i4",
    which="i4",  # of its pair's points. It stays the same from step to step
    piece_a="i4",  # or -1 for a sphere, whose nearest feature is all that can touch it
    piece_b="i4",
    on_face="?",
    traced="?",  # it has more in `Points.traces`
    slack="f4",  # it may run this far off its features
    radius="f8",  # of the sphere, or around a's feature
    other_radius="f8",
    # As they were when the point was found:
    gap="f8",
    normal="3f8",  # from b towards a
    place="3f8",
    corner="3f8",  # the sphere's centre, in a's frame
    anchor="3f8",  # a point of the feature, in b's frame
    axis="3f8",  # a face's normal, an edge's direction, or zero for a vertex
    inward="3f8",  # from the point to where its friction acts, in a's frame
)
TRACE = structs(
    # Where tracing begins, each in its body's frame:
    tangent="3f8",  # of a's feature at `corner`; zero for a vertex
    bend="3f8",  # its curvature, as a vector
    other_bend="3f8",
    facing="3f8",  # the normal, in b's frame
    section="i4",  # if the feature is a smooth curve; else -1
    other_section="i4",
    u="f8",
    other_u="f8",
    # Where it last ended, in the world's frame. See `normal_rate`.
    arm="3f8",  # from a's centre to its feature
    along="3f8",
    other_along="3f8",
    curvature="f8",
    other_curvature="f8",
    distance="f8",  # between the two features; infinite if b is flat across `other_along`
    reached="f8",  # u
    other_reached="f8",
    beyond="f8",  # how far it has run off the end of a curve
)
Point = Any
Trace = Any
Feature = tuple[Vec, Vec, bool]  # its anchor, its axis, and whether it is flat


class Points(Record):
    colliders: Colliders = Record.blank()
    table: Annotated[NDArray[Any], POINT] = Record.blank()
    traces: Annotated[NDArray[Any], TRACE] = Record.blank()
    count: int = 0
    corners: Vectors = Record.blank()  # room for those of a face
    trace: Hook = Record.blank()  # given a point's number, fills in its trace and `found`
    found: Annotated[NDArray[Any], structs(gap="f8", normal="3f8", place="3f8")] = Record.blank()


@kernel(inline=True)
def direction(colliders: Colliders, state: State, i: int, local: Vec) -> Vec:
    """From a body's frame to the world's. A ball's frame does not matter."""
    return to_world(state.orientation, i, local) if is_non_spherical(colliders, i) else local


@kernel(inline=True)
def place(colliders: Colliders, state: State, i: int, local: Vec) -> Vec:
    return local if i < 0 else row(state.position, i) + direction(colliders, state, i, local)


@kernel
def local_direction(colliders: Colliders, state: State, i: int, world: Vec) -> Vec:
    return to_body(state.orientation, i, world) if is_non_spherical(colliders, i) else world


@kernel
def local_place(colliders: Colliders, state: State, i: int, world: Vec) -> Vec:
    return world if i < 0 else local_direction(colliders, state, i, world - row(state.position, i))


@kernel(inline=True)
def distance_from(apart: Vec, axis: Vec, flat: bool) -> tuple[float, Vec]:
    """How far a point lies from a feature, and which way, given its offset from the anchor."""
    if flat:
        return dot(apart, axis), axis
    across = apart - dot(apart, axis) * axis
    distance = norm(across)
    return distance, across / distance if distance > 0.0 else Vec(0.0, 1.0, 0.0)


@kernel
def locate(points: Points, state: State, k: int) -> tuple[float, Vec, Vec]:
    """The gap, the normal and the place of contact, as the bodies now stand."""
    point = points.table[k]
    own_place = bring_near(state, point.a, point.b)
    if point.traced:
        call(points.trace, state, float(k))
        traced = points.found[0]
        found = traced.gap, as_vec(traced.normal), as_vec(traced.place)
    else:
        found = locate_sphere(points.colliders, state, point)
    put_back(state, point.a, point.b, own_place)
    return found


@kernel(inline=True)
def locate_sphere(colliders: Colliders, state: State, point: Point) -> tuple[float, Vec, Vec]:
    """The same, for a point that is not traced."""
    centre = place(colliders, state, point.a, as_vec(point.corner))
    anchor = place(colliders, state, point.b, as_vec(point.anchor))
    axis = direction(colliders, state, point.b, as_vec(point.axis))
    distance, normal = distance_from(centre - anchor, axis, point.on_face)
    return distance - point.radius - point.other_radius, normal, centre - point.radius * normal


@kernel
def normal_rate(trace: Trace, n: Vec, passing: Vec, spin: Vec) -> tuple[Vec, Vec]:
    """How fast the normal turns as seen from b, and how fast the contact runs along a's feature.

    a's point passes b's with some velocity p, and a spins against b at ω. Let the contact run at
    the speed s along a's tangent t, where a's curvature towards n is k. With b's tangent τ, its
    curvature κ along that, e = n × τ, and the distance D between the features:

        n′ · τ = κ (p + s t) · τ      D n′ · e = (p + s t) · e      n′ · t + n · (ω × t) + k s = 0
    """
    t = as_vec(trace.along)
    tau = as_vec(trace.other_along)
    kappa = trace.other_curvature
    e = cross(n, tau)
    along = dot(t, tau)
    across = dot(t, e)
    distance, rounded = (trace.distance, 1.0) if trace.distance < math.inf else (1.0, 0.0)
    stiffness = trace.curvature + kappa * along * along if dot(t, t) else 1.0
    tipping = dot(n, cross(spin, t)) + kappa * along * dot(passing, tau)
    determinant = distance * stiffness + rounded * across * across
    if determinant == 0.0:
        return Vec(0.0, 0.0, 0.0), Vec(0.0, 0.0, 0.0)
    speed = -(distance * tipping + rounded * across * dot(passing, e)) / determinant
    turning = rounded * (stiffness * dot(passing, e) - across * tipping) / determinant
    return kappa * (dot(passing, tau) + speed * along) * tau + turning * e, speed * t


@kernel(inline=True)
def note(point: Point, found: tuple[float, Vec, Vec]) -> None:
    point.gap = found[0]
    assign(point.normal, found[1])
    assign(point.place, found[2])


@kernel(inline=True)
def add_point(
    points: Points, a: int, corner: Vec, radius: float, b: int, feature: Feature
) -> Point:
    k = points.count
    reserve(points, "table", k + 1)
    point = points.table[k]
    points.count = k + 1
    point.a = a
    point.b = b
    point.radius = radius
    point.on_face = feature[2]
    point.pair = -1
    point.which = 0
    point.piece_a = -1
    point.piece_b = -1
    point.traced = False
    point.other_radius = 0.0
    point.slack = 0.0
    assign(point.corner, corner)
    assign(point.anchor, feature[0])
    assign(point.axis, feature[1])
    return point


@kernel
def measure_last(points: Points, state: State, which: int, piece_a: int, piece_b: int) -> Point:
    """Complete the newest point."""
    point = points.table[points.count - 1]
    point.which = which
    point.piece_a = piece_a
    point.piece_b = piece_b
    note(point, locate(points, state, points.count - 1))
    return point


@kernel
def remove_point(points: Points, k: int) -> None:
    """The last takes its place."""
    points.count -= 1
    if k < points.count:
        copy_point(points, points.count, k)


@kernel
def copy_point(points: Points, source: int, target: int) -> None:
    points.table[target] = points.table[source]
    if points.table[target].traced:
        points.traces[target] = points.traces[source]


@kernel
def remove_repeats(points: Points, first: int, apart: float, tolerance: float) -> None:
    """Of the points from `first` on, keep the deepest of any that share a place."""
    for k in range(points.count - 1, first, -1):
        this = points.table[k]
        for j in range(first, k):
            other = points.table[j]
            same_way = 1.0 if other.a == this.a else -1.0
            offset = as_vec(this.place) - as_vec(other.place)
            normal = as_vec(this.normal)
            if same_way < 0.0:
                offset -= this.gap * normal
            if norm(offset) <= apart and same_way * dot(normal, as_vec(other.normal)) > 0.99:
                if this.gap < other.gap - tolerance:
                    copy_point(points, k, j)
                remove_point(points, k)
                break
