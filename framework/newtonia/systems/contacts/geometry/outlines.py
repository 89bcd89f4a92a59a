"""The features of a pair that includes a Box, a Polygon or a Segment.

Two convex outlines are apart exactly when some face of one has all of the other in front of it.
The face that does so best is the reference, and the other's edge that most nearly faces it is the
incident one. They touch, if at all, at the two ends of the stretch that those edges share.
"""

import math

from newtonia.core.base.errors import Fault
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import dot, norm, row
from newtonia.core.plan.state import State
from newtonia.systems.contacts.bodies import Bodies, gap_tolerance, is_outline, radius_against
from newtonia.systems.contacts.geometry.features import add_feature, locate, place
from newtonia.systems.contacts.geometry.nearest import following, nearest_part, wall_part
from newtonia.systems.contacts.geometry.survey import Survey
from newtonia.systems.contacts.tolerances import SKIN

OUT_OF_PLANE = (
    "Contacts: {a} is about to hit {b} outside the x-y plane, but a moving Box, Polygon or Segment "
    "collides only in that plane. Keep both at one z, turning only about z, or use a Radius."
)


@kernel
def add_features(survey: Survey, state: State) -> None:
    """Those of the pair that the survey has reached."""
    bodies, features = survey.near.bodies, survey.features
    a, b = survey.near.pairs[survey.pair, 0], survey.near.pairs[survey.pair, 1]
    if not is_outline(bodies, a) or (b >= 0 and not is_outline(bodies, b)):
        ball, outline = (b, a) if is_outline(bodies, a) else (a, b)
        add_ball(survey, state, ball, radius_against(bodies, ball, outline), outline)
        if bodies.mobile[outline] and not share_plane(bodies, state, outline, ball):
            refuse_if_touching(survey, state, outline, ball)
    elif not share_plane(bodies, state, a, b):
        add_ball(survey, state, a, bodies.bound[a], b)
        refuse_if_touching(survey, state, a, b)
    elif b >= 0:
        add_two_outlines(survey, state, a, b)
    elif bodies.wall_normal[b, 2] == 0.0:
        edge = facing_edge(bodies, state, a, row(bodies.wall_normal, b))
        for corner in (edge, following(bodies, a, edge)):
            add_feature(features, a, row(bodies.corner, corner), 0.0, b, wall_part(bodies, b))


@kernel
def add_ball(survey: Survey, state: State, a: int, radius: float, b: int) -> None:
    bodies, centre = survey.near.bodies, row(state.position, a)
    part = wall_part(bodies, b) if b < 0 else nearest_part(bodies, state, b, centre)
    add_feature(survey.features, a, Vec(0.0, 0.0, 0.0), radius, b, part)


@kernel
def is_planar(bodies: Bodies, state: State, i: int) -> bool:
    q, omega = state.orientation, state.angular_velocity
    tilted = is_outline(bodies, i) and (q[i, 1] != 0.0 or q[i, 2] != 0.0)
    return not (tilted or state.velocity[i, 2] != 0.0 or omega[i, 0] != 0.0 or omega[i, 1] != 0.0)


@kernel
def share_plane(bodies: Bodies, state: State, a: int, b: int) -> bool:
    """Whether the moving outline a can meet b as a flat figure."""
    if b < 0:
        return is_planar(bodies, state, a)
    leeway = 0.0 if bodies.mobile[b] else bodies.half_depth[b]
    level = abs(state.position[a, 2] - state.position[b, 2]) <= leeway
    return bool(level) and is_planar(bodies, state, a) and is_planar(bodies, state, b)


@kernel
def refuse_if_touching(survey: Survey, state: State, a: int, b: int) -> None:
    bodies, features = survey.near.bodies, survey.features
    gap, _, point = locate(bodies, state, features, features.count - 1)
    if gap <= gap_tolerance(bodies, state, a, b, point):
        state.culprit, state.other = a, b
        raise Fault(OUT_OF_PLANE)


@kernel
def facing_edge(bodies: Bodies, state: State, i: int, normal: Vec) -> int:
    """The edge of outline i that faces most nearly against a normal."""
    local, best = to_body(state.orientation, i, normal), int(bodies.first[i])
    for k in range(best + 1, bodies.first[i + 1]):
        if dot(row(bodies.face, k), local) < dot(row(bodies.face, best), local):
            best = k
    return best


@kernel
def best_face(bodies: Bodies, state: State, a: int, b: int, nudge: Vec) -> tuple[float, int]:
    """The face of b that has a, moved by `nudge`, furthest in front of it; and how far that is."""
    q = state.orientation
    offset = to_body(q, b, row(state.position, a) - row(state.position, b) + nudge)
    along = to_body(q, b, to_world(q, a, Vec(1.0, 0.0, 0.0)))
    across = Vec(-along.y, along.x, 0.0)
    furthest, best = -math.inf, 0
    for k in range(bodies.first[b], bodies.first[b + 1]):
        face = row(bodies.face, k)
        x, y, lowest = dot(face, along), dot(face, across), math.inf
        for corner in range(bodies.first[a], bodies.first[a + 1]):
            lowest = min(lowest, x * bodies.corner[corner, 0] + y * bodies.corner[corner, 1])
        height = lowest + dot(face, offset - row(bodies.corner, k))
        if height > furthest:
            furthest, best = height, k
    return furthest, best


@kernel
def add_two_outlines(survey: Survey, state: State, a: int, b: int) -> None:
    bodies, features = survey.near.bodies, survey.features
    tolerance = gap_tolerance(bodies, state, a, b, row(state.position, a))
    # Where corners meet, two faces tie. Looking a hair ahead picks the one that is slid along, so
    # that a box does not trip over a seam in the floor.
    heading = row(state.velocity, a) - row(state.velocity, b)
    speed = norm(heading)
    nudge = heading * (4.0 * tolerance / speed if speed > bodies.noise else 0.0)
    height, reference = best_face(bodies, state, a, b, nudge)
    other_height, other_reference = best_face(bodies, state, b, a, -nudge)
    if other_height > height:
        a, b, height, reference = b, a, other_height, other_reference
    if height > survey.within:
        return
    lines = bodies.first[a + 1] - bodies.first[a] == 2 == bodies.first[b + 1] - bodies.first[b]
    skin = SKIN * (bodies.bound[a] + bodies.bound[b]) if lines else 0.0

    normal = to_world(state.orientation, b, row(bodies.face, reference))
    incident, tangent = facing_edge(bodies, state, a, normal), Vec(-normal.y, normal.x, 0.0)
    # Both pairs of ends are listed along the tangent, which is against the incident edge.
    own, others = (
        (following(bodies, a, incident), incident),
        (reference, following(bodies, b, reference)),
    )
    own_at = along_tangent(bodies, state, a, own, tangent)
    others_at = along_tangent(bodies, state, b, others, tangent)
    # Bodies still apart are kept off the whole plane, which is safe however they slide.
    clipped = survey.within < math.inf or height <= skin + 5.0 * tolerance
    if clipped and max(own_at[0], others_at[0]) > min(own_at[1], others_at[1]) + 8.0 * tolerance:
        return
    for slot in range(2):
        end = slot if a < b else 1 - slot  # the same order, whichever holds the reference
        overhangs = own_at[1] > others_at[1] if end else own_at[0] < others_at[0]
        if clipped and overhangs:
            part = row(bodies.corner, incident), row(bodies.face, incident), True
            add_feature(features, b, row(bodies.corner, others[end]), skin, a, part)
        else:
            part = row(bodies.corner, reference), row(bodies.face, reference), True
            add_feature(features, a, row(bodies.corner, own[end]), skin, b, part)


@kernel(inline=True)
def along_tangent(
    bodies: Bodies, state: State, i: int, corners: tuple[int, int], tangent: Vec
) -> tuple[float, float]:
    return (
        dot(place(bodies, state, i, row(bodies.corner, corners[0])), tangent),
        dot(place(bodies, state, i, row(bodies.corner, corners[1])), tangent),
    )
