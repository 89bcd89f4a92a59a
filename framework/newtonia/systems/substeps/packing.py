"""Packing the manifolds of a problem into blocks, and reading their impulses back."""

import math
from typing import Annotated, Any

from numpy.typing import NDArray

from newtonia.core.jit import Floats, Record, Vec, call, kernel, reserve
from newtonia.core.jit.blocks import Block, Lane
from newtonia.core.jit.lanes import WIDTH, every, where_positive
from newtonia.core.numerics.vectors import across, as_vec, assign, cross, dot, norm, row, unsigned
from newtonia.core.plan.rigid_body import is_spinning, spin_of
from newtonia.core.plan.state import State, is_driven, offset_from
from newtonia.systems.collision.tolerances import NEAR
from newtonia.systems.laws.collision import whole_impulse
from newtonia.systems.laws.friction import coefficient, rolling_lever
from newtonia.systems.substeps.account import (
    Impact,
    add_to_impact,
    announce,
    settle_friction,
    settle_normal,
)
from newtonia.systems.substeps.bodies import activate
from newtonia.systems.substeps.colouring import BATCH, lay_out, take_colour, take_place
from newtonia.systems.substeps.manifolds import arm_of_b, belts_of, clearance_of, known_velocity
from newtonia.systems.substeps.stepper import Substeps, layout_of
from newtonia.systems.substeps.sweeps import (
    FLAT_MANIFOLDS,
    FLAT_POINTS,
    OPEN,
    SOLID_MANIFOLDS,
    SOLID_POINTS,
    sweep_blocks,
    warm_start,
    weigh_blocks,
)
from newtonia.systems.substeps.table import Pair, Point, next_table
from newtonia.systems.substeps.tolerances import SLOP


class Flat(Record):
    sub: Substeps
    manifolds: Annotated[NDArray[Any], FLAT_MANIFOLDS] = Record.blank()
    points: Annotated[NDArray[Any], FLAT_POINTS] = Record.blank()


class Solid(Record):
    sub: Substeps
    manifolds: Annotated[NDArray[Any], SOLID_MANIFOLDS] = Record.blank()
    points: Annotated[NDArray[Any], SOLID_POINTS] = Record.blank()


@kernel(inline=True)
def begin_problem(sub: Substeps) -> None:
    sub.packings += 1
    sub.entry_count = 0
    sub.point_count = 0
    sub.active_count = 0
    sub.with_joints = False


@kernel(inline=True)
def add_manifold(sub: Substeps, state: State, pair_number: int, point_number: int) -> None:
    """Its points that are `closed` may push. The others only stop a projection."""
    table = next_table(sub.tables)
    pair = table.pairs[unsigned(pair_number)]
    reserve(sub, "entries", sub.entry_count + 1)
    entry = sub.entries[unsigned(sub.entry_count)]
    entry.pair = pair_number
    entry.point = point_number
    entry.rigid = not sub.narrow.colliders.mobile[pair.b]
    entry.count = table.points[unsigned(point_number)].count
    sub.entry_count += 1
    sub.point_count += entry.count
    activate(sub, state, pair.a)
    if not entry.rigid:
        activate(sub, state, pair.b)


@kernel
def pack(sub: Substeps, state: State, h: float) -> None:
    """The hook `Substeps.pack`. Each row starts with its force times h.

    Manifolds with what never moves come last, and so win.
    """
    sub.block_count = 0
    sub.progress.with_friction = sub.materials.rough
    resists_turning = sub.materials.rolling > 0.0 or sub.materials.spinning > 0.0
    sub.progress.with_rolling = resists_turning and h > 0.0  # not in an impact
    for start in range(0, sub.entry_count, BATCH):
        colour_batch(sub, sub.entries[start : min(start + BATCH, sub.entry_count)], False)
    colour_batch(sub, sub.entries[: sub.entry_count], True)
    if sub.entry_count:
        call(layout_of(sub).fill, state, h)


@kernel
def colour_batch(sub: Substeps, entries: Any, rigid: bool) -> None:
    """A block takes as long as its fullest lane, so manifolds of like size go together."""
    colouring = sub.colouring
    pairs = next_table(sub.tables).pairs
    most_points = 0
    for entry in entries:
        if entry.rigid == rigid:
            pair = pairs[unsigned(entry.pair)]
            entry.place = take_colour(colouring, pair.a, pair.a if rigid else pair.b)
            most_points = max(most_points, entry.count)
    sub.block_count = lay_out(colouring, sub.block_count)
    for count in range(most_points, 0, -1):
        for entry in entries:
            if entry.rigid == rigid and entry.count == count:
                pair = pairs[unsigned(entry.pair)]
                entry.place = take_place(colouring, entry.place)
                colouring.taken[unsigned(pair.a)] = 0
                colouring.taken[unsigned(pair.a if rigid else pair.b)] = 0


@kernel
def fill(blocks: Flat | Solid, state: State, h: float) -> None:
    sub = blocks.sub
    reserve(blocks, "manifolds", sub.block_count)
    manifolds = blocks.manifolds[: sub.block_count]
    for item in manifolds:
        item.count = 0
    for entry in sub.entries[: sub.entry_count]:
        item = manifolds[unsigned(entry.place // WIDTH)]
        item.count = max(item.count, entry.count)
    total = 0
    for item in manifolds:
        item.first = total
        total += item.count
        clear_manifolds(item, len(state.ids))
    reserve(blocks, "points", total)
    for k in range(total):
        clear_points(Block(blocks.points[k]))
    for entry in sub.entries[: sub.entry_count]:
        fill_lane(blocks, state, entry, h)
    weigh_blocks(manifolds, blocks.points, sub.rows.motion, sub.progress)
    if sub.old_share:
        warm_start(manifolds, blocks.points, sub.rows.motion)


@kernel(inline=True)
def clear_manifolds(item: Any, nobody: int) -> None:
    """A lane that stays empty has no mass and no impulse, and so pushes nothing."""
    c = Block(item)
    zero = every(0.0)
    nothing = Vec(zero, zero, zero)
    for lane in range(WIDTH):
        item.a[lane] = item.b[lane] = nobody
    c.inertia_a = c.inertia_b = c.coupling_a = c.coupling_b = nothing
    c.friction = c.twist = c.rolling = nothing
    c.last_friction = c.last_twist = c.last_rolling = nothing
    c.coefficient = c.rolling_limit = c.spinning_limit = c.per_size = zero


@kernel(inline=True)
def clear_points(point: Any) -> None:
    point.offset = point.gap = every(OPEN)
    point.least = point.impulse = point.last = every(0.0)


@kernel(inline=True)
def fill_lane(blocks: Flat | Solid, state: State, entry: Any, h: float) -> None:
    sub = blocks.sub
    table = next_table(sub.tables)
    pair = table.pairs[unsigned(entry.pair)]
    leader = table.points[unsigned(entry.point)]
    item = blocks.manifolds[unsigned(entry.place // WIDTH)]
    lane = entry.place % WIDTH
    c = Lane(item, lane)
    if sub.old_share:
        forget_idle_past(sub, state, pair, table.points[entry.point : entry.point + leader.count])
    n = midway(sub, leader.old_normal, leader.normal)
    n /= norm(n)
    apart = row(state.position, unsigned(pair.a))
    c.normal = n
    c.per_size = 1.0 / pair.thickness
    c.restitution = pair.restitution
    item.a[unsigned(lane)] = pair.a
    c.inertia_a = as_vec(sub.bodies[unsigned(pair.a)].inverse_inertia)
    c.coupling_a = as_vec(sub.bodies[unsigned(pair.a)].coupling)
    if not entry.rigid:
        other = sub.bodies[unsigned(pair.b)]
        item.b[unsigned(lane)] = pair.b
        c.inertia_b = as_vec(other.inverse_inertia)
        c.coupling_b = as_vec(other.coupling)
        apart = offset_from(state, pair.a, pair.b)
        apart -= sub.old_share * (as_vec(sub.bodies[unsigned(pair.a)].moved) - as_vec(other.moved))
    c.arm_a = midway(sub, leader.old_centre, leader.centre)
    c.arm_b = c.arm_a + apart  # to the same point, so that a push keeps the angular momentum
    c.load = 0.0
    rest = clearance_of(sub, pair)
    for k in range(leader.count):
        point = table.points[unsigned(entry.point + k)]
        p = Lane(blocks.points[unsigned(item.first + k)], lane)
        arm = midway(sub, point.old_arm, point.arm)
        p.lever_a = cross(arm, n)
        p.lever_b = cross(arm + apart, n)
        p.offset = offset_of(sub, state, pair, point)
        p.gap = room_of(pair, point, rest)
        p.impulse = p.last = point.force * h
        c.load += point.force * h
    if sub.materials.rough:
        fill_friction(sub, state, pair, leader, c, h)


@kernel(inline=True)
def forget_idle_past(sub: Substeps, state: State, pair: Pair, points: Any) -> None:
    """A point that bore nothing can only have been caught, and that is where it is now."""
    leader = points[0]
    is_idle = True
    for point in points:
        is_idle &= point.force == 0.0
    if is_idle:
        assign(leader.old_normal, as_vec(leader.normal))
        assign(leader.old_centre, as_vec(leader.centre))
        slip = across(velocity_before(sub, state, pair, leader.centre), as_vec(leader.normal))
        assign(leader.slip, slip + as_vec(leader.known_slip))
    for point in points:
        if point.force == 0.0:
            assign(point.old_arm, as_vec(point.arm))
            before = velocity_before(sub, state, pair, point.arm)
            point.rate = dot(as_vec(point.normal), before) + point.known_rate


@kernel(inline=True)
def room_of(pair: Pair, point: Point, rest: float) -> float:
    """How far a projection may close it. A slight overlap is left as it is: a projection knows no
    friction, so a pile would creep if it chased every last bit."""
    if point.awaited:
        return float(point.gap + NEAR * pair.thickness)
    gap = float(point.gap - rest)
    return gap if gap > 0.0 or pair.b < 0 else min(0.0, gap + SLOP * pair.thickness / 2)


@kernel(inline=True)
def midway(sub: Substeps, old: Floats, new: Floats) -> Vec:
    return (
        as_vec(new) + sub.old_share * (as_vec(old) - as_vec(new)) if sub.old_share else as_vec(new)
    )


@kernel(inline=True)
def offset_of(sub: Substeps, state: State, pair: Pair, point: Point) -> float:
    """What to add to J v, to have the rate that must not be negative.

    J is that of the sub-step's middle, and the rate that of its end. The two differ by half of what
    the turning of J has done to the rate of the old velocities.
    """
    if not (point.closed or (sub.old_share and not point.awaited)):
        return OPEN
    n = as_vec(point.normal)
    offset = dot(n, known_velocity(state, pair, point.arm))
    if not sub.old_share:
        return offset
    rate = dot(n, velocity_before(sub, state, pair, point.arm))
    turning = float(rate - (point.rate - point.known_rate)) / 2
    if point.closed:
        return offset + turning
    # One that is still open may be slowed by as much as would close it within the sub-step.
    closing = 2.0 * float(max(point.gap, SLOP * pair.thickness)) / sub.h
    return offset + turning + max(0.0, closing - rate - offset)


@kernel(inline=True)
def velocity_before(sub: Substeps, state: State, pair: Pair, arm: Floats) -> Vec:
    """As `surface_velocity`, when the sub-step began, and leaving out a driven body's."""
    of_b = point_before(sub, state, pair.b, arm_of_b(state, pair, arm))
    return point_before(sub, state, pair.a, as_vec(arm)) - of_b


@kernel(inline=True)
def point_before(sub: Substeps, state: State, i: int, arm: Vec) -> Vec:
    velocity = Vec(0.0, 0.0, 0.0)
    if i >= 0 and state.moves[unsigned(i)]:
        velocity = row(sub.start.velocity, unsigned(i))
    if i >= 0 and is_spinning(state, i):
        velocity += cross(row(sub.start.angular_velocity, unsigned(i)), arm)
    return velocity


@kernel(inline=True)
def fill_friction(sub: Substeps, state: State, pair: Pair, leader: Point, c: Any, h: float) -> None:
    n = c.normal
    known = known_velocity(state, pair, leader.centre) + belts_of(sub, state, pair, n)
    if sub.old_share:
        slip = across(velocity_before(sub, state, pair, leader.centre), as_vec(leader.normal))
        known += (slip - (as_vec(leader.slip) - as_vec(leader.known_slip))) / 2.0
    c.known_slip = across(known, n)
    c.known_spin = -spin_of(state, pair.b) if is_driven(state, pair.b) else Vec(0.0, 0.0, 0.0)
    c.coefficient = coefficient(leader.slides, pair.static, pair.kinetic)
    c.friction = c.last_friction = h * across(as_vec(leader.friction), n)
    c.mean_radius = leader.mean_radius
    twist = dot(as_vec(leader.torque), n) * n
    if leader.mean_radius and c.coefficient * c.load:
        # The load may since have moved onto one corner, which can resist hardly any twist.
        radius = max(leader.mean_radius, h * norm(twist) / (c.coefficient * c.load))
        c.twist = c.last_twist = twist * (h / radius)
    if sub.progress.with_rolling:
        radii = sub.narrow.colliders.rolling_radius
        c.rolling_limit = sub.materials.rolling * rolling_lever(radii[pair.a], radii[pair.b])
        radii = sub.narrow.colliders.radius
        spinning = sub.materials.spinning * rolling_lever(radii[pair.a], radii[pair.b])
        c.spinning_limit = spinning
        if spinning and not leader.mean_radius:
            twist = Vec(0.0, 0.0, 0.0)
        c.rolling = c.last_rolling = h * (as_vec(leader.torque) - twist)


@kernel
def sweep(blocks: Flat | Solid, state: State) -> None:
    sub = blocks.sub
    sweep_blocks(blocks.manifolds[: sub.block_count], blocks.points, sub.rows.motion, sub.progress)


@kernel
def begin_rebound(blocks: Flat | Solid, state: State, share: float) -> None:
    """Ask for this share of the rebounds. Given 1, the impulses must be those that stop it all."""
    for item in blocks.manifolds[: blocks.sub.block_count]:
        bounce = Block(item).restitution * share
        for k in range(item.first, item.first + item.count):
            point = Block(blocks.points[k])
            if share == 1.0:
                point.solved = point.impulse
            point.least = where_positive(bounce, whole_impulse(point.solved, bounce), 0.0)


@kernel
def begin_projection(blocks: Flat | Solid, state: State, h: float) -> None:
    """From now on the rows act on shifts. Each impulse has already moved its bodies for ½ h."""
    sub = blocks.sub
    sub.progress.with_friction = False
    sub.progress.with_rolling = False
    for item in blocks.manifolds[: sub.block_count]:
        for k in range(item.first, item.first + item.count):
            point = Block(blocks.points[k])
            point.offset = point.gap
            point.impulse = point.last = point.impulse * (h / 2)


@kernel
def read(blocks: Flat | Solid, state: State, h: float) -> None:
    """After a solve that began with the forces times h, and whose velocities are stored."""
    sub = blocks.sub
    table = next_table(sub.tables)
    for entry in sub.entries[: sub.entry_count]:
        pair = table.pairs[unsigned(entry.pair)]
        leader = table.points[unsigned(entry.point)]
        item = blocks.manifolds[unsigned(entry.place // WIDTH)]
        lane = entry.place % WIDTH
        impact = Impact(0.0, Vec(0.0, 0.0, 0.0), 0.0, 0.0)
        for k in range(leader.count):
            point = table.points[unsigned(entry.point + k)]
            impulse = Lane(blocks.points[unsigned(item.first + k)], lane).impulse
            impact = add_to_impact(sub, state, pair, point, impulse, h, impact)
            settle_normal(sub, state, pair, point, impulse, h)
        if impact.impulse > 0.0:
            announce(sub, state, pair, leader, impact)
        c = Lane(item, lane)
        if sub.materials.rough:
            torque = c.twist * c.mean_radius + c.rolling
            at_bound = math.hypot(norm(c.friction), norm(c.twist)) >= 0.999 * c.coefficient * c.load
            settle_friction(sub, state, pair, leader, (c.friction, torque, at_bound), h)
