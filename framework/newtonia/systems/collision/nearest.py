"""The face, edge or vertex of a shape that lies nearest to a point."""

from newtonia.core.jit import Record, Vec, Vectors, kernel
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders
from newtonia.systems.collision.manifold import Feature, distance_from


@kernel(inline=True)
def following(colliders: Colliders, i: int, corner: int) -> int:
    return corner + 1 if corner + 1 < colliders.first[i + 1] else int(colliders.first[i])


@kernel(inline=True)
def wall_feature(colliders: Colliders, wall: int) -> Feature:
    normal = row(colliders.wall_normal, wall)
    return colliders.wall_offset[wall] * normal, normal, True


@kernel
def nearest_feature(colliders: Colliders, state: State, b: int, point: Vec) -> Feature:
    """The anchor, the axis and the flatness of a face, edge or corner of the outline b."""
    # A point right on a Segment is taken to be on top of it.
    lift = Vec(0.0, 0.1 * colliders.skin, 0.0)
    p = to_body(state.orientation, b, point - row(state.position, b) + lift)
    best = colliders.first[b]
    height = dot(p - row(colliders.corner, best), row(colliders.face, best))
    for k in range(best + 1, colliders.first[b + 1]):
        above = dot(p - row(colliders.corner, k), row(colliders.face, k))
        if above > height:
            best, height = k, above

    start, end = row(colliders.corner, best), row(colliders.corner, following(colliders, b, best))
    edge = end - start
    along = dot(p - start, edge) / dot(edge, edge)
    at_corner, corner = along < 0.0 or along > 1.0, end if along > 1.0 else start
    up, beyond = Vec(0.0, 0.0, 1.0 if p.z > 0.0 else -1.0), abs(p.z) - colliders.half_depth[b]
    if not at_corner and height <= 0.0 and beyond > height:
        return colliders.half_depth[b] * up, up, True
    if beyond <= 0.0:
        return (corner, up, False) if at_corner else (start, row(colliders.face, best), True)
    rim = corner + colliders.half_depth[b] * up
    return rim, Vec(0.0, 0.0, 0.0) if at_corner else edge / norm(edge), False


@kernel
def distance_to(colliders: Colliders, state: State, b: int, point: Vec) -> tuple[float, Vec]:
    """How far a point lies from the outline b, and which way."""
    anchor, axis, flat = nearest_feature(colliders, state, b, point)
    apart = point - row(state.position, b) - to_world(state.orientation, b, anchor)
    return distance_from(apart, to_world(state.orientation, b, axis), flat)


class Probe(Record):
    """A question for `measure`, which is a hook so that only scenes with outlines compile it."""

    colliders: Colliders
    vectors: Vectors  # the point; then the answer, the direction in which it lies
    outline: int = 0


@kernel
def measure(probe: Probe, state: State) -> float:
    """How far the point lies from the outline."""
    distance, normal = distance_to(probe.colliders, state, probe.outline, row(probe.vectors, 0))
    put(probe.vectors, 1, normal)
    return distance
