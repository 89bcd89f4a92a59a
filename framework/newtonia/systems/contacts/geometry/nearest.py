"""The part of a body or wall that lies nearest to a point."""

from newtonia.core.jit import Record, Vec, Vectors, kernel
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import Bodies
from newtonia.systems.contacts.geometry.features import distance_from
from newtonia.systems.contacts.tolerances import SKIN


@kernel(inline=True)
def following(bodies: Bodies, i: int, corner: int) -> int:
    return corner + 1 if corner + 1 < bodies.first[i + 1] else int(bodies.first[i])


@kernel(inline=True)
def wall_part(bodies: Bodies, wall: int) -> tuple[Vec, Vec, bool]:
    normal = row(bodies.wall_normal, wall)
    return bodies.wall_offset[wall] * normal, normal, True


@kernel
def nearest_part(bodies: Bodies, state: State, b: int, point: Vec) -> tuple[Vec, Vec, bool]:
    """The anchor, the axis and the flatness of a face, edge or corner of the outline b."""
    # A point right on a Segment is taken to be on top of it.
    lift = Vec(0.0, 0.1 * SKIN * bodies.bound[b], 0.0)
    p = to_body(state.orientation, b, point - row(state.position, b) + lift)
    best = bodies.first[b]
    height = dot(p - row(bodies.corner, best), row(bodies.face, best))
    for k in range(best + 1, bodies.first[b + 1]):
        above = dot(p - row(bodies.corner, k), row(bodies.face, k))
        if above > height:
            best, height = k, above

    start, end = row(bodies.corner, best), row(bodies.corner, following(bodies, b, best))
    edge = end - start
    along = dot(p - start, edge) / dot(edge, edge)
    at_corner, corner = along < 0.0 or along > 1.0, end if along > 1.0 else start
    up, beyond = Vec(0.0, 0.0, 1.0 if p.z > 0.0 else -1.0), abs(p.z) - bodies.half_depth[b]
    if not at_corner and height <= 0.0 and beyond > height:
        return bodies.half_depth[b] * up, up, True
    if beyond <= 0.0:
        return (corner, up, False) if at_corner else (start, row(bodies.face, best), True)
    rim = corner + bodies.half_depth[b] * up
    return rim, Vec(0.0, 0.0, 0.0) if at_corner else edge / norm(edge), False


class Probe(Record):
    """A question for `measure`, which is a hook so that only scenes with outlines compile it."""

    bodies: Bodies
    vectors: Vectors  # the point; then the answer, the direction in which it lies
    outline: int = 0


@kernel
def measure(probe: Probe, state: State) -> float:
    """How far the point lies from the outline."""
    b, point, q = probe.outline, row(probe.vectors, 0), state.orientation
    anchor, axis, flat = nearest_part(probe.bodies, state, b, point)
    apart = point - row(state.position, b) - to_world(q, b, anchor)
    distance, normal = distance_from(apart, to_world(q, b, axis), flat)
    put(probe.vectors, 1, normal)
    return distance
