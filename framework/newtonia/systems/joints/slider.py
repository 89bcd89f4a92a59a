"""A slider keeps a on a line that b carries, and lets neither turn against the other.

Along any axis n of b, with d from b's point to a's, and w the rate at which d changes:

    q = n · d        q̇ = n · (w − ω_b × d)

That is zero for the two axes across the line, and along the line it is the slider's coordinate.
"""

from newtonia.components.joints import Slider
from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import cross, dot
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.joints.alignment import alignment, attachments_of
from newtonia.systems.joints.bodies import is_point_mass
from newtonia.systems.joints.guide import fittings
from newtonia.systems.joints.joint import (
    COORDINATE,
    DISTANCE,
    LINE,
    Description,
    Mechanism,
    Part,
    axis_of,
    is_due,
    note_gradient,
    set_noted_gradients,
)
from newtonia.systems.link_ends import end_motion, locate


def describe_slider(plan: Plan, slider: Slider) -> Description:
    attachments = attachments_of(slider)
    free = Part(COORDINATE, coordinate=DISTANCE)
    square = [] if is_point_mass(plan, slider.a) else alignment(attachments, rows=3)
    parts = [Part(LINE, rows=2), *square, *fittings(slider, free)]
    return Description(attachments, parts, free)


@kernel
def measure_along(mechanism: Mechanism, state: State, e: int, k: int) -> tuple[float, float, float]:
    a, arm_a, v_a, inward_a = end_motion(mechanism.ends, state, e)
    b, arm_b, v_b, inward_b = end_motion(mechanism.ends, state, e + 1)
    n = axis_of(mechanism, state, e + 1, k)
    spin = spin_of(state, mechanism.ends.body[e + 1])
    d = a - b
    w = v_a - v_b
    turning = cross(spin, n)
    note_gradient(mechanism, e, n, cross(arm_a, n))
    note_gradient(mechanism, e + 1, -n, cross(n, arm_b + d))
    bias = dot(n, inward_a - inward_b) + 2.0 * dot(turning, w) + dot(cross(spin, turning), d)
    return dot(n, d), dot(n, w) + dot(turning, d), bias


@kernel
def update_lines(mechanism: Mechanism, state: State, every: float) -> None:
    rows = mechanism.rows
    for r in range(rows.joint_rows):
        if is_due(mechanism, r, LINE, every):
            e = mechanism.joints[rows.table[r].source].start
            for this in rows.table[r : r + rows.table[r].row_count]:
                this.error, this.rate, this.bias = measure_along(mechanism, state, e, this.slot + 1)
                set_noted_gradients(mechanism, state, this, 1.0)
            rows.leaves_plane |= (
                locate(mechanism.ends, state, e)[0].z != locate(mechanism.ends, state, e + 1)[0].z
            )
