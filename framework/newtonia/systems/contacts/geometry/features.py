"""A feature is one way in which two bodies can touch: a sphere on a, against a part of b.

The sphere is a ball, or a corner with no radius. The part is a plane, a line or a point, which is
a ball's centre. Both are fixed in their bodies, so the gap between them changes smoothly.
"""

from newtonia.core.jit import Flags, Floats, Ints, Record, Vec, Vectors, kernel, reserve
from newtonia.core.numerics.neighbours import Pairs
from newtonia.core.numerics.quaternions import to_world
from newtonia.core.numerics.vectors import dot, norm, put, row
from newtonia.core.plan.state import State, report_impact
from newtonia.systems.contacts.bodies import Bodies, is_outline
from newtonia.systems.contacts.plumbing import Growing


class Features(Growing):
    """Those of one candidate pair follow each other, and there are two at most."""

    count: int = 0
    pair: Ints = Record.blank()  # which candidate
    who: Pairs = Record.blank()  # a and b

    corner: Vectors = Record.blank()  # the sphere's centre, in a's frame
    radius: Floats = Record.blank()
    anchor: Vectors = Record.blank()  # a point of the part, in b's frame
    axis: Vectors = Record.blank()  # a plane's normal, a line's direction, or zero for a point
    flat: Flags = Record.blank()  # the part is a plane

    # As they were when the feature was found:
    gap: Floats = Record.blank()
    touching: Flags = Record.blank()  # or overlapping
    rate: Floats = Record.blank()  # of the gap; only an exact step fills it in
    normal: Vectors = Record.blank()  # from b towards a
    point: Vectors = Record.blank()

    struck: Floats = Record.blank()  # the impulse of an impact there; NaN if it only rests


@kernel(inline=True)
def direction(bodies: Bodies, state: State, i: int, local: Vec) -> Vec:
    """From a body's frame to the world's. Only an outline has a frame that matters."""
    return to_world(state.orientation, i, local) if is_outline(bodies, i) else local


@kernel(inline=True)
def place(bodies: Bodies, state: State, i: int, local: Vec) -> Vec:
    return local if i < 0 else row(state.position, i) + direction(bodies, state, i, local)


@kernel(inline=True)
def distance_from(apart: Vec, axis: Vec, flat: bool) -> tuple[float, Vec]:
    """How far a point lies from a part, and which way, given its offset from the anchor."""
    if flat:
        return dot(apart, axis), axis
    across = apart - dot(apart, axis) * axis
    distance = norm(across)
    return distance, across / distance if distance > 0.0 else Vec(0.0, 1.0, 0.0)


@kernel
def locate(bodies: Bodies, state: State, features: Features, k: int) -> tuple[float, Vec, Vec]:
    """The gap, the normal and the point of contact, as the bodies now stand."""
    a, b, radius = features.who[k, 0], features.who[k, 1], features.radius[k]
    centre = place(bodies, state, a, row(features.corner, k))
    anchor = place(bodies, state, b, row(features.anchor, k))
    axis = direction(bodies, state, b, row(features.axis, k))
    distance, normal = distance_from(centre - anchor, axis, features.flat[k])
    return distance - radius - bodies.radius[b], normal, centre - radius * normal


@kernel(inline=True)
def add_feature(
    features: Features, a: int, corner: Vec, radius: float, b: int, part: tuple[Vec, Vec, bool]
) -> None:
    k = features.count
    reserve(features, "gap", k + 1)
    features.who[k, 0], features.who[k, 1], features.radius[k] = a, b, radius
    put(features.corner, k, corner)
    put(features.anchor, k, part[0])
    put(features.axis, k, part[1])
    features.flat[k], features.count = part[2], k + 1


@kernel
def report_struck(bodies: Bodies, state: State, features: Features) -> None:
    """One `Impact` for each pair. A box that lands flat is struck between its two corners."""
    struck = features.struck
    for k in range(features.count):
        if struck[k] > 0.0:
            a, b, impulse = features.who[k, 0], features.who[k, 1], struck[k]
            point, normal = row(features.point, k), row(features.normal, k)
            if (
                k + 1 < features.count
                and features.pair[k + 1] == features.pair[k]
                and struck[k + 1] > 0.0
            ):
                impulse += struck[k + 1]
                point += (row(features.point, k + 1) - point) * (struck[k + 1] / impulse)
                struck[k + 1] = 0.0
            mobile = bodies.mobile
            if not mobile[a] or (mobile[b] and b < a):
                a, b, normal = b, a, -normal
            report_impact(state, state.time, a, max(b, -1), point, normal, impulse)
