"""A rope is a rod that only pulls. Over fixed points, only its two outer legs can change:

c = free length − |a − first point| − |b − last point| ≥ 0
"""

import math
from itertools import pairwise

from newtonia.components.links import Rope
from newtonia.core.base.errors import Fault
from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, extent
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import ONE_SIDED, set_gradients
from newtonia.systems.joints.joint import (
    OVER_POINTS,
    STRAIGHT,
    Description,
    Mechanism,
    set_tolerance,
)
from newtonia.systems.joints.rod import leg_of
from newtonia.systems.link_ends import centripetal_acceleration, end_velocity, locate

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
    ends, this, joint, e = mechanism.ends, mechanism.rows.table[r], mechanism.joints[j], 2 * j
    (a, arm_a), (b, arm_b) = locate(ends, state, e), locate(ends, state, e + 1)
    v_a, v_b = end_velocity(ends, state, e, arm_a), end_velocity(ends, state, e + 1, arm_b)
    leg_a, u_a, across_a = leg_of(a - as_vec(joint.points[0]), v_a)
    leg_b, u_b, across_b = leg_of(b - as_vec(joint.points[1]), v_b)
    this.error, this.rate = this.length - leg_a - leg_b, -dot(u_a, v_a) - dot(u_b, v_b)
    this.bias = -dot(u_a, centripetal_acceleration(ends, state, e, arm_a))
    this.bias -= dot(u_b, centripetal_acceleration(ends, state, e + 1, arm_b))
    this.bias -= (across_a**2 / leg_a if leg_a else 0.0) + (across_b**2 / leg_b if leg_b else 0.0)
    this.passing, this.radius = across_a + across_b, this.length
    set_gradients(mechanism.rows, state, this, (-u_a, cross(u_a, arm_a)), (-u_b, cross(u_b, arm_b)))
    set_tolerance(mechanism, state, this, a, b, this.length + extent(arm_a) + extent(arm_b))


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
        place, arm = locate(ends, state, 2 * j + side)
        velocity = end_velocity(ends, state, 2 * j + side, arm)
        _, along, _ = leg_of(place - as_vec(joint.points[side]), velocity)
        beyond = dot(along, as_vec(joint.start_legs[side])) < 0.0
        if beyond and -mechanism.rows.table[r].rate > 0.5 * dot(along, velocity) > 0.0:
            state.culprit = ends.body[2 * j + side]
            raise Fault(AT_THE_PULLEY)
