"""An alignment keeps axes of two bodies square to each other. For p on a and q on b:

    c = p · q        ċ = (ωₐ − ω_b) · (p × q)

Three such rows forbid all turning. Without the first, a may turn about the third axis.
"""

from newtonia.components.joints import Joint, frames_of
from newtonia.components.links import ends_of
from newtonia.core.jit import Vec, kernel
from newtonia.core.numerics.vectors import cross, dot
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import set_gradients
from newtonia.systems.joints.bodies import can_turn, lever_of
from newtonia.systems.joints.joint import (
    ALIGNMENT,
    LINE,
    Attachment,
    Mechanism,
    Part,
    axis_of,
    is_due,
)


def attachments_of(joint: Joint) -> list[Attachment]:
    (axes_a, axes_b), turns = frames_of(joint)
    on_a, on_b = ends_of(joint)
    return [Attachment(*on_a, True, axes_a, turns), Attachment(*on_b, True, axes_b)]


def alignment(attachments: list[Attachment], rows: int) -> list[Part]:
    """Nothing, if neither body can turn."""
    lever = lever_of(attachments)
    part = Part(ALIGNMENT, rows, planar_rows=rows - 2, scale=lever, factor=lever)
    return [part] if any(can_turn(attachment.end) for attachment in attachments) else []


@kernel
def update_alignments(mechanism: Mechanism, state: State, every: float) -> None:
    for r in range(mechanism.rows.joint_rows):
        if is_due(mechanism, r, ALIGNMENT, every):
            update_alignment(mechanism, state, r)


@kernel(inline=True)
def update_alignment(mechanism: Mechanism, state: State, r: int) -> None:
    rows = mechanism.rows
    zero = Vec(0.0, 0.0, 0.0)
    joint = mechanism.joints[rows.table[r].source]
    spin_a = spin_of(state, mechanism.ends.body[joint.start])
    spin_b = spin_of(state, mechanism.ends.body[joint.start + 1])
    for this in rows.table[r : r + rows.table[r].row_count]:
        k = this.slot + 3 - joint.rows  # the pairs of axes are (0, 1), (1, 2) and (0, 2)
        p = joint.factor * axis_of(mechanism, state, joint.start, k % 2)
        q = axis_of(mechanism, state, joint.start + 1, min(k + 1, 2))
        turning = cross(cross(spin_a, p), q) + cross(p, cross(spin_b, q))
        this.error = dot(p, q)
        this.rate = dot(spin_a - spin_b, cross(p, q))
        this.bias = dot(spin_a - spin_b, turning)
        set_gradients(rows, state, this, (zero, cross(p, q)), (zero, cross(q, p)))


@kernel
def require_all_rows(mechanism: Mechanism, state: State) -> None:
    """The rows for the plane are enough only while each third axis is along z."""
    for j in mechanism.members.joints[: mechanism.members.joint_count]:
        joint = mechanism.joints[j]
        if joint.form == ALIGNMENT or joint.form == LINE:
            for e in range(joint.start, joint.stop):
                third = axis_of(mechanism, state, e, 2)
                mechanism.rows.leaves_plane |= third.x != 0.0 or third.y != 0.0
