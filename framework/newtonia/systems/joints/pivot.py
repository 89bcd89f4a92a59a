"""A pivot, or ball joint, keeps two points together: c = a − b, a row for each axis."""

from newtonia.components.links import Pivot
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, extent
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import set_gradients
from newtonia.systems.joints.joint import PIVOT, Description, Mechanism, set_tolerance
from newtonia.systems.link_ends import centripetal_acceleration, end_velocity, locate

BALL_JOINT = Description(PIVOT, rows=3, planar_rows=2)


def describe_pivot(_: Pivot) -> Description:
    return BALL_JOINT


@kernel(inline=True)
def update_pivot(mechanism: Mechanism, state: State, j: int, r: int) -> None:
    ends, rows, e = mechanism.ends, mechanism.rows, 2 * j
    (a, arm_a), (b, arm_b) = locate(ends, state, e), locate(ends, state, e + 1)
    velocity = end_velocity(ends, state, e, arm_a) - end_velocity(ends, state, e + 1, arm_b)
    inward = centripetal_acceleration(ends, state, e, arm_a)
    inward -= centripetal_acceleration(ends, state, e + 1, arm_b)
    rows.leaves_plane |= a.z != b.z
    for k in range(rows.table[r].row_count):
        this, axis = rows.table[r + k], Vec(1.0 * (k == 0), 1.0 * (k == 1), 1.0 * (k == 2))
        this.error, this.rate, this.bias = dot(a - b, axis), dot(velocity, axis), dot(inward, axis)
        set_gradients(rows, state, this, (axis, cross(arm_a, axis)), (-axis, cross(axis, arm_b)))
        set_tolerance(mechanism, state, this, a, b, extent(arm_a) + extent(arm_b))
