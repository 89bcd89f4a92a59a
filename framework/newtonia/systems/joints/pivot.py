"""A pivot, or ball joint, keeps two points together: c = a − b, a row for each axis."""

from newtonia.components.links import Pivot, ends_of
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot, unsigned
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import set_gradients
from newtonia.systems.joints.bodies import is_point_mass
from newtonia.systems.joints.joint import PIVOT, Attachment, Description, Mechanism, Part, is_due
from newtonia.systems.link_ends import end_motion

BALL_JOINT = Part(PIVOT, rows=3, planar_rows=2)


def describe_pivot(plan: Plan, pivot: Pivot) -> Description:
    ends = ends_of(pivot)
    hangs = pivot.b is None and any(ends[0][1])
    if hangs and is_point_mass(plan, pivot.a):
        plan.warnings.append(
            f"{pivot.a} has no Inertia, so it cannot swing about its Pivot. "
            "Give it one, or hang it from a Rod."
        )
    return Description([Attachment(*end) for end in ends], [BALL_JOINT])


@kernel
def update_pivots(mechanism: Mechanism, state: State, every: float) -> None:
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, PIVOT, every):
            update_pivot(mechanism, state, r)


@kernel(inline=True)
def update_pivot(mechanism: Mechanism, state: State, r: int) -> None:
    rows = mechanism.rows
    e = mechanism.joints[rows.table[r].source].start
    a, arm_a, v_a, inward_a = end_motion(mechanism.ends, state, unsigned(e))
    b, arm_b, v_b, inward_b = end_motion(mechanism.ends, state, unsigned(e + 1))
    rows.leaves_plane |= a.z != b.z
    for k in range(rows.table[r].row_count):
        this = rows.table[unsigned(r + k)]
        axis = Vec(1.0 * (k == 0), 1.0 * (k == 1), 1.0 * (k == 2))
        this.error = dot(a - b, axis)
        this.rate = dot(v_a - v_b, axis)
        this.bias = dot(inward_a - inward_b, axis)
        set_gradients(rows, state, this, (axis, cross(arm_a, axis)), (-axis, cross(axis, arm_b)))
