"""Finding an island's contact points, checking them after a trial step, and announcing impacts."""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.numerics.vectors import add_to, as_vec, dot, extent, norm, row
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State, is_driven, report_impact
from newtonia.systems.collision.colliders import clearance, gap_tolerance, is_outline, room_of
from newtonia.systems.collision.manifold import locate
from newtonia.systems.collision.narrow_phase import collide, least_gap
from newtonia.systems.collision.tolerances import (
    MOST_SLIDE,
    MOST_SWING,
    NEAR,
    OVERHANG,
    SPEED_ALLOWANCE,
)
from newtonia.systems.collision.walls import way_back_in
from newtonia.systems.constraints.laws import time_to_close
from newtonia.systems.constraints.motion import moves_in_plane
from newtonia.systems.constraints.rows import ONE_SIDED, bodies_of
from newtonia.systems.constraints.tolerances import WORK_TO_COLLIDE
from newtonia.systems.contacts.rows import Contacts

ONE_FACE = 0.95  # the cosine between two normals


@kernel
def find_contacts(contacts: Contacts, state: State, span: float) -> float:
    """If all moves in the plane, solids count as outlines, unless some contact then leads out."""
    narrow = contacts.narrow
    narrow.planar = contacts.has_solids and moves_in_plane(contacts.rows, state)
    longest = collide_pairs(contacts, state, span)
    if narrow.planar and narrow.is_spatial:
        narrow.planar = False
        longest = collide_pairs(contacts, state, span)
    return longest


@kernel
def collide_pairs(contacts: Contacts, state: State, span: float) -> float:
    members, narrow, longest = contacts.members, contacts.narrow, math.inf
    narrow.points.count, contacts.listed, narrow.within = 0, 0, math.inf
    narrow.span, narrow.is_spatial = span, False
    contacts.colliders.uncertainty = contacts.rows.noise * state.dt
    contacts.rows.work += WORK_TO_COLLIDE * members.pair_count
    struck_speed = speed_after_impact(contacts, state, span) if span < math.inf else 0.0
    for pair in range(members.pair_count):
        a, b, first = members.pairs[pair, 0], members.pairs[pair, 1], narrow.points.count
        if span < math.inf:
            narrow.within = closing_distance(contacts, state, a, b, span, struck_speed)
        if narrow.within >= 0.0:
            collide(narrow, state, a, b, pair)
            if narrow.clear < math.inf:
                longest = min(longest, time_to_move(contacts, state, a, b, narrow.clear))
        if span < math.inf and narrow.points.count > first:
            longest = min(longest, valid_time(contacts, state, a, b))
    return longest


@kernel(inline=True)
def speed_after_impact(contacts: Contacts, state: State, span: float) -> float:
    squares = 0.0
    for i in bodies_of(contacts.rows):
        squares += (norm(row(state.velocity, i)) + span * extent(row(state.acceleration, i))) ** 2
    return SPEED_ALLOWANCE * math.sqrt(squares / contacts.rows.body_count)


@kernel(inline=True)
def outline_spin(contacts: Contacts, state: State, a: int, b: int) -> float:
    spin = norm(spin_of(state, a)) if is_outline(contacts.colliders, a) else 0.0
    return spin + (norm(spin_of(state, b)) if is_outline(contacts.colliders, b) else 0.0)


@kernel(inline=True)
def closing_distance(
    contacts: Contacts, state: State, a: int, b: int, span: float, struck_speed: float
) -> float:
    """How much of a gap the pair may close in this time; or -1 if surely not their own."""
    colliders, u = contacts.colliders, row(state.velocity, a)
    bounds, near = (
        colliders.bound[a] + colliders.bound[b],
        NEAR * min(colliders.size[a], colliders.size[b]),
    )
    if not colliders.mobile[b]:  # nothing may get through an obstacle
        turning = outline_spin(contacts, state, a, b) * colliders.bound[a]
        speed = 1.25 * norm(u) + span * extent(row(state.acceleration, a))
        if is_driven(state, b):  # it may strike the body away, and must not overtake it
            speed += state.drive.top_speed[b] + state.drive.top_spin[b] * colliders.bound[b]
        return float((max(speed, struck_speed) + turning) * span + near)
    apart, v = row(state.position, a) - row(state.position, b), row(state.velocity, b)
    distance = norm(apart)
    if colliders.radius[a] and colliders.radius[b] and distance > 0.0:
        speed = (abs(dot(u, apart)) + abs(dot(v, apart))) / distance
    else:
        speed = norm(u) + norm(v) + outline_spin(contacts, state, a, b) * bounds
    return float(speed * span + near) if distance - bounds <= speed * span + near else -1.0


@kernel(inline=True)
def valid_time(contacts: Contacts, state: State, a: int, b: int) -> float:
    """How long the pair's points describe it well enough."""
    spin, size = outline_spin(contacts, state, a, b), contacts.colliders.size
    passing = extent(row(state.velocity, a) - row(state.velocity, b)) if b >= 0 else 0.0
    sliding = MOST_SLIDE * max(size[a], size[b]) / passing if passing else math.inf
    return float(min(sliding, MOST_SWING / spin if spin else math.inf))


@kernel
def time_to_move(contacts: Contacts, state: State, a: int, b: int, distance: float) -> float:
    """For one surface over the other. Contacts can add to the accelerations, so allow double."""
    bound = contacts.colliders.bound
    speed = norm(row(state.velocity, a) - row(state.velocity, b))
    for i in (a, b):
        speed += norm(spin_of(state, i)) * bound[i] if is_outline(contacts.colliders, i) else 0.0
    gain = extent(row(state.acceleration, a)) + extent(row(state.acceleration, b))
    return time_to_close(distance, -speed, -2.0 * gain)


@kernel
def inspect_contacts(contacts: Contacts, state: State) -> float:
    rows, colliders, members, beyond = contacts.rows, contacts.colliders, contacts.members, 0.0
    narrow, again = contacts.narrow, contacts.again
    for this in rows.table[rows.joint_rows : rows.count]:
        if this.kind == ONE_SIDED:
            point = narrow.points.table[this.source]
            if this.used and (is_outline(colliders, point.b) or point.traced):
                past = call(narrow.overhang, state, float(this.source))
                beyond = max(beyond, past / (OVERHANG * this.tolerance))
            elif not (this.used or point.traced):
                normal = locate(narrow.points, state, this.source)[1]
                if dot(normal, as_vec(point.normal)) < 0.0:
                    return math.inf  # one has gone right through the other
    again.planar = narrow.planar and moves_in_plane(rows, state)
    for pair in range(members.pair_count):
        a, b = members.pairs[pair, 0], members.pairs[pair, 1]
        if beyond < math.inf and (is_outline(colliders, a) or is_outline(colliders, b)):
            rows.work += WORK_TO_COLLIDE
            tolerance = gap_tolerance(colliders, a, b, row(state.position, a))
            if least_gap(again, state, a, b) < -3.0 * tolerance:
                beyond = math.inf
    again.planar = False
    return beyond


@kernel
def report_impacts(contacts: Contacts, state: State) -> None:
    """One `Impact` for each pair of faces. A box that lands flat is struck between its corners."""
    points, blows, mobile = contacts.narrow.points, contacts.rows.blows, contacts.colliders.mobile
    for k in range(points.count):
        if blows[k] > 0.0:
            point, impulse = points.table[k], blows[k]
            a, b, place, normal = point.a, point.b, as_vec(point.place), as_vec(point.normal)
            for j in range(k + 1, points.count):
                other = points.table[j]
                if other.pair != point.pair:
                    break
                if blows[j] > 0.0 and abs(dot(normal, as_vec(other.normal))) > ONE_FACE:
                    impulse += blows[j]
                    place += (as_vec(other.place) - place) * (blows[j] / impulse)
                    blows[j] = 0.0
            if not mobile[a] or (mobile[b] and b < a):
                a, b, normal = b, a, -normal
            report_impact(state, state.time, a, max(b, -1), place, normal, impulse)


@kernel
def confine(contacts: Contacts, state: State) -> None:
    colliders, room = contacts.colliders, room_of(contacts.colliders)
    for i in bodies_of(contacts.rows):
        if clearance(room, row(state.position, i)) < colliders.bound[i]:
            add_to(state.position, i, way_back_in(colliders, state, i))
