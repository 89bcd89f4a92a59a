"""A wire keeps a bead on a curve. With P the curve's nearest point, and m a direction across it:

    c = m · (x − P)        ċ = m · w        bias = −m · (κ s² + 2 ω × w + ω × (ω × r))

w is the bead's velocity over the curve, which turns at ω; s is its speed along it, and κ the
curvature. Friction is a row along the curve, bounded by the resultant of the two across it.

At a corner an impulse turns the bead onto the next section. If it cannot go on, a stop holds it.
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newtonia.components.links import refresh_link
from newtonia.components.shapes import Segment
from newtonia.components.tracks import Curve, Polyline
from newtonia.components.wire import Wire, packed, section_held, shape_of
from newtonia.core.base.tolerances import TINY
from newtonia.core.ecs.component import entity_of
from newtonia.core.ecs.entity import Entity
from newtonia.core.jit import Record, Vec, kernel, structs
from newtonia.core.numerics.curves import Curves, frame_at, nearest_parameter, pack_curves
from newtonia.core.numerics.quaternions import to_body, to_world
from newtonia.core.numerics.vectors import as_vec, assign, cross, dot, norm, row
from newtonia.core.plan.plan import Plan
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State
from newtonia.systems.collision.tolerances import OVERHANG
from newtonia.systems.constraints.rows import FRICTION, ONE_SIDED, Row, set_gradients
from newtonia.systems.joints.joint import (
    WIRE,
    Attachment,
    Description,
    Extension,
    Joint,
    Kernels,
    Mechanism,
    Part,
    is_due,
)
from newtonia.systems.joints.rows import update_joints
from newtonia.systems.joints.tolerances import LET_GO, LOWEST_SWING

BEAD = structs(
    first_section="i8",  # of its curve
    is_flat="?",  # that lies in its own x-y plane
    # Places in `State.memory`:
    section="i8",
    parameter="i8",
    caught_at="i8",
    left_at="i8",
    # As its rows were listed:
    listed_at="f8",
    speed="f8",
    aside="3f8",  # a direction in the curve's frame that is far from its tangent
    # As they were last brought up to date:
    reached="f8",  # the parameter
)
Bead = Any
FIELDS = ("section", "parameter", "caught_at", "left_at")


class Beads(Record):
    mechanism: Mechanism
    curves: Curves
    beads: Annotated[NDArray[Any], BEAD]


class Place(NamedTuple):
    """A bead on its curve. The vectors are in the curve's frame."""

    u: float
    off: Vec  # x − P
    tangent: Vec
    curvature: Vec
    w: Vec


class Wires:
    """For `plan.shared`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.beads: list[tuple[Wire, list[int]]] = []

    def extension(self) -> Extension:
        return Extension(
            Kernels(update_wires, begin_wires, inspect_wires, follow_wires), self.build
        )

    def build(self, mechanism: Mechanism) -> Beads:
        tracks: dict[Entity, Any] = {wire.curve: None for wire, _ in self.beads}
        shapes = [shape_of(track) for track in tracks]
        curves = pack_curves(shapes)
        beads = np.zeros(len(self.beads), BEAD.dtype)
        number = {track: k for k, track in enumerate(tracks)}
        for bead, (wire, places) in zip(beads, self.beads, strict=True):
            bead.first_section = curves.first[number[wire.curve]]
            bead.is_flat = not shapes[number[wire.curve]][0][..., 2].any()
            bead.section, bead.parameter, bead.caught_at, bead.left_at = places
        own = mechanism.joints["form"] == WIRE
        mechanism.joints["breaks_with"][own, 1] = beads["left_at"][mechanism.joints["second"][own]]
        return Beads(mechanism=mechanism, curves=curves, beads=beads)


def describe_wire(plan: Plan, wire: Wire) -> Description:
    refresh_link(wire)
    section_held(wire)
    plan.watched.update((Curve, Polyline, Segment))
    plan.upkeep.copied.update((Curve, Polyline))
    entity = entity_of(wire)
    wires = plan.shared(Wires)
    sections = packed(wire.curve).sections
    assert entity is not None
    moving = wire.body if plan.state.moves[plan.row(wire.body)] else wire.curve
    rows = np.array([plan.row(entity)])
    owners = np.array([plan.row(moving)])
    places = [int(plan.track(Wire, f"_{field}", rows, owners)[0]) for field in FIELDS]
    count = 3 if wire.friction else 2
    size = sections["length"].sum()
    parts = [Part(WIRE, count, count - 1, scale=size, bound=wire.friction, second=len(wires.beads))]
    if ((sections["after"] >= 0) & ~sections["loops"]).any():
        parts.append(Part(WIRE, kind=ONE_SIDED, scale=size, second=len(wires.beads)))
    wires.beads.append((wire, places))
    return Description([Attachment(wire.body), Attachment(wire.curve, twists=True)], parts)


@kernel(inline=True)
def section_of(bead: Bead, state: State) -> int:
    return int(bead.first_section + int(state.memory[bead.section]))


@kernel
def find_place(data: Beads, state: State, joint: Joint) -> Place:
    bead = data.beads[joint.second]
    q = state.orientation
    ends = data.mechanism.ends
    a = ends.body[joint.start]
    b = ends.body[joint.start + 1]
    section = section_of(bead, state)
    arm = row(state.position, a) - row(state.position, b)
    w = row(state.velocity, a) - row(state.velocity, b) - cross(spin_of(state, b), arm)
    guess = state.memory[bead.parameter] + bead.speed * (state.time - bead.listed_at)
    x = to_body(q, b, arm)
    u = nearest_parameter(data.curves, section, x, guess)
    point, tangent, curvature = frame_at(data.curves, section, u)
    return Place(u, x - point, tangent, curvature, to_body(q, b, w))


@kernel
def set_row(data: Beads, state: State, this: Row, place: Place, m: Vec) -> None:
    """For the direction m in the curve's frame."""
    joint = data.mechanism.joints[this.source]
    ends = data.mechanism.ends
    a = ends.body[joint.start]
    b = ends.body[joint.start + 1]
    arm = row(state.position, a) - row(state.position, b)
    spin = spin_of(state, b)
    along = to_world(state.orientation, b, m)
    w = to_world(state.orientation, b, place.w)
    this.rate = dot(m, place.w)
    this.bias = -dot(m, place.curvature) * dot(place.tangent, place.w) ** 2
    this.bias -= dot(along, cross(spin, 2.0 * w + cross(spin, arm)))
    on_bead = (along, Vec(0.0, 0.0, 0.0))
    on_curve = (-along, cross(along, arm))
    set_gradients(data.mechanism.rows, state, this, on_bead, on_curve)


@kernel
def update_wires(data: Beads, state: State, every: float) -> None:
    rows = data.mechanism.rows
    for r in range(rows.joint_rows):
        if is_due(data.mechanism, r, WIRE, every):
            joint = data.mechanism.joints[rows.table[r].source]
            place = find_place(data, state, joint)
            if joint.kind == ONE_SIDED:
                update_stop(data, state, rows.table[r], place)
            else:
                update_wire(data, state, r, place)


@kernel(inline=True)
def update_wire(data: Beads, state: State, r: int, place: Place) -> None:
    """The rows are: across the curve, then any friction, and then across it the other way."""
    rows = data.mechanism.rows
    joint = data.mechanism.joints[data.mechanism.rows.table[r].source]
    bead = data.beads[joint.second]
    first = cross(as_vec(bead.aside), place.tangent)
    first /= norm(first) or 1.0
    for this in rows.table[r : r + rows.table[r].row_count]:
        rubs = this.slot == 1 and joint.bound > 0.0
        m = place.tangent if rubs else cross(place.tangent, first) if this.slot else first
        this.error = 0.0 if rubs else dot(m, place.off)
        set_row(data, state, this, place, m)
    bead.reached = place.u
    joint.magnitude = abs(place.u)
    joint.length = min(joint.scale, 1.0 / max(norm(place.curvature), TINY))


@kernel(inline=True)
def update_stop(data: Beads, state: State, this: Row, place: Place) -> None:
    joint = data.mechanism.joints[this.source]
    bead = data.beads[joint.second]
    end = state.memory[bead.caught_at]
    span = data.curves.sections[section_of(bead, state)].span
    set_row(data, state, this, place, place.tangent * (-end or 1.0))
    this.error = span - place.u if end > 0.0 else place.u
    joint.magnitude = span
    if not end:
        this.error = math.inf
        this.rate = 0.0
        this.weight = 0.0


@kernel
def begin_wires(data: Beads, state: State) -> None:
    """When the rows have been listed."""
    rows = data.mechanism.rows
    q = state.orientation
    for r in range(rows.joint_rows):
        joint = data.mechanism.joints[rows.table[r].source]
        if is_due(data.mechanism, r, WIRE, 1.0) and joint.kind != ONE_SIDED:
            bead = data.beads[joint.second]
            b = data.mechanism.ends.body[joint.start + 1]
            bead.speed = 0.0
            place = find_place(data, state, joint)
            bead.listed_at = state.time
            bead.speed = dot(place.tangent, place.w)
            assign(bead.aside, Vec(0.0, 0.0, 1.0) if bead.is_flat else least_axis(place.tangent))
            rows.leaves_plane |= (
                not bead.is_flat or q[b, 1] != 0.0 or q[b, 2] != 0.0 or place.off.z != 0.0
            )
            if joint.bound:
                friction = rows.table[r + 1]
                friction.kind = FRICTION
                friction.width = 1
                friction.normal = r
                friction.static = friction.kinetic = joint.bound
    update_joints(data.mechanism, state, 1.0)


@kernel(inline=True)
def least_axis(v: Vec) -> Vec:
    x = abs(v.x)
    y = abs(v.y)
    z = abs(v.z)
    return Vec(0.0, 0.0, 1.0) if z <= min(x, y) else Vec(1.0 * (x <= y), 1.0 * (x > y), 0.0)


@kernel(inline=True)
def past_the_end(data: Beads, state: State, bead: Bead, u: float) -> float:
    """How far: positive past the section's end, negative before its start, and else zero."""
    section = data.curves.sections[section_of(bead, state)]
    return 0.0 if section.loops else float(u - min(max(u, 0.0), section.span))


@kernel
def inspect_wires(data: Beads, state: State) -> float:
    rows = data.mechanism.rows
    beyond = 0.0
    for r in range(rows.joint_rows):
        this = rows.table[r]
        joint = data.mechanism.joints[this.source]
        if is_due(data.mechanism, r, WIRE, 1.0) and joint.kind != ONE_SIDED:
            bead = data.beads[joint.second]
            past = abs(past_the_end(data, state, bead, bead.reached))
            beyond = max(beyond, past / (OVERHANG * this.tolerance))
    return beyond


@kernel
def follow_wires(data: Beads, state: State) -> None:
    """Note where each bead has got to, and take it round a corner or off an end."""
    rows = data.mechanism.rows
    for r in range(rows.joint_rows):
        this = rows.table[r]
        joint = data.mechanism.joints[this.source]
        if is_due(data.mechanism, r, WIRE, 1.0) and joint.kind != ONE_SIDED:
            bead = data.beads[joint.second]
            place = find_place(data, state, joint)
            past = past_the_end(data, state, bead, place.u)
            end = state.memory[bead.caught_at]
            state.memory[bead.parameter] = place.u
            bead.speed = 0.0
            if abs(past) > OVERHANG * this.tolerance / 2:
                pull = norm(row(state.acceleration, data.mechanism.ends.body[joint.start]))
                span = data.curves.sections[section_of(bead, state)].span
                least = math.sqrt(2.0 * pull * LOWEST_SWING * span) + rows.noise
                reach_end(data, state, bead, math.copysign(1.0, past), place.w, least)
            elif end:
                leave_corner(data, state, r, place, end)


@kernel(inline=True)
def way_on(data: Beads, state: State, bead: Bead, end: float) -> tuple[int, float, Vec]:
    """Past this end: the next section or −1, the parameter there, and the direction onwards."""
    sections = data.curves.sections
    here = section_of(bead, state)
    following = sections[here].after if end > 0.0 else sections[here].before
    u = 0.0 if end > 0.0 or following < 0 else sections[following].span
    return following, u, frame_at(data.curves, max(following, 0), u)[1] * end


@kernel
def reach_end(data: Beads, state: State, bead: Bead, end: float, urge: Vec, least: float) -> None:
    """The bead goes on if its velocity, or the force on it, has more than `least` that way."""
    following, u, onwards = way_on(data, state, bead, end)
    if following < 0:
        state.memory[bead.left_at] = state.time
    elif dot(urge, onwards) > least:
        state.memory[bead.section] = following - bead.first_section
        state.memory[bead.parameter] = u
        state.memory[bead.caught_at] = 0.0
    else:
        state.memory[bead.caught_at] = end


@kernel(inline=True)
def leave_corner(data: Beads, state: State, r: int, place: Place, end: float) -> None:
    """Back along its section, or on along the next if that is where it is pushed."""
    rows = data.mechanism.rows
    source = data.mechanism.rows.table[r].source
    joint = data.mechanism.joints[source]
    push = Vec(0.0, 0.0, 0.0)
    bead = data.beads[joint.second]
    b = data.mechanism.ends.body[joint.start + 1]
    span = data.curves.sections[section_of(bead, state)].span
    if (span - place.u if end > 0.0 else place.u) > LET_GO * span:
        state.memory[bead.caught_at] = 0.0
        return
    for this in rows.table[: rows.joint_rows]:
        if this.used and data.mechanism.joints[this.source].link == joint.link:
            held = rows.ends[this.start]
            push += as_vec(held.linear) * (this.force if held.side else -this.force)
    grip = math.sin(math.atan(joint.bound)) + LET_GO
    reach_end(data, state, bead, end, to_body(state.orientation, b, push), grip * norm(push))
