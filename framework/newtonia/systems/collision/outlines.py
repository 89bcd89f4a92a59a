"""The contact points of a pair that includes a Box, a Polygon or a Segment.

By the separating axis theorem, two convex outlines are apart exactly when some face of one has all
of the other in front of it. The face that does so best is the reference, and the other's edge that
most nearly faces it is the incident one. They touch, if at all, at the two ends of the stretch
that those edges share.
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import (
    Colliders,
    gap_tolerance,
    is_outline,
    radius_against,
)
from newtonia.systems.collision.manifold import add_point, locate, place
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.nearest import following, nearest_feature, wall_feature

OUT_OF_PLANE = (
    "Contacts: {a} is about to hit {b} outside the x-y plane, but a moving Box, Polygon or Segment "
    "collides only in that plane. Keep both at one z, turning only about z, or use a Radius."
)


@kernel
def add_points(narrow: NarrowPhase, state: State) -> None:
    colliders, points = narrow.colliders, narrow.points
    a, b = narrow.a, narrow.b
    if not is_outline(colliders, a) or (b >= 0 and not is_outline(colliders, b)):
        ball, outline = (b, a) if is_outline(colliders, a) else (a, b)
        add_ball(narrow, state, ball, radius_against(colliders, ball, outline), outline)
        if colliders.mobile[outline] and not share_plane(colliders, state, outline, ball):
            refuse_if_touching(narrow, state, outline, ball)
    elif not share_plane(colliders, state, a, b):
        add_ball(narrow, state, a, colliders.bound[a], b)
        refuse_if_touching(narrow, state, a, b)
    elif b >= 0:
        add_two_outlines(narrow, state, a, b)
    elif colliders.wall_normal[b, 2] == 0.0:
        edge = facing_edge(colliders, state, a, row(colliders.wall_normal, b))
        for corner in (edge, following(colliders, a, edge)):
            add_point(points, a, row(colliders.corner, corner), 0.0, b, wall_feature(colliders, b))


@kernel
def add_ball(narrow: NarrowPhase, state: State, a: int, radius: float, b: int) -> None:
    colliders, centre = narrow.colliders, row(state.position, a)
    feature = wall_feature(colliders, b) if b < 0 else nearest_feature(colliders, state, b, centre)
    add_point(narrow.points, a, Vec(0.0, 0.0, 0.0), radius, b, feature)


@kernel
def is_planar(colliders: Colliders, state: State, i: int) -> bool:
    q, omega = state.orientation, state.angular_velocity
    tilted = is_outline(colliders, i) and (q[i, 1] != 0.0 or q[i, 2] != 0.0)
    return not (tilted or state.velocity[i, 2] != 0.0 or omega[i, 0] != 0.0 or omega[i, 1] != 0.0)


@kernel
def share_plane(colliders: Colliders, state: State, a: int, b: int) -> bool:
    """Whether the moving outline a can meet b as a flat figure."""
    if b < 0:
        return is_planar(colliders, state, a)
    leeway = 0.0 if colliders.mobile[b] else colliders.half_depth[b]
    level = abs(state.position[a, 2] - state.position[b, 2]) <= leeway
    return bool(level) and is_planar(colliders, state, a) and is_planar(colliders, state, b)


@kernel
def refuse_if_touching(narrow: NarrowPhase, state: State, a: int, b: int) -> None:
    colliders, points = narrow.colliders, narrow.points
    gap, _, point = locate(colliders, state, points.table[points.count - 1])
    if gap <= gap_tolerance(colliders, a, b, point):
        state.culprit, state.other = a, b
        raise Fault(OUT_OF_PLANE)


@kernel
def facing_edge(colliders: Colliders, state: State, i: int, normal: Vec) -> int:
    """The edge of outline i that faces most nearly against a normal."""
    local, best = to_body(state.orientation, i, normal), int(colliders.first[i])
    for k in range(best + 1, colliders.first[i + 1]):
        if dot(row(colliders.face, k), local) < dot(row(colliders.face, best), local):
            best = k
    return best


@kernel
def best_face(colliders: Colliders, state: State, a: int, b: int, nudge: Vec) -> tuple[float, int]:
    """The face of b that has a, moved by `nudge`, furthest in front of it; and how far that is."""
    q = state.orientation
    offset = to_body(q, b, row(state.position, a) - row(state.position, b) + nudge)
    along = to_body(q, b, to_world(q, a, Vec(1.0, 0.0, 0.0)))
    across = Vec(-along.y, along.x, 0.0)
    furthest, best = -math.inf, 0
    for k in range(colliders.first[b], colliders.first[b + 1]):
        face = row(colliders.face, k)
        x, y, lowest = dot(face, along), dot(face, across), math.inf
        for corner in range(colliders.first[a], colliders.first[a + 1]):
            lowest = min(lowest, x * colliders.corner[corner, 0] + y * colliders.corner[corner, 1])
        height = lowest + dot(face, offset - row(colliders.corner, k))
        if height > furthest:
            furthest, best = height, k
    return furthest, best


@kernel
def add_two_outlines(narrow: NarrowPhase, state: State, a: int, b: int) -> None:
    colliders, points = narrow.colliders, narrow.points
    tolerance = gap_tolerance(colliders, a, b, row(state.position, a))
    # Where corners meet, two faces tie. Looking a hair ahead picks the one that is slid along, so
    # that a box does not trip over a seam in the floor.
    heading = row(state.velocity, a) - row(state.velocity, b)
    speed = norm(heading)
    nudge = heading * (4.0 * tolerance / speed if speed * state.dt > colliders.uncertainty else 0.0)
    height, reference = best_face(colliders, state, a, b, nudge)
    other_height, other_reference = best_face(colliders, state, b, a, -nudge)
    if other_height > height:
        a, b, height, reference = b, a, other_height, other_reference
    if height > narrow.within:
        return
    lines = (
        colliders.first[a + 1] - colliders.first[a]
        == 2
        == colliders.first[b + 1] - colliders.first[b]
    )
    skin = colliders.skin if lines else 0.0

    normal = to_world(state.orientation, b, row(colliders.face, reference))
    incident, tangent = facing_edge(colliders, state, a, normal), Vec(-normal.y, normal.x, 0.0)
    # Both pairs of ends are listed along the tangent, which is against the incident edge.
    own, others = (
        (following(colliders, a, incident), incident),
        (reference, following(colliders, b, reference)),
    )
    own_at = along_tangent(colliders, state, a, own, tangent)
    others_at = along_tangent(colliders, state, b, others, tangent)
    # Bodies still apart are kept off the whole plane, which is safe however they slide.
    clipped = narrow.within < math.inf or height <= skin + 5.0 * tolerance
    if clipped and max(own_at[0], others_at[0]) > min(own_at[1], others_at[1]) + 8.0 * tolerance:
        return
    for slot in range(2):
        end = slot if a < b else 1 - slot  # the same order, whichever holds the reference
        overhangs = own_at[1] > others_at[1] if end else own_at[0] < others_at[0]
        if clipped and overhangs:
            feature = row(colliders.corner, incident), row(colliders.face, incident), True
            add_point(points, b, row(colliders.corner, others[end]), skin, a, feature)
        else:
            feature = row(colliders.corner, reference), row(colliders.face, reference), True
            add_point(points, a, row(colliders.corner, own[end]), skin, b, feature)


@kernel(inline=True)
def along_tangent(
    colliders: Colliders, state: State, i: int, corners: tuple[int, int], tangent: Vec
) -> tuple[float, float]:
    return (
        dot(place(colliders, state, i, row(colliders.corner, corners[0])), tangent),
        dot(place(colliders, state, i, row(colliders.corner, corners[1])), tangent),
    )
