"""Finding an island's contact points, checking them after a trial step, and announcing impacts."""

import math

from newtonia.core.jit import call, kernel
from newtonia.core.numerics.closing import time_to_close
from newtonia.core.numerics.vectors import add_to, as_vec, dot, extent, norm, row, unsigned
from newtonia.core.plan.rigid_body import spin_of
from newtonia.core.plan.state import State, bring_near, put_back, report_impact
from newtonia.systems.collision.colliders import gap_tolerance, is_non_spherical
from newtonia.systems.collision.manifold import locate
from newtonia.systems.collision.narrow_phase import collide, least_gap
from newtonia.systems.collision.tolerances import OVERHANG
from newtonia.systems.collision.walls import way_back_in
from newtonia.systems.constraints.direct.impacts import approach_of
from newtonia.systems.constraints.motion import moves_in_plane
from newtonia.systems.constraints.rows import ONE_SIDED, bodies_of
from newtonia.systems.constraints.tolerances import WORK_TO_COLLIDE
from newtonia.systems.contacts.rows import Contacts
from newtonia.systems.laws.collision import ask_user_law, has_user_law
from newtonia.systems.laws.wall_bounce import clearance, room_of

ONE_FACE = 0.95  # the cosine between two normals


@kernel
def find_contacts(contacts: Contacts, state: State) -> float:
    """If all moves in the plane, solids count as outlines, unless some contact then leads out."""
    narrow = contacts.narrow
    narrow.planar = contacts.has_solids and moves_in_plane(contacts.rows, state)
    longest = collide_pairs(contacts, state)
    if narrow.planar and narrow.is_spatial:
        narrow.planar = False
        longest = collide_pairs(contacts, state)
    return longest


@kernel
def collide_pairs(contacts: Contacts, state: State) -> float:
    members = contacts.members
    narrow = contacts.narrow
    longest = math.inf
    narrow.points.count = 0
    narrow.within = math.inf
    narrow.is_spatial = False
    contacts.colliders.uncertainty = contacts.rows.noise * state.dt
    contacts.rows.work += WORK_TO_COLLIDE * members.pair_count
    for pair in range(members.pair_count):
        a = members.pairs[unsigned(pair), 0]
        b = members.pairs[unsigned(pair), 1]
        collide(narrow, state, a, b, pair)
        if narrow.clear < math.inf:
            longest = min(longest, time_to_move(contacts, state, a, b, narrow.clear))
    return longest


@kernel
def time_to_move(contacts: Contacts, state: State, a: int, b: int, distance: float) -> float:
    """For one surface over the other. Contacts can add to the accelerations, so allow double."""
    bound = contacts.colliders.bound
    speed = norm(row(state.velocity, a) - row(state.velocity, b))
    for i in (a, b):
        if is_non_spherical(contacts.colliders, i):
            speed += norm(spin_of(state, i)) * bound[i]
    gain = extent(row(state.acceleration, a)) + extent(row(state.acceleration, b))
    return time_to_close(distance, -speed, -2.0 * gain)


@kernel
def inspect_contacts(contacts: Contacts, state: State) -> float:
    rows = contacts.rows
    colliders = contacts.colliders
    members = contacts.members
    beyond = 0.0
    narrow = contacts.narrow
    again = contacts.again
    for this in rows.table[rows.joint_rows : rows.count]:
        if this.kind == ONE_SIDED:
            point = narrow.points.table[this.source]
            if this.used and (is_non_spherical(colliders, point.b) or point.traced):
                place = bring_near(state, point.a, point.b)
                past = call(narrow.overhang, state, float(this.source))
                put_back(state, point.a, point.b, place)
                beyond = max(beyond, past / (OVERHANG * this.tolerance))
            elif not (this.used or point.traced):
                normal = locate(narrow.points, state, this.source)[1]
                if dot(normal, as_vec(point.normal)) < 0.0:
                    return math.inf  # one has gone right through the other
    again.planar = narrow.planar and moves_in_plane(rows, state)
    for pair in range(members.pair_count):
        a = members.pairs[pair, 0]
        b = members.pairs[pair, 1]
        if beyond < math.inf and (is_non_spherical(colliders, a) or is_non_spherical(colliders, b)):
            rows.work += WORK_TO_COLLIDE
            tolerance = gap_tolerance(colliders, a, b, row(state.position, a))
            if least_gap(again, state, a, b) < -3.0 * tolerance:
                beyond = math.inf
    again.planar = False
    return beyond


@kernel
def report_impacts(contacts: Contacts, state: State) -> None:
    """One `Impact` for each pair of faces. A box that lands flat is struck between its corners."""
    points = contacts.narrow.points
    impact_impulses = contacts.rows.impact_impulses
    mobile = contacts.colliders.mobile
    for k in range(points.count):
        if impact_impulses[k] > 0.0:
            point = points.table[k]
            impulse = impact_impulses[k]
            speed = contacts.rows.approaches[k]
            a = point.a
            b = point.b
            place = as_vec(point.place)
            normal = as_vec(point.normal)
            for j in range(k + 1, points.count):
                other = points.table[j]
                if other.pair != point.pair:
                    break
                if impact_impulses[j] > 0.0 and abs(dot(normal, as_vec(other.normal))) > ONE_FACE:
                    impulse += impact_impulses[j]
                    speed = max(speed, contacts.rows.approaches[j])
                    place += (as_vec(other.place) - place) * (impact_impulses[j] / impulse)
                    impact_impulses[j] = 0.0
            if not mobile[a] or (mobile[b] and b < a):
                a, b, normal = b, a, -normal
            report_impact(state, state.time, a, max(b, -1), place, normal, impulse, speed)


@kernel
def ask_laws(contacts: Contacts, state: State) -> None:
    """The hook `Sources.ask_laws`."""
    rows = contacts.rows
    for this in rows.table[rows.joint_rows : rows.count]:
        point = contacts.narrow.points.table[this.source]
        speed = approach_of(rows, state, this)
        if speed > 0.0 and has_user_law(contacts.materials, point.a, point.b):
            _, normal, place = locate(contacts.narrow.points, state, this.source)
            this.restitution = ask_user_law(
                contacts.materials, state, point.a, point.b, place, normal, speed
            )


@kernel
def confine(contacts: Contacts, state: State) -> float:
    """The hook `Sources.confine`. Gives how many bodies it has moved."""
    colliders = contacts.colliders
    room = room_of(contacts.colliders.walls)
    count = 0.0
    for i in bodies_of(contacts.rows):
        if colliders.mobile[i] and clearance(room, row(state.position, i)) < colliders.bound[i]:
            way = way_back_in(colliders, state, i)
            add_to(state.position, i, way)
            count += extent(way) > 0.0
    return count
