"""A contact point as rows: one along the normal, two of friction, and two of rolling resistance.

With u the velocity of a's surface over b's at the contact, and n the normal:

    gap′ = n · u        gap″ = n · u′ + n′ · u
"""

import math

from newtonia.core.jit import Record, Vec, kernel
from newtonia.core.numerics.vectors import as_vec, cross, dot, norm, row
from newtonia.core.plan.rigid_body import is_spinning, spin_of
from newtonia.core.plan.state import State
from newtonia.systems.collision.colliders import Colliders, gap_tolerance, is_outline, smaller_size
from newtonia.systems.collision.manifold import Point, direction, locate
from newtonia.systems.collision.narrow_phase import NarrowPhase
from newtonia.systems.collision.tolerances import MOST_TURN
from newtonia.systems.constraints.rows import (
    FRICTION,
    ONE_SIDED,
    Row,
    Rows,
    add_end,
    add_row,
    set_gradients,
)
from newtonia.systems.constraints.tolerances import WORK_TO_UPDATE
from newtonia.systems.contacts.materials import Materials, friction, restitution
from newtonia.systems.islands.members import Members

NORMAL, SLIP, SLIP_ACROSS, ROLL, ROLL_ACROSS = range(5)  # the slots


class Contacts(Record):
    rows: Rows
    members: Members
    colliders: Colliders
    materials: Materials
    narrow: NarrowPhase  # holds the island's contact points
    again: NarrowPhase  # for a second look after a trial step
    listed: int = 0  # how many of the points have had their rows


@kernel
def list_contacts(contacts: Contacts, state: State, most: float) -> float:
    points, start = contacts.narrow.points, 0 if most == math.inf else contacts.listed
    contacts.listed = int(min(float(points.count), start + most))
    for k in range(start, contacts.listed):
        point, r = points.table[k], contacts.rows.count
        add_contact(contacts, state, k)
        set_rows(contacts, state, r, point, (point.gap, as_vec(point.normal), as_vec(point.place)))
    return float(points.count - contacts.listed)


@kernel
def update_contacts(contacts: Contacts, state: State, every: float) -> None:
    rows, r = contacts.rows, contacts.rows.joint_rows
    while r < rows.count:
        if every or rows.table[r].used:
            point = contacts.narrow.points.table[rows.table[r].source]
            set_rows(contacts, state, r, point, locate(contacts.colliders, state, point))
        r += rows.table[r].row_count


@kernel(inline=True)
def add_contact(contacts: Contacts, state: State, k: int) -> None:
    rows, point, first = contacts.rows, contacts.narrow.points.table[k], contacts.rows.count
    a, b = contacts.members.pairs[point.pair, 0], contacts.members.pairs[point.pair, 1]
    kinetic, static = friction(contacts.materials, a, b)
    rolls = contacts.materials.rolling > 0.0 and rolling_radius(contacts.colliders, a, b) > 0.0
    rolls = rolls and (is_spinning(state, a) or (b >= 0 and is_spinning(state, b)))
    this = add_between(contacts, state, k, ONE_SIDED, NORMAL)
    this.owner, this.partner = a, max(b, -1)
    this.key = 2 * (state.ids[b] if b >= 0 else b) + point.which
    this.restitution = restitution(contacts.materials, a, b)
    this.length = smaller_size(contacts.colliders, a, b)
    # In the plane a body slips along the first tangent, and rolls about the second.
    for slot in range(SLIP, ROLL_ACROSS + 1 if rolls else ROLL):
        if (slot < ROLL and not static) or (rows.planar and SLIP < slot < ROLL_ACROSS):
            continue
        this = add_between(contacts, state, k, FRICTION, slot)
        this.normal, this.width = first, 1 if rows.planar else 2 * (slot % 2)
        this.kinetic, this.static, this.resists_impacts = kinetic, static, slot < ROLL
        if slot >= ROLL:
            this.kinetic = this.static = contacts.materials.rolling
    rows.table[first].row_count = rows.count - first


@kernel(inline=True)
def add_between(contacts: Contacts, state: State, k: int, kind: int, slot: int) -> Row:
    colliders, point = contacts.colliders, contacts.narrow.points.table[k]
    this = add_row(contacts.rows, kind, k, slot)
    for side in range(2):
        i = point.b if side else point.a
        if colliders.mobile[i]:
            end = add_end(contacts.rows, state, this, i, side)
            if is_outline(colliders, i):
                end.most_turn = MOST_TURN / max(4, colliders.first[i + 1] - colliders.first[i])
    return this


@kernel(inline=True)
def rolling_radius(colliders: Colliders, a: int, b: int) -> float:
    """The lever of rolling resistance: the ball's radius, or the reduced radius of two."""
    first, second = colliders.radius[a], colliders.radius[b]
    return float(first * second / (first + second) if first and second else first + second)


@kernel
def set_rows(
    contacts: Contacts, state: State, r: int, point: Point, found: tuple[float, Vec, Vec]
) -> None:
    rows, colliders, a, b, (gap, n, place) = (
        contacts.rows,
        contacts.colliders,
        point.a,
        point.b,
        found,
    )
    zero, spin_a, spin_b, this = (
        Vec(0.0, 0.0, 0.0),
        spin_of(state, a),
        spin_of(state, b),
        rows.table[r],
    )
    to_centre = direction(colliders, state, a, as_vec(point.corner))
    # Both bodies are pushed at one point, which keeps the angular momentum.
    arm_a, arm_b, relative = to_centre - point.radius * n, zero, row(state.velocity, a)
    if b >= 0:
        arm_b = row(state.position, a) - row(state.position, b) + arm_a
        relative -= row(state.velocity, b)
    slip = relative + cross(spin_a, arm_a) - cross(spin_b, arm_b)
    passing = relative + cross(spin_a, to_centre) - cross(spin_b, arm_b + point.radius * n)
    swing = cross(spin_b, n) + rounding_rate(
        contacts, state, this, point, gap, passing - dot(passing, n) * n
    )
    over_a = cross(spin_a, to_centre) - point.radius * swing  # the contact's motion, seen from a
    drift = cross(spin_a, over_a) - cross(
        spin_b, over_a + relative
    )  # the part of u′ from velocities

    this.error, this.rate, this.bias = gap, dot(slip, n), dot(n, drift) + dot(swing, slip)
    this.tolerance = gap_tolerance(colliders, a, b, place)
    this.rounding = this.tolerance / 2
    # A normal force passes through a ball's centre exactly.
    lever_a = zero if colliders.radius[a] else cross(arm_a, n)
    lever_b = zero if colliders.radius[b] else cross(arm_b, n)
    set_gradients(rows, state, this, (n, lever_a), (-n, -lever_b))
    tangent = Vec(-n.y, n.x, 0.0) if abs(point.normal[2]) <= 0.7 else Vec(0.0, -n.z, n.y)
    tangent = tangent if rows.planar else tangent / norm(tangent)
    for k in range(r + 1, r + this.row_count):
        each = rows.table[k]
        t = tangent if each.slot % 2 else cross(n, tangent)
        if each.slot < ROLL:
            each.rate, each.bias = dot(t, slip), dot(t, drift)
            set_gradients(rows, state, each, (t, cross(arm_a, t)), (-t, -cross(arm_b, t)))
        else:
            lever, spin = rolling_radius(colliders, a, b) * t, spin_a - spin_b
            each.rate, each.bias = dot(lever, spin), -dot(lever, swing) * dot(n, spin)
            set_gradients(rows, state, each, (zero, lever), (zero, -lever))
    rows.work += WORK_TO_UPDATE * (1 + this.row_count)


@kernel(inline=True)
def rounding_rate(
    contacts: Contacts, state: State, this: Row, point: Point, gap: float, passing: Vec
) -> Vec:
    """How fast the normal turns because the sphere passes round an edge or a vertex."""
    this.passing, this.curving = norm(passing), 0.0
    if point.on_face:
        return Vec(0.0, 0.0, 0.0)
    radii = point.radius + contacts.colliders.radius[point.b]
    edge = direction(contacts.colliders, state, point.b, as_vec(point.axis))
    curvature = 1.0 / max(gap + radii, 1e-3 * radii)
    this.curving = curvature * this.passing**2
    return curvature * (passing - dot(passing, edge) * edge)
