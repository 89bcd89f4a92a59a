"""Listing and updating the rows of an island's joints, each by the kernel of its form."""

import math

from newtonia.core.jit import kernel
from newtonia.core.numerics.vectors import extent, norm, unsigned
from newtonia.core.plan.state import State
from newtonia.systems.constraints.rows import add_end, add_row
from newtonia.systems.constraints.tolerances import LONGEST_SWING, SPEED_NOISE, WORK_TO_UPDATE
from newtonia.systems.joints.joint import OVER_POINTS, PIVOT, STRAIGHT, Mechanism
from newtonia.systems.joints.pivot import update_pivot
from newtonia.systems.joints.rod import update_straight
from newtonia.systems.joints.rope import note_legs, require_clear_of_points, update_over_points
from newtonia.systems.joints.tolerances import FULL_LENGTH, LEAST_ROUNDING, ROUNDING
from newtonia.systems.link_ends import end_motion


@kernel
def list_joints(mechanism: Mechanism, state: State) -> None:
    rows, ends = mechanism.rows, mechanism.ends
    for j in mechanism.members.joints[: mechanism.members.joint_count]:
        joint, first = mechanism.joints[j], rows.count
        for slot in range(joint.planar_rows if rows.planar else joint.rows):
            this = add_row(rows, joint.kind, j, slot)
            this.key, this.length, this.curvature = joint.key, joint.scale, joint.curvature
            for side in range(2):
                if joint.node[side] >= 0:
                    this.owner = ends.body[2 * j + side]
                    end = add_end(rows, state, this, this.owner, side)
                    end.node = joint.node[side]
                    if ends.turns[2 * j + side]:
                        end.most_turn = LONGEST_SWING
        rows.table[first].row_count = rows.count - first
        if joint.form == OVER_POINTS:
            note_legs(mechanism, state, j)
    rows.joint_rows = rows.count
    update_joints(mechanism, state, 1.0)


@kernel
def update_joints(mechanism: Mechanism, state: State, every: float) -> None:
    rows, r = mechanism.rows, 0
    while r < rows.joint_rows:
        this = rows.table[unsigned(r)]
        if every or this.used:
            form = mechanism.joints[this.source].form
            if form == STRAIGHT:
                update_straight(mechanism, state, this.source, r)
            elif form == OVER_POINTS:
                update_over_points(mechanism, state, this.source, r)
            elif form == PIVOT:
                update_pivot(mechanism, state, this.source, r)
            if every:
                set_scales(mechanism, state, r)
        r += this.row_count
    rows.work += WORK_TO_UPDATE * rows.joint_rows


@kernel
def set_scales(mechanism: Mechanism, state: State, r: int) -> None:
    """A joint's tolerance, and how fast it swings. Neither changes much within a trial step."""
    rows, j = mechanism.rows, mechanism.rows.table[r].source
    a, arm_a, v_a, _ = end_motion(mechanism.ends, state, 2 * j)
    b, arm_b, v_b, _ = end_motion(mechanism.ends, state, 2 * j + 1)
    joint, way = mechanism.joints[j], rows.noise * state.dt / SPEED_NOISE
    lengths = extent(a) + extent(b) + extent(arm_a) + extent(arm_b) + joint.length + way
    for this in rows.table[r : r + rows.table[r].row_count]:
        this.rounding = max(ROUNDING * lengths, LEAST_ROUNDING)
        this.tolerance, this.radius = FULL_LENGTH * this.rounding, joint.length or math.inf
        this.passing = norm(v_a) + norm(v_b) if joint.form == OVER_POINTS else norm(v_a - v_b)


@kernel
def inspect_joints(mechanism: Mechanism, state: State) -> None:
    for r in range(mechanism.rows.joint_rows):
        this = mechanism.rows.table[r]
        if this.used and mechanism.joints[this.source].form == OVER_POINTS:
            require_clear_of_points(mechanism, state, this.source, r)
