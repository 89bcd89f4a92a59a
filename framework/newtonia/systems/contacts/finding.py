"""Finding an island's contact points, checking them after a trial step, and announcing impacts."""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.numerics.vectors import add_to, as_vec, dot, extent, norm, row, unsigned
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State, is_driven, report_impact
from newtonia.systems.collision.colliders import (
    clearance,
    gap_tolerance,
    is_outline,
    room_of,
    smaller_size,
)
from newtonia.systems.collision.manifold import locate
from newtonia.systems.collision.narrow_phase import add_two_balls, collide, least_gap
from newtonia.systems.collision.tolerances import (
    FINE_SLIDE,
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
from newtonia.systems.constraints.tolerances import FEWEST_IN_HEAP, WORK_TO_COLLIDE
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
    narrow.points.count, narrow.within = 0, math.inf
    narrow.span, narrow.is_spatial = span, False
    contacts.colliders.uncertainty = contacts.rows.noise * state.dt
    contacts.rows.work += WORK_TO_COLLIDE * members.pair_count
    struck_speed = speed_after_impact(contacts, state, span) if span < math.inf else 0.0
    for pair in range(members.pair_count):
        a, b = members.pairs[unsigned(pair), 0], members.pairs[unsigned(pair), 1]
        if span < math.inf and b >= 0 and are_free_balls(contacts, unsigned(a), unsigned(b)):
            if balls_may_meet(contacts, state, unsigned(a), unsigned(b), span):
                add_two_balls(narrow, state, unsigned(a), unsigned(b), pair)
                longest = sliding_time(contacts, state, unsigned(a), unsigned(b), longest)
            continue
        first = narrow.points.count
        if span < math.inf:
            narrow.within = closing_distance(contacts, state, a, b, span, struck_speed)
        if narrow.within >= 0.0:
            collide(narrow, state, a, b, pair)
            if narrow.clear < math.inf:
                longest = min(longest, time_to_move(contacts, state, a, b, narrow.clear))
        if span < math.inf and narrow.points.count > first:
            spin = outline_spin(contacts, state, a, b)
            longest = MOST_SWING / spin if spin * longest > MOST_SWING else longest
            longest = sliding_time(contacts, state, a, b, longest) if b >= 0 else longest
            if contacts.rows.body_count < FEWEST_IN_HEAP and is_intricate(contacts, a, b):
                fine = FINE_SLIDE * smaller_size(contacts.colliders, a, b)
                longest = min(longest, time_to_move(contacts, state, a, b, fine))
    return longest


@kernel(inline=True)
def is_intricate(contacts: Contacts, a: int, b: int) -> bool:
    """Whether the pair's points soon go out of date, as they do at seams and rims in space."""
    colliders, found = contacts.colliders, False
    for i in (a, b):
        if is_outline(colliders, i):
            found |= colliders.has_seams[i] or colliders.is_track[i]
            found |= colliders.rolling_radius[i] > 0.0
    return bool(found and b >= 0 and not contacts.narrow.flat)


@kernel(inline=True)
def are_free_balls(contacts: Contacts, a: int, b: int) -> bool:
    radius = contacts.colliders.radius
    return bool(radius[a] > 0.0 and radius[b] > 0.0 and contacts.colliders.mobile[b])


@kernel(inline=True)
def balls_may_meet(contacts: Contacts, state: State, a: int, b: int, span: float) -> bool:
    """Whether their speeds along the line of centres could close the gap. Both sides are multiplied
    by the distance and squared, so that there is no root to wait for."""
    colliders, apart = contacts.colliders, row(state.position, a) - row(state.position, b)
    radius, square = colliders.radius, dot(apart, apart)
    closing = abs(dot(row(state.velocity, a), apart)) + abs(dot(row(state.velocity, b), apart))
    reach = radius[a] + radius[b] + NEAR * min(colliders.size[a], colliders.size[b])
    left = square - span * closing
    return bool(left * abs(left) <= reach * reach * square)


@kernel(inline=True)
def speed_after_impact(contacts: Contacts, state: State, span: float) -> float:
    """It also notes each body's speed and spin, which all its pairs will ask for."""
    squares = 0.0
    for body in bodies_of(contacts.rows):
        i = unsigned(body)
        speed = contacts.speed[i] = norm(row(state.velocity, i))
        turns = is_outline(contacts.colliders, body)
        contacts.spin[i] = norm(spin_of(state, body)) if turns else 0.0
        squares += (speed + span * extent(row(state.acceleration, i))) ** 2
    return SPEED_ALLOWANCE * math.sqrt(squares / contacts.rows.body_count)


@kernel(inline=True)
def outline_spin(contacts: Contacts, state: State, a: int, b: int) -> float:
    if contacts.colliders.mobile[b]:
        return float(contacts.spin[a] + contacts.spin[b])
    other = norm(spin_of(state, b)) if is_outline(contacts.colliders, b) else 0.0
    return float(contacts.spin[a] + other)


@kernel(inline=True)
def closing_distance(
    contacts: Contacts, state: State, a: int, b: int, span: float, struck_speed: float
) -> float:
    """How much of a gap the pair may close in this time; or -1 if surely not their own."""
    colliders = contacts.colliders
    bounds, near = (
        colliders.bound[a] + colliders.bound[b],
        NEAR * min(colliders.size[a], colliders.size[b]),
    )
    if not colliders.mobile[b]:  # nothing may get through an obstacle
        turning = outline_spin(contacts, state, a, b) * colliders.bound[a]
        speed = 1.25 * contacts.speed[a] + span * extent(row(state.acceleration, a))
        if is_driven(state, b):  # it may strike the body away, and must not overtake it
            speed += state.drive.top_speed[b] + state.drive.top_spin[b] * colliders.bound[b]
        return float((max(speed, struck_speed) + turning) * span + near)
    apart = row(state.position, a) - row(state.position, b)
    speed = contacts.speed[a] + contacts.speed[b] + outline_spin(contacts, state, a, b) * bounds
    closing = float(speed * span + near)
    return closing if dot(apart, apart) <= (bounds + closing) ** 2 else -1.0


@kernel(inline=True)
def sliding_time(contacts: Contacts, state: State, a: int, b: int, longest: float) -> float:
    """For how much of the longest time the pair's points describe it well enough."""
    slide = MOST_SLIDE * max(contacts.colliders.size[a], contacts.colliders.size[b])
    passing = extent(row(state.velocity, a) - row(state.velocity, b))
    return float(slide / passing) if passing * longest > slide else longest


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
