"""A rope is a rod that only pulls. Over fixed points, only its two outer legs can change:

c = free length − |a − first point| − |b − last point| ≥ 0
"""

import math
from itertools import pairwise

from newtonia.components.links import Rope
from newtonia.core.base.errors import Fault
from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import ONE_SIDED, set_gradients
from newtonia.systems.joints.joint import (
    OVER_POINTS,
    STRAIGHT,
    Description,
    Mechanism,
)
from newtonia.systems.joints.rod import leg_of
from newtonia.systems.link_ends import end_motion, locate

AT_THE_PULLEY = (
    "Joints: {a} has reached the point that its rope runs over. Stop the run before then, "
    "lengthen the rope, or put a floor under the other end."
)


def describe_rope(rope: Rope) -> Description:
    length = rope.length or 0.0
    if not rope.over:
        return Description(STRAIGHT, kind=ONE_SIDED, length=length)
    free = length - math.fsum(math.dist(*leg) for leg in pairwise(rope.over))
    return Description(
        OVER_POINTS, kind=ONE_SIDED, length=free, points=(rope.over[0], rope.over[-1])
    )


@kernel
def update_over_points(mechanism: Mechanism, state: State, j: int, r: int) -> None:
    this, points = mechanism.rows.table[r], mechanism.joints[j].points
    a, arm_a, v_a, inward_a = end_motion(mechanism.ends, state, 2 * j)
    b, arm_b, v_b, inward_b = end_motion(mechanism.ends, state, 2 * j + 1)
    leg_a, u_a, swing_a = leg_of(a - as_vec(points[0]), v_a)
    leg_b, u_b, swing_b = leg_of(b - as_vec(points[1]), v_b)
    this.error, this.rate = this.length - leg_a - leg_b, -dot(u_a, v_a) - dot(u_b, v_b)
    this.bias = -dot(u_a, inward_a) - dot(u_b, inward_b) - swing_a - swing_b
    set_gradients(mechanism.rows, state, this, (-u_a, cross(u_a, arm_a)), (-u_b, cross(u_b, arm_b)))


@kernel
def note_legs(mechanism: Mechanism, state: State, j: int) -> None:
    joint = mechanism.joints[j]
    for side in range(2):
        place = locate(mechanism.ends, state, 2 * j + side)[0]
        assign(joint.start_legs[side], place - as_vec(joint.points[side]))


@kernel
def require_clear_of_points(mechanism: Mechanism, state: State, j: int, r: int) -> None:
    """An end that has gone through its point is on the far side, and now lengthens the rope."""
    joint, ends = mechanism.joints[j], mechanism.ends
    for side in range(2):
        place, _, velocity, _ = end_motion(ends, state, 2 * j + side)
        _, along, _ = leg_of(place - as_vec(joint.points[side]), velocity)
        beyond = dot(along, as_vec(joint.start_legs[side])) < 0.0
        if beyond and -mechanism.rows.table[r].rate > 0.5 * dot(along, velocity) > 0.0:
            state.culprit = ends.body[2 * j + side]
            raise Fault(AT_THE_PULLEY)
