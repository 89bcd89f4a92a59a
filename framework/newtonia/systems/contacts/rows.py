"""A contact point as rows: one along the normal, two of friction, two of rolling and one of spin.

With u the velocity of a's surface over b's at the contact, and n the normal:

    gap′ = n · u        gap″ = n · u′ + n′ · u
"""

import math

from newtonia.core.base.tolerances import LEAST_SHARE
from newtonia.core.jit import Floats, Record, Vec, kernel, reserve
from newtonia.core.numerics.vectors import (
    as_vec,
    assign,
    cross,
    dot,
    extent,
    norm,
    row,
    unsigned,
)
from newtonia.core.plan.rigid_body import is_spinning, spin_of
from newtonia.core.plan.state import State, offset_from
from newtonia.systems.collision.belts import surface_moves
from newtonia.systems.collision.colliders import (
    Colliders,
    gap_tolerance,
    is_non_spherical,
    smaller_size,
)
from newtonia.systems.collision.manifold import Point, direction, locate, normal_rate
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.tolerances import TOGETHER
from newtonia.systems.constraints.known_motion import add_passive_end
from newtonia.systems.constraints.members import Members
from newtonia.systems.constraints.rows import (
    FRICTION,
    ONE_SIDED,
    SLIDING,
    Row,
    Rows,
    add_end,
    add_row,
    set_gradients,
)
from newtonia.systems.constraints.tolerances import FAINT_SLIP, WORK_TO_UPDATE
from newtonia.systems.constraints.warm_start import Cache, cached_force, find_entry
from newtonia.systems.contacts.area_friction import draw_friction_in
from newtonia.systems.contacts.moving_surfaces import set_known_motion
from newtonia.systems.laws.collision import restitution
from newtonia.systems.laws.friction import coefficients, rolling_lever
from newtonia.systems.laws.materials import Materials

NORMAL, SLIP, SLIP_ACROSS, ROLL, ROLL_ACROSS, SPIN = range(6)  # the slots


class Contacts(Record):
    rows: Rows
    members: Members
    colliders: Colliders
    materials: Materials
    cache: Cache
    loads: Floats = Record.blank()  # of each point, for `area_friction.py`
    narrow: NarrowPhase  # holds the island's contact points
    again: NarrowPhase  # for a second look after a trial step
    has_solids: bool = False  # some shape that moves has a depth
    belt_speed: Floats = Record.blank()  # for each body; empty if there is no conveyor


def unknowns_of(materials: Materials) -> int:
    """The most rows that a contact has."""
    return (5 if materials.rolling else 3 if materials.rough else 1) + bool(materials.spinning)


@kernel
def list_contacts(contacts: Contacts, state: State) -> None:
    rows = contacts.rows
    points = contacts.narrow.points
    reserve(contacts, "loads", points.count)
    for k in range(points.count):
        point = points.table[k]
        r = rows.count
        add_contact(contacts, state, k)
        rows.table[r].error = point.gap
        assign(point.inward, Vec(0.0, 0.0, 0.0))
        if has_area_friction(contacts):
            tolerance = gap_tolerance(contacts.colliders, point.a, point.b, as_vec(point.place))
            contacts.loads[k] = 1.0 if point.gap <= tolerance else -1.0
    if has_area_friction(contacts):  # as for a face that lands flat
        draw_friction_in(points, state, contacts.loads, 3)
    set_rows_as_found(contacts, state)


@kernel(inline=True)
def has_area_friction(contacts: Contacts) -> bool:
    """In the plane no face can spin on another."""
    return contacts.materials.rough and not contacts.rows.planar


@kernel
def set_rows_as_found(contacts: Contacts, state: State) -> None:
    rows = contacts.rows
    r = rows.joint_rows
    while r < rows.count:
        point = contacts.narrow.points.table[rows.table[r].source]
        set_jacobians(contacts, state, r, point, as_vec(point.normal))
        set_rates(contacts, state, r, point, as_vec(point.normal), as_vec(point.place))
        r += rows.table[r].row_count


@kernel
def centre_friction(contacts: Contacts, state: State, is_solved: float) -> float:
    """The hook `Sources.centre_friction`."""
    rows = contacts.rows
    if not has_area_friction(contacts):
        return 0.0
    matters = not is_solved
    for this in rows.table[rows.joint_rows : rows.count]:
        matters |= this.used and this.kind == FRICTION and this.mode == SLIDING
        if this.kind == ONE_SIDED:
            contacts.loads[this.source] = load_of(contacts, this, is_solved > 0.0)
    if not (matters and draw_friction_in(contacts.narrow.points, state, contacts.loads, 1)):
        return 0.0
    set_rows_as_found(contacts, state)
    return 1.0


@kernel
def follow_pressure(contacts: Contacts, state: State) -> float:
    """The hook `Sources.follow_pressure`."""
    rows = contacts.rows
    points = contacts.narrow.points
    if not (has_area_friction(contacts) and any_face_twists(contacts, state)):
        return 0.0
    for this in rows.table[rows.joint_rows : rows.count]:
        if this.kind == ONE_SIDED and contacts.loads[this.source] >= 0.0:
            contacts.loads[this.source] = max(this.force, 0.0) if this.used else 0.0
            assign(points.table[this.source].place, locate(points, state, this.source)[2])
    if not draw_friction_in(points, state, contacts.loads, 1):
        return 0.0
    update_contacts(contacts, state, 0.0)
    return 1.0


@kernel(inline=True)
def any_face_twists(contacts: Contacts, state: State) -> bool:
    """If none does as it slides, it is all the same where on a face friction acts."""
    rows = contacts.rows
    for this in rows.table[rows.joint_rows : rows.count]:
        point = contacts.narrow.points.table[this.source]
        if this.used and this.width and this.start_mode == SLIDING:
            twist = dot(as_vec(point.normal), spin_of(state, point.a) - spin_of(state, point.b))
            if abs(twist) * extent(as_vec(point.inward)) > FAINT_SLIP * rows.noise:
                return True
    return False


@kernel(inline=True)
def load_of(contacts: Contacts, this: Row, is_solved: bool) -> float:
    """The normal force just found, or else the last one; or -1 if it is apart, or about to be."""
    if this.error > this.tolerance:
        return -1.0
    if is_solved:
        return float(this.force) if this.force > 0.0 else -1.0
    return max(cached_force(contacts.cache, find_entry(contacts.cache, this), NORMAL), 0.0)


@kernel
def update_contacts(contacts: Contacts, state: State, every: float) -> None:
    rows = contacts.rows
    r = contacts.rows.joint_rows
    while r < rows.count:
        if every or rows.table[r].used:
            points = contacts.narrow.points
            k = rows.table[r].source
            point = points.table[k]
            (rows.table[r].error, normal, place) = locate(points, state, k)
            set_jacobians(contacts, state, r, point, normal)
            set_rates(contacts, state, r, point, normal, place)
        r += rows.table[r].row_count


@kernel(inline=True)
def is_moved(contacts: Contacts, state: State, point: Point) -> bool:
    """Whether either surface is driven or is a conveyor."""
    return contacts.rows.has_drives and (
        surface_moves(contacts.belt_speed, state, point.a)
        or surface_moves(contacts.belt_speed, state, point.b)
    )


@kernel(inline=True)
def key_of(state: State, point: Point, partner: int) -> int:
    name = state.ids[unsigned(partner)] if partner >= 0 else partner
    return int(2 * name + (point.which & 1) + (int(point.which) >> 1 << 33))


@kernel(inline=True)
def add_contact(contacts: Contacts, state: State, k: int) -> None:
    rows = contacts.rows
    point = contacts.narrow.points.table[k]
    first = contacts.rows.count
    a = contacts.members.pairs[point.pair, 0]
    b = contacts.members.pairs[point.pair, 1]
    kinetic, static = coefficients(contacts.materials, a, b)
    rolls = contacts.materials.rolling > 0.0 and rolling_radius(contacts.colliders, a, b) > 0.0
    turns = is_spinning(state, a) or (b >= 0 and is_spinning(state, b))
    this = add_between(contacts, state, k, ONE_SIDED, NORMAL)
    this.owner = a
    this.partner = max(b, -1)
    this.key = key_of(state, point, b)
    this.restitution = restitution(contacts.materials, a, b)
    this.length = smaller_size(contacts.colliders, a, b)
    # In the plane a body slips along the first tangent, and rolls about the second.
    for slot in range(SLIP, ROLL_ACROSS + 1 if rolls and turns else ROLL):
        if (slot < ROLL and not static) or (rows.planar and SLIP < slot < ROLL_ACROSS):
            continue
        this = add_between(contacts, state, k, FRICTION, slot)
        this.normal = first
        this.width = 1 if rows.planar else 2 * (slot % 2)
        this.kinetic = kinetic
        this.static = static
        this.resists_impacts = slot < ROLL
        if slot >= ROLL:
            this.kinetic = this.static = contacts.materials.rolling
    spins = contacts.materials.spinning > 0.0 and spinning_radius(contacts.colliders, a, b) > 0.0
    if spins and turns and not rows.planar:
        this = add_between(contacts, state, k, FRICTION, SPIN)
        this.normal = first
        this.width = 1
        this.resists_impacts = False
        this.kinetic = this.static = contacts.materials.spinning
    rows.table[first].row_count = rows.count - first


@kernel(inline=True)
def add_between(contacts: Contacts, state: State, k: int, kind: int, slot: int) -> Row:
    colliders = contacts.colliders
    point = contacts.narrow.points.table[k]
    this = add_row(contacts.rows, kind, k, slot)
    for side in range(2):
        i = point.b if side else point.a
        if colliders.mobile[i]:
            end = add_end(contacts.rows, state, this, unsigned(i), side)
            end.most_turn = most_turn(colliders, i)
    if contacts.rows.has_drives or contacts.rows.observing:
        for side in range(2):
            i = point.b if side else point.a
            add_passive_end(contacts.rows, state, this, i, side, most_turn(colliders, i))
    return this


@kernel(inline=True)
def most_turn(colliders: Colliders, i: int) -> float:
    return float(colliders.most_turn[i]) if is_non_spherical(colliders, i) else math.inf


@kernel(inline=True)
def rolling_radius(colliders: Colliders, a: int, b: int) -> float:
    return rolling_lever(colliders.rolling_radius[a], colliders.rolling_radius[b])


@kernel(inline=True)
def spinning_radius(colliders: Colliders, a: int, b: int) -> float:
    return rolling_lever(colliders.radius[a], colliders.radius[b])


@kernel(inline=True)
def arms_of(contacts: Contacts, state: State, k: int, n: Vec) -> tuple[Vec, Vec]:
    """From each centre to one and the same point, so that the push keeps the angular momentum."""
    point = contacts.narrow.points.table[k]
    a = point.a
    b = point.b
    arm = -point.radius * n
    if point.traced:
        arm += as_vec(contacts.narrow.points.traces[k].arm)
    else:
        arm += direction(contacts.colliders, state, a, as_vec(point.corner))
    if b < 0:
        return arm, Vec(0.0, 0.0, 0.0)
    return arm, offset_from(state, a, b) + arm


@kernel(inline=True)
def inward_of(contacts: Contacts, state: State, point: Point) -> Vec:
    """From the point to where its friction acts."""
    inward = as_vec(point.inward)
    return direction(contacts.colliders, state, point.a, inward) if extent(inward) else inward


@kernel(inline=True)
def tangent_of(rows: Rows, point: Point, n: Vec, slot: int) -> Vec:
    tangent = Vec(-n.y, n.x, 0.0) if abs(point.normal[2]) <= 0.7 else Vec(0.0, -n.z, n.y)
    if not rows.planar:
        tangent /= norm(tangent)
    return tangent if slot % 2 else cross(n, tangent)


@kernel(inline=True)
def set_jacobians(contacts: Contacts, state: State, r: int, point: Point, n: Vec) -> None:
    rows = contacts.rows
    radius = contacts.colliders.radius
    zero = Vec(0.0, 0.0, 0.0)
    this = rows.table[r]
    arm_a, arm_b = arms_of(contacts, state, rows.table[r].source, n)
    # A normal force passes through a ball's centre exactly.
    lever_a = zero if radius[point.a] else cross(arm_a, n)
    lever_b = zero if radius[point.b] else cross(n, arm_b)
    set_gradients(rows, state, this, (n, lever_a), (-n, lever_b))
    inward = inward_of(contacts, state, point)
    arm_a += inward
    arm_b += inward
    for k in range(r + 1, r + this.row_count):
        each = rows.table[unsigned(k)]
        t = tangent_of(rows, point, n, each.slot)
        if each.slot < ROLL:
            set_gradients(rows, state, each, (t, cross(arm_a, t)), (-t, cross(t, arm_b)))
        else:
            lever = rolling_radius(contacts.colliders, point.a, point.b) * t
            if each.slot == SPIN:
                lever = spinning_radius(contacts.colliders, point.a, point.b) * n
            set_gradients(rows, state, each, (zero, lever), (zero, -lever))


@kernel
def set_rates(contacts: Contacts, state: State, r: int, point: Point, n: Vec, place: Vec) -> None:
    """Each row's rate and bias, and the tolerance of the gap."""
    rows = contacts.rows
    a = point.a
    b = point.b
    this = contacts.rows.table[r]
    arm_a, arm_b = arms_of(contacts, state, this.source, n)
    spin_a = spin_of(state, a)
    spin_b = spin_of(state, b)
    relative = row(state.velocity, a) - (row(state.velocity, b) if b >= 0 else Vec(0.0, 0.0, 0.0))
    slip = relative + cross(spin_a, arm_a) - cross(spin_b, arm_b)
    to_centre = arm_a + point.radius * n
    passing = relative + cross(spin_a, to_centre) - cross(spin_b, arm_b + point.radius * n)
    passing -= dot(passing, n) * n
    turning = turning_rate(contacts, state, this, point, passing)
    running = Vec(0.0, 0.0, 0.0)
    if point.traced:
        trace = contacts.narrow.points.traces[this.source]
        turning, running = normal_rate(trace, n, passing, spin_a - spin_b)
        this.curving = max(0.0, dot(turning, passing))
    swing = cross(spin_b, n) + turning  # n′
    # The contact's motion, seen from a.
    over_a = cross(spin_a, to_centre) + running - point.radius * swing
    drift = cross(spin_a, over_a) - cross(spin_b, over_a + relative)  # u′, but for accelerations
    this.rate = dot(slip, n)
    this.bias = dot(n, drift) + dot(swing, slip)
    this.tolerance = gap_tolerance(contacts.colliders, a, b, place)
    this.rounding = this.tolerance / 2
    if point.piece_a >= 0:  # faces that count as flush can lean, and so seem to close as they slide
        lean = 3.0 * TOGETHER * this.tolerance / this.length
        this.curving = max(this.curving, (lean * this.passing) ** 2 / (4.0 * this.tolerance))
    inward = inward_of(contacts, state, point)
    slip += cross(spin_a - spin_b, inward)
    drift += cross(spin_a - spin_b, cross(spin_a, inward))
    for each in rows.table[r + 1 : r + this.row_count]:
        t = tangent_of(rows, point, n, each.slot)
        if each.slot < ROLL:
            each.rate = dot(t, slip)
            each.bias = dot(t, drift)
        elif each.slot == SPIN:
            spin = spinning_radius(contacts.colliders, a, b) * (spin_a - spin_b)
            each.rate = dot(n, spin)
            each.bias = dot(swing, spin)
        else:
            lever = rolling_radius(contacts.colliders, a, b) * t
            spin = spin_a - spin_b
            each.rate = dot(lever, spin)
            each.bias = -dot(lever, swing) * dot(n, spin)
    if is_moved(contacts, state, point):
        set_known_motion(rows, state, contacts.belt_speed, r, a, b)
    rows.work += WORK_TO_UPDATE * (1 + this.row_count)


@kernel(inline=True)
def turning_rate(contacts: Contacts, state: State, this: Row, point: Point, passing: Vec) -> Vec:
    """How fast the normal turns because the sphere passes round an edge or a vertex."""
    this.passing = norm(passing)
    this.curving = 0.0
    if point.on_face or point.traced:
        return Vec(0.0, 0.0, 0.0)
    radii = point.radius + point.other_radius
    edge = direction(contacts.colliders, state, point.b, as_vec(point.axis))
    curvature = float(1.0 / max(this.error + radii, LEAST_SHARE * radii))
    this.curving = curvature * this.passing**2
    return curvature * (passing - dot(passing, edge) * edge)
