"""A pivot, or ball joint, keeps two points together: c = a − b, a row for each axis."""

from newtonia.components.links import Pivot
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import set_gradients
from newtonia.systems.joints.joint import PIVOT, Description, Mechanism
from newtonia.systems.link_ends import end_motion

BALL_JOINT = Description(PIVOT, rows=3, planar_rows=2)


def describe_pivot(_: Pivot) -> Description:
    return BALL_JOINT


@kernel(inline=True)
def update_pivot(mechanism: Mechanism, state: State, j: int, r: int) -> None:
    a, arm_a, v_a, inward_a = end_motion(mechanism.ends, state, unsigned(2 * j))
    b, arm_b, v_b, inward_b = end_motion(mechanism.ends, state, unsigned(2 * j + 1))
    rows = mechanism.rows
    rows.leaves_plane |= a.z != b.z
    for k in range(rows.table[r].row_count):
        this, axis = (
            rows.table[unsigned(r + k)],
            Vec(1.0 * (k == 0), 1.0 * (k == 1), 1.0 * (k == 2)),
        )
        this.error, this.rate = dot(a - b, axis), dot(v_a - v_b, axis)
        this.bias = dot(inward_a - inward_b, axis)
        set_gradients(rows, state, this, (axis, cross(arm_a, axis)), (-axis, cross(axis, arm_b)))
