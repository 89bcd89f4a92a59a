"""Listing and updating the rows of an island's joints. Each form's own kernel fills them in."""

import math

from newtonia.core.base.tolerances import MOST_SWING
from newtonia.core.jit import Vec, call, kernel
from newtonia.core.numerics.vectors import extent, norm
from newtonia.core.plan.state import State
from newtonia.systems.constraints.known_motion import add_known_motion, add_passive_end
from newtonia.systems.constraints.rows import EVERY_ROW, add_end, add_row
from newtonia.systems.constraints.tolerances import SPEED_NOISE, WORK_TO_UPDATE
from newtonia.systems.joints.joint import ALIGNMENT, ANGLE, NONE, ROUGH, Joint, Mechanism, is_broken
from newtonia.systems.joints.tolerances import FULL_LENGTH, LEAST_ROUNDING, ROUNDING
from newtonia.systems.link_ends import end_motion


@kernel
def list_joints(mechanism: Mechanism, state: State) -> None:
    rows = mechanism.rows
    for j in mechanism.members.joints[: mechanism.members.joint_count]:
        joint = mechanism.joints[j]
        first = rows.count
        if len(state.memory) and is_broken(joint, state):
            continue
        rows.can_break |= joint.breaks_with[0] != NONE
        for slot in range(joint.planar_rows if rows.planar else joint.rows):
            add_joint_row(mechanism, state, j, slot)
            rows.table[first].row_count = slot + 1
    rows.joint_rows = rows.count
    update_joints(mechanism, state, EVERY_ROW)
    call(mechanism.listed, state)


@kernel(inline=True)
def add_joint_row(mechanism: Mechanism, state: State, j: int, slot: int) -> None:
    rows = mechanism.rows
    ends = mechanism.ends
    joint = mechanism.joints[j]
    this = add_row(rows, joint.kind, j, slot)
    this.holonomic = joint.holonomic
    this.key = joint.key
    this.length = joint.scale
    this.curvature = joint.curvature
    for e in range(joint.start, joint.stop):
        if mechanism.attachments[e].node != NONE:
            this.owner = ends.body[e]
            end = add_end(rows, state, this, this.owner, e - joint.first)
            end.node = mechanism.attachments[e].node
            end.most_turn = most_turn(mechanism, e)
    if rows.has_drives or rows.observing:
        for e in range(joint.start, joint.stop):
            add_passive_end(
                rows, state, this, ends.body[e], e - joint.first, most_turn(mechanism, e)
            )


@kernel(inline=True)
def most_turn(mechanism: Mechanism, e: int) -> float:
    return MOST_SWING if mechanism.ends.turns[e] else math.inf


@kernel
def update_joints(mechanism: Mechanism, state: State, every: float) -> None:
    rows = mechanism.rows
    call(mechanism.update, state, every)
    if rows.has_drives:
        for this in rows.table[: rows.joint_rows]:
            joint = mechanism.joints[this.source]
            if (every or this.used) and joint.form != ROUGH:  # whose rows each have their own
                this.known_rate = joint.known_rate
                add_known_motion(rows, state, this)
    r = 0
    while every and r < rows.joint_rows:
        set_scales(mechanism, state, r)
        r += rows.table[r].row_count
    rows.work += WORK_TO_UPDATE * rows.joint_rows


@kernel
def set_scales(mechanism: Mechanism, state: State, r: int) -> None:
    """A joint's tolerance, and how fast it swings. Neither changes much within a trial step."""
    rows = mechanism.rows
    joint = mechanism.joints[mechanism.rows.table[r].source]
    lengths = joint.length + joint.magnitude + lever_of(joint)
    passing = 0.0
    before = Vec(0.0, 0.0, 0.0)
    lengths = lengths + rows.noise * state.dt / SPEED_NOISE
    for e in range(joint.start, joint.stop):
        place, arm, velocity, _ = end_motion(mechanism.ends, state, e)
        lengths += extent(place) + extent(arm)
        passing = passing + (norm(velocity - before) if e > joint.start else 0.0)
        before = velocity
    for this in rows.table[r : r + rows.table[r].row_count]:
        this.rounding = max(ROUNDING * lengths, LEAST_ROUNDING)
        this.tolerance = FULL_LENGTH * this.rounding
        this.passing = passing
        this.radius = joint.length or math.inf


@kernel(inline=True)
def lever_of(joint: Joint) -> float:
    """An angle is uncertain by the rounding of a radian."""
    return float(abs(joint.factor)) if joint.form == ALIGNMENT or joint.coordinate == ANGLE else 0.0
