"""Contact points. Each is a sphere on a, against a face, an edge or a vertex of b.

The sphere is a ball, or a corner with no radius; a ball's centre counts as a vertex. Both are fixed
in their bodies, so the gap between them changes smoothly. A pair's points are its manifold.
"""

from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Record, Vec, kernel, reserve, structs
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import as_vec, assign, dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders, is_outline

POINT = structs(
    a="i4",
    b="i4",
    pair="i4",
    which="i2",  # of its pair's points. It stays the same from step to step
    on_face="?",
    radius="f8",  # of the sphere
    # As they were when the point was found:
    gap="f8",
    normal="3f8",  # from b towards a
    place="3f8",
    corner="3f8",  # the sphere's centre, in a's frame
    anchor="3f8",  # a point of the feature, in b's frame
    axis="3f8",  # a face's normal, an edge's direction, or zero for a vertex
)
Point = Any
Feature = tuple[Vec, Vec, bool]  # its anchor, its axis, and whether it is flat


class Points(Record):
    table: Annotated[NDArray[Any], POINT] = Record.blank()
    count: int = 0


@kernel(inline=True)
def direction(colliders: Colliders, state: State, i: int, local: Vec) -> Vec:
    """From a body's frame to the world's. Only an outline has a frame that matters."""
    return to_world(state.orientation, i, local) if is_outline(colliders, i) else local


@kernel(inline=True)
def place(colliders: Colliders, state: State, i: int, local: Vec) -> Vec:
    return local if i < 0 else row(state.position, i) + direction(colliders, state, i, local)


@kernel(inline=True)
def distance_from(apart: Vec, axis: Vec, flat: bool) -> tuple[float, Vec]:
    """How far a point lies from a feature, and which way, given its offset from the anchor."""
    if flat:
        return dot(apart, axis), axis
    across = apart - dot(apart, axis) * axis
    distance = norm(across)
    return distance, across / distance if distance > 0.0 else Vec(0.0, 1.0, 0.0)


@kernel
def locate(colliders: Colliders, state: State, point: Point) -> tuple[float, Vec, Vec]:
    """The gap, the normal and the place of contact, as the bodies now stand."""
    centre = place(colliders, state, point.a, as_vec(point.corner))
    anchor = place(colliders, state, point.b, as_vec(point.anchor))
    axis = direction(colliders, state, point.b, as_vec(point.axis))
    distance, normal = distance_from(centre - anchor, axis, point.on_face)
    gap = distance - point.radius - colliders.radius[point.b]
    return gap, normal, centre - point.radius * normal


@kernel(inline=True)
def add_point(
    points: Points, a: int, corner: Vec, radius: float, b: int, feature: Feature
) -> Point:
    k = points.count
    reserve(points, "table", k + 1)
    point, points.count = points.table[k], k + 1
    point.a, point.b, point.radius, point.on_face = a, b, radius, feature[2]
    assign(point.corner, corner)
    assign(point.anchor, feature[0])
    assign(point.axis, feature[1])
    return point
